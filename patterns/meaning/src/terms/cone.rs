//! Questions about the cone of some roots: all the terms that they depend on.

use ethnum::U256;
use rustc_hash::FxHashMap;

use super::{Definition, Op, Term, Terms};

/// What some terms hold besides bit vectors.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Theories {
    /// Floating-point arithmetic.
    pub floats: bool,
    /// The contents of memory.
    pub memory: bool,
}

/// A cone in an arena of its own.
#[derive(Clone, Debug)]
pub struct Isolated {
    /// Only the cone.
    pub terms: Terms,
    /// The roots, as terms of the new arena.
    pub roots: Vec<Term>,
    /// Each unknown in the old arena and in the new.
    pub variables: Vec<(Term, Term)>,
}

impl Terms {
    /// The unknowns that `roots` depend on, oldest first.
    pub fn variables(&self, roots: &[Term]) -> Vec<Term> {
        self.cone(roots).into_iter().filter(|term| self.get(*term).op == Op::Variable).collect()
    }

    /// What `roots` depend on besides bit vectors.
    pub fn theories(&self, roots: &[Term]) -> Theories {
        let cone = self.cone(roots);
        Theories {
            floats: cone.iter().any(|term| matches!(self.get(*term).op, Op::Float(_))),
            memory: cone.iter().any(|term| self.get(*term).op == Op::Byte),
        }
    }

    /// Whether `roots` multiply or divide by an unknown, which is hard for a solver.
    pub fn is_nonlinear(&self, roots: &[Term]) -> bool {
        self.cone(roots).into_iter().map(|term| self.get(term)).any(|Definition { op, operands, .. }| {
            matches!(op, Op::Mul | Op::UDiv | Op::URem | Op::SDiv | Op::SRem)
                && self.as_constant(operands[1]).is_none()
        })
    }

    /// The operands of each comparison that `roots` depend on. A sampler aims at where they meet.
    pub fn comparisons(&self, roots: &[Term]) -> Vec<(Term, Term)> {
        let cone = self.cone(roots).into_iter().map(|term| self.get(term));
        let comparisons = cone.filter(|term| matches!(term.op, Op::Eq | Op::Ult | Op::Slt));
        comparisons.map(|term| (term.operands[0], term.operands[1])).collect()
    }

    /// Each division of an unknown that `roots` depend on: the unknown, the divisor, and whether they are signed.
    pub fn divisions(&self, roots: &[Term]) -> Vec<(Term, Term, bool)> {
        let division = |term: Term| match self.operation(term) {
            (op @ (Op::UDiv | Op::URem | Op::SDiv | Op::SRem), &[a, b]) if self.get(a).op == Op::Variable => {
                Some((a, b, matches!(op, Op::SDiv | Op::SRem)))
            }
            _ => None,
        };
        self.cone(roots).into_iter().filter_map(division).collect()
    }

    /// The constants that `roots` depend on, sorted, each once.
    pub fn constants(&self, roots: &[Term]) -> Vec<U256> {
        let mut values: Vec<U256> =
            self.cone(roots).into_iter().filter_map(|term| self.as_constant(term)).collect();
        values.sort_unstable();
        values.dedup();
        values
    }

    /// Copies the cone of `roots`, numbered in the order of a walk from them. Cones of one shape over
    /// different unknowns, such as two lanes, then print the same.
    pub fn isolate(&self, roots: &[Term]) -> Isolated {
        let (mut terms, mut variables, mut copies) = (Terms::new(), Vec::new(), FxHashMap::default());
        let mut waiting: Vec<Term> = roots.iter().rev().copied().collect();
        while let Some(term) = waiting.pop() {
            let Definition { op, width, operands, .. } = *self.get(term);
            if let Some(missing) =
                operands[..op.arity()].iter().find(|operand| !copies.contains_key(*operand))
            {
                waiting.extend([term, *missing]);
            } else if !copies.contains_key(&term) {
                let copy = match op {
                    Op::Constant(index) => terms.constant(width, self.values[index as usize]),
                    Op::Variable => terms.variable(width),
                    _ => terms.intern(op, width, operands.map(|operand| copies[&operand])),
                };
                variables.extend((op == Op::Variable).then_some((term, copy)));
                copies.insert(term, copy);
            }
        }
        Isolated { terms, roots: roots.iter().map(|root| copies[root]).collect(), variables }
    }

    /// All that `roots` depend on, operands first.
    pub fn cone(&self, roots: &[Term]) -> Vec<Term> {
        let mut needed = vec![false; roots.iter().max().map_or(0, |last| last.0 as usize + 1)];
        let (needed, mut cone) = (needed.as_mut_slice(), Vec::new());
        roots.iter().for_each(|root| needed[root.0 as usize] = true);
        let mut index = needed.len();
        while index > 0 {
            index -= 1;
            if needed[index] {
                cone.push(Term(index as u32));
                let Definition { op, operands: [a, b, c], .. } = *self.get(Term(index as u32));
                if op.arity() > 0 {
                    (needed[a.0 as usize], needed[b.0 as usize], needed[c.0 as usize]) = (true, true, true);
                }
            }
        }
        cone.reverse();
        cone
    }
}
