//! Where each value is at each point, and the moves that keep it so: spill slots, stores and reloads.

use super::Input;
use super::assign::Pieces;
use super::lives::{Lives, Segment};
use super::moves::{Move, Place};
use super::points::{Point, STEP};
use super::webs::Webs;
use crate::lists::{Lists, NONE, refill};
use crate::{ClassId, Function, Opcode, Operand, PhysReg, Reg, Slot};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

#[derive(Clone, Copy)]
struct Span {
    start: Point,
    end: Point,
    register: PhysReg,
}

#[derive(Clone, Copy)]
enum Home {
    /// It is there all its life.
    Register(PhysReg),
    /// It is there, or made again, wherever it has no span.
    Slot(Slot, ClassId),
    Remade,
    /// No instruction reads it, and a move makes it again.
    Nowhere,
}

/// Where a move happens.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Site {
    /// The point before which it lies. For an edge, the end of its source.
    pub point: Point,
    /// The rank of the edge's target, or [`NONE`] within a block.
    pub target: u32,
}

#[derive(Default)]
pub(super) struct Placement {
    /// In the order of their sites.
    pub moves: Vec<(Site, Move)>,
    homes: Vec<Home>,
    /// By value, by web, and as they are found.
    spans: Lists<Span>,
    web_spans: Lists<Span>,
    found_spans: Vec<(u32, Span)>,
    /// Stores that are needless if their value is stored where it is made, and how often each runs.
    stores: Vec<(u32, Site, Move, f32)>,
}

impl Site {
    fn before(point: Point) -> Site {
        Site { point, target: NONE }
    }
}

impl Placement {
    /// Adds the spill slots to `out`.
    pub fn decide(&mut self, input: Input, lives: &Lives, webs: &Webs, pieces: &Pieces, out: &mut Function) {
        self.moves.clear();
        self.stores.clear();
        if self.find_homes(input, lives, webs, pieces, out) {
            self.find_spans(lives, webs, pieces);
            for value in 0..lives.values.len() {
                if self.is_split(value) {
                    self.connect_spans(input, lives, value);
                }
            }
        }
        self.drop_orphans(input, lives);
        self.connect_phis(input, lives);
        self.place_stores(input, lives);
        self.moves.sort_by_key(|(site, _)| u64::from(site.point) << 32 | u64::from(site.target));
    }

    /// Where a value is at a point of its life.
    #[inline]
    pub fn place(&self, value: Reg, point: Point) -> Option<Place> {
        if let Some(register) = self.register(value, point) {
            return Some(Place::Register(register));
        }
        match self.homes[value.index()] {
            Home::Slot(slot, class) => Some(Place::Slot(slot, class)),
            Home::Remade => Some(Place::Remade(value)),
            Home::Register(_) | Home::Nowhere => None,
        }
    }

    /// The same, if that is a register.
    #[inline(always)]
    pub fn register(&self, value: Reg, point: Point) -> Option<PhysReg> {
        if !value.is_virtual() {
            return value.as_physical();
        }
        match self.homes[value.index()] {
            Home::Register(register) => Some(register),
            Home::Slot(..) | Home::Remade => self.register_of_split(value, point),
            Home::Nowhere => None,
        }
    }

    #[inline(never)]
    fn register_of_split(&self, value: Reg, point: Point) -> Option<PhysReg> {
        let spans = &self.spans[value.index()];
        let span = spans.get(spans.partition_point(|span| span.end <= point))?;
        (span.start <= point).then_some(span.register)
    }

    /// A move of what `value` is at `point`.
    #[inline]
    pub fn fetch(&self, input: Input, lives: &Lives, value: Reg, point: Point, to: Place) -> Move {
        let is_absent = value.is_virtual() && lives.is_trivial(value) && !lives.is_live(value.index(), point);
        let from = if is_absent { None } else { self.place(value, point) };
        let class = value.is_virtual().then(|| input.function.classes[value.index()]);
        Move { to, from: from.unwrap_or(Place::Remade(value)), class }
    }

