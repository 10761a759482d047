//! Constants, and operations whose results follow from their operands.

use super::{Builder, Value, Values, valid};
use crate::error::Checked;
use patsel_core::{Cond, Op, Type};
use patsel_ir::{self as ir, Intrinsic, host};
use patsel_rewrite::Operation;

/// Which whole number a float is rounded to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Rounding {
    /// C's `floor`.
    Down,
    /// C's `ceil`.
    Up,
    /// C's `trunc`.
    TowardZero,
    /// The nearest, with a tie going to the even one.
    NearestEven,
    /// The nearest, with a tie going away from zero: C's `round`.
    NearestAway,
}

/// # Arithmetic
///
/// Each [`Op`] means what `std.pat` says, which is what it does in LLVM. So a shift by the width or more gives poison,
/// as does a float that its integer cannot hold, and a division by zero is undefined. Vectors go lane by lane.
impl Builder {
    /// An integer, or a vector with it in each lane. It must fit the type as a signed or an unsigned number.
    #[track_caller]
    pub fn constant(&mut self, ty: Type, number: impl Into<i128>) -> Value {
        self.value("constant", |b| Ok(b.ir.intern_constant(ty, bits_of(ty, number.into())?)))
    }

    /// A constant of type f32.
    #[track_caller]
    pub fn f32(&mut self, number: f32) -> Value {
        self.value("f32", |b| Ok(b.ir.intern_constant(Type::F32, number.to_bits().into())))
    }

    /// A constant of type f64.
    #[track_caller]
    pub fn f64(&mut self, number: f64) -> Value {
        self.value("f64", |b| Ok(b.ir.intern_constant(Type::F64, number.to_bits().into())))
    }

    /// `ABS`, `CTLZ`, `CTTZ`, `CTPOP`, `BSWAP`, `BITREVERSE`, `FNEG`, `FABS`, `SQRT` or `FREEZE`.
    #[track_caller]
    pub fn unary(&mut self, op: Op, operand: Value) -> Value {
        self.operation(Operation::new(op, self.type_of(operand)), &[operand])
    }

    /// An operation on two values of one type, such as `ADD`, `LSHR`, `SMIN`, `UADD_SAT`, `MULHU` or `FDIV`.
    ///
    /// The result has that type too. But the `_OVERFLOW` operations give an i1, and `UCMP` and `SCMP` an i8.
    #[track_caller]
    pub fn binary(&mut self, op: Op, left: Value, right: Value) -> Value {
        let operand = self.type_of(left);
        let ty = match op {
            Op::UADD_OVERFLOW | Op::USUB_OVERFLOW | Op::UMUL_OVERFLOW => operand.with_lane(Type::I1),
            Op::SADD_OVERFLOW | Op::SSUB_OVERFLOW | Op::SMUL_OVERFLOW => operand.with_lane(Type::I1),
            Op::UCMP | Op::SCMP => operand.with_lane(Type::I8),
            _ => operand,
        };
        self.operation(Operation::new(op, ty), &[left, right])
    }

    /// `FSHL`, `FSHR` or `FMA`.
    #[track_caller]
    pub fn ternary(&mut self, op: Op, first: Value, second: Value, third: Value) -> Value {
        self.operation(Operation::new(op, self.type_of(first)), &[first, second, third])
    }

    /// `TRUNC`, `ZEXT`, `SEXT`, `BITCAST`, `FPTRUNC`, `FPEXT`, `FPTOSI`, `FPTOUI`, `SITOFP`, `UITOFP` or
    /// `SPLAT_VECTOR`, to the type `to`.
    #[track_caller]
    pub fn convert(&mut self, op: Op, to: Type, operand: Value) -> Value {
        self.operation(Operation::new(op, to), &[operand])
    }

    /// Compares integers by one of [`Cond::INTEGER`], or floats by one of [`Cond::FLOAT`], and gives an i1.
    #[track_caller]
    pub fn compare(&mut self, cond: Cond, left: Value, right: Value) -> Value {
        let ty = self.type_of(left);
        let op = if ty.is_float() { Op::FCMP } else { Op::ICMP };
        self.operation(Operation::new(op, ty.with_lane(Type::I1)).with_cond(cond), &[left, right])
    }

    /// `then` if `condition` holds, else `otherwise`. The condition is an i1, or has one for each lane.
    #[track_caller]
    pub fn select(&mut self, condition: Value, then: Value, otherwise: Value) -> Value {
        self.operation(Operation::new(Op::SELECT, self.type_of(then)), &[condition, then, otherwise])
    }

    /// Any of the operations above with [flags](patsel_core::Flags), or `EXTRACTELEMENT` or `INSERTELEMENT` with
    /// an i32 for the lane.
    #[track_caller]
    pub fn operation(&mut self, operation: Operation, operands: &[Value]) -> Value {
        self.value(operation.op.name().unwrap_or("operation"), |b| {
            let mut own = Values::new();
            for &operand in operands {
                own.push(b.own(operand)?);
            }
            b.compute(operation, &own)
        })
    }

    /// A float rounded to a whole number, of the same type.
    #[track_caller]
    pub fn round(&mut self, rounding: Rounding, float: Value) -> Value {
        self.value("round", |b| {
            let (float, ty) = (b.own(float)?, b.type_of(float));
            let name = match rounding {
                _ if !ty.is_float() => return Err(format!("{ty} is not a float")),
                Rounding::Down => "floor",
                Rounding::Up => "ceil",
                Rounding::TowardZero => "trunc",
                Rounding::NearestEven => "roundeven",
                Rounding::NearestAway => "round",
            };
            b.intrinsic(Intrinsic::Math(name), ty, &[float])
        })
    }

    fn compute(&mut self, mut operation: Operation, operands: &[ir::Value]) -> Checked<ir::Value> {
        let Operation { op, ty, cond, flags, .. } = operation;
        // Those that follow `INSERTELEMENT` are the back end's own, or have methods of their own.
        if op > Op::INSERTELEMENT || !host::is_arithmetic(op) {
            return Err("this is not arithmetic".into());
        }
        let conditions: &[Cond] = match op {
            Op::ICMP => &Cond::INTEGER,
            Op::FCMP => &Cond::FLOAT,
            _ => &[Cond::FALSE],
        };
        if !conditions.contains(&cond) {
            return Err(format!("`{op:?}` cannot have the condition `{cond:?}`"));
        }
        if !flags.is_empty() && flags.iter().fold(flags, |rest, (flag, _)| rest - flag) != Default::default()
        {
            return Err("a flag of another IR's means nothing here".into());
        }
        valid(ty)?;
        match (op, operands) {
            (Op::SELECT, &[condition, ..]) if ty.is_vector() && self.ir.ty(condition) == Type::I1 => {
                operation.op = Op::SELECT_WHOLE;
            }
            (Op::SPLAT_VECTOR, &[lane]) if self.ir.ty(lane) != ty.lane() => {
                return Err(format!("{} is not the lane of {ty}", self.ir.ty(lane)));
            }
            _ => {}
        }
        self.append_checked(operation, operands)
    }
}

/// The bits of an integer constant.
pub(super) fn bits_of(ty: Type, number: i128) -> Checked<u128> {
    if !valid(ty)?.is_int() {
        return Err(format!("{ty} is not an integer"));
    }
    match number >> (ty.width() - 1) {
        -1..=1 => Ok(number as u128 & ty.mask()),
        _ => Err(format!("{number} does not fit {ty}")),
    }
}
