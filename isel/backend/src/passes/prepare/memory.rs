//! Loads and stores of odd sizes, or with less alignment than the processor needs, as several that it can do.

use crate::context::editor::{Editor, Values, container};
use crate::context::expansion::{expand_with, op};
use crate::context::target_op::TargetOp;
use patsel_core::{Flags, Op, Type};
use patsel_ir::{Access, Align, Result, Value};

/// Keeps the address space of each access, since pointers are about to become integers, or else refuses it.
pub(super) fn note_address_spaces(e: &mut Editor) -> Result<()> {
    let Some(spaces) = e.subtarget.tuning.address_spaces else { return Ok(()) };
    for value in e.ir.values() {
        e.cursor = value;
        // A callee is no data.
        let operands = e.operands(value).into_iter().skip(usize::from(e.ir.op(value) == Op::CALL));
        let operands = operands.filter(|_| e.ir.block_of(value).is_some());
        let mut last = None;
        for space in operands.filter_map(|operand| patsel_ir::PointerType::address_space(e.ir.ty(operand))) {
            let known = spaces.iter().copied().find(|&known| u32::from(known) == space);
            last =
                Some(known.ok_or_else(|| e.unsupported(format_args!("a pointer into addrspace({space})")))?);
        }
        if let (Op::LOAD | Op::STORE, Some(space)) = (e.ir.op(value), last) {
            e.ir.set_access(value, Access { space, ..e.ir.access(value) });
        }
    }
    Ok(())
}

/// Makes a volatile access to a short vector one to an integer, before the vector is taken apart.
pub(super) fn keep_volatile_vectors_whole(e: &mut Editor) {
    for value in e.ir.instructions_of([Op::LOAD, Op::STORE]) {
        let (ty, access) = (accessed_type(e, value), e.ir.access(value));
        if access.volatile && ty.is_vector() && !e.subtarget.holds(ty) && matches!(ty.size(), 16 | 32 | 64) {
            e.cursor = value;
            let (bits, first) = (Type::int(ty.size()), e.ir.operand(value, 0));
            if e.ir.op(value) == Op::LOAD {
                let loaded = e.load(bits, first, 0, access);
                let vector = e.bitcast(loaded, ty);
                e.ir.replace(value, vector);
            } else {
                let stored = e.bitcast(first, bits);
                e.ir.set_operand(value, 0, stored);
            }
        }
    }
}

fn accessed_type(e: &Editor, access: Value) -> Type {
    e.ir.ty(if e.ir.op(access) == Op::LOAD { access } else { e.ir.operand(access, 0) })
}

/// Replaces a volatile access to two words with the target's operation for both, if it has one.
fn access_both_words(e: &mut Editor, value: Value, ty: Type) -> Option<()> {
    let bits = e.pointer.double().filter(|bits| bits.size() == ty.size() && !e.subtarget.holds(ty))?;
    e.cursor = value;
    let result = match *e.operands(value) {
        _ if e.ir.access(value).align < e.natural(e.pointer).align || ty.is_vector() => return None,
        [stored, address] => {
            e.target_op(TargetOp::VolatileStore, Type::VOID, bits)?;
            let stored = e.bitcast(stored, bits);
            e.try_target_effect(TargetOp::VolatileStore, Type::VOID, &[stored, address]);
            None
        }
        ref address => {
            Some(e.try_target_effect(TargetOp::VolatileLoad, bits, address).map(|bits| e.bitcast(bits, ty))?)
        }
    };
    e.supersede(value, result);
    Some(())
}

pub(super) fn make_regular(e: &mut Editor, value: Value) {
    let (ty, access) = (accessed_type(e, value), e.ir.access(value));
    if access.volatile && access_both_words(e, value, ty).is_some() {
        return;
    }
    if !(is_regular(e, ty, access.align) || e.ir.op(value) == Op::LOAD && loads_unaligned(e, ty, access)) {
        e.cursor = value;
        let result = match *e.operands(value) {
            [stored, address] => {
                store(e, stored, address, 0, access);
                None
            }
            ref operands => Some(load(e, ty, operands[0], 0, access)),
        };
        e.supersede(value, result);
    }
}

