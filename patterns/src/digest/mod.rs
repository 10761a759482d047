//! Digests of rules, which change whenever anything that a proof rests on does.
//!
//! A digest is the SHA-256 of a rule's canonical form, which `docs/locks.md` states. The form is a nested list of
//! words. It holds no table's ids, and leaves out each property that has its default, so that neither a new record
//! nor a new feature of the language changes the form of a rule that does not use it.

mod expression;
mod form;
mod meanings;
mod rule;

use std::fmt;

use crate::model::{Program, Rule};
use meanings::Meanings;

/// The SHA-256 of some text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Digest([u128; 2]);

impl Digest {
    pub fn of(text: impl AsRef<[u8]>) -> Digest {
        let hash = hmac_sha256::Hash::hash(text.as_ref());
        let (halves, _) = hash.as_chunks();
        Digest([0, 1].map(|half| u128::from_be_bytes(halves[half])))
    }

    pub fn parse(digits: &str) -> Option<Digest> {
        let (high, low) = digits.split_at_checked(32).filter(|(_, low)| low.len() == 32)?;
        Some(Digest([u128::from_str_radix(high, 16).ok()?, u128::from_str_radix(low, 16).ok()?]))
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}{:032x}", self.0[0], self.0[1])
    }
}

/// Gives the digests of one program's rules.
pub struct Digests<'a>(Meanings<'a>);

impl<'a> Digests<'a> {
    pub fn new(program: &'a Program) -> Digests<'a> {
        Digests(Meanings::new(program))
    }

    pub fn of(&mut self, rule: &Rule) -> Digest {
        Digest::of(self.canonical_form(rule))
    }

    pub fn canonical_form(&mut self, rule: &Rule) -> String {
        rule::form(rule, &mut self.0).to_string()
    }
}
