use super::NONE;
use crate::{Block, Function};

/// A depth-first walk of the blocks that the entry reaches.
pub struct Order {
    reverse_post: Vec<Block>,
    /// By block: its place in `reverse_post`.
    rank: Vec<u32>,
    /// The blocks as first met, each with its parent's place in this list.
    pub(super) pre: Vec<(Block, u32)>,
    /// By block: its place in `pre`.
    pub(super) pre_rank: Vec<u32>,
    has_cycles: bool,
}

impl Order {
    pub(super) fn of(function: &Function) -> Order {
        let count = function.block_count();
        let (mut rank, mut pre_rank) = (vec![NONE; count], vec![NONE; count]);
        let (mut post, mut pre) = (Vec::with_capacity(count), Vec::with_capacity(count));
        let (mut stack, mut has_cycles) = (Vec::with_capacity(count), false);
        pre_rank[Block::ENTRY.index()] = 0;
        pre.push((Block::ENTRY, 0));
        let (mut block, mut untried) = (Block::ENTRY, function.successors(Block::ENTRY));
        loop {
            // Successors are tried from the last, so that the first comes first in the result.
            if let Some(edge) = untried.split_off_last() {
                if pre_rank[edge.block.index()] == NONE {
                    pre_rank[edge.block.index()] = pre.len() as u32;
                    pre.push((edge.block, pre_rank[block.index()]));
                    stack.push((block, untried));
                    (block, untried) = (edge.block, function.successors(edge.block));
                } else {
                    has_cycles |= rank[edge.block.index()] == NONE;
                }
            } else {
                rank[block.index()] = 0;
                post.push(block);
                let Some(above) = stack.pop() else { break };
                (block, untried) = above;
            }
        }
        post.reverse();
        for (place, block) in (0..).zip(&post) {
            rank[block.index()] = place;
        }
        Order { reverse_post: post, rank, pre, pre_rank, has_cycles }
    }

    #[inline]
    pub fn has_cycles(&self) -> bool {
        self.has_cycles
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
