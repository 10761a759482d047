//! The operations that take or give an integer of more than 128 bits, beyond those that any aggregate has.

use super::types::is_scalar_int;
use crate::{Aggregate, Function, Intrinsic, PointerType, Value, host};
use patsel_core::{Op, Type};

#[cold]
pub(super) fn fits(function: &Function, value: Value, operands: &[Type]) -> bool {
    let (types, ty) = (&function.types, function.ty(value));
    let (is_wide, width) = (|ty| types.is_wide_integer(ty), |ty| types.integer_width(ty));
    let all_same = |count| is_wide(ty) && operands.len() == count && operands.iter().all(|&each| each == ty);
    let is_float = |ty: Type| ty.is_float() && !ty.is_vector();
    match (function.op(value), operands) {
        (Op::ADD | Op::SUB | Op::MUL | Op::UDIV | Op::SDIV | Op::UREM | Op::SREM, _)
        | (Op::AND | Op::OR | Op::XOR | Op::SHL | Op::LSHR | Op::ASHR, _)
        | (Op::SMIN | Op::SMAX | Op::UMIN | Op::UMAX, _)
        | (Op::UADD_SAT | Op::SADD_SAT | Op::USUB_SAT | Op::SSUB_SAT, _) => all_same(2),
        (Op::FSHL | Op::FSHR, _) => all_same(3),
        (Op::ABS | Op::CTLZ | Op::CTTZ | Op::CTPOP | Op::BITREVERSE, _) => all_same(1),
        (Op::BSWAP, _) => all_same(1) && width(ty).is_some_and(|width| width.is_multiple_of(16)),
        (Op::ICMP, &[a, b]) => a == b && is_wide(a) && ty == Type::I1,
        (Op::UCMP | Op::SCMP, &[a, b]) => a == b && is_wide(a) && is_scalar_int(ty) && ty.width() > 1,
        (Op::TRUNC, &[from]) => width(ty).is_some() && width(from) > width(ty),
        (Op::ZEXT | Op::SEXT, &[from]) => width(from).is_some() && width(from) < width(ty),
        (Op::BITCAST, &[from]) => width(from) == Some(ty.size()) || width(ty) == Some(from.size()),
        (Op::FPTOSI | Op::FPTOUI, &[from]) => is_float(from) && is_wide(ty),
        (Op::SITOFP | Op::UITOFP, &[from]) => is_wide(from) && is_float(ty),
        (host::PTR_TO_INT, &[from]) => from.is_pointer() && is_wide(ty),
        (host::INT_TO_PTR, &[from]) => is_wide(from) && ty.is_pointer(),
        (host::INTRINSIC, &[a, b]) => {
            matches!(function.intrinsic(value), Intrinsic::WithOverflow { .. })
                && a == b
                && is_wide(a)
                && matches!(types.aggregate(ty), Some(Aggregate::Struct { fields, .. }) if **fields == [a, Type::I1])
        }
        _ => false,
    }
}
