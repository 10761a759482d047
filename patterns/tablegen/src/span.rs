//! Places in the source.

use std::ops::Range;

/// A stretch of one file. Only the `Sources` that it came from can tell which.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    // Offsets into all the files laid end to end.
    pub(crate) start: u32,
    pub(crate) end: u32,
}

impl Span {
    /// The part of this span at the given byte offsets from its start.
    pub fn slice(self, bytes: Range<usize>) -> Span {
        let at = |offset: usize| self.start + offset.min((self.end - self.start) as usize) as u32;
        Span { start: at(bytes.start), end: at(bytes.end.max(bytes.start)) }
    }

    /// The smallest span that covers both.
    pub fn to(self, other: Span) -> Span {
        Span { start: self.start.min(other.start), end: self.end.max(other.end) }
    }

    /// Whether all of `other` lies in this span.
    pub fn contains(self, other: Span) -> bool {
        self.start <= other.start && other.end <= self.end
    }
}
