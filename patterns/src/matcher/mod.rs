//! Rules to a decision tree.
//!
//! Each rule becomes constraints on bindings that all rules share. The tree tests first what decides
//! most rules. It is a sequence of steps, each of which may fall through to the next, so no rule is
//! ever copied into two branches, and rules that could both match are tried in their order.

mod constraints;
mod tree;
mod typing;

use patsel_core::{Cond, Flags, Op, Type};

use crate::model::{BindingId, Condition, Program, RuleId, Table};

pub use typing::TypeKey;

/// The tree for some rules of one kind.
#[derive(Debug)]
pub struct Matcher {
    pub bindings: Table<BindingId, Binding>,
    pub steps: Vec<Decision>,
}

impl Matcher {
    /// The value that rules are tried on.
    pub const ROOT: BindingId = BindingId(0);

    /// `rules` are in the order in which they are tried, and their left sides are IR.
    pub fn build(program: &Program, rules: impl IntoIterator<Item = RuleId>) -> Matcher {
        let mut bindings = constraints::Bindings::default();
        let candidates = rules
            .into_iter()
            .flat_map(|rule| constraints::candidates(program, rule, &mut bindings))
            .collect();
        let steps = tree::steps(&bindings, candidates);
        Matcher { bindings: bindings.table, steps }
    }
}

/// A way from the root to a value or a condition. It may be followed once the operation that it is `of` is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binding {
    Root,
    Operand {
        of: BindingId,
        index: usize,
    },
    /// One of the first two operands, in the order that [`Decision::BothOrders`] is trying.
    EitherOperand {
        of: BindingId,
        index: usize,
    },
    Cond {
        of: BindingId,
        order: Order,
    },
}

/// How a compare's operands are taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Order {
    Straight,
    Exchanged,
    /// As [`Decision::BothOrders`] is trying.
    Either,
}

impl Binding {
    pub fn parent(self) -> Option<BindingId> {
        match self {
            Binding::Root => None,
            Binding::Operand { of, .. } | Binding::EitherOperand { of, .. } | Binding::Cond { of, .. } => {
                Some(of)
            }
        }
    }
}

#[derive(Debug, PartialEq)]
pub enum Decision {
    /// The keys are distinct, and all of one kind.
    Switch {
        on: BindingId,
        arms: Vec<(Key, Vec<Decision>)>,
    },
    If {
        test: Test,
        then: Vec<Decision>,
    },
    /// Runs `then` with the first two operands of a value as they are, and again with them exchanged.
    BothOrders {
        of: BindingId,
        then: Vec<Decision>,
    },
    /// The pattern matches. What is left to the rule is its guards, and the types that [`TypeKey`] leaves to it.
    /// There is a binding for each node of the left side, blocks and fixed conditions aside.
    Try {
        rule: RuleId,
        nodes: Vec<Option<BindingId>>,
    },
}

/// Something of which a binding has exactly one of each kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Key {
    Op(Op),
    Cond(Cond),
    Type(Type),
    /// The bits of a constant.
    Bits(u128),
}

impl Key {
    fn is_of_kind(self, other: Key) -> bool {
        std::mem::discriminant(&self) == std::mem::discriminant(&other)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Test {
    /// The type, or with `by_lane` the type of a lane, is among these.
    TypeAmong {
        of: BindingId,
        types: Vec<Type>,
        by_lane: bool,
    },
    /// The constant is this number, cut to its type.
    Negative(BindingId, i128),
    Equal(BindingId, BindingId),
    Flags(BindingId, Flags),
    OneUse(BindingId),
    Subtarget(Condition),
}

impl Test {
    pub fn bindings(&self) -> impl Iterator<Item = BindingId> + use<> {
        let bindings = match *self {
            Test::TypeAmong { of, .. } | Test::Negative(of, _) | Test::Flags(of, _) | Test::OneUse(of) => {
                [Some(of), None]
            }
            Test::Equal(first, second) => [Some(first), Some(second)],
            Test::Subtarget(_) => [None, None],
        };
        bindings.into_iter().flatten()
    }
}
