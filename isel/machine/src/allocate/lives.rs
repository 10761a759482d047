//! Where each virtual register is live, and what each instruction asks of it.

use super::Input;
use super::occupancy::Occupancy;
use super::points::{Point, Points, STEP};
use crate::lists::{Lists, NONE, refill};
use crate::optimize::{Effect, effect};
use crate::{Error, Inst, InstInfo, Opcode, Operand, OperandInfo, PhysReg, Reg, Traits};
use std::hint::select_unpredictable;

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

/// A move at `point` that is saved if `value` has the register of `other`.
#[derive(Clone, Copy)]
pub(super) struct Affinity {
    pub value: u32,
    pub other: u32,
    pub point: Point,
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
}

/// What a move is thought to cost against a load or a store, which it would otherwise be.
const MOVE_WEIGHT: f32 = 0.75;

#[derive(Default)]
pub(super) struct Lives {
    pub points: Points,
    pub values: Vec<Value>,
    pub segments: Lists<Segment>,
    pub uses: Lists<Use>,
    pub moves: Vec<Affinity>,
    /// By the rank of the block that they come from, in the order of their targets.
    pub phi_inputs: Lists<PhiInput>,
    /// The units that instructions take for themselves.
    pub fixed: Occupancy,
    /// Where each call overwrites registers, and how often it and those before it run.
    pub calls: Vec<(Point, f64)>,
    /// Whether values must not change places on edges: some edge cannot hold moves, or liveness is only a bound.
    pub has_rigid_edges: bool,
    found_uses: Vec<(u32, Use)>,
    found_inputs: Vec<(u32, PhiInput)>,
    /// For each block, the value last found live in it, and up to where. Any point past its end means that end.
    reach: Vec<(u32, Point)>,
    /// Room for the blocks in which that value has been found, and for one more.
    reached: Vec<u32>,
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
    pub fn analyze(&mut self, input: Input, fast_path: &[usize]) -> Result<(), Error> {
        let Input { machine, function, flow, .. } = input;
        let graph = &flow.graph;
        self.points.number(input);
        self.fixed.reset(machine.words, self.points.count());
        refill(&mut self.values, function.classes.len(), Value { born: NONE, place: NONE, remade_by: 0 });
        self.calls.clear();
        self.moves.clear();
        self.found_uses.clear();
        self.found_uses.reserve(function.code.insts.len() * 2);
        self.has_rigid_edges = function.jumps_to_addresses
            && (0..graph.len()).any(|rank| {
                function.jumps_to_address(machine.tables, graph.order[rank])
                    && graph.successors[rank]
                        .iter()
                        .any(|&target| graph.predecessors[target as usize].len() > 1)
            });
        self.collect_phi_inputs(input);
        for rank in 0..graph.len() {
            self.visit_block(input, rank);
        }
        for &rank in fast_path {
            let block = Segment { start: self.points.start(rank), end: self.points.end(rank) };
            self.fixed.take(machine.preserved.parts(), &[block]);
        }
        self.uses.group(self.values.len(), &self.found_uses);
        self.find_segments(input)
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
        // The phi last seen to name each block: a switch may be named once for each of its cases.
        refill(&mut self.reach, graph.len(), (NONE, 0));
        for (target, &block) in graph.order.iter().enumerate() {
            for (phi, result) in function.phis(block) {
                for (source, value) in function.phi_inputs(phi) {
                    let Some(rank) = graph.predecessor(source, target) else { continue };
                    if std::mem::replace(&mut self.reach[rank].0, result.index() as u32)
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
        if let (Hint::Same(other), UseKind::Edge | UseKind::MoveFrom) = (hint, kind) {
            self.moves.push(Affinity { value: reg.index() as u32, other, point: start, weight });
        }
        self.found_uses.push((reg.index() as u32, Use { start, end, weight, kind, hint }));
    }

    fn visit_block(&mut self, input: Input, rank: usize) {
        let (function, frequency) = (input.function, input.flow.frequency[rank]);
        let (mut point, exit) = (self.points.start(rank), self.points.exit(rank));
        for place in function.places(input.flow.graph.order[rank]) {
            let inst = function.code.insts[place];
            if inst.opcode == Opcode::PHI {
                let result = function.code.operands(inst)[0].defined().expect("a phi has a result");
                self.values[result.index()] = Value { born: point, place: place as u32, remade_by: 0 };
            } else {
                point = exit.min(point + STEP);
                if !(input.machine.is_plain(inst.opcode) && self.visit_plain(input, place, point, frequency))
                {
                    self.visit(input, place, point, frequency);
                }
            }
        }
        for index in self.phi_inputs.range(rank) {
            let PhiInput { target, result, value, frequency } = self.phi_inputs.items()[index];
            let (weight, entry) = (frequency * MOVE_WEIGHT, self.points.start(target as usize));
            let mut hint = Hint::None;
            if value.is_virtual() && !self.is_trivial(value) {
                self.add_use(
                    value,
                    (exit, exit + STEP),
                    weight,
                    UseKind::Edge,
                    Hint::Same(result.index() as u32),
                );
                hint = Hint::Same(value.index() as u32);
            }
            self.add_use(result, (entry, entry + STEP), weight, UseKind::Edge, hint);
        }
    }

    /// Does for a plain instruction what [`Lives::visit`] would, unless it has fixed operands.
    #[inline]
    fn visit_plain(&mut self, input: Input, place: usize, point: Point, frequency: f32) -> bool {
        let inst = input.function.code.insts[place];
        let known = self.found_uses.len();
        for (index, &operand) in input.function.code.operands(inst).iter().enumerate() {
            match operand {
                Operand::Use(reg) if reg.is_virtual() => {
                    self.add_use(reg, (point, point + 1), frequency, UseKind::Read, Hint::None);
                }
                Operand::Def(reg) if reg.is_virtual() => {
                    let remade_by = if index == 0 { self.remake_cost(input, inst) } else { 0 };
                    self.values[reg.index()] = Value { born: point + 1, place: place as u32, remade_by };
                    self.add_use(reg, (point + 1, point + 2), frequency, UseKind::Write, Hint::None);
                }
                Operand::FixedUse(..) | Operand::FixedDef(..) => {
                    self.found_uses.truncate(known);
                    return false;
                }
                _ => {}
            }
        }
        true
    }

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
                            self.add_use(reg, before, moving, UseKind::MoveFrom, from_hint);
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
                    self.values[reg.index()] = Value { born: span.0, place: place as u32, remade_by };
                    let pair =
                        side_of(index).and_then(|side| Some(Hint::HalfOf(number(*operands.last()?)?, side)));
                    self.add_use(reg, span, frequency, UseKind::Write, pair.unwrap_or(Hint::None));
                }
                Operand::FixedUse(reg, fixed) => {
                    self.fixed.take_at(machine.footprint(fixed).parts(), reading.0);
                    if reg.is_virtual() && !self.is_trivial(reg) {
                        self.add_use(reg, before, moving, UseKind::MoveFrom, Hint::Fixed(fixed));
                    }
                }
                Operand::FixedDef(reg, fixed) => {
                    self.fixed.take_at(machine.footprint(fixed).parts(), writing.0);
                    if reg.is_virtual() {
                        self.values[reg.index()] =
                            Value { born: point + 2, place: place as u32, remade_by: 0 };
                        self.add_use(
                            reg,
                            (point + 2, point + STEP),
                            moving,
                            UseKind::MoveTo,
                            Hint::Fixed(fixed),
                        );
                    }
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

    fn find_segments(&mut self, input: Input) -> Result<(), Error> {
        refill(&mut self.reach, input.flow.graph.len(), (NONE, 0));
        self.reached.resize(input.flow.graph.len() + 1, 0);
        self.segments.clear();
        // Exact liveness takes blocks times values. Past this, a value is taken to live to the function's end.
        let mut budget = 16 * self.points.count() as usize + (1 << 17);
        for value in 0..self.values.len() {
            if let Some((last, end)) = self.last_use(value)? {
                let (born, value) = (self.values[value].born, value as u32);
                if self.points.block_at(last) == self.points.block_at(born) {
                    self.segments.push(Segment { start: born, end });
                } else if budget == 0 {
                    self.has_rigid_edges = true;
                    self.segments.push(Segment { start: born, end: self.points.count() });
                } else {
                    budget = budget.saturating_sub(self.trace_back(input, value)?);
                }
            }
            self.segments.close();
        }
        Ok(())
    }

    /// Puts a value's uses in order, and answers where the last starts and where all end, unless it need not live at all.
    #[inline]
    fn last_use(&mut self, value: usize) -> Result<Option<(Point, Point)>, Error> {
        let (uses, made) = (self.uses.list_mut(value), &mut self.values[value]);
        let (mut start, mut end, mut is_sorted) = (0, 0, true);
        for used in &*uses {
            (start, end, is_sorted) = (used.start, end.max(used.end), is_sorted & (start <= used.start));
        }
        if !is_sorted {
            uses.sort_by_key(|used| used.start);
        }
        let (Some(first), Some(last)) = (uses.first(), uses.last()) else { return Ok(None) };
        if first.start < made.born {
            return Err(Error::internal(format!("%{value} is read before it is written")));
        }
        if last.kind == UseKind::MoveTo || last.kind == UseKind::Write && made.remade_by != 0 {
            return Ok(None);
        }
        if made.remade_by == 2 && uses.iter().map(|used| used.weight).sum::<f32>() > 5.0 * first.weight {
            // It was taken out of a loop, where one reload beats two instructions.
            made.remade_by = 0;
        }
        Ok(Some((last.start, end)))
    }

    /// Walks from a value's reads back to its definition. Answers how many edges that took.
    #[inline(never)]
    fn trace_back(&mut self, input: Input, value: u32) -> Result<usize, Error> {
        let born = self.values[value as usize].born;
        let home = self.points.block_at(born);
        let (reach, blocks, mut count) = (&mut self.reach[..], &mut self.reached[..], 0);
        // Whether a block is new is too close to chance for a branch.
        let mut extend = |blocks: &mut [u32], count: &mut usize, block: usize, end: Point| {
            let (last_value, last_end) = reach[block];
            reach[block] = (value, end.max(select_unpredictable(last_value == value, last_end, 0)));
            blocks[*count] = block as u32;
            *count += usize::from(last_value != value);
        };
        extend(blocks, &mut count, home, born + 1);
        for used in &self.uses[value as usize] {
            extend(blocks, &mut count, self.points.block_at(used.start), used.end);
        }
        let (mut next, mut edges, mut last) = (1, 0, home);
        while let Some(&block) = blocks[..count].get(next) {
            if (block as usize) < home {
                return Err(Error::internal(format!("%{value} may be read before it is written")));
            }
            let sources = &input.flow.graph.predecessors[block as usize];
            for &source in sources {
                extend(blocks, &mut count, source as usize, Point::MAX);
            }
            edges += sources.len();
            (next, last) = (next + 1, last.max(block as usize));
        }

        let blocks = &mut blocks[..count];
        let mut open = Segment { start: born, end: self.reach[home].1.min(self.points.end(home)) };
        let (segments, points) = (&mut self.segments, &self.points);
        let mut add = |block: usize, end: Point| {
            let start = points.start(block);
            if start != open.end {
                segments.push(open);
                open.start = start;
            }
            open.end = end.min(points.end(block));
        };
        if blocks.len() * 8 > last - home {
            let later = (home + 1..).zip(&self.reach[home + 1..=last]);
            later.filter(|(_, reach)| reach.0 == value).for_each(|(block, reach)| add(block, reach.1));
        } else {
            blocks.sort_unstable();
            blocks[1..].iter().for_each(|&block| add(block as usize, self.reach[block as usize].1));
        }
        self.segments.push(open);
        Ok(edges)
    }
}
