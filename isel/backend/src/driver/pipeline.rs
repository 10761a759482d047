//! The passes, in order.

use super::input::Reader;
use super::logger::Logger;
use crate::Pass;
use crate::context::editor::Editor;
use crate::passes::legalize::Legalizer;
use crate::passes::wave::{self, Divergence};
use crate::passes::{anchors, branches, combine, counted, loops, prepare, select, settle};
use patsel_ir::debug::DebugKey;
use patsel_ir::{Error, GlobalId, Label, Result};
use patsel_library::Combiner;
use patsel_machine::{self as machine, Pipeline};
use patsel_select::Selection;

/// The functions of a batch all take one of these steps before any takes the next.
pub(super) const STEPS: &[fn(&mut Run) -> Result<()>] = &[
    read,
    prepare,
    combine,
    reshape,
    legalize,
    recombine,
    settle,
    select,
    |run| on_machine_code(run, Pipeline::analyze),
    |run| on_machine_code(run, Pipeline::optimize),
    |run| on_machine_code(run, Pipeline::allocate),
    |run| on_machine_code(run, Pipeline::build_frame),
    |run| on_machine_code(run, Pipeline::lay_out),
];

/// One function during one step.
pub(super) struct Run<'r, 'a> {
    pub id: GlobalId,
    /// Whether it is worth freeing each structure as soon as it has served.
    pub is_long: bool,
    pub editor: Editor<'r>,
    pub progress: &'r mut Progress,
    pub reader: &'r mut Reader<'a>,
    pub buffers: &'r mut Buffers,
    pub logger: &'r mut Logger<'a>,
}

/// What the steps hand on, besides the function.
#[derive(Default)]
pub(super) struct Progress {
    divergence: Divergence,
    /// The index of the first value that the combiner has not seen.
    first_uncombined: usize,
    legalizer: Legalizer,
    /// The blocks whose address is taken, each with its code unless it is gone.
    pub labels: Vec<(Label, Option<machine::Block>)>,
    /// As [`patsel_ir::Function::locations`].
    pub locations: Vec<(u32, Option<DebugKey>)>,
    pub machine: machine::Progress,
}

/// What the passes keep from one function to the next, to spare allocations.
pub(super) struct Buffers {
    combiner: Combiner,
    selection: Selection,
    machine_passes: Pipeline,
    pub encodings: machine::Remembered,
}

impl Buffers {
    pub fn new(combiner: Combiner) -> Self {
        let (selection, machine_passes, encodings) = Default::default();
        Buffers { combiner, selection, machine_passes, encodings }
    }
}

fn read(Run { id, editor: e, reader, logger, .. }: &mut Run) -> Result<()> {
    reader.read(*id, e.ir)?;
    logger.after_reading(e.ir, e.subtarget);
    Ok(())
}

fn prepare(Run { editor: e, logger, .. }: &mut Run) -> Result<()> {
    prepare::run(e, *logger)?;
    logger.after(Pass::Prepare, e);
    Ok(())
}

fn combine(Run { editor: e, progress, buffers, logger, .. }: &mut Run) -> Result<()> {
    combine::before_legalization(e, &mut buffers.combiner, *logger)?;
    progress.first_uncombined = e.ir.value_count();
    Ok(())
}

/// Changes loops and branches.
fn reshape(Run { editor: e, logger, .. }: &mut Run) -> Result<()> {
    loops::run(e);
    branches::split_conditions(e);
    logger.after(Pass::Combine, e);
    Ok(())
}

fn legalize(Run { editor: e, progress, logger, .. }: &mut Run) -> Result<()> {
    progress.legalizer.run(e, *logger)?;
    logger.after(Pass::Legalize, e);
    Ok(())
}

fn recombine(Run { editor: e, progress, buffers, logger, .. }: &mut Run) -> Result<()> {
    combine::after_legalization(e, &mut buffers.combiner, *logger, progress.first_uncombined)
}

/// Legalizes whatever each of its changes makes.
fn settle(Run { editor: e, progress, buffers, logger, .. }: &mut Run) -> Result<()> {
    let legalizer = &mut progress.legalizer;
    settle::prune(e);
    legalizer.revisit(e, e.ir.value_count(), *logger)?;
    let first_settled = e.ir.value_count();
    anchors::share(e);
    settle::run(e, *logger)?;
    legalizer.revisit(e, first_settled, *logger)?;
    wave::converge(e, &mut progress.divergence, |e, first| legalizer.revisit(e, first, *logger))?;
    let first_counted = e.ir.value_count();
    if counted::run(e) {
        combine::after_legalization(e, &mut buffers.combiner, *logger, first_counted)?;
        legalizer.revisit(e, first_counted, *logger)?;
    }
    logger.after(Pass::Settle, e);
    Ok(())
}

fn select(Run { id, is_long, editor: e, progress, buffers, logger, .. }: &mut Run) -> Result<()> {
    let is_uniform = |value| progress.divergence.is_uniform(value);
    let has_pseudos = select::run(e, &mut buffers.selection, *logger, &is_uniform)?;
    logger.after_machine(Pass::Select, &e.subtarget.machine, e.code);

    let code_of = |block: patsel_ir::Block| e.ir.last(block).map(|_| machine::Block(block.index() as u32));
    progress.labels = e.ir.blocks().filter_map(|block| Some((e.ir.label(block)?, code_of(block)))).collect();
    std::mem::swap(&mut progress.locations, &mut e.ir.locations);
    if *is_long {
        (*e.ir, *e.boundary, progress.divergence) = Default::default();
    }

    if has_pseudos {
        select::expand(e, *logger, e.module[*id].offset)?;
    }
    logger.after_machine(Pass::Expand, &e.subtarget.machine, e.code);
    Ok(())
}

type MachinePass = fn(
    &mut Pipeline,
    &machine::Machine,
    &mut machine::Function,
    &mut machine::Progress,
    &mut dyn FnMut(machine::Stage, &machine::Function),
) -> std::result::Result<(), machine::Error>;

fn on_machine_code(
    Run { id, editor: e, progress, buffers, logger, .. }: &mut Run,
    pass: MachinePass,
) -> Result<()> {
    let machine = &e.subtarget.machine;
    let mut observe = |stage, code: &machine::Function| logger.after_machine(pass_of(stage), machine, code);
    pass(&mut buffers.machine_passes, machine, e.code, &mut progress.machine, &mut observe)
        .map_err(|error| Error::new(e.module[*id].offset, error.to_string()))
}

fn pass_of(stage: machine::Stage) -> Pass {
    match stage {
        machine::Stage::Optimize => Pass::Optimize,
        machine::Stage::Allocate => Pass::Allocate,
        machine::Stage::Frame => Pass::Frame,
        machine::Stage::Layout => Pass::Layout,
    }
}
