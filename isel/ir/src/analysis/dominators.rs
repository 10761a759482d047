use super::{NONE, Order, refill};
use crate::{Block, Function};

/// The dominator tree, by Lengauer and Tarjan's algorithm with path compression.
#[derive(Clone, Default)]
pub struct Dominators {
    /// By block.
    tree: Vec<Place>,
    /// By place in the walk's pre-order, as are all the numbers in it.
    vertices: Vec<Vertex>,
    path: Vec<u32>,
}

/// A block dominates those whose `start` lies in its own `start..start + size`.
#[derive(Clone, Copy)]
struct Place {
    parent: Option<Block>,
    start: u32,
    size: u32,
}

#[derive(Clone, Copy)]
struct Vertex {
    semi: u32,
    dominator: u32,
    /// In the forest of finished vertices.
    ancestor: u32,
    /// The vertex with the least `semi` on the way to `ancestor`.
    least: u32,
    /// The first of the vertices whose semidominator this is, and the next of the list that this is in.
    bucket: u32,
    next_in_bucket: u32,
    /// How much of its range in the tree is given out.
    used: u32,
}

impl Dominators {
    pub fn compute(&mut self, function: &Function, order: &Order) {
        self.find_dominators(function, order);
        refill(&mut self.tree, function.block_count(), Place { parent: None, start: NONE, size: 1 });
        let block = |vertex: u32| order.pre[vertex as usize].0;
        let count = order.pre.len() as u32;
        for vertex in (1..count).rev() {
            let parent = block(self.at(vertex).dominator);
            self.tree[block(vertex).index()].parent = Some(parent);
            self.tree[parent.index()].size += self.tree[block(vertex).index()].size;
        }
        self.tree[Block::ENTRY.index()].start = 0;
        for vertex in 1..count {
            let parent = self.at(vertex).dominator;
            let start = self.tree[block(parent).index()].start + self.at(parent).used;
            self.tree[block(vertex).index()].start = start;
            self.at(parent).used += self.tree[block(vertex).index()].size;
        }
    }

    fn find_dominators(&mut self, function: &Function, order: &Order) {
        let count = order.pre.len() as u32;
        self.vertices.clear();
        self.vertices.extend((0..count).map(|own| Vertex {
            semi: own,
            dominator: 0,
            ancestor: NONE,
            least: own,
            bucket: NONE,
            next_in_bucket: NONE,
            used: 1,
        }));
        for vertex in (1..count).rev() {
            let (block, parent) = order.pre[vertex as usize];
            let mut semi = parent;
            for edge in function.predecessors(block) {
                let from = order.pre_rank[edge.block.index()];
                if from <= vertex {
                    semi = semi.min(from);
                } else if from != NONE {
                    let least = self.least_above(from);
                    semi = semi.min(self.at(least).semi);
                }
            }
            // Where the parent is the semidominator, as it mostly is, it is the dominator too.
            let next_in_bucket =
                if semi == parent { NONE } else { std::mem::replace(&mut self.at(semi).bucket, vertex) };
            *self.at(vertex) =
                Vertex { semi, dominator: parent, next_in_bucket, ancestor: parent, ..*self.at(vertex) };
            let mut waiting = std::mem::replace(&mut self.at(parent).bucket, NONE);
            while waiting != NONE {
                let least = self.least_above(waiting);
                self.at(waiting).dominator = if self.at(least).semi < parent { least } else { parent };
                waiting = self.at(waiting).next_in_bucket;
            }
        }
        for vertex in 1..count {
            let Vertex { semi, dominator, .. } = *self.at(vertex);
            if dominator != semi {
                self.at(vertex).dominator = self.at(dominator).dominator;
            }
        }
    }

    fn at(&mut self, vertex: u32) -> &mut Vertex {
        &mut self.vertices[vertex as usize]
    }

    /// The vertex with the least semidominator between `vertex` and the root of its finished tree.
    fn least_above(&mut self, vertex: u32) -> u32 {
        let mut top = vertex;
        loop {
            let ancestor = self.at(top).ancestor;
            if ancestor == NONE || self.at(ancestor).ancestor == NONE {
                break;
            }
            self.path.push(top);
            top = ancestor;
        }
        while let Some(below) = self.path.pop() {
            let (Vertex { ancestor, least, .. }, own) = (*self.at(top), self.at(below).least);
            if self.at(least).semi < self.at(own).semi {
                self.at(below).least = least;
            }
            self.at(below).ancestor = ancestor;
            top = below;
        }
        self.at(vertex).least
    }

    /// The immediate dominator; `None` for the entry and for unreachable blocks.
    #[inline]
    pub fn parent(&self, block: Block) -> Option<Block> {
        self.tree[block.index()].parent
    }

    /// Whether every path to the reachable block `block` passes `dominator`. A block dominates itself.
    #[inline]
    pub fn dominates(&self, dominator: Block, block: Block) -> bool {
        let (outer, inner) = (self.tree[dominator.index()], self.tree[block.index()]);
        inner.start >= outer.start && inner.start - outer.start < outer.size
    }
}
