//! Records of class `Op`.

use patsel_core::{Cond, Op, Type};
use patsel_meaning::{Expr, ExprType, Input};
use patsel_tablegen::{Argument, Record, RecordId};

use super::fields::{Fields, error};
use super::scope::code_in;
use super::vocabulary::{Entity, Keyword};
use super::{Context, Result};
use crate::model::{Construct, Libcall, Operation, Relation, Signature, Slot, TypeKind};

/// How many operations a file may add to the built-in ones.
const MAX_DECLARED: u16 = 10_000;

/// The checks follow lanes through these without reading their meanings, so no other record may pass for one.
const LANE_MOVERS: [Op; 4] = [Op::PAIR, Op::LOW_HALF, Op::HIGH_HALF, Op::SELECT_WHOLE];

pub(super) fn declare(cx: &mut Context) {
    let mut declared = 0;
    cx.declare_each("Op", |cx, record| {
        if cx.is_a_in_ir(record, "InPlaceOf") {
            let own = operation(cx, record)?;
            return super::own_ir::redefine(cx, record, own).map(Entity::Op);
        }
        let op = match Op::named(record.name()) {
            Some(op) if cx.sources.is_built_in(record.span()) => op,
            Some(op) if !record.is_a("Libcall") && !LANE_MOVERS.contains(&op) => op,
            _ if declared == MAX_DECLARED => {
                return Err(error(
                    record.span(),
                    format!("a file declares at most {MAX_DECLARED} operations"),
                    "",
                ));
            }
            _ => {
                declared += 1;
                Op::declared(declared - 1)
            }
        };
        let operation = operation(cx, record)?;
        cx.program.operations.0.insert(op, operation);
        Ok(Entity::Op(op))
    });
}

fn operation(cx: &Context, record: &Record) -> Result<Operation> {
    let (signature, condition) = signature(cx, record)?;
    let mut bindings: Vec<_> = signature.operands.iter().map(|(name, _)| (name.as_str(), true)).collect();
    bindings.push(("result", false));
    bindings.extend(condition.map(|name| (name, true)));
    let test =
        |holder: &Record, field| cx.typed(&code_in(holder, field, 0, record)?, &bindings, ExprType::Bool);

    let accepts = test(record, "Accepts")?;
    if !accepts.inputs().iter().all(|input| matches!(input, Input::Width(_) | Input::Lanes(_))) {
        return Err(error(record.span_of("Accepts"), "`Accepts` may read only widths and lane counts", ""));
    }
    let is_void = matches!(&signature.result, Slot::Fixed(ty) if ty.values()[0] == Type::VOID);
    let yields = if is_void { ExprType::Tuple(Vec::new()) } else { ExprType::Int };
    let promise = |promise: &Record| {
        let flag = |entity: &Entity| if let Entity::Flag(flag) = entity { Some(*flag) } else { None };
        Ok((cx.entity_in(promise, "Flag", "a flag", flag)?, test(promise, "Holds")?))
    };
    let is_commutable = record.bit("isCommutable")?;
    if is_commutable && !matches!(&signature.operands[..], [(_, first), (_, second), ..] if first == second) {
        let message = "a commutable operation starts with two operands of one type";
        return Err(error(record.span_of("Signature"), message, ""));
    }
    let libcall = if record.is_a("Libcall") { Some(libcall(cx, record)?) } else { None };
    let semantics = cx.typed(&code_in(record, "Semantics", 0, record)?, &bindings, yields)?;
    // An effect happens once for the whole operation, whatever the record says.
    let has_effect = semantics.loads() || semantics.stores() || semantics.jumps();
    let mut poison_lanes = None;
    if record.is_a("PoisonsLanes") && cx.sources.has_built_in("shuffles.pat") {
        if record.bit("isLaneWise")? {
            return Err(error(record.span(), "an operation that poisons some lanes is not lane-wise", "")
                .help("a lane-wise one says so in `Poison`"));
        }
        poison_lanes =
            Some(cx.typed(&code_in(record, "PoisonLanes", 0, record)?, &bindings, ExprType::Int)?);
    }
    Ok(Operation {
        name: libcall.as_ref().map_or(record.name(), |call| &call.symbol).to_owned(),
        span: record.span(),
        accepts,
        semantics,
        poison: test(record, "Poison")?,
        undefined: test(record, "Undefined")?,
        traps: if cx.is_a_in_ir(record, "Traps") { test(record, "TrapsWhen")? } else { Expr::bool(false) },
        promises: cx.records_in(record, "Flags")?.into_iter().map(promise).collect::<Result<_>>()?,
        propagates_poison: record.bit("propagatesPoison")?,
        moved: moved_operands(cx, record, &signature)?,
        poison_lanes,
        is_commutable,
        swaps_condition: false,
        is_lane_wise: record.bit("isLaneWise")? && !has_effect,
        libcall,
        construct: construct(cx, record)?,
        signature,
    })
}

