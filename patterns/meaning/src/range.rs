//! Interval analysis, from which both terms and generated Rust take their widths.

use ethnum::I256;

use crate::{Binary, MAX_SHIFT, Unary};

/// Bounds on an integer. Past 255 bits only a sign and a size are kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    low: I256,
    high: I256,
    /// The value is in `-2^bits..2^bits`.
    bits: u32,
}

/// The largest size whose bounds fit an `I256`.
const EXACT: u32 = 255;

fn magnitude(value: I256) -> u32 {
    let (high, low) = value.into_words();
    let (high, low) = if high < 0 { (!high, !low) } else { (high, low) };
    if high == 0 { 128 - low.leading_zeros() } else { 256 - high.leading_zeros() }
}

impl Range {
    /// A condition.
    pub const BOOL: Range = Range { low: I256::ZERO, high: I256::ONE, bits: 1 };

    /// From `low` to `high`, both included.
    pub fn new(low: I256, high: I256) -> Range {
        Range { low, high, bits: magnitude(low).max(magnitude(high)) }
    }

    /// Just `value`.
    pub fn point(value: I256) -> Range {
        Range { low: value, high: value, bits: magnitude(value) }
    }

    /// All that `width` bits hold, unsigned.
    pub fn unsigned(width: u32) -> Range {
        Range::sized(width, false)
    }

    /// All that `width` bits hold, signed.
    pub fn signed(width: u32) -> Range {
        Range::sized(width - 1, true)
    }

    fn sized(bits: u32, may_be_negative: bool) -> Range {
        let high = I256::MAX >> EXACT.saturating_sub(bits);
        Range { low: if may_be_negative { !high } else { I256::ZERO }, high, bits: bits.min(1 << 24) }
    }

    /// The least and greatest value, if they fit 256 bits.
    pub fn bounds(&self) -> Option<(I256, I256)> {
        if self.bits <= EXACT { Some((self.low, self.high)) } else { None }
    }

    /// The only value, if there is one.
    pub fn as_point(&self) -> Option<I256> {
        if self.low.into_words() == self.high.into_words() { Some(self.low) } else { None }
    }

    /// Whether a value may be below zero.
    pub fn may_be_negative(&self) -> bool {
        self.low.is_negative()
    }

    /// The fewest bits that hold every value: signed if one may be negative, else unsigned.
    pub fn width(&self) -> u32 {
        if self.may_be_negative() || self.bits == 0 { self.bits + 1 } else { self.bits }
    }

    /// Whether every value of `other` is in here.
    pub fn contains(&self, other: &Range) -> bool {
        self.bits >= other.bits && self.low <= other.low && other.high <= self.high
    }

    /// The least range that holds both.
    pub fn union(&self, other: &Range) -> Range {
        Range {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
            bits: self.bits.max(other.bits),
        }
    }

    /// The values in both, if there are any.
    pub fn intersect(&self, other: &Range) -> Option<Range> {
        let (low, high) = (self.low.max(other.low), self.high.min(other.high));
        let bits = self.bits.min(other.bits);
        (low <= high).then(|| if bits <= EXACT { Range::new(low, high) } else { Range { low, high, bits } })
    }

    /// What is left of two ranges where `a op b`, an `Equal` or a `Less`, is known to be `outcome`.
    pub fn assuming(op: Binary, outcome: bool, a: Range, b: Range) -> Option<(Range, Range)> {
        if a.bits.max(b.bits) >= EXACT {
            return None;
        }
        let between = |low: I256, high: I256| (low <= high).then(|| Range::new(low, high));
        let without = |range: Range, other: Range| match other.as_point() {
            Some(point) => between(
                range.low + I256::from(point == range.low),
                range.high - I256::from(point == range.high),
            ),
            None => Some(range),
        };
        match (op, outcome) {
            (Binary::Less, true) => {
                between(a.low, a.high.min(b.high - 1)).zip(between(b.low.max(a.low + 1), b.high))
            }
            (Binary::Less, false) => {
                between(a.low.max(b.low), a.high).zip(between(b.low, b.high.min(a.high)))
            }
            (Binary::Equal, true) => a.intersect(&b).map(|both| (both, both)),
            (Binary::Equal, false) => without(a, b).zip(without(b, a)),
            _ => None,
        }
    }

    /// The results of `op`, where it has a value.
    pub fn unary(op: Unary, a: &Range) -> Range {
        match op {
            Unary::Not => Range::new(1 - a.high, 1 - a.low),
            Unary::ToInt => *a,
            Unary::IsPowerOfTwo => Range::BOOL,
            Unary::Complement if a.bits > EXACT => Range::sized(a.bits, true),
            Unary::Complement => Range { low: !a.high, high: !a.low, bits: a.bits },
            Unary::Abs if a.bits >= EXACT => Range::unsigned(a.width()),
            Unary::Abs => Range::new(I256::ZERO, a.farthest()),
            Unary::Log2 => Range::new(I256::ZERO, a.bits.saturating_sub(1).into()),
            Unary::Popcount => Range::new(I256::ZERO, a.bits.into()),
        }
    }

