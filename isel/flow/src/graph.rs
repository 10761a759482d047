/// A block's id. Ids count up from the entry's, which is 0.
pub trait Node: Copy + Eq {
    fn index(self) -> usize;
    fn from_index(index: usize) -> Self;
}

impl Node for usize {
    #[inline]
    fn index(self) -> usize {
        self
    }

    #[inline]
    fn from_index(index: usize) -> usize {
        index
    }
}

/// A control-flow graph. An edge may be repeated.
pub trait Graph {
    type Block: Node;

    /// At least one.
    fn block_count(&self) -> usize;
    fn successors(&self, block: Self::Block) -> impl DoubleEndedIterator<Item = Self::Block>;
    fn predecessors(&self, block: Self::Block) -> impl Iterator<Item = Self::Block>;
}
