//! Vector operations, a lane at a time.

use crate::context::editor::{Editor, Values};
use patsel_core::{Cond, Op, Type};
use patsel_ir::{Result, Value};
use patsel_rewrite::Operation;
use smallvec::SmallVec;
use std::rc::Rc;

/// An operand whose lanes are wanted.
pub(crate) enum Lanes {
    /// A vector, or a scalar that stands for every lane. Each lane is extracted just before its use.
    Of(Value),
    /// A vector that is already in parts.
    Listed(Rc<[Value]>),
}

impl Lanes {
    pub fn of_each(values: &[Value]) -> SmallVec<[Lanes; 3]> {
        values.iter().copied().map(Lanes::Of).collect()
    }

    pub fn get(&self, e: &mut Editor, index: u32) -> Value {
        match self {
            Lanes::Of(vector) => e.lane(*vector, index),
            Lanes::Listed(lanes) => lanes[index as usize],
        }
    }
}

/// What `compute` builds from each of `count` lanes of the operands.
pub(crate) fn map(
    e: &mut Editor,
    count: u32,
    operands: &[Lanes],
    mut compute: impl FnMut(&mut Editor, &[Value]) -> Result<Value>,
) -> Result<Values> {
    let lane = |index| {
        let lanes: Values = operands.iter().map(|operand| operand.get(e, index)).collect();
        compute(e, &lanes)
    };
    (0..count).map(lane).collect()
}

/// The lanes of a lane-wise operation.
pub(crate) fn lane_wise(e: &mut Editor, mut operation: Operation, operands: &[Lanes]) -> Values {
    let count = operation.ty.lanes();
    operation.ty = operation.ty.lane();
    map(e, count, operands, |e, lanes| Ok(e.insert(operation, lanes))).expect("inserting cannot fail")
}

/// `extractelement` from a vector of type `ty`, by a select for each lane.
pub(crate) fn extract(e: &mut Editor, ty: Type, vector: &Lanes, index: Value) -> Value {
    if let Some(index) = e.ir.constant_bits(index) {
        return vector.get(e, index as u32 % ty.lanes());
    }
    (1..ty.lanes()).fold(vector.get(e, 0), |earlier, place| {
        let lane = vector.get(e, place);
        if_index(e, index, place, lane, earlier)
    })
}

/// The lanes of `insertelement`, likewise.
pub(crate) fn insert(e: &mut Editor, ty: Type, vector: &Lanes, new: Value, index: Value) -> Values {
    let lane = |place| {
        let old = vector.get(e, place);
        if_index(e, index, place, new, old)
    };
    (0..ty.lanes()).map(lane).collect()
}

/// `then` if `index` is `place`, else `otherwise`.
fn if_index(e: &mut Editor, index: Value, place: u32, then: Value, otherwise: Value) -> Value {
    match e.ir.constant_bits(index) {
        Some(index) if index == u128::from(place) => then,
        Some(_) => otherwise,
        None => {
            let is_this = e.compare(Cond::EQ, index, place);
            e.build(Op::SELECT, e.ir.ty(then), &[is_this, then, otherwise])
        }
    }
}
