//! Checking a file again after an edit, without sampling what has not changed.

use patsel_tablegen::Diagnostics;
use rustc_hash::FxHashSet;

use super::locked::Locked;
use super::{Options, conclude, refutation};
use crate::digest::{Digest, Digests};
use crate::model::{Program, Rule};

/// The rules of which sampling has had nothing to say.
#[derive(Default)]
pub struct Survivors(FxHashSet<Digest>);

impl Survivors {
    /// As [`run`](super::run) without a lock.
    pub fn run(&mut self, program: &Program) -> Result<Diagnostics, Diagnostics> {
        let (options, mut digests) = (Options::default(), Digests::new(program));
        let locked = Locked::new(program, &options);
        let own = locked.to_sample();
        let rules = program.rules_and_claims().filter(|rule| own.contains(rule.name.as_str()));
        let new: Vec<(&Rule, Digest)> = rules
            .map(|rule| (rule, digests.of(rule)))
            .filter(|(_, digest)| !self.0.contains(digest))
            .collect();
        let names = new.iter().map(|(rule, _)| rule.name.as_str()).collect();
        let sampled = refutation::sample(program, &options, &names);

        // A digest leaves out the reason for trust and the examples, on which the messages also depend.
        let has_survived = |rule: &Rule| {
            let name = rule.name.as_str();
            let is_plain = rule.trusted.is_none() && rule.examples.is_empty();
            is_plain && !sampled.accused.contains(name) && !sampled.doubted.contains(name)
        };
        self.0.extend(new.iter().filter(|(rule, _)| has_survived(rule)).map(|(_, digest)| *digest));
        conclude(program, &options, &locked, sampled)
    }
}
