//! Takes each product, quotient and float operation for an unknown, of which only some lemmas are known.
//!
//! Most rules need little of such arithmetic, and a solver is lost in its circuits. What is impossible with the lemmas
//! alone is impossible; what is possible with them says nothing.

mod floats;
mod products;
#[cfg(test)]
mod tests;

use patsel_meaning::{Op, Term, Terms};

/// Lemmas relate each pair of operations.
const MAX_OPERATIONS: usize = 48;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lemmas {
    /// Equal operands give equal results, and how the operations follow from one another.
    Identities,
    /// Also how many bits a product or a quotient has, at either end.
    Sizes,
}

/// A condition without such arithmetic that holds wherever `condition` does. `None` if there is nothing to gain.
pub fn weaken(terms: &mut Terms, condition: Term, kind: Lemmas) -> Option<Term> {
    let all =
        about(terms, condition, kind)?.into_iter().fold(condition, |so_far, lemma| terms.and(so_far, lemma));
    let mut unknowns = Vec::new();
    for term in operations(terms, &[all]) {
        let unknown = terms.variable(terms.width(term));
        unknowns.push((term, unknown));
        for slice in opaque(terms, &[all]) {
            if is_slice(terms, slice, term) {
                unknowns.push((slice, terms.extract(unknown, 0, terms.width(slice))));
            }
        }
    }
    terms.substitute(&[all], &unknowns).pop()
}

/// Conditions that always hold.
fn about(terms: &mut Terms, condition: Term, kind: Lemmas) -> Option<Vec<Term>> {
    let written = operations(terms, &[condition]);
    let is_float = |term: &Term| matches!(terms.operation(*term).0, Op::Float(_));
    if written.is_empty()
        || written.len() > MAX_OPERATIONS
        || kind == Lemmas::Sizes && written.iter().all(is_float)
    {
        return None;
    }
    let mut lemmas = Vec::new();
    for &term in &written {
        lemmas.extend(products::identities(terms, term));
        lemmas.extend(floats::identities(terms, term));
        lemmas.extend(floats::on_integers(terms, term));
    }
    // Slices are paired too, since one side of a rule may have only the narrow product.
    let roots = [&[condition], &lemmas[..]].concat();
    let (all, wholes) = (opaque(terms, &roots), operations(terms, &roots));
    for (place, &term) in all.iter().enumerate() {
        if kind == Lemmas::Sizes && wholes.contains(&term) {
            lemmas.extend(products::sizes(terms, term));
        }
        for &other in &all[..place] {
            let shape = |term| {
                let (op, operands) = terms.operation(term);
                (op, terms.width(term), terms.width(operands[0]))
            };
            if shape(term) == shape(other) {
                lemmas.extend(match terms.operation(term).0 {
                    Op::Float(op) => floats::congruences(terms, op, [term, other]),
                    op => products::congruences(terms, op, [term, other], kind),
                });
            }
        }
    }
    if kind == Lemmas::Sizes {
        let of_counts = products::counts(terms, condition, &lemmas);
        lemmas.extend(of_counts);
    }
    Some(lemmas)
}

/// Those that are taken for unknowns.
fn operations(terms: &mut Terms, roots: &[Term]) -> Vec<Term> {
    let all = opaque(terms, roots);
    all.iter().copied().filter(|term| !all.iter().any(|whole| is_slice(terms, *term, *whole))).collect()
}

/// The low bits of a product are built as a narrower product.
fn is_slice(terms: &mut Terms, part: Term, whole: Term) -> bool {
    let width = terms.width(part);
    terms.operation(whole).0 == Op::Mul
        && width < terms.width(whole)
        && terms.extract(whole, 0, width) == part
}

fn opaque(terms: &Terms, roots: &[Term]) -> Vec<Term> {
    let is_opaque = |term: &Term| match terms.operation(*term) {
        (Op::Mul, &[_, factor]) => terms.as_constant(factor).is_none(),
        (op, _) => matches!(op, Op::UDiv | Op::URem | Op::SDiv | Op::SRem | Op::Float(_)),
    };
    terms.cone(roots).into_iter().filter(is_opaque).collect()
}

/// The operands of two like operations, side by side. If the first two commute, also with those exchanged.
fn pairings(terms: &Terms, operations: [Term; 2], commutes: bool) -> Vec<Vec<[Term; 2]>> {
    let [first, mut second] = operations.map(|term| terms.operation(term).1.to_vec());
    let paired = |second: &[Term]| first.iter().zip(second).map(|(a, b)| [*a, *b]).collect();
    let mut pairings = vec![paired(&second)];
    if commutes {
        second.swap(0, 1);
        pairings.push(paired(&second));
    }
    pairings
}

fn all_hold(terms: &mut Terms, pairs: &[[Term; 2]], test: impl Fn(&mut Terms, Term, Term) -> Term) -> Term {
    pairs.iter().fold(terms.bool(true), |so_far, &[a, b]| {
        let holds = test(terms, a, b);
        terms.and(so_far, holds)
    })
}
