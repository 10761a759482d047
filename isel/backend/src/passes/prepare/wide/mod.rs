//! Integers of more than 128 bits. They are aggregates of limbs, so whatever only moves one needs nothing here.

mod casts;
mod limbs;

use crate::context::editor::Editor;
use crate::context::parts;
use limbs::{LIMB, Limbs};
use patsel_core::{Cond, Op, Type};
use patsel_ir::{Intrinsic, Result, Value, host};

pub(super) fn run(e: &mut Editor) -> Result<()> {
    if !e.ir.types.has_wide_integers() {
        return Ok(());
    }
    let is_wide = |&value: &Value| e.ir.types.is_wide_integer(e.ir.ty(value));
    let all = e.ir.blocks().flat_map(|block| e.ir.instructions(block));
    let (divisions, others): (Vec<_>, Vec<_>) = all
        .filter(|value| is_wide(value) || e.ir.operands(*value).first().is_some_and(is_wide))
        .partition(|&value| matches!(e.ir.op(value), Op::UDIV | Op::SDIV | Op::UREM | Op::SREM));
    // A division splits its block, which is quickest from the end.
    for value in divisions.into_iter().rev().chain(others) {
        e.cursor = value;
        if let Some(result) = lower(e, value)? {
            e.ir.replace(value, result);
        }
    }
    Ok(())
}

/// How an operation reads the bits above its operands.
fn extension(op: Op) -> Op {
    match op {
        Op::SEXT | Op::ASHR | Op::SDIV | Op::SREM | Op::SMIN | Op::SMAX | Op::SCMP | Op::ABS | Op::SITOFP => {
            Op::SEXT
        }
        Op::SADD_SAT | Op::SSUB_SAT | Op::SADD_OVERFLOW | Op::SSUB_OVERFLOW | Op::SMUL_OVERFLOW => Op::SEXT,
        _ => Op::ZEXT,
    }
}

/// Builds what replaces `value`; `None` if it computes nothing.
fn lower(e: &mut Editor, value: Value) -> Result<Option<Value>> {
    let (op, ty, operands) = (e.ir.op(value), e.ir.ty(value), e.operands(value));
    Ok(Some(match op {
        host::INTRINSIC if let Intrinsic::WithOverflow { result, overflow } = e.ir.intrinsic(value) => {
            let (_, wrapped, overflows) = exactly(e, result, extension(overflow), &operands);
            parts::of_members(e, ty, &[wrapped, overflows])?
        }
        Op::TRUNC | Op::ZEXT | Op::SEXT | host::PTR_TO_INT | host::INT_TO_PTR => {
            Limbs::of(e, operands[0], extension(op), limb_count(e, ty)).into_value(e, ty)
        }
        Op::BITCAST if ty.is_vector() => casts::to_vector(e, operands[0], ty),
        Op::BITCAST => casts::from_vector(e, operands[0], ty),
        Op::SITOFP | Op::UITOFP => casts::to_float(e, operands[0], extension(op), ty)?,
        Op::FPTOSI | Op::FPTOUI => casts::from_float(e, operands[0], ty),
        Op::UADD_SAT | Op::SADD_SAT => saturated(e, Op::ADD, extension(op), &operands),
        Op::USUB_SAT | Op::SSUB_SAT => saturated(e, Op::SUB, extension(op), &operands),
        Op::ICMP => compare(e, e.ir.cond(value), &operands),
        Op::UCMP | Op::SCMP => {
            let conds = if op == Op::SCMP { [Cond::SGT, Cond::SLT] } else { [Cond::UGT, Cond::ULT] };
            let [greater, less] = conds.map(|cond| {
                let holds = compare(e, cond, &operands);
                e.build(Op::ZEXT, ty, &[holds])
            });
            e.binary(Op::SUB, greater, less)
        }
        Op::SMIN | Op::SMAX | Op::UMIN | Op::UMAX => {
            let less = compare(e, if extension(op) == Op::SEXT { Cond::SLT } else { Cond::ULT }, &operands);
            let first = usize::from(matches!(op, Op::SMAX | Op::UMAX));
            e.build(Op::SELECT, ty, &[less, operands[first], operands[1 - first]])
        }
        _ if host::is_arithmetic(op) && !matches!(op, Op::SELECT | Op::FREEZE) => {
            let count = limb_count(e, ty);
            let operands =
                Vec::from_iter(operands.iter().map(|&each| Limbs::of(e, each, extension(op), count)));
            arithmetic(e, op, width(e, ty), &operands).into_value(e, ty)
        }
        _ => return Ok(None),
    }))
}

fn width(e: &Editor, integer: Type) -> u32 {
    e.ir.types.integer_width(integer).expect("the verifier has seen an integer")
}

fn limb_count(e: &Editor, integer: Type) -> usize {
    width(e, integer).div_ceil(LIMB.width()) as usize
}

