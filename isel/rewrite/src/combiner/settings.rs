//! What the caller may decide about a run.

use crate::{Context, FeatureSet, Ir, Operation, Rewrite, RuleInfo, RuleSet, Type};

/// Steers and watches one run of the [`Combiner`](super::Combiner). `()` has all the defaults.
pub trait Settings<I: Ir> {
    /// Whether `rule` may fire.
    fn is_enabled(&self, _rule: &RuleInfo) -> bool {
        true
    }

    /// Hears that `rule` is about to replace `old` by `new`.
    fn fired(&mut self, _ir: &I, _rule: &RuleInfo, _old: I::Value, _new: I::Value) {}

    /// Hears that rules are about to be tried on `value`, of which only the `demanded` bits matter.
    fn trying(&mut self, _ir: &I, _value: I::Value, _demanded: u128) {}

    /// Hears that `rule` matched that value, but that what it built was not worth keeping.
    fn turned_down(&mut self, _rule: &RuleInfo) {}

    /// Whether every path to the block `inner` passes another block, `outer`. Only then do the two share values.
    fn dominates(&mut self, _ir: &I, _outer: usize, _inner: usize) -> bool {
        false
    }

    /// What `operation` costs on a first operand of type `operand`, or `None` if it must not be built.
    ///
    /// A rule fires only if what it builds costs no more than what then dies in the same block.
    fn cost(&self, _operation: Operation, _operand: Type) -> Option<u32> {
        Some(0)
    }

    /// Whether an earlier run left `value` as it is now. It is then visited only if something near it changes.
    fn is_settled(&self, _ir: &I, _value: I::Value) -> bool {
        false
    }

    /// The features that rules' predicates test.
    fn features(&self) -> FeatureSet {
        FeatureSet::EMPTY
    }

    /// Rules to try first. They may build what is dearer.
    fn extra_rules(&self) -> Option<ExtraRules<I>> {
        None
    }
}

impl<I: Ir> Settings<I> for () {}

type Combine<I, Root> = fn(&mut dyn Context<I>, Root) -> Option<Rewrite<Root>>;

/// The `Combine` rules of a second file, such as a target's. Neither file is compiled again for the other.
pub struct ExtraRules<I: Ir> {
    pub(super) rules: &'static [RuleInfo],
    pub(super) combine: Combine<I, I::Value>,
    pub(super) combine_pair: Combine<I, [I::Value; 2]>,
    pub(super) has_pair_rules: bool,
}

impl<I: Ir> ExtraRules<I> {
    /// Those of `R`.
    pub const fn of<R: RuleSet<I>>() -> Self {
        ExtraRules {
            combine_pair: |cx, pair| R::combine_pair(cx, pair),
            has_pair_rules: R::HAS_PAIR_RULES,
            ..ExtraRules::new(R::RULES, |cx, value| R::combine(cx, value))
        }
    }

    #[doc(hidden)]
    pub const fn new(rules: &'static [RuleInfo], combine: Combine<I, I::Value>) -> Self {
        ExtraRules { rules, combine, combine_pair: |_, _| None, has_pair_rules: false }
    }
}

impl<I: Ir> Clone for ExtraRules<I> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<I: Ir> Copy for ExtraRules<I> {}
