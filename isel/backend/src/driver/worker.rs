//! One thread's share of the functions.

use super::input::{Input, Reader};
use super::logger::Logger;
use super::pipeline::{Buffers, Progress, Run, STEPS};
use super::recording::Recording;
use crate::boundary::Boundary;
use crate::context::calls::CallLayouts;
use crate::context::editor::Editor;
use crate::context::subtarget::TargetMachine;
use crate::options::Options;
use crate::passes::emit::{Body, Form, Names, inline, keep_rows};
use crate::{Configuration, Pass, Target};
use patsel_ir::{Error, Function, GlobalId, Result, Value};
use patsel_library::Combiner;
use patsel_machine as machine;
use std::time::Duration;

/// After each step of a function with more source than this, that step's memory is freed for the next.
pub(super) const LONG: usize = 1 << 18;

/// A function to compile.
#[derive(Clone, Copy)]
pub(super) struct Job<'a> {
    pub id: GlobalId,
    /// What keeps its labels apart from those of other functions.
    pub number: u32,
    /// The bytes of its source.
    pub length: usize,
    pub subtarget: &'a TargetMachine,
}

/// A function on its way. Its buffers serve one function after another.
#[derive(Default)]
pub(super) struct Draft {
    ir: Function,
    boundary: Boundary,
    pub code: machine::Function,
    pub progress: Progress,
}

/// A thread's memory, which may serve one module after another if their options and subtarget are the same.
pub(super) struct Workspace {
    pub buffers: Buffers,
    pub call_layouts: CallLayouts,
    pub drafts: Vec<Draft>,
}

impl Workspace {
    pub fn new(options: &Options) -> Workspace {
        Workspace { buffers: new_buffers(options), call_layouts: CallLayouts::default(), drafts: Vec::new() }
    }
}

pub(super) struct Worker<'a> {
    input: &'a Input<'a>,
    names: &'a Names,
    options: &'a Options,
    logger: Logger<'a>,
    call_layouts: &'a mut CallLayouts,
    reader: Reader<'a>,
    buffers: &'a mut Buffers,
    text: Vec<u8>,
}

impl<'a> Worker<'a> {
    pub fn new(
        input: &'a Input<'a>,
        names: &'a Names,
        options: &'a Options,
        buffers: &'a mut Buffers,
        call_layouts: &'a mut CallLayouts,
    ) -> Self {
        let (logger, reader) = (Logger::new(input, names, options), input.reader());
        Worker { input, names, options, logger, call_layouts, reader, buffers, text: Vec::new() }
    }

    /// Compiles each job into its draft. All of them take a step before any takes the next: the passes together
    /// are more code than a processor's caches and branch predictors hold, and most functions are too short to
    /// repay warming those up.
    pub fn compile(&mut self, jobs: &[Job], drafts: &mut [Draft]) -> Vec<Result<()>> {
        for (job, Draft { boundary, code, .. }) in jobs.iter().zip(&mut *drafts) {
            boundary.clear();
            code.clear();
            code.number = job.number;
        }
        let mut outcomes = vec![Ok(()); jobs.len()];
        let mut batch = Vec::from_iter(jobs.iter().zip(drafts).zip(&mut outcomes));
        for step in STEPS {
            for ((job, draft), outcome) in &mut batch {
                if outcome.is_ok() {
                    **outcome = step(&mut self.start(job, draft));
                    self.logger.pause();
                    if job.length > LONG {
                        (self.reader, *self.buffers) = (self.input.reader(), new_buffers(self.options));
                    }
                }
            }
            // The last ones are still in the cache.
            batch.reverse();
        }
        outcomes
    }

    fn start<'r>(&'r mut self, job: &Job<'r>, draft: &'r mut Draft) -> Run<'r, 'a> {
        let Worker { input, names, logger, call_layouts, reader, buffers, .. } = self;
        let (Draft { ir, boundary, code, progress }, Job { id, subtarget, .. }) = (draft, *job);
        let module = input.module();
        let header = module[id].header().expect("a job is a function");
        let (pointer, cursor, expansions) = (subtarget.rules.pointer, Value::from_index(0), Vec::new());
        let editor = Editor {
            module,
            names: *names,
            header,
            subtarget,
            ir,
            boundary,
            code,
            call_layouts,
            pointer,
            cursor,
            expansions,
        };
        logger.start(id);
        Run { id, is_long: job.length > LONG, editor, progress, reader, buffers, logger }
    }

    /// Prints or encodes a compiled function. `file` has the features of all the functions.
    pub fn emit(
        &mut self,
        job: &Job,
        draft: &mut Draft,
        form: Form,
        target: &dyn Target,
        file: &Configuration,
    ) -> Result<Body> {
        self.logger.start(job.id);
        if job.length > LONG {
            draft.progress.machine = Default::default();
        }
        let TargetMachine { machine, configuration, .. } = job.subtarget;
        let (names, code, taken) = (self.names, &mut draft.code, &draft.progress.labels[..]);
        let mut shown = Vec::new();
        if self.options.print_after.contains(&Pass::Print) {
            code.write_body(machine, names, &mut shown);
        }
        if self.input.module()[job.id].subprogram.is_some() && self.input.module().has_debug_info() {
            keep_rows(code, &draft.progress.locations);
        }
        let mut body = match form {
            Form::Bytes => {
                let units = inline::assemble(job.subtarget, code)?;
                let mut body = Body::encoded(job.id, (machine, code, taken), &mut self.buffers.encodings)
                    .map_err(|error| Error::new(self.input.module()[job.id].offset, error.to_string()))?;
                body.units = units;
                body
            }
            Form::Text => {
                names.check_text(self.input.module(), machine.tables, code)?;
                let trailer = target.function_end(configuration, &names.quoted(job.id), code);
                let brackets = target.function_brackets(configuration, file);
                let mut body = Body::printed(job.id, (machine, code, taken), names, brackets, &mut self.text);
                body.trailer = trailer;
                body
            }
        };
        body.instruction_set = target.instruction_set(configuration, file);
        self.logger.finished(Pass::Print, |log| log.extend(shown));
        Ok(body)
    }

    pub fn take_log(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.logger.log)
    }

    pub fn into_findings(self) -> (Vec<Duration>, Recording) {
        (self.logger.times, self.logger.recorder.recording)
    }
}

fn new_buffers(options: &Options) -> Buffers {
    let mut combiner = Combiner::default();
    for name in &options.disabled_rules {
        combiner.switch_off(name);
    }
    if options.trace || options.recording.is_some() {
        combiner.start_tracing();
    }
    Buffers::new(combiner)
}
