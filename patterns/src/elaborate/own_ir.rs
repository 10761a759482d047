//! The records of `ir.pat`. Rules are read with the built-in signatures, and only then fitted to the IR.

use std::collections::{BTreeMap, BTreeSet};

use patsel_core::{Flags, Op};
use patsel_meaning::{Expr, Fact, Input};
use patsel_tablegen::Record;

use super::fields::{Fields, error};
use super::vocabulary::Entity;
use super::{Context, Result};
use crate::model::{NodeKind, Operation, Outcome, OwnIr, Rule};

/// The engine knows what these mean, whatever a file says.
const FIXED_MEANINGS: [Op; 3] = [Op::ICMP, Op::FCMP, Op::FREEZE];

impl Context<'_> {
    /// Whether `record` derives from that class of `ir.pat`, and not from a user's class of the same name.
    pub(super) fn is_a_in_ir(&self, record: &Record, class: &str) -> bool {
        self.is_a_in("ir.pat", record, class)
    }
}

/// Notes that `own` is to take the place of a built-in operation, and gives that.
pub(super) fn redefine(cx: &mut Context, record: &Record, own: Operation) -> Result<Op> {
    let op = cx.entity_in(record, "Replaces", "a built-in operation", |entity| match entity {
        Entity::Op(op) if op.name().is_some() => Some(*op),
        _ => None,
    })?;
    let (built_in, span) = (cx.program.operation(op), record.span_of("Replaces"));
    let name = &built_in.name;
    if FIXED_MEANINGS.contains(&op) || !built_in.is_lane_wise {
        let help = "declare yours without `InPlaceOf`, and leave this one out of the IR";
        return Err(error(span, format!("the meaning of `{name}` cannot be replaced"), "").help(help));
    }
    let is_alike = own.signature.has_types_of(&built_in.signature) && own.accepts == built_in.accepts;
    if !is_alike || !own.is_lane_wise || !own.is_arithmetic() {
        let message = format!("`{}` cannot stand for `{name}`", own.name);
        return Err(error(span, message, "it must take the same types, work on lanes and touch no memory"));
    }
    if let Some(first) = cx.redefinitions.get(&op) {
        return Err(
            error(span, format!("`{name}` has two meanings"), "a second").label(first.span, "the first")
        );
    }
    cx.redefinitions.insert(op, own);
    Ok(op)
}

/// Gives the operations their own meanings, and keeps the rules that the IR has words for.
pub(super) fn declare(cx: &mut Context) {
    if !cx.sources.has_built_in("ir.pat") {
        return;
    }
    cx.visit_each("IR", |cx, record| {
        if cx.program.own_ir.is_some() {
            return Err(error(record.span(), "a file describes one IR", "a second"));
        }
        let mut ir = own_ir(cx, record)?;
        let originals = install_meanings(cx, &ir);
        refuse_poison(cx, record, &ir)?;
        fit_rules(cx, record, &mut ir, &originals)?;
        cx.program.own_ir = Some(ir);
        // The bundled back end has LLVM's meanings.
        cx.program.target.iter_mut().for_each(|target| target.is_standalone = true);
        Ok(())
    });
    if let Some(own) = cx.redefinitions.values().next().filter(|_| cx.errors.is_empty()) {
        let message = format!("`{}` replaces an operation, but the file describes no IR", own.name);
        cx.errors.push(error(own.span, message, "").help("list its operations: `def : IR<[add, sub]>;`"));
    }
}

fn own_ir(cx: &Context, record: &Record) -> Result<OwnIr> {
    let op = |entity: &Entity| if let Entity::Op(op) = entity { Some(*op) } else { None };
    let redefined: BTreeSet<Op> = cx.redefinitions.keys().copied().collect();
    let declared = cx
        .program
        .operations
        .iter()
        .filter(|(_, own)| own.construct.is_some() || !cx.sources.is_built_in(own.span));
    let listed = cx.entities_in(record, "Operations", "operations", op)?;
    Ok(OwnIr {
        operations: declared.map(|(op, _)| op).chain(listed).chain(redefined.iter().copied()).collect(),
        redefined,
        types: cx.types_in(record, "Types")?.iter().map(|ty| ty.values()[0].lane()).collect(),
        has_poison: record.bit("hasPoison")?,
        left_out: Vec::new(),
    })
}

/// Gives the meanings that were replaced.
fn install_meanings(cx: &mut Context, ir: &OwnIr) -> BTreeMap<Op, Operation> {
    let operations = &mut cx.program.operations.0;
    let own = std::mem::take(&mut cx.redefinitions).into_iter();
    let originals = own.filter_map(|(op, own)| Some((op, operations.insert(op, own)?))).collect();
    if !ir.has_poison {
        operations.values_mut().for_each(|operation| operation.promises.clear());
    }
    originals
}

fn refuse_poison(cx: &Context, record: &Record, ir: &OwnIr) -> Result<()> {
    let passes_on = |input: &Input| matches!(input, Input::Fact(Fact::IsPoison, _));
    let makes_poison = |operation: &&Operation| {
        operation.poison_lanes.is_some()
            || operation.poison.as_bool() != Some(false) && !operation.poison.inputs().iter().any(passes_on)
    };
    match ir.operations.iter().map(|&op| cx.program.operation(op)).find(makes_poison) {
        Some(Operation { name, .. }) if !ir.has_poison => {
            Err(error(record.span(), format!("`{name}` can give poison, which this IR does not have"), "")
                .help(format!("say what it gives there, with an `Op` that is `InPlaceOf<{name}>`")))
        }
        _ => Ok(()),
    }
}

