//! What an operation does besides giving a value, and what that asks of the code that applies a rule.

use super::{NodeId, Operation, Program, Rule, Slot};
use patsel_core::Type;

impl Operation {
    pub fn reads(&self) -> bool {
        self.semantics.loads()
    }

    /// Whether it is run for what it does: it stores, jumps or has no result.
    pub fn acts(&self) -> bool {
        let is_void =
            matches!(&self.signature.result, Slot::Fixed(types) if types.values().contains(&Type::VOID));
        is_void && self.construct.is_none() || self.semantics.stores() || self.semantics.jumps()
    }

    pub fn may_trap(&self) -> bool {
        self.traps.as_bool() != Some(false)
    }

    /// Whether its result, if it does not trap, follows from its operands, flags and condition alone.
    pub fn is_arithmetic(&self) -> bool {
        !self.reads() && !self.acts() && self.construct.is_none()
    }

    /// Whether it may be copied, and dropped once nothing uses it.
    pub fn is_pure(&self) -> bool {
        self.is_arithmetic() && !self.may_trap()
    }
}

impl Rule {
    /// The operations of both sides that read or write memory.
    pub fn accesses<'a>(&'a self, program: &'a Program) -> impl Iterator<Item = NodeId> + Clone + 'a {
        self.nodes.ids().filter(|&id| {
            let operation = self.nodes[id].kind.as_op().map(|node| program.operation(node.op));
            operation.is_some_and(|operation| operation.reads() || operation.semantics.stores())
        })
    }

    /// The accesses below the root that the rule treats as if they ran at the root.
    ///
    /// A proof has one memory. So a rule that has a second access, on either side, may fire only where each of these
    /// is plain, and nothing writes between it and the root.
    pub fn moved_accesses(&self, program: &Program) -> Vec<NodeId> {
        let accesses = self.accesses(program);
        if accesses.clone().count() < 2 {
            return Vec::new();
        }
        accesses.filter(|&id| id < self.root).collect()
    }
}
