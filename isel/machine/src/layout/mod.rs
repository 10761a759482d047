//! Puts the blocks in order, and makes their branches final.

mod align;
mod chains;
mod events;
mod jumps;
mod landings;
mod peepholes;
mod relax;
mod tables;
mod targets;

use crate::error::Stop;
use crate::flow::Graph;
use crate::{Function, Machine};

pub(crate) fn run(
    machine: &Machine,
    function: &mut Function,
    graph: &mut Graph,
    has_scratch: bool,
) -> Result<(), Stop> {
    jumps::thread(machine, function);
    crate::counter::connect(machine, function, graph)?;
    graph.build_forwards(machine.tables, function);
    chains::order(machine, function, graph);
    jumps::finish(machine, function, graph);
    if function.needs.call_sites {
        landings::run(machine, function)?;
    }
    if function.needs.marks_branch_targets {
        targets::mark(machine, function);
    }
    machine.rules.late_pass(machine, function);
    tables::run(machine, function);
    relax::run(machine, function, has_scratch)?;
    peepholes::run(machine, function);
    align::run(machine, function);
    events::list(machine, function);
    Ok(())
}
