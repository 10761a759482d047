//! `patsel coverage`.

use crate::compile::failure;
use crate::failure::{Failure, Outcome};
use crate::files;
use crate::rule_file::Loaded;
use crate::target_flags::TargetFlags;
use crate::tried_rules::{Combines, TriedRules};
use patsel_backend::{Compiler, Report, Target};
use patsel_core::{FeatureSet, Op};
use patsel_library::Stage;
use patsel_patterns::model::{NodeKind, Rule, RuleKind};
use patsel_rewrite::RuleInfo;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

/// Compile some files, and list the target's rules that never fired
#[derive(clap::Args)]
#[command(mut_arg("rules", |rules| rules.conflicts_with("TargetFlags")), after_help = "\
Combine, Widen, Lower, Pat and Expand rules count, if some function's subtarget has their features.

Examples:
  patsel coverage tests/*.ll --mtriple riscv64 --mattr +m,+zbb
  patsel coverage tests/*.ll --rules mine.pat")]
pub struct Coverage {
    /// The .ll files, all for one target
    #[arg(required = true)]
    inputs: Vec<PathBuf>,
    /// Also list the built-in combines and lowerings
    #[arg(long)]
    built_in: bool,
    #[command(flatten)]
    target: TargetFlags,
    #[command(flatten)]
    rules: TriedRules,
}

/// What compiling has shown so far.
#[derive(Default)]
struct Tally {
    /// Names and positions: a target's rule may have the name of one of the library's.
    fired: BTreeSet<(&'static str, &'static str)>,
    subtargets: Vec<FeatureSet>,
}

impl Coverage {
    pub fn run(self, targets: &[&dyn Target]) -> Outcome {
        if self.rules.rules.is_some() {
            return self.run_opt(self.rules.load()?);
        }
        let mut options = self.target.options();
        options.recording = Some(0..0);
        let (mut tally, mut chosen) = (Tally::default(), None);
        for input in &self.inputs {
            let source = files::read(input)?;
            let compiler =
                Compiler::new(&source, targets, &options).map_err(|error| failure(error, &source))?;
            let own = compiler.target().description();
            let first = chosen.get_or_insert(own).name;
            if first != own.name {
                return Err(Failure::usage(format!(
                    "{} is for {}, and the files before it for {first}",
                    source.name, own.name
                )));
            }
            let mut report = Report::default();
            compiler.assembly(&mut report).map_err(|error| failure(error, &source))?;
            tally.fired.extend(
                report.recording.firings.iter().map(|firing| (firing.rule.name, firing.rule.position)),
            );
            tally.subtargets.extend(compiler.feature_sets());
        }

        let description = chosen.expect("there is an input");
        let (target, library) =
            (Loaded::of_target(description)?, self.built_in.then(Loaded::library).transpose()?);
        let mut tables = vec![(&target, description.rules)];
        tables.extend(library.iter().map(|library| (library, patsel_library::Combiner::RULES)));
        files::print(tally.report(&tables, self.built_in, is_compiled).as_bytes())
    }

    fn run_opt(&self, mut combines: Combines) -> Outcome {
        combines.combiner.start_tracing();
        for input in &self.inputs {
            crate::opt::optimize(&files::read(input)?, &mut combines.combiner)?;
        }
        let fired =
            combines.combiner.take_trace().into_iter().map(|firing| (firing.rule.name, firing.rule.position));
        let tally = Tally { fired: fired.collect(), subtargets: vec![FeatureSet::EMPTY] };
        let is_run = |rule: &Rule| rule.kind == RuleKind::Combine && is_in(Stage::Optimize, rule);
        files::print(tally.report(&[(combines.loaded()?, combines.infos)], self.built_in, is_run).as_bytes())
    }
}

impl Tally {
    fn report(
        &self,
        tables: &[(&Loaded, &[RuleInfo])],
        built_in: bool,
        is_counted: fn(&Rule) -> bool,
    ) -> String {
        let (mut counted, mut unavailable) = (BTreeMap::new(), BTreeSet::new());
        for (Loaded { program, sources, .. }, infos) in tables {
            let is_available = |rule: &Rule, features| {
                let mode = program.subtargets.mode_of(features);
                rule.condition.holds(features)
                    && mode.is_some_and(|mode| rule.instances.iter().any(|own| own.modes.contains(mode)))
            };
            let rules = program.rules.values().iter().zip(*infos);
            for (rule, info) in
                rules.filter(|(rule, _)| is_counted(rule) && (built_in || !rule.origin.is_built_in))
            {
                let position = sources.position(rule.origin.span);
                let key = (position.file.to_string(), position.line, info.name);
                if self.subtargets.iter().any(|&features| is_available(rule, features)) {
                    counted.insert(key, info);
                } else {
                    unavailable.insert(key);
                }
            }
        }
        let idle = counted.values().filter(|rule| !self.fired.contains(&(rule.name, rule.position)));
        let idle: Vec<String> =
            idle.map(|rule| format!("{}: {} {}\n", rule.position, rule.kind, rule.name)).collect();
        let others = match unavailable.iter().filter(|key| !counted.contains_key(key)).count() {
            0 => String::new(),
            count => format!("; {count} more are for other subtargets"),
        };
        format!("{}{} of {} rules never fired{others}\n", idle.concat(), idle.len(), counted.len())
    }
}

/// Jumps, freezes and the addresses of slots are emitted without trying rules.
pub fn is_engines_work(rule: &Rule) -> bool {
    let root = &rule.nodes[rule.root].kind;
    let is_special = root.as_op().is_some_and(|node| matches!(node.op, Op::BR | Op::FREEZE));
    rule.kind == RuleKind::Pat && (is_special || *root == NodeKind::FrameSlot)
}

/// Whether a compilation reports it when it fires.
fn is_compiled(rule: &Rule) -> bool {
    use RuleKind::{AddressPat, Combine, Expand, Lower, Pat, Widen};
    matches!(rule.kind, Combine | Widen | Lower | AddressPat | Pat | Expand)
        && !is_engines_work(rule)
        && is_in(Stage::BeforeLegalization { cost: &|_| None }, rule)
}

fn is_in(stage: Stage, rule: &Rule) -> bool {
    rule.group.as_deref().is_none_or(|group| stage.takes(group))
}
