//! What is true of every product, quotient and remainder.

use patsel_meaning::{Op, Term, Terms};

use super::{Lemmas, all_hold, pairings};

/// Enough for the sum of two counts of bits.
const COUNT_WIDTH: u32 = 10;

/// Signed division is unsigned division of the magnitudes, and a remainder is what the quotient leaves.
pub fn identities(terms: &mut Terms, term: Term) -> Vec<Term> {
    let (op, &[a, b]) = terms.operation(term) else { return Vec::new() };
    let mut equals = Vec::new();
    if matches!(op, Op::SDiv | Op::SRem) {
        let [first, second] = [a, b].map(|operand| terms.sign(operand));
        let (a, b) = (negated_if(terms, first, a), negated_if(terms, second, b));
        let (is_negative, size) = if op == Op::SDiv {
            (terms.xor(first, second), terms.udiv(a, b))
        } else {
            (first, terms.urem(a, b))
        };
        equals.push(negated_if(terms, is_negative, size));
    }
    if matches!(op, Op::URem | Op::SRem) {
        let quotient = if op == Op::URem { terms.udiv(a, b) } else { terms.sdiv(a, b) };
        let multiple = terms.mul(quotient, b);
        equals.push(terms.sub(a, multiple));
    }
    equals.into_iter().map(|equal| terms.eq(term, equal)).collect()
}

pub fn sizes(terms: &mut Terms, term: Term) -> Vec<Term> {
    let (op, &[a, b]) = terms.operation(term) else { return Vec::new() };
    let (zero, one) = (terms.zero(terms.width(term)), terms.constant(COUNT_WIDTH, 1u8));
    let of_division = match op {
        Op::Mul => return sizes_of_product(terms, [term, a, b]),
        Op::UDiv => {
            let [quotient, dividend, divisor] = [term, a, b].map(|term| length(terms, term));
            let (sum, most) = (terms.add(quotient, divisor), terms.add(dividend, one));
            let (is_short, is_zero, is_less) = (terms.ule(sum, most), terms.eq(term, zero), terms.ult(a, b));
            [terms.or(is_zero, is_short), terms.eq(is_zero, is_less), terms.ule(term, a)]
        }
        Op::URem => {
            let (is_whole, is_less) = (terms.eq(term, a), terms.ult(a, b));
            [terms.ult(term, b), terms.eq(is_whole, is_less), terms.ule(term, a)]
        }
        _ => return Vec::new(),
    };
    let divides = terms.ne(b, zero);
    of_division.map(|lemma| terms.implies(divides, lemma)).into()
}

fn sizes_of_product(terms: &mut Terms, words: [Term; 3]) -> Vec<Term> {
    let [product, a, b] = words.map(|term| length(terms, term));
    let unsigned = terms.add(a, b);
    let [signed_product, a, b] = words.map(|term| signed_length(terms, term));
    let (signed, one) = (terms.add(a, b), terms.constant(COUNT_WIDTH, 1u8));
    let signed = terms.add(signed, one);
    let [zeros, a, b] = words.map(|term| count(terms, Op::TrailingZeros, term));
    let (least, width) = (terms.add(a, b), terms.constant(COUNT_WIDTH, terms.width(words[0])));
    let (has_enough, has_all) = (terms.ule(least, zeros), terms.eq(zeros, width));
    vec![terms.ule(product, unsigned), terms.ule(signed_product, signed), terms.or(has_enough, has_all)]
}

pub fn congruences(terms: &mut Terms, op: Op, results @ [a, b]: [Term; 2], kind: Lemmas) -> Vec<Term> {
    let pairings = pairings(terms, results, op == Op::Mul);
    let congruence = |operands: Vec<[Term; 2]>| {
        if op == Op::Mul && kind == Lemmas::Sizes {
            // Two products agree in as many low bits as both pairs of factors do.
            let [first, second, shared] =
                [operands[0], operands[1], results].map(|[a, b]| agreed_low_bits(terms, a, b));
            let (needed, missed) = (terms.and(first, second), terms.not(shared));
            let (lost, zero) = (terms.and(needed, missed), terms.zero(terms.width(a)));
            return terms.eq(lost, zero);
        }
        let (same_operands, same_results) = (all_hold(terms, &operands, Terms::eq), terms.eq(a, b));
        terms.implies(same_operands, same_results)
    };
    pairings.into_iter().map(congruence).collect()
}

/// Fewer set bits give no fewer zeros at either end. A solver knows that, but is far quicker if it is told.
pub fn counts(terms: &mut Terms, condition: Term, lemmas: &[Term]) -> Vec<Term> {
    let counts_in = |roots: &[Term]| -> Vec<(Op, Term, Term)> {
        let count = |term| match terms.operation(term) {
            (op @ (Op::LeadingZeros | Op::TrailingZeros), &[word]) => Some((op, term, word)),
            _ => None,
        };
        terms.cone(roots).into_iter().filter_map(count).collect()
    };
    let (bounds, operands, mut lemmas) = (counts_in(&[condition]), counts_in(lemmas), Vec::new());
    for (op, fewer, bound) in bounds {
        for &(other, more, word) in &operands {
            if (op, terms.width(bound)) == (other, terms.width(word)) {
                let union = terms.or(word, bound);
                let (is_within, is_ordered) = (terms.eq(union, bound), terms.ule(fewer, more));
                lemmas.push(terms.implies(is_within, is_ordered));
            }
        }
    }
    lemmas
}

/// A mask of the bits below the first in which `a` and `b` differ.
fn agreed_low_bits(terms: &mut Terms, a: Term, b: Term) -> Term {
    let (differ, ones) = (terms.xor(a, b), terms.ones(terms.width(a)));
    let (agree, below) = (terms.not(differ), terms.add(differ, ones));
    terms.and(agree, below)
}

fn negated_if(terms: &mut Terms, condition: Term, a: Term) -> Term {
    let negated = terms.neg(a);
    terms.ite(condition, negated, a)
}

fn count(terms: &mut Terms, op: Op, a: Term) -> Term {
    let count = terms.unary(op, a);
    let count = terms.extract(count, 0, terms.width(a).min(COUNT_WIDTH));
    terms.zext(count, COUNT_WIDTH)
}

/// The bits that `a` needs, unsigned.
fn length(terms: &mut Terms, a: Term) -> Term {
    let (width, zeros) = (terms.constant(COUNT_WIDTH, terms.width(a)), count(terms, Op::LeadingZeros, a));
    terms.sub(width, zeros)
}

/// The bits that `a` needs besides its sign.
fn signed_length(terms: &mut Terms, a: Term) -> Term {
    let sign = terms.sign(a);
    let signs = terms.sext(sign, terms.width(a));
    let folded = terms.xor(a, signs);
    length(terms, folded)
}
