//! Calls of the `__atomic_` functions, for what the processor cannot do without a lock.

use crate::context::calls::{call_library, library_value};
use crate::context::editor::Editor;
use patsel_core::{Op, Type};
use patsel_ir::{Access, AtomicOp, Ordering, Result, Value};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Library {
    /// A function for each size, which takes values and needs their natural alignment.
    Sized,
    /// Functions that take a size, and the addresses of values.
    AnySize,
}

/// The function for the size of an integer type.
macro_rules! sized {
    ($name:literal, $bits:expr) => { sized!($name, $bits, 1 2 4 8 16) };
    ($name:literal, $bits:expr, $($size:literal)*) => {
        [$(concat!("__atomic_", $name, "_", $size)),*][($bits.width() / 8).ilog2() as usize]
    };
}

pub(super) fn load(
    e: &mut Editor,
    library: Library,
    bits: Type,
    address: Value,
    access: Access,
) -> Result<Value> {
    let order = memory_order(e, access.ordering);
    if library == Library::Sized {
        return library_value(e, sized!("load", bits), bits, &[address, order]);
    }
    let (size, room) = (size_of(e, bits), e.temporary(bits));
    call_library(e, "__atomic_load", Type::VOID, &[size, address, room, order])?;
    Ok(e.load(bits, room, 0, e.natural(bits)))
}

pub(super) fn store(
    e: &mut Editor,
    library: Library,
    value: Value,
    address: Value,
    access: Access,
) -> Result<()> {
    let (bits, order) = (e.ir.ty(value), memory_order(e, access.ordering));
    if library == Library::Sized {
        return call_library(e, sized!("store", bits), Type::VOID, &[address, value, order]).map(drop);
    }
    let arguments = [size_of(e, bits), address, in_memory(e, value), order];
    call_library(e, "__atomic_store", Type::VOID, &arguments).map(drop)
}

/// Gives the old value.
pub(super) fn compare_swap(
    e: &mut Editor,
    library: Library,
    [expected, new]: [Value; 2],
    address: Value,
    access: Access,
) -> Result<Value> {
    // A failure only reads.
    let on_failure = access.ordering.map(|ordering| match ordering {
        Ordering::Release => Ordering::Relaxed,
        Ordering::AcquireRelease => Ordering::Acquire,
        _ => ordering,
    });
    let [success, failure] = [access.ordering, on_failure].map(|ordering| memory_order(e, ordering));
    let (bits, old) = (e.ir.ty(new), in_memory(e, expected));
    if library == Library::Sized {
        call_library(
            e,
            sized!("compare_exchange", bits),
            Type::VOID,
            &[address, old, new, success, failure],
        )?;
    } else {
        let arguments = [size_of(e, bits), address, old, in_memory(e, new), success, failure];
        call_library(e, "__atomic_compare_exchange", Type::VOID, &arguments)?;
    }
    Ok(e.load(bits, old, 0, e.natural(bits)))
}

/// Gives the old value, or `None` if the library has no function for the update.
pub(super) fn update(
    e: &mut Editor,
    library: Library,
    op: AtomicOp,
    operand: Value,
    address: Value,
    access: Access,
) -> Result<Option<Value>> {
    let bits = e.ir.ty(operand);
    let name = match op {
        _ if library == Library::AnySize => return Ok(None),
        AtomicOp::Exchange => sized!("exchange", bits),
        AtomicOp::Nand => sized!("fetch_nand", bits),
        AtomicOp::Apply(Op::ADD) => sized!("fetch_add", bits),
        AtomicOp::Apply(Op::SUB) => sized!("fetch_sub", bits),
        AtomicOp::Apply(Op::AND) => sized!("fetch_and", bits),
        AtomicOp::Apply(Op::OR) => sized!("fetch_or", bits),
        AtomicOp::Apply(Op::XOR) => sized!("fetch_xor", bits),
        _ => return Ok(None),
    };
    let order = memory_order(e, access.ordering);
    call_library(e, name, bits, &[address, operand, order])
}

/// As C numbers them.
fn memory_order(e: &mut Editor, ordering: Option<Ordering>) -> Value {
    let number = match ordering {
        None | Some(Ordering::Relaxed) => 0,
        Some(Ordering::Acquire) => 2,
        Some(Ordering::Release) => 3,
        Some(Ordering::AcquireRelease) => 4,
        Some(Ordering::SequentiallyConsistent) => 5,
    };
    e.constant(Type::I32, number)
}

fn size_of(e: &mut Editor, bits: Type) -> Value {
    e.constant(e.pointer, bits.width() / 8)
}

fn in_memory(e: &mut Editor, value: Value) -> Value {
    let ty = e.ir.ty(value);
    let room = e.temporary(ty);
    e.store(value, room, 0, e.natural(ty));
    room
}
