//! The words whose length depends on their operands: REX, VEX, and ModRM with its address forms.
//!
//! Each reader takes what the writer above it may have written. The decoder then writes it again, to be sure.

use crate::forms::{ABSENT, Extended, Index, POINTER, Values, at};

/// In place of a base, a SIB byte follows; in place of an index, there is none.
const ESCAPE: u8 = 0b100;
/// In place of a base with the mode 0, there are only 32 bits of displacement.
const NO_BASE: u8 = 0b101;

#[inline]
fn extension_bits(extended: Extended, values: &Values) -> u8 {
    let [r, x, b] = extended.map(|operand| (values[at(operand)] >> 3 & 1) as u8);
    r << 2 | x << 1 | b
}

fn spread(bits: u8, extended: Extended, values: &mut Values) {
    for (operand, shift) in extended.into_iter().zip([2, 1, 0]) {
        values[at(operand)] |= i64::from(bits >> shift & 1) << 3;
    }
}

#[inline]
pub(super) fn write_rex(w: u64, extended: Extended, mut bytes: u16, values: &Values, out: &mut Vec<u8>) {
    let bits = (w as u8) << 3 | extension_bits(extended, values);
    // Without a prefix, the numbers 4 to 7 name the second bytes of other registers.
    while bytes != 0 && values[at(bytes.trailing_zeros() as u8)] < 4 {
        bytes &= bytes - 1;
    }
    if bits != 0 || bytes != 0 {
        out.push(0x40 | bits);
    }
}

pub(super) fn read_rex(extended: Extended, values: &mut Values, bytes: &mut &[u8]) {
    if let [prefix @ 0x40..=0x4f, rest @ ..] = *bytes {
        spread(*prefix, extended, values);
        *bytes = rest;
    }
}

#[inline]
pub(super) fn write_vex(
    constant: u64,
    extended: Extended,
    register: Index,
    values: &Values,
    out: &mut Vec<u8>,
) {
    let first = constant as u8 | !extension_bits(extended, values) << 5;
    let second = (constant >> 8) as u8 | (!values[at(register)] as u8 & 15) << 3;
    // The short form implies the first map, and neither X, B nor W.
    if first & 0x7f == 0x61 && second < 0x80 {
        out.extend_from_slice(&[0xc5, first & 0x80 | second]);
    } else {
        out.extend_from_slice(&[0xc4, first, second]);
    }
}

pub(super) fn read_vex(
    extended: Extended,
    register: Index,
    values: &mut Values,
    bytes: &mut &[u8],
) -> Option<()> {
    let (first, second) = match [*bytes.split_off_first()?, *bytes.split_off_first()?] {
        [0xc5, both] => (both | 0x60, both),
        [0xc4, first] => (first, *bytes.split_off_first()?),
        _ => return None,
    };
    spread(!first >> 5, extended, values);
    values[at(register)] |= i64::from(!second >> 3 & 15);
    Some(())
}

/// With `is_symbolic` the displacement has four bytes, whatever it is.
#[inline]
pub(super) fn write_address(
    register: u8,
    parts: [i64; 4],
    is_symbolic: bool,
    out: &mut Vec<u8>,
) -> Option<()> {
    let [base, index, shift, displacement] = parts;
    let byte = |high: u8, middle: u8, low: u8| high << 6 | (middle & 7) << 3 | low & 7;
    let scaled =
        |base| if index == ABSENT { byte(0, ESCAPE, base) } else { byte(shift as u8, index as u8, base) };
    let size = match base {
        POINTER if index != ABSENT => return None,
        POINTER => {
            out.push(byte(0, register, NO_BASE));
            4
        }
        ABSENT => {
            out.extend_from_slice(&[byte(0, register, ESCAPE), scaled(NO_BASE)]);
            4
        }
        _ => {
            let base = base as u8 & 7;
            let (mode, size) = match displacement {
                _ if is_symbolic => (2, 4),
                0 if base != NO_BASE => (0, 0),
                -128..=127 => (1, 1),
                _ => (2, 4),
            };
            if index == ABSENT && base != ESCAPE {
                out.push(byte(mode, register, base));
            } else {
                out.extend_from_slice(&[byte(mode, register, ESCAPE), scaled(base)]);
            }
            size
        }
    };
    let end = out.len() + size;
    out.extend_from_slice(&(displacement as i32).to_le_bytes());
    out.truncate(end);
    Some(())
}

pub(super) fn read_address(
    register: Index,
    parts: [Index; 4],
    values: &mut Values,
    bytes: &mut &[u8],
) -> Option<()> {
    let [base, index, shift, displacement] = parts.map(at);
    let mut fields = || bytes.split_off_first().map(|byte| (byte >> 6, byte >> 3 & 7, byte & 7));
    let (mode, number, first) = fields()?;
    let (scale, indexed, based) = if first == ESCAPE { fields()? } else { (0, ESCAPE, first) };
    values[at(register)] |= i64::from(number);
    values[shift] = scale.into();
    values[index] |= i64::from(indexed);
    if values[index] == ESCAPE.into() {
        values[index] = ABSENT;
    }
    let has_base = mode != 0 || based != NO_BASE;
    values[base] = match first {
        _ if has_base => values[base] | i64::from(based),
        ESCAPE => ABSENT,
        _ => POINTER,
    };
    values[displacement] = match mode {
        0 if has_base => 0,
        1 => bytes.split_off_first()?.cast_signed().into(),
        0 | 2 => i32::from_le_bytes(bytes.split_off(..4)?.try_into().ok()?).into(),
        _ => return None,
    };
    Some(())
}
