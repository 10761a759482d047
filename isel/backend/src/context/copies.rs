//! `memcpy`, `memmove` and `memset`: a few loads and stores, or a call.

use crate::context::calls;
use crate::context::editor::{Editor, Values};
use crate::context::expansion::{expand, op};
use patsel_core::{Op, Type};
use patsel_ir::{Access, Align, Intrinsic, Result, Slot, Value};
use smallvec::SmallVec;

/// The most stores that stand for an intrinsic which forbids a call.
const MOST_STORES: u32 = 1 << 16;

/// An address, and how it may be accessed.
pub(crate) type Area = (Value, Access);

pub(crate) fn lower(e: &mut Editor, value: Value, intrinsic: Intrinsic) -> Result<()> {
    let operands = e.operands(value);
    let volatile = e.ir.constant_bits(operands[3]) != Some(0);
    let area = |index: usize| {
        (operands[index], Access { volatile, ..Access::plain(e.ir.argument_abis(value)[index].align) })
    };
    let (to, from) = (area(0), area(1));
    let must_inline =
        matches!(intrinsic, Intrinsic::Memcpy { inline: true } | Intrinsic::Memset { inline: true });
    transfer(e, intrinsic, to, from, operands[2], must_inline)
}

/// Copies between areas that do not overlap.
pub(crate) fn copy(e: &mut Editor, to: Area, from: Area, size: u64) -> Result<()> {
    let length = e.constant(e.pointer, size);
    transfer(e, Intrinsic::Memcpy { inline: false }, to, from, length, false)
}

/// For `memset`, `from` is the byte.
fn transfer(
    e: &mut Editor,
    kind: Intrinsic,
    to: Area,
    from: Area,
    length: Value,
    must_inline: bool,
) -> Result<()> {
    let is_set = matches!(kind, Intrinsic::Memset { .. });
    let must_inline = must_inline || !e.subtarget.convention.has_calls();
    let limit = if must_inline { MOST_STORES } else { e.subtarget.tuning.inline_stores };
    let to = improve_alignment(e, to);
    let from = if is_set { (from.0, to.1) } else { improve_alignment(e, from) };
    let is_plain = !to.1.volatile && (!is_set || e.ir.constant_bits(from.0) == Some(0));
    let vector = e.subtarget.tuning.copy_vector.filter(|&ty| is_plain && e.subtarget.holds(ty));
    let align = to.1.align.min(from.1.align);
    let pieces =
        e.ir.constant_bits(length).and_then(|size| pieces(e, size, align, limit, !to.1.volatile, vector));
    let Some(pieces) = pieces else {
        if must_inline {
            return Err(e.unsupported("copying or filling this much memory without a call"));
        }
        let (name, second) = match kind {
            Intrinsic::Memset { .. } => ("memset", e.resize(from.0, Type::I32, Op::ZEXT)),
            Intrinsic::Memmove => ("memmove", from.0),
            _ => ("memcpy", from.0),
        };
        let length = e.resize(length, e.pointer, Op::ZEXT);
        return calls::call_library(e, name, Type::VOID, &[to.0, second, length]).map(drop);
    };
    if is_set {
        let widest = pieces.iter().map(|&(ty, _)| ty).find(|&ty| Some(ty) != vector).unwrap_or(Type::I8);
        let filled = expand(e, op::repeat_byte, widest, &[from.0]);
        for (ty, offset) in pieces {
            let piece = if Some(ty) == vector { e.constant(ty, 0) } else { e.resize(filled, ty, Op::ZEXT) };
            e.store(piece, to.0, offset, to.1);
        }
        return Ok(());
    }
    // Areas that may overlap are read whole before they are written.
    let usual = if e.subtarget.tuning.pair_reach == 0 { 1 } else { 2 };
    for batch in pieces.chunks(if kind == Intrinsic::Memmove { pieces.len().max(1) } else { usual }) {
        let loaded: Values = batch.iter().map(|&(ty, offset)| e.load(ty, from.0, offset, from.1)).collect();
        loaded.iter().zip(batch).for_each(|(&piece, &(_, offset))| e.store(piece, to.0, offset, to.1));
    }
    Ok(())
}

/// The accesses that cover `size` bytes, widest first, unless there would be more than `limit`.
fn pieces(
    e: &Editor,
    size: u128,
    align: Align,
    limit: u32,
    may_overlap: bool,
    vector: Option<Type>,
) -> Option<SmallVec<[(Type, u64); 8]>> {
    let size = u64::try_from(size).ok()?;
    let unaligned = u64::from(e.subtarget.tuning.unaligned_integers / 8);
    let allowed = align.bytes().max(unaligned);
    let (mut pieces, mut offset) = (SmallVec::new(), 0);
    while offset < size {
        if pieces.len() == limit as usize {
            return None;
        }
        if let Some(ty) = vector.filter(|ty| u64::from(ty.size() / 8) <= size - offset) {
            pieces.push((ty, offset));
            offset += u64::from(ty.size() / 8);
            continue;
        }
        let mut bytes = allowed.min(widest(e)).min(1 << (size - offset).ilog2());
        // One unaligned access that goes back over some bytes stands for several short ones.
        let covering = (size - offset).min(64).next_power_of_two();
        if may_overlap && covering <= unaligned.min(widest(e)).min(size) {
            (bytes, offset) = (covering, size - covering);
        }
        pieces.push((Type::int(8 * bytes as u32), offset));
        offset += bytes;
    }
    Some(pieces)
}

fn widest(e: &Editor) -> u64 {
    if e.subtarget.holds(Type::I64) { 8 } else { u64::from(e.pointer.width() / 8) }
}

/// An object in the frame can be given the alignment that suits a copy.
fn improve_alignment(e: &mut Editor, (address, access): Area) -> Area {
    let (base, offset) = e.base_and_offset(address);
    if e.ir.op(base) != Op::FRAME_SLOT || e.boundary.fixed_slot(base).is_some() {
        return (address, access);
    }
    let slot = e.ir.slot(base);
    let wanted = widest(e).min(slot.size).min(e.subtarget.machine.roles.stack_align.into());
    let align = slot.align.max(Align::covering(wanted));
    e.ir.set_slot(base, Slot { align, ..slot });
    (address, Access { align: access.align.max(align.at_offset(offset as u64)), ..access })
}
