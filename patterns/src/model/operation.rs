//! Generic operations and their meanings.

use std::collections::BTreeMap;

use patsel_core::{Cond, Flags, Op, Type};
use patsel_meaning::Expr;
use patsel_tablegen::Span;

use super::{ByMode, Condition};

pub type Operations = OperationTable<Operation>;

/// Something for each operation that a file declares.
#[derive(Debug)]
pub struct OperationTable<T>(pub(crate) BTreeMap<Op, T>);

impl<T> Default for OperationTable<T> {
    fn default() -> Self {
        OperationTable(BTreeMap::new())
    }
}

impl<T> OperationTable<T> {
    pub fn get(&self, op: Op) -> Option<&T> {
        self.0.get(&op)
    }

    pub fn iter(&self) -> impl Iterator<Item = (Op, &T)> {
        self.0.iter().map(|(op, item)| (*op, item))
    }
}

impl<T> std::ops::Index<Op> for OperationTable<T> {
    type Output = T;

    fn index(&self, op: Op) -> &T {
        &self.0[&op]
    }
}

/// A record of class `Op`.
///
/// In its expressions the bindings are: the operands in order, then the result, then the condition.
#[derive(Debug)]
pub struct Operation {
    pub name: String,
    pub span: Span,
    pub signature: Signature,
    /// A test of the widths, beyond the signature.
    pub accepts: Expr,
    pub semantics: Expr,
    pub poison: Expr,
    pub undefined: Expr,
    /// Where it stops the program.
    pub traps: Expr,
    /// Each flag that it takes, and what the flag promises.
    pub promises: Vec<(Flags, Expr)>,
    pub propagates_poison: bool,
    /// The places of the operands whose lanes it only moves.
    pub moved: Vec<usize>,
    /// A bit for each lane of the result that it makes poison.
    pub poison_lanes: Option<Expr>,
    pub is_commutable: bool,
    /// Whether it means the same with its first two operands exchanged and its condition swapped.
    pub swaps_condition: bool,
    pub is_lane_wise: bool,
    pub libcall: Option<Libcall>,
    /// If so, no IR has it, and its `semantics` is only a placeholder.
    pub construct: Option<Construct>,
}

/// The words of `dataflow.pat`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Construct {
    Both,
    Phi,
}

impl Operation {
    pub fn result_binding(&self) -> u32 {
        self.signature.operands.len() as u32
    }

    pub fn condition_binding(&self) -> u32 {
        self.result_binding() + 1
    }

    pub fn is_void(&self) -> bool {
        matches!(&self.signature.result, Slot::Fixed(ty) if ty.values()[0] == Type::VOID)
    }

    /// All of its meaning.
    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        let promises = self.promises.iter().map(|(_, promise)| promise);
        let always = [&self.semantics, &self.poison, &self.undefined, &self.traps];
        always.into_iter().chain(promises).chain(&self.poison_lanes)
    }

    /// The conditions that it takes; none unless it is a compare.
    pub fn conditions(&self) -> &'static [Cond] {
        self.signature.conditions
    }
}

#[derive(Debug)]
pub struct Signature {
    pub result: Slot,
    pub conditions: &'static [Cond],
    /// Names and types, the condition left out.
    pub operands: Vec<(String, Slot)>,
    /// What each [`Slot::Variable`] may be.
    pub variables: Vec<TypeKind>,
    /// Between two of `variables`.
    pub relations: Vec<(Relation, usize, usize)>,
}

impl Signature {
    /// Whether the two differ only in the names of their operands.
    pub fn has_types_of(&self, other: &Signature) -> bool {
        (&self.result, self.conditions, &self.variables, &self.relations)
            == (&other.result, other.conditions, &other.variables, &other.relations)
            && self.operands.iter().map(|(_, slot)| slot).eq(other.operands.iter().map(|(_, slot)| slot))
    }
}

/// The type of a result or operand, as a signature gives it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Slot {
    Variable(usize),
    /// In a lane-wise operation, a scalar type here is that of a lane.
    Fixed(ByMode<Type>),
    Block,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeKind {
    Int,
    Float,
    Any,
    Pointer,
}

/// How the first type stands to the second.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    WiderThan,
    HalfOf,
    SameSizeAs,
    LaneOf,
    FillsLaneOf,
}

/// What makes an operation a call to the run-time library.
#[derive(Debug)]
pub struct Libcall {
    pub symbol: String,
    pub condition: Condition,
    pub cost: u32,
}
