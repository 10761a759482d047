//! Which values may differ between the lanes that compute them together.

use super::route::Route;
use crate::context::editor::Editor;
use patsel_core::Op;
use patsel_ir::{Block, Function, Use, Value, host};
use rustc_hash::FxHashSet;

/// Each place where lanes wait takes a mask, and no target has registers for more.
pub(super) const MOST_WAITING: usize = 64;

#[derive(Default)]
pub(crate) struct Divergence {
    /// By value. A branch or a store counts as divergent if an operand does.
    is_divergent: Vec<bool>,
    /// The headers of the loops that lanes may leave after different numbers of trips.
    uneven_loops: FxHashSet<Block>,
    pending: Vec<Value>,
}

/// The block in which a use reads its value. A phi reads at the end of a predecessor.
pub(super) fn block_of_use(ir: &Function, used: Use) -> Option<Block> {
    let block = ir.block_of(used.user)?;
    Some(if ir.op(used.user) == host::PHI { ir.predecessors(block)[used.index].block } else { block })
}

impl Divergence {
    /// A value that is newer than the analysis is not known to be uniform.
    pub fn is_uniform(&self, value: Value) -> bool {
        self.is_divergent.get(value.index()) == Some(&false)
    }

    /// Whether lanes may leave `block` by different edges.
    pub(super) fn parts_lanes(&self, ir: &Function, block: Block) -> bool {
        ir.successors(block).len() > 1 && ir.last(block).is_some_and(|branch| !self.is_uniform(branch))
    }

    pub(super) fn is_uneven(&self, header: Block) -> bool {
        self.uneven_loops.contains(&header)
    }

    pub(super) fn clear(&mut self) {
        self.is_divergent.clear();
        self.uneven_loops.clear();
    }

    /// Starts again, and finds what depends on per-lane registers or memory, or on the order of the lanes' effects.
    /// That is all, as long as lanes never part.
    pub(super) fn follow_data(&mut self, e: &Editor) {
        self.clear();
        self.is_divergent.resize(e.ir.value_count(), false);
        for value in e.ir.values() {
            let is_per_lane =
                e.boundary.registers(value).iter().any(|&at| e.subtarget.machine.is_per_lane(at));
            let op = e.ir.op(value);
            let may_be_private = matches!(op, Op::LOAD | Op::STORE)
                && e.subtarget.tuning.per_lane_spaces.contains(&e.ir.access(value).space);
            if is_per_lane
                || may_be_private
                || op == Op::CALL
                || op >= Op::declared(0) && e.ir.has_effect(value)
            {
                self.mark(e.ir, value);
            }
        }
    }

    /// Adds what depends on the way that a lane took, and notes in `route` where lanes may wait.
    /// Gives up, with `false`, if that is in too many places at once.
    pub(super) fn follow_control(&mut self, ir: &Function, route: &mut Route) -> bool {
        let mut has_news = true;
        while std::mem::take(&mut has_news) {
            for at in 0..route.stops.len() {
                if route.stops[at].waiting.len() > MOST_WAITING {
                    return false;
                }
                // The wave passes a stop at which it has no lane.
                has_news |= route.leave(at, &[]);
                has_news |= match route.stops[at].is_end_of_loop {
                    true => self.go_round(ir, route, at),
                    false => self.branch(ir, route, at),
                };
            }
        }
        true
    }

    fn branch(&mut self, ir: &Function, route: &mut Route, at: usize) -> bool {
        let (block, mut has_news) = (route.stops[at].block, false);
        let destinations: Vec<usize> =
            ir.successors(block).iter().map(|edge| route.destination(at, edge.block)).collect();
        // Lanes that come by different edges, or on different trips, meet here.
        for &stop in destinations.iter().filter(|stop| route.stops[at].waiting.contains(stop)) {
            ir.phis(route.stops[stop].block).for_each(|phi| has_news |= self.mark(ir, phi));
        }
        let together = if self.parts_lanes(ir, block) { destinations.len() } else { 1 };
        destinations.chunks(together).fold(has_news, |has_news, group| route.leave(at, group) | has_news)
    }

    fn go_round(&mut self, ir: &Function, route: &mut Route, end: usize) -> bool {
        let header = route.stops[end].block;
        let span = route.span(header);
        let has_news = route.leave(end, &[span.start]);
        let inside = || {
            span.clone().filter(|&at| !route.stops[at].is_end_of_loop).map(|at| (at, route.stops[at].block))
        };
        let is_left_early = |(at, block): (usize, Block)| {
            ir.successors(block)
                .iter()
                .any(|edge| route.stops[end].waiting.contains(&route.destination(at, edge.block)))
        };
        if self.is_uneven(header) || !inside().any(is_left_early) {
            return has_news;
        }
        // Each lane takes with it the values of its own last trip.
        self.uneven_loops.insert(header);
        for used in inside().flat_map(|(_, block)| ir.instructions(block)).flat_map(|value| ir.uses(value)) {
            if block_of_use(ir, used).is_some_and(|block| !span.contains(&route.stop_of(block))) {
                self.mark(ir, used.user);
            }
        }
        true
    }

    /// Marks a value and all that depends on it. Answers whether that is news.
    fn mark(&mut self, ir: &Function, value: Value) -> bool {
        let is_news = self.is_uniform(value);
        self.pending.push(value);
        while let Some(value) = self.pending.pop() {
            if !std::mem::replace(&mut self.is_divergent[value.index()], true) {
                self.pending.extend(ir.users(value));
            }
        }
        is_news
    }
}
