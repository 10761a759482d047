//! What an instruction's description says of the final code: its peepholes, and its placement.

use patsel_patterns::model::{FlagsId, InstructionId, OperandKind, Peephole, PeepholeOperand, Placement};

use super::emit::machine_place;
use crate::code::{Code, code};
use crate::generator::{Generator, number};

/// Those fields of `InstInfo` that differ from a plain instruction's.
pub fn fields(generator: &Generator, id: InstructionId) -> impl Iterator<Item = Code> + use<> {
    let machine = &generator.program.machine;
    let own = machine.peepholes.iter().filter(|peephole| peephole.last == id);
    let own: Vec<Code> = own.map(|own| peephole(generator, own)).collect();
    let placement = machine.placements.get(&id).map(|placement| match *placement {
        Placement::Aligned { bytes, padding } => {
            let padding = &generator.names.instructions[padding];
            code!(placement: Placement::Aligned { bytes: #bytes, padding: opcode::#padding })
        }
        Placement::BeforeTable { operand, entry_size, scale } => {
            let place = number(machine_place(&machine.instructions[id], operand));
            code!(placement: Placement::BeforeTable { place: #place, entry_size: #entry_size, scale: #scale })
        }
    });
    placement.into_iter().chain((!own.is_empty()).then(|| code!(peepholes: &[#(#own),*])))
}

fn peephole(generator: &Generator, peephole: &Peephole) -> Code {
    let (machine, names) = (&generator.program.machine, &generator.names.instructions);
    let (first, last) =
        (peephole.first.map(|id| &machine.instructions[id]), &machine.instructions[peephole.last]);
    let operands = peephole.sources.iter().map(|source| match *source {
        PeepholeOperand::OfLast(at) => number(machine_place(last, at)),
        PeepholeOperand::OfFirst(at) => number(
            machine_place(last, last.operands.len()) + first.map_or(0, |first| machine_place(first, at)),
        ),
    });
    let is_spoiled = |&flags: &FlagsId| {
        let mut all = [last, &machine.instructions[peephole.instruction]].into_iter().chain(first);
        all.any(|it| it.writes(flags))
            && last.outputs().iter().all(|output| output.kind != OperandKind::Flags(flags))
    };
    let spoiled: u32 = machine.flags.ids().take(32).filter(is_spoiled).map(|flags| 1 << flags.0).sum();
    let first = peephole.first.map(|id| &names[id]).map_or(code!(None), |name| code!(Some(opcode::#name)));
    let (applies, opcode) = (generator.condition(&peephole.condition), &names[peephole.instruction]);
    code! {
        Peephole { applies: #applies, first: #first, opcode: opcode::#opcode, operands: &[#(#operands),*], spoiled_flags: #spoiled }
    }
}
