//! Which register units are taken at each point. One query answers for a whole class at once.

use super::lives::Segment;
use super::points::Point;
use crate::lists::refill;
use crate::machine::{Class, Units};

/// The points that share a summary.
const CHUNK: usize = 32;

/// The chunks that share a coarser one.
const GROUP: usize = 64;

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
            refill(&mut plane.points, chunks * CHUNK, 0);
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
    pub fn take(&mut self, units: impl Iterator<Item = (usize, u64)>, start: Point, end: Point) {
        for (word, bits) in units {
            self.planes[word].take(bits, start as usize, end as usize);
        }
    }

    #[inline]
    pub fn take_at(&mut self, units: impl Iterator<Item = (usize, u64)>, point: Point) {
        for (word, bits) in units {
            let (plane, point) = (&mut self.planes[word], point as usize);
            plane.points[point] |= bits;
            plane.chunks[point / CHUNK].0 |= bits;
            plane.groups[point / CHUNK / GROUP] |= bits;
        }
    }

    /// Undoes one [`take`](Occupancy::take).
    pub fn release(&mut self, units: impl Iterator<Item = (usize, u64)>, start: Point, end: Point) {
        for (word, bits) in units {
            let plane = &mut self.planes[word];
            for (chunk, points) in chunks(start, end) {
                if points.len() == CHUNK {
                    plane.chunks[chunk].1 &= !bits;
                } else {
                    plane.points[points].iter_mut().for_each(|point| *point &= !bits);
                    plane.chunks[chunk].0 =
                        plane.points[chunk * CHUNK..][..CHUNK].iter().fold(0, |all, point| all | point);
                }
            }
            for group in start as usize / (CHUNK * GROUP)..(end as usize).div_ceil(CHUNK * GROUP) {
                let chunks = plane.chunks[group * GROUP..].iter().take(GROUP);
                plane.groups[group] = chunks.fold(0, |all, chunk| all | chunk.0 | chunk.1);
            }
        }
    }

    /// Adds to `busy` the units of a class that are taken anywhere in `segments`.
    #[inline]
    pub fn add_busy(&self, class: &Class, segments: &[Segment], busy: &mut Units) {
        for &(word, wanted) in &class.words {
            let (plane, busy) = (&self.planes[word], &mut busy.0[word]);
            for segment in segments {
                *busy = plane.add_busy(segment.start, segment.end, *busy | !wanted) & wanted;
                if *busy == wanted {
                    break;
                }
            }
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
        let whole = start.div_ceil(CHUNK)..end / CHUNK;
        if whole.start > whole.end {
            return self.take_in_chunk(units, start, end);
        }
        self.take_in_chunk(units, start, whole.start * CHUNK);
        self.take_in_chunk(units, whole.end * CHUNK, end);
        if !whole.is_empty() {
            self.groups[whole.start / GROUP..whole.end.div_ceil(GROUP)]
                .iter_mut()
                .for_each(|group| *group |= units);
            self.chunks[whole].iter_mut().for_each(|chunk| chunk.1 |= units);
        }
    }

    #[inline]
    fn take_in_chunk(&mut self, units: u64, start: usize, end: usize) {
        if start < end {
            self.points[start..end].iter_mut().for_each(|point| *point |= units);
            self.chunks[start / CHUNK].0 |= units;
            self.groups[start / CHUNK / GROUP] |= units;
        }
    }

    /// `busy`, and what is taken from `start` up to `end`.
    #[inline]
    pub fn add_busy(&self, start: Point, end: Point, mut busy: u64) -> u64 {
        let (start, end) = (start as usize, end as usize);
        let (mut chunk, last) = (start.div_ceil(CHUNK), end / CHUNK);
        if chunk > last {
            return self.add_busy_in_chunk(start, end, busy);
        }
        let head = chunk * CHUNK;
        while chunk < last && busy != u64::MAX {
            if chunk.is_multiple_of(GROUP) && chunk + GROUP <= last {
                (busy, chunk) = (busy | self.groups[chunk / GROUP], chunk + GROUP);
            } else {
                (busy, chunk) = (busy | self.chunks[chunk].0 | self.chunks[chunk].1, chunk + 1);
            }
        }
        self.add_busy_in_chunk(last * CHUNK, end, self.add_busy_in_chunk(start, head, busy))
    }

    #[inline]
    fn add_busy_in_chunk(&self, start: usize, end: usize, busy: u64) -> u64 {
        if start >= end {
            return busy;
        }
        let (somewhere, throughout) = self.chunks[start / CHUNK];
        let busy = busy | throughout;
        if somewhere & !busy == 0 {
            busy
        } else {
            self.points[start..end].iter().fold(busy, |all, point| all | point)
        }
    }
}

/// Each chunk that a range touches, with its points there.
#[inline]
fn chunks(start: Point, end: Point) -> impl Iterator<Item = (usize, std::ops::Range<usize>)> {
    let (start, end) = (start as usize, end as usize);
    (start / CHUNK..end.div_ceil(CHUNK))
        .map(move |chunk| (chunk, start.max(chunk * CHUNK)..end.min((chunk + 1) * CHUNK)))
}
