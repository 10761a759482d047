//! The way of a function, from text to final machine code.

mod watch;

pub(crate) use watch::Watch;

use crate::boundary::Boundary;
use crate::calls::Crossings;
use crate::editor::Editor;
use crate::emit::{Names, Printer};
use crate::legalize::Legalizer;
use crate::options::{Options, Pass};
use crate::rules::Selecting;
use crate::select::{self, Selection};
use crate::study::Study;
use crate::subtarget::Subtarget;
use crate::wave::{self, Divergence};
use crate::{prepare, settle};
use patsel_ir::{BodyReader, Error, Function, GlobalId, Label, Module, Result, Value};
use patsel_library::{Combiner, Stage};
use patsel_machine::{self as machine, Pipeline};
use patsel_rewrite::ExtraRules;
use std::time::Duration;

/// After each step of a function with more source than this, that step's memory is freed for the next.
const LONG: usize = 1 << 18;

/// A function to compile.
#[derive(Clone, Copy)]
pub(crate) struct Job<'a> {
    pub id: GlobalId,
    /// What keeps its labels apart from those of other functions.
    pub number: u32,
    /// The bytes of its source.
    pub length: usize,
    pub subtarget: &'a Subtarget,
}

/// A function on its way. Its buffers serve one function after another.
#[derive(Default)]
pub(crate) struct Draft {
    ir: Function,
    boundary: Boundary,
    divergence: Divergence,
    pub code: machine::Function,
    /// The blocks whose address is taken, each with its code unless it is gone.
    pub labels: Vec<(Label, Option<machine::Block>)>,
    progress: machine::Progress,
}

/// One thread's passes, with their buffers.
pub(crate) struct Worker<'a, 's> {
    module: &'a Module<'s>,
    watch: Watch<'a>,
    reader: BodyReader<'a, 's>,
    crossings: Crossings,
    combiner: Combiner,
    legalizer: Legalizer,
    selection: Selection,
    machine_passes: Pipeline,
    text: Vec<u8>,
}

type Step<'a, 's> = fn(&mut Worker<'a, 's>, &Job, &mut Draft) -> Result<()>;

type MachineStep = fn(
    &mut Pipeline,
    &machine::Machine,
    &mut machine::Function,
    &mut machine::Progress,
    &mut dyn FnMut(machine::Stage, &machine::Function),
) -> std::result::Result<(), machine::Error>;

impl<'a, 's> Worker<'a, 's> {
    /// Compiles each job into its draft. All of them take a step before any takes the next: the passes together
    /// are more code than a processor's caches and branch predictors hold, and most functions are too short to
    /// repay warming those up.
    pub fn compile(&mut self, jobs: &[Job], drafts: &mut [Draft]) -> Vec<Result<()>> {
        let steps: [Step<'a, 's>; _] = [
            Self::read,
            Self::prepare,
            Self::combine,
            Self::legalize,
            Self::select,
            |worker, job, draft| worker.on_machine_code(Pipeline::optimize, job, draft),
            |worker, job, draft| worker.on_machine_code(Pipeline::allocate, job, draft),
            |worker, job, draft| worker.on_machine_code(Pipeline::finish, job, draft),
        ];
        let mut outcomes = vec![Ok(()); jobs.len()];
        for step in steps {
            for ((job, draft), outcome) in jobs.iter().zip(&mut *drafts).zip(&mut outcomes) {
                if outcome.is_ok() {
                    self.watch.start(job.id);
                    *outcome = step(self, job, draft);
                    if job.length > LONG {
                        self.free_buffers();
                    }
                }
            }
        }
        outcomes
    }

    fn free_buffers(&mut self) {
        (self.reader, self.combiner) = (BodyReader::new(self.module), new_combiner(self.watch.options));
        (self.legalizer, self.selection, self.machine_passes) = Default::default();
    }

    fn read(&mut self, job: &Job, Draft { ir, boundary, code, .. }: &mut Draft) -> Result<()> {
        boundary.clear();
        code.clear();
        code.number = job.number;
        self.watch.student.description = Some(job.subtarget.rules.description);
        self.reader.read(job.id, ir)?;
        self.watch.after(Pass::Read, ir);
        self.watch.student.start(ir, job.subtarget.configuration.features);
        Ok(())
    }

    fn prepare(&mut self, job: &Job, draft: &mut Draft) -> Result<()> {
        let (mut e, _) = draft.editor(self.module, job, &mut self.crossings);
        prepare::run(&mut e, &mut self.watch)?;
        self.watch.after(Pass::Prepare, e.ir);
        Ok(())
    }

    fn combine(&mut self, job: &Job, Draft { ir, .. }: &mut Draft) -> Result<()> {
        let stage = Stage::BeforeLegalization { cost: &|shape| job.subtarget.total_cost(shape) };
        run_combiner(&mut self.combiner, job, ir, (stage, Pass::Combine), &mut self.watch)?;
        self.watch.after(Pass::Combine, ir);
        Ok(())
    }

