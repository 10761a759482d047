//! Replaces branches that do not reach their targets.

use super::jumps::invert_last;
use crate::error::Stop;
use crate::{Block, Error, Function, Machine, Operand, Tables, Traits};

pub(super) fn run(machine: &Machine, function: &mut Function, has_scratch: bool) -> Result<(), Stop> {
    let tables = machine.tables;
    if !machine.has_short_branches {
        return Ok(());
    }
    let (mut addresses, mut branches) = (Vec::new(), Vec::new());
    for round in 0.. {
        measure(tables, function, &mut addresses, &mut branches);
        // Each round may push other branches out of range. Allowing for that ever more keeps rounds few.
        let growth = 8 + (round / 2).min(24);
        branches.retain(|branch| {
            let distance = (addresses[branch.target.index()] - branch.end).abs();
            distance * growth / 8 + SLACK >= branch.reach
        });
        if branches.is_empty() {
            break;
        }
        branches.dedup_by_key(|branch| branch.block);

        let (layout, mut far) = (std::mem::take(&mut function.layout), branches.iter().peekable());
        for (index, &block) in layout.iter().enumerate() {
            function.layout.push(block);
            if let Some(far) = far.next_if(|branch| branch.block == block) {
                lengthen(machine, function, (block, far.place), layout.get(index + 1).copied(), has_scratch)?;
            }
        }
    }
    Ok(())
}

/// A direct branch that does not reach everywhere.
struct Branch {
    block: Block,
    /// Among its block's instructions.
    place: usize,
    /// The address after it.
    end: i64,
    target: Block,
    reach: i64,
}

/// Finds the address of each block, and lists the branches that the function may be too large for.
fn measure(tables: &Tables, function: &Function, addresses: &mut Vec<i64>, branches: &mut Vec<Branch>) {
    addresses.resize(function.blocks.len(), 0);
    branches.clear();
    let mut end = 0;
    for &block in &function.layout {
        addresses[block.index()] = end;
        for (place, &inst) in function.insts(block).iter().enumerate() {
            end += i64::from(function.size_of(tables, inst));
            let info = tables.info(inst.opcode);
            if info.branch_bits != 0
                && info.is(Traits::BRANCH)
                && let Some(target) = function.branch_target(inst)
            {
                branches.push(Branch {
                    block,
                    place,
                    end,
                    target,
                    reach: 1 << (info.branch_bits - 1).min(60),
                });
            }
        }
        end += function.table_after(tables, block).map_or(0, |table| table.size() as i64);
    }
    branches.retain(|branch| end + SLACK >= branch.reach);
}

/// Covers where in an instruction or a packet a displacement counts from.
const SLACK: i64 = 32;

/// Mends one branch of the block that was laid out last, adding blocks after it if need be.
fn lengthen(
    machine: &Machine,
    function: &mut Function,
    (block, place): (Block, usize),
    follower: Option<Block>,
    has_scratch: bool,
) -> Result<(), Stop> {
    let tables = machine.tables;
    let (places, branch) = (function.places(block), function.insts(block)[place]);
    let target = function.branch_target(branch).expect("the branch has a target");
    let start = function.code.insts.len();
    if branch.opcode == tables.jump {
        function.code.insts.extend_from_within(places.start..places.start + place);
        if let Some(last) = function.code.insts[start..].last_mut() {
            last.marks.bundled = false;
        }
        if !machine.rules.far_jump(target, &mut function.code) {
            return Err(Error("it is too large for the target's jumps".into()).into());
        }
        function.set_block(block, start);
        return if has_scratch || machine.roles.scratch.is_none() { Ok(()) } else { Err(Stop::NeedsScratch) };
    }

    function.code.insts.extend_from_within(places.start..places.start + place);
    if machine.rules.far_branch(branch, &mut function.code) {
        function.code.insts.extend_from_within(places.start + place + 1..places.end);
        function.set_block(block, start);
        return Ok(());
    }
    function.code.insts.truncate(start);

    let add_jump = |function: &mut Function, to: Block| {
        let (jump, start) = (function.new_block(), function.code.insts.len());
        function.code.push(tables.jump, &[Operand::Block(to)]);
        function.set_block(jump, start);
        function.layout.push(jump);
        jump
    };
    if let Some(follower) = follower.filter(|_| !function.ends_with(tables, block, Traits::BARRIER)) {
        function.code.insts.extend_from_within(places.clone());
        if place + 1 == places.len() && invert_last(machine, function, follower) {
            function.set_block(block, start);
            add_jump(function, target);
            return Ok(());
        }
        add_jump(function, follower);
    }
    let stepping_stone = add_jump(function, target);
    for operand in
        function.code.operands_mut(branch).iter_mut().filter(|operand| **operand == Operand::Block(target))
    {
        *operand = Operand::Block(stepping_stone);
    }
    Ok(())
}
