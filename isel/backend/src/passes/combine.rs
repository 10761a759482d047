//! Applies the `Combine` rules: the target's, and then the built-in ones.

use crate::Pass;
use crate::context::editor::Editor;
use crate::trace::Tracer;
use patsel_ir::Result;
use patsel_library::{Combiner, Stage};

pub(crate) fn before_legalization(
    e: &mut Editor,
    combiner: &mut Combiner,
    tracer: &mut dyn Tracer,
) -> Result<()> {
    let subtarget = e.subtarget;
    let stage = Stage::BeforeLegalization { cost: &|shape| subtarget.total_cost(shape) };
    run(e, combiner, tracer, stage, Pass::Combine)
}

/// Visits the values from index `first_new` on, and builds only what is legal.
pub(crate) fn after_legalization(
    e: &mut Editor,
    combiner: &mut Combiner,
    tracer: &mut dyn Tracer,
    first_new: usize,
) -> Result<()> {
    let subtarget = e.subtarget;
    let stage = Stage::AfterLegalization { cost: &|shape| subtarget.legal_cost(shape), first_new };
    run(e, combiner, tracer, stage, Pass::Settle)
}

fn run(
    e: &mut Editor,
    combiner: &mut Combiner,
    tracer: &mut dyn Tracer,
    stage: Stage,
    pass: Pass,
) -> Result<()> {
    combiner.set_target(e.subtarget.description.combines, e.subtarget.configuration.features);
    combiner.run_observed(e.ir, stage, tracer.combiner_observer(pass))?;
    combiner.take_trace().iter().for_each(|firing| tracer.fired(&firing.rule, None, firing.offset));
    Ok(())
}