    /// The results of `op`, where it has a value.
    pub fn binary(op: Binary, a: &Range, b: &Range) -> Range {
        let (a_signed, b_signed) = (a.may_be_negative(), b.may_be_negative());
        let (signed, bits) = (a_signed || b_signed, a.bits.max(b.bits));
        let shift = |amount: I256, limit: u32| amount.clamp(I256::ZERO, limit.into()).as_u32();
        match op {
            Binary::Add if bits >= EXACT => Range::sized(bits + 1, signed),
            Binary::Add => Range::new(a.low + b.low, a.high + b.high),
            Binary::Sub if bits >= EXACT => Range::sized(bits + 1, true),
            Binary::Sub => Range::new(a.low - b.high, a.high - b.low),
            Binary::Mul if a.bits + b.bits >= EXACT => {
                Range::sized(a.bits + b.bits + u32::from(a_signed && b_signed), signed)
            }
            Binary::Mul if !signed => Range::new(a.low.wrapping_mul(b.low), a.high.wrapping_mul(b.high)),
            Binary::Mul => a.corners(b.low, b.high, I256::wrapping_mul),
            Binary::Div if a.bits >= EXACT => Range::sized(a.bits + u32::from(a_signed && b_signed), signed),
            Binary::Div if b.low > 0 => {
                a.corners(b.low, b.high, |a, b| a / b).union(&Range::point(I256::ZERO))
            }
            Binary::Div if !b_signed => a.union(&Range::point(I256::ZERO)),
            Binary::Div => Range::new(-a.farthest(), a.farthest()),
            Binary::Rem if b.bits >= EXACT => a.union(&Range::point(I256::ZERO)),
            Binary::Rem => {
                let limit = (b.farthest() - 1).max(I256::ZERO);
                Range::new(a.low.clamp(-limit, I256::ZERO), a.high.clamp(I256::ZERO, limit))
            }
            Binary::And if !a_signed && (b_signed || (a.bits, a.high) <= (b.bits, b.high)) => {
                Range { low: I256::ZERO, ..*a }
            }
            Binary::And if !b_signed => Range { low: I256::ZERO, ..*b },
            Binary::And | Binary::Or | Binary::Xor => Range::sized(bits, signed),
            Binary::Shl => match (shift(b.low, MAX_SHIFT), shift(b.high, MAX_SHIFT)) {
                (_, most) if a.bits + most > EXACT => Range::sized(a.bits + most, a_signed),
                (least, most) => a.corners(least, most, |a, b| a << b),
            },
            Binary::Shr if a.bits > EXACT => Range::sized(a.bits - shift(b.low, a.bits), a_signed),
            Binary::Shr => a.corners(shift(b.low, EXACT), shift(b.high, EXACT), |a, b| a >> b),
            Binary::Equal if a.high < b.low || b.high < a.low => Range::point(I256::ZERO),
            Binary::Less if bits <= EXACT && a.high < b.low => Range::point(I256::ONE),
            Binary::Less if b.bits <= EXACT && !a_signed && b.high <= 0 => Range::point(I256::ZERO),
            Binary::Less if bits <= EXACT && a.low >= b.high => Range::point(I256::ZERO),
            Binary::Equal | Binary::Less => Range::BOOL,
            Binary::Min | Binary::Max if bits > EXACT => a.union(b),
            Binary::Min => Range::new(a.low.min(b.low), a.high.min(b.high)),
            Binary::Max => Range::new(a.low.max(b.low), a.high.max(b.high)),
            Binary::Wrap if !a_signed && a.bits <= shift(b.high, MAX_SHIFT) => {
                Range { low: I256::ZERO, ..*a }
            }
            Binary::Wrap | Binary::ReverseBits | Binary::SwapBytes => {
                Range::unsigned(shift(b.high, MAX_SHIFT))
            }
            Binary::Signed => Range::signed(shift(b.high, MAX_SHIFT).max(1).min(a.bits + 1)),
            Binary::TrailingZeros | Binary::LeadingZeros => {
                Range::new(I256::ZERO, shift(b.high, MAX_SHIFT).into())
            }
        }
    }

    fn farthest(&self) -> I256 {
        self.high.max(-self.low)
    }

    /// The range of a function that is monotonic in each argument.
    fn corners<T: Copy>(&self, least: T, most: T, function: fn(I256, T) -> I256) -> Range {
        let [a, b] = [function(self.low, least), function(self.low, most)];
        let [c, d] = [function(self.high, least), function(self.high, most)];
        Range::new(a.min(b).min(c).min(d), a.max(b).max(c).max(d))
    }
}
