//! A subtarget's instructions: how their operands are read, and what they mean.

use crate::registers::physical;
use crate::{Binding, Bits, Error, Meaning, Registers, Result};
use fastrand::Rng;
use patsel_backend::Description;
use patsel_core::{FeatureSet, Type};
use patsel_machine::{Opcode, Operand, PhysReg, Reg};
use patsel_meaning::{Expr, I256, Input};
use patsel_patterns::model::{
    ClassId, FlagsId, Immediate, Instruction, InstructionId, ModeId, OperandKind, ParameterId, Program,
    RelocationId, Table,
};
use patsel_tablegen::{FileId, Sources, read_text};
use smallvec::SmallVec;

/// The `.pat` files that a description embeds, and their root.
pub fn open(description: &Description) -> Result<(Sources, FileId)> {
    let files = description.sources.iter().map(|(path, text)| Ok((path, read_text(*text)?)));
    let files = files.collect::<std::io::Result<Vec<_>>>().map_err(|error| Error::new(error.to_string()))?;
    let mut sources = Sources::new(patsel_patterns::BUILT_IN_FILES)
        .with_files(files)
        .with_include_dirs(description.include_dirs);
    let root = sources.open(description.sources.first().map_or("", |(path, _)| path));
    let root = root.map_err(|error| Error::new(error.render(&sources, false)))?;
    Ok((sources, root))
}

/// Reads those files. The rules are left out, as they take most of the time.
pub fn load(description: &Description) -> Result<Program> {
    let (mut sources, root) = open(description)?;
    let model = patsel_patterns::load_meanings(&mut sources, root);
    model.map_err(|errors| Error::new(errors.render(&sources, false)))
}

/// The instruction set of one subtarget.
pub struct Isa<'a> {
    /// What [`load`] gave.
    pub model: &'a Program,
    /// With all that they imply.
    pub features: FeatureSet,
    /// The mode that holds with them.
    pub mode: ModeId,
    /// The integer type of an address.
    pub pointer: Type,
    /// Each is lowered when it first runs.
    meanings: Table<InstructionId, Option<Meaning>>,
    /// Likewise the tests of those that may fault.
    fault_tests: Table<InstructionId, Option<Meaning>>,
}

/// An instruction with its symbols resolved.
#[derive(Clone, Debug)]
pub struct LinkedInst {
    /// What it does.
    pub instruction: InstructionId,
    /// One for each of the record's operands, flags included.
    pub(crate) places: SmallVec<[Place; 4]>,
}

/// Where an operand's value is.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Place {
    /// So many low bytes of a register.
    Register(PhysReg, u32),
    Flags(FlagsId),
    Number(i64),
}

impl<'a> Isa<'a> {
    /// Fails unless the model has a target, and a mode for these features.
    pub fn new(model: &'a Program, features: FeatureSet) -> Result<Isa<'a>> {
        let (Some(target), Some(mode)) = (&model.target, model.subtargets.mode_of(features)) else {
            return Err(Error::new("the rules describe no machine with these features"));
        };
        let [meanings, fault_tests] =
            [(); 2].map(|()| model.machine.instructions.ids().map(|_| None).collect());
        Ok(Isa { model, features, mode, pointer: target.pointer[mode], meanings, fault_tests })
    }

    /// A new set of registers, full of noise.
    pub fn registers(&self, noise: Rng) -> Registers {
        Registers::new(&self.model.machine, self.features, self.mode, noise)
    }

    /// The record of an instruction.
    pub fn instruction(&self, id: InstructionId) -> &'a Instruction {
        &self.model.machine.instructions[id]
    }

    /// The bits in a register of `class`.
    pub fn class_size(&self, class: ClassId) -> u32 {
        self.model.machine.classes[class].types[self.mode].first().map_or(0, |(ty, _)| ty.size())
    }

    /// The bits of an operand that a meaning reads or writes.
    pub fn size(&self, kind: OperandKind) -> u32 {
        match kind {
            OperandKind::Register(class) => self.class_size(class),
            OperandKind::Flags(flags) => self.model.machine.flags[flags].width,
            OperandKind::Immediate(immediate) => self.model.machine.immediates[immediate].width,
            OperandKind::Symbol | OperandKind::Block => self.pointer.width(),
        }
    }

    /// An instruction's meaning. Its bindings are the record's operands.
    pub fn meaning(&mut self, id: InstructionId) -> Result<&mut Meaning> {
        if self.meanings[id].is_none() {
            let instruction = self.instruction(id);
            let semantics = instruction.semantics.as_ref().ok_or_else(|| Error::new("it has no meaning"))?;
            let bindings = self.bindings(instruction);
            let outputs: Vec<u32> =
                bindings[..instruction.output_count].iter().map(|output| output.width).collect();
            self.meanings[id] = Some(Meaning::new(semantics, &bindings, &outputs, self.model, self.mode)?);
        }
        Ok(self.meanings[id].as_mut().expect("it has just been lowered"))
    }

    /// Whether an instruction faults on these operands, which are as its meaning takes them.
    pub fn faults(&mut self, id: InstructionId, values: &[Bits]) -> Result<bool> {
        let instruction = self.instruction(id);
        let Some(test) = &instruction.faults else { return Ok(false) };
        if self.fault_tests[id].is_none() {
            self.fault_tests[id] =
                Some(Meaning::new(test, &self.bindings(instruction), &[1], self.model, self.mode)?);
        }
        let verdict = self.fault_tests[id].as_mut().and_then(|test| test.run(values, &mut |_| 0));
        Ok(verdict.is_none_or(|verdict| verdict.outputs[0].number() != 0))
    }

