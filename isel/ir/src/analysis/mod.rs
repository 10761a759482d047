//! Facts about the graph of blocks.

mod dominators;
mod loops;
mod order;

pub use dominators::Dominators;
pub use loops::Loops;
pub use order::Order;

use crate::Function;

const NONE: u32 = u32::MAX;

/// All that is known of a function's graph. [`Function::flow`] gives it.
pub struct Flow {
    pub order: Order,
    pub dominators: Dominators,
    pub loops: Loops,
}

impl Flow {
    pub(crate) fn of(function: &Function) -> Flow {
        let order = Order::of(function);
        let dominators = Dominators::of(function, &order);
        Flow { loops: Loops::of(function, &order, &dominators), order, dominators }
    }
}
