//! What a thread makes of a compiled function, for the emitter to add to the file.

use super::Names;
use crate::assembler::Unit;
use patsel_ir::{GlobalId, Label};
use patsel_machine::{
    Assembled, Block, Function, JumpTableEntry, LocalLabel, Machine, Remembered, Row, Symbols,
};
use patsel_object::InstructionSet;

/// What becomes of instructions.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    Text,
    Bytes,
}

pub(crate) struct Body {
    pub id: GlobalId,
    pub(super) number: u32,
    pub(super) instructions: Instructions,
    /// Those that are not in the code, with their numbers.
    pub(super) jump_tables: Vec<(u32, Vec<Block>)>,
    pub(super) entry: JumpTableEntry,
    pub(super) constants: Vec<(Vec<u8>, u32)>,
    pub(super) unwinding: Option<patsel_object::FrameEntry>,
    /// The target's directives, to follow it in assembly.
    pub trailer: String,
    /// For the line table, if the function has one.
    pub rows: Vec<Row>,
    pub instruction_set: Option<&'static InstructionSet>,
    /// What the assembler made of each piece of its inline assembly.
    pub units: Vec<Unit>,
}

pub(super) enum Instructions {
    Text(Vec<u8>),
    Encoded { code: Assembled, externals: Vec<&'static str>, taken: Vec<(LocalLabel, u32)> },
}

/// The blocks whose address is taken. Nothing jumps to one that is gone, so any address will do for it.
type Taken<'a> = &'a [(Label, Option<Block>)];

impl Body {
    /// `brackets` are directives to go before and after the instructions. `buffer` serves one function after another.
    pub fn printed(
        id: GlobalId,
        (machine, code, taken): (&Machine, &mut Function, Taken),
        names: &Names,
        brackets: (&str, &str),
        buffer: &mut Vec<u8>,
    ) -> Body {
        buffer.clear();
        buffer.reserve(code.code.insts.len() * 24);
        buffer.extend_from_slice(brackets.0.as_bytes());
        let rows = code.write_body(machine, names, buffer);
        buffer.extend_from_slice(brackets.1.as_bytes());
        for &(label, block) in taken {
            buffer.extend_from_slice(b"\t.set\t");
            LocalLabel::Taken(label.0).write(buffer);
            buffer.extend_from_slice(b", ");
            match block {
                Some(block) => LocalLabel::Block(code.number, block.0).write(buffer),
                None => names.write_name(id.0, buffer),
            }
            buffer.push(b'\n');
        }
        Body { rows, ..Body::new(id, machine, code, Instructions::Text(buffer.clone())) }
    }

    pub fn encoded(
        id: GlobalId,
        (machine, code, taken): (&Machine, &mut Function, Taken),
        remembered: &mut Remembered,
    ) -> Result<Body, patsel_machine::Error> {
        let mut assembled = code.assemble(machine, remembered)?;
        let rows = std::mem::take(&mut assembled.rows);
        let offset = |block: Option<Block>| block.map_or(0, |block| assembled.blocks[block.index()]);
        let taken = taken.iter().map(|&(label, block)| (LocalLabel::Taken(label.0), offset(block))).collect();
        let instructions =
            Instructions::Encoded { code: assembled, externals: code.externals.clone(), taken };
        Ok(Body { rows, ..Body::new(id, machine, code, instructions) })
    }

    fn new(id: GlobalId, machine: &Machine, code: &mut Function, instructions: Instructions) -> Body {
        let are_inline = code.which_tables_are_inline(machine.tables);
        let tables = (0..).zip(std::mem::take(&mut code.jump_tables));
        let jump_tables = tables.filter(|(number, _)| !are_inline[*number as usize]).collect();
        let constants = std::mem::take(&mut code.constants);
        let (number, entry) = (code.number, machine.roles.jump_table_entry);
        let assembled =
            if let Instructions::Encoded { code, .. } = &instructions { Some(code) } else { None };
        let unwinding = super::unwinding::entry(machine, code, assembled);
        Body {
            id,
            number,
            instructions,
            jump_tables,
            entry,
            constants,
            unwinding,
            trailer: String::new(),
            units: Vec::new(),
            rows: Vec::new(),
            instruction_set: None,
        }
    }
}
