//! The procedure call standard, in its hard-float variant and its base one.

use patsel::Type;
use patsel::backend::{Argument, Assigner, CallingConvention, Configuration, FloatAbi, Record, RecordForm};
use patsel::ir::{Align, Convention, Parameter};
use patsel::machine::PhysReg;

use crate::rules::feature;
use crate::rules::reg::*;

const WORDS: [PhysReg; 4] = [R0, R1, R2, R3];
const SINGLES: [PhysReg; 16] = [S0, S1, S2, S3, S4, S5, S6, S7, S8, S9, S10, S11, S12, S13, S14, S15];
const DOUBLES: [PhysReg; 8] = [D0, D1, D2, D3, D4, D5, D6, D7];
const QUADS: [PhysReg; 4] = [Q0, Q1, Q2, Q3];

const BASE: &str = "arm_aapcscc";
const HARD: &str = "arm_aapcs_vfpcc";

pub struct Aapcs {
    has_hard_floats: bool,
    has_neon: bool,
    has_mve: bool,
}

pub fn uses_vfp(configuration: &Configuration) -> bool {
    let has = |feature| configuration.features.contains(feature);
    (has(feature::HasVFP2) || has(feature::IsMClass) && has(feature::Has_vfp2sp))
        && !has(feature::IsSoftFloat)
}

/// A triple with no environment gets the best that the features allow.
pub fn has_hard_floats(configuration: &Configuration) -> bool {
    match (configuration.float_abi, configuration.environment.as_str()) {
        (Some(abi), _) => abi == FloatAbi::Hard,
        (None, "") => uses_vfp(configuration),
        (None, environment) => environment.ends_with("hf"),
    }
}

impl Aapcs {
    pub fn of(configuration: &Configuration) -> Result<Aapcs, String> {
        if let Some(other) =
            configuration.abi.as_deref().filter(|abi| !["aapcs", "aapcs-linux"].contains(abi))
        {
            return Err(format!("the ABI `{other}` is not supported here; use aapcs"));
        }
        let (environment, has) =
            (&configuration.environment, |feature| configuration.features.contains(feature));
        if !(environment.is_empty() || environment.contains("eabi") || environment == "android") {
            return Err(format!(
                "the environment `{environment}` has the old ABI, which is not supported; use an EABI one"
            ));
        }
        let (has_hard_floats, uses_vfp) = (has_hard_floats(configuration), uses_vfp(configuration));
        if has_hard_floats && !uses_vfp {
            let unit = if has(feature::IsMClass) { "vfp2sp" } else { "vfp2" };
            return Err(format!("the hard-float ABI needs the feature `{unit}`, and no `soft-float`"));
        }
        if has(feature::IsMClass) && has(feature::HasNEON) {
            return Err(format!("`{}` with `neon` is no microcontroller", configuration.cpu));
        }
        if has(feature::HasLongCalls) && has(feature::IsPIC) {
            return Err("the feature `long-calls` is not supported in position-independent code".into());
        }
        let [has_neon, has_mve] = [feature::HasNEON, feature::HasMVE].map(|unit| uses_vfp && has(unit));
        Ok(Aapcs { has_hard_floats, has_neon, has_mve })
    }

    /// Whether floats go in float registers. A variadic function takes even its named ones as words.
    fn is_hard(&self, places: &Assigner) -> bool {
        !places.is_variadic
            && match places.convention {
                Convention::Named(name) => name == HARD,
                _ => self.has_hard_floats,
            }
    }

    /// Whether a vector goes in doubles. Those of MVE's registers, or that are extended to fill one, go whole.
    fn is_in_doubles(&self, vector: Type) -> bool {
        (self.has_neon || self.has_mve && self.in_quads(vector).is_none())
            && vector.size() >= 64
            && matches!(vector.width(), 8 | 16 | 32 | 64)
    }

    /// A vector as MVE's registers carry it. As in LLVM, one of integers that does not fill them gets wider lanes.
    fn in_quads(&self, vector: Type) -> Option<Type> {
        let (lanes, width) = (vector.lanes(), vector.width());
        // One type stands for all that fill a register, since a homogeneous aggregate may mix them.
        if self.has_mve && vector.size() == 128 && matches!(width, 8 | 16 | 32 | 64) {
            return Some(Type::I32.with_lanes(4));
        }
        let least = (128 / lanes).max(8);
        let is_carried = self.has_mve && vector.is_int() && lanes.is_power_of_two() && lanes >= 4;
        (is_carried && (width < least || matches!(width, 8 | 16 | 32)))
            .then(|| vector.with_lane(Type::int(width.max(least))))
    }

    /// In how many parts the vector comes that `value` is a part of.
    fn parts_of_vector(&self, value: &Argument) -> u32 {
        match value.vector.filter(|_| !value.ty.is_vector()) {
            Some(vector) if self.is_in_doubles(vector) => vector.size().div_ceil(64),
            Some(vector) => vector.lanes(),
            None => 1,
        }
    }

    /// Whether `value` is of a homogeneous aggregate: up to four floats, or vectors of 64 or 128 bits, of one kind.
    fn is_homogeneous(&self, value: &Argument) -> bool {
        value.is_homogeneous
            && value.members <= 4 * self.parts_of_vector(value)
            && value.vector.map_or(value.ty.is_float(), |vector| matches!(vector.size(), 64 | 128))
    }

