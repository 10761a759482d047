//! Walks a function backwards, so that a value is selected only if something still reads it.

use super::selector::State;
use super::{Emitter, Host, Selection, Selector, Subtarget};
use crate::boundary::{self, Boundary};
use patsel_core::Op;
use patsel_ir::{Block, Function, Result, Value, host};
use patsel_machine::{self as machine, Inst, Opcode, Operand, Reg, Traits};
use std::ops::Range;

/// How often the place of one instruction may be lowered on the spot. Only rules that undo each other need more.
const MAX_LOWERINGS: u32 = 4096;

impl Selection {
    /// Selects `function` into `out`, and answers whether that left any pseudos.
    ///
    /// The function is legal, and has no dead phis and no edges from unreachable blocks. `out` has no code
    /// yet; each block of the function fills the one with the same number.
    pub fn run(
        &mut self,
        subtarget: &Subtarget,
        function: &mut Function,
        boundary: &Boundary,
        host: &mut dyn Host,
        out: &mut machine::Function,
    ) -> Result<bool> {
        let (flow, first_new) = (function.flow(), function.value_count());
        self.states.clear();
        self.states.resize(function.value_count(), State::UNSEEN);
        self.phis.clear();
        out.reserve(function.value_count());
        self.block_phis.clear();
        self.block_phis.resize(function.block_count(), 0..0);
        out.blocks.resize(function.block_count().max(out.blocks.len()), Default::default());

        let selector = Selector::new(
            function,
            boundary,
            Emitter::new(subtarget, out),
            host,
            &mut self.states,
            Some(&flow.loops),
        );
        let mut walk = Walk { selector, phis: &mut self.phis, block_phis: &mut self.block_phis, first_new };
        flow.order.blocks().iter().for_each(|&block| walk.start_phis(block));
        flow.order.blocks().iter().rev().try_for_each(|&block| walk.select_block(block))?;
        Ok(walk.selector.emitter.has_pseudos)
    }
}

struct Walk<'a, 'b> {
    selector: Selector<'a>,
    phis: &'b mut Vec<Inst>,
    block_phis: &'b mut [Range<usize>],
    /// Values from this index on were made by lowering on the spot.
    first_new: usize,
}

pub(super) fn machine_block(block: Block) -> machine::Block {
    machine::Block(block.index() as u32)
}

impl Walk<'_, '_> {
    /// Makes the phis of `block`, for its predecessors to fill in.
    fn start_phis(&mut self, block: Block) {
        let first_phi = self.phis.len();
        let mut next = self.selector.function.first(block);
        while let Some(phi) = next.filter(|&value| self.selector.function.op(value) == host::PHI) {
            next = self.selector.function.next(phi);
            self.make_phis(phi, block);
        }
        self.block_phis[block.index()] = first_phi..self.phis.len();
    }

    /// Makes one phi for each register of `phi`.
    fn make_phis(&mut self, phi: Value, block: Block) {
        let selector = &mut self.selector;
        selector.root = phi;
        selector.state_mut(phi).first_phi = self.phis.len() as u32;
        let first = selector.result(phi).index();
        for part in 0..selector.count(selector.function.ty(phi)) as usize {
            let reg = Reg::virtual_at(first + part);
            let code = &mut selector.emitter.function.code;
            let place = code.insts.len();
            code.push(Opcode::PHI, &[Operand::Def(reg)]);
            for edge in selector.function.predecessors(block) {
                code.append_operand(place, Operand::Block(machine_block(edge.block)));
                code.append_operand(place, Operand::Use(reg));
            }
            self.phis.extend(code.insts.pop());
        }
    }

    /// Each step is emitted forwards and then reversed, and so at last is the whole block.
    fn select_block(&mut self, block: Block) -> Result<()> {
        let start = self.code_len();
        self.selector.block = block;
        let mut lowerings = 0;
        let mut has_passed_on = false;
        let mut next = self.selector.function.last(block);
        while let Some(value) = next.filter(|&value| self.selector.function.op(value) != host::PHI) {
            if !self.selector.is_read(value) && !self.selector.function.has_effect(value) {
                next = self.selector.function.previous(value);
            } else if self.step(value, |walk| walk.select(value))? {
                if !std::mem::replace(&mut has_passed_on, true) {
                    self.step(value, Walk::pass_on_to_phis)?;
                }
                next = self.selector.function.previous(value);
            } else if lowerings < MAX_LOWERINGS {
                lowerings = if value.index() >= self.first_new { lowerings + 1 } else { 1 };
                next = self.lower(value)?;
            } else {
                return Err(self.selector.unselectable(value));
            }
        }
        if block == Block::ENTRY {
            self.step(self.selector.root, |walk| {
                walk.selector.define_arguments();
                Ok(true)
            })?;
        }
        let out = &mut *self.selector.emitter.function;
        out.code.insts.extend(self.phis[self.block_phis[block.index()].clone()].iter().rev());
        out.code.insts[start..].reverse();
        out.set_block(machine_block(block), start);
        Ok(())
    }

