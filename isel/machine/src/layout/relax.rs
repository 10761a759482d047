//! Replaces branches that do not reach their targets.

use super::jumps::invert_last;
use crate::error::Stop;
use crate::{Block, Error, Function, Machine, Operand, Traits};

pub(super) fn run(machine: &Machine, function: &mut Function, has_scratch: bool) -> Result<(), Stop> {
    let tables = machine.tables;
    if !machine.has_short_branches {
        return Ok(());
    }
    let mut addresses = Vec::new();
    for round in 0.. {
        addresses.resize(function.blocks.len(), 0);
        let (mut size, mut shortest) = (0i64, u8::MAX);
        for &block in &function.layout {
            addresses[block.index()] = size;
            for &inst in function.insts(block) {
                size += i64::from(function.size_of(tables, inst));
                shortest = shortest.min(tables.info(inst.opcode).branch_bits.wrapping_sub(1));
            }
            size += function.table_after(tables, block).map_or(0, |table| table.size() as i64);
        }
        if shortest > 60 || size + SLACK < 1 << shortest {
            break;
        }

        // Each round may push other branches out of range. Allowing for that ever more keeps rounds few.
        let growth = 8 + (round / 2).min(24);
        let layout = std::mem::take(&mut function.layout);
        let mut changed = false;
        for (index, &block) in layout.iter().enumerate() {
            function.layout.push(block);
            let mut address = addresses[block.index()];
            let far = function.insts(block).iter().position(|&inst| {
                let info = tables.info(inst.opcode);
                address += i64::from(function.size_of(tables, inst));
                info.branch_bits != 0
                    && info.is(Traits::BRANCH)
                    && function.branch_target(inst).is_some_and(|target| {
                        let distance = (addresses[target.index()] - address).abs();
                        distance * growth / 8 + SLACK >= 1 << (info.branch_bits - 1).min(60)
                    })
            });
            if let Some(far) = far {
                lengthen(machine, function, (block, far), layout.get(index + 1).copied(), has_scratch)?;
                changed = true;
            }
        }
        if !changed {
            break;
        }
    }
    Ok(())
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
