//! Moves values in and out of the places that a calling convention gives them.

use crate::{Bits, Error, Processor, Result};
use fastrand::Rng;
use patsel_backend::passing::{Location, Passed, Place};
use patsel_core::Type;
use patsel_ir::Extension;
use patsel_machine::PhysReg;
use patsel_patterns::model;

/// The places of one call.
pub(crate) struct Places<'p, 'a> {
    pub processor: &'p mut Processor<'a>,
    pub noise: &'p mut Rng,
    /// The address that places on the stack are relative to.
    pub stack: u64,
}

impl Places<'_, '_> {
    /// Puts a value in its places, with noise in every bit that the convention leaves open.
    pub fn put(&mut self, passed: &Passed, value: &Bits) -> Result<()> {
        let size = passed.places.iter().map(|place| size_of(place.ty)).sum();
        let whole = self.extended(value, passed.ty.size(), passed.extension, size);
        let mut rest = &whole[..];
        for &Place { ty, location } in &passed.places {
            let piece = rest.split_off(..size_of(ty)).expect("the pieces make up the whole");
            match location {
                Location::Register(register) => self.put_in_register(register, ty, piece.into()),
                Location::Stack(offset) => {
                    self.processor.memory.write(self.stack + u64::from(offset), piece)?
                }
            }
        }
        Ok(())
    }

    /// A register keeps the promise of its class too.
    fn put_in_register(&mut self, register: PhysReg, ty: Type, piece: Bits) {
        let isa = &self.processor.isa;
        let class = isa.model.home_class(ty, isa.features).map(|class| &isa.model.machine.classes[class]);
        let extension = match class.and_then(|class| class.extension(ty, isa.mode)) {
            Some(model::Extension::Zero) => Extension::Zero,
            Some(model::Extension::Sign) => Extension::Sign,
            Some(model::Extension::Unknown) | None => Extension::None,
        };
        let contents = self.extended(&piece, ty.size(), extension, self.processor.registers.size(register));
        self.processor.registers.write(register, &contents);
    }

    /// `size` bytes, of which `width` bits are the value's.
    fn extended(&mut self, value: &Bits, width: u32, extension: Extension, size: usize) -> Bits {
        let bit = |index: u32| value.get(index as usize / 8).map_or(0, |byte| byte >> (index % 8) & 1);
        let fill = if extension == Extension::Sign && bit(width - 1) == 1 { u8::MAX } else { 0 };
        let mut bytes: Bits = std::iter::repeat_n(fill, size).collect();
        if extension == Extension::None {
            self.noise.fill(&mut bytes);
        }
        for (index, byte) in (0..width).zip(0..size * 8).map(|(index, place)| (index, place / 8)) {
            bytes[byte] = bytes[byte] & !(1 << (index % 8)) | bit(index) << (index % 8);
        }
        bytes
    }

    /// The value in some places. It is an error if it is not extended as the convention says.
    pub fn take(&mut self, passed: &Passed) -> Result<Bits> {
        let mut whole = Bits::default();
        for &Place { ty, location } in &passed.places {
            whole.append(&match location {
                Location::Register(register) => self.processor.registers.read(register, size_of(ty)),
                Location::Stack(offset) => {
                    self.processor.memory.read(self.stack + u64::from(offset), size_of(ty))?
                }
            });
        }
        let width = passed.ty.size();
        let is_wider = passed.places.iter().map(|place| place.ty.size()).sum::<u32>() > width;
        if is_wider
            && passed.extension != Extension::None
            && whole != self.extended(&whole, width, passed.extension, whole.len())
        {
            return Err(Error::new(format!(
                "the {} in {whole:?} is not extended as its attribute says",
                passed.ty
            )));
        }
        Ok(self.extended(&whole, width, Extension::Zero, size_of(passed.ty)))
    }

    /// The address in some places.
    pub fn take_address(&mut self, passed: &Passed) -> Result<u64> {
        Ok(self.take(passed)?.number() as u64)
    }
}

/// In bytes.
pub(crate) fn size_of(ty: Type) -> usize {
    ty.size().div_ceil(8) as usize
}
