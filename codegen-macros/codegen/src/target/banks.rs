//! What the tables say of a target whose threads run as the lanes of a wave.

use patsel_meaning::{Input, Kind};
use patsel_patterns::model::{ImmediateId, Instruction, OperandKind, Sharing};

use crate::code::{Code, code, format_code};
use crate::generator::{Generator, number};

/// The value of `Tables::banks`.
pub fn table(generator: &Generator) -> Code {
    let machine = &generator.program.machine;
    if !machine.has_lanes() {
        return code!(None);
    }
    let kinds = |kinds: &[ImmediateId]| {
        let names = kinds.iter().map(|kind| format_code!("IMMEDIATE_{}", kind.0));
        code!(&[#(&#names),*])
    };
    let classes = machine.classes.values().iter().map(|class| {
        let sharing = match class.sharing {
            Sharing::Shared => code!(Shared),
            Sharing::PerLane => code!(PerLane),
            Sharing::Either => code!(Either),
            Sharing::LaneMask => code!(LaneMask),
        };
        let (inline, literal, bus_limit) =
            (kinds(&class.inline), kinds(&class.literal), number(class.bus_limit));
        code!(Bank { sharing: Sharing::#sharing, inline: #inline, literal: #literal, bus_limit: #bus_limit })
    });
    let moves = machine.instructions.iter().filter(|(_, instruction)| moves_immediate(instruction));
    let moves = moves.map(|(id, _)| &generator.names.instructions[id]);
    code!(Some(Banks { classes: &[#(#classes),*], immediate_moves: &[#(opcode::#moves),*] }))
}

fn moves_immediate(instruction: &Instruction) -> bool {
    let is_its_input =
        |meaning: &patsel_meaning::Expr| matches!(meaning.root().kind, Kind::Input(Input::Value(1)));
    matches!(instruction.inputs(), [input] if matches!(input.kind, OperandKind::Immediate(_)))
        && instruction.semantics.as_ref().is_some_and(is_its_input)
}
