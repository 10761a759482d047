//! Registers, their classes, and the other kinds of operand.

use patsel_core::Type;
use patsel_meaning::{Expr, ExprType, Input};
use patsel_tablegen::Record;

use super::fields::{Fields, count, error};
use super::scope::code_in;
use super::vocabulary::Entity;
use super::{Context, Result};
use crate::model::{
    ByMode, ClassId, Extension, FlagsClass, Id, Immediate, Machine, ModeId, Operand, OperandKind, Part,
    Register, RegisterClass, RegisterId, Relocation, Sharing,
};

pub(super) fn declare(cx: &mut Context) {
    cx.declare_each("Register", register);
    cx.declare_each("Immediate", immediate);
    cx.declare_each("RegisterClass", |cx, record| match cx.sources.has_built_in("subregisters.pat") {
        true if record.is_a("SubRegister") => sub_register(cx, record).map(Entity::RegisterOperand),
        true if record.is_a("FixedRegister") => fixed_register(cx, record).map(Entity::RegisterOperand),
        _ => class(cx, record),
    });
    cx.declare_each("FlagsClass", |cx, record| {
        let flags = FlagsClass {
            name: record.name().to_owned(),
            width: record.int_in("Width", 1..=64)?,
            is_per_lane: record.is_a("LaneFlags"),
        };
        Ok(Entity::FlagsClass(cx.program.machine.flags.push(flags)))
    });
    cx.declare_each("Relocation", relocation);
}

impl Context<'_> {
    pub(super) fn registers_in(&self, record: &Record, name: &str) -> Result<Vec<RegisterId>> {
        let register = |entity: &Entity| if let Entity::Register(id) = entity { Some(*id) } else { None };
        self.entities_in(record, name, "registers", register)
    }

    pub(super) fn class_in(&self, record: &Record, name: &str) -> Result<Option<ClassId>> {
        let class = |entity: &Entity| if let Entity::Class(id) = entity { Some(*id) } else { None };
        record.is_set(name).then(|| self.entity_in(record, name, "a register class", class)).transpose()
    }
}

fn register(cx: &mut Context, record: &Record) -> Result<Entity> {
    let halves = match cx.registers_in(record, "Halves")?[..] {
        [] => None,
        [low, high] if low != high => Some([low, high]),
        _ => return Err(error(record.span_of("Halves"), "a register has two different halves, or none", "")),
    };
    let register = Register {
        name: record.name().to_owned(),
        span: record.span(),
        asm_name: record.text("AsmName")?.to_owned(),
        halves,
        constant: record.is_set("Constant").then(|| record.int("Constant")).transpose()?,
        is_per_lane: record.is_a("LaneRegister"),
    };
    Ok(Entity::Register(cx.program.machine.registers.push(register)))
}

