//! Text for the GNU assembler.

use crate::rules::Inst;
use patsel::select::{Block, Operand, Subtarget};

/// What a file starts with: the numbered names of the first eight registers, and the place where traps go.
pub const PRELUDE: &str = include_str!("prelude.s");

pub fn assembly(blocks: &[Vec<Inst>], subtarget: &Subtarget, number: usize) -> String {
    let label = |block: Block| format!(".L{number}_{}", block.0);
    let name = |operand| match operand {
        Operand::Block(block) => label(block),
        Operand::Slot(slot, offset) => format!("rsp + {}", i64::from(slot.0) + i64::from(offset)),
        _ => unreachable!("no rule names a symbol"),
    };
    let mut text = String::new();
    for (place, insts) in (0..).zip(blocks) {
        text += &format!("{}:\n", label(Block(place)));
        for inst in insts.iter().filter(|inst| **inst != Inst::JMP { to: Block(place + 1) }) {
            text += &format!("\t{}\n", subtarget.assembly(inst.opcode(), &inst.operands(), name));
        }
    }
    text
}
