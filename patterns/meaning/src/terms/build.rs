//! Constructors for logic, arithmetic and comparisons. They fold, and put terms in one form.

use ethnum::U256;

use super::{Definition, FloatOp, Op, Term, Terms, mask};

impl Terms {
    /// Every bit flipped.
    pub fn not(&mut self, a: Term) -> Term {
        match *self.get(a) {
            Definition { op: Op::Not, operands, .. } => operands[0],
            _ => self.unary(Op::Not, a),
        }
    }

    /// `0 - a`
    pub fn neg(&mut self, a: Term) -> Term {
        let zero = self.zero(self.width(a));
        self.sub(zero, a)
    }

    /// `a & b`
    pub fn and(&mut self, a: Term, b: Term) -> Term {
        let (a, b, width) = self.ordered(a, b);
        if let Some(bits) = self.as_constant(b) {
            let kept = bits & mask(self.unsigned_bits(a));
            if kept == 0 {
                return self.zero(width);
            }
            if kept & kept.wrapping_add(U256::ONE) == 0 {
                let low = self.extract(a, 0, kept.count_ones());
                return self.zext(low, width);
            }
        }
        match () {
            _ if a == b => a,
            _ if self.are_opposite(a, b) => self.zero(width),
            _ => self.associative(Op::And, a, b, Terms::and),
        }
    }

    /// `a | b`
    pub fn or(&mut self, a: Term, b: Term) -> Term {
        let (a, b, width) = self.ordered(a, b);
        match () {
            _ if a == b => a,
            _ if self.is_ones(b) || self.are_opposite(a, b) => self.ones(width),
            _ => self.side_by_side(a, b).unwrap_or_else(|| self.associative(Op::Or, a, b, Terms::or)),
        }
    }

    /// `a ^ b`
    pub fn xor(&mut self, a: Term, b: Term) -> Term {
        let (a, b, width) = self.ordered(a, b);
        match () {
            _ if a == b => self.zero(width),
            _ if self.is_ones(b) => self.not(a),
            _ => self.side_by_side(a, b).unwrap_or_else(|| self.associative(Op::Xor, a, b, Terms::xor)),
        }
    }

    /// `!a | b`
    pub fn implies(&mut self, a: Term, b: Term) -> Term {
        let not_a = self.not(a);
        self.or(not_a, b)
    }

    /// `a + b`
    pub fn add(&mut self, a: Term, b: Term) -> Term {
        let (mut a, mut b, width) = self.ordered(a, b);
        if let Definition { op: Op::Concat, operands: [high, low, _], .. } = *self.get(a)
            && self.is_constant(low)
            && self.is_constant(b)
        {
            let (zeros, offset) = (self.zero(self.width(low)), self.zext(low, width));
            (a, b) = (self.concat(high, zeros), self.binary(Op::Add, offset, b));
        }
        self.side_by_side(a, b).unwrap_or_else(|| self.associative(Op::Add, a, b, Terms::add))
    }

    /// `a - b`
    pub fn sub(&mut self, a: Term, b: Term) -> Term {
        if let Some(value) = self.as_constant(b) {
            let negated = self.constant(self.width(b), value.wrapping_neg());
            return self.add(a, negated);
        }
        match *self.get(a) {
            Definition { width, .. } if a == b => self.zero(width),
            Definition { op: Op::Add, operands: [x, y, _], .. } if x == b => y,
            Definition { op: Op::Add, operands: [x, y, _], .. } if y == b => x,
            _ => self.binary(Op::Sub, a, b),
        }
    }

    /// `a * b`
    pub fn mul(&mut self, a: Term, b: Term) -> Term {
        let (a, b, _) = self.ordered(a, b);
        match self.exponent(b) {
            Some(exponent) => self.shl(a, exponent),
            None if self.is_zero(b) => b,
            None if self.is_ones(b) => self.neg(a),
            None => self.associative(Op::Mul, a, b, Terms::mul),
        }
    }

    /// The unsigned quotient; all ones for a divisor of zero.
    pub fn udiv(&mut self, a: Term, b: Term) -> Term {
        match self.exponent(b) {
            Some(exponent) => self.lshr(a, exponent),
            None if a == b => self.over_itself(a),
            None => self.binary(Op::UDiv, a, b),
        }
    }

    /// The unsigned remainder; `a` for a divisor of zero.
    pub fn urem(&mut self, a: Term, b: Term) -> Term {
        match self.as_constant(b) {
            Some(divisor) if divisor.is_power_of_two() => {
                let low_bits = self.constant(self.width(b), divisor - 1);
                self.and(a, low_bits)
            }
            _ if a == b => self.zero(self.width(a)),
            _ => self.binary(Op::URem, a, b),
        }
    }

