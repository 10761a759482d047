//! Operations that only move bits about, on types that no register holds; and vectors, half by half or lane by lane.

use super::masks;
use crate::context::editor::{Editor, Values, is_lane_wise};
use crate::context::scalarize::{self, Lanes};
use crate::context::target_op::TargetOp;
use patsel_core::plan::Shape;
use patsel_core::{Op, Type};
use patsel_ir::{Access, Align, Value, host};
use smallvec::{SmallVec, smallvec};

/// Builds what replaces `value`; `None` if it takes a rule.
pub(super) fn lower(e: &mut Editor, value: Value, last_phi: &mut Option<Value>) -> Option<Option<Value>> {
    let (op, ty, operands) = (e.ir.op(value), e.ir.ty(value), e.operands(value));
    if let Some(lowered) = masks::lower(e, value) {
        return Some(Some(lowered));
    }
    if op == Op::STORE {
        let (access, mut offset) = (e.ir.access(value), 0);
        piece_types(e, e.ir.ty(operands[0]))?;
        for piece in take_apart(e, operands[0]) {
            e.store(piece, operands[1], offset, access);
            offset += bytes(e.ir.ty(piece));
        }
        return Some(None);
    }
    Some(Some(match op {
        host::PHI => phi(e, value, last_phi)?,
        Op::LOAD => {
            let (types, access) = (piece_types(e, ty)?, e.ir.access(value));
            let pieces: Values = (0..)
                .zip(types)
                .map(|(at, piece)| e.load(piece, operands[0], at * bytes(piece), access))
                .collect();
            put_together(e, ty, &pieces)
        }
        Op::FREEZE => piece_by_piece(e, value, 0)?,
        Op::SELECT | Op::SELECT_WHOLE if !e.ir.ty(operands[0]).is_vector() => piece_by_piece(e, value, 1)?,
        Op::BITCAST => bitcast(e, operands[0], ty)?,
        Op::SPLAT_VECTOR if e.subtarget.holds(ty) => {
            let lane = e.resize(operands[0], ty.lane(), Op::ZEXT);
            e.insert_lanes(ty, &vec![lane; ty.lanes() as usize])
        }
        Op::SPLAT_VECTOR => {
            let half = e.build(op, ty.half()?, &operands);
            e.pair([half, half])
        }
        Op::EXTRACTELEMENT | Op::INSERTELEMENT => access_lane(e, op, &operands)?,
        _ if e.subtarget.operation(TargetOp::Shuffle) == Some(op) => shuffle(e, ty, &operands)?,
        _ if is_lane_wise(op) && ty.is_vector() => lane_wise(e, value),
        _ => return None,
    }))
}

fn bytes(ty: Type) -> u64 {
    (ty.size() / 8).into()
}

/// What stands for a type that no register holds: its two halves, or the bits of a soft float.
/// A vector that a register does hold can be taken apart too, if another holds its half.
fn piece_types(e: &Editor, ty: Type) -> Option<SmallVec<[Type; 2]>> {
    if e.subtarget.holds(ty) {
        ty.half().filter(|&half| ty.is_vector() && e.subtarget.holds(half)).map(|half| smallvec![half; 2])
    } else if ty.is_float() && !ty.is_vector() {
        Some(smallvec![Type::int(ty.width())])
    } else {
        e.subtarget.held_fraction(ty).and(ty.half()).map(|half| smallvec![half; 2])
    }
}

fn take_apart(e: &mut Editor, value: Value) -> Values {
    let ty = e.ir.ty(value);
    if ty.is_float() && !ty.is_vector() {
        smallvec![e.bits_of(value)]
    } else {
        Values::from_slice(&e.halves(value))
    }
}

fn put_together(e: &mut Editor, ty: Type, pieces: &[Value]) -> Value {
    if let &[low, high] = pieces { e.pair([low, high]) } else { e.bitcast(pieces[0], ty) }
}

/// `last` remembers where a block's phis end, so that splitting them all takes linear time.
fn phi(e: &mut Editor, phi: Value, last: &mut Option<Value>) -> Option<Value> {
    let ty = e.ir.ty(phi);
    let phis: Values = piece_types(e, ty)?.into_iter().map(|piece| e.phi(piece)).collect();
    for (index, incoming) in e.operands(phi).into_iter().enumerate() {
        e.cursor = e.place_of_use(phi, index);
        let pieces = take_apart(e, incoming);
        phis.iter().zip(pieces).for_each(|(&phi, piece)| e.ir.push_operand(phi, piece));
    }
    let known = last.filter(|&last| e.ir.block_of(last) == e.ir.block_of(phi)).unwrap_or(phi);
    e.cursor =
        std::iter::successors(Some(known), |&at| e.ir.next(at)).find(|&at| e.ir.op(at) != host::PHI)?;
    *last = e.ir.previous(e.cursor);
    Some(put_together(e, ty, &phis))
}

/// Does `value` for each piece of its operands but the first `shared`.
fn piece_by_piece(e: &mut Editor, value: Value, shared: usize) -> Option<Value> {
    let (mut operation, operands) = (e.ir.operation(value), e.operands(value));
    let ty = operation.ty;
    let types = if ty.is_vector() && is_lane_wise(operation.op) {
        ty.half().map(|half| smallvec![half; 2])
    } else {
        piece_types(e, ty)
    }?;
    operation.ty = types[0];
    let rows: SmallVec<[Values; 3]> =
        operands[shared..].iter().map(|&operand| take_apart(e, operand)).collect();
    let piece = |index: usize| {
        let operands: Values =
            operands[..shared].iter().copied().chain(rows.iter().map(|row| row[index])).collect();
        e.insert(operation, &operands)
    };
    let pieces: Values = (0..types.len()).map(piece).collect();
    Some(put_together(e, ty, &pieces))
}

