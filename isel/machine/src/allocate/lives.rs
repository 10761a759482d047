//! What each instruction asks of each virtual register.

use super::Input;
use super::occupancy::Occupancy;
use super::points::{Point, Points, STEP};
use crate::lists::{Lists, NONE, refill};
use crate::optimize::{Effect, effect};
use crate::{Inst, InstInfo, Opcode, Operand, OperandInfo, PhysReg, Reg, Traits};

/// Points at which a value is live.
#[derive(Clone, Copy, Debug)]
pub(super) struct Segment {
    pub start: Point,
    pub end: Point,
}

/// Points at which a value is wanted in a register.
#[derive(Clone, Copy, Debug)]
pub(super) struct Use {
    pub start: Point,
    pub end: Point,
    /// What it costs if the value is in memory around it.
    pub weight: f32,
    pub kind: UseKind,
    pub hint: Hint,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum UseKind {
    Read,
    Write,
    /// A move takes it from wherever it is, just before an instruction.
    MoveFrom,
    /// A move puts it wherever it goes, just after an instruction.
    MoveTo,
    /// Either end of a phi's move.
    Edge,
}

/// The register that would save a move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Hint {
    None,
    Fixed(PhysReg),
    Same(u32),
    /// This side of that value's register.
    HalfOf(u32, u8),
    /// The pair that has that value's register on this side.
    PairOf(u32, u8),
}

/// A use of `value`, and the place of the one before it in [`Lives::uses`].
#[derive(Clone, Copy)]
pub(super) struct Noted {
    pub used: Use,
    pub value: u32,
    pub earlier: u32,
}

/// A move that is saved if `value` has the register of `other`.
#[derive(Clone, Copy)]
pub(super) struct Affinity {
    pub value: u32,
    pub other: u32,
    pub weight: f32,
}

/// One input of a phi.
#[derive(Clone, Copy)]
pub(super) struct PhiInput {
    /// The rank of the phi's block.
    pub target: u32,
    pub result: Reg,
    pub value: Reg,
    pub frequency: f32,
}

#[derive(Clone, Copy)]
pub(super) struct Value {
    /// The first point of its life.
    pub born: Point,
    /// The place of its instruction.
    pub place: u32,
    /// How many instructions make it from nothing, or 0 if it has to be kept.
    pub remade_by: u8,
    /// How many uses it has, and the place of the last in [`Lives::uses`].
    pub uses: u32,
    pub last_use: u32,
    /// Where those start and end.
    pub extent: Segment,
}

impl Value {
    const UNUSED: Value = Value {
        born: NONE,
        place: NONE,
        remade_by: 0,
        uses: 0,
        last_use: NONE,
        extent: Segment { start: NONE, end: 0 },
    };
}

/// What a move is thought to cost against a load or a store, which it would otherwise be.
const MOVE_WEIGHT: f32 = 0.75;

#[derive(Default)]
pub(super) struct Lives {
    pub points: Points,
    pub values: Vec<Value>,
    pub segments: Lists<Segment>,
    /// In the order of their instructions.
    pub uses: Vec<Noted>,
    pub moves: Vec<Affinity>,
    /// By the rank of the block that they come from, in the order of their targets.
    pub phi_inputs: Lists<PhiInput>,
    /// The units that instructions take for themselves.
    pub fixed: Occupancy,
    /// Where each call overwrites registers, and how often it and those before it run.
    pub calls: Vec<(Point, f64)>,
    /// Whether values must not change places on edges: some edge cannot hold moves, or liveness is only a bound.
    pub has_rigid_edges: bool,
    /// In the order of their targets.
    found_inputs: Vec<(u32, PhiInput)>,
    /// For each block, the phi last seen to name it: a switch may be named once for each of its cases.
    named_by: Vec<u32>,
}

/// The operand of `inst` whose register the one in `place` is moved to beforehand, and to which half of it.
#[inline]
pub(super) fn moved_into(
    info: &InstInfo,
    inst: Inst,
    operands: &[Operand],
    place: usize,
) -> Option<(usize, Option<u8>)> {
    match info.operands.get(place) {
        Some(&OperandInfo::TiedUse(_, result)) => Some((result.into(), None)),
        None if inst.opcode == Opcode::PAIR => Some((0, Some(place as u8 - 1))),
        None if inst.opcode == Opcode::COPY && operands[0].defined().is_some_and(Reg::is_virtual) => {
            Some((0, None))
        }
        _ => None,
    }
}

