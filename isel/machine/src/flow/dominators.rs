//! The dominator tree, by Cooper, Harvey and Kennedy's iteration.

use super::Graph;
use crate::lists::{NONE, refill};

#[derive(Default)]
pub(crate) struct Dominators {
    parent: Vec<u32>,
    /// Each block's place in a preorder walk of the tree, and the size of its subtree.
    subtree: Vec<(u32, u32)>,
}

impl Dominators {
    pub fn build(&mut self, graph: &Graph) {
        refill(&mut self.parent, graph.len(), NONE);
        self.parent[0] = 0;
        self.improve(graph);
        self.number();
        // One pass is enough unless some loop has a second way in.
        let is_reducible = (0..graph.len()).all(|block| {
            let sources = graph.predecessors[block].iter().map(|&source| source as usize);
            sources.filter(|&source| source > block).all(|source| self.dominates(block, source))
        });
        if !is_reducible {
            while self.improve(graph) {}
            self.number();
        }
    }

    /// Answers whether any block's parent changed.
    fn improve(&mut self, graph: &Graph) -> bool {
        let mut changed = false;
        for block in 1..graph.len() {
            // Latest first: a long chain of blocks that all branch here is then climbed once.
            let sources = graph.predecessors[block].iter().rev().copied();
            let known = sources.filter(|&source| self.parent[source as usize] != NONE);
            let parent = known.reduce(|a, b| self.climb(a, b)).unwrap_or(0);
            changed |= std::mem::replace(&mut self.parent[block], parent) != parent;
        }
        changed
    }

    fn number(&mut self) {
        let count = self.parent.len();
        refill(&mut self.subtree, count, (0, 1));
        for block in (1..count).rev() {
            let parent = self.parent(block);
            self.subtree[block].0 = self.subtree[parent].1;
            self.subtree[parent].1 += self.subtree[block].1;
        }
        for block in 1..count {
            self.subtree[block].0 += self.subtree[self.parent[block] as usize].0;
        }
    }

    fn climb(&self, mut a: u32, mut b: u32) -> u32 {
        while a != b {
            if a > b {
                a = self.parent[a as usize];
            } else {
                b = self.parent[b as usize];
            }
        }
        a
    }

    /// The immediate dominator; the entry's is itself.
    #[inline]
    pub fn parent(&self, block: usize) -> usize {
        self.parent[block] as usize
    }

    #[inline]
    pub fn dominates(&self, above: usize, below: usize) -> bool {
        let (first, size) = self.subtree[above];
        self.subtree[below].0.wrapping_sub(first) < size
    }

    /// A block that dominates both: the nearest, unless that is far above them.
    pub fn common(&self, a: usize, b: usize) -> usize {
        let ancestors = std::iter::successors(Some(a.min(b)), |&block| Some(self.parent(block)));
        ancestors.take(32).find(|&above| self.dominates(above, a.max(b))).unwrap_or(0)
    }
}
