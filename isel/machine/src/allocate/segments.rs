//! Where each value is live. Those that outlive their blocks are traced through the graph, a word of them at a time.

use super::lives::{Lives, Segment, UseKind};
use super::points::Point;
use crate::Error;
use crate::flow::Graph;
use crate::lists::refill;

const BATCH: usize = u64::BITS as usize;

#[derive(Default)]
pub(super) struct Tracer {
    batch: Vec<u32>,
    /// By block. Between batches they are empty.
    sets: Vec<Sets>,
    /// The segments of each value, the last first.
    found: Vec<(u32, Segment)>,
    /// Exact liveness takes blocks times values. Once this is spent, a value is taken to live to the function's end.
    budget: usize,
}

/// Each has a bit for each value of the batch.
#[derive(Clone, Copy, Default)]
struct Sets {
    live_in: u64,
    live_out: u64,
    made: u64,
}

impl Tracer {
    pub fn find_segments(&mut self, graph: &Graph, lives: &mut Lives) -> Result<(), Error> {
        self.batch.clear();
        self.found.clear();
        refill(&mut self.sets, graph.len(), Sets::default());
        self.budget = 4 * lives.points.count() as usize + (1 << 16);
        for value in 0..lives.values.len() {
            let made = lives.values[value];
            let Some(last) = lives.uses_of(value).next() else { continue };
            if made.extent.start < made.born {
                return Err(Error::internal(format!("%{value} is read before it is written")));
            }
            if last.kind == UseKind::MoveTo || last.kind == UseKind::Write && made.remade_by != 0 {
                continue;
            }
            if made.remade_by == 2 && is_mostly_read(lives, value) {
                // It was taken out of a loop, where one reload beats two instructions.
                lives.values[value].remade_by = 0;
            }
            if made.extent.end <= lives.points.end(lives.points.block_at(made.born)) {
                self.found.push((value as u32, Segment { start: made.born, end: made.extent.end }));
                continue;
            }
            self.batch.push(value as u32);
            if self.batch.len() == BATCH {
                self.trace(graph, lives)?;
            }
        }
        if !self.batch.is_empty() {
            self.trace(graph, lives)?;
        }
        self.found.reverse();
        lives.segments.group(lives.values.len(), &self.found);
        Ok(())
    }

    /// Finds the segments of the batch, and empties it.
    fn trace(&mut self, graph: &Graph, lives: &mut Lives) -> Result<(), Error> {
        let seeded = (self.budget > 0).then(|| self.seed(lives));
        match seeded.and_then(|blocks| self.spread(graph, blocks)) {
            Some(blocks) => self.collect(lives, blocks)?,
            None => {
                lives.has_rigid_edges = true;
                let life =
                    |value| Segment { start: lives.values[value as usize].born, end: lives.points.count() };
                self.found.extend(self.batch.iter().map(|&value| (value, life(value))));
            }
        }
        self.batch.clear();
        Ok(())
    }

    /// Marks where the values are made and read. Answers the first and the last such block.
    fn seed(&mut self, lives: &Lives) -> (usize, usize) {
        let (points, sets) = (&lives.points, &mut self.sets[..]);
        let (mut first, mut last) = (usize::MAX, 0);
        for (bit, &value) in self.batch.iter().enumerate() {
            let made = &lives.values[value as usize];
            let home = points.block_at(made.born);
            (first, last) = (first.min(home), last.max(points.block_at(made.extent.end - 1)));
            for used in lives.uses_of(value as usize) {
                let block = points.block_at(used.start);
                sets[block].live_in |= 1 << bit;
                sets[block].live_out |= u64::from(used.end == points.end(block)) << bit;
            }
            sets[home].live_in &= !(1 << bit);
            sets[home].made |= 1 << bit;
        }
        (first, last)
    }

    /// Passes what is live back along the edges. Answers the first and the last block that has any, within the budget.
    fn spread(&mut self, graph: &Graph, (mut first, mut last): (usize, usize)) -> Option<(usize, usize)> {
        let sets = &mut self.sets[..];
        // Between these lie the blocks with news. Only what goes round a loop takes another sweep.
        let mut next = (first, last);
        while next.0 <= next.1 {
            let ((mut low, high), mut edges) = (std::mem::replace(&mut next, (usize::MAX, 0)), 0);
            for block in (0..high + 1).rev() {
                if block < low {
                    break;
                }
                let live = sets[block].live_in;
                let sources = if live == 0 { &[] } else { &graph.predecessors[block] };
                for source in sources.iter().map(|&source| source as usize) {
                    let own = &mut sets[source];
                    let news = live & !(own.live_in | own.made);
                    (own.live_in, own.live_out) = (own.live_in | news, own.live_out | live);
                    if source < block {
                        low = if news != 0 { low.min(source) } else { low };
                    } else {
                        last = last.max(source);
                        next = if news != 0 { (next.0.min(source), next.1.max(source)) } else { next };
                    }
                }
                edges += sources.len();
            }
            first = first.min(low);
            self.budget = self.budget.saturating_sub(high + 1 - low + edges);
            if self.budget == 0 {
                return None;
            }
        }
        Some((first, last))
    }

    /// Turns the sets of these blocks into segments, and empties them.
    fn collect(&mut self, lives: &Lives, (first, last): (usize, usize)) -> Result<(), Error> {
        let (batch, count, found) = (&self.batch[..], self.found.len(), &mut self.found);
        // For each value, where its open segment ends, and the last of its uses that is not behind.
        let mut ends: [Point; BATCH] = [0; BATCH];
        let mut next_uses = [0; BATCH];
        next_uses
            .iter_mut()
            .zip(batch)
            .for_each(|(next, &value)| *next = lives.values[value as usize].last_use);
        let mut open = 0;
        for (block, sets) in (first..last + 1).zip(&mut self.sets[first..=last]).rev() {
            let Sets { live_in, live_out, made } = std::mem::take(sets);
            let (start, end) = (lives.points.start(block), lives.points.end(block));
            for bit in bits(open & !live_out) {
                found.push((batch[bit], Segment { start: end, end: ends[bit] }));
            }
            for bit in bits(live_out & !open) {
                ends[bit] = end;
            }
            for bit in bits((live_in | made) & !live_out) {
                ends[bit] = start;
                while let Some(noted) =
                    lives.uses.get(next_uses[bit] as usize).filter(|it| it.used.start >= start)
                {
                    ends[bit] = ends[bit].max(if noted.used.start < end { noted.used.end } else { 0 });
                    next_uses[bit] = noted.earlier;
                }
            }
            for bit in bits(made) {
                found.push((
                    batch[bit],
                    Segment { start: lives.values[batch[bit] as usize].born, end: ends[bit] },
                ));
            }
            open = live_in;
        }
        self.budget = self.budget.saturating_sub(found.len() - count);
        match bits(open).next() {
            Some(bit) => Err(Error::internal(format!("%{} may be read before it is written", batch[bit]))),
            None => Ok(()),
        }
    }
}

/// Whether a value is read far more often than it is made.
fn is_mostly_read(lives: &Lives, value: usize) -> bool {
    let (all, first) =
        lives.uses_of(value).fold((0.0, 0.0), |(all, _), used| (all + used.weight, used.weight));
    all > 5.0 * first
}

#[inline]
fn bits(mut set: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (set != 0).then(|| set.trailing_zeros() as usize % BATCH)?;
        set &= set - 1;
        Some(bit)
    })
}
