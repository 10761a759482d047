//! How passes tell of the rules that they try and fire.

use crate::Pass;
use patsel_ir::{Function, Value};
use patsel_library::Observer;
use patsel_rewrite::RuleInfo;

/// Rules are about to be tried on a value.
pub(crate) struct Trial<'a> {
    pub pass: Pass,
    pub value: Value,
    /// The instruction that needs the value.
    pub place: Value,
    /// The values below it that a rule may not look into.
    pub unfoldable: &'a [Value],
    pub is_uniform: &'a dyn Fn(Value) -> bool,
}

impl Trial<'_> {
    /// Of an instruction, outside selection.
    pub fn of(pass: Pass, value: Value) -> Self {
        Trial { pass, value, place: value, unfoldable: &[], is_uniform: &|_| false }
    }
}

pub(crate) trait Tracer {
    /// Whether anyone wants to know which rules fire.
    fn is_listening(&self) -> bool;

    /// Whether anyone wants to know of each [`Trial`] in this function.
    fn wants_trials(&self) -> bool;

    fn trying(&mut self, ir: &Function, trial: Trial);

    /// `rule` fired on what came from `offset` in the source: on `value`, if that had a [`Trial`].
    fn fired(&mut self, rule: &RuleInfo, value: Option<Value>, offset: u32);

    /// What follows the combiner step by step, if anything does.
    fn combiner_observer(&mut self, pass: Pass) -> Option<&mut dyn Observer>;
}
