//! Intrinsics on floats: operations that the target's rules declare, or calls of the C library.

use super::vectors;
use crate::context::calls;
use crate::context::editor::{Editor, Values};
use crate::context::expansion::{expand, op};
use crate::context::parts;
use crate::context::target_op::TargetOp;
use patsel_core::plan::Shape;
use patsel_core::{Cond, Op, Type};
use patsel_ir::{Intrinsic, Result, Value};

macro_rules! library {
    ($($name:literal)*) => { &[$([$name, concat!($name, "f"), concat!($name, "l")]),*] };
}

/// Each function for `double`, `float` and `long double`.
const LIBRARY: &[[&str; 3]] = library! {
    "floor" "ceil" "trunc" "rint" "nearbyint" "round" "roundeven" "lrint" "llrint" "lround" "llround"
    "sin" "cos" "tan" "asin" "acos" "atan" "atan2" "sinh" "cosh" "tanh"
    "exp" "exp2" "exp10" "log" "log2" "log10" "pow" "ldexp" "frexp" "modf" "fminimum_num" "fmaximum_num"
};

pub(super) fn lower(e: &mut Editor, intrinsic: Intrinsic, ty: Type, operands: &[Value]) -> Result<Value> {
    let float = operands.first().map_or(Type::VOID, |&first| e.ir.ty(first));
    let declared = match intrinsic {
        Intrinsic::FMulAdd => return Ok(multiply_add(e, operands)),
        Intrinsic::IsFpClass if float == Type::F80 => {
            // An fp128 has the same exponents, but converting to it quiets a NaN.
            if e.ir.constant_bits(operands[1]).is_some_and(|mask| matches!(mask & 3, 1 | 2)) {
                return Err(e.unsupported("telling the signalling NaNs of x86_fp80 from the quiet ones"));
            }
            let wider = e.build(Op::FPEXT, Type::F128, &operands[..1]);
            return Ok(is_in_classes(e, wider, operands[1]));
        }
        Intrinsic::IsFpClass => return Ok(is_in_classes(e, operands[0], operands[1])),
        Intrinsic::Canonicalize => "canonicalize",
        Intrinsic::Math("trunc") => "ftrunc",
        Intrinsic::Math(name) => name,
        Intrinsic::Minimum => "minimum",
        Intrinsic::Maximum => "maximum",
        Intrinsic::FloatToIntSat { signed: true } => "fptosi_sat",
        Intrinsic::FloatToIntSat { signed: false } => "fptoui_sat",
        Intrinsic::Powi => "powi",
        Intrinsic::Frexp => "frexp",
        Intrinsic::Modf => "modf",
        Intrinsic::SinCos => "sincos",
        _ => return Err(e.unsupported(format_args!("the intrinsic {intrinsic:?} with a result"))),
    };
    if let Some(value) = e.try_target_op(TargetOp::Float(declared), ty, operands) {
        return Ok(value);
    }
    if ty.is_vector() {
        return vectors::lane_by_lane(e, ty, operands, |e, lanes| lower(e, intrinsic, ty.lane(), lanes));
    }
    if intrinsic == Intrinsic::Canonicalize {
        return Ok(e.binary(Op::MINNUM, operands[0], operands[0]));
    }
    if let Intrinsic::FloatToIntSat { signed } = intrinsic {
        return Ok(to_saturated(e, operands[0], ty, signed));
    }
    let refuse = |e: &Editor| e.unsupported(format_args!("llvm.{declared} of {}", e.ir.types.brief(float)));
    let column = match float {
        Type::F64 => 0,
        Type::F32 => 1,
        Type::F128 | Type::F80 => 2,
        Type::F16 if ty.width() != 0 => return through_single(e, intrinsic, ty, operands),
        _ => return Err(refuse(e)),
    };
    let call = |e: &mut Editor, name: &str, result: Type, operands: &[Value]| {
        let names = LIBRARY.iter().find(|names| names[0] == name).ok_or_else(|| refuse(e))?;
        calls::library_value(e, names[column], result, operands)
    };
    match intrinsic {
        Intrinsic::Math("ldexp") => {
            let exponent = saturated_int(e, operands[1]);
            call(e, "ldexp", ty, &[operands[0], exponent])
        }
        Intrinsic::Math(name @ ("lrint" | "llrint" | "lround" | "llround")) => {
            let is_long = !name.starts_with("ll") && ty.width() <= e.pointer.width();
            let (long, longer) =
                if name.ends_with("rint") { ("lrint", "llrint") } else { ("lround", "llround") };
            let (name, returned) = if is_long { (long, e.pointer) } else { (longer, Type::I64) };
            call(e, name, returned, operands).map(|whole| e.resize(whole, ty, Op::SEXT))
        }
        Intrinsic::Math(name) => call(e, name, ty, operands),
        Intrinsic::Powi if e.ir.ty(operands[1]).width() > 32 => {
            Err(e.unsupported("llvm.powi with an exponent of more than 32 bits"))
        }
        Intrinsic::Powi => {
            let operands = [operands[0], e.resize(operands[1], Type::I32, Op::SEXT)];
            let long = if float == Type::F80 { "__powixf2" } else { "__powitf2" };
            calls::library_value(e, ["__powidf2", "__powisf2", long][column], ty, &operands)
        }
        Intrinsic::SinCos => {
            let members = [call(e, "sin", float, operands)?, call(e, "cos", float, operands)?];
            parts::of_members(e, ty, &members)
        }
        Intrinsic::Frexp | Intrinsic::Modf => {
            let second = if intrinsic == Intrinsic::Modf { float } else { Type::I32 };
            let address = e.temporary(second);
            let fraction = call(e, declared, float, &[operands[0], address])?;
            let rest = e.load(second, address, 0, e.natural(second));
            let wanted = e.ir.types.member(ty, 1).map_or(second, |(member, _)| member);
            let rest = e.resize(rest, wanted, Op::SEXT);
            parts::of_members(e, ty, &[fraction, rest])
        }
        _ => Err(refuse(e)),
    }
}

