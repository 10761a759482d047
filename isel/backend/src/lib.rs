//! patsel's back end: from the bundled IR to assembly.

pub mod boundary;
mod convention;
mod target;

pub use convention::{Argument, Assigner, CallingConvention};
pub use target::{Architecture, Configuration, RelocationModel, Syntax, Target, Tuning};

pub mod select;
