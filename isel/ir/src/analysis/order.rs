use super::{NONE, refill};
use crate::{Block, Function};

/// A depth-first walk of the blocks that the entry reaches.
#[derive(Clone, Default)]
pub struct Order {
    reverse_post: Vec<Block>,
    /// By block: its place in `reverse_post`.
    rank: Vec<u32>,
    /// The blocks as first met, each with its parent's place in this list.
    pub(super) pre: Vec<(Block, u32)>,
    /// By block: its place in `pre`.
    pub(super) pre_rank: Vec<u32>,
    stack: Vec<(Block, usize)>,
}

impl Order {
    pub fn compute(&mut self, function: &Function) {
        refill(&mut self.rank, function.block_count(), NONE);
        refill(&mut self.pre_rank, function.block_count(), NONE);
        self.reverse_post.clear();
        self.pre.clear();
        self.enter(function, Block::ENTRY, 0);
        // Successors are tried from the last, so that the first comes first in the result.
        while let Some((block, untried)) = self.stack.last_mut() {
            let block = *block;
            if *untried == 0 {
                self.stack.pop();
                self.reverse_post.push(block);
                continue;
            }
            *untried -= 1;
            let next = function.successors(block)[*untried].block;
            if self.pre_rank[next.index()] == NONE {
                self.enter(function, next, self.pre_rank[block.index()]);
            }
        }
        self.reverse_post.reverse();
        for (rank, block) in (0..).zip(&self.reverse_post) {
            self.rank[block.index()] = rank;
        }
    }

    #[inline(always)]
    fn enter(&mut self, function: &Function, block: Block, parent: u32) {
        self.pre_rank[block.index()] = self.pre.len() as u32;
        self.pre.push((block, parent));
        self.stack.push((block, function.successors(block).len()));
    }

    /// The reachable blocks in reverse post-order: each comes after all that dominate it.
    #[inline]
    pub fn blocks(&self) -> &[Block] {
        &self.reverse_post
    }

    /// The place of `block` in [`Order::blocks`].
    #[inline]
    pub fn rank(&self, block: Block) -> Option<u32> {
        Some(self.rank[block.index()]).filter(|&rank| rank != NONE)
    }

    #[inline]
    pub fn is_reachable(&self, block: Block) -> bool {
        self.rank(block).is_some()
    }
}
