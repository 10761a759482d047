//! Flags are never copied, so a rule must use them before its next instruction changes them.

use super::{Verdict, error};
use crate::model::{FlagsId, Machine, NodeId, NodeKind, OperandKind, Rule};

pub(super) fn check(rule: &Rule, machine: &Machine) -> Verdict {
    for (consumer, instruction, inputs) in rule.emitted() {
        for (operand, &input) in machine.instructions[instruction].inputs().iter().zip(inputs) {
            if let OperandKind::Flags(flags) = operand.kind {
                survive(rule, machine, flags, input, Some(consumer))?;
            }
        }
    }
    // What an expansion gives for a pseudo's flags is read after its last instruction.
    let NodeKind::Instruction { instruction, .. } = rule.nodes[rule.root].kind else { return Ok(()) };
    let result = [rule.result()];
    let results =
        if let NodeKind::Outputs(results) = &rule.nodes[result[0]].kind { &results[..] } else { &result };
    for (output, &result) in machine.instructions[instruction].outputs().iter().zip(results) {
        if let OperandKind::Flags(flags) = output.kind {
            survive(rule, machine, flags, result, None)?;
        }
    }
    Ok(())
}

/// Refuses any change to `flags` from when they hold `value` until `consumer`, or else the end of the rule.
fn survive(
    rule: &Rule,
    machine: &Machine,
    flags: FlagsId,
    value: NodeId,
    consumer: Option<NodeId>,
) -> Verdict {
    let producer = if let NodeKind::Output { of, .. } = rule.nodes[value].kind { of } else { value };
    let is_between = |id: NodeId| id > producer && consumer.is_none_or(|consumer| id < consumer);
    for (id, instruction, _) in rule.emitted().filter(|(id, ..)| is_between(*id)) {
        let writer = &machine.instructions[instruction];
        if writer.writes(flags) || writer.is_call {
            let message = format!("`{}` changes `{}` too early", writer.name, machine.flags[flags].name);
            return Err(error(rule.nodes[id].span, message, "this runs between the two")
                .label(rule.nodes[producer].span, "they are set here")
                .label(rule.nodes[consumer.unwrap_or(rule.root)].span, "and read here"));
        }
    }
    Ok(())
}
