//! Compiled code must print under QEMU what LLVM's build of it prints on this computer.

use crate::machines::{Library, Machine, run_on_host};
use crate::{inputs, random};
use std::fs;
use std::path::{Path, PathBuf};

/// The work of a failed run stays here to be looked at.
pub fn folder(machine: &Machine, name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(machine.name).join(name);
    fs::create_dir_all(&folder).unwrap();
    folder
}

pub fn compare(ours: &str, reference: &str, folder: &Path) {
    assert!(!reference.is_empty());
    let wrong = ours.lines().zip(reference.lines()).enumerate().find(|(_, (ours, theirs))| ours != theirs);
    assert!(ours == reference, "{}: the first line that differs, from 0, is {wrong:?}", folder.display());
}

/// What a program must print. The first module says so in `; prints` lines, where LLVM has other freedoms or faults.
pub fn reference_of(modules: &[PathBuf], folder: &Path) -> String {
    let text = fs::read_to_string(&modules[0]).unwrap();
    let stated: String =
        text.lines().filter_map(|line| Some(format!("{}\n", line.strip_prefix("; prints ")?))).collect();
    if stated.is_empty() { run_on_host(modules, folder) } else { stated }
}

/// Runs each file of `programs/`. One whose name starts with `hosted` needs the C library.
pub fn programs(machine: &Machine) {
    for input in inputs("programs") {
        let name = input.file_stem().unwrap().to_str().unwrap();
        if machine.library >= Library::Hosted32 || !name.starts_with("hosted") {
            let (folder, modules) = (folder(machine, name), [input.clone(), crate::here("show.ll")]);
            let assemblies = modules.each_ref().map(|module| machine.with_patsel(module, &folder));
            compare(&machine.run(&assemblies, &folder), &reference_of(&modules, &folder), &folder);
            machine.assemble_with_gnu(&assemblies[0]);
            fs::remove_dir_all(folder).unwrap();
        }
    }
}

/// `SEEDS=100..200` runs other programs than the usual few.
pub fn seeds(usual: &str) -> std::ops::Range<u64> {
    let seeds = std::env::var("SEEDS").unwrap_or(usual.into());
    let (first, end) = seeds.split_once("..").expect("SEEDS is a range");
    first.parse().unwrap()..end.parse().unwrap()
}

pub fn random_programs(machine: &Machine) {
    for seed in seeds("4..6") {
        let folder = folder(machine, &seed.to_string());
        let modules = [folder.join("even.ll"), folder.join("odd.ll"), crate::here("show.ll")];
        // patsel brings its own helpers for 128-bit integers, and llc does not.
        let is_all_ours = seed % 2 == 0 && machine.library == Library::Hosted32;
        let library = if is_all_ours { Library::Hosted } else { machine.library };
        for (path, text) in modules.iter().zip(random::program(seed, library)) {
            fs::write(path, text).unwrap();
        }
        let reference = run_on_host(&modules, &folder);
        let ours = modules.each_ref().map(|module| machine.with_patsel(module, &folder));
        compare(&machine.run(&ours, &folder), &reference, &folder);
        if random::is_shared(seed) {
            let theirs = modules.each_ref().map(|module| machine.with_llc(module, &folder));
            let mixed = machine.run(&[ours[0].clone(), theirs[1].clone(), ours[2].clone()], &folder);
            // llc 22 gets a few of these programs wrong by itself, and is then no judge.
            if mixed != reference && machine.run(&theirs, &folder) == reference {
                compare(&mixed, &reference, &folder);
            }
        }
        fs::remove_dir_all(folder).unwrap();
    }
}

pub fn random_loops(machine: &Machine) {
    for seed in seeds("0..1") {
        // Each machine has other loops.
        let seed = machine.name.bytes().fold(seed, |seed, letter| seed.wrapping_mul(31) ^ u64::from(letter));
        let folder = folder(machine, &format!("loops{seed}"));
        let modules = [folder.join("loops.ll"), crate::here("show.ll")];
        fs::write(&modules[0], random::loops::program(seed)).unwrap();
        let ours = modules.each_ref().map(|module| machine.with_patsel(module, &folder));
        compare(&machine.run(&ours, &folder), &run_on_host(&modules, &folder), &folder);
        fs::remove_dir_all(folder).unwrap();
    }
}
