//! Shows conditions impossible with binary decision diagrams.
//!
//! They complement a solver: shifts by unknowns, bit counts and long carry chains, on which it searches for
//! minutes, have small diagrams. They give no counterexamples; where they fail, nothing is known.

mod circuits;
mod claim;
mod order;
mod table;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use patsel_meaning::{Op, Term, Terms};

use crate::algebra::{self, Given};
use crate::answer::Finding;
use circuits::Word;
use claim::{Claim, Shape};
pub use order::Direction;
use order::reach;
use table::{Bit, Table};

/// These two bound the depth of recursion.
const MAX_UNKNOWN_BITS: usize = 2048;
const MAX_NESTING: usize = 64;
/// A choice between words of at most this width is cheap.
const NARROW: u32 = 16;

pub fn examine(terms: &Terms, condition: Term, direction: Direction, steps: usize) -> Finding {
    let bits = order::unknown_bits(terms, condition, direction);
    if bits.len() > MAX_UNKNOWN_BITS {
        return Finding::Open;
    }
    let mut attempt = Attempt { terms, table: Table::new(steps), words: BTreeMap::new() };
    let possible = attempt.declare(&bits);
    match attempt.excludes(possible, Claim::new(terms, condition, true), 0) {
        _ if attempt.table.is_exhausted() => Finding::OutOfSteps,
        true => Finding::Impossible,
        false => Finding::Open,
    }
}

struct Attempt<'a> {
    terms: &'a Terms,
    table: Table,
    /// Each is right wherever all that has been assumed holds.
    words: BTreeMap<Term, Word>,
}

impl Attempt<'_> {
    /// Makes the unknowns, and gives what is known of them: a remainder is less than its divisor.
    fn declare(&mut self, bits: &[(Term, u32)]) -> Bit {
        for (level, &(term, bit)) in (0..).zip(bits) {
            let word =
                self.words.entry(term).or_insert_with(|| vec![Bit::FALSE; self.terms.width(term) as usize]);
            word[bit as usize] = self.table.variable(level);
        }
        self.words.iter().fold(Bit::TRUE, |so_far, (term, word)| {
            let divisor = match self.terms.operation(*term) {
                (Op::URem, &[_, divisor]) => self.terms.as_constant(divisor).filter(|divisor| *divisor != 0),
                _ => None,
            };
            let Some(divisor) = divisor else { return so_far };
            let is_less = self.table.less(word, &circuits::constant(divisor, word.len()));
            self.table.and(so_far, is_less)
        })
    }

    /// Whether `claim` fails wherever `given` holds. Alternatives are taken one by one, down to the single
    /// bits in which two words might differ, since their union can be exponentially larger than any of them.
    fn excludes(&mut self, given: Bit, claim: Claim, nesting: usize) -> bool {
        if given == Bit::FALSE || !self.table.spend() {
            return true;
        }
        match claim.shape(self.terms) {
            _ if nesting == MAX_NESTING => false,
            Shape::Either(claims) => claims.into_iter().all(|claim| self.excludes(given, claim, nesting + 1)),
            Shape::Both(_) => {
                let (premises, last) = claim.conjuncts(self.terms);
                self.excludes_under(given, &premises, last, nesting)
            }
            Shape::Differ(words) if self.are_one_polynomial(given, words) => true,
            _ if let Some(test) = self.next_clamp(claim.term) => {
                [test, !test].into_iter().all(|test| self.excludes_under(given, &[test], claim, nesting))
            }
            Shape::Differ(words) => {
                let [a, b] = words.map(|term| self.word(term));
                a.into_iter().zip(b).all(|(a, b)| self.agree(given, a, b))
            }
            Shape::Plain => self.and(given, claim) == Bit::FALSE,
        }
    }

    fn excludes_under(&mut self, mut given: Bit, premises: &[Claim], claim: Claim, nesting: usize) -> bool {
        let before = self.words.clone();
        for premise in premises {
            given = self.and(given, *premise);
            self.words.insert(premise.term, vec![if premise.holds { Bit::TRUE } else { Bit::FALSE }]);
        }
        let is_excluded = self.excludes(given, claim, nesting + 1);
        self.words = before;
        is_excluded
    }

    /// The innermost open test that chooses between a wide word and a constant. Each bit of the choice would
    /// repeat the test's diagram, so its two outcomes are taken apart.
    fn next_clamp(&self, root: Term) -> Option<Claim> {
        let is_built = |term| self.words.contains_key(&term);
        let is_constant = |term| self.terms.as_constant(term).is_some();
        let wide = |term: &Term| self.terms.width(*term) > NARROW && !is_built(*term);
        reach(self.terms, &[root], is_built).into_iter().filter(wide).find_map(|term| {
            let (Op::Ite, &[test, then, otherwise]) = self.terms.operation(term) else { return None };
            (self.settled(test).is_none() && is_constant(then) != is_constant(otherwise))
                .then_some(Claim::new(self.terms, test, true))
        })
    }

    /// Diagrams of products are too large, so those are left to algebra.
    fn are_one_polynomial(&mut self, given: Bit, words: [Term; 2]) -> bool {
        let terms = self.terms;
        terms.is_nonlinear(&words) && algebra::are_equal(terms, words, |term| self.describe(given, term))
    }

    fn describe(&mut self, given: Bit, term: Term) -> Option<Given> {
        if self.terms.width(term) == 1 || self.terms.operation(term).0 != Op::Variable {
            return self.settled(term).map(Given::Bit);
        }
        let word = self.words.get(&term)?.clone();
        let (low, high) = word.split_at(word.len() / 2);
        let fills = [(false, Bit::FALSE), (true, low[low.len() - 1])];
        let (is_signed, _) =
            fills.into_iter().find(|(_, fill)| high.iter().all(|bit| self.agree(given, *bit, *fill)))?;
        Some(Given::Extended { is_signed })
    }

    fn agree(&mut self, given: Bit, a: Bit, b: Bit) -> bool {
        let differ = self.table.xor(a, b);
        self.table.and(given, differ) == Bit::FALSE
    }

    fn settled(&self, test: Term) -> Option<bool> {
        match self.words.get(&test)?[..] {
            [Bit::TRUE] => Some(true),
            [Bit::FALSE] => Some(false),
            _ => None,
        }
    }

    fn and(&mut self, given: Bit, claim: Claim) -> Bit {
        if given == Bit::FALSE
            || matches!(claim.shape(self.terms), Shape::Differ(words) if self.are_one_polynomial(given, words))
        {
            return Bit::FALSE;
        }
        let bit = self.word(claim.term)[0];
        self.table.and(given, if claim.holds { bit } else { !bit })
    }

    fn word(&mut self, root: Term) -> Word {
        for term in reach(self.terms, &[root], |term| self.words.contains_key(&term)) {
            if self.words.contains_key(&term) {
                continue;
            }
            let ((op, operands), width) = (self.terms.operation(term), self.terms.width(term) as usize);
            let operands: Vec<&[Bit]> = operands.iter().map(|operand| &self.words[operand][..]).collect();
            let word = match self.terms.as_constant(term) {
                Some(value) => circuits::constant(value, width),
                None => self.table.apply(op, width, &operands),
            };
            self.words.insert(term, word);
        }
        self.words[&root].clone()
    }
}
