//! The way of one function, from text to final machine code.

mod watch;

pub(crate) use watch::Watch;

use crate::boundary::Boundary;
use crate::calls::Crossings;
use crate::editor::Editor;
use crate::emit::{Names, Printer};
use crate::flow::Flow;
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
use patsel_machine as machine;
use patsel_rewrite::ExtraRules;
use std::time::Duration;

/// A function to compile.
pub(crate) struct Job<'a> {
    pub id: GlobalId,
    /// What keeps its labels apart from those of other functions.
    pub number: u32,
    pub subtarget: &'a Subtarget,
}

/// One thread's passes. Their buffers serve one function after another.
pub(crate) struct Worker<'a, 's> {
    module: &'a Module<'s>,
    watch: Watch<'a>,
    ir: Function,
    boundary: Boundary,
    code: machine::Function,
    text: Vec<u8>,
    flow: Flow,
    crossings: Crossings,
    reader: BodyReader<'a, 's>,
    combiner: Combiner,
    legalizer: Legalizer,
    divergence: Divergence,
    selection: Selection,
    machine_passes: machine::Pipeline,
}

impl<'a, 's> Worker<'a, 's> {
    pub fn compile(&mut self, job: &Job) -> Result<()> {
        self.watch.start(job.id);
        self.watch.student.description = Some(job.subtarget.rules.description);
        self.reader.read(job.id, &mut self.ir)?;
        self.watch.after(Pass::Read, &self.ir);
        self.watch.student.start(&self.ir, job.subtarget.configuration.features);
        self.make_legal(job)?;
        self.select(job)?;

        let (machine, watch) = (&job.subtarget.machine, &mut self.watch);
        let mut observe =
            |stage, code: &machine::Function| watch.after_machine(pass_of(stage), machine, code);
        let outcome = self.machine_passes.run(machine, &mut self.code, &mut observe);
        outcome.map_err(|error| Error::new(self.module[job.id].offset, error.to_string()))
    }

    fn make_legal(&mut self, job: &Job) -> Result<()> {
        let Worker {
            module,
            ir,
            boundary,
            code,
            watch,
            flow,
            crossings,
            combiner,
            legalizer,
            divergence,
            ..
        } = self;
        let subtarget = job.subtarget;
        boundary.clear();
        code.clear();
        code.number = job.number;
        let header = module[job.id].header().expect("a job is a function");
        let (pointer, cursor) = (subtarget.rules.pointer, Value::from_index(0));
        let e = &mut Editor { module, header, subtarget, ir, boundary, code, crossings, pointer, cursor };
        let description = subtarget.rules.description;
        let own_rules = description.generated.combine.map(|rules| ExtraRules::new(description.rules, rules));
        combiner.set_target(own_rules, subtarget.configuration.features);

        prepare::run(e, flow, watch)?;
        watch.after(Pass::Prepare, e.ir);

        let stage = Stage::BeforeLegalization { cost: &|shape| subtarget.total_cost(shape) };
        combiner.run_observed(e.ir, stage, watch.student.observer(Pass::Combine))?;
        watch.combined(combiner);
        watch.after(Pass::Combine, e.ir);

        let first_new = e.ir.value_count();
        legalizer.run(e, watch)?;
        watch.after(Pass::Legalize, e.ir);

        let stage = Stage::AfterLegalization { cost: &|shape| subtarget.legal_cost(shape), first_new };
        combiner.run_observed(e.ir, stage, watch.student.observer(Pass::Settle))?;
        watch.combined(combiner);
        settle::run(e, flow, legalizer, watch)?;
        wave::converge(e, flow, legalizer, watch, divergence)?;
        watch.after(Pass::Settle, e.ir);
        Ok(())
    }

    fn select(&mut self, job: &Job) -> Result<()> {
        let Worker { module, ir, boundary, code, watch, selection, divergence, .. } = self;
        let subtarget = job.subtarget;
        let host = &mut Selecting { module, subtarget, watch, divergence: Some(divergence) };
        let has_pseudos = selection.run(&subtarget.rules, ir, boundary, host, code)?;
        watch.after_machine(Pass::Select, &subtarget.machine, code);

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

    pub fn new(module: &'a Module<'s>, names: &'a Names, options: &'a Options) -> Self {
        let mut combiner = Combiner::default();
        for name in &options.disabled_rules {
            combiner.switch_off(name);
        }
        if options.trace || options.study.is_some() {
            combiner.start_tracing();
        }
        let (watch, reader) = (Watch::new(module, names, options), BodyReader::new(module));
        let (ir, boundary, code, text, flow, legalizer, selection, machine_passes) = Default::default();
        Worker {
            module,
            watch,
            ir,
            boundary,
            code,
            text,
            flow,
            crossings: Crossings::default(),
            reader,
            combiner,
            legalizer,
            divergence: Divergence::default(),
            selection,
            machine_passes,
        }
    }

    /// The assembly of the function that was compiled last.
    pub fn print(&mut self, job: &Job, printer: &Printer) -> Vec<u8> {
        self.text.clear();
        printer.function(job, &self.ir, &self.code, &mut self.text);
        self.watch.finished(Pass::Print, |log| log.extend_from_slice(&self.text));
        self.text.clone()
    }

    /// The blocks of that function whose address is taken, but for those that are gone.
    pub fn labels(&self) -> Vec<(Label, machine::Block)> {
        let blocks = self.ir.blocks().filter(|&block| self.ir.last(block).is_some());
        blocks
            .filter_map(|block| Some((self.ir.label(block)?, machine::Block(block.index() as u32))))
            .collect()
    }

    /// The library functions that it calls.
    pub fn externals(&self) -> &[&'static str] {
        &self.code.externals
    }

    pub fn take_code(&mut self) -> machine::Function {
        std::mem::take(&mut self.code)
    }

    pub fn take_log(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.watch.log)
    }

    pub fn into_findings(self) -> (Vec<Duration>, Study) {
        (self.watch.times, self.watch.student.study)
    }
}

fn pass_of(stage: machine::Stage) -> Pass {
    match stage {
        machine::Stage::Optimize => Pass::Optimize,
        machine::Stage::Allocate => Pass::Allocate,
        machine::Stage::Frame => Pass::Frame,
        machine::Stage::Layout => Pass::Layout,
    }
}
