//! Flags that a right side must drop, or could have.

use patsel_core::Flags;
use patsel_patterns::checks::refutes;
use patsel_patterns::model::{NodeKind, OpNode, Program, Rule, RuleKind};
use patsel_tablegen::Span;

use crate::edits::{Change, Definition};

/// A flag, with its name, on the operation that is written at a place.
type Written = (Span, Flags, &'static str);

fn operations(rule: &Rule) -> impl Iterator<Item = (Span, &OpNode)> {
    rule.right().filter_map(|(_, node)| Some((node.span, node.kind.as_op()?)))
}

fn possible_flags(node: &OpNode) -> Flags {
    node.flags_if.iter().fold(node.flags, |all, (flag, _)| all | *flag)
}

/// Drops as few flags as leave the rules right, if any do.
pub fn removal(program: &Program, rules: &[&Rule], definition: &Definition) -> Option<Change> {
    let mut dropped: Vec<Written> = Vec::new();
    for (span, node) in rules.iter().flat_map(|rule| operations(rule)) {
        for (flag, name) in possible_flags(node).iter() {
            if !dropped.contains(&(span, flag, name)) {
                dropped.push((span, flag, name));
            }
        }
    }
    let is_right = |dropped: &[Written]| rules.iter().all(|rule| !refutes(program, &without(rule, dropped)));
    if dropped.is_empty() || !is_right(&dropped) {
        return None;
    }
    for place in (0..dropped.len()).rev() {
        let kept = dropped.remove(place);
        if dropped.is_empty() || !is_right(&dropped) {
            dropped.insert(place, kept);
        }
    }
    let pieces: Option<Vec<_>> =
        dropped.iter().map(|(span, _, name)| definition.without_flag(*span, name)).collect();
    let names: Vec<String> = dropped.iter().map(|(.., name)| format!("`{name}`")).collect();
    Some((format!("drop {} from the right side", names.join(" and ")), definition.edit(pieces?.concat())))
}

fn without(rule: &Rule, dropped: &[Written]) -> Rule {
    let mut edited = rule.clone();
    for (id, node) in rule.right() {
        let NodeKind::Op(operation) = &mut edited.nodes[id].kind else { continue };
        for (_, flag, _) in dropped.iter().filter(|(span, ..)| *span == node.span) {
            operation.flags = Flags::from_bits(operation.flags.to_bits() & !flag.to_bits());
            operation.flags_if.retain(|(own, _)| own != flag);
        }
    }
    edited
}

/// For each flag that an operation of the right side lacks: setting it always, or else where the root has it.
pub fn additions(program: &Program, rules: &[&Rule], definition: &Definition) -> Vec<Change> {
    let rule = rules[0];
    let Some(root) = rule.nodes[rule.root].kind.as_op().filter(|_| rule.kind == RuleKind::Combine) else {
        return Vec::new();
    };
    let flags_of =
        |node: &OpNode| program.operation(node.op).promises.iter().flat_map(|(flag, _)| flag.iter());
    let mut changes = Vec::new();
    for (id, node) in rule.right() {
        let Some(operation) = node.kind.as_op() else { continue };
        let operation_name = &program.operation(operation.op).name;
        for (flag, name) in flags_of(operation).filter(|(flag, _)| !possible_flags(operation).contains(*flag))
        {
            let mut always = rule.clone();
            if let NodeKind::Op(operation) = &mut always.nodes[id].kind {
                operation.flags |= flag;
            }
            let (title, head) = if !refutes(program, &always) {
                (format!("set `{name}` on the `{operation_name}`"), name.to_owned())
            } else if flags_of(root).any(|(own, _)| own == flag) {
                (
                    format!("keep the root's `{name}` on the `{operation_name}`"),
                    format!("{name} [{{ has_{name}(result) }}],"),
                )
            } else {
                continue;
            };
            changes.extend(definition.wrapped(node.span, &head).map(|edit| (title, edit)));
        }
    }
    changes
}
