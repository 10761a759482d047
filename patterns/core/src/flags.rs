use std::fmt;
use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

/// Promises attached to an operation, and liberties. Where a promise is broken, the result is poison.
///
/// ```
/// # use patsel_core::Flags;
/// let no_wrap = Flags::NUW | Flags::NSW;
/// assert!(no_wrap.contains(Flags::NSW));
/// assert_eq!(no_wrap - Flags::NSW, Flags::NUW);
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Flags(u32);

const NAMES: [&str; 15] = [
    "nuw",
    "nsw",
    "exact",
    "disjoint",
    "nneg",
    "samesign",
    "zero_poison",
    "min_poison",
    "reassoc",
    "nnan",
    "ninf",
    "nsz",
    "arcp",
    "contract",
    "afn",
];

impl Flags {
    /// No promise.
    pub const NONE: Flags = Flags(0);
    /// The result does not wrap as an unsigned number.
    pub const NUW: Flags = Flags(1 << 0);
    /// The result does not wrap as a signed number.
    pub const NSW: Flags = Flags(1 << 1);
    /// A division or right shift loses no set bits.
    pub const EXACT: Flags = Flags(1 << 2);
    /// The operands of `or` share no set bit.
    pub const DISJOINT: Flags = Flags(1 << 3);
    /// The operand is not negative.
    pub const NNEG: Flags = Flags(1 << 4);
    /// The operands of `icmp` have the same sign.
    pub const SAMESIGN: Flags = Flags(1 << 5);
    /// The operand of `ctlz` or `cttz` is not zero.
    pub const ZERO_POISON: Flags = Flags(1 << 6);
    /// The operand of `abs` is not the most negative number.
    pub const MIN_POISON: Flags = Flags(1 << 7);
    /// Floats may be treated as reals.
    pub const REASSOC: Flags = Flags(1 << 8);
    /// No operand is a NaN, nor is the result.
    pub const NNAN: Flags = Flags(1 << 9);
    /// No operand is an infinity, nor is the result.
    pub const NINF: Flags = Flags(1 << 10);
    /// The sign of a zero does not matter.
    pub const NSZ: Flags = Flags(1 << 11);
    /// A division may become a multiplication by the reciprocal.
    pub const ARCP: Flags = Flags(1 << 12);
    /// Operations may be fused, which leaves a rounding out.
    pub const CONTRACT: Flags = Flags(1 << 13);
    /// The result may be an approximation.
    pub const AFN: Flags = Flags(1 << 14);
    /// The flags that allow a result to be rounded otherwise.
    pub const APPROXIMATE: Flags = Flags(Flags::REASSOC.0 | Flags::ARCP.0 | Flags::CONTRACT.0 | Flags::AFN.0);
    /// All seven fast-math flags.
    pub const FAST: Flags = Flags(Flags::APPROXIMATE.0 | Flags::NNAN.0 | Flags::NINF.0 | Flags::NSZ.0);

    /// One of eight flags that belong to the host IR. No rule reads or sets it.
    #[inline]
    pub const fn host(number: u8) -> Flags {
        debug_assert!(number < 8);
        Flags(0x1_0000 << number)
    }

    /// Whether every flag of `other` is set here.
    #[inline]
    pub const fn contains(self, other: Flags) -> bool {
        self.0 & other.0 == other.0
    }

    /// Whether no flag is set.
    #[inline]
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The flag that `.pat` files call `name`.
    pub fn named(name: &str) -> Option<Flags> {
        NAMES.iter().position(|known| *known == name).map(|bit| Flags(1 << bit))
    }

    /// Each built-in flag that is set, with its name.
    pub fn iter(self) -> impl Iterator<Item = (Flags, &'static str)> {
        (0..)
            .zip(NAMES)
            .map(|(bit, name)| (Flags(1 << bit), name))
            .filter(move |(flag, _)| self.contains(*flag))
    }

    #[doc(hidden)]
    #[inline]
    pub const fn to_bits(self) -> u32 {
        self.0
    }

    #[doc(hidden)]
    #[inline]
    pub const fn from_bits(bits: u32) -> Flags {
        Flags(bits)
    }
}

impl BitOr for Flags {
    type Output = Flags;
    #[inline]
    fn bitor(self, other: Flags) -> Flags {
        Flags(self.0 | other.0)
    }
}

impl BitOrAssign for Flags {
    #[inline]
    fn bitor_assign(&mut self, other: Flags) {
        self.0 |= other.0;
    }
}

impl BitAnd for Flags {
    type Output = Flags;
    #[inline]
    fn bitand(self, other: Flags) -> Flags {
        Flags(self.0 & other.0)
    }
}

impl Sub for Flags {
    type Output = Flags;
    #[inline]
    fn sub(self, other: Flags) -> Flags {
        Flags(self.0 & !other.0)
    }
}

impl fmt::Debug for Flags {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter().map(|(_, name)| name)).finish()
    }
}
