//! The names that the code for a target uses, beyond those of any rule set.

pub use crate::instruction::visit_fixed;
pub use crate::{
    Access, Base, Buffer, Constraint, DeclaredOp, Emitter, Feature, Home, Host, Instruction, Mode, Patterns,
    Processor, Selector, Subtarget, TargetInfo, UpperBits,
};
pub use patsel_code::{
    Bank, Banks, Block, ClassId, ClassInfo, Code, CopyRule, FoldedOperand, Fusion, ImmFormat, ImmInfo,
    InstInfo, MemoryForm, Opcode, Operand, OperandInfo, Peephole, PhysReg, Piece, Placement, Reg,
    RegisterInfo, Sharing, Sink, Slot, SlotRule, Spelling, Tables, Traits,
};
pub use patsel_code::{FixupKind, Origin, Referent, forms};

/// The low `width` bits of `bits`, read as signed.
#[inline]
pub fn sign_extended(bits: i64, width: i64) -> i64 {
    let above = 64 - width.clamp(1, 64);
    bits << above >> above
}

/// The symbol `operand` under another relocation.
pub fn relocated(operand: Operand, relocation: u8) -> Operand {
    match operand {
        Operand::Symbol { symbol, offset, .. } => Operand::Symbol { symbol, offset, relocation },
        _ => operand,
    }
}

/// A half of the allocated register that `whole` reads.
pub fn physical_half(tables: &Tables, whole: Operand, is_high: bool) -> Operand {
    let halves = whole.used().and_then(Reg::as_physical).and_then(|whole| tables.register(whole).halves);
    Operand::read(halves.expect("the members of a class with `Halves` have halves")[usize::from(is_high)])
}
