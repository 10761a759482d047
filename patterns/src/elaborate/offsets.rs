//! The frame's code moves part of an address between the two operands that `BaseOffset` names. That only their sum
//! counts is stated here as a rule, which is checked and proved like any other. So is the address that a mode's
//! defaults make.

use patsel_core::Type;
use patsel_meaning::{Binary, Expr, Input};

use super::Context;
use super::restatement::keep_what_can_be_stated;
use crate::model::{
    Id, Instance, InstructionId, ModeSet, Node, NodeId, NodeKind, OperandKind, Program, Rule, RuleKind,
    Table, TypeVar,
};

pub(super) fn claim(cx: &mut Context) {
    for id in cx.program.machine.instructions.ids() {
        for mut claim in [addition(&cx.program, id), plain_address(&cx.program, id)].into_iter().flatten() {
            keep_what_can_be_stated(&mut claim, &cx.program);
            cx.program.claims.extend(Some(claim).filter(|claim| !claim.instances.is_empty()));
        }
    }
}

/// `$pointer` is `(MODE $pointer, defaults...)`.
fn plain_address(program: &Program, id: InstructionId) -> Option<Rule> {
    let mode = &program.machine.instructions[id];
    let defaults = &mode.address_mode.as_ref()?.defaults;
    let (mut nodes, span) = (Table::<NodeId, Node>::default(), mode.origin.span);
    let root = nodes.push(Node {
        kind: NodeKind::Value,
        ty: TypeVar::new(1),
        class: None,
        name: Some(mode.operands[1].name.clone()),
        span,
    });
    let mut add = |kind, at: usize| {
        nodes.push(Node {
            kind,
            ty: TypeVar::new(at),
            class: mode.operands[at].kind.class(),
            name: None,
            span,
        })
    };
    let others = defaults.iter().zip(2..).map(|(default, at)| add(default.node(), at));
    let inputs = [root].into_iter().chain(others).collect();
    let result = add(NodeKind::Instruction { instruction: id, inputs }, 0);
    let name = format!("{}.defaults", mode.name);
    Some(of_instruction(
        program,
        id,
        Rule::claim(name, mode.origin.clone(), RuleKind::AddressPat, nodes, root, result),
    ))
}

/// `(INST $base, $offset)` is `(INST [{ base + offset }], 0)`. Each operand has a type of its own, and void comes last.
fn addition(program: &Program, id: InstructionId) -> Option<Rule> {
    let instruction = &program.machine.instructions[id];
    let (base, offset) = instruction.base_offset?;
    // Its meaning sees only the address, for which the mode answers.
    if instruction
        .address
        .as_ref()
        .is_some_and(|address| instruction.operands[base].name.starts_with(&format!("{}.", address.name)))
    {
        return None;
    }
    let OperandKind::Immediate(immediate) = instruction.operands[offset].kind else { return None };
    let (operands, first_input) = (&instruction.operands, instruction.output_count);
    let mut nodes = Table::<NodeId, Node>::default();
    let mut add = |kind, at: usize| {
        let class = operands.get(at).and_then(|operand| operand.kind.class());
        let name = operands.get(at).filter(|_| at >= first_input).map(|operand| operand.name.clone());
        nodes.push(Node { kind, ty: TypeVar::new(at), class, name, span: instruction.origin.span })
    };
    let leaves = (first_input..operands.len()).map(|at| match operands[at].kind {
        OperandKind::Register(_) | OperandKind::Flags(_) => add(NodeKind::Value, at),
        OperandKind::Immediate(_) => add(NodeKind::Constant, at),
        OperandKind::Symbol => add(NodeKind::Symbol, at),
        OperandKind::Block => add(NodeKind::Block, at),
    });
    let mut inputs: Vec<NodeId> = leaves.collect();
    let own_type = if first_input == 0 { operands.len() } else { 0 };
    let root = add(NodeKind::Instruction { instruction: id, inputs: inputs.clone() }, own_type);

    let [address, mut number] =
        [base, offset].map(|at| Expr::input(Input::Value(inputs[at - first_input].0)));
    let immediate = &program.machine.immediates[immediate];
    if immediate.is_signed {
        number = number.combined(Binary::Signed, &Expr::int(immediate.width));
    }
    inputs[base - first_input] = add(NodeKind::Computed(address.combined(Binary::Add, &number)), base);
    inputs[offset - first_input] = add(NodeKind::Immediate(Expr::int(0)), offset);
    let moved = add(NodeKind::Instruction { instruction: id, inputs }, own_type);
    let outputs = (0..first_input).map(|index| add(NodeKind::Output { of: moved, index }, index)).collect();
    let result = add(NodeKind::Outputs(outputs), operands.len());
    let name = format!("{}.adds_offset", instruction.name);
    Some(of_instruction(
        program,
        id,
        Rule::claim(name, instruction.origin.clone(), RuleKind::Expand, nodes, root, result),
    ))
}

/// Makes a claim hold wherever the instruction exists. Its types are those of the operands, and then void.
pub(super) fn of_instruction(program: &Program, id: InstructionId, claim: Rule) -> Rule {
    let instruction = &program.machine.instructions[id];
    let modes = program
        .subtargets
        .modes
        .iter()
        .filter(|(_, mode)| !mode.condition.and(&instruction.condition).is_never());
    let instances = modes.map(|(mode, _)| Instance {
        modes: ModeSet::single(mode),
        types: (instruction.operands)
            .iter()
            .map(|operand| program.operand_type(operand.kind, mode))
            .chain([Type::VOID])
            .collect(),
    });
    Rule {
        trusted: instruction.trusted.clone(),
        instances: instances.collect(),
        condition: instruction.condition.clone(),
        ..claim
    }
}