impl Lives {
    /// No callee-saved register is offered in the blocks of `fast_path`.
    pub fn find_uses(&mut self, input: Input, fast_path: &[usize]) {
        let Input { machine, function, flow, .. } = input;
        let graph = &flow.graph;
        self.points.number(input);
        self.fixed.reset(machine.words, self.points.count());
        refill(&mut self.values, function.classes.len(), Value::UNUSED);
        self.calls.clear();
        self.moves.clear();
        self.uses.clear();
        self.uses.reserve(function.code.insts.len() * 5 / 2);
        self.has_rigid_edges = function.jumps_to_addresses
            && (0..graph.len()).any(|rank| {
                function.jumps_to_address(machine.tables, graph.order[rank])
                    && graph.successors[rank]
                        .iter()
                        .any(|&target| graph.predecessors[target as usize].len() > 1)
            });
        self.collect_phi_inputs(input);
        let inputs = std::mem::take(&mut self.found_inputs);
        let mut ahead = inputs.iter().map(|(_, input)| input).peekable();
        for rank in 0..graph.len() {
            while let Some(input) = ahead.next_if(|input| input.target as usize == rank) {
                self.receive(input);
            }
            self.visit_block(input, rank);
        }
        self.found_inputs = inputs;
        for &rank in fast_path {
            let block = Segment { start: self.points.start(rank), end: self.points.end(rank) };
            self.fixed.take(machine.preserved.parts(), &[block]);
        }
    }

    /// The uses of a value, the last first.
    #[inline]
    pub fn uses_of(&self, value: usize) -> impl Iterator<Item = &Use> + Clone {
        let last = self.uses.get(self.values[value].last_use as usize);
        std::iter::successors(last, |noted| self.uses.get(noted.earlier as usize)).map(|noted| &noted.used)
    }

    /// Whether a move can as well make the value as fetch it, so that it need not be live there.
    #[inline]
    pub fn is_trivial(&self, value: Reg) -> bool {
        self.values[value.index()].remade_by == 1
    }

    pub fn is_live(&self, value: usize, point: Point) -> bool {
        let segments = &self.segments[value];
        segments
            .get(segments.partition_point(|segment| segment.end <= point))
            .is_some_and(|found| found.start <= point)
    }

    fn collect_phi_inputs(&mut self, Input { function, flow, .. }: Input) {
        let graph = &flow.graph;
        self.found_inputs.clear();
        refill(&mut self.named_by, graph.len(), NONE);
        for (target, &block) in graph.order.iter().enumerate() {
            for (phi, result) in function.phis(block) {
                for (source, value) in function.phi_inputs(phi) {
                    let Some(rank) = graph.predecessor(source, target) else { continue };
                    if std::mem::replace(&mut self.named_by[rank], result.index() as u32)
                        != result.index() as u32
                    {
                        let frequency = function.edge_frequency(source, graph.successors[rank].len(), block);
                        self.found_inputs.push((
                            rank as u32,
                            PhiInput { target: target as u32, result, value, frequency },
                        ));
                    }
                }
            }
        }
        self.phi_inputs.group(graph.len(), &self.found_inputs);
    }

    #[inline(always)]
    fn add_use(&mut self, reg: Reg, (start, end): (Point, Point), weight: f32, kind: UseKind, hint: Hint) {
        let value = &mut self.values[reg.index()];
        value.uses += 1;
        value.extent = Segment { start: start.min(value.extent.start), end: end.max(value.extent.end) };
        let earlier = std::mem::replace(&mut value.last_use, self.uses.len() as u32);
        self.uses.push(Noted {
            used: Use { start, end, weight, kind, hint },
            value: reg.index() as u32,
            earlier,
        });
    }

    /// Adds the use at which a move reads a value.
    #[inline(always)]
    fn add_move(&mut self, reg: Reg, span: (Point, Point), weight: f32, kind: UseKind, hint: Hint) {
        if let Hint::Same(other) = hint {
            self.moves.push(Affinity { value: reg.index() as u32, other, weight });
        }
        self.add_use(reg, span, weight, kind, hint);
    }

    #[inline(always)]
    fn define(&mut self, reg: Reg, born: Point, place: usize, remade_by: u8) {
        let value = &mut self.values[reg.index()];
        (value.born, value.place, value.remade_by) = (born, place as u32, remade_by);
    }

