//! Constructors of numbers. They fold what ranges decide, and reduce the operators to a few.

use ethnum::I256;

use super::{Lanes, Lowering, Number, NumberData, Source};
use crate::terms::Op;
use crate::{Binary, MAX_WIDTH, Range, Term, Unary, Unsupported};

/// A chain of numbers this long becomes a term at once, so that `bits` need not recurse further.
const MAX_CHAIN: u32 = 64;

impl Lowering {
    /// No numbers and no terms.
    pub fn new() -> Lowering {
        Lowering::default()
    }

    /// A known integer.
    pub fn constant(&mut self, value: impl Into<I256>) -> Number {
        let value = value.into();
        let numbers = &mut self.numbers;
        *self.constants.entry(value.into_words()).or_insert_with(|| {
            numbers.push(NumberData {
                source: Source::Constant(value),
                range: Range::point(value),
                depth: 0,
            });
            Number(numbers.len() as u32 - 1)
        })
    }

    /// A term, read as unsigned.
    pub fn unsigned(&mut self, term: Term) -> Number {
        match self.terms.as_constant(term) {
            Some(value) if !value.as_i256().is_negative() => self.constant(value.as_i256()),
            _ => self.push(Source::Term(term), Range::unsigned(self.terms.unsigned_bits(term)), &[]),
        }
    }

    /// A term, read as signed.
    pub fn signed(&mut self, term: Term) -> Number {
        let spare = MAX_WIDTH - self.terms.width(term);
        match self.terms.as_constant(term) {
            Some(value) => self.constant(value.as_i256() << spare >> spare),
            None if self.terms.unsigned_bits(term) < self.terms.width(term) => self.unsigned(term),
            None => self.push(Source::Term(term), Range::signed(self.terms.signed_bits(term)), &[]),
        }
    }

    /// The bit string of terms of one width, lowest first.
    pub fn string(&mut self, lanes: &[Term]) -> Number {
        let width = lanes.first().map_or(1, |lane| self.terms.width(*lane));
        let lanes: Vec<Number> = lanes.iter().map(|lane| self.unsigned(*lane)).collect();
        self.join(&lanes, width)
    }

    /// The bit string of `lanes`, lowest first, each cut to `width` bits.
    pub fn join(&mut self, lanes: &[Number], width: u32) -> Number {
        match lanes {
            [only] => self.slice(*only, 0, width),
            _ => self.lanes(
                Lanes { width, known: lanes.iter().copied().map(Some).collect(), recipe: None },
                lanes,
            ),
        }
    }

    pub(super) fn lanes(&mut self, lanes: Lanes, operands: &[Number]) -> Number {
        let range = Range::unsigned(lanes.width * lanes.known.len() as u32);
        self.strings.push(lanes);
        self.push(Source::Lanes(self.strings.len() - 1), range, operands)
    }

    /// The `width` bits of `a` from bit `low` up, unsigned.
    pub fn slice(&mut self, a: Number, low: u32, width: u32) -> Number {
        self.window(a, low, Range::unsigned(width))
    }

    /// The low bits of `a >> low`, read as a number in `range`: all of some width, signed or unsigned.
    fn window(&mut self, a: Number, low: u32, range: Range) -> Number {
        let NumberData { source, range: whole, .. } = *self.entry(a);
        match source {
            _ if low == 0 && range.contains(&whole) => a,
            Source::Constant(value) if range.width() < MAX_WIDTH && range.as_point().is_none() => {
                let (kept, spare) = (value >> low.min(255), MAX_WIDTH - range.width());
                let signed = range.may_be_negative();
                self.constant(if signed {
                    kept << spare >> spare
                } else {
                    (kept.as_u256() << spare >> spare).as_i256()
                })
            }
            Source::Window(inner, base) if low + range.width() <= whole.width() => {
                self.window(inner, base + low, range)
            }
            _ if low >= whole.width() && !whole.may_be_negative() => self.constant(0),
            _ => self.push(Source::Window(a, low), range, &[a]),
        }
    }

    /// Bounds on a number, wherever it has a value.
    pub fn range(&self, number: Number) -> Range {
        self.entry(number).range
    }

    /// The value of a number, if it is known.
    pub fn as_constant(&self, number: Number) -> Option<I256> {
        if let Source::Constant(value) = self.entry(number).source { Some(value) } else { None }
    }