fn moved_operands(cx: &Context, record: &Record, signature: &Signature) -> Result<Vec<usize>> {
    if !record.is_a("MovesLanes") || !cx.sources.has_built_in("lanes.pat") {
        return Ok(Vec::new());
    }
    if record.bit("isLaneWise")? {
        return Err(error(record.span(), "an operation that moves lanes is not lane-wise", "")
            .help("put `MovesLanes` last among its classes"));
    }
    let place = |argument: &Argument| {
        let place =
            signature.operands.iter().position(|(name, _)| Some(name.as_str()) == argument.name.as_deref());
        place.ok_or_else(|| error(argument.span, "expected `$operand`, from the signature", ""))
    };
    record.dag("Moved")?.args.iter().map(place).collect()
}

fn construct(cx: &Context, record: &Record) -> Result<Option<Construct>> {
    match record.name() {
        _ if !record.is_a("Construct") || !cx.sources.has_built_in("dataflow.pat") => Ok(None),
        "both" => Ok(Some(Construct::Both)),
        "phi" => Ok(Some(Construct::Phi)),
        _ => Err(super::vocabulary::fixed(record)),
    }
}

fn libcall(cx: &Context, record: &Record) -> Result<Libcall> {
    Ok(Libcall {
        symbol: record.text("Symbol")?.to_owned(),
        condition: cx.predicates(record)?,
        cost: record.int_in("Cost", 0..=10_000)?,
    })
}

/// The signature, and the name of its condition.
fn signature<'a>(cx: &Context, record: &'a Record) -> Result<(Signature, Option<&'a str>)> {
    let dag = record.dag("Signature")?;
    let mut variables: Vec<(RecordId, TypeKind)> = Vec::new();
    let mut slot = |argument: &Argument| match (argument.value.as_record(), cx.entity(&argument.value)) {
        (_, Some(Entity::Type(ty))) => Ok(Slot::Fixed(ty.clone())),
        (_, Some(Entity::Keyword(Keyword::Block))) => Ok(Slot::Block),
        (Some(id), Some(Entity::OpenType(kind))) => {
            let known = variables.iter().position(|(known, _)| *known == id);
            Ok(Slot::Variable(known.unwrap_or_else(|| {
                variables.push((id, *kind));
                variables.len() - 1
            })))
        }
        _ => Err(error(argument.span, "expected a type in this signature", "")),
    };

    let result = slot(&dag.operator)?;
    let mut condition = None;
    let mut operands: Vec<(String, Slot)> = Vec::new();
    for (at, argument) in dag.args.iter().enumerate() {
        let is_new = |name: &&str| *name != "result" && operands.iter().all(|(known, _)| known != name);
        let Some(name) = argument.name.as_deref().filter(is_new) else {
            return Err(error(
                argument.span,
                "each operand needs a name of its own, other than `result`",
                "",
            ));
        };
        match cx.entity(&argument.value) {
            Some(Entity::Keyword(Keyword::Cond)) if at == 0 => condition = Some(name),
            _ => operands.push((name.to_owned(), slot(argument)?)),
        }
    }

    let relation = |relation: &Record| {
        let variable = |field| {
            let place = |id| variables.iter().position(|(known, _)| *known == id);
            relation.read(field, "an open type of the signature", |value| place(value.as_record()?))
        };
        Ok((relation_kind(relation)?, variable("First")?, variable("Second")?))
    };
    let relations = cx.records_in(record, "Relations")?.into_iter().map(relation).collect::<Result<_>>()?;
    let variables: Vec<TypeKind> = variables.into_iter().map(|(_, kind)| kind).collect();
    let conditions: &[Cond] = match (condition, operands.first()) {
        (None, _) => &[],
        (_, Some((_, Slot::Variable(at)))) if variables[*at] == TypeKind::Float => &Cond::FLOAT,
        (_, Some((_, Slot::Fixed(ty)))) if ty.values()[0].is_float() => &Cond::FLOAT,
        _ => &Cond::INTEGER,
    };
    Ok((Signature { result, conditions, operands, variables, relations }, condition))
}

fn relation_kind(relation: &Record) -> Result<Relation> {
    relation.read("Kind", "one of std.pat's relations", |kind| match kind.as_str()? {
        "wider" => Some(Relation::WiderThan),
        "half" => Some(Relation::HalfOf),
        "size" => Some(Relation::SameSizeAs),
        "lane" => Some(Relation::LaneOf),
        "fills" => Some(Relation::FillsLaneOf),
        _ => None,
    })
}
