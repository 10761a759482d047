//! Gives registers to pieces of webs. A piece takes a free register, evicts lighter pieces, or is split.
//! Wherever no piece with a register covers a live value, that value is in memory.

use super::Input;
use super::evict::Holders;
use super::lives::{Hint, Lives, Noted, Segment, Use, UseKind};
use super::occupancy::Occupancy;
use super::points::{Point, STEP};
use super::region::Regions;
use super::webs::Webs;
use crate::lists::{Lists, copy_with_room, refill};
use crate::machine::{Class, Units};
use crate::{Error, PhysReg};
use smallvec::SmallVec;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

/// The weight of a piece that cannot be split any further.
pub(super) const ESSENTIAL: f32 = 1e30;
/// What saving and restoring a register costs in each call of the function.
pub(super) const SAVE_COST: f32 = 2.0;

/// The point that follows the entry block's label and its arguments.
const FIRST_BODY_POINT: Point = 2 * STEP;

/// A part of a web that has one register, or none.
#[derive(Clone)]
pub(super) struct Piece {
    pub web: u32,
    pub segments: Range<u32>,
    pub uses: Range<u32>,
    pub register: Option<PhysReg>,
    pub stage: Stage,
    /// What it would cost to keep in memory.
    pub cost: f32,
    /// That cost for each point that it covers.
    pub weight: f32,
    /// How many points it covers.
    pub size: u32,
    has_hints: bool,
}

/// How a piece may still be split. Its parts are always further on, or have fewer uses.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    /// Into a region and the rest, so many more times; then perhaps by loops; then by blocks.
    Global { regions: u8, loops: bool },
    /// It runs from a use to a use in one block.
    Local,
}

#[derive(Default)]
pub(super) struct Pieces {
    pub list: Vec<Piece>,
    /// The first so many pieces are whole webs.
    pub whole: usize,
    pub segments: Vec<Segment>,
    pub uses: Vec<Use>,
    /// By web: its places in `uses`.
    whole_uses: Vec<Range<u32>>,
    pub occupancy: Occupancy,
    /// The reserved units, and those that the function would have to start saving.
    pub unopened: Units,
    /// The registers of arguments that are to be split, which other pieces had better leave to them.
    hinted: Units,
    /// For each web, the register last given to a piece of it.
    latest: Vec<Option<PhysReg>>,
    pub holders: Holders,
    /// The pieces that lie in one block, by the position where they start.
    locals: Lists<u32>,
    found_locals: Vec<(u32, u32)>,
    /// Pieces to be taken in turn, each below its sorting key.
    turns: Vec<u64>,
    /// Longest first.
    queue: BinaryHeap<(u32, Reverse<u32>)>,
    /// Pieces to split once the queue is empty, when it is clear what they must fit around.
    deferred: BinaryHeap<(u32, Reverse<u32>)>,
    pub regions: Regions,
}

pub(super) struct Assigner<'a> {
    pub input: Input<'a>,
    pub lives: &'a Lives,
    pub webs: &'a Webs,
    pub pieces: &'a mut Pieces,
}

impl Pieces {
    pub fn assign(&mut self, input: Input, lives: &Lives, webs: &Webs) -> Result<(), Error> {
        self.list.clear();
        self.list.reserve(lives.values.len());
        copy_with_room(&mut self.segments, lives.segments.items());
        self.gather_uses(lives, webs);
        self.hinted = Units::default();
        self.holders.reset(lives.points.count());
        self.queue.clear();
        self.deferred.clear();
        self.regions.reset(lives);
        self.occupancy.copy(&lives.fixed);
        refill(&mut self.latest, lives.values.len(), None);
        let machine = input.machine;
        let saved_anyway = machine.units_of(machine.roles.return_address.filter(|_| !lives.calls.is_empty()));
        self.unopened = machine.preserved.without(&saved_anyway).union(input.reserved);
        Assigner { input, lives, webs, pieces: self }.run()
    }

