//! A small piece of program, on which the checks run rules.

mod assumptions;

use patsel_core::{Cond, FeatureSet, Flags, Op, Type};
use patsel_meaning::{Fact, I256, Input};
use rustc_hash::FxHashMap;

use super::refutation::Firing;
use crate::interpreter::{
    Bound, Build, Cause, Context, Graph, Head, Match, NewOperation, RuleIndex, attempt,
};
use crate::model::{ModeId, NodeId, NodeKind, OpNode, Outcome, Program, Rule, RuleKind, Table};

/// The outcome depends on something that is not known here, such as a guard written in Rust.
pub struct Undecided;

pub type Decided<T> = Result<T, Undecided>;

/// What the analyses know of a value.
#[derive(Clone, Copy, Default)]
pub struct Known {
    pub zeros: u128,
    pub ones: u128,
    pub sign_bits: u32,
}

/// Its nodes are leaves, literals, conditions, and operations or instructions on those. Equal ones are one node.
pub struct Workbench<'a> {
    program: &'a Program,
    index: &'a RuleIndex<'a>,
    features: FeatureSet,
    mode: ModeId,
    nodes: Table<NodeId, (NodeKind, Type)>,
    shared: FxHashMap<(NodeKind, Type), NodeId>,
    names: FxHashMap<NodeId, String>,
    known: FxHashMap<NodeId, Known>,
    /// Values that are in use besides the one being matched.
    pub others: Vec<NodeId>,
    /// The `Combine` rules that did not fire only for want of known bits, as far as they were tried, and where.
    pub near_misses: Vec<(&'a Rule, NodeId)>,
}

