//! A rule that is proved must also be right when it runs.
//!
//! The build script makes random rules and keeps those that are proved, and `rules!` compiles them. This crate builds
//! functions from their left sides, lets the compiled rules loose on those, and evaluates them before and after.

mod combining;
mod compiling;
mod evaluate;
mod function;
mod generate;
mod llvm;
mod operations;
mod trial;

pub use combining::combine;
pub use compiling::compile;
