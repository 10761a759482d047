//! Masked loads and stores, gathers and scatters, a lane at a time.
//!
//! A lane that is switched off goes to a spare place in the frame, so nothing branches.

use crate::context::editor::{Editor, Values};
use crate::context::parts;
use patsel_core::{Cond, Op, Type};
use patsel_ir::{Access, Result, Slot, Value};

pub(super) fn load(e: &mut Editor, value: Value) -> Result<Value> {
    let (ty, operands) = (e.ir.ty(value), e.operands(value));
    let (mask, others) = (operands[operands.len() - 2], operands[operands.len() - 1]);
    let mut lanes = Values::new();
    each_lane(e, value, (ty, 0, mask), |e, index, address, access| {
        let choices = [e.lane(mask, index), e.load(ty.lane(), address, 0, access), e.lane(others, index)];
        lanes.push(e.build(Op::SELECT, ty.lane(), &choices));
    })?;
    Ok(parts::of_lanes(e, ty, &lanes))
}

pub(super) fn store(e: &mut Editor, value: Value) -> Result<()> {
    let operands = e.operands(value);
    let (vector, mask) = (operands[0], operands[operands.len() - 1]);
    each_lane(e, value, (e.ir.ty(vector), 1, mask), |e, index, address, access| {
        let lane = e.lane(vector, index);
        e.store(lane, address, 0, access);
    })
}

/// The mask with which a vectorised loop does its last few elements.
pub(super) fn active_lanes(e: &mut Editor, ty: Type, start: Value, end: Value) -> Value {
    let (left, greatest) = (e.binary(Op::USUB_SAT, end, start), e.ir.ty(end).mask());
    let is_active = |index: u32| match u128::from(index) < greatest {
        true => e.compare(Cond::UGT, left, index),
        false => e.constant(Type::I1, 0),
    };
    let lanes: Values = (0..ty.lanes()).map(is_active).collect();
    parts::of_lanes(e, ty, &lanes)
}

/// Gives `visit` the address of each lane of a vector of type `ty`, in order. Operand `place` of `value` has those.
fn each_lane(
    e: &mut Editor,
    value: Value,
    (ty, place, mask): (Type, usize, Value),
    mut visit: impl FnMut(&mut Editor, u32, Value, Access),
) -> Result<()> {
    let (base, size) = (e.ir.operand(value, place), u64::from(ty.width() / 8));
    // The spare place must be within reach of the same kind of address.
    if e.stack_pointer().is_err()
        || e.subtarget.tuning.address_spaces.is_some()
        || e.ir.ty(base).lane() != e.pointer
    {
        return Err(e.unsupported("a masked load or store"));
    }
    let align = e.ir.argument_abis(value)[place].align.at_offset(size);
    let spare = e.ir.add_frame_slot(e.pointer, Slot { size, align });
    let stride = if e.ir.ty(base).is_vector() { 0 } else { size };
    for index in 0..ty.lanes() {
        let start = e.lane(base, index);
        let choices = [e.lane(mask, index), e.apply(Op::ADD, start, u64::from(index) * stride), spare];
        let address = e.build(Op::SELECT, e.pointer, &choices);
        visit(e, index, address, Access::plain(align));
    }
    Ok(())
}
