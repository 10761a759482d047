//! Shuffles, reductions and constant vectors.

use super::shuffles;
use crate::context::editor::{Editor, Values};
use crate::context::parts;
use crate::context::scalarize::{self, Lanes};
use patsel_core::plan::Shape;
use patsel_core::{Cond, Op, Type};
use patsel_ir::{Result, Value, host};
use patsel_rewrite::Operation;

/// Gives an operation the signature that rules know it by.
pub(super) fn normalize(e: &mut Editor, value: Value) {
    let ty = e.ir.ty(value);
    if e.ir.op(value) != Op::SELECT {
        let place = e.ir.operands(value).len() - 1;
        let index = e.ir.operand(value, place);
        let index = match e.ir.constant_bits(index) {
            Some(bits) => e.ir.intern_constant(Type::I32, bits),
            None => e.resize(index, Type::I32, Op::ZEXT),
        };
        e.ir.set_operand(value, place, index);
    } else if ty.is_vector() && !e.ir.ty(e.ir.operand(value, 0)).is_vector() {
        e.ir.set_operation(value, Operation::new(Op::SELECT_WHOLE, ty));
    }
}

pub(super) fn shuffle(e: &mut Editor, value: Value) -> Value {
    let (ty, mask) = (e.ir.ty(value), e.ir.numbers(value).to_vec());
    let sources = [e.ir.operand(value, 0), e.ir.operand(value, 1)];
    let source = e.ir.ty(sources[0]);
    let Some((place, &first)) = (0..).zip(&mask).find(|(_, lane)| **lane >= 0) else {
        return e.constant(ty, 0);
    };
    let pick =
        |lane: i64| (sources[usize::from(lane >= source.lanes().into())], lane as u32 % source.lanes());

    let start = first - place;
    let is_run = start >= 0 && (start..).zip(&mask).all(|(next, &lane)| lane < 0 || lane == next);
    if is_run && !parts::is_composite(e, ty) && !parts::is_composite(e, source) {
        match pick(start) {
            (whole, 0) if ty == source => return whole,
            (_, 0) if start == 0 && ty.half() == Some(source) => return e.pair(sources),
            (whole, 0) if source.half() == Some(ty) => return e.build(Op::LOW_HALF, ty, &[whole]),
            (whole, lane) if source.half() == Some(ty) && lane == ty.lanes() => {
                return e.build(Op::HIGH_HALF, ty, &[whole]);
            }
            _ => {}
        }
    }
    if mask.iter().all(|&lane| lane < 0 || lane == first) {
        let (vector, lane) = pick(first);
        let was_inserted = e.ir.op(vector) == Op::INSERTELEMENT
            && e.ir.constant_bits(e.ir.operand(vector, 2)) == Some(lane.into());
        let scalar = if was_inserted { e.ir.operand(vector, 1) } else { e.lane(vector, lane) };
        return e.build(Op::SPLAT_VECTOR, ty, &[scalar]);
    }
    if let Some(shuffled) = shuffles::in_registers(e, ty, sources, &mask) {
        return shuffled;
    }
    let lanes = mask.iter().map(|&lane| pick(if lane < 0 { first } else { lane }));
    let lanes: Values = lanes.map(|(vector, lane)| e.lane(vector, lane)).collect();
    parts::of_lanes(e, ty, &lanes)
}

/// Joins the lanes of the last operand half by half, or in order if there is another to start from.
pub(super) fn reduce(e: &mut Editor, op: Op, operands: &[Value]) -> Value {
    let (&(mut vector), start) = operands.split_last().expect("a reduction has a vector");
    while start.is_empty() && has_halves(e, e.ir.ty(vector)) {
        let [low, high] = e.halves(vector);
        vector = e.binary(op, low, high);
    }
    let lanes = (0..e.ir.ty(vector).lanes()).map(|lane| e.lane(vector, lane));
    let all: Values = start.iter().copied().chain(lanes).collect();
    all[1..].iter().fold(all[0], |total, &lane| e.binary(op, total, lane))
}

/// Whether a vector is in two registers, or in one that a rule halves.
fn has_halves(e: &Editor, ty: Type) -> bool {
    ty.half().filter(|&half| half.is_vector() && !parts::is_composite(e, half)).is_some_and(|half| {
        let halving = Shape { operand: ty, ..Shape::leaf(Op::HIGH_HALF, half) };
        !e.subtarget.holds(ty) || e.subtarget.rules.plan.has_rule_for(halving)
    })
}

pub(super) fn lane_by_lane(
    e: &mut Editor,
    ty: Type,
    operands: &[Value],
    compute: impl FnMut(&mut Editor, &[Value]) -> Result<Value>,
) -> Result<Value> {
    let results = scalarize::map(e, ty.lanes(), &Lanes::of_each(operands), compute)?;
    Ok(parts::of_lanes(e, ty, &results))
}

/// Loads each constant vector that is no splat from memory.
pub(super) fn load_constants(e: &mut Editor) -> Result<()> {
    for value in e.ir.values() {
        if e.ir.op(value) == host::VECTOR && !parts::is_composite(e, e.ir.ty(value)) {
            e.replace_at_each_use(value, |_, _| true, |e| Ok(materialize(e, value)))?;
        }
    }
    Ok(())
}

pub(super) fn materialize(e: &mut Editor, vector: Value) -> Value {
    let (ty, lanes) = (e.ir.ty(vector), e.operands(vector));
    // Truth values have no layout of their own, so they are stored in the lanes of a vector that has.
    let mut layouts = [Type::I8, Type::I16, Type::I32, Type::I64].map(|lane| ty.with_lane(lane)).into_iter();
    let stored = if ty.lane() == Type::I1 { layouts.find(|&ty| e.subtarget.holds(ty)) } else { Some(ty) };
    let stored = stored.filter(|_| e.subtarget.rules.plan.has_rule_for(Shape::leaf(Op::SYMBOL, e.pointer)));
    let numbers: Option<Vec<u128>> = lanes.iter().map(|&lane| e.ir.constant_bits(lane)).collect();
    let (Some(stored), Some(numbers)) = (stored, numbers) else { return e.insert_lanes(ty, &lanes) };
    let bytes =
        numbers.iter().flat_map(|lane| lane.to_le_bytes().into_iter().take(stored.width() as usize / 8));
    let loaded = e.load_constant(stored, &bytes.collect::<Vec<u8>>());
    if stored == ty { loaded } else { e.compare(Cond::NE, loaded, 0) }
}
