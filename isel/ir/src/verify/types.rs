//! The types and flags that each operation takes.

use crate::{Aggregate, AtomicOp, Error, Function, PointerType, Result, Value, host};
use patsel_core::{Flags, Op, Type};

pub(super) fn check(function: &Function, value: Value, buffer: &mut Vec<Type>) -> Result<()> {
    check_operands(function, value, buffer)?;
    let flags = function.flags(value);
    if !flags.is_empty()
        && let Some((_, flag)) = (flags - allowed_flags(function.op(value), function.ty(value))).iter().next()
    {
        return Err(function.error(value, format!("{} cannot have the flag `{flag}`", name(function, value))));
    }
    Ok(())
}

fn check_operands(function: &Function, value: Value, buffer: &mut Vec<Type>) -> Result<()> {
    let (ty, mut few) = (|operand| function.ty(operand), [Type::VOID; 2]);
    let types = match *function.operands(value) {
        [] => &few[..0],
        [only] => {
            few[0] = ty(only);
            &few[..1]
        }
        [first, second] => {
            few = [ty(first), ty(second)];
            &few[..]
        }
        ref many => {
            buffer.clear();
            buffer.extend(many.iter().copied().map(ty));
            &buffer[..]
        }
    };
    let fits = is_well_typed(function, value, types) || super::wide::fits(function, value, types);
    if fits { Ok(()) } else { Err(ill_typed(function, value, types)) }
}

fn name(function: &Function, value: Value) -> String {
    match host::name(function.op(value)) {
        Some(name) if function.op(value) != host::INTRINSIC => format!("`{name}`"),
        Some(_) if matches!(function.intrinsic(value), crate::Intrinsic::Assembly(_)) => {
            "inline assembly with these constraints".to_owned()
        }
        _ => "this intrinsic".to_owned(),
    }
}

#[cold]
fn ill_typed(function: &Function, value: Value, operands: &[Type]) -> Error {
    let operands: Vec<String> = operands.iter().take(8).map(|&ty| function.types.brief(ty)).collect();
    let mut message = format!("{} cannot take ({})", name(function, value), operands.join(", "));
    if function.ty(value) != Type::VOID {
        message += &format!(" and give {}", function.types.brief(function.ty(value)));
    }
    function.error(value, message)
}

fn allowed_flags(op: Op, ty: Type) -> Flags {
    match op {
        Op::ADD | Op::SUB | Op::MUL | Op::SHL | Op::TRUNC => Flags::NUW | Flags::NSW,
        Op::UDIV | Op::SDIV | Op::LSHR | Op::ASHR => Flags::EXACT,
        Op::OR => Flags::DISJOINT,
        Op::ZEXT | Op::UITOFP => Flags::NNEG,
        Op::ICMP => Flags::SAMESIGN,
        Op::CTLZ | Op::CTTZ => Flags::ZERO_POISON,
        Op::ABS => Flags::MIN_POISON,
        _ if op == Op::FCMP || !ty.is_int() => Flags::FAST,
        _ => Flags::NONE,
    }
}

pub(super) fn is_scalar_int(ty: Type) -> bool {
    ty.is_int() && !ty.is_vector()
}

pub(super) fn same_shape(a: Type, b: Type) -> bool {
    a.vector_length() == b.vector_length()
}

/// Whether `ty` has one bit for each lane of `of`.
pub(super) fn is_truth_of(ty: Type, of: Type) -> bool {
    ty.lane() == Type::I1 && same_shape(ty, of)
}

/// A pointer, or the integer that the back end has made of one.
fn is_address(function: &Function, ty: Type) -> bool {
    ty.is_pointer() || function.has_integer_addresses() && is_scalar_int(ty)
}

/// The address of an exception, alone or in a struct with a selector.
fn is_exception(function: &Function, ty: Type) -> bool {
    match function.types.aggregate(ty) {
        Some(Aggregate::Struct { fields, .. }) => {
            matches!(fields[..], [address, Type::I32 | Type::I64] if is_address(function, address))
        }
        _ => is_address(function, ty),
    }
}

