//! For a target whose threads run in lockstep, as the lanes of a wave. `docs/waves.md` tells how it works.
//!
//! `divergence` finds the values that may differ between lanes. If a branch is among them, `route` lines the
//! blocks up and works out where lanes may wait, and `linearize` gives the whole wave one way through, with
//! `variables` to put the function back in SSA form. From then on a `br_if` is taken if any lane would take it.

mod divergence;
mod linearize;
mod route;
mod variables;

pub(crate) use divergence::Divergence;

use crate::context::editor::Editor;
use crate::context::flow;
use patsel_core::plan::Shape;
use patsel_core::{Op, Type};
use patsel_ir::{Block, Result, Value, host};
use patsel_rewrite::Operation;
use route::Route;

/// The analysis goes through a block once for each loop around it.
const DEEPEST_NEST: u32 = 128;

/// Leaves a function with no branch at which lanes part, and `divergence` describing it. `legalize` lowers the values
/// that this makes, from an index on.
pub(crate) fn converge(
    e: &mut Editor,
    divergence: &mut Divergence,
    legalize: impl FnOnce(&mut Editor, usize) -> Result<()>,
) -> Result<()> {
    divergence.clear();
    if e.subtarget.machine.tables.banks.is_none() {
        return Ok(());
    }
    refuse_endless_loops(e)?;
    divergence.follow_data(e);
    let Some(block) = e.ir.blocks().find(|&block| divergence.parts_lanes(e.ir, block)) else { return Ok(()) };
    e.cursor = e.terminator(block);

    let (first_new, exit) = (e.ir.value_count(), merge_returns(e));
    let flow = e.ir.flow();
    if !flow.loops.is_reducible() {
        return Err(e.unsupported("irreducible control flow in a function with a divergent branch"));
    }
    if flow.order.blocks().iter().any(|&block| flow.loops.depth(block) > DEEPEST_NEST) {
        let what = format!("a divergent branch in a function whose loops nest over {DEEPEST_NEST} deep");
        return Err(e.unsupported(what));
    }
    let mut route = Route::new(e.ir, &flow, exit);
    divergence.follow_data(e);
    if !divergence.follow_control(e.ir, &mut route) {
        let most = divergence::MOST_WAITING;
        return Err(
            e.unsupported(format_args!("control flow that leaves lanes waiting in more than {most} places"))
        );
    }
    linearize::run(e, &route, divergence)?;
    legalize(e, first_new)?;
    divergence.follow_data(e);
    Ok(())
}

/// A target that cannot branch has one way through each function, which must end.
fn refuse_endless_loops(e: &mut Editor) -> Result<()> {
    if e.subtarget.rules.plan.has_rule_for(Shape { operand: Type::I1, ..Shape::leaf(Op::BR_IF, Type::VOID) })
    {
        return Ok(());
    }
    let flow = e.ir.flow();
    let is_stuck = |&block: &Block| {
        flow.loops.depth(block) > 0 || e.ir.last(block).is_some_and(|last| e.ir.op(last) == Op::BR_INDIRECT)
    };
    let Some(block) = flow.order.blocks().iter().copied().find(is_stuck) else { return Ok(()) };
    e.cursor = e.terminator(block);
    Err(e.unsupported("a loop or an indirect branch"))
}

/// A wave returns once, with all its lanes. Gives the block that does so.
fn merge_returns(e: &mut Editor) -> Option<Block> {
    let terminators = e.ir.blocks().filter_map(|block| e.ir.last(block));
    let returns: Vec<Value> = terminators.filter(|&last| e.ir.op(last) == Op::RET).collect();
    let &[model, _, ..] = &returns[..] else { return returns.first().map(|&only| e.block_of(only)) };
    let (exit, offset) = (e.ir.add_block(), e.ir.offset(model));
    let results = e.operands(model);
    let phi = |result| e.ir.append(exit, Operation::new(host::PHI, e.ir.ty(result)), &[], offset);
    let phis: Vec<Value> = results.into_iter().map(phi).collect();
    let merged = e.ir.append(exit, e.ir.operation(model), &phis, offset);
    let registers = e.boundary.registers(model).to_vec();
    e.boundary.set_registers(merged, &registers);
    for ret in returns {
        e.ir.add_edge(e.block_of(ret), exit, 0);
        phis.iter().zip(e.operands(ret)).for_each(|(&phi, result)| e.ir.push_operand(phi, result));
        flow::make_jump(e.ir, ret);
    }
    Some(exit)
}
