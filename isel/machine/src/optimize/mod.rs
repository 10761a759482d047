//! What is done to selected code before its registers are allocated.

mod edges;
mod effects;
mod fixed;
mod fuse;
mod prune;
mod simplify;
mod spans;
mod ties;

pub(crate) use effects::{Effect, effect};
pub(crate) use fixed::fix_operands;

use crate::flow::Flow;
use crate::{Error, Function, Machine};

#[derive(Default)]
pub(crate) struct Optimizer {
    simplifier: simplify::Buffers,
    pruner: prune::Pruner,
    fuser: fuse::Fuser,
    retier: ties::Retier,
}

/// Brings the ends of blocks into shape, and leaves `flow` describing the function.
pub(crate) fn analyze(machine: &Machine, function: &mut Function, flow: &mut Flow) -> Result<(), Error> {
    edges::detach_jumps(machine.tables, function);
    edges::isolate_indirect_targets(machine, function, &mut flow.graph)?;
    flow.analyze(machine.tables, function);
    Ok(())
}

impl Optimizer {
    /// Leaves every operand in a class that its instruction takes.
    pub fn run(&mut self, machine: &Machine, function: &mut Function, flow: &Flow) {
        let findings = simplify::run(machine, function, flow, &mut self.simplifier);
        self.pruner.run(machine, function, flow, findings);
        self.fuser.run(machine, function, flow);
        self.retier.run(machine, function, flow);
    }
}
