//! Instructions and their operands, as the hardware tells them apart.

use std::ops::Range;
use std::sync::LazyLock;

use patsel::machine::{Inst, Operand, PhysReg, Reg};

use crate::rules::{TABLES, class, field};

pub const CHANNELS: usize = 4;

/// Every channel of every register, from `T0.X`. A *word* is a place in this list.
pub fn channels() -> &'static [PhysReg] {
    TABLES.class(class::Word).registers
}

/// The words of the constant buffer, from `KC0[0].X`.
pub fn constants() -> &'static [PhysReg] {
    &TABLES.class(class::Src).registers[channels().len()..]
}

/// The words that a register covers. Those of the constant buffer come after all others.
pub fn words(register: Option<Reg>) -> Range<usize> {
    static PLACES: LazyLock<Vec<usize>> = LazyLock::new(|| {
        let mut places = vec![0; TABLES.registers.len()];
        (0..).zip(TABLES.class(class::Src).registers).for_each(|(place, word)| places[word.index()] = place);
        places
    });
    let Some(register) = register.and_then(Reg::as_physical) else { return 0..0 };
    match TABLES.register(register).halves {
        Some([low, high]) => words(Some(low.into())).start..words(Some(high.into())).end,
        None => PLACES[register.index()]..PLACES[register.index()] + 1,
    }
}

pub fn overlap(first: &Range<usize>, second: &Range<usize>) -> bool {
    first.start < second.end && second.start < first.end
}

/// What runs an instruction, as `operands.pat` numbers them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    ControlFlow,
    Fetch,
    AnySlot,
    VectorSlot,
    TransSlot,
}

impl Unit {
    pub fn of(inst: Inst) -> Unit {
        const ALL: [Unit; 5] =
            [Unit::ControlFlow, Unit::Fetch, Unit::AnySlot, Unit::VectorSlot, Unit::TransSlot];
        ALL[field::Unit[inst.opcode.index()] as usize]
    }

    pub fn is_alu(self) -> bool {
        !matches!(self, Unit::ControlFlow | Unit::Fetch)
    }
}

/// An input of an ALU instruction.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    /// A word of a register.
    Register(usize),
    /// A word of the constant buffer.
    Constant(usize),
    /// One of the numbers that need no literal, by its name.
    Inline(&'static str),
    Literal(i32),
}

impl Source {
    pub fn of(operand: Operand) -> Source {
        match operand {
            Operand::Imm(0) => Source::Inline("0.0"),
            Operand::Imm(1) => Source::Inline("1"),
            Operand::Imm(number) => Source::Literal(number as i32),
            _ => {
                let word = words(operand.used()).start;
                word.checked_sub(channels().len()).map_or(Source::Register(word), Source::Constant)
            }
        }
    }
}
