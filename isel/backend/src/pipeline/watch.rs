//! Traces, listings and times, for those who ask.

use crate::boundary::name_of;
use crate::emit::Names;
use crate::options::{Options, Pass};
use crate::study::Student;
use patsel_ir::{Function, GlobalId, Module};
use patsel_library::{Combiner, Firing};
use patsel_machine::{self as machine, Machine};
use patsel_rewrite::RuleInfo;
use std::time::{Duration, Instant};

pub(crate) struct Watch<'a> {
    pub options: &'a Options,
    pub log: Vec<u8>,
    /// By pass.
    pub times: Vec<Duration>,
    pub student: Student<'a>,
    module: &'a Module<'a>,
    names: &'a Names,
    function: GlobalId,
    started: Option<Instant>,
    /// Where each line of the source starts, if rules are traced.
    lines: Vec<u32>,
}

impl<'a> Watch<'a> {
    pub fn new(module: &'a Module<'a>, names: &'a Names, options: &'a Options) -> Self {
        let text = if options.trace { &module.source.text[..] } else { &[] };
        let breaks = (1..).zip(text).filter(|(_, byte)| **byte == b'\n').map(|(start, _)| start);
        let (lines, times) = ([0].into_iter().chain(breaks).collect(), vec![Duration::ZERO; Pass::ALL.len()]);
        let student = Student::new(module, options.study.clone().unwrap_or_default());
        Watch {
            options,
            log: Vec::new(),
            times,
            student,
            module,
            names,
            function: GlobalId(0),
            started: None,
            lines,
        }
    }

    pub fn start(&mut self, function: GlobalId) {
        self.function = function;
        self.started = self.options.time_passes.then(Instant::now);
    }

    /// Ends a pass. `list` shows the code, if that was asked for.
    pub fn finished(&mut self, pass: Pass, list: impl FnOnce(&mut Vec<u8>)) {
        if let Some(started) = self.started {
            self.times[pass as usize] += started.elapsed();
        }
        if self.options.print_after.contains(&pass) {
            self.log
                .extend(format!("; @{} after {}\n", self.module[self.function].name, pass.name()).bytes());
            list(&mut self.log);
        }
        self.start(self.function);
    }

    pub fn after(&mut self, pass: Pass, ir: &Function) {
        let (module, description) = (self.module, self.student.description);
        self.finished(pass, |log| log.extend(ir.dump_with(module, &|op| name_of(op, description)).bytes()));
    }

    pub fn after_machine(&mut self, pass: Pass, machine: &Machine, code: &machine::Function) {
        let names = self.names;
        self.finished(pass, |log| code.dump(machine, names, log));
    }

    /// Whether anyone wants to know which rules fire.
    #[inline]
    pub fn is_listening(&self) -> bool {
        self.options.trace || self.options.study.is_some()
    }

    /// Notes that `rule` fired on what came from `offset` in the source.
    #[inline]
    pub fn fired(&mut self, rule: &RuleInfo, offset: u32) {
        if self.options.study.is_some() {
            self.student.study.firings.push(Firing { rule: *rule, offset });
            if rule.kind == "Expand" && self.student.is_studying() {
                self.student.study.expansions.push(*rule);
            }
        }
        if self.options.trace {
            let line = self.lines.partition_point(|&start| start <= offset);
            let (file, column) = (&self.module.source.name, offset - self.lines[line - 1] + 1);
            self.log.extend(format!("{file}:{line}:{column}: {} {rule}\n", rule.kind).bytes());
        }
    }

    pub fn combined(&mut self, combiner: &mut Combiner) {
        combiner.take_trace().iter().for_each(|firing| self.fired(&firing.rule, firing.offset));
    }
}
