//! The records of `encoding.pat`.

mod completion;
mod parser;
mod tokens;

use std::collections::BTreeMap;

use patsel_meaning::{Code, Expr, ExprType, Input};
use patsel_tablegen::{Record, RecordId, Value};

use super::fields::{Fields, error};
use super::scope::{Place, code_in, code_of};
use super::vocabulary::Entity;
use super::{Context, Result};
use crate::model::encoding::{Decoding, Encodings, Fixup, FixupOrigin, Form, Referent};
use crate::model::{ClassId, Condition, FixupId, Instruction, InstructionId, Machine, ModeId, Table};

/// The most forms that an instruction may have.
const MOST_FORMS: usize = 64;

/// What the text of a form may refer to.
struct Declared {
    encodings: Encodings,
    fixups: BTreeMap<RecordId, FixupId>,
    /// The bits that a bare register of each class takes.
    widths: Table<ClassId, u32>,
}

/// What holds for all the forms of one text.
struct Setting {
    condition: Condition,
    is_alias: bool,
    is_high_half_first: bool,
    /// The operands that something else holds.
    unplaced: Vec<usize>,
}

/// The file in which each mode has forms of its own.
const BY_MODE: &str = "instruction_sets.pat";

pub(super) fn declare(cx: &mut Context) {
    let Some(mut declared) = cx.sources.has_built_in("encoding.pat").then(|| vocabulary(cx)).flatten() else {
        return;
    };
    cx.visit_each("ShortForm", |cx, record| {
        let id = cx.entity_in(record, "Of", "an instruction", instruction_id)?;
        add_forms(cx, &mut declared, id, record, &cx.predicates(record)?)
    });
    declared.encodings.forms.values_mut().iter_mut().for_each(|forms| forms.sort_by_key(Form::size));
    cx.visit_each("Encoded", |cx, record| {
        let id = second_class(cx, record, "Encoded", "an Instruction", instruction_id)?;
        add_forms(cx, &mut declared, id, record, &Condition::always())?;
        let longest = declared.encodings.forms[id].iter().map(Form::size).max().unwrap_or(0);
        let is_default = cx.sources.is_built_in(record.span_of("Size"));
        set_size(&mut cx.program.machine.instructions[id], record, longest, is_default)
    });
    cx.program.encodings = Some(declared.encodings);
}

fn instruction_id(entity: &Entity) -> Option<InstructionId> {
    if let Entity::Instruction(id) = entity { Some(*id) } else { None }
}

/// What a record of `class` was declared as, for its first class.
fn second_class<T>(
    cx: &Context,
    record: &Record,
    class: &str,
    first: &str,
    get: impl FnOnce(&Entity) -> Option<T>,
) -> Result<T> {
    let entity = cx.entity(&Value::Record(record.id())).and_then(get);
    entity.ok_or_else(|| error(record.span(), format!("`{class}` is a second class for {first}"), ""))
}

fn add_forms(
    cx: &Context,
    declared: &mut Declared,
    id: InstructionId,
    record: &Record,
    condition: &Condition,
) -> Result<()> {
    let instruction = &cx.program.machine.instructions[id];
    let place = |message: String| error(record.span(), message, "");
    if instruction.is_pseudo {
        return Err(place(format!("the pseudo `{}` cannot have an encoding", instruction.name)));
    }
    for (mode, code) in texts(cx, record)? {
        let setting = setting(cx, id, record, condition, mode)?;
        if mode.is_some() && setting.condition.is_never() {
            continue;
        }
        let forms = tokens::read(cx, instruction, record, &code)
            .and_then(|tokens| parser::forms(cx, declared, instruction, &tokens, &setting))
            .map_err(|error| {
                error.label(record.span(), format!("in the encoding of `{}`", instruction.name))
            })?;
        declared.encodings.forms[id].extend(forms);
    }
    if declared.encodings.forms[id].len() > MOST_FORMS {
        return Err(place(format!("`{}` has more than {MOST_FORMS} forms", instruction.name)));
    }
    Ok(())
}

fn mode_id(entity: &Entity) -> Option<ModeId> {
    if let Entity::Mode(id) = entity { Some(*id) } else { None }
}

