//! Applies `Combine` rules to a function until none applies.
//!
//! One sweep visits each operation after its operands. A change puts what it may have affected on a
//! worklist, which is drained before the sweep goes on. Every look around a value is bounded, so the
//! time is linear in the size of the function.

mod cost;
mod demanded;
mod equals;
mod known;
mod memory;
mod pass;
mod settings;
mod siblings;
mod slots;
mod worklist;

pub use settings::{ExtraRules, Settings};

use crate::{Edit, Flags, RuleInfo, RuleSet};
use equals::Equals;
use pass::Pass;
use slots::Slots;
use std::fmt;

/// Rewrites functions by a file's `Combine` rules, folds constants, shares equal values and removes dead ones.
///
/// `V` is the IR's [`Value`](crate::Ir::Value). Keep one for many functions, and its buffers are reused.
///
/// ```
/// # use patsel_rewrite as patsel;
/// use patsel::{Combiner, Edit, RuleSet, Runaway};
///
/// // Call it as `simplify::<Rules, _>`, with each function and its operations in order.
/// fn simplify<R: RuleSet<I>, I: Edit>(functions: &mut [(I, Vec<I::Value>)]) -> Result<(), Runaway> {
///     let mut combiner = Combiner::default();
///     functions.iter_mut().try_for_each(|(ir, operations)| combiner.run::<R, I>(ir, operations))
/// }
/// ```
pub struct Combiner<V> {
    slots: Slots,
    equals: Equals<V>,
    /// What is to be visited again, the next on top.
    worklist: Vec<V>,
    /// The operations that the rule being tried has built, in order.
    built: Vec<V>,
    /// The users that the last search for demanded bits looked through, and the flags that each may keep.
    looked_through: Vec<(V, Flags)>,
    dying: Vec<V>,
    /// Values whose known bits are being forgotten, each with its distance from the change.
    stale: Vec<(V, u32)>,
    /// For each listed operation, how many before it may write memory. It is empty until a rule asks.
    writes_before: Vec<u32>,
}

impl<V> Default for Combiner<V> {
    fn default() -> Self {
        Combiner {
            slots: Slots::default(),
            equals: Equals::default(),
            worklist: Vec::new(),
            built: Vec::new(),
            looked_through: Vec::new(),
            dying: Vec::new(),
            stale: Vec::new(),
            writes_before: Vec::new(),
        }
    }
}

impl<V: Copy + Eq> Combiner<V> {
    /// Applies the rules `R` to `operations`, and to what they are rewritten to.
    ///
    /// List each operation after all that dominate it, and so after its operands unless it is a phi.
    /// Leave out arguments, constants and code that cannot be reached, but no store or call.
    pub fn run<R: RuleSet<I>, I: Edit<Value = V>>(
        &mut self,
        ir: &mut I,
        operations: &[V],
    ) -> Result<(), Runaway> {
        self.run_with::<R, I>(ir, operations, &mut ())
    }

    /// As [`run`](Combiner::run), with `settings` to steer and watch it.
    pub fn run_with<R: RuleSet<I>, I: Edit<Value = V>>(
        &mut self,
        ir: &mut I,
        operations: &[V],
        settings: &mut impl Settings<I>,
    ) -> Result<(), Runaway> {
        Pass::<I, R, _>::new(self, ir, operations, settings).run()
    }
}

/// Rewriting did not end, and was stopped. The function is as valid as before.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Runaway {
    /// The rules that fired last.
    pub rules: Vec<RuleInfo>,
}

impl fmt::Display for Runaway {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rules: Vec<String> = self.rules.iter().map(RuleInfo::to_string).collect();
        write!(f, "rewriting does not end; these rules keep firing: {}", rules.join(", "))
    }
}

impl std::error::Error for Runaway {}
