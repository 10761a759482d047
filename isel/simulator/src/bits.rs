//! Values of any size, and the noise that stands for unknown ones.

use smallvec::SmallVec;
use std::fmt;
use std::ops::{Deref, DerefMut};

/// The bytes of a value, lowest first.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Bits(SmallVec<[u8; 16]>);

impl Bits {
    /// The low `width` bits of a number.
    pub fn new(number: u128, width: u32) -> Bits {
        let spare = u128::BITS.saturating_sub(width);
        let mut bits = Bits::from(&(number & u128::MAX.unbounded_shr(spare)).to_le_bytes()[..]);
        bits.0.resize(width.div_ceil(8) as usize, 0);
        bits
    }

    /// The low 128 bits.
    pub fn number(&self) -> u128 {
        self.word(0)
    }

    /// The low `width` bits, from 1 to 128, as a signed number.
    pub fn signed(&self, width: u32) -> i128 {
        let spare = u128::BITS - width;
        (self.number() << spare).cast_signed() >> spare
    }

    /// The 128 bits from byte `start` on.
    pub(crate) fn word(&self, start: usize) -> u128 {
        let (mut word, rest) = ([0; 16], self.get(start..).unwrap_or_default());
        let count = rest.len().min(word.len());
        word[..count].copy_from_slice(&rest[..count]);
        u128::from_le_bytes(word)
    }

    /// Adds more significant bytes.
    pub fn append(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }
}

impl From<&[u8]> for Bits {
    fn from(bytes: &[u8]) -> Bits {
        Bits(SmallVec::from_slice(bytes))
    }
}

impl FromIterator<u8> for Bits {
    fn from_iter<Bytes: IntoIterator<Item = u8>>(bytes: Bytes) -> Bits {
        Bits(bytes.into_iter().collect())
    }
}

impl Deref for Bits {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}

impl DerefMut for Bits {
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.0
    }
}

impl fmt::Debug for Bits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("0x")?;
        self.iter().rev().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}
