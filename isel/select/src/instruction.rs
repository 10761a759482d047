//! What a typed instruction is made of.

use patsel_code::{ClassId, Opcode, Operand, PhysReg, Reg, Slot};

/// A type of instruction that selection can give. The macro implements it for the `Inst` that it makes.
pub trait Instruction: Sized {
    /// The instruction with these operands: its `outs`, its `ins`, and then any fixed ones. `None` if there is none such.
    ///
    /// Besides the target's opcodes there are the engine's, such as [`Opcode::COPY`].
    fn from_operands(opcode: Opcode, operands: &[Operand]) -> Option<Self>;
}

/// The base of an address, in a place that the instruction's `BaseOffset` names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Base {
    /// A register.
    Reg(Reg),
    /// The address of a frame slot, plus so many bytes.
    Slot(Slot, i32),
}

impl Base {
    #[doc(hidden)]
    #[inline]
    pub fn of(operand: Operand) -> Option<Base> {
        match operand {
            Operand::Use(reg) => Some(Base::Reg(reg)),
            Operand::Slot(slot, offset) => Some(Base::Slot(slot, offset)),
            _ => None,
        }
    }
}

impl From<Base> for Operand {
    #[inline]
    fn from(base: Base) -> Operand {
        match base {
            Base::Reg(reg) => Operand::Use(reg),
            Base::Slot(slot, offset) => Operand::Slot(slot, offset),
        }
    }
}

/// What an instruction does with a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Reads it.
    Use,
    /// Writes it, after reading all that it reads.
    Def,
    /// Writes it, perhaps before reading the others.
    EarlyDef,
}

/// Which registers an operand may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Constraint {
    /// Any member of the class.
    Class(ClassId),
    /// This one: the calling convention says so, or the class has no other.
    Fixed(PhysReg),
    /// For a definition: the same as the use that is visited in this place, counted from 0.
    Tied(usize),
    /// Any that can hold the value: the instruction is one of the engine's, such as a copy.
    Any,
}

/// Visits the registers among the operands that a calling convention added.
pub fn visit_fixed(operands: &mut [Operand], mut visit: impl FnMut(&mut Reg, Access, Constraint)) {
    for operand in operands {
        match operand {
            Operand::FixedUse(reg, fixed) => visit(reg, Access::Use, Constraint::Fixed(*fixed)),
            Operand::FixedDef(reg, fixed) => visit(reg, Access::Def, Constraint::Fixed(*fixed)),
            _ => {}
        }
    }
}
