//! The procedure call standard, AAPCS64.

use patsel::Type;
use patsel::backend::{
    Argument, Assigner, CallingConvention, Configuration, FloatAbi, Record, RecordForm, VariadicList,
    VariadicRegisters,
};
use patsel::ir::{Align, Parameter};
use patsel::machine::PhysReg;

use crate::rules::reg::*;

const INTEGERS: [PhysReg; 8] = [X0, X1, X2, X3, X4, X5, X6, X7];
const FLOATS: [PhysReg; 8] = [V0, V1, V2, V3, V4, V5, V6, V7];
const RESULT_ADDRESS: PhysReg = X8;

pub struct Aapcs64;

impl Aapcs64 {
    pub fn of(configuration: &Configuration) -> Result<Aapcs64, String> {
        if let Some(other) = configuration.abi.as_deref().filter(|&abi| abi != "aapcs") {
            return Err(format!("the ABI `{other}` is not supported here; use aapcs"));
        }
        if configuration.float_abi == Some(FloatAbi::Soft) {
            return Err("the soft-float ABI is not supported here".into());
        }
        if configuration.environment.contains("ilp32") || configuration.environment == "pauthtest" {
            return Err(format!("the environment `{}` is not supported", configuration.environment));
        }
        Ok(Aapcs64)
    }
}

/// Whether `value` is a member of an array that goes all in registers, or all on the stack. That is how a front end
/// passes a small structure, or one of floats.
fn is_in_block(value: &Argument) -> bool {
    value.is_array && value.is_homogeneous && (value.ty.size() >= 64 || value.ty.is_float())
}

impl CallingConvention for Aapcs64 {
    fn record_argument(&self, record: &Record, _: &[Parameter], _: &Assigner) -> Option<RecordForm> {
        Some(match record.homogeneous(4) {
            Some(element) => {
                RecordForm::Array { element, stack_align: Align::new(record.align.bytes().max(8)) }
            }
            None if record.size > 16 => RecordForm::Reference,
            None if record.align.bytes() == 16 => RecordForm::Pieces(vec![(0, Type::I128)]),
            None => RecordForm::array_of(Type::I64),
        })
    }

    fn record_result(&self, record: &Record, places: &Assigner) -> Option<RecordForm> {
        self.record_argument(record, &[], places)
    }

    fn argument(&self, value: &Argument, places: &mut Assigner) {
        if let Some(size) = value.abi.byval {
            let align = value.abi.stack_align.unwrap_or(value.abi.align).bytes().max(8) as u32;
            return places.stack(Type::I64, size.next_multiple_of(8).max(8), align);
        }
        if value.abi.sret && places.register(Type::I64, &[RESULT_ADDRESS]) {
            return;
        }
        let is_float = value.ty.is_float() || value.ty.is_vector();
        let registers = if is_float { &FLOATS } else { &INTEGERS };
        let (ty, count) = match value.ty {
            Type::I128 => (Type::I64, 2),
            ty if !is_float && ty.size() < 32 => (Type::I32, 1),
            ty => (ty, 1),
        };
        let follows = is_in_block(value) && value.member != 0;
        if !follows {
            places.align(registers, count);
            let needed = if is_in_block(value) { count * value.members as usize } else { count };
            if places.find(registers, needed).is_none() {
                places.skip(registers);
            }
        }
        let size = ty.size().div_ceil(8);
        let asked = value.abi.stack_align.unwrap_or(value.align).bytes().clamp(8, 16) as u32;
        for piece in 0..count {
            if !places.register(ty, registers) {
                places.stack(ty, size, if follows || piece > 0 { size } else { asked });
            }
        }
    }

    fn result(&self, result: &Argument, places: &mut Assigner) {
        self.argument(result, places);
    }

    /// The standard knows only vectors of 64 and 128 bits. Others are made into those as LLVM does it.
    fn vector_piece(&self, vector: Type) -> Option<Type> {
        let (lanes, size) = (vector.lanes(), vector.size().next_power_of_two());
        match vector.lane() {
            lane if lane.is_int() && lanes > 1 && lanes.is_power_of_two() => {
                let width = lane.width().next_power_of_two().max(8).max(64 / lanes);
                (width > lane.width()).then(|| vector.with_lane(Type::int(width)))
            }
            Type::I8 if lanes == 3 => None,
            Type::I8 | Type::I16 | Type::I32 | Type::I64 | Type::F16 | Type::F32 | Type::F64 => match size {
                _ if lanes > 1 && lanes.is_power_of_two() && vector.lane() != Type::F16 => None,
                ..=64 => Some(Type::F64),
                128 => Some(Type::F128),
                _ => None,
            },
            _ => None,
        }
    }

    fn variadic_list(&self) -> VariadicList {
        VariadicList::FromEnd(VariadicRegisters { integers: &INTEGERS, floats: &FLOATS, float: Type::F128 })
    }
}
