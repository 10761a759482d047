//! Bit-vector terms. Each is simplified as it is built, and equal terms are one term.
//!
//! `build`, `slice` and `substitute` hold the constructors, `compute` and `float` say what each operation gives,
//! `cone` inspects terms, `program` runs them on samples, and `smt` prints them.

mod build;
mod compute;
mod cone;
mod float;
mod program;
mod slice;
mod smt;
mod substitute;

use std::fmt;

use ethnum::U256;
use rustc_hash::FxHashMap;

pub use compute::mask;
pub use cone::{Isolated, Theories};
pub use float::{FloatFormat, FloatOp};
pub use program::Program;

/// The widest term.
pub const MAX_WIDTH: u32 = 256;

/// A bit vector in some [`Terms`]. A condition has one bit. It prints as its name in SMT-LIB.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Term(u32);

impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "t{}", self.0)
    }
}

/// Division by zero and large shifts give what they give in SMT-LIB.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// An index into the constants.
    Constant(u32),
    Variable,
    Not,
    And,
    Or,
    Xor,
    Add,
    Sub,
    Mul,
    UDiv,
    URem,
    SDiv,
    SRem,
    Shl,
    LShr,
    AShr,
    Eq,
    Ult,
    Slt,
    Ite,
    /// With its lowest bit.
    Extract(u32),
    Concat,
    SignExtend,
    Popcount,
    LeadingZeros,
    TrailingZeros,
    Reverse,
    Byte,
    Float(FloatOp),
}

impl Op {
    pub(crate) fn arity(self) -> usize {
        match self {
            Op::Constant(_) | Op::Variable => 0,
            Op::Not | Op::Extract(_) | Op::SignExtend | Op::Byte => 1,
            Op::Popcount | Op::LeadingZeros | Op::TrailingZeros | Op::Reverse => 1,
            Op::Float(FloatOp::Sqrt | FloatOp::Convert | FloatOp::FromInt | FloatOp::ToInt) => 1,
            Op::Ite | Op::Float(FloatOp::Fma) => 3,
            _ => 2,
        }
    }
}

/// Operands past the operation's arity repeat the first.
#[derive(Clone, Copy, Debug)]
struct Definition {
    op: Op,
    width: u32,
    operands: [Term; 3],
    /// The term is the zero extension of this many low bits.
    unsigned_bits: u32,
    /// The term is the sign extension of this many low bits.
    signed_bits: u32,
}

/// An arena of terms, in which operands come before their users.
#[derive(Clone, Debug, Default)]
pub struct Terms {
    definitions: Vec<Definition>,
    values: Vec<U256>,
    constants: FxHashMap<(u32, u128, u128), Term>,
    operations: FxHashMap<(Op, u128), Term>,
    extracts: FxHashMap<u64, Term>,
    /// How deep `extract` has recursed.
    depth: u32,
}

impl Terms {
    /// An empty arena.
    pub fn new() -> Terms {
        Terms::default()
    }

    /// A new unknown.
    pub fn variable(&mut self, width: u32) -> Term {
        self.push(Op::Variable, width, [Term(0); 3], (width, width))
    }

    /// The low `width` bits of `value`.
    pub fn constant(&mut self, width: u32, value: impl Into<U256>) -> Term {
        let value = value.into() & mask(width);
        let (high, low) = value.into_words();
        if let Some(term) = self.constants.get(&(width, high, low)) {
            return *term;
        }
        let unsigned_bits = 256 - value.leading_zeros();
        let magnitude =
            if unsigned_bits == width { 256 - (value ^ mask(width)).leading_zeros() } else { unsigned_bits };
        let term = self.push(
            Op::Constant(self.values.len() as u32),
            width,
            [Term(0); 3],
            (unsigned_bits, magnitude + 1),
        );
        self.values.push(value);
        self.constants.insert((width, high, low), term);
        term
    }

    /// A constant condition.
    pub fn bool(&mut self, value: bool) -> Term {
        self.constant(1, value)
    }

    /// No bit set.
    pub fn zero(&mut self, width: u32) -> Term {
        self.constant(width, U256::ZERO)
    }

    /// Every bit set.
    pub fn ones(&mut self, width: u32) -> Term {
        self.constant(width, U256::MAX)
    }

    /// How many bits `term` has.
    pub fn width(&self, term: Term) -> u32 {
        self.get(term).width
    }

    /// The value of `term`, if it is a constant.
    pub fn as_constant(&self, term: Term) -> Option<U256> {
        if let Op::Constant(index) = self.get(term).op { Some(self.values[index as usize]) } else { None }
    }

    /// What `term` does, and to what.
    pub fn operation(&self, term: Term) -> (Op, &[Term]) {
        let Definition { op, operands, .. } = self.get(term);
        (*op, &operands[..op.arity()])
    }

    pub(crate) fn unsigned_bits(&self, term: Term) -> u32 {
        self.get(term).unsigned_bits
    }

    /// `term` is known to be the sign extension of this many low bits.
    pub fn signed_bits(&self, term: Term) -> u32 {
        self.get(term).signed_bits
    }

    fn get(&self, term: Term) -> &Definition {
        &self.definitions.as_slice()[term.0 as usize]
    }

    fn push(
        &mut self,
        op: Op,
        width: u32,
        operands: [Term; 3],
        (unsigned_bits, signed_bits): (u32, u32),
    ) -> Term {
        assert!(width > 0 && width <= MAX_WIDTH, "a term cannot have {width} bits");
        let signed_bits = signed_bits.min(unsigned_bits + 1).min(width);
        self.definitions.push(Definition { op, width, operands, unsigned_bits, signed_bits });
        Term(self.definitions.len() as u32 - 1)
    }

    /// The term for an operation that simplifies no further, unless its operands are all constants.
    fn intern(&mut self, op: Op, width: u32, operands @ [a, b, c]: [Term; 3]) -> Term {
        if let (Some(x), Some(y), Some(z)) = (self.as_constant(a), self.as_constant(b), self.as_constant(c))
            && op != Op::Byte
        {
            let value = compute::wide(op, width, self.width(a), [x, y, z]);
            return self.constant(width, value);
        }
        let key = (op, (width as u128) << 96 | (c.0 as u128) << 64 | (b.0 as u128) << 32 | a.0 as u128);
        if let Some(term) = self.operations.get(&key) {
            return *term;
        }
        let term = self.push(op, width, operands, self.significant_bits(op, width, operands));
        self.operations.insert(key, term);
        term
    }

    fn significant_bits(&self, op: Op, width: u32, [a, b, c]: [Term; 3]) -> (u32, u32) {
        let (a, b, c) = (self.get(a), self.get(b), self.get(c));
        match op {
            Op::Not => (width, a.signed_bits),
            Op::And => (a.unsigned_bits.min(b.unsigned_bits), a.signed_bits.max(b.signed_bits)),
            Op::Or | Op::Xor => (a.unsigned_bits.max(b.unsigned_bits), a.signed_bits.max(b.signed_bits)),
            Op::Ite => (b.unsigned_bits.max(c.unsigned_bits), b.signed_bits.max(c.signed_bits)),
            Op::Concat if a.unsigned_bits == 0 => (b.unsigned_bits, width),
            Op::Concat => (a.unsigned_bits + b.width, a.signed_bits + b.width),
            Op::SignExtend => (width, a.signed_bits),
            Op::Popcount | Op::LeadingZeros | Op::TrailingZeros => (width.ilog2() + 1, width),
            _ => (width, width),
        }
    }
}
