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
use std::ops::Range;

/// How many registers are tried for each region.
const TRIES: usize = 2;

#[derive(Default)]
pub(super) struct Regions {
    /// For the start and the end of each block, its junction. Empty until a piece is surveyed.
    junction_of: Vec<[u32; 2]>,
    /// For each junction, its place among `junctions` if the piece touches it.
    local: Vec<u32>,
    parts: Vec<Part>,
    junctions: Vec<Junction>,
    links: Lists<Link>,
    found_links: Vec<(u32, Link)>,
    groups: Partition,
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
    /// The units taken somewhere in it, at its start, at its end, up to its first use, and from its last.
    busy: u64,
    busy_at: [u64; 2],
    busy_near: [u64; 2],
}

#[derive(Clone, Copy, Default)]
struct Junction {
    /// What it saves to be in the register here, given its neighbours' present choice.
    gain: f32,
    /// The same if all of them were in memory, and the sum of all that was weighed, for telling ties from rounding.
    alone: f32,
    scale: f32,
    in_memory: bool,
    /// Whether some use gains by it directly.
    is_wanted: bool,
}

impl Junction {
    #[inline]
    fn weigh(&mut self, alone: f32, linked: f32, scale: f32) {
        self.alone += alone;
        self.gain = self.gain + alone + linked;
        self.scale += scale;
        self.is_wanted |= alone > 0.0;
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
        self.junctions.fill(Junction::default());
        self.found_links.clear();
        for part in &self.parts {
            let (reload, store) = (frequency[part.block], frequency[part.block] * store_cost);
            let is_clear = part.uses.is_empty() && part.busy & units == 0;
            let link = part.junctions[0].zip(part.junctions[1]).filter(|_| is_clear);
            if let Some((entry, exit)) = link {
                if entry != exit {
                    for (junction, other, alone) in [(entry, exit, -store), (exit, entry, -reload)] {
                        self.junctions[junction as usize].weigh(alone, reload + store, reload);
                        self.found_links.push((junction, Link { other, saving: reload + store }));
                    }
                }
                continue;
            }
            for end in 0..2 {
                let Some(junction) = part.junctions[end] else { continue };
                let is_reached = !part.uses.is_empty() && part.busy_near[end] & units == 0;
                let alone = match (end, is_reached) {
                    (0, true) => reload,
                    (0, false) => -store,
                    (_, true) if part.is_written => reload * write_cost,
                    (_, true) => store,
                    (_, false) => -reload,
                };
                let state = &mut self.junctions[junction as usize];
                state.in_memory |= part.busy_at[end] & units != 0;
                state.weigh(alone, 0.0, reload);
            }
        }
        if !self.junctions.iter().any(|junction| !junction.in_memory && junction.is_wanted) {
            return 0.0;
        }
        self.links.group(self.junctions.len(), &self.found_links);

        let loses = |junction: &Junction| junction.gain <= junction.scale * 1e-4;
        let mut leaving = Vec::new();
        for (index, junction) in self.junctions.iter_mut().enumerate() {
            if junction.in_memory || loses(junction) {
                junction.in_memory = true;
                leaving.push(index);
            }
        }
        while let Some(index) = leaving.pop() {
            for link in &self.links[index] {
                let other = &mut self.junctions[link.other as usize];
                other.gain -= link.saving;
                if !other.in_memory && loses(other) {
                    other.in_memory = true;
                    leaving.push(link.other as usize);
                }
            }
        }

        // A loop holds itself in the register, so each connected group must also pay as a whole.
        self.groups.reset(self.junctions.len());
        // Each link is there in both directions.
        for &(junction, link) in self.found_links.iter().step_by(2) {
            if !self.junctions[junction as usize].in_memory && !self.junctions[link.other as usize].in_memory
            {
                self.groups.join(junction, link.other);
            }
        }
        let mut savings = vec![0.0; self.junctions.len()];
        for (index, junction) in (0..).zip(&self.junctions).filter(|(_, junction)| !junction.in_memory) {
            savings[self.groups.find(index) as usize] += (junction.gain + junction.alone) / 2.0;
        }
        for (index, junction) in (0..).zip(&mut self.junctions) {
            junction.in_memory |= savings[self.groups.find(index) as usize] <= junction.scale * 1e-4;
        }
        savings.iter().filter(|&&saving| saving > 0.0).sum()
    }
}

