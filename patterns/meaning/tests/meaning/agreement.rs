//! Direct evaluation, terms and a solver give the same answers.

use std::io::Write;
use std::process::{Command, Stdio};

use patsel_meaning::{Failure, Input, Lowering, Program, Range, Term, Terms, U256, mask};

use crate::support::{Random, Sample, parse};

/// An expression over three variables, as the terms for whether it has a value and for a slice of that.
pub struct Case {
    pub lowering: Lowering,
    pub variables: [Term; 3],
    pub roots: [Term; 2],
    range: Range,
}

impl Case {
    pub fn new(text: &str, widths: [u32; 3], low: u32, width: u32) -> Option<Case> {
        let mut lowering = Lowering::new();
        let variables = widths.map(|width| lowering.terms.variable(width));
        let input = |lowering: &mut Lowering, input| match input {
            Input::Value(binding) => lowering.unsigned(variables[binding as usize]),
            Input::Width(binding) => lowering.constant(widths[binding as usize]),
            _ => lowering.constant(1),
        };
        let lowered = lowering.lower(&parse(text), 32, input).ok()?;
        let number = lowered.value.as_number()?;
        let roots = [lowered.defined, lowering.bits(number, low, width).ok()?];
        Some(Case { range: lowering.range(number), lowering, variables, roots })
    }

    pub fn run(&self, values: [u128; 3]) -> Option<U256> {
        let [defined, value] = run(&self.lowering.terms, self.roots, self.variables, values);
        (defined == 1).then_some(value)
    }
}

/// Each byte of memory holds the low bits of its address.
fn run<const N: usize>(
    terms: &Terms,
    roots: [Term; N],
    variables: [Term; 3],
    values: [u128; 3],
) -> [U256; N] {
    let mut program = Program::compile(terms, &roots);
    let value = |term: &Term| U256::new(values[variables.iter().position(|known| known == term).unwrap()]);
    let values: Vec<U256> = program.variables().iter().map(value).collect();
    program.run(&values, &mut |address| address as u8);
    std::array::from_fn(|index| program.result(index))
}

#[test]
fn terms_agree_with_direct_evaluation() {
    let (mut random, mut compared) = (Random(fastrand::Rng::with_seed(1)), 0);
    for round in 0..6000 {
        let (text, widths) = (random.int(1 + round % 4), random.widths());
        let (low, width) = (random.pick(&[0, 0, 0, 1, 7, 64]), random.pick(&[1, 8, 32, 64, 128, 190]));
        let (expr, Some(case)) = (parse(&text), Case::new(&text, widths, low, width)) else { continue };
        for _ in 0..8 {
            let sample = random.sample(widths);
            let expected = match expr.evaluate(|input| sample.input(input)) {
                Ok(value) => Some(value),
                Err(Failure::NoValue) => None,
                Err(Failure::Unknown) => continue,
            };
            assert!(
                expected.is_none_or(|value| case.range.contains(&Range::point(value))),
                "{text} {sample:?}"
            );
            let expected = expected.map(|value| (value >> low).as_u256() & mask(width));
            assert_eq!(case.run(sample.values), expected, "{width} bits from {low} of {text} {sample:?}");
            compared += u32::from(expected.is_some());
        }
    }
    assert!(compared > 30_000, "only {compared} samples had a value");
}

/// Builds a random term twice over: on unknowns, which the simplifier works on, and on their values.
fn twins(random: &mut Random, terms: &mut Terms, pool: &[[Term; 2]]) -> [Term; 2] {
    let (a, b, c, choice) = (random.pick(pool), random.pick(pool), random.pick(pool), random.next() % 24);
    let (width, low) = (terms.width(a[0]), random.next() as u32 % terms.width(a[0]));
    let constant = random.sample([width.min(128); 3]).values[0];
    let (use_constant, signed) = (random.pick(&[true, false, false]), random.pick(&[true, false]));
    [0, 1].map(|twin| {
        let (a, b) = (a[twin], b[twin]);
        let other = match terms.width(b) {
            _ if use_constant => terms.constant(width, constant),
            size if size > width => terms.extract(b, 0, width),
            _ if signed => terms.sext(b, width),
            _ => terms.zext(b, width),
        };
        let binary = [
            Terms::and,
            Terms::or,
            Terms::xor,
            Terms::add,
            Terms::sub,
            Terms::mul,
            Terms::udiv,
            Terms::urem,
            Terms::sdiv,
            Terms::srem,
            Terms::shl,
            Terms::lshr,
            Terms::ashr,
            Terms::eq,
            Terms::ult,
            Terms::slt,
        ];
        match choice {
            0..16 if low % 4 == 0 => binary[choice as usize](terms, other, a),
            0..16 => binary[choice as usize](terms, a, other),
            16 => terms.not(a),
            17 => terms.extract(a, 0, low + 1),
            18 => terms.extract(a, low, (width - low).div_ceil(2)),
            19 if width + terms.width(b) <= 256 => terms.concat(a, b),
            20 => terms.zext(a, 256.min(2 * width)),
            21 => terms.sext(a, 256.min(2 * width)),
            _ => {
                let condition = terms.extract(c[twin], 0, 1);
                terms.ite(condition, a, other)
            }
        }
    })
}

