//! patsel's back end: from the bundled IR to assembly.
//!
//! A [`Compiler`] takes a file. Each function goes through `pipeline`: `prepare`, `legalize`, `settle`,
//! [`select`], and the machine's passes; `emit` then writes the text around it. A target supplies a
//! [`Target`], and the [`Description`](select::Description) that the macro makes of its rules.

pub mod boundary;
mod calls;
mod compiler;
mod convention;
mod editor;
mod emit;
mod flow;
mod legalize;
mod options;
#[doc(hidden)]
pub mod passing;
mod pipeline;
mod prepare;
mod rules;
pub mod select;
mod settle;
#[doc(hidden)]
pub mod study;
mod subtarget;
mod support;
mod target;
mod wave;

pub use compiler::{Assembly, Compiled, Compiler};
pub use convention::{Argument, Assigner, CallingConvention};
pub use options::{Error, Options, Pass, Report, unknown};
pub use target::{Architecture, Configuration, RelocationModel, Syntax, Target, Tuning};
