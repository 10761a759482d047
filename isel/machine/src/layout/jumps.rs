//! Removes jumps: by going past empty blocks, by inverting branches, and by copying small blocks.

use crate::flow::Graph;
use crate::{Block, BlockData, Function, Inst, Machine, Opcode, Operand, Traits};

/// The most instructions to copy in place of a jump: to a block that goes on, and to one that does not.
const SMALL_TAIL: usize = 4;
const SMALL_EXIT: usize = 10;
/// A jump that runs less often than this is not worth the space.
const RARE: f32 = 1.0 / 32.0;
/// How many edges copies may add: enough for each of an interpreter's 512 cases to get its own dispatch.
const MOST_COPIED_EDGES: usize = 1 << 18;

/// Sends each edge past the empty blocks that it leads to.
pub(super) fn thread(machine: &Machine, function: &mut Function) {
    let count = function.blocks.len();
    let is_passed = |data: &BlockData| data.range.is_empty() && data.next.is_some();
    let mut goal: Vec<Option<Block>> = vec![None; count];
    let (mut path, mut has_any) = (Vec::new(), false);
    for (start, _) in (0..).map(Block).zip(&function.blocks).filter(|(_, data)| is_passed(data)) {
        let mut block = start;
        while goal[block.index()].is_none() {
            goal[block.index()] = Some(block);
            path.push(block);
            let data = &function.blocks[block.index()];
            block = data.next.filter(|_| data.range.is_empty()).unwrap_or(block);
        }
        let end = goal[block.index()];
        path.drain(..).for_each(|passed| goal[passed.index()] = end);
        has_any = true;
    }
    for block in (0..count as u32).map(Block) {
        if has_any {
            function.redirect(machine.tables, block, |target| goal[target.index()].unwrap_or(target));
        }
        while let Some(&last) = function.insts(block).last()
            && is_conditional(machine, last)
            && function.branch_target(last) == function.blocks[block.index()].next
        {
            function.blocks[block.index()].range.end -= 1;
        }
    }
}

/// The branch to a landing pad is none: it can be neither dropped, inverted nor copied.
fn is_conditional(machine: &Machine, inst: Inst) -> bool {
    let info = machine.tables.info(inst.opcode);
    info.is(Traits::BRANCH) && !info.is(Traits::BARRIER) && inst.opcode != Opcode::UNWIND
}

/// Replaces the last instruction, a conditional branch, with its opposite to `target`, if a rule allows.
pub(super) fn invert_last(machine: &Machine, function: &mut Function, target: Block) -> bool {
    let code = &mut function.code;
    let Some(branch) = code.insts.pop() else { return false };
    let retarget = |&operand| if let Operand::Block(_) = operand { Operand::Block(target) } else { operand };
    let operands: smallvec::SmallVec<[Operand; 4]> = code.operands(branch).iter().map(retarget).collect();
    code.position = branch.position;
    let is_inverted = (machine.tables.invert)(code, machine.features, branch.opcode, &operands);
    code.position = 0;
    code.insts.extend((!is_inverted).then_some(branch));
    is_inverted
}

/// Gives each block of the layout the instructions that get it to its `next`.
pub(super) fn finish(machine: &Machine, function: &mut Function, graph: &Graph) {
    let insts = function.code.insts.clone();
    function.code.insts.clear();
    let blocks = function.blocks.clone();
    let body = |block: Block| {
        &insts[blocks[block.index()].range.start as usize..blocks[block.index()].range.end as usize]
    };
    let edges_from = |block: Block| graph.successors[graph.rank[block.index()] as usize].len();
    let mut spare_edges = MOST_COPIED_EDGES;
    for index in 0..function.layout.len() {
        let (block, follower) = (function.layout[index], function.layout.get(index + 1).copied());
        let start = function.code.insts.len();
        function.code.insts.extend_from_slice(body(block));
        let (mut last, mut copies) = (block, 0);
        while let Some(mut next) = blocks[last.index()].next.filter(|&next| Some(next) != follower) {
            if let Some(&branch) = body(last).last().filter(|&&inst| is_conditional(machine, inst)) {
                let taken = function.branch_target(branch).unwrap_or(next);
                let is_rarer = blocks[last.index()].taken_probability.is_some_and(|taken| taken < 0.5);
                if (Some(taken) == follower || is_rarer) && invert_last(machine, function, next) {
                    next = taken;
                }
            } else if copies < 2 && next != last && blocks[block.index()].frequency > RARE {
                let is_exit = blocks[next.index()].next.is_none();
                let branches = body(next).last().is_some_and(|&inst| is_conditional(machine, inst));
                let has_table =
                    body(next).last().is_some_and(|&inst| function.table_of(machine.tables, inst).is_some());
                if (is_exit && !has_table || branches)
                    && body(next).len() <= if is_exit { SMALL_EXIT } else { SMALL_TAIL }
                    // A copy would define its labels again.
                    && body(next).iter().all(|inst| inst.opcode != Opcode::ASSEMBLY)
                    && let Some(left) = spare_edges.checked_sub(edges_from(next))
                {
                    spare_edges = left;
                    for &inst in body(next) {
                        let copy = function.code.duplicate(inst);
                        function.code.insts.push(copy);
                    }
                    (last, copies) = (next, copies + 1);
                    continue;
                }
            }
            if Some(next) != follower {
                function.code.push(machine.tables.jump, &[Operand::Block(next)]);
            }
            break;
        }
        function.set_block(block, start);
    }

    // A block that is never reached keeps its label if data or a jump table names it.
    let mut is_placed = vec![false; blocks.len()];
    function.layout.iter().for_each(|block| is_placed[block.index()] = true);
    for target in function.jump_tables.iter().flatten() {
        function.blocks[target.index()].is_address_taken = true;
    }
    for ((number, data), is_placed) in (0..).zip(&mut function.blocks).zip(is_placed) {
        data.next = None;
        if !is_placed {
            data.range = 0..0;
            function.layout.extend(data.is_address_taken.then_some(Block(number)));
        }
    }
}
