//! The edges along which calls unwind.

use super::{Namer, undefined};
use crate::analysis::Flow;
use crate::{Block, Edge, Function, Result, Use, Value, host};

pub(super) fn check_invoke(
    function: &Function,
    flow: &Flow,
    block: Block,
    invoke: Value,
    name: Namer,
) -> Result<()> {
    let &[normal, unwinding] = function.successors(block) else { return Ok(()) };
    if function.first_after_phis(unwinding.block).is_none_or(|first| function.op(first) != host::LANDING_PAD)
    {
        return Err(
            function.error(invoke, "the block that this call unwinds to does not start with a landing pad")
        );
    }

    // The call has a result only past the edge along which it returns.
    let is_that_edge = |edge: &Edge| edge.block == block && edge.index == 0;
    let is_below =
        |other: Block| !flow.order.is_reachable(other) || flow.dominators.dominates(normal.block, other);
    let is_only_way =
        function.predecessors(normal.block).iter().all(|edge| is_that_edge(edge) || is_below(edge.block));
    let is_past = |other: Block| !flow.order.is_reachable(other) || is_only_way && is_below(other);
    let has_result = |&Use { user, index }: &Use| match function.block_of(user) {
        Some(own) if function.op(user) == host::PHI => {
            function.predecessors(own).get(index).is_none_or(|edge| is_that_edge(edge) || is_past(edge.block))
        }
        own => user == invoke || own.is_none_or(is_past),
    };
    let call = function.operand(invoke, 0);
    match function.uses(call).find(|used| !has_result(used)) {
        Some(early) => Err(undefined(function, early.user, call, name)),
        None => Ok(()),
    }
}

pub(super) fn check_landing_pad(function: &Function, block: Block, pad: Value) -> Result<()> {
    let unwinds = |edge: &Edge| edge.index == 1 && function.invoked_call(edge.block).is_some();
    if function.first_after_phis(block) != Some(pad) {
        Err(function.error(pad, "only phis may come before a landing pad in its block"))
    } else if block == Block::ENTRY || !function.predecessors(block).iter().all(unwinds) {
        Err(function.error(pad, "only a call that unwinds may lead to a landing pad"))
    } else {
        Ok(())
    }
}
