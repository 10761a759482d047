//! Finds the part of a piece that is worth keeping in a register that is free only in places.
//!
//! The ends of blocks that edges connect form a junction. A value is in the register at all of a
//! junction or at none of it, so that its moves land inside blocks. All junctions start out in the
//! register, and leave it one by one for as long as that costs nothing.

use super::assign::{Assigner, SAVE_COST, Stage};
use super::lives::{Lives, Use, UseKind};
use super::points::{Point, STEP};
use crate::PhysReg;
use crate::flow::Graph;
use crate::lists::{Lists, NONE, Partition, refill};
use smallvec::SmallVec;
use std::ops::Range;

/// How many registers are tried for each region.
const TRIES: usize = 2;

#[derive(Default)]
pub(super) struct Regions {
    /// For the start and the end of each block, its junction. Empty until a piece is surveyed.
    junction_of: Vec<[u32; 2]>,
    /// For each junction, its place among `junctions` if the piece touches it.
    local: Vec<u32>,
    /// Only those with a junction at which some register is free.
    parts: Vec<Part>,
    junctions: Vec<Junction>,
    links: Lists<Link>,
    found_links: Vec<(u32, Link)>,
    groups: Partition,
    /// Junctions that have left the register, and whose neighbours have yet to hear of it.
    leaving: Vec<u32>,
    /// Where the best solution so far has the value in its register.
    ranges: Vec<(Point, Point)>,
    /// How many more blocks may be looked at for splitting in this function.
    pub budget: usize,
}

/// What a piece has in one block.
struct Part {
    block: usize,
    start: Point,
    end: Point,
    /// Its junctions, at each end of the block that it reaches.
    junctions: [Option<u32>; 2],
    uses: Range<usize>,
    is_written: bool,
    /// Of the units that are free at its junctions, those that are free throughout it, and those that are so from
    /// each of its ends to the nearest use.
    clear: u64,
    reaching: [u64; 2],
}

#[derive(Clone, Copy, Default)]
struct Junction {
    /// Its number in the function.
    number: u32,
    /// The units that are free at all of it.
    free: u64,
    /// What it saves to be in the register here, given its neighbours' present choice.
    gain: f32,
    /// The same if all of them were in memory, and the sum of all that was weighed, for telling ties from rounding.
    alone: f32,
    scale: f32,
    /// What the connected group that it names saves.
    group_saving: f32,
    in_memory: bool,
}

impl Junction {
    #[inline]
    fn weigh(&mut self, alone: f32, linked: f32, scale: f32) {
        self.alone += alone;
        self.gain = self.gain + alone + linked;
        self.scale += scale;
    }
}

/// A block that the value passes through untouched.
#[derive(Clone, Copy)]
struct Link {
    other: u32,
    /// What the two ends save by both being in the register: a store and a reload.
    saving: f32,
}

/// A rough sum of what each unit could do for a piece.
struct Offers {
    worth: [f32; 64],
}

impl Offers {
    fn add(&mut self, mut units: u64, weight: f32) {
        while units != 0 {
            self.worth[units.trailing_zeros() as usize] += weight;
            units &= units - 1;
        }
    }
}

impl Regions {
    pub fn reset(&mut self, lives: &Lives) {
        self.junction_of.clear();
        self.budget = 4 * lives.points.count() as usize + (1 << 13);
    }

    fn connect(&mut self, graph: &Graph) {
        self.groups.reset(2 * graph.len());
        for source in 0..graph.len() {
            for &target in &graph.successors[source] {
                self.groups.join(2 * source as u32 + 1, 2 * target);
            }
        }
        self.junction_of
            .extend((0..graph.len() as u32).map(|block| [0, 1].map(|end| self.groups.find(2 * block + end))));
        refill(&mut self.local, 2 * graph.len(), NONE);
    }

