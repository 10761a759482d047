use super::{Dominators, Order};
use crate::{Block, Function};

/// The nest of natural loops, each known by its header. A cycle with two entries is no loop.
pub struct Loops {
    /// By block.
    places: Vec<Place>,
    is_reducible: bool,
}

#[derive(Clone, Copy, Default)]
struct Place {
    is_header: bool,
    /// The header of the innermost loop around the block, not counting one that it heads.
    outer: Option<Block>,
    /// A short cut towards the outermost loop found so far.
    outermost: Option<Block>,
    depth: u32,
}

impl Loops {
    pub(super) fn of(function: &Function, order: &Order, dominators: &Dominators) -> Loops {
        let mut loops = Loops { places: vec![Place::default(); function.block_count()], is_reducible: true };
        if order.has_cycles() {
            loops.find(function, order, dominators);
        }
        loops
    }

    fn find(&mut self, function: &Function, order: &Order, dominators: &Dominators) {
        let mut pending = Vec::new();
        let predecessors = |block| {
            function
                .predecessors(block)
                .iter()
                .map(|edge| edge.block)
                .filter(|&from| order.is_reachable(from))
        };
        // Inner loops first; each then stands in for all its blocks.
        for &header in order.blocks().iter().rev() {
            for latch in predecessors(header).filter(|&from| order.rank(from) >= order.rank(header)) {
                if dominators.dominates(header, latch) {
                    self.places[header.index()].is_header = true;
                    pending.push(latch);
                } else {
                    self.is_reducible = false;
                }
            }
            while let Some(block) = pending.pop() {
                let block = self.outermost(block);
                if block != header {
                    let place = &mut self.places[block.index()];
                    (place.outer, place.outermost) = (Some(header), Some(header));
                    pending.extend(predecessors(block));
                }
            }
        }
        for &block in order.blocks() {
            let Place { outer, is_header, .. } = self.places[block.index()];
            self.places[block.index()].depth =
                outer.map_or(0, |outer| self.depth(outer)) + u32::from(is_header);
        }
    }

    fn outermost(&mut self, mut block: Block) -> Block {
        while let Some(above) = self.places[block.index()].outermost {
            let further = self.places[above.index()].outermost.unwrap_or(above);
            self.places[block.index()].outermost = Some(further);
            block = further;
        }
        block
    }

    /// How many loops `block` is in.
    #[inline]
    pub fn depth(&self, block: Block) -> u32 {
        self.places[block.index()].depth
    }

    /// The header of the innermost loop that `block` is in; a header's is itself.
    #[inline]
    pub fn header(&self, block: Block) -> Option<Block> {
        let place = self.places[block.index()];
        if place.is_header { Some(block) } else { place.outer }
    }

    /// The header of the loop around the one that `header` heads.
    #[inline]
    pub fn outer(&self, header: Block) -> Option<Block> {
        self.places[header.index()].outer
    }

    /// Whether every cycle is entered through its header alone.
    pub fn is_reducible(&self) -> bool {
        self.is_reducible
    }
}
