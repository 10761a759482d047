//! Takes each function of a module through the passes.

mod compiler;
mod input;
mod logger;
pub mod passing;
mod pipeline;
pub mod recording;
mod settings;
mod support;
mod worker;

pub use compiler::{Assembly, Compiled, Compiler};
pub use logger::Report;
