//! Assembly templates and register names, padded so that printing a piece is a copy of a fixed size.

use crate::lists::Lists;
use crate::{Opcode, PhysReg, Piece, Tables};

const PADDED: usize = 16;

#[derive(Clone, Copy, Default)]
pub(crate) struct Text {
    padded: [u8; PADDED],
    whole: &'static str,
}

pub(crate) struct Texts {
    registers: Vec<Text>,
    instructions: Lists<(Text, Option<&'static Piece>)>,
}

/// Appends the first `length` bytes of `padded`.
#[inline]
pub(crate) fn write_padded<const N: usize>(padded: &[u8; N], length: usize, out: &mut Vec<u8>) {
    let end = out.len() + length;
    out.extend_from_slice(padded);
    out.truncate(end);
}

impl Text {
    fn new(whole: &'static str) -> Text {
        Text { padded: std::array::from_fn(|place| whole.as_bytes().get(place).copied().unwrap_or(0)), whole }
    }

    #[inline(always)]
    pub fn write(&self, out: &mut Vec<u8>) {
        match self.whole.len() {
            length @ ..=PADDED => write_padded(&self.padded, length, out),
            _ => out.extend_from_slice(self.whole.as_bytes()),
        }
    }
}

impl Texts {
    pub fn new(tables: &Tables) -> Texts {
        let mut instructions = Lists::default();
        instructions.clear();
        for info in tables.instructions {
            let mut pieces = info.assembly.iter().peekable();
            while let Some(piece) = pieces.next() {
                instructions.push(match piece {
                    Piece::Text(text) => {
                        (Text::new(text), pieces.next_if(|next| !matches!(next, Piece::Text(_))))
                    }
                    operand => (Text::default(), Some(operand)),
                });
            }
            instructions.close();
        }
        Texts {
            registers: tables.registers.iter().map(|register| Text::new(register.name)).collect(),
            instructions,
        }
    }

    #[inline]
    pub fn of_register(&self, register: PhysReg) -> &Text {
        &self.registers[register.index()]
    }

    /// The literal pieces of a target instruction's assembly, each with the operand that follows it.
    #[inline]
    pub fn of_instruction(&self, opcode: Opcode) -> &[(Text, Option<&'static Piece>)] {
        &self.instructions[opcode.index()]
    }
}
