//! The lanes of a wave. An instruction that touches anything of theirs runs once for each.

use crate::isa::Place;
use crate::processor::{read, write};
use crate::{Bits, Effects, Jump, LinkedInst, Processor, Result};
use patsel_machine::PhysReg;
use patsel_patterns::model::{Machine, OperandKind, RegisterId, Sharing};
use smallvec::SmallVec;

/// A mask has a bit for each.
pub const WAVE_SIZE: usize = 64;
const MASK_BYTES: usize = WAVE_SIZE / 8;

/// Whose an operand is.
#[derive(Clone, Copy, PartialEq)]
enum Owner {
    Wave,
    Lane,
    /// Each lane has its bit of this shared register.
    Mask(PhysReg),
}

fn is_per_lane(machine: &Machine, register: PhysReg) -> bool {
    machine.registers[RegisterId(register.0.into())].is_per_lane
}

fn owner(machine: &Machine, kind: OperandKind, place: Place) -> Owner {
    match (kind, place) {
        (OperandKind::Register(class), Place::Register(register, _))
            if machine.classes[class].sharing == Sharing::LaneMask =>
        {
            Owner::Mask(register)
        }
        (_, Place::Register(register, _)) if is_per_lane(machine, register) => Owner::Lane,
        (_, Place::Flags(flags)) if machine.flags[flags].is_per_lane => Owner::Lane,
        _ => Owner::Wave,
    }
}

impl Processor<'_> {
    /// Adds a lane, whose own registers start as [`Processor::registers`] has them now.
    pub fn add_lane(&mut self) {
        self.lanes.push(self.registers.clone());
    }

    /// Ends the wave, so that another can be put together.
    pub fn remove_lanes(&mut self) {
        self.lanes.clear();
    }

    /// Makes [`Processor::registers`] have a lane's own value of a register, if it has one.
    pub fn show_lane(&mut self, lane: usize, register: PhysReg) {
        if is_per_lane(&self.isa.model.machine, register) {
            self.registers.write(register, &self.lanes[lane].whole(register));
        }
    }

    /// Runs a packet in every lane that has been added, which are those of the execution mask.
    /// The wave jumps if any lane does.
    pub(crate) fn issue_in_lanes(&mut self, packet: &[LinkedInst]) -> Result<Option<Jump>> {
        let mut pending = SmallVec::<[Vec<Effects>; 1]>::new();
        for step in packet {
            pending.push(self.evaluate_in_lanes(step).map_err(|error| self.blame(step, error))?);
        }
        let mut jump = None;
        for (by, (step, all)) in packet.iter().zip(&pending).enumerate() {
            self.commit_in_lanes(step, all).map_err(|error| self.blame(step, error))?;
            jump = jump.or(all.iter().find_map(|effects| effects.jump).map(|target| Jump { by, target }));
        }
        Ok(jump)
    }

    fn owners(&self, step: &LinkedInst) -> SmallVec<[Owner; 6]> {
        let operands = self.isa.instruction(step.instruction).operands.iter().zip(&step.places);
        operands.map(|(operand, &place)| owner(&self.isa.model.machine, operand.kind, place)).collect()
    }

    /// What an instruction would do in each lane, or just once if it touches nothing of theirs.
    fn evaluate_in_lanes(&mut self, step: &LinkedInst) -> Result<Vec<Effects>> {
        let (owners, instruction) = (self.owners(step), self.isa.instruction(step.instruction));
        let count = if owners.iter().all(|&owner| owner == Owner::Wave) { 1 } else { self.lanes.len() };

        // Lanes take turns at an atomic update.
        let takes_turns = instruction.effects.loads && instruction.effects.stores;
        let mut all = Vec::<Effects>::with_capacity(count);
        let mut previous = None;
        for lane in 0..count {
            let inputs = self.inputs(step, |index, place| match owners[index] {
                Owner::Wave => read(&self.registers, place),
                Owner::Lane => read(&self.lanes[lane], place),
                Owner::Mask(register) => {
                    Bits::new(self.registers.read(register, MASK_BYTES).number() >> lane, 1)
                }
            });
            // Lanes mostly agree, and running a meaning is slow.
            let mut effects = match all.last() {
                Some(last) if !takes_turns && previous.as_ref() == Some(&inputs) => last.clone(),
                _ => self.evaluate(step, &inputs)?,
            };
            if takes_turns {
                effects
                    .stores
                    .drain(..)
                    .try_for_each(|(address, value)| self.memory.write(address, &value))?;
            }
            all.push(effects);
            previous = Some(inputs);
        }
        Ok(all)
    }

    fn commit_in_lanes(&mut self, step: &LinkedInst, all: &[Effects]) -> Result<()> {
        let (machine, instruction) = (&self.isa.model.machine, self.isa.instruction(step.instruction));
        let (owners, count) = (self.owners(step), all.len());
        for &flags in &instruction.clobbers {
            self.lanes
                .iter_mut()
                .chain([&mut self.registers])
                .for_each(|registers| registers.forget_flags(flags));
        }
        for (index, &place) in step.places[..instruction.output_count].iter().enumerate() {
            let values = all.iter().map(|effects| &effects.outputs[index]);
            match (owners[index], place) {
                (Owner::Lane, _) => {
                    self.lanes.iter_mut().zip(values).for_each(|(lane, value)| write(lane, place, value))
                }
                (Owner::Mask(register), _) => {
                    // The bits of the lanes that are not running are noise.
                    self.registers.forget(register);
                    let noise = self.registers.read(register, MASK_BYTES).number() >> count << count;
                    let mask =
                        values.enumerate().fold(noise, |mask, (lane, bit)| mask | (bit.number() & 1) << lane);
                    self.registers.write(register, &Bits::new(mask, WAVE_SIZE as u32));
                }
                (Owner::Wave, Place::Flags(flags)) => {
                    let any = values.fold(0, |any, value| any | value.number());
                    self.registers.set_flags(flags, Bits::new(any, machine.flags[flags].width));
                }
                (Owner::Wave, _) => write(&mut self.registers, place, &all[0].outputs[index]),
            }
        }
        let mut stores = all.iter().flat_map(|effects| &effects.stores);
        stores.try_for_each(|(address, value)| self.memory.write(*address, value))
    }
}
