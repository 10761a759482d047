//! Dominators and loops, for any control-flow graph. The IR and machine code both use them.

mod dominators;
mod graph;
mod loops;
mod order;

pub use dominators::Dominators;
pub use graph::{Graph, Node};
pub use loops::Loops;
pub use order::Order;

const NONE: u32 = u32::MAX;

/// All that is known of a graph whose blocks are `B`.
pub struct Flow<B> {
    pub order: Order<B>,
    pub dominators: Dominators<B>,
    pub loops: Loops<B>,
}

impl<B: Node> Flow<B> {
    pub fn of(graph: &impl Graph<Block = B>) -> Self {
        let order = Order::of(graph);
        let dominators = Dominators::of(graph, &order);
        Flow { loops: Loops::of(graph, &order, &dominators), order, dominators }
    }
}
