//! Tells the allocator of the operands that are always the same register. Until now they were like any other, so
//! that their instructions could be shared and moved.

use crate::machine::Units;
use crate::{Error, Function, Machine, Operand};

/// A value can be put in none of the registers that are `reserved`.
pub(crate) fn fix_operands(
    machine: &Machine,
    function: &mut Function,
    reserved: &Units,
) -> Result<(), Error> {
    if !machine.has_fixed_operands {
        return Ok(());
    }
    let counter = function.counter(machine);
    for place in 0..function.code.insts.len() {
        let inst = function.code.insts[place];
        let info = machine.tables.info(inst.opcode);
        for &(place, register) in info.fixed.iter().filter(|fixed| Some(fixed.1) != counter) {
            if reserved.overlaps(machine.footprint(register)) {
                let name = machine.tables.register(register).name;
                return Err(Error(format!("`{}` needs {name}, which is reserved", info.name)));
            }
            let operand = &mut function.code.operands_mut(inst)[usize::from(place)];
            match *operand {
                Operand::Def(reg) => *operand = Operand::FixedDef(reg, register),
                Operand::Use(reg) => *operand = Operand::FixedUse(reg, register),
                _ => {}
            }
        }
    }
    Ok(())
}
