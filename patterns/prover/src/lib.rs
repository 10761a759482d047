//! Proves patsel rules with an SMT solver.
//!
//! `rule` goes through a rule's instances, and `instance` decides one by the methods that `strategy` names in
//! turn: a `solver` process, decision `diagrams` helped by `algebra`, `enumeration`, the solver with `lemmas` in place
//! of arithmetic or over the `integers`, `citing` another rule, or splitting into `cases`. `oracle` asks the questions
//! that need no rule and keeps their answers in the `cache`. `recheck` gets a second opinion, and `report` holds the
//! outcomes.

mod algebra;
mod answer;
mod cache;
mod cases;
mod citing;
mod diagrams;
mod enumeration;
mod instance;
mod integers;
mod lemmas;
mod oracle;
mod polynomial;
#[cfg(test)]
mod random_terms;
mod recheck;
mod report;
mod rule;
mod solver;
mod strategy;
#[cfg(unix)]
mod watchdog;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use patsel_patterns::model::{Program, Rule};
use rayon::prelude::*;

use oracle::Oracle;
use recheck::Rechecker;
pub use report::{Outcome, Reason, Recheck, Refutation, Report, RuleReport};
pub use solver::{NoSolver, Solver};

#[derive(Clone, Debug)]
pub struct Settings {
    pub solver: Solver,
    /// A solver that goes over what is proved, unaided.
    pub recheck: Option<Solver>,
    /// For each query.
    pub time_limit: Duration,
    /// The rules named here are only sampled beyond these widths.
    pub widest: BTreeMap<String, u32>,
    /// A folder in which answers are kept between runs.
    pub cache: Option<PathBuf>,
    /// If any are given, only rules whose names contain one of these are proved.
    pub filters: Vec<String>,
    /// Whether to prove the rules of built-in files too.
    pub built_in: bool,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            solver: Solver::Z3,
            recheck: None,
            time_limit: Duration::from_secs(10),
            widest: BTreeMap::new(),
            cache: None,
            filters: Vec::new(),
            built_in: false,
        }
    }
}

impl Settings {
    fn selects(&self, name: &str, is_built_in: bool) -> bool {
        (self.built_in || !is_built_in)
            && (self.filters.is_empty() || self.filters.iter().any(|part| name.contains(part)))
    }
}

/// Proves rules on all cores. `progress` hears how many instances are done, and of how many.
pub fn prove<'a>(
    program: &'a Program,
    settings: &Settings,
    progress: impl Fn(usize, usize) + Sync,
) -> Result<Report<'a>, NoSolver> {
    prove_chosen(program, settings, |_| true, progress)
}

/// As [`prove`], for those of its rules whose names are chosen.
pub fn prove_chosen<'a>(
    program: &'a Program,
    settings: &Settings,
    is_chosen: impl Fn(&str) -> bool,
    progress: impl Fn(usize, usize) + Sync,
) -> Result<Report<'a>, NoSolver> {
    let selects = |name: &str, is_built_in| settings.selects(name, is_built_in) && is_chosen(name);
    let oracle = Oracle::new(settings)?;
    let rechecker = settings.recheck.map(|solver| Rechecker::new(solver, settings)).transpose()?;
    let mut records: BTreeMap<&str, Vec<&Rule>> = BTreeMap::new();
    for rule in program.rules_and_claims().filter(|rule| selects(&rule.name, rule.is_proved_with_patsel())) {
        records.entry(&rule.name).or_default().push(rule);
    }
    let total = records.values().flatten().map(|rule| rule.instances.len()).sum();
    let done = AtomicUsize::new(0);
    let advance = || progress(done.fetch_add(1, Ordering::Relaxed) + 1, total);
    let records = records.into_values().collect::<Vec<_>>().into_par_iter().with_max_len(1);
    let prove = |forms: Vec<&'a Rule>| {
        let widest = settings.widest.get(&forms[0].name).copied().unwrap_or(u32::MAX);
        rule::prove(program, forms, &oracle, rechecker.as_ref(), widest, &advance)
    };
    let mut rules: Vec<RuleReport> = records.map(prove).collect();

    let pseudos = program.machine.instructions.values().iter();
    let pseudos = pseudos.filter(|pseudo| selects(&pseudo.name, pseudo.origin.is_built_in));
    rules.extend(pseudos.filter_map(RuleReport::of_hook));
    rules.sort_by_key(|rule| rule.origin.span);
    let is_weak =
        rules.iter().any(RuleReport::is_nonlinear) && !settings.solver.suits_integers(oracle.version());
    let weak_solver =
        is_weak.then(|| format!("{} {}", settings.solver.name(), oracle.version()).trim().to_owned());
    Ok(Report { program, rules, weak_solver, recheck: rechecker.map(Rechecker::finish) })
}
