//! One backward walk that removes dead instructions, and sinks others to the colder block that reads them.

use super::Effect;
use super::effects::are_read;
use super::simplify::Findings;
use crate::flow::Flow;
use crate::lists::{Lists, NONE, refill};
use crate::{Function, Inst, Machine, Opcode, Operand, Reg, Traits};

/// How many instructions an update may be put off by.
const FURTHEST_DELAY: usize = 64;

#[derive(Default)]
pub(super) struct Pruner {
    /// For each virtual register, a block that dominates all reads met so far, or [`NONE`].
    read_in: Vec<u32>,
    feeds_phi: Vec<bool>,
    /// What is left of each block, and what sinks into it, both last first.
    kept: Vec<Inst>,
    ends: Vec<u32>,
    sunk: Vec<(u32, Inst)>,
    sunk_by_block: Lists<Inst>,
}

impl Pruner {
    /// Also puts what was hoisted in place, and leaves the blocks' code in the order of their ranks.
    pub fn run(&mut self, machine: &Machine, function: &mut Function, flow: &Flow, findings: &Findings) {
        let graph = &flow.graph;
        refill(&mut self.read_in, function.classes.len(), NONE);
        refill(&mut self.feeds_phi, function.classes.len(), false);
        refill(&mut self.ends, graph.len() + 1, 0);
        self.kept.clear();
        self.kept.reserve(function.code.insts.len() * 9 / 8);
        self.sunk.clear();
        // Only along a back edge is a read met after its definition.
        for rank in 0..graph.len() {
            if graph.predecessors[rank].last().is_some_and(|&source| source as usize >= rank) {
                for (phi, _) in function.phis(graph.order[rank]) {
                    self.read_inputs(function, flow, phi, rank);
                }
            }
        }
        for rank in (0..graph.len()).rev() {
            let block = graph.order[rank];
            let (insts, effects) = (function.insts(block), &findings.effects[function.places(block)]);
            let insts = insts.iter().copied().zip(effects.iter().copied());
            match &findings.hoisted[rank] {
                [] => self.visit_block(machine, function, flow, rank, insts),
                hoisted => {
                    let mut all: Vec<_> = insts.collect();
                    let body = function.split_terminators(machine.tables, block).0.len();
                    all.splice(body..body, hoisted.iter().copied());
                    self.visit_block(machine, function, flow, rank, all.into_iter());
                }
            }
            self.ends[rank] = self.kept.len() as u32;
        }

        self.sunk_by_block.group(graph.len(), &self.sunk);
        function.code.insts.clear();
        for (rank, &block) in graph.order.iter().enumerate() {
            let start = function.code.insts.len();
            let kept = &self.kept[self.ends[rank + 1] as usize..self.ends[rank] as usize];
            let phis = kept.iter().rev().take_while(|inst| inst.opcode == Opcode::PHI).count();
            let (rest, phis) = kept.split_at(kept.len() - phis);
            for part in [phis, &self.sunk_by_block[rank], rest] {
                function.code.insts.extend(part.iter().rev());
            }
            function.set_block(block, start);
        }
    }

