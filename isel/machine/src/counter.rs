//! The register in which a processor counts the trips of a loop.
//!
//! It is never allocated, since the branch that ends a loop writes it, and nothing could be spilled after that.

use crate::flow::Graph;
use crate::{Block, Error, Function, Inst, Machine, Opcode, Operand, PhysReg, Reg, Traits};
use rustc_hash::FxHashSet;

impl Function {
    /// The loop counter, if it has counted loops.
    pub(crate) fn counter(&self, machine: &Machine) -> Option<PhysReg> {
        machine.roles.loop_counter.filter(|_| self.needs.loop_counter)
    }

    /// Whether an instruction starts or ends a counted loop.
    pub(crate) fn counts(&self, machine: &Machine, inst: Inst) -> bool {
        self.counter(machine).is_some_and(|counter| {
            machine.tables.info(inst.opcode).fixed.iter().any(|fixed| fixed.1 == counter)
        })
    }
}

/// Names the counter in the selected instructions that use it, and drops the phis and copies that carried it.
pub(crate) fn assign(machine: &Machine, function: &mut Function) {
    let Some(counter) = function.counter(machine) else { return };
    let blocks = (0..function.blocks.len() as u32).map(Block);
    let mut replaced = FxHashSet::default();
    for place in blocks.clone().flat_map(|block| function.blocks[block.index()].range.clone()) {
        let inst = function.code.insts[place as usize];
        for &(place, _) in machine.tables.info(inst.opcode).fixed.iter().filter(|fixed| fixed.1 == counter) {
            let operand = &mut function.code.operands_mut(inst)[usize::from(place)];
            let named =
                if operand.defined().is_some() { Operand::write(counter) } else { Operand::read(counter) };
            replaced.insert(std::mem::replace(operand, named));
        }
    }
    for block in blocks {
        let places = function.places(block);
        let mut end = places.start;
        for place in places {
            let inst = function.code.insts[place];
            let carries_count = match (inst.opcode, function.code.operands(inst)) {
                (Opcode::PHI, &[Operand::Def(count), ..]) => replaced.contains(&Operand::Use(count)),
                (Opcode::COPY, &[_, Operand::Use(count)]) => replaced.contains(&Operand::Def(count)),
                _ => false,
            };
            function.code.insts[end] = inst;
            end += usize::from(!carries_count);
        }
        function.blocks[block.index()].range.end = end as u32;
    }
}

/// Tells the start of each loop where its end jumps, now that no more blocks are put on edges. On the way from one
/// to the other, it checks that nothing else writes the counter.
pub(crate) fn connect(machine: &Machine, function: &mut Function, graph: &mut Graph) -> Result<(), Error> {
    let Some(counter) = function.counter(machine) else { return Ok(()) };
    graph.build(machine.tables, function);
    let (mut is_seen, mut pending) = (vec![false; graph.len()], Vec::new());
    for (latch, &block) in graph.order.iter().enumerate() {
        let Some(&end) = function.insts(block).last().filter(|&&last| ends_loop(machine, function, last))
        else {
            continue;
        };
        let top = function.branch_target(end);
        pending.push(latch);
        while let Some(rank) = pending.pop() {
            let mut earlier =
                function.insts(graph.order[rank]).iter().rev().copied().filter(|&inst| inst != end);
            match earlier.find(|&inst| may_write(machine, function, inst, counter)) {
                None => {
                    let sources = graph.predecessors[rank].iter().map(|&source| source as usize);
                    pending.extend(sources.filter(|&source| !std::mem::replace(&mut is_seen[source], true)));
                }
                Some(start) if !function.counts(machine, start) || ends_loop(machine, function, start) => {
                    let name = machine.tables.info(start.opcode).name;
                    return Err(Error(format!("`{name}` would overwrite the counter of a loop")));
                }
                Some(start) if machine.tables.info(start.opcode).is(Traits::BRANCH) => {}
                Some(start) => {
                    for operand in function.code.operands_mut(start) {
                        if let (Operand::Block(named), Some(top)) = (operand, top) {
                            *named = top;
                        }
                    }
                }
            }
        }
    }
    Ok(())
}

/// A branch that skips a loop reads its trip count too.
fn ends_loop(machine: &Machine, function: &Function, inst: Inst) -> bool {
    let mut read = function.code.operands(inst).iter().filter_map(|operand| operand.used());
    function.counts(machine, inst)
        && machine.tables.info(inst.opcode).is(Traits::BRANCH)
        && read.all(|reg| reg.as_physical() == machine.roles.loop_counter)
}

fn may_write(machine: &Machine, function: &Function, inst: Inst, counter: PhysReg) -> bool {
    let info = machine.tables.info(inst.opcode);
    info.is(Traits::CALL)
        || info.implicit_defs.contains(&counter)
        || function.code.operands(inst).iter().any(|operand| operand.defined() == Some(Reg::from(counter)))
}
