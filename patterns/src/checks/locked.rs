//! Holds rules to the lock file, if there is one.

use patsel_tablegen::{Diagnostic, Diagnostics};
use rustc_hash::FxHashSet;

use super::Options;
use crate::digest::Digests;
use crate::lock::{Lock, Standing};
use crate::model::{Program, Rule};

const REFRESH: &str = "run `patsel prove --lock` on this file, with the lock file's name";

pub struct Locked<'a> {
    has_lock: bool,
    /// The rules that are to be checked, with what the lock says of each.
    rules: Vec<(&'a Rule, Option<Standing>)>,
}

impl<'a> Locked<'a> {
    pub fn new(program: &'a Program, options: &Options) -> Locked<'a> {
        let mut digests = Digests::new(program);
        // The first release did not prove claims, so its locks do not name them.
        let unnamed_claim =
            options.lock.as_ref().is_some_and(Lock::is_outdated).then_some(Standing::Outdated);
        let rules = program.rules.values().iter().map(|rule| (rule, None));
        let all = rules.chain(program.claims.iter().map(|claim| (claim, unnamed_claim)));
        let rules =
            all.filter(|(rule, _)| options.covers(rule) || rule.is_adapted).map(|(rule, otherwise)| {
                (
                    rule,
                    options
                        .lock
                        .as_ref()
                        .and_then(|lock| lock.standing(rule, digests.of(rule)))
                        .or(otherwise),
                )
            });
        Locked { has_lock: options.lock.is_some(), rules: rules.collect() }
    }

    /// The names of the rules that no proof covers.
    pub fn to_sample(&self) -> FxHashSet<&'a str> {
        let unproved = self.rules.iter().filter(|(_, standing)| *standing != Some(Standing::Proved));
        unproved.map(|(rule, _)| rule.name.as_str()).collect()
    }

    /// A rule that is `accused` has its error already.
    pub fn find(&self, accused: &FxHashSet<&str>) -> Vec<Diagnostic> {
        let with = |wanted| {
            self.rules.iter().filter(move |(_, standing)| *standing == wanted).map(|(rule, _)| *rule)
        };
        let missing =
            with(None).filter(|rule| self.has_lock && !accused.contains(rule.name.as_str())).map(|rule| {
                rule.error(
                    format!("rule `{}` is not in the lock file", rule.name),
                    "not proved as it now stands",
                )
                .note("a rule drops out when it, its types, or a meaning that it uses changes")
                .help(REFRESH)
            });
        let outdated = with(Some(Standing::Outdated)).next().map(|rule| {
            rule.warning("the lock file has an outdated format, and its proofs have lapsed".to_owned(), "")
                .note("the rules that it names, such as this one, are accepted and sampled, even if they have changed")
                .help(format!("to upgrade it, {REFRESH}"))
        });
        missing.chain(outdated).collect::<Diagnostics>().into_iter().collect()
    }
}
