//! `getelementptr` as arithmetic. The constant is added last, where a load or a store can absorb it.

use crate::context::editor::Editor;
use patsel_core::{Flags, Op, Type};
use patsel_ir::{Address, Value, host};
use patsel_rewrite::Operation;
use smallvec::SmallVec;

pub(super) fn lower(e: &mut Editor, gep: Value) {
    let ty = e.ir.ty(gep);
    let (&[base], false) = (e.ir.operands(gep), ty.is_vector()) else {
        let address = compute(e, gep);
        return e.ir.replace(gep, address);
    };
    // Most only add a constant, and become that sum where they stand.
    let (mut operands, mut offset) = ([base], e.ir.offset_and_strides(gep).0);
    if e.ir.op(base) == Op::ADD && is_only_accessed(e, gep) {
        gather_constants(e, &mut operands, &[], &mut offset);
    }
    if offset as u128 & ty.mask() == 0 {
        return e.ir.replace(gep, operands[0]);
    }
    let constant = e.constant(ty, offset);
    e.ir.set_operation(gep, Operation::new(Op::ADD, ty));
    e.ir.set_operands(gep, &[operands[0], constant]);
}

fn compute(e: &mut Editor, gep: Value) -> Value {
    let ty = e.ir.ty(gep);
    let (mut offset, strides) = e.ir.offset_and_strides(gep);
    let strides = SmallVec::<[i64; 4]>::from_slice(strides);
    let mut operands = e.operands(gep);
    if !ty.is_vector() && is_only_accessed(e, gep) {
        gather_constants(e, &mut operands, &strides, &mut offset);
    }
    let mut address = spread(e, operands[0], ty);
    for (&index, &stride) in operands[1..].iter().zip(&strides) {
        let index = spread(e, index, ty);
        let index = e.resize(index, ty, Op::SEXT);
        let scaled = match (stride as u64 as u128 & ty.mask()).is_power_of_two() {
            true => e.apply(Op::SHL, index, stride.trailing_zeros()),
            false => e.apply(Op::MUL, index, stride),
        };
        address = e.binary(Op::ADD, address, scaled);
    }
    e.apply(Op::ADD, address, offset)
}

/// `value` in each lane, if `ty` is a vector and it is not.
fn spread(e: &mut Editor, value: Value, ty: Type) -> Value {
    let own = e.ir.ty(value);
    if ty.is_vector() && !own.is_vector() {
        e.build(Op::SPLAT_VECTOR, ty.with_lane(own), &[value])
    } else {
        value
    }
}

/// Whether every user can take a constant offset for nothing.
fn is_only_accessed(e: &Editor, address: Value) -> bool {
    e.ir.uses(address).all(|used| match e.ir.op(used.user) {
        Op::LOAD => true,
        Op::STORE => used.index == 1,
        op => op == host::GEP && e.ir.operands(used.user).len() == 1,
    })
}

/// Moves constants from the base and the indices to `offset`, so that neighbouring accesses share the rest.
fn gather_constants(e: &mut Editor, operands: &mut [Value], strides: &[i64], offset: &mut i64) {
    let reach = 1i64 << (e.subtarget.tuning.offset_bits.clamp(1, 32) - 1);
    let keeps_base = *offset == 0 && is_ready_to_index(e, operands, strides);
    let mut absorb = |amount: Option<i64>| {
        let sum =
            amount.and_then(|amount| offset.checked_add(amount)).filter(|sum| (-reach..reach).contains(sum));
        sum.map(|sum| *offset = sum).is_some()
    };
    let (base, inner) = e.base_and_offset(operands[0]);
    if !keeps_base && absorb(Some(inner)) {
        operands[0] = base;
    }
    if let Some(address) = e.ir.address(operands[0]).filter(|_| !strides.is_empty())
        && absorb(Some(address.offset))
    {
        operands[0] = e.ir.intern_symbol(e.ir.ty(base), Address::from(address.base));
    }
    for (index, &stride) in operands[1..].iter_mut().zip(strides) {
        let is_sum = e.ir.op(*index) == Op::ADD || e.ir.flags(*index).contains(Flags::DISJOINT);
        if is_sum
            && e.ir.ty(*index) == e.ir.ty(base)
            && let Some(step) = e.signed(e.ir.operand(*index, 1))
            && absorb((step as i64).checked_mul(stride))
        {
            *index = e.ir.operand(*index, 0);
        }
    }
}

/// Whether the base comes from an earlier block, and an access could add the index to it but no offset besides.
fn is_ready_to_index(e: &Editor, operands: &[Value], strides: &[i64]) -> bool {
    let (&[base, index], &[stride @ (1 | 2 | 4 | 8)]) = (operands, strides) else { return false };
    let tuning = &e.subtarget.tuning;
    !tuning.offset_with_index
        && e.ir.op(index) != Op::ADD
        && e.ir.block_of(base) != e.ir.block_of(e.cursor)
        && (tuning.takes_index)(Type::int(8 * stride as u32), stride.trailing_zeros())
}
