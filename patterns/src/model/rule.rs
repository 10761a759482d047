//! Rules: one graph of nodes for both sides, and the types at which it applies.

use patsel_core::{Cond, Flags, Op, Type};
use patsel_meaning::Expr;
use patsel_tablegen::{Diagnostic, Span};

use super::{
    ClassId, Condition, InstructionId, ModeSet, NodeId, Origin, RegisterId, RelocationId, Table, TypeVar,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum RuleKind {
    Combine,
    KnownBits,
    SignBits,
    DemandedBits,
    Widen,
    Lower,
    AddressPat,
    Pat,
    Expand,
    Fuse,
    Retie,
    Invert,
    Copy,
    Spill,
    Reload,
}

impl RuleKind {
    /// Whether the right side is instructions.
    pub fn emits_instructions(self) -> bool {
        self >= RuleKind::AddressPat
    }

    /// Whether it takes IR to instructions.
    pub fn selects(self) -> bool {
        matches!(self, RuleKind::AddressPat | RuleKind::Pat)
    }

    /// Whether its instructions go between those that already have their registers.
    pub fn runs_after_allocation(self) -> bool {
        self >= RuleKind::Invert
    }
}

/// A record that uses `PatFrags` or a `ComplexPattern` gives one of these for each choice of their forms.
#[derive(Clone, Debug)]
pub struct Rule {
    /// The record's name; for an anonymous one, the roots of its sides, as in `add.SH2ADD` or `add.ADDI.2`.
    pub name: String,
    /// Which choice of forms this is, from 0.
    pub form: u32,
    pub origin: Origin,
    pub kind: RuleKind,
    /// Operands come before their users, and the left side, which ends with `root`, before the right.
    /// The right side refers to the left's nodes, and its instructions are in the order in which they run.
    pub nodes: Table<NodeId, Node>,
    pub root: NodeId,
    pub outcome: Outcome,
    /// All must hold. Guards on widths alone are not here: they have chosen the instances.
    pub guards: Vec<Expr>,
    /// Where the first guards were written: in a `When`, or as the name of a leaf. Any others are implied.
    pub guard_spans: Vec<Span>,
    pub rust_guard: Option<String>,
    /// Its author's reason to believe it, in place of a proof.
    pub trusted: Option<String>,
    /// Never empty.
    pub instances: Vec<Instance>,
    /// If so, the instances are scalar, and the rule also holds on vectors with those lanes.
    pub is_lane_wise: bool,
    /// Its own predicates and those of all that it emits. Modes are apart, in the instances.
    pub condition: Condition,
    /// The operations of the left side that also match with their first two operands exchanged, and their
    /// condition swapped, nearest the root first. Those for which that could find nothing new are left out.
    pub commuted: Vec<NodeId>,
    /// Of the right side: instructions' costs, or the number of operations.
    pub cost: u32,
    pub specificity: i64,
    pub group: Option<String>,
    /// For `Copy` and `Reload` the destination's class; for `Spill` the source's.
    pub class: Option<ClassId>,
    /// Values for some leaves, meant to satisfy the guards.
    pub examples: Vec<Vec<(NodeId, i64)>>,
    /// Whether it is the library's, but uses a meaning that the file has replaced.
    pub is_adapted: bool,
    /// The right side may read all of each aligned unit of so many bytes that the left side reads a part of.
    pub read_unit: u32,
}

impl Rule {
    /// The orders of so many of [`Rule::commuted`] are tried as if each were a rule, the first changing fastest.
    /// Those of the rest are tried within each, in nested loops, so that a decision tree stays linear in size.
    pub const UNROLLED_ORDERS: usize = 2;

    /// A rule that no record writes, for [`Program::claims`](super::Program::claims). It has no instances yet.
    pub fn claim(
        name: String,
        origin: Origin,
        kind: RuleKind,
        nodes: Table<NodeId, Node>,
        root: NodeId,
        result: NodeId,
    ) -> Rule {
        Rule {
            name,
            form: 0,
            origin,
            kind,
            nodes,
            root,
            outcome: Outcome::Replace(result),
            guards: Vec::new(),
            guard_spans: Vec::new(),
            rust_guard: None,
            trusted: None,
            instances: Vec::new(),
            is_lane_wise: false,
            condition: Condition::always(),
            commuted: Vec::new(),
            cost: 0,
            specificity: 0,
            group: None,
            class: None,
            examples: Vec::new(),
            is_adapted: false,
            read_unit: 1,
        }
    }

    /// Whether it means what it meant when patsel was built, so that its proof is patsel's and not the user's.
    pub fn is_proved_with_patsel(&self) -> bool {
        self.origin.is_built_in && !self.is_adapted
    }

    pub fn is_left(&self, node: NodeId) -> bool {
        node <= self.root
    }

    pub fn left(&self) -> impl DoubleEndedIterator<Item = (NodeId, &Node)> + Clone {
        (0..=self.root.0).map(|index| (NodeId(index), &self.nodes[NodeId(index)]))
    }

    pub fn right(&self) -> impl Iterator<Item = (NodeId, &Node)> {
        self.nodes.iter().skip(self.root.0 as usize + 1)
    }

    /// All of its expressions: guards, what the right side computes, and the facts that it states.
    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        let computed = self.right().flat_map(|(_, node)| node.kind.expressions());
        self.guards.iter().chain(computed).chain(self.outcome.expressions())
    }

    pub fn expressions_mut(&mut self) -> impl Iterator<Item = &mut Expr> {
        let stated = match &mut self.outcome {
            Outcome::Replace(_) => Vec::new(),
            Outcome::KnownBits { zeros, ones } => vec![zeros, ones],
            Outcome::SignBits(count) => vec![count],
            Outcome::DemandedBits { masks, .. } => masks.iter_mut().map(|(_, mask)| mask).collect(),
        };
        let computed = self.nodes.values_mut().iter_mut().flat_map(|node| node.kind.expressions_mut());
        self.guards.iter_mut().chain(computed).chain(stated)
    }

    /// An error at the rule, with the chain that made it.
    pub fn error(&self, message: String, label: &str) -> Diagnostic {
        self.origin.locate(Diagnostic::error(message), label)
    }

    /// A warning at the rule, with the chain that made it.
    pub fn warning(&self, message: String, label: &str) -> Diagnostic {
        self.origin.locate(Diagnostic::warning(message), label)
    }

    /// The node that takes the place of the left side.
    pub fn result(&self) -> NodeId {
        let mut result = if let Outcome::Replace(result) = self.outcome { result } else { self.root };
        while let NodeKind::Sequence(steps) = &self.nodes[result].kind
            && let Some(&last) = steps.last()
        {
            result = last;
        }
        result
    }

    /// The instructions of the left side, each with its inputs.
    pub fn matched(&self) -> impl Iterator<Item = (NodeId, InstructionId, &[NodeId])> {
        self.left().filter_map(|(id, node)| match &node.kind {
            NodeKind::Instruction { instruction, inputs } => Some((id, *instruction, &inputs[..])),
            _ => None,
        })
    }

    /// The instructions of the right side, in the order in which they run, each with its inputs.
    pub fn emitted(&self) -> impl Iterator<Item = (NodeId, InstructionId, &[NodeId])> {
        self.right().filter_map(|(id, node)| match &node.kind {
            NodeKind::Instruction { instruction, inputs } => Some((id, *instruction, &inputs[..])),
            _ => None,
        })
    }

    pub fn type_of(&self, node: NodeId, instance: &Instance) -> Type {
        instance.types[self.nodes[node].ty]
    }
}

