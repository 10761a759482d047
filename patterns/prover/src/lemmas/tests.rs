use patsel_meaning::{FloatOp, Op, Program, Term, Terms, U256};
use proptest::prelude::*;

use super::{Lemmas, about, operations, weaken};
use crate::random_terms::*;

/// A condition that depends on all of `words`.
fn mentioning(terms: &mut Terms, words: &[Term]) -> Term {
    words.iter().fold(terms.bool(true), |so_far, word| {
        let (low, high) = (terms.extract(*word, 1, 1), terms.sign(*word));
        let both = terms.xor(low, high);
        terms.xor(so_far, both)
    })
}

/// All the lemmas about `words`, and then `inputs`.
fn lemmas(terms: &mut Terms, words: &[Term], inputs: &[Term]) -> Program {
    let condition = mentioning(terms, words);
    let kinds = [Lemmas::Identities, Lemmas::Sizes].map(|kind| about(terms, condition, kind));
    let all = kinds
        .into_iter()
        .flatten()
        .flatten()
        .fold(terms.bool(true), |so_far, lemma| terms.and(so_far, lemma));
    Program::compile(terms, &[&[all], inputs].concat())
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn lemmas_about_integers_hold_for_every_input(width in 4..10u32, steps in steps(7)) {
        let mut terms = Terms::new();
        let inputs = inputs(&mut terms, width);
        let mut pool = inputs.clone();
        let builds = [Terms::mul, Terms::mul, Terms::udiv, Terms::urem, Terms::sdiv, Terms::srem, Terms::sub, Terms::shl];
        grow(&mut terms, &mut pool, &builds, &steps);
        let mut program = lemmas(&mut terms, &pool, &inputs);
        for input in 0..1u32 << (2 * INPUT_WIDTH) {
            program.run(&[input, input >> INPUT_WIDTH].map(U256::from), &mut |_| 0);
            prop_assert!(program.holds(0), "at {:#x}", input);
        }
    }

    #[test]
    fn arithmetic_on_small_integers_rounds_once(steps in steps(4), samples in any::<[[i8; 2]; 32]>(), width in 4..14u32) {
        let mut terms = Terms::new();
        let inputs = [width, width].map(|width| terms.variable(width));
        let integers = [terms.sext(inputs[0], FloatOp::INT_WIDTH), terms.zext(inputs[1], FloatOp::INT_WIDTH)];
        let mut pool = integers.map(|integer| terms.float(FloatOp::FromInt, 16, &[integer])).to_vec();
        pool.extend([0x4000u32, 0xd640, 0x3e00, 0x8000].map(|bits| terms.constant(16, bits)));
        grow(&mut terms, &mut pool, &FLOATS[..5], &steps);
        let mut program = lemmas(&mut terms, &pool, &inputs);
        for sample in samples.into_iter().chain([[0, 0], [0, 1], [-1, 0], [-1, 1]]) {
            program.run(&sample.map(|small| U256::from((i32::from(small) * 63) as u32)), &mut |_| 0);
            prop_assert!(program.holds(0), "at {:?}", sample);
        }
    }

    #[test]
    fn lemmas_about_floats_hold(steps in steps(10), samples in prop::collection::vec([float(32), float(32)], 100)) {
        let mut terms = Terms::new();
        let inputs = [32, 32].map(|width| terms.variable(width));
        let mut pool = inputs.to_vec();
        grow(&mut terms, &mut pool, &FLOATS, &steps);
        let mut program = lemmas(&mut terms, &pool, &inputs);
        for sample in samples {
            program.run(&sample, &mut |_| 0);
            prop_assert!(program.holds(0), "at {:x?}", sample);
        }
    }
}

#[test]
fn a_weakened_condition_has_no_arithmetic_left() {
    let mut terms = Terms::new();
    let [a, b] = [32, 32].map(|width| terms.variable(width));
    let words = [terms.srem(a, b), terms.float(FloatOp::Sub, 32, &[a, b])];
    let condition = mentioning(&mut terms, &words);
    let weaker = weaken(&mut terms, condition, Lemmas::Sizes).unwrap();
    assert_eq!((operations(&mut terms, &[condition]).len(), operations(&mut terms, &[weaker]).len()), (2, 0));
    assert!(terms.cone(&[weaker]).iter().any(|term| terms.operation(*term).0 == Op::LeadingZeros));
}
