use crate::graph::{Graph, Node};
use crate::{NONE, Order};

/// Keeps a question about a very deep tree cheap.
const FURTHEST_CLIMB: usize = 32;

/// The dominator tree, by Lengauer and Tarjan's algorithm with path compression.
#[derive(Default)]
pub struct Dominators<B> {
    /// By block.
    tree: Vec<Place<B>>,
}

/// A block dominates those whose `start` lies in its own `start..start + size`.
#[derive(Clone, Copy)]
struct Place<B> {
    parent: Option<B>,
    start: u32,
    size: u32,
}

/// Its numbers are places in the walk's pre-order.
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
    /// The size of its subtree, and where that starts in its dominator's.
    size: u32,
    start: u32,
}

impl<B: Node> Dominators<B> {
    pub(crate) fn of(graph: &impl Graph<Block = B>, order: &Order<B>) -> Self {
        let vertices = &mut find_dominators(graph, order)[..];
        for vertex in (1..vertices.len()).rev() {
            let Vertex { dominator, size, .. } = vertices[vertex];
            vertices[vertex].start = vertices[dominator as usize].size;
            vertices[dominator as usize].size += size;
        }
        let mut tree = vec![Place { parent: None, start: NONE, size: 1 }; graph.block_count()];
        tree[0] = Place { parent: None, start: 0, size: vertices[0].size };
        for (vertex, &(block, _)) in vertices.iter().zip(&order.pre).skip(1) {
            let parent = order.pre[vertex.dominator as usize].0;
            let start = tree[parent.index()].start + vertex.start;
            tree[block.index()] = Place { parent: Some(parent), start, size: vertex.size };
        }
        Dominators { tree }
    }

    /// The immediate dominator; `None` for the entry and for unreachable blocks.
    #[inline]
    pub fn parent(&self, block: B) -> Option<B> {
        self.tree[block.index()].parent
    }

    /// Whether every path to the reachable block `block` passes `dominator`. A block dominates itself.
    #[inline]
    pub fn dominates(&self, dominator: B, block: B) -> bool {
        let (outer, inner) = (self.tree[dominator.index()], self.tree[block.index()]);
        inner.start >= outer.start && inner.start - outer.start < outer.size
    }

    /// A block that dominates two reachable ones: the nearest, or the entry if that is far above `first`.
    pub fn common(&self, first: B, second: B) -> B {
        let ancestors = std::iter::successors(Some(first), |&block| self.parent(block));
        ancestors
            .take(FURTHEST_CLIMB)
            .find(|&above| self.dominates(above, second))
            .unwrap_or(B::from_index(0))
    }
}

fn find_dominators<B: Node>(graph: &impl Graph<Block = B>, order: &Order<B>) -> Vec<Vertex> {
    let unfinished = |(own, &(_, parent))| Vertex {
        semi: own,
        dominator: parent,
        ancestor: NONE,
        least: own,
        bucket: NONE,
        next_in_bucket: NONE,
        size: 1,
        start: 0,
    };
    let mut vertices: Vec<Vertex> = (0..order.pre.len() as u32).zip(&order.pre).map(unfinished).collect();
    let mut path = Vec::new();
    for (vertex, &(block, parent)) in order.pre.iter().enumerate().skip(1).rev() {
        let mut semi = parent;
        for source in graph.predecessors(block) {
            let from = order.pre_rank[source.index()];
            if from as usize <= vertex {
                semi = semi.min(from);
            } else if from != NONE {
                let least = least_above(&mut vertices, from, &mut path);
                semi = semi.min(vertices[least as usize].semi);
            }
        }
        (vertices[vertex].semi, vertices[vertex].ancestor) = (semi, parent);
        // Where the parent is the semidominator, as it mostly is, it is the dominator too.
        if semi != parent {
            vertices[vertex].next_in_bucket =
                std::mem::replace(&mut vertices[semi as usize].bucket, vertex as u32);
        }
        let mut waiting = std::mem::replace(&mut vertices[parent as usize].bucket, NONE);
        while waiting != NONE {
            let least = least_above(&mut vertices, waiting, &mut path);
            vertices[waiting as usize].dominator =
                if vertices[least as usize].semi < parent { least } else { parent };
            waiting = vertices[waiting as usize].next_in_bucket;
        }
    }
    for vertex in 1..vertices.len() {
        let Vertex { semi, dominator, .. } = vertices[vertex];
        if dominator != semi {
            vertices[vertex].dominator = vertices[dominator as usize].dominator;
        }
    }
    vertices
}

/// The vertex with the least semidominator between `vertex` and the root of its finished tree. `path` is a buffer.
#[inline]
fn least_above(vertices: &mut [Vertex], vertex: u32, path: &mut Vec<u32>) -> u32 {
    let mut top = vertex;
    while let Some(above) = vertices.get(vertices[top as usize].ancestor as usize)
        && above.ancestor != NONE
    {
        path.push(top);
        top = vertices[top as usize].ancestor;
    }
    while let Some(below) = path.pop() {
        let (Vertex { ancestor, least, .. }, own) = (vertices[top as usize], vertices[below as usize].least);
        if vertices[least as usize].semi < vertices[own as usize].semi {
            vertices[below as usize].least = least;
        }
        vertices[below as usize].ancestor = ancestor;
        top = below;
    }
    vertices[vertex as usize].least
}
