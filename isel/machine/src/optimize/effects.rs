//! How freely an instruction may be treated.

use crate::{Inst, InstInfo, Opcode, Operand, Slot, Symbol, Tables, Traits};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Effect {
    /// Its results depend on its operands alone, so it may be moved, shared or repeated.
    Pure,
    /// It may be removed if nothing reads its results or its flags.
    Removable,
    Pinned,
}

#[inline]
pub(crate) fn effect(tables: &Tables, info: &InstInfo, inst: Inst, operands: &[Operand]) -> Effect {
    const PINNED: Traits = Traits::STORE
        .with(Traits::SIDE_EFFECTS)
        .with(Traits::CALL)
        .with(Traits::BRANCH)
        .with(Traits::RETURN)
        .with(Traits::BARRIER);
    if info.is(PINNED) || inst.marks.volatile {
        return Effect::Pinned;
    }
    let mut is_pure = info.flags_read | info.flags_written == 0
        && info.implicit_uses.is_empty()
        && info.implicit_defs.is_empty()
        && inst.opcode != Opcode::PHI;
    let mut reads_memory = info.is(Traits::LOAD);
    let mut has_result = info.flags_written != 0;
    for operand in operands {
        match *operand {
            Operand::Def(reg) if reg.is_virtual() => has_result = true,
            Operand::Def(_) => return Effect::Pinned,
            Operand::Use(reg) => {
                is_pure &= reg.as_physical().is_none_or(|reg| tables.register(reg).is_constant)
            }
            Operand::FixedUse(..)
            | Operand::FixedDef(..)
            | Operand::Slot(Slot::OUTGOING | Slot::DYNAMIC, _) => {
                is_pure = false;
            }
            Operand::Symbol { symbol: Symbol::Constant(_), .. } => reads_memory = false,
            _ => {}
        }
    }
    match (has_result, is_pure && !reads_memory) {
        (false, _) => Effect::Pinned,
        (true, true) => Effect::Pure,
        (true, false) => Effect::Removable,
    }
}
