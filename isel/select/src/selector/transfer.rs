//! Branches, calls, arguments and returns: a rule chooses the instruction, and the engine adds its fixed operands.

use super::{FixedOperand, Host, Selector};
use patsel_code::{Opcode, Operand, Sink};
use patsel_core::Op;
use patsel_rewrite::Ir;
use smallvec::SmallVec;

type Few<T> = SmallVec<[T; 16]>;

impl<H: Host<I, S>, I: Ir, S: Sink> Selector<'_, H, I, S> {
    pub(super) fn define_incoming(&mut self) {
        let read: Few<_> = self.host.incoming().filter(|&(value, _)| self.is_read(value)).collect();
        let operands: Few<_> =
            read.iter().map(|&(value, register)| Operand::FixedDef(self.result(value), register)).collect();
        self.emitter.function.code().push(Opcode::ARGUMENTS, &operands);
    }

    pub(super) fn successor(&mut self, index: usize) -> Operand {
        let block = self.host.successors(self.block).nth(index);
        block.map_or_else(|| self.fail("the branch lacks a successor"), Operand::Block)
    }

    pub(super) fn jump(&mut self, successor: usize) {
        let target = self.successor(successor);
        self.emitter.function.code().push(Opcode::JUMP, &[target]);
    }

    /// Puts what the block passes to its successors in registers.
    pub(super) fn pass_arguments(&mut self) {
        let (block, start) = (self.block, self.tables.registers.len());
        let mut values = Few::new();
        for (place, successor) in self.host.successors(block).enumerate() {
            if !self.tables.parameters(successor).is_empty() {
                self.host.arguments(block, place).for_each(|value| values.push(value));
            }
        }
        for &value in &values {
            for part in 0..self.count(self.host.ir().ty(value)) {
                let operand = self.read_part(value, part);
                let register = self.in_register(operand);
                self.tables.registers.push(register);
            }
        }
        self.tables.boundaries[block.index()].arguments = start..self.tables.registers.len();
    }

    /// Emits a call, a tail call, a return or an indirect branch.
    pub(super) fn transfer(&mut self, value: I::Value) {
        let (mut fixed, mut operands) = (Few::new(), Few::new());
        self.host.fixed_operands(value).for_each(|operand| fixed.push(operand));
        for &operand in &fixed {
            operands.push(match operand {
                FixedOperand::Use(value, register) => Operand::FixedUse(self.register(value), register),
                FixedOperand::Def(value, _) if !self.is_read(value) => continue,
                FixedOperand::Def(value, register) => Operand::FixedDef(self.result(value), register),
                FixedOperand::JumpTable(table) => Operand::symbol(table),
                FixedOperand::Note(note) => note,
            });
        }
        if operands.is_empty() && self.host.ir().op(value) == Op::BR_INDIRECT {
            operands.extend(self.host.successors(self.block).map(Operand::Block));
        }
        let start = self.emitter.position();
        if !self.try_rules(value) && !H::select_by_hand(self, value) {
            self.fail_to_select(value);
        } else if !self.emitter.complete_transfer(start, &operands) {
            self.fail("the rule for this emits no call, return or branch");
        }
    }
}
