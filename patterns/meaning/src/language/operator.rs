//! The operators, and what each gives on known integers. A condition is 0 or 1 here.

use ethnum::I256;

use crate::mask;

/// The largest amount for `<<`, and the largest width for `wrap` and its kin.
pub const MAX_SHIFT: u32 = 128;

/// An operation on one value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    /// `!` on a condition.
    Not,
    /// `!` on an integer.
    Complement,
    /// `int`: a condition as 0 or 1.
    ToInt,
    /// `abs`
    Abs,
    /// `is_power_of_two`
    IsPowerOfTwo,
    /// `log2`, rounded down.
    Log2,
    /// `popcount`
    Popcount,
}

/// An operation on two values. From `Wrap` on, the second is a width, and the first is cut to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    /// `+`
    Add,
    /// `-`
    Sub,
    /// `*`
    Mul,
    /// `/`, toward zero.
    Div,
    /// `%`, with the sign of the dividend.
    Rem,
    /// `&`, on integers or conditions.
    And,
    /// `|`, on integers or conditions.
    Or,
    /// `^`, on integers or conditions.
    Xor,
    /// `<<`
    Shl,
    /// `>>`, rounded down.
    Shr,
    /// `==`, on integers or conditions.
    Equal,
    /// `<`
    Less,
    /// `min`
    Min,
    /// `max`
    Max,
    /// `wrap`
    Wrap,
    /// `signed`
    Signed,
    /// `trailing_zeros`
    TrailingZeros,
    /// `leading_zeros`
    LeadingZeros,
    /// `reverse_bits`
    ReverseBits,
    /// `swap_bytes`
    SwapBytes,
}

/// Why direct evaluation gives nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    /// The expression has no value, so its rule does not match.
    NoValue,
    /// It may have one, but that depends on an unknown input, on memory or floats, or on over 256 bits.
    Unknown,
}

fn require(condition: bool) -> Result<(), Failure> {
    if condition { Ok(()) } else { Err(Failure::NoValue) }
}

impl Unary {
    /// Whether the result is a condition.
    pub fn is_test(self) -> bool {
        matches!(self, Unary::Not | Unary::IsPowerOfTwo)
    }

    /// The result for a known operand.
    pub fn apply(self, a: I256) -> Result<I256, Failure> {
        match self {
            Unary::Not => Ok(I256::from(a == 0)),
            Unary::Complement => Ok(!a),
            Unary::ToInt => Ok(a),
            Unary::Abs => a.checked_abs().ok_or(Failure::Unknown),
            Unary::IsPowerOfTwo => Ok(I256::from(a > 0 && a.count_ones() == 1)),
            Unary::Log2 => require(a > 0).map(|()| I256::from(255 - a.leading_zeros())),
            Unary::Popcount => require(a >= 0).map(|()| I256::from(a.count_ones())),
        }
    }
}

impl Binary {
    /// Whether the result is a condition whatever the operands are.
    pub fn is_test(self) -> bool {
        matches!(self, Binary::Equal | Binary::Less)
    }

    /// The least and greatest second operand that give a value, for operators that limit it so.
    pub fn limits(self) -> Option<(I256, I256)> {
        use Binary::{LeadingZeros, ReverseBits, Shl, Shr, Signed, SwapBytes, TrailingZeros, Wrap};
        match self {
            Shr => Some((I256::ZERO, I256::MAX)),
            Shl | Wrap => Some((I256::ZERO, MAX_SHIFT.into())),
            Signed | TrailingZeros | LeadingZeros | ReverseBits | SwapBytes => {
                Some((I256::ONE, MAX_SHIFT.into()))
            }
            _ => None,
        }
    }

    /// The result for known operands.
    pub fn apply(self, a: I256, b: I256) -> Result<I256, Failure> {
        if let Some((least, greatest)) = self.limits() {
            require(least <= b && b <= greatest)?;
        }
        let n = b.as_u32();
        let cut = || a.as_u128() & mask(n).as_u128();
        let result = match self {
            Binary::Add => a.checked_add(b),
            Binary::Sub => a.checked_sub(b),
            Binary::Mul => multiply(a, b),
            Binary::Div => require(b != 0).map(|()| a.checked_div(b))?,
            Binary::Rem => require(b != 0).map(|()| a.checked_rem(b))?,
            Binary::And => Some(a & b),
            Binary::Or => Some(a | b),
            Binary::Xor => Some(a ^ b),
            Binary::Shl => Some(a << n).filter(|shifted| shifted >> n == a),
            Binary::Shr => Some(a >> if b > 255 { 255 } else { n }),
            Binary::Equal => Some((a == b).into()),
            Binary::Less => Some((a < b).into()),
            Binary::Min => Some(a.min(b)),
            Binary::Max => Some(a.max(b)),
            Binary::Wrap => Some(cut().into()),
            Binary::Signed => Some(a << (256 - n) >> (256 - n)),
            Binary::TrailingZeros => Some(cut().trailing_zeros().min(n).into()),
            Binary::LeadingZeros => Some((cut().leading_zeros() - (128 - n)).into()),
            Binary::ReverseBits => Some((cut().reverse_bits() >> (128 - n)).into()),
            Binary::SwapBytes => {
                require(n.is_multiple_of(8)).map(|()| Some((cut().swap_bytes() >> (128 - n)).into()))?
            }
        };
        result.ok_or(Failure::Unknown)
    }
}

/// `checked_mul`, less the division with which it finds overflow where there plainly is none.
pub(crate) fn multiply(a: I256, b: I256) -> Option<I256> {
    let is_small = |value: I256| value.as_i128().unsigned_abs() >> 126 == 0 && value == value.as_i128();
    if is_small(a) && is_small(b) { Some(a.wrapping_mul(b)) } else { a.checked_mul(b) }
}
