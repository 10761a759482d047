//! Constructors that move bits: slices, extensions and shifts.
//!
//! Slices sink toward the variables and constant shifts become slices, so that the two sides of a rule
//! often become one term although they work at different widths.

use super::{Definition, Op, Term, Terms};

/// How far a slice sinks. Terms may be deeper than the stack.
const MAX_DEPTH: u32 = 40;

impl Terms {
    /// The `width` bits of `a` from bit `low` up.
    pub fn extract(&mut self, a: Term, low: u32, width: u32) -> Term {
        assert!(low + width <= self.width(a), "bits {low}..{} of {}", low + width, self.width(a));
        if width == self.width(a) {
            return a;
        }
        if low >= self.unsigned_bits(a) {
            return self.zero(width);
        }
        if self.depth == MAX_DEPTH || matches!(self.get(a).op, Op::Variable | Op::Constant(_)) {
            return self.intern(Op::Extract(low), width, [a; 3]);
        }
        let key = (a.0 as u64) << 32 | (low << 16 | width) as u64;
        if let Some(term) = self.extracts.get(&key) {
            return *term;
        }
        self.depth += 1;
        let term = self.sink(a, low, width).unwrap_or_else(|| self.intern(Op::Extract(low), width, [a; 3]));
        self.depth -= 1;
        self.extracts.insert(key, term);
        term
    }

    fn sink(&mut self, term: Term, low: u32, width: u32) -> Option<Term> {
        let Definition { op, operands: [a, b, c], .. } = *self.get(term);
        let build = match op {
            Op::And => Terms::and,
            Op::Or => Terms::or,
            Op::Xor => Terms::xor,
            Op::Add if low == 0 => Terms::add,
            Op::Sub if low == 0 => Terms::sub,
            Op::Mul if low == 0 => Terms::mul,
            Op::Shl if low == 0 => {
                let a = self.extract(a, 0, width);
                return Some(self.shl(a, b));
            }
            Op::Not => {
                let a = self.extract(a, low, width);
                return Some(self.not(a));
            }
            Op::Ite => {
                let (b, c) = (self.extract(b, low, width), self.extract(c, low, width));
                return Some(self.ite(a, b, c));
            }
            Op::Extract(base) => return Some(self.extract(a, base + low, width)),
            Op::SignExtend => return Some(self.extended(a, true, low, width)),
            Op::Concat => {
                let split = self.width(b);
                return Some(if low + width <= split {
                    self.extract(b, low, width)
                } else if low >= split {
                    self.extract(a, low - split, width)
                } else {
                    let (upper, lower) =
                        (self.extract(a, 0, low + width - split), self.extract(b, low, split - low));
                    self.concat(upper, lower)
                });
            }
            _ => return None,
        };
        let (a, b) = (self.extract(a, low, width), self.extract(b, low, width));
        Some(build(self, a, b))
    }

    /// Whether two terms are one term bit by bit, however they are cut up. If not, they may still be equal.
    pub fn have_same_bits(&mut self, a: Term, b: Term) -> bool {
        let width = self.width(a);
        a == b
            || width > 1
                && [(width / 2, width - width / 2), (0, width / 2)].into_iter().all(|(low, width)| {
                    let (a, b) = (self.extract(a, low, width), self.extract(b, low, width));
                    self.have_same_bits(a, b)
                })
    }

    /// A slice of `a` as if it went on for ever, in copies of its sign or in zeros.
    pub(crate) fn extended(&mut self, a: Term, signed: bool, low: u32, width: u32) -> Term {
        let size = self.width(a);
        if !signed && low >= size {
            return self.zero(width);
        }
        let low = low.min(size - 1);
        let part = self.extract(a, low, width.min(size - low));
        if signed { self.sext(part, width) } else { self.zext(part, width) }
    }

    /// `high` above `low`.
    pub fn concat(&mut self, high: Term, low: Term) -> Term {
        let (upper, lower) = (*self.get(high), *self.get(low));
        let width = upper.width + lower.width;
        match (upper.op, lower.op) {
            (Op::Extract(above), Op::Extract(below))
                if upper.operands[0] == lower.operands[0] && above == below + lower.width =>
            {
                self.extract(lower.operands[0], below, width)
            }
            (Op::Constant(_), Op::Concat) if self.is_constant(lower.operands[0]) => {
                let both = self.concat(high, lower.operands[0]);
                self.concat(both, lower.operands[1])
            }
            // Leading zeros stay outermost, where they make a zero extension.
            (Op::Concat, _) if self.is_zero(upper.operands[0]) => {
                let rest = self.concat(upper.operands[1], low);
                self.concat(upper.operands[0], rest)
            }
            _ => self.intern(Op::Concat, width, [high, low, high]),
        }
    }

    /// `a` with zeros above it, to `width` bits.
    pub fn zext(&mut self, a: Term, width: u32) -> Term {
        if width == self.width(a) {
            return a;
        }
        let zeros = self.zero(width - self.width(a));
        self.concat(zeros, a)
    }

    /// `a` with copies of its sign above it, to `width` bits.
    pub fn sext(&mut self, a: Term, width: u32) -> Term {
        match *self.get(a) {
            Definition { width: size, .. } if size == width => a,
            Definition { width: size, unsigned_bits, .. } if unsigned_bits < size => self.zext(a, width),
            Definition { op: Op::SignExtend, operands, .. } => self.sext(operands[0], width),
            _ => self.intern(Op::SignExtend, width, [a; 3]),
        }
    }

    /// `a << amount`. In all shifts the amount is unsigned, and may have any width.
    pub fn shl(&mut self, a: Term, amount: Term) -> Term {
        let width = self.width(a);
        match self.constant_amount(amount, width) {
            Some(0) => a,
            Some(amount) if amount == width => self.zero(width),
            Some(amount) => {
                let (kept, zeros) = (self.extract(a, 0, width - amount), self.zero(amount));
                self.concat(kept, zeros)
            }
            None => self.shift(Op::Shl, a, amount),
        }
    }

    /// `a >> amount`, filling with zeros.
    pub fn lshr(&mut self, a: Term, amount: Term) -> Term {
        self.shift_right(a, false, amount)
    }

    /// `a >> amount`, filling with the sign.
    pub fn ashr(&mut self, a: Term, amount: Term) -> Term {
        self.shift_right(a, self.unsigned_bits(a) == self.width(a), amount)
    }

    fn shift_right(&mut self, a: Term, signed: bool, amount: Term) -> Term {
        let width = self.width(a);
        if let Some(amount) = self.constant_amount(amount, width) {
            return self.extended(a, signed, amount, width);
        }
        let core =
            self.extract(a, 0, if signed { self.signed_bits(a) } else { self.unsigned_bits(a).max(1) });
        let shifted = self.shift(if signed { Op::AShr } else { Op::LShr }, core, amount);
        self.extended(shifted, signed, 0, width)
    }

    fn constant_amount(&self, amount: Term, width: u32) -> Option<u32> {
        self.as_constant(amount).map(|amount| amount.min(width.into()).as_u32())
    }

    fn shift(&mut self, op: Op, a: Term, amount: Term) -> Term {
        if self.is_zero(a) {
            return a;
        }
        let width = self.width(a);
        let mut fitted = self.extended(amount, false, 0, width);
        if self.unsigned_bits(amount) > width {
            let most = self.ones(width);
            let limit = self.zext(most, self.width(amount));
            let is_too_large = self.ult(limit, amount);
            fitted = self.ite(is_too_large, most, fitted);
        }
        self.binary(op, a, fitted)
    }
}
