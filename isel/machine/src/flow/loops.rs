//! Natural loops, each known by its header.

use super::{Dominators, Graph};
use crate::lists::{NONE, Partition, refill};

#[derive(Default)]
pub(crate) struct Loops {
    /// Inner loops come before those around them.
    pub headers: Vec<u32>,
    innermost: Vec<u32>,
    /// For a header, the loop around its own.
    outer: Vec<u32>,
    merged: Partition,
}

impl Loops {
    pub fn build(&mut self, graph: &Graph, dominators: &Dominators) {
        self.headers.clear();
        refill(&mut self.innermost, graph.len(), NONE);
        refill(&mut self.outer, graph.len(), NONE);
        self.merged.reset(graph.len());
        let mut work = Vec::new();
        for header in (0..graph.len() as u32).rev() {
            let sources = graph.predecessors[header as usize].iter();
            work.extend(
                sources
                    .filter(|&&from| from >= header && dominators.dominates(header as usize, from as usize)),
            );
            if work.is_empty() {
                continue;
            }
            self.headers.push(header);
            self.innermost[header as usize] = header;
            while let Some(block) = work.pop() {
                let block = self.merged.find(block);
                if block == header {
                    continue;
                }
                let is_header = self.innermost[block as usize] == block;
                (if is_header { &mut self.outer } else { &mut self.innermost })[block as usize] = header;
                self.merged.join(header, block);
                work.extend(&graph.predecessors[block as usize]);
            }
        }
    }

    #[inline]
    pub fn innermost(&self, block: usize) -> Option<usize> {
        Some(self.innermost[block]).filter(|&header| header != NONE).map(|header| header as usize)
    }

    /// The loops around a block, from the inside out. So that deep nests stay cheap, only the first dozen.
    #[inline]
    pub fn around(&self, block: usize) -> impl Iterator<Item = usize> {
        let outer = |&header: &usize| {
            Some(self.outer[header]).filter(|&outer| outer != NONE).map(|outer| outer as usize)
        };
        std::iter::successors(self.innermost(block), outer).take(12)
    }

    pub fn contains(&self, header: usize, block: usize) -> bool {
        self.around(block).any(|around| around == header)
    }
}