    fn legalize(&mut self, job: &Job, draft: &mut Draft) -> Result<()> {
        let Worker { module, watch, crossings, combiner, legalizer, .. } = self;
        let (ref mut e, divergence) = draft.editor(module, job, crossings);
        let first_new = e.ir.value_count();
        legalizer.run(e, watch)?;
        watch.after(Pass::Legalize, e.ir);

        let stage = Stage::AfterLegalization { cost: &|shape| job.subtarget.legal_cost(shape), first_new };
        run_combiner(combiner, job, e.ir, (stage, Pass::Settle), watch)?;
        settle::run(e, legalizer, watch)?;
        wave::converge(e, legalizer, watch, divergence)?;
        watch.after(Pass::Settle, e.ir);
        Ok(())
    }

    fn select(&mut self, job: &Job, draft: &mut Draft) -> Result<()> {
        let Draft { ir, boundary, divergence, code, labels, .. } = draft;
        let Worker { module, watch, selection, .. } = self;
        let subtarget = job.subtarget;
        let host = &mut Selecting { module, subtarget, watch, divergence: Some(divergence) };
        let has_pseudos = selection.run(&subtarget.rules, ir, boundary, host, code)?;
        watch.after_machine(Pass::Select, &subtarget.machine, code);

        let code_of = |block: patsel_ir::Block| ir.last(block).map(|_| machine::Block(block.index() as u32));
        *labels = ir.blocks().filter_map(|block| Some((ir.label(block)?, code_of(block)))).collect();
        if job.length > LONG {
            (*ir, *boundary, *divergence) = Default::default();
        }

        let offset = module[job.id].offset;
        if has_pseudos {
            let mut fires = |rule: patsel_rewrite::RuleId| {
                let is_enabled = subtarget.enabled[rule.index()];
                is_enabled
                    .then(|| watch.fired(&subtarget.rules.description.rules[rule.index()], offset))
                    .is_some()
            };
            select::expand_pseudos(&subtarget.rules, code, &mut fires).map_err(|pseudo| {
                Error::new(offset, format!("no rule expands {pseudo} on this subtarget"))
            })?;
        }
        watch.after_machine(Pass::Expand, &subtarget.machine, code);
        Ok(())
    }

    fn on_machine_code(&mut self, step: MachineStep, job: &Job, draft: &mut Draft) -> Result<()> {
        let (machine, watch) = (&job.subtarget.machine, &mut self.watch);
        let mut observe =
            |stage, code: &machine::Function| watch.after_machine(pass_of(stage), machine, code);
        step(&mut self.machine_passes, machine, &mut draft.code, &mut draft.progress, &mut observe)
            .map_err(|error| Error::new(self.module[job.id].offset, error.to_string()))
    }

    pub fn new(module: &'a Module<'s>, names: &'a Names, options: &'a Options) -> Self {
        let combiner = new_combiner(options);
        let (watch, reader) = (Watch::new(module, names, options), BodyReader::new(module));
        let (crossings, legalizer, selection, machine_passes, text) = Default::default();
        Worker { module, watch, reader, crossings, combiner, legalizer, selection, machine_passes, text }
    }

    /// The assembly of a compiled function.
    pub fn print(&mut self, job: &Job, draft: &mut Draft, printer: &Printer) -> Vec<u8> {
        self.watch.start(job.id);
        if job.length > LONG {
            draft.progress = Default::default();
        }
        self.text.clear();
        self.text.reserve(draft.code.code.insts.len() * 24);
        printer.function(job, &draft.labels, &draft.code, &mut self.text);
        self.watch.finished(Pass::Print, |log| log.extend_from_slice(&self.text));
        self.text.clone()
    }

    pub fn take_log(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.watch.log)
    }

    pub fn into_findings(self) -> (Vec<Duration>, Study) {
        (self.watch.times, self.watch.student.study)
    }
}

impl Draft {
    fn editor<'e>(
        &'e mut self,
        module: &'e Module,
        &Job { id, subtarget, .. }: &Job<'e>,
        crossings: &'e mut Crossings,
    ) -> (Editor<'e>, &'e mut Divergence) {
        let Draft { ir, boundary, divergence, code, .. } = self;
        let header = module[id].header().expect("a job is a function");
        let (pointer, cursor) = (subtarget.rules.pointer, Value::from_index(0));
        (Editor { module, header, subtarget, ir, boundary, code, crossings, pointer, cursor }, divergence)
    }
}

fn new_combiner(options: &Options) -> Combiner {
    let mut combiner = Combiner::default();
    for name in &options.disabled_rules {
        combiner.switch_off(name);
    }
    if options.trace || options.study.is_some() {
        combiner.start_tracing();
    }
    combiner
}

fn run_combiner(
    combiner: &mut Combiner,
    Job { subtarget, .. }: &Job,
    ir: &mut Function,
    (stage, pass): (Stage, Pass),
    watch: &mut Watch,
) -> Result<()> {
    let description = subtarget.rules.description;
    let own_rules = description.generated.combine.map(|rules| ExtraRules::new(description.rules, rules));
    combiner.set_target(own_rules, subtarget.configuration.features);
    combiner.run_observed(ir, stage, watch.student.observer(pass))?;
    watch.combined(combiner);
    Ok(())
}

fn pass_of(stage: machine::Stage) -> Pass {
    match stage {
        machine::Stage::Optimize => Pass::Optimize,
        machine::Stage::Allocate => Pass::Allocate,
        machine::Stage::Frame => Pass::Frame,
        machine::Stage::Layout => Pass::Layout,
    }
}
