//! Finds the few rules that may match a value.

use patsel_core::{Flags, Op, Type};
use patsel_meaning::{Binary, Expr, Input, Kind};
use rustc_hash::FxHashMap;

use super::graph::{Bound, Graph, Head};
use super::pattern::fits;
use crate::model::{NodeId, NodeKind, Program, Rule, RuleId, RuleKind};

/// A program's rules by kind and root, and by a number that they need near the root if there is one. Large generated
/// rule sets differ mostly in their numbers, and would otherwise be compared pair by pair.
pub struct RuleIndex<'a>(FxHashMap<Key, Vec<(RuleId, &'a Rule)>>);

type Key = (RuleKind, Head, Option<u128>);

impl<'a> RuleIndex<'a> {
    pub fn new(program: &'a Program) -> RuleIndex<'a> {
        let keys = |rule: &Rule| -> Vec<Key> {
            let numbers = near(rule, rule.root).into_iter().filter_map(|node| needed_number(rule, node));
            let root = root_key(rule.head(rule.root));
            numbers.map(Some).chain([None]).map(|number| (rule.kind, root, number)).collect()
        };
        let keys: Vec<Vec<Key>> = program.rules.values().iter().map(keys).collect();
        let mut counts = FxHashMap::<Key, usize>::default();
        keys.iter().flatten().for_each(|key| *counts.entry(*key).or_default() += 1);

        let mut index = RuleIndex(FxHashMap::default());
        for ((id, rule), keys) in program.rules.iter().zip(&keys) {
            if let Some(rarest) = keys.iter().min_by_key(|key| (key.2.is_none(), counts[*key])) {
                index.0.entry(*rarest).or_default().push((id, rule));
            }
        }
        index
    }

    /// The rules that may match at `root`, in the order in which they are tried.
    pub fn at<G: Graph>(&self, kind: RuleKind, graph: &G, root: G::Value) -> Vec<(RuleId, &'a Rule)> {
        let key = root_key(graph.head(root));
        let numbers = near(graph, root).into_iter().flat_map(|node| graph.numbers(node));
        let lists = numbers.map(Some).chain([None]).filter_map(|number| self.0.get(&(kind, key, number)));
        let present: Vec<G::Value> = operands(graph, root).collect();
        let may_match = |rule: &Rule| {
            let wanted = rule.nodes[rule.root].kind.operands().iter().map(|node| &rule.nodes[*node].kind);
            wanted
                .filter(|kind| Head::of(kind) != Head::OPAQUE)
                .all(|kind| present.iter().any(|value| fits(kind, graph, *value)))
        };
        let mut rules: Vec<_> = lists.flatten().copied().filter(|(_, rule)| may_match(rule)).collect();
        rules.sort_by_key(|(id, _)| *id);
        rules.dedup_by_key(|(id, _)| *id);
        rules
    }
}

/// Leaves share a key, as a rule for any value takes them all.
fn root_key(head: Head) -> Head {
    if matches!(head, Head::Op(Op::CONSTANT | Op::SYMBOL | Op::FRAME_SLOT)) { Head::OPAQUE } else { head }
}

fn operands<G: Graph>(graph: &G, value: G::Value) -> impl Iterator<Item = G::Value> {
    (0..).map_while(move |index| graph.operand(value, index))
}

/// The operands of `root`, theirs, and theirs.
fn near<G: Graph>(graph: &G, root: G::Value) -> Vec<G::Value> {
    let (mut nodes, mut start): (Vec<_>, _) = (operands(graph, root).collect(), 0);
    for _ in 0..2 {
        for place in std::mem::replace(&mut start, nodes.len())..nodes.len() {
            nodes.extend(operands(graph, nodes[place]));
        }
    }
    nodes
}

/// A left side is a graph too, so that one rule can be matched against another.
impl Graph for Rule {
    type Value = NodeId;

    fn head(&self, node: NodeId) -> Head {
        Head::of(&self.nodes[node].kind)
    }

    /// A node stands for all its types, so its literals must be equal as written.
    fn ty(&self, _: NodeId) -> Type {
        Type::I128
    }

    fn operand(&self, node: NodeId, index: usize) -> Option<NodeId> {
        self.nodes[node].kind.operands().get(index).copied()
    }

    fn constant(&self, node: NodeId) -> Option<u128> {
        if let NodeKind::Literal(number) = self.nodes[node].kind { Some(number as u128) } else { None }
    }

    fn cond(&self, compare: NodeId) -> Bound<NodeId> {
        let node = self.nodes[compare].kind.as_op().and_then(|node| node.cond).unwrap_or(compare);
        if let NodeKind::Cond(cond) = self.nodes[node].kind { Bound::Cond(cond) } else { Bound::Value(node) }
    }

    fn flags(&self, node: NodeId) -> Flags {
        self.nodes[node].kind.as_op().map_or(Flags::NONE, |node| node.flags)
    }

    fn has_one_use(&self, node: NodeId, _: NodeId) -> bool {
        self.nodes[node].kind.as_op().is_some_and(|node| node.one_use)
    }

    fn numbers(&self, node: NodeId) -> Vec<u128> {
        match self.nodes[node].kind {
            NodeKind::Literal(number @ ..0) => self
                .instances
                .iter()
                .map(|instance| number as u128 & self.type_of(node, instance).mask())
                .collect(),
            _ => Vec::from_iter(needed_number(self, node)),
        }
    }
}

/// The bits that a node must have at all types: it is that literal, or a guard says that it equals it.
fn needed_number(rule: &Rule, node: NodeId) -> Option<u128> {
    let pinned = |guard: &Expr| match (&guard.root().kind, &guard.root().operands[..]) {
        (Kind::Binary(Binary::Equal), [first, second]) => match (&first.kind, &second.kind) {
            (Kind::Input(input), Kind::Int(number)) | (Kind::Int(number), Kind::Input(input)) => {
                u128::try_from(*number).ok().filter(|_| *input == Input::Value(node.0))
            }
            _ => None,
        },
        _ => None,
    };
    match rule.nodes[node].kind {
        NodeKind::Literal(number) => number.try_into().ok(),
        // The operands of a pseudo are tried without their values.
        NodeKind::Constant if rule.kind <= RuleKind::Pat => rule.guards.iter().find_map(pinned),
        _ => None,
    }
}
