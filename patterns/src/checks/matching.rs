//! Matches a rule's left side against a graph of nodes, trying each order that commutation allows.

use patsel_core::Cond;
use patsel_meaning::{Binary, Expr, Input, Kind};
use rustc_hash::FxHashMap;

use crate::model::{InstructionId, NodeId, NodeKind, OpNode, Program, Rule, RuleId, RuleKind};

/// Bounds the search on a left side with very many commutative operations.
const MAX_STEPS: u32 = 20_000;

/// What is matched: a piece of program, or another rule's left side.
pub trait Graph {
    fn kind(&self, node: NodeId) -> &NodeKind;

    /// The bits of a literal that count.
    fn mask(&self, node: NodeId) -> u128;

    /// The bits that a node is known to have, at each of its types.
    fn numbers(&self, node: NodeId) -> Vec<u128>;
}

/// Another rule's left side stands for all its types, so its literals must be equal as written.
impl Graph for Rule {
    fn kind(&self, node: NodeId) -> &NodeKind {
        &self.nodes[node].kind
    }

    fn mask(&self, _: NodeId) -> u128 {
        u128::MAX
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

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Bound {
    pub node: NodeId,
    /// For a condition: its compare matched with the operands exchanged.
    pub is_swapped: bool,
}

impl Bound {
    pub fn cond(self, cond: Cond) -> Cond {
        if self.is_swapped { cond.swapped() } else { cond }
    }
}

/// Every way in which `rule` matches at `root`, as what each node of its left side binds. Types, guards and
/// counts of uses are the caller's to test.
pub fn matches(program: &Program, rule: &Rule, graph: &dyn Graph, root: NodeId) -> Vec<Vec<Bound>> {
    if !may_match(rule, graph, root) {
        return Vec::new();
    }
    let bound = vec![None; rule.root.0 as usize + 1];
    let mut waiting = vec![(vec![(rule.root, Bound { node: root, is_swapped: false })], bound)];
    let (mut found, mut steps) = (Vec::new(), 0);
    'attempts: while let Some((mut goals, mut bound)) = waiting.pop() {
        while let Some((pattern, subject)) = goals.pop() {
            steps += 1;
            if steps > MAX_STEPS {
                break 'attempts;
            }
            if let Some(earlier) = bound[pattern.0 as usize].replace(subject) {
                if earlier == subject { continue } else { continue 'attempts }
            }
            let (wanted, present) = (&rule.nodes[pattern].kind, graph.kind(subject.node));
            if !fits(wanted, graph, subject) {
                continue 'attempts;
            }
            if let (NodeKind::Op(wanted), NodeKind::Op(present)) = (wanted, present) {
                if wanted.cond.is_some() || program.operation(wanted.op).is_commutable {
                    waiting.push((
                        goals.iter().copied().chain(parts(wanted, present, true)).collect(),
                        bound.clone(),
                    ));
                }
                goals.extend(parts(wanted, present, false));
            } else {
                let operands = wanted.operands().iter().zip(present.operands());
                goals.extend(operands.map(|(&pattern, &node)| (pattern, Bound { node, is_swapped: false })));
            }
        }
        found.extend(bound.into_iter().collect::<Option<Vec<Bound>>>());
    }
    found
}

/// A quick test, which nearly all rules fail: the root fits, and each operand fits some operand.
fn may_match(rule: &Rule, graph: &dyn Graph, root: NodeId) -> bool {
    let wanted = &rule.nodes[rule.root].kind;
    let fits = |wanted: &NodeKind, node: NodeId| fits(wanted, graph, Bound { node, is_swapped: false });
    if !fits(wanted, root) {
        return false;
    }
    let present = graph.kind(root).operands();
    wanted.operands().iter().all(|operand| present.iter().any(|node| fits(&rule.nodes[*operand].kind, *node)))
}

fn parts<'a>(
    wanted: &'a OpNode,
    present: &'a OpNode,
    is_swapped: bool,
) -> impl Iterator<Item = (NodeId, Bound)> + 'a {
    let cond = wanted.cond.zip(present.cond).map(|(pattern, node)| (pattern, Bound { node, is_swapped }));
    let operands = wanted.operands.iter().enumerate().map(move |(place, pattern)| {
        let place = if is_swapped && place < 2 { 1 - place } else { place };
        (*pattern, Bound { node: present.operands[place], is_swapped: false })
    });
    operands.chain(cond)
}

/// Whether one node matches, whatever its operands are.
fn fits(wanted: &NodeKind, graph: &dyn Graph, subject: Bound) -> bool {
    use NodeKind::{AnyCond, Constant, Instruction, Literal, Op, Value};
    match (wanted, graph.kind(subject.node)) {
        (Value | AnyCond, _) | (Constant, Constant | Literal(_)) => true,
        (Op(wanted), Op(present)) => {
            wanted.op == present.op
                && present.flags.contains(wanted.flags)
                && (present.one_use || !wanted.one_use)
        }
        (Literal(wanted), Literal(present)) => (wanted ^ present) as u128 & graph.mask(subject.node) == 0,
        (NodeKind::Cond(wanted), NodeKind::Cond(present)) => *wanted == subject.cond(*present),
        (Instruction { instruction: wanted, .. }, Instruction { instruction: present, .. }) => {
            wanted == present
        }
        (wanted, present) => std::mem::discriminant(wanted) == std::mem::discriminant(present),
    }
}

/// Rules can match the same thing only if their roots have the same key.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum RootKey {
    Op(patsel_core::Op),
    Instruction(InstructionId),
    Leaf,
}

impl RootKey {
    fn of(root: &NodeKind) -> RootKey {
        match root {
            NodeKind::Op(node) => RootKey::Op(node.op),
            NodeKind::Instruction { instruction, .. } => RootKey::Instruction(*instruction),
            _ => RootKey::Leaf,
        }
    }
}

/// A program's rules by kind and root, and by a number that they need near the root if there is one. Large generated
/// rule sets differ mostly in their numbers, and would otherwise be compared pair by pair.
pub struct RuleIndex<'a>(FxHashMap<Key, Vec<(RuleId, &'a Rule)>>);

type Key = (RuleKind, RootKey, Option<u128>);

impl<'a> RuleIndex<'a> {
    pub fn new(program: &'a Program) -> RuleIndex<'a> {
        let keys = |rule: &Rule| -> Vec<Key> {
            let numbers = near(rule, rule.root).into_iter().filter_map(|node| needed_number(rule, node));
            let root = RootKey::of(&rule.nodes[rule.root].kind);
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
    pub fn at(&self, kind: RuleKind, graph: &dyn Graph, root: NodeId) -> Vec<&'a Rule> {
        let key = RootKey::of(graph.kind(root));
        let numbers = near(graph, root).into_iter().flat_map(|node| graph.numbers(node));
        let lists = numbers.map(Some).chain([None]).filter_map(|number| self.0.get(&(kind, key, number)));
        let mut rules: Vec<_> = lists.flatten().copied().collect();
        rules.sort_by_key(|(id, _)| *id);
        rules.dedup_by_key(|(id, _)| *id);
        rules.into_iter().map(|(_, rule)| rule).collect()
    }
}

/// The operands of `root`, theirs, and theirs.
fn near(graph: &dyn Graph, root: NodeId) -> Vec<NodeId> {
    let (mut nodes, mut start) = (graph.kind(root).operands().to_vec(), 0);
    for _ in 0..2 {
        for place in std::mem::replace(&mut start, nodes.len())..nodes.len() {
            nodes.extend_from_slice(graph.kind(nodes[place]).operands());
        }
    }
    nodes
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
