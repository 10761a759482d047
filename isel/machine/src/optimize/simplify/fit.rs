//! Gives each operand a class that its place takes.

use super::{Origin, Simplifier};
use crate::optimize::Effect;
use crate::optimize::effects::Evidence;
use crate::{ClassId, Inst, InstInfo, Opcode, Operand, OperandInfo, Reg, Slot};

impl Simplifier<'_> {
    /// Puts aliases in place, notes the block of the results, and gives each operand a class that its place takes.
    #[inline]
    pub(super) fn fit_operands(&mut self, inst: Inst, info: &InstInfo) -> Evidence {
        let (machine, mut evidence) = (self.machine, Evidence::default());
        for (place, index) in inst.operand_range().enumerate() {
            let (operand, wanted) = (&mut self.function.code.operands[index], info.operands.get(place));
            let fits = |reg: Reg, class| machine.is_within(self.function.classes[reg.index()], class);
            // Most operands fit as they are.
            if let Operand::Use(reg) = operand
                && reg.is_virtual()
            {
                *reg = self.buffers.values[reg.index()].alias;
                let is_constant = matches!(self.buffers.values[reg.index()].origin, Origin::Constant(_));
                if let Some(&(OperandInfo::Use(class) | OperandInfo::TiedUse(class, _))) = wanted
                    && !is_constant
                    && fits(*reg, class)
                {
                    continue;
                }
            } else if let Operand::Def(reg) = *operand
                && reg.is_virtual()
            {
                self.buffers.values[reg.index()].block = self.block as u32;
                if matches!(wanted, Some(&OperandInfo::Def(class)) if fits(reg, class)) {
                    evidence.note(machine.tables, Operand::Def(reg));
                    continue;
                }
            } else if let Operand::Imm(_) | Operand::Block(_) = operand {
                continue;
            } else if let Operand::FixedUse(reg, _) = operand
                && reg.is_virtual()
            {
                *reg = self.buffers.values[reg.index()].alias;
                evidence.note(machine.tables, *operand);
                continue;
            } else if let (Operand::Use(reg), Some(&OperandInfo::Use(class))) = (*operand, wanted)
                && reg.as_physical().is_some_and(|register| machine.contains(class, register))
            {
                evidence.note(machine.tables, Operand::Use(reg));
                continue;
            }
            evidence = self.fit_operand(index, info, place, evidence);
        }
        evidence
    }

    #[inline(never)]
    fn fit_operand(
        &mut self,
        index: usize,
        info: &InstInfo,
        place: usize,
        mut evidence: Evidence,
    ) -> Evidence {
        use OperandInfo::{Def, EarlyDef, TiedUse, Use};
        let operand = self.function.code.operands[index];
        // The operand is changed in place: one that is built in parts and then copied whole stalls the processor.
        let fitted = match (operand, info.operands.get(place)) {
            (Operand::FixedDef(reg, _), _) if reg.is_virtual() => {
                self.buffers.values[reg.index()].block = self.block as u32;
                None
            }
            (Operand::Use(reg), Some(&Use(class))) => Some(self.fit(reg, class, false)),
            (Operand::Use(reg), Some(&TiedUse(class, _))) => Some(self.fit(reg, class, true)),
            (Operand::Def(reg), Some(&(Def(class) | EarlyDef(class)))) if reg.is_virtual() => {
                Some(self.fit_result(reg, class))
            }
            (Operand::Slot(..), Some(&(Use(class) | TiedUse(class, _))))
                if info.address.is_none_or(|(base, _)| usize::from(base) != place) =>
            {
                self.function.code.operands[index] = Operand::Use(self.address_of(operand, class));
                None
            }
            _ => None,
        };
        let operand = &mut self.function.code.operands[index];
        if let (Some(fitted), Operand::Def(reg) | Operand::Use(reg)) = (fitted, &mut *operand) {
            *reg = fitted;
        }
        evidence.note(self.machine.tables, *operand);
        evidence
    }

    /// A register of `class` that holds the address of a slot.
    #[inline(never)]
    fn address_of(&mut self, slot: Operand, class: ClassId) -> Reg {
        let address = self.new_reg(class);
        let inst = self.function.code.make(Opcode::SLOT_ADDRESS, &[Operand::Def(address), slot]);
        if matches!(slot, Operand::Slot(Slot::OUTGOING | Slot::DYNAMIC, _)) {
            self.keep(inst);
        } else {
            self.place_pure(inst, Effect::Pure, true);
        }
        self.buffers.values[address.index()].alias
    }

    /// A register of `class` that holds the value of `reg`.
    #[inline(never)]
    fn fit(&mut self, reg: Reg, class: ClassId, is_tied: bool) -> Reg {
        let machine = self.machine;
        let direct = if let Origin::Constant(constant) = self.origin(reg) { constant } else { reg };
        if !is_tied && direct.as_physical().is_some_and(|physical| machine.contains(class, physical)) {
            return direct;
        }
        if reg.is_virtual() {
            let held = self.function.classes[reg.index()];
            if machine.is_within(held, class) {
                return reg;
            }
            if machine.narrower(held, class).is_some() {
                self.function.classes[reg.index()] = class;
                return reg;
            }
        }
        let copy = self.new_reg(class);
        self.copy(copy, reg);
        copy
    }

    /// Narrows a result to the class that its instruction writes. Where it cannot, a copy must follow.
    #[inline(never)]
    fn fit_result(&mut self, reg: Reg, class: ClassId) -> Reg {
        let held = self.function.classes[reg.index()];
        if self.machine.is_within(held, class) {
            return reg;
        }
        if self.machine.narrower(held, class).is_some() {
            self.function.classes[reg.index()] = class;
            return reg;
        }
        let written = self.new_reg(class);
        self.buffers.copies.push((reg, written));
        written
    }
}
