//! The tables of encodings. Only the macro makes them, so they may change in any release.

use crate::FixupKind;
use patsel_core::FeatureSet;
use std::sync::OnceLock;

/// The numbers that a form reads: its operands by place, then those derived from them. The last is always 0.
pub type Values = [i64; 16];

/// A place in [`Values`].
pub type Index = u8;

/// In [`Encodings::numbers`]: the class lacks the register.
pub const NOT_A_MEMBER: u8 = 255;
/// In [`Encodings::numbers`]: the register stands for a part that an address lacks.
pub const UNNUMBERED: u8 = 254;
/// The value of such a register. No prefix takes a bit of it.
pub(crate) const ABSENT: i64 = -256;
/// The number of the instruction pointer, as the base of an address.
pub const POINTER: i64 = 16;

#[derive(Debug)]
pub struct Encodings {
    /// By opcode, in the order in which they are tried.
    pub forms: &'static [&'static [Form]],
    /// By class, and then by register.
    pub numbers: &'static [&'static [u8]],
}

#[derive(Debug)]
pub struct Form {
    pub applies: fn(FeatureSet) -> bool,
    pub layout: &'static Layout,
    /// One for each word.
    pub constants: &'static [u64],
}

/// All of a form but its constants. Many forms share one.
#[derive(Debug)]
pub struct Layout {
    /// Each `Follows` comes after all that tell of its second operand.
    pub tests: &'static [Test],
    pub derived: &'static [(Index, Derived)],
    pub words: &'static [Word],
    /// The signed immediates, with their widths.
    pub signed: &'static [(Index, u8)],
    /// The operands that only an expression reads, with their widths. The decoder searches for them.
    pub hidden: &'static [(Index, u8)],
}

/// What a form asks of an operand.
#[derive(Debug)]
pub enum Test {
    /// The bits under the mask are these.
    Is(Index, u64, u64),
    /// They are not.
    IsNot(Index, u64, u64),
    /// The first is the second, plus a number.
    Follows(Index, Index, i8),
    /// Its `width` bits are the extension of the low `kept`.
    Extends { operand: Index, kept: u8, width: u8, is_signed: bool },
}

impl Test {
    #[inline]
    pub fn holds(&self, values: &Values) -> bool {
        match *self {
            Test::Is(operand, mask, bits) => values[at(operand)] as u64 & mask == bits,
            Test::IsNot(operand, mask, bits) => values[at(operand)] as u64 & mask != bits,
            Test::Follows(operand, other, by) => {
                values[at(operand)] == values[at(other)].wrapping_add(by.into())
            }
            Test::Extends { operand, kept, width, is_signed } => {
                let value = values[at(operand)];
                (extend(value, kept, is_signed) ^ value) << (64 - width) == 0
            }
        }
    }
}

