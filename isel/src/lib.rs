//! Combiners and instruction selectors generated from rules that are checked as they compile.

#[cfg(feature = "command")]
pub use patsel_command::main as command;
