//! The order in which a wave visits blocks, and where lanes may be waiting meanwhile.
//!
//! The wave always goes to the earliest stop at which it has a lane. Each block is a stop. So is the end of each
//! loop, where lanes gather before they go round again.

use patsel_ir::analysis::Flow;
use patsel_ir::{Block, Function};
use std::collections::BTreeSet;
use std::ops::Range;

pub(super) struct Route {
    /// Every edge leads to a later stop, and those of a loop lie together.
    pub stops: Vec<Stop>,
    /// By block: its own stop and, if it heads a loop, that at the loop's end.
    places: Vec<(usize, Option<usize>)>,
}

pub(super) struct Stop {
    /// The block that lanes go on to from here.
    pub block: Block,
    pub is_end_of_loop: bool,
    /// The later stops at which other lanes may be while the wave is here.
    pub waiting: BTreeSet<usize>,
}

impl Route {
    /// With no lane waiting anywhere yet. The function is reducible, and `exit` comes last.
    pub fn new(ir: &Function, flow: &Flow, exit: Option<Block>) -> Route {
        let mut members = vec![Vec::new(); ir.block_count()];
        let mut pending: Vec<(Block, bool)> = exit.map(|exit| (exit, false)).into_iter().collect();
        for &block in flow.order.blocks().iter().rev().filter(|&&block| Some(block) != exit) {
            let header = flow.loops.header(block);
            match if header == Some(block) { flow.loops.outer(block) } else { header } {
                Some(around) => members[around.index()].push((block, false)),
                None => pending.push((block, false)),
            }
        }
        let mut route = Route { stops: Vec::new(), places: vec![(0, None); ir.block_count()] };
        while let Some((block, is_end_of_loop)) = pending.pop() {
            let place = &mut route.places[block.index()];
            if is_end_of_loop {
                place.1 = Some(route.stops.len());
            } else {
                place.0 = route.stops.len();
                pending.extend((flow.loops.header(block) == Some(block)).then_some((block, true)));
                pending.append(&mut members[block.index()]);
            }
            route.stops.push(Stop { block, is_end_of_loop, waiting: BTreeSet::new() });
        }
        route
    }

    /// The reachable blocks in order, each with its stop.
    pub fn blocks(&self) -> impl Iterator<Item = (usize, Block)> {
        self.stops
            .iter()
            .enumerate()
            .filter(|(_, stop)| !stop.is_end_of_loop)
            .map(|(at, stop)| (at, stop.block))
    }

    pub fn stop_of(&self, block: Block) -> usize {
        self.places[block.index()].0
    }

    /// The stops in the loop that `header` heads, up to its end.
    pub fn span(&self, header: Block) -> Range<usize> {
        let (start, end) = self.places[header.index()];
        start..end.unwrap_or(start)
    }

    /// Where a lane goes that leaves the stop `from` for `block`.
    pub fn destination(&self, from: usize, block: Block) -> usize {
        if self.stop_of(block) > from { self.stop_of(block) } else { self.span(block).end }
    }

    /// The stop that the wave tries after `from`, if its lanes there go on to `destinations`.
    pub fn next(&self, from: usize, destinations: &[usize]) -> Option<usize> {
        self.stops[from].waiting.first().into_iter().chain(destinations).copied().min()
    }

    /// Whether lanes may be waiting for `block` while the wave runs the block `during`, which the route may lack.
    pub fn may_await(&self, block: Block, during: Block) -> bool {
        let Some(&(at, _)) = self.places.get(during.index()) else { return true };
        let waiting = &self.stops[at].waiting;
        block == during || waiting.contains(&self.stop_of(block)) || waiting.contains(&self.span(block).end)
    }

    /// Notes that the wave may leave `from` with its lanes bound for `destinations`. Answers whether that is news.
    pub fn leave(&mut self, from: usize, destinations: &[usize]) -> bool {
        let Some(next) = self.next(from, destinations) else { return false };
        let others = self.stops[from].waiting.iter().chain(destinations).filter(|&&stop| stop != next);
        let others: Vec<usize> = others.copied().collect();
        let waiting = &mut self.stops[next].waiting;
        let known = waiting.len();
        waiting.extend(others);
        waiting.len() > known
    }
}
