use patsel_meaning::{Op, Program, Term, Terms, U256};
use proptest::prelude::*;

use super::{Algebra, Given, Meaning, are_equal};
use crate::polynomial::integer;
use crate::random_terms::*;

/// What algebra sees through, beside some that it does not.
const BUILDS: [Build; 12] = [
    Terms::add,
    Terms::sub,
    Terms::mul,
    Terms::mul,
    Terms::xor,
    Terms::udiv,
    Terms::urem,
    Terms::srem,
    |terms, a, _| terms.not(a),
    |terms, a, _| by_half(terms, Terms::lshr, a),
    |terms, a, _| by_half(terms, Terms::ashr, a),
    |terms, a, b| {
        let signs = signs(terms, a);
        terms.and(signs, b)
    },
];

fn by_half(terms: &mut Terms, shift: Build, a: Term) -> Term {
    let half = terms.constant(8, terms.width(a) / 2);
    shift(terms, a, half)
}

fn signs(terms: &mut Terms, a: Term) -> Term {
    let sign = terms.extract(a, terms.width(a) - 1, 1);
    terms.sext(sign, terms.width(a))
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn each_polynomial_has_the_value_of_its_word(width in 4..10u32, steps in steps(8), input in 0..16u32) {
        let mut terms = Terms::new();
        let mut pool = inputs(&mut terms, width);
        grow(&mut terms, &mut pool, &[&BUILDS[..], &BUILDS, &EXACT[13..]].concat(), &steps);
        let algebra = Algebra::of(&terms, &pool, |_| None);

        let mut all = terms.clone();
        let source = |meaning: &Meaning| match *meaning {
            Meaning::Term(term) => term,
            Meaning::Quotient { is_signed: true, operands: [a, b] } => all.sdiv(a, b),
            Meaning::Quotient { is_signed: false, operands: [a, b] } => all.udiv(a, b),
            Meaning::Floor(..) => pool[0],
        };
        let roots: Vec<Term> = pool.iter().copied().chain(algebra.meanings.iter().map(source)).collect();
        let mut program = Program::compile(&all, &roots);
        for other in 0..16u32 {
            program.run(&[input, other].map(U256::from), &mut |_| 0);
            let mut atoms = Vec::new();
            for (place, meaning) in (pool.len()..).zip(&algebra.meanings) {
                atoms.push(match meaning {
                    Meaning::Floor(polynomial, exponent) => polynomial.evaluate(&atoms) >> exponent,
                    _ => integer(program.result(place)),
                });
            }
            for (place, term) in pool.iter().enumerate() {
                let word = &algebra.words[term];
                prop_assert_eq!(word.value.evaluate(&atoms), integer(program.result(place)));
                prop_assert!(program.result(place) <= word.greatest);
            }
        }
    }
}

#[test]
fn a_product_of_halves_is_the_whole_product_only_if_they_are_extended_alike() {
    let extensions: [fn(&mut Terms, Term, u32) -> Term; 2] = [Terms::zext, Terms::sext];
    for (extend, is_signed) in extensions.into_iter().zip([false, true]) {
        let mut terms = Terms::new();
        let wholes = [(); 2].map(|()| terms.variable(64));
        let halves = wholes.map(|whole| terms.extract(whole, 0, 32));
        let halves = halves.map(|half| extend(&mut terms, half, 64));
        let products = [wholes, halves].map(|[a, b]| terms.mul(a, b));
        let holds = |given: Option<Given>| {
            are_equal(&terms, products, |term| given.filter(|_| terms.operation(term).0 == Op::Variable))
        };
        assert!(holds(Some(Given::Extended { is_signed })));
        assert!(!holds(Some(Given::Extended { is_signed: !is_signed })) && !holds(None));
    }
}