/// `llvm.fptosi.sat` and `llvm.fptoui.sat`.
fn to_saturated(e: &mut Editor, float: Value, ty: Type, is_signed: bool) -> Value {
    let float = match e.ir.ty(float) {
        Type::F16 => e.build(Op::FPEXT, Type::F32, &[float]),
        Type::F80 => e.build(Op::FPEXT, Type::F128, &[float]),
        _ => float,
    };
    let wider = Type::int(ty.width().next_power_of_two().max(8));
    let whole = expand(e, if is_signed { op::to_signed } else { op::to_unsigned }, wider, &[float]);
    if wider == ty {
        return whole;
    }
    let most = (ty.mask() >> u32::from(is_signed)) as i128;
    let clamped = if is_signed {
        let below = e.apply(Op::SMIN, whole, most);
        e.apply(Op::SMAX, below, !most)
    } else {
        e.apply(Op::UMIN, whole, most)
    };
    e.build(Op::TRUNC, ty, &[clamped])
}

/// The `int` that is nearest to a signed number.
fn saturated_int(e: &mut Editor, mut number: Value) -> Value {
    if e.ir.ty(number).width() > 32 {
        number = e.apply(Op::SMAX, number, i32::MIN);
        number = e.apply(Op::SMIN, number, i32::MAX);
    }
    e.resize(number, Type::I32, Op::SEXT)
}

/// The C library has no functions on `half`.
fn through_single(e: &mut Editor, intrinsic: Intrinsic, ty: Type, operands: &[Value]) -> Result<Value> {
    let widen = |&half: &Value| {
        if e.ir.ty(half) == Type::F16 { e.build(Op::FPEXT, Type::F32, &[half]) } else { half }
    };
    let operands: Values = operands.iter().map(widen).collect();
    if ty != Type::F16 {
        return lower(e, intrinsic, ty, &operands);
    }
    let single = lower(e, intrinsic, Type::F32, &operands)?;
    Ok(e.build(Op::FPTRUNC, ty, &[single]))
}

/// Fused only where an instruction does it.
fn multiply_add(e: &mut Editor, operands: &[Value]) -> Value {
    let ty = e.ir.ty(operands[0]);
    if e.subtarget.rules.plan.is_selected(Shape { op: Op::FMA, cond: Cond::FALSE, result: ty, operand: ty }) {
        return e.build(Op::FMA, ty, operands);
    }
    let product = e.binary(Op::FMUL, operands[0], operands[1]);
    e.binary(Op::FADD, product, operands[2])
}

/// `llvm.is.fpclass`.
fn is_in_classes(e: &mut Editor, float: Value, mask: Value) -> Value {
    let (ty, mask) = (e.ir.ty(float), e.ir.constant_bits(mask).unwrap_or(0));
    let integer = ty.with_lane(Type::int(ty.width()));
    let operands = [e.bitcast(float, integer), e.ir.intern_constant(integer, mask)];
    expand(e, op::in_classes, ty.with_lane(Type::I1), &operands)
}