    fn step(&mut self, root: Value, emit: impl FnOnce(&mut Self) -> Result<bool>) -> Result<bool> {
        let start = self.code_len();
        self.selector.root = root;
        self.selector.emitter.first_temporary = self.selector.emitter.function.classes.len();
        let is_done = emit(self)?;
        if let emitted @ [_, _, ..] = &mut self.selector.emitter.function.code.insts[start..] {
            emitted.reverse();
        }
        self.selector.error.take().map_or(Ok(is_done), Err)
    }

    /// Emits `value`, or answers that no rule takes it.
    fn select(&mut self, value: Value) -> Result<bool> {
        let start = self.code_len();
        let selector = &mut self.selector;
        match selector.function.op(value) {
            host::UNREACHABLE | boundary::BARRIER | boundary::RESULT => {}
            boundary::READ_REGISTER | boundary::WRITE_REGISTER => selector.copy_reserved(value),
            Op::FREEZE => return Ok(selector.finish_as(selector.function.operand(value, 0))),
            Op::BR => selector.jump(0),
            Op::BR_IF => return Ok(selector.branch(value)),
            Op::CALL | Op::TAIL_CALL | Op::RET | Op::BR_INDIRECT => selector.transfer(value)?,
            _ if !selector.try_rules(value) => return Ok(false),
            op if !host::is_arithmetic(op) && selector.function.access(value).volatile => {
                let Emitter { function, tables, .. } = &mut selector.emitter;
                for inst in &mut function.code.insts[start..] {
                    inst.marks.volatile = tables.info(inst.opcode).is(Traits::LOAD.with(Traits::STORE));
                }
            }
            _ => {}
        }
        Ok(true)
    }

    /// Fills in what the phis of each successor take from this block. It comes before the terminator's
    /// instructions, so a constant is never materialised between a compare and its branch.
    fn pass_on_to_phis(&mut self) -> Result<bool> {
        let selector = &mut self.selector;
        for successor in 0..selector.function.successors(selector.block).len() {
            let edge = selector.function.successors(selector.block)[successor];
            let mut next = selector.function.first(edge.block);
            while let Some(phi) = next.filter(|&value| selector.function.op(value) == host::PHI) {
                next = selector.function.next(phi);
                let value = selector.function.operand(phi, edge.index as usize);
                for part in 0..selector.count(selector.function.ty(phi)) {
                    let operand = selector.read_part(value, part);
                    let reg = selector.in_register(operand);
                    let inst = self.phis[(selector.state(phi).first_phi + part) as usize];
                    selector.emitter.function.code.operands_mut(inst)[2 + 2 * edge.index as usize] =
                        Operand::Use(reg);
                }
            }
        }
        Ok(true)
    }

    /// Has `value` replaced in its place, and gives the last instruction that is still to be selected.
    fn lower(&mut self, value: Value) -> Result<Option<Value>> {
        let selector = &mut self.selector;
        let following = selector.function.next(value);
        let registers =
            selector.is_read(value).then(|| (selector.result(value), selector.function.ty(value)));
        let replacement = selector.host.lower(selector.function, value)?;
        if let Some((first, ty)) = registers {
            self.step(value, |Walk { selector, .. }| {
                for part in 0..selector.count(ty) {
                    let operand = selector.read_part(replacement, part);
                    selector
                        .emitter
                        .copy(Operand::Def(Reg::virtual_at(first.index() + part as usize)), operand);
                }
                Ok(true)
            })?;
        }
        let function = &*self.selector.function;
        Ok(following.map_or(function.last(self.selector.block), |following| function.previous(following)))
    }

    fn code_len(&self) -> usize {
        self.selector.emitter.function.code.insts.len()
    }
}
