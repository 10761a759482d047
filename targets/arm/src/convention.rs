//! The procedure call standard, in its hard-float variant and its base one.

use patsel::Type;
use patsel::backend::{Argument, Assigner, CallingConvention, Configuration};
use patsel::ir::Convention;
use patsel::machine::PhysReg;

use crate::rules::reg::*;

const WORDS: [PhysReg; 4] = [R0, R1, R2, R3];
const SINGLES: [PhysReg; 16] = [S0, S1, S2, S3, S4, S5, S6, S7, S8, S9, S10, S11, S12, S13, S14, S15];
const DOUBLES: [PhysReg; 8] = [D0, D1, D2, D3, D4, D5, D6, D7];

const BASE: &str = "arm_aapcscc";
const HARD: &str = "arm_aapcs_vfpcc";

pub struct Aapcs {
    has_hard_floats: bool,
}

pub fn has_hard_floats(configuration: &Configuration) -> bool {
    !configuration.triple.ends_with("eabi")
}

impl Aapcs {
    pub fn of(configuration: &Configuration) -> Result<Aapcs, String> {
        match configuration.abi.as_deref() {
            None | Some("aapcs" | "aapcs-linux") => {
                Ok(Aapcs { has_hard_floats: has_hard_floats(configuration) })
            }
            Some(other) => Err(format!("the ABI `{other}` is not supported here; use aapcs")),
        }
    }

    /// The float registers that `value` may go in. A variadic function takes even its named floats as words.
    fn float_registers(&self, value: &Argument, places: &Assigner) -> Option<&'static [PhysReg]> {
        let is_hard = match places.convention {
            Convention::Named(name) => name == HARD,
            _ => self.has_hard_floats,
        };
        let is_candidate = is_hard && !places.is_variadic;
        match value.ty {
            Type::F32 if is_candidate => Some(&SINGLES),
            Type::F64 if is_candidate => Some(&DOUBLES),
            _ => None,
        }
    }
}

/// Up to four members of one type take neighbouring registers, or all go on the stack. A single may fill a gap.
fn place_float(value: &Argument, registers: &[PhysReg], places: &mut Assigner) {
    let after = |previous| registers.iter().position(|register| *register == previous).map(|at| at + 1);
    let first = match value.member {
        _ if !value.is_homogeneous || value.members > 4 => Some(0),
        0 => places.find(registers, value.members as usize),
        _ => places.previous_register().and_then(after),
    };
    if !first.is_some_and(|first| places.register(value.ty, &registers[first..])) {
        places.skip(&SINGLES);
        places.stack(value.ty, value.ty.size() / 8, value.ty.size() / 8);
    }
}

fn place_words(value: &Argument, places: &mut Assigner) {
    let (align, words) = match value.abi.byval {
        Some(size) => (value.abi.align, size.div_ceil(4)),
        // A front end passes a structure as an array of words.
        None if value.is_array => (value.align, value.ty.size().div_ceil(32) * value.members),
        None => (value.align, 1),
    };
    let align = align.bytes().clamp(4, 8) as u32;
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

impl CallingConvention for Aapcs {
    fn argument(&self, argument: &Argument, places: &mut Assigner) {
        match self.float_registers(argument, places) {
            Some(registers) => place_float(argument, registers, places),
            None => place_words(argument, places),
        }
    }

    fn result(&self, result: &Argument, places: &mut Assigner) {
        self.argument(result, places);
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