/// A record of class `RuleExample`, for one choice of its fragments' forms.
#[derive(Clone, Debug)]
pub struct Example {
    /// The name of the rule that it is about.
    pub rule: String,
    pub must_fire: bool,
    /// The input as a left side, and what must come of it, if that is given, as a right side.
    pub sides: Rule,
}

/// What a rule says of a value that matches.
#[derive(Clone, Debug)]
pub enum Outcome {
    /// It is replaced by this node, which may be one of the left side's.
    Replace(NodeId),
    KnownBits {
        zeros: Expr,
        ones: Expr,
    },
    SignBits(Expr),
    /// Masks for some of the root's operands, and the root's flags that survive a change in the other bits.
    DemandedBits {
        masks: Vec<(NodeId, Expr)>,
        keeps: Flags,
    },
}

impl Outcome {
    /// The facts that it states.
    pub fn expressions(&self) -> Vec<&Expr> {
        match self {
            Outcome::Replace(_) => Vec::new(),
            Outcome::KnownBits { zeros, ones } => vec![zeros, ones],
            Outcome::SignBits(count) => vec![count],
            Outcome::DemandedBits { masks, .. } => masks.iter().map(|(_, mask)| mask).collect(),
        }
    }
}

/// One well-typed choice of a rule's types.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Instance {
    /// In all of these the rule means the same, so checking the first checks all.
    pub modes: ModeSet,
    pub types: Table<TypeVar, Type>,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub kind: NodeKind,
    /// For IR, its type. For a machine value, the type that fills its register or flags; for an immediate, an
    /// integer of the operand's width; for a condition, `i8`; for a block, the pointer type.
    pub ty: TypeVar,
    /// The class of a machine value, and of a leaf that was written with one.
    pub class: Option<ClassId>,
    pub name: Option<String>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum NodeKind {
    /// On the left, any value; as an instruction's operand there, any register or flags.
    Value,
    /// On the left, any constant or constant splat; as an instruction's operand there, any immediate.
    Constant,
    /// On the left, the address of a global.
    Symbol,
    /// On the left, the address of a stack object.
    FrameSlot,
    /// On the left, a branch target.
    Block,
    /// On the left, any condition.
    AnyCond,
    Cond(Cond),
    /// An IR constant, cut to its type.
    Literal(i128),
    /// A generic operation. In a rule that emits instructions, the right side has only `pair`, `low_half` and
    /// `high_half`: of machine values if the node has a class, else of IR values.
    Op(OpNode),
    /// On the right, an IR constant, cut to its type.
    Computed(Expr),
    /// On the right, a condition, which must be one that its compare takes.
    ComputedCond(Expr),
    /// On the right, the number in an immediate's place, which must be valid there.
    Immediate(Expr),
    /// On the right, in an immediate's place. A `Symbol` may also stand there bare.
    Relocated {
        relocation: RelocationId,
        symbol: NodeId,
    },
    /// On the right, a hard-wired register.
    Register(RegisterId),
    /// An instruction with a node for each input. Its value is its first output.
    Instruction {
        instruction: InstructionId,
        inputs: Vec<NodeId>,
    },
    /// On the right, a later output of an instruction.
    Output {
        of: NodeId,
        index: usize,
    },
    /// The whole right side of an `Expand`: a value for each of the pseudo's outputs.
    Outputs(Vec<NodeId>),
    /// On the right: each in turn. Its value is the last one's.
    Sequence(Vec<NodeId>),
}

