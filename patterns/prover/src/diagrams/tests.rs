//! Random conditions over few bits, against running them on every input.

use patsel_meaning::{Program, Term, Terms, U256};
use proptest::prelude::*;

use super::{Direction, Finding, examine};
use crate::random_terms::*;

fn can_hold(terms: &Terms, condition: Term) -> bool {
    let mut program = Program::compile(terms, &[condition]);
    (0..1u32 << (2 * INPUT_WIDTH)).any(|bits| {
        program.run(&[bits, bits >> INPUT_WIDTH].map(U256::from), &mut |_| 0);
        program.holds(0)
    })
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn finds_impossible_just_what_is(
        width in prop::sample::select(&[4, 5, 8, 19][..]),
        is_exact: bool,
        (words, tests, logic) in (steps(6), steps(4), steps(5)),
        budget in 1..300usize,
    ) {
        let mut terms = Terms::new();
        let mut pool = inputs(&mut terms, width);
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
