//! Copies, spills and reloads from the target's rules.

use super::Class;
use crate::{ClassId, Code, CopyRule, Function, Machine, Opcode, Operand, PhysReg, Reg, Sharing, Slot};

impl Function {
    /// A slot for a value of `class`.
    pub(crate) fn new_spill_slot(&mut self, machine: &Machine, class: ClassId) -> Slot {
        let class = machine.spill_class(class);
        self.new_slot(class.size.into(), class.align)
    }
}

impl Machine {
    /// Emits a copy of all that `from` can hold. Answers `false` if no rule gives one.
    pub fn emit_copy(&self, to: PhysReg, from: PhysReg, out: &mut Code) -> bool {
        self.emit_copy_of(self.widest_class(from), to, from, out)
    }

    /// Emits a copy of a value of `class`.
    pub(crate) fn emit_copy_of(
        &self,
        class: Option<ClassId>,
        to: PhysReg,
        from: PhysReg,
        out: &mut Code,
    ) -> bool {
        if to == from {
            return true;
        }
        let size = class.map_or(0, |class| self.class(class).size);
        let takes = |rule: &&CopyRule| self.contains(rule.to, to) && self.contains(rule.from, from);
        // Registers may be in classes of several sizes, and a narrower class's copy would lose bits.
        let misfit = |rule: &&CopyRule| self.class(rule.from).size.wrapping_sub(size);
        if let Some(rule) = self.copies.iter().copied().filter(takes).min_by_key(misfit) {
            (rule.emit)(out, self.features, to.into(), from.into());
            return true;
        }
        let (Some(to), Some(from)) = (self.tables.register(to).halves, self.tables.register(from).halves)
        else {
            return false;
        };
        let sides = if self.overlap(to[0], from[1]) { [1, 0] } else { [0, 1] };
        sides.into_iter().all(|side| self.emit_copy(to[side], from[side], out))
    }

    /// The class of a register that has the largest spill slot. Each of its members has room for all the lanes.
    #[inline]
    pub(crate) fn widest_class(&self, register: PhysReg) -> Option<ClassId> {
        self.widest[register.index()]
    }

    pub(super) fn find_widest_class(&self, register: PhysReg) -> Option<ClassId> {
        let classes = self.class_ids().filter(|&class| self.contains(class, register));
        let is_one_bank = |class| self.sharing(class) != Sharing::Either;
        classes.max_by_key(|&class| (is_one_bank(class), self.reaches_memory(class), self.class(class).size))
    }

    /// Whether a class is spilled and reloaded without the help of another register.
    pub(crate) fn reaches_memory(&self, class: ClassId) -> bool {
        self.class(class).spill.is_some() && self.class(class).reload.is_some()
            || self.tables.class(class).half.is_some_and(|half| self.reaches_memory(half))
    }

    /// The class in which values of `class` go to memory and back: itself, if it can.
    pub(crate) fn memory_class(&self, class: ClassId) -> Option<ClassId> {
        let copies = |to, from| {
            self.copies.iter().any(|rule| self.is_within(to, rule.to) && self.is_within(from, rule.from))
        };
        if self.reaches_memory(class) {
            return Some(class);
        }
        self.class_ids().find(|&other| {
            !self.class(other).order.is_empty()
                && self.reaches_memory(other)
                && (self.sharing(class) != Sharing::PerLane || self.sharing(other) == Sharing::PerLane)
                && copies(other, class)
                && copies(class, other)
        })
    }

    /// The class that gives the spill slots of `class` their size and alignment.
    #[inline]
    pub(crate) fn spill_class(&self, class: ClassId) -> &Class {
        self.class(self.class(class).spilled_as)
    }

    /// Emits a store or a load of a register whose class reaches memory.
    pub(crate) fn emit_access(
        &self,
        is_store: bool,
        class: ClassId,
        register: PhysReg,
        (slot, offset): (Slot, i32),
        out: &mut Code,
    ) {
        if let Some(rule) = if is_store { self.class(class).spill } else { self.class(class).reload } {
            return (rule.emit)(out, self.features, register.into(), Operand::Slot(slot, offset));
        }
        let half = self.tables.class(class).half.expect("the class reaches memory");
        for (side, part) in (0..).zip(self.tables.register(register).halves.into_iter().flatten()) {
            self.emit_access(is_store, half, part, (slot, offset + side * self.class(half).size as i32), out);
        }
    }

    /// Emits a store of a virtual register, by way of `class`, which reaches memory.
    pub(crate) fn emit_virtual_spill(
        &self,
        function: &mut Function,
        class: ClassId,
        value: Reg,
        at: (Slot, i32),
    ) {
        if let Some(rule) = self.class(class).spill {
            return (rule.emit)(&mut function.code, self.features, value, Operand::Slot(at.0, at.1));
        }
        let half = self.tables.class(class).half.expect("the class reaches memory");
        for (side, opcode) in (0..).zip([Opcode::LOW_HALF, Opcode::HIGH_HALF]) {
            let part = function.new_reg(half);
            function.code.push(opcode, &[Operand::Def(part), Operand::Use(value)]);
            self.emit_virtual_spill(function, half, part, (at.0, at.1 + side * self.class(half).size as i32));
        }
    }

    /// Emits a load into a new virtual register of `class`, which reaches memory.
    pub(crate) fn emit_virtual_reload(
        &self,
        function: &mut Function,
        class: ClassId,
        at: (Slot, i32),
    ) -> Reg {
        let value = function.new_reg(class);
        if let Some(rule) = self.class(class).reload {
            (rule.emit)(&mut function.code, self.features, value, Operand::Slot(at.0, at.1));
            return value;
        }
        let half = self.tables.class(class).half.expect("the class reaches memory");
        let [low, high] = [0, self.class(half).size as i32]
            .map(|offset| Operand::Use(self.emit_virtual_reload(function, half, (at.0, at.1 + offset))));
        function.code.push(Opcode::PAIR, &[Operand::Def(value), low, high]);
        value
    }
}
