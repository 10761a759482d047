//! `patsel compile`: the assembly that it writes, and what that assembly does when it runs.

mod built;
mod conventions;
mod counted;
mod debug;
mod expected;
mod flags;
mod growth;
mod hardening;
mod hexagon;
mod honoured;
mod inline;
mod machines;
mod objects;
mod operations;
mod random;
mod running;
mod thumb;
mod unwinding;
mod vectors;
mod x86;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

fn patsel<S: AsRef<OsStr>>(input: &Path, flags: impl IntoIterator<Item = S>) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_patsel"));
    command.arg("compile").arg(input).args(flags);
    command
}

/// What a command that must succeed prints.
fn output_of(command: &mut Command) -> String {
    let Output { status, stdout, stderr } =
        command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(status.success(), "{command:?} ended with {status}:\n{}", String::from_utf8_lossy(&stderr));
    String::from_utf8(stdout).unwrap()
}

fn here(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/compile").join(name)
}

/// The `.ll` files of a folder beside this file.
fn inputs(folder: &str) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(here(folder)).unwrap().map(|entry| entry.unwrap().path());
    let mut paths: Vec<PathBuf> = paths.filter(|path| path.extension() == Some("ll".as_ref())).collect();
    paths.sort();
    assert!(!paths.is_empty());
    paths
}
