//! Takes a register from lighter pieces.

use super::assign::{Assigner, ESSENTIAL, Piece, SAVE_COST};
use super::lives::Segment;
use super::points::Point;
use crate::PhysReg;
use smallvec::SmallVec;
use std::ops::Range;

/// The points whose holders are listed together.
const STRETCH: usize = 64;

/// Who holds which register where. Most functions evict nothing, so a piece is listed only once that is asked.
#[derive(Default)]
pub(super) struct Holders {
    /// The pieces that were given a register since the last search.
    pub unlisted: Vec<u32>,
    /// By stretch, up to `length`; the rest only keep their memory.
    lists: Vec<Vec<Holder>>,
    length: usize,
    searches: u32,
}

/// One segment of a piece that has a register.
#[derive(Clone, Copy)]
struct Holder {
    start: Point,
    end: Point,
    piece: u32,
    weight: f32,
    register: PhysReg,
}

impl Holders {
    pub fn clear(&mut self) {
        self.unlisted.clear();
        self.lists[..self.length].iter_mut().for_each(Vec::clear);
        (self.length, self.searches) = (0, 0);
    }
}

fn stretches(segment: Segment) -> Range<usize> {
    segment.start as usize / STRETCH..(segment.end as usize).div_ceil(STRETCH)
}

impl Assigner<'_> {
    /// Frees the register whose holders are lightest, if they are all lighter than `piece`.
    pub(super) fn evict_for(&mut self, piece: usize) -> Option<PhysReg> {
        let (machine, class) = (self.input.machine, self.class(piece));
        let mut barred = self.busy(piece, &self.lives.fixed);
        self.first_free(class, &barred)?;
        self.list_holders();
        let mut lighter = SmallVec::<[Holder; 32]>::new();
        let Piece { weight, cost, .. } = self.pieces.list[piece];
        self.pieces.holders.searches += 1;
        for index in self.pieces.list[piece].segments.clone() {
            let segment = self.pieces.segments[index as usize];
            for stretch in stretches(segment) {
                let (Holders { lists, searches, .. }, mut is_narrowed) = (&self.pieces.holders, false);
                for holder in &lists[stretch] {
                    if holder.start >= segment.end || holder.end <= segment.start {
                        continue;
                    }
                    if holder.weight >= weight {
                        barred.insert(machine.footprint(holder.register));
                        is_narrowed = true;
                    } else if std::mem::replace(
                        &mut self.pieces.list[holder.piece as usize].met_by,
                        *searches,
                    ) != *searches
                    {
                        lighter.push(*holder);
                    }
                }
                if is_narrowed {
                    self.first_free(class, &barred)?;
                }
            }
        }

        // For each unit, the weight of its heaviest holder.
        let mut heaviest = SmallVec::<[f32; 128]>::from_elem(0.0, machine.words * 64);
        lighter.retain(|holder| !barred.contains(machine.footprint(holder.register)));
        for holder in &lighter {
            for &unit in machine.tables.register(holder.register).units {
                let known = &mut heaviest[usize::from(unit)];
                *known = known.max(holder.weight);
            }
        }
        let price = |register: PhysReg| -> f32 {
            machine.tables.register(register).units.iter().map(|&unit| heaviest[usize::from(unit)]).sum()
        };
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
        for holder in lighter.into_iter().filter(|holder| machine.overlap(holder.register, best)) {
            self.evict(holder.piece);
        }
        Some(best)
    }

    fn list_holders(&mut self) {
        let pieces = &mut *self.pieces;
        let Holders { unlisted, lists, length, .. } = &mut pieces.holders;
        *length = (self.lives.points.count() as usize).div_ceil(STRETCH);
        if lists.len() < *length {
            lists.resize_with(*length, Vec::new);
        }
        for piece in unlisted.drain(..) {
            let Piece { ref segments, register: Some(register), weight, .. } = pieces.list[piece as usize]
            else {
                continue;
            };
            for &segment in &pieces.segments[segments.start as usize..segments.end as usize] {
                let holder = Holder { start: segment.start, end: segment.end, piece, weight, register };
                lists[stretches(segment)].iter_mut().for_each(|list| list.push(holder));
            }
        }
    }

    fn evict(&mut self, piece: u32) {
        let pieces = &mut *self.pieces;
        for index in pieces.list[piece as usize].segments.clone() {
            for list in &mut pieces.holders.lists[stretches(pieces.segments[index as usize])] {
                if let Some(place) = list.iter().position(|holder| holder.piece == piece) {
                    list.swap_remove(place);
                }
            }
        }
        self.take_back(piece as usize);
        self.enqueue(piece as usize);
    }
}