fn fit_rules(
    cx: &mut Context,
    record: &Record,
    ir: &mut OwnIr,
    originals: &BTreeMap<Op, Operation>,
) -> Result<()> {
    let rules = std::mem::take(&mut cx.program.rules).into_values();
    let without = record.texts("Without")?;
    let is_called = |rule: &Rule, name: &String| {
        rule.origin.is_built_in && (rule.name == *name || rule.group.as_ref() == Some(name))
    };
    let is_unknown = |name: &&String| !rules.iter().any(|rule| is_called(rule, name));
    if let Some(name) = without.iter().find(is_unknown).filter(|_| !rules.is_empty()) {
        let message = format!("no included rule or group is called `{name}`");
        let names = rules.iter().map(|rule| rule.name.as_str());
        return Err(error(record.span_of("Without"), message, "").suggest(name, names));
    }

    let (mut kept, mut unfit) = (Vec::new(), Vec::new());
    for mut rule in rules {
        let fitted = match without.iter().any(|name| is_called(&rule, name)) {
            true => Err("`Without` names it".to_owned()),
            false => fit(cx, ir, &mut rule, originals),
        };
        match fitted {
            Ok(()) => kept.push(rule),
            Err(reason) => unfit.push((rule, reason)),
        }
    }
    // A record serves if any of its forms does.
    let mut settled: BTreeSet<String> = kept.iter().map(|rule| rule.name.clone()).collect();
    for (rule, reason) in unfit.into_iter().filter(|(rule, _)| settled.insert(rule.name.clone())) {
        if rule.origin.is_built_in {
            ir.left_out.push((rule.name, reason));
        } else {
            cx.errors.push(rule.error(format!("rule `{}` does not suit the IR: {reason}", rule.name), ""));
        }
    }
    cx.program.rules = kept.into();
    Ok(())
}

/// Narrows `rule` to what the IR has, or says why nothing is left of it.
fn fit(
    cx: &Context,
    ir: &OwnIr,
    rule: &mut Rule,
    originals: &BTreeMap<Op, Operation>,
) -> std::result::Result<(), String> {
    let is_ir = |id| rule.is_left(id) || !rule.kind.emits_instructions();
    let operations: Vec<_> =
        rule.nodes.ids().filter(|&id| is_ir(id) && rule.nodes[id].kind.as_op().is_some()).collect();
    let mut has_lost_flags = false;
    for &id in &operations {
        let is_matched = rule.is_left(id);
        let NodeKind::Op(node) = &mut rule.nodes[id].kind else { continue };
        let operation = cx.program.operation(node.op);
        if !ir.operations.contains(&node.op) {
            return Err(format!("it needs `{}`", operation.name));
        }
        let is_stock = ir.has_poison && !ir.redefined.contains(&node.op);
        let taken = cx.program.flags_of(node.op) - if is_stock { Flags::NONE } else { Flags::FAST };
        let written = node.flags_if.iter().fold(node.flags, |all, (flag, _)| all | *flag);
        if let Some((_, flag)) = (written - taken).iter().next() {
            if is_matched || !rule.origin.is_built_in {
                return Err(format!("`{}` has no flag `{flag}`", operation.name));
            }
            // Without a flag a result is only less poisonous.
            node.flags = node.flags & taken;
            node.flags_if.retain(|(flag, _)| taken.contains(*flag));
            has_lost_flags = true;
        }
    }
    if has_lost_flags && rebuilds_root(rule) {
        return Err("it only sets flags".to_owned());
    }

    let types: Vec<_> = (operations.iter().flat_map(|id| rule.nodes[*id].kind.operands().iter().chain([id])))
        .filter(|&&id| rule.nodes[id].kind != NodeKind::Block)
        .map(|&id| rule.nodes[id].ty)
        .collect();
    rule.instances.retain(|instance| types.iter().all(|&ty| ir.has_type(instance.types[ty])));
    if rule.instances.is_empty() {
        return Err("it applies at none of the IR's types".to_owned());
    }

    let is_redefined =
        |id: &_| rule.nodes[*id].kind.as_op().is_some_and(|node| ir.redefined.contains(&node.op));
    if rule.origin.is_built_in && operations.iter().any(is_redefined) {
        rule.is_adapted = true;
        rule.guards.extend(guards_against_poison(rule, originals));
    }
    Ok(())
}

fn rebuilds_root(rule: &Rule) -> bool {
    let Outcome::Replace(result) = rule.outcome else { return false };
    let both = rule.nodes[rule.root].kind.as_op().zip(rule.nodes[result].kind.as_op());
    both.is_some_and(|(old, new)| (old.op, old.cond, &old.operands) == (new.op, new.cond, &new.operands))
}

/// A library rule owes nothing where its left side is poison. Where constants decide that, as a shift's amount
/// does, a guard keeps it from those cases, so that it can be right for an IR that gives them a value.
fn guards_against_poison(rule: &Rule, originals: &BTreeMap<Op, Operation>) -> Vec<Expr> {
    let guards = rule.left().filter_map(|(id, node)| {
        let node = node.kind.as_op()?;
        let poison = &originals.get(&node.op)?.poison;
        let poison = poison.renumber(|binding| node.operands.get(binding as usize).unwrap_or(&id).0);
        let is_known = |input: &Input| match *input {
            Input::Value(node) => rule.nodes.values()[node as usize].kind == NodeKind::Constant,
            input => matches!(input, Input::Width(_)),
        };
        let inputs = poison.inputs();
        (!inputs.is_empty() && inputs.iter().all(is_known)).then(|| poison.equals(&Expr::bool(false)))
    });
    guards.collect()
}
