//! Keeps callee-saved registers off a short path through a function that calls nothing, so that
//! the path can do without a frame. The splitter then finds where values move into them.

use super::Input;
use crate::{Operand, Traits};

/// The share of all calls of the function that must take such a path.
const LEAST_SHARE: f32 = 0.2;

/// The ranks of the blocks on such paths.
pub(super) fn find(Input { machine, function, flow, .. }: Input) -> Vec<usize> {
    let (tables, graph) = (machine.tables, &flow.graph);
    let needs_frame = |rank: usize| {
        function.insts(graph.order[rank]).iter().any(|&inst| {
            let info = tables.info(inst.opcode);
            info.is(Traits::CALL) && !info.is(Traits::RETURN)
                || function.code.operands(inst).iter().any(|operand| matches!(operand, Operand::Slot(..)))
        })
    };
    if graph.len() == 1 || !function.needs.allows_late_frame() || needs_frame(0) {
        return Vec::new();
    }
    // How often each block is reached before any loop or need of a frame.
    let mut share = vec![0.0; graph.len()];
    let mut returns = vec![false; graph.len()];
    share[0] = 1.0;
    for (rank, &block) in graph.order.iter().enumerate() {
        if share[rank] == 0.0 || flow.loops.header(rank).is_some() || needs_frame(rank) {
            share[rank] = 0.0;
            continue;
        }
        returns[rank] = function.ends_with(tables, block, Traits::RETURN);
        let targets = &graph.successors[rank];
        for target in targets.iter().map(|&target| target as usize).filter(|&target| target > rank) {
            share[target] += share[rank] * function.edge_frequency(block, targets.len(), graph.order[target])
                / flow.frequency[rank];
        }
    }
    let mut is_fast = returns.clone();
    for rank in (0..graph.len()).rev().filter(|&rank| share[rank] > 0.0) {
        is_fast[rank] |= graph.successors[rank].iter().any(|&target| is_fast[target as usize]);
    }
    let fast: Vec<usize> = (0..graph.len()).filter(|&rank| is_fast[rank]).collect();
    let taken: f32 = fast.iter().filter(|&&rank| returns[rank]).map(|&rank| share[rank]).sum();
    // A longer path would likely want more than the other registers.
    let room = 3 * machine
        .call_clobbers
        .parts()
        .map(|(_, units)| units.count_ones() as usize)
        .sum::<usize>()
        .min(16);
    let is_short = fast.iter().all(|&rank| function.insts(graph.order[rank]).len() <= room);
    if taken >= LEAST_SHARE && is_short && fast.len() < graph.len() { fast } else { Vec::new() }
}
