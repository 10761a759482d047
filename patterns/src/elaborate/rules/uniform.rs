//! A shared register holds one value for a whole wave, so a rule that needs one fires only on uniform values.

use patsel_meaning::{Expr, Fact, Input};

use crate::model::{Id, Machine, NodeKind, Operand, OperandKind, Rule, Sharing};

/// Adds the guard `is_uniform(x)` for each matched value that a shared register comes to depend on.
pub(super) fn guard(rule: &mut Rule, machine: &Machine) {
    if !rule.kind.selects() || !machine.has_lanes() {
        return;
    }
    let is_shared = |operand: &Operand| matches!(operand.kind, OperandKind::Register(class) if machine.classes[class].sharing == Sharing::Shared);
    let mut must_agree = vec![false; rule.nodes.len()];
    for (id, node) in rule.nodes.iter().rev() {
        let is_needed = must_agree[id.index()];
        match &node.kind {
            NodeKind::Value | NodeKind::Op(_) if rule.is_left(id) => {
                rule.guards.extend(is_needed.then(|| Expr::input(Input::Fact(Fact::IsUniform, id.0))));
            }
            NodeKind::Instruction { instruction, inputs } => {
                let instruction = &machine.instructions[*instruction];
                let is_needed = is_needed || instruction.outputs().iter().any(is_shared);
                for (operand, input) in instruction.inputs().iter().zip(inputs) {
                    must_agree[input.index()] |= is_needed || is_shared(operand);
                }
            }
            kind => kind.operands().iter().for_each(|operand| must_agree[operand.index()] |= is_needed),
        }
    }
}
