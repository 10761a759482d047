//! Low-overhead loops whose branches cannot stay. They go on counting in the link register, with plain instructions.

use patsel::backend::FrameExpander;
use patsel::machine::{Code, Function, Inst, Operand};

use crate::rules::opcode::{FarLoopEnd, FarLoopSkip, LoopEnd, WLS};
use crate::rules::reg::LR;

/// Emits what does the work of a `wls` or an `le`. Answers `false` for any other branch.
pub fn emit_plain(expander: &FrameExpander, branch: Inst, code: &mut Code) -> bool {
    let (pseudo, inputs) = match *code.operands(branch) {
        [_, _, trips, exit, ..] if branch.opcode == WLS => (FarLoopSkip, [trips, exit]),
        [_, counter, top, ..] if branch.opcode == LoopEnd => (FarLoopEnd, [counter, top]),
        _ => return false,
    };
    expander.expand(pseudo, LR, &inputs, LR, code);
    true
}

/// Replaces each `wls` that the layout makes go backwards, and each `le` that it makes go forwards.
pub fn replace_misdirected(expander: &FrameExpander, function: &mut Function) {
    let mut is_behind = vec![false; function.blocks.len()];
    for index in 0..function.layout.len() {
        let block = function.layout[index];
        is_behind[block.index()] = true;
        let (places, code) = (function.places(block), &mut function.code);
        let is_misdirected = |&place: &usize| {
            let inst = code.insts[place];
            let is_backwards =
                |operand: &Operand| matches!(operand, Operand::Block(to) if is_behind[to.index()]);
            [WLS, LoopEnd].contains(&inst.opcode)
                && code.operands(inst).iter().any(is_backwards) == (inst.opcode == WLS)
        };
        let Some(place) = places.clone().find(is_misdirected) else { continue };
        let start = code.insts.len();
        code.insts.extend_from_within(places.start..place);
        emit_plain(expander, code.insts[place], code);
        code.insts.extend_from_within(place + 1..places.end);
        function.set_block(block, start);
    }
}