    /// Whether `number` is from `low` to `high`, both included.
    pub fn within(&mut self, number: Number, low: I256, high: I256) -> Result<Term, Unsupported> {
        let within = self.between(number, low, high);
        self.bits(within, 0, 1)
    }

    /// `then` if `condition` is 1, `otherwise` if it is 0.
    pub fn choose(&mut self, condition: Number, then: Number, otherwise: Number) -> Number {
        match self.as_constant(condition) {
            Some(I256::ZERO) => otherwise,
            None if then != otherwise => {
                let range = self.range(then).union(&self.range(otherwise));
                self.push(Source::If(condition, then, otherwise), range, &[condition, then, otherwise])
            }
            _ => then,
        }
    }

    pub(super) fn entry(&self, number: Number) -> &NumberData {
        &self.numbers.as_slice()[number.0 as usize]
    }

    pub(super) fn push(&mut self, source: Source, range: Range, operands: &[Number]) -> Number {
        if let Some(value) = range.as_point() {
            return self.constant(value);
        }
        let mut depth = 0;
        for operand in operands {
            depth = depth.max(self.entry(*operand).depth + 1);
        }
        let number = Number(self.numbers.len() as u32);
        self.numbers.push(NumberData { source, range, depth });
        if depth >= MAX_CHAIN
            && let Ok(term) = self.bits(number, 0, range.width())
        {
            self.numbers[number.0 as usize] = NumberData { source: Source::Term(term), range, depth: 0 };
        }
        number
    }

    pub(super) fn between(&mut self, number: Number, low: I256, high: I256) -> Number {
        if Range::new(low, high).contains(&self.range(number)) {
            return self.constant(1);
        }
        let (low, high) = (self.constant(low), self.constant(high));
        let (below, above) = (self.plain(Binary::Less, number, low), self.plain(Binary::Less, high, number));
        let outside = self.plain(Binary::Or, below, above);
        self.not(outside)
    }

    pub(super) fn not(&mut self, condition: Number) -> Number {
        self.with(Binary::Xor, condition, 1)
    }

    pub(super) fn with(&mut self, op: Binary, a: Number, b: i32) -> Number {
        let b = self.constant(b);
        self.plain(op, a, b)
    }

    /// One of the operators that [`Source::Binary`] holds.
    pub(super) fn plain(&mut self, op: Binary, a: Number, b: Number) -> Number {
        let (known_a, known_b) = (self.as_constant(a), self.as_constant(b));
        if let (Some(a), Some(b)) = (known_a, known_b)
            && let Ok(value) = op.apply(a, b)
        {
            return self.constant(value);
        }
        let range = Range::binary(op, &self.entry(a).range, &self.entry(b).range);
        match (op, known_b) {
            (
                Binary::Add | Binary::Sub | Binary::Or | Binary::Xor | Binary::Shl | Binary::Shr,
                Some(I256::ZERO),
            ) => a,
            (Binary::Shr, Some(amount)) => {
                let low = amount.clamp(I256::ZERO, self.range(a).width().into()).as_u32();
                self.push(Source::Window(a, low), range, &[a])
            }
            _ => self.push(Source::Binary(op, a, b), range, &[a, b]),
        }
    }

    /// The result of `op`, where it has one.
    pub(super) fn unary(&mut self, op: Unary, a: Number) -> Number {
        if let Some(Ok(value)) = self.as_constant(a).map(|a| op.apply(a)) {
            return self.constant(value);
        }
        let (width, range) = (self.range(a).width(), Range::unary(op, &self.range(a)));
        match op {
            Unary::Not => self.not(a),
            Unary::ToInt => a,
            Unary::Complement => {
                let ones = self.constant(-1);
                self.push(Source::Binary(Binary::Xor, a, ones), range, &[a])
            }
            Unary::Abs => {
                let zero = self.constant(0);
                let (is_negative, negated) =
                    (self.plain(Binary::Less, a, zero), self.plain(Binary::Sub, zero, a));
                self.push(Source::If(is_negative, negated, a), range, &[is_negative, negated])
            }
            Unary::IsPowerOfTwo => {
                let (zero, below) = (self.constant(0), self.with(Binary::Sub, a, 1));
                let shared = self.plain(Binary::And, a, below);
                let (is_positive, is_alone) =
                    (self.plain(Binary::Less, zero, a), self.plain(Binary::Equal, shared, zero));
                self.plain(Binary::And, is_positive, is_alone)
            }
            Unary::Log2 => {
                let (top, zeros) = (self.constant(width - 1), self.count(Op::LeadingZeros, a, width));
                self.push(Source::Binary(Binary::Sub, top, zeros), range, &[zeros])
            }
            Unary::Popcount => self.count(Op::Popcount, a, width),
        }
    }

