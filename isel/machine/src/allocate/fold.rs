//! Finds where an instruction can work on a spill slot itself, in place of a reload before it or a spill after it.

use super::Input;
use super::lives::Lives;
use super::moves::{Move, Place};
use super::placement::{Placement, Site};
use super::points::Point;
use crate::{Inst, Operand, OperandInfo, PhysReg, Reg, Slot};
use patsel_code::{FoldedOperand, MemoryForm};
use smallvec::SmallVec;

/// An instruction's use of a slot, and the register that is then left alone.
#[derive(Clone, Copy)]
pub(super) struct Fold {
    pub form: &'static MemoryForm,
    pub register: PhysReg,
    /// What the register would have held last.
    pub value: Reg,
    pub place: Place,
    slot: Slot,
}

impl Fold {
    /// `moves` are the placement's, from `point` on.
    #[inline]
    pub fn find(
        input: Input,
        lives: &Lives,
        placement: &Placement,
        moves: &[(Site, Move)],
        (inst, point): (Inst, Point),
    ) -> Option<Fold> {
        moves.first().filter(|(site, _)| site.point <= point + 2)?;
        let Input { machine, function, .. } = input;
        let (info, operands) = (machine.tables.info(inst.opcode), function.code.operands(inst));
        let near = || moves.iter().take_while(|(site, _)| site.point <= point + 2);
        let at = |point: Point| near().filter(move |(site, _)| site.point == point).map(|(_, step)| step);
        let is_held = |value: Reg, point| {
            lives.is_live(value.index(), point) && placement.register(value, point).is_some()
        };
        info.memory_forms.iter().filter(|form| (form.applies)(machine.features)).find_map(|form| {
            let index = usize::from(form.output.or(form.input)?);
            let value = operands[index].reg().filter(|value| value.is_virtual())?;
            let register = placement.register(value, point + Point::from(form.output.is_some()))?;
            let (place, is_alone) = if form.output.is_some() {
                let place = at(point + 2).find(|step| step.from == Place::Register(register))?.to;
                let source = form.input.and_then(|tied| operands[usize::from(tied)].used());
                let is_there = |source| placement.fetch(input, lives, source, point - 1, place).from == place;
                let is_needed = is_held(value, point + 2) || at(point + 2).any(|step| step.from == place);
                (place, source.is_none_or(is_there) && !is_needed)
            } else {
                let reads = operands.iter().filter(|operand| operand.used() == Some(value)).count();
                let place = at(point).find(|step| step.to == Place::Register(register))?.from;
                (place, reads == 1 && !is_held(value, point + 1))
            };
            let (
                Place::Slot(slot, held),
                OperandInfo::Use(class) | OperandInfo::Def(class) | OperandInfo::EarlyDef(class),
            ) = (place, info.operands[index])
            else {
                return None;
            };
            // The form was proved for a slot that is laid out for the operand's class.
            let (own, wanted) = (machine.class(held), machine.class(class));
            let is_alike =
                machine.reaches_memory(held) && own.size == wanted.size && own.align >= wanted.align;
            let is_intact = at(point).all(|step| step.to != place);
            (is_alone && is_alike && is_intact).then_some(Fold { form, register, value, place, slot })
        })
    }

    /// The operands of the form, given the original's.
    pub fn operands(&self, original: &[Operand]) -> SmallVec<[Operand; 8]> {
        let operand = |operand: &FoldedOperand| match *operand {
            FoldedOperand::Same(place) => original[usize::from(place)],
            FoldedOperand::Slot => Operand::Slot(self.slot, 0),
            FoldedOperand::Default(default) => default,
        };
        self.form.operands.iter().map(operand).collect()
    }
}
