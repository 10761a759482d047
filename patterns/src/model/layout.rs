//! What a target says of its final code.

use super::{Condition, InstructionId};

/// A record of class `Peephole`: `instruction` does the work of `last`, and of `first` if that gives it an input.
#[derive(Debug)]
pub struct Peephole {
    pub first: Option<InstructionId>,
    pub last: InstructionId,
    pub instruction: InstructionId,
    /// For each operand of `instruction` but its flags.
    pub sources: Vec<PeepholeOperand>,
    pub condition: Condition,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PeepholeOperand {
    OfFirst(usize),
    OfLast(usize),
}

/// What an instruction asks of its place in the code.
#[derive(Clone, Copy, Debug)]
pub enum Placement {
    Aligned { bytes: u8, padding: InstructionId },
    BeforeTable { operand: usize, entry_size: u8, scale: u8 },
}
