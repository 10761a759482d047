use patsel_code::{Block, ClassId, Code, Sink};
use std::ops::Range;

/// The plainest [`Sink`]. [`Selection::select`](crate::Selection::select) keeps instructions in one until they are final.
#[derive(Debug, Default)]
pub struct Buffer {
    pub(crate) code: Code,
    pub(crate) classes: Vec<ClassId>,
    pub(crate) blocks: Vec<Range<u32>>,
}

impl Sink for Buffer {
    #[inline]
    fn code(&mut self) -> &mut Code {
        &mut self.code
    }

    #[inline]
    fn classes(&mut self) -> &mut Vec<ClassId> {
        &mut self.classes
    }

    fn block_count(&self) -> usize {
        self.blocks.len()
    }

    fn block_places(&mut self, block: Block) -> &mut Range<u32> {
        self.blocks.resize(self.blocks.len().max(block.index() + 1), 0..0);
        &mut self.blocks[block.index()]
    }
}
