//! `patsel explain`.
//!
//! The input is compiled as usual, while the back end notes how the line's instructions look whenever rules are
//! tried on them. `replay` runs the rule's tests on each of those snapshots, and `verdict` says what mattered.
//! `pseudos` does the same for `Expand` rules, from the rules that fired.

mod pseudos;
mod replay;
mod verdict;

use crate::compile::failure;
use crate::failure::{Failure, Outcome};
use crate::files;
use crate::rule_file::Loaded;
use crate::target_flags::TargetFlags;
use crate::tried_rules::{Combines, TriedRules};
use patsel_backend::recording::{Recorder, Recording, Snapshot};
use patsel_backend::{Compiler, Pass, Report, Target, unknown};
use patsel_core::FeatureSet;
use patsel_ir::Source;
use patsel_library::{Combiner, Stage};
use patsel_rewrite::RuleInfo;
use std::io::IsTerminal;
use std::ops::Range;
use std::path::PathBuf;
use verdict::Case;

/// Say why a rule did not fire on an instruction
#[derive(clap::Args)]
#[command(mut_arg("rules", |rules| rules.conflicts_with("TargetFlags")), after_help = "\
Name the line of the pattern's root: for (add (shl $a, 2), $b), that of the add.
`compile --trace` and `coverage` show the names of rules.

Examples:
  patsel explain main.ll --line 12 --rule add.SH2ADD --mtriple riscv64
  patsel explain main.ll --line 7 --rule shl_of_shifted_and --opt
  patsel explain main.ll --line 7 --rule mine --rules mine.pat")]
pub struct Explain {
    /// The .ll file, or - for standard input
    input: PathBuf,
    /// The line of the instruction, counted from 1
    #[arg(long, value_name = "NUMBER")]
    line: usize,
    /// The rule's name
    #[arg(long, value_name = "NAME")]
    rule: String,
    /// Explain what `opt` does, which needs no target
    #[arg(long, conflicts_with = "TargetFlags")]
    opt: bool,
    #[command(flatten)]
    target: TargetFlags,
    #[command(flatten)]
    rules: TriedRules,
}

impl Explain {
    pub fn run(self, targets: &[&dyn Target]) -> Outcome {
        let source = files::read(&self.input)?;
        let subject = bytes_of_line(&source, self.line)
            .ok_or_else(|| Failure::usage(format!("{} has no line {}", source.name, self.line)))?;
        let (is_opt, compiled) = (self.opt || self.rules.rules.is_some(), std::cell::OnceCell::new());
        let (rules, recording) = if is_opt {
            record_opt(&source, subject.clone(), &self.rule, self.rules.load()?)?
        } else {
            let (rules, recording) =
                record_compile(&source, subject.clone(), &self.rule, self.target, targets)?;
            (compiled.get_or_init(|| rules), recording)
        };
        let case = Case { source: &source, subject, recording: &recording, program: &rules.program, is_opt };
        let colour = std::io::stdout().is_terminal() && crate::failure::colour();
        files::print((case.verdict(&self.rule).render(&rules.sources, colour) + "\n").as_bytes())
    }
}

fn bytes_of_line(source: &Source, line: usize) -> Option<Range<u32>> {
    let lines = source.text.split_inclusive(|&byte| byte == b'\n');
    let mut ranges = lines.scan(0, |end, text| {
        let start = std::mem::replace(end, *end + text.len() as u32);
        Some(start..*end)
    });
    ranges.nth(line.checked_sub(1)?)
}

/// Whether the rule `name` is among the target's `own`, and not the library's.
fn is_own(name: &str, own: &[RuleInfo]) -> Outcome<bool> {
    let rules = || own.iter().chain(Combiner::RULES);
    let place = rules().position(|known| known.name == name);
    place.map(|place| place < own.len()).ok_or_else(|| unknown_rule(name, rules()))
}

/// An anonymous rule is named after its roots, so the name of an instruction or an operation finds some.
fn unknown_rule<'a>(name: &str, rules: impl Iterator<Item = &'a RuleInfo> + Clone) -> Failure {
    const MOST_LISTED: usize = 8;
    let mut related: Vec<&RuleInfo> = rules.clone().filter(|rule| rule.name.contains(name)).collect();
    related.sort_by_key(|rule| (rule.name.split('.').all(|part| part != name), rule.name));
    related.dedup_by_key(|rule| rule.name);
    let lines: String = related.iter().take(MOST_LISTED).map(|rule| format!("\n  {rule}")).collect();
    let more = if related.len() > MOST_LISTED { "\n  ..." } else { "" };
    Failure::usage(format!(
        "{}\n{}a rule with no name is called after the roots of its sides, as `add.ADDI` is; `--trace` and `coverage` show names",
        unknown("rule", name, rules.map(|rule| rule.name)),
        if lines.is_empty() { lines } else { format!("these have it in their names:{lines}{more}\n") },
    ))
}

fn record_compile(
    source: &Source,
    subject: Range<u32>,
    rule: &str,
    flags: TargetFlags,
    targets: &[&dyn Target],
) -> Outcome<(Loaded, Recording)> {
    let mut options = flags.options();
    options.recording = Some(subject.clone());
    let compiler = Compiler::new(source, targets, &options).map_err(|error| failure(error, source))?;
    let description = compiler.target().description();
    let is_own = is_own(rule, description.rules)?;
    let mut report = Report::default();
    let (outcome, recording) = (compiler.machine_code(&mut report).map(drop), report.recording);
    // Otherwise the error may be the very thing to explain.
    if recording.snapshots.is_empty() {
        outcome.map_err(|error| failure(error, source))?;
    }
    let is_target = is_own && !means_widening(rule, &recording, &subject);
    Ok((if is_target { Loaded::of_target(description)? } else { Loaded::library()? }, recording))
}

/// A `Widen` rule may have the name of a lowering. It is the one meant if the line has an odd width.
fn means_widening(name: &str, recording: &Recording, line: &Range<u32>) -> bool {
    let is_on_the_line =
        |snapshot: &Snapshot| snapshot.values[0].offset.is_some_and(|offset| line.contains(&offset));
    Combiner::RULES.iter().any(|rule| rule.kind == "Widen" && rule.name == name)
        && recording
            .snapshots
            .iter()
            .any(|snapshot| snapshot.pass == Pass::Prepare && is_on_the_line(snapshot))
}

fn record_opt(
    source: &Source,
    subject: Range<u32>,
    rule: &str,
    combines: Combines,
) -> Outcome<(&'static Loaded, Recording)> {
    if combines.infos.iter().all(|known| known.name != rule) {
        return Err(unknown_rule(rule, combines.infos.iter()));
    }
    let loaded = combines.loaded()?;
    let in_ir = |error| Failure::in_ir(&error, source);
    let file = patsel_llvm::File::read(source, &crate::opt::reading()).map_err(in_ir)?;
    let (mut combiner, mut recorder) = (combines.combiner, Recorder::new(&file.module, subject));
    combiner.start_tracing();
    let outcome = file.print_edited(|function| {
        function.clear_unreachable_blocks();
        recorder.start(function, FeatureSet::EMPTY);
        combiner.run_observed(function, Stage::Optimize, recorder.observer(Pass::Combine))
    });
    outcome.map_err(in_ir)?;
    Ok((loaded, Recording { firings: combiner.take_trace(), ..recorder.recording }))
}