    /// Puts the uses of each web together, but for the moves between its own values on edges.
    fn gather_uses(&mut self, lives: &Lives, webs: &Webs) {
        refill(&mut self.whole_uses, lives.values.len(), 0..0);
        let (places, web_of) = (&mut self.whole_uses[..], &webs.web_of[..]);
        for (value, &web) in lives.values.iter().zip(web_of) {
            places[web as usize].end += value.uses;
        }
        let mut total = 0;
        for own in &mut *places {
            total += std::mem::replace(own, total..total).end;
        }
        let Some(any) = lives.uses.first() else { return self.uses.clear() };
        self.uses.reserve((lives.uses.len() * 3 / 2).saturating_sub(self.uses.len()));
        self.uses.resize(lives.uses.len(), any.used);
        let uses = &mut self.uses[..];
        for Noted { used, value, .. } in &lives.uses {
            let web = web_of[*value as usize];
            let end = &mut places[web as usize].end;
            uses[*end as usize] = *used;
            *end += u32::from(used.kind != UseKind::Edge || !webs.is_inner(web as usize, used.hint));
        }
    }

    /// The places of the segments and the uses that were added since there were so many.
    pub fn since(&self, starts: (usize, usize)) -> (Range<usize>, Range<usize>) {
        (starts.0..self.segments.len(), starts.1..self.uses.len())
    }

    #[inline]
    pub fn segments_of(&self, piece: usize) -> &[Segment] {
        let range = &self.list[piece].segments;
        &self.segments[range.start as usize..range.end as usize]
    }

    #[inline]
    pub fn uses_of(&self, piece: usize) -> &[Use] {
        let range = &self.list[piece].uses;
        &self.uses[range.start as usize..range.end as usize]
    }
}

impl<'a> Assigner<'a> {
    fn run(&mut self) -> Result<(), Error> {
        self.make_whole_pieces();
        self.grant_fixed_registers();
        self.find_initial_order();
        for turn in 0..self.pieces.turns.len() {
            self.place(self.pieces.turns[turn] as u32 as usize)?;
        }
        loop {
            if let Some((_, Reverse(piece))) = self.pieces.queue.pop() {
                self.place(piece as usize)?;
            } else if let Some((_, Reverse(piece))) = self.pieces.deferred.pop() {
                self.split(piece as usize);
            } else {
                self.mend_hints();
                return Ok(());
            }
        }
    }

    fn make_whole_pieces(&mut self) {
        let (lives, webs) = (self.lives, self.webs);
        for web in 0..webs.web_of.len() {
            if webs.web_of[web] as usize != web {
                continue;
            }
            let segments = webs.segments(lives, web);
            let (Some(&Segment { start, .. }), Some(&Segment { end, .. })) =
                (segments.first(), segments.last())
            else {
                continue;
            };
            let uses = &self.pieces.whole_uses[web];
            let mut places = (lives.segments.range(web), uses.start as usize..uses.end as usize);
            let uses = &mut self.pieces.uses[places.1.clone()];
            if !uses.is_sorted_by_key(|used| used.start) {
                uses.sort_by_key(|used| used.start);
            }
            let mut has_outer_hints = true;
            if webs.is_joined(web) {
                has_outer_hints =
                    uses.iter().any(|used| used.hint != Hint::None && !webs.is_inner(web, used.hint));
                places.0 = self.pieces.segments.len()..self.pieces.segments.len() + segments.len();
                self.pieces.segments.extend_from_slice(segments);
            }
            let block = lives.points.block_at(start);
            let is_local = start > lives.points.start(block) && end < lives.points.end(block);
            let piece = self.new_piece(
                web as u32,
                places,
                if is_local { Stage::Local } else { Stage::Global { regions: 3, loops: true } },
            );
            self.pieces.list[piece].has_hints &= has_outer_hints;
        }
        self.pieces.whole = self.pieces.list.len();
    }