    /// The signed quotient, toward zero.
    pub fn sdiv(&mut self, a: Term, b: Term) -> Term {
        let width = self.width(a);
        match self.as_constant(b) {
            Some(U256::ONE) if width > 1 => a,
            // A negative dividend is raised first, so that the shift rounds toward zero.
            Some(divisor) if divisor.is_power_of_two() && divisor.trailing_zeros() < width - 1 => {
                let exponent = divisor.trailing_zeros();
                let signs = self.extended(a, true, width - 1, exponent);
                let bias = self.zext(signs, width);
                let raised = self.add(a, bias);
                self.extended(raised, true, exponent, width)
            }
            _ if a == b => self.over_itself(a),
            _ => self.binary(Op::SDiv, a, b),
        }
    }

    /// The signed remainder, with the sign of `a`.
    pub fn srem(&mut self, a: Term, b: Term) -> Term {
        if a == b {
            return self.zero(self.width(a));
        }
        if !self.as_constant(b).is_some_and(|divisor| divisor.is_power_of_two()) {
            return self.binary(Op::SRem, a, b);
        }
        let quotient = self.sdiv(a, b);
        let multiple = self.mul(quotient, b);
        self.sub(a, multiple)
    }

    /// `a == b`
    pub fn eq(&mut self, a: Term, b: Term) -> Term {
        let (a, b) = self.narrowed(a, b);
        let (a, b, width) = self.ordered(a, b);
        match *self.get(a) {
            _ if a == b => self.bool(true),
            _ if width == 1 => {
                let differ = self.xor(a, b);
                self.not(differ)
            }
            Definition { op: Op::Sub | Op::Xor, operands: [x, y, _], .. } if self.is_zero(b) => {
                let (x, y, _) = self.ordered(x, y);
                self.intern(Op::Eq, 1, [x, y, x])
            }
            _ => self.intern(Op::Eq, 1, [a, b, a]),
        }
    }

    /// `a != b`
    pub fn ne(&mut self, a: Term, b: Term) -> Term {
        let equal = self.eq(a, b);
        self.not(equal)
    }

    /// `a < b`, unsigned.
    pub fn ult(&mut self, a: Term, b: Term) -> Term {
        let (a, b) = self.narrowed(a, b);
        match self.as_constant(b) {
            _ if a == b || self.is_zero(b) || self.is_ones(a) => self.bool(false),
            Some(_) if self.unsigned_bits(b) > self.unsigned_bits(a) => self.bool(true),
            Some(U256::ONE) => {
                let zero = self.zero(self.width(a));
                self.eq(a, zero)
            }
            _ if self.is_zero(a) || self.is_ones(b) => self.ne(a, b),
            _ => self.intern(Op::Ult, 1, [a, b, a]),
        }
    }

    /// `a <= b`, unsigned.
    pub fn ule(&mut self, a: Term, b: Term) -> Term {
        let greater = self.ult(b, a);
        self.not(greater)
    }

    /// `a < b`, signed.
    pub fn slt(&mut self, a: Term, b: Term) -> Term {
        if a == b || self.unsigned_bits(a).max(self.unsigned_bits(b)) < self.width(a) {
            return self.ult(a, b);
        }
        let width = self.signed_bits(a).max(self.signed_bits(b));
        let (a, b) = (self.extract(a, 0, width), self.extract(b, 0, width));
        if self.is_zero(b) { self.extract(a, width - 1, 1) } else { self.intern(Op::Slt, 1, [a, b, a]) }
    }

    /// `a <= b`, signed.
    pub fn sle(&mut self, a: Term, b: Term) -> Term {
        let greater = self.slt(b, a);
        self.not(greater)
    }

    /// `then` if `condition` holds, else `otherwise`.
    pub fn ite(&mut self, condition: Term, then: Term, otherwise: Term) -> Term {
        let width = self.common_width(then, otherwise);
        match *self.get(condition) {
            Definition { op: Op::Not, operands, .. } => self.ite(operands[0], otherwise, then),
            Definition { op: Op::Eq, operands: [a, b, _], .. }
                if (a, b) == (then, otherwise) || (b, a) == (then, otherwise) =>
            {
                otherwise
            }
            _ if then == otherwise || self.is_ones(condition) => then,
            _ if self.is_zero(condition) => otherwise,
            _ if width == 1 && self.is_zero(otherwise) => self.and(condition, then),
            _ if width == 1 && self.is_ones(then) => self.or(condition, otherwise),
            _ if width == 1 && self.is_ones(otherwise) => self.implies(condition, then),
            _ if width == 1 && self.is_zero(then) => {
                let opposite = self.not(condition);
                self.and(opposite, otherwise)
            }
            _ if self.is_ones(then) && self.is_zero(otherwise) => self.sext(condition, width),
            _ => self.intern(Op::Ite, width, [condition, then, otherwise]),
        }
    }

