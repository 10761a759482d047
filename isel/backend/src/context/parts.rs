//! Composite values, which are kept as a list of parts: aggregates, and vectors that no register holds even in halves.

use crate::boundary::{JOIN, PART};
use crate::context::editor::{Editor, Values};
use patsel_core::Type;
use patsel_ir::{PointerType, Result, Value};
use smallvec::SmallVec;

const MOST_PARTS: usize = 4096;

/// The type and the offset in bytes of each part.
pub(crate) type Layout = SmallVec<[(Type, u64); 4]>;

pub(crate) fn is_composite(e: &Editor, ty: Type) -> bool {
    ty.is_aggregate() || ty.is_vector() && e.subtarget.held_fraction(ty).is_none()
}

/// The parts of `ty`. One that is not composite is its own only part, and void has none.
pub(crate) fn layout(e: &Editor, ty: Type) -> Result<Layout> {
    fn add(e: &Editor, ty: Type, offset: u64, parts: &mut Layout) -> Option<()> {
        let ty = e.ir.types.layout().as_integer(ty);
        if !is_composite(e, ty) {
            parts.extend((ty != Type::VOID).then_some((ty, offset)));
        } else if ty.is_vector() {
            parts.extend((0..ty.lanes()).map(|lane| (ty.lane(), offset + u64::from(lane * ty.width() / 8))));
        } else if e.ir.types.size(ty) != 0 {
            for (member, start) in (0..).map_while(|index| e.ir.types.member(ty, index)) {
                add(e, member, offset + start, parts)?;
            }
        }
        (parts.len() <= MOST_PARTS).then_some(())
    }
    let mut parts = Layout::new();
    let too_large = || e.unsupported(format_args!("a value of more than {MOST_PARTS} members or lanes"));
    add(e, ty, 0, &mut parts).ok_or_else(too_large)?;
    Ok(parts)
}

/// The parts of `value`, which has that layout.
pub(crate) fn split(e: &mut Editor, value: Value, layout: &[(Type, u64)]) -> Values {
    if !is_composite(e, e.ir.ty(value)) {
        return Values::from_slice(&[value]);
    }
    let part = |(index, &(ty, _)): (u32, &(Type, u64))| {
        let index = e.constant(Type::I32, index);
        e.build(PART, ty, &[value, index])
    };
    (0..).zip(layout).map(part).collect()
}

pub(crate) fn join(e: &mut Editor, ty: Type, parts: &[Value]) -> Value {
    if is_composite(e, ty) { e.build(JOIN, ty, parts) } else { parts[0] }
}

pub(crate) fn of_members(e: &mut Editor, ty: Type, members: &[Value]) -> Result<Value> {
    let mut parts = Values::new();
    for &member in members {
        let layout = layout(e, e.ir.ty(member))?;
        parts.extend(split(e, member, &layout));
    }
    Ok(join(e, ty, &parts))
}

pub(crate) fn of_lanes(e: &mut Editor, ty: Type, lanes: &[Value]) -> Value {
    if is_composite(e, ty) { join(e, ty, lanes) } else { e.insert_lanes(ty, lanes) }
}
