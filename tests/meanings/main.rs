//! The meanings that proofs rest on, against what others make of the same instructions and operations.

mod instructions;
mod operations;
mod samples;

use std::path::Path;
use std::process::Command;

/// One of LLVM's programs.
fn llvm(name: &str) -> Command {
    Command::new(Path::new("/usr/lib/llvm-22/bin").join(name))
}

/// What a command prints. It must succeed, and without a warning.
fn output_of(command: &mut Command) -> Vec<u8> {
    try_output_of(command).unwrap_or_else(|why| panic!("{why}"))
}

fn try_output_of(command: &mut Command) -> Result<Vec<u8>, String> {
    let done = command.output().unwrap_or_else(|cause| panic!("cannot run {command:?}: {cause}"));
    let errors: String = String::from_utf8_lossy(&done.stderr).chars().take(3000).collect();
    match done.status.success() && errors.is_empty() {
        true => Ok(done.stdout),
        false => Err(format!("{command:?} ended with {}\n{errors}", done.status)),
    }
}

/// Whether two values are the same, but for NaNs of one of these widths.
///
/// Arithmetic in a meaning gives the canonical NaN, which stands for any. Other NaNs were moved, and must be exact.
fn agree(meant: &[u8], found: &[u8], float_widths: &[u32]) -> bool {
    let as_floats = |&width: &u32| {
        let (infinity, quiet) = samples::infinity_and_quiet_bit(width);
        let mut lanes = meant.chunks(width as usize / 8).zip(found.chunks(width as usize / 8));
        lanes.all(|(meant, found)| {
            meant == found || magnitude(meant, width) == infinity | quiet && is_nan(found, width)
        })
    };
    meant == found || float_widths.iter().any(as_floats)
}

fn magnitude(float: &[u8], width: u32) -> u128 {
    patsel_simulator::Bits::from(float).number() & ((1 << (width - 1)) - 1)
}

fn is_nan(float: &[u8], width: u32) -> bool {
    magnitude(float, width) > samples::infinity_and_quiet_bit(width).0
}