    /// Of a sub-register, a meaning sees only the part.
    fn bindings(&self, instruction: &Instruction) -> Vec<Binding> {
        let widths = instruction
            .operands
            .iter()
            .map(|it| it.part.as_ref().map_or(self.size(it.kind), |part| part.width));
        widths.map(|width| Binding { width, lanes: 1 }).collect()
    }

    /// Checks a final instruction as an assembler would. `address` gives that of a block or a symbol, less its offset.
    pub fn decode(
        &self,
        opcode: Opcode,
        operands: &[Operand],
        address: &mut dyn FnMut(Operand) -> u64,
    ) -> Result<LinkedInst> {
        let id = InstructionId(opcode.0.into());
        let instruction = self.model.machine.instructions.values().get(opcode.index());
        let Some(instruction) = instruction.filter(|instruction| !instruction.is_pseudo) else {
            let is_inline = opcode == Opcode::ASSEMBLY;
            return Err(Error::new(if is_inline {
                "inline assembly is not simulated"
            } else {
                "it is a pseudo"
            }));
        };
        if !instruction.condition.holds(self.features) {
            return Err(Error::new("the subtarget lacks it"));
        }
        let (mut operands, mut places) = (operands.iter().copied(), SmallVec::<[Place; 4]>::new());
        for formal in &instruction.operands {
            let place = match formal.kind {
                OperandKind::Flags(flags) => Some(Place::Flags(flags)),
                kind => match operands.next() {
                    Some(operand) => self.place(kind, operand, address)?,
                    None => None,
                },
            };
            let is_right = |place: &Place| {
                formal
                    .fixed
                    .is_none_or(|fixed| matches!(*place, Place::Register(own, _) if own == physical(fixed)))
            };
            places.push(
                place
                    .filter(is_right)
                    .ok_or_else(|| Error::new(format!("its operand `{}` is not valid", formal.name)))?,
            );
        }
        for &(output, input) in &instruction.tied {
            if matches!((places[output], places[input]), (Place::Register(a, _), Place::Register(b, _)) if a != b)
            {
                return Err(Error::new("its tied operands are in two registers"));
            }
        }
        Ok(LinkedInst { instruction: id, places })
    }

    fn place(
        &self,
        kind: OperandKind,
        operand: Operand,
        address: &mut dyn FnMut(Operand) -> u64,
    ) -> Result<Option<Place>> {
        let machine = &self.model.machine;
        Ok(match (kind, operand) {
            (OperandKind::Register(class), Operand::Imm(value)) => {
                let mut kinds = machine.classes[class].inline.iter().chain(&machine.classes[class].literal);
                kinds.any(|&kind| self.fits(&machine.immediates[kind], value)).then_some(Place::Number(value))
            }
            (OperandKind::Register(class), _) => {
                let is_member = |register: &PhysReg| {
                    machine.classes[class].members.iter().any(|member| member.0 == u32::from(register.0))
                };
                let register = operand.reg().and_then(Reg::as_physical).filter(is_member);
                register.map(|register| Place::Register(register, self.class_size(class).div_ceil(8)))
            }
            (OperandKind::Immediate(immediate), Operand::Imm(value)) => {
                self.fits(&machine.immediates[immediate], value).then_some(Place::Number(value))
            }
            (_, Operand::Block(_)) => Some(Place::Number(address(operand).cast_signed())),
            (_, Operand::Symbol { offset, relocation, .. }) => {
                let address = address(operand).wrapping_add_signed(offset.into());
                Some(Place::Number(self.relocate(relocation, address)?))
            }
            _ => None,
        })
    }

    /// Whether an immediate operand can be `value`.
    pub fn fits(&self, immediate: &Immediate, value: i64) -> bool {
        let bits = Bits::new(i128::from(value).cast_unsigned(), immediate.width).number();
        let passes = |test| self.evaluate(test, bits, immediate.width).is_some_and(|holds| holds != 0);
        (immediate.width >= i64::BITS || immediate.range().contains(&i128::from(value)))
            && immediate.valid.as_ref().is_none_or(passes)
    }

    /// What the linker would write for an address.
    fn relocate(&self, relocation: u8, address: u64) -> Result<i64> {
        let Some(index) = relocation.checked_sub(1) else { return Ok(address.cast_signed()) };
        let relocation = &self.model.machine.relocations[RelocationId(index.into())];
        let evaluate =
            |expr| self.evaluate(expr, u128::from(address) & self.pointer.mask(), self.pointer.width());
        match (evaluate(&relocation.assumes), evaluate(&relocation.value)) {
            (Some(holds), Some(value)) if holds != 0 => Ok(value.as_i64()),
            _ => Err(Error::new(format!("the relocation `{}` cannot reach {address:#x}", relocation.name))),
        }
    }

    /// The value of an expression that has one binding.
    fn evaluate(&self, expr: &Expr, value: u128, width: u32) -> Option<I256> {
        let input = |input| match input {
            Input::Value(_) => Some(value.into()),
            Input::Width(_) => Some(width.into()),
            Input::Lanes(_) => Some(I256::ONE),
            Input::Parameter(id) => {
                Some(self.model.subtargets.parameters[ParameterId(id)].values[self.mode].into())
            }
            Input::Fact(..) => None,
        };
        expr.evaluate(input).ok()
    }
}
