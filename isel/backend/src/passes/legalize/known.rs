//! Whether an instruction can stay as it is. Every instruction is asked, so the usual answers are kept at hand.

use crate::context::editor::Editor;
use crate::context::subtarget::TargetMachine;
use patsel_core::Op;
use patsel_core::plan::Shape;
use patsel_ir::{Value, host};
use patsel_select::Action;

/// Some shapes that need no lowering on one subtarget, each in the place that its bits choose.
pub(super) struct KnownLegal {
    /// The subtarget's address.
    subtarget: usize,
    shapes: [Option<Shape>; 256],
}

impl Default for KnownLegal {
    fn default() -> Self {
        KnownLegal { subtarget: 0, shapes: [None; _] }
    }
}

impl KnownLegal {
    pub fn turn_to(&mut self, subtarget: &TargetMachine) {
        let subtarget = std::ptr::from_ref(subtarget).addr();
        if self.subtarget != subtarget {
            *self = KnownLegal { subtarget, ..KnownLegal::default() };
        }
    }

    #[inline]
    pub fn is_legal(&mut self, e: &Editor, value: Value) -> bool {
        let shape = e.shape(value);
        let bits = (shape.op.index() as u32) << 16 | u32::from(shape.cond.to_bits()) << 24;
        let bits = bits ^ shape.result.to_bits() ^ shape.operand.to_bits() << 8;
        let known = &mut self.shapes[(bits.wrapping_mul(0x9e37_79b1) >> 24) as usize];
        if *known != Some(shape) {
            if !is_plainly_legal(e, shape) {
                return false;
            }
            *known = Some(shape);
        }
        true
    }
}

#[inline(never)]
fn is_plainly_legal(e: &Editor, shape: Shape) -> bool {
    match shape.op {
        host::PHI | Op::FREEZE => e.subtarget.holds(shape.result),
        Op::BR | Op::BR_INDIRECT | Op::CALL | Op::TAIL_CALL | Op::RET => true,
        Op::LOW_HALF | Op::HIGH_HALF | Op::BITCAST => false,
        op if op >= Op::OPAQUE && op < Op::declared(0) => true,
        _ => {
            let entry = e.subtarget.rules.plan.of(shape);
            entry.action == Action::Select && entry.shortcuts.is_empty()
        }
    }
}