/// A record's encodings, each with the mode that it is for, unless it is for all.
fn texts(cx: &Context, record: &Record) -> Result<Vec<(Option<ModeId>, Code<Place>)>> {
    if cx.is_a_in(BY_MODE, record, "ModeEncoded") {
        let (modes, span) =
            (cx.entities_in(record, "EncodedIn", "modes", mode_id)?, record.span_of("Encodings"));
        let codes = record.list("Encodings", "code", |value| code_of(value, span, Some(0), record.id()))?;
        if codes.len() != modes.len() {
            return Err(error(span, "each mode needs one encoding", ""));
        }
        return Ok(modes.into_iter().map(Some).zip(codes).collect());
    }
    let modes = match cx.sources.has_built_in(BY_MODE) {
        true => cx.program.subtargets.modes.ids().map(Some).collect(),
        false => vec![None],
    };
    modes.into_iter().map(|mode| Ok((mode, code_in(record, "Encoding", 0, record)?))).collect()
}

fn setting(
    cx: &Context,
    id: InstructionId,
    record: &Record,
    condition: &Condition,
    mode: Option<ModeId>,
) -> Result<Setting> {
    let instruction = &cx.program.machine.instructions[id];
    let mut setting = Setting {
        condition: instruction.condition.and(condition),
        is_alias: record.bit("isAlias")?,
        is_high_half_first: false,
        unplaced: Vec::from_iter(cx.program.machine.table_operand(id)),
    };
    let Some(mode) = mode else { return Ok(setting) };
    let own = &cx.program.subtargets.modes[mode];
    setting.condition = setting.condition.and(&own.condition);
    setting.is_high_half_first = cx.records.get(&own.name).is_some_and(|mode| mode.is_a("HighHalfFirst"));
    if record.is_a("SetByPrefix") && cx.entity_in(record, "PrefixedIn", "a mode", mode_id)? == mode {
        let name = record.text("PrefixOperand")?;
        let unknown = || {
            error(record.span_of("PrefixOperand"), format!("the instruction has no operand `${name}`"), "")
        };
        setting
            .unplaced
            .push(instruction.operands.iter().position(|it| it.name == name).ok_or_else(unknown)?);
        // Without its prefix, the same bits are another instruction.
        setting.is_alias = true;
    }
    Ok(setting)
}

fn set_size(instruction: &mut Instruction, record: &Record, longest: u32, is_default: bool) -> Result<()> {
    let (span, most) =
        if is_default { (record.span(), 255) } else { (record.span_of("Size"), instruction.size) };
    if longest > most {
        let message = format!("`{}` has an encoding of {longest} bytes", instruction.name);
        return Err(error(span, message, format!("its size is at most {most}")));
    }
    if is_default {
        instruction.size = longest;
    }
    Ok(())
}

/// All but the forms.
fn vocabulary(cx: &mut Context) -> Option<Declared> {
    let mut found: Option<Encodings> = None;
    cx.visit_each("InstructionWords", |cx, record| {
        if let Some(first) = &found {
            let error = error(record.span(), "a file has one `InstructionWords` record", "a second");
            return Err(error.label(first.span, "the first"));
        }
        found = Some(words(&cx.program.machine, record)?);
        Ok(())
    });
    let Some(mut encodings) = found else {
        if let Some(record) = cx.records.derived_from("Encoded").next().filter(|_| cx.errors.is_empty()) {
            let error = error(record.span(), "encodings need an `InstructionWords` record", "");
            cx.errors.push(error.help("for words of 32 bits, write `def : InstructionWords<[32]>;`"));
        }
        return None;
    };
    cx.visit_each("RegisterNumber", |cx, record| {
        let register = |entity: &Entity| if let Entity::Register(id) = entity { Some(*id) } else { None };
        let id = second_class(cx, record, "RegisterNumber", "a Register", register)?;
        encodings.numbers[id] = Some(record.int_in("Number", 0..=253)? as u8);
        Ok(())
    });
    cx.visit_each("Decoded", |cx, record| {
        let immediate =
            |entity: &Entity| if let Entity::Immediate(id, _) = entity { Some(*id) } else { None };
        let id = second_class(cx, record, "Decoded", "an Immediate", immediate)?;
        let (field_width, number) = (
            record.int_in("FieldWidth", 1..=16)?,
            function(cx, record, "Decoding", "field", cx.sources.has_built_in(BY_MODE))?,
        );
        encodings.decodings.insert(id, Decoding { field_width, number });
        Ok(())
    });
    let mut fixups = BTreeMap::new();
    cx.visit_each("Fixup", |cx, record| {
        fixups.insert(record.id(), encodings.fixups.push(fixup(cx, record)?));
        Ok(())
    });
    let widths = register_widths(&cx.program.machine, &encodings);
    cx.errors.is_empty().then_some(Declared { encodings, fixups, widths })
}

