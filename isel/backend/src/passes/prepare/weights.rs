//! Guesses which way branches go, where the source does not say.

use crate::context::editor::Editor;
use patsel_core::{Cond, Op};
use patsel_ir::{Attributes, Block, PointerType, Value, host};

const LIKELY: u32 = 5;
const UNLIKELY: u32 = 3;

pub(super) fn guess(e: &mut Editor) {
    e.code.blocks.resize(e.ir.block_count(), Default::default());
    for value in e.ir.instructions_of([Op::CALL, host::UNREACHABLE]) {
        let is_cold = e.ir.op(value) != Op::CALL || e.ir.call(value).attributes.contains(Attributes::COLD);
        if let Some(block) = e.ir.block_of(value).filter(|&block| is_cold && block != Block::ENTRY) {
            e.code.blocks[block.index()].is_cold = true;
        }
    }
    for block in e.ir.blocks() {
        let Some(branch) = e.ir.last(block).filter(|&last| e.ir.op(last) == Op::BR_IF) else { continue };
        if e.ir.successors(block).iter().any(|edge| edge.weight != 0) {
            continue;
        }
        if let Some(holds) = usually_holds(e, e.ir.operand(branch, 0)) {
            e.ir.set_weight(block, usize::from(!holds), LIKELY);
            e.ir.set_weight(block, usize::from(holds), UNLIKELY);
        }
    }
}

/// Pointers and floats usually differ, and a number is usually neither zero nor an error code.
fn usually_holds(e: &Editor, condition: Value) -> Option<bool> {
    let cond = e.ir.cond(condition);
    match (e.ir.op(condition), e.ir.operands(condition)) {
        (Op::FCMP, _) if matches!(cond, Cond::OEQ | Cond::UEQ | Cond::UNO) => Some(false),
        (Op::FCMP, _) if matches!(cond, Cond::ONE | Cond::UNE | Cond::ORD) => Some(true),
        (Op::ICMP, &[left, _]) if e.ir.ty(left).is_pointer() => {
            matches!(cond, Cond::EQ | Cond::NE).then_some(cond == Cond::NE)
        }
        (Op::ICMP, &[left, right]) if e.ir.op(left) != Op::AND => match (cond, e.signed(right)?) {
            (Cond::EQ, 0 | -1) | (Cond::SLT, 0 | 1) => Some(false),
            (Cond::NE | Cond::SGT, 0 | -1) => Some(true),
            _ => None,
        },
        _ => None,
    }
}
