//! Which register units are taken at each point. One query answers for a whole class at once.

use super::lives::Segment;
use super::points::Point;
use crate::lists::refill;
use crate::machine::{Class, Units};

/// The points that share a summary.
pub(super) const CHUNK: usize = 32;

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
            let plane = &mut self.planes[word];
            for (chunk, points) in chunks(start, end) {
                plane.groups[chunk / GROUP] |= bits;
                if points.len() == CHUNK {
                    plane.chunks[chunk].1 |= bits;
                } else {
                    plane.chunks[chunk].0 |= bits;
                    plane.points[points].iter_mut().for_each(|point| *point |= bits);
                }
            }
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
            *word = plane.add_busy(point, point + 1, 0);
        }
        units
    }
}

impl Plane {
    /// `busy`, and what is taken from `start` up to `end`.
    #[inline]
    pub fn add_busy(&self, start: Point, end: Point, mut busy: u64) -> u64 {
        let (mut start, end) = (start as usize, end as usize);
        while start < end && busy != u64::MAX {
            if start.is_multiple_of(CHUNK * GROUP) && start + CHUNK * GROUP <= end {
                busy |= self.groups[start / (CHUNK * GROUP)];
                start += CHUNK * GROUP;
                continue;
            }
            let (somewhere, throughout) = self.chunks[start / CHUNK];
            let stop = end.min((start / CHUNK + 1) * CHUNK);
            busy |= throughout;
            if stop - start == CHUNK {
                busy |= somewhere;
            } else if somewhere & !busy != 0 {
                busy = self.points[start..stop].iter().fold(busy, |all, point| all | point);
            }
            start = stop;
        }
        busy
    }
}

/// Each chunk that a range touches, with its points there.
#[inline]
pub(super) fn chunks(start: Point, end: Point) -> impl Iterator<Item = (usize, std::ops::Range<usize>)> {
    let (start, end) = (start as usize, end as usize);
    (start / CHUNK..end.div_ceil(CHUNK))
        .map(move |chunk| (chunk, start.max(chunk * CHUNK)..end.min((chunk + 1) * CHUNK)))
}
