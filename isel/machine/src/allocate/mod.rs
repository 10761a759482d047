//! The register allocator. `docs/allocation.md` tells how it works.

mod assign;
mod check;
mod evict;
mod fast_path;
mod fold;
mod lives;
mod moves;
mod occupancy;
mod placement;
mod points;
mod region;
mod rewrite;
mod segments;
mod split;
mod webs;

use crate::flow::Flow;
use crate::machine::Units;
use crate::{Error, Function, Machine};

/// What every phase reads.
#[derive(Clone, Copy)]
pub(crate) struct Input<'a> {
    pub machine: &'a Machine,
    pub function: &'a Function,
    pub flow: &'a Flow,
    /// The machine's reserved units, and those that this function's frame takes.
    pub reserved: &'a Units,
}

#[derive(Default)]
pub(crate) struct Allocator {
    lives: lives::Lives,
    tracer: segments::Tracer,
    webs: webs::Webs,
    pieces: assign::Pieces,
    placement: placement::Placement,
}

impl Allocator {
    pub fn eviction_steps(&self) -> usize {
        self.pieces.holders.visits
    }

    /// Makes `out` the same function with physical registers. The input stays, to be checked against or allocated again.
    pub fn run(&mut self, input: Input, check: bool, out: &mut Function) -> Result<(), Error> {
        let Allocator { lives, tracer, webs, pieces, placement } = self;
        out.start_from(input.function);
        let mut assign = |fast_path: &[usize]| {
            lives.find_uses(input, fast_path);
            tracer.find_segments(&input.flow.graph, lives)?;
            webs.coalesce(input, lives);
            pieces.assign(input, lives, webs)
        };
        // An instruction on the fast path may need more registers than that leaves it.
        let fast_path = fast_path::find(input);
        assign(&fast_path).or_else(|error| if fast_path.is_empty() { Err(error) } else { assign(&[]) })?;
        placement.decide(input, lives, webs, pieces, out);
        let trace = rewrite::run(input, lives, pieces, placement, check, out)?;
        trace.map_or(Ok(()), |trace| check::run(input, lives, &trace, out))
    }
}
