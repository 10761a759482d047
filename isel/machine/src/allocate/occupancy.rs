//! Which register units are taken at each point. One query answers for a whole class at once.

use super::lives::Segment;
use super::points::Point;
use crate::lists::refill;
use crate::machine::{Class, Units};

/// The points that share a summary.
const CHUNK: usize = 32;

/// The chunks that share a coarser one.
const GROUP: usize = 64;

/// The points that are read or written at once. Most lives are no longer, so they take no loop to mispredict.
const WINDOW: usize = 8;

/// For each length, a mask of so many first points of a window.
static FIRST: [[u64; WINDOW]; WINDOW + 1] = {
    let (mut masks, mut length) = ([[0; WINDOW]; WINDOW + 1], 0);
    while length < WINDOW {
        masks[length + 1] = masks[length];
        masks[length + 1][length] = u64::MAX;
        length += 1;
    }
    masks
};

#[derive(Default)]
pub(super) struct Occupancy {
    planes: Vec<Plane>,
}

/// Sixty-four units.
#[derive(Default)]
pub(super) struct Plane {
    points: Vec<u64>,
    /// For each chunk, what is taken at some of its `points`, and what is taken throughout without being marked there.
    chunks: Vec<(u64, u64)>,
    /// For each group of chunks, what is taken anywhere in it.
    groups: Vec<u64>,
}

impl Occupancy {
    pub fn reset(&mut self, words: usize, points: Point) {
        self.planes.resize_with(words, Plane::default);
        let chunks = points as usize / CHUNK + 1;
        for plane in &mut self.planes {
            refill(&mut plane.points, chunks * CHUNK + WINDOW, 0);
            refill(&mut plane.chunks, chunks, (0, 0));
            refill(&mut plane.groups, chunks / GROUP + 1, 0);
        }
    }

    pub fn copy(&mut self, other: &Occupancy) {
        self.planes.resize_with(other.planes.len(), Plane::default);
        for (plane, other) in self.planes.iter_mut().zip(&other.planes) {
            plane.points.clone_from(&other.points);
            plane.chunks.clone_from(&other.chunks);
            plane.groups.clone_from(&other.groups);
        }
    }

    #[inline]
    pub fn plane(&self, word: usize) -> &Plane {
        &self.planes[word]
    }

    #[inline]
    pub fn take(&mut self, units: impl Iterator<Item = (usize, u64)>, segments: &[Segment]) {
        for (word, bits) in units {
            let plane = &mut self.planes[word];
            segments
                .iter()
                .for_each(|segment| plane.take(bits, segment.start as usize, segment.end as usize));
        }
    }

    #[inline(always)]
    pub fn take_at(&mut self, units: impl Iterator<Item = (usize, u64)>, point: Point) {
        for (word, bits) in units {
            let (plane, point) = (&mut self.planes[word], point as usize);
            plane.points[point] |= bits;
            plane.chunks[point / CHUNK].0 |= bits;
            plane.groups[point / CHUNK / GROUP] |= bits;
        }
    }

    /// Undoes one [`take`](Occupancy::take).
    pub fn release(&mut self, units: impl Iterator<Item = (usize, u64)>, segments: &[Segment]) {
        for (word, bits) in units {
            let plane = &mut self.planes[word];
            for (chunk, points) in segments.iter().flat_map(|segment| chunks(segment.start, segment.end)) {
                if points.len() == CHUNK {
                    plane.chunks[chunk].1 &= !bits;
                } else {
                    plane.points[points].iter_mut().for_each(|point| *point &= !bits);
                    plane.chunks[chunk].0 =
                        plane.points[chunk * CHUNK..][..CHUNK].iter().fold(0, |all, point| all | point);
                }
            }
            let mut fresh = 0;
            for segment in segments {
                let first = fresh.max(segment.start as usize / (CHUNK * GROUP));
                fresh = (segment.end as usize).div_ceil(CHUNK * GROUP);
                for group in first..fresh {
                    let chunks = plane.chunks[group * GROUP..].iter().take(GROUP);
                    plane.groups[group] = chunks.fold(0, |all, chunk| all | chunk.0 | chunk.1);
                }
            }
        }
    }

    /// Adds to `busy` the units of a class that are taken anywhere in `segments`.
    #[inline]
    pub fn add_busy(&self, class: &Class, segments: &[Segment], busy: &mut Units) {
        for &(word, wanted) in &class.words {
            busy.0[word] = self.planes[word].busy_in(segments, busy.0[word] | !wanted) & wanted;
        }
    }

