//! Runs terms on samples, as straight-line code over registers.
//!
//! This is the inner loop of every build, and is compiled without optimisation. So it indexes plain
//! slices, and uses 256-bit arithmetic only in the steps that need it.

use ethnum::U256;

use super::{Definition, Op, Term, Terms, compute, mask};

/// Some terms, ready to be computed many times.
#[derive(Clone, Debug)]
pub struct Program {
    steps: Vec<CompiledTerm>,
    /// The two halves of each register. The variables come first.
    low: Vec<u128>,
    high: Vec<u128>,
    variables: Vec<Term>,
    variable_masks: Vec<(u128, u128)>,
    results: Vec<usize>,
}

#[derive(Clone, Debug)]
struct CompiledTerm {
    op: Op,
    width: u32,
    operand_width: u32,
    is_narrow: bool,
    mask: u128,
    operands: [usize; 3],
    result: usize,
}

impl Program {
    /// Compiles all that `roots` depend on.
    pub fn compile(terms: &Terms, roots: &[Term]) -> Program {
        let (variables, others): (Vec<Term>, Vec<Term>) =
            terms.cone(roots).into_iter().partition(|term| matches!(terms.get(*term).op, Op::Variable));
        let count = variables.len() + others.len();
        let (mut steps, mut low, mut high) = (Vec::new(), vec![0; count], vec![0; count]);
        let mut registers = vec![0; terms.definitions.len()];
        for (result, term) in variables.iter().chain(&others).enumerate() {
            registers[term.0 as usize] = result;
            let Definition { op, width, operands: [a, b, c], .. } = *terms.get(*term);
            let operand_width = terms.width(a);
            match op {
                Op::Variable => {}
                Op::Constant(index) => {
                    (high[result], low[result]) = terms.values[index as usize].into_words()
                }
                _ => steps.push(CompiledTerm {
                    op,
                    width,
                    operand_width,
                    is_narrow: width <= 128 && operand_width <= 128 && !matches!(op, Op::Byte | Op::Float(_)),
                    mask: mask(width).as_u128(),
                    operands: [registers[a.0 as usize], registers[b.0 as usize], registers[c.0 as usize]],
                    result,
                }),
            }
        }
        let variable_masks = variables.iter().map(|term| mask(terms.width(*term)).into_words()).collect();
        let results = roots.iter().map(|root| registers[root.0 as usize]).collect();
        Program { steps, low, high, variables, variable_masks, results }
    }

    /// The unknowns that the roots depend on, oldest first.
    pub fn variables(&self) -> &[Term] {
        &self.variables
    }

    /// How many operations a run takes.
    pub fn cost(&self) -> usize {
        self.steps.len()
    }

    /// Computes the roots from a value for each of [`Self::variables`], cut to its width.
    pub fn run(&mut self, values: &[U256], memory: &mut dyn FnMut(u64) -> u8) {
        let (low, high) = (self.low.as_mut_slice(), self.high.as_mut_slice());
        let (masks, steps) = (self.variable_masks.as_slice(), self.steps.as_slice());
        let (mut index, count) = (0, masks.len());
        while index < count {
            let (upper, lower) = values[index].into_words();
            (high[index], low[index]) = (upper & masks[index].0, lower & masks[index].1);
            index += 1;
        }
        let (mut index, count) = (0, steps.len());
        while index < count {
            let step @ &CompiledTerm { op, width, operand_width, operands: [a, b, c], result, .. } =
                &steps[index];
            if step.is_narrow {
                low[result] = compute::narrow(op, width, operand_width, low[a], low[b], low[c]) & step.mask;
            } else if let Op::Byte = op {
                low[result] = memory(low[a] as u64) as u128;
            } else {
                let read = |register: usize| U256::from_words(high[register], low[register]);
                let value = compute::wide(op, width, operand_width, [read(a), read(b), read(c)]);
                (high[result], low[result]) = value.into_words();
            }
            index += 1;
        }
    }

    /// What the last run gave for the root at `index`.
    pub fn result(&self, index: usize) -> U256 {
        let register = self.results[index];
        U256::from_words(self.high[register], self.low[register])
    }

    /// Whether the last run made the condition at `index` among the roots true.
    pub fn holds(&self, index: usize) -> bool {
        self.low.as_slice()[self.results.as_slice()[index]] != 0
    }
}
