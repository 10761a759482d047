//! A claim about an operation, as the rule that builds it again with one change.

use std::collections::BTreeSet;

use patsel_core::{Flags, Op, Type};
use patsel_meaning::{Expr, Fact, Input};
use patsel_tablegen::{Record, Value};

use super::Context;
use super::fields::Fields;
use super::typing::{Open, typings};
use super::vocabulary::Entity;
use crate::model::{
    Id, Instance, ModeId, ModeSet, Node, NodeId, NodeKind, OpNode, Program, Rule, RuleKind, Slot, Table,
    TypeVar,
};
use crate::obligations::{Lanes, Obligation, Subject};

/// A mode, and the types of an operation's operands and then of its result.
pub(super) type Typings = BTreeSet<(ModeId, Vec<Type>)>;

#[derive(Clone, Copy)]
pub(super) enum Change {
    /// Of the first two operands.
    Exchange,
    /// Of the operand at this place.
    Freeze(usize),
}

/// The rule keeps the flags. `cond` is the condition that it matches, and the one that it builds if that is another.
pub(super) fn restate(
    cx: &Context,
    op: Op,
    record: &Record,
    verb: &str,
    cond: Option<(NodeKind, Option<NodeKind>)>,
    change: Change,
    types: &Typings,
) -> Rule {
    let operation = cx.program.operation(op);
    let (result_type, cond_type) =
        (operation.result_binding() as usize, operation.condition_binding() as usize);
    let mut nodes = Table::<NodeId, Node>::default();
    let mut add = |kind, ty: usize, name: Option<&str>| {
        nodes.push(Node {
            kind,
            ty: TypeVar::new(ty),
            class: None,
            name: name.map(str::to_owned),
            span: operation.span,
        })
    };
    let (matched, built) = cond.unzip();
    let cond = matched.map(|kind| add(kind, cond_type, Some("condition")));
    let operands = operation.signature.operands.iter().enumerate().map(|(at, (name, slot))| {
        add(if *slot == Slot::Block { NodeKind::Block } else { NodeKind::Value }, at, Some(name))
    });
    let operands = operands.collect();
    let mut node = OpNode { op, cond, operands, flags: Flags::NONE, flags_if: Vec::new(), one_use: false };
    let root = add(NodeKind::Op(node.clone()), result_type, None);

    match change {
        Change::Exchange => node.operands.swap(0, 1),
        Change::Freeze(at) => {
            let frozen =
                OpNode { op: Op::FREEZE, cond: None, operands: vec![node.operands[at]], ..node.clone() };
            node.operands[at] = add(NodeKind::Op(frozen), at, None);
        }
    }
    node.cond = built.flatten().map(|kind| add(kind, cond_type, None)).or(cond);
    let has = |flag| Expr::input(Input::Fact(Fact::Has(flag), root.0));
    node.flags_if = operation.promises.iter().map(|&(flag, _)| (flag, has(flag))).collect();
    let result = add(NodeKind::Op(node), result_type, None);

    let instances = types.iter().map(|(mode, types)| Instance {
        modes: ModeSet::single(*mode),
        types: types.iter().copied().chain([Type::I8]).collect(),
    });
    let name = format!("{}.{verb}", record.name());
    Rule {
        trusted: record.trusted(),
        instances: instances.collect(),
        is_lane_wise: operation.is_lane_wise,
        ..Rule::claim(name, cx.origin(record), RuleKind::Combine, nodes, root, result)
    }
}

/// A meaning may be too large to work out at a type at which nothing uses it. Where a rule does, that rule says so.
pub(super) fn keep_what_can_be_stated(claim: &mut Rule, program: &Program) {
    let instances = std::mem::take(&mut claim.instances).into_iter();
    let can_be_stated = |instance: &Instance| {
        Obligation::of(Subject { program, rule: claim, instance }, Lanes::Few, &[]).is_ok()
    };
    claim.instances = instances.filter(can_be_stated).collect();
}

pub(super) fn operations<'a>(cx: &Context<'a>) -> Vec<(Op, &'a Record)> {
    let op = |record: &'a Record| match cx.entity(&Value::Record(record.id()))? {
        // Another record may have taken its place.
        Entity::Op(op) if cx.program.operation(*op).span == record.span() => Some((*op, record)),
        _ => None,
    };
    cx.records.derived_from("Op").filter_map(op).collect()
}

/// The types that a rule's open ones range over by default.
pub(super) fn usual(program: &Program, op: Op) -> Typings {
    let in_mode = |mode| {
        let found = typings(program, op, Open::Listed(&[]), mode, program.operation(op).span);
        found.unwrap_or_default().into_iter().map(move |types| (mode, types))
    };
    let exists = |ty: &Type| program.own_ir.as_ref().is_none_or(|ir| ir.has_type(*ty));
    program.subtargets.modes.ids().flat_map(in_mode).filter(|(_, types)| types.iter().all(exists)).collect()
}

/// The types at which rules match or build the operation.
pub(super) fn used(program: &Program, op: Op) -> Typings {
    let mut found = Typings::new();
    for rule in program.rules.values() {
        for (id, node) in
            rule.nodes.iter().filter(|(_, node)| node.kind.as_op().is_some_and(|node| node.op == op))
        {
            for instance in &rule.instances {
                let types =
                    node.kind.operands().iter().chain([&id]).map(|node| rule.type_of(*node, instance));
                found.extend(instance.modes.iter().map(|mode| (mode, types.clone().collect())));
            }
        }
    }
    found
}