#[derive(Debug)]
pub enum Derived {
    Computed(fn(&Values, FeatureSet) -> Option<i64>),
    /// The field that decodes to an operand.
    Field(Index, &'static Decoding),
    /// A bit for each of some rising registers.
    Set(&'static [Index], u8),
}

impl Derived {
    pub(crate) fn value(&self, values: &Values, features: FeatureSet) -> Option<i64> {
        match *self {
            Derived::Computed(compute) => compute(values, features),
            Derived::Field(operand, decoding) => decoding.field_of(values[at(operand)]),
            Derived::Set(registers, width) => registers.iter().try_fold(0, |set: i64, &register| {
                let number = values[at(register)];
                ((0..width.into()).contains(&number) && set >> number == 0).then(|| set | 1 << number)
            }),
        }
    }
}

/// An immediate that is stored as a field which decodes to it.
#[derive(Debug)]
pub struct Decoding {
    field_width: u8,
    width: u8,
    decode: fn(u64) -> Option<i64>,
    /// Each number with its least field, in order.
    inverse: OnceLock<Box<[(i64, u16)]>>,
}

impl Decoding {
    pub const fn new(field_width: u8, width: u8, decode: fn(u64) -> Option<i64>) -> Decoding {
        Decoding { field_width, width, decode, inverse: OnceLock::new() }
    }

    pub fn number_of(&self, field: u64) -> Option<i64> {
        (self.decode)(field).map(|number| extend(number, self.width, false))
    }

    fn field_of(&self, number: i64) -> Option<i64> {
        let inverse = self.inverse.get_or_init(|| {
            let pair = |field| Some((self.number_of(field)?, field as u16));
            let mut pairs: Vec<_> = (0..1 << self.field_width).filter_map(pair).collect();
            pairs.sort_unstable();
            pairs.dedup_by_key(|pair| pair.0);
            pairs.into()
        });
        let found = inverse.binary_search_by_key(&extend(number, self.width, false), |pair| pair.0).ok()?;
        Some(inverse[found].1.into())
    }
}

#[derive(Debug)]
pub enum Word {
    /// Up to eight bytes, of which the bits `fixed` are the constant's.
    Bits { size: u8, fixed: u64, slices: &'static [Slice], sites: &'static [Site] },
    /// The constant is W. `bytes` has a bit for each operand that names a byte register.
    Rex { extended: Extended, bytes: u16 },
    /// The constant is the last two bytes of the long form, without R, X, B and the register.
    Vex { extended: Extended, register: Index },
    /// ModRM, SIB and a displacement, from a base, an index, a shift and a number. The constant is a digit.
    Address { register: Index, parts: [Index; 4], sites: &'static [Site] },
}

/// The operands whose fourth bits are R, X and B.
pub type Extended = [Index; 3];

/// Some bits of a value, and where they go.
#[derive(Debug)]
pub struct Slice {
    pub value: Index,
    pub from: u8,
    pub width: u8,
    pub to: u8,
}

impl Slice {
    #[inline]
    pub(crate) fn take(&self, value: i64) -> u64 {
        extend(value >> self.from, self.width, false) as u64
    }
}

/// The fixup that a word has where an operand is a block or a symbol.
#[derive(Debug)]
pub struct Site {
    pub operand: Index,
    pub relocation: u8,
    pub kind: &'static FixupKind,
    pub addend: i32,
    pub is_from_end: bool,
    /// It is there for a number too, and takes the address of a word that holds it.
    pub is_literal: bool,
}

/// The bits that a fixup fills.
#[derive(Debug)]
pub struct Field {
    pub slices: &'static [Slice],
    /// The number must be the extension of so many bits.
    pub kept: u8,
    pub is_signed: bool,
    /// The bits that it must not have.
    pub zeros: u64,
}

impl Field {
    /// In line, where the field is a constant, it comes to a few instructions.
    #[inline(always)]
    pub fn place(&self, number: i64, bytes: &mut [u8]) -> bool {
        let end = self.slices.iter().map(|slice| slice.to + slice.width).max().unwrap_or(0);
        let Some(bytes) = bytes.get_mut(..end.div_ceil(8).into()) else { return false };
        if extend(number, self.kept, self.is_signed) != number || number as u64 & self.zeros != 0 {
            return false;
        }
        let mut word = bytes.iter().rev().fold(0, |word, &byte| word << 8 | u128::from(byte));
        for slice in self.slices {
            word &= !(u128::from(slice.take(-1)) << slice.to);
            word |= u128::from(slice.take(number)) << slice.to;
        }
        bytes.copy_from_slice(&word.to_le_bytes()[..bytes.len()]);
        true
    }
}

/// The mask spares a check of bounds.
#[inline]
pub(crate) fn at(index: Index) -> usize {
    usize::from(index & 15)
}

/// The low `width` bits of `value`, of which there is at least one.
#[inline]
pub(crate) fn extend(value: i64, width: u8, is_signed: bool) -> i64 {
    let above = 64 - width;
    if is_signed { value << above >> above } else { ((value as u64) << above >> above) as i64 }
}