    /// A homogeneous aggregate takes neighbouring registers, or all goes on the stack. A single may fill a gap.
    fn place_float(&self, value: &Argument, places: &mut Assigner) {
        let (ty, registers) = match value.ty {
            Type::F64 => (Type::F64, &DOUBLES[..]),
            vector if vector.is_vector() => (vector, &QUADS[..]),
            _ => (Type::F32, &SINGLES[..]),
        };
        let is_quad = value.vector.is_some_and(|vector| self.is_in_doubles(vector) && vector.size() > 64);
        let step = 1 + usize::from(is_quad);
        let run = if self.is_homogeneous(value) { value.members as usize } else { step };
        let is_first = (value.member as usize).is_multiple_of(run);
        let is_free = |&first: &usize| places.find(&registers[first..], run) == Some(0);
        let after = |previous| registers.iter().position(|register| *register == previous).map(|at| at + 1);
        let first = match is_first {
            true => (0..registers.len()).step_by(step).find(is_free),
            false => places.previous_register().and_then(after),
        };
        if !first.is_some_and(|first| places.register(ty, &registers[first..])) {
            places.skip(&SINGLES);
            places.stack(ty, ty.size() / 8, self.alignment(value));
        }
    }

    /// The standard knows only those of a word and of two.
    fn alignment(&self, value: &Argument) -> u32 {
        let starts_vector = value.member.is_multiple_of(self.parts_of_vector(value));
        let bytes = match (value.abi.stack_align, value.vector) {
            _ if value.abi.byval.is_some() => value.abi.align.bytes(),
            (Some(align), _) if value.member == 0 => align.bytes(),
            _ if value.ty.is_vector() => 8,
            (_, Some(vector)) if starts_vector => u64::from(vector.size() / 8),
            _ => value.align.bytes(),
        };
        if bytes >= 8 { 8 } else { 4 }
    }

    fn place_words(&self, value: &Argument, places: &mut Assigner) {
        let words = match value.abi.byval {
            Some(size) => size.div_ceil(4),
            // A front end passes a structure as an array of words.
            None if value.is_array || self.is_homogeneous(value) => {
                value.ty.size().div_ceil(32) * value.members
            }
            None => 1,
        };
        let align = self.alignment(value);
        places.align(&WORDS, align as usize / 4);
        // Only the first thing on the stack may have its start in registers.
        if value.member == 0 && places.stack_size() != 0 && places.find(&WORDS, words as usize).is_none() {
            places.skip(&WORDS);
        }
        if value.abi.byval.is_none() {
            return places.words(value.ty, Type::I32, &WORDS, align);
        }
        let in_registers = (0..words).take_while(|_| places.register(Type::I32, &WORDS)).count() as u32;
        if in_registers < words {
            places.stack(Type::I32, (words - in_registers) * 4, if in_registers == 0 { align } else { 4 });
        }
    }
}

impl CallingConvention for Aapcs {
    fn record_argument(&self, record: &Record, _: &[Parameter], places: &Assigner) -> Option<RecordForm> {
        let word = if record.align.bytes() >= 8 { Type::I64 } else { Type::I32 };
        Some(match record.homogeneous(4).filter(|_| self.is_hard(places)) {
            Some(float) => RecordForm::array_of(float),
            None if record.size > 64 => RecordForm::ByValue(Align::new(u64::from(word.size() / 8))?),
            None => RecordForm::array_of(word),
        })
    }

    fn record_result(&self, record: &Record, places: &Assigner) -> Option<RecordForm> {
        Some(match record.homogeneous(4).filter(|_| self.is_hard(places)) {
            Some(float) => RecordForm::array_of(float),
            None if record.size <= 4 => RecordForm::array_of(Type::I32),
            None => RecordForm::Reference,
        })
    }

    fn argument(&self, argument: &Argument, places: &mut Assigner) {
        match argument.ty {
            Type::F16 | Type::F32 | Type::F64 if self.is_hard(places) => self.place_float(argument, places),
            ty if ty.is_vector() && self.is_hard(places) => self.place_float(argument, places),
            _ => self.place_words(argument, places),
        }
    }

    fn result(&self, result: &Argument, places: &mut Assigner) {
        match result.ty.is_int() && !result.ty.is_vector() {
            true => places.words(result.ty, Type::I32, &WORDS, 4),
            false => self.argument(result, places),
        }
    }

    /// NEON's registers are pairs of double ones, so its vectors can be passed without it.
    fn vector_piece(&self, vector: Type) -> Option<Type> {
        match self.in_quads(vector) {
            Some(carried) => (carried != vector).then_some(carried),
            None => self.is_in_doubles(vector).then_some(Type::F64),
        }
    }

    fn variadic_registers(&self) -> &[PhysReg] {
        &WORDS
    }

    fn knows(&self, convention: &str) -> bool {
        [BASE, HARD].contains(&convention)
    }

    fn of_library(&self, name: &str) -> Convention {
        if name.starts_with("__aeabi_") { Convention::Named(BASE) } else { Convention::C }
    }
}
