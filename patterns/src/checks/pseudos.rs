//! Pseudos that nothing expands on some processor, or that Rust does.

use patsel_core::{FeatureSet, Type};
use patsel_meaning::Input;
use patsel_tablegen::Diagnostic;

use super::holes::{Processors, why_not};
use super::workbench::Workbench;
use crate::interpreter::{Build, RuleIndex};
use crate::model::{Immediate, Instruction, InstructionId, NodeKind, OperandKind, Program, RuleKind};

pub fn find(program: &Program) -> Vec<Diagnostic> {
    let index = RuleIndex::new(program);
    let mut errors = Vec::new();
    for (id, pseudo) in program.machine.instructions.iter() {
        if !pseudo.has_post_isel_hook || pseudo.hook.is_some() || pseudo.address_mode.is_some() {
            continue;
        }
        let (mut processors, mut example) = (Processors::default(), None);
        for (processor, features) in
            program.subtargets.declared().filter(|(_, features)| pseudo.condition.holds(*features))
        {
            if let Some(text) = unexpanded(program, &index, id, features) {
                processors.add(program, processor, features);
                example.get_or_insert((text, features));
            }
        }
        if let Some((text, features)) = example {
            let rules = program.rules_of(RuleKind::Expand).map(|(_, rule)| rule).filter(|rule| {
                matches!(rule.nodes[rule.root].kind, NodeKind::Instruction { instruction, .. } if instruction == id)
            });
            let error = Diagnostic::error(format!("nothing expands `{}` on {processors}", pseudo.name));
            let mut error = pseudo.origin.locate(error, "");
            for rule in rules {
                let reason = why_not(program, &rule.condition, features);
                error = error
                    .label(rule.origin.span, reason.unwrap_or_else(|| format!("this does not match {text}")));
            }
            errors.push(error.help(
                "add an `Expand` rule, or give the pseudo `Predicates` that leave these processors out",
            ));
        }
    }
    errors
}

/// No check can look into a hook.
pub fn unjudged(program: &Program) -> Vec<Diagnostic> {
    let pseudos = program.machine.instructions.values().iter().filter(|pseudo| pseudo.trusted.is_none());
    let warnings = pseudos.filter_map(|pseudo| {
        let (name, hook) = (&pseudo.name, pseudo.hook.as_ref()?);
        let message = format!("the expansion of `{name}` is not checked: it is the Rust method `{hook}`");
        Some(pseudo.origin.locate(Diagnostic::warning(message), "").help(super::VOUCH))
    });
    warnings.collect()
}

/// A use of the pseudo that no rule takes, trying the edges of its immediates.
fn unexpanded(
    program: &Program,
    index: &RuleIndex,
    id: InstructionId,
    features: FeatureSet,
) -> Option<String> {
    let (machine, mode) = (&program.machine, program.subtargets.mode_of(features)?);
    let pseudo: &Instruction = &machine.instructions[id];
    let type_of = |kind| program.operand_type(kind, mode);
    let choices = pseudo.inputs().iter().map(|input| match input.kind {
        OperandKind::Immediate(id) => edges(&machine.immediates[id]),
        _ => Vec::new(),
    });
    let choices: Vec<Vec<u128>> = choices.collect();
    let mut bench = Workbench::new(program, index, features, mode);
    for round in 0..choices.iter().map(Vec::len).max().unwrap_or(0).max(1) {
        let mut inputs = Vec::new();
        for (input, choices) in pseudo.inputs().iter().zip(&choices) {
            let ty = type_of(input.kind);
            inputs.push(match input.kind {
                OperandKind::Immediate(_) => {
                    bench.build_constant(*choices.get(round % choices.len().max(1))?, ty)
                }
                OperandKind::Symbol => bench.leaf(NodeKind::Symbol, ty, &input.name),
                OperandKind::Block => bench.leaf(NodeKind::Block, ty, &input.name),
                _ => bench.leaf(NodeKind::Value, ty, &input.name),
            });
        }
        let ty = pseudo.outputs().first().map_or(Type::VOID, |output| type_of(output.kind));
        let root = bench.add(NodeKind::Instruction { instruction: id, inputs }, ty);
        if bench.first_match(RuleKind::Expand, root).ok()?.is_none() {
            return Some(bench.text(root, 1));
        }
    }
    None
}

/// Valid values of an immediate near each power of two.
fn edges(immediate: &Immediate) -> Vec<u128> {
    let mask = Type::int(immediate.width).mask();
    let powers = (0..immediate.width).map(|bit| 1u128 << bit);
    let mut edges: Vec<u128> = powers
        .flat_map(|power| [power - 1, power, !power, power.wrapping_neg()])
        .map(|bits| bits & mask)
        .collect();
    edges.sort_unstable();
    edges.dedup();
    edges.retain(|bits| {
        let known = |input| match input {
            Input::Value(_) => Some((*bits).into()),
            Input::Width(_) => Some(immediate.width.into()),
            _ => None,
        };
        immediate.valid.as_ref().is_none_or(|valid| valid.evaluate(known).is_ok_and(|holds| holds != 0))
    });
    edges
}
