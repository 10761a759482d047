//! Rules that are more than one tree.

use patsel_core::Op;

use super::{Construct, NodeId, Outcome, Program, Rule};

impl Program {
    /// The operation `phi`, if the file has it.
    pub fn phi(&self) -> Option<Op> {
        self.operations
            .iter()
            .find(|(_, operation)| operation.construct == Some(Construct::Phi))
            .map(|(op, _)| op)
    }
}

impl Rule {
    pub fn construct(&self, program: &Program, node: NodeId) -> Option<Construct> {
        program.operation(self.nodes[node].kind.as_op()?.op).construct
    }

    /// Of a rule with `both`: the operation that runs first and its replacement, then the other and its.
    pub fn two_results(&self, program: &Program) -> Option<[(NodeId, NodeId); 2]> {
        let Outcome::Replace(result) = self.outcome else { return None };
        let [old, new] = [self.root, result].map(|side| self.nodes[side].kind.operands());
        (self.construct(program, self.root) == Some(Construct::Both))
            .then(|| [(old[0], new[0]), (old[1], new[1])])
    }

    /// The phis of both sides, the left's first.
    pub fn phis<'a>(&'a self, program: &'a Program) -> impl Iterator<Item = NodeId> + 'a {
        self.nodes.ids().filter(|&id| self.construct(program, id) == Some(Construct::Phi))
    }
}
