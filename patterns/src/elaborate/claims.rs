//! Records of class `Supports`, as the shapes that they claim.

use patsel_core::plan::Shape;
use patsel_core::{Cond, Op, Type};
use patsel_tablegen::{Record, Span};

use super::fields::{Fields, error};
use super::typing::{Open, typings};
use super::vocabulary::{Entity, Keyword};
use super::{Context, Result};
use crate::model::{Claim, ModeId, ModeSet, Slot};

pub(super) fn declare(cx: &mut Context) {
    cx.visit_each("Supports", |cx, record| {
        if cx.program.target.is_some() && cx.program.subtargets.processors.is_empty() {
            return Err(error(
                record.span(),
                "a claim needs a `Processor` record",
                "it is checked for each processor",
            ));
        }
        let claim = claim(cx, record)?;
        let target = cx.program.target.as_mut();
        target.ok_or_else(|| error(record.span(), "a claim needs a `Target` record", ""))?.claims.push(claim);
        Ok(())
    });
}

fn claim(cx: &Context, record: &Record) -> Result<Claim> {
    let listed = cx.types_in(record, "Types")?;
    let mut shapes = Vec::new();
    for mode in cx.program.subtargets.modes.ids() {
        let types: Vec<Type> = listed.iter().map(|ty| ty[mode]).collect();
        let pointer = cx.program.target.as_ref().map(|target| target.pointer[mode]);
        for argument in &record.dag("Operations")?.args {
            let found = match cx.entity(&argument.value) {
                Some(Entity::Op(op)) => shapes_of(cx, *op, &types, mode, argument.span)?,
                Some(Entity::Keyword(Keyword::Imm)) => {
                    types.iter().map(|ty| Shape::leaf(Op::CONSTANT, *ty)).collect()
                }
                Some(Entity::Keyword(Keyword::Symbol)) => {
                    Vec::from_iter(pointer.map(|ty| Shape::leaf(Op::SYMBOL, ty)))
                }
                Some(Entity::Keyword(Keyword::FrameSlot)) => {
                    Vec::from_iter(pointer.map(|ty| Shape::leaf(Op::FRAME_SLOT, ty)))
                }
                _ => {
                    return Err(error(
                        argument.span,
                        "expected an operation, `imm`, `symbol` or `frame_slot`",
                        "",
                    ));
                }
            };
            shapes.extend(found.into_iter().map(|shape| (shape, ModeSet::single(mode))));
        }
    }
    shapes.sort_unstable();
    shapes.dedup_by(|later, earlier| {
        let is_same = later.0 == earlier.0;
        earlier.1.0 |= if is_same { later.1.0 } else { 0 };
        is_same
    });
    Ok(Claim { span: record.span(), condition: cx.predicates(record)?, shapes })
}

fn shapes_of(cx: &Context, op: Op, types: &[Type], mode: ModeId, span: Span) -> Result<Vec<Shape>> {
    let operation = cx.program.operation(op);
    let has_operand = !matches!(operation.signature.operands.first(), None | Some((_, Slot::Block)));
    let conds = if operation.conditions().is_empty() { &[Cond::FALSE] } else { operation.conditions() };
    let mut shapes = Vec::new();
    for types in typings(&cx.program, op, Open::Only(types), mode, span)? {
        let (operand, result) = (if has_operand { types[0] } else { Type::VOID }, types[types.len() - 1]);
        shapes.extend(conds.iter().map(|&cond| Shape { op, cond, result, operand }));
    }
    Ok(shapes)
}
