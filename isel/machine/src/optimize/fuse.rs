//! Makes one instruction of two that start from the same register, where a `Fuse` rule has one.

use super::spans::Spans;
use super::ties::fit;
use crate::flow::Flow;
use crate::lists::{NONE, refill};
use crate::{Code, Function, Inst, InstInfo, Machine, Opcode, Operand, OperandInfo, Reg, Traits};
use smallvec::SmallVec;

/// How far an instruction may move, and how many earlier ones are tried as its partner.
const REACH: usize = 64;
const PARTNERS: usize = 4;

const ACCESS: Traits = Traits::LOAD.with(Traits::STORE);
const WRITES: Traits = Traits::STORE.with(Traits::CALL).with(Traits::SIDE_EFFECTS);

#[derive(Default)]
pub(super) struct Fuser {
    /// By register: the place of the latest instruction that starts from it and is part of some rule.
    latest: Vec<u32>,
    /// By the place of such a one: the one before it.
    earlier: Vec<u32>,
    /// Found only once a tie needs them.
    spans: Spans,
    /// The places of the instructions that are part of others now.
    gone: Vec<usize>,
    offered: Code,
}

impl Fuser {
    /// The code must be in the order of its blocks' ranks, and stays so.
    pub fn run(&mut self, machine: &Machine, function: &mut Function, flow: &Flow) {
        if !machine.has_fusions {
            return;
        }
        refill(&mut self.latest, function.classes.len(), NONE);
        self.earlier.resize(function.code.insts.len(), NONE);
        self.spans.clear();
        self.gone.clear();
        for (rank, &block) in flow.graph.order.iter().enumerate() {
            let places = function.places(block);
            for place in places.clone() {
                let Some(base) = base_of(machine, &function.code, function.code.insts[place]) else {
                    continue;
                };
                let first = places.start.max(place.saturating_sub(REACH));
                let (mut partner, mut tries) = (self.latest[base.index()] as usize, 0..PARTNERS);
                let is_fused = loop {
                    if !(first..place).contains(&partner) || tries.next().is_none() {
                        break false;
                    }
                    if self.fuse(machine, function, flow, rank, [partner, place]) {
                        break true;
                    }
                    partner = self.earlier[partner] as usize;
                };
                if !is_fused {
                    self.earlier[place] = std::mem::replace(&mut self.latest[base.index()], place as u32);
                }
            }
        }
        if !self.gone.is_empty() {
            self.close_gaps(function, flow);
        }
    }

    fn fuse(
        &mut self,
        machine: &Machine,
        function: &mut Function,
        flow: &Flow,
        rank: usize,
        places: [usize; 2],
    ) -> bool {
        let [early, late] = places.map(|place| function.code.insts[place]);
        let both = |traits| [early, late].iter().all(|inst| machine.tables.info(inst.opcode).is(traits));
        if function.needs.ordered_accesses && both(ACCESS) {
            return false;
        }
        let both_store = both(Traits::STORE);
        for fusion in machine.tables.info(late.opcode).fusions {
            if fusion.partner != early.opcode || fusion.is_first && both_store {
                continue;
            }
            let parts = if fusion.is_first { [late, early] } else { [early, late] };
            let operands: SmallVec<[Operand; 8]> =
                parts.iter().flat_map(|&part| function.code.operands(part)).copied().collect();
            self.offered.clear();
            if !(fusion.apply)(&mut self.offered, machine.features, &operands) {
                continue;
            }
            let opcode = self.offered.insts[0].opcode;
            let operands = SmallVec::<[Operand; 8]>::from_slice(self.offered.operands(self.offered.insts[0]));
            let info = machine.tables.info(opcode);
            if let Some(kept) = meeting_place(machine, &function.code, info, places)
                && fit(machine, function, opcode, &operands)
                && self.ties_are_free(function, flow, (rank, places), kept, info, &operands)
            {
                let (old, other) = (function.code.insts[places[kept]], places[1 - kept]);
                function.code.insts[places[kept]] = function.code.remake(old, opcode, &operands);
                function.code.insts[other] = function.code.make(Opcode::COPY, &[]);
                self.gone.push(other);
                return true;
            }
        }
        false
    }

