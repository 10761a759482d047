//! Runs final machine code from the meanings of its instructions, for any target.
//!
//! [`load`] reads a target's `.pat` files again. An [`Isa`] lowers each [`Meaning`] to the terms that proofs
//! use, and a [`Processor`] runs them on [`Registers`] and [`Memory`]. Above that, `link` gives a module its
//! addresses, and a [`Simulator`] follows its jumps, calls and returns.

mod bits;
mod isa;
mod library;
mod link;
mod meaning;
mod memory;
mod passing;
mod processor;
mod registers;
mod simulator;
mod wave;

pub use bits::Bits;
pub use isa::{Isa, LinkedInst, load, open};
pub use meaning::{Binding, Effects, Meaning};
pub use memory::{Contents, Memory};
pub use processor::{Jump, Processor};
pub use registers::{Registers, physical};
pub use simulator::{Settings, Simulator, Thread};
pub use wave::WAVE_SIZE;

use std::fmt;

/// Why a program could not be loaded, or stopped before its end.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(String);

/// A value, or why the simulator stopped.
pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    fn new(message: impl Into<String>) -> Error {
        Error(message.into())
    }

    /// Says what was going on.
    fn during(self, what: impl fmt::Display) -> Error {
        Error(format!("{what}: {}", self.0))
    }
}

impl From<patsel_meaning::Unsupported> for Error {
    fn from(unsupported: patsel_meaning::Unsupported) -> Error {
        Error(unsupported.0)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}
