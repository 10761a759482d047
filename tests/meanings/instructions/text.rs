//! An instruction's text, from its record. The compiled printer would not see a record that a test has altered.

use crate::samples::Samples;
use patsel_meaning::{I256, Input};
use patsel_patterns::model::{AsmPiece, Immediate, Instruction, ParameterId};
use patsel_simulator::{Bits, Isa};

/// `operand` gives the text of the operand in a place.
pub fn spell(instruction: &Instruction, mut operand: impl FnMut(usize) -> String) -> String {
    let piece = |piece: &AsmPiece| match piece {
        AsmPiece::Text(text) => text.clone(),
        AsmPiece::Operand(place) => operand(*place),
    };
    instruction.asm.iter().map(piece).collect()
}

pub fn spell_immediate(isa: &Isa, immediate: &Immediate, value: i64) -> String {
    let input = |input| match input {
        Input::Value(_) => {
            Some(Bits::new(i128::from(value).cast_unsigned(), immediate.width).number().into())
        }
        Input::Width(_) => Some(immediate.width.into()),
        Input::Parameter(id) => {
            Some(isa.model.subtargets.parameters[ParameterId(id)].values[isa.mode].into())
        }
        _ => Some(I256::ONE),
    };
    match (immediate.names.get(value as usize), &immediate.printed) {
        (Some(name), _) => name.clone(),
        (None, Some(printed)) => printed.evaluate(input).expect("a valid number is printed").to_string(),
        (None, None) if immediate.is_hex && value < 0 => format!("-{:#x}", value.unsigned_abs()),
        (None, None) if immediate.is_hex => format!("{value:#x}"),
        (None, None) => value.to_string(),
    }
}

/// Numbers that `immediate` takes, without end.
pub fn valid_numbers(isa: &Isa, immediate: &Immediate, samples: &mut Samples) -> impl Iterator<Item = i64> {
    let width = immediate.width;
    std::iter::repeat_with(move || {
        let mut draws = (0..100_000).map(|_| {
            let bits = Bits::new(samples.integer(width), width);
            if immediate.is_signed { bits.signed(width) as i64 } else { bits.number() as i64 }
        });
        let valid = draws.find(|&value| isa.fits(immediate, value));
        valid.unwrap_or_else(|| panic!("no sample is a valid {}", immediate.name))
    })
}
