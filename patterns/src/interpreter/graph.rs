//! What the interpreter asks of the code that it reads and builds.

use patsel_core::{Cond, FeatureSet, Flags, Op, Type};
use patsel_meaning::Fact;

use crate::model::{InstructionId, ModeId, NodeKind};

/// What a left side's pattern reads.
pub trait Graph {
    /// Equal handles are the same value.
    type Value: Copy + Eq;

    fn head(&self, value: Self::Value) -> Head;

    fn ty(&self, value: Self::Value) -> Type;

    /// An operand, in the order of the signature. A condition is not counted.
    fn operand(&self, value: Self::Value, index: usize) -> Option<Self::Value>;

    /// The bits of a constant or a splat, with zeros above its width.
    fn constant(&self, value: Self::Value) -> Option<u128>;

    /// The condition of a compare: a [`Bound::Cond`], or a [`Bound::Value`] that stands for any.
    fn cond(&self, compare: Self::Value) -> Bound<Self::Value>;

    fn flags(&self, value: Self::Value) -> Flags;

    /// `root` is the value being matched, for a graph that counts uses from there.
    fn has_one_use(&self, value: Self::Value, root: Self::Value) -> bool;

    /// Whether a selector lets a rule at `root` do the work of `value`.
    fn may_fold(&self, _value: Self::Value, _root: Self::Value) -> bool {
        true
    }

    /// The bits that `value` is known to have, at each of the types that it stands for.
    fn numbers(&self, value: Self::Value) -> Vec<u128> {
        Vec::from_iter(self.constant(value))
    }
}

/// What a rule's predicates and expressions read.
pub trait Context: Graph {
    fn features(&self) -> FeatureSet;

    fn mode(&self) -> ModeId;

    /// `None` if it cannot be known here. Flags are asked of the graph instead.
    fn fact(&mut self, fact: Fact, value: Self::Value) -> Option<u128>;

    /// Whether `load` is plain, and nothing may write memory between it and `root`.
    fn may_move(&mut self, load: Self::Value, root: Self::Value) -> bool;
}

/// What a right side of IR needs.
pub trait Build: Context {
    fn build_constant(&mut self, bits: u128, ty: Type) -> Self::Value;

    /// `None` if the graph cannot hold the result.
    fn build(&mut self, operation: NewOperation<Self::Value>) -> Option<Self::Value>;
}

pub struct NewOperation<V> {
    pub op: Op,
    pub cond: Option<Cond>,
    pub operands: Vec<V>,
    pub flags: Flags,
    pub ty: Type,
    /// For a load or a store: the last one that the left side matched.
    pub matched_access: Option<V>,
}

/// What defines a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Head {
    /// Leaves too, as [`Op::CONSTANT`], [`Op::SYMBOL`], [`Op::FRAME_SLOT`] and [`Op::OPAQUE`].
    Op(Op),
    Instruction(InstructionId),
}

impl Head {
    /// That of a node which matches any value.
    pub const OPAQUE: Head = Head::Op(Op::OPAQUE);

    /// What a node of a left side asks for.
    pub fn of(kind: &NodeKind) -> Head {
        match kind {
            NodeKind::Op(node) => Head::Op(node.op),
            NodeKind::Instruction { instruction, .. } => Head::Instruction(*instruction),
            NodeKind::Constant | NodeKind::Literal(_) => Head::Op(Op::CONSTANT),
            NodeKind::Symbol => Head::Op(Op::SYMBOL),
            NodeKind::FrameSlot => Head::Op(Op::FRAME_SLOT),
            _ => Head::OPAQUE,
        }
    }
}

/// What a node of a rule stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound<V> {
    Value(V),
    Cond(Cond),
    /// The condition that `V` stands for, as it reads with the compare's operands exchanged.
    Swapped(V),
}

impl<V> Bound<V> {
    pub fn value(self) -> Option<V> {
        if let Bound::Value(value) = self { Some(value) } else { None }
    }

    pub fn cond(self) -> Option<Cond> {
        if let Bound::Cond(cond) = self { Some(cond) } else { None }
    }

    pub(super) fn swapped(self) -> Bound<V> {
        match self {
            Bound::Value(any) => Bound::Swapped(any),
            Bound::Cond(cond) => Bound::Cond(cond.swapped()),
            Bound::Swapped(any) => Bound::Value(any),
        }
    }
}
