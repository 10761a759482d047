//! Takes a register from lighter pieces.

use super::assign::{Assigner, ESSENTIAL, Piece, SAVE_COST};
use super::lives::Segment;
use super::points::Point;
use crate::PhysReg;
use crate::machine::Units;
use smallvec::SmallVec;
use std::ops::Range;

/// The points whose holders are listed together.
const STRETCH: usize = 64;

/// How many stretches evictions may visit in a function, beyond one for every `POINTS_PER_VISIT` of its points.
const FREE_VISITS: usize = 1 << 16;
const POINTS_PER_VISIT: usize = 4;

/// Who holds which units where. Most functions evict nothing, so a piece is listed only once that is asked.
#[derive(Default)]
pub(super) struct Holders {
    /// The pieces that were given a register since the last search.
    pub unlisted: Vec<u32>,
    /// For each word of units, a list for each stretch. Those past `length` only keep their memory.
    lists: Vec<Vec<Holder>>,
    length: usize,
    stretches: usize,
    /// How many lists have been searched, and may be. Long pieces that evict each other in turn would take quadratic time.
    pub visits: usize,
    most_visits: usize,
    /// The holders that the last search found light enough, some more than once, each after its word.
    lighter: Vec<(usize, Holder)>,
}

/// One segment of a piece that has a register, and that register's units in one word.
#[derive(Clone, Copy)]
struct Holder {
    start: Point,
    end: Point,
    piece: u32,
    /// The bits of its weight, which are in the weights' order.
    weight: u32,
    units: u64,
}

impl Holder {
    /// Its units, if it is in the way of `segment` and weighs at least `weight`. That is too close to chance for a branch.
    #[inline]
    fn units_in(&self, segment: &Segment, weight: u32) -> u64 {
        let is_in_the_way = (self.start < segment.end) & (self.end > segment.start) & (self.weight >= weight);
        std::hint::select_unpredictable(is_in_the_way, self.units, 0)
    }
}

impl Holders {
    pub fn reset(&mut self, points: Point) {
        (self.visits, self.most_visits) = (0, FREE_VISITS + points as usize / POINTS_PER_VISIT);
        self.unlisted.clear();
        self.lists[..self.length].iter_mut().for_each(Vec::clear);
        self.length = 0;
    }

    /// The places in `lists` of those who may hold units of `word` in `segment`.
    fn near(&self, word: usize, segment: &Segment) -> Range<usize> {
        let first = word * self.stretches;
        first + segment.start as usize / STRETCH..first + (segment.end as usize).div_ceil(STRETCH)
    }
}

