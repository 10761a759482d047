//! Intervals of integers.

use num_bigint::BigInt;
use num_integer::Integer;

use crate::polynomial::power;

/// Both ends are included, and it is never empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Interval {
    pub low: BigInt,
    pub high: BigInt,
}

impl Interval {
    pub fn new(low: impl Into<BigInt>, high: impl Into<BigInt>) -> Option<Interval> {
        Some(Interval { low: low.into(), high: high.into() }).filter(|it| it.low <= it.high)
    }

    pub fn point(value: BigInt) -> Interval {
        Interval { low: value.clone(), high: value }
    }

    /// From zero up to `limit`, which is positive and left out.
    pub fn below(limit: &BigInt) -> Interval {
        Interval { low: BigInt::ZERO, high: limit - 1 }
    }

    pub fn unsigned(width: u32) -> Interval {
        Interval::below(&power(width))
    }

    pub fn as_point(&self) -> Option<&BigInt> {
        (self.low == self.high).then_some(&self.low)
    }

    pub fn intersect(&self, other: &Interval) -> Option<Interval> {
        Interval::new((&self.low).max(&other.low).clone(), (&self.high).min(&other.high).clone())
    }

    pub fn hull(&self, other: &Interval) -> Interval {
        Interval { low: (&self.low).min(&other.low).clone(), high: (&self.high).max(&other.high).clone() }
    }

    pub fn plus(&self, other: &Interval) -> Interval {
        Interval { low: &self.low + &other.low, high: &self.high + &other.high }
    }

    pub fn times(&self, other: &Interval) -> Interval {
        self.corners(other, |a, b| a * b)
    }

    /// Rounded down. The divisor is positive.
    pub fn over(&self, divisor: &Interval) -> Interval {
        self.corners(divisor, BigInt::div_floor)
    }

    fn corners(&self, other: &Interval, function: fn(&BigInt, &BigInt) -> BigInt) -> Interval {
        let side =
            |a| Interval::point(function(a, &other.low)).hull(&Interval::point(function(a, &other.high)));
        side(&self.low).hull(&side(&self.high))
    }
}