    /// Answers whether any web was split.
    fn find_homes(
        &mut self,
        input: Input,
        lives: &Lives,
        webs: &Webs,
        pieces: &Pieces,
        out: &mut Function,
    ) -> bool {
        refill(&mut self.homes, lives.values.len(), Home::Nowhere);
        let mut spilled = Vec::new();
        for piece in &pieces.list[..pieces.whole] {
            let web = piece.web as usize;
            match piece.register {
                Some(register) => self.homes[web] = Home::Register(register),
                None if !webs.is_joined(web) && lives.values[web].remade_by != 0 => {
                    self.homes[web] = Home::Remade
                }
                None => {
                    let segments = webs.segments(lives, web);
                    spilled.push((segments[0].start, segments[segments.len() - 1].end, web));
                }
            }
        }

        // Webs share a slot where the stretches from their first points to their last are apart.
        spilled.sort_unstable();
        let mut taken =
            vec![BinaryHeap::new(); if spilled.is_empty() { 0 } else { input.machine.tables.classes.len() }];
        for (start, end, web) in spilled {
            let class = webs.classes[web];
            let taken = &mut taken[class.index()];
            let is_over = taken.peek().is_some_and(|&Reverse((end, _))| end < start)
                && !input.function.needs.returns_twice;
            let reused = if is_over { taken.pop().map(|Reverse((_, slot))| slot) } else { None };
            let slot = reused.unwrap_or_else(|| out.new_spill_slot(input.machine, class));
            taken.push(Reverse((end, slot)));
            self.homes[web] = Home::Slot(slot, class);
        }

        for (value, &web) in webs.web_of.iter().enumerate() {
            self.homes[value] = self.homes[web as usize];
        }
        pieces.list[..pieces.whole].iter().any(|piece| piece.register.is_none())
    }

    /// Gives each value its share of the registers that the parts of its web have.
    fn find_spans(&mut self, lives: &Lives, webs: &Webs, pieces: &Pieces) {
        self.found_spans.clear();
        for (index, piece) in pieces.list.iter().enumerate().skip(pieces.whole) {
            let Some(register) = piece.register else { continue };
            let span = |&Segment { start, end }| (piece.web, Span { start, end, register });
            self.found_spans.extend(pieces.segments_of(index).iter().map(span));
        }
        self.web_spans.group(lives.values.len(), &self.found_spans);
        for piece in pieces.list[..pieces.whole].iter().filter(|piece| piece.register.is_none()) {
            self.web_spans.list_mut(piece.web as usize).sort_unstable_by_key(|span| span.start);
        }
        self.spans.start(0);
        for (value, &web) in webs.web_of.iter().enumerate() {
            if self.is_split(value) {
                let mut ahead = &self.web_spans[web as usize];
                for &Segment { start, end } in &lives.segments[value] {
                    ahead = &ahead[ahead.partition_point(|span| span.end <= start)..];
                    for &span in ahead.iter().take_while(|span| span.start < end) {
                        self.spans.push(Span {
                            start: span.start.max(start),
                            end: span.end.min(end),
                            ..span
                        });
                    }
                }
            }
            self.spans.close();
        }
    }

    /// A value that takes two instructions, and is not made in its place, does not need the first there either.
    fn drop_orphans(&mut self, Input { function, .. }: Input, lives: &Lives) {
        for (value, made) in lives.values.iter().enumerate().filter(|(_, made)| made.remade_by == 2) {
            if self.register(Reg::virtual_at(value), made.born).is_some() {
                continue;
            }
            let operands = function.code.operands(function.code.insts[made.place as usize]);
            for part in operands.iter().filter_map(|operand| operand.used()).filter(|part| part.is_virtual())
            {
                let own = lives.values[part.index()];
                if own.uses == 2 && own.extent.end / STEP == made.born / STEP && !self.is_split(part.index())
                {
                    self.homes[part.index()] = Home::Nowhere;
                }
            }
        }
    }

    fn is_split(&self, value: usize) -> bool {
        matches!(self.homes[value], Home::Slot(..) | Home::Remade)
    }

    /// Notes the move, if any, that takes a value from where it is at `from` to where it is at `to`.
    fn connect(
        &mut self,
        input: Input,
        lives: &Lives,
        value: Reg,
        (from, to): (Point, Point),
        site: Site,
        frequency: f32,
    ) {
        let Some(to) = self.place(value, to) else { return };
        let step = self.fetch(input, lives, value, from, to);
        match to {
            _ if step.from == to => {}
            Place::Register(_) => self.moves.push((site, step)),
            Place::Slot(..) => self.stores.push((value.index() as u32, site, step, frequency)),
            Place::Remade(_) => {}
        }
    }

