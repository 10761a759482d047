//! Cuts a piece that found no register: by region, by loop, by block, and at last between uses.

use super::assign::{Assigner, Stage};
use super::lives::{Segment, Use, UseKind};
use super::points::Point;
use crate::PhysReg;
use smallvec::SmallVec;
use std::ops::Range;

/// A piece is searched for a region only if it has a use for every so many of its blocks. A sparser one takes
/// long to search, and is as well off in memory between its loops and its uses.
const BLOCKS_PER_USE: usize = 3;

impl Assigner<'_> {
    pub(super) fn split(&mut self, piece: usize) {
        let Stage::Global { regions, loops } = self.pieces.list[piece].stage else {
            return self.split_between_uses(piece);
        };
        if !self.lives.has_rigid_edges && (regions > 0 || loops) && self.pieces.regions.budget > 0 {
            let blocks: usize = self.block_runs(piece).map(|run| run.len()).sum();
            self.pieces.regions.budget = self.pieces.regions.budget.saturating_sub(blocks);
            let is_dense = blocks <= BLOCKS_PER_USE * self.pieces.uses_of(piece).len();
            if regions > 0
                && is_dense
                && self.meets_fixed_registers(piece)
                && self.split_region(piece, Stage::Global { regions: regions - 1, loops })
            {
                return;
            }
            if loops && self.split_loops(piece) {
                return;
            }
        }
        self.split_blocks(piece);
    }

    /// Whether a quarter of a piece's registers are barred to it for good, as by a call or a fast path. If only other
    /// values are in its way, a region gains about what it takes from them.
    fn meets_fixed_registers(&self, piece: usize) -> bool {
        let (barred, order) = (self.busy(piece, &self.lives.fixed), &self.class(piece).order);
        let is_barred = |register: &&PhysReg| barred.overlaps(self.input.machine.footprint(**register));
        4 * order.iter().filter(is_barred).count() >= order.len()
    }

    /// The blocks of each segment of a piece.
    fn block_runs(&self, piece: usize) -> impl Iterator<Item = Range<usize>> {
        let points = &self.lives.points;
        let segments = self.pieces.segments_of(piece).iter();
        segments.map(|segment| points.block_at(segment.start)..points.block_at(segment.end - 1) + 1)
    }

    /// Makes a piece of what `piece` has in the given rising ranges, unless it has no use for a register there.
    pub(super) fn extract(
        &mut self,
        piece: usize,
        ranges: impl IntoIterator<Item = (Point, Point)>,
        stage: Stage,
    ) -> Option<usize> {
        let pieces = &mut *self.pieces;
        let starts = (pieces.segments.len(), pieces.uses.len());
        let whole = pieces.list[piece].clone();
        let (mut segment, mut used) = (whole.segments.start as usize, whole.uses.start as usize);
        for (start, end) in ranges.into_iter().filter(|range| range.0 < range.1) {
            segment += pieces.segments[segment..whole.segments.end as usize]
                .partition_point(|part| part.end <= start);
            for index in segment..whole.segments.end as usize {
                let part = pieces.segments[index];
                if part.start >= end {
                    break;
                }
                pieces.segments.push(Segment { start: part.start.max(start), end: part.end.min(end) });
            }
            used += pieces.uses[used..whole.uses.end as usize].partition_point(|used| used.start < start);
            while used < whole.uses.end as usize && pieces.uses[used].start < end {
                if pieces.uses[used].end <= end {
                    pieces.uses.push(pieces.uses[used]);
                }
                used += 1;
            }
        }
        let is_remade = self.remade_by(whole.web) != 0;
        if self.pieces.uses[starts.1..].iter().all(|used| is_remade && used.kind == UseKind::Write) {
            self.pieces.segments.truncate(starts.0);
            self.pieces.uses.truncate(starts.1);
            return None;
        }
        Some(self.new_piece(whole.web, self.pieces.since(starts), stage))
    }

    /// Queues what `piece` has outside the given rising ranges.
    pub(super) fn enqueue_rest(&mut self, piece: usize, ranges: &[(Point, Point)], stage: Stage) {
        let ends = std::iter::once(0).chain(ranges.iter().map(|range| range.1));
        let starts = ranges.iter().map(|range| range.0).chain([self.lives.points.count()]);
        if let Some(rest) = self.extract(piece, ends.zip(starts), stage) {
            self.enqueue(rest);
        }
    }

    /// Gives each loop that keeps using the value a piece of its own, heavy enough to evict what idles there.
    fn split_loops(&mut self, piece: usize) -> bool {
        let (flow, points) = (self.input.flow, &self.lives.points);
        let mut used_in = SmallVec::<[(usize, f32); 16]>::new();
        for used in self.pieces.uses_of(piece) {
            match (flow.loops.header(points.block_at(used.start)), used_in.last_mut()) {
                (Some(header), Some(last)) if last.0 == header => last.1 += used.weight,
                (Some(header), _) => used_in.push((header, used.weight)),
                (None, _) => {}
            }
        }
        used_in.sort_by_key(|used| used.0);
        let pays = |uses: &&[(usize, f32)]| {
            let header = uses[0].0;
            let entries =
                flow.graph.predecessors[header].iter().filter(|&&source| (source as usize) < header);
            let entered: f32 = entries.map(|&source| flow.frequency[source as usize]).sum();
            uses.iter().map(|used| used.1).sum::<f32>() > 2.0 * entered
        };
        let chosen: SmallVec<[usize; 8]> =
            used_in.chunk_by(|a, b| a.0 == b.0).filter(pays).map(|uses| uses[0].0).collect();
        if chosen.is_empty() {
            return false;
        }
        let loop_of = |block| flow.loops.around(block).find(|header| chosen.binary_search(header).is_ok());
        // The innermost loop of the last block, and its chosen one.
        let mut last = (None, None);
        // Runs of blocks that are in the same chosen loop, or in none.
        let mut runs = SmallVec::<[(Option<usize>, Range<usize>); 16]>::new();
        for blocks in self.block_runs(piece) {
            for block in blocks {
                if last.0 != flow.loops.header(block) {
                    last = (flow.loops.header(block), loop_of(block));
                }
                match (runs.last_mut(), last.1) {
                    (Some(run), header) if run.0 == header && block <= run.1.end => run.1.end = block + 1,
                    (_, header) => runs.push((header, block..block + 1)),
                }
            }
        }
        runs.sort_by_key(|run| run.0);
        if runs[0].0 == runs[runs.len() - 1].0 {
            return false;
        }
        for group in runs.chunk_by(|a, b| a.0 == b.0) {
            let ranges = group.iter().map(|(_, run)| (points.start(run.start), points.start(run.end)));
            let stage = Stage::Global { regions: 1 + u8::from(group[0].0.is_some()), loops: false };
            if let Some(part) = self.extract(piece, ranges, stage) {
                self.enqueue(part);
            }
        }
        true
    }

    fn split_blocks(&mut self, piece: usize) {
        let Range { mut start, end } = self.pieces.list[piece].uses;
        while start < end {
            let uses = &self.pieces.uses[start as usize..end as usize];
            let limit = self.lives.points.end(self.lives.points.block_at(uses[0].start));
            let next = start + uses.iter().take_while(|used| used.start < limit).count() as u32;
            self.enqueue_local(piece, start..next);
            start = next;
        }
    }

    /// Cuts a local piece into the longest runs of uses for which some register is free.
    fn split_between_uses(&mut self, piece: usize) {
        let class = self.class(piece);
        let all = self.pieces.list[piece].uses.clone();
        let uses = self.pieces.uses_of(piece);
        let [mut cuts, mut possible]: [SmallVec<[u32; 8]>; 2] = Default::default();
        let (mut busy, mut reached) = (self.pieces.unopened, uses[0].start);
        for (index, used) in all.clone().zip(uses) {
            let can_cut = index != all.start && used.start >= reached;
            let stretch = |start: Point| [Segment { start: start.min(used.end), end: used.end }];
            self.pieces.occupancy.add_busy(class, &stretch(reached), &mut busy);
            if can_cut {
                possible.push(index);
                if self.first_free(class, &busy).is_none() {
                    cuts.push(index);
                    busy = self.pieces.unopened;
                    self.pieces.occupancy.add_busy(class, &stretch(used.start), &mut busy);
                }
            }
            reached = reached.max(used.end);
        }
        if cuts.is_empty() {
            // A register has come free since the piece was put aside.
            match self.first_free(class, &busy) {
                Some(register) => return self.give(piece, register),
                None => cuts = possible,
            }
        }
        let mut start = all.start;
        for end in cuts.into_iter().chain([all.end]) {
            self.enqueue_local(piece, start..end);
            start = end;
        }
    }

    /// Queues a piece that spans some uses in one block, less those at its ends that memory serves as well.
    fn enqueue_local(&mut self, piece: usize, uses: Range<u32>) {
        let is_remade = self.remade_by(self.pieces.list[piece].web) != 0;
        let uses = &self.pieces.uses[uses.start as usize..uses.end as usize];
        let opens = |used: &&Use| !matches!(used.kind, UseKind::MoveFrom | UseKind::Edge);
        let closes = |used: &&Use| match used.kind {
            UseKind::MoveTo | UseKind::Edge => false,
            UseKind::Write => !is_remade,
            UseKind::Read | UseKind::MoveFrom => true,
        };
        let start = uses.iter().find(opens).map(|used| used.start);
        let end = uses.iter().filter(closes).map(|used| used.end).max();
        if let Some(part) = start.zip(end).and_then(|range| self.extract(piece, [range], Stage::Local)) {
            self.enqueue(part);
        }
    }
}