    /// Notes the end of a phi's move.
    fn receive(&mut self, &PhiInput { target, result, value, frequency }: &PhiInput) {
        let entry = self.points.start(target as usize);
        let is_held = value.is_virtual() && !self.is_trivial(value);
        let hint = if is_held { Hint::Same(value.index() as u32) } else { Hint::None };
        self.add_use(result, (entry, entry + STEP), frequency * MOVE_WEIGHT, UseKind::Edge, hint);
    }

    fn visit_block(&mut self, input: Input, rank: usize) {
        let (code, frequency) = (&input.function.code, input.flow.frequency[rank]);
        let (places, body) = (input.function.places(input.flow.graph.order[rank]), self.points.body(rank));
        let (mut point, exit) = (self.points.start(rank), self.points.exit(rank));
        for place in places.start..body.start {
            let result = code.operands(code.insts[place])[0].defined().expect("a phi has a result");
            self.define(result, point, place, 0);
        }
        for (place, &inst) in (body.start..).zip(&code.insts[body.start..places.end]) {
            point = exit.min(point + STEP);
            let operands = code.operands(inst);
            if !input.machine.is_plain(inst.opcode) {
                self.visit(input, place, point, frequency);
                continue;
            }
            for (index, &operand) in operands.iter().enumerate().rev() {
                match operand {
                    Operand::Use(reg) if reg.is_virtual() => {
                        self.add_use(reg, (point, point + 1), frequency, UseKind::Read, Hint::None);
                    }
                    Operand::Def(reg) if reg.is_virtual() => {
                        self.define(
                            reg,
                            point + 1,
                            place,
                            if index == 0 { self.remake_cost(input, inst) } else { 0 },
                        );
                        self.add_use(reg, (point + 1, point + 2), frequency, UseKind::Write, Hint::None);
                    }
                    Operand::FixedUse(..) | Operand::FixedDef(..) => {
                        self.visit_fixed(input, operand, place, point, frequency)
                    }
                    _ => {}
                }
            }
        }
        for index in self.phi_inputs.range(rank) {
            let PhiInput { result, value, frequency, .. } = self.phi_inputs.items()[index];
            if value.is_virtual() && !self.is_trivial(value) {
                let (weight, other) = (frequency * MOVE_WEIGHT, result.index() as u32);
                self.add_move(value, (exit, exit + STEP), weight, UseKind::Edge, Hint::Same(other));
            }
        }
    }

    #[inline(always)]
    fn visit_fixed(
        &mut self,
        Input { machine, .. }: Input,
        operand: Operand,
        place: usize,
        point: Point,
        frequency: f32,
    ) {
        let weight = frequency * MOVE_WEIGHT;
        match operand {
            Operand::FixedUse(reg, fixed) => {
                self.fixed.take_at(machine.footprint(fixed).parts(), point);
                if reg.is_virtual() && !self.is_trivial(reg) {
                    self.add_use(reg, (point - 1, point), weight, UseKind::MoveFrom, Hint::Fixed(fixed));
                }
            }
            Operand::FixedDef(reg, fixed) => {
                self.fixed.take_at(machine.footprint(fixed).parts(), point + 1);
                if reg.is_virtual() {
                    self.define(reg, point + 2, place, 0);
                    self.add_use(reg, (point + 2, point + STEP), weight, UseKind::MoveTo, Hint::Fixed(fixed));
                }
            }
            _ => {}
        }
    }