fn words(machine: &Machine, record: &Record) -> Result<Encodings> {
    let width = |item: &Value| item.as_int().filter(|bits| (8..=64).contains(bits) && bits % 8 == 0);
    let widths = record.list("Widths", "multiples of 8, up to 64", width)?;
    Ok(Encodings {
        span: record.span(),
        widths: widths.into_iter().map(|bits| bits as u32).collect(),
        numbers: machine.registers.ids().map(|_| None).collect(),
        decodings: BTreeMap::new(),
        fixups: Table::default(),
        forms: machine.instructions.ids().map(|_| Vec::new()).collect(),
    })
}

fn register_widths(machine: &Machine, encodings: &Encodings) -> Table<ClassId, u32> {
    let width = |classes: &[ClassId]| {
        let members = classes.iter().flat_map(|&class| &machine.classes[class].members);
        let greatest = members.filter_map(|&member| encodings.numbers[member]).max();
        greatest.unwrap_or(0).max(1).ilog2() + 1
    };
    machine.classes.values().iter().map(|class| width(&class.overlapping)).collect()
}

/// An expression of one number, which is the same on every subtarget unless it may go `by_mode`.
fn function(cx: &Context, record: &Record, field: &str, parameter: &str, by_mode: bool) -> Result<Expr> {
    let code = code_in(record, field, 0, record)?;
    let expr = cx.computable(&code, &vec![(parameter, true)], ExprType::Int)?;
    let is_known = |input: &Input| match input {
        Input::Parameter(_) => by_mode,
        _ => matches!(input, Input::Value(_) | Input::Width(_)),
    };
    if !expr.inputs().iter().all(is_known) {
        return Err(error(code.span, format!("`{field}` may depend only on `{parameter}`"), ""));
    }
    Ok(expr)
}

fn fixup(cx: &Context, record: &Record) -> Result<Fixup> {
    let referent = |value: &Value| match value.as_str()? {
        "symbol" => Some(Referent::Symbol),
        "callee" => Some(Referent::Callee),
        "got" => Some(Referent::GotEntry),
        "tls" => Some(Referent::ThreadLocal),
        "literal" => Some(Referent::Literal),
        _ => None,
    };
    let origin = |value: &Value| match value.as_str()? {
        "absolute" => Some(FixupOrigin::Absolute),
        "place" => Some(FixupOrigin::Place),
        "page" => Some(FixupOrigin::Page),
        "end" => Some(FixupOrigin::End),
        "previous" => Some(FixupOrigin::Previous),
        _ => None,
    };
    let relocation = |entity: &Entity| if let Entity::Relocation(id) = entity { Some(*id) } else { None };
    Ok(Fixup {
        name: record.name().to_owned(),
        elf: record.int_in("Elf", 0..=u32::MAX)?,
        referent: record.read("Referent", r#""symbol", "callee", "got", "tls" or "literal""#, referent)?,
        origin: record.read("Origin", r#""absolute", "place", "page", "end" or "previous""#, origin)?,
        value: function(cx, record, "Value", "value", false)?,
        addend: function(cx, record, "Addend", "value", false)?,
        data_size: record.int_in("DataSize", 0..=8)? as u8,
        relocation: record
            .is_set("Of")
            .then(|| cx.entity_in(record, "Of", "a relocation", relocation))
            .transpose()?,
    })
}
