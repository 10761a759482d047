//! One set of registers and flags.

use crate::Bits;
use fastrand::Rng;
use patsel_core::FeatureSet;
use patsel_machine::PhysReg;
use patsel_patterns::model::{FlagsId, Id, Machine, ModeId, RegisterId, Table};

/// What the registers hold. Whatever has not been written is noise.
#[derive(Clone)]
pub struct Registers {
    /// Indexed by [`PhysReg`], with the size in bytes.
    places: Vec<(Storage, usize)>,
    bytes: Vec<u8>,
    flags: Table<FlagsId, Bits>,
    noise: Rng,
}

#[derive(Clone, Copy)]
enum Storage {
    /// Bytes of its own, from this one on.
    Unit(usize),
    Halves([PhysReg; 2]),
    Constant(i64),
}

/// The machine code's name for a register of the model.
pub fn physical(register: RegisterId) -> PhysReg {
    PhysReg(register.0 as u16)
}

impl Registers {
    /// Each register is as large as the largest class that has it on the subtarget.
    pub(crate) fn new(machine: &Machine, features: FeatureSet, mode: ModeId, noise: Rng) -> Registers {
        let mut sizes = vec![0; machine.registers.len()];
        for class in machine.classes.values().iter().filter(|class| class.condition.holds(features)) {
            let size = class.types[mode].first().map_or(0, |(ty, _)| ty.size().div_ceil(8) as usize);
            for member in &class.members {
                sizes[member.index()] = size.max(sizes[member.index()]);
            }
        }
        for (pair, register) in machine.registers.iter().rev() {
            for half in register.halves.into_iter().flatten() {
                sizes[half.index()] = sizes[half.index()].max(sizes[pair.index()] / 2);
            }
        }

        let mut bytes = Vec::new();
        let places = machine.registers.values().iter().zip(sizes).map(|(register, size)| {
            let storage = match (register.constant, register.halves) {
                (Some(value), _) => Storage::Constant(value),
                (None, Some(halves)) => Storage::Halves(halves.map(physical)),
                (None, None) => {
                    bytes.resize(bytes.len() + size, 0);
                    Storage::Unit(bytes.len() - size)
                }
            };
            (storage, size)
        });
        let places = places.collect();
        let flags = machine.flags.values().iter().map(|flags| Bits::new(0, flags.width)).collect();
        let mut registers = Registers { places, bytes, flags, noise };
        registers.noise.fill(&mut registers.bytes);
        registers.forget_all_flags();
        registers
    }

    /// The size of a register, in bytes.
    pub fn size(&self, register: PhysReg) -> usize {
        self.places[register.index()].1
    }

    /// The low `size` bytes of a register.
    pub fn read(&self, register: PhysReg, size: usize) -> Bits {
        match self.places[register.index()] {
            (Storage::Unit(start), own) => Bits::from(&self.bytes[start..start + size.min(own)]),
            (Storage::Constant(value), _) => Bits::new(i128::from(value).cast_unsigned(), size as u32 * 8),
            (Storage::Halves([low, high]), own) => {
                let mut bits = self.read(low, size.min(own / 2));
                bits.append(&self.read(high, size.saturating_sub(own / 2)));
                bits
            }
        }
    }

    /// All of a register.
    pub fn whole(&self, register: PhysReg) -> Bits {
        self.read(register, self.size(register))
    }

    /// Writes the low bytes of a register, and leaves noise above them.
    pub fn write(&mut self, register: PhysReg, value: &[u8]) {
        match self.places[register.index()] {
            (Storage::Unit(start), size) => {
                let (low, rest) = self.bytes[start..start + size].split_at_mut(value.len().min(size));
                low.copy_from_slice(&value[..low.len()]);
                self.noise.fill(rest);
            }
            (Storage::Constant(_), _) => {}
            (Storage::Halves([low, high]), size) => {
                let (lower, upper) = value.split_at(value.len().min(size / 2));
                self.write(low, lower);
                self.write(high, upper);
            }
        }
    }

    /// Fills a register with noise.
    pub fn forget(&mut self, register: PhysReg) {
        self.write(register, &[]);
    }

    /// One class of flags. Only as many bits as it is wide mean anything.
    pub fn flags(&self, flags: FlagsId) -> &Bits {
        &self.flags[flags]
    }

    /// Sets one class of flags.
    pub fn set_flags(&mut self, flags: FlagsId, value: Bits) {
        self.flags[flags] = value;
    }

    pub(crate) fn forget_flags(&mut self, flags: FlagsId) {
        self.noise.fill(&mut self.flags[flags]);
    }

    pub(crate) fn forget_all_flags(&mut self) {
        self.flags.ids().for_each(|flags| self.forget_flags(flags));
    }
}
