//! Flags are never copied, so a rule must use them before its next instruction changes them.

use crate::elaborate::Result;
use crate::elaborate::fields::error;
use crate::model::{Machine, NodeId, NodeKind, OperandKind, Rule};

pub(super) fn check(rule: &Rule, machine: &Machine) -> Result<()> {
    for (consumer, node) in rule.right() {
        let NodeKind::Instruction { instruction, inputs } = &node.kind else { continue };
        for (operand, input) in machine.instructions[*instruction].inputs().iter().zip(inputs) {
            let OperandKind::Flags(flags) = operand.kind else { continue };
            let producer =
                if let NodeKind::Output { of, .. } = rule.nodes[*input].kind { of } else { *input };
            for between in (producer.max(rule.root).0 + 1..consumer.0).map(|id| &rule.nodes[NodeId(id)]) {
                let NodeKind::Instruction { instruction, .. } = between.kind else { continue };
                let writer = &machine.instructions[instruction];
                if writer.writes(flags) {
                    let message =
                        format!("`{}` changes `{}` too early", writer.name, machine.flags[flags].name);
                    return Err(error(between.span, message, "this runs between the two")
                        .label(rule.nodes[producer].span, "they are set here")
                        .label(node.span, "and read here"));
                }
            }
        }
    }
    Ok(())
}