    /// Makes a piece of the segments and the uses in these places.
    #[inline(always)]
    pub fn new_piece(&mut self, web: u32, places: (Range<usize>, Range<usize>), stage: Stage) -> usize {
        let (segments, uses) = (&self.pieces.segments[places.0.clone()], &self.pieces.uses[places.1.clone()]);
        let size: u32 = segments.iter().map(|segment| segment.end - segment.start).sum();
        let remade_by = self.remade_by(web);
        let (mut cost, mut has_hints) = (0.0, false);
        for used in uses {
            has_hints |= !matches!(used.hint, Hint::None);
            cost += match (remade_by, used.kind) {
                (0, _) => used.weight,
                (_, UseKind::Write) => 0.0,
                _ => used.weight * f32::from(remade_by) * 0.75,
            };
        }
        let is_essential = stage == Stage::Local
            && uses
                .iter()
                .all(|used| matches!(used.kind, UseKind::Read | UseKind::Write) && used.start < uses[0].end);
        let weight = if is_essential {
            // Among such pieces, the one with fewer registers to choose from goes first.
            ESSENTIAL
                * (1.0
                    + 1.0
                        / (1 + self.input.machine.class(self.webs.classes[web as usize]).order.len()) as f32)
        } else {
            cost / (size + 75) as f32
        };
        let [segments, uses] = [places.0, places.1].map(|range| range.start as u32..range.end as u32);
        self.pieces.list.push(Piece {
            web,
            segments,
            uses,
            register: None,
            stage,
            cost,
            weight,
            size,
            has_hints,
        });
        self.pieces.list.len() - 1
    }

    #[inline]
    pub fn remade_by(&self, web: u32) -> u8 {
        if self.webs.is_joined(web as usize) { 0 } else { self.lives.values[web as usize].remade_by }
    }

