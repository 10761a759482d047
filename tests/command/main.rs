//! The command as a shell sees it.

mod authoring;
mod docs;
mod explain;
mod files;
#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
mod jit;
mod opt;
mod prove;
mod run;
#[cfg(unix)]
mod solver;

use std::io::Write;
use std::process::{Command, Stdio};

const PATSEL: &str = env!("CARGO_BIN_EXE_patsel");

struct Run {
    status: Option<i32>,
    output: String,
    errors: String,
}

fn patsel(arguments: &[&str], input: &str) -> Run {
    let mut command = Command::new(PATSEL);
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    // A run that fails early does not read its input.
    let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    let done = child.wait_with_output().unwrap();
    let [output, errors] = [done.stdout, done.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Run { status: done.status.code(), output, errors }
}

#[test]
fn bad_usage_is_status_2() {
    for arguments in [&[][..], &["optimise"], &["opt"], &["opt", "-", "--fast"]] {
        assert_eq!(patsel(arguments, "").status, Some(2), "{arguments:?}");
    }
}

#[test]
fn help_version_and_completions() {
    assert!(patsel(&["-help"], "").output.contains("Examples:"));
    assert_eq!(patsel(&["--version"], "").output, format!("patsel {}\n", env!("CARGO_PKG_VERSION")));
    assert!(patsel(&["completions", "bash"], "").output.contains("--output"));
}
