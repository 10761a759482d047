//! Operations across the lanes of vectors.

use super::{Builder, Value, Values};
use crate::error::Checked;
use patsel_core::{Op, Type};
use patsel_ir::{self as ir, Intrinsic, host};
use patsel_rewrite::Operation;

/// # Vectors
///
/// A vector may have any number of lanes. What no register holds is done in parts.
impl Builder {
    /// A vector of these numbers, which have one type.
    #[track_caller]
    pub fn vector(&mut self, lanes: &[Value]) -> Value {
        self.value("vector", |b| {
            let lane = lanes
                .first()
                .map_or(Ok(Type::I8), |&first| b.own(first).map(|first| b.ir.ty(first).lane()))?;
            let ty = vector_of(lane, lanes.len())?;
            let lanes =
                lanes.iter().map(|&value| b.typed(value, lane, "each lane")).collect::<Checked<Values>>()?;
            let is_splat = lanes.iter().all(|&lane| lane == lanes[0]);
            match b.ir.constant_bits(lanes[0]) {
                Some(bits) if is_splat => Ok(b.ir.intern_constant(ty, bits)),
                _ if lanes.iter().all(|&lane| b.ir.op(lane) == Op::CONSTANT) => {
                    Ok(b.ir.create(Operation::new(host::VECTOR, ty), &lanes, b.offset()))
                }
                _ if is_splat => b.append(Op::SPLAT_VECTOR, ty, &lanes[..1]),
                _ => (0..).zip(lanes).try_fold(b.ir.intern_constant(ty, 0), |vector, (index, lane)| {
                    let index = b.ir.intern_constant(Type::I32, index);
                    b.append(Op::INSERTELEMENT, ty, &[vector, lane, index])
                }),
            }
        })
    }

    /// The lane at `index`.
    #[track_caller]
    pub fn extract_lane(&mut self, vector: Value, index: u32) -> Value {
        self.value("extract_lane", |b| {
            let (vector, ty) = b.own_vector(vector)?;
            let index = b.lane_index(ty, index)?;
            b.append(Op::EXTRACTELEMENT, ty.lane(), &[vector, index])
        })
    }

    /// The vector with `lane` at `index`.
    #[track_caller]
    pub fn insert_lane(&mut self, vector: Value, index: u32, lane: Value) -> Value {
        self.value("insert_lane", |b| {
            let (vector, ty) = b.own_vector(vector)?;
            let operands = [vector, b.typed(lane, ty.lane(), "the lane")?, b.lane_index(ty, index)?];
            b.append(Op::INSERTELEMENT, ty, &operands)
        })
    }

    /// A vector of the lanes that `picks` numbers, counting through `first` and on through `second`.
    #[track_caller]
    pub fn shuffle(&mut self, first: Value, second: Value, picks: &[u32]) -> Value {
        self.value("shuffle", |b| {
            let (first, source) = b.own_vector(first)?;
            let operands = [first, b.typed(second, source, "the second vector")?];
            if let Some(pick) = picks.iter().find(|&&pick| pick >= 2 * source.lanes()) {
                return Err(format!("two of {source} have no lane {pick}"));
            }
            let value = b.append(host::SHUFFLE, vector_of(source.lane(), picks.len())?, &operands)?;
            b.ir.set_numbers(value, &Vec::from_iter(picks.iter().map(|&pick| i64::from(pick))));
            Ok(value)
        })
    }

    /// The lanes joined from first to last by `ADD`, `MUL`, `AND`, `OR`, `XOR`, `SMIN`, `SMAX`, `UMIN`, `UMAX`,
    /// `FADD`, `FMUL`, `MINNUM` or `MAXNUM`.
    #[track_caller]
    pub fn reduce(&mut self, op: Op, vector: Value) -> Value {
        self.value("reduce", |b| {
            let (vector, ty) = b.own_vector(vector)?;
            let fits = match op {
                Op::ADD | Op::MUL | Op::AND | Op::OR | Op::XOR => ty.is_int(),
                Op::SMIN | Op::SMAX | Op::UMIN | Op::UMAX => ty.is_int(),
                Op::FADD | Op::FMUL | Op::MINNUM | Op::MAXNUM => ty.is_float(),
                _ => false,
            };
            if !fits {
                return Err(format!("`{op:?}` does not join the lanes of {ty}"));
            }
            b.intrinsic(Intrinsic::Reduce(op), ty.lane(), &[vector])
        })
    }

    fn own_vector(&self, value: Value) -> Checked<(ir::Value, Type)> {
        let (value, ty) = (self.own(value)?, self.type_of(value));
        if ty.is_vector() { Ok((value, ty)) } else { Err(format!("{ty} is not a vector")) }
    }

    fn lane_index(&mut self, ty: Type, index: u32) -> Checked<ir::Value> {
        if index >= ty.lanes() {
            return Err(format!("{ty} has no lane {index}"));
        }
        Ok(self.ir.intern_constant(Type::I32, index.into()))
    }
}

fn vector_of(lane: Type, count: usize) -> Checked<Type> {
    match u32::try_from(count) {
        Ok(count @ 1..=Type::MAX_LANES) => Ok(lane.with_lanes(count)),
        _ => Err(format!("a vector has 1 to {} lanes, not {count}", Type::MAX_LANES)),
    }
}
