//! Why a rule does not match.

use patsel_core::{Cond, Flags, Type};
use patsel_meaning::{I256, Input};
use patsel_tablegen::Span;

use super::graph::Bound;
use crate::model::NodeId;

/// The first test that failed, in the order of operands that got furthest.
pub struct Mismatch<V> {
    /// How many tests passed before it.
    pub progress: usize,
    /// The part of the rule that failed.
    pub span: Span,
    pub cause: Cause<V>,
    /// By node of the left side, as far as it was matched.
    pub bound: Vec<Option<Bound<V>>>,
}

pub enum Cause<V> {
    /// The value is not what this node of the rule asks for.
    Unlike(NodeId, V),
    /// One name stands for both.
    TwoValues(V, V),
    Cond {
        wanted: Cond,
        found: Cond,
    },
    /// The graph does not reach this far.
    NoOperand,
    LacksFlags(V, Flags),
    OtherUses(V),
    Unfoldable(V),
    /// The subtarget lacks the rule's features.
    Features,
    /// The rule has no instance in the subtarget's mode.
    Mode,
    /// The value has none of these types.
    Type(V, Vec<Type>),
    /// A guard is false for these inputs.
    Guard(Vec<(Input, I256)>),
    /// An expression has no value for these inputs, or one that cannot stand in its place.
    NoValue(Vec<(Input, I256)>),
    /// The rule may match: that depends on what the graph does not know, or on too long a search.
    Undecided,
}

/// The first success, or else the first of the mismatches that got furthest. `None` if there was no attempt.
pub(super) fn furthest<T, V>(
    attempts: impl IntoIterator<Item = Result<T, Mismatch<V>>>,
) -> Option<Result<T, Mismatch<V>>> {
    let mut best: Option<Mismatch<V>> = None;
    for attempt in attempts {
        match attempt {
            Ok(_) | Err(Mismatch { cause: Cause::Undecided, .. }) => return Some(attempt),
            Err(mismatch) if best.as_ref().is_some_and(|best| best.progress >= mismatch.progress) => {}
            Err(mismatch) => best = Some(mismatch),
        }
    }
    best.map(Err)
}