impl<'a> Workbench<'a> {
    pub fn new(
        program: &'a Program,
        index: &'a RuleIndex<'a>,
        features: FeatureSet,
        mode: ModeId,
    ) -> Workbench<'a> {
        let (nodes, shared, names, known, others, near_misses) = Default::default();
        Workbench { program, index, features, mode, nodes, shared, names, known, others, near_misses }
    }

    pub fn kind(&self, node: NodeId) -> &NodeKind {
        &self.nodes[node].0
    }

    pub fn add(&mut self, kind: NodeKind, ty: Type) -> NodeId {
        *self.shared.entry((kind, ty)).or_insert_with_key(|key| self.nodes.push(key.clone()))
    }

    pub fn leaf(&mut self, kind: NodeKind, ty: Type, name: &str) -> NodeId {
        let node = self.nodes.push((kind, ty));
        self.names.insert(node, format!("${name}"));
        node
    }

    fn as_cond(&self, node: NodeId) -> Option<Cond> {
        if let NodeKind::Cond(cond) = *self.kind(node) { Some(cond) } else { None }
    }

    fn as_constant(&self, node: NodeId) -> Option<u128> {
        match *self.kind(node) {
            NodeKind::Literal(bits) => Some(bits as u128),
            NodeKind::Cond(cond) => Some(cond.to_bits().into()),
            _ => None,
        }
    }

    /// An operation, folded if it can be and with a lone constant on the right, as the combiner keeps them.
    pub fn operation(
        &mut self,
        op: Op,
        cond: Option<NodeId>,
        mut operands: Vec<NodeId>,
        flags: Flags,
        ty: Type,
    ) -> Decided<NodeId> {
        let (operation, mut cond) = (self.program.operation(op), cond);
        let is_constant = |node: &NodeId| self.as_constant(*node).is_some();
        if !operands.is_empty() && operands.iter().all(is_constant) {
            let node_of = |binding: u32| operands.get(binding as usize).copied();
            let bits = operation.semantics.evaluate(|input| match input {
                Input::Value(binding) => {
                    node_of(binding).or(cond).and_then(|node| self.as_constant(node)).map(I256::from)
                }
                Input::Width(binding) => {
                    Some(node_of(binding).map_or(ty, |node| self.ty(node)).width().into())
                }
                _ => None,
            });
            return Ok(self.build_constant(bits.map_err(|_| Undecided)?.as_u128(), ty));
        }
        if operands.len() >= 2
            && is_constant(&operands[0])
            && !is_constant(&operands[1])
            && (operation.is_commutable || cond.is_some())
        {
            operands.swap(0, 1);
            let swapped = cond.and_then(|node| self.as_cond(node)).map(Cond::swapped);
            cond = swapped.map(|cond| self.add(NodeKind::Cond(cond), Type::I8));
        }
        Ok(self
            .add(NodeKind::Op(OpNode { op, cond, operands, flags, flags_if: Vec::new(), one_use: true }), ty))
    }

    /// Builds the left side of a rule, with the constants and facts of one of its firings.
    pub fn left_side(&mut self, Firing { subject, witness }: &Firing<'a>) -> Decided<NodeId> {
        let mut built: Vec<NodeId> = Vec::new();
        for (id, node) in subject.rule.left() {
            let ty = subject.type_of(id);
            let given = |input| witness.iter().find(|(known, _)| *known == input).map(|(_, bits)| *bits);
            // A constant that the rule never looks at is given a value that few other rules would.
            let value = given(Input::Value(id.0));
            let node = match &node.kind {
                NodeKind::Constant => self.build_constant(value.unwrap_or(11 + 2 * u128::from(id.0)), ty),
                NodeKind::Literal(value) => self.build_constant(*value as u128, ty),
                NodeKind::AnyCond => self.add(
                    NodeKind::Cond(value.map_or(Cond::ULT, |bits| Cond::from_bits(bits as u8))),
                    Type::I8,
                ),
                NodeKind::Cond(cond) => self.add(NodeKind::Cond(*cond), Type::I8),
                NodeKind::Op(written) => {
                    let part = |node: &NodeId| built[node.0 as usize];
                    let (cond, operands) =
                        (written.cond.as_ref().map(part), written.operands.iter().map(part).collect());
                    self.operation(written.op, cond, operands, written.flags, ty)?
                }
                kind => {
                    let leaf = self.leaf(kind.clone(), ty, node.name.as_deref().unwrap_or("_"));
                    let fact = |fact| given(Input::Fact(fact, id.0)).unwrap_or(0);
                    let (zeros, ones) = (fact(Fact::KnownZeros), fact(Fact::KnownOnes));
                    self.known.insert(
                        leaf,
                        Known { zeros, ones: ones & !zeros, sign_bits: fact(Fact::SignBits) as u32 },
                    );
                    leaf
                }
            };
            built.push(node);
        }
        let bound =
            built.iter().map(|&node| Some(self.as_cond(node).map_or(Bound::Value(node), Bound::Cond)));
        let found = Match::assumed(self.program, subject.rule, subject.instance, bound.collect());
        // A sample knows nearly every bit of a leaf, which would make a constant of it.
        self.forget_needless_facts(&[], &mut |bench| match found.test_guards(bench, &mut 0) {
            Err((_, Cause::Undecided)) => Err(Undecided),
            outcome => Ok(outcome.is_ok()),
        })?;
        Ok(built[subject.rule.root.0 as usize])
    }

    /// The first rule of `kind` that applies at `root`.
    pub fn first_match(&mut self, kind: RuleKind, root: NodeId) -> Decided<Option<Match<'a, NodeId>>> {
        for (_, rule) in self.index.at(kind, self, root) {
            match attempt(self.program, rule, self, root).map_err(|mismatch| mismatch.cause) {
                Ok(found) if rule.rust_guard.is_none() => return Ok(Some(found)),
                Ok(_) | Err(Cause::Undecided) => return Err(Undecided),
                Err(Cause::Guard(inputs))
                    if kind == RuleKind::Combine && inputs.iter().any(asks_for_bits) =>
                {
                    self.near_misses.push((rule, root));
                }
                Err(_) => {}
            }
        }
        Ok(None)
    }

    /// By the file's own `KnownBits` and `SignBits` rules.
    pub fn known(&mut self, node: NodeId) -> Decided<Known> {
        let (ty, mask) = (self.ty(node), self.ty(node).mask());
        let mut known = match (self.as_constant(node), self.known.get(&node)) {
            (Some(bits), _) => Known { zeros: !bits & mask, ones: bits, sign_bits: 1 },
            (_, Some(known)) => *known,
            _ => {
                // A rule that asks about its own root finds nothing.
                self.known.insert(node, Known::default());
                let known = self.derive_known(node)?;
                self.known.insert(node, known);
                known
            }
        };
        let top = |bits: u128| (bits << (128 - ty.width().max(1))).leading_ones();
        known.sign_bits = known.sign_bits.max(top(known.zeros)).max(top(known.ones)).max(1);
        Ok(known)
    }

    fn derive_known(&mut self, node: NodeId) -> Decided<Known> {
        let (mut known, mask) = (Known::default(), self.ty(node).mask());
        for kind in [RuleKind::KnownBits, RuleKind::SignBits] {
            let Some(found) = self.first_match(kind, node)? else { continue };
            match &found.rule.outcome {
                Outcome::KnownBits { zeros, ones } => {
                    known.zeros = found.evaluate(self, zeros).ok_or(Undecided)?.as_u128() & mask;
                    known.ones = found.evaluate(self, ones).ok_or(Undecided)?.as_u128() & mask;
                }
                Outcome::SignBits(count) => {
                    let count = found.evaluate(self, count).ok_or(Undecided)?.as_i128();
                    known.sign_bits = count.clamp(0, self.ty(node).width().into()) as u32;
                }
                _ => {}
            }
        }
        Ok(known)
    }

    /// A value as a rule would write it, down to some depth.
    pub fn text(&self, node: NodeId, depth: u32) -> String {
        let unused = 128 - self.ty(node).width().max(1);
        let (name, cond, flags) = match self.kind(node) {
            NodeKind::Literal(bits) if unused < 127 => return (bits << unused >> unused).to_string(),
            NodeKind::Literal(bit) => return bit.to_string(),
            NodeKind::Cond(cond) => return cond.name().to_owned(),
            NodeKind::Op(_) if depth == 0 => return "...".to_owned(),
            NodeKind::Op(node) => (&self.program.operation(node.op).name, node.cond, node.flags),
            NodeKind::Instruction { instruction, .. } => {
                (&self.program.machine.instructions[*instruction].name, None, Flags::NONE)
            }
            _ => return self.names[&node].clone(),
        };
        let parts: Vec<String> =
            cond.iter().chain(self.kind(node).operands()).map(|part| self.text(*part, depth - 1)).collect();
        flags
            .iter()
            .fold(format!("({name} {})", parts.join(", ")), |text, (_, flag)| format!("({flag} {text})"))
    }
}

