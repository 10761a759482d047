//! Atomic operations. All that are ordered at all are made sequentially consistent.

use crate::boundary::BARRIER;
use crate::context::editor::Editor;
use crate::context::parts;
use crate::context::{calls, flow};
use patsel_core::{Cond, Op, Type};
use patsel_ir::{Access, AtomicOp, Ordering, Result, Value, host};
use patsel_rewrite::Operation;

/// By the logarithm of the size.
const COMPARE_SWAP: [&str; 5] = [
    "__sync_val_compare_and_swap_1",
    "__sync_val_compare_and_swap_2",
    "__sync_val_compare_and_swap_4",
    "__sync_val_compare_and_swap_8",
    "__sync_val_compare_and_swap_16",
];

/// Any atomic operation but `atomicrmw`. One that turns into that is added to `updates`.
pub(super) fn lower(e: &mut Editor, value: Value, updates: &mut Vec<Value>) -> Result<Option<Value>> {
    let (ty, operands, access) = (e.ir.ty(value), e.operands(value), e.ir.access(value));
    let plain = Access { volatile: true, ordering: None, ..access };
    let is_ordered = access.ordering > Some(Ordering::Relaxed);
    let is_total = access.ordering == Some(Ordering::SequentiallyConsistent);
    match e.ir.op(value) {
        host::ATOMIC_LOAD if integer(e, ty, access)?.width() > e.pointer.width() => {
            let zero = e.constant(Type::int(ty.size()), 0);
            let bits = compare_swap(e, operands[0], zero, zero)?;
            Ok(Some(e.bitcast(bits, ty)))
        }
        host::ATOMIC_LOAD => {
            fence(e, is_total)?;
            let loaded = e.load(ty, operands[0], 0, plain);
            fence(e, is_ordered).map(|()| Some(loaded))
        }
        host::ATOMIC_STORE if integer(e, e.ir.ty(operands[0]), access)?.width() > e.pointer.width() => {
            let swap = e.build(host::ATOMIC_RMW, e.ir.ty(operands[0]), &[operands[1], operands[0]]);
            e.ir.set_access(swap, access);
            e.ir.set_atomic_op(swap, AtomicOp::Exchange);
            updates.push(swap);
            Ok(None)
        }
        host::ATOMIC_STORE => {
            fence(e, is_ordered)?;
            e.store(operands[0], operands[1], 0, plain);
            fence(e, is_total).map(|()| None)
        }
        host::CMPXCHG => {
            integer(e, e.ir.ty(operands[1]), access)?;
            let old = compare_swap(e, operands[0], operands[1], operands[2])?;
            let succeeded = are_equal(e, old, operands[1]);
            parts::of_members(e, ty, &[old, succeeded]).map(Some)
        }
        _ => fence(e, true).map(|()| None),
    }
}

/// Replaces an `atomicrmw`: with the target's operation, or else with a loop that compares and swaps.
pub(super) fn update(e: &mut Editor, value: Value) -> Result<()> {
    e.cursor = value;
    let (ty, op, access) = (e.ir.ty(value), e.ir.atomic_op(value), e.ir.access(value));
    let (address, operand) = (e.ir.operand(value, 0), e.ir.operand(value, 1));
    let bits = integer(e, ty, access)?;
    let name = match op {
        AtomicOp::Exchange => "atomic_swap".into(),
        AtomicOp::Nand => "atomic_nand".into(),
        AtomicOp::Apply(op) => format!("atomic_{}", e.subtarget.operation_name(op)),
    };
    if let Some(old) = declared(e, &name, ty, &[address, operand]) {
        e.ir.replace(value, old);
        return Ok(());
    }

    let guess = e.load(bits, address, 0, Access { volatile: true, ordering: None, ..access });
    let (before, offset) = (e.block_of(value), e.ir.offset(value));
    let after = e.ir.split_block(value);
    let retry = flow::add_block(e.ir, offset);
    e.ir.append(before, Operation::new(Op::BR, Type::VOID), &[], offset);
    e.ir.add_edge(before, retry, 0);
    e.ir.add_edge(retry, after, 0);
    e.ir.add_edge(retry, retry, 0);

    e.cursor = e.terminator(retry);
    let expected = e.build(host::PHI, bits, &[guess]);
    let old = e.bitcast(expected, ty);
    let new = match op {
        AtomicOp::Exchange => operand,
        AtomicOp::Nand => {
            let both = e.binary(Op::AND, old, operand);
            e.apply(Op::XOR, both, -1)
        }
        AtomicOp::Apply(op) => e.binary(op, old, operand),
    };
    let new = e.bits_of(new);
    let found = compare_swap(e, address, expected, new)?;
    e.ir.push_operand(expected, found);
    let succeeded = are_equal(e, found, expected);
    flow::make_branch(e.ir, e.cursor, Op::BR_IF, succeeded);
    e.ir.replace(value, old);
    Ok(())
}

/// The integer as large as `ty`, if the access can be atomic.
fn integer(e: &Editor, ty: Type, access: Access) -> Result<Type> {
    let size = ty.size();
    if !matches!(size, 8 | 16 | 32 | 64 | 128) || access.align.bytes() < u64::from(size / 8) {
        let (ty, align) = (e.ir.types.brief(ty), access.align.bytes());
        return Err(e.unsupported(format_args!("an atomic access to {ty} with alignment {align}")));
    }
    Ok(Type::int(size))
}

fn are_equal(e: &mut Editor, left: Value, right: Value) -> Value {
    e.insert(Operation::new(Op::ICMP, Type::I1).with_cond(Cond::EQ), &[left, right])
}

fn compare_swap(e: &mut Editor, address: Value, expected: Value, new: Value) -> Result<Value> {
    let (ty, operands) = (e.ir.ty(new), [address, expected, new]);
    match declared(e, "compare_swap", ty, &operands) {
        Some(old) => Ok(old),
        None => calls::library_value(e, COMPARE_SWAP[(ty.width() / 8).ilog2() as usize], ty, &operands),
    }
}

fn fence(e: &mut Editor, is_needed: bool) -> Result<()> {
    if !is_needed {
        e.build(BARRIER, Type::VOID, &[]);
    } else if declared(e, "fence", Type::VOID, &[]).is_none() {
        calls::call_library(e, "__sync_synchronize", Type::VOID, &[])?;
    }
    Ok(())
}

/// An operation of the target's rules, marked so that it is never moved, shared or dropped.
fn declared(e: &mut Editor, name: &str, ty: Type, operands: &[Value]) -> Option<Value> {
    let value = e.try_named(name, ty, operands)?;
    e.ir.set_access(value, Access { volatile: true, ..Access::default() });
    Some(value)
}
