use crate::{Block, ClassId, Code};
use std::ops::Range;

/// What receives the instructions that selection chooses: a function whose registers are virtual.
pub trait Sink {
    /// The instructions of all blocks. New ones go at the end.
    fn code(&mut self) -> &mut Code;

    /// The class of each virtual register. A new register is a new entry.
    fn classes(&mut self) -> &mut Vec<ClassId>;

    /// One more than the greatest number of a block.
    fn block_count(&self) -> usize;

    /// The places of a block's instructions in [`Code::insts`].
    fn block_places(&mut self, block: Block) -> &mut Range<u32>;
}
