//! Random conditions over few bits, against running them on every input.

use patsel_meaning::{Op, Program, Term, Terms, U256};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::{Direction, Finding, examine};

const INPUT_WIDTH: u32 = 4;

type Build = fn(&mut Terms, Term, Term) -> Term;

const EXACT: [Build; 18] = [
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
const OPAQUE: [Build; 4] =
    [Terms::mul, Terms::udiv, Terms::srem, |terms, a, _| with_constant(terms, Terms::urem, a)];
const TESTS: [Build; 5] =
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
fn grow(terms: &mut Terms, pool: &mut Vec<Term>, builds: &[Build], steps: &[[usize; 3]]) {
    for [build, a, b] in steps {
        pool.push(builds[build % builds.len()](terms, pool[a % pool.len()], pool[b % pool.len()]));
    }
}

fn can_hold(terms: &Terms, condition: Term) -> bool {
    let mut program = Program::compile(terms, &[condition]).unwrap();
    (0..1u32 << (2 * INPUT_WIDTH)).any(|bits| {
        program.run(&[bits, bits >> INPUT_WIDTH].map(U256::from), &mut |_| 0);
        program.holds(0)
    })
}

fn steps(count: usize) -> impl Strategy<Value = Vec<[usize; 3]>> {
    prop::collection::vec([0..1000usize, 0..1000usize, 0..1000usize], count)
}

proptest! {
    #![proptest_config(Config { cases: 600, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn finds_impossible_just_what_is(
        width in prop::sample::select(&[4, 5, 8, 19][..]),
        is_exact: bool,
        (words, tests, logic) in (steps(6), steps(4), steps(5)),
        budget in 1..300usize,
    ) {
        let mut terms = Terms::new();
        let inputs = [(); 2].map(|()| terms.variable(INPUT_WIDTH));
        let mut pool = vec![terms.sext(inputs[0], width), terms.zext(inputs[1], width)];
        grow(&mut terms, &mut pool, &[&EXACT[..], if is_exact { &[] } else { &OPAQUE }].concat(), &words);
        let first = pool.len();
        let test = |[test, a, b]: &[usize; 3]| TESTS[test % TESTS.len()](&mut terms, pool[a % first], pool[b % first]);
        let mut conditions: Vec<Term> = tests.iter().map(test).collect();
        grow(&mut terms, &mut conditions, &[Terms::and, Terms::and, Terms::or, Terms::implies], &logic);

        for condition in conditions.into_iter().flat_map(|condition| [condition, terms.not(condition)]).collect::<Vec<_>>() {
            let truth = if can_hold(&terms, condition) { Finding::Open } else { Finding::Impossible };
            for direction in [Direction::Downward, Direction::Upward] {
                let found = examine(&terms, condition, direction, usize::MAX);
                prop_assert!(found == truth || !is_exact && found == Finding::Open, "{}", terms.smt(&[condition]));
                let hurried = examine(&terms, condition, direction, budget);
                prop_assert!(hurried == found || hurried == Finding::OutOfSteps);
            }
        }
    }
}

#[test]
fn a_wide_shift_by_an_unknown_is_within_reach() {
    let mut terms = Terms::new();
    let [value, amount] = [(); 2].map(|()| terms.variable(128));
    let ones = terms.ones(128);
    let (raised, kept) = (terms.shl(value, amount), terms.lshr(ones, amount));
    let (lowered, masked) = (terms.lshr(raised, amount), terms.and(value, kept));
    let (is_not_masked, is_changed) = (terms.ne(lowered, masked), terms.ne(lowered, value));
    assert_eq!(examine(&terms, is_not_masked, Direction::Downward, 1_000_000), Finding::Impossible);
    assert_eq!(examine(&terms, is_changed, Direction::Downward, 1_000_000), Finding::Open);
}
