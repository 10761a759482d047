//! The rules that run once registers are allocated: `Copy`, `Spill`, `Reload` and `Invert`; and `Retie`.
//!
//! They can have no registers of their own. Every instruction with a result writes the destination.

use patsel_core::Op;
use patsel_patterns::model::{
    Condition, InstructionId, NodeId, NodeKind, OperandKind, Rule, RuleId, RuleKind,
};

use super::emit::{RightSide, Stage};
use super::expand;
use crate::code::{Code, code};
use crate::generator::Generator;
use crate::scope::{Scope, value_name};

/// The table of the rules of `kind`, and their functions.
pub fn moves(generator: &Generator, kind: RuleKind) -> (Code, Code) {
    let program = generator.program;
    let class = |class: Option<_>| class.map(|class| &generator.names.classes[class]);
    let entries = program.rules_of(kind).map(|(id, rule)| {
        let (applies, emit) =
            (generator.condition(&where_it_applies(generator, rule)), &generator.names.rules[id]);
        let (own, source) = (class(rule.class), class(rule.nodes[rule.root].class));
        match kind {
            RuleKind::Copy => {
                code!(CopyRule { to: class::#own, from: class::#source, applies: #applies, emit: #emit })
            }
            _ => code!(SlotRule { class: class::#own, applies: #applies, emit: #emit }),
        }
    });
    (code!(&[#(#entries),*]), program.rules_of(kind).map(|(id, _)| move_function(generator, id)).collect())
}

fn where_it_applies(generator: &Generator, rule: &Rule) -> Condition {
    let modes = generator.program.subtargets.modes.iter();
    let held = modes.filter(|(mode, _)| rule.instances.iter().any(|instance| instance.modes.contains(*mode)));
    rule.condition.and(&held.fold(Condition::never(), |any, (_, mode)| any.or(&mode.condition)))
}

fn move_function(generator: &Generator, id: RuleId) -> Code {
    let mut scope = Scope::new(generator, id, code!(return));
    let rule = scope.rule;
    let parameters = match rule.kind {
        RuleKind::Copy => code!(destination: Reg, source: Reg),
        RuleKind::Spill => code!(source: Reg, slot: Operand),
        _ => code!(destination: Reg, slot: Operand),
    };
    let leaves = rule.left().filter_map(|(id, node)| match (value_name(id), &node.kind) {
        (name, NodeKind::Value) => Some(code!(let #name = Operand::Use(source);)),
        (name, NodeKind::FrameSlot) => Some(code!(let #name = slot;)),
        _ => None,
    });
    let side = RightSide::new(&mut scope, &Physical);
    let (computed, emitted) = (side.computed.clone(), side.emitted());
    let (instance, doc, name) = (scope.instance(), scope.doc(), &generator.names.rules[id]);
    code! {
        #doc
        fn #name(code: &mut Code, features: FeatureSet, #parameters) { #instance #(#leaves)* #computed #emitted }
    }
}

/// The function `invert`.
pub fn inversions(generator: &Generator) -> Code {
    let arms = expand::attempts(generator, RuleKind::Invert, &code!(code, features), &code!(features));
    let dispatch = expand::dispatch(generator, &arms);
    let rules = generator.program.rules_of(RuleKind::Invert).map(|(id, _)| {
        let mut scope = Scope::new(generator, id, code!(return false));
        let guards = scope.guards();
        let side = RightSide::new(&mut scope, &Physical);
        let (computed, emitted) = (side.computed.clone(), side.emitted());
        let (left, doc, name) = (expand::left_side(&mut scope), scope.doc(), &generator.names.rules[id]);
        code! {
            #doc
            fn #name(code: &mut Code, features: FeatureSet, operands: &[Operand]) -> bool { #left #guards #computed #emitted true }
        }
    });
    code! {
        fn invert(code: &mut Code, features: FeatureSet, opcode: Opcode, operands: &[Operand]) -> bool { #dispatch }
        #(#rules)*
    }
}

/// A function for each `Retie` rule.
pub fn reties(generator: &Generator) -> Code {
    let rules = generator.program.rules_of(RuleKind::Retie).map(|(id, rule)| {
        let mut scope = Scope::new(generator, id, code!(return false));
        let (holds, guards) = (generator.condition(&rule.condition), scope.guards());
        let side = RightSide::new(&mut scope, &Physical);
        let (computed, emitted) = (side.computed.clone(), side.emitted());
        let (left, doc, name) = (expand::left_side(&mut scope), scope.doc(), &generator.names.rules[id]);
        code! {
            #doc
            fn #name(code: &mut Code, features: FeatureSet, operands: &[Operand]) -> bool {
                let (true, Operand::Def(destination)) = (#holds(features), operands[0]) else { return false };
                #left #guards #computed #emitted true
            }
        }
    });
    rules.collect()
}

struct Physical;

impl Stage for Physical {
    fn leaf(&self, scope: &mut Scope, node: NodeId, _: Option<OperandKind>) -> Code {
        match scope.rule.nodes[node].kind.as_op() {
            Some(half) if matches!(half.op, Op::LOW_HALF | Op::HIGH_HALF) => {
                let (whole, is_high) = (self.leaf(scope, half.operands[0], None), half.op == Op::HIGH_HALF);
                code!(physical_half(&TABLES, #whole, #is_high))
            }
            _ => expand::matched_operand(scope, node),
        }
    }

    fn instruction(&self, scope: &mut Scope, id: InstructionId, inputs: &[Code]) -> Code {
        let generator = scope.generator;
        let (instruction, opcode) =
            (&generator.program.machine.instructions[id], &generator.names.instructions[id]);
        if instruction.output_count == 0 {
            return code!(code.push(opcode::#opcode, &[#(#inputs),*]));
        }
        code!({
            code.push(opcode::#opcode, &[Operand::Def(destination), #(#inputs),*]);
            Operand::Use(destination)
        })
    }

    fn emitter(&self) -> Option<Code> {
        None
    }
}