fn asks_for_bits((input, _): &(Input, I256)) -> bool {
    matches!(input, Input::Fact(Fact::KnownZeros | Fact::KnownOnes | Fact::SignBits, _))
}

impl Graph for Workbench<'_> {
    type Value = NodeId;

    fn head(&self, node: NodeId) -> Head {
        Head::of(self.kind(node))
    }

    fn ty(&self, node: NodeId) -> Type {
        self.nodes[node].1
    }

    fn operand(&self, node: NodeId, index: usize) -> Option<NodeId> {
        self.kind(node).operands().get(index).copied()
    }

    fn constant(&self, node: NodeId) -> Option<u128> {
        self.as_constant(node)
    }

    fn cond(&self, compare: NodeId) -> Bound<NodeId> {
        let cond = self.kind(compare).as_op().and_then(|node| self.as_cond(node.cond?));
        cond.map_or(Bound::Value(compare), Bound::Cond)
    }

    fn flags(&self, node: NodeId) -> Flags {
        self.kind(node).as_op().map_or(Flags::NONE, |node| node.flags)
    }

    fn has_one_use(&self, value: NodeId, root: NodeId) -> bool {
        let (mut uses, mut waiting) =
            (FxHashMap::<NodeId, u32>::default(), [&self.others[..], &[root]].concat());
        while let Some(node) = waiting.pop() {
            let count = uses.entry(node).or_default();
            *count += 1;
            if *count == 1 {
                waiting.extend(self.kind(node).operands());
            }
        }
        uses.get(&value) == Some(&1)
    }
}

impl Context for Workbench<'_> {
    fn features(&self) -> FeatureSet {
        self.features
    }

    fn mode(&self) -> ModeId {
        self.mode
    }

    /// Nothing here writes memory.
    fn may_move(&mut self, _: NodeId, _: NodeId) -> bool {
        true
    }

    fn fact(&mut self, fact: Fact, node: NodeId) -> Option<u128> {
        match fact {
            Fact::KnownZeros => Some(self.known(node).ok()?.zeros),
            Fact::KnownOnes => Some(self.known(node).ok()?.ones),
            Fact::SignBits => Some(self.known(node).ok()?.sign_bits.into()),
            Fact::Demanded => Some(self.ty(node).mask()),
            _ => None,
        }
    }
}

impl Build for Workbench<'_> {
    fn build_constant(&mut self, bits: u128, ty: Type) -> NodeId {
        self.add(NodeKind::Literal((bits & ty.mask()) as i128), ty)
    }

    fn build(
        &mut self,
        NewOperation { op, cond, operands, flags, ty, .. }: NewOperation<NodeId>,
    ) -> Option<NodeId> {
        let cond = cond.map(|cond| self.add(NodeKind::Cond(cond), Type::I8));
        self.operation(op, cond, operands, flags, ty).ok()
    }
}
