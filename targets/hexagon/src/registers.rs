//! The registers that instructions read and write, as sets of units.

use patsel::machine::{Code, Inst, Operand, PhysReg, Reg};

use crate::rules::TABLES;

/// A bit for each register that has no halves.
pub type Units = u128;

pub fn units(register: PhysReg) -> Units {
    TABLES.register(register).units.iter().map(|unit| 1 << unit).sum()
}

pub fn units_of(registers: &[PhysReg]) -> Units {
    registers.iter().fold(0, |all, &register| all | units(register))
}

pub fn read_by(operands: &[Operand]) -> Units {
    operands.iter().fold(0, |all, operand| all | named(operand.used()))
}

pub fn written_by(operands: &[Operand]) -> Units {
    operands.iter().fold(0, |all, operand| all | named(operand.defined()))
}

pub fn named(register: Option<Reg>) -> Units {
    register.and_then(Reg::as_physical).map_or(0, units)
}

/// The operands of the instruction itself, without the arguments and results of a call or return.
pub fn own_operands(code: &Code, inst: Inst) -> &[Operand] {
    &code.operands(inst)[..TABLES.info(inst.opcode).operands.len()]
}

/// The places of the set bits, lowest first.
pub fn members(mut set: u128) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros() as usize)?;
        set &= set - 1;
        Some(lowest)
    })
}
