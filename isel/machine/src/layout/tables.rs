//! Brings each entry of a table in the code within reach: a block that is behind it, or far ahead, gets a jump.

use crate::{Block, Function, Machine, Operand};
use rustc_hash::FxHashMap;

/// Relaxation comes later, and turns a branch into at most so many.
const GROWTH: u64 = 3;

pub(super) fn run(machine: &Machine, function: &mut Function) {
    let tables = machine.tables;
    if function.jump_tables.is_empty()
        || function.layout.iter().all(|&it| function.table_after(tables, it).is_none())
    {
        return;
    }
    let jump_size = u64::from(tables.info(tables.jump).size);
    // The most bytes from the start of each later block to the end of the function.
    let (mut to_end, mut after) = (vec![None; function.blocks.len()], 0);
    let mut reversed = Vec::with_capacity(function.layout.len());
    for block in std::mem::take(&mut function.layout).into_iter().rev() {
        if let Some(table) = function.table_after(tables, block) {
            let room = table.reach().saturating_sub(table.size() as u64 + table.entries as u64 * jump_size);
            let (mut entries, mut jumps) =
                (std::mem::take(&mut function.jump_tables[table.number]), FxHashMap::default());
            let is_near =
                |target: Block| to_end[target.index()].is_some_and(|own: u64| (after - own) * GROWTH <= room);
            for entry in entries.iter_mut().filter(|entry| !is_near(**entry)) {
                let target = *entry;
                *entry = *jumps.entry(target).or_insert_with(|| {
                    let (jump, start) = (function.new_block(), function.code.insts.len());
                    function.code.push(tables.jump, &[Operand::Block(target)]);
                    function.set_block(jump, start);
                    reversed.push(jump);
                    jump
                });
            }
            function.jump_tables[table.number] = entries;
            after += jumps.len() as u64 * jump_size;
        }
        after += function.insts(block).iter().map(|&inst| function.extent_of(tables, inst)).sum::<u64>();
        to_end[block.index()] = Some(after);
        reversed.push(block);
    }
    reversed.reverse();
    function.layout = reversed;
}
