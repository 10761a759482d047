//! From text to a checked tree: `syntax` parses, `resolve` and `builtin` check, `expr` is the result.

pub mod builtin;
mod evaluate;
pub mod expr;
pub mod operator;
mod resolve;
pub mod scope;
mod syntax;