/// An operation whose operands and result all have `width` bits.
fn arithmetic(e: &mut Editor, op: Op, width: u32, operands: &[Limbs]) -> Limbs {
    let (a, b) = (&operands[0], operands.get(1).unwrap_or(&operands[0]));
    let (count, bits) = (a.0.len(), e.constant(LIMB, width));
    match op {
        Op::ADD => a.add(e, b),
        Op::SUB => a.subtract(e, b),
        Op::MUL => a.multiply(e, b),
        Op::AND | Op::OR | Op::XOR => a.logic(e, op, b),
        Op::SHL | Op::LSHR | Op::ASHR => a.shift(e, op, b.0[0]),
        Op::UDIV | Op::UREM => a.divide(e, b)[usize::from(op == Op::UREM)].clone(),
        Op::SDIV | Op::SREM => {
            let [(a, a_sign), (b, b_sign)] = [a, b].map(|operand| operand.size_and_sign(e));
            let [quotient, remainder] = a.divide(e, &b);
            if op == Op::SREM {
                return remainder.with_sign(e, a_sign);
            }
            let sign = e.binary(Op::XOR, a_sign, b_sign);
            quotient.with_sign(e, sign)
        }
        Op::ABS => a.size_and_sign(e).0,
        Op::FSHL | Op::FSHR => {
            let amount = operands[2].modulo(e, width);
            let (one, last) = (e.constant(LIMB, 1), e.constant(LIMB, width - 1));
            let rest = e.binary(Op::SUB, last, amount);
            let (high, low) = if op == Op::FSHL {
                (a.shift(e, Op::SHL, amount), b.shift(e, Op::LSHR, one).shift(e, Op::LSHR, rest))
            } else {
                (a.shift(e, Op::SHL, one).shift(e, Op::SHL, rest), b.shift(e, Op::LSHR, amount))
            };
            high.logic(e, Op::OR, &low)
        }
        Op::BSWAP | Op::BITREVERSE => {
            let reversed = Limbs(a.0.iter().rev().map(|&limb| e.build(op, LIMB, &[limb])).collect());
            let padding = e.constant(LIMB, count as u32 * LIMB.width() - width);
            reversed.shift(e, Op::LSHR, padding)
        }
        Op::CTPOP => {
            let total = a.0.iter().fold(e.constant(LIMB, 0), |total, &limb| {
                let ones = e.build(op, LIMB, &[limb]);
                e.binary(Op::ADD, total, ones)
            });
            Limbs::of(e, total, Op::ZEXT, count)
        }
        Op::CTLZ => {
            let used = a.used_bits(e);
            let zeros = e.binary(Op::SUB, bits, used);
            Limbs::of(e, zeros, Op::ZEXT, count)
        }
        Op::CTTZ => {
            let zeros = a.trailing_zeros(e, bits);
            Limbs::of(e, zeros, Op::ZEXT, count)
        }
        _ => unreachable!("the verifier refuses {op:?} of a wide integer"),
    }
}

fn compare(e: &mut Editor, cond: Cond, operands: &[Value]) -> Value {
    // Copies of the sign keep the unsigned order too.
    let count = limb_count(e, e.ir.ty(operands[0]));
    let [a, b] = [0, 1].map(|index| Limbs::of(e, operands[index], Op::SEXT, count));
    a.compare(e, cond, &b)
}

/// A sum, a difference or a product: in full, as the operands' type has it, and whether those differ.
fn exactly(e: &mut Editor, op: Op, extend: Op, operands: &[Value]) -> (Limbs, Value, Value) {
    let ty = e.ir.ty(operands[0]);
    let count = if op == Op::MUL { 2 * limb_count(e, ty) } else { limb_count(e, ty) + 1 };
    let operands = [0, 1].map(|index| Limbs::of(e, operands[index], extend, count));
    let exact = arithmetic(e, op, width(e, ty), &operands);
    let wrapped = exact.clone().into_value(e, ty);
    let overflows = Limbs::of(e, wrapped, extend, count).compare(e, Cond::NE, &exact);
    (exact, wrapped, overflows)
}

fn saturated(e: &mut Editor, op: Op, extend: Op, operands: &[Value]) -> Value {
    let (ty, (exact, wrapped, overflows)) = (e.ir.ty(operands[0]), exactly(e, op, extend, operands));
    // Signed or not, the least number is the complement of the greatest.
    let (ones, sign) = (width(e, ty) - u32::from(extend == Op::SEXT), exact.sign(e));
    let greatest =
        (0..exact.0.len() as u32).map(|index| ones.saturating_sub(index * LIMB.width()).min(LIMB.width()));
    let limit =
        Limbs(greatest.map(|ones| e.apply(Op::XOR, sign, (1i128 << ones) - 1)).collect()).into_value(e, ty);
    e.build(Op::SELECT, ty, &[overflows, limit, wrapped])
}
