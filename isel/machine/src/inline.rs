//! Inline assembly, once its operands have their registers.

use crate::PhysReg;

/// What an [`Opcode::ASSEMBLY`](crate::Opcode::ASSEMBLY) stands for.
#[derive(Clone, Debug, Default)]
pub struct InlineBlock {
    /// With its operands in place.
    pub text: String,
    /// The most bytes that any assembler makes of it.
    pub size: u32,
    /// The registers of its operands.
    pub operands: Vec<PhysReg>,
    /// All that it writes, outputs included.
    pub written: Vec<PhysReg>,
    /// Where the source has it.
    pub position: u32,
    /// Its code, which must be here before the function is encoded.
    pub bytes: Vec<u8>,
}
