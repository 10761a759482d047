use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{Signed, Zero};
use patsel_meaning::{Program, Term, Terms, U256};
use proptest::prelude::*;

use super::system::{Definition, Formula, System, Test};
use super::{Problem, cases};
use crate::polynomial::{integer, power};
use crate::random_terms::*;
use crate::solver::{Logic, Process, Solver};

const ARITHMETIC: [Build; 10] = [
    Terms::mul,
    Terms::udiv,
    Terms::urem,
    Terms::sdiv,
    Terms::srem,
    Terms::add,
    Terms::sub,
    |terms, a, _| by(terms, Terms::lshr, a, 1),
    |terms, a, _| by(terms, Terms::ashr, a, 2),
    |terms, a, _| by(terms, Terms::and, a, 6),
];

fn by(terms: &mut Terms, build: Build, a: Term, constant: u8) -> Term {
    let constant = terms.constant(terms.width(a), constant);
    build(terms, a, constant)
}

/// A condition, and each input with whether it holds there.
fn condition(width: u32, steps: &[[usize; 3]], test: usize) -> (Terms, Term, Vec<([U256; 2], bool)>) {
    let mut terms = Terms::new();
    let mut pool = inputs(&mut terms, width);
    let roots = pool.clone();
    grow(&mut terms, &mut pool, &[&ARITHMETIC[..], &ARITHMETIC, &EXACT].concat(), steps);
    let condition = TESTS[test](&mut terms, pool[pool.len() - 1], pool[pool.len() - 2]);
    let mut program = Program::compile(&terms, &[condition, roots[0], roots[1]]);
    let run = |input: u32| {
        let input = [input, input >> INPUT_WIDTH].map(U256::from);
        program.run(&input, &mut |_| 0);
        (input, program.holds(0))
    };
    let outcomes = (0..1 << (2 * INPUT_WIDTH)).map(run).collect();
    (terms, condition, outcomes)
}

fn holds(system: &System, formula: Formula, atoms: &[BigInt]) -> bool {
    match formula {
        Formula::Known(holds) => holds,
        Formula::Test(place, outcome) => match &system.tests[place] {
            Test::Zero(value) => value.evaluate(atoms).is_zero() == outcome,
            Test::Negative(value) => value.evaluate(atoms).is_negative() == outcome,
            Test::Both(parts) => parts.iter().all(|part| holds(system, *part, atoms)) == outcome,
        },
    }
}

/// The value of each atom, if all lie within their bounds. `bits` gives a term's value and width.
fn solve(system: &System, bits: impl Fn(Term) -> (U256, u32)) -> Option<Vec<BigInt>> {
    let mut atoms = Vec::new();
    for (definition, bounds) in &system.atoms {
        let value = match definition {
            Definition::Unsigned(term) => integer(bits(*term).0),
            Definition::Negated(term) => power(bits(*term).1) - integer(bits(*term).0),
            Definition::Equal(value) => value.evaluate(&atoms),
            Definition::Floor(value, exponent) => value.evaluate(&atoms) >> exponent,
            Definition::Quotient([a, b]) => {
                a.evaluate(&atoms).div_floor(&Some(b.evaluate(&atoms)).filter(BigInt::is_positive)?)
            }
            Definition::Choice(test, options) => {
                options[usize::from(!holds(system, *test, &atoms))].evaluate(&atoms)
            }
            Definition::And([a, b]) => a.evaluate(&atoms) & b.evaluate(&atoms),
        };
        atoms.push((bounds.low <= value && value <= bounds.high).then_some(value)?);
    }
    Some(atoms)
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_condition_holds_exactly_where_one_of_its_cases_does(width in 4..9u32, steps in steps(5), test in 0..TESTS.len()) {
        let (terms, condition, outcomes) = condition(width, &steps, test);
        let Some(cases) = cases(&terms, condition) else { return Ok(()) };
        let mut all = terms.cone(&[condition]);
        all.extend(inputs(&mut Terms::new(), INPUT_WIDTH));
        let mut program = Program::compile(&terms, &all);
        for (input, outcome) in outcomes {
            program.run(&input, &mut |_| 0);
            let bits = |term| (program.result(all.iter().position(|it| *it == term).unwrap()), terms.width(term));
            let fits = cases.iter().any(|(case, formula)| {
                solve(&case.system, bits).is_some_and(|atoms| holds(&case.system, *formula, &atoms))
            });
            prop_assert_eq!(fits, outcome, "at {:?}", input);
        }
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    #[ignore = "needs z3"]
    fn the_solver_admits_an_input_for_which_the_condition_holds(
        width in 4..9u32, steps in steps(4), test in 0..TESTS.len(), pick in 0..256usize,
    ) {
        let (mut terms, mut condition, outcomes) = condition(width, &steps, test);
        let Some((input, _)) = outcomes.iter().cycle().skip(pick).take(256).find(|(_, holds)| *holds) else { return Ok(()) };
        for (variable, value) in inputs(&mut Terms::new(), INPUT_WIDTH).into_iter().zip(input) {
            let value = terms.constant(INPUT_WIDTH, *value);
            let is_it = terms.eq(variable, value);
            condition = terms.and(condition, is_it);
        }
        let Some(cases) = cases(&terms, condition) else { return Ok(()) };
        let mut process = Process::start(Solver::Z3).unwrap();
        let problems = cases.iter().map(|(case, formula)| Problem::new(&terms, case, *formula));
        let possible = problems.into_iter().find(|it| process.check(&it.text, Logic::Integers, PATIENCE).unwrap());
        let problem = possible.expect("some case is possible");
        let model = problem.model(&terms, process.values(&problem.names(), PATIENCE).unwrap());
        prop_assert_eq!(model.into_values().collect::<Vec<_>>(), input.map(|value| value & 15));
    }
}
