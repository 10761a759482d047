//! Instructions: their operands and their meanings.

use patsel_core::Op;
use patsel_meaning::{Input, Number, Term, Unsupported, Value};

use super::builder::{Builder, Built, Fault, number_of};
use super::effects::Stored;
use super::{Notation, Shown};
use crate::model::{Immediate, Instruction, NodeId, NodeKind, OperandKind, Part, RelocationId, Rest};

impl<'a> Builder<'a> {
    /// Whether a node is the contents of registers, and not an IR value.
    pub fn is_machine_value(&self, node: NodeId) -> bool {
        match self.kind(node) {
            NodeKind::Instruction { .. }
            | NodeKind::Output { .. }
            | NodeKind::Outputs(_)
            | NodeKind::Register(_) => true,
            NodeKind::Sequence(_) => self.rule.kind.emits_instructions(),
            NodeKind::Op(written) if self.rule.kind.emits_instructions() && !self.rule.is_left(node) => {
                self.rule.nodes[node].class.is_some()
                    || written.operands.iter().any(|operand| self.is_machine_value(*operand))
            }
            _ => false,
        }
    }

    pub fn run_machine_node(&mut self, node: NodeId) -> Built<()> {
        let outputs = match self.kind(node) {
            NodeKind::Instruction { instruction, inputs } => {
                self.run_instruction(node, &self.program.machine.instructions[*instruction], inputs)?
            }
            NodeKind::Output { of, index } => vec![self.output(*of, *index)?],
            NodeKind::Register(register) => match self.program.machine.registers[*register].constant {
                Some(value) => {
                    let (number, size) = (self.lowering.constant(value), self.ty(node).size());
                    vec![self.lowering.slice(number, 0, size)]
                }
                None => vec![self.arbitrary_bits(node, self.ty(node).size())],
            },
            NodeKind::Op(written) if written.op == Op::PAIR => {
                vec![self.register_pair(node, &written.operands)?]
            }
            NodeKind::Op(written) => {
                vec![self.register_half(node, written.operands[0], written.op == Op::HIGH_HALF)?]
            }
            _ => Vec::new(),
        };
        self.progress[node].outputs = Some(outputs);
        Ok(())
    }

    pub fn output(&self, node: NodeId, index: usize) -> Built<Number> {
        let output = self.progress[node].outputs.as_ref().and_then(|outputs| outputs.get(index));
        output
            .copied()
            .ok_or_else(|| Unsupported("it uses the result of an instruction that has none".to_owned()))
    }

    pub fn operand_size(&self, kind: OperandKind) -> u32 {
        let machine = &self.program.machine;
        match kind {
            OperandKind::Register(class) => self.class_size(class),
            OperandKind::Flags(flags) => machine.flags[flags].width,
            OperandKind::Immediate(immediate) => machine.immediates[immediate].width,
            OperandKind::Symbol | OperandKind::Block => self.address_width,
        }
    }

    fn run_instruction(
        &mut self,
        node: NodeId,
        instruction: &'a Instruction,
        inputs: &[NodeId],
    ) -> Built<Vec<Number>> {
        let name = &instruction.name;
        let semantics =
            instruction.semantics.as_ref().ok_or_else(|| Unsupported(format!("`{name}` has no meaning")))?;
        let mut values = Vec::new();
        for (operand, &input) in instruction.inputs().iter().zip(inputs) {
            values.push(match operand.kind {
                OperandKind::Register(class) => self.register(input, class)?,
                OperandKind::Flags(_) => self.contents(input)?,
                OperandKind::Immediate(immediate) => {
                    self.immediate(node, input, &self.program.machine.immediates[immediate])?
                }
                OperandKind::Symbol | OperandKind::Block => self.number_in_place(input, false)?,
            });
        }
        let part_of = |operand: u32| instruction.operands[operand as usize].part.as_deref();
        let answer = |this: &mut Self, input| match input {
            Input::Value(operand) if operand as usize >= instruction.output_count => {
                let whole = values[operand as usize - instruction.output_count];
                Ok(part_of(operand).map_or(whole, |part| this.lowering.slice(whole, part.offset, part.width)))
            }
            Input::Width(operand) => {
                let whole = this.operand_size(instruction.operands[operand as usize].kind);
                Ok(this.lowering.constant(part_of(operand).map_or(whole, |part| part.width)))
            }
            Input::Lanes(_) => Ok(this.lowering.constant(1)),
            _ => Err(Unsupported(format!("the meaning of `{name}` reads more than its inputs"))),
        };
        let lowered = self.lower_for(self.chooser(node), semantics, answer)?;
        let traps = instruction.traps.as_ref().map(|test| self.lower(test, answer)).transpose()?;
        let traps = traps.map_or(Ok(self.never), |test| self.holds(&test))?;
        self.add_effects(node, &lowered, Stored::PoisonIf(self.never), traps)?;
        let has_trapped = self.effects_of(node).has_trapped;
        if let Some(test) = &instruction.faults {
            let test = self.lower(test, answer)?;
            let (holds, has_no_value) = (self.holds(&test)?, self.terms().not(test.defined));
            let faults = self.terms().or(holds, has_no_value);
            if self.rule.is_left(node) {
                let runs = self.terms().not(faults);
                self.assume(runs);
            } else {
                self.fail(faults, |_| Fault::new(format!("`{name}` faults here")).at(node));
            }
        }
        let is_defined = self.terms().or(lowered.defined, has_trapped);
        if self.rule.is_left(node) {
            self.assume(is_defined);
        } else {
            let has_no_value = self.terms().not(is_defined);
            self.fail(has_no_value, |_| {
                Fault::new(format!("the meaning of `{name}` has no value here")).at(node)
            });
        }
        let results = match &lowered.value {
            Value::Tuple(elements) => &elements[..],
            single => std::slice::from_ref(single),
        };
        let outputs = instruction.outputs().iter().zip(results).enumerate();
        outputs
            .map(|(at, (output, result))| {
                let (size, result) = (self.operand_size(output.kind), number_of(result)?);
                let Some(part) = output.part.as_deref().filter(|part| part.width < size) else {
                    return Ok(self.lowering.slice(result, 0, size));
                };
                let rest = match instruction.rest_of(at) {
                    Rest::Cleared if part.offset == 0 => {
                        return Ok(self.lowering.slice(result, 0, part.width));
                    }
                    Rest::Cleared => self.lowering.constant(0),
                    Rest::Of(input) => values[input - instruction.output_count],
                    Rest::Unknown => self.arbitrary_bits(node, size),
                };
                Ok(self.with_part(rest, size, part, result))
            })
            .collect()
    }

