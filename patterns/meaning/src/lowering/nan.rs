//! Which NaN arithmetic gives.
//!
//! As in LLVM's language reference, it has either sign. It is quiet with no payload, or has the payload of a NaN
//! that went in, quieted or not. A [`Choice`] picks among these.

use std::rc::Rc;

use super::Lowering;
use crate::{FloatFormat, FloatOp, Term, U256};

/// An unknown that picks among the results that one operation may give.
#[derive(Clone, Copy, Debug)]
pub struct Choice {
    /// The unknown.
    pub variable: Term,
    /// Its values below this give every result that there may be.
    pub options: u32,
    /// The result that zero picks.
    pub plain: Term,
    /// As given to [`Lowering::lower_for`].
    pub owner: u32,
}

/// A float that went into some arithmetic.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Payload {
    is_nan: Term,
    fraction: Term,
}

/// What is kept of a result for the arithmetic that takes it.
#[derive(Clone)]
pub struct Arithmetic {
    choice: Term,
    payloads: Rc<[Payload]>,
}

impl Lowering {
    /// Every choice so far.
    pub fn choices(&self) -> &[Choice] {
        &self.choices
    }

    /// Whether `float` is, but for its sign, the result of arithmetic that chooses its NaN.
    pub fn is_arithmetic(&mut self, float: Term) -> bool {
        self.arithmetic.contains_key(&self.terms.magnitude(float))
    }

    /// `result`, where it is no NaN; else any NaN that arithmetic on `operands` may give.
    pub fn with_any_nan(&mut self, result: Term, operands: &[Term], owner: u32) -> Term {
        let payloads = operands.iter().map(|operand| self.payload_of(*operand)).collect();
        self.choose_nan(result, payloads, owner).map_or(result, |(chosen, _)| chosen)
    }

    pub(super) fn arithmetic(&mut self, op: FloatOp, width: u32, operands: &[Term], owner: u32) -> Term {
        if op == FloatOp::FromInt {
            return self.terms.float(op, width, operands);
        }
        // In a chain only the last NaN is chosen, from all the payloads that went in. So the arithmetic itself is
        // one term, whatever is chosen.
        let (mut plain, mut payloads) = (Vec::new(), Vec::new());
        for &operand in operands {
            let magnitude = self.terms.magnitude(operand);
            if let Some(earlier) = self.arithmetic.get(&magnitude).cloned() {
                let canonical = self.terms.zero(self.terms.width(earlier.choice));
                plain.extend(self.terms.substitute(&[operand], &[(earlier.choice, canonical)]));
                payloads.extend(earlier.payloads.iter());
            } else {
                plain.push(operand);
                payloads.push(self.payload_of(operand));
            }
        }
        let result = self.terms.float(op, width, &plain);
        if op == FloatOp::ToInt {
            return result;
        }
        let Some((chosen, arithmetic)) = self.choose_nan(result, payloads, owner) else { return result };
        self.arithmetic.insert(self.terms.magnitude(chosen), arithmetic);
        chosen
    }

    fn payload_of(&mut self, float: Term) -> Payload {
        let width = FloatFormat::of(self.terms.width(float)).fraction;
        Payload { is_nan: self.terms.is_nan(float), fraction: self.terms.extract(float, 0, width) }
    }

    fn choose_nan(
        &mut self,
        result: Term,
        mut payloads: Vec<Payload>,
        owner: u32,
    ) -> Option<(Term, Arithmetic)> {
        let terms = &mut self.terms;
        let (is_nan, never) = (terms.is_nan(result), terms.bool(false));
        if is_nan == never {
            return None;
        }
        let format = FloatFormat::of(terms.width(result));
        for Payload { fraction, .. } in &mut payloads {
            // A conversion keeps the top of a payload.
            let width = terms.width(*fraction);
            let kept =
                terms.extract(*fraction, width.saturating_sub(format.fraction), width.min(format.fraction));
            let (kept, gap) = (terms.zext(kept, format.fraction), format.fraction.saturating_sub(width));
            let gap = terms.constant(8, gap);
            *fraction = terms.shl(kept, gap);
        }
        payloads.retain(|payload| payload.is_nan != never);
        payloads.sort_unstable();
        payloads.dedup();

        // The lowest bit of the choice is the sign, and the others count through the fractions.
        let options = 2 + 4 * payloads.len() as u32;
        let variable = terms.variable(options.ilog2() + 1);
        let width = terms.width(variable);
        let (sign, index) = (terms.extract(variable, 0, 1), terms.extract(variable, 1, width - 1));
        let quiet = terms.constant(format.fraction, U256::ONE << (format.fraction - 1));
        let (empty, mut fraction) = (terms.zero(format.fraction), quiet);
        for (place, payload) in (0u32..).zip(&payloads) {
            let (quieted, is_left) = (terms.or(payload.fraction, quiet), terms.ne(payload.fraction, empty));
            let may_stay = terms.and(payload.is_nan, is_left);
            for (number, may, option) in [(1, payload.is_nan, quieted), (2, may_stay, payload.fraction)] {
                let number = terms.constant(width - 1, 2 * place + number);
                let is_picked = terms.eq(index, number);
                let is_taken = terms.and(is_picked, may);
                fraction = terms.ite(is_taken, option, fraction);
            }
        }
        let exponent = terms.ones(format.exponent);
        let magnitude = terms.concat(exponent, fraction);
        let (nan, zero) = (terms.concat(sign, magnitude), terms.zero(width));
        let is_other = terms.ne(variable, zero);
        let is_changed = terms.and(is_nan, is_other);
        let chosen = terms.ite(is_changed, nan, result);
        self.choices.push(Choice { variable, options, plain: result, owner });
        Some((chosen, Arithmetic { choice: variable, payloads: payloads.into() }))
    }
}