    #[inline]
    pub fn class(&self, piece: usize) -> &'a Class {
        self.input.machine.class(self.webs.classes[self.pieces.list[piece].web as usize])
    }

    /// Lets pieces that want a fixed register take it.
    fn grant_fixed_registers(&mut self) {
        let mut keys = std::mem::take(&mut self.pieces.turns);
        keys.clear();
        for piece in (0..self.pieces.whole).filter(|&piece| self.pieces.list[piece].has_hints) {
            let fixed = self.pieces.uses_of(piece).iter().filter(|used| matches!(used.hint, Hint::Fixed(_)));
            if let Some(weight) = fixed.map(|used| used.weight).reduce(f32::max) {
                keys.push(u64::from(!weight.to_bits()) << 32 | piece as u64);
            }
        }
        keys.sort_unstable();
        for piece in keys.iter().map(|&key| key as u32 as usize) {
            let busy = self.busy(piece, &self.pieces.occupancy).union(&self.pieces.unopened);
            if let Some(register) = self.hinted(piece, &busy) {
                self.give(piece, register);
            } else if let Use { start: ..FIRST_BODY_POINT, hint: Hint::Fixed(argument), .. } =
                self.pieces.uses_of(piece)[0]
            {
                self.pieces.hinted.insert(self.input.machine.footprint(argument));
            }
        }
        self.pieces.turns = keys;
    }

    /// Long pieces go first, being the hardest to fit, and then local ones in the order of the code, which
    /// colours a block best.
    fn find_initial_order(&mut self) {
        let (mut keys, mut locals) =
            (std::mem::take(&mut self.pieces.turns), std::mem::take(&mut self.pieces.found_locals));
        keys.clear();
        locals.clear();
        for (index, piece) in (0..).zip(&self.pieces.list).filter(|(_, piece)| piece.register.is_none()) {
            let is_pair =
                self.input.machine.tables.class(self.webs.classes[piece.web as usize]).half.is_some();
            // Halves follow their pairs at once, before others take the registers that they want.
            let is_half = piece.has_hints
                && self
                    .pieces
                    .uses_of(index as usize)
                    .iter()
                    .any(|used| matches!(used.hint, Hint::HalfOf(..)));
            let start = self.pieces.segments[piece.segments.start as usize].start;
            let key = match piece.stage {
                Stage::Global { .. } => !piece.size & ((1 << 30) - 1),
                Stage::Local if is_pair => 1 << 30 | start,
                Stage::Local if is_half => 2 << 30 | start,
                Stage::Local => {
                    locals.push((start / STEP, index));
                    continue;
                }
            };
            keys.push(u64::from(key) << 32 | u64::from(index));
        }
        keys.sort_unstable();
        self.pieces.locals.group((self.lives.points.count() / STEP) as usize, &locals);
        keys.extend(self.pieces.locals.items().iter().copied().map(u64::from));
        (self.pieces.turns, self.pieces.found_locals) = (keys, locals);
    }

    pub fn enqueue(&mut self, piece: usize) {
        self.pieces.queue.push((self.pieces.list[piece].size, Reverse(piece as u32)));
    }

    pub fn defer(&mut self, piece: usize) {
        self.pieces.deferred.push((self.pieces.list[piece].size, Reverse(piece as u32)));
    }

    #[inline]
    pub fn busy(&self, piece: usize, occupancy: &Occupancy) -> Units {
        let mut busy = *self.input.reserved;
        occupancy.add_busy(self.class(piece), self.pieces.segments_of(piece), &mut busy);
        busy
    }

    #[inline]
    pub fn first_free(&self, class: &Class, busy: &Units) -> Option<PhysReg> {
        if let [(word, _)] = class.words[..] {
            return class.first_outside(busy.0[word]);
        }
        if class.words.iter().all(|&(word, units)| units & !busy.0[word] == 0) {
            return None;
        }
        class.order.iter().copied().find(|&register| !busy.overlaps(self.input.machine.footprint(register)))
    }

    #[inline(always)]
    fn place(&mut self, piece: usize) -> Result<(), Error> {
        let (class, pieces) = (self.class(piece), &*self.pieces);
        let [(word, wanted)] = class.words[..] else {
            return self.choose(piece, self.busy(piece, &pieces.occupancy));
        };
        // Most pieces prefer no register, and find one free among a single word of units.
        let reserved = self.input.reserved.0[word] | !wanted;
        let taken = pieces.occupancy.plane(word).busy_in(pieces.segments_of(piece), reserved) & wanted;
        let Piece { has_hints, web, .. } = pieces.list[piece];
        if !has_hints
            && pieces.latest[web as usize].is_none()
            && let Some(register) =
                class.first_outside(taken | pieces.unopened.0[word] | pieces.hinted.0[word])
        {
            self.give(piece, register);
            return Ok(());
        }
        let mut busy = *self.input.reserved;
        busy.0[word] = taken;
        self.choose(piece, busy)
    }

    #[inline(never)]
    fn choose(&mut self, piece: usize, busy: Units) -> Result<(), Error> {
        let class = self.class(piece);
        let costly = busy.union(&self.pieces.unopened);
        let register = match self
            .hinted(piece, &costly)
            .or_else(|| self.first_free(class, &costly.union(&self.pieces.hinted)))
            .or_else(|| self.first_free(class, &costly))
        {
            None => match self.first_free(class, &busy) {
                Some(unopened) => self.is_worth_saving_for(piece).then_some(unopened),
                None => self.evict_for(piece),
            },
            free => free,
        };
        let Piece { weight, web, .. } = self.pieces.list[piece];
        match register {
            Some(register) => self.give(piece, register),
            None if weight < ESSENTIAL => self.defer(piece),
            None => return Err(Error::no_registers(self.input.machine, self.webs.classes[web as usize])),
        }
        Ok(())
    }

    /// Whether saving one more register is cheaper than spilling a piece everywhere, or around its calls.
    fn is_worth_saving_for(&self, piece: usize) -> bool {
        let Piece { cost, weight, stage, web, .. } = self.pieces.list[piece];
        // A saved register may serve other values too, so a near tie goes to it, unless the value can be made again.
        let least = if self.remade_by(web) == 0 { SAVE_COST * 0.7 } else { SAVE_COST };
        let calls = &self.lives.calls;
        let before =
            |point| calls[..calls.partition_point(|call| call.0 < point)].last().map_or(0.0, |call| call.1);
        let crosses_few_calls = || {
            let mut crossed = 0.0;
            let is_below = |part: &Segment| {
                crossed += before(part.end) - before(part.start);
                crossed < 0.3
            };
            self.pieces.segments_of(piece).iter().all(is_below) && crossed >= f64::MIN_POSITIVE
        };
        let can_step_aside =
            matches!(stage, Stage::Global { regions: 1.., .. }) && !self.lives.has_rigid_edges;
        weight >= ESSENTIAL || cost > least && !(can_step_aside && crosses_few_calls())
    }

    #[inline(always)]
    pub fn resolve(&self, hint: Hint) -> Option<PhysReg> {
        let register_of = |value: u32| self.pieces.latest[self.webs.web_of[value as usize] as usize];
        match hint {
            Hint::None => None,
            Hint::Fixed(register) => Some(register),
            Hint::Same(value) => register_of(value),
            Hint::HalfOf(pair, side) => {
                Some(self.input.machine.tables.register(register_of(pair)?).halves?[usize::from(side)])
            }
            Hint::PairOf(half, side) => self.input.machine.pair_of(register_of(half)?, side.into()),
        }
    }

    /// The free register that saves the most moves.
    #[inline]
    fn hinted(&self, piece: usize, busy: &Units) -> Option<PhysReg> {
        let (machine, web) = (self.input.machine, self.pieces.list[piece].web as usize);
        let class = self.webs.classes[web];
        let is_free = |&register: &PhysReg| {
            !busy.overlaps(machine.footprint(register)) && machine.contains(class, register)
        };
        if !self.pieces.list[piece].has_hints {
            return self.pieces.latest[web].filter(is_free);
        }
        let mut votes = SmallVec::<[(PhysReg, f32); 8]>::new();
        for used in self.pieces.uses_of(piece) {
            let Some(register) = self.resolve(used.hint) else { continue };
            if !is_free(&register) {
                continue;
            }
            match votes.iter_mut().find(|vote| vote.0 == register) {
                Some(vote) => vote.1 += used.weight,
                None => votes.push((register, used.weight)),
            }
        }
        // A tie goes to where the value arrives, since another argument may be in the register that it leaves in.
        let best = votes.iter().rev().max_by(|a, b| a.1.total_cmp(&b.1));
        best.map(|vote| vote.0).or_else(|| self.pieces.latest[web].filter(is_free))
    }

    #[inline(always)]
    pub fn give(&mut self, piece: usize, register: PhysReg) {
        let (pieces, footprint) = (&mut *self.pieces, self.input.machine.footprint(register));
        pieces.list[piece].register = Some(register);
        pieces.latest[pieces.list[piece].web as usize] = Some(register);
        for (word, bits) in footprint.parts() {
            pieces.unopened.0[word] &= !bits;
        }
        let Range { start, end } = pieces.list[piece].segments;
        pieces.occupancy.take(footprint.parts(), &pieces.segments[start as usize..end as usize]);
        pieces.holders.unlisted.push(piece as u32);
    }

    pub fn take_back(&mut self, piece: usize) {
        let pieces = &mut *self.pieces;
        let Some(register) = pieces.list[piece].register.take() else { return };
        let Range { start, end } = pieces.list[piece].segments;
        let segments = &pieces.segments[start as usize..end as usize];
        pieces.occupancy.release(self.input.machine.footprint(register).parts(), segments);
    }

    /// Moves pieces to registers that they could not know they wanted, or that have since come free.
    fn mend_hints(&mut self) {
        for piece in 0..self.pieces.list.len() {
            let Piece { register: Some(held), has_hints: true, .. } = self.pieces.list[piece] else {
                continue;
            };
            let hints = || self.pieces.uses_of(piece).iter().filter_map(|used| self.resolve(used.hint));
            if hints().all(|wanted| wanted == held) {
                continue;
            }
            let mut busy = self.busy(piece, &self.pieces.occupancy).union(&self.pieces.unopened);
            for (word, bits) in self.input.machine.footprint(held).parts() {
                busy.0[word] &= !bits;
            }
            if let Some(better) = self.hinted(piece, &busy).filter(|&better| better != held) {
                self.take_back(piece);
                self.give(piece, better);
            }
        }
    }
}