    /// The byte of memory at `address`, which has at most 64 bits.
    pub fn byte(&mut self, address: Term) -> Term {
        let address = self.zext(address, 64);
        self.intern(Op::Byte, 8, [address; 3])
    }

    /// Float arithmetic whose result has `width` bits. Its floats have widths among [`super::FloatFormat::WIDTHS`].
    pub fn float(&mut self, op: FloatOp, width: u32, operands: &[Term]) -> Term {
        let operand = |index: usize| *operands.get(index).unwrap_or(&operands[0]);
        let (mut a, mut b) = (operand(0), operand(1));
        if matches!(op, FloatOp::Add | FloatOp::Mul | FloatOp::Fma) {
            (a, b, _) = self.ordered(a, b);
        }
        self.intern(Op::Float(op), width, [a, b, if op == FloatOp::Fma { operand(2) } else { a }])
    }

    /// An operation that has one operand and keeps its width, such as a count of bits.
    pub fn unary(&mut self, op: Op, a: Term) -> Term {
        self.intern(op, self.width(a), [a; 3])
    }

    pub(super) fn binary(&mut self, op: Op, a: Term, b: Term) -> Term {
        self.intern(op, self.common_width(a, b), [a, b, a])
    }

    pub(super) fn is_zero(&self, term: Term) -> bool {
        self.is_constant(term) && self.unsigned_bits(term) == 0
    }

    fn is_ones(&self, term: Term) -> bool {
        self.is_constant(term) && self.signed_bits(term) == 1 && self.unsigned_bits(term) > 0
    }

    pub(super) fn is_constant(&self, term: Term) -> bool {
        matches!(self.get(term).op, Op::Constant(_))
    }

    fn are_opposite(&self, a: Term, b: Term) -> bool {
        matches!(self.get(b), Definition { op: Op::Not, operands, .. } if operands[0] == a)
    }

    fn common_width(&self, a: Term, b: Term) -> u32 {
        assert!(self.width(a) == self.width(b), "operands of {} and {} bits", self.width(a), self.width(b));
        self.width(a)
    }

    /// The operands of a commutative operation, a constant last and otherwise the older first; and their width.
    fn ordered(&self, a: Term, b: Term) -> (Term, Term, u32) {
        let width = self.common_width(a, b);
        if self.is_constant(b) || (!self.is_constant(a) && a.0 < b.0) { (a, b, width) } else { (b, a, width) }
    }

    /// Drops top bits that cannot decide an equality or an unsigned comparison.
    fn narrowed(&mut self, a: Term, b: Term) -> (Term, Term) {
        let unsigned = self.unsigned_bits(a).max(self.unsigned_bits(b));
        let signed = self.signed_bits(a).max(self.signed_bits(b));
        let width = unsigned.min(signed).clamp(1, self.common_width(a, b));
        (self.extract(a, 0, width), self.extract(b, 0, width))
    }

    fn over_itself(&mut self, a: Term) -> Term {
        let width = self.width(a);
        let (zero, one, ones) = (self.zero(width), self.constant(width, 1u8), self.ones(width));
        let is_zero = self.eq(a, zero);
        self.ite(is_zero, ones, one)
    }

    /// The base-two logarithm of a constant power of two.
    fn exponent(&mut self, term: Term) -> Option<Term> {
        let power = self.as_constant(term).filter(|value| value.is_power_of_two())?;
        Some(self.constant(self.width(term), power.trailing_zeros()))
    }

    /// Gathers the constants of `(x op c) op d`.
    fn associative(&mut self, op: Op, a: Term, b: Term, build: fn(&mut Terms, Term, Term) -> Term) -> Term {
        let Definition { op: inner, operands: [x, c, _], .. } = *self.get(a);
        if self.is_constant(b) && inner == op && self.is_constant(c) {
            let both = self.binary(op, c, b);
            return build(self, x, both);
        }
        self.binary(op, a, b)
    }

    /// The sum of two terms, if all bits of one lie in the low zeros of the other.
    fn side_by_side(&mut self, a: Term, b: Term) -> Option<Term> {
        if self.is_zero(b) {
            return Some(a);
        }
        for (upper, lower) in [(a, b), (b, a)] {
            if let Definition { op: Op::Concat, operands: [high, zeros, _], .. } = *self.get(upper)
                && self.is_zero(zeros)
                && self.unsigned_bits(lower) <= self.width(zeros)
            {
                let low = self.extract(lower, 0, self.width(zeros));
                return Some(self.concat(high, low));
            }
        }
        None
    }
}
