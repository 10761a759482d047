//! Integers of odd widths. Each becomes the `trunc` of a value of its container, whose upper bits are unknown.

use crate::Pass;
use crate::context::editor::{Editor, Values, container, is_odd};
use crate::select::RuleContext;
use crate::trace::{Tracer, Trial};
use patsel_core::{Op, Type};
use patsel_ir::{Function, Result, Value, host};
use patsel_library::{Combiner, Rules};
use patsel_rewrite::{Operation, RuleSet};

pub(super) fn run(e: &mut Editor, tracer: &mut dyn Tracer) -> Result<()> {
    if !e.ir.types_of_values().any(is_odd) {
        return Ok(());
    }
    let (mut phis, mut pending) = (Vec::new(), Vec::new());
    for &block in e.ir.flow().order.blocks() {
        let start = e.start_of(block);
        e.walk(block, |e, value| {
            if e.ir.op(value) != host::PHI {
                pending.push(value);
            } else if is_odd(e.ir.ty(value)) {
                let wide = e.phi(container(e.ir.ty(value)));
                let narrow = e.ir.insert_before(start, Operation::new(Op::TRUNC, e.ir.ty(value)), &[wide]);
                e.ir.replace_uses(value, narrow);
                phis.push((value, wide));
            }
            // What a step builds is widened in the order in which it was built.
            while let Some(value) = pending.pop() {
                let first_new = e.ir.value_count();
                widen(e, value, tracer)?;
                pending.extend(e.values_since(first_new).rev().filter(|&new| e.ir.block_of(new).is_some()));
            }
            Ok(())
        })?;
    }
    for (old, new) in phis {
        for incoming in e.operands(old) {
            let incoming = wide(e, incoming);
            e.ir.push_operand(new, incoming);
        }
        e.ir.remove(old);
    }
    e.ir.remove_dead_code();
    Ok(())
}

/// The value of its container that stands for `value`.
fn wide(e: &mut Editor, value: Value) -> Value {
    let ty = e.ir.ty(value);
    match e.ir.constant_bits(value) {
        _ if !is_odd(ty) => value,
        Some(bits) => e.ir.intern_constant(container(ty), bits),
        None => e.ir.operand(value, 0),
    }
}

fn widen(e: &mut Editor, value: Value, tracer: &mut dyn Tracer) -> Result<()> {
    let (op, ty) = (e.ir.op(value), e.ir.ty(value));
    if !is_odd(ty) && !e.ir.operands(value).iter().any(|&operand| is_odd(e.ir.ty(operand))) {
        return Ok(());
    }
    e.cursor = value;
    let operands = e.operands(value);
    let from = operands.first().map_or(Type::VOID, |&first| e.ir.ty(first));
    let extend = if matches!(op, Op::SEXT | Op::SCMP) { Op::SEXT } else { Op::ZEXT };
    let extended = |e: &mut Editor| -> Values {
        operands.iter().map(|&operand| e.resize(operand, container(from), extend)).collect()
    };
    let result = match op {
        Op::TRUNC if from == container(ty) => return Ok(()),
        Op::TRUNC => {
            let source = wide(e, operands[0]);
            e.resize(source, container(ty), Op::ZEXT)
        }
        Op::FREEZE => {
            let source = wide(e, operands[0]);
            e.build(op, container(ty), &[source])
        }
        // A cast between any two widths goes by way of the containers, so that only these two need rules.
        Op::ZEXT | Op::SEXT if ty == container(from) => return apply_rule(e, value, tracer),
        Op::ZEXT | Op::SEXT => {
            let source = extended(e)[0];
            e.resize(source, container(ty), op)
        }
        Op::UCMP | Op::SCMP => {
            let sources = extended(e);
            e.build(op, container(ty), &sources)
        }
        _ => return apply_rule(e, value, tracer),
    };
    let result = if is_odd(ty) { e.build(Op::TRUNC, ty, &[result]) } else { result };
    e.ir.replace(value, result);
    Ok(())
}

fn apply_rule(e: &mut Editor, value: Value, tracer: &mut dyn Tracer) -> Result<()> {
    for (index, operand) in e.operands(value).into_iter().enumerate() {
        if is_odd(e.ir.ty(operand)) && e.ir.op(operand) == Op::CONSTANT {
            let constant = wide(e, operand);
            let narrow = e.build(Op::TRUNC, e.ir.ty(operand), &[constant]);
            e.ir.set_operand(value, index, narrow);
        }
    }
    tracer.trying(e.ir, Trial::of(Pass::Prepare, value));
    let subtarget = e.subtarget;
    let is_enabled = &|rule: patsel_rewrite::RuleId| subtarget.is_enabled(&Combiner::RULES[rule.index()]);
    let context = &mut RuleContext { is_enabled, ..e.rule_context(tracer).0 };
    let Some(rewrite) = <Rules as RuleSet<Function>>::widen(context, value) else {
        return Err(e.refuse(value));
    };
    let rule = &Combiner::RULES[rewrite.rule.index()];
    tracer.fired(rule, Some(value), e.ir.offset(value));
    e.ir.replace(value, rewrite.value);
    Ok(())
}
