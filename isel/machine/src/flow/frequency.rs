//! Estimates how often each block runs, from branch probabilities, after Wu and Larus.

use super::Flow;
use crate::lists::{Lists, refill};
use crate::{Function, Tables, Traits};

/// How an edge weighs against a plain one.
const LOOP_EXIT: f32 = 1.0 / 24.0;
const COLD: f32 = 1.0 / 4096.0;
/// The most iterations that a loop is thought to make.
const MOST_TRIPS: f32 = 512.0;
/// Keeps sums and quotients of frequencies finite.
const LIMIT: f32 = 1e12;

impl Flow {
    pub(super) fn estimate_frequencies(&mut self, tables: &Tables, function: &mut Function) {
        self.weigh_edges(tables, function);
        let count = self.graph.len();
        refill(&mut self.frequency, count, 0.0);
        let mut trips = vec![1.0; count];
        if !self.loops.headers().is_empty() {
            let mut pairs = Vec::with_capacity(2 * count);
            for block in 0..count {
                pairs.extend(self.loops.around(block).map(|header| (header as u32, block as u32)));
            }
            let members = Lists::of(&pairs, count);
            for index in 0..self.loops.headers().len() {
                let header = self.loops.headers()[index];
                let repeats =
                    self.spread(members[header].iter().map(|&block| block as usize), header, &trips);
                trips[header] = 1.0 / (1.0 - repeats).max(1.0 / MOST_TRIPS);
            }
        }
        self.spread(0..count, 0, &trips);
        for (block, &frequency) in self.graph.order.iter().zip(&self.frequency) {
            function.blocks[block.index()].frequency = frequency;
        }
    }

    /// Runs `head` once and lets that flow through `blocks`. Answers how much comes back to it.
    fn spread(&mut self, blocks: impl Iterator<Item = usize> + Clone, head: usize, trips: &[f32]) -> f32 {
        blocks.clone().for_each(|block| self.frequency[block] = 0.0);
        self.frequency[head] = 1.0;
        let mut repeats = 0.0;
        for block in blocks {
            let frequency = (self.frequency[block] * trips[block]).clamp(1.0 / LIMIT, LIMIT);
            self.frequency[block] = frequency;
            let probabilities = &self.probability[self.graph.successors.range(block)];
            for (&target, probability) in self.graph.successors[block].iter().zip(probabilities) {
                if target as usize > block {
                    self.frequency[target as usize] += frequency * probability;
                } else if target as usize == head {
                    repeats += frequency * probability;
                }
            }
        }
        repeats
    }

    fn weigh_edges(&mut self, tables: &Tables, function: &mut Function) {
        let graph = &self.graph;
        let mut is_cold = vec![false; graph.len()];
        refill(&mut self.probability, graph.successors.items().len(), 1.0);
        for (rank, &block) in graph.order.iter().enumerate().rev() {
            let targets = &graph.successors[rank];
            is_cold[rank] = function.blocks[block.index()].is_cold
                || targets.iter().all(|&target| is_cold[target as usize])
                    && !function.ends_with(tables, block, Traits::RETURN);
            if targets.len() < 2 {
                continue;
            }
            let data = &mut function.blocks[block.index()];
            let leaves = |&target: &u32| {
                self.loops.header(rank).is_some_and(|header| !self.loops.contains(header, target as usize))
            };
            let is_next = |target: u32| Some(graph.order[target as usize]) == data.next;
            let mild = |taken: f32| (0.1..=0.9).contains(&taken);
            // A mild guess about the condition says less than the shape of the loop does.
            let given = data.taken_probability.filter(|&taken| {
                targets.len() == 2 && data.next.is_some() && !(mild(taken) && targets.iter().any(leaves))
            });
            let weights = &mut self.probability[graph.successors.range(rank)];
            for (weight, &target) in weights.iter_mut().zip(targets) {
                *weight = match given {
                    _ if is_cold[target as usize] => COLD,
                    Some(taken) => (if is_next(target) { 1.0 - taken } else { taken }).max(COLD),
                    None if leaves(&target) => LOOP_EXIT,
                    None => 1.0,
                };
            }
            let total: f32 = weights.iter().sum();
            weights.iter_mut().for_each(|weight| *weight /= total);
            data.taken_probability =
                targets.iter().position(|&target| is_next(target)).map(|next| 1.0 - weights[next]);
        }
    }
}
