//! How freely an instruction may be treated.

use crate::{Inst, InstInfo, Opcode, Operand, Slot, Symbol, Tables, Traits};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Effect {
    /// Its results depend on its operands alone, so it may be moved, shared or repeated. If it writes flags, it goes
    /// nowhere that they are live.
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
        if info.flags_written == 0 && self.is_computation(info, inst) {
            Effect::Pure
        } else {
            Effect::Removable
        }
    }

    /// Whether one that is not pinned would be pure, but for any flags that it writes.
    #[inline]
    pub fn is_computation(self, info: &InstInfo, inst: Inst) -> bool {
        info.flags_read == 0
            && self.has_result
            && !self.reads_what_changes
            && (!info.is(Traits::LOAD) || self.names_constant)
            && info.implicit_uses.is_empty()
            && info.implicit_defs.is_empty()
            && inst.opcode != Opcode::PHI
    }
}

pub(crate) fn effect(tables: &Tables, info: &InstInfo, inst: Inst, operands: &[Operand]) -> Effect {
    let mut evidence = Evidence::default();
    operands.iter().for_each(|&operand| evidence.note(tables, operand));
    evidence.effect(info, inst)
}

/// Whether `flags` may be read by the instructions that follow in a block, before they are written again.
pub(crate) fn are_read<'a>(
    tables: &Tables,
    mut flags: u32,
    following: impl Iterator<Item = &'a Inst>,
) -> bool {
    /// Looking only so far keeps the passes linear.
    const REACH: usize = 64;
    for (distance, inst) in following.enumerate() {
        let info = tables.info(inst.opcode);
        if flags == 0 || info.flags_read & flags != 0 || distance == REACH {
            return flags != 0;
        }
        flags &= if info.is(Traits::CALL) { 0 } else { !info.flags_written };
    }
    false
}
