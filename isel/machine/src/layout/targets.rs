//! Marks the places that an indirect branch may reach.

use crate::{Block, Function, Machine, Traits};

pub(super) fn mark(machine: &Machine, function: &mut Function) {
    let Some(marks) = machine.roles.branch_protection else { return };
    let (jump_target, returns_twice) = (marks.jump_target, function.needs.returns_twice);
    for index in 0..function.layout.len() {
        let block = function.layout[index];
        let first = match function.blocks[block.index()].is_address_taken {
            _ if block == Block(0) => Some(marks.call_target),
            is_taken => is_taken.then_some(jump_target),
        };
        if first.is_none() && !returns_twice {
            continue;
        }
        let (places, code) = (function.places(block), &mut function.code);
        let start = code.insts.len();
        first.into_iter().for_each(|(opcode, operands)| code.push(opcode, operands));
        for place in places {
            let inst = code.insts[place];
            code.insts.push(inst);
            // `longjmp` comes back by a jump.
            let info = machine.tables.info(inst.opcode);
            if returns_twice && info.is(Traits::CALL) && !info.is(Traits::RETURN) {
                code.push(jump_target.0, jump_target.1);
            }
        }
        function.set_block(block, start);
    }
}
