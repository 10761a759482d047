//! Runs typed rules as their generated code would, on any [`Graph`]: for the checks, `explain` and `--rules`.
//!
//! `index` narrows the rules that are worth trying, `pattern` binds a left side, and `attempt` tests the types
//! and the guards. The result is a [`Match`], which can build the right side, or the first test that failed.

mod attempt;
mod graph;
mod index;
mod mismatch;
mod pattern;
mod wording;

pub use attempt::{Match, attempt};
pub use graph::{Bound, Build, Context, Graph, Head, NewOperation};
pub use index::RuleIndex;
pub use mismatch::{Cause, Mismatch};
pub use pattern::{Bindings, bindings};
pub use wording::Names;

use crate::model::{Program, Rule};

/// Why `rule` cannot be interpreted, if it cannot: only the combiner finds what `both` and `phi` match.
pub fn obstacle(program: &Program, rule: &Rule) -> Option<&'static str> {
    let has_construct = rule.nodes.ids().any(|id| rule.construct(program, id).is_some());
    has_construct.then_some("it has `both` or `phi`")
}
