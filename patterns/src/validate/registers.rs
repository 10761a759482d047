//! Registers and classes that machine code cannot hold.

use patsel_tablegen::Diagnostic;

use super::{Verdict, error};
use crate::model::{Id, Machine, Program, RegisterClass, RegisterId, Table, Target};

/// The allocator keeps a register's units in at most two words of this many.
const UNITS_PER_WORD: usize = 64;

pub(super) fn check(program: &Program) -> Vec<Diagnostic> {
    let machine = &program.machine;
    let classes = machine.classes.values().iter().map(|class| halves(class, machine));
    let limits = program.target.iter().map(|target| limits(target, machine).and_then(|()| units(machine)));
    limits.chain(classes).filter_map(Result::err).collect()
}

/// The machine code's numbers are narrow.
fn limits(target: &Target, machine: &Machine) -> Verdict {
    let units = machine.registers.values().iter().filter(|register| register.halves.is_none()).count();
    let operands = machine.instructions.values().iter().map(|instruction| instruction.operands.len()).max();
    let limits = [
        (units, 512, "registers without halves"),
        (machine.registers.len(), 4096, "registers"),
        (machine.classes.len(), 255, "register classes"),
        (machine.flags.len(), 32, "classes of flags"),
        (machine.relocations.len(), 255, "relocations"),
        (machine.instructions.len(), 65_000, "instructions"),
        (operands.unwrap_or(0), 255, "operands of one instruction"),
    ];
    limits.into_iter().find(|(count, limit, _)| count > limit).map_or(Ok(()), |(count, limit, what)| {
        Err(error(target.span, format!("the target has {count} {what}, and the limit is {limit}"), ""))
    })
}

/// A unit is a register without halves. They are numbered in the order of their records.
fn units(machine: &Machine) -> Verdict {
    let (mut units, mut next) = (Table::<RegisterId, Vec<usize>>::default(), 0..);
    for register in machine.registers.values() {
        let mut own: Vec<usize> = match register.halves {
            Some(halves) => halves.iter().flat_map(|&half| units[half].clone()).collect(),
            None => next.next().into_iter().collect(),
        };
        own.sort_unstable();
        let name = &register.name;
        if own.windows(2).any(|pair| pair[0] == pair[1]) {
            return Err(error(register.span, format!("the halves of `{name}` overlap"), ""));
        }
        if own.chunk_by(|a, b| a / UNITS_PER_WORD == b / UNITS_PER_WORD).count() > 2 {
            let message =
                format!("the parts of `{name}` are declared too far apart for the register allocator");
            return Err(error(register.span, message, "").help(format!(
                "registers without halves are counted in runs of {UNITS_PER_WORD}; keep these within two runs"
            )));
        }
        units.push(own);
    }
    Ok(())
}

fn halves(class: &RegisterClass, machine: &Machine) -> Verdict {
    let Some(halves) = class.halves.map(|halves| &machine.classes[halves]) else { return Ok(()) };
    // A `Source` takes the halves of its first class, and never holds a value.
    if class.sharing == crate::model::Sharing::Either {
        return Ok(());
    }
    let mut is_half = vec![false; machine.registers.len()];
    halves.members.iter().for_each(|member| is_half[member.index()] = true);
    let mut parts = class.members.iter().flat_map(|&member| machine.registers[member].halves).flatten();
    parts.find(|part| !is_half[part.index()]).map_or(Ok(()), |stray| {
        let (stray, class_name) = (&machine.registers[stray].name, &class.name);
        let message =
            format!("`{stray}` is half of a register of `{class_name}`, but is not in `{}`", halves.name);
        Err(error(class.span, message, "").label(halves.span, "the class of its halves"))
    })
}
