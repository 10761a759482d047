//! Branches, calls, arguments and returns: a rule chooses the instruction, and the engine adds its fixed operands.

use super::Selector;
use super::walk::machine_block;
use crate::boundary;
use patsel_core::Op;
use patsel_ir::{Edge, Result, Value};
use patsel_machine::{Opcode, Operand, Traits};
use smallvec::SmallVec;

impl Selector<'_> {
    pub(super) fn define_arguments(&mut self) {
        let mut operands = SmallVec::<[Operand; 16]>::new();
        for index in 0..self.function.arguments().len() {
            let argument = self.function.arguments()[index];
            if self.is_read(argument) {
                operands.push(Operand::FixedDef(self.result(argument), self.boundary.registers(argument)[0]));
            }
        }
        self.emitter.function.code.push(Opcode::ARGUMENTS, &operands);
    }

    pub(super) fn copy_reserved(&mut self, value: Value) {
        let register = self.boundary.registers(value)[0];
        let (to, from) = match self.function.operands(value).first() {
            Some(&written) => (register.into(), self.register(written)),
            None => (self.result(value), register.into()),
        };
        self.emitter.copy(Operand::Def(to), Operand::Use(from));
    }

    pub(super) fn successor(&self, index: usize) -> Operand {
        Operand::Block(machine_block(self.function.successors(self.block)[index].block))
    }

    pub(super) fn jump(&mut self, successor: usize) {
        let target = self.successor(successor);
        self.emitter.function.code.push(Opcode::JUMP, &[target]);
    }

    /// Emits a conditional branch and the jump after it, or answers that no rule takes it.
    pub(super) fn branch(&mut self, value: Value) -> bool {
        if !self.try_rules(value) {
            return false;
        }
        self.jump(1);
        if let &[Edge { weight: taken, .. }, Edge { weight: other, .. }] =
            self.function.successors(self.block)
            && (taken, other) != (0, 0)
        {
            let probability = taken as f32 / (taken as f32 + other as f32);
            self.emitter.function.blocks[self.block.index()].taken_probability = Some(probability);
        }
        true
    }

    /// Emits a call, a tail call, a return or an indirect branch.
    pub(super) fn transfer(&mut self, value: Value) -> Result<()> {
        let fixed = self.fixed_operands(value);
        let start = self.emitter.function.code.insts.len();
        if !self.try_rules(value) {
            return Err(self.unselectable(value));
        }
        if self.emitter.complete_transfer(start, &fixed) {
            Ok(())
        } else {
            Err(self.function.error(value, "the rule for this emits no call, return or branch"))
        }
    }

    fn fixed_operands(&mut self, value: Value) -> SmallVec<[Operand; 16]> {
        if self.function.op(value) == Op::BR_INDIRECT {
            if let Some(table) = self.boundary.jump_table(value) {
                return smallvec::smallvec![Operand::symbol(table)];
            }
            return (0..self.function.successors(self.block).len())
                .map(|index| self.successor(index))
                .collect();
        }
        let registers = self.boundary.registers(value);
        let first = self.function.operands(value).len() - registers.len();
        let mut operands = SmallVec::new();
        for (index, &register) in (first..).zip(registers) {
            operands.push(Operand::FixedUse(self.register(self.function.operand(value, index)), register));
        }
        let is_result = |user: &Value| self.function.op(*user) == boundary::RESULT && self.is_read(*user);
        let results: SmallVec<[Value; 4]> = self.function.users(value).filter(is_result).collect();
        for result in results.into_iter().rev() {
            operands.push(Operand::FixedDef(self.result(result), self.boundary.registers(result)[0]));
        }
        operands
    }
}

impl super::Emitter<'_> {
    /// Appends `operands` to the last instruction that transfers control, if there is one from `start` on.
    pub(super) fn complete_transfer(&mut self, start: usize, operands: &[Operand]) -> bool {
        let code = &mut self.function.code;
        let transfers = Traits::CALL.with(Traits::RETURN).with(Traits::BRANCH);
        let found = (start..code.insts.len())
            .rfind(|&place| self.tables.info(code.insts[place].opcode).is(transfers));
        if let Some(place) = found {
            operands.iter().for_each(|&operand| code.append_operand(place, operand));
        }
        found.is_some()
    }
}
