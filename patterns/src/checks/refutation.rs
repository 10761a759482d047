//! Runs each rule on samples, at each of its types.

use patsel_meaning::Unsupported;
use patsel_tablegen::Diagnostic;
use rustc_hash::FxHashSet;

use super::{Options, constants, cycles};
use crate::model::{NodeKind, Program, Rule, RuleKind};
use crate::obligations::{Lanes, Obligation, Subject};
use crate::parallel::on_all_cores;
use crate::sampling::{Sampler, Witness};

/// Effort is in steps of the evaluator, of which an unoptimised build takes some thirty million a second.
/// Each rule gets this much, whatever else its file holds.
const RULE_EFFORT: usize = 1_000_000;
/// Where no sample has passed a rule's guards, at one instance and at all of them. It is spent before accusing.
const INSTANCE_PATIENCE: usize = 100_000;
const RULE_PATIENCE: usize = 20_000_000;
const MEND: &str = "`patsel prove --fix` looks for a guard or a flag that mends it";

/// One way in which a rule fires.
pub struct Firing<'a> {
    pub subject: Subject<'a>,
    pub witness: Witness,
}

#[derive(Default)]
pub struct Sampled<'a> {
    pub errors: Vec<Diagnostic>,
    /// The names of the rules that have one.
    pub accused: FxHashSet<&'a str>,
    /// Of rules that samples could not judge.
    pub warnings: Vec<Diagnostic>,
    /// The names of those rules.
    pub doubted: FxHashSet<&'a str>,
    /// Places to start looking for rules that never end.
    pub firings: Vec<Firing<'a>>,
}

/// What the samples of a rule have shown, if it fires and none is a counterexample.
#[derive(Default)]
struct Survival<'a> {
    firings: Vec<Firing<'a>>,
    /// Why that says nothing of whether it is right.
    doubt: Option<String>,
}

struct Job<'a> {
    rule: &'a Rule,
    /// None where the rule is taken to be right, and only its firings are wanted.
    effort: Option<usize>,
    /// How many firings are wanted at the narrowest instance.
    firings: usize,
}

/// Judges the rules that are `named`, and finds firings of those that later checks want.
pub fn sample<'a>(program: &'a Program, options: &Options, named: &FxHashSet<&str>) -> Sampled<'a> {
    let rules = program.rules.values();
    let is_sampled = |rule: &Rule| options.covers(rule) && named.contains(rule.name.as_str());
    let starts = cycles::Starts::new(program, options);
    let jobs = rules.iter().map(|rule| Job {
        rule,
        effort: is_sampled(rule).then_some(RULE_EFFORT),
        firings: starts.wanted_of(rule) + constants::starts_wanted_of(rule),
    });
    let claims = program.claims.iter().map(|rule| Job {
        rule,
        effort: is_sampled(rule).then_some(RULE_EFFORT),
        firings: 0,
    });
    let jobs: Vec<Job> = jobs.chain(claims).filter(|job| job.effort.is_some() || job.firings > 0).collect();
    let results = on_all_cores(&jobs, |job| run(program, job));

    // The forms of one record have one name. It gets one error, and is tested if any form is.
    let names = jobs.iter().map(|job| job.rule.name.as_str());
    let tested: FxHashSet<&str> =
        names.zip(&results).filter(|(_, result)| !matches!(result, Ok(None))).map(|(name, _)| name).collect();
    let mut sampled = Sampled::default();
    for (&Job { rule, effort, .. }, result) in jobs.iter().zip(results) {
        match result {
            Ok(Some(Survival { firings, doubt })) => {
                sampled.firings.extend(firings);
                let doubt = doubt.filter(|_| {
                    effort.is_some() && rule.trusted.is_none() && sampled.doubted.insert(&rule.name)
                });
                sampled.warnings.extend(doubt.map(|doubt| {
                    rule.warning(format!("rule `{}` is not checked: {doubt}", rule.name), "")
                        .help(super::VOUCH)
                }));
            }
            Ok(None) if tested.contains(rule.name.as_str()) => {}
            _ if effort.is_none() || !sampled.accused.insert(&rule.name) => {}
            Ok(None) => sampled.errors.push(untested(rule)),
            Err(error) => sampled.errors.push(error),
        }
    }
    sampled.errors.sort_by_key(Diagnostic::span);
    sampled.warnings.sort_by_key(Diagnostic::span);
    sampled
}