fn member(function: &Function, value: Value, whole: Type) -> Option<Type> {
    let types = &function.types;
    let step = |ty, &index| Some(types.member(ty, index as u64).filter(|_| !types.is_wide_integer(ty))?.0);
    function.numbers(value).iter().try_fold(whole, step)
}

fn is_well_typed(function: &Function, value: Value, operands: &[Type]) -> bool {
    let (op, ty) = (function.op(value), function.ty(value));
    let all_same = |count| operands.len() == count && operands.iter().all(|&operand| operand == ty);
    let is_address = |ty| is_address(function, ty);
    let is_pointers =
        |ty: Type| ty.address_space().is_some() || function.has_integer_addresses() && ty.is_int();
    let is_atomic =
        |ty: Type| !ty.is_aggregate() && function.types.layout().as_integer(ty).size().is_power_of_two();
    match (op, operands) {
        (
            Op::ADD | Op::SUB | Op::MUL | Op::UDIV | Op::SDIV | Op::UREM | Op::SREM | Op::MULHU | Op::MULHS,
            _,
        )
        | (
            Op::AND
            | Op::OR
            | Op::XOR
            | Op::SHL
            | Op::LSHR
            | Op::ASHR
            | Op::SMIN
            | Op::SMAX
            | Op::UMIN
            | Op::UMAX,
            _,
        )
        | (Op::UADD_SAT | Op::SADD_SAT | Op::USUB_SAT | Op::SSUB_SAT | Op::USHL_SAT | Op::SSHL_SAT, _) => {
            ty.is_int() && all_same(2)
        }
        (Op::FSHL | Op::FSHR, _) => ty.is_int() && all_same(3),
        (Op::ABS | Op::CTLZ | Op::CTTZ | Op::CTPOP | Op::BITREVERSE, _) => ty.is_int() && all_same(1),
        (Op::BSWAP, _) => ty.is_int() && ty.width().is_multiple_of(16) && all_same(1),
        (Op::UCMP | Op::SCMP, &[a, b]) => {
            a == b && a.is_int() && ty.is_int() && ty.width() > 1 && same_shape(ty, a)
        }
        (Op::UADD_OVERFLOW | Op::USUB_OVERFLOW | Op::UMUL_OVERFLOW, &[a, b])
        | (Op::SADD_OVERFLOW | Op::SSUB_OVERFLOW | Op::SMUL_OVERFLOW, &[a, b]) => {
            a == b && a.is_int() && is_truth_of(ty, a)
        }
        (Op::ICMP, &[a, b]) => a == b && (a.is_int() || is_pointers(a)) && is_truth_of(ty, a),
        (Op::FCMP, &[a, b]) => a == b && a.is_float() && is_truth_of(ty, a),
        (Op::SELECT, &[condition, a, b]) => is_truth_of(condition, ty) && a == ty && b == ty,
        (Op::SELECT_WHOLE, &[Type::I1, a, b]) => a == ty && b == ty,
        (Op::FREEZE, _) => all_same(1),

        (
            Op::FADD | Op::FSUB | Op::FMUL | Op::FDIV | Op::FREM | Op::COPYSIGN | Op::MINNUM | Op::MAXNUM,
            _,
        ) => ty.is_float() && all_same(2),
        (Op::FNEG | Op::FABS | Op::SQRT, _) => ty.is_float() && all_same(1),
        (Op::FMA, _) => ty.is_float() && all_same(3),

        (Op::BITCAST, &[from]) => {
            !ty.is_aggregate() && (from == ty || ty.size() > 0 && from.size() == ty.size())
        }
        (Op::TRUNC, &[from]) => {
            from.is_int() && ty.is_int() && same_shape(from, ty) && from.width() > ty.width()
        }
        (Op::ZEXT | Op::SEXT, &[from]) => {
            from.is_int() && ty.is_int() && same_shape(from, ty) && from.width() < ty.width()
        }
        (Op::FPTRUNC, &[from]) => {
            from.is_float() && ty.is_float() && same_shape(from, ty) && from.width() > ty.width()
        }
        (Op::FPEXT, &[from]) => {
            from.is_float() && ty.is_float() && same_shape(from, ty) && from.width() < ty.width()
        }
        (Op::FPTOSI | Op::FPTOUI, &[from]) => from.is_float() && ty.is_int() && same_shape(from, ty),
        (Op::SITOFP | Op::UITOFP, &[from]) => from.is_int() && ty.is_float() && same_shape(from, ty),
        (host::PTR_TO_INT, &[from]) => is_pointers(from) && ty.is_int() && same_shape(from, ty),
        (host::INT_TO_PTR, &[from]) => from.is_int() && is_pointers(ty) && same_shape(from, ty),
        (host::ADDRESS_SPACE_CAST, &[from]) => is_pointers(from) && is_pointers(ty) && same_shape(from, ty),

        (Op::SPLAT_VECTOR, &[lane]) => {
            let is_wider = is_scalar_int(lane) && ty.is_int() && lane.width() > ty.width();
            ty.vector_length().is_some() && (lane == ty.scalar() || is_wider)
        }
        (Op::EXTRACTELEMENT, &[vector, Type::I32]) => {
            vector.vector_length().is_some() && ty == vector.scalar()
        }
        (Op::INSERTELEMENT, &[vector, lane, Type::I32]) => vector == ty && lane != ty && lane == ty.scalar(),
        (host::SHUFFLE, &[a, b]) => {
            let lanes = i64::from(a.vector_length().unwrap_or(0));
            a == b
                && a.scalar() == ty.scalar()
                && function.numbers(value).iter().all(|&lane| lane < 2 * lanes)
        }
        (Op::PAIR, &[low, high]) => low == high && ty.half() == Some(low),
        (Op::LOW_HALF | Op::HIGH_HALF, &[whole]) => whole.half() == Some(ty),
        (host::EXTRACT_VALUE, &[whole]) => member(function, value, whole) == Some(ty),
        (host::INSERT_VALUE, &[whole, part]) => whole == ty && member(function, value, whole) == Some(part),

        (Op::LOAD | host::VA_ARG, &[address])
        | (Op::STORE, &[_, address])
        | (Op::BR_INDIRECT, &[address]) => is_address(address),
        (host::GEP, &[base, ref indices @ ..]) => {
            let fits = |part: Type| part.vector_length().is_none() || same_shape(part, ty);
            is_pointers(base) && fits(base) && indices.iter().all(|&index| index.is_int() && fits(index))
        }
        (host::ALLOCA | host::SWITCH, &[integer]) => is_scalar_int(integer),
        (host::ATOMIC_LOAD, &[address]) => is_address(address) && is_atomic(ty),
        (host::ATOMIC_STORE, &[stored, address]) => is_address(address) && is_atomic(stored),
        (host::CMPXCHG, &[address, old, new]) => is_address(address) && old == new && is_atomic(old),
        (host::ATOMIC_RMW, &[address, operand]) => {
            let fits = match function.atomic_op(value) {
                AtomicOp::Exchange => true,
                AtomicOp::Apply(Op::FADD | Op::FSUB | Op::MINNUM | Op::MAXNUM)
                | AtomicOp::Minimum
                | AtomicOp::Maximum => ty.is_float(),
                _ => is_scalar_int(ty),
            };
            is_address(address) && operand == ty && is_atomic(ty) && fits
        }

        (host::PHI, _) => all_same(operands.len()),
        (host::INTRINSIC, _) => {
            function.has_integer_addresses() || super::intrinsics::fits(function, value, operands)
        }
        (Op::CALL, &[callee, ..]) => is_address(callee),
        (Op::RET | host::FOREIGN_CALL, _)
        | (Op::BR_IF, [Type::I1])
        | (Op::BR | host::UNREACHABLE | host::FENCE, []) => true,
        (host::INVOKE, [_]) => function.op(function.operand(value, 0)) == Op::CALL,
        (host::LANDING_PAD, _) => is_exception(function, ty),
        (host::RESUME, &[exception]) => is_exception(function, exception),
        (Op::TRAP, []) => ty == Type::VOID,
        // The operations that others add are theirs to check.
        _ => host::name(op).is_none(),
    }
}