fn class(cx: &mut Context, record: &Record) -> Result<Entity> {
    let types = held_types(cx, record)?;
    let size = |held: &Vec<(Type, Extension)>| held[0].0.size().div_ceil(8).next_power_of_two();
    let alignment = match record.is_set("Alignment") {
        true => cx.in_every_mode(record.int_in("Alignment", 1..=4096)?.next_power_of_two()),
        false => types.values().iter().map(size).collect(),
    };
    let (members, is_source) = (cx.registers_in(record, "Members")?, record.is_a("Source"));
    let per_lane = members.iter().filter(|&&member| cx.program.machine.registers[member].is_per_lane).count();
    let constants = |name| {
        let immediate =
            |entity: &Entity| if let Entity::Immediate(id, _) = entity { Some(*id) } else { None };
        if is_source { cx.entities_in(record, name, "immediates", immediate) } else { Ok(Vec::new()) }
    };
    let class = RegisterClass {
        name: record.name().to_owned(),
        span: record.span(),
        types,
        sharing: match per_lane {
            0 if record.is_a("LaneMaskClass") => Sharing::LaneMask,
            0 => Sharing::Shared,
            count if count == members.len() => Sharing::PerLane,
            _ => Sharing::Either,
        },
        inline: constants("Inline")?,
        literal: constants("Literal")?,
        bus_limit: if record.is_set("BusLimit") { record.int_in("BusLimit", 0..=255)? } else { 0 },
        overlapping: overlapping(&cx.program.machine, &members),
        members,
        condition: cx.predicates(record)?,
        halves: cx.class_in(record, "Halves")?,
        alignment,
    };
    let machine = &mut cx.program.machine;
    if class.members.is_empty() {
        return Err(error(record.span_of("Members"), "a register class needs a register", ""));
    }
    if let Some(halves) = class.halves.map(|id| &machine.classes[id]) {
        let is_twice = |mode| class.full_type(mode).size() == 2 * halves.full_type(mode).size();
        let mut members = class.members.iter().map(|member| &machine.registers[*member]);
        if !class.types.ids().all(is_twice) || members.any(|member| member.halves.is_none()) {
            let message = format!("the registers of `{}` are not pairs of `{}`", class.name, halves.name);
            return Err(error(record.span_of("Halves"), message, ""));
        }
    }
    let id = machine.classes.push(class);
    for other in machine.classes[id].overlapping.clone() {
        machine.classes[other].overlapping.push(id);
    }
    machine.classes[id].overlapping.push(id);
    Ok(Entity::Class(id))
}

fn sub_register(cx: &Context, record: &Record) -> Result<Operand> {
    let whole = |entity: &Entity| if let Entity::Class(id) = entity { Some(*id) } else { None };
    let id = cx.entity_in(record, "Whole", "a class of whole registers", whole)?;
    let (class, names) = (&cx.program.machine.classes[id], record.texts("Names")?);
    let (width, offset) = (record.int_in("Width", 8..=1 << 16)?, record.int_in("Offset", 0..=1 << 16)?);
    let fits = |mode| offset + width <= class.full_type(mode).size() && class.full_type(mode).size() % 8 == 0;
    if (width | offset) % 8 != 0 || !class.types.ids().all(fits) || class.sharing != Sharing::Shared {
        let message = format!("a sub-register is some whole bytes of a register of `{}`", class.name);
        return Err(error(
            record.span_of("Width"),
            message,
            format!("this is {width} bits from bit {offset}"),
        ));
    }
    if names.len() != class.members.len() {
        let message = format!("`{}` has {}", class.name, count(class.members.len(), "register"));
        return Err(error(
            record.span_of("Names"),
            message,
            format!("this has {}", count(names.len(), "name")),
        ));
    }
    let (name, clears_rest) = (record.name().to_owned(), record.bit("clearsRest")?);
    let names = class.members.iter().copied().zip(names).collect();
    let part = Some(Part { name, width, offset, clears_rest, names }.into());
    Ok(Operand { name: String::new(), kind: OperandKind::Register(id), part, fixed: None })
}

fn fixed_register(cx: &Context, record: &Record) -> Result<Operand> {
    let (class, part) =
        cx.entity_in(record, "Kind", "a register class or a `SubRegister`", |entity| match entity {
            Entity::Class(class) => Some((*class, None)),
            Entity::RegisterOperand(Operand { kind, part, fixed: None, .. }) => {
                Some((kind.class()?, part.clone()))
            }
            _ => None,
        })?;
    let (machine, classes) = (&cx.program.machine, &cx.program.machine.classes);
    let wanted = format!("a register of `{}` that is not hard-wired", classes[class].name);
    let fixed = cx.entity_in(record, "Fixed", &wanted, |entity| match *entity {
        Entity::Register(id)
            if classes[class].members.contains(&id) && machine.registers[id].constant.is_none() =>
        {
            Some(id)
        }
        _ => None,
    })?;
    Ok(Operand { name: String::new(), kind: OperandKind::Register(class), part, fixed: Some(fixed) })
}

