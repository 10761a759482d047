//! Vectors of truth values that registers hold. In memory and in a `bitcast` they have a bit for each lane.

use crate::context::editor::Editor;
use patsel_core::{Op, Type};
use patsel_ir::Value;

/// The legaliser casts between a mask and its bits only in whole bytes.
const LEAST_LANES: u32 = 8;

/// Leaves no access to such a mask, and no cast of a short one.
pub(super) fn through_integers(e: &mut Editor) {
    if !e.ir.types_of_values().any(|ty| is_held(e, ty)) {
        return;
    }
    for value in e.ir.instructions_of([Op::LOAD, Op::STORE, Op::BITCAST]) {
        let (op, ty, first) = (e.ir.op(value), e.ir.ty(value), e.ir.operand(value, 0));
        let is_short = |ty: Type| is_held(e, ty) && ty.lanes() < LEAST_LANES;
        let needs_bits = is_short(ty) || is_short(e.ir.ty(first));
        e.cursor = value;
        match op {
            Op::STORE if is_held(e, e.ir.ty(first)) => {
                let bits = to_bits(e, first);
                e.ir.set_operand(value, 0, bits);
            }
            Op::LOAD if is_held(e, ty) => {
                let bits = e.load(Type::int(ty.size()), first, 0, e.ir.access(value));
                let mask = from_bits(e, bits, ty);
                e.ir.replace(value, mask);
            }
            Op::BITCAST if needs_bits => {
                let bits = to_bits(e, first);
                let cast = from_bits(e, bits, ty);
                e.ir.replace(value, cast);
            }
            _ => {}
        }
    }
}

/// Whether `ty` is a mask that registers hold, and that an integer has room for.
fn is_held(e: &Editor, ty: Type) -> bool {
    ty.is_vector()
        && ty.width() == 1
        && ty.lanes() <= Type::MAX_WIDTH
        && e.subtarget.held_fraction(ty).is_some()
}

fn to_bits(e: &mut Editor, mut value: Value) -> Value {
    let ty = e.ir.ty(value);
    while is_held(e, ty) && e.ir.ty(value).lanes() < LEAST_LANES {
        value = e.pair([value, value]);
    }
    let bits = e.bits_of(value);
    e.resize(bits, Type::int(ty.size()), Op::ZEXT)
}

fn from_bits(e: &mut Editor, bits: Value, ty: Type) -> Value {
    if !is_held(e, ty) || ty.lanes() >= LEAST_LANES {
        return e.bitcast(bits, ty);
    }
    let byte = e.resize(bits, Type::int(LEAST_LANES), Op::ZEXT);
    let mut mask = e.bitcast(byte, ty.with_lanes(LEAST_LANES));
    while e.ir.ty(mask) != ty {
        mask = e.build(Op::LOW_HALF, ty.with_lanes(e.ir.ty(mask).lanes() / 2), &[mask]);
    }
    mask
}