impl Assigner<'_> {
    /// Lists what a piece has in each block. Answers whether there are several.
    fn survey(&mut self, piece: usize) -> bool {
        let (points, pieces) = (&self.lives.points, &mut *self.pieces);
        let (whole, regions) = (&pieces.list[piece], &mut pieces.regions);
        if regions.junction_of.is_empty() {
            regions.connect(&self.input.flow.graph);
        }
        regions.parts.clear();
        let segments = &pieces.segments[whole.segments.start as usize..whole.segments.end as usize];
        let (mut next, uses) = (whole.uses.start as usize, &pieces.uses[..whole.uses.end as usize]);
        let mut touched = Vec::new();
        for segment in segments {
            for block in points.block_at(segment.start)..points.block_at(segment.end - 1) + 1 {
                let bounds = [points.start(block), points.end(block)];
                let (start, end) = (segment.start.max(bounds[0]), segment.end.min(bounds[1]));
                let mut junction = |side: usize, point: Point| {
                    let junction = regions.junction_of[block][side];
                    let local = &mut regions.local[junction as usize];
                    if point == bounds[side] && *local == NONE {
                        *local = touched.len() as u32;
                        touched.push(junction);
                    }
                    (point == bounds[side]).then_some(*local)
                };
                let (junctions, first, mut is_written) =
                    ([junction(0, start), junction(1, end)], next, false);
                while let Some(used) = uses.get(next).filter(|used| used.start < end) {
                    is_written |= matches!(used.kind, UseKind::Write | UseKind::MoveTo);
                    next += 1;
                }
                match regions.parts.last_mut() {
                    Some(part) if part.block == block => {
                        (part.end, part.junctions[1], part.uses.end) = (end, junctions[1], next);
                        part.is_written |= is_written;
                    }
                    _ => regions.parts.push(Part {
                        block,
                        start,
                        end,
                        junctions,
                        uses: first..next,
                        is_written,
                        busy: 0,
                        busy_at: [0; 2],
                        busy_near: [0; 2],
                    }),
                }
            }
        }
        touched.iter().for_each(|&junction| regions.local[junction as usize] = NONE);
        refill(&mut regions.junctions, touched.len(), Junction::default());
        regions.parts.len() > 1
    }

    /// Gives the best region of a piece its register, and queues the rest.
    pub(super) fn split_region(&mut self, piece: usize, stage: Stage) -> bool {
        if !self.survey(piece) {
            return false;
        }
        let (machine, frequency) = (self.input.machine, &self.input.flow.frequency);
        let web = self.pieces.list[piece].web;
        // A single value can be stored once, where it is made; a remade one never is.
        let (store_cost, write_cost) = match self.remade_by(web) {
            0 if self.webs.is_joined(web as usize) => (1.0, 1.0),
            0 => (0.2, 1.0),
            _ => (0.01, 0.5),
        };
        let (mut best, mut most) = (None, 0.0);
        for &(word, _) in &self.class(piece).words {
            for (register, units) in self.candidates(piece, word) {
                let opening =
                    if self.pieces.unopened.overlaps(machine.footprint(register)) { SAVE_COST } else { 0.0 };
                let saving = self.pieces.regions.solve(units, frequency, store_cost, write_cost) - opening;
                if saving > most {
                    (best, most) = (Some((register, self.ranges(word, units))), saving);
                }
            }
        }
        let Some((register, ranges)) = best else { return false };
        let Some(region) = self.extract(piece, &ranges, stage) else { return false };
        self.give(region, register);
        self.enqueue_rest(piece, &ranges, stage);
        true
    }

    /// Notes what is taken in each part, and answers the registers of this word that are least in the way.
    fn candidates(&mut self, piece: usize, word: usize) -> Vec<(PhysReg, u64)> {
        let (machine, class) = (self.input.machine, self.class(piece));
        let wanted = class
            .words
            .iter()
            .find(|part| part.0 == word)
            .map_or(0, |part| part.1 & !self.input.reserved.0[word]);
        let plane = self.pieces.occupancy.plane(word);
        let busy = |start, end| plane.add_busy(start, end, !wanted) & wanted;
        let mut offers = Offers { worth: [0.0; 64] };
        for part in &mut self.pieces.regions.parts {
            part.busy = busy(part.start, part.end);
            let within = |start, end| plane.add_busy(start, end, !part.busy) & part.busy;
            part.busy_at = [plane.at(part.start), plane.at(part.end - 1)];
            let uses = &self.pieces.uses[part.uses.clone()];
            let frequency = self.input.flow.frequency[part.block];
            offers.add(wanted & !part.busy, frequency * if uses.is_empty() { 1.0 } else { 2.0 });
            if let (Some(first), Some(last)) = (uses.first(), uses.last()) {
                part.busy_near = [within(part.start, first.end), within(last.start, part.end)];
                offers.add(wanted & !(part.busy_near[0] & part.busy_near[1]), 2.0 * frequency);
            }
        }
        for used in self.pieces.uses_of(piece) {
            let hinted = self.resolve(used.hint).and_then(|register| machine.footprint(register).single());
            if let Some((_, units)) = hinted.filter(|at| at.0 == word) {
                offers.add(units, 4.0 * used.weight);
            }
        }

        let mut scored: Vec<(f32, PhysReg, u64)> = Vec::with_capacity(class.order.len());
        for &register in &class.order {
            let Some((_, units)) =
                machine.footprint(register).single().filter(|at| at.0 == word && at.1 & !wanted == 0)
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
        scored.into_iter().take(TRIES).map(|(_, register, units)| (register, units)).collect()
    }

    /// Where the last solution has the value in its register.
    fn ranges(&self, word: usize, units: u64) -> Vec<(Point, Point)> {
        let (regions, points) = (&self.pieces.regions, &self.lives.points);
        let plane = self.pieces.occupancy.plane(word);
        let is_free =
            |start: Point, end: Point| start >= end || plane.add_busy(start, end, !units) & units == 0;
        let mut ranges: Vec<(Point, Point)> = Vec::new();
        let mut add = |start: Point, end: Point| match ranges.last_mut() {
            Some(last) if last.1 >= start => last.1 = last.1.max(end),
            _ => ranges.push((start, end)),
        };
        for part in &regions.parts {
            let [enters, leaves] =
                part.junctions.map(|at| at.is_some_and(|at| !regions.junctions[at as usize].in_memory));
            if enters && leaves && part.busy & units == 0 {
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
        ranges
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
