//! Appends instructions in SSA form, for the right sides of rules.

use crate::buffer::Buffer;
use crate::subtarget::Subtarget;
use patsel_code::{Block, ClassId, Opcode, Operand, OperandInfo, Reg, Sink, Tables, Traits};
use patsel_core::FeatureSet;
use patsel_rewrite::{RuleId, RuleInfo};
use smallvec::SmallVec;

/// Appends instructions to a function whose registers are still virtual. A hook is given one.
///
/// Values go in and come out as the operands that read them.
pub struct Emitter<'a, S = Buffer> {
    /// The function that is being built.
    pub function: &'a mut S,
    pub(crate) subtarget: &'a Subtarget,
    pub(crate) tables: &'static Tables,
    pub(crate) has_pseudos: bool,
    /// Registers from this one on are those of the rule that is being emitted.
    pub(crate) first_temporary: usize,
    /// Hears of each `Expand` rule that fires.
    pub(crate) fired: Option<&'a mut dyn FnMut(&RuleInfo)>,
}

impl<'a, S: Sink> Emitter<'a, S> {
    pub(crate) fn new(subtarget: &'a Subtarget, function: &'a mut S) -> Self {
        let (tables, first_temporary) = (subtarget.target.tables, function.classes().len());
        Emitter { function, subtarget, tables, has_pseudos: false, first_temporary, fired: None }
    }

    /// The subtarget's features.
    #[inline]
    pub fn features(&self) -> FeatureSet {
        self.subtarget.features
    }

    /// Appends an instruction with a new register for each output, and gives the first of those.
    /// Flags are neither inputs nor outputs here. With no output, what it gives means nothing.
    pub fn emit(&mut self, opcode: Opcode, inputs: &[Operand]) -> Operand {
        self.emit_in_line(opcode, inputs)
    }

    /// The same for generated code. With a known number of inputs it has no loop over them.
    #[doc(hidden)]
    #[inline(never)]
    pub fn emit_array<const N: usize>(&mut self, opcode: Opcode, inputs: &[Operand; N]) -> Operand {
        self.emit_in_line(opcode, inputs)
    }

    #[inline(always)]
    fn emit_in_line(&mut self, opcode: Opcode, inputs: &[Operand]) -> Operand {
        let info = self.tables.info(opcode);
        self.has_pseudos |= info.is(Traits::PSEUDO);
        if inputs.iter().any(|input| matches!(input, Operand::Slot(..)))
            && let Some(result) = self.emit_with_address(opcode, inputs)
        {
            return result;
        }
        let classes = self.function.classes();
        let first = classes.len();
        for output in &info.operands[..info.operands.len() - inputs.len()] {
            if let OperandInfo::Def(class) | OperandInfo::EarlyDef(class) = *output {
                classes.push(class);
            }
        }
        let results = first..classes.len();
        self.function.code().push_results(opcode, results, inputs);
        Operand::Use(Reg::virtual_at(first))
    }

    /// Emits an instruction that has a frame slot where it takes only a register.
    #[inline(never)]
    fn emit_with_address(&mut self, opcode: Opcode, inputs: &[Operand]) -> Option<Operand> {
        let info = self.tables.info(opcode);
        let is_misplaced = |(place, input): (usize, &Operand)| {
            matches!(input, Operand::Slot(..))
                && info.address.is_none_or(|(base, _)| usize::from(base) != place)
        };
        let index = (info.operands.len() - inputs.len()..).zip(inputs).position(is_misplaced)?;
        let address @ Operand::Use(_) = self.out_of_frame(inputs[index]) else { return None };
        let mut inputs = SmallVec::<[Operand; 8]>::from_slice(inputs);
        inputs[index] = address;
        Some(self.emit(opcode, &inputs))
    }

    /// A later output of the instruction for which [`Emitter::emit`] gave `first`.
    pub fn output(&self, first: Operand, index: usize) -> Operand {
        first.reg().map_or(first, |first| Operand::Use(Reg::virtual_at(first.index() + index)))
    }

    /// The register of `class` whose halves are `low` and `high`.
    pub fn pair(&mut self, class: ClassId, low: Operand, high: Operand) -> Operand {
        let halves = [low, high].map(|half| self.out_of_frame(half));
        self.define_new(Opcode::PAIR, class, &halves)
    }

