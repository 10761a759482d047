//! Walks a function backwards, so that a value is selected only if something still reads it.

use super::state::Boundary;
use super::{Error, Host, Patterns, Selection, Selector};
use crate::emit::Emitter;
use crate::subtarget::Subtarget;
use patsel_code::{Block, Reg, Sink, Traits};
use patsel_core::Op;
use patsel_rewrite::Ir;
use smallvec::SmallVec;

/// How many lowerings one instruction may lead to. Only rules that undo each other need more.
const MAX_LOWERINGS: u32 = 4096;

impl Selection {
    /// Selects the host's function into `sink`, block for block, and answers whether that left any pseudos.
    ///
    /// Besides the target's instructions there are the engine's, such as `Opcode::COPY` and `Opcode::JUMP`.
    /// What blocks pass to each other is in [`Selection::parameters`] and [`Selection::arguments`].
    ///
    /// # Panics
    /// If `subtarget` is not of the target of `rules`.
    pub fn run<R: Patterns<I, S>, H: Host<I, S>, I: Ir, S: Sink>(
        &mut self,
        rules: R,
        subtarget: &Subtarget,
        host: &mut H,
        sink: &mut S,
    ) -> Result<bool, Error<I::Value>> {
        self.places.clear();
        self.registers.clear();
        self.order.clear();
        self.order.extend(host.blocks());
        self.boundaries.clear();
        let count = self.order.iter().max().map_or(0, |last| last.index() + 1);
        self.boundaries.resize(count, Boundary::default());
        let Some(root) = self.order.first().map(|&entry| host.terminator(entry)) else { return Ok(false) };
        let mut selector = Selector::new(rules, self, Emitter::new(subtarget, sink), host, root);
        selector.walk();
        selector.emitter.function.code().position = 0;
        selector.error.map_or(Ok(selector.emitter.has_pseudos), |error| Err(*error))
    }
}

impl<H: Host<I, S>, I: Ir, S: Sink> Selector<'_, H, I, S> {
    fn walk(&mut self) {
        let count = self.tables.order.len();
        (1..count).for_each(|place| self.define_parameters(self.tables.order[place]));
        for place in (0..count).rev() {
            if self.error.is_none() {
                self.select_block(self.tables.order[place], place == 0);
            }
        }
    }

    fn define_parameters(&mut self, block: Block) {
        let (start, mut parameters) = (self.tables.registers.len(), SmallVec::<[_; 16]>::new());
        self.host.parameters(block).for_each(|parameter| parameters.push(parameter));
        for &parameter in &parameters {
            self.root = parameter;
            let (first, count) = (self.result(parameter).index(), self.count(self.host.ir().ty(parameter)));
            self.tables.registers.extend((first..first + count as usize).map(Reg::virtual_at));
        }
        self.tables.boundaries[block.index()].parameters = start..self.tables.registers.len();
    }

    /// Each step is emitted forwards and then reversed, and so at last is the whole block.
    fn select_block(&mut self, block: Block, is_entry: bool) {
        self.block = block;
        let (start, terminator) = (self.emitter.position(), self.host.terminator(block));
        let mut next = self.select_with_lowerings(terminator, true);
        while let Some(value) = next {
            next = if self.is_read(value) || self.has_effect(value) {
                self.select_with_lowerings(value, false)
            } else {
                self.host.previous(value)
            };
        }
        self.step(self.root, |selector| {
            selector.emitter.function.code().position = 0;
            H::start_block(selector, block);
            if is_entry {
                selector.define_incoming();
            }
        });
        self.emitter.function.code().insts[start..].reverse();
        self.emitter.set_block(block, start);
    }

    /// Selects `value`, and gives the instruction to go on with. After an error there is none.
    #[inline(always)]
    fn select_with_lowerings(&mut self, value: I::Value, is_terminator: bool) -> Option<I::Value> {
        let next = self.host.previous(value);
        if !self.try_select(value, is_terminator) {
            self.lower_and_select(value, next, is_terminator);
        }
        next.filter(|_| self.error.is_none())
    }

    fn try_select(&mut self, value: I::Value, is_terminator: bool) -> bool {
        let is_selected = self.step(value, |selector| selector.select(value));
        if is_selected && is_terminator {
            // This comes before the terminator's instructions, so no constant is put between a compare and its branch.
            self.step(value, Self::pass_arguments);
        }
        is_selected
    }

    /// Lowers `value`, and selects what that builds between `end` and it.
    #[inline(never)]
    fn lower_and_select(&mut self, value: I::Value, end: Option<I::Value>, mut is_terminator: bool) {
        let (mut next, mut budget) = (self.lower_in_place(value), MAX_LOWERINGS);
        while let Some(value) = next.filter(|_| next != end && self.error.is_none()) {
            next = self.host.previous(value);
            if !is_terminator && !self.is_read(value) && !self.has_effect(value) {
                continue;
            }
            if self.try_select(value, is_terminator) {
                is_terminator = false;
            } else if budget == 0 {
                self.fail_to_select(value);
            } else {
                (next, budget) = (self.lower_in_place(value), budget - 1);
            }
        }
    }

    /// Gives the last instruction that is still to be selected.
    fn lower_in_place(&mut self, value: I::Value) -> Option<I::Value> {
        let Some(replacement) = self.step(value, Self::lower_root) else {
            self.fail_to_select(value);
            return None;
        };
        let next = self.host.previous(value);
        self.host.lowered(value, replacement);
        next
    }

    #[inline]
    fn step<T>(&mut self, root: I::Value, emit: impl FnOnce(&mut Self) -> T) -> T {
        let start = self.emitter.position();
        self.root = root;
        self.emitter.function.code().position = self.host.position(root);
        self.emitter.start_temporaries();
        let outcome = emit(self);
        if let emitted @ [_, _, ..] = &mut self.emitter.function.code().insts[start..] {
            emitted.reverse();
        }
        outcome
    }

    /// Emits `value`, or answers that nothing takes it.
    fn select(&mut self, value: I::Value) -> bool {
        let start = self.emitter.position();
        match self.host.ir().op(value) {
            // Each reader has its own.
            Op::CONSTANT | Op::SYMBOL | Op::FRAME_SLOT => {}
            Op::FREEZE => return self.finish_as(self.host.ir().operand(value, 0)),
            Op::BR => self.jump(0),
            Op::CALL | Op::TAIL_CALL | Op::RET | Op::BR_INDIRECT => self.transfer(value),
            op if (Op::OPAQUE..Op::declared(0)).contains(&op) => return H::select_by_hand(self, value),
            _ if !self.try_rules(value) => return H::select_by_hand(self, value),
            Op::BR_IF => self.jump(1),
            op if op >= Op::declared(0) && self.is_conditional_branch(value) => self.jump(1),
            _ if self.host.is_volatile(value) => {
                for inst in &mut self.emitter.function.code().insts[start..] {
                    inst.marks.volatile =
                        self.emitter.tables.info(inst.opcode).is(Traits::LOAD.with(Traits::STORE));
                }
            }
            _ => {}
        }
        true
    }

    fn is_conditional_branch(&self, value: I::Value) -> bool {
        value == self.host.terminator(self.block) && self.host.successors(self.block).count() == 2
    }
}
