//! Control flow: edges, dominators, loops and how often each block runs.

mod frequency;
mod graph;

pub(crate) use graph::Graph;

use crate::{Function, Tables};
use patsel_flow::{Dominators, Loops};

/// All that is known of a function's control flow. Its parts name a block by its rank in [`Graph::order`].
#[derive(Default)]
pub(crate) struct Flow {
    pub graph: Graph,
    pub dominators: Dominators<usize>,
    pub loops: Loops<usize>,
    pub frequency: Vec<f32>,
    /// For each of [`Graph::successors`]' items, how likely its block is to take it.
    probability: Vec<f32>,
}

impl Flow {
    /// Analyses a function, and notes each block's frequency and branch probability in it.
    pub fn analyze(&mut self, tables: &Tables, function: &mut Function) {
        self.graph.build(tables, function);
        patsel_flow::Flow { dominators: self.dominators, loops: self.loops, .. } =
            patsel_flow::Flow::of(&self.graph);
        self.estimate_frequencies(tables, function);
    }
}