impl NodeKind {
    /// The nodes that this one uses, a compare's condition aside.
    pub fn operands(&self) -> &[NodeId] {
        match self {
            NodeKind::Op(node) => &node.operands,
            NodeKind::Instruction { inputs: nodes, .. }
            | NodeKind::Outputs(nodes)
            | NodeKind::Sequence(nodes) => nodes,
            NodeKind::Relocated { symbol: node, .. } | NodeKind::Output { of: node, .. } => {
                std::slice::from_ref(node)
            }
            _ => &[],
        }
    }

    /// The nodes that this one uses, a compare's condition too.
    pub fn parts_mut(&mut self) -> Vec<&mut NodeId> {
        match self {
            NodeKind::Op(node) => node.cond.iter_mut().chain(&mut node.operands).collect(),
            NodeKind::Instruction { inputs: nodes, .. }
            | NodeKind::Outputs(nodes)
            | NodeKind::Sequence(nodes) => nodes.iter_mut().collect(),
            NodeKind::Relocated { symbol: node, .. } | NodeKind::Output { of: node, .. } => vec![node],
            _ => Vec::new(),
        }
    }

    pub fn expressions(&self) -> Vec<&Expr> {
        match self {
            NodeKind::Op(node) => node.flags_if.iter().map(|(_, test)| test).collect(),
            NodeKind::Computed(expr) | NodeKind::ComputedCond(expr) | NodeKind::Immediate(expr) => vec![expr],
            _ => Vec::new(),
        }
    }

    pub fn expressions_mut(&mut self) -> Vec<&mut Expr> {
        match self {
            NodeKind::Op(node) => node.flags_if.iter_mut().map(|(_, test)| test).collect(),
            NodeKind::Computed(expr) | NodeKind::ComputedCond(expr) | NodeKind::Immediate(expr) => vec![expr],
            _ => Vec::new(),
        }
    }

    pub fn is_condition(&self) -> bool {
        matches!(self, NodeKind::AnyCond | NodeKind::Cond(_) | NodeKind::ComputedCond(_))
    }

    pub fn as_op(&self) -> Option<&OpNode> {
        if let NodeKind::Op(node) = self { Some(node) } else { None }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct OpNode {
    pub op: Op,
    pub cond: Option<NodeId>,
    pub operands: Vec<NodeId>,
    /// On the left they are demanded, and others may be present too; on the right they are set.
    pub flags: Flags,
    /// On the right, flags that are set where the expression holds.
    pub flags_if: Vec<(Flags, Expr)>,
    pub one_use: bool,
}
