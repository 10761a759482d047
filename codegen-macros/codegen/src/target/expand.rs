//! Rules whose left side is one instruction, and `Expand` among them.

use std::collections::BTreeMap;

use patsel_patterns::model::{InstructionId, NodeId, NodeKind, OperandKind, RuleId, RuleKind};

use super::emit::{RightSide, Stage, machine_place};
use crate::code::{Code, code};
use crate::generator::{Generator, number, signed_number};
use crate::scope::{Scope, number_name, value_name};
use crate::{hooks, names};

/// The body of `Patterns::expand`, and the functions that it calls.
pub fn functions(generator: &Generator) -> (Code, Code) {
    let hooks = hooks::path(generator);
    let mut arms = attempts(generator, RuleKind::Expand, &code!(cx), &code!(cx.features()));
    for (id, pseudo) in generator.program.machine.instructions.iter() {
        if let Some(hook) = pseudo.hook.as_deref().map(names::identifier) {
            arms.entry(id).or_default().append(code!(#hooks::#hook(cx, opcode, operands); return true;));
        }
    }
    let dispatch = dispatch(generator, &arms);
    let rules = generator.program.rules_of(RuleKind::Expand).map(|(id, _)| rule_function(generator, id));
    (dispatch, rules.collect())
}

/// For each instruction, code that calls the functions of its rules until one applies.
pub fn attempts(
    generator: &Generator,
    kind: RuleKind,
    context: &Code,
    features: &Code,
) -> BTreeMap<InstructionId, Code> {
    let mut arms = BTreeMap::<InstructionId, Code>::new();
    for (id, rule) in generator.program.rules_of(kind) {
        if let NodeKind::Instruction { instruction, .. } = rule.nodes[rule.root].kind {
            let (holds, name) = (generator.condition(&rule.condition), &generator.names.rules[id]);
            arms.entry(instruction)
                .or_default()
                .append(code!(if #holds(#features) && #name(#context, operands) { return true; }));
        }
    }
    arms
}

pub fn dispatch(generator: &Generator, arms: &BTreeMap<InstructionId, Code>) -> Code {
    let (opcodes, arms) = (arms.keys().map(|&id| &generator.names.instructions[id]), arms.values());
    code! {
        match opcode { #(opcode::#opcodes => { #arms })* _ => {} }
        false
    }
}

/// Matches the left side against `operands`, which are those of each of its instructions in turn.
/// It is written after the rest of the body, which says what it needs.
pub fn left_side(scope: &mut Scope) -> Code {
    let (rule, generator) = (scope.rule, scope.generator);
    let (mut code, exit) = (scope.instance(), &scope.exit);
    let (mut inputs, mut first) = (Vec::new(), 0);
    for (_, instruction, matched) in rule.matched() {
        let instruction = &generator.program.machine.instructions[instruction];
        let places = (instruction.output_count..).map(|operand| first + machine_place(instruction, operand));
        inputs.extend(matched.iter().copied().zip(instruction.inputs()).zip(places));
        first += machine_place(instruction, instruction.operands.len());
    }
    for (input, &((id, described), place)) in inputs.iter().enumerate() {
        let (name, place) = (value_name(id), number(place));
        let mask = match described.kind {
            OperandKind::Flags(_) => continue,
            OperandKind::Immediate(immediate) => {
                (1u128 << generator.program.machine.immediates[immediate].width.min(64)) - 1
            }
            _ => 0,
        };
        let required = match rule.nodes[id].kind {
            _ if inputs[..input].iter().any(|((earlier, _), _)| *earlier == id) => Some(code!(#name)),
            NodeKind::Literal(literal) if mask != 0 => {
                let literal = signed_number(literal as i64);
                Some(code!(Operand::Imm(#literal)))
            }
            NodeKind::Register(register) => Some(scope.register(register)),
            _ => None,
        };
        code.append(required.map(|required| code!(if operands[#place] != #required { #exit; })));
        code.append(code!(let #name = operands[#place];));
        if scope.numbers_read().contains(&id) {
            let (bits, mask) = (number_name(id), number(mask));
            code.append(
                code!(let Operand::Imm(#bits) = #name else { #exit }; let #bits = #bits as u128 & #mask;),
            );
        }
    }
    code
}

/// An operand of the instruction that matched.
pub fn matched_operand(scope: &mut Scope, node: NodeId) -> Code {
    match scope.rule.nodes[node].kind {
        NodeKind::Relocated { relocation, symbol } => {
            let (symbol, relocation) = (scope.value(symbol), Scope::relocation(relocation));
            code!(relocated(#symbol, #relocation))
        }
        _ => scope.value(node),
    }
}

fn rule_function(generator: &Generator, id: RuleId) -> Code {
    let mut scope = Scope::new(generator, id, code!(return false));
    let (rule, guards) = (scope.rule, scope.guards());
    let result = rule.result();
    let results =
        if let NodeKind::Outputs(results) = &rule.nodes[result].kind { &results[..] } else { &[result] };
    let outputs = match rule.nodes[rule.root].kind {
        NodeKind::Instruction { instruction, .. } => {
            generator.program.machine.instructions[instruction].outputs()
        }
        _ => &[],
    };
    let mut side = RightSide::new(&mut scope, &Expansion);
    let registers =
        outputs.iter().zip(results).filter(|(output, _)| !matches!(output.kind, OperandKind::Flags(_)));
    let results: Vec<Code> =
        registers.map(|(output, &result)| side.operand(result, Some(output.kind))).collect();
    let places = (0..results.len()).map(number);
    let define = std::iter::repeat(if results.len() == 1 { code!(define) } else { code!(copy) });
    let (computed, emitted) = (side.computed.clone(), side.emitted());

    let (left, doc, name, id) =
        (left_side(&mut scope), scope.doc(), &generator.names.rules[id], generator.rule_id(id));
    code! {
        #doc
        fn #name<S: Sink>(cx: &mut Emitter<'_, S>, operands: &[Operand]) -> bool {
            #left
            #guards
            #computed
            if !cx.fires(#id) { return false; }
            #emitted
            #(cx.#define(operands[#places], #results);)*
            true
        }
    }
}

struct Expansion;

impl Stage for Expansion {
    fn leaf(&self, scope: &mut Scope, node: NodeId, _: Option<OperandKind>) -> Code {
        matched_operand(scope, node)
    }

    fn emitter(&self) -> Option<Code> {
        Some(code!(cx))
    }
}
