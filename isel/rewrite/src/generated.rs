//! Every name that the code for a rule set uses.

pub use crate::{
    Context, Demands, ExtraRules, Ir, KnownBits, Operation, Rewrite, RuleId, RuleInfo, RuleSet, arithmetic,
    instances,
};
pub use patsel_core::{Cond, FeatureSet, Flags, Op, Type};

/// Whether `constant` is `number`, cut to its type.
#[inline]
pub fn is_negative_literal<I: Ir>(ir: &I, constant: I::Value, number: i128) -> bool {
    ir.constant(constant) == number as u128 & ir.ty(constant).mask()
}

/// The bits of an operand of `value`, if that is a constant.
#[inline]
pub fn constant_operand<I: Ir>(ir: &I, value: I::Value, index: usize) -> Option<u128> {
    let operand = ir.operand(value, index);
    (ir.op(operand) == Op::CONSTANT).then(|| ir.constant(operand))
}

/// Whether the alignment of an `op` may be that of the memory which it reads. A rule that takes it for any value
/// wants the alignment of its result.
#[inline]
pub fn may_be_access(op: Op) -> bool {
    op == Op::LOAD || op >= Op::declared(0)
}

/// The one of `conditions` that expressions know as `number`.
#[inline]
pub fn cond_among(conditions: &[Cond], number: i64) -> Option<Cond> {
    conditions.iter().copied().find(|cond| i64::from(cond.to_bits()) == number)
}

/// What a `SignBits` rule computed, brought into the range that a value of type `ty` allows.
#[inline]
pub fn sign_bit_count(count: i64, ty: Type) -> u32 {
    count.min(ty.width().into()).max(1) as u32
}
