//! Control flow: edges, dominators, loops and how often each block runs.

mod dominators;
mod frequency;
mod graph;
mod loops;

pub(crate) use dominators::Dominators;
pub(crate) use graph::Graph;
pub(crate) use loops::Loops;

use crate::{Function, Tables};

/// All that is known of a function's control flow. Its parts name a block by its rank in [`Graph::order`].
#[derive(Default)]
pub(crate) struct Flow {
    pub graph: Graph,
    pub dominators: Dominators,
    pub loops: Loops,
    pub frequency: Vec<f32>,
    /// For each of [`Graph::successors`]' items, how likely its block is to take it.
    probability: Vec<f32>,
}

impl Flow {
    /// Analyses a function, and notes each block's frequency and branch probability in it.
    pub fn analyze(&mut self, tables: &Tables, function: &mut Function) {
        self.graph.build(tables, function);
        self.dominators.build(&self.graph);
        self.loops.build(&self.graph, &self.dominators);
        self.estimate_frequencies(tables, function);
    }
}
