//! Picks the blocks that start on a boundary, so that a short loop is fetched in as few pieces as can be.

use crate::{Function, Machine, Traits};

/// How much oftener a block must run than the function, and than the padding before it.
const HOTTER: f32 = 2.0;

pub(super) fn run(machine: &Machine, function: &mut Function) {
    if machine.roles.loop_padding.is_empty() {
        return;
    }
    // Of the blocks passed so far, those that would be worth it if a branch came back to them.
    let mut is_worthy = Vec::new();
    let mut falls_in = 1.0f32;
    for place in 0..function.layout.len() {
        let block = function.layout[place];
        let frequency = function.blocks[block.index()].frequency;
        if frequency > HOTTER * falls_in.max(1.0) {
            is_worthy.resize(function.blocks.len(), false);
            is_worthy[block.index()] = true;
        }
        falls_in = if function.ends_with(machine.tables, block, Traits::BARRIER) { 0.0 } else { frequency };
        for index in function.places(block).rev() {
            let branch = function.code.insts[index];
            if is_worthy.is_empty() || !machine.tables.info(branch.opcode).is(Traits::BRANCH) {
                break;
            }
            if let Some(target) = function.branch_target(branch) {
                function.blocks[target.index()].is_aligned |= is_worthy[target.index()];
            }
        }
    }
}
