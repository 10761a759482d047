//! Inline assembly, once its operands have their registers.

use crate::{Function, Inst, Opcode, Operand, PhysReg, Tables};

/// What an [`Opcode::ASSEMBLY`] stands for.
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

impl Function {
    /// The place in [`Function::assemblies`] of an instruction that is inline assembly.
    #[inline]
    pub(crate) fn assembly_number(&self, inst: Inst) -> Option<usize> {
        if inst.opcode != Opcode::ASSEMBLY {
            return None;
        }
        match self.code.operands(inst).last() {
            Some(&Operand::Imm(number)) => Some(number as usize),
            _ => None,
        }
    }

    /// The most bytes that one of its instructions assembles to.
    #[inline]
    pub fn size_of(&self, tables: &Tables, inst: Inst) -> u32 {
        match self.assembly_number(inst) {
            Some(number) => self.assemblies[number].size,
            None => tables.info(inst.opcode).size.into(),
        }
    }
}
