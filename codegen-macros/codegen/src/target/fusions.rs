//! `Fuse` rules: a function for each, and an entry in the tables of both its parts.

use std::collections::BTreeMap;

use patsel_patterns::model::{InstructionId, NodeId, OperandKind, RuleId, RuleKind};

use super::emit::{RightSide, Stage, machine_place};
use super::expand;
use crate::code::{Code, code};
use crate::generator::{Generator, number};
use crate::scope::Scope;

pub fn functions(generator: &Generator) -> Code {
    generator.program.rules_of(RuleKind::Fuse).map(|(id, _)| function(generator, id)).collect()
}

/// The `Fusion`s that each instruction is a part of.
pub fn entries(generator: &Generator) -> BTreeMap<InstructionId, Vec<Code>> {
    let mut entries = BTreeMap::<_, Vec<Code>>::new();
    for (id, rule) in generator.program.rules_of(RuleKind::Fuse) {
        let parts: Vec<InstructionId> = rule.matched().map(|(_, part, _)| part).collect();
        for own in 0..2 {
            let (partner, apply) =
                (&generator.names.instructions[parts[1 - own]], &generator.names.rules[id]);
            let is_first = own == 0;
            entries
                .entry(parts[own])
                .or_default()
                .push(code!(Fusion { partner: opcode::#partner, is_first: #is_first, apply: #apply }));
        }
    }
    entries
}

fn function(generator: &Generator, id: RuleId) -> Code {
    let mut scope = Scope::new(generator, id, code!(return false));
    let (rule, guards) = (scope.rule, scope.guards());
    let (mut stage, mut first) = (Fused { results: Vec::new() }, 0);
    for (_, part, _) in rule.matched() {
        let part = &generator.program.machine.instructions[part];
        stage.results.extend(first..first + machine_place(part, part.output_count));
        first += machine_place(part, part.operands.len());
    }
    let side = RightSide::new(&mut scope, &stage);
    let (computed, emitted) = (side.computed.clone(), side.emitted());
    let (left, doc, name) = (expand::left_side(&mut scope), scope.doc(), &generator.names.rules[id]);
    let holds = generator.condition(&rule.condition);
    code! {
        #doc
        fn #name(code: &mut Code, features: FeatureSet, operands: &[Operand]) -> bool {
            let true = #holds(features) else { return false };
            #left #guards #computed #emitted true
        }
    }
}

struct Fused {
    /// The places of the parts' results among `operands`.
    results: Vec<usize>,
}

impl Stage for Fused {
    fn leaf(&self, scope: &mut Scope, node: NodeId, _: Option<OperandKind>) -> Code {
        expand::matched_operand(scope, node)
    }

    fn instruction(&self, scope: &mut Scope, id: InstructionId, inputs: &[Code]) -> Code {
        let (opcode, results) =
            (&scope.generator.names.instructions[id], self.results.iter().copied().map(number));
        code!(code.push(opcode::#opcode, &[#(operands[#results],)* #(#inputs),*]))
    }

    fn emitter(&self) -> Option<Code> {
        None
    }
}
