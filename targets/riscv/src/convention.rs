//! The standard calling conventions: ilp32 and lp64, with floats in integer, single or double registers.

use patsel::Type;
use patsel::backend::{
    Argument, Assigner, CallingConvention, Configuration, FloatAbi, Member, Record, RecordForm,
};
use patsel::ir::Parameter;
use patsel::machine::PhysReg;

use crate::rules::feature;
use crate::rules::reg::*;

const INTEGERS: [PhysReg; 8] = [X10, X11, X12, X13, X14, X15, X16, X17];
const FLOATS: [PhysReg; 8] = [F10, F11, F12, F13, F14, F15, F16, F17];

pub struct Abi {
    word: Type,
    /// The widest float that goes in a float register.
    pub float_bits: u32,
}

impl Abi {
    /// The one that is named, or else the one that makes most of the features.
    pub fn of(configuration: &Configuration) -> Result<Abi, String> {
        let has = |feature| configuration.features.contains(feature);
        let (word, stem) = if has(feature::Has64Bit) { (Type::I64, "lp64") } else { (Type::I32, "ilp32") };
        let widest =
            [(feature::HasD, 64), (feature::HasF, 32)].into_iter().find(|(feature, _)| has(*feature));
        let widest = widest.map_or(0, |(_, bits)| bits);
        let is_soft = configuration.float_abi == Some(FloatAbi::Soft);
        let Some(name) = &configuration.abi else {
            return Ok(Abi { word, float_bits: if is_soft { 0 } else { widest } });
        };
        let float_bits = match name.strip_prefix(stem) {
            Some("") => 0,
            Some("f") => 32,
            Some("d") => 64,
            _ => {
                return Err(format!(
                    "the ABI `{name}` is not supported here; use {stem}, {stem}f or {stem}d"
                ));
            }
        };
        if is_soft && float_bits != 0 {
            return Err(format!("the ABI `{name}` is not a soft-float one"));
        }
        if float_bits > widest {
            return Err(format!("the ABI `{name}` needs the extension `{}`", &name[stem.len()..]));
        }
        Ok(Abi { word, float_bits })
    }

    fn place(&self, value: &Argument, places: &mut Assigner, registers: usize) {
        let (ty, word, integers) = (value.ty, self.word, &INTEGERS[..registers]);
        let is_hard_float =
            ty.is_float() && !ty.is_vector() && ty.size() <= self.float_bits && !value.is_unnamed;
        let held = if ty == Type::F16 { Type::F32 } else { ty };
        if is_hard_float && places.register(held, &FLOATS[..registers]) {
            return;
        }
        if value.abi.byval.is_some() || ty.size() > 2 * word.size() {
            places.indirect();
            return places.words(word, word, integers, 1);
        }
        let pair_align = word.size() / 4;
        let align = value.abi.stack_align.unwrap_or(value.align).bytes().min(pair_align.into()) as u32;
        if value.is_unnamed && align == pair_align {
            places.align(integers, 2);
        }
        places.words(ty, word, integers, align);
    }

    /// A struct of one or two numbers, one a float, goes as those numbers if each finds a register of its kind.
    fn is_flattened(&self, record: &Record, places: &Assigner) -> bool {
        let is_float = |member: &&Member| member.ty.is_float() && member.ty.size() <= self.float_bits;
        let is_integer = |member: &&Member| {
            member.ty.is_int() && member.ty.size() <= self.word.size() && !member.is_pointer
        };
        let members = || record.members.iter();
        let (floats, integers) = (members().filter(is_float).count(), members().filter(is_integer).count());
        !record.has_union
            && matches!((floats, integers, record.members.len()), (1, 0, 1) | (2, 0, 2) | (1, 1, 2))
            && places.find(&FLOATS, floats).is_some()
            && (integers == 0 || places.find(&INTEGERS, 1).is_some())
    }
}

impl CallingConvention for Abi {
    fn record_argument(&self, record: &Record, _: &[Parameter], places: &Assigner) -> Option<RecordForm> {
        let pair = self.word.double()?;
        let pair_size = u64::from(pair.size() / 8);
        Some(if self.is_flattened(record, places) {
            RecordForm::Pieces(record.members.iter().map(|member| (member.offset, member.ty)).collect())
        } else if record.size > pair_size {
            RecordForm::Reference
        } else {
            RecordForm::array_of(if record.align.bytes() == pair_size { pair } else { self.word })
        })
    }

    fn record_result(&self, record: &Record, places: &Assigner) -> Option<RecordForm> {
        self.record_argument(record, &[], places)
    }

    fn argument(&self, argument: &Argument, places: &mut Assigner) {
        self.place(argument, places, 8);
    }

    fn result(&self, result: &Argument, places: &mut Assigner) {
        self.place(result, places, 2);
        if places.count() > 2 {
            places.indirect();
        }
    }

    fn variadic_registers(&self) -> &[PhysReg] {
        &INTEGERS
    }
}