    fn visit_block(
        &mut self,
        machine: &Machine,
        function: &Function,
        flow: &Flow,
        rank: usize,
        insts: impl DoubleEndedIterator<Item = (Inst, Effect)>,
    ) {
        let start = self.kept.len();
        let (mut live_flags, mut call_follows, mut store_follows) = (0, false, false);
        for (inst, effect) in insts.rev() {
            let (info, operands) = (machine.tables.info(inst.opcode), function.code.operands(inst));
            let (mut home, gives_flags) = (rank, live_flags & info.flags_written != 0);
            if effect == Effect::Pinned {
                call_follows |= info.is(Traits::CALL);
                store_follows |= !info.is(Traits::BRANCH);
            } else if !gives_flags {
                // Results come first.
                let results = operands.iter().map_while(|operand| operand.defined());
                let reads = results.map(|reg| self.read_in[reg.index()]).filter(|&block| block != NONE);
                let Some(reader) = reads
                    .map(|block| block as usize)
                    .reduce(|a, b| flow.dominators.common(a.min(b), a.max(b)))
                else {
                    continue;
                };
                if reader > rank && flow.frequency[reader] < flow.frequency[rank] * 0.95 {
                    let is_next = matches!(flow.graph.predecessors[reader], [only] if only as usize == rank);
                    let is_leaf =
                        || !operands.iter().any(|operand| operand.used().is_some_and(Reg::is_virtual));
                    let is_plain_load = || {
                        info.is(Traits::LOAD)
                            && info.flags_read | info.flags_written == 0
                            && operands.iter().all(|operand| operand.reg().is_none_or(Reg::is_virtual))
                    };
                    let sinks = match effect {
                        Effect::Pure => {
                            is_leaf() || flow.dominators.parent(reader).unwrap_or(0) == rank && !call_follows
                        }
                        _ => is_next && !store_follows && is_plain_load(),
                    };
                    if sinks
                        && flow.loops.header(reader).is_none_or(|header| flow.loops.contains(header, rank))
                    {
                        home = reader;
                    }
                }
            }
            live_flags = live_flags & !info.flags_written | info.flags_read;
            if inst.opcode == Opcode::PHI {
                self.read_inputs(function, flow, inst, rank);
            } else {
                for operand in operands {
                    if let Operand::Use(reg) | Operand::FixedUse(reg, _) = *operand {
                        self.read(flow, reg, home);
                    }
                }
            }
            if home == rank
                && effect == Effect::Pure
                && !gives_flags
                && operands[0].defined().is_some_and(|reg| self.feeds_phi[reg.index()])
            {
                let place = self.place_of_update(machine, function, operands, start);
                let spoils_flags =
                    are_read(machine.tables, info.flags_written, self.kept[start..place].iter().rev());
                self.kept.insert(if spoils_flags { self.kept.len() } else { place }, inst);
            } else if home == rank {
                self.kept.push(inst);
            } else {
                self.sunk.push((home as u32, inst));
            }
        }
    }

    /// Where in `kept` to put what is likely a variable's next value: past the last read of the old
    /// one, if it can go so far, so that both can have one register.
    fn place_of_update(
        &self,
        machine: &Machine,
        function: &Function,
        operands: &[Operand],
        start: usize,
    ) -> usize {
        let old = operands.iter().find_map(|operand| operand.used().filter(|reg| reg.is_virtual()));
        let mut place = self.kept.len();
        for (index, &later) in self.kept.iter().enumerate().skip(start).rev().take(FURTHEST_DELAY) {
            let mut reads = function.code.operands(later).iter().filter_map(|operand| operand.used());
            if machine.tables.info(later.opcode).is(Traits::BRANCH.with(Traits::RETURN))
                || reads.clone().any(|reg| operands.contains(&Operand::Def(reg)))
            {
                break;
            }
            if reads.any(|reg| Some(reg) == old) {
                place = index;
            }
        }
        place
    }

    fn read_inputs(&mut self, function: &Function, flow: &Flow, phi: Inst, rank: usize) {
        for (source, value) in function.phi_inputs(phi) {
            if let Some(source) = flow.graph.predecessor(source, rank) {
                self.read(flow, value, source);
                if value.is_virtual() {
                    self.feeds_phi[value.index()] = true;
                }
            }
        }
    }

    #[inline]
    fn read(&mut self, flow: &Flow, reg: Reg, block: usize) {
        if reg.is_virtual() {
            let known = &mut self.read_in[reg.index()];
            let is_first = *known == NONE || *known as usize == block;
            *known = if is_first {
                block
            } else {
                flow.dominators.common(block.min(*known as usize), block.max(*known as usize))
            } as u32;
        }
    }
}