    /// Visits an instruction that is not plain.
    #[inline(never)]
    fn visit(&mut self, input: Input, place: usize, point: Point, frequency: f32) {
        let Input { machine, function, .. } = input;
        let inst = function.code.insts[place];
        let (info, operands) = (machine.tables.info(inst.opcode), function.code.operands(inst));
        let (before, reading, writing) = ((point - 1, point), (point, point + 1), (point + 1, point + 2));
        let side_of = |index: usize| {
            inst.opcode.takes_halves().then_some(u8::from(index == 1 || inst.opcode == Opcode::HIGH_HALF))
        };
        let number =
            |operand: Operand| operand.reg().filter(|reg| reg.is_virtual()).map(|reg| reg.index() as u32);
        let moving = frequency * MOVE_WEIGHT;
        // A bit for each result that is in its register before the instruction starts.
        let mut filled = 0u64;
        // Results come first among the operands, and are born last.
        for (index, &operand) in operands.iter().enumerate().rev() {
            match operand {
                Operand::Use(reg) => match moved_into(info, inst, operands, index) {
                    Some((result, side)) => {
                        filled |= 1 << result;
                        if let (Some(value), Some(to)) = (number(operand), number(operands[result]))
                            && !self.is_trivial(reg)
                        {
                            let (from_hint, to_hint) = side
                                .map_or((Hint::Same(to), Hint::Same(value)), |side| {
                                    (Hint::HalfOf(to, side), Hint::PairOf(value, side))
                                });
                            self.add_move(reg, before, moving, UseKind::MoveFrom, from_hint);
                            let to = Reg::virtual_at(to as usize);
                            self.add_use(to, (point, point + 2), moving / 8.0, UseKind::Write, to_hint);
                        }
                    }
                    None if reg.is_virtual() => {
                        let hint = side_of(0)
                            .zip(number(operands[0]))
                            .map_or(Hint::None, |(side, half)| Hint::PairOf(half, side));
                        self.add_use(reg, reading, frequency, UseKind::Read, hint);
                    }
                    None => {}
                },
                Operand::Def(reg) if reg.is_virtual() => {
                    let is_early = filled >> (index % 64) & 1 != 0
                        || matches!(info.operands.get(index), Some(OperandInfo::EarlyDef(_)));
                    let span = if is_early { (point, point + 2) } else { writing };
                    let remade_by = if index == 0 { self.remake_cost(input, inst) } else { 0 };
                    self.define(reg, span.0, place, remade_by);
                    let pair =
                        side_of(index).and_then(|side| Some(Hint::HalfOf(number(*operands.last()?)?, side)));
                    self.add_use(reg, span, frequency, UseKind::Write, pair.unwrap_or(Hint::None));
                }
                Operand::FixedUse(..) | Operand::FixedDef(..) => {
                    self.visit_fixed(input, operand, place, point, frequency)
                }
                _ => {}
            }
        }

        for &register in info.implicit_defs {
            self.fixed.take_at(machine.footprint(register).parts(), writing.0);
        }
        if info.is(Traits::RETURN) {
            // The epilogue runs before the operands are read.
            self.fixed.take_at(machine.preserved.parts(), reading.0);
        } else if info.is(Traits::CALL) {
            self.fixed.take_at(machine.call_clobbers.parts(), writing.0);
            self.calls.push((writing.0, self.calls.last().map_or(0.0, |call| call.1) + f64::from(frequency)));
        }
    }

    /// How many instructions, all working in one register, make the only result of `inst` again: 0 if more than two.
    #[inline(always)]
    fn remake_cost(&self, input: Input, inst: Inst) -> u8 {
        let info = input.machine.tables.info(inst.opcode);
        let is_candidate = info.is(Traits::REMATERIALIZABLE.with(Traits::PSEUDO))
            || matches!(info.operands, [_, OperandInfo::TiedUse(..), ..]);
        if is_candidate { self.cost_of_candidate(input, info, inst) } else { 0 }
    }

    #[inline(never)]
    fn cost_of_candidate(&self, Input { machine, function, .. }: Input, info: &InstInfo, inst: Inst) -> u8 {
        let operands = function.code.operands(inst);
        let class = |reg: Reg| function.classes[reg.index()];
        let mut cost = 1;
        for operand in &operands[1..] {
            match *operand {
                Operand::Use(reg) if !reg.is_virtual() => {}
                Operand::Use(reg)
                    if self.is_trivial(reg) && operands[0].defined().map(class) == Some(class(reg)) =>
                {
                    cost += 1
                }
                _ if operand.reg().is_some() => return 0,
                _ => {}
            }
        }
        let is_simple = match inst.opcode {
            Opcode::COPY | Opcode::SLOT_ADDRESS => cost == 1,
            _ if info.is(Traits::PSEUDO) || cost > 2 => false,
            _ => match info.operands {
                [OperandInfo::Def(_), OperandInfo::TiedUse(..), ..] => cost == 2,
                [OperandInfo::Def(_), ..] => info.is(Traits::REMATERIALIZABLE),
                _ => false,
            },
        };
        if is_simple && effect(machine.tables, info, inst, operands) == Effect::Pure { cost } else { 0 }
    }
}
