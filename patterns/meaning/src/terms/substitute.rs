//! Builds terms again over other operands, simplifying as the constructors do.

use rustc_hash::FxHashMap;

use super::{Definition, Op, Term, Terms};

impl Terms {
    /// `roots`, with the second term of each pair in place of the first.
    pub fn substitute(&mut self, roots: &[Term], pairs: &[(Term, Term)]) -> Vec<Term> {
        let mut changed: FxHashMap<Term, Term> = pairs.iter().copied().collect();
        for term in self.cone(roots) {
            let Definition { op, width, operands, .. } = *self.get(term);
            let new = operands.map(|operand| changed.get(&operand).copied().unwrap_or(operand));
            if op.arity() > 0 && new != operands && !changed.contains_key(&term) {
                changed.insert(term, self.rebuild(op, width, new));
            }
        }
        roots.iter().map(|root| *changed.get(root).unwrap_or(root)).collect()
    }

    /// Copies `root` from another arena. `variable` says what stands here for each of its unknowns.
    pub fn import(
        &mut self,
        from: &Terms,
        root: Term,
        mut variable: impl FnMut(&mut Terms, Term) -> Term,
    ) -> Term {
        let mut copies = FxHashMap::default();
        for term in from.cone(&[root]) {
            let Definition { op, width, operands, .. } = *from.get(term);
            let copy = match op {
                Op::Constant(index) => self.constant(width, from.values[index as usize]),
                Op::Variable => variable(self, term),
                _ => self.rebuild(op, width, operands.map(|operand| copies[&operand])),
            };
            copies.insert(term, copy);
        }
        copies[&root]
    }

    fn rebuild(&mut self, op: Op, width: u32, operands @ [a, b, c]: [Term; 3]) -> Term {
        match op {
            Op::Not => self.not(a),
            Op::And => self.and(a, b),
            Op::Or => self.or(a, b),
            Op::Xor => self.xor(a, b),
            Op::Add => self.add(a, b),
            Op::Sub => self.sub(a, b),
            Op::Mul => self.mul(a, b),
            Op::UDiv => self.udiv(a, b),
            Op::URem => self.urem(a, b),
            Op::SDiv => self.sdiv(a, b),
            Op::SRem => self.srem(a, b),
            Op::Shl => self.shl(a, b),
            Op::LShr => self.lshr(a, b),
            Op::AShr => self.ashr(a, b),
            Op::Eq => self.eq(a, b),
            Op::Ult => self.ult(a, b),
            Op::Slt => self.slt(a, b),
            Op::Ite => self.ite(a, b, c),
            Op::Extract(low) => self.extract(a, low, width),
            Op::Concat => self.concat(a, b),
            Op::SignExtend => self.sext(a, width),
            Op::Popcount | Op::LeadingZeros | Op::TrailingZeros | Op::Reverse => self.unary(op, a),
            Op::Byte => self.byte(a),
            Op::Float(float) => self.float(float, width, &operands[..op.arity()]),
            Op::Constant(_) | Op::Variable => unreachable!("it has no operands"),
        }
    }
}
