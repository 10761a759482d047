//! Puts an `it` before Thumb's conditional instructions, one for as many as it can hold.

use patsel::machine::{Code, Function, Inst, Operand};

use crate::rules::{field, opcode};

const LONGEST: usize = 4;

pub fn insert(function: &mut Function) {
    for index in 0..function.layout.len() {
        let block = function.layout[index];
        let (mut places, code) = (function.places(block), &mut function.code);
        if code.insts[places.clone()].iter().all(|&inst| condition(code, inst).is_none()) {
            continue;
        }
        let start = code.insts.len();
        while !places.is_empty() {
            let mut length = 1;
            if let Some(first) = condition(code, code.insts[places.start]) {
                // Opposite conditions differ in their lowest bit.
                let is_opposite = |&inst| Some(condition(code, inst)? ^ first).filter(|differs| *differs < 2);
                let later = code.insts[places.start + 1..places.end].iter().take(LONGEST - 1);
                let mut pattern = 0;
                for opposite in later.map_while(is_opposite) {
                    pattern |= opposite << (LONGEST - length);
                    length += 1;
                }
                code.push(
                    opcode::IT,
                    &[Operand::Imm(pattern | 1 << (LONGEST - length)), Operand::Imm(first)],
                );
            }
            code.insts.extend_from_within(places.start..places.start + length);
            places.start += length;
        }
        function.set_block(block, start);
    }
}

fn condition(code: &Code, inst: Inst) -> Option<i64> {
    field::isConditional.get(inst.opcode.index()).filter(|&&is_conditional| is_conditional != 0)?;
    code.operands(inst)
        .iter()
        .find_map(|operand| if let Operand::Imm(cc) = *operand { Some(cc) } else { None })
}
