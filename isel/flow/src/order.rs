use crate::NONE;
use crate::graph::{Graph, Node};

/// A depth-first walk of the blocks that the entry reaches.
pub struct Order<B> {
    reverse_post: Vec<B>,
    /// By block: its place in `reverse_post`.
    rank: Vec<u32>,
    /// The blocks as first met, each with its parent's place in this list.
    pub(crate) pre: Vec<(B, u32)>,
    /// By block: its place in `pre`.
    pub(crate) pre_rank: Vec<u32>,
    has_cycles: bool,
}

impl<B: Node> Order<B> {
    pub(crate) fn of(graph: &impl Graph<Block = B>) -> Self {
        let count = graph.block_count();
        let (mut rank, mut pre_rank) = (vec![NONE; count], vec![NONE; count]);
        let (mut post, mut pre) = (Vec::with_capacity(count), Vec::with_capacity(count));
        let (mut stack, mut has_cycles) = (Vec::with_capacity(count), false);
        pre_rank[0] = 0;
        let entry = B::from_index(0);
        pre.push((entry, 0));
        let (mut block, mut untried) = (entry, graph.successors(entry));
        loop {
            // Successors are tried from the last, so that the first comes first in the result.
            if let Some(target) = untried.next_back() {
                if pre_rank[target.index()] == NONE {
                    pre_rank[target.index()] = pre.len() as u32;
                    pre.push((target, pre_rank[block.index()]));
                    stack.push((block, untried));
                    (block, untried) = (target, graph.successors(target));
                } else {
                    has_cycles |= rank[target.index()] == NONE;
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
    pub fn blocks(&self) -> &[B] {
        &self.reverse_post
    }

    /// The place of `block` in [`Order::blocks`].
    #[inline]
    pub fn rank(&self, block: B) -> Option<u32> {
        Some(self.rank[block.index()]).filter(|&rank| rank != NONE)
    }

    #[inline]
    pub fn is_reachable(&self, block: B) -> bool {
        self.rank(block).is_some()
    }
}