/// Whether sampling finds a rule wrong, with the effort that a build gives it.
pub fn refutes(program: &Program, rule: &Rule) -> bool {
    let job = Job { rule, effort: Some(RULE_EFFORT), firings: 0 };
    run_briefly(&Subject::all(program, rule), &job).is_err()
}

/// `None` if no sample passes its guards.
fn run<'a>(program: &'a Program, job: &Job<'a>) -> Result<Option<Survival<'a>>, Diagnostic> {
    // Only a trusted rule can name such an instruction.
    if job.rule.emitted().any(|(_, id, _)| program.machine.instructions[id].semantics.is_none()) {
        return Ok(Some(Survival::default()));
    }
    let subjects = Subject::all(program, job.rule);
    let found = run_briefly(&subjects, job)?;
    if found.is_some() || job.effort.is_none() || job.rule.form > 0 {
        return Ok(found);
    }
    run_with(&subjects, job, RULE_PATIENCE / subjects.len())
}

fn run_briefly<'a>(subjects: &[Subject<'a>], job: &Job) -> Result<Option<Survival<'a>>, Diagnostic> {
    run_with(subjects, job, INSTANCE_PATIENCE.min(INSTANCE_PATIENCE * 4 / subjects.len()))
}

fn run_with<'a>(
    subjects: &[Subject<'a>],
    job: &Job,
    patience: usize,
) -> Result<Option<Survival<'a>>, Diagnostic> {
    let effort = job.effort.unwrap_or(0) / subjects.len();
    let mut survival: Option<Survival> = None;
    for &subject in subjects {
        let obligation =
            Obligation::of(subject, Lanes::Few, &[]).map_err(|why| unsupported(subject, &why))?;
        if obligation.terms.as_constant(obligation.fires) == Some(0u8.into()) {
            continue;
        }
        let mut sampler = Sampler::new(subject, &obligation);
        let mut found = sampler.refute(effort);
        if found.is_none() && !sampler.has_mattered() {
            found = sampler.persist(patience, effort);
        }
        match (found, &job.rule.rust_guard) {
            (Some(counterexample), None) => {
                let error = counterexample.explain(subject, &obligation);
                let may_mend = job.rule.kind == RuleKind::Combine
                    && subject.program.claims.iter().all(|claim| claim.name != job.rule.name);
                return Err(if may_mend { error.help(MEND) } else { error });
            }
            (Some(_), Some(method)) => {
                let doubt = format!("it is right only if the Rust method `{method}` rules out enough");
                survival.get_or_insert_default().doubt.get_or_insert(doubt);
            }
            (None, _) => {}
        }
        if let Some((_, flag)) = job.rule.approximations().iter().next() {
            let doubt =
                format!("`{flag}` allows an approximate result, so only samples that round nothing count");
            survival.get_or_insert_default().doubt.get_or_insert(doubt);
        }
        if sampler.has_fired() {
            let firings = &mut survival.get_or_insert_default().firings;
            let count = if firings.is_empty() { job.firings } else { job.firings.div_ceil(4) };
            if count > 0 {
                firings
                    .extend(sampler.witnesses(count).into_iter().map(|witness| Firing { subject, witness }));
            }
        }
    }
    Ok(survival)
}

fn unsupported(subject: Subject, why: &Unsupported) -> Diagnostic {
    let rule = subject.rule;
    rule.error(format!("rule `{}` cannot be checked at {}: {why}", rule.name, subject.describe()), "")
}

fn untested(rule: &Rule) -> Diagnostic {
    let error = rule.error(
        format!("rule `{}` may never fire: no sample satisfies its guard", rule.name),
        "so it has not been tested",
    );
    let error = if rule.examples.is_empty() {
        let constant = rule.left().find(|(_, node)| node.kind == NodeKind::Constant);
        let name = constant.and_then(|(_, node)| node.name.as_deref()).unwrap_or("c");
        error.help(format!("give inputs that do, as in `let Examples = [(ops 641:${name})];`"))
    } else {
        error.note("nor do its `Examples`")
    };
    error.help("`patsel prove` decides whether the guard can hold, and finds such inputs if it can")
}
