//! Compiled code must print under QEMU what LLVM's build of it prints on this computer.

use crate::machines::{Library, Machine, run_on_host};
use crate::{inputs, random};
use std::fs;
use std::path::{Path, PathBuf};

/// The work of a failed run stays here to be looked at.
fn folder(machine: &Machine, name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(machine.name).join(name);
    fs::create_dir_all(&folder).unwrap();
    folder
}

fn compare(ours: &str, reference: &str, folder: &Path) {
    assert!(!reference.is_empty());
    let wrong = ours.lines().zip(reference.lines()).enumerate().find(|(_, (ours, theirs))| ours != theirs);
    assert!(ours == reference, "{}: the first line that differs, from 0, is {wrong:?}", folder.display());
    fs::remove_dir_all(folder).unwrap();
}

/// Runs each file of `programs/`. One whose name starts with `hosted` needs the C library.
pub fn programs(machine: &Machine) {
    for input in inputs("programs") {
        let name = input.file_stem().unwrap().to_str().unwrap();
        if machine.library == Library::Hosted || !name.starts_with("hosted") {
            let (folder, modules) = (folder(machine, name), [input.clone(), crate::here("show.ll")]);
            let assemblies = modules.each_ref().map(|module| machine.with_patsel(module, &folder));
            compare(&machine.run(&assemblies, &folder), &run_on_host(&modules, &folder), &folder);
        }
    }
}

/// `SEEDS=100..200` runs other programs than the usual few.
pub fn random_programs(machine: &Machine) {
    let seeds = std::env::var("SEEDS").unwrap_or("0..3".into());
    let (first, end) = seeds.split_once("..").expect("SEEDS is a range");
    for seed in first.parse::<u64>().unwrap()..end.parse().unwrap() {
        let folder = folder(machine, &seed.to_string());
        let modules = [folder.join("even.ll"), folder.join("odd.ll"), crate::here("show.ll")];
        for (path, text) in modules.iter().zip(random::program(seed, machine.library)) {
            fs::write(path, text).unwrap();
        }
        let mut assemblies = modules.each_ref().map(|module| machine.with_patsel(module, &folder));
        // Half the functions are then llc's, which tests the calling convention in both directions.
        if seed % 2 == 1 {
            assemblies[1] = machine.with_llc(&modules[1], &folder);
        }
        compare(&machine.run(&assemblies, &folder), &run_on_host(&modules, &folder), &folder);
    }
}
