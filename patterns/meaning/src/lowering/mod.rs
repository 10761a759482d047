//! From expressions to terms, in two steps.
//!
//! `interpret` walks an expression and makes [`Number`]s with the constructors in `number`: unbounded
//! integers, each with a range. `demand` makes terms for only those bits of a number that someone asks
//! for. So a product cut to 64 bits is a 64-bit product, and a lane that nobody reads costs nothing.
//! `nan` leaves open which NaN float arithmetic gives.

mod demand;
mod interpret;
mod nan;
mod number;

use std::rc::Rc;

use ethnum::I256;
use rustc_hash::FxHashMap;

use crate::{Binary, FloatOp, Range, Term, Terms};
use interpret::Lanes;
pub use nan::Choice;

/// An integer of any size in some [`Lowering`]. A condition is 0 or 1; a bit string is what it spells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Number(u32);

/// What an expression yields.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    /// An integer or a condition.
    Number(Number),
    /// A tuple.
    Tuple(Rc<[Value]>),
}

impl Value {
    /// The integer or condition, unless this is a tuple.
    pub fn as_number(&self) -> Option<Number> {
        if let Value::Number(number) = self { Some(*number) } else { None }
    }

    /// Every number in it, from left to right.
    pub fn numbers(&self) -> Vec<Number> {
        match self {
            Value::Number(number) => vec![*number],
            Value::Tuple(elements) => elements.iter().flat_map(Value::numbers).collect(),
        }
    }
}

/// All that an expression gives and does. Where it is not `defined`, the rest means nothing.
#[derive(Clone, Debug)]
pub struct Lowered {
    /// Its result.
    pub value: Value,
    /// Whether it has a value.
    pub defined: Term,
    /// What it reads. Every load sees memory as it was before the expression.
    pub loads: Vec<Load>,
    /// What it writes, in order.
    pub stores: Vec<Store>,
    /// Where it may go next.
    pub jumps: Vec<Jump>,
}

/// A read of memory.
#[derive(Clone, Copy, Debug)]
pub struct Load {
    /// Whether it happens.
    pub guard: Term,
    /// The address of its first byte.
    pub address: Term,
    /// Its size in bits: a multiple of eight.
    pub width: u32,
}

/// A write to memory, lowest byte first.
#[derive(Clone, Copy, Debug)]
pub struct Store {
    /// Whether it happens.
    pub guard: Term,
    /// The address of its first byte.
    pub address: Term,
    /// Its size in bits: a multiple of eight.
    pub width: u32,
    /// What is written.
    pub value: Number,
}

/// A branch.
#[derive(Clone, Copy, Debug)]
pub struct Jump {
    /// Whether it is taken.
    pub guard: Term,
    /// Where to, as wide as an address.
    pub target: Term,
}

/// Terms, and the numbers that are waiting to become terms.
#[derive(Clone, Default)]
pub struct Lowering {
    /// The terms made so far. Callers build on them freely.
    pub terms: Terms,
    numbers: Vec<NumberData>,
    constants: FxHashMap<(i128, i128), Number>,
    strings: Vec<Lanes>,
    /// The slices already made, by number, lowest bit and width.
    slices: FxHashMap<u128, Term>,
    choices: Vec<Choice>,
    /// The results that have a choice, by their magnitudes, so that a change of sign does not hide them.
    arithmetic: FxHashMap<Term, nan::Arithmetic>,
    /// How deep `bits` has recursed.
    depth: u32,
    /// The nodes interpreted since the last call of `lower`.
    steps: u32,
}

#[derive(Clone, Copy)]
struct NumberData {
    source: Source,
    range: Range,
    /// The longest chain of numbers below this one.
    depth: u32,
}

/// Where the low `range.width()` bits of a number come from. Those above repeat its sign.
#[derive(Clone, Copy)]
enum Source {
    Constant(I256),
    Term(Term),
    /// Another number's bits from this one up.
    Window(Number, u32),
    /// Another number, on a path where its range is smaller.
    Assumed(Number),
    /// Arithmetic, logic, a shift or a comparison.
    Binary(Binary, Number, Number),
    If(Number, Number, Number),
    /// A count or a reversal of a number's low bits.
    Scan(crate::terms::Op, Number, u32),
    /// An index into `strings`.
    Lanes(usize),
    /// The lane, of `count`, at an index that is not constant.
    Pick {
        string: Number,
        width: u32,
        index: Number,
        count: u32,
    },
    Float {
        op: FloatOp,
        from: u32,
        to: u32,
        operands: [Number; 3],
        owner: Option<u32>,
    },
}
