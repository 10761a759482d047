//! What each operation gives on known operands.

use ethnum::{I256, U256};

use super::Op;

/// An IEEE 754 operation on bit patterns. It rounds to nearest, and any NaN result is the canonical one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum FloatOp {
    /// `a + b`
    Add,
    /// `a - b`
    Sub,
    /// `a * b`
    Mul,
    /// `a / b`
    Div,
    /// C's `fmod`.
    Rem,
    /// The square root.
    Sqrt,
    /// `a * b + c`, rounded once.
    Fma,
    /// To another width.
    Convert,
    /// From a signed integer.
    FromInt,
    /// To a signed integer, toward zero.
    ToInt,
}

impl FloatOp {
    /// The width of the integers that floats are converted from and to. It holds 2^129 and its negative.
    pub(crate) const INT_WIDTH: u32 = 131;
}

/// The number whose low `width` bits are set.
pub fn mask(width: u32) -> U256 {
    match width {
        0 => U256::ZERO,
        1..=128 => U256::from_words(0, u128::MAX >> (128 - width)),
        129..=255 => U256::from_words(u128::MAX >> (256 - width), u128::MAX),
        _ => U256::MAX,
    }
}

pub fn is_computable(op: Op, width: u32, operand_width: u32) -> bool {
    match op {
        Op::Float(FloatOp::FromInt) => matches!(width, 32 | 64),
        Op::Float(FloatOp::ToInt) => matches!(operand_width, 32 | 64),
        Op::Float(_) => matches!((width, operand_width), (32 | 64, 32 | 64)),
        Op::Constant(_) | Op::Variable | Op::Byte => false,
        _ => true,
    }
}

/// Defines the integer operations over one size of machine integer. Bits above the width are left dirty.
/// `n` is the width of the first operand.
macro_rules! integer_operations {
    ($name:ident, $unsigned:ty, $signed:ty, $number:expr, $to_signed:expr, $to_unsigned:expr, $to_u32:expr) => {
        pub fn $name(op: Op, width: u32, n: u32, a: $unsigned, b: $unsigned, c: $unsigned) -> $unsigned {
            let spare = <$unsigned>::BITS - n;
            let signed = |value: $unsigned| -> $signed { $to_signed(value << spare) >> spare };
            match op {
                Op::Not => !a,
                Op::And => a & b,
                Op::Or => a | b,
                Op::Xor => a ^ b,
                Op::Add => a.wrapping_add(b),
                Op::Sub => a.wrapping_sub(b),
                Op::Mul => a.wrapping_mul(b),
                Op::UDiv if b == 0 => <$unsigned>::MAX,
                Op::SDiv if b == 0 && signed(a) < 0 => $number(1),
                Op::SDiv if b == 0 => <$unsigned>::MAX,
                Op::URem | Op::SRem if b == 0 => a,
                Op::UDiv => a / b,
                Op::URem => a % b,
                Op::SDiv => $to_unsigned(signed(a).wrapping_div(signed(b))),
                Op::SRem => $to_unsigned(signed(a).wrapping_rem(signed(b))),
                Op::Shl | Op::LShr if b >= n as u128 => $number(0),
                Op::AShr if b >= n as u128 => $to_unsigned(signed(a) >> (n - 1)),
                Op::Shl => a << $to_u32(b),
                Op::LShr => a >> $to_u32(b),
                Op::AShr => $to_unsigned(signed(a) >> $to_u32(b)),
                Op::Eq => $number((a == b) as u32),
                Op::Ult => $number((a < b) as u32),
                Op::Slt => $number((signed(a) < signed(b)) as u32),
                Op::Ite if a == 0 => c,
                Op::Ite => b,
                Op::Extract(low) => a >> low,
                Op::Concat => a << (width - n) | b,
                Op::SignExtend => $to_unsigned(signed(a)),
                Op::Popcount => $number(a.count_ones()),
                Op::LeadingZeros => $number(a.leading_zeros() - spare),
                Op::TrailingZeros => $number(a.trailing_zeros().min(n)),
                Op::Reverse => a.reverse_bits() >> spare,
                Op::Constant(_) | Op::Variable | Op::Byte | Op::Float(_) => {
                    unreachable!("not an integer operation")
                }
            }
        }
    };
}

integer_operations!(narrow, u128, i128, |n: u32| n as u128, u128::cast_signed, i128::cast_unsigned, |n| n
    as u32);
integer_operations!(integer, U256, I256, |n: u32| U256::from(n), U256::as_i256, I256::as_u256, U256::as_u32);

/// Any operation that [`is_computable`].
pub fn wide(op: Op, width: u32, operand_width: u32, operands @ [a, b, c]: [U256; 3]) -> U256 {
    let result = match op {
        Op::Float(op) => float(op, width, operand_width, operands),
        _ => integer(op, width, operand_width, a, b, c),
    };
    result & mask(width)
}

fn float(op: FloatOp, width: u32, operand_width: u32, operands: [U256; 3]) -> U256 {
    let [a, b, c] = operands.map(|bits| match operand_width {
        32 => f64::from(f32::from_bits(bits.as_u32())),
        _ => f64::from_bits(bits.as_u64()),
    });
    // A double has over twice a single's precision, so rounding again is harmless but for `fma` and integers.
    let result = match op {
        FloatOp::Add => a + b,
        FloatOp::Sub => a - b,
        FloatOp::Mul => a * b,
        FloatOp::Div => a / b,
        FloatOp::Rem => a % b,
        FloatOp::Sqrt => a.sqrt(),
        FloatOp::Fma if width == 32 => (a as f32).mul_add(b as f32, c as f32).into(),
        FloatOp::Fma => a.mul_add(b, c),
        FloatOp::Convert => a,
        FloatOp::FromInt => {
            from_int(operands[0].as_i256() << (256 - operand_width) >> (256 - operand_width), width)
        }
        FloatOp::ToInt => return to_int(a).as_u256(),
    };
    match (width, result.is_nan()) {
        (32, true) => U256::new(0x7fc0_0000),
        (32, false) => (result as f32).to_bits().into(),
        (_, true) => U256::new(0x7ff8 << 48),
        (_, false) => result.to_bits().into(),
    }
}

fn from_int(value: I256, width: u32) -> f64 {
    // Bits dropped to fit a `u128` stick to the lowest one kept, far below where the rounding happens.
    let magnitude = value.unsigned_abs();
    let dropped = 128u32.saturating_sub(magnitude.leading_zeros());
    let kept = (magnitude >> dropped).as_u128() | u128::from(magnitude & mask(dropped) != 0);
    let rounded = if width == 32 { f64::from(kept as f32) } else { kept as f64 } * (1u128 << dropped) as f64;
    if value < 0 { -rounded } else { rounded }
}

fn to_int(value: f64) -> I256 {
    let magnitude = match value.abs() {
        large if large >= 4.0 * i128::MAX as f64 => I256::ONE << 129,
        large if large >= i128::MAX as f64 => I256::from((large / 4.0) as u128) << 2,
        small => I256::from(small as u128),
    };
    if value < 0.0 { -magnitude } else { magnitude }
}
