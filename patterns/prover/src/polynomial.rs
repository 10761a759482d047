//! Polynomials with integer coefficients. What would grow too large is `None`.

use std::collections::BTreeMap;

use num_bigint::{BigInt, Sign};
use num_traits::{One, Zero};
use patsel_meaning::U256;

const MAX_MONOMIALS: usize = 256;
const MAX_DEGREE: usize = 8;

/// An unknown integer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Atom(pub usize);

/// Each product of atoms, sorted, with its coefficient, which is not zero.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Polynomial(pub BTreeMap<Vec<Atom>, BigInt>);

/// `2^exponent`
pub fn power(exponent: u32) -> BigInt {
    BigInt::one() << exponent
}

pub fn integer(bits: U256) -> BigInt {
    BigInt::from_bytes_le(Sign::Plus, &bits.to_le_bytes())
}

impl Polynomial {
    pub fn constant(value: impl Into<BigInt>) -> Polynomial {
        Polynomial::default().offset(value)
    }

    pub fn atom(atom: Atom) -> Polynomial {
        Polynomial(BTreeMap::from([(vec![atom], BigInt::one())]))
    }

    pub fn as_constant(&self) -> Option<BigInt> {
        self.0.keys().all(Vec::is_empty).then(|| self.0.values().sum())
    }

    pub fn as_atom(&self) -> Option<Atom> {
        let atom = self.atoms().next()?;
        (*self == Polynomial::atom(atom)).then_some(atom)
    }

    /// Each atom, as often as it is written.
    pub fn atoms(&self) -> impl Iterator<Item = Atom> {
        self.0.keys().flatten().copied()
    }

    /// `self + constant`
    pub fn offset(mut self, constant: impl Into<BigInt>) -> Polynomial {
        self.add(Vec::new(), constant.into());
        self
    }

    pub fn scaled(&self, factor: impl Into<BigInt>) -> Polynomial {
        let factor = factor.into();
        self.map(|coefficient| coefficient * &factor)
    }

    /// `self + factor * other`
    pub fn plus(mut self, factor: impl Into<BigInt>, other: &Polynomial) -> Option<Polynomial> {
        other.scaled(factor).0.into_iter().for_each(|(atoms, coefficient)| self.add(atoms, coefficient));
        self.if_small()
    }

    pub fn times(&self, other: &Polynomial) -> Option<Polynomial> {
        let mut product = Polynomial::default();
        for (left, a) in &self.0 {
            for (right, b) in &other.0 {
                let mut atoms = [&left[..], right].concat();
                atoms.sort_unstable();
                product.add(atoms, a * b);
            }
            product = product.if_small()?;
        }
        Some(product)
    }

    /// The quotient and the remainder of each coefficient by `2^exponent`.
    pub fn divide(&self, exponent: u32) -> [Polynomial; 2] {
        let low_bits = power(exponent) - 1;
        [self.map(|coefficient| coefficient >> exponent), self.map(|coefficient| coefficient & &low_bits)]
    }

    /// `[a, b]`, where this is `a * 2^exponent + b`, and no coefficient of `b` is a multiple of that power.
    pub fn factor_power(&self, exponent: u32) -> [Polynomial; 2] {
        let divides = |coefficient: &BigInt| coefficient.trailing_zeros() >= Some(exponent.into());
        let (multiples, rest) = self.0.clone().into_iter().partition(|(_, coefficient)| divides(coefficient));
        [Polynomial(multiples).map(|coefficient| coefficient >> exponent), Polynomial(rest)]
    }

    /// `[a, b]`, where this is `a * atom + b`, and `b` lacks the atom.
    pub fn factor(&self, atom: Atom) -> [Polynomial; 2] {
        let mut parts = [Polynomial::default(), Polynomial::default()];
        for (mut atoms, coefficient) in self.0.clone() {
            let removed = atoms.iter().position(|other| *other == atom).map(|place| atoms.remove(place));
            parts[usize::from(removed.is_none())].add(atoms, coefficient);
        }
        parts
    }

    /// The same modulo `2^exponent`, with each coefficient nearest to zero.
    pub fn centred(&self, exponent: u32) -> Polynomial {
        let (half, low_bits) = (power(exponent - 1), power(exponent) - 1);
        self.map(|coefficient| ((coefficient + &half) & &low_bits) - &half)
    }

    /// The exponent of the greatest power of two that divides every coefficient.
    pub fn twos(&self) -> u32 {
        self.0.values().filter_map(BigInt::trailing_zeros).min().map_or(u32::MAX, |twos| twos as u32)
    }

    #[cfg(test)]
    pub fn evaluate(&self, atoms: &[BigInt]) -> BigInt {
        let product = |(factors, first): (&Vec<Atom>, &BigInt)| {
            factors.iter().fold(first.clone(), |so_far, atom| so_far * &atoms[atom.0])
        };
        self.0.iter().map(product).sum()
    }

    fn map(&self, change: impl Fn(&BigInt) -> BigInt) -> Polynomial {
        let changed = self.0.iter().map(|(atoms, coefficient)| (atoms.clone(), change(coefficient)));
        Polynomial(changed.filter(|(_, coefficient)| !coefficient.is_zero()).collect())
    }

    fn add(&mut self, atoms: Vec<Atom>, more: BigInt) {
        let sum = self.0.remove(&atoms).unwrap_or_default() + more;
        self.0.extend((!sum.is_zero()).then_some((atoms, sum)));
    }

    fn if_small(self) -> Option<Polynomial> {
        (self.0.len() <= MAX_MONOMIALS && self.0.keys().all(|atoms| atoms.len() <= MAX_DEGREE))
            .then_some(self)
    }
}
