use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

/// A set of one target's subtarget features, each known by its place in the target's `.pat` file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FeatureSet(u128);

impl FeatureSet {
    /// No feature.
    pub const EMPTY: FeatureSet = FeatureSet(0);

    /// How many features a target may declare.
    #[doc(hidden)]
    pub const CAPACITY: usize = u128::BITS as usize;

    /// The set of the one feature declared in place `index`.
    #[doc(hidden)]
    #[inline]
    pub const fn single(index: usize) -> FeatureSet {
        FeatureSet(1 << index)
    }

    /// Whether every feature of `other` is in this set.
    #[inline]
    pub const fn contains(self, other: FeatureSet) -> bool {
        self.0 & other.0 == other.0
    }

    /// Whether some feature of `other` is in this set.
    #[inline]
    pub const fn intersects(self, other: FeatureSet) -> bool {
        self.0 & other.0 != 0
    }

    /// The place of each feature in the set, in rising order.
    #[doc(hidden)]
    pub fn indices(self) -> impl Iterator<Item = usize> {
        let end = (u128::BITS - self.0.leading_zeros()) as usize;
        (0..end).filter(move |index| self.0 >> index & 1 != 0)
    }

    #[doc(hidden)]
    #[inline]
    pub const fn to_bits(self) -> u128 {
        self.0
    }

    #[doc(hidden)]
    #[inline]
    pub const fn from_bits(bits: u128) -> FeatureSet {
        FeatureSet(bits)
    }
}

impl BitOr for FeatureSet {
    type Output = FeatureSet;
    #[inline]
    fn bitor(self, other: FeatureSet) -> FeatureSet {
        FeatureSet(self.0 | other.0)
    }
}

impl BitOrAssign for FeatureSet {
    #[inline]
    fn bitor_assign(&mut self, other: FeatureSet) {
        self.0 |= other.0;
    }
}

impl BitAnd for FeatureSet {
    type Output = FeatureSet;
    #[inline]
    fn bitand(self, other: FeatureSet) -> FeatureSet {
        FeatureSet(self.0 & other.0)
    }
}

impl Sub for FeatureSet {
    type Output = FeatureSet;
    #[inline]
    fn sub(self, other: FeatureSet) -> FeatureSet {
        FeatureSet(self.0 & !other.0)
    }
}
