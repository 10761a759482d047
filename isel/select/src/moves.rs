//! The `Copy`, `Spill` and `Reload` rules, for a register allocator of one's own.

use crate::instruction::Instruction;
use crate::subtarget::Subtarget;
use patsel_code::{ClassId, Code, Operand, OperandInfo, PhysReg, SlotRule};

impl Subtarget {
    /// The instructions that copy one register to another. `None` if no `Copy` rule has both in its classes.
    pub fn copy<T: Instruction>(&self, to: PhysReg, from: PhysReg) -> Option<Vec<T>> {
        let mut rules = self.target.tables.copies.iter().filter(|rule| (rule.applies)(self.features));
        let rule = rules.find(|rule| self.is_in(to, rule.to) && self.is_in(from, rule.from))?;
        let mut code = Code::default();
        (rule.emit)(&mut code, self.features, to.into(), from.into());
        typed(&code)
    }

    /// The instructions that store `register` at `base + offset`.
    ///
    /// `None` if there is no `Spill` rule for it, or if the offset does not fit in its `BaseOffset`.
    pub fn spill<T: Instruction>(&self, register: PhysReg, base: PhysReg, offset: i32) -> Option<Vec<T>> {
        self.access(self.target.tables.spills, register, base, offset)
    }

    /// As [`Subtarget::spill`], to load it by a `Reload` rule.
    pub fn reload<T: Instruction>(&self, register: PhysReg, base: PhysReg, offset: i32) -> Option<Vec<T>> {
        self.access(self.target.tables.reloads, register, base, offset)
    }

    fn access<T: Instruction>(
        &self,
        rules: &[SlotRule],
        register: PhysReg,
        base: PhysReg,
        offset: i32,
    ) -> Option<Vec<T>> {
        let rule =
            rules.iter().find(|rule| (rule.applies)(self.features) && self.is_in(register, rule.class))?;
        let (mut code, slot) = (Code::default(), Operand::Slot(Default::default(), 0));
        (rule.emit)(&mut code, self.features, register.into(), slot);
        for inst in code.insts.clone() {
            let (info, operands) = (self.target.tables.info(inst.opcode), code.operands_mut(inst));
            let Some(place) = operands.iter().position(|operand| *operand == slot) else { continue };
            let added = usize::from(info.address.filter(|address| usize::from(address.0) == place)?.1);
            let (Operand::Imm(own), OperandInfo::Imm(kind)) = (operands[added], info.operands[added]) else {
                return None;
            };
            let sum = Some(own + i64::from(offset)).filter(|&sum| (kind.fits)(sum, self.features))?;
            (operands[place], operands[added]) = (Operand::read(base), Operand::Imm(sum));
        }
        typed(&code)
    }

    fn is_in(&self, register: PhysReg, class: ClassId) -> bool {
        self.target.tables.class(class).registers.contains(&register)
    }
}

fn typed<T: Instruction>(code: &Code) -> Option<Vec<T>> {
    code.insts.iter().map(|&inst| T::from_operands(inst.opcode, code.operands(inst))).collect()
}
