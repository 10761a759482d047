//! Loops: each gets a preheader, and in the innermost ones addresses and products are stepped instead of computed.
//!
//! A [`Survey`] finds the values that change by the same amount in each iteration, a [`Plan`] is the cheapest way
//! to have them on the target, and [`rewrite`] carries that out.

mod exit;
mod plan;
mod remainders;
mod rewrite;
mod setup;
mod sum;
mod survey;

use crate::context::editor::Editor;
use crate::context::induction::SimpleLoop;
use patsel_core::Op;
use patsel_ir::analysis::Flow;
use patsel_ir::{Block, Function, Value};
use plan::Plan;
use survey::Survey;

pub(crate) fn run(e: &mut Editor) {
    let flow = e.ir.flow();
    // Where addresses have several spaces, they have several widths and modes too.
    if flow.loops.headers().is_empty() || e.subtarget.tuning.address_spaces.is_some() {
        return;
    }
    // Nothing adds a block until all is planned, since `flow` would not know it.
    let (blocks, mut places) = (innermost_loops(&flow), Vec::new());
    let loops = blocks.chunk_by(|a, b| flow.loops.header(*a) == flow.loops.header(*b));
    let loops = loops.filter_map(|blocks| Some((SimpleLoop::of(e.ir, &flow, blocks[0])?, blocks)));
    let loops: Vec<_> = loops
        .filter(|(simple, _)| matches!(e.ir.op(e.terminator(simple.entry)), Op::BR | Op::BR_IF))
        .collect();
    loops.iter().for_each(|&(simple, _)| remainders::count(e, &flow, simple));
    let surveys =
        loops.iter().filter_map(|&(simple, blocks)| Survey::of(e, &flow, simple, blocks, &mut places));
    let plans: Vec<_> = surveys.filter_map(|survey| Some((Plan::cheapest(e, &survey)?, survey))).collect();
    for &header in flow.loops.headers() {
        add_preheader(e.ir, &flow, header);
    }
    let mut unused = Vec::new();
    for (plan, survey) in &plans {
        rewrite::run(e, survey, plan, &mut unused);
    }
    erase(e.ir, unused);
}

/// The blocks of the loops that hold no other, loop by loop. Each comes after those that dominate it.
fn innermost_loops(flow: &Flow) -> Vec<Block> {
    let mut outer: Vec<Block> =
        flow.loops.headers().iter().filter_map(|&inner| flow.loops.outer(inner)).collect();
    outer.sort_unstable();
    let is_wanted =
        |&block: &Block| flow.loops.header(block).is_some_and(|own| outer.binary_search(&own).is_err());
    let mut blocks: Vec<Block> = flow.order.blocks().iter().copied().filter(is_wanted).collect();
    blocks.sort_by_key(|&block| flow.loops.header(block));
    blocks
}

/// What is taken out of a loop goes to the block before it, which should run only when the loop does.
fn add_preheader(ir: &mut Function, flow: &Flow, header: Block) {
    let mut entries =
        ir.predecessors(header).iter().filter(|edge| !flow.dominators.dominates(header, edge.block));
    let only = entries.next().copied().filter(|_| entries.next().is_none());
    if let Some(edge) = only.filter(|edge| ir.last(edge.block).is_some_and(|last| ir.op(last) == Op::BR_IF)) {
        ir.split_edge(edge.block, edge.index as usize);
    }
}

/// Removes those of `values` that nothing needs, and what only they did. A counter that only counts is not needed.
fn erase(ir: &mut Function, mut values: Vec<Value>) {
    while let Some(value) = values.pop() {
        let only_user = |value| ir.users(value).next().filter(|_| ir.use_count(value) == 1);
        let is_phi = ir.op(value) == patsel_ir::host::PHI;
        let idle_step = only_user(value).filter(|&next| is_phi && only_user(next) == Some(value));
        let dead = match idle_step {
            Some(next) if ir.op(next) == Op::ADD => [Some(value), Some(next)],
            _ => [ir.is_dead(value).then_some(value), None],
        };
        for value in dead.into_iter().flatten() {
            values.extend_from_slice(ir.operands(value));
            ir.remove(value);
        }
    }
}
