//! The names of rules, and the order in which they are tried.

use std::cmp::Reverse;

use patsel_tablegen::Record;
use rustc_hash::FxHashMap;

use crate::elaborate::Context;
use crate::model::{Machine, NodeId, NodeKind, OperandKind, Outcome, Program, Rule};

/// The more specific rule first, then the cheaper. Of the rest, one that applies more narrowly comes first,
/// since it would otherwise never be reached; then source order decides.
pub(super) fn sort(rules: &mut [Rule]) {
    rules.sort_by_cached_key(|rule| {
        let cases = rule.condition.cases().iter();
        let features = cases.map(|case| (case.present | case.absent).indices().count()).min();
        (rule.kind, Reverse(rule.specificity), rule.cost, Reverse(features), rule.instances.len())
    });
}

/// Adds what the rule's sides give to its specificity and cost.
pub(super) fn measure(rule: &mut Rule, machine: &Machine) {
    let edges = rule.left().map(|(_, node)| node.kind.operands().len() + usize::from(has_cond(&node.kind)));
    let repeats = edges.sum::<usize>() - rule.root.0 as usize;
    let tests = rule.left().map(|(_, node)| match &node.kind {
        NodeKind::Op(node) => 4 + node.flags.iter().count() + usize::from(node.one_use),
        NodeKind::Literal(_) => 4,
        NodeKind::Constant | NodeKind::Symbol | NodeKind::FrameSlot => 2,
        NodeKind::Cond(_) => 1,
        _ => 0,
    });
    let is_guarded = !rule.guards.is_empty() || rule.rust_guard.is_some();
    rule.specificity += (tests.sum::<usize>() + repeats + usize::from(is_guarded)) as i64;

    let is_constant = |id: &NodeId| {
        matches!(rule.nodes[*id].kind, NodeKind::Constant | NodeKind::Literal(_) | NodeKind::Computed(_))
    };
    let costs = rule.right().map(|(_, node)| match &node.kind {
        NodeKind::Instruction { instruction, inputs } => {
            let instruction = &machine.instructions[*instruction];
            let operands = instruction.inputs().iter().zip(inputs);
            let materialised = operands.filter(|(operand, input)| {
                matches!(operand.kind, OperandKind::Register(_)) && is_constant(input)
            });
            instruction.cost + materialised.count() as u32
        }
        NodeKind::Op(_) => u32::from(!rule.kind.emits_instructions()),
        _ => 0,
    });
    rule.cost = costs.sum();
}

fn has_cond(kind: &NodeKind) -> bool {
    kind.as_op().is_some_and(|node| node.cond.is_some())
}

/// Names anonymous rules after their sides, so that a name outlives edits elsewhere in the file.
#[derive(Default)]
pub(super) struct Names {
    uses: FxHashMap<String, u32>,
}

impl Names {
    pub fn give(&mut self, cx: &Context, record: &Record, forms: &mut [Rule]) {
        let mut name = record.name().to_owned();
        if let Some(rule) = forms.first().filter(|_| record.is_anonymous() || name.starts_with("anonymous_"))
        {
            let right = match rule.outcome {
                Outcome::Replace(node) => word(&cx.program, rule, node),
                Outcome::KnownBits { .. } => "known_bits",
                Outcome::SignBits(_) => "sign_bits",
                Outcome::DemandedBits { .. } => "demanded_bits",
            };
            name = format!("{}.{right}", word(&cx.program, rule, rule.root));
            let uses = self.uses.entry(name.clone()).or_default();
            *uses += 1;
            if *uses > 1 {
                name = format!("{name}.{uses}");
            }
        }
        forms.iter_mut().for_each(|rule| rule.name.clone_from(&name));
    }
}

fn word<'a>(program: &'a Program, rule: &Rule, node: NodeId) -> &'a str {
    match &rule.nodes[node].kind {
        NodeKind::Op(operation) if node == rule.root || !rule.is_left(node) => {
            &program.operation(operation.op).name
        }
        NodeKind::Instruction { instruction, .. } => &program.machine.instructions[*instruction].name,
        NodeKind::Output { of: node, .. } => word(program, rule, *node),
        NodeKind::Sequence(steps) | NodeKind::Outputs(steps) if !steps.is_empty() => {
            word(program, rule, steps[0])
        }
        NodeKind::Constant | NodeKind::Literal(_) | NodeKind::Computed(_) => "imm",
        NodeKind::Symbol => "symbol",
        NodeKind::FrameSlot => "frame_slot",
        _ => "value",
    }
}
