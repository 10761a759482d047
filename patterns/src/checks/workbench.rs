//! A small piece of program, on which rules are tried as the generated code would try them.

use patsel_core::{Cond, FeatureSet, Flags, Op, Type};
use patsel_meaning::{Expr, Fact, Failure, I256, Input};
use rustc_hash::FxHashMap;

use super::matching::{Bound, Graph, RuleIndex, matches};
use super::refutation::Firing;
use crate::model::{
    Instance, ModeId, NodeId, NodeKind, OpNode, Outcome, ParameterId, Program, Rule, RuleKind, Table,
};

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

pub struct Match<'a> {
    pub rule: &'a Rule,
    instance: &'a Instance,
    bound: Vec<Bound>,
    /// Of the vectors at which a lane-wise rule matched.
    lanes: Option<u32>,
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
}

impl Graph for Workbench<'_> {
    fn kind(&self, node: NodeId) -> &NodeKind {
        &self.nodes[node].0
    }

    fn mask(&self, node: NodeId) -> u128 {
        self.ty(node).mask()
    }

    fn numbers(&self, node: NodeId) -> Vec<u128> {
        Vec::from_iter(self.as_constant(node))
    }
}

impl<'a> Workbench<'a> {
    pub fn new(
        program: &'a Program,
        index: &'a RuleIndex<'a>,
        features: FeatureSet,
        mode: ModeId,
    ) -> Workbench<'a> {
        let (nodes, shared, names, known) = Default::default();
        Workbench { program, index, features, mode, nodes, shared, names, known, others: Vec::new() }
    }

    pub fn ty(&self, node: NodeId) -> Type {
        self.nodes[node].1
    }

    pub fn add(&mut self, kind: NodeKind, ty: Type) -> NodeId {
        *self.shared.entry((kind, ty)).or_insert_with_key(|key| self.nodes.push(key.clone()))
    }

    pub fn leaf(&mut self, kind: NodeKind, ty: Type, name: &str) -> NodeId {
        let node = self.nodes.push((kind, ty));
        self.names.insert(node, format!("${name}"));
        node
    }

    pub fn constant(&mut self, bits: u128, ty: Type) -> NodeId {
        self.add(NodeKind::Literal((bits & ty.mask()) as i128), ty)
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
            return Ok(self.constant(bits.map_err(|_| Undecided)?.as_u128(), ty));
        }
        if operands.len() >= 2
            && is_constant(&operands[0])
            && !is_constant(&operands[1])
            && (operation.is_commutable || cond.is_some())
        {
            operands.swap(0, 1);
            cond = cond.map(|node| self.condition(Bound { node, is_swapped: true }));
        }
        Ok(self
            .add(NodeKind::Op(OpNode { op, cond, operands, flags, flags_if: Vec::new(), one_use: true }), ty))
    }

    fn condition(&mut self, bound: Bound) -> NodeId {
        match *self.kind(bound.node) {
            NodeKind::Cond(cond) => self.add(NodeKind::Cond(bound.cond(cond)), Type::I8),
            _ => bound.node,
        }
    }

    /// Builds the left side of a rule, with the constants and facts of one of its firings.
    pub fn left_side(&mut self, Firing { subject, witness }: &Firing<'a>) -> Decided<NodeId> {
        let mut bound: Vec<Bound> = Vec::new();
        for (id, node) in subject.rule.left() {
            let ty = subject.type_of(id);
            let given = |input| witness.iter().find(|(known, _)| *known == input).map(|(_, bits)| *bits);
            // A constant that the rule never looks at is given a value that few other rules would.
            let value = given(Input::Value(id.0));
            let node = match &node.kind {
                NodeKind::Constant => self.constant(value.unwrap_or(11 + 2 * u128::from(id.0)), ty),
                NodeKind::Literal(value) => self.constant(*value as u128, ty),
                NodeKind::AnyCond => self.add(
                    NodeKind::Cond(value.map_or(Cond::ULT, |bits| Cond::from_bits(bits as u8))),
                    Type::I8,
                ),
                NodeKind::Cond(cond) => self.add(NodeKind::Cond(*cond), Type::I8),
                NodeKind::Op(written) => {
                    let built = |node: &NodeId| bound[node.0 as usize].node;
                    let (cond, operands) =
                        (written.cond.as_ref().map(built), written.operands.iter().map(built).collect());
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
            bound.push(Bound { node, is_swapped: false });
        }
        let found = Match { rule: subject.rule, instance: subject.instance, bound, lanes: None };
        self.forget_needless_facts(&found)?;
        Ok(found.bound[subject.rule.root.0 as usize].node)
    }

    /// A sample knows nearly every bit of a leaf, which would make a constant of it. This keeps what the guards need.
    fn forget_needless_facts(&mut self, found: &Match) -> Decided<()> {
        let leaves: Vec<NodeId> =
            found.bound.iter().map(|bound| bound.node).filter(|node| self.names.contains_key(node)).collect();
        for &leaf in &leaves {
            for bit in (0..self.ty(leaf).width()).map(|bit| 1u128 << bit) {
                let before = self.known[&leaf];
                if (before.zeros | before.ones) & bit != 0 {
                    self.known.insert(
                        leaf,
                        Known { zeros: before.zeros & !bit, ones: before.ones & !bit, ..before },
                    );
                    if !self.guards_hold(found)? {
                        self.known.insert(leaf, before);
                    }
                    self.known.retain(|node, _| leaves.contains(node));
                }
            }
        }
        Ok(())
    }

    /// The first rule of `kind` that applies at `root`.
    pub fn first_match(&mut self, kind: RuleKind, root: NodeId) -> Decided<Option<Match<'a>>> {
        for rule in self.index.at(kind, self, root) {
            for bound in matches(self.program, rule, self, root) {
                let Some(found) = self.typed(rule, bound) else { continue };
                if !rule.condition.holds(self.features)
                    || !self.has_single_uses(&found, root)
                    || !self.guards_hold(&found)?
                {
                    continue;
                }
                let mut computed = rule.expressions().skip(rule.guards.len());
                if computed.try_fold(true, |all, expr| Ok(all && self.evaluate(&found, expr)?.is_some()))? {
                    return if rule.rust_guard.is_some() { Err(Undecided) } else { Ok(Some(found)) };
                }
            }
        }
        Ok(None)
    }

    fn typed(&self, rule: &'a Rule, bound: Vec<Bound>) -> Option<Match<'a>> {
        let root = self.ty(bound[rule.root.0 as usize].node);
        let lanes = (rule.is_lane_wise && root.is_vector()).then(|| root.lanes());
        let has_types = |instance: &Instance| {
            rule.left().zip(&bound).all(|((id, node), bound)| {
                let ty = self.ty(bound.node);
                node.kind.is_condition()
                    || rule.type_of(id, instance) == if lanes.is_some() { ty.lane() } else { ty }
            })
        };
        let instance = rule
            .instances
            .iter()
            .find(|instance| instance.modes.contains(self.mode) && has_types(instance))?;
        Some(Match { rule, instance, bound, lanes })
    }

    fn has_single_uses(&self, found: &Match, root: NodeId) -> bool {
        let is_single = |kind: &NodeKind| kind.as_op().is_some_and(|node| node.one_use);
        let mut singles =
            found.rule.left().zip(&found.bound).filter(|((_, node), _)| is_single(&node.kind)).peekable();
        if singles.peek().is_none() {
            return true;
        }
        let (mut uses, mut waiting) =
            (FxHashMap::<NodeId, u32>::default(), [&self.others[..], &[root]].concat());
        while let Some(node) = waiting.pop() {
            let count = uses.entry(node).or_default();
            *count += 1;
            if *count == 1 {
                waiting.extend(self.kind(node).operands());
            }
        }
        singles.all(|(_, bound)| uses[&bound.node] == 1)
    }

    fn guards_hold(&mut self, found: &Match) -> Decided<bool> {
        for guard in &found.rule.guards {
            if self.evaluate(found, guard)?.is_none_or(|holds| holds == 0) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// `None` where the expression has no value.
    fn evaluate(&mut self, found: &Match, expr: &Expr) -> Decided<Option<u128>> {
        match expr.evaluate(|input| self.answer(found, input)) {
            Ok(value) => Ok(Some(value.as_u128())),
            Err(Failure::NoValue) => Ok(None),
            Err(Failure::Unknown) => Err(Undecided),
        }
    }

    fn answer(&mut self, found: &Match, input: Input) -> Option<I256> {
        let bound = |node: u32| found.bound.get(node as usize).copied();
        let bits = match input {
            Input::Parameter(id) => {
                return Some(self.program.subtargets.parameters[ParameterId(id)].values[self.mode].into());
            }
            Input::Width(node) => found.type_of(NodeId(node)).width().into(),
            Input::Lanes(node) => found.type_of(NodeId(node)).lanes().into(),
            Input::Value(node) => {
                let node = self.condition(bound(node)?);
                self.as_constant(node)?
            }
            Input::Fact(fact, node) => {
                let node = bound(node)?.node;
                match fact {
                    Fact::KnownZeros => self.known(node).ok()?.zeros,
                    Fact::KnownOnes => self.known(node).ok()?.ones,
                    Fact::SignBits => self.known(node).ok()?.sign_bits.into(),
                    Fact::Demanded => self.mask(node),
                    Fact::Has(flag) => {
                        self.kind(node).as_op().is_some_and(|node| node.flags.contains(flag)).into()
                    }
                    _ => return None,
                }
            }
        };
        Some(bits.into())
    }

    /// By the file's own `KnownBits` and `SignBits` rules.
    pub fn known(&mut self, node: NodeId) -> Decided<Known> {
        let (ty, mask) = (self.ty(node), self.mask(node));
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
        let (mut known, mask) = (Known::default(), self.mask(node));
        for kind in [RuleKind::KnownBits, RuleKind::SignBits] {
            let Some(found) = self.first_match(kind, node)? else { continue };
            match &found.rule.outcome {
                Outcome::KnownBits { zeros, ones } => {
                    known.zeros = self.evaluate(&found, zeros)?.ok_or(Undecided)? & mask;
                    known.ones = self.evaluate(&found, ones)?.ok_or(Undecided)? & mask;
                }
                Outcome::SignBits(count) => {
                    let count = self.evaluate(&found, count)?.ok_or(Undecided)? as i128;
                    known.sign_bits = count.clamp(0, self.ty(node).width().into()) as u32;
                }
                _ => {}
            }
        }
        Ok(known)
    }

    /// Builds an IR node of a matched rule.
    pub fn build(&mut self, found: &Match, node: NodeId) -> Decided<NodeId> {
        let mut built: Vec<Option<NodeId>> =
            found.bound.iter().map(|bound| Some(self.condition(*bound))).collect();
        for (id, _) in found.rule.right().take_while(|(id, _)| *id <= node) {
            let value = self.build_one(found, id, &built).ok();
            built.push(value);
        }
        built[node.0 as usize].ok_or(Undecided)
    }

    fn build_one(&mut self, found: &Match, node: NodeId, built: &[Option<NodeId>]) -> Decided<NodeId> {
        let ty = found.type_of(node);
        Ok(match &found.rule.nodes[node].kind {
            NodeKind::Literal(value) => self.constant(*value as u128, ty),
            NodeKind::Cond(cond) => self.add(NodeKind::Cond(*cond), Type::I8),
            NodeKind::Computed(expr) => {
                let bits = self.evaluate(found, expr)?.ok_or(Undecided)?;
                self.constant(bits, ty)
            }
            NodeKind::ComputedCond(expr) => {
                let bits = self.evaluate(found, expr)?.ok_or(Undecided)?;
                self.add(NodeKind::Cond(Cond::from_bits(bits as u8)), Type::I8)
            }
            NodeKind::Op(written) => {
                let mut flags = written.flags;
                for (flag, condition) in &written.flags_if {
                    if self.evaluate(found, condition)? == Some(1) {
                        flags |= *flag;
                    }
                }
                let part = |node: &NodeId| built[node.0 as usize].ok_or(Undecided);
                let operands = written.operands.iter().map(part).collect::<Decided<_>>()?;
                self.operation(written.op, written.cond.as_ref().map(part).transpose()?, operands, flags, ty)?
            }
            _ => return Err(Undecided),
        })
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

impl Match<'_> {
    fn type_of(&self, node: NodeId) -> Type {
        let ty = self.rule.type_of(node, self.instance);
        self.lanes
            .filter(|_| !self.rule.nodes[node].kind.is_condition())
            .map_or(ty, |lanes| ty.with_lanes(lanes))
    }
}
