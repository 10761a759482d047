//! Random terms over two small inputs, for the tests that run them on every input.

use std::time::Duration;

use patsel_meaning::{FloatFormat, FloatOp, Op, Term, Terms, U256, mask};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

pub const INPUT_WIDTH: u32 = 4;

pub type Build = fn(&mut Terms, Term, Term) -> Term;

pub const EXACT: [Build; 18] = [
    Terms::and,
    Terms::or,
    Terms::xor,
    Terms::add,
    Terms::sub,
    Terms::shl,
    Terms::lshr,
    Terms::ashr,
    |terms, a, _| terms.not(a),
    |terms, a, _| terms.unary(Op::Popcount, a),
    |terms, a, _| terms.unary(Op::LeadingZeros, a),
    |terms, a, _| terms.unary(Op::TrailingZeros, a),
    |terms, a, _| terms.unary(Op::Reverse, a),
    |terms, a, _| with_constant(terms, Terms::mul, a),
    |terms, a, b| choose(terms, Terms::ult, a, b),
    |terms, a, b| choose(terms, Terms::slt, a, b),
    |terms, a, _| with_constant(terms, |terms, a, b| choose(terms, Terms::slt, a, b), a),
    |terms, a, b| {
        let (high, low) = (terms.extract(a, 2, terms.width(a) - 2), terms.extract(b, 1, 2));
        terms.concat(low, high)
    },
];
pub const OPAQUE: [Build; 4] =
    [Terms::mul, Terms::udiv, Terms::srem, |terms, a, _| with_constant(terms, Terms::urem, a)];
pub const TESTS: [Build; 5] =
    [Terms::eq, Terms::ne, Terms::ult, Terms::sle, |terms, a, _| with_constant(terms, Terms::eq, a)];

fn with_constant(terms: &mut Terms, build: Build, a: Term) -> Term {
    let constant = terms.constant(terms.width(a), 5u8);
    build(terms, a, constant)
}

fn choose(terms: &mut Terms, test: Build, a: Term, b: Term) -> Term {
    let test = test(terms, a, b);
    terms.ite(test, a, b)
}

/// Adds a term to `pool` for each step, which picks a constructor and two operands.
pub fn grow(terms: &mut Terms, pool: &mut Vec<Term>, builds: &[Build], steps: &[[usize; 3]]) {
    for [build, a, b] in steps {
        pool.push(builds[build % builds.len()](terms, pool[a % pool.len()], pool[b % pool.len()]));
    }
}

pub fn steps(count: usize) -> impl Strategy<Value = Vec<[usize; 3]>> {
    prop::collection::vec([0..1000usize, 0..1000usize, 0..1000usize], count)
}

/// The two inputs, extended to `width` bits.
pub fn inputs(terms: &mut Terms, width: u32) -> Vec<Term> {
    let [a, b] = [(); 2].map(|()| terms.variable(INPUT_WIDTH));
    vec![terms.sext(a, width), terms.zext(b, width)]
}

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// No query of a test comes near this.
pub const PATIENCE: Duration = Duration::from_secs(120);

/// Each takes and gives floats of one width.
pub const FLOATS: [Build; 11] = [
    |terms, a, b| terms.float(FloatOp::Add, terms.width(a), &[a, b]),
    |terms, a, b| terms.float(FloatOp::Sub, terms.width(a), &[a, b]),
    |terms, a, b| terms.float(FloatOp::Mul, terms.width(a), &[a, b]),
    |terms, a, b| terms.float(FloatOp::Div, terms.width(a), &[a, b]),
    |terms, a, b| terms.float(FloatOp::Fma, terms.width(a), &[a, b, a]),
    |terms, a, _| terms.float(FloatOp::Sqrt, terms.width(a), &[a]),
    |terms, a, _| there_and_back(terms, a, [FloatOp::Convert; 2], 16),
    |terms, a, _| there_and_back(terms, a, [FloatOp::Convert; 2], 128),
    |terms, a, _| there_and_back(terms, a, [FloatOp::ToInt, FloatOp::FromInt], FloatOp::INT_WIDTH),
    |terms, a, _| {
        let sign = terms.constant(terms.width(a), U256::ONE << (terms.width(a) - 1));
        terms.xor(a, sign)
    },
    |terms, a, b| terms.float(FloatOp::Rem, terms.width(a), &[a, b]),
];

fn there_and_back(terms: &mut Terms, a: Term, [there, back]: [FloatOp; 2], width: u32) -> Term {
    let between = terms.float(there, width, &[a]);
    terms.float(back, terms.width(a), &[between])
}

/// Often a zero, a subnormal, an infinity, a NaN, or near one.
pub fn float(width: u32) -> impl Strategy<Value = U256> {
    let FloatFormat { exponent, fraction } = FloatFormat::of(width);
    let (top, bias) = (mask(exponent).as_u32(), mask(exponent - 1).as_u32());
    let exponents = prop_oneof![Just(0), Just(top), 0..=top, bias - 2..bias + 12, bias..=top.min(bias + 132)];
    (any::<bool>(), exponents, prop_oneof![Just(0), Just(u128::MAX), any::<u128>()]).prop_map(
        move |(sign, high, low)| {
            U256::from(sign) << (width - 1) | U256::from(high) << fraction | U256::new(low) & mask(fraction)
        },
    )
}
