//! Shows words equal by writing them as polynomials, which is how long multiplication is seen to be right.
//!
//! A word is its unsigned value, exactly. What is cut off it, by a slice or by overflow, is written with the
//! floor of a polynomial over a power of two, and that floor is one more unknown.

#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use patsel_meaning::{Op, Term, Terms, U256, mask};

use crate::polynomial::{Atom, Polynomial, integer, power};

/// What the premises of a question say of a term.
#[derive(Clone, Copy)]
pub enum Given {
    Bit(bool),
    /// It is the extension of its low half.
    Extended {
        is_signed: bool,
    },
}

/// Whether `a` and `b` are shown equal.
pub fn are_equal(terms: &Terms, [a, b]: [Term; 2], given: impl FnMut(Term) -> Option<Given>) -> bool {
    let algebra = Algebra::of(terms, &[a, b], given);
    let difference = algebra.words[&a].value.clone().plus(-1, &algebra.words[&b].value);
    difference.is_some_and(|difference| difference.twos() >= terms.width(a))
}

#[derive(PartialEq, Eq)]
enum Meaning {
    Term(Term),
    Quotient {
        is_signed: bool,
        operands: [Term; 2],
    },
    /// `floor(polynomial / 2^exponent)`
    Floor(Polynomial, u32),
}

#[derive(Clone)]
struct Word {
    value: Polynomial,
    greatest: U256,
}

impl Word {
    fn constant(value: U256) -> Word {
        Word { value: Polynomial::constant(integer(value)), greatest: value }
    }
}

struct Algebra<'a> {
    terms: &'a Terms,
    words: BTreeMap<Term, Word>,
    /// By atom.
    meanings: Vec<Meaning>,
}

