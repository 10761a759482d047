//! What hardware loops ask of packets.

use patsel::machine::{Code, Function, Inst, Opcode, Operand, Traits};

use super::resources::Resources;
use super::transfers_control;
use crate::registers::{units, written_by};
use crate::rules::{TABLES, opcode, reg};

/// How far on a `loop0` without an extender reaches, less the length of its own packet.
const NEAR: u32 = 256 - 16;
/// What a branch may grow by if it does not reach.
const RELAXED: u32 = 16;

/// Appends the end of a loop, as a mark on the last packet since `start` if that can have it.
pub fn append_end(code: &mut Code, start: usize, end: Inst) {
    if let Some((&last, earlier)) = code.insts[start..].split_last() {
        let others = earlier.iter().rev().take_while(|inst| inst.marks.bundled);
        // The mark takes a second word, which may have to be a `nop`.
        let is_solo = |inst: Inst| {
            let alone = Resources::NONE.with(inst.opcode, code.operands(inst));
            alone.and_then(|taken| taken.with(opcode::A2_tfr, &[])).is_none()
        };
        let is_marked = others.chain([&last]).all(|&inst| {
            is_instruction(inst)
                && !transfers_control(inst)
                && !is_solo(inst)
                && written_by(code.operands(inst)) & units(reg::LC0) == 0
        });
        let place = start + earlier.len();
        code.insts[place].marks.bundled = is_marked;
    }
    code.insts.push(end);
}

/// Takes the extender from each `loop0` whose loop follows closely.
pub fn shorten_starts(function: &mut Function) {
    for (index, &block) in function.layout.iter().enumerate() {
        for place in function.places(block) {
            let start = function.code.insts[place];
            let Some(short) = short_form(start.opcode) else { continue };
            let top = function.code.operands(start)[1];
            let (mut distance, mut rest) = (0, &function.code.insts[place..function.places(block).end]);
            let is_near = function.layout[index + 1..].iter().take(NEAR as usize).find_map(|&next| {
                distance += rest.iter().take(NEAR as usize).map(|&inst| most_bytes(inst)).sum::<u32>();
                rest = function.insts(next);
                (distance >= NEAR || Operand::Block(next) == top).then_some(distance < NEAR)
            });
            if is_near == Some(true) {
                function.code.insts[place].opcode = short;
            }
        }
    }
}

fn short_form(start: Opcode) -> Option<Opcode> {
    match start {
        opcode::J2_loop0rext => Some(opcode::J2_loop0r),
        opcode::J2_loop0iext => Some(opcode::J2_loop0i),
        _ => None,
    }
}

/// Inline assembly is none.
fn is_instruction(inst: Inst) -> bool {
    inst.opcode.index() < TABLES.instructions.len()
}

fn most_bytes(inst: Inst) -> u32 {
    let info = TABLES.info(inst.opcode);
    if is_instruction(inst) {
        u32::from(info.size) + RELAXED * u32::from(info.is(Traits::BRANCH))
    } else {
        NEAR
    }
}
