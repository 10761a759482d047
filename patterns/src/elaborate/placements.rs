//! The records of `placement.pat`.

use patsel_tablegen::{Record, Value};

use super::fields::{Fields, error};
use super::vocabulary::Entity;
use super::{Context, Result};
use crate::model::{InstructionId, OperandKind, Placement};

pub(super) fn declare(cx: &mut Context) {
    if !cx.sources.has_built_in("placement.pat") {
        return;
    }
    cx.visit_each("StartsAligned", |cx, record| {
        let padding = cx.entity_in(record, "Padding", "an instruction", instruction_id)?;
        if !cx.program.machine.instructions[padding].operands.is_empty() {
            return Err(error(record.span_of("Padding"), "padding has no operands", ""));
        }
        place(cx, record, Placement::Aligned { bytes: power_of_two(record, "StartAlignment")?, padding })
    });
    cx.visit_each("FollowedByTable", |cx, record| {
        let branch = &cx.program.machine.instructions[own_id(cx, record)?];
        let symbols =
            (0..branch.operands.len()).filter(|&at| branch.operands[at].kind == OperandKind::Symbol);
        let (&[operand], true) = (&Vec::from_iter(symbols)[..], branch.effects.jumps && !branch.is_call)
        else {
            return Err(error(record.span(), "a table follows a branch that has one `symbol` operand", ""));
        };
        let (entry_size, scale) = (power_of_two(record, "EntrySize")?, power_of_two(record, "EntryScale")?);
        place(cx, record, Placement::BeforeTable { operand, entry_size, scale })
    });
}

fn instruction_id(entity: &Entity) -> Option<InstructionId> {
    if let Entity::Instruction(id) = entity { Some(*id) } else { None }
}

fn own_id(cx: &Context, record: &Record) -> Result<InstructionId> {
    let id = cx.entity(&Value::Record(record.id())).and_then(instruction_id);
    id.ok_or_else(|| error(record.span(), "only an Instruction has a place in the code", ""))
}

fn power_of_two(record: &Record, field: &str) -> Result<u8> {
    match record.int_in(field, 1..=4)? {
        3 => Err(error(record.span_of(field), format!("`{field}` must be 1, 2 or 4"), "")),
        bytes => Ok(bytes as u8),
    }
}

fn place(cx: &mut Context, record: &Record, placement: Placement) -> Result<()> {
    let id = own_id(cx, record)?;
    match cx.program.machine.placements.insert(id, placement) {
        Some(_) => {
            Err(error(record.span(), "an instruction cannot be both aligned and followed by a table", ""))
        }
        None => Ok(()),
    }
}
