//! What each shape costs on one subtarget.

use crate::context::subtarget::TargetMachine;
use patsel_core::Op;
use patsel_core::plan::Shape;
use patsel_select::Action;

impl TargetMachine {
    /// Whether the shape only regroups the registers of a type that no class holds.
    pub fn regroups(&self, shape: Shape) -> bool {
        let is_soft = |ty: patsel_core::Type| ty.is_float() && !self.holds(ty);
        match shape.op {
            Op::PAIR => !self.holds(shape.result),
            Op::LOW_HALF | Op::HIGH_HALF => !self.holds(shape.operand),
            Op::BITCAST if shape.result.is_vector() || shape.operand.is_vector() => false,
            Op::BITCAST => is_soft(shape.result) || is_soft(shape.operand),
            _ => false,
        }
    }

    /// What a shape costs, with all its lowering.
    pub fn total_cost(&self, shape: Shape) -> Option<u32> {
        let entry = self.rules.plan.of(shape);
        if entry.action == Action::None { self.is_free(shape).then_some(0) } else { Some(entry.cost) }
    }

    /// What a shape costs, if it needs no lowering.
    pub fn legal_cost(&self, shape: Shape) -> Option<u32> {
        let entry = self.rules.plan.of(shape);
        if entry.action == Action::Select { Some(entry.cost) } else { self.is_free(shape).then_some(0) }
    }

    fn is_free(&self, shape: Shape) -> bool {
        self.regroups(shape) || shape.op == Op::FREEZE && self.holds(shape.result)
    }
}
