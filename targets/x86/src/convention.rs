//! The System V calling convention.

use patsel::Type;
use patsel::backend::{
    Argument, Assigner, CallingConvention, Configuration, FloatAbi, Record, RecordForm, VariadicList,
    VariadicRegisters,
};
use patsel::ir::{Align, Convention, Parameter};
use patsel::machine::PhysReg;

use crate::records;
use crate::rules::feature;
use crate::rules::reg::*;

const INTEGERS: [PhysReg; 6] = [RDI, RSI, RDX, RCX, R8, R9];
const FLOATS: [PhysReg; 8] = [XMM0, XMM1, XMM2, XMM3, XMM4, XMM5, XMM6, XMM7];
/// C needs only two of each. The others are LLVM's, for larger aggregates.
const INTEGER_RESULTS: [PhysReg; 3] = [RAX, RDX, RCX];
const VECTOR_RESULTS: usize = 4;

pub struct SystemV {
    has_avx: bool,
}

impl SystemV {
    pub fn of(configuration: &Configuration) -> Result<SystemV, String> {
        if let Some(name) = &configuration.abi {
            return Err(format!("the ABI `{name}` is not supported here; there is only System V's"));
        }
        if configuration.float_abi == Some(FloatAbi::Soft) {
            return Err("x86-64 has no soft-float ABI".into());
        }
        Ok(SystemV { has_avx: configuration.features.contains(feature::HasAVX) })
    }

    /// Answers whether the value has gone in registers. It does so whole or not at all.
    fn in_registers(ty: Type, places: &mut Assigner, integers: &[PhysReg], floats: &[PhysReg]) -> bool {
        match ty {
            Type::I128 if places.find(integers, 2).is_none() => false,
            Type::I128 => places.register(Type::I64, integers) && places.register(Type::I64, integers),
            Type::F80 => false,
            Type::F16 => places.register(Type::F32, floats),
            _ if ty.is_float() || ty.is_vector() => places.register(ty, floats),
            _ => places.register(promoted(ty), integers),
        }
    }

    /// Such a vector belongs in a YMM register. It is given no place, and so is refused. `fastcc` follows no ABI, and
    /// passes the halves.
    fn needs_ymm(&self, value: &Argument, places: &Assigner) -> bool {
        self.has_avx
            && places.convention != Convention::Fast
            && value.vector.is_some_and(|vector| vector.size() > 128)
    }
}

/// The attributes of a narrow integer speak of 32 bits.
fn promoted(ty: Type) -> Type {
    if ty.is_int() && ty.size() < 32 { Type::I32 } else { ty }
}

impl CallingConvention for SystemV {
    /// A record goes in registers whole or not at all.
    fn record_argument(&self, record: &Record, _: &[Parameter], places: &Assigner) -> Option<RecordForm> {
        let has_room = |registers: &[PhysReg], count| count == 0 || places.find(registers, count).is_some();
        let fits = |pieces: &Vec<(u64, Type)>| {
            let integers = pieces.iter().filter(|&&(_, ty)| ty == Type::I64).count();
            has_room(&INTEGERS, integers) && has_room(&FLOATS, pieces.len() - integers)
        };
        let in_memory = RecordForm::ByValue(record.align.max(Align::new(8)?));
        Some(records::pieces(record).filter(fits).map_or(in_memory, RecordForm::Pieces))
    }

    fn record_result(&self, record: &Record, _: &Assigner) -> Option<RecordForm> {
        Some(records::pieces(record).map_or(RecordForm::Reference, RecordForm::Pieces))
    }

    fn argument(&self, argument: &Argument, places: &mut Assigner) {
        let (ty, align) = (argument.ty, |bytes: u64| bytes.clamp(8, 1 << 30) as u32);
        if let Some(size) = argument.abi.byval {
            let size = size.checked_next_multiple_of(8).unwrap_or(u32::MAX).max(8);
            places.stack(Type::I64, size, align(argument.abi.align.bytes()));
        } else if !self.needs_ymm(argument, places) && !Self::in_registers(ty, places, &INTEGERS, &FLOATS) {
            let size = (ty.size() / 8).next_power_of_two().max(if ty.is_vector() { 16 } else { 8 });
            places.stack(promoted(ty), size, size);
        }
    }

    fn result(&self, result: &Argument, places: &mut Assigner) {
        // LLVM has a way of its own for each of these, and one ends in x87's registers. They get no place.
        let is_odd = |vector: Type| vector.size() > 128 && !vector.lanes().is_power_of_two();
        if places.convention != Convention::Fast && result.vector.is_some_and(is_odd) {
            return;
        }
        let floats = &FLOATS[..if result.vector.is_some() { VECTOR_RESULTS } else { 2 }];
        let is_placed = match result.ty {
            Type::F80 => places.register(Type::F80, &[ST0, ST1]),
            ty => self.needs_ymm(result, places) || Self::in_registers(ty, places, &INTEGER_RESULTS, floats),
        };
        if !is_placed {
            places.indirect();
        }
    }

    /// A short vector lies at the bottom of a register, and a long one fills several. Of a mask, only the
    /// lowest bit of each lane counts.
    fn vector_piece(&self, vector: Type) -> Option<Type> {
        if vector.width() == 1 && matches!(vector.lanes(), 2 | 4 | 8 | 16) {
            return Some(vector.with_lane(Type::int(128 / vector.lanes())));
        }
        let is_packed = vector.width() >= 8 && vector.width().is_power_of_two() && vector.lanes() > 1;
        let is_held = vector.lanes().is_power_of_two()
            && matches!(vector.lane(), Type::I8 | Type::I16 | Type::I32 | Type::I64 | Type::F32 | Type::F64)
            && (vector.size() >= 64 || vector.lanes() == 4);
        (is_packed && !is_held).then_some(Type::F128)
    }

    fn knows(&self, convention: &str) -> bool {
        convention == "x86_64_sysvcc"
    }

    fn variadic_list(&self) -> VariadicList {
        VariadicList::FromStart(VariadicRegisters { integers: &INTEGERS, floats: &FLOATS, float: Type::F128 })
    }

    fn variadic_count(&self, places: &Assigner) -> Option<(PhysReg, u32)> {
        Some((RAX, places.find(&FLOATS, 1).unwrap_or(FLOATS.len()) as u32))
    }

    fn returned_address(&self) -> Option<PhysReg> {
        Some(RAX)
    }
}