fn lane_wise(e: &mut Editor, value: Value) -> Value {
    let (operation, operands) = (e.ir.operation(value), e.operands(value));
    let types = || operands.iter().chain([&value]).map(|&value| e.ir.ty(value));
    let has_halves = |ty: Type| ty.half().and_then(|half| e.subtarget.held_fraction(half)).is_some();
    if let Some(whole) = types().all(has_halves).then(|| piece_by_piece(e, value, 0)).flatten() {
        return whole;
    }
    let lanes = scalarize::lane_wise(e, operation, &Lanes::of_each(&operands));
    e.insert_lanes(operation.ty, &lanes)
}

/// Starts from the first operand, and moves in each lane that is not yet in its place.
fn shuffle(e: &mut Editor, ty: Type, operands: &[Value]) -> Option<Value> {
    let mask = e.ir.constant_bits(operands[2])?.to_le_bytes().map(u32::from);
    let moves = (0..ty.lanes()).zip(mask).filter(|&(place, pick)| pick < 128 && pick != place);
    Some(moves.fold(operands[0], |vector, (place, pick)| {
        let lane = e.lane(operands[(pick / ty.lanes() % 2) as usize], pick % ty.lanes());
        let place = e.constant(Type::I32, place);
        e.build(Op::INSERTELEMENT, ty, &[vector, lane, place])
    }))
}

fn bitcast(e: &mut Editor, value: Value, ty: Type) -> Option<Value> {
    let from = e.ir.ty(value);
    // A type that a register holds has halves only if rules take it apart and put it together.
    let has_halves = |ty: Type| {
        let joins =
            |half| e.subtarget.rules.plan.is_selected(Shape { operand: half, ..Shape::leaf(Op::PAIR, ty) });
        piece_types(e, ty).map_or(ty.half().is_some_and(joins), |pieces| pieces.len() == 2)
    };
    if let Some(half) = ty.half().filter(|_| has_halves(from) && has_halves(ty)) {
        let halves = e.halves(value).map(|piece| e.bitcast(piece, half));
        return Some(e.pair(halves));
    }
    let is_not_bits = |ty: Type| ty.is_vector() || ty.is_float();
    if lacks_stack(e) && is_not_bits(from) && is_not_bits(ty) && ty.size() <= Type::MAX_WIDTH {
        let bits = e.bits_of(value);
        return Some(e.bitcast(bits, ty));
    }
    if from.width() < 8 || ty.width() < 8 {
        return None;
    }
    let (address, access) = room_for(e, ty);
    e.store(value, address, 0, access);
    Some(e.load(ty, address, 0, access))
}

/// `extractelement` or `insertelement`: in the half that has the lane, or else in memory.
fn access_lane(e: &mut Editor, op: Op, operands: &[Value]) -> Option<Value> {
    let (vector, index) = (operands[0], operands[operands.len() - 1]);
    let ty = e.ir.ty(vector);
    if let (Some(types), Some(index)) = (piece_types(e, ty), e.ir.constant_bits(index)) {
        let (half, mut halves) = (types[0], e.halves(vector));
        let (side, index) = (usize::from(index >= u128::from(half.lanes())), index as u32 % half.lanes());
        if op == Op::EXTRACTELEMENT {
            return Some(e.lane(halves[side], index));
        }
        let index = e.constant(Type::I32, index);
        halves[side] = e.build(op, half, &[halves[side], operands[1], index]);
        return Some(e.pair(halves));
    }
    if lacks_stack(e) && piece_types(e, ty).is_some() {
        if op == Op::EXTRACTELEMENT {
            return Some(scalarize::extract(e, ty, &Lanes::Of(vector), index));
        }
        let lanes = scalarize::insert(e, ty, &Lanes::Of(vector), operands[1], index);
        return Some(e.insert_lanes(ty, &lanes));
    }
    if ty.width() < 8 {
        return None;
    }
    let (base, whole) = room_for(e, ty);
    e.store(vector, base, 0, whole);
    // An index beyond the last lane gives poison, but must not reach outside the copy.
    let index = e.build(Op::FREEZE, Type::I32, &[index]);
    let index = e.apply(Op::UMIN, index, ty.lanes() - 1);
    let index = e.resize(index, e.pointer, Op::ZEXT);
    let offset = e.apply(Op::SHL, index, bytes(ty.lane()).ilog2());
    let (address, one) = (e.binary(Op::ADD, base, offset), Access::plain(Align::covering(bytes(ty.lane()))));
    if op == Op::EXTRACTELEMENT {
        return Some(e.load(ty.lane(), address, 0, one));
    }
    e.store(operands[1], address, 0, one);
    Some(e.load(ty, base, 0, whole))
}

fn lacks_stack(e: &Editor) -> bool {
    e.subtarget.machine.roles.stack_pointer.is_none()
}

/// Room in the frame that suits any type of the size of `ty`.
fn room_for(e: &mut Editor, ty: Type) -> (Value, Access) {
    let align =
        Align::covering(bytes(e.subtarget.held_fraction(ty).filter(|_| ty.is_vector()).unwrap_or(ty)));
    (e.ir.add_frame_slot(e.pointer, patsel_ir::Slot { size: bytes(ty), align }), Access::plain(align))
}
