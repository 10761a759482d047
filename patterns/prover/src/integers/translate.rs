//! Terms as polynomials, within one case.
//!
//! A word of `n` bits becomes a polynomial that equals it modulo `2^n`. It is reduced only where its exact value is
//! needed, and there the bounds often show that nothing is lost.

use std::collections::BTreeMap;

use num_bigint::BigInt;
use num_traits::{Signed, ToPrimitive, Zero};
use patsel_meaning::{Op, Term, Terms};

use super::interval::Interval;
use super::system::{Definition, Formula, System};
use crate::polynomial::{Atom, Polynomial, integer, power};

/// Where some terms lie. A negative interval speaks of the signed value, and any other of the unsigned.
pub type Assumptions = BTreeMap<Term, Interval>;

#[derive(Clone, Debug)]
pub enum Obstacle {
    /// The term must be known better. It lies in one of these.
    Split(Term, Vec<Interval>),
    TooLarge,
}

type Translated<T> = Result<T, Obstacle>;

pub struct Translation<'a> {
    terms: &'a Terms,
    pub system: System,
    /// The atoms whose bounds and definitions say what is assumed.
    pub assumed: Vec<Atom>,
    words: BTreeMap<Term, Translated<Polynomial>>,
    truths: BTreeMap<Term, Formula>,
}

fn small<T>(value: Option<T>) -> Translated<T> {
    value.ok_or(Obstacle::TooLarge)
}

impl<'a> Translation<'a> {
    /// `condition` as a formula, which is right wherever the assumptions hold.
    pub fn of(terms: &'a Terms, condition: Term, assumptions: &Assumptions) -> Translated<(Self, Formula)> {
        let (words, truths) = Default::default();
        let mut translation =
            Translation { terms, system: System::default(), assumed: Vec::new(), words, truths };
        // What is assumed comes first, so that all else is built on the narrowed bounds.
        for (&term, interval) in assumptions {
            translation.translate(term);
            if !translation.assume(term, interval)? {
                return Ok((translation, Formula::Known(false)));
            }
        }
        translation.translate(condition);
        let formula = translation.truth(condition)?;
        Ok((translation, formula))
    }

    fn translate(&mut self, root: Term) {
        for term in self.terms.cone(&[root]) {
            if !self.words.contains_key(&term) {
                let word = self.expand(term).map(|word| self.near_zero(word, self.terms.width(term)));
                self.words.insert(term, word);
            }
        }
    }

    /// Whether `term` may lie in `interval` at all.
    fn assume(&mut self, term: Term, interval: &Interval) -> Translated<bool> {
        // A negative number is minus a positive atom, so that quotients are of positive numbers.
        let (width, sign) = (self.terms.width(term), if interval.low.is_negative() { -1 } else { 1 });
        let least = if sign < 0 { -power(width - 1) } else { BigInt::ZERO };
        let (definition, bounds) = if self.terms.operation(term).0 == Op::Variable {
            let bounds = interval.times(&Interval::point(sign.into()));
            (if sign < 0 { Definition::Negated(term) } else { Definition::Unsigned(term) }, bounds)
        } else {
            let value = small(self.system.reduced(&self.word(term)?, width, least))?;
            let Some(bounds) = self.system.bounds(&value).intersect(interval) else { return Ok(false) };
            (Definition::Equal(value.scaled(sign)), bounds.times(&Interval::point(sign.into())))
        };
        let atom = match &definition {
            Definition::Equal(value) if let Some(atom) = value.as_atom() => {
                self.system.atoms[atom.0].1 = bounds.clone();
                atom
            }
            _ => self.system.declare(definition, bounds.clone()),
        };
        self.assumed.push(atom);
        let word = bounds.as_point().cloned().map_or(Polynomial::atom(atom), Polynomial::constant);
        self.words.insert(term, Ok(word.scaled(sign)));
        self.truths.remove(&term);
        Ok(true)
    }

    /// A word that equals `word` modulo `2^width`, and whose bounds are as small.
    fn near_zero(&self, word: Polynomial, width: u32) -> Polynomial {
        let Interval { low, high } = self.system.bounds(&word);
        if low == high {
            return Polynomial::constant(low & (power(width) - 1));
        }
        let middle: BigInt = (&low + &high) >> 1;
        let is_astray = high - low < power(width + 1) && middle.abs() >= power(width);
        if is_astray { word.offset(-(middle >> width << width)) } else { word }
    }