    /// A half of the register `whole`, in a register of `class`.
    pub fn half(&mut self, class: ClassId, whole: Operand, is_high: bool) -> Operand {
        self.define_new(if is_high { Opcode::HIGH_HALF } else { Opcode::LOW_HALF }, class, &[whole])
    }

    /// Makes `value` the value of the register that the operand `output` defines.
    pub fn define(&mut self, output: Operand, value: Operand) {
        let classes = self.function.classes();
        // The last instruction's last new register has no reader yet, so the output can take its place.
        if let (Operand::Def(to), Operand::Use(from)) = (output, value)
            && to.is_virtual()
            && from.is_virtual()
            && from.index() >= self.first_temporary
            && from.index() + 1 == classes.len()
            && classes[from.index()] == classes[to.index()]
            && let code = self.function.code()
            && let Some(&last) = code.insts.last()
            && let Some(Operand::Def(written)) = code
                .operands_mut(last)
                .iter_mut()
                .find(|operand| matches!(operand, Operand::Def(reg) if *reg == from))
        {
            *written = to;
            self.function.classes().pop();
        } else {
            self.copy(output, value);
        }
    }

    /// As [`Emitter::define`], for a `value` that may be read again.
    pub fn copy(&mut self, output: Operand, value: Operand) {
        let opcode = if matches!(value, Operand::Slot(..)) { Opcode::SLOT_ADDRESS } else { Opcode::COPY };
        self.function.code().push(opcode, &[output, value]);
    }

    /// Whether an `Expand` rule that matches is to be used.
    #[doc(hidden)]
    pub fn fires(&mut self, rule: RuleId) -> bool {
        let is_enabled = self.subtarget.is_enabled(rule);
        if let Some(fired) = self.fired.as_mut().filter(|_| is_enabled) {
            fired(&self.subtarget.target.rules[rule.index()]);
        }
        is_enabled
    }

    /// Puts the address of a frame slot in a register, and leaves any other operand as it is.
    pub(crate) fn out_of_frame(&mut self, operand: Operand) -> Operand {
        match (operand, &self.subtarget) {
            (Operand::Slot(..), subtarget) if let Some(home) = subtarget.home(subtarget.pointer) => {
                self.define_new(Opcode::SLOT_ADDRESS, home.class, &[operand])
            }
            _ => operand,
        }
    }

    #[inline(always)]
    pub(crate) fn define_new(&mut self, opcode: Opcode, class: ClassId, inputs: &[Operand]) -> Operand {
        let reg = self.new_reg(class);
        let mut operands = [Operand::Def(reg); 3];
        operands[1..=inputs.len()].copy_from_slice(inputs);
        self.function.code().push(opcode, &operands[..=inputs.len()]);
        Operand::Use(reg)
    }

    #[inline]
    pub(crate) fn new_reg(&mut self, class: ClassId) -> Reg {
        let classes = self.function.classes();
        classes.push(class);
        Reg::virtual_at(classes.len() - 1)
    }

    /// Keeps [`Emitter::define`] from taking over any register that there is so far.
    #[inline]
    pub(crate) fn start_temporaries(&mut self) {
        self.first_temporary = self.function.classes().len();
    }

    /// The place that the next instruction gets.
    #[inline]
    pub(crate) fn position(&mut self) -> usize {
        self.function.code().insts.len()
    }

    /// Makes the instructions from place `start` on the body of `block`.
    #[inline]
    pub(crate) fn set_block(&mut self, block: Block, start: usize) {
        *self.function.block_places(block) = start as u32..self.position() as u32;
    }

    /// Appends `operands` to the last instruction that transfers control, if there is one from `start` on.
    pub(crate) fn complete_transfer(&mut self, start: usize, operands: &[Operand]) -> bool {
        let code = self.function.code();
        let transfers = Traits::CALL.with(Traits::RETURN).with(Traits::BRANCH);
        let found = (start..code.insts.len())
            .rfind(|&place| self.tables.info(code.insts[place].opcode).is(transfers));
        if let Some(place) = found {
            operands.iter().for_each(|&operand| code.append_operand(place, operand));
        }
        found.is_some()
    }
}
