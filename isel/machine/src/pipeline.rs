//! The passes, in order.

use crate::{Function, Machine};
use std::fmt;

/// A pass that has just finished.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Copies, dead code and repeated instructions are gone, and invariants are out of loops.
    Optimize,
    /// Every register is physical.
    Allocate,
    /// Slots are offsets, and the prologue and epilogues are in place.
    Frame,
    /// The code is final.
    Layout,
}

/// Why a function cannot be compiled.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(pub(crate) String);

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

/// The passes and their buffers. Keep one for each thread.
#[derive(Default)]
pub struct Pipeline {
    /// Whether to check each allocation in a release build too.
    pub check: bool,
}

impl Pipeline {
    /// Turns selected code into final code, showing it to `observe` after each stage.
    pub fn run(
        &mut self,
        _machine: &Machine,
        _function: &mut Function,
        _observe: &mut dyn FnMut(Stage, &Function),
    ) -> Result<(), Error> {
        Err(Error("registers cannot be allocated yet".into()))
    }
}