impl<'a> Algebra<'a> {
    fn of(terms: &'a Terms, roots: &[Term], mut given: impl FnMut(Term) -> Option<Given>) -> Algebra<'a> {
        let mut algebra = Algebra { terms, words: BTreeMap::new(), meanings: Vec::new() };
        for term in terms.cone(roots) {
            let word = match (terms.as_constant(term), given(term)) {
                (Some(value), _) => Some(Word::constant(value)),
                (_, Some(Given::Bit(value))) => Some(Word::constant(value.into())),
                (_, Some(Given::Extended { is_signed })) => algebra.extension_of_half(term, is_signed),
                _ => algebra.expand(term),
            };
            let word = word.unwrap_or_else(|| algebra.whole(term));
            algebra.words.insert(term, word);
        }
        algebra
    }

    fn expand(&mut self, term: Term) -> Option<Word> {
        let ((op, operands), width) = (self.terms.operation(term), self.terms.width(term));
        let words: Vec<Word> = operands.iter().map(|operand| self.words[operand].clone()).collect();
        let (value, greatest) = match (op, &words[..]) {
            (Op::Add, [a, b]) => match a.greatest.checked_add(b.greatest).filter(|sum| *sum <= mask(width)) {
                Some(greatest) => (a.value.clone().plus(1, &b.value)?, greatest),
                None => return self.wrapped(a.value.clone().plus(1, &b.value)?, width),
            },
            (Op::Mul, [a, b]) => {
                match a.greatest.checked_mul(b.greatest).filter(|product| *product <= mask(width)) {
                    Some(greatest) => (a.value.times(&b.value)?, greatest),
                    None => {
                        return self.wrapped(a.value.centred(width).times(&b.value.centred(width))?, width);
                    }
                }
            }
            (Op::Sub, [a, b]) => return self.wrapped(a.value.clone().plus(-1, &b.value)?, width),
            (Op::URem | Op::SRem, [a, b]) => {
                let quotient = self.quotient(op == Op::SRem, operands);
                return self.wrapped(a.value.clone().plus(-1, &quotient.times(&b.value)?)?, width);
            }
            (Op::UDiv | Op::SDiv, _) => (self.quotient(op == Op::SDiv, operands), mask(width)),
            (Op::Not, [a]) => (Polynomial::constant(power(width) - 1).plus(-1, &a.value)?, mask(width)),
            (Op::And, [a, b]) => match [0, 1].map(|place| self.spread_bit(operands[place])) {
                [Some(bit), _] => (bit.times(&b.value)?, b.greatest),
                [_, Some(bit)] => (bit.times(&a.value)?, a.greatest),
                _ => return None,
            },
            (Op::Ite, [test, a, b]) => {
                let change = test.value.times(&a.value.clone().plus(-1, &b.value)?)?;
                (change.plus(1, &b.value)?, a.greatest.max(b.greatest))
            }
            (Op::Concat, [high, low]) => {
                let below = self.terms.width(operands[1]);
                (low.value.clone().plus(power(below), &high.value)?, high.greatest << below | low.greatest)
            }
            (Op::SignExtend, [a]) => return self.sign_extended(a, self.terms.width(operands[0]), width),
            (Op::Extract(low), [a]) if a.greatest >> low == 0 => return Some(Word::constant(U256::ZERO)),
            (Op::Extract(low), [a]) => match self.floor(&a.value, low)? {
                rest if a.greatest >> low <= mask(width) => (rest, a.greatest >> low),
                rest => return self.wrapped(rest, width),
            },
            _ => return None,
        };
        Some(Word { value, greatest })
    }

    fn extension_of_half(&mut self, term: Term, is_signed: bool) -> Option<Word> {
        let (whole, width) = (self.whole(term), self.terms.width(term));
        let half = self.wrapped(whole.value, width / 2)?;
        if is_signed { self.sign_extended(&half, width / 2, width) } else { Some(half) }
    }

    fn sign_extended(&mut self, word: &Word, from: u32, to: u32) -> Option<Word> {
        let sign = self.floor(&word.value, from - 1)?;
        Some(Word { value: word.value.clone().plus(power(to) - power(from), &sign)?, greatest: mask(to) })
    }

    /// The bit of which `term` is all copies.
    fn spread_bit(&self, term: Term) -> Option<Polynomial> {
        let bit = match self.terms.operation(term) {
            (Op::SignExtend, &[narrow]) => narrow,
            _ => term,
        };
        (self.terms.width(bit) == 1).then(|| self.words[&bit].value.clone())
    }

    fn quotient(&mut self, is_signed: bool, operands: &[Term]) -> Polynomial {
        self.atom(Meaning::Quotient { is_signed, operands: [operands[0], operands[1]] })
    }

    fn whole(&mut self, term: Term) -> Word {
        Word { value: self.atom(Meaning::Term(term)), greatest: mask(self.terms.width(term)) }
    }

    fn wrapped(&mut self, value: Polynomial, width: u32) -> Option<Word> {
        let excess = self.floor(&value, width)?;
        Some(Word { value: value.plus(-power(width), &excess)?, greatest: mask(width) })
    }

    /// `floor(value / 2^exponent)`, in one form however `value` was come by.
    fn floor(&mut self, value: &Polynomial, exponent: u32) -> Option<Polynomial> {
        let [quotient, remainder] = value.divide(exponent);
        if remainder.0.keys().all(Vec::is_empty) {
            return Some(quotient);
        }
        let twos = remainder.twos();
        let [odd, _] = remainder.divide(twos);
        let meaning = match odd.as_atom().map(|atom| &self.meanings[atom.0]) {
            Some(Meaning::Floor(inner, first)) => Meaning::Floor(inner.clone(), first + exponent - twos),
            _ => Meaning::Floor(odd, exponent - twos),
        };
        quotient.plus(1, &self.atom(meaning))
    }

    fn atom(&mut self, meaning: Meaning) -> Polynomial {
        let place = self.meanings.iter().position(|known| *known == meaning).unwrap_or_else(|| {
            self.meanings.push(meaning);
            self.meanings.len() - 1
        });
        Polynomial::atom(Atom(place))
    }
}
