//! Judges what a rule has built, while the value that it matched is still there.

use super::Settings;
use super::pass::Pass;
use crate::{Edit, Op, Operation, RuleSet, Type};

/// Deeper than any pattern.
const MAX_DEPTH: u32 = 8;

impl<I: Edit, R: RuleSet<I>, S: Settings<I>> Pass<'_, I, R, S> {
    pub fn may_keep_built(&self, replaced: &[I::Value], may_be_dearer: bool) -> bool {
        let built = &self.tables.built;
        let cost = built.iter().try_fold(0u32, |sum, &value| Some(sum.saturating_add(self.cost(value)?)));
        let saving =
            || replaced.iter().fold(0u32, |sum, &root| sum.saturating_add(self.saving(root, MAX_DEPTH)));
        cost.is_some_and(|cost| cost == 0 || may_be_dearer || cost <= saving())
    }

    fn cost(&self, value: I::Value) -> Option<u32> {
        let operand = self.operands(value).next().map_or(Type::VOID, |operand| self.ir.ty(operand));
        if self.ir.is_phi(value) {
            // It is free at any type that can be copied, which is all that `freeze` does.
            return self.settings.cost(Operation::new(Op::FREEZE, operand), operand).map(|_| 0);
        }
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
}
