//! `patsel prove` with a script in the solver's place.

use crate::PATSEL;
use std::fs::{self, File};
use std::io::Read;
use std::process::Command;
use tempfile::TempDir;

const RULES: &str = "include \"std.pat\"\ndef a : Combine<(add (and $x, $y), (or $x, $y)), (add $x, $y)>;";

fn with_solver(script: &str) -> (TempDir, Command) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("rules.pat"), RULES).unwrap();
    // A script that this process wrote could still be open in another test's child, and would not run.
    let install = "printf '#!/bin/sh\\n%s\\n' \"$0\" >z3 && chmod +x z3 && mkfifo alive";
    assert!(
        Command::new("sh").args(["-c", install, script]).current_dir(&folder).status().unwrap().success()
    );
    let path = format!("{}:{}", folder.path().display(), std::env::var("PATH").unwrap());
    let mut command = Command::new(PATSEL);
    command.args(["prove", "rules.pat", "--no-cache"]).current_dir(&folder).env("PATH", path);
    (folder, command)
}

#[test]
fn a_solver_that_crashes_is_an_error_and_leaves_the_lock_alone() {
    for (script, message) in
        [("exit 3", "exit status: 3"), ("echo what; exec cat >/dev/null", "answered `what`")]
    {
        let (folder, mut command) = with_solver(script);
        let lock = folder.path().join("rules.lock");
        fs::write(&lock, "# kept").unwrap();
        let done = command.args(["--lock", "rules.lock"]).output().unwrap();
        let errors = String::from_utf8(done.stderr).unwrap();
        assert_eq!(done.status.code(), Some(1), "{errors}");
        assert!(errors.contains(message) && errors.contains("rules.pat:2:1"), "{errors}");
        assert_eq!(fs::read_to_string(lock).unwrap(), "# kept");
    }
}

#[test]
fn neither_a_solver_nor_its_child_outlives_the_command() {
    let (folder, mut command) = with_solver("(sleep 60; echo survived) >alive");
    let mut run = command.spawn().unwrap();
    // The pipe opens when the solver's child has started, and ends when that has.
    let mut pipe = File::open(folder.path().join("alive")).unwrap();
    run.kill().unwrap();
    run.wait().unwrap();
    let mut heard = String::new();
    pipe.read_to_string(&mut heard).unwrap();
    assert_eq!(heard, "");
}
