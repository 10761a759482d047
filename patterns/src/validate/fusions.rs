//! A `Fuse` puts one instruction in the place of one of two, so the other must be able to move there.

use super::{Verdict, error};
use crate::model::{Instruction, Machine, NodeKind, OperandKind, Rule, RuleKind};

pub(super) fn check(rule: &Rule, machine: &Machine) -> Verdict {
    if rule.kind != RuleKind::Fuse {
        return Ok(());
    }
    let parts: Vec<&Instruction> = rule.matched().map(|(_, part, _)| &machine.instructions[part]).collect();
    let span = rule.nodes[rule.result()].span;
    let is_alone = |id| id == rule.result() && rule.right().all(|(_, node)| node.kind.as_op().is_none());
    let fused = match rule.emitted().collect::<Vec<_>>()[..] {
        [(id, fused, _)] if is_alone(id) => &machine.instructions[fused],
        _ => return Err(error(span, "the right side of a `Fuse` is one instruction", "")),
    };
    let refuse = |message: String| Err(error(rule.origin.span, message, ""));
    if let Some(odd) = parts.iter().chain([&fused]).find(|instruction| !is_plain(instruction)) {
        return refuse(format!("`{}` does more than compute, load or store", odd.name));
    }

    let flags = |kind| if let OperandKind::Flags(flags) = kind { Some(flags) } else { None };
    let wanted = parts.iter().flat_map(|part| part.outputs()).map(|output| flags(output.kind));
    if !wanted.eq(fused.outputs().iter().map(|output| flags(output.kind))) {
        return refuse(format!(
            "`{}` needs the outputs of the first, and then those of the second",
            fused.name
        ));
    }
    let changed = || machine.flags.ids().filter(|&flags| fused.writes(flags));
    let keeps_its_place = |part: &&&Instruction| {
        part.effects.loads || part.effects.stores || changed().any(|flags| part.writes(flags))
    };
    let fixed: Vec<_> = parts.iter().filter(keeps_its_place).collect();
    if let Some(flags) = changed().find(|&flags| !fixed.iter().any(|part| part.writes(flags))) {
        return refuse(format!(
            "`{}` changes `{}`, and neither part does",
            fused.name, machine.flags[flags].name
        ));
    }
    if let [first, second] = fixed[..]
        && (changed().next().is_some() || first.effects.stores != second.effects.stores)
    {
        return refuse(format!("neither `{}` nor `{}` can move to the other", first.name, second.name));
    }
    if rule.left().any(|(_, node)| matches!(node.kind, NodeKind::Symbol | NodeKind::Block)) {
        return refuse("a `Fuse` takes only registers and numbers".into());
    }
    Ok(())
}

fn is_plain(instruction: &Instruction) -> bool {
    let Instruction { effects, early_clobbers, uses, defs, traps, faults, .. } = instruction;
    instruction.inputs().iter().all(|input| !matches!(input.kind, OperandKind::Flags(_)))
        && instruction.operands.iter().all(|operand| operand.fixed.is_none())
        && (early_clobbers.is_empty() && uses.is_empty() && defs.is_empty())
        && (traps.is_none() && faults.is_none())
        && !(effects.jumps || effects.loads && effects.stores)
        && !(instruction.is_call || instruction.is_return || instruction.is_trap)
        && !(instruction.has_post_isel_hook || instruction.has_side_effects)
}
