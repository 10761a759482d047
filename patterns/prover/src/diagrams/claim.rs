//! The logical outline of a condition.

use std::collections::BTreeSet;
use std::ops::Not;

use patsel_meaning::{Op, Term, Terms};

/// How far into a conjunct to look for words that differ.
const MAX_DEPTH: u32 = 6;

/// That a condition, which is no negation, holds or does not.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Claim {
    pub term: Term,
    pub holds: bool,
}

pub enum Shape {
    Both([Claim; 2]),
    Either([Claim; 2]),
    Differ([Term; 2]),
    Plain,
}

impl Not for Claim {
    type Output = Claim;

    fn not(self) -> Claim {
        Claim { holds: !self.holds, ..self }
    }
}

impl Claim {
    pub fn new(terms: &Terms, term: Term, holds: bool) -> Claim {
        match terms.operation(term) {
            (Op::Not, &[opposite]) => Claim::new(terms, opposite, !holds),
            _ => Claim { term, holds },
        }
    }

    pub fn shape(self, terms: &Terms) -> Shape {
        let claims = |a: Term, b: Term| [a, b].map(|term| Claim::new(terms, term, self.holds));
        match (terms.operation(self.term), self.holds) {
            ((Op::And, &[a, b]), true) | ((Op::Or, &[a, b]), false) => Shape::Both(claims(a, b)),
            ((Op::Or, &[a, b]), true) | ((Op::And, &[a, b]), false) => Shape::Either(claims(a, b)),
            ((Op::Eq, &[a, b]), false) => Shape::Differ([a, b]),
            _ => Shape::Plain,
        }
    }

    /// Its parts, simplest first; and apart from them the one that gains most from being taken to pieces.
    pub fn conjuncts(self, terms: &Terms) -> (Vec<Claim>, Claim) {
        let (mut parts, mut seen, mut waiting) = (Vec::new(), BTreeSet::new(), vec![self]);
        while let Some(claim) = waiting.pop() {
            match claim.shape(terms) {
                _ if !seen.insert(claim) => {}
                Shape::Both(claims) => waiting.extend(claims),
                _ => parts.push(claim),
            }
        }
        parts.sort_by_cached_key(|part| terms.cone(&[part.term]).len());
        let last = (0..parts.len()).max_by_key(|place| parts[*place].widest_difference(terms, MAX_DEPTH));
        let last = parts.remove(last.expect("a claim has a part"));
        (parts, last)
    }

    fn widest_difference(self, terms: &Terms, depth: u32) -> u32 {
        match self.shape(terms) {
            Shape::Differ([word, _]) => terms.width(word),
            Shape::Both([a, b]) | Shape::Either([a, b]) if depth > 0 => {
                a.widest_difference(terms, depth - 1).max(b.widest_difference(terms, depth - 1))
            }
            _ => 0,
        }
    }
}
