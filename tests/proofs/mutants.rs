//! Alters rules one at a time, and counts how many of those that become wrong a build catches.

use std::time::Duration;

use patsel_meaning::{Binary, Expr, Kind, Node};
use patsel_patterns::checks;
use patsel_patterns::model::{Instruction, NodeKind, Operation, Program, Rule};
use patsel_prover::Outcome;

use crate::{load, roots, settings};

/// Of each kind of alteration, from each root file; evenly spaced.
const MUTANTS_PER_KIND: usize = 24;

type Alteration = fn(&Program, &Rule) -> Vec<Rule>;

const ALTERATIONS: [(&str, Alteration); 5] = [
    ("swap operands", swap_operands),
    ("change an opcode", change_an_opcode),
    ("move a bound by one", move_a_bound),
    ("add a flag", add_a_flag),
    ("drop a guard", drop_a_guard),
];

/// A mutant for each node of the right side that `alter` changes.
fn each_node(rule: &Rule, alter: impl Fn(&mut NodeKind) -> Option<()>) -> Vec<Rule> {
    let mutants = rule.right().filter_map(|(id, node)| {
        let mut mutant = rule.clone();
        alter(&mut mutant.nodes[id].kind)?;
        (mutant.nodes[id].kind != node.kind).then_some(mutant)
    });
    mutants.collect()
}

fn swap_operands(program: &Program, rule: &Rule) -> Vec<Rule> {
    each_node(rule, |kind| {
        let (operands, are_alike): (_, Vec<bool>) = match kind {
            NodeKind::Op(node) if !program.operation(node.op).is_commutable => {
                let slots = &program.operation(node.op).signature.operands;
                (&mut node.operands, slots.windows(2).map(|two| two[0].1 == two[1].1).collect())
            }
            NodeKind::Instruction { instruction, inputs } => {
                let places = program.machine.instructions[*instruction].inputs();
                (inputs, places.windows(2).map(|two| two[0].kind == two[1].kind).collect())
            }
            _ => return None,
        };
        let first = are_alike.iter().position(|alike| *alike)?;
        operands.swap(first, first + 1);
        Some(())
    })
}

/// The next after `current` that `is_alike`, going round.
fn next_alike<I: Copy + PartialEq, T>(
    all: Vec<(I, &T)>,
    current: I,
    is_alike: impl Fn(&T) -> bool,
) -> Option<I> {
    let place = all.iter().position(|(id, _)| *id == current)?;
    all[place + 1..].iter().chain(&all[..place]).find(|(_, other)| is_alike(other)).map(|(id, _)| *id)
}

fn change_an_opcode(program: &Program, rule: &Rule) -> Vec<Rule> {
    each_node(rule, |kind| {
        match kind {
            NodeKind::Op(node) if !rule.kind.emits_instructions() => {
                let own = program.operation(node.op);
                let shape = |op: &Operation| {
                    let signature = &op.signature;
                    let slots: Vec<_> = signature.operands.iter().map(|(_, slot)| slot.clone()).collect();
                    (
                        slots,
                        signature.result.clone(),
                        signature.variables.clone(),
                        signature.relations.clone(),
                        signature.conditions,
                    )
                };
                let is_alike = |other: &Operation| {
                    other.is_lane_wise
                        && own.is_lane_wise
                        && other.accepts == own.accepts
                        && shape(other) == shape(own)
                };
                node.op = next_alike(program.operations.iter().collect(), node.op, is_alike)?;
            }
            NodeKind::Instruction { instruction, .. } => {
                let all = &program.machine.instructions;
                let shape = |of: &Instruction| {
                    (
                        of.output_count,
                        of.semantics.is_some(),
                        of.operands.iter().map(|operand| operand.kind).collect::<Vec<_>>(),
                    )
                };
                let own = shape(&all[*instruction]);
                *instruction = next_alike(all.iter().collect(), *instruction, |other| shape(other) == own)?;
            }
            _ => return None,
        }
        Some(())
    })
}

/// `node` with one comparison moved by one, for each comparison and each direction.
fn moved(node: &Node) -> Vec<Node> {
    let with = |place: usize, operand: Node| {
        let mut node = node.clone();
        node.operands[place] = operand;
        node
    };
    let mut all: Vec<Node> = (0..node.operands.len())
        .flat_map(|place| moved(&node.operands[place]).into_iter().map(move |new| with(place, new)))
        .collect();
    if let Kind::Binary(Binary::Less) = node.kind {
        all.extend([1, -1].map(|step| {
            let step = Node { kind: Kind::Int(step.into()), operands: Vec::new() };
            with(1, Node { kind: Kind::Binary(Binary::Add), operands: vec![node.operands[1].clone(), step] })
        }));
    }
    all
}

fn move_a_bound(_: &Program, rule: &Rule) -> Vec<Rule> {
    let mut mutants = Vec::new();
    for (place, guard) in rule.guards.iter().enumerate() {
        for root in moved(guard.root()) {
            let mut mutant = rule.clone();
            mutant.guards[place] = Expr::new(root, guard.ty().clone());
            mutants.push(mutant);
        }
    }
    mutants
}

fn add_a_flag(program: &Program, rule: &Rule) -> Vec<Rule> {
    each_node(rule, |kind| {
        let NodeKind::Op(node) = kind else { return None };
        node.flags |=
            program.operation(node.op).promises.iter().find(|(flag, _)| !node.flags.contains(*flag))?.0;
        Some(())
    })
}

fn drop_a_guard(_: &Program, rule: &Rule) -> Vec<Rule> {
    let without = |place| {
        let mut mutant = rule.clone();
        drop(mutant.guards.remove(place));
        mutant
    };
    (0..rule.guards.len()).map(without).collect()
}

#[test]
#[ignore = "needs z3"]
fn a_build_catches_nearly_all_wrong_mutants() {
    let (mut caught, mut missed) = (0, 0);
    for root in roots() {
        let (_, mut program) = load(&root);
        let mut survivors = Vec::new();
        for (what, alter) in ALTERATIONS {
            let rules = program.rules.values().iter().filter(|rule| rule.rust_guard.is_none());
            let mutants: Vec<Rule> = rules.flat_map(|rule| alter(&program, rule)).collect();
            let spacing = mutants.len().div_ceil(MUTANTS_PER_KIND).max(1);
            for (number, mutant) in mutants.into_iter().enumerate().step_by(spacing) {
                if checks::refutes(&program, &mutant) {
                    caught += 1;
                } else {
                    survivors.push(Rule { name: format!("{} ({what}, {number})", mutant.name), ..mutant });
                }
            }
        }
        // A sample that fails is a counterexample, so only the survivors need the solver.
        program.rules = survivors.into();
        let report =
            patsel_prover::prove(&program, &settings(Duration::from_millis(100)), |_, _| ()).unwrap();
        for rule in report.rules.iter().filter(|rule| matches!(rule.outcome, Outcome::Refuted(_))) {
            println!("missed in {}: {}", root.display(), rule.name);
            missed += 1;
        }
    }
    println!("a build catches {caught} of {} wrong mutants", caught + missed);
    assert!(caught >= 200 && caught * 100 >= (caught + missed) * 95);
}
