//! Between a value and the parts in which it is passed: the members of an aggregate, and the pieces of a vector.

use super::assign::{CallLayout, Placer, Prototype};
use crate::context::editor::{Editor, Values};
use crate::context::parts;
use patsel_core::{Op, Type};
use patsel_ir::{PointerType, Result, Value};
use std::sync::Arc;

fn placer<'a>(e: &'a Editor) -> Placer<'a> {
    Placer { subtarget: e.subtarget, types: &e.ir.types }
}

pub(super) fn place(e: &mut Editor, prototype: &Prototype) -> Result<Arc<CallLayout>> {
    let placer = Placer { subtarget: e.subtarget, types: &e.ir.types };
    e.call_layouts.place(placer, prototype).map_err(|what| e.unsupported(what))
}

/// One value for each part.
pub(super) fn split(e: &mut Editor, value: Value) -> Result<Values> {
    let ty = e.ir.ty(value);
    if !ty.is_aggregate() && !ty.is_vector() {
        return Ok(Values::from_slice(&[value]));
    }
    let layout = parts::layout(e, ty)?;
    let (held, mut passed) = (parts::split(e, value, &layout), Values::new());
    let mut held = &held[..];
    for (member, _) in placer(e).members(ty).map_err(|what| e.unsupported(what))? {
        let own = held.split_off(..parts::layout(e, member)?.len()).expect("the members make up the whole");
        let (piece, count) = placer(e).parts_of_member(member);
        if (piece, count as usize) == (e.ir.ty(own[0]), own.len()) {
            passed.extend_from_slice(own);
            continue;
        }
        let vector = parts::join(e, member, own);
        if has_wider_lanes(piece, member) {
            passed.push(e.build(Op::ZEXT, piece, &[vector]));
            continue;
        }
        let padded = with_lanes(e, vector, count * piece.size() / member.width());
        if count == 1 {
            passed.push(e.bitcast(padded, piece));
        } else {
            let pieces = e.bitcast(padded, piece.with_lanes(count));
            passed.extend((0..count).map(|index| e.lane(pieces, index)));
        }
    }
    Ok(passed)
}

/// The value of type `ty` that was passed as these parts.
pub(super) fn join(e: &mut Editor, ty: Type, mut passed: &[Value]) -> Result<Value> {
    if !ty.is_aggregate() && !ty.is_vector() {
        return Ok(passed[0]);
    }
    let mut held = Values::new();
    for (member, _) in placer(e).members(ty).map_err(|what| e.unsupported(what))? {
        let ((piece, count), layout) = (placer(e).parts_of_member(member), parts::layout(e, member)?);
        let own = passed.split_off(..count as usize).expect("the members make up the whole");
        if (piece, own.len()) == (layout[0].0, layout.len()) {
            held.extend_from_slice(own);
            continue;
        }
        let vector = if has_wider_lanes(piece, member) {
            e.build(Op::TRUNC, member, own)
        } else {
            let pieces = if count == 1 { own[0] } else { parts::of_lanes(e, piece.with_lanes(count), own) };
            let padded = e.bitcast(pieces, member.with_lanes(count * piece.size() / member.width()));
            with_lanes(e, padded, member.lanes())
        };
        held.extend(parts::split(e, vector, &layout));
    }
    Ok(parts::join(e, ty, &held))
}

fn has_wider_lanes(piece: Type, member: Type) -> bool {
    piece.is_vector() && piece.lanes() == member.lanes() && piece.width() > member.width()
}

/// A vector cut to `count` lanes, or padded to them with zeros.
fn with_lanes(e: &mut Editor, vector: Value, count: u32) -> Value {
    let ty = e.ir.ty(vector);
    if ty.lanes() == count {
        return vector;
    }
    let lane = |index| if index < ty.lanes() { e.lane(vector, index) } else { e.constant(ty.lane(), 0) };
    let lanes: Values = (0..count).map(lane).collect();
    parts::of_lanes(e, ty.with_lanes(count), &lanes)
}
