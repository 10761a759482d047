//! What compiled expressions call. A width is at most 128, and at least 1 but for [`wrap`].

pub use ethnum::I256;
use patsel_core::low_bits;

/// The low `width` bits, unsigned.
#[inline]
pub fn wrap(value: u128, width: u32) -> u128 {
    value & low_bits(width)
}

/// The low `width` bits, signed.
#[inline]
pub fn signed(value: u128, width: u32) -> i128 {
    let sign = low_bits(width) ^ low_bits(width) >> 1;
    (wrap(value, width) ^ sign).wrapping_sub(sign) as i128
}

/// The zeros at the bottom of the low `width` bits.
#[inline]
pub fn trailing_zeros(value: u128, width: u32) -> u128 {
    value.trailing_zeros().min(width).into()
}

/// The zeros at the top of the low `width` bits.
#[inline]
pub fn leading_zeros(value: u128, width: u32) -> u128 {
    (value << (128 - width)).leading_zeros().min(width).into()
}

/// The low `width` bits, in the opposite order.
#[inline]
pub fn reverse_bits(value: u128, width: u32) -> u128 {
    value.reverse_bits() >> (128 - width)
}

/// The bytes of the low `width` bits in the opposite order, if those are whole bytes.
#[inline]
pub fn swap_bytes(value: u128, width: u32) -> Option<u128> {
    width.is_multiple_of(8).then(|| value.swap_bytes() >> (128 - width))
}

/// `value << amount`, if it fits.
#[inline]
pub fn checked_shl(value: I256, amount: u32) -> Option<I256> {
    Some(value << amount).filter(|shifted| shifted >> amount == value)
}
