//! How rules use operands of several parts.

use patsel_meaning::Expr;

use super::{Instruction, InstructionId, Machine, NodeId, NodeKind, PartDefault, Rule, RuleKind};

impl PartDefault {
    /// What stands for it on the right of a rule.
    pub fn node(self) -> NodeKind {
        match self {
            PartDefault::Register(register) => NodeKind::Register(register),
            PartDefault::Number(number) => NodeKind::Immediate(Expr::int(number)),
        }
    }
}

impl Rule {
    /// The mode whose parts an `AddressPat` finds.
    pub fn address_mode(&self) -> Option<InstructionId> {
        match self.nodes[(self.kind == RuleKind::AddressPat).then(|| self.result())?].kind {
            NodeKind::Instruction { instruction, .. } => Some(instruction),
            _ => None,
        }
    }

    /// The matched value that is by itself the address of an instruction with these `inputs`, so that any parts
    /// which make that value may be put there.
    pub fn whole_address(
        &self,
        machine: &Machine,
        instruction: &Instruction,
        inputs: &[NodeId],
    ) -> Option<NodeId> {
        let address = instruction.address.as_ref().filter(|_| self.kind == RuleKind::Pat)?;
        let defaults = &machine.instructions[address.mode].address_mode.as_ref()?.defaults;
        let (&pointer, others) = inputs[address.first - instruction.output_count..].split_first()?;
        let is_default = |(default, &node): (&PartDefault, &NodeId)| self.nodes[node].kind == default.node();
        // A proof has all reads of a value agree, which two ways of computing it need not where it is poison.
        let reads = self.right().flat_map(|(_, node)| node.kind.operands()).filter(|&&read| read == pointer);
        (self.is_left(pointer) && defaults.iter().zip(others).all(is_default) && reads.count() == 1)
            .then_some(pointer)
    }
}
