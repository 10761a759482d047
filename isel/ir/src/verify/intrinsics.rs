//! The operands and results of intrinsics.

use super::types::{is_scalar_int, is_truth_of, same_shape};
use crate::{Aggregate, Function, Intrinsic, PointerType, Value};
use patsel_core::{Op, Type};

pub(super) fn fits(function: &Function, value: Value, operands: &[Type]) -> bool {
    use Intrinsic::*;
    let ty = function.ty(value);
    let is_void = ty == Type::VOID;
    let is_constant = |index| function.constant_bits(function.operand(value, index)).is_some();
    let floats =
        |count| ty.is_float() && operands.len() == count && operands.iter().all(|&operand| operand == ty);
    let pair = match function.types.aggregate(ty) {
        Some(Aggregate::Struct { fields, .. }) => <[Type; 2]>::try_from(&fields[..]).ok(),
        _ => None,
    };
    let is_masked = |vector: Type, address: Type, mask: Type| {
        let is_address =
            address.is_pointer() || address.address_space().is_some() && same_shape(address, vector);
        vector.vector_length().is_some()
            && vector.width().is_multiple_of(8)
            && is_address
            && is_truth_of(mask, vector)
    };
    match (function.intrinsic(value), operands) {
        (MaskedLoad, &([address, mask, others] | [address, Type::I32, mask, others])) => {
            others == ty && is_masked(ty, address, mask)
        }
        (MaskedStore, &([vector, address, mask] | [vector, address, Type::I32, mask])) => {
            is_void && is_masked(vector, address, mask)
        }
        (ActiveLanes, &[start, end]) => {
            start == end && is_scalar_int(start) && ty.vector_length().is_some() && ty.lane() == Type::I1
        }
        (Memcpy { .. } | Memmove, &[to, from, length, Type::I1]) => {
            is_void && to.is_pointer() && from.is_pointer() && is_scalar_int(length) && is_constant(3)
        }
        (Memset { .. }, &[to, Type::I8, length, Type::I1]) => {
            is_void && to.is_pointer() && is_scalar_int(length) && is_constant(3)
        }
        (VaStart | VaEnd | StackRestore, &[pointer])
        | (LifetimeStart | LifetimeEnd, &([pointer] | [_, pointer])) => is_void && pointer.is_pointer(),
        (VaCopy, &[to, from]) => is_void && to.is_pointer() && from.is_pointer(),
        (StackSave | ThreadPointer, []) => ty.is_pointer(),
        // `invariant.start` gives a token for `invariant.end`.
        (Hint, _) => is_void || ty.is_pointer(),
        (DebugTrap, []) => is_void,
        (CanonicalFrameAddress, [Type::I32]) => ty.is_pointer(),
        (UnwindInit, []) => is_void,
        (TypeId, &[pointer]) => pointer.is_pointer() && ty == Type::I32,
        (Identity, &[first, ..]) => first == ty,
        (Assembly(number), _) => {
            let all = function.assembly(number).constraints.iter();
            let (results, arguments): (Vec<_>, Vec<_>) = all.partition(|constraint| constraint.is_result());
            let is_struct = matches!(function.types.aggregate(ty), Some(Aggregate::Struct { .. }));
            let gives_all = match results.len() {
                0 => is_void,
                1 => !is_void,
                count => is_struct && function.types.member_count(ty) == count as u64,
            };
            gives_all
                && arguments.len() == operands.len()
                && arguments
                    .iter()
                    .zip(operands)
                    .all(|(own, operand)| !own.is_indirect || operand.is_pointer())
        }
        (WithOverflow { .. }, &[a, b]) => {
            a == b && a.is_int() && pair.is_some_and(|[result, bit]| result == a && is_truth_of(bit, a))
        }
        (FMulAdd, _) => floats(3),
        (Math("pow" | "atan2" | "fminimum_num" | "fmaximum_num") | Minimum | Maximum, _) => floats(2),
        (Math("ldexp") | Powi, &[base, power]) => ty.is_float() && base == ty && power.is_int(),
        (Math("lround" | "llround" | "lrint" | "llrint") | FloatToIntSat { .. }, &[from]) => {
            from.is_float() && ty.is_int() && same_shape(from, ty)
        }
        (Math(name), _) => floats(1) && name != "ldexp",
        (Canonicalize, _) => floats(1),
        (Frexp, &[from]) => {
            from.is_float() && pair.is_some_and(|[part, power]| part == from && power.is_int())
        }
        (Modf | SinCos, &[from]) => from.is_float() && pair == Some([from, from]),
        (IsFpClass, &[from, Type::I32]) => from.is_float() && is_truth_of(ty, from) && is_constant(1),
        (Reduce(Op::FADD | Op::FMUL), _) => {
            matches!(*operands, [start, vector] if ty.is_float() && start == ty && vector.is_vector() && vector.lane() == ty)
        }
        (Reduce(op), &[vector]) => {
            vector.is_vector()
                && vector.lane() == ty
                && ty.is_float() == matches!(op, Op::MINNUM | Op::MAXNUM)
        }
        (Coordinate(crate::Coordinate::HiddenArguments | crate::Coordinate::DispatchPacket), []) => {
            ty.is_pointer()
        }
        (Coordinate(_), []) => ty == Type::I32,
        (IsConstant, [_]) => ty == Type::I1,
        (ObjectSize, &[pointer, Type::I1, ..]) => pointer.is_pointer() && is_scalar_int(ty) && is_constant(1),
        (PtrMask | LoadRelative, &[pointer, integer]) => {
            pointer.is_pointer() && pointer == ty && is_scalar_int(integer)
        }
        (ThreadLocalAddress, &[pointer]) => pointer.is_pointer() && pointer == ty,
        (FrameAddress | ReturnAddress, [Type::I32]) => ty.is_pointer() && is_constant(0),
        _ => false,
    }
}
