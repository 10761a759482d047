//! The records that are words of the language: types, keywords, flags, conditions, helpers and fragments.

use patsel_core::{Cond, Flags, Op, Type};
use patsel_meaning::Expr;
use patsel_tablegen::Record;

use super::fields::{Fields, error};
use super::{Context, Result};
use crate::model::{
    ByMode, ClassId, Condition, FeatureId, FlagsId, ImmediateId, InstructionId, ModeId, Operand, Parameter,
    ParameterId, RegisterId, RelocationId, Target, TypeKind,
};

/// What a record stands for.
#[derive(Clone, Debug)]
pub(super) enum Entity {
    Type(ByMode<Type>),
    OpenType(TypeKind),
    Keyword(Keyword),
    Flag(Flags),
    Cond(Cond),
    Helper(Vec<String>),
    Op(Op),
    /// With its guard on binding 0.
    ImmLeaf(Expr),
    Fragments(Vec<String>),
    ComplexPattern,
    Feature(FeatureId),
    Mode(ModeId),
    Predicate(Condition),
    Parameter(ParameterId),
    Register(RegisterId),
    Class(ClassId),
    /// A `SubRegister` or a `FixedRegister`, as an operand without a name.
    RegisterOperand(Operand),
    FlagsClass(FlagsId),
    /// With its guard on binding 0, for use as a leaf.
    Immediate(ImmediateId, Expr),
    Relocation(RelocationId),
    Instruction(InstructionId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Keyword {
    Imm,
    Cond,
    OneUse,
    Value,
    Ops,
    Symbol,
    FrameSlot,
    Block,
    Seq,
    Outs,
    Ins,
    Output,
}

pub(super) fn declare(cx: &mut Context) {
    cx.declare_each("ValueType", |cx, record| Ok(Entity::Type(cx.in_every_mode(value_type(record)?))));
    cx.declare_each("TypeVar", |_, record| Ok(Entity::OpenType(type_kind(record)?)));
    cx.declare_each("Keyword", |_, record| Ok(Entity::Keyword(keyword(record)?)));
    cx.declare_each("OpFlag", |_, record| {
        Flags::named(record.name()).map(Entity::Flag).ok_or_else(|| fixed(record))
    });
    cx.declare_each("CondCode", |_, record| {
        let cond = Cond::from_bits(record.int_in("Outcomes", 0..=31)? as u8);
        let is_known = Cond::INTEGER.contains(&cond) || Cond::FLOAT.contains(&cond);
        if is_known { Ok(Entity::Cond(cond)) } else { Err(fixed(record)) }
    });
    cx.declare_each("Fn", |_, record| Ok(Entity::Helper(parameters(record)?)));
    cx.declare_each("PatFrags", |_, record| Ok(Entity::Fragments(parameters(record)?)));
    cx.declare_each("ComplexPattern", |_, _| Ok(Entity::ComplexPattern));
    cx.declare_each("ModeType", |cx, record| {
        let first = |entity: &Entity| Some(cx.type_of(entity)?.values()[0]);
        Ok(Entity::Type(by_mode(cx, record, cx.entities_in(record, "Choices", "types", first)?)?))
    });
    cx.declare_each("ModeValue", |cx, record| {
        let values = by_mode(cx, record, record.list("Choices", "ints", |item| item.as_int())?)?;
        let parameter = Parameter { name: record.name().to_owned(), values };
        Ok(Entity::Parameter(cx.program.subtargets.parameters.push(parameter)))
    });
    cx.declare_each("ImmLeaf", |cx, record| {
        Ok(Entity::ImmLeaf(cx.test_in(record, "Predicate", &["imm"])?))
    });
    cx.visit_each("Target", target);
}

pub(super) fn fixed(record: &Record) -> patsel_tablegen::Diagnostic {
    error(
        record.span(),
        format!("`{}` cannot be declared: its class has a fixed set of records", record.name()),
        "",
    )
}

fn value_type(record: &Record) -> Result<Type> {
    let width = record.int_in("Width", 0..=Type::MAX_WIDTH)?;
    let lane = match (width, record.bit("isFloat")?) {
        (0, _) => return Ok(Type::VOID),
        (_, false) => Type::int(width),
        (16 | 32 | 64 | 128, true) => Type::float(width),
        (_, true) => return Err(error(record.span_of("Width"), "a float has 16, 32, 64 or 128 bits", "")),
    };
    Ok(match record.int_in("Lanes", 0..=4096)? {
        0 => lane,
        lanes => lane.with_lanes(lanes),
    })
}

fn type_kind(record: &Record) -> Result<TypeKind> {
    record.read("Kind", r#""int", "float", "any" or "pointer""#, |kind| match kind.as_str()? {
        "int" => Some(TypeKind::Int),
        "float" => Some(TypeKind::Float),
        "any" => Some(TypeKind::Any),
        "pointer" => Some(TypeKind::Pointer),
        _ => None,
    })
}

fn keyword(record: &Record) -> Result<Keyword> {
    Ok(match record.name() {
        "imm" => Keyword::Imm,
        "cond" => Keyword::Cond,
        "one_use" => Keyword::OneUse,
        "value" => Keyword::Value,
        "ops" => Keyword::Ops,
        "symbol" => Keyword::Symbol,
        "frame_slot" => Keyword::FrameSlot,
        "block" => Keyword::Block,
        "seq" => Keyword::Seq,
        "outs" => Keyword::Outs,
        "ins" => Keyword::Ins,
        "output" => Keyword::Output,
        _ => return Err(fixed(record)),
    })
}

fn parameters(record: &Record) -> Result<Vec<String>> {
    let mut names: Vec<String> = Vec::new();
    for parameter in &record.dag("Parameters")?.args {
        match parameter.name.as_deref() {
            Some(name) if parameter.value.is_unset() && !names.iter().any(|known| known == name) => {
                names.push(name.to_owned());
            }
            _ => {
                return Err(error(
                    parameter.span,
                    "each parameter is a name of its own",
                    "expected a new `$name`",
                ));
            }
        }
    }
    Ok(names)
}

/// Pairs the record's `Modes` with `choices`.
fn by_mode<T: Copy>(cx: &Context, record: &Record, choices: Vec<T>) -> Result<ByMode<T>> {
    let mode = |entity: &Entity| if let Entity::Mode(mode) = entity { Some(*mode) } else { None };
    let listed = cx.entities_in(record, "Modes", "modes", mode)?;
    if listed.len() != choices.len() {
        let message = format!("`{}` has {} modes but {} choices", record.name(), listed.len(), choices.len());
        return Err(error(record.span_of("Choices"), message, ""));
    }
    let choose = |(id, mode): (ModeId, &crate::model::Mode)| {
        let at = listed.iter().position(|listed| *listed == id);
        let message = || format!("`{}` has no choice for the mode `{}`", record.name(), mode.name);
        at.map(|at| choices[at]).ok_or_else(|| error(record.span_of("Modes"), message(), ""))
    };
    cx.program.subtargets.modes.iter().map(choose).collect()
}

fn target(cx: &mut Context, record: &Record) -> Result<()> {
    if let Some(first) = &cx.program.target {
        return Err(
            error(record.span(), "a file describes one target", "a second").label(first.span, "the first")
        );
    }
    let is_address =
        |ty: &ByMode<Type>| ty.values().iter().all(|ty| [Type::I16, Type::I32, Type::I64].contains(ty));
    let pointer = |entity: &Entity| cx.type_of(entity).filter(is_address);
    cx.program.target = Some(Target {
        record: record.name().to_owned(),
        name: record.text("Name")?.to_owned(),
        span: record.span(),
        pointer: cx.entity_in(record, "PointerType", "i16, i32 or i64", pointer)?,
        instruction_fields: record.texts("InstructionFields")?,
        claims: Vec::new(),
        is_standalone: record.is_a("Selector") && cx.sources.has_built_in("selector.pat"),
    });
    Ok(())
}
