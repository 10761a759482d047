//! Debug builds after an edit of one rule, in a copy of the repository.

use crate::tools::{last_number, repository, run, scratch, timed};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

pub fn measure() {
    let root = scratch("repository");
    mirror(repository(), &root);
    largest_target(&root);
    outside_crate(&root, "wren", "[profile.dev]\ndebug = false\n", "as the tutorial sets it up");
    outside_crate(&root, "wren-default", "", "with cargo's default profile");
}

fn largest_target(root: &Path) {
    let targets = entries(&root.join("targets"));
    let size = |file: &PathBuf| file.metadata().unwrap().len();
    let largest =
        targets.iter().max_by_key(|target| rule_files(target).iter().map(size).sum::<u64>()).unwrap();
    let name = |target: &Path| format!("patsel-{}", target.file_name().unwrap().display());
    let cargo = |subcommand: &str| {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.current_dir(root).env("CARGO_TARGET_DIR", scratch("debug-build"));
        // Lets a stable rustc say how long it expands macros, in that one crate.
        cargo.env("RUSTC_BOOTSTRAP", name(largest).replace('-', "_")).args([subcommand, "--color=never"]);
        cargo
    };
    let mut build = cargo("build");
    build.args(targets.iter().map(|target| format!("-p{}", name(target))));
    run(&mut build);

    let edited =
        rule_files(largest).into_iter().filter(|file| first_pattern(file).is_some()).max_by_key(size);
    let edited = edited.expect("a target has a Pat");
    let (seconds, (_, log)) =
        with_insertion(&edited, first_pattern(&edited).unwrap(), EDIT, || run(&mut build));
    let rebuilt = log.lines().filter_map(|line| line.trim().strip_prefix("Compiling ")?.split(' ').next());
    println!(
        "  {seconds:.1} s after an edit of one rule of the largest target; rebuilt: {}",
        rebuilt.collect::<Vec<_>>().join(", ")
    );

    let (_, log) = run(cargo("rustc").args(["--lib", "-p", &name(largest), "--", "-Ztime-passes"]));
    let line =
        log.lines().rfind(|line| line.ends_with("macro_expand_crate")).expect("rustc times its macros");
    let seconds = last_number(line.split(';').next().unwrap());
    println!("  {seconds:.1} s in the unoptimised macro of {}, checks included", name(largest));
}

/// The tutorial's crate, outside the workspace.
fn outside_crate(root: &Path, folder: &str, profile: &str, description: &str) {
    let folder = scratch(folder);
    mirror(&root.join("examples/wren/src"), &folder.join("src"));
    let dependency = r#"patsel = { path = "../repository/isel", features = ["command"] }"#;
    let manifest = format!(
        "[package]\nname = \"wren\"\nedition = \"2024\"\n[dependencies]\n{dependency}\n[workspace]\n{profile}"
    );
    fs::write(folder.join("Cargo.toml"), manifest).unwrap();
    fs::copy(root.join("Cargo.lock"), folder.join("Cargo.lock")).unwrap();
    let mut build = Command::new(env!("CARGO"));
    build.current_dir(&folder).env_remove("CARGO_TARGET_DIR").arg("build");
    run(&mut build);

    let edited = folder.join("src/wren.pat");
    let (seconds, _) = with_insertion(&edited, first_pattern(&edited).unwrap(), EDIT, || run(&mut build));
    println!("  {seconds:.1} s after an edit of one rule of the tutorial's target, {description}");
}

/// Moves a rule in the order of trial, and so changes the generated matcher.
const EDIT: &str = "let AddedComplexity = -1 in ";

/// Where the first `Pat` outside any class or loop starts.
fn first_pattern(file: &Path) -> Option<usize> {
    fs::read_to_string(file).unwrap().find("\ndef : Pat<").map(|line_break| line_break + 1)
}

/// Times `work` while `file` has `insertion` at `place`.
fn with_insertion<T>(file: &Path, place: usize, insertion: &str, work: impl FnOnce() -> T) -> (f64, T) {
    let text = fs::read_to_string(file).unwrap();
    fs::write(file, [&text[..place], insertion, &text[place..]].concat()).unwrap();
    let result = timed(work);
    fs::write(file, text).unwrap();
    result
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

fn rule_files(path: &Path) -> Vec<PathBuf> {
    if path.is_dir() {
        entries(path).iter().flat_map(|entry| rule_files(entry)).collect()
    } else {
        Vec::from_iter(path.extension().filter(|ending| *ending == "pat").map(|_| path.to_owned()))
    }
}

/// Makes `to` a copy of the sources in `from`. Files that are already the same keep their times.
fn mirror(from: &Path, to: &Path) {
    if !from.is_dir() {
        if fs::read(from).ok() != fs::read(to).ok() {
            fs::copy(from, to).unwrap();
        }
        return;
    }
    fs::create_dir_all(to).unwrap();
    for gone in entries(to).iter().filter(|copy| !from.join(copy.file_name().unwrap()).exists()) {
        fs::remove_dir_all(gone).or_else(|_| fs::remove_file(gone)).unwrap();
    }
    for entry in entries(from) {
        let name = entry.file_name().unwrap();
        let is_build_folder = entry.join("CACHEDIR.TAG").exists() || to.starts_with(&entry);
        if name != ".git" && !is_build_folder {
            mirror(&entry, &to.join(name));
        }
    }
}
