//! The operations of the random rules. Their meanings are written in Rust, and owe nothing to the `.pat` files.

use fastrand::Rng;
use patsel_core::{Cond, Flags, Type};
use patsel_meaning::I256;

pub const POINTER: Type = Type::I32;

pub struct Operator {
    pub name: &'static str,
    pub shape: Shape,
    /// The result as a `.pat` expression, over the operands `a`, `b` and `c` and the condition `p`.
    pub text: &'static str,
    /// The result, before it is cut to its type. For a load, `a` is what memory holds.
    pub value: fn(&Operands) -> I256,
    pub fault: fn(&Operands) -> Option<Fault>,
    pub promises: &'static [Promise],
    /// For one that is not built in, what follows its meaning in its record.
    pub declaration: Option<&'static str>,
}

type Promise = (Flags, fn(&Operands) -> bool);

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Unary,
    Binary,
    /// It takes a condition, and gives an `i1`.
    Compare,
    /// It takes a condition, and gives its operands' type.
    Conditional,
    Select,
    Narrow,
    Widen,
    Load,
    /// It stores `a` at `b`, and gives nothing.
    Store,
    /// It stores `a` at `b`, and gives a value too.
    Update,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Fault {
    Poison,
    Undefined,
    Trap,
}

/// All are unsigned.
pub struct Operands {
    pub a: I256,
    pub b: I256,
    pub c: I256,
    /// Of `a`.
    pub width: u32,
    pub result_width: u32,
    pub cond: Cond,
}

impl Operands {
    pub fn new(values: &[u128], width: u32, result_width: u32, cond: Cond) -> Operands {
        let [a, b, c] = [0, 1, 2].map(|index| values.get(index).copied().unwrap_or(0).into());
        Operands { a, b, c, width, result_width, cond }
    }

    fn signed_a(&self) -> I256 {
        signed(self.a, self.width)
    }

    fn signed_b(&self) -> I256 {
        signed(self.b, self.width)
    }

    fn shift(&self) -> u32 {
        (self.b % I256::from(self.width)).as_u32()
    }

    fn fits_unsigned(&self, number: I256) -> bool {
        number >> self.result_width == 0
    }

    fn fits_signed(&self, number: I256) -> bool {
        signed(number, self.result_width) == number
    }

    fn condition_holds(&self) -> bool {
        let (unsigned, signed) = (self.a.cmp(&self.b), self.signed_a().cmp(&self.signed_b()));
        match self.cond {
            Cond::EQ => unsigned.is_eq(),
            Cond::NE => unsigned.is_ne(),
            Cond::ULT => unsigned.is_lt(),
            Cond::ULE => unsigned.is_le(),
            Cond::UGT => unsigned.is_gt(),
            Cond::UGE => unsigned.is_ge(),
            Cond::SLT => signed.is_lt(),
            Cond::SLE => signed.is_le(),
            Cond::SGT => signed.is_gt(),
            Cond::SGE => signed.is_ge(),
            other => panic!("{other:?} is no condition on integers"),
        }
    }
}

fn signed(number: I256, width: u32) -> I256 {
    number << (256 - width) >> (256 - width)
}

const fn built_in(
    name: &'static str,
    shape: Shape,
    text: &'static str,
    value: fn(&Operands) -> I256,
) -> Operator {
    Operator { name, shape, text, value, fault: |_| None, promises: &[], declaration: None }
}

const fn own(name: &'static str, shape: Shape, text: &'static str, value: fn(&Operands) -> I256) -> Operator {
    Operator { declaration: Some(";"), ..built_in(name, shape, text, value) }
}

const fn shift(name: &'static str, text: &'static str, value: fn(&Operands) -> I256) -> Operator {
    Operator {
        fault: |o| (o.b >= I256::from(o.width)).then_some(Fault::Poison),
        promises: &[(Flags::EXACT, |o| o.a >> o.shift() << o.shift() == o.a)],
        ..built_in(name, Binary, text, value)
    }
}

const fn division(name: &'static str, text: &'static str, value: fn(&Operands) -> I256) -> Operator {
    Operator { fault: |o| (o.b == 0).then_some(Fault::Undefined), ..built_in(name, Binary, text, value) }
}

use Shape::*;

const HOLDS: &str =
    "int(if bit(p, 4) { compare_holds(p, signed(a), signed(b)) } else { compare_holds(p, a, b) })";
const COMMUTES: Option<&str> = Some(" { let isCommutable = true; }");