    pub fn at(&self, point: Point) -> Units {
        let mut units = Units::default();
        for (word, plane) in units.0.iter_mut().zip(&self.planes) {
            *word = plane.at(point);
        }
        units
    }
}

impl Plane {
    #[inline]
    pub fn at(&self, point: Point) -> u64 {
        self.points[point as usize] | self.chunks[point as usize / CHUNK].1
    }

    #[inline]
    fn take(&mut self, units: u64, start: usize, end: usize) {
        if end - start < CHUNK {
            return self.take_points(units, start, end);
        }
        let whole = start.div_ceil(CHUNK)..end / CHUNK;
        self.take_points(units, start, whole.start * CHUNK);
        self.take_points(units, whole.end * CHUNK, end);
        if !whole.is_empty() {
            self.groups[whole.start / GROUP..whole.end.div_ceil(GROUP)]
                .iter_mut()
                .for_each(|group| *group |= units);
            self.chunks[whole].iter_mut().for_each(|chunk| chunk.1 |= units);
        }
    }

    /// Takes fewer points than a chunk has.
    #[inline(always)]
    fn take_points(&mut self, units: u64, start: usize, end: usize) {
        if start >= end {
            return;
        }
        for chunk in [start / CHUNK, (end - 1) / CHUNK] {
            self.chunks[chunk].0 |= units;
            self.groups[chunk / GROUP] |= units;
        }
        let mut at = start;
        while at < end {
            let window = self.points[at..at + WINDOW].iter_mut().zip(&FIRST[(end - at).min(WINDOW)]);
            window.for_each(|(point, mask)| *point |= units & mask);
            at += WINDOW;
        }
    }

    /// `busy`, and what is taken in any of `segments`.
    #[inline(always)]
    pub fn busy_in(&self, segments: &[Segment], mut busy: u64) -> u64 {
        for segment in segments {
            busy = self.add_busy(segment.start, segment.end, busy);
            if busy == u64::MAX {
                break;
            }
        }
        busy
    }

    /// `busy`, and what is taken from `start` up to `end`.
    #[inline]
    pub fn add_busy(&self, start: Point, end: Point, busy: u64) -> u64 {
        let (start, end) = (start as usize, end as usize);
        if end < start + CHUNK {
            self.add_points(start, end, busy)
        } else {
            self.add_chunks(start, end, busy)
        }
    }

    #[inline(never)]
    fn add_chunks(&self, start: usize, end: usize, mut busy: u64) -> u64 {
        let (mut chunk, last) = (start.div_ceil(CHUNK), end / CHUNK);
        let head = chunk * CHUNK;
        while chunk < last && busy != u64::MAX {
            if chunk.is_multiple_of(GROUP) && chunk + GROUP <= last {
                (busy, chunk) = (busy | self.groups[chunk / GROUP], chunk + GROUP);
            } else {
                (busy, chunk) = (busy | self.chunks[chunk].0 | self.chunks[chunk].1, chunk + 1);
            }
        }
        self.add_points(last * CHUNK, end, self.add_points(start, head, busy))
    }

    /// Looks at fewer points than a chunk has.
    #[inline(always)]
    fn add_points(&self, start: usize, end: usize, mut busy: u64) -> u64 {
        if start >= end {
            return busy;
        }
        let (first, last) = (self.chunks[start / CHUNK], self.chunks[(end - 1) / CHUNK]);
        busy |= first.1 | last.1;
        let mut at = start;
        while at < end && (first.0 | last.0) & !busy != 0 {
            let window = self.points[at..at + WINDOW].iter().zip(&FIRST[(end - at).min(WINDOW)]);
            busy |= window.fold(0, |all, (point, mask)| all | point & mask);
            at += WINDOW;
        }
        busy
    }
}

/// Each chunk that a range touches, with its points there.
#[inline]
fn chunks(start: Point, end: Point) -> impl Iterator<Item = (usize, std::ops::Range<usize>)> {
    let (start, end) = (start as usize, end as usize);
    (start / CHUNK..end.div_ceil(CHUNK))
        .map(move |chunk| (chunk, start.max(chunk * CHUNK)..end.min((chunk + 1) * CHUNK)))
}
