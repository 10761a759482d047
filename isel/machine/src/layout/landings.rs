//! Makes calls unwind straight to their landing pads.
//!
//! Until now a call has returned either way, and an [`Opcode::UNWIND`] after it has branched to the pad. So earlier
//! passes were free to put moves, spills or anything else between the two. A pad now starts with a copy of those.

use crate::{Block, Error, Function, Inst, Machine, Opcode, Operand};

pub(super) fn run(machine: &Machine, function: &mut Function) -> Result<(), Error> {
    let is_branch = |inst: &Inst| inst.opcode == Opcode::UNWIND;
    let mut insts = Vec::new();
    for index in 0..function.layout.len() {
        let block = function.layout[index];
        let Some(branch) = function.insts(block).iter().position(is_branch) else { continue };
        function.insts(block).clone_into(&mut insts);
        let is_invoked = |&inst: &Inst| matches!(function.code.operands(inst), [.., Operand::Landing { .. }]);
        let (Some(call), Some(target)) =
            (insts[..branch].iter().rposition(is_invoked), function.branch_target(insts[branch]))
        else {
            return Err(Error::internal("a call has been parted from the branch to its landing pad".into()));
        };
        let entry = match &insts[call + 1..branch] {
            [] => target,
            between => copy_before(machine, function, between, target),
        };
        function.blocks[entry.index()].is_address_taken = true;
        if let [.., Operand::Landing { pad, .. }] = function.code.operands_mut(insts[call]) {
            *pad = Some(entry);
        }
        let places = function.places(block);
        function.code.insts.copy_within(places.start + branch + 1..places.end, places.start + branch);
        function.blocks[block.index()].range.end -= 1;
    }
    Ok(())
}

/// A new block at the function's end, which runs copies of `insts` and jumps to `target`.
fn copy_before(machine: &Machine, function: &mut Function, insts: &[Inst], target: Block) -> Block {
    let (block, start) = (function.new_block(), function.code.insts.len());
    for &inst in insts {
        let copy = function.code.duplicate(inst);
        function.code.insts.push(copy);
    }
    function.code.push(machine.tables.jump, &[Operand::Block(target)]);
    function.set_block(block, start);
    function.blocks[block.index()].is_framed = Some(true);
    function.layout.push(block);
    block
}