    fn word(&self, term: Term) -> Translated<Polynomial> {
        self.words[&term].clone()
    }

    fn truth(&mut self, term: Term) -> Translated<Formula> {
        if let Some(formula) = self.truths.get(&term) {
            return Ok(*formula);
        }
        let bit = self.unsigned(term)?;
        Ok(!self.system.is_zero(bit))
    }

    fn unsigned(&mut self, term: Term) -> Translated<Polynomial> {
        small(self.system.reduced(&self.word(term)?, self.terms.width(term), BigInt::ZERO))
    }

    fn signed(&mut self, term: Term) -> Translated<Polynomial> {
        let width = self.terms.width(term);
        if width > 1 && self.terms.operation(term).0 == Op::Variable {
            let signs = [Interval::new(-power(width - 1), -1), Some(Interval::unsigned(width - 1))];
            self.decide(term, true, signs)?;
        }
        small(self.system.reduced(&self.word(term)?, width, -power(width - 1)))
    }

    /// The value of `term` and its bounds, if those lie within one of `parts`, which cover all that it may be.
    fn decide(
        &mut self,
        term: Term,
        is_signed: bool,
        parts: impl IntoIterator<Item = Option<Interval>>,
    ) -> Translated<(Polynomial, Interval)> {
        let width = self.terms.width(term);
        let least = if is_signed { -power(width - 1) } else { BigInt::ZERO };
        let value = small(self.system.reduced(&self.word(term)?, width, least))?;
        let bounds = self.system.bounds(&value);
        let mut parts: Vec<Interval> =
            parts.into_iter().filter_map(|part| part?.intersect(&bounds)).collect();
        if parts.len() == 1 { Ok((value, parts.remove(0))) } else { Err(Obstacle::Split(term, parts)) }
    }

    fn expand(&mut self, term: Term) -> Translated<Polynomial> {
        let ((op, operands), width) = (self.terms.operation(term), self.terms.width(term));
        if let Some(value) = self.terms.as_constant(term) {
            return Ok(Polynomial::constant(integer(value)));
        }
        if let Some(formula) = self.logic(term)? {
            self.truths.insert(term, formula);
            return Ok(self.system.choice(formula, [1, 0].map(Polynomial::constant)));
        }
        match (op, operands) {
            (Op::Add, &[a, b]) => small(self.word(a)?.plus(1, &self.word(b)?)),
            (Op::Sub, &[a, b]) => small(self.word(a)?.plus(-1, &self.word(b)?)),
            (Op::Mul, &[a, b]) => small(self.factor(a)?.times(&self.factor(b)?)),
            (Op::Not, &[a]) => Ok(self.word(a)?.scaled(-1).offset(-1)),
            (Op::And | Op::Or | Op::Xor, &[a, b]) => self.bitwise(op, a, b),
            (Op::UDiv | Op::URem | Op::SDiv | Op::SRem, &[a, b]) => self.division(op, a, b),
            (Op::Shl | Op::LShr | Op::AShr, &[a, amount]) => self.shift(op, a, amount),
            (Op::Ite, &[test, a, b]) => match self.truth(test)? {
                Formula::Known(holds) => self.word(if holds { a } else { b }),
                test => Ok(self.system.choice(test, [self.word(a)?, self.word(b)?])),
            },
            (Op::Extract(low), &[a]) => small(self.system.floor(&self.word(a)?, low)),
            (Op::Concat, &[high, low]) => {
                small(self.unsigned(low)?.plus(power(self.terms.width(low)), &self.word(high)?))
            }
            (Op::SignExtend, &[a]) => self.signed(a),
            (Op::LeadingZeros, &[a]) => {
                // A power of two is a case apart, since guards single it out.
                let block = |bit| {
                    [Some(Interval::point(power(bit))), Interval::new(power(bit) + 1, power(bit + 1) - 1)]
                };
                let (_, bounds) =
                    self.decide(a, false, (0..width).flat_map(block).chain([Interval::new(0, 0)]))?;
                Ok(Polynomial::constant(u64::from(width) - bounds.high.bits()))
            }
            _ => Ok(self.system.atom(Definition::Unsigned(term), Interval::unsigned(width))),
        }
    }

