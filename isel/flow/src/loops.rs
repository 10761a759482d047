use crate::graph::{Graph, Node};
use crate::{Dominators, Order};

/// The nest of natural loops, each known by its header. A cycle with two entries is no loop.
#[derive(Default)]
pub struct Loops<B> {
    /// By block.
    places: Vec<Place<B>>,
    headers: Vec<B>,
    is_reducible: bool,
}

#[derive(Clone, Copy)]
struct Place<B> {
    is_header: bool,
    /// The header of the innermost loop around the block, not counting one that it heads.
    outer: Option<B>,
    /// A short cut towards the outermost loop found so far.
    outermost: Option<B>,
    depth: u32,
}

impl<B: Node> Loops<B> {
    pub(crate) fn of(graph: &impl Graph<Block = B>, order: &Order<B>, dominators: &Dominators<B>) -> Self {
        let outside = Place { is_header: false, outer: None, outermost: None, depth: 0 };
        let mut loops =
            Loops { places: vec![outside; graph.block_count()], headers: Vec::new(), is_reducible: true };
        if order.has_cycles() {
            loops.find(graph, order, dominators);
        }
        loops
    }

    fn find(&mut self, graph: &impl Graph<Block = B>, order: &Order<B>, dominators: &Dominators<B>) {
        let mut pending = Vec::new();
        let predecessors = |block| graph.predecessors(block).filter(|&from| order.is_reachable(from));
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
            self.headers.extend(self.places[header.index()].is_header.then_some(header));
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

    fn outermost(&mut self, mut block: B) -> B {
        while let Some(above) = self.places[block.index()].outermost {
            let further = self.places[above.index()].outermost.unwrap_or(above);
            self.places[block.index()].outermost = Some(further);
            block = further;
        }
        block
    }

    /// How many loops `block` is in.
    #[inline]
    pub fn depth(&self, block: B) -> u32 {
        self.places[block.index()].depth
    }

    /// The header of the innermost loop that `block` is in; a header's is itself.
    #[inline]
    pub fn header(&self, block: B) -> Option<B> {
        let place = self.places[block.index()];
        if place.is_header { Some(block) } else { place.outer }
    }

    /// The header of the loop around the one that `header` heads.
    #[inline]
    pub fn outer(&self, header: B) -> Option<B> {
        self.places[header.index()].outer
    }

    /// The header of each loop. Inner loops come before those around them.
    pub fn headers(&self) -> &[B] {
        &self.headers
    }

    /// The headers of the loops around `block`, from the inside out. So that deep nests stay cheap, only the first dozen.
    pub fn around(&self, block: B) -> impl Iterator<Item = B> {
        std::iter::successors(self.header(block), |&header| self.outer(header)).take(12)
    }

    /// Whether `header` is among those [around](Loops::around) `block`.
    pub fn contains(&self, header: B, block: B) -> bool {
        self.around(block).any(|around| around == header)
    }

    /// Whether every cycle is entered through its header alone.
    pub fn is_reducible(&self) -> bool {
        self.is_reducible
    }
}
