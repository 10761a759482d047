//! The order of the unknown bits, which decides whether diagrams are small or beyond reach.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use patsel_meaning::{Op, Term, Terms};

/// A shift amount has no more bits that matter one by one.
const AMOUNT_BITS: u32 = 7;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// Suits sums, comparisons and leading zeros.
    Downward,
    /// Suits trailing zeros and products.
    Upward,
}

/// Whether the diagrams take `term` for an unknown. That can only hide a proof, never make a false one.
fn is_opaque(terms: &Terms, term: Term) -> bool {
    match terms.operation(term) {
        (Op::Mul, operands) => operands.iter().all(|operand| terms.as_constant(*operand).is_none()),
        (op, _) => {
            matches!(op, Op::Variable | Op::Byte | Op::Float(_) | Op::UDiv | Op::URem | Op::SDiv | Op::SRem)
        }
    }
}

/// The terms that `roots` depend on, operands first, without looking into those where `stops`.
pub fn reach(terms: &Terms, roots: &[Term], stops: impl Fn(Term) -> bool) -> BTreeSet<Term> {
    let (mut reached, mut waiting) = (BTreeSet::new(), roots.to_vec());
    while let Some(term) = waiting.pop() {
        if reached.insert(term) && !stops(term) {
            waiting.extend(terms.operation(term).1);
        }
    }
    reached
}

/// Each bit of each unknown of `condition`. Those that steer come first: flags, and the low bits of shift
/// amounts. The others are interleaved, so that the bits of one column are neighbours.
pub fn unknown_bits(terms: &Terms, condition: Term, direction: Direction) -> Vec<(Term, u32)> {
    let all = reach(terms, &[condition], |term| is_opaque(terms, term));
    let amount = |term: &Term| match terms.operation(*term) {
        (Op::Shl | Op::LShr | Op::AShr, [_, amount]) => Some(*amount),
        _ => None,
    };
    let sums_up = |term| {
        matches!(
            terms.operation(term).0,
            Op::LeadingZeros | Op::TrailingZeros | Op::Popcount | Op::Eq | Op::Ult | Op::Slt
        )
    };
    let amounts: Vec<Term> = all.iter().filter_map(amount).collect();
    let steering = reach(terms, &amounts, |term| is_opaque(terms, term) || sums_up(term));

    let unknowns = all.into_iter().filter(|term| is_opaque(terms, *term));
    let mut bits: Vec<_> =
        unknowns.flat_map(|term| (0..terms.width(term)).map(move |bit| (term, bit))).collect();
    bits.sort_by_key(|&(term, bit)| {
        let steers = steering.contains(&term) && bit < AMOUNT_BITS;
        let column = match direction {
            Direction::Upward if !steers => bit,
            _ => !bit,
        };
        (Reverse(terms.width(term) == 1), Reverse(steers), column)
    });
    bits
}
