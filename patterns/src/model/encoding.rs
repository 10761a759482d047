//! The bytes of instructions. Operands are numbered as in [`Instruction`](super::Instruction).

use std::collections::BTreeMap;

use patsel_meaning::Expr;
use patsel_tablegen::Span;

use super::{Condition, FixupId, ImmediateId, InstructionId, RegisterId, RelocationId, Table};

/// What a file with an `InstructionWords` record says.
#[derive(Debug)]
pub struct Encodings {
    pub span: Span,
    /// The sizes that a word may have, in bits.
    pub widths: Vec<u32>,
    pub numbers: Table<RegisterId, Option<u8>>,
    pub decodings: BTreeMap<ImmediateId, Decoding>,
    pub fixups: Table<FixupId, Fixup>,
    /// In the order in which they are tried.
    pub forms: Table<InstructionId, Vec<Form>>,
}

impl Encodings {
    /// What forms read for a register. One without a number is a part that an address lacks.
    pub fn value_of(&self, register: RegisterId) -> i64 {
        self.numbers[register].map_or(-256, i64::from)
    }
}

#[derive(Debug)]
pub struct Decoding {
    pub field_width: u32,
    /// Binding 0 is the field.
    pub number: Expr,
}

#[derive(Debug)]
pub struct Fixup {
    pub name: String,
    pub elf: u32,
    pub referent: Referent,
    pub origin: FixupOrigin,
    /// The operand, from binding 0, which is signed.
    pub value: Expr,
    /// The same, for an addend that is kept in the field.
    pub addend: Expr,
    pub data_size: u8,
    pub relocation: Option<RelocationId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Referent {
    Symbol,
    Callee,
    GotEntry,
    ThreadLocal,
    /// A word that holds an immediate.
    Literal,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FixupOrigin {
    Absolute,
    Place,
    Page,
    /// The end of the instruction.
    End,
    Previous,
}

/// One way to encode an instruction.
#[derive(Debug)]
pub struct Form {
    pub span: Span,
    /// With the instruction's own.
    pub condition: Condition,
    pub is_alias: bool,
    pub words: Vec<Word>,
    pub derived: Vec<Derived>,
    /// What its author asks, and that the bits which it leaves out can be read back. All `Follows` come last.
    pub tests: Vec<Test>,
    /// The operands that only an expression reads in full, with their widths.
    pub hidden: Vec<(usize, u32)>,
    /// The operands that need no bits: they are fixed, forwarded, set by a prefix or not in the text, or a fixup takes
    /// their address.
    pub unplaced: Vec<usize>,
}

impl Form {
    /// How many operands and derived values one may have.
    pub const CAPACITY: usize = 15;

    /// In bytes, at most.
    pub fn size(&self) -> u32 {
        self.words.iter().map(Word::size).sum()
    }
}

#[derive(Debug)]
pub struct Word {
    pub kind: WordKind,
    pub constant: u64,
    /// All are for the same operand.
    pub sites: Vec<Site>,
}

impl Word {
    /// In bytes, at most.
    pub fn size(&self) -> u32 {
        match self.kind {
            WordKind::Bits { size, .. } => size,
            WordKind::Rex { .. } => 1,
            WordKind::Vex { .. } => 3,
            WordKind::Address { .. } => 6,
        }
    }

    pub fn slices(&self) -> &[Slice] {
        if let WordKind::Bits { slices, .. } = &self.kind { slices } else { &[] }
    }

    /// The bits of a `Bits` that are the constant's.
    pub fn fixed(&self) -> u64 {
        self.slices()
            .iter()
            .fold(ones(8 * self.size()), |fixed, slice| fixed & !(ones(slice.width) << slice.to))
    }
}

#[derive(Debug)]
pub enum WordKind {
    Bits {
        size: u32,
        slices: Vec<Slice>,
    },
    /// The constant is W. With the operands that name byte registers.
    Rex {
        extended: Extended,
        bytes: Vec<usize>,
    },
    /// The constant is the last two bytes of the long form, without R, X, B and the register.
    Vex {
        extended: Extended,
        register: Option<usize>,
    },
    /// ModRM for memory: a base, an index, a shift and a displacement. The constant stands in for the register.
    Address {
        register: Option<usize>,
        parts: [usize; 4],
    },
}

/// The operands whose fourth bits are a prefix's R, X and B.
pub type Extended = [Option<usize>; 3];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    Operand(usize),
    Derived(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Slice {
    pub source: Source,
    pub from: u32,
    pub width: u32,
    pub to: u32,
}

impl Slice {
    /// The bits of its source that it takes.
    pub fn mask(&self) -> u64 {
        ones(self.width) << self.from
    }
}

#[derive(Debug, PartialEq, Eq)]
pub enum Derived {
    /// Its bindings are the operands.
    Computed(Expr),
    /// The field that decodes to an operand.
    Field(usize, ImmediateId),
    /// A bit for each of some rising registers, and how many bits there are.
    Set(Vec<usize>, u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Test {
    /// Whether the bits under the mask are these, or are not.
    Bits { operand: usize, mask: u64, bits: u64, are_equal: bool },
    /// It is the other, plus a number.
    Follows { operand: usize, other: usize, by: i8 },
    /// Its `width` bits are the extension of the low `kept`.
    Extends { operand: usize, kept: u32, width: u32, is_signed: bool },
}

impl Test {
    pub fn operand(&self) -> usize {
        let (Test::Bits { operand, .. } | Test::Follows { operand, .. } | Test::Extends { operand, .. }) =
            *self;
        operand
    }

    /// Whether its operand may be `value`, for some choice of the others.
    pub fn admits(&self, value: i64) -> bool {
        match *self {
            Test::Bits { mask, bits, are_equal, .. } => (value as u64 & mask == bits) == are_equal,
            Test::Follows { .. } => true,
            Test::Extends { kept, width, is_signed, .. } => {
                let above = ones(width) & !ones(kept);
                value as u64 & above == if is_signed && value >> (kept - 1) & 1 != 0 { above } else { 0 }
            }
        }
    }
}

/// A fixup in a word.
#[derive(Debug)]
pub struct Site {
    pub operand: usize,
    pub fixup: FixupId,
    pub addend: i32,
    pub field: FixupField,
}

/// The bits that a fixup fills, counted from its word or its displacement.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct FixupField {
    pub slices: Vec<Slice>,
    /// The bits of the operand that the whole form holds.
    pub placed: u64,
    pub is_signed: bool,
}

/// A number with its low `count` bits set.
pub fn ones(count: u32) -> u64 {
    u64::MAX.checked_shr(64 - count.min(64)).unwrap_or(0)
}