/// Some of the records make claims that are false, which must keep them out.
pub const OPERATORS: &[Operator] = &[
    Operator {
        promises: &[
            (Flags::NUW, |o| o.fits_unsigned(o.a + o.b)),
            (Flags::NSW, |o| o.fits_signed(o.signed_a() + o.signed_b())),
        ],
        ..built_in("add", Binary, "a + b", |o| o.a + o.b)
    },
    Operator {
        promises: &[
            (Flags::NUW, |o| o.a >= o.b),
            (Flags::NSW, |o| o.fits_signed(o.signed_a() - o.signed_b())),
        ],
        ..built_in("sub", Binary, "a - b", |o| o.a - o.b)
    },
    built_in("and", Binary, "a & b", |o| o.a & o.b),
    Operator {
        promises: &[(Flags::DISJOINT, |o| o.a & o.b == 0)],
        ..built_in("or", Binary, "a | b", |o| o.a | o.b)
    },
    built_in("xor", Binary, "a ^ b", |o| o.a ^ o.b),
    Operator {
        promises: &[
            (Flags::NUW, |o| o.fits_unsigned(o.a << o.shift())),
            (Flags::NSW, |o| o.fits_signed(o.signed_a() << o.shift())),
        ],
        ..shift("shl", "a << b % width(a)", |o| o.a << o.shift())
    },
    shift("lshr", "a >> b % width(a)", |o| o.a >> o.shift()),
    shift("ashr", "signed(a) >> b % width(a)", |o| o.signed_a() >> o.shift()),
    division("udiv", "a / max(b, 1)", |o| o.a / o.b.max(I256::ONE)),
    division("urem", "a % max(b, 1)", |o| o.a % o.b.max(I256::ONE)),
    built_in("umin", Binary, "min(a, b)", |o| o.a.min(o.b)),
    built_in("smax", Binary, "max(signed(a), signed(b))", |o| o.signed_a().max(o.signed_b())),
    Operator {
        promises: &[(Flags::SAMESIGN, |o| (o.signed_a() < 0) == (o.signed_b() < 0))],
        ..built_in("icmp", Compare, HOLDS, |o| o.condition_holds().into())
    },
    built_in("select", Select, "if a == 1 { b } else { c }", |o| if o.a == 1 { o.b } else { o.c }),
    built_in("freeze", Unary, "a", |o| o.a),
    Operator {
        promises: &[(Flags::NUW, |o| o.fits_unsigned(o.a)), (Flags::NSW, |o| o.fits_signed(o.signed_a()))],
        ..built_in("trunc", Narrow, "a", |o| o.a)
    },
    Operator { promises: &[(Flags::NNEG, |o| o.signed_a() >= 0)], ..built_in("zext", Widen, "a", |o| o.a) },
    built_in("sext", Widen, "signed(a)", |o| o.signed_a()),
    built_in("load", Load, "load(a, Size)", |o| o.a),
    built_in("store", Store, "store(b, width(a), a)", |_| I256::ZERO),
    own("rotate", Binary, "a << b % width(a) | a >> width(a) - b % width(a)", |o| {
        o.a << o.shift() | o.a >> (o.width - o.shift())
    }),
    Operator { declaration: COMMUTES, ..own("average", Binary, "(a + b) / 2", |o| (o.a + o.b) >> 1) },
    Operator { declaration: COMMUTES, ..own("clear", Binary, "a & !b", |o| o.a & !o.b) },
    Operator {
        declaration: Some(" { let Poison = [{ a == 0 }]; }"),
        fault: |o| (o.a == 0).then_some(Fault::Poison),
        ..own("decrement", Unary, "a - 1", |o| o.a - 1)
    },
    Operator {
        declaration: Some(" { let isCommutable = true; let Flags = [FlagPromise<nuw, [{ a != 1 }]>]; }"),
        promises: &[(Flags::NUW, |o| o.a != 1)],
        ..own("lopsided_or", Binary, "a | b", |o| o.a | o.b)
    },
    own(
        "keep_if",
        Conditional,
        "if (if bit(p, 4) { compare_holds(p, signed(a), signed(b)) } else { compare_holds(p, a, b) }) { a } else { 0 }",
        |o| if o.condition_holds() { o.a } else { I256::ZERO },
    ),
    Operator {
        declaration: Some(" { let isLaneWise = false; }"),
        ..own("load_inverted", Load, "!load(a, width(result))", |o| !o.a)
    },
    own("store_and_give", Update, "store(b, width(a), a); a", |o| o.a),
    Operator {
        declaration: Some(" { let isLaneWise = false; }"),
        ..own("store_and_invert", Update, "store(b, width(a), a); !a", |o| !o.a)
    },
    Operator {
        declaration: Some(", Traps<[{ a < b }]>;"),
        fault: |o| (o.a < o.b).then_some(Fault::Trap),
        ..own("checked_sub", Binary, "a - b", |o| o.a - o.b)
    },
    Operator {
        declaration: Some(", Traps<[{ b == 0 }]>;"),
        fault: |o| (o.b == 0).then_some(Fault::Trap),
        ..own("checked_and", Binary, "a & b", |o| o.a & o.b)
    },
];

pub fn operator(name: &str) -> &'static Operator {
    let found = OPERATORS.iter().find(|operator| operator.name == name);
    found.unwrap_or_else(|| panic!("the tests have no meaning for `{name}`"))
}

impl Operator {
    /// Each of its flags, with a chance of one in `odds`.
    pub fn some_flags(&self, rng: &mut Rng, odds: u32) -> Flags {
        let chosen = self.promises.iter().filter(|_| rng.u32(..odds) == 0);
        chosen.fold(Flags::NONE, |flags, (flag, _)| flags | *flag)
    }
}

pub fn pick<T: Clone>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())].clone()
}

/// A value of type `ty`, often at an edge.
pub fn interesting_bits(rng: &mut Rng, ty: Type) -> u128 {
    let (bit, sign, any) = (1u128 << rng.u32(..ty.width()), 1u128 << (ty.width() - 1), rng.u128(..));
    let choices = [0, 1, bit, bit - 1, sign, (ty.width() - 1).into(), any % 8, any % 16, any, any];
    let bits = pick(rng, &choices);
    (if rng.u32(..4) == 0 { !bits } else { bits }) & ty.mask()
}
