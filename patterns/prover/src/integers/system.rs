//! Unknown integers with their bounds and definitions, and formulas over them.
//!
//! The constructors decide what the bounds decide, and put floors in one form. So a shift of a product that cannot
//! overflow reaches the solver as it would be written on paper.

use std::collections::BTreeMap;

use num_bigint::BigInt;
use num_traits::{One, Signed};
use patsel_meaning::Term;

use super::interval::Interval;
use crate::polynomial::{Atom, Polynomial, power};

/// How far the bounds of a floor look into the floors below it.
const MAX_NESTING: u32 = 4;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Definition {
    /// The unsigned value of a term, of which only the bounds are known.
    Unsigned(Term),
    /// Likewise, minus its signed value.
    Negated(Term),
    Equal(Polynomial),
    /// `floor(polynomial / 2^exponent)`
    Floor(Polynomial, u32),
    /// Rounded down. The divisor is positive.
    Quotient([Polynomial; 2]),
    Choice(Formula, [Polynomial; 2]),
    /// The bits that two natural numbers share. The solver is told only that it exceeds neither.
    And([Polynomial; 2]),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Formula {
    Known(bool),
    /// A place in [`System::tests`], and whether that test holds.
    Test(usize, bool),
}

impl std::ops::Not for Formula {
    type Output = Formula;

    fn not(self) -> Formula {
        match self {
            Formula::Known(holds) => Formula::Known(!holds),
            Formula::Test(place, holds) => Formula::Test(place, !holds),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Test {
    Zero(Polynomial),
    Negative(Polynomial),
    Both([Formula; 2]),
}

/// Each atom and each test refers only to older ones.
#[derive(Default)]
pub struct System {
    pub atoms: Vec<(Definition, Interval)>,
    pub tests: Vec<Test>,
}

impl System {
    /// Horner's form is tighter than a sum of monomials.
    pub fn bounds(&self, value: &Polynomial) -> Interval {
        let mut counts: BTreeMap<Atom, usize> = BTreeMap::new();
        value.atoms().for_each(|atom| *counts.entry(atom).or_default() += 1);
        let Some((atom, _)) = counts.into_iter().max_by_key(|(_, count)| *count) else {
            return Interval::point(value.0.values().sum());
        };
        let [factor, rest] = value.factor(atom).map(|part| self.bounds(&part));
        factor.times(&self.atoms[atom.0].1).plus(&rest)
    }

    pub fn atom(&mut self, definition: Definition, bounds: Interval) -> Polynomial {
        match bounds.as_point() {
            Some(value) => Polynomial::constant(value.clone()),
            None => Polynomial::atom(self.declare(definition, bounds)),
        }
    }

    /// An atom with these bounds. One that is there already with the same definition and others is not changed.
    pub fn declare(&mut self, definition: Definition, bounds: Interval) -> Atom {
        Atom(intern(&mut self.atoms, (definition, bounds)))
    }

    /// `floor(value / 2^exponent)`
    pub fn floor(&mut self, value: &Polynomial, exponent: u32) -> Option<Polynomial> {
        let [whole, mut rest] = value.factor_power(exponent);
        let constant = rest.0.remove(&Vec::new()).unwrap_or_default();
        let twos = rest.twos().min(exponent);
        let [odd, _] = rest.offset(constant).divide(twos);
        let exponent = exponent - twos;
        if exponent == 0 {
            return whole.plus(1, &odd);
        }
        let floor = match self.unnest(&odd, exponent, 1) {
            Some((inner, exponent)) => self.floor(&inner, exponent)?,
            None => {
                let bounds = self.bounds_of_floor(&odd, exponent, MAX_NESTING);
                self.atom(Definition::Floor(odd, exponent), bounds)
            }
        };
        whole.plus(1, &floor)
    }

    fn bounds_of_floor(&self, value: &Polynomial, exponent: u32, nesting: u32) -> Interval {
        let plain = self.bounds(value).over(&Interval::point(power(exponent)));
        let unnested =
            [1, -1].into_iter().filter(|_| nesting > 0).find_map(|sign| self.unnest(value, exponent, sign));
        let other = unnested.map(|(inner, exponent)| self.bounds_of_floor(&inner, exponent, nesting - 1));
        other.and_then(|other| other.intersect(&plain)).unwrap_or(plain)
    }

    /// The same floor, if it can be written without the newest floor that `value` holds `sign` times:
    /// `floor((floor(a / m) + b) / n)` is `floor((a + m b) / m n)`, and `-floor(a / m)` is `floor((m - 1 - a) / m)`.
    fn unnest(&self, value: &Polynomial, exponent: u32, sign: i32) -> Option<(Polynomial, u32)> {
        let atom =
            value.atoms().filter(|atom| matches!(self.atoms[atom.0].0, Definition::Floor(..))).max()?;
        let ([factor, rest], Definition::Floor(inner, first)) = (value.factor(atom), &self.atoms[atom.0].0)
        else {
            return None;
        };
        if factor != Polynomial::constant(sign) {
            return None;
        }
        let inner = if sign > 0 { inner.clone() } else { inner.scaled(-1).offset(power(*first) - 1) };
        Some((inner.plus(power(*first), &rest)?, exponent + first))
    }

    /// `value` modulo `2^width`, from `least` up.
    pub fn reduced(&mut self, value: &Polynomial, width: u32, least: BigInt) -> Option<Polynomial> {
        let [_, value] = value.factor_power(width);
        let excess = self.floor(&value.clone().offset(-&least), width)?;
        let reduced = value.plus(-power(width), &excess)?;
        if excess.as_constant().is_some() {
            return Some(reduced);
        }
        Some(self.atom(Definition::Equal(reduced), Interval::unsigned(width).plus(&Interval::point(least))))
    }

    /// The quotient and the remainder by a divisor that is positive and has these bounds.
    pub fn divide(
        &mut self,
        dividend: &Polynomial,
        divisor: &Polynomial,
        bounds: &Interval,
    ) -> Option<[Polynomial; 2]> {
        let [whole, rest] =
            divisor.as_atom().map_or([Polynomial::default(), dividend.clone()], |it| dividend.factor(it));
        let range = self.bounds(&rest).over(bounds);
        let quotient = self.atom(Definition::Quotient([rest.clone(), divisor.clone()]), range);
        let remainder = rest.plus(-1, &quotient.times(divisor)?)?;
        let remainder = self.atom(Definition::Equal(remainder), Interval::below(&bounds.high));
        Some([whole.plus(1, &quotient)?, remainder])
    }

    pub fn choice(&mut self, test: Formula, options: [Polynomial; 2]) -> Polynomial {
        let bounds = self.bounds(&options[0]).hull(&self.bounds(&options[1]));
        match test {
            Formula::Known(holds) => options[usize::from(!holds)].clone(),
            _ => self.atom(Definition::Choice(test, options), bounds),
        }
    }

    /// The bits that two numbers of `width` bits share.
    pub fn shared_bits(&mut self, operands: [Polynomial; 2], width: u32) -> Option<Polynomial> {
        for [value, mask] in [[&operands[0], &operands[1]], [&operands[1], &operands[0]]] {
            let Some(mask) = mask.as_constant() else { continue };
            let Some(low) = mask.trailing_zeros() else { return Some(Polynomial::default()) };
            let (low, count) = (low as u32, (mask.bits() - low) as u32);
            if (mask >> low) + 1 == power(count) {
                let shifted = self.floor(value, low)?;
                return Some(self.reduced(&shifted, count, BigInt::ZERO)?.scaled(power(low)));
            }
        }
        let [a, b] = [0, 1].map(|place| self.bounds(&operands[place]).intersect(&Interval::unsigned(width)));
        let (a, b) = a.zip(b)?;
        // Their sum is their shared bits plus their union, which has no more bits than the greater.
        let union = power(a.high.bits().max(b.high.bits()) as u32) - BigInt::one();
        let bounds = Interval::new((a.low + b.low - union).max(BigInt::ZERO), a.high.min(b.high))?;
        Some(self.atom(Definition::And(operands), bounds))
    }

    pub fn is_zero(&mut self, value: Polynomial) -> Formula {
        match self.bounds(&value) {
            Interval { low, high } if low.is_positive() || high.is_negative() => Formula::Known(false),
            Interval { low, high } if low == high => Formula::Known(true),
            _ => Formula::Test(intern(&mut self.tests, Test::Zero(value)), true),
        }
    }

    pub fn is_negative(&mut self, value: Polynomial) -> Formula {
        match self.bounds(&value) {
            Interval { low, high } if low.is_negative() == high.is_negative() => {
                Formula::Known(low.is_negative())
            }
            _ => Formula::Test(intern(&mut self.tests, Test::Negative(value)), true),
        }
    }

    pub fn both(&mut self, a: Formula, b: Formula) -> Formula {
        match (a, b) {
            (Formula::Known(true), other) | (other, Formula::Known(true)) => other,
            (Formula::Known(false), _) | (_, Formula::Known(false)) => Formula::Known(false),
            _ if a == !b => Formula::Known(false),
            _ => Formula::Test(intern(&mut self.tests, Test::Both([a, b])), true),
        }
    }

    /// `then` where `test` holds, else `otherwise`.
    pub fn either(&mut self, test: Formula, then: Formula, otherwise: Formula) -> Formula {
        let (first, second) = (self.both(test, then), self.both(!test, otherwise));
        !self.both(!first, !second)
    }
}

fn intern<T: PartialEq>(items: &mut Vec<T>, item: T) -> usize {
    items.iter().position(|known| *known == item).unwrap_or_else(|| {
        items.push(item);
        items.len() - 1
    })
}
