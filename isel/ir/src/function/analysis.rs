//! Facts about the graph of blocks.

use super::{Block, Function};
use patsel_flow::{Graph, Node};

/// The order, dominators and loops of a function's blocks. [`Function::flow`] gives them.
pub type Flow = patsel_flow::Flow<Block>;
pub type Loops = patsel_flow::Loops<Block>;

impl Node for Block {
    #[inline]
    fn index(self) -> usize {
        Block::index(self)
    }

    #[inline]
    fn from_index(index: usize) -> Block {
        Block::from_index(index)
    }
}

impl Graph for Function {
    type Block = Block;

    fn block_count(&self) -> usize {
        Function::block_count(self)
    }

    fn successors(&self, block: Block) -> impl DoubleEndedIterator<Item = Block> {
        Function::successors(self, block).iter().map(|edge| edge.block)
    }

    fn predecessors(&self, block: Block) -> impl Iterator<Item = Block> {
        Function::predecessors(self, block).iter().map(|edge| edge.block)
    }
}
