//! Rules that ask for what is not there when they run.

use patsel_core::{Op, Type};
use patsel_meaning::{Fact, Input};

use super::{Verdict, error};
use crate::model::{NodeId, NodeKind, OperandKind, Program, Rule, RuleKind};

pub(super) fn check(rule: &Rule, program: &Program) -> Verdict {
    facts(rule)?;
    if rule.kind > RuleKind::Pat {
        after_selection(rule, program)?;
    }
    if rule.kind.emits_instructions() { pairs(rule).and_then(|()| outputs(rule, program)) } else { Ok(()) }
}

/// A write to a hard-wired register is lost.
fn outputs(rule: &Rule, program: &Program) -> Verdict {
    let machine = &program.machine;
    let users = rule
        .right()
        .filter(|(_, node)| !matches!(node.kind, NodeKind::Sequence(_) | NodeKind::Output { .. }));
    let result = Some(rule.result()).filter(|_| rule.type_of(rule.root, &rule.instances[0]) != Type::VOID);
    for id in users.flat_map(|(_, node)| node.kind.operands().iter().copied()).chain(result) {
        let node = &rule.nodes[id];
        if !rule.is_left(id)
            && matches!(node.kind, NodeKind::Instruction { .. } | NodeKind::Output { .. })
            && let Some(class) = node.class.map(|class| &machine.classes[class])
            && !class.members.is_empty()
            && class.members.iter().all(|&member| machine.registers[member].constant.is_some())
        {
            let message = format!("this result is lost: every register of `{}` is hard-wired", class.name);
            return Err(error(node.span, message, ""));
        }
    }
    Ok(())
}

fn facts(rule: &Rule) -> Verdict {
    for input in rule.expressions().flat_map(|expr| expr.inputs()) {
        let Input::Fact(fact, id) = input else { continue };
        let (id, node) = (NodeId(id), &rule.nodes[NodeId(id)]);
        let needs_bits = fact.is_mask() || fact == Fact::SignBits;
        let is_known = rule.kind <= RuleKind::Pat
            && fact != Fact::IsPoison
            && !node.kind.is_condition()
            && node.kind != NodeKind::Block
            && !(needs_bits && rule.type_of(id, &rule.instances[0]) == Type::VOID);
        if !is_known {
            return Err(error(node.span, format!("`{fact}` of this is not known when the rule runs"), ""));
        }
    }
    Ok(())
}

fn after_selection(rule: &Rule, program: &Program) -> Verdict {
    if rule.rust_guard.is_some() {
        return Err(error(rule.origin.span, "only a rule that matches IR may have a `RustGuard`", ""));
    }
    let mut in_registers = vec![rule.result()];
    for (_, node) in rule.right() {
        match &node.kind {
            NodeKind::Instruction { instruction, inputs } => {
                let places = program.machine.instructions[*instruction].inputs().iter().zip(inputs);
                let registers = places.filter(|(place, _)| matches!(place.kind, OperandKind::Register(_)));
                in_registers.extend(registers.map(|(_, input)| input));
            }
            NodeKind::Relocated { .. } => {}
            kind => in_registers.extend(kind.operands()),
        }
    }
    let is_unselected = |kind: &NodeKind| {
        matches!(kind, NodeKind::Constant | NodeKind::Literal(_) | NodeKind::Computed(_) | NodeKind::Symbol)
    };
    in_registers.into_iter().map(|id| &rule.nodes[id]).find(|node| is_unselected(&node.kind)).map_or(
        Ok(()),
        |node| {
            let message =
                "selection is over when this rule runs: write the instruction that puts this in a register";
            Err(error(node.span, message, ""))
        },
    )
}

/// A `pair` that no class holds can only be the result, and only IR or a register with halves can be halved.
fn pairs(rule: &Rule) -> Verdict {
    let op_of = |id: NodeId| rule.nodes[id].kind.as_op().filter(|_| !rule.is_left(id)).map(|node| node.op);
    let is_loose_pair = |id: NodeId| op_of(id) == Some(Op::PAIR) && rule.nodes[id].class.is_none();
    for (id, node) in rule.right().filter(|(_, node)| node.class.is_none()) {
        let operands = node.kind.operands();
        if let NodeKind::Sequence(steps) = &node.kind
            && let Some(&pair) = steps.iter().find(|&&step| is_loose_pair(step) && step != rule.result())
        {
            return Err(error(rule.nodes[pair].span, "there is no register for this pair", ""));
        }
        if matches!(op_of(id), Some(Op::LOW_HALF | Op::HIGH_HALF))
            && (is_loose_pair(operands[0])
                || matches!(rule.nodes[operands[0]].kind, NodeKind::Sequence(_) | NodeKind::Immediate(_)))
        {
            return Err(error(node.span, "this is not in a register with halves", ""));
        }
    }
    Ok(())
}
