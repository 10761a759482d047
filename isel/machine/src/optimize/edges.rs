//! Brings the ends of blocks into the form that later passes expect.

use crate::flow::Graph;
use crate::{Block, BlockData, Error, Function, Inst, Machine, Opcode, Operand, Tables, Traits};

/// Moves each block's final jump into [`BlockData::next`], and drops what follows a barrier.
pub(super) fn detach_jumps(tables: &Tables, function: &mut Function) {
    for block in (0..function.blocks.len() as u32).map(Block) {
        let insts = function.insts(block);
        let is_last =
            |inst: &Inst| tables.info(inst.opcode).is(Traits::BARRIER) || inst.opcode == tables.jump;
        let Some(last) = insts.iter().position(is_last) else { continue };
        let is_jump = [Opcode::JUMP, tables.jump].contains(&insts[last].opcode);
        let next = function.branch_target(insts[last]).filter(|_| is_jump);
        let data = &mut function.blocks[block.index()];
        data.range.end = data.range.start + last as u32 + u32::from(next.is_none());
        data.next = next;
    }
}

/// No block can be put on an edge that jumps to an address, so such an edge must need no moves of its
/// own. Each target becomes an empty block that only such edges reach. If there are several, the
/// inputs of its phis go through memory.
pub(super) fn isolate_indirect_targets(
    machine: &Machine,
    function: &mut Function,
    graph: &mut Graph,
) -> Result<(), Error> {
    let tables = machine.tables;
    let count = function.blocks.len();
    let indirect = (0..count as u32).map(|block| function.lists_targets(tables, Block(block)));
    if !indirect.clone().any(|is_indirect| is_indirect) {
        function.jumps_to_addresses = false;
        return Ok(());
    }
    let is_indirect: Vec<bool> = indirect.collect();
    function.jumps_to_addresses = true;
    graph.build(tables, function);
    let mut body_of: Vec<Block> = (0..count as u32).map(Block).collect();
    let mut landings = Vec::new();
    for (rank, &block) in graph.order.iter().enumerate() {
        let sources = &graph.predecessors[rank];
        let indirect =
            sources.iter().filter(|&&from| is_indirect[graph.order[from as usize].index()]).count();
        if indirect > 0 && sources.len() > 1 {
            let body = function.new_block();
            let landing = BlockData { next: Some(body), is_address_taken: true, ..BlockData::default() };
            let data = std::mem::replace(&mut function.blocks[block.index()], landing);
            function.blocks[body.index()] = BlockData { is_address_taken: false, ..data };
            body_of[block.index()] = body;
            landings.push((block, indirect > 1));
        }
    }

    // What each block must store before it jumps.
    let mut stores = vec![Vec::new(); count];
    for &(landing, is_shared) in &landings {
        let start = function.code.insts.len();
        for (phi, result) in function.phis(body_of[landing.index()]).collect::<Vec<_>>() {
            let (indirect, mut inputs): (Vec<_>, Vec<_>) =
                function.phi_inputs(phi).partition(|(source, _)| is_indirect[source.index()]);
            let class = function.classes[result.index()];
            let value = if is_shared {
                let class = machine.memory_class(class).ok_or_else(|| Error::no_spill(machine, class))?;
                let slot = function.new_spill_slot(machine, class);
                for (source, value) in indirect {
                    stores[source.index()].push((class, value, slot));
                }
                machine.emit_virtual_reload(function, class, (slot, 0))
            } else {
                let reached =
                    indirect.iter().find(|(source, _)| graph.rank[source.index()] < graph.len() as u32);
                reached.map_or(result, |input| input.1)
            };
            inputs.iter_mut().for_each(|input| input.0 = body_of[input.0.index()]);
            inputs.push((landing, value));
            let inputs =
                inputs.into_iter().flat_map(|(source, value)| [Operand::Block(source), Operand::Use(value)]);
            let operands: Vec<_> = std::iter::once(Operand::Def(result)).chain(inputs).collect();
            let place =
                function.places(body_of[landing.index()]).find(|&place| function.code.insts[place] == phi);
            function.code.insts[place.expect("the phi is in its block")] =
                function.code.make(Opcode::PHI, &operands);
        }
        function.set_block(landing, start);
    }

    for &block in &graph.order {
        let body = body_of[block.index()];
        function.redirect(tables, body, |target| body_of[target.index()]);
        if body == block {
            for (phi, _) in function.phis(block).collect::<Vec<_>>() {
                for operand in function.code.operands_mut(phi) {
                    if let Operand::Block(source) = operand {
                        *source = body_of[source.index()];
                    }
                }
            }
        }
        if !stores[block.index()].is_empty() {
            let (places, start) = (function.places(body), function.code.insts.len());
            function.code.insts.extend_from_within(places.start..places.end - 1);
            for &(class, value, slot) in &stores[block.index()] {
                machine.emit_virtual_spill(function, class, value, (slot, 0));
            }
            function.code.insts.extend_from_within(places.end - 1..places.end);
            function.set_block(body, start);
        }
    }
    Ok(())
}
