//! `Combine` rules that rewrite into each other for ever.
//!
//! Each rule's left side is built, with constants for which it fires, and rewritten as the combiner would. Rules
//! are accused only of what such a run shows: a value that is met again while it is still being rewritten.
//! Where a rule would have joined in had more bits of the leaves been known, the run is made again with those.

use patsel_core::{FeatureSet, Op};
use patsel_tablegen::Diagnostic;
use rustc_hash::{FxHashMap, FxHashSet};

use super::refutation::Firing;
use super::workbench::{Undecided, Workbench};
use super::{Options, listed, quoted};
use crate::interpreter::{Build, Graph, RuleIndex};
use crate::model::{NodeId, NodeKind, Program, Rule, RuleKind};

const FIRINGS_PER_RULE: usize = 4;
/// Enough for a constant to come round again at i8, two rules at a time.
const MAX_STEPS: usize = 600;
const MAX_DEPTH: usize = 100;
/// How many rules of a cycle may each need bits to be known that no earlier one did.
const MAX_ASSUMPTIONS: usize = 2;
const STEPS_SHOWN: usize = 8;
const DEPTH_SHOWN: u32 = 5;

/// Chooses the rules from which runs start.
pub struct Starts<'a> {
    options: &'a Options,
    /// What the rules being checked build. A built-in rule can join them in a cycle only at one of these.
    built: FxHashSet<Op>,
}

impl<'a> Starts<'a> {
    pub fn new(program: &Program, options: &'a Options) -> Starts<'a> {
        let rules = program.rules_of(RuleKind::Combine).filter(|(_, rule)| options.covers(rule));
        let nodes = rules.flat_map(|(_, rule)| rule.right());
        Starts { options, built: nodes.filter_map(|(_, node)| Some(node.kind.as_op()?.op)).collect() }
    }

    pub fn wanted_of(&self, rule: &Rule) -> usize {
        let is_reached =
            || rule.nodes[rule.root].kind.as_op().is_some_and(|root| self.built.contains(&root.op));
        let is_wanted =
            rule.kind == RuleKind::Combine && builds(rule) && (self.options.covers(rule) || is_reached());
        if is_wanted { FIRINGS_PER_RULE } else { 0 }
    }
}

pub fn find(program: &Program, options: &Options, firings: &[Firing]) -> Vec<Diagnostic> {
    let (index, subtargets) = (RuleIndex::new(program), telling_subtargets(program));
    let (mut errors, mut accused) = (Vec::new(), FxHashSet::default());
    for firing in firings.iter().filter(|firing| firing.subject.rule.kind == RuleKind::Combine) {
        let rule = firing.subject.rule;
        let own = rule
            .condition
            .cases()
            .iter()
            .map(|case| case.present)
            .filter(|features| !subtargets.contains(features));
        for features in
            own.chain(subtargets.iter().copied()).filter(|features| rule.condition.holds(*features))
        {
            if accused.contains(&rule.name) {
                break;
            }
            let mut bench = Workbench::new(program, &index, features, firing.subject.instance.modes.first());
            let Ok(start) = bench.left_side(firing) else { break };
            let (steps, open, finished) = Default::default();
            let mut run = Run { bench, steps, open, finished };
            let Some(first) = run.search(start, firings, MAX_ASSUMPTIONS) else { continue };
            let mut rules: Vec<&Rule> = Vec::new();
            for step in &run.steps[first..] {
                if !rules.iter().any(|known| known.name == step.rule.name) {
                    rules.push(step.rule);
                }
            }
            let is_new = rules.iter().any(|rule| options.covers(rule) && !accused.contains(&rule.name));
            accused.extend(rules.iter().map(|rule| &rule.name).filter(|_| is_new));
            if is_new {
                errors.push(run.explain(first, &rules, options));
            }
        }
    }
    errors
}

/// No feature, every feature, and each declared subtarget; but only one of those with the same `Combine` rules.
fn telling_subtargets(program: &Program) -> Vec<FeatureSet> {
    let every = program
        .subtargets
        .features
        .values()
        .iter()
        .fold(FeatureSet::EMPTY, |all, feature| all | feature.implied);
    let declared = program.subtargets.declared().map(|(_, features)| features);
    let mut seen = FxHashSet::default();
    let is_new = |features: &FeatureSet| {
        seen.insert(
            program
                .rules_of(RuleKind::Combine)
                .map(|(_, rule)| rule.condition.holds(*features))
                .collect::<Vec<_>>(),
        )
    };
    [FeatureSet::EMPTY, every].into_iter().chain(declared).filter(is_new).collect()
}

struct Application<'a> {
    rule: &'a Rule,
    from: NodeId,
    to: NodeId,
}

enum Stop {
    /// The steps from this one on bring back the value that they started from.
    Cycle(usize),
    TooLong,
    Undecided,
}

impl From<Undecided> for Stop {
    fn from(_: Undecided) -> Stop {
        Stop::Undecided
    }
}

struct Run<'a> {
    bench: Workbench<'a>,
    steps: Vec<Application<'a>>,
    /// The values being rewritten, each with the number of steps taken before it was met.
    open: FxHashMap<NodeId, usize>,
    finished: FxHashMap<NodeId, NodeId>,
}

