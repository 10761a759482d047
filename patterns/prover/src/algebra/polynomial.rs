//! Polynomials with integer coefficients. What would grow too large is `None`.

use std::collections::BTreeMap;

use patsel_meaning::I256;

const MAX_MONOMIALS: usize = 256;
const MAX_DEGREE: usize = 8;

/// An unknown integer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Atom(pub usize);

/// Each product of atoms, sorted, with its coefficient, which is not zero.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Polynomial(pub BTreeMap<Vec<Atom>, I256>);

/// `2^exponent`
pub fn power(exponent: u32) -> Option<I256> {
    (exponent < I256::BITS - 1).then(|| I256::ONE << exponent)
}

impl Polynomial {
    pub fn constant(value: I256) -> Polynomial {
        Polynomial((value != 0).then_some((Vec::new(), value)).into_iter().collect())
    }

    pub fn atom(atom: Atom) -> Polynomial {
        Polynomial(BTreeMap::from([(vec![atom], I256::ONE)]))
    }

    pub fn as_atom(&self) -> Option<Atom> {
        let atom = *self.0.keys().next()?.first()?;
        (*self == Polynomial::atom(atom)).then_some(atom)
    }

    /// `self + factor * other`
    pub fn plus(mut self, factor: impl Into<I256>, other: &Polynomial) -> Option<Polynomial> {
        let factor = factor.into();
        for (atoms, coefficient) in &other.0 {
            self.add(atoms.clone(), coefficient.checked_mul(factor)?)?;
        }
        Some(self)
    }

    pub fn times(&self, other: &Polynomial) -> Option<Polynomial> {
        let mut product = Polynomial::default();
        for (left, a) in &self.0 {
            for (right, b) in &other.0 {
                let mut atoms = [&left[..], right].concat();
                atoms.sort_unstable();
                product.add(atoms, a.checked_mul(*b)?)?;
            }
        }
        Some(product)
    }

    /// The quotient and the remainder of each coefficient by `2^exponent`.
    pub fn divide(&self, exponent: u32) -> Option<[Polynomial; 2]> {
        let low_bits = power(exponent)? - 1;
        Some([
            self.map(|coefficient| coefficient >> exponent),
            self.map(|coefficient| coefficient & low_bits),
        ])
    }

    /// The same modulo `2^exponent`, with each coefficient nearest to zero.
    pub fn centred(&self, exponent: u32) -> Polynomial {
        let spare = I256::BITS - exponent;
        self.map(|coefficient| coefficient << spare >> spare)
    }

    /// The exponent of the greatest power of two that divides every coefficient.
    pub fn twos(&self) -> u32 {
        self.0.values().map(|coefficient| coefficient.trailing_zeros()).min().unwrap_or(u32::MAX)
    }

    fn map(&self, change: impl Fn(I256) -> I256) -> Polynomial {
        let changed = self.0.iter().map(|(atoms, coefficient)| (atoms.clone(), change(*coefficient)));
        Polynomial(changed.filter(|(_, coefficient)| *coefficient != 0).collect())
    }

    fn add(&mut self, atoms: Vec<Atom>, more: I256) -> Option<()> {
        let is_small = atoms.len() <= MAX_DEGREE && self.0.len() < MAX_MONOMIALS;
        let sum = self.0.remove(&atoms).unwrap_or_default().checked_add(more).filter(|_| is_small)?;
        self.0.extend((sum != 0).then_some((atoms, sum)));
        Some(())
    }
}
