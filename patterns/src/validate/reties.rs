//! A `Retie` changes one instruction in its place, once nothing around it will be looked at again.

use super::{Verdict, error};
use crate::model::{Instruction, Machine, NodeKind, OperandKind, Rule, RuleKind};

pub(super) fn check(rule: &Rule, machine: &Machine) -> Verdict {
    let (RuleKind::Retie, &NodeKind::Instruction { instruction, .. }) =
        (rule.kind, &rule.nodes[rule.root].kind)
    else {
        return Ok(());
    };
    let (old, span) = (&machine.instructions[instruction], rule.nodes[rule.result()].span);
    let is_alone = |id| id == rule.result() && rule.right().all(|(_, node)| node.kind.as_op().is_none());
    let new = match rule.emitted().collect::<Vec<_>>()[..] {
        [(id, new, _)] if is_alone(id) => &machine.instructions[new],
        _ => return Err(error(span, "the right side of a `Retie` is one instruction", "")),
    };
    if let Some(odd) = [old, new].into_iter().find(|instruction| !is_plain(instruction)) {
        let message = format!("`{}` does more than compute one register and flags", odd.name);
        return Err(error(rule.origin.span, message, "")
            .note("a `Retie` takes no pseudo, side effect, fixed register or early clobber"));
    }
    match machine.flags.ids().find(|&flags| new.writes(flags) && !old.writes(flags)) {
        Some(flags) => {
            let message = format!(
                "`{}` changes `{}`, and `{}` does not",
                new.name, machine.flags[flags].name, old.name
            );
            Err(error(span, message, ""))
        }
        None => Ok(()),
    }
}

fn is_plain(instruction: &Instruction) -> bool {
    let is_flags = |kind| matches!(kind, OperandKind::Flags(_));
    instruction.outputs().iter().enumerate().all(|(at, output)| is_flags(output.kind) == (at > 0))
        && instruction.operands.iter().all(|operand| operand.fixed.is_none())
        && instruction.early_clobbers.is_empty()
        && instruction.uses.is_empty()
        && instruction.defs.is_empty()
        && !instruction.has_post_isel_hook
        && !instruction.has_side_effects
}
