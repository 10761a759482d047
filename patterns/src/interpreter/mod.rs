//! Runs typed rules as their generated code would, on any [`Graph`]: for the checks, `explain` and `--rules`.
//!
//! `index` narrows the rules that are worth trying, `pattern` binds a left side, and `attempt` tests the types
//! and the guards. The result is a [`Match`], which can build the right side, or the first test that failed.

mod attempt;
mod graph;
mod index;
mod mismatch;
mod pattern;

pub use attempt::{Match, attempt};
pub use graph::{Bound, Build, Context, Graph, Head, NewOperation};
pub use index::RuleIndex;
pub use mismatch::{Cause, Mismatch};
pub use pattern::{Bindings, bindings};
