//! Proves every rule but the few that are `Trusted`.

use std::collections::BTreeSet;
use std::time::Duration;

use patsel_prover::{Outcome, Settings};

use crate::{load, roots, settings};

/// Nothing that the test asks comes near this, so its result does not depend on the machine's speed.
const PATIENCE: Duration = Duration::from_secs(120);
const MAX_TRUSTED: usize = 8;
/// A trusted rule is proved up to this width, and sampled beyond it.
const TRUSTED_WIDTH: u32 = 8;

#[test]
#[ignore = "needs z3 5"]
fn every_rule_is_proved_or_trusted() {
    let (mut faults, mut trusted) = (Vec::new(), BTreeSet::new());
    for root in roots() {
        let (sources, program) = load(&root);
        let excused = program.rules_and_claims().filter(|rule| rule.trusted.is_some());
        let widest = excused.map(|rule| (rule.name.clone(), TRUSTED_WIDTH)).collect();
        let report =
            patsel_prover::prove(&program, &Settings { widest, ..settings(PATIENCE) }, |_, _| ()).unwrap();
        println!("{}: {}", root.display(), report.summary());

        let errors = report.messages(false).into_iter().filter(|message| message.is_error());
        faults.extend(errors.map(|error| error.render(&sources, false)));
        for rule in &report.rules {
            match (&rule.outcome, rule.trusted) {
                (Outcome::Unproved { reason, .. }, None) => {
                    faults.push(format!("{}: `{}` is unproved: {reason}", root.display(), rule.name));
                }
                (_, Some(why)) => drop(trusted.insert(format!("`{}`: {why}", rule.name))),
                _ => {}
            }
        }
    }
    trusted.iter().for_each(|rule| println!("trusted {rule}"));
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(trusted.len() <= MAX_TRUSTED, "{} rules are trusted", trusted.len());
}
