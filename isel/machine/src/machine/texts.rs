//! Mnemonics and register names, padded so that printing one is a copy of a fixed size.

use crate::lists::Lists;
use crate::{Opcode, PhysReg, Piece, Tables};

const PADDED: usize = 16;

#[derive(Clone, Copy)]
pub(crate) struct Text {
    padded: [u8; PADDED],
    whole: &'static str,
}

pub(crate) struct Texts {
    registers: Vec<Text>,
    instructions: Lists<Text>,
}

impl Text {
    fn new(whole: &'static str) -> Text {
        Text { padded: std::array::from_fn(|place| whole.as_bytes().get(place).copied().unwrap_or(0)), whole }
    }

    #[inline]
    pub fn write(&self, out: &mut Vec<u8>) {
        if self.whole.len() > PADDED {
            return out.extend_from_slice(self.whole.as_bytes());
        }
        let end = out.len() + self.whole.len();
        out.extend_from_slice(&self.padded);
        out.truncate(end);
    }
}

impl Texts {
    pub fn new(tables: &Tables) -> Texts {
        let mut pieces = Vec::new();
        for (opcode, info) in (0..).zip(tables.instructions) {
            for piece in info.assembly {
                if let Piece::Text(text) = piece {
                    pieces.push((opcode, Text::new(text)));
                }
            }
        }
        let registers = tables.registers.iter().map(|register| Text::new(register.name)).collect();
        Texts { registers, instructions: Lists::of(&pieces, tables.instructions.len()) }
    }

    #[inline]
    pub fn of_register(&self, register: PhysReg) -> &Text {
        &self.registers[register.index()]
    }

    /// The literal pieces of a target instruction's assembly.
    #[inline]
    pub fn of_instruction(&self, opcode: Opcode) -> &[Text] {
        &self.instructions[opcode.index()]
    }
}
