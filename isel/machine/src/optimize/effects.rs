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

/// What an instruction's operands say about its effect.
#[derive(Clone, Copy, Default)]
pub(super) struct Evidence {
    has_result: bool,
    writes_physical: bool,
    reads_what_changes: bool,
    names_constant: bool,
}

impl Evidence {
    #[inline(always)]
    pub fn note(&mut self, tables: &Tables, operand: Operand) {
        match operand {
            Operand::Def(reg) if reg.is_virtual() => self.has_result = true,
            Operand::Def(_) | Operand::FixedDef(..) => self.writes_physical = true,
            Operand::Use(reg) => {
                self.reads_what_changes |=
                    reg.as_physical().is_some_and(|reg| !tables.register(reg).is_constant)
            }
            Operand::FixedUse(..) | Operand::Slot(Slot::OUTGOING | Slot::DYNAMIC, _) => {
                self.reads_what_changes = true;
            }
            Operand::Symbol { symbol: Symbol::Constant(_), .. } => self.names_constant = true,
            _ => {}
        }
    }

    #[inline]
    pub fn effect(self, info: &InstInfo, inst: Inst) -> Effect {
        const PINNED: Traits = Traits::STORE
            .with(Traits::SIDE_EFFECTS)
            .with(Traits::CALL)
            .with(Traits::BRANCH)
            .with(Traits::RETURN)
            .with(Traits::BARRIER);
        let has_result = self.has_result || info.flags_written != 0;
        if info.is(PINNED) || inst.marks.volatile || self.writes_physical || !has_result {
            return Effect::Pinned;
        }
        let is_pure = info.flags_read | info.flags_written == 0
            && !self.reads_what_changes
            && (!info.is(Traits::LOAD) || self.names_constant)
            && info.implicit_uses.is_empty()
            && info.implicit_defs.is_empty()
            && inst.opcode != Opcode::PHI;
        if is_pure { Effect::Pure } else { Effect::Removable }
    }
}

pub(crate) fn effect(tables: &Tables, info: &InstInfo, inst: Inst, operands: &[Operand]) -> Effect {
    let mut evidence = Evidence::default();
    operands.iter().for_each(|&operand| evidence.note(tables, operand));
    evidence.effect(info, inst)
}