impl Run<'_> {
    /// As [`Run::endless_steps`], but it may assume known bits for so many more rules.
    fn search(&mut self, start: NodeId, firings: &[Firing], assumptions_left: usize) -> Option<usize> {
        (self.steps, self.open, self.finished, self.bench.others, self.bench.near_misses) =
            Default::default();
        let found = self.endless_steps(start);
        if found.is_some() || assumptions_left == 0 {
            return found;
        }
        let given = self.bench.assumptions();
        let mut near_misses = std::mem::take(&mut self.bench.near_misses);
        near_misses.retain(|(rule, _)| builds(rule));
        near_misses.into_iter().find_map(|(rule, value)| {
            let own = firings.iter().filter(|firing| std::ptr::eq(firing.subject.rule, rule));
            let witnesses = own.take(FIRINGS_PER_RULE).map(|firing| &firing.witness);
            let fires = self.bench.assume_for((rule, value), &given, witnesses).ok()?;
            fires.then(|| self.search(start, firings, assumptions_left - 1))?
        })
    }

    /// The first of the steps that go on for ever, if rewriting `start` does.
    fn endless_steps(&mut self, start: NodeId) -> Option<usize> {
        match self.rewrite(start, 0) {
            Err(Stop::Cycle(first)) if first < self.steps.len() => Some(first),
            // Rules that compute constants may be counting down. Others, on so small a start, are only growing it.
            Err(Stop::TooLong) => {
                let first = self.steps.len() / 2;
                let computes = |step: &Application| {
                    step.rule.right().any(|(_, node)| is_constant(&node.kind)) && reads_constants(step.rule)
                };
                (self.steps.len() > MAX_DEPTH / 4 && !self.steps[first..].iter().any(computes))
                    .then_some(first)
            }
            _ => None,
        }
    }

    /// Rewrites the operands, then the value, until nothing applies.
    fn rewrite(&mut self, start: NodeId, depth: usize) -> Result<NodeId, Stop> {
        let (mut value, mut passed) = (start, Vec::new());
        let result = loop {
            if let Some(result) = self.finished.get(&value) {
                break *result;
            }
            if let Some(first) = self.open.insert(value, self.steps.len()) {
                return Err(Stop::Cycle(first));
            }
            if self.steps.len() > MAX_STEPS || depth > MAX_DEPTH {
                return Err(Stop::TooLong);
            }
            passed.push(value);
            match self.step(value, depth)? {
                Some(next) => value = next,
                None => break value,
            }
        };
        self.finished.extend(passed.into_iter().map(|value| (value, result)));
        Ok(result)
    }

    fn step(&mut self, value: NodeId, depth: usize) -> Result<Option<NodeId>, Stop> {
        let (NodeKind::Op(node), ty) = (self.bench.kind(value).clone(), self.bench.ty(value)) else {
            return Ok(None);
        };
        let (mut operands, outer) = (node.operands.clone(), self.bench.others.len());
        for place in 0..operands.len() {
            self.bench.others.extend(operands[..place].iter().chain(&operands[place + 1..]));
            operands[place] = self.rewrite(operands[place], depth + 1)?;
            self.bench.others.truncate(outer);
        }
        if operands != node.operands {
            return Ok(Some(self.bench.operation(node.op, node.cond, operands, node.flags, ty)?));
        }
        let known = self.bench.known(value)?;
        if ty.is_int() && known.zeros | known.ones == ty.mask() {
            return Ok(Some(self.bench.build_constant(known.ones, ty)));
        }
        let found = self.bench.first_match(RuleKind::Combine, value)?;
        // A rule that could fire before any other has its own runs.
        if self.steps.is_empty() {
            self.bench.near_misses.clear();
        }
        let Some(found) = found else { return Ok(None) };
        let to = found.replacement(&mut self.bench).ok_or(Undecided)?;
        self.steps.push(Application { rule: found.rule, from: value, to });
        Ok(Some(to))
    }

    fn explain(&self, first: usize, rules: &[&Rule], options: &Options) -> Diagnostic {
        let names = listed(rules.iter().map(|rule| quoted(rule)));
        let message = match rules {
            [_] => format!("rule {names} rewrites its own result for ever"),
            _ => format!("rules {names} rewrite into each other for ever"),
        };
        let blamed = rules.iter().position(|rule| options.covers(rule)).unwrap_or(0);
        let others = rules.iter().enumerate().filter(|(place, _)| *place != blamed);
        let error = others.fold(rules[blamed].error(message, ""), |error, (_, rule)| {
            error.label(rule.origin.span, "with this")
        });
        let steps = &self.steps[first..];
        let line = |step: &Application| {
            let [from, to] = [step.from, step.to].map(|value| self.bench.text(value, DEPTH_SHOWN));
            format!("\n  `{}` turns {from} into {to}", step.rule.name)
        };
        let lines: String = steps.iter().take(STEPS_SHOWN).map(line).collect();
        let end = if steps.len() > STEPS_SHOWN { "and so on" } else { "and it starts again" };
        error
            .note(format!(
                "at {}{}:{lines}\n  {end}",
                self.bench.ty(steps[0].from),
                self.bench.assumptions_text()
            ))
            .help("choose one form as the canonical one, and guard or remove the rule that leaves it")
    }
}

fn builds(rule: &Rule) -> bool {
    rule.right().any(|(_, node)| node.kind.as_op().is_some())
}

fn is_constant(kind: &NodeKind) -> bool {
    matches!(kind, NodeKind::Computed(_) | NodeKind::Literal(_))
}

fn reads_constants(rule: &Rule) -> bool {
    rule.left().any(|(_, node)| node.kind == NodeKind::Constant)
}
