//! Shows a condition impossible by running it on every input.

use patsel_meaning::{Program, Term, Terms, U256};

use crate::answer::Finding;

/// So many operations are run in the time of one step of a diagram.
const OPERATIONS_PER_STEP: usize = 32;
const MAX_UNKNOWN_BITS: u32 = 24;

pub fn examine(terms: &Terms, condition: Term, steps: usize) -> Finding {
    let widths: Vec<u32> = terms.variables(&[condition]).into_iter().map(|term| terms.width(term)).collect();
    let bits: u32 = widths.iter().sum();
    if bits > MAX_UNKNOWN_BITS || terms.theories(&[condition]).memory {
        return Finding::Open;
    }
    let mut program = Program::compile(terms, &[condition]);
    if program.cost().saturating_mul(1 << bits) / OPERATIONS_PER_STEP > steps {
        return Finding::OutOfSteps;
    }
    let mut values = vec![U256::ZERO; widths.len()];
    let holds = |mut input: u32| {
        for (value, width) in values.iter_mut().zip(&widths) {
            (*value, input) = (input.into(), input >> width);
        }
        program.run(&values, &mut |_| 0);
        program.holds(0)
    };
    if (0..1 << bits).any(holds) { Finding::Open } else { Finding::Impossible }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_one_input_that_makes_a_condition_hold() {
        let mut terms = Terms::new();
        let [a, b] = [5, 3].map(|width| terms.variable(width));
        let [a, b] = [a, b].map(|term| terms.zext(term, 8));
        let product = terms.mul(a, b);
        for (value, finding) in [(31 * 7, Finding::Open), (31 * 7 - 1, Finding::Impossible)] {
            let value = terms.constant(8, value as u8);
            let is_reached = terms.eq(product, value);
            assert_eq!(examine(&terms, is_reached, 1000), finding);
            assert_eq!(examine(&terms, is_reached, 1), Finding::OutOfSteps);
        }
    }
}
