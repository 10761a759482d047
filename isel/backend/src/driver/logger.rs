//! Traces, listings and times, for those who ask.

use super::input::Input;
use super::recording::{Recorder, Recording};
use crate::Pass;
use crate::context::editor::Editor;
use crate::context::subtarget::TargetMachine;
use crate::options::Options;
use crate::passes::emit::Names;
use crate::trace::{Tracer, Trial};
use patsel_ir::{Function, GlobalId, Module, Source, Value};
use patsel_library::{Firing, Observer};
use patsel_machine::{self as machine, Machine};
use patsel_rewrite::RuleInfo;
use std::time::{Duration, Instant};

/// What was seen on the way.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// Traces and listings, function by function in the file's order.
    pub log: Vec<u8>,
    /// The time in each of [`Pass::ALL`], summed over all threads.
    pub times: Vec<Duration>,
    #[doc(hidden)]
    pub recording: Recording,
}

pub(super) struct Logger<'a> {
    options: &'a Options,
    pub log: Vec<u8>,
    /// By pass.
    pub times: Vec<Duration>,
    pub recorder: Recorder<'a>,
    module: &'a Module,
    source: Option<&'a Source>,
    names: &'a Names,
    function: GlobalId,
    started: Option<Instant>,
    /// The time of the earlier steps of the present pass.
    unclaimed: Duration,
    /// Where each line of the source starts, if rules are traced.
    lines: Vec<u32>,
}

impl<'a> Logger<'a> {
    pub fn new(input: &'a Input, names: &'a Names, options: &'a Options) -> Self {
        let (module, source) = (input.module(), input.source());
        let text = source.filter(|_| options.trace).map_or(&[][..], |source| &source.text);
        let breaks = (1..).zip(text).filter(|(_, byte)| **byte == b'\n').map(|(start, _)| start);
        let (lines, times) = ([0].into_iter().chain(breaks).collect(), vec![Duration::ZERO; Pass::ALL.len()]);
        let recorder = Recorder::new(module, options.recording.clone().unwrap_or_default());
        Logger {
            options,
            log: Vec::new(),
            times,
            recorder,
            module,
            source,
            names,
            function: GlobalId(0),
            started: None,
            unclaimed: Duration::ZERO,
            lines,
        }
    }

    pub fn start(&mut self, function: GlobalId) {
        self.function = function;
        self.started = self.options.time_passes.then(Instant::now);
    }

    /// Ends a step. Its time goes to the next pass that ends.
    pub fn pause(&mut self) {
        self.unclaimed += self.started.take().map_or(Duration::ZERO, |started| started.elapsed());
    }

    /// Ends a pass. `list` shows the code, if that was asked for.
    pub fn finished(&mut self, pass: Pass, list: impl FnOnce(&mut Vec<u8>)) {
        if let Some(started) = self.started {
            self.times[pass as usize] += started.elapsed() + std::mem::take(&mut self.unclaimed);
        }
        if self.options.print_after.contains(&pass) {
            self.log
                .extend(format!("; @{} after {}\n", self.module[self.function].name, pass.name()).bytes());
            list(&mut self.log);
        }
        self.start(self.function);
    }

    pub fn after_reading(&mut self, ir: &Function, subtarget: &TargetMachine) {
        self.recorder.description = Some(subtarget.description);
        self.after_ir(Pass::Read, ir);
        self.recorder.start(ir, subtarget.configuration.features);
    }

    pub fn after(&mut self, pass: Pass, e: &mut Editor) {
        e.expansions.drain(..).for_each(|firing| self.fired(&firing.rule, None, firing.offset));
        self.after_ir(pass, e.ir);
    }

    fn after_ir(&mut self, pass: Pass, ir: &Function) {
        let (module, description) = (self.module, self.recorder.description);
        self.finished(pass, |log| {
            log.extend(
                ir.dump_with(module, &|op| description.map(|description| description.name_of(op))).bytes(),
            )
        });
    }

    pub fn after_machine(&mut self, pass: Pass, machine: &Machine, code: &machine::Function) {
        let names = self.names;
        self.finished(pass, |log| code.dump(machine, names, log));
    }
}

impl Tracer for Logger<'_> {
    fn is_listening(&self) -> bool {
        self.options.trace || self.options.recording.is_some()
    }

    fn wants_trials(&self) -> bool {
        self.recorder.is_recording()
    }

    fn trying(&mut self, ir: &Function, trial: Trial) {
        self.recorder.record(ir, trial);
    }

    fn fired(&mut self, rule: &RuleInfo, value: Option<Value>, offset: u32) {
        if self.options.recording.is_some() {
            value.into_iter().for_each(|value| self.recorder.won(rule, value));
            self.recorder.recording.firings.push(Firing { rule: *rule, offset });
            if rule.kind == "Expand" && self.recorder.is_recording() {
                self.recorder.recording.expansions.push(*rule);
            }
        }
        if self.options.trace {
            let line = self.lines.partition_point(|&start| start <= offset);
            let place = match self.source {
                Some(source) => format!("{}:{line}:{}", source.name, offset - self.lines[line - 1] + 1),
                None => format!("@{}:{offset}", self.module[self.function].name),
            };
            self.log.extend(format!("{place}: {} {rule}\n", rule.kind).bytes());
        }
    }

    fn combiner_observer(&mut self, pass: Pass) -> Option<&mut dyn Observer> {
        self.recorder.observer(pass)
    }
}