    fn connect_spans(&mut self, input: Input, lives: &Lives, value: usize) {
        let (points, graph, reg) = (&lives.points, &input.flow.graph, Reg::virtual_at(value));
        let born = lives.values[value].born;
        let edge = |source: usize, target: usize| {
            let frequency = input.function.edge_frequency(
                graph.order[source],
                graph.successors[source].len(),
                graph.order[target],
            );
            (
                (points.exit(source), points.start(target)),
                Site { point: points.end(source) - 1, target: target as u32 },
                frequency,
            )
        };
        for index in self.spans.range(value) {
            let Span { start, end, .. } = self.spans.items()[index];
            let (first, last) = (points.block_at(start), points.block_at(end - 1));
            let is_in_memory =
                |placement: &Self, point| matches!(placement.place(reg, point), Some(Place::Slot(..)));
            let mut is_clean = false;
            if start != born && !points.is_boundary(start) {
                is_clean = first == last && is_in_memory(self, start - 1);
                self.connect(input, lives, reg, (start - 1, start), Site::before(start), 0.0);
            }
            if !is_clean && !points.is_boundary(end) && lives.is_live(value, end) && is_in_memory(self, end) {
                // No move fits between an instruction's reads and its writes.
                let point = end - Point::from(end % STEP == 1);
                self.connect(
                    input,
                    lives,
                    reg,
                    (point - 1, end),
                    Site::before(point),
                    input.flow.frequency[last],
                );
            }

            for block in first..=last {
                if start <= points.start(block) && points.start(block) != born {
                    for source in graph.predecessors[block].iter().map(|&source| source as usize) {
                        if !(start..end).contains(&points.exit(source)) {
                            let (ends, site, frequency) = edge(source, block);
                            self.connect(input, lives, reg, ends, site, frequency);
                        }
                    }
                }
                if end >= points.end(block) && !is_clean {
                    for target in graph.successors[block].iter().map(|&target| target as usize) {
                        let entry = points.start(target);
                        if !(start..end).contains(&entry)
                            && entry != born
                            && is_in_memory(self, entry)
                            && lives.is_live(value, entry)
                        {
                            let (ends, site, frequency) = edge(block, target);
                            self.connect(input, lives, reg, ends, site, frequency);
                        }
                    }
                }
            }
        }
    }

    fn connect_phis(&mut self, input: Input, lives: &Lives) {
        for source in 0..input.flow.graph.len() {
            let exit = lives.points.end(source) - 1;
            for phi in &lives.phi_inputs[source] {
                let Some(to) = self.place(phi.result, lives.points.start(phi.target as usize)) else {
                    continue;
                };
                let (site, step) =
                    (Site { point: exit, target: phi.target }, self.fetch(input, lives, phi.value, exit, to));
                let shares_slot = phi.value.is_virtual()
                    && matches!((self.homes[phi.value.index()], to), (Home::Slot(a, _), Place::Slot(b, _)) if a == b);
                if step.from == to {
                } else if shares_slot {
                    self.stores.push((phi.value.index() as u32, site, step, phi.frequency));
                } else {
                    self.moves.push((site, step));
                }
            }
        }
    }

    /// Stores each value once where it is made, or wherever it leaves its register, whichever runs less.
    fn place_stores(&mut self, input: Input, lives: &Lives) {
        let mut stores = std::mem::take(&mut self.stores);
        stores.sort_by_key(|store| store.0);
        for stores in stores.chunk_by(|a, b| a.0 == b.0) {
            let (value, _, store, _) = stores[0];
            let (reg, made) = (Reg::virtual_at(value as usize), lives.values[value as usize]);
            let Some(mut from @ Place::Register(_)) = self.place(reg, made.born) else { continue };
            let elsewhere: f32 = stores.iter().map(|store| store.3).sum();
            if elsewhere < input.flow.frequency[lives.points.block_at(made.born)] * 0.999 {
                self.moves.extend(stores.iter().map(|store| (store.1, store.2)));
                continue;
            }
            let inst = input.function.code.insts[made.place as usize];
            for operand in input.function.code.operands(inst).iter().filter(|_| made.born % STEP == 2) {
                if let Operand::FixedDef(result, fixed) = *operand
                    && result == reg
                {
                    from = Place::Register(fixed);
                }
            }
            let point = made.born - made.born % STEP + if inst.opcode == Opcode::PHI { STEP } else { 2 };
            self.moves.push((Site::before(point), Move { from, ..store }));
        }
        self.stores = stores;
    }
}
