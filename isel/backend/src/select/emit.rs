//! Appends instructions in SSA form, for the right sides of rules.

use super::Subtarget;
use patsel_core::FeatureSet;
use patsel_machine::{ClassId, Function, Opcode, Operand, OperandInfo, Reg, Tables, Traits};
use patsel_rewrite::RuleId;
use smallvec::SmallVec;

/// Appends instructions to a function whose registers are still virtual. A hook is given one.
///
/// Values go in and come out as the operands that read them.
pub struct Emitter<'a> {
    /// The function that is being built.
    pub function: &'a mut Function,
    pub(super) subtarget: &'a Subtarget,
    pub(super) tables: &'static Tables,
    pub(super) has_pseudos: bool,
    /// Registers from this one on are those of the rule that is being emitted.
    pub(super) first_temporary: usize,
    /// Says whether an `Expand` rule that matches may fire.
    pub(super) fires: Option<&'a mut dyn FnMut(RuleId) -> bool>,
}

impl<'a> Emitter<'a> {
    pub(super) fn new(subtarget: &'a Subtarget, function: &'a mut Function) -> Emitter<'a> {
        let (tables, first_temporary) = (subtarget.description.tables, function.classes.len());
        Emitter { function, subtarget, tables, has_pseudos: false, first_temporary, fires: None }
    }

    /// The subtarget's features.
    #[inline]
    pub fn features(&self) -> FeatureSet {
        self.subtarget.features
    }

    /// Appends an instruction with a new register for each output, and gives the first of those.
    /// Flags are neither inputs nor outputs here. With no output, what it gives means nothing.
    pub fn emit(&mut self, opcode: Opcode, inputs: &[Operand]) -> Operand {
        let info = self.tables.info(opcode);
        self.has_pseudos |= info.is(Traits::PSEUDO);
        let outputs = &info.operands[..info.operands.len() - inputs.len()];
        if inputs.iter().any(|input| matches!(input, Operand::Slot(..)))
            && let Some(result) = self.emit_with_address(opcode, inputs)
        {
            return result;
        }
        let Function { classes, code, .. } = &mut *self.function;
        let first = classes.len();
        for output in outputs {
            if let OperandInfo::Def(class) | OperandInfo::EarlyDef(class) = *output {
                classes.push(class);
            }
        }
        code.push_results(opcode, first..classes.len(), inputs);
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
        let classes = &mut self.function.classes;
        let code = &mut self.function.code;
        // The last instruction's last new register has no reader yet, so the output can take its place.
        if let (Operand::Def(to), Operand::Use(from), Some(&last)) = (output, value, code.insts.last())
            && to.is_virtual()
            && from.is_virtual()
            && from.index() >= self.first_temporary
            && from.index() + 1 == classes.len()
            && classes[from.index()] == classes[to.index()]
            && let Some(written) =
                code.operands_mut(last).iter_mut().find(|operand| **operand == Operand::Def(from))
        {
            *written = output;
            classes.pop();
        } else {
            self.copy(output, value);
        }
    }

    /// As [`Emitter::define`], for a `value` that may be read again.
    pub fn copy(&mut self, output: Operand, value: Operand) {
        let opcode = if matches!(value, Operand::Slot(..)) { Opcode::SLOT_ADDRESS } else { Opcode::COPY };
        self.function.code.push(opcode, &[output, value]);
    }

    #[doc(hidden)]
    pub fn fires(&mut self, rule: RuleId) -> bool {
        self.fires.as_mut().is_none_or(|fires| fires(rule))
    }

    /// Puts the address of a frame slot in a register, and leaves any other operand as it is.
    pub(super) fn out_of_frame(&mut self, operand: Operand) -> Operand {
        match (operand, &self.subtarget) {
            (Operand::Slot(..), subtarget) if let Some(home) = subtarget.home(subtarget.pointer) => {
                self.define_new(Opcode::SLOT_ADDRESS, home.class, &[operand])
            }
            _ => operand,
        }
    }

    pub(super) fn define_new(&mut self, opcode: Opcode, class: ClassId, inputs: &[Operand]) -> Operand {
        let reg = self.function.new_reg(class);
        let mut operands = [Operand::Def(reg); 3];
        operands[1..=inputs.len()].copy_from_slice(inputs);
        self.function.code.push(opcode, &operands[..=inputs.len()]);
        Operand::Use(reg)
    }
}