/// Random terms over three variables, each with its value at one sample.
fn random_terms(random: &mut Random) -> (Terms, Sample, Vec<[Term; 2]>) {
    let (mut terms, widths) = (Terms::new(), random.widths());
    let sample = random.sample(widths);
    let mut pool = Vec::from(
        [0, 1, 2].map(|at| [terms.variable(widths[at]), terms.constant(widths[at], sample.values[at])]),
    );
    for _ in 0..20 {
        pool.push(twins(random, &mut terms, &pool[pool.len().saturating_sub(6)..]));
    }
    (terms, sample, pool)
}

#[test]
fn simplifying_keeps_values() {
    let mut random = Random(fastrand::Rng::with_seed(2));
    for _ in 0..2000 {
        let (terms, sample, pool) = random_terms(&mut random);
        let roots: [Term; 23] = std::array::from_fn(|index| pool[index][0]);
        let results = run(&terms, roots, [roots[0], roots[1], roots[2]], sample.values);
        for (result, [term, constant]) in results.into_iter().zip(pool) {
            assert_eq!(Some(result), terms.as_constant(constant), "{sample:?}\n{}", terms.smt(&[term]));
        }
    }
}

/// A query that is satisfiable if the solver finds that any of `pairs` can differ at `values`.
fn query(terms: &mut Terms, variables: [Term; 3], values: [u128; 3], pairs: &[[Term; 2]]) -> String {
    let known = [0, 1, 2].map(|at| [variables[at], terms.constant(terms.width(variables[at]), values[at])]);
    let equal = |pairs: &[[Term; 2]]| pairs.iter().map(|[a, b]| format!(" (= {a} {b})")).collect::<String>();
    let definitions = terms.smt(&[known.as_flattened(), pairs.as_flattened()].concat());
    let (given, claim) = (equal(&known), equal(pairs));
    format!(
        "(push){definitions}(assert (and{given} (not (and{claim}))))(check-sat-using (then propagate-values solve-eqs simplify smt))(pop)\n"
    )
}

#[test]
#[ignore = "needs z3"]
fn the_solver_agrees_with_terms() {
    let (mut random, mut queries) = (Random(fastrand::Rng::with_seed(3)), Vec::new());
    for _ in 0..150 {
        let (mut terms, sample, pool) = random_terms(&mut random);
        queries.push(query(&mut terms, [pool[0][0], pool[1][0], pool[2][0]], sample.values, &pool));
    }
    for _ in 0..300 {
        let (text, widths) = (random.int(2), random.widths());
        let Some(Case { mut lowering, variables, roots, .. }) = Case::new(&text, widths, 0, 64) else {
            continue;
        };
        let (terms, values) = (&mut lowering.terms, random.sample(widths).values);
        let results = run(terms, roots, variables, values);
        let pairs = [0, 1].map(|at| [roots[at], terms.constant(terms.width(roots[at]), results[at])]);
        queries.push(query(terms, variables, values, &pairs));
    }
    let mut solver =
        Command::new("z3").arg("-in").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    solver.stdin.take().unwrap().write_all(queries.concat().as_bytes()).unwrap();
    let answers = String::from_utf8(solver.wait_with_output().unwrap().stdout).unwrap();
    for (answer, query) in answers.lines().zip(&queries) {
        assert_eq!(answer, "unsat", "{query}");
    }
    assert_eq!(answers.lines().count(), queries.len());
}
