//! Vectors of truth values have no addressable lanes, so their bits are reached by way of other types.

use crate::context::editor::{Editor, Values};
use crate::context::expansion::{expand_with, op};
use patsel_core::{Cond, Op, Type};
use patsel_ir::Value;

/// Builds what replaces an operation that takes the bits or a lane of a mask; `None` for any other.
pub(super) fn lower(e: &mut Editor, value: Value) -> Option<Value> {
    let (op, ty, operands) = (e.ir.op(value), e.ir.ty(value), e.operands(value));
    let from = e.ir.ty(*operands.first()?);
    Some(match op {
        Op::EXTRACTELEMENT if is_mask(from) => {
            let wide = e.build(Op::SEXT, widened(e, from)?, &operands[..1]);
            let lane = e.build(op, e.ir.ty(wide).lane(), &[wide, operands[1]]);
            e.build(Op::TRUNC, ty, &[lane])
        }
        Op::INSERTELEMENT if is_mask(ty) => {
            let wide = widened(e, ty)?;
            let (vector, lane) =
                (e.build(Op::SEXT, wide, &[operands[0]]), e.build(Op::SEXT, wide.lane(), &[operands[1]]));
            let inserted = e.build(op, wide, &[vector, lane, operands[2]]);
            e.compare(Cond::SLT, inserted, 0)
        }
        Op::BITCAST if is_mask(from) => {
            let (bits, wide) = (packed(from)?, e.build(Op::ZEXT, widened(e, from)?, &operands));
            // The first operand is only a name for the rules to pass on.
            let operands = [e.constant(bits, 0), e.constant(Type::I32, from.lanes())];
            let all = expand_with(e, op::mask_lanes, bits, &operands, &mut |e, _, operands| {
                let lane = e.build(Op::EXTRACTELEMENT, e.ir.ty(wide).lane(), &[wide, operands[1]]);
                e.resize(lane, bits, Op::ZEXT)
            });
            e.bitcast(all, ty)
        }
        Op::BITCAST if is_mask(ty) => {
            let (bits, wide) = (e.bitcast(operands[0], packed(ty)?), widened(e, ty)?);
            let lane = |index| {
                let shifted = e.apply(Op::LSHR, bits, index);
                e.resize(shifted, wide.lane(), Op::ZEXT)
            };
            let lanes: Values = (0..ty.lanes()).map(lane).collect();
            let vector = e.insert_lanes(wide, &lanes);
            e.build(Op::TRUNC, ty, &[vector])
        }
        _ => return None,
    })
}

fn is_mask(ty: Type) -> bool {
    ty.is_vector() && ty.lane() == Type::I1
}

/// A vector that registers hold, with as many lanes as `mask`.
fn widened(e: &Editor, mask: Type) -> Option<Type> {
    let mut choices =
        [Type::I8, Type::I16, Type::I32, Type::I64].into_iter().map(|lane| mask.with_lane(lane));
    choices.find(|&ty| e.subtarget.held_fraction(ty).is_some())
}

/// The integer with a bit for each lane.
fn packed(mask: Type) -> Option<Type> {
    (mask.lanes() <= Type::MAX_WIDTH && mask.lanes() >= 8).then(|| Type::int(mask.lanes()))
}