impl Assigner<'_> {
    /// Frees the register whose holders are lightest, if they are all lighter than `piece`.
    pub(super) fn evict_for(&mut self, piece: usize) -> Option<PhysReg> {
        let (machine, class) = (self.input.machine, self.class(piece));
        if self.is_over_budget(piece) {
            return None;
        }
        let barred = self.barred_to(piece)?;
        self.find_holders_outside(piece, &barred);

        // For each unit, the weight of its heaviest holder.
        let mut heaviest = SmallVec::<[u32; 128]>::from_elem(0, machine.words * 64);
        for &(word, Holder { weight, mut units, .. }) in &self.pieces.holders.lighter {
            while units != 0 {
                let known = &mut heaviest[word * 64 + units.trailing_zeros() as usize];
                (*known, units) = (weight.max(*known), units & (units - 1));
            }
        }
        let price = |register: PhysReg| -> f32 {
            machine
                .tables
                .register(register)
                .units
                .iter()
                .map(|&unit| f32::from_bits(heaviest[usize::from(unit)]))
                .sum()
        };
        let Piece { weight, cost, .. } = self.pieces.list[piece];
        let is_affordable = |register| {
            weight >= ESSENTIAL
                || cost > SAVE_COST
                || !self.pieces.unopened.overlaps(machine.footprint(register))
        };
        let open = class
            .order
            .iter()
            .copied()
            .filter(|&register| !barred.overlaps(machine.footprint(register)) && is_affordable(register));
        let best = open.min_by_key(|&register| price(register).to_bits())?;
        let (mut needed, lighter) = (Units::default(), std::mem::take(&mut self.pieces.holders.lighter));
        needed.insert(machine.footprint(best));
        for (_, holder) in lighter.iter().filter(|(word, holder)| needed.0[*word] & holder.units != 0) {
            self.evict(holder.piece as usize);
        }
        self.pieces.holders.lighter = lighter;
        Some(best)
    }

    /// Whether a piece is too long to compete for a register any more, and must be split instead.
    fn is_over_budget(&self, piece: usize) -> bool {
        let Piece { size, weight, .. } = self.pieces.list[piece];
        let Holders { visits, most_visits, .. } = self.pieces.holders;
        visits >= most_visits && size as usize > 4 * STRETCH && weight < ESSENTIAL
    }

    /// The units that `piece` cannot have, being fixed or held by pieces no lighter; `None` if that leaves no register.
    fn barred_to(&mut self, piece: usize) -> Option<Units> {
        let (class, weight) = (self.class(piece), self.pieces.list[piece].weight.to_bits());
        let mut barred = self.busy(piece, &self.lives.fixed);
        self.first_free(class, &barred)?;
        self.list_holders();
        let Range { start, end } = self.pieces.list[piece].segments;
        for index in start..end {
            let segment = self.pieces.segments[index as usize];
            for &(word, _) in &class.words {
                for list in self.pieces.holders.near(word, &segment) {
                    self.pieces.holders.visits += 1;
                    let heavy = self.pieces.holders.lists[list]
                        .iter()
                        .map(|holder| holder.units_in(&segment, weight));
                    let units = heavy.fold(barred.0[word], |all, units| all | units);
                    if std::mem::replace(&mut barred.0[word], units) != units {
                        self.first_free(class, &barred)?;
                    }
                }
            }
        }
        Some(barred)
    }

    /// Lists the holders in the way of `piece` that have units other than `barred`.
    fn find_holders_outside(&mut self, piece: usize, barred: &Units) {
        let mut found = std::mem::take(&mut self.pieces.holders.lighter);
        found.clear();
        for segment in self.pieces.segments_of(piece) {
            for &(word, wanted) in &self.class(piece).words {
                let (holders, open) = (&self.pieces.holders, wanted & !barred.0[word]);
                for list in &holders.lists[holders.near(word, segment)] {
                    for holder in list.iter().filter(|holder| holder.units & open != 0) {
                        if holder.start < segment.end && holder.end > segment.start {
                            found.push((word, *holder));
                        }
                    }
                }
            }
        }
        self.pieces.holders.lighter = found;
    }

    fn list_holders(&mut self) {
        let (pieces, machine) = (&mut *self.pieces, self.input.machine);
        let holders = &mut pieces.holders;
        holders.stretches = (self.lives.points.count() as usize).div_ceil(STRETCH);
        holders.length = holders.stretches * machine.words;
        if holders.lists.len() < holders.length {
            holders.lists.resize_with(holders.length, Vec::new);
        }
        while let Some(piece) = holders.unlisted.pop() {
            let Piece { ref segments, register: Some(register), weight, .. } = pieces.list[piece as usize]
            else {
                continue;
            };
            let weight = weight.to_bits();
            for (word, units) in machine.footprint(register).parts() {
                for segment in &pieces.segments[segments.start as usize..segments.end as usize] {
                    let holder = Holder { start: segment.start, end: segment.end, piece, weight, units };
                    let near = holders.near(word, segment);
                    holders.lists[near].iter_mut().for_each(|list| list.push(holder));
                }
            }
        }
    }

    /// Does nothing to a piece that has been evicted already.
    fn evict(&mut self, piece: usize) {
        let pieces = &mut *self.pieces;
        let Piece { ref segments, register: Some(register), .. } = pieces.list[piece] else { return };
        for (word, _) in self.input.machine.footprint(register).parts() {
            for segment in &pieces.segments[segments.start as usize..segments.end as usize] {
                let near = pieces.holders.near(word, segment);
                pieces.holders.visits += near.len();
                for list in &mut pieces.holders.lists[near] {
                    if let Some(place) = list.iter().position(|holder| holder.piece as usize == piece) {
                        list.swap_remove(place);
                    }
                }
            }
        }
        self.take_back(piece);
        if self.is_over_budget(piece) { self.defer(piece) } else { self.enqueue(piece) }
    }
}