    /// Decides each junction for a register with these units. Answers what that saves.
    fn solve(&mut self, units: u64, frequency: &[f32], store_cost: f32, write_cost: f32) -> f32 {
        for junction in &mut self.junctions {
            let Junction { number, free, .. } = *junction;
            *junction = Junction { number, free, in_memory: free & units != units, ..Junction::default() };
        }
        self.found_links.clear();
        let (junctions, mut is_wanted) = (&mut self.junctions[..], false);
        for part in &self.parts {
            let ends = part.junctions.map(|at| at.filter(|&at| !junctions[at as usize].in_memory));
            let (reload, store) = (frequency[part.block], frequency[part.block] * store_cost);
            if let [Some(entry), Some(exit)] = ends
                && part.uses.is_empty()
                && part.clear & units == units
            {
                if entry != exit {
                    for (junction, other, alone) in [(entry, exit, -store), (exit, entry, -reload)] {
                        junctions[junction as usize].weigh(alone, reload + store, reload);
                        self.found_links.push((junction, Link { other, saving: reload + store }));
                    }
                }
                continue;
            }
            for (end, junction) in ends.into_iter().enumerate() {
                let Some(junction) = junction else { continue };
                let alone = match (end, part.reaching[end] & units == units) {
                    (0, true) => reload,
                    (0, false) => -store,
                    (_, true) if part.is_written => reload * write_cost,
                    (_, true) => store,
                    (_, false) => -reload,
                };
                is_wanted |= alone > 0.0;
                junctions[junction as usize].weigh(alone, 0.0, reload);
            }
        }
        if !is_wanted {
            return 0.0;
        }
        self.links.group(junctions.len(), &self.found_links);

        let loses = |junction: &Junction| junction.gain <= junction.scale * 1e-4;
        for (index, junction) in (0..).zip(&mut *junctions) {
            if !junction.in_memory && loses(junction) {
                junction.in_memory = true;
                self.leaving.push(index);
            }
        }
        while let Some(index) = self.leaving.pop() {
            for link in &self.links[index as usize] {
                let other = &mut junctions[link.other as usize];
                other.gain -= link.saving;
                if !other.in_memory && loses(other) {
                    other.in_memory = true;
                    self.leaving.push(link.other);
                }
            }
        }

        // A loop holds itself in the register, so each connected group must also pay as a whole.
        self.groups.reset(junctions.len());
        // Each link is there in both directions.
        for &(junction, link) in self.found_links.iter().step_by(2) {
            if !junctions[junction as usize].in_memory && !junctions[link.other as usize].in_memory {
                self.groups.join(junction, link.other);
            }
        }
        for index in 0..junctions.len() {
            if let Junction { in_memory: false, gain, alone, .. } = junctions[index] {
                junctions[self.groups.find(index as u32) as usize].group_saving += (gain + alone) / 2.0;
            }
        }
        let mut total = 0.0;
        for index in 0..junctions.len() {
            if let Junction { in_memory: false, scale, group_saving, .. } = junctions[index] {
                junctions[index].in_memory =
                    junctions[self.groups.find(index as u32) as usize].group_saving <= scale * 1e-4;
                total += group_saving.max(0.0);
            }
        }
        total
    }
}

