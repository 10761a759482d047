//! Tries each random rule of a file on many functions.

use crate::function::Function;
use crate::generate::Generator;
use crate::operations::pick;
use fastrand::Rng;
use patsel_patterns::model::{Program, Rule, RuleKind};
use std::collections::{BTreeMap, BTreeSet};

/// How many inputs a function is run on.
pub const INPUTS: usize = 6;
/// A rule that seldom fires gets so many times as many functions.
const PATIENCE: usize = 3;

#[derive(Default)]
pub struct Verdict {
    /// The names of the rules that fired.
    pub fired: BTreeSet<String>,
    pub fault: Option<String>,
}

fn is_random(rule: &Rule) -> bool {
    rule.name.strip_prefix('r').is_some_and(|number| number.parse::<u32>().is_ok())
}

/// `judge` is given a function, and the rule that it was last built from.
pub fn try_rules<'a>(
    program: &'a Program,
    seed: u64,
    functions_per_rule: usize,
    mut judge: impl FnMut(&Function<'a>, &Rule, &mut Rng) -> Verdict,
) {
    let rules: Vec<&Rule> = program.rules.values().iter().filter(|rule| is_random(rule)).collect();
    let (mut rng, mut fired, mut faults) = (Rng::with_seed(seed), BTreeSet::new(), BTreeMap::new());
    let (mut firings, mut functions) = (BTreeMap::new(), 0);
    for rule in rules.iter().cycle().take(rules.len() * functions_per_rule * PATIENCE) {
        let count = firings.entry(&rule.name).or_insert(0);
        if *count >= functions_per_rule {
            continue;
        }
        let others: Vec<&Rule> =
            (0..pick(&mut rng, &[0, 0, 0, 1, 2])).map(|_| pick(&mut rng, &rules)).collect();
        let mut generator = Generator::new(program, &mut rng);
        others.iter().chain([rule]).for_each(|rule| generator.add(rule));
        let function = generator.finish();
        let verdict = judge(&function, rule, &mut rng);
        *count += usize::from(verdict.fired.contains(&rule.name));
        functions += 1;
        if let Some(fault) = verdict.fault {
            let report = format!("with the rule {}, where {:?} fired:\n{fault}", rule.name, verdict.fired);
            let shortest: &mut String = faults.entry(&rule.name).or_insert_with(|| report.clone());
            if report.len() < shortest.len() {
                *shortest = report;
            }
        }
        fired.extend(verdict.fired);
    }

    // Nothing tells when a transfer function is used.
    let is_seen = |rule: &&&Rule| matches!(rule.kind, RuleKind::Combine | RuleKind::Lower | RuleKind::Pat);
    let names: BTreeSet<&String> = rules.iter().filter(is_seen).map(|rule| &rule.name).collect();
    let count = names.iter().filter(|name| fired.contains(**name)).count();
    println!("{count} of {} rules fired, in {functions} functions", names.len());
    let mut faults: Vec<String> = faults.into_values().collect();
    faults.sort_by_key(String::len);
    assert!(faults.is_empty(), "{} faults\n\n{}", faults.len(), faults.join("\n\n"));
    assert!(count >= 20 && count * 5 >= names.len(), "too few rules are proved, or too few of them fire");
}
