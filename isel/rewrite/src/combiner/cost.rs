//! Judges what a rule has built, while the value that it matched is still there.

use super::Settings;
use super::pass::Pass;
use crate::{Edit, Op, RuleSet, Type};

/// Deeper than any pattern.
const MAX_DEPTH: u32 = 8;

impl<I: Edit, R: RuleSet<I>, S: Settings<I>> Pass<'_, I, R, S> {
    pub fn may_keep_built(&self, root: I::Value, may_be_dearer: bool) -> bool {
        let built = &self.tables.built;
        // The users of one freeze all see the same value; those of two copies need not.
        if built.iter().any(|&value| self.ir.op(value) == Op::FREEZE)
            && self.leaves_freeze(root, true, MAX_DEPTH)
        {
            return false;
        }
        let cost = built.iter().try_fold(0u32, |sum, &value| Some(sum.saturating_add(self.cost(value)?)));
        cost.is_some_and(|cost| cost == 0 || may_be_dearer || cost <= self.saving(root, MAX_DEPTH))
    }

    fn cost(&self, value: I::Value) -> Option<u32> {
        let operand = self.operands(value).next().map_or(Type::VOID, |operand| self.ir.ty(operand));
        self.settings.cost(self.operation(value), operand)
    }

    /// The cost of `value` and of what dies with it. Other blocks do not count: they may run far less often.
    fn saving(&self, value: I::Value, depth: u32) -> u32 {
        let dies = |&operand: &I::Value| {
            depth > 0
                && self.is_pure(operand)
                && self.ir.has_one_use(operand)
                && self.ir.block(operand) == self.ir.block(value)
        };
        // What may not be built, yet is there, is some special case that one instruction takes.
        let own = self.cost(value).unwrap_or(1);
        self.operands(value)
            .filter(dies)
            .fold(own, |sum, operand| sum.saturating_add(self.saving(operand, depth - 1)))
    }

    /// Whether a freeze that a pattern could have matched, at `value` or below, outlives the rewrite.
    fn leaves_freeze(&self, value: I::Value, dies: bool, depth: u32) -> bool {
        let below = |operand| self.leaves_freeze(operand, dies && self.ir.has_one_use(operand), depth - 1);
        !dies && self.ir.op(value) == Op::FREEZE
            || depth > 0 && self.is_pure(value) && self.operands(value).any(below)
    }
}
