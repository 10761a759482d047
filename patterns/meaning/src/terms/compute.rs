//! What each operation gives on known operands.

use ethnum::{I256, U256};

use super::{Op, float};

/// The number whose low `width` bits are set.
pub fn mask(width: u32) -> U256 {
    match width {
        0 => U256::ZERO,
        1..=128 => U256::from_words(0, u128::MAX >> (128 - width)),
        129..=255 => U256::from_words(u128::MAX >> (256 - width), u128::MAX),
        _ => U256::MAX,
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

/// Any operation that has operands, but a load.
pub fn wide(op: Op, width: u32, operand_width: u32, operands @ [a, b, c]: [U256; 3]) -> U256 {
    let result = match op {
        Op::Float(op) => float::compute(op, width, operand_width, operands),
        _ => integer(op, width, operand_width, a, b, c),
    };
    result & mask(width)
}
