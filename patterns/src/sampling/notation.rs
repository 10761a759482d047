//! How a counterexample writes its numbers.

use patsel_core::{Cond, Type};

use crate::obligations::Notation;

pub fn write(bits: u128, width: u32, notation: Notation) -> String {
    let signed = (bits << (128 - width)) as i128 >> (128 - width);
    let hex = format!("{bits:#0digits$x}", digits = 2 + width.div_ceil(4) as usize);
    match notation {
        Notation::Value(Type::F32) => format!("{:?} ({hex})", f32::from_bits(bits as u32)),
        Notation::Value(Type::F64) => format!("{:?} ({hex})", f64::from_bits(bits as u64)),
        Notation::Value(ty) if ty.is_float() => hex,
        Notation::Value(_) if bits < 10 => bits.to_string(),
        Notation::Value(_) => format!("{signed} ({hex})"),
        Notation::Count => bits.to_string(),
        Notation::Hex => hex,
        Notation::Signed => signed.to_string(),
        Notation::Words(no, yes) => if bits == 0 { no } else { yes }.to_owned(),
        Notation::Condition => Cond::from_bits(bits as u8).name().to_owned(),
    }
}