impl Assigner<'_> {
    /// Lists what a piece has in each block, and which of the `wanted` units of `word` are free at its junctions.
    fn survey(&mut self, piece: usize, word: usize, wanted: u64) {
        let (points, pieces) = (&self.lives.points, &mut *self.pieces);
        let (whole, regions, plane) =
            (&pieces.list[piece], &mut pieces.regions, pieces.occupancy.plane(word));
        if regions.junction_of.is_empty() {
            regions.connect(&self.input.flow.graph);
        }
        let Regions { junction_of, local, parts, junctions, .. } = regions;
        parts.clear();
        junctions.clear();
        let segments = &pieces.segments[whole.segments.start as usize..whole.segments.end as usize];
        let (mut next, uses) = (whole.uses.start as usize, &pieces.uses[..whole.uses.end as usize]);
        let mut touch = |number: u32, point: Point| {
            let place = &mut local[number as usize];
            if *place == NONE {
                *place = junctions.len() as u32;
                junctions.push(Junction { number, free: wanted, ..Junction::default() });
            }
            junctions[*place as usize].free &= !plane.at(point);
            *place
        };
        for segment in segments {
            let blocks = points.block_at(segment.start)..points.block_at(segment.end - 1) + 1;
            for (block, &[above, below]) in blocks.clone().zip(&junction_of[blocks]) {
                let bounds = [points.start(block), points.end(block)];
                let (start, end) = (segment.start.max(bounds[0]), segment.end.min(bounds[1]));
                let entry = (start == bounds[0]).then(|| touch(above, start));
                let exit = (end == bounds[1]).then(|| touch(below, end - 1));
                let (first, mut is_written) = (next, false);
                while let Some(used) = uses.get(next).filter(|used| used.start < end) {
                    is_written |= matches!(used.kind, UseKind::Write | UseKind::MoveTo);
                    next += 1;
                }
                match parts.last_mut() {
                    Some(part) if part.block == block => {
                        (part.end, part.junctions[1], part.uses.end) = (end, exit, next);
                        part.is_written |= is_written;
                    }
                    _ => parts.push(Part {
                        block,
                        start,
                        end,
                        junctions: [entry, exit],
                        uses: first..next,
                        is_written,
                        clear: 0,
                        reaching: [0; 2],
                    }),
                }
            }
        }
        junctions.iter().for_each(|junction| local[junction.number as usize] = NONE);
        if parts.len() == 1 {
            parts.clear();
        }
    }

    /// Gives the best region of a piece its register, and queues the rest.
    pub(super) fn split_region(&mut self, piece: usize, stage: Stage) -> bool {
        let (machine, frequency) = (self.input.machine, &self.input.flow.frequency);
        let web = self.pieces.list[piece].web;
        // A single value can be stored once, where it is made; a remade one never is.
        let (store_cost, write_cost) = match self.remade_by(web) {
            0 if self.webs.is_joined(web as usize) => (1.0, 1.0),
            0 => (0.2, 1.0),
            _ => (0.01, 0.5),
        };
        let (mut best, mut most, mut ranges) = (None, 0.0, std::mem::take(&mut self.pieces.regions.ranges));
        for &(word, units) in &self.class(piece).words {
            let wanted = units & !self.input.reserved.0[word];
            self.survey(piece, word, wanted);
            for (_, register, units) in self.candidates(piece, word) {
                let opening =
                    if self.pieces.unopened.overlaps(machine.footprint(register)) { SAVE_COST } else { 0.0 };
                let saving = self.pieces.regions.solve(units, frequency, store_cost, write_cost) - opening;
                if saving > most {
                    (best, most) = (Some(register), saving);
                    self.find_ranges(word, units, &mut ranges);
                }
            }
        }
        let found =
            best.and_then(|register| Some((self.extract(piece, ranges.iter().copied(), stage)?, register)));
        if let Some((region, register)) = found {
            self.give(region, register);
            self.enqueue_rest(piece, &ranges, stage);
        }
        self.pieces.regions.ranges = ranges;
        found.is_some()
    }

    /// Notes what is free in each part, and answers the registers of this word that are least in the way, with their
    /// scores and units.
    fn candidates(&mut self, piece: usize, word: usize) -> SmallVec<[(f32, PhysReg, u64); 16]> {
        let (machine, class) = (self.input.machine, self.class(piece));
        let (plane, Regions { parts, junctions, .. }) =
            (self.pieces.occupancy.plane(word), &mut self.pieces.regions);
        let free_in =
            |start, end, units: u64| if units == 0 { 0 } else { !plane.add_busy(start, end, !units) };
        let free_at = |part: &Part| part.junctions.map(|at| at.map_or(0, |at| junctions[at as usize].free));
        // Only a unit that gets from a junction to a use can save anything. Often there is none.
        let mut useful = 0;
        for part in parts.iter_mut().filter(|part| !part.uses.is_empty()) {
            let (first, last) = (&self.pieces.uses[part.uses.start], &self.pieces.uses[part.uses.end - 1]);
            let [entry, exit] = free_at(part);
            part.reaching = [free_in(part.start, first.end, entry), free_in(last.start, part.end, exit)];
            useful |= part.reaching[0] | part.reaching[1];
        }
        let (mut offers, mut scored) =
            (Offers { worth: [0.0; 64] }, SmallVec::<[(f32, PhysReg, u64); 16]>::new());
        if useful == 0 {
            return scored;
        }
        parts.retain_mut(|part| {
            let [entry, exit] = free_at(part).map(|free| free & useful);
            let frequency = self.input.flow.frequency[part.block];
            part.clear = free_in(part.start, part.end, entry | exit);
            offers.add(part.clear, frequency * if part.uses.is_empty() { 1.0 } else { 2.0 });
            offers.add(part.reaching[0] | part.reaching[1], 2.0 * frequency);
            entry | exit != 0
        });
        for used in self.pieces.uses_of(piece) {
            let hinted = self.resolve(used.hint).and_then(|register| machine.footprint(register).single());
            if let Some((_, units)) = hinted.filter(|at| at.0 == word) {
                offers.add(units, 4.0 * used.weight);
            }
        }

        for &register in &class.order {
            let Some((_, units)) =
                machine.footprint(register).single().filter(|at| at.0 == word && at.1 & !useful == 0)
            else {
                continue;
            };
            let worth =
                offers.worth[units.trailing_zeros() as usize].min(offers.worth[units.ilog2() as usize]);
            let score = if self.pieces.unopened.0[word] & units != 0 { 4.0 * SAVE_COST } else { 0.0 } - worth;
            if worth > 0.0 && scored.iter().all(|known| known.0 != score) {
                scored.push((score, register, units));
            }
        }
        scored.sort_by(|a, b| a.0.total_cmp(&b.0));
        scored.truncate(TRIES);
        scored
    }

    /// Finds where the last solution has the value in its register.
    fn find_ranges(&self, word: usize, units: u64, ranges: &mut Vec<(Point, Point)>) {
        let (regions, points) = (&self.pieces.regions, &self.lives.points);
        let plane = self.pieces.occupancy.plane(word);
        let is_free =
            |start: Point, end: Point| start >= end || plane.add_busy(start, end, !units) & units == 0;
        ranges.clear();
        let mut add = |start: Point, end: Point| match ranges.last_mut() {
            Some(last) if last.1 >= start => last.1 = last.1.max(end),
            _ => ranges.push((start, end)),
        };
        for part in &regions.parts {
            let [enters, leaves] =
                part.junctions.map(|at| at.is_some_and(|at| !regions.junctions[at as usize].in_memory));
            if enters && leaves && part.clear & units == units {
                add(part.start, part.end);
                continue;
            }
            let uses = self.pieces.uses[part.uses.clone()].iter().filter(|used| used.kind != UseKind::Edge);
            let exit = points.exit(part.block);
            if enters {
                let mut reached = (part.start + STEP).min(part.end);
                for end in uses
                    .clone()
                    .map(|used| if used.start >= exit { part.end } else { after(used).min(part.end) })
                {
                    if !is_free(reached, end) {
                        break;
                    }
                    reached = reached.max(end);
                }
                add(part.start, reached);
            }
            if leaves && is_free(exit, part.end) {
                let mut reached = exit;
                for start in uses.rev().map(|used| before(used).max(part.start)) {
                    if !is_free(start, reached) {
                        break;
                    }
                    reached = reached.min(start);
                }
                add(reached, part.end);
            }
        }
    }
}

/// The last point up to a use where a register can be filled for it.
fn before(used: &Use) -> Point {
    match used.kind {
        UseKind::MoveFrom => used.end,
        UseKind::MoveTo => used.start,
        _ => used.start - used.start % STEP,
    }
}

/// The first point past a use where its register can be given up.
fn after(used: &Use) -> Point {
    used.end + Point::from(used.end % STEP == 1)
}
