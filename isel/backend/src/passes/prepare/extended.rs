//! x87's `x86_fp80`, which no register class holds: each value becomes the integer of its bits.
//!
//! The four basic operations and the results of functions go through memory and the operations of
//! `lowerings/extended.pat`. All else is the run-time library's, mostly by way of `fp128`, which holds each exactly.

use crate::boundary::{BARRIER, RESULT};
use crate::context::calls::library_value;
use crate::context::editor::{Editor, Values};
use crate::context::target_op::TargetOp;
use patsel_core::{Op, Type};
use patsel_ir::{Result, Value};
use patsel_rewrite::Operation;

const BITS: Type = Type::int(80);
const SIGN: i128 = 1 << 79;

pub(super) fn run(e: &mut Editor) -> Result<()> {
    if !e.ir.types_of_values().any(|ty| ty == Type::F80) {
        return Ok(());
    }
    // The first step makes calls, whose results the second takes.
    for step in [replace_operation, pass_results] {
        for block in e.ir.blocks() {
            e.walk(block, step)?;
        }
    }
    for value in e.ir.values() {
        match e.ir.constant_bits(value) {
            _ if e.ir.ty(value) != Type::F80 => {}
            Some(bits) => {
                let integer = e.ir.intern_constant(BITS, bits);
                e.ir.replace_uses(value, integer);
            }
            None => e.ir.set_type(value, BITS),
        }
    }
    for cast in e.ir.instructions_of([Op::BITCAST]) {
        let operand = e.ir.operand(cast, 0);
        if e.ir.ty(operand) == e.ir.ty(cast) {
            e.ir.replace(cast, operand);
        }
    }
    Ok(())
}

fn replace_operation(e: &mut Editor, value: Value) -> Result<()> {
    let (op, ty, operands) = (e.ir.op(value), e.ir.ty(value), e.operands(value));
    let from = operands.first().map_or(Type::VOID, |&first| e.ir.ty(first));
    if ty != Type::F80 && from != Type::F80 {
        return Ok(());
    }
    // Elsewhere no convention passes it, and the library's `long double` is another type.
    if e.subtarget.tuning.long_double != Type::F80 {
        return Err(e.unsupported("x86_fp80"));
    }
    let call = |e: &mut Editor, name| library_value(e, name, ty, &operands);
    let result = match op {
        Op::FADD | Op::FSUB | Op::FMUL | Op::FDIV => {
            operands.iter().try_for_each(|&operand| push(e, operand))?;
            perform(e, op.name().expect("it is built in"), &[])?;
            pop(e)?
        }
        Op::FNEG | Op::FABS | Op::COPYSIGN => change_sign(e, op, &operands),
        Op::FREM => call(e, "fmodl")?,
        Op::SQRT => call(e, "sqrtl")?,
        Op::FMA => call(e, "fmal")?,
        Op::MINNUM => call(e, "fminl")?,
        Op::MAXNUM => call(e, "fmaxl")?,
        Op::FCMP => {
            let wider = [to_quad(e, operands[0])?, to_quad(e, operands[1])?];
            e.insert(Operation::new(op, ty).with_cond(e.ir.cond(value)), &wider)
        }
        Op::FPEXT | Op::FPTRUNC if ty == Type::F80 => {
            let wider = if from == Type::F128 { operands[0] } else { e.build(op, Type::F128, &operands) };
            library_value(e, "__trunctfxf2", ty, &[wider])?
        }
        Op::FPEXT | Op::FPTRUNC => {
            let wider = to_quad(e, operands[0])?;
            if ty == Type::F128 { wider } else { e.build(op, ty, &[wider]) }
        }
        Op::SITOFP | Op::UITOFP => {
            let (name, extend) =
                if op == Op::SITOFP { ("__floattixf", Op::SEXT) } else { ("__floatuntixf", Op::ZEXT) };
            let whole = e.resize(operands[0], Type::I128, extend);
            library_value(e, name, ty, &[whole])?
        }
        Op::FPTOSI | Op::FPTOUI => {
            let name = if op == Op::FPTOSI { "__fixxfti" } else { "__fixunsxfti" };
            let whole = library_value(e, name, Type::I128, &operands)?;
            e.resize(whole, ty, Op::ZEXT)
        }
        _ => return Ok(()),
    };
    e.ir.replace(value, result);
    Ok(())
}

fn to_quad(e: &mut Editor, value: Value) -> Result<Value> {
    library_value(e, "__extendxftf2", Type::F128, &[value])
}

fn change_sign(e: &mut Editor, op: Op, operands: &[Value]) -> Value {
    let bits = e.bits_of(operands[0]);
    let mut changed =
        if op == Op::FNEG { e.apply(Op::XOR, bits, SIGN) } else { e.apply(Op::AND, bits, !SIGN) };
    if let Some(&signed) = operands.get(1) {
        let other = e.bits_of(signed);
        let sign = e.apply(Op::AND, other, SIGN);
        changed = e.binary(Op::OR, changed, sign);
    }
    e.bitcast(changed, Type::F80)
}

/// A function leaves its results on the stack of floats, the first on top.
fn pass_results(e: &mut Editor, value: Value) -> Result<()> {
    let is_extended = |e: &Editor, value: &Value| e.ir.ty(*value) == Type::F80;
    if e.ir.op(value) == Op::RET {
        let (operands, registers) = (e.operands(value), e.boundary.registers(value).to_vec());
        for &operand in operands.iter().rev() {
            is_extended(e, &operand).then(|| push(e, operand)).transpose()?;
        }
        let (kept, registers): (Values, Vec<_>) =
            operands.into_iter().zip(registers).filter(|(operand, _)| !is_extended(e, operand)).unzip();
        e.ir.set_operands(value, &kept);
        e.boundary.set_registers(value, &registers);
    } else if e.ir.op(value) == RESULT && is_extended(e, &value) {
        // A call's results follow it in no order, so each takes all that are left.
        let call = e.ir.operand(value, 0);
        let is_wanted = |user: &Value| e.ir.op(*user) == RESULT && is_extended(e, user);
        let mut results: Values = e.ir.users(call).filter(is_wanted).collect();
        results.sort_by_key(|&result| e.boundary.registers(result)[0]);
        for result in results {
            let popped = pop(e)?;
            e.ir.replace_uses(result, popped);
            e.ir.truncate_operands(result, 0);
            e.ir.set_operation(result, Operation::new(BARRIER, Type::VOID));
        }
    }
    Ok(())
}

fn push(e: &mut Editor, value: Value) -> Result<()> {
    let room = e.temporary(Type::F80);
    e.store(value, room, 0, e.natural(Type::F80));
    perform(e, "push", &[room])
}

fn pop(e: &mut Editor) -> Result<Value> {
    let room = e.temporary(Type::F80);
    perform(e, "pop", &[room])?;
    Ok(e.load(Type::F80, room, 0, e.natural(Type::F80)))
}

fn perform(e: &mut Editor, name: &'static str, operands: &[Value]) -> Result<()> {
    let done = e.try_target_effect(TargetOp::Extended(name), Type::VOID, operands);
    done.map(drop).ok_or_else(|| e.unsupported("x86_fp80"))
}