    /// The formula for a comparison, or for logic on single bits.
    fn logic(&mut self, term: Term) -> Translated<Option<Formula>> {
        Ok(Some(match self.terms.operation(term) {
            _ if self.terms.width(term) > 1 => return Ok(None),
            (Op::Not, &[a]) => !self.truth(a)?,
            (Op::And, &[a, b]) => self.all_are(true, [a, b])?,
            (Op::Or, &[a, b]) => !self.all_are(false, [a, b])?,
            (Op::Xor, &[a, b]) => {
                let (a, b) = (self.truth(a)?, self.truth(b)?);
                self.system.either(a, !b, b)
            }
            (Op::Ite, &[test, a, b]) => {
                let (test, a, b) = (self.truth(test)?, self.truth(a)?, self.truth(b)?);
                self.system.either(test, a, b)
            }
            (Op::Eq, &[a, b]) => {
                let width = self.terms.width(a);
                let difference = small(self.word(a)?.plus(-1, &self.word(b)?))?;
                let Interval { low, high } = self.system.bounds(&difference);
                let difference = match low.abs().max(high) < power(width) {
                    true => difference,
                    false => small(self.system.reduced(&difference, width, BigInt::ZERO))?,
                };
                self.system.is_zero(difference)
            }
            (op @ (Op::Ult | Op::Slt), &[a, b]) => {
                let value = if op == Op::Ult { Self::unsigned } else { Self::signed };
                let difference = small(value(self, a)?.plus(-1, &value(self, b)?))?;
                self.system.is_negative(difference)
            }
            _ => return Ok(None),
        }))
    }

    /// If one operand settles it, the other needs no cases.
    fn all_are(&mut self, outcome: bool, operands: [Term; 2]) -> Translated<Formula> {
        match operands.map(|operand| self.truth(operand).map(|truth| if outcome { truth } else { !truth })) {
            [Ok(Formula::Known(false)), _] | [_, Ok(Formula::Known(false))] => Ok(Formula::Known(false)),
            [a, b] => Ok(self.system.both(a?, b?)),
        }
    }

    fn factor(&self, term: Term) -> Translated<Polynomial> {
        let word = self.word(term)?;
        Ok(if word.as_constant().is_some() { word.centred(self.terms.width(term)) } else { word })
    }

    fn bitwise(&mut self, op: Op, a: Term, b: Term) -> Translated<Polynomial> {
        let values = [self.unsigned(a)?, self.unsigned(b)?];
        let sum = small(values[0].clone().plus(1, &values[1]))?;
        let shared = small(self.system.shared_bits(values, self.terms.width(a)))?;
        if op == Op::And { Ok(shared) } else { small(sum.plus(if op == Op::Or { -1 } else { -2 }, &shared)) }
    }

    fn shift(&mut self, op: Op, a: Term, amount: Term) -> Translated<Polynomial> {
        let width = self.terms.width(a);
        let amounts = (0..width).map(|amount| Interval::new(amount, amount));
        let (_, amount) =
            self.decide(amount, false, amounts.chain([Interval::new(width, power(width) - 1)]))?;
        let amount = amount.low.to_u32().unwrap_or(width).min(width);
        let value = match op {
            Op::Shl => return Ok(self.word(a)?.scaled(power(amount))),
            Op::LShr => self.unsigned(a)?,
            _ => self.signed(a)?,
        };
        small(self.system.floor(&value, amount))
    }

    fn division(&mut self, op: Op, a: Term, b: Term) -> Translated<Polynomial> {
        let (width, is_signed) = (self.terms.width(a), matches!(op, Op::SDiv | Op::SRem));
        let negative = Interval::new(-power(width - 1), -1).filter(|_| is_signed);
        let greatest: BigInt = power(width - u32::from(is_signed)) - 1;
        let signs = [negative.clone(), Interval::new(0, 0), Interval::new(1, greatest.clone())];
        let (divisor, divisors) = self.decide(b, is_signed, signs)?;
        let (dividend, dividends) = self.decide(a, is_signed, [negative, Interval::new(0, greatest)])?;
        let [first, second] =
            [&dividends, &divisors].map(|bounds| if bounds.low.is_negative() { -1 } else { 1 });
        let is_quotient = matches!(op, Op::UDiv | Op::SDiv);
        if divisors.low.is_zero() {
            return Ok(if is_quotient { Polynomial::constant(-first) } else { dividend });
        }
        let sizes = divisors.times(&Interval::point(second.into()));
        let [quotient, remainder] =
            small(self.system.divide(&dividend.scaled(first), &divisor.scaled(second), &sizes))?;
        Ok(if is_quotient { quotient.scaled(first * second) } else { remainder.scaled(first) })
    }
}
