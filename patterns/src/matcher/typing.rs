//! Which types a matcher must look at to know a rule's instance.

use patsel_core::Type;

use crate::model::{Id, NodeId, NodeKind, Program, Rule, Slot};

/// A node of the left side whose type does not follow from an earlier key's by the operations' signatures.
#[derive(Clone, Debug)]
pub struct TypeKey {
    pub node: NodeId,
    /// Those that it has in some instance, sorted.
    pub types: Vec<Type>,
}

impl TypeKey {
    /// A longer list is left to the rule's table.
    const MOST_TESTED: usize = 12;

    /// The keys of a rule whose left side is IR, from the root down.
    pub fn of(program: &Program, rule: &Rule) -> Vec<TypeKey> {
        // Each node points towards the one nearest the root that must have the same type.
        let mut leaders: Vec<usize> = (0..=rule.root.index()).collect();
        let leader = |leaders: &[usize], mut node: usize| {
            while leaders[node] != node {
                node = leaders[node];
            }
            node
        };
        for (id, node) in rule.left() {
            let NodeKind::Op(node) = &node.kind else { continue };
            let signature = &program.operation(node.op).signature;
            let operands = signature.operands.iter().map(|(_, slot)| slot).zip(node.operands.iter().copied());
            let slots: Vec<(&Slot, NodeId)> = operands.chain([(&signature.result, id)]).collect();
            for (place, (slot, first)) in slots.iter().enumerate() {
                let same = slots[place + 1..]
                    .iter()
                    .find(|(other, _)| matches!(slot, Slot::Variable(_)) && other == slot);
                if let Some((_, second)) = same {
                    let (a, b) = (leader(&leaders, first.index()), leader(&leaders, second.index()));
                    leaders[a.min(b)] = a.max(b);
                }
            }
        }

        let is_value =
            |kind: &NodeKind| !matches!(kind, NodeKind::Block | NodeKind::AnyCond | NodeKind::Cond(_));
        let keys =
            rule.left().rev().filter(|(id, node)| leaders[id.index()] == id.index() && is_value(&node.kind));
        keys.map(|(node, _)| TypeKey::at(rule, node)).filter(|key| key.types != [Type::VOID]).collect()
    }

    fn at(rule: &Rule, node: NodeId) -> TypeKey {
        let mut types: Vec<Type> =
            rule.instances.iter().map(|instance| rule.type_of(node, instance)).collect();
        types.dedup();
        types.sort_unstable();
        types.dedup();
        TypeKey { node, types }
    }

    /// Whether the tree makes sure that the type is among [`TypeKey::types`].
    pub fn is_tested(&self) -> bool {
        self.types.len() <= TypeKey::MOST_TESTED
    }
}
