//! What instructions do to registers and memory.

use crate::isa::Place;
use crate::registers::physical;
use crate::{Bits, Effects, Error, Isa, LinkedInst, Memory, Registers, Result};
use fastrand::Rng;
use patsel_machine::PhysReg;
use patsel_patterns::model::Part;
use smallvec::SmallVec;
use std::ops::Range;

/// A machine that issues instructions, and leaves it to its user to choose the next.
pub struct Processor<'a> {
    /// What its instructions mean.
    pub isa: Isa<'a>,
    /// Its registers and flags.
    pub registers: Registers,
    /// Its memory.
    pub memory: Memory,
    /// Of a wave, each lane's own registers and flags. It shares the others, which are in `registers`.
    pub(crate) lanes: Vec<Registers>,
    /// If set, the stack is out of bounds from its lowest address up to the red zone.
    pub(crate) stack: Option<Stack>,
}

/// A stack whose free part a signal may overwrite at any time.
#[derive(Clone, Copy)]
pub(crate) struct Stack {
    pub pointer: PhysReg,
    pub lowest: u64,
    pub red_zone: u64,
}

/// A jump that was taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Jump {
    /// The instruction's place in its packet.
    pub by: usize,
    /// Where it goes.
    pub target: u64,
}

impl<'a> Processor<'a> {
    /// One whose registers are full of noise.
    pub fn new(isa: Isa<'a>, memory: Memory, noise: Rng) -> Processor<'a> {
        Processor { registers: isa.registers(noise), isa, memory, lanes: Vec::new(), stack: None }
    }

    /// Runs instructions that issue together: all read before any writes, but for `Forwarded` inputs, and the
    /// first jump wins.
    pub fn issue(&mut self, packet: &[LinkedInst]) -> Result<Option<Jump>> {
        if !self.lanes.is_empty() {
            return self.issue_in_lanes(packet);
        }
        let mut pending = SmallVec::<[Effects; 1]>::new();
        for step in packet {
            let mut inputs = self.inputs(step, |_, place| read(&self.registers, place));
            for &index in &self.isa.instruction(step.instruction).forwarded {
                let value = written_by(packet, &pending, step.places[index]);
                inputs[index] = value.map_err(|error| self.blame(step, error))?;
            }
            pending.push(self.evaluate(step, &inputs).map_err(|error| self.blame(step, error))?);
        }
        let mut jump = None;
        for (by, (step, effects)) in packet.iter().zip(&pending).enumerate() {
            self.commit(step, effects).map_err(|error| self.blame(step, error))?;
            jump = jump.or(effects.jump.map(|target| Jump { by, target }));
        }
        Ok(jump)
    }

    pub(crate) fn blame(&self, step: &LinkedInst, error: Error) -> Error {
        error.during(format_args!("`{}`", self.isa.instruction(step.instruction).name))
    }

    /// A value for each operand. Those of the outputs are empty.
    pub(crate) fn inputs(
        &self,
        step: &LinkedInst,
        read: impl Fn(usize, Place) -> Bits,
    ) -> SmallVec<[Bits; 6]> {
        let instruction = self.isa.instruction(step.instruction);
        let value = |(index, &place): (usize, _)| match &instruction.operands[index].part {
            _ if index < instruction.output_count => Bits::default(),
            Some(part) => Bits::from(&read(index, place)[bytes_of(part)]),
            None => read(index, place),
        };
        step.places.iter().enumerate().map(value).collect()
    }

    /// Works out what an instruction would do, and changes nothing.
    pub(crate) fn evaluate(&mut self, step: &LinkedInst, values: &[Bits]) -> Result<Effects> {
        let instruction = self.isa.instruction(step.instruction);
        if instruction.is_trap {
            return Err(Error::new("the program traps"));
        }
        if self.isa.faults(step.instruction, values)? {
            return Err(Error::new("it faults"));
        }
        let effects =
            self.isa.meaning(step.instruction)?.run(values, &mut |address| self.memory.peek(address));
        let effects = effects.ok_or_else(|| Error::new("its meaning has no value"))?;
        effects.loads.iter().try_for_each(|&(address, size)| self.memory.check_read(address, size))?;
        effects.loads.iter().try_for_each(|&(address, _)| self.check_stack(address))?;
        Ok(effects)
    }

    fn check_stack(&self, address: u64) -> Result<()> {
        let Some(Stack { pointer, lowest, red_zone }) = self.stack else { return Ok(()) };
        let top = self.registers.whole(pointer).number() as u64;
        match (lowest..top.saturating_sub(red_zone)).contains(&address) {
            true => Err(Error::new(format!(
                "bad address: {address:#x} is {} bytes below the stack pointer",
                top - address
            ))),
            false => Ok(()),
        }
    }

    fn commit(&mut self, step: &LinkedInst, effects: &Effects) -> Result<()> {
        let instruction = self.isa.instruction(step.instruction);
        for &register in &instruction.defs {
            self.registers.forget(physical(register));
        }
        for &flags in &instruction.clobbers {
            self.registers.forget_flags(flags);
        }
        for ((&place, value), output) in step.places.iter().zip(&effects.outputs).zip(instruction.outputs()) {
            let Some(part) = &output.part else {
                write(&mut self.registers, place, value);
                continue;
            };
            let mut whole = read(&self.registers, place);
            if part.clears_rest {
                whole.fill(0);
            }
            whole[bytes_of(part)].copy_from_slice(value);
            write(&mut self.registers, place, &whole);
        }
        effects.stores.iter().try_for_each(|(address, _)| self.check_stack(*address))?;
        effects.stores.iter().try_for_each(|(address, value)| self.memory.write(*address, value))
    }
}

fn bytes_of(part: &Part) -> Range<usize> {
    part.offset as usize / 8..(part.offset + part.width) as usize / 8
}

pub(crate) fn read(registers: &Registers, place: Place) -> Bits {
    match place {
        Place::Register(register, size) => registers.read(register, size as usize),
        Place::Flags(flags) => registers.flags(flags).clone(),
        Place::Number(number) => Bits::from(&i128::from(number).to_le_bytes()[..]),
    }
}

pub(crate) fn write(registers: &mut Registers, place: Place, value: &Bits) {
    match place {
        Place::Register(register, _) => registers.write(register, value),
        Place::Flags(flags) => registers.set_flags(flags, value.clone()),
        Place::Number(_) => {}
    }
}

/// What the first instructions of a packet, whose effects are `pending`, write to a register.
fn written_by(packet: &[LinkedInst], pending: &[Effects], wanted: Place) -> Result<Bits> {
    let mut outputs =
        packet.iter().zip(pending).flat_map(|(step, effects)| step.places.iter().zip(&effects.outputs));
    let found = outputs.find(
        |(place, _)| matches!((**place, wanted), (Place::Register(a, _), Place::Register(b, _)) if a == b),
    );
    found
        .map(|(_, value)| value.clone())
        .ok_or_else(|| Error::new("nothing in its packet writes what it reads"))
}
