//! What is true of every float operation, however it rounds.

use patsel_meaning::{FloatFormat, FloatOp, Op, Term, Terms, U256};

use super::{all_hold, pairings};

/// A NaN spreads, and is the canonical one. Signs multiply. Subtraction adds the negation.
pub fn identities(terms: &mut Terms, term: Term) -> Vec<Term> {
    let (Op::Float(op), operands) = terms.operation(term) else { return Vec::new() };
    let (operands, width) = (operands.to_vec(), terms.width(term));
    if op == FloatOp::ToInt {
        return Vec::new();
    }
    let is_nan = terms.is_nan(term);
    if op == FloatOp::FromInt {
        return vec![terms.not(is_nan)];
    }
    let canonical = terms.constant(width, FloatFormat::of(width).canonical_nan());
    let is_canonical = terms.eq(term, canonical);
    let mut lemmas = vec![terms.implies(is_nan, is_canonical)];
    for &operand in &operands {
        let takes_nan = terms.is_nan(operand);
        lemmas.push(if op == FloatOp::Convert {
            terms.eq(takes_nan, is_nan)
        } else {
            terms.implies(takes_nan, is_nan)
        });
    }
    if has_symmetric_signs(op) {
        let parity = operands.iter().fold(terms.sign(term), |so_far, operand| {
            let sign = terms.sign(*operand);
            terms.xor(so_far, sign)
        });
        lemmas.push(terms.implies(parity, is_nan));
    }
    if op == FloatOp::Sub {
        let sign = terms.constant(width, U256::ONE << (width - 1));
        let negated = terms.xor(operands[1], sign);
        let sum = terms.float(FloatOp::Add, width, &[operands[0], negated]);
        lemmas.push(terms.eq(term, sum));
    }
    lemmas
}

/// Arithmetic on floats that are integers converts the exact result.
pub fn on_integers(terms: &mut Terms, term: Term) -> Option<Term> {
    let (Op::Float(op), operands) = terms.operation(term) else { return None };
    if !matches!(op, FloatOp::Add | FloatOp::Sub | FloatOp::Mul | FloatOp::Fma) {
        return None;
    }
    let operands = operands.to_vec();
    let integers: Vec<Term> =
        operands.iter().map(|float| as_integer(terms, *float)).collect::<Option<_>>()?;
    if integers.iter().map(|integer| terms.signed_bits(*integer)).sum::<u32>() >= FloatOp::INT_WIDTH {
        return None;
    }
    let build = match op {
        FloatOp::Add => Terms::add,
        FloatOp::Sub => Terms::sub,
        _ => Terms::mul,
    };
    let first = build(terms, integers[0], integers[1]);
    let exact = integers.get(2).map_or(first, |addend| terms.add(first, *addend));
    let rounded = terms.float(FloatOp::FromInt, terms.width(term), &[exact]);
    // A product may be -0. A sum is that only if both of its parts are, and no integer is.
    let [a, b] = [term, rounded].map(|float| if op == FloatOp::Mul { terms.magnitude(float) } else { float });
    Some(terms.eq(a, b))
}

/// The integer that `float` is known to equal.
fn as_integer(terms: &mut Terms, float: Term) -> Option<Term> {
    let width = terms.width(float);
    match terms.operation(float) {
        (Op::Float(FloatOp::FromInt), &[integer]) => {
            (terms.signed_bits(integer) <= FloatFormat::of(width).fraction + 2).then_some(integer)
        }
        (Op::Constant(_), _) => {
            let (integer, is_infinite) =
                (terms.float(FloatOp::ToInt, FloatOp::INT_WIDTH, &[float]), terms.is_infinite(float));
            let is_exact =
                terms.float(FloatOp::FromInt, width, &[integer]) == float && is_infinite == terms.bool(false);
            is_exact.then_some(integer)
        }
        _ => None,
    }
}

pub fn congruences(terms: &mut Terms, op: FloatOp, results @ [a, b]: [Term; 2]) -> Vec<Term> {
    let agree = |terms: &mut Terms, a: Term, b: Term| match has_symmetric_signs(op) {
        true => {
            let (a, b) = (terms.magnitude(a), terms.magnitude(b));
            terms.eq(a, b)
        }
        false => terms.eq(a, b),
    };
    let pairings = pairings(terms, results, matches!(op, FloatOp::Add | FloatOp::Mul | FloatOp::Fma));
    let congruence = |operands: Vec<[Term; 2]>| {
        let same_operands = match op {
            // Only the product's sign counts.
            FloatOp::Fma => {
                let [first, second] = [operands[0], operands[1]].map(|[a, b]| terms.xor(a, b));
                let (size, zero) = (terms.magnitude(first), terms.zero(terms.width(first) - 1));
                all_hold(terms, &[[first, second], [size, zero], operands[2]], Terms::eq)
            }
            _ => all_hold(terms, &operands, agree),
        };
        let same_results = agree(terms, a, b);
        let congruence = terms.implies(same_operands, same_results);
        if op != FloatOp::ToInt {
            return congruence;
        }
        let are_nans = operands[0].map(|operand| terms.is_nan(operand));
        let are_nans = terms.and(are_nans[0], are_nans[1]);
        let of_nans = terms.implies(are_nans, same_results);
        terms.and(congruence, of_nans)
    };
    pairings.into_iter().map(congruence).collect()
}

/// Whether the result's magnitude depends only on the operands', and its sign is the product of theirs.
fn has_symmetric_signs(op: FloatOp) -> bool {
    matches!(op, FloatOp::Mul | FloatOp::Div | FloatOp::Convert)
}
