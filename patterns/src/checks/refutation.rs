//! Runs each rule on samples, at each of its types.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use patsel_meaning::Unsupported;
use patsel_tablegen::Diagnostic;
use rustc_hash::FxHashSet;

use super::{Options, constants, cycles};
use crate::model::{NodeKind, Program, Rule};
use crate::obligations::{Lanes, Obligation, Subject};
use crate::sampling::{Sampler, Witness};

/// Effort is in steps of the evaluator, of which an unoptimised build takes some thirty million a second.
/// A file's rules share the total, within these bounds for each.
const TOTAL_EFFORT: usize = 30_000_000;
const RULE_EFFORT: std::ops::RangeInclusive<usize> = 40_000..=1_000_000;
/// Where no sample has passed a rule's guards, at one instance and at all of them. It is spent before accusing.
const INSTANCE_PATIENCE: usize = 100_000;
const RULE_PATIENCE: usize = 20_000_000;
const STACK_BYTES: usize = 16 << 20;

/// One way in which a rule fires.
pub struct Firing<'a> {
    pub subject: Subject<'a>,
    pub witness: Witness,
}

pub struct Sampled<'a> {
    pub errors: Vec<Diagnostic>,
    /// Places to start looking for rules that never end.
    pub firings: Vec<Firing<'a>>,
}

struct Job<'a> {
    rule: &'a Rule,
    /// None where the rule is taken to be right, and only its firings are wanted.
    effort: Option<usize>,
    /// How many firings are wanted at the narrowest instance.
    firings: usize,
}

pub fn sample<'a>(program: &'a Program, options: &Options) -> Sampled<'a> {
    let rules = program.rules.values();
    let is_sampled = |rule: &Rule| options.covers(rule) && options.lock.is_none();
    let share = TOTAL_EFFORT / rules.iter().filter(|rule| is_sampled(rule)).count().max(1);
    let effort = share.clamp(*RULE_EFFORT.start(), *RULE_EFFORT.end());
    let starts = cycles::Starts::new(program, options);
    let jobs = rules.iter().map(|rule| Job {
        rule,
        effort: is_sampled(rule).then_some(effort),
        firings: starts.wanted_of(rule) + constants::starts_wanted_of(rule),
    });
    let jobs: Vec<Job> = jobs.filter(|job| job.effort.is_some() || job.firings > 0).collect();
    let results = on_all_cores(&jobs, |job| run(program, job));

    // The forms of one record have one name. It gets one error, and is tested if any form is.
    let names = jobs.iter().map(|job| job.rule.name.as_str());
    let tested: FxHashSet<&str> =
        names.zip(&results).filter(|(_, result)| !matches!(result, Ok(None))).map(|(name, _)| name).collect();
    let (mut sampled, mut accused) =
        (Sampled { errors: Vec::new(), firings: Vec::new() }, FxHashSet::default());
    for (Job { rule, effort, .. }, result) in jobs.iter().zip(results) {
        match result {
            Ok(Some(firings)) => sampled.firings.extend(firings),
            Ok(None) if tested.contains(rule.name.as_str()) => {}
            _ if effort.is_none() || !accused.insert(&rule.name) => {}
            Ok(None) => sampled.errors.push(untested(rule)),
            Err(error) => sampled.errors.push(error),
        }
    }
    sampled.errors.sort_by_key(Diagnostic::span);
    sampled
}

/// Whether sampling finds a rule wrong, with the least effort that a build gives to any rule.
pub fn refutes(program: &Program, rule: &Rule) -> bool {
    let job = Job { rule, effort: Some(*RULE_EFFORT.start()), firings: 0 };
    run_briefly(&Subject::all(program, rule), &job).is_err()
}

/// The rule's firings; `None` if no sample passes its guards.
fn run<'a>(program: &'a Program, job: &Job<'a>) -> Result<Option<Vec<Firing<'a>>>, Diagnostic> {
    let subjects = Subject::all(program, job.rule);
    let found = run_briefly(&subjects, job)?;
    if found.is_some() || job.effort.is_none() || job.rule.form > 0 {
        return Ok(found);
    }
    run_with(&subjects, job, RULE_PATIENCE / subjects.len())
}

fn run_briefly<'a>(subjects: &[Subject<'a>], job: &Job) -> Result<Option<Vec<Firing<'a>>>, Diagnostic> {
    run_with(subjects, job, INSTANCE_PATIENCE.min(INSTANCE_PATIENCE * 4 / subjects.len()))
}

fn run_with<'a>(
    subjects: &[Subject<'a>],
    job: &Job,
    patience: usize,
) -> Result<Option<Vec<Firing<'a>>>, Diagnostic> {
    let effort = job.effort.unwrap_or(0) / subjects.len();
    let mut firings: Option<Vec<Firing>> = None;
    for &subject in subjects {
        let obligation =
            Obligation::of(subject, Lanes::Few, &[]).map_err(|why| unsupported(subject, &why))?;
        if obligation.terms.as_constant(obligation.fires) == Some(0u8.into()) {
            continue;
        }
        // Floats of 16 and 128 bits cannot be run. `patsel prove` reports such rules as unproved.
        let Ok(mut sampler) = Sampler::new(subject, &obligation) else {
            firings.get_or_insert_default();
            continue;
        };
        let mut found = sampler.refute(effort);
        if found.is_none() && !sampler.has_mattered() {
            found = sampler.persist(patience, effort);
        }
        // A guard written in Rust may rule the sample out. `patsel prove` reports such a rule as unproved.
        if let Some(counterexample) = found.filter(|_| job.rule.rust_guard.is_none()) {
            return Err(counterexample.explain(subject, &obligation));
        }
        if sampler.has_fired() {
            let firings = firings.get_or_insert_default();
            let count = if firings.is_empty() { job.firings } else { job.firings.div_ceil(4) };
            if count > 0 {
                firings
                    .extend(sampler.witnesses(count).into_iter().map(|witness| Firing { subject, witness }));
            }
        }
    }
    Ok(firings)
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

/// Maps `items` in order.
pub(crate) fn on_all_cores<T: Sync, R: Send>(items: &[T], map: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let work = || {
        let places = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        places.map_while(|place| Some((place, map(items.get(place)?)))).collect::<Vec<_>>()
    };
    // Each thread reserves address space for its own heap, which a limit on memory counts.
    let helpers =
        thread::available_parallelism().map_or(1, usize::from).min(items.len()).min(8).saturating_sub(1);
    let mut results = thread::scope(|scope| {
        let start = |_| thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).ok();
        let helpers: Vec<_> = (0..helpers).filter_map(start).collect();
        let mut results = work();
        for helper in helpers {
            results.extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    });
    results.sort_unstable_by_key(|(place, _)| *place);
    results.into_iter().map(|(_, result)| result).collect()
}
