//! Shrink-wrapping: builds the frame only on the paths that need one.

use super::shape::Shape;
use crate::flow::Graph;
use crate::{Block, Function, Machine, Opcode, Operand, Reg, Traits};

/// What a block has to do with the frame.
#[derive(Clone, Copy, Default)]
pub(super) struct Site {
    pub has_prologue: bool,
    /// Whether the frame is in place at its end, so that a return must take it down.
    pub is_framed: bool,
    /// Whether it takes the frame down and goes on.
    pub has_epilogue: bool,
}

/// The most copies of the prologue that a function gets.
const MOST_PROLOGUES: usize = 4;

/// Answers a site for each block, some of which it may have added.
pub(super) fn choose(
    machine: &Machine,
    function: &mut Function,
    shape: &Shape,
    graph: &mut Graph,
) -> Vec<Site> {
    let is_framed = !shape.is_empty();
    let mut sites = vec![Site { is_framed, ..Site::default() }; function.blocks.len()];
    let Some(framed) = is_framed.then(|| framed_blocks(machine, function, shape, graph)).flatten() else {
        sites[0].has_prologue = is_framed;
        return sites;
    };

    // Each block that is entered from the other side of the border gets a door.
    let mut doors: Vec<Option<Block>> = vec![None; function.blocks.len()];
    for (rank, &block) in graph.order.iter().enumerate() {
        sites[block.index()].is_framed = framed[rank];
        if let Some(frequency) = crossings(function, graph, &framed, rank) {
            doors[block.index()] =
                Some(function.new_block_before(block, function.code.insts.len(), frequency));
            sites.push(Site { has_prologue: framed[rank], is_framed: false, has_epilogue: !framed[rank] });
        }
    }
    for (rank, &block) in graph.order.iter().enumerate() {
        function.redirect(machine.tables, block, |target| {
            let crosses = framed.get(graph.rank.get(target.index()).map_or(rank, |&rank| rank as usize))
                != Some(&framed[rank]);
            if crosses { doors[target.index()].unwrap_or(target) } else { target }
        });
    }
    sites
}

/// How often a block is entered from the other side of the border, if ever.
fn crossings(function: &Function, graph: &Graph, framed: &[bool], rank: usize) -> Option<f32> {
    let sources = graph.predecessors[rank]
        .iter()
        .map(|&source| source as usize)
        .filter(|&source| framed[source] != framed[rank]);
    let frequency = |source: usize| {
        function.edge_frequency(graph.order[source], graph.successors[source].len(), graph.order[rank])
    };
    sources.map(frequency).reduce(|a, b| a + b)
}

/// By rank, the blocks on a path from one that needs the frame to another, unless that is no gain.
fn framed_blocks(
    machine: &Machine,
    function: &Function,
    shape: &Shape,
    graph: &mut Graph,
) -> Option<Vec<bool>> {
    let (tables, roles, needs) = (machine.tables, &machine.roles, &function.needs);
    let saved = shape.frame.saved.iter().map(|saved| saved.0);
    let guarded = machine.units_of(
        saved
            .chain(roles.stack_pointer)
            .chain(roles.frame_pointer.filter(|_| shape.frame.frame_pointer.is_some())),
    );
    let guarded = guarded.union(&machine.units_of(roles.return_address));
    let needs_frame = |block: Block| {
        function.insts(block).iter().any(|&inst| {
            let info = tables.info(inst.opcode);
            let is_guarded = |register| guarded.overlaps(machine.footprint(register));
            info.is(Traits::CALL) && !info.is(Traits::RETURN)
                || info.implicit_defs.iter().copied().any(is_guarded) && !info.is(Traits::RETURN)
                || function.code.operands(inst).iter().any(|operand| {
                    matches!(operand, Operand::Slot(..))
                        || operand.reg().and_then(Reg::as_physical).is_some_and(is_guarded)
                })
        })
    };
    if !needs.allows_late_frame() || needs_frame(Block(0)) {
        return None;
    }
    graph.build(tables, function);
    if graph.order.iter().any(|&block| function.jumps_to_address(tables, block)) {
        return None;
    }

    // Once a slot's address is in a register, any access may be to the frame.
    let accesses = Traits::LOAD.with(Traits::STORE);
    let address_escapes = shape.referrers.iter().flat_map(|&block| function.insts(block)).any(|&inst| {
        let has_slot =
            || function.code.operands(inst).iter().any(|operand| matches!(operand, Operand::Slot(..)));
        inst.opcode == Opcode::SLOT_ADDRESS || !tables.info(inst.opcode).is(accesses) && has_slot()
    });
    let mut needing: Vec<bool> = graph.order.iter().map(|&block| needs_frame(block)).collect();
    let after = Graph::closure(&graph.successors, &needing);
    for (rank, &block) in graph.order.iter().enumerate().filter(|&(rank, _)| address_escapes && after[rank]) {
        needing[rank] |= function
            .insts(block)
            .iter()
            .any(|inst| tables.info(inst.opcode).is(accesses.with(Traits::SIDE_EFFECTS)));
    }
    let before = Graph::closure(&graph.predecessors, &needing);
    let mut framed: Vec<bool> = after.iter().zip(before).map(|(&after, before)| after && before).collect();

    // Widening the region where that costs no path anything saves copies of the prologue and the epilogue.
    for (edges, ranks) in [
        (&graph.successors, (0..graph.len()).rev().collect::<Vec<_>>()),
        (&graph.predecessors, (0..graph.len()).collect()),
    ] {
        for rank in ranks {
            let mut others = edges[rank].iter().filter(|&&other| other as usize != rank).peekable();
            framed[rank] |= others.peek().is_some() && others.all(|&other| framed[other as usize]);
        }
    }
    let prologues: Vec<f32> = (0..graph.len())
        .filter(|&rank| framed[rank])
        .filter_map(|rank| crossings(function, graph, &framed, rank))
        .collect();
    (!framed[0] && prologues.len() <= MOST_PROLOGUES && prologues.iter().sum::<f32>() < 0.95)
        .then_some(framed)
}
