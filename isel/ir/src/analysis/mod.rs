//! Facts about the graph of blocks. Each keeps its buffers from one function to the next.

mod dominators;
mod loops;
mod order;

pub use dominators::Dominators;
pub use loops::Loops;
pub use order::Order;

const NONE: u32 = u32::MAX;

/// Makes `table` hold `length` copies of `item`.
fn refill<T: Clone>(table: &mut Vec<T>, length: usize, item: T) {
    table.clear();
    table.resize(length, item);
}
