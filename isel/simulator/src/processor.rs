//! What instructions do to registers and memory.

use crate::isa::Place;
use crate::registers::physical;
use crate::{Bits, Effects, Error, Isa, Memory, Noise, Registers, Result, Step};
use smallvec::SmallVec;

/// A machine that issues instructions, and leaves it to its user to choose the next.
pub struct Processor<'a> {
    /// What its instructions mean.
    pub isa: Isa<'a>,
    /// Its registers and flags.
    pub registers: Registers,
    /// Its memory.
    pub memory: Memory,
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
    pub fn new(isa: Isa<'a>, memory: Memory, noise: Noise) -> Processor<'a> {
        Processor { registers: isa.registers(noise), isa, memory }
    }

    /// Runs instructions that issue together: all read before any writes, and the first jump wins.
    pub fn issue(&mut self, packet: &[Step]) -> Result<Option<Jump>> {
        let mut pending = SmallVec::<[Effects; 1]>::new();
        for step in packet {
            pending.push(self.evaluate(step).map_err(|error| self.blame(step, error))?);
        }
        let mut jump = None;
        for (by, (step, effects)) in packet.iter().zip(&pending).enumerate() {
            self.commit(step, effects).map_err(|error| self.blame(step, error))?;
            jump = jump.or(effects.jump.map(|target| Jump { by, target }));
        }
        Ok(jump)
    }

    fn blame(&self, step: &Step, error: Error) -> Error {
        error.during(format_args!("`{}`", self.isa.instruction(step.instruction).name))
    }

    /// Works out what an instruction would do, and changes nothing.
    fn evaluate(&mut self, step: &Step) -> Result<Effects> {
        let instruction = self.isa.instruction(step.instruction);
        if instruction.is_trap {
            return Err(Error::new("the program traps"));
        }
        let values = step.places.iter().enumerate().map(|(index, place)| match *place {
            _ if index < instruction.output_count => Bits::default(),
            Place::Register(register, size) => self.registers.read(register, size as usize),
            Place::Flags(flags) => self.registers.flags(flags).clone(),
            Place::Number(number) => Bits::from(&i128::from(number).to_le_bytes()[..]),
        });
        let values: SmallVec<[Bits; 6]> = values.collect();
        let effects =
            self.isa.meaning(step.instruction)?.run(&values, &mut |address| self.memory.peek(address));
        let effects = effects.ok_or_else(|| Error::new("its meaning has no value"))?;
        effects.loads.iter().try_for_each(|&(address, size)| self.memory.check_read(address, size))?;
        Ok(effects)
    }

    fn commit(&mut self, step: &Step, effects: &Effects) -> Result<()> {
        let instruction = self.isa.instruction(step.instruction);
        for &register in &instruction.defs {
            self.registers.forget(physical(register));
        }
        for &flags in &instruction.clobbers {
            self.registers.forget_flags(flags);
        }
        for (place, value) in step.places.iter().zip(&effects.outputs) {
            match *place {
                Place::Register(register, _) => self.registers.write(register, value),
                Place::Flags(flags) => self.registers.set_flags(flags, value.clone()),
                Place::Number(_) => {}
            }
        }
        effects.stores.iter().try_for_each(|(address, value)| self.memory.write(*address, value))
    }
}