/// The classes so far that have one of `members`.
fn overlapping(machine: &Machine, members: &[RegisterId]) -> Vec<ClassId> {
    let mut is_member = vec![false; machine.registers.len()];
    members.iter().for_each(|member| is_member[member.index()] = true);
    let has_one = |class: &RegisterClass| class.members.iter().any(|member| is_member[member.index()]);
    machine.classes.iter().filter(|(_, class)| has_one(class)).map(|(id, _)| id).collect()
}

fn held_types(cx: &Context, record: &Record) -> Result<ByMode<Vec<(Type, Extension)>>> {
    let listed = cx.types_in(record, "Types")?;
    let (zero, sign) = (cx.types_in(record, "ZeroExtended")?, cx.types_in(record, "SignExtended")?);
    let in_mode = |mode: ModeId| {
        let mut held: Vec<(Type, Extension)> = Vec::new();
        for ty in listed.iter().map(|ty| ty[mode]) {
            let is_in = |types: &[ByMode<Type>]| types.iter().any(|other| other[mode] == ty);
            let extension = match (is_in(&zero), is_in(&sign)) {
                (true, _) => Extension::Zero,
                (_, true) => Extension::Sign,
                _ => Extension::Unknown,
            };
            // A type that is listed for another mode's sake may be too large in this one.
            let fits = held.first().is_none_or(|(full, _)| ty.size() <= full.size());
            if ty != Type::VOID && fits && held.iter().all(|(known, _)| *known != ty) {
                held.push((ty, extension));
            }
        }
        if held.is_empty() {
            return Err(error(record.span_of("Types"), "a register class needs a type", ""));
        }
        Ok(held)
    };
    cx.program.subtargets.modes.ids().map(in_mode).collect()
}

fn immediate(cx: &mut Context, record: &Record) -> Result<Entity> {
    let valid = cx.test_in(record, "Valid", &["imm"])?;
    let printed = |code| cx.computable(&code, &vec![("imm", true)], ExprType::Int);
    let immediate = Immediate {
        name: record.name().to_owned(),
        span: record.span(),
        width: record.int_in("Width", 1..=64)?,
        is_signed: record.bit("isSigned")?,
        valid: Some(valid).filter(|valid| valid.as_bool() != Some(true)),
        is_hex: record.bit("isHex")?,
        names: record.texts("Names")?,
        printed: record
            .is_set("Printed")
            .then(|| printed(code_in(record, "Printed", 0, record)?))
            .transpose()?,
    };

    // As a leaf it takes a constant of any width, so the constant is first cut to the operand's.
    let (range, width) = (immediate.range(), immediate.width);
    let number = if immediate.is_signed { "signed(imm)" } else { "imm" };
    let mut guard =
        cx.about_constant(&format!("{number} >= {} && {number} <= {}", range.start(), range.end()), record)?;
    if let Some(valid) = &immediate.valid {
        let bits = cx.about_constant(&format!("wrap({number}, {width})"), record)?;
        guard = guard.and(&valid.substitute(|input| match input {
            Input::Value(_) => Some(bits.clone()),
            Input::Width(_) => Some(Expr::int(width)),
            _ => None,
        }));
    }
    Ok(Entity::Immediate(cx.program.machine.immediates.push(immediate), guard))
}

fn relocation(cx: &mut Context, record: &Record) -> Result<Entity> {
    let Some((before, after)) = record.text("Syntax")?.split_once("$symbol") else {
        return Err(error(record.span_of("Syntax"), "a relocation's syntax must hold `$symbol`", ""));
    };
    let relocation = Relocation {
        name: record.name().to_owned(),
        syntax: (before.to_owned(), after.to_owned()),
        value: cx.typed(&code_in(record, "Value", 0, record)?, &vec![("symbol", true)], ExprType::Int)?,
        assumes: cx.test_in(record, "Assumes", &["symbol"])?,
    };
    Ok(Entity::Relocation(cx.program.machine.relocations.push(relocation)))
}
