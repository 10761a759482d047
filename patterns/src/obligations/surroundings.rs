//! What the code around a match may do to it, though the rule does not say so.

use patsel_core::Op;
use patsel_meaning::{Fact, Input};

use crate::model::{NodeId, NodeKind, Outcome, Program, Rule, RuleKind, Table};

pub struct Surroundings {
    /// Nodes of the left side whose values outlive the match, or that such a node is made of.
    pub is_seen: Table<NodeId, bool>,
    /// Nodes of the left side whose poison can outlive the match, so that flags which the rule does not demand
    /// count. Elsewhere such flags only make the left side poison, which excuses the rule.
    pub may_leak_poison: Table<NodeId, bool>,
    /// Nodes of the left side that nothing else sees. Only there may a rule choose what `freeze` gives.
    pub is_private: Table<NodeId, bool>,
}

impl Surroundings {
    pub fn of(program: &Program, rule: &Rule) -> Surroundings {
        let is_seen = seen_nodes(rule);
        let mut may_leak_poison = is_seen.clone();
        // A rule that only states facts replaces nothing, so it chooses nothing.
        let replaces = matches!(rule.outcome, Outcome::Replace(_));
        let mut is_private: Table<NodeId, bool> = rule
            .nodes
            .iter()
            .map(|(id, node)| {
                replaces
                    && !is_seen[id]
                    && (id == rule.root || node.kind.as_op().is_some_and(|op| op.one_use))
            })
            .collect();
        let mut poisons_root: Table<NodeId, bool> = rule.nodes.ids().map(|id| id == rule.root).collect();
        for (id, node) in rule.left().rev() {
            let propagates = node.kind.as_op().map(|node| program.operation(node.op));
            let propagates = propagates.is_some_and(|op| op.propagates_poison && op.is_lane_wise);
            let leaks = may_leak_poison[id]
                || node.kind.as_op().is_some_and(|node| match node.op {
                    Op::FREEZE => !is_private[id],
                    op => may_hide_poison(program, op),
                });
            for &operand in node.kind.operands() {
                may_leak_poison[operand] |= leaks;
                is_private[operand] &= is_private[id];
                poisons_root[operand] |= poisons_root[id] && propagates;
            }
        }
        let is_seen = may_leak_poison.clone();
        if poison_excuses_all(program, rule) {
            for id in rule.nodes.ids() {
                may_leak_poison[id] &= !poisons_root[id];
            }
        }
        Surroundings { is_seen, may_leak_poison, is_private }
    }
}

/// Whether a declared operation may make a value of poison, as `freeze` does.
pub fn may_hide_poison(program: &Program, op: Op) -> bool {
    op.name().is_none() && !program.operation(op).propagates_poison
}

/// The nodes that the right side uses or that an expression asks an analysis about.
fn seen_nodes(rule: &Rule) -> Table<NodeId, bool> {
    let mut is_seen: Table<NodeId, bool> = rule.nodes.ids().map(|_| false).collect();
    for &operand in rule.right().flat_map(|(_, node)| node.kind.operands()) {
        is_seen[operand] = true;
    }
    match rule.outcome {
        Outcome::Replace(node) => is_seen[node] = true,
        _ => is_seen[rule.root] = rule.kind == RuleKind::DemandedBits,
    }
    for input in rule.expressions().flat_map(|expr| expr.inputs()) {
        if let Input::Fact(Fact::KnownZeros | Fact::KnownOnes | Fact::SignBits | Fact::Alignment, node) =
            input
        {
            is_seen[NodeId(node)] = true;
        }
    }
    is_seen
}

/// Whether the rule has no duty left once its root is poison.
fn poison_excuses_all(program: &Program, rule: &Rule) -> bool {
    let is_harmless = |kind: &NodeKind| match kind {
        NodeKind::Op(node) => {
            let operation = program.operation(node.op);
            operation.undefined.as_bool() == Some(false) && operation.is_pure()
        }
        kind => !matches!(kind, NodeKind::ComputedCond(_)),
    };
    match rule.kind {
        RuleKind::KnownBits | RuleKind::SignBits => true,
        RuleKind::Combine | RuleKind::Widen | RuleKind::Lower => {
            rule.right().all(|(_, node)| is_harmless(&node.kind))
        }
        _ => false,
    }
}
