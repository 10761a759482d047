//! Which operations of a left side a matcher also tries with their operands exchanged.

use patsel_meaning::{Expr, Input};

use super::Context;
use crate::model::{Id, Node, NodeId, NodeKind, OpNode, Program, Rule, RuleKind};

/// Sets [`Rule::commuted`], once guards and meanings are final.
pub(super) fn declare(cx: &mut Context) {
    for id in cx.program.rules.ids() {
        cx.program.rules[id].commuted = commuted(&cx.program, &cx.program.rules[id]);
    }
    for place in 0..cx.program.examples.len() {
        cx.program.examples[place].sides.commuted = commuted(&cx.program, &cx.program.examples[place].sides);
    }
}

fn commuted(program: &Program, rule: &Rule) -> Vec<NodeId> {
    let symmetry = Symmetry::of(rule);
    let mut nodes: Vec<NodeId> =
        rule.left().map(|(id, _)| id).filter(|id| symmetry.needs_both_orders(program, rule, *id)).collect();
    let depths = depths(rule);
    nodes.sort_by_key(|node| depths[node.index()]);
    nodes
}

/// How far below the root each node of the left side is. The tests nearest the root are the most shared.
fn depths(rule: &Rule) -> Vec<u32> {
    let mut depths = vec![0; rule.root.index() + 1];
    for (id, node) in rule.left().rev() {
        node.kind.operands().iter().for_each(|operand| depths[operand.index()] = depths[id.index()] + 1);
    }
    depths
}

/// What can make a match depend on the order of two operands.
struct Symmetry {
    /// By node of the left side: whether it matches anything, is used once, and is asked nothing that could fail.
    is_free: Vec<bool>,
}

impl Symmetry {
    fn of(rule: &Rule) -> Symmetry {
        let mut mentions = vec![0; rule.nodes.len()];
        for node in rule.left().filter_map(|(_, node)| node.kind.as_op()) {
            node.operands.iter().chain(&node.cond).for_each(|operand| mentions[operand.index()] += 1);
        }
        let mut ask = |expr: &Expr| {
            for input in expr.inputs() {
                if let Input::Value(node) | Input::Fact(_, node) = input {
                    mentions[node as usize] += 1;
                }
            }
        };
        rule.guards.iter().for_each(&mut ask);
        for (_, node) in rule.right() {
            match &node.kind {
                NodeKind::Computed(expr) | NodeKind::ComputedCond(expr) | NodeKind::Immediate(expr) => {
                    ask(expr)
                }
                NodeKind::Op(node) => node.flags_if.iter().for_each(|(_, expr)| ask(expr)),
                _ => {}
            }
        }
        let is_free = |(id, node): (NodeId, &Node)| {
            mentions[id.index()] == 1 && matches!(node.kind, NodeKind::Value | NodeKind::AnyCond)
        };
        Symmetry { is_free: rule.left().map(is_free).collect() }
    }

    /// Whether exchanging the operands of `id` can match something that their own order does not.
    fn needs_both_orders(&self, program: &Program, rule: &Rule, id: NodeId) -> bool {
        let Some(node @ OpNode { operands, .. }) = rule.nodes[id].kind.as_op() else { return false };
        let &[first, second, ..] = &operands[..] else { return false };
        let are_alike = first == second || self.is_free[first.index()] && self.is_free[second.index()];
        match node.cond.map(|cond| (cond, &rule.nodes[cond].kind)) {
            None => program.operation(node.op).is_commutable && !are_alike,
            Some(_) if !program.operation(node.op).swaps_condition => false,
            Some((_, NodeKind::Cond(cond))) => cond.swapped() != *cond || !are_alike,
            // What a lowering needs was planned for the condition as it stands.
            Some(_) if rule.kind == RuleKind::Lower && id == rule.root => false,
            Some((cond, _)) => !self.is_free[cond.index()] || !are_alike,
        }
    }
}
