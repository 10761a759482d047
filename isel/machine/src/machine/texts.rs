//! Assembly templates and register names, padded so that printing a piece is a copy of a fixed size.

use crate::lists::Lists;
use crate::{ImmFormat, InstInfo, Opcode, OperandInfo, PhysReg, Piece, Tables};

const PADDED: usize = 16;

#[derive(Clone, Copy, Default)]
pub(crate) struct Text {
    padded: [u8; PADDED],
    whole: &'static str,
}

/// Literal text of an instruction's assembly, and what follows it.
#[derive(Clone, Copy)]
pub(crate) struct Phrase {
    pub text: Text,
    pub then: Gap,
}

#[derive(Clone, Copy)]
pub(crate) enum Gap {
    None,
    /// The operand in this place, which is mostly a register.
    Operand(u8),
    /// The same where it is mostly a number.
    Immediate(u8, &'static ImmFormat),
    /// A part of a register, or an address.
    Piece(&'static Piece),
}

pub(crate) struct Texts {
    registers: Vec<Text>,
    instructions: Lists<Phrase>,
}

impl Text {
    fn new(whole: &'static str) -> Text {
        Text { padded: std::array::from_fn(|place| whole.as_bytes().get(place).copied().unwrap_or(0)), whole }
    }

    #[inline(always)]
    pub fn write(&self, out: &mut Vec<u8>) {
        match self.whole.len() {
            length @ ..=PADDED => {
                let end = out.len() + length;
                out.extend_from_slice(&self.padded);
                out.truncate(end);
            }
            _ => out.extend_from_slice(self.whole.as_bytes()),
        }
    }
}

impl Gap {
    fn new(info: &'static InstInfo, piece: Option<&'static Piece>) -> Gap {
        match piece {
            Some(&Piece::Operand(place)) => match info.operands.get(usize::from(place)) {
                Some(OperandInfo::Imm(kind)) => Gap::Immediate(place, &kind.format),
                _ => Gap::Operand(place),
            },
            Some(Piece::Text(_)) | None => Gap::None,
            Some(piece) => Gap::Piece(piece),
        }
    }
}

impl Texts {
    pub fn new(tables: &Tables) -> Texts {
        let mut instructions = Lists::default();
        instructions.start(tables.instructions.len());
        for info in tables.instructions {
            let mut pieces = info.assembly.iter().peekable();
            while let Some(piece) = pieces.next() {
                let (text, next) = match piece {
                    Piece::Text(text) => (*text, pieces.next_if(|next| !matches!(next, Piece::Text(_)))),
                    operand => ("", Some(operand)),
                };
                instructions.push(Phrase { text: Text::new(text), then: Gap::new(info, next) });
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

    /// The assembly of an instruction of the target.
    #[inline]
    pub fn of_instruction(&self, opcode: Opcode) -> &[Phrase] {
        &self.instructions[opcode.index()]
    }
}