fn is_regular(e: &Editor, ty: Type, align: Align) -> bool {
    let tuning = &e.subtarget.tuning;
    let bytes = u64::from(ty.size() / 8);
    if ty.is_vector() {
        let held = e.subtarget.held_fraction(ty).unwrap_or(ty);
        return tuning.unaligned_vectors || align.bytes() >= u64::from(held.size() / 8);
    }
    let is_whole = ty.width() >= 8 && ty.width().is_power_of_two();
    let is_aligned = align.bytes() >= bytes.min(tuning.enough_alignment.into());
    is_whole && (is_aligned || ty.is_int() && ty.width() <= tuning.unaligned_integers)
}

/// Such a load may read the bytes around the value, which a volatile one must not.
fn loads_unaligned(e: &Editor, ty: Type, access: Access) -> bool {
    !access.volatile && e.subtarget.tuning.unaligned_loads.contains(&ty)
}

/// Whether a value is better accessed as its two halves than as pieces that are shifted into place.
fn goes_by_halves(e: &Editor, ty: Type) -> bool {
    ty.is_int() && !ty.is_vector() && ty.width() > e.pointer.width() && ty.width().is_power_of_two()
}

/// The operands with which rules take an irregular integer apart: its memory, its bytes, and the most in one access.
/// The memory is only a name for the rules to pass on.
fn in_pieces(e: &mut Editor, ty: Type, align: Align) -> [Value; 3] {
    let unit = (align.bytes().min(16) as u32).max(e.subtarget.tuning.unaligned_integers / 8);
    let memory = e.constant(container(Type::int(ty.width().max(8))), 0);
    [memory, e.constant(Type::I32, ty.width().div_ceil(8)), e.constant(Type::I32, 1 << unit.ilog2())]
}

fn piece_offset(e: &Editor, offset: Value) -> u64 {
    e.ir.constant_bits(offset).expect("the rules give each piece a constant offset") as u64
}

fn load(e: &mut Editor, ty: Type, base: Value, offset: u64, access: Access) -> Value {
    let align = access.align.at_offset(offset);
    if is_regular(e, ty, align) || loads_unaligned(e, ty, access) {
        e.load(ty, base, offset, access)
    } else if ty.is_vector() {
        let offsets = (0..ty.lanes()).map(|lane| offset + u64::from(lane * ty.width() / 8));
        let lanes: Values = offsets.map(|offset| load(e, ty.lane(), base, offset, access)).collect();
        e.insert_lanes(ty, &lanes)
    } else if ty.is_float() {
        let bits = load(e, Type::int(ty.width()), base, offset, access);
        e.bitcast(bits, ty)
    } else if goes_by_halves(e, ty) {
        let half = Type::int(ty.width() / 2);
        let halves = [0, half.width() / 8].map(|at| load(e, half, base, offset + u64::from(at), access));
        e.pair(halves)
    } else {
        let operands @ [memory, ..] = in_pieces(e, ty, align);
        let whole = expand_with(e, op::load_bytes, e.ir.ty(memory), &operands, &mut |e, piece, operands| {
            e.load(piece, base, offset + piece_offset(e, operands[1]), access)
        });
        let value = e.resize(whole, ty, Op::ZEXT);
        // A truth value is stored as 0 or 1, and loading any other byte as one is undefined.
        if ty == Type::I1 {
            e.ir.set_flags(value, Flags::NUW);
        }
        value
    }
}

fn store(e: &mut Editor, value: Value, base: Value, offset: u64, access: Access) {
    let (ty, align) = (e.ir.ty(value), access.align.at_offset(offset));
    if is_regular(e, ty, align) {
        e.store(value, base, offset, access);
    } else if ty.is_vector() {
        for index in 0..ty.lanes() {
            let lane = e.lane(value, index);
            store(e, lane, base, offset + u64::from(index * ty.width() / 8), access);
        }
    } else if ty.is_float() {
        let bits = e.bits_of(value);
        store(e, bits, base, offset, access);
    } else if goes_by_halves(e, ty) {
        for (half, at) in e.halves(value).into_iter().zip([0, ty.width() / 16]) {
            store(e, half, base, offset + u64::from(at), access);
        }
    } else {
        let [memory, count, unit] = in_pieces(e, ty, align);
        let operands = [memory, e.resize(value, e.ir.ty(memory), Op::ZEXT), count, unit];
        expand_with(e, op::store_bytes, e.ir.ty(memory), &operands, &mut |e, _, operands| {
            e.store(operands[1], base, offset + piece_offset(e, operands[2]), access);
            memory
        });
    }
}
