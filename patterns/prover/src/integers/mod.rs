//! States a condition over the integers, where products, quotients and remainders are far easier than as bits.
//!
//! It is split into cases until each shift amount, each count of leading zeros and each sign of a quotient's operands
//! is known. Bitwise logic is only bounded, so a case may seem possible when it is not, but never the reverse.

mod interval;
mod smt;
mod system;
#[cfg(test)]
mod tests;
mod translate;

use std::collections::BTreeMap;

use patsel_meaning::{Op, Term, Terms, U256, mask};

use crate::polynomial::Atom;
use smt::Printer;
use system::{Definition, Formula};
use translate::{Assumptions, Obstacle, Translation};

/// Those that the bounds rule out count too. It is enough for a signed division of 128 bits.
const MAX_CASES: usize = 1600;
/// This bounds the depth of recursion.
const MAX_TERMS: usize = 600;

/// One case, as a question for a solver.
pub struct Problem {
    pub text: String,
    /// The atom for each variable that it mentions, and whether it is the variable's negation.
    variables: Vec<(Term, Atom, bool)>,
}

impl Problem {
    fn new(terms: &Terms, translation: &Translation, formula: Formula) -> Problem {
        let Printer { text, atoms, .. } =
            Printer::asserting(&translation.system, &translation.assumed, formula);
        let variables = atoms.into_iter().filter_map(|atom| match translation.system.atoms[atom.0].0 {
            Definition::Unsigned(term) => Some((term, atom, false)),
            Definition::Negated(term) => Some((term, atom, true)),
            _ => None,
        });
        Problem {
            text,
            variables: variables.filter(|(term, ..)| terms.operation(*term).0 == Op::Variable).collect(),
        }
    }

    /// What to ask the values of, where the case seems possible. None is negative.
    pub fn names(&self) -> Vec<String> {
        self.variables.iter().map(|(_, atom, _)| smt::name(*atom)).collect()
    }

    /// The variables' bits, from the values of [`Self::names`].
    pub fn model(&self, terms: &Terms, values: Vec<U256>) -> BTreeMap<Term, U256> {
        let bits = |(&(term, _, is_negated), value): (_, U256)| {
            (term, if is_negated { value.wrapping_neg() & mask(terms.width(term)) } else { value })
        };
        self.variables.iter().zip(values).map(bits).collect()
    }
}

/// `condition` is impossible if all of these are. `None` where the method does not suit it.
pub fn problems(terms: &Terms, condition: Term) -> Option<Vec<Problem>> {
    let cone = terms.cone(&[condition]);
    let multiplies =
        |term: &Term| matches!(terms.operation(*term).0, Op::Mul | Op::UDiv | Op::URem | Op::SDiv | Op::SRem);
    if cone.len() > MAX_TERMS || !cone.iter().any(multiplies) || terms.theories(&[condition]).floats {
        return None;
    }
    Some(cases(terms, condition)?.iter().map(|(case, formula)| Problem::new(terms, case, *formula)).collect())
}

/// The cases in which the bounds alone do not rule `condition` out.
fn cases(terms: &Terms, condition: Term) -> Option<Vec<(Translation<'_>, Formula)>> {
    let (mut waiting, mut open) = (vec![(Assumptions::new(), 1)], Vec::new());
    // Each case waits with how many there would be if all were split as finely.
    while let Some((assumptions, count)) = waiting.pop() {
        match Translation::of(terms, condition, &assumptions) {
            Ok((_, Formula::Known(false))) => {}
            Ok(case) => open.push(case),
            Err(Obstacle::Split(term, parts)) if count * parts.len() <= MAX_CASES => {
                let count = count * parts.len();
                waiting.extend(parts.into_iter().rev().map(|part| {
                    let mut narrower = assumptions.clone();
                    narrower.insert(term, part);
                    (narrower, count)
                }));
            }
            Err(_) => return None,
        }
    }
    Some(open)
}
