//! Operations on `half` that the target has no rule for are done in a wider float, and rounded back.
//!
//! Rounding twice is harmless, as a `float` has more than twice the digits. Only `fma` needs a `double`.

use crate::context::editor::{Editor, Values};
use patsel_core::{Op, Type};
use patsel_ir::{Result, Value};

pub(super) fn run(e: &mut Editor) -> Result<()> {
    if e.ir.types_of_values().any(is_half) {
        e.ir.blocks().try_for_each(|block| e.walk(block, promote))?;
    }
    Ok(())
}

fn is_half(ty: Type) -> bool {
    ty.lane() == Type::F16
}

fn promote(e: &mut Editor, value: Value) -> Result<()> {
    let wider = match e.ir.op(value) {
        Op::FADD | Op::FSUB | Op::FMUL | Op::FDIV | Op::FREM | Op::SQRT | Op::MINNUM | Op::MAXNUM => {
            Type::F32
        }
        Op::FCMP | Op::FPTOSI | Op::FPTOUI | Op::SITOFP | Op::UITOFP => Type::F32,
        Op::FMA => Type::F64,
        _ => return Ok(()),
    };
    let shape = e.shape(value);
    if !is_half(shape.result) && !is_half(shape.operand) || e.subtarget.rules.plan.has_rule_for(shape) {
        return Ok(());
    }
    let operands = e.operands(value);
    let extend = |operand| match e.ir.ty(operand) {
        ty if is_half(ty) => e.build(Op::FPEXT, ty.with_lane(wider), &[operand]),
        _ => operand,
    };
    let operands: Values = operands.into_iter().map(extend).collect();
    let mut operation = e.ir.operation(value);
    let result = if is_half(shape.result) {
        operation.ty = shape.result.with_lane(wider);
        let exact = e.insert(operation, &operands);
        e.build(Op::FPTRUNC, shape.result, &[exact])
    } else {
        e.insert(operation, &operands)
    };
    e.ir.replace(value, result);
    Ok(())
}