    /// Whether nothing else needs what the new instruction overwrites. If it did, a copy would undo the saving.
    fn ties_are_free(
        &mut self,
        function: &Function,
        flow: &Flow,
        (rank, places): (usize, [usize; 2]),
        kept: usize,
        info: &InstInfo,
        operands: &[Operand],
    ) -> bool {
        let tied =
            operands.iter().zip(info.operands).filter(|(_, info)| matches!(info, OperandInfo::TiedUse(..)));
        tied.filter_map(|(operand, _)| operand.used()).all(|reg| {
            if self.spans.is_empty() {
                self.spans.find(function, flow);
            }
            let passed = &function.code.insts[places[kept]..places[1]];
            // A processor need not say what it stores, if that is the register which it steps.
            operands.iter().filter(|operand| operand.used() == Some(reg)).count() == 1
                && self.spans.ends_at(flow, reg, (rank, places[1]))
                && !passed
                    .iter()
                    .skip(1)
                    .any(|&inst| function.code.operands(inst).contains(&Operand::Use(reg)))
        })
    }

    fn close_gaps(&mut self, function: &mut Function, flow: &Flow) {
        self.gone.sort_unstable();
        let (mut gone, mut end) = (self.gone.iter().peekable(), 0);
        for &block in &flow.graph.order {
            let start = end;
            for place in function.places(block).filter(|place| gone.next_if_eq(&place).is_none()) {
                function.code.insts[end] = function.code.insts[place];
                end += 1;
            }
            function.blocks[block.index()].range = start as u32..end as u32;
        }
        function.code.insts.truncate(end);
    }
}

/// The base of the address or else the first input, if the instruction can be part of another.
#[inline]
fn base_of(machine: &Machine, code: &Code, inst: Inst) -> Option<Reg> {
    let info = machine.tables.info(inst.opcode);
    if info.fusions.is_empty() || inst.marks.volatile {
        return None;
    }
    let operands = code.operands(inst);
    let changes = |reg: Reg| reg.as_physical().is_some_and(|reg| !machine.tables.register(reg).is_constant);
    let base = match info.address {
        Some((base, _)) => operands[usize::from(base)].used(),
        None => operands.iter().find_map(|operand| operand.used()),
    };
    let is_plain = operands.len() == info.operands.len()
        && !operands.iter().filter_map(|operand| operand.reg()).any(changes);
    base.filter(|base| base.is_virtual() && is_plain)
}

/// Which of two instructions the other can move to. Loads meet at the first, and stores at the second.
fn meeting_place(machine: &Machine, code: &Code, fused: &InstInfo, places: [usize; 2]) -> Option<usize> {
    let [early, late] = places.map(|place| code.insts[place]);
    let info = |inst: Inst| machine.tables.info(inst.opcode);
    let must_stay = |inst| info(inst).is(ACCESS) || info(inst).flags_written & fused.flags_written != 0;
    let (kept, obstacles) = match (must_stay(early), must_stay(late)) {
        (true, true) if info(late).is(Traits::STORE) => (1, Some(WRITES.with(Traits::LOAD))),
        (true, true) => (0, Some(WRITES)),
        (false, true) => (1, None),
        (_, false) => (0, None),
    };
    let feeds = |writer: Inst, reader: Inst| {
        let mut written = code.operands(writer).iter().filter_map(|operand| operand.defined());
        written.any(|reg| code.operands(reader).iter().any(|operand| operand.used() == Some(reg)))
    };
    let is_in_the_way = |&between: &Inst| {
        obstacles.is_some_and(|traits| info(between).is(traits) || between.marks.volatile)
            || if kept == 0 { feeds(between, late) } else { feeds(early, between) }
    };
    let is_free = !feeds(early, late) && !code.insts[places[0] + 1..places[1]].iter().any(is_in_the_way);
    is_free.then_some(kept)
}