    fn count(&mut self, op: Op, a: Number, width: u32) -> Number {
        self.push(Source::Scan(op, a, width), Range::new(I256::ZERO, width.into()), &[a])
    }

    /// The result of `op`, where it has one.
    pub(super) fn binary(&mut self, op: Binary, a: Number, b: Number) -> Result<Number, Unsupported> {
        let known = self.as_constant(b);
        if let Some(Ok(value)) = self.as_constant(a).zip(known).map(|(a, b)| op.apply(a, b)) {
            return Ok(self.constant(value));
        }
        if let (Some(b), Some((least, greatest))) = (known, op.limits())
            && (b < least || b > greatest)
        {
            return Ok(self.constant(0));
        }
        Ok(match (op, known.map(I256::as_u32)) {
            (Binary::Min | Binary::Max, _) => {
                let range = Range::binary(op, &self.range(a), &self.range(b));
                let is_less = self.plain(Binary::Less, a, b);
                let (then, otherwise) = if op == Binary::Min { (a, b) } else { (b, a) };
                self.push(Source::If(is_less, then, otherwise), range, &[is_less])
            }
            (Binary::Wrap, Some(width)) => self.slice(a, 0, width),
            (Binary::Signed, Some(width)) => self.window(a, 0, Range::signed(width)),
            (Binary::Wrap | Binary::Signed, None) => self.cut(op, a, b),
            (Binary::TrailingZeros, Some(width)) => self.count(Op::TrailingZeros, a, width),
            (Binary::LeadingZeros, Some(width)) => self.count(Op::LeadingZeros, a, width),
            (Binary::ReverseBits, Some(width)) => {
                self.push(Source::Scan(Op::Reverse, a, width), Range::unsigned(width), &[a])
            }
            (Binary::SwapBytes, Some(width)) => {
                let bytes: Vec<Number> =
                    (0..width / 8).rev().map(|byte| self.slice(a, 8 * byte, 8)).collect();
                self.join(&bytes, 8)
            }
            (
                Binary::TrailingZeros | Binary::LeadingZeros | Binary::ReverseBits | Binary::SwapBytes,
                None,
            ) => {
                return Err(Unsupported("bits are counted and reversed only at a constant width".into()));
            }
            _ => self.plain(op, a, b),
        })
    }

    /// `wrap` or `signed` at a width that is not constant.
    fn cut(&mut self, op: Binary, a: Number, width: Number) -> Number {
        let ones = self.constant(-1);
        let above = self.plain(Binary::Shl, ones, width);
        let mask = self.unary(Unary::Complement, above);
        let unsigned = self.plain(Binary::And, a, mask);
        if op == Binary::Wrap {
            return unsigned;
        }
        let minus_sign = self.with(Binary::Shr, above, 1);
        let moved = self.plain(Binary::Sub, unsigned, minus_sign);
        let moved = self.plain(Binary::And, moved, mask);
        self.push(
            Source::Binary(Binary::Add, moved, minus_sign),
            Range::binary(op, &self.range(a), &self.range(width)),
            &[moved],
        )
    }

    /// Lane `index` of `string`, where the index is not negative.
    pub(super) fn lane(&mut self, string: Number, width: u32, index: Number) -> Number {
        // Every lane from this one on is only sign.
        let last = self.range(string).width().div_ceil(width);
        let most = self.range(index).bounds().map_or(I256::MAX, |(_, high)| high);
        let count = most.clamp(I256::ZERO, last.into()).as_u32() + 1;
        if count == 1 || self.as_constant(index).is_some() {
            return self.slice(string, (count - 1) * width, width);
        }
        let last = self.constant(count - 1);
        let is_beyond = self.plain(Binary::Less, last, index);
        let index = self.choose(is_beyond, last, index);
        self.push(Source::Pick { string, width, index, count }, Range::unsigned(width), &[string, index])
    }
}
