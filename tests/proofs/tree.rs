//! Proves every rule, against the list of those that are known to be unproved.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::time::Duration;

use patsel_prover::{Outcome, Reason, RuleReport, Settings};

use crate::{BUILT_IN, load, roots, settings};

const LIST: &str = "tests/proofs/unproved.txt";
const HEADING: &str = "\
# The rules that z3 does not prove at all of their types in 2 s a query and 6 s a rule. `BLESS=1` rewrites this list.
# nonlinear: multiplies or divides by unknowns. time: otherwise too slow. floats: needs floating-point
# arithmetic. rust: depends on a method written in Rust.
";
/// A rule is listed unless it is proved in the short time. One that is proved at no width then gets the long one.
/// So a slower machine passes too.
const SHORT: Duration = Duration::from_secs(2);
const SHORT_FOR_A_RULE: Duration = Duration::from_secs(6);
const LONG: Duration = Duration::from_secs(30);
const LONG_FOR_A_RULE: Duration = Duration::from_secs(90);

fn is_hard(rule: &RuleReport) -> bool {
    matches!(rule.outcome, Outcome::Unproved { reason: Reason::Nonlinear, .. })
}

#[test]
#[ignore = "needs z3"]
fn every_rule_is_proved_or_listed() {
    let is_blessing = std::env::var_os("BLESS").is_some();
    let list = fs::read_to_string(LIST).unwrap_or_default();
    assert!(is_blessing || !list.is_empty(), "{LIST} is missing; `BLESS=1` writes it");
    let listed: BTreeSet<Vec<&str>> =
        list.lines().map(|line| line.split_whitespace().take(2).collect()).collect();
    let (mut lines, mut faults) = (BTreeMap::new(), Vec::new());
    for (folder, root) in roots() {
        let (sources, program) = load(&root);
        let quickly = Settings { rule_limit: Some(SHORT_FOR_A_RULE), ..settings(SHORT) };
        let report = patsel_prover::prove(&program, &quickly, |_, _| ()).unwrap();
        println!("{}: {}", root.display(), report.summary());
        let errors = report.messages(false).into_iter().filter(|message| message.is_error());
        faults.extend(errors.map(|error| error.render(&sources, false)));

        let (mut proved, mut instances) = (0, 0);
        for rule in &report.rules {
            // A target's instances of a shared rule are proved with the target, and listed with the rule.
            let is_shared = Path::new(&sources.position(rule.origin.span).file).starts_with(BUILT_IN);
            let owner = if is_shared { BUILT_IN.to_owned() } else { folder.display().to_string() };
            if !is_hard(rule) && owner == folder.display().to_string() {
                (proved, instances) = (proved + rule.proved_instances, instances + rule.instances);
            }
            let Outcome::Unproved { reason, proved_up_to } = &rule.outcome else { continue };
            let is_proved_slowly = || {
                let settings = Settings {
                    filters: vec![rule.name.to_owned()],
                    rule_limit: Some(LONG_FOR_A_RULE),
                    ..settings(LONG)
                };
                let again = patsel_prover::prove(&program, &settings, |_, _| ()).unwrap();
                again
                    .rules
                    .iter()
                    .any(|again| again.name == rule.name && matches!(again.outcome, Outcome::Proved))
            };
            if is_blessing || listed.contains(&vec![&owner, rule.name]) {
                let extent =
                    proved_up_to.map_or(String::new(), |width| format!(", proved up to {width} bits"));
                lines.entry(format!("{owner} {}", rule.name)).or_insert(format!("{}{extent}", reason.code()));
            } else if let Some(width) = proved_up_to.filter(|_| reason.is_time()) {
                // How far a rule gets in the time depends on the machine and on the cache.
                println!("{owner}: `{}` is not listed, but was proved only up to {width} bits", rule.name);
            } else if !(reason.is_time() && is_proved_slowly()) {
                faults.push(format!("{owner}: `{}` is unproved: {reason}", rule.name));
            }
        }
        if folder != Path::new(BUILT_IN) && proved * 100 < instances * 95 {
            faults.push(format!("{}: only {proved} of {instances} instances are proved", root.display()));
        }
    }
    if is_blessing {
        let lines: String = lines.iter().map(|(rule, reason)| format!("{rule:<56} {reason}\n")).collect();
        fs::write(LIST, format!("{HEADING}{lines}")).unwrap();
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
