//! Between wide integers and vectors or floats.

use super::limbs::{LIMB, Limbs, TWO_LIMBS};
use super::{limb_count, width};
use crate::context::editor::{Editor, Values};
use crate::context::parts;
use patsel_core::{Cond, Op, Type};
use patsel_ir::{Result, Value};
use patsel_rewrite::Operation;

/// The vector of `width` bits whose lanes are the widest that never straddle two limbs.
fn in_lanes(width: u32) -> Type {
    let lane = LIMB.width().min(1 << width.trailing_zeros());
    Type::int(lane).with_lanes(width / lane)
}

pub(super) fn to_vector(e: &mut Editor, integer: Value, ty: Type) -> Value {
    let (limbs, plain) =
        (Limbs::of(e, integer, Op::ZEXT, limb_count(e, e.ir.ty(integer))), in_lanes(ty.size()));
    let lane = |low: u32| {
        let moved = e.apply(Op::LSHR, limbs.0[(low / LIMB.width()) as usize], low % LIMB.width());
        e.resize(moved, plain.lane(), Op::ZEXT)
    };
    let lanes: Values = (0..ty.size()).step_by(plain.width() as usize).map(lane).collect();
    let vector = parts::of_lanes(e, plain, &lanes);
    e.bitcast(vector, ty)
}

pub(super) fn from_vector(e: &mut Editor, vector: Value, ty: Type) -> Value {
    let plain = in_lanes(width(e, ty));
    let (vector, mut limbs) =
        (e.bitcast(vector, plain), Values::from_elem(e.constant(LIMB, 0), limb_count(e, ty)));
    for index in 0..plain.lanes() {
        let (low, lane) = (index * plain.width(), e.lane(vector, index));
        let (limb, lane) = (&mut limbs[(low / LIMB.width()) as usize], e.resize(lane, LIMB, Op::ZEXT));
        let moved = e.apply(Op::SHL, lane, low % LIMB.width());
        *limb = e.binary(Op::OR, *limb, moved);
    }
    Limbs(limbs).into_value(e, ty)
}

/// The bits in the fraction of an IEEE float, and the bias of its exponent.
fn fraction_and_bias(float: Type) -> (u32, u32) {
    let fraction = match float {
        Type::F32 => f32::MANTISSA_DIGITS - 1,
        Type::F64 => f64::MANTISSA_DIGITS - 1,
        _ => 112,
    };
    (fraction, (1 << (float.width() - fraction - 2)) - 1)
}

/// Converts the highest two limbs' worth of bits, the last of which stands for all below it, and scales that.
pub(super) fn to_float(e: &mut Editor, integer: Value, extend: Op, ty: Type) -> Result<Value> {
    if ty == Type::F80 {
        return Err(e.unsupported("converting an integer of more than 128 bits to x86_fp80"));
    }
    if ty == Type::F16 {
        // Every integer that a half comes near is a float.
        return to_float(e, integer, extend, Type::F32).map(|single| e.build(Op::FPTRUNC, ty, &[single]));
    }
    let number = Limbs::of(e, integer, extend, limb_count(e, e.ir.ty(integer)));
    let (size, sign) =
        if extend == Op::SEXT { number.size_and_sign(e) } else { (number, e.constant(LIMB, 0)) };
    let used = size.used_bits(e);
    let excess = e.apply(Op::USUB_SAT, used, TWO_LIMBS.width());
    let (mut top, zeros) = (size.shift(e, Op::LSHR, excess), size.trailing_zeros(e, excess));
    let is_inexact = e.insert(Operation::new(Op::ICMP, Type::I1).with_cond(Cond::ULT), &[zeros, excess]);
    let sticky = e.build(Op::ZEXT, LIMB, &[is_inexact]);
    top.0[0] = e.binary(Op::OR, top.0[0], sticky);
    let top = top.into_value(e, TWO_LIMBS);
    let unscaled = e.build(Op::UITOFP, ty, &[top]);

    // The scale is a power of two, or infinity, with the number's sign.
    let ((fraction, bias), bits) = (fraction_and_bias(ty), Type::int(ty.width()));
    let exponent = e.apply(Op::ADD, excess, bias);
    let (exponent, sign) = (e.apply(Op::UMIN, exponent, 2 * bias + 1), e.apply(Op::AND, sign, 2 * bias + 2));
    let head = e.binary(Op::OR, exponent, sign);
    let head = e.resize(head, bits, Op::ZEXT);
    let scale = e.apply(Op::SHL, head, fraction);
    let scale = e.bitcast(scale, ty);
    Ok(e.binary(Op::FMUL, unscaled, scale))
}

/// Shifts the significand into place. A float that does not fit gives poison, so signed and unsigned are one.
pub(super) fn from_float(e: &mut Editor, float: Value, ty: Type) -> Value {
    let float = match e.ir.ty(float) {
        Type::F16 => e.build(Op::FPEXT, Type::F32, &[float]),
        Type::F80 => e.build(Op::FPEXT, Type::F128, &[float]),
        _ => float,
    };
    let ((fraction, bias), bits) = (fraction_and_bias(e.ir.ty(float)), e.bits_of(float));
    let head = e.apply(Op::ASHR, bits, fraction);
    let head = e.resize(head, LIMB, Op::SEXT);
    let (sign, biased) = (e.apply(Op::ASHR, head, LIMB.width() - 1), e.apply(Op::AND, head, 2 * bias + 1));
    let exponent = e.apply(Op::SUB, biased, bias);
    let digits = e.apply(Op::AND, bits, (1i128 << fraction) - 1);
    let digits = e.apply(Op::OR, digits, 1i128 << fraction);

    let (count, point, zero) = (limb_count(e, ty) + 2, e.constant(LIMB, fraction), e.constant(LIMB, 0));
    let size = Limbs::of(e, digits, Op::ZEXT, count).shift(e, Op::SHL, exponent).shift(e, Op::LSHR, point);
    let (is_whole, zero) = (e.compare(Cond::SGE, exponent, 0), Limbs::of(e, zero, Op::ZEXT, count));
    size.select(e, is_whole, &zero).with_sign(e, sign).into_value(e, ty)
}
