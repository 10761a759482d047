//! Takes each function of a module through the passes.

mod backend;
mod compiler;
mod input;
mod logger;
pub mod passing;
mod pipeline;
pub mod recording;
mod settings;
mod support;
mod worker;

pub use backend::Backend;
pub use compiler::{Assembly, Compiled, Compiler};
pub use logger::Report;
