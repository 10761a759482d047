//! Takes the place of `system.rs` on the systems that the JIT refuses.

use std::ffi::{CStr, CString};
use std::io;

#[derive(Debug)]
pub(super) enum Mapping {}

impl Mapping {
    pub fn register_frames(&mut self, _: usize) {
        match *self {}
    }
}

pub(super) enum Pages {}

fn refusal<T>() -> io::Result<T> {
    Err(io::Error::other(format!("the JIT does not run on {}", std::env::consts::OS)))
}

pub(super) fn page_size() -> usize {
    1
}

impl Pages {
    pub fn new(_: usize, _: usize) -> io::Result<Pages> {
        refusal()
    }

    pub fn bytes(&mut self) -> &mut [u8] {
        match *self {}
    }

    pub fn seal(self, _: usize) -> io::Result<Mapping> {
        match self {}
    }
}

/// On this system, the JIT finds no symbol.
pub fn process_symbol(_: &str) -> Option<usize> {
    None
}

/// # Safety
/// As on Linux.
pub unsafe fn open_library(_: &CStr) -> io::Result<()> {
    refusal()
}

/// # Safety
/// As on Linux.
pub unsafe fn run_program(_: usize, _: bool, _: &[usize], _: &[usize], _: Vec<CString>) -> ! {
    unreachable!("no image is loaded on this system")
}

pub(super) fn open_perf_map() -> io::Result<std::fs::File> {
    refusal()
}