    /// The `size` bits of `whole`, with `value` in the place of `part`.
    pub fn with_part(&mut self, whole: Number, size: u32, part: &Part, value: Number) -> Number {
        let step = 1 << (size | part.offset | part.width).trailing_zeros();
        let piece = |low: u32| match low.checked_sub(part.offset).filter(|within| *within < part.width) {
            Some(within) => self.lowering.slice(value, within, step),
            None => self.lowering.slice(whole, low, step),
        };
        let pieces: Vec<Number> = (0..size).step_by(step as usize).map(piece).collect();
        self.lowering.join(&pieces, step)
    }

    /// The `width` bits that the meaning reads. The number must be valid: it is never cut to fit.
    fn immediate(&mut self, user: NodeId, input: NodeId, immediate: &'a Immediate) -> Built<Number> {
        let number = self.number_in_place(input, immediate.is_signed)?;
        let bits = self.lowering.bits(number, 0, immediate.width)?;
        let mut is_valid = self.passes_test(immediate, bits)?;
        if !matches!(self.kind(input), NodeKind::Relocated { .. } | NodeKind::Symbol) {
            let range = immediate.range();
            let fits = self.lowering.within(number, (*range.start()).into(), (*range.end()).into())?;
            is_valid = self.terms().and(is_valid, fits);
        }
        if self.rule.is_left(user) {
            self.assume(is_valid);
        } else {
            let (is_invalid, shown) = (self.terms().not(is_valid), self.lowering.bits(number, 0, 128)?);
            self.fail(is_invalid, |_| {
                let (range, name) = (immediate.range(), &immediate.name);
                let only = if immediate.valid.is_some() { "some of " } else { "" };
                Fault::new(format!(
                    "an immediate does not fit `{name}`, which takes {only}{} to {}",
                    range.start(),
                    range.end()
                ))
                .at(input)
                .help("an immediate is never cut to fit: guard the rule, or compute a number in range")
                .show(Shown::new("immediate", shown, Notation::Signed))
            });
        }
        Ok(self.lowering.unsigned(bits))
    }

    fn passes_test(&mut self, immediate: &Immediate, bits: Term) -> Built<Term> {
        let Some(valid) = &immediate.valid else { return Ok(self.always) };
        let number = self.lowering.unsigned(bits);
        let lowered =
            self.lower(valid, |this, input| Ok(this.sole_binding(input, number, immediate.width)))?;
        self.holds(&lowered)
    }

    /// Answers an expression that has one binding.
    fn sole_binding(&mut self, input: Input, value: Number, width: u32) -> Number {
        match input {
            Input::Value(_) => value,
            Input::Width(_) => self.lowering.constant(width),
            _ => self.lowering.constant(1),
        }
    }

    fn number_in_place(&mut self, input: NodeId, is_signed: bool) -> Built<Number> {
        match self.kind(input) {
            NodeKind::Immediate(expr) => self.compute(expr),
            NodeKind::Relocated { relocation, symbol } => self.relocated(*relocation, *symbol),
            NodeKind::Literal(value) => Ok(self.lowering.constant(*value)),
            _ => {
                let bits = self.lane(input, 0)?.bits;
                Ok(if is_signed { self.lowering.signed(bits) } else { self.lowering.unsigned(bits) })
            }
        }
    }

    /// The linker refuses a program for which a relocation's `Assumes` fails, so the rule need not be right there.
    fn relocated(&mut self, relocation: RelocationId, symbol: NodeId) -> Built<Number> {
        let relocation = &self.program.machine.relocations[relocation];
        let (address, width) = (self.whole(symbol)?, self.ty(symbol).width());
        let assumed =
            self.lower(&relocation.assumes, |this, input| Ok(this.sole_binding(input, address, width)))?;
        let assumed = self.holds(&assumed)?;
        self.assume(assumed);
        let value =
            self.lower(&relocation.value, |this, input| Ok(this.sole_binding(input, address, width)))?;
        self.assume(value.defined);
        number_of(&value.value)
    }
}
