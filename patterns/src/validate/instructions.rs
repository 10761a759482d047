//! Operations, operands and instructions whose records cannot be right.

use std::collections::BTreeSet;

use patsel_meaning::{Expr, Input};
use patsel_tablegen::Diagnostic;

use super::allocated::share_a_part;
use super::{Verdict, error};
use crate::model::{
    AsmPiece, Immediate, Instruction, InstructionId, Machine, OperandKind, Operation, Program, Rule,
};

pub(super) fn check(program: &Program) -> Vec<Diagnostic> {
    let machine = &program.machine;
    let loop_branches = loop_branches(program);
    let instructions = machine.instructions.iter().map(|(id, instruction)| {
        ties(instruction, machine)?;
        flags(instruction, machine)?;
        if !loop_branches.contains(&id) {
            fixed_result(instruction)?;
        }
        fixed_registers(instruction, machine)?;
        hook(instruction, program)
    });
    // A target with no text at all is not printed from these records. Rust may well fix the registers of an
    // instruction that it emits, but a rule cannot.
    let is_printed = machine.instructions.values().iter().any(|instruction| !instruction.asm.is_empty());
    let emitted =
        program.rules.values().iter().flat_map(Rule::emitted).map(|(_, instruction, _)| instruction);
    // The start of a loop may have told its end where to jump.
    let has_counter_alone = |id: InstructionId| {
        let mut operands = machine.instructions[id].operands.iter();
        operands.all(|operand| operand.fixed.is_some() || operand.kind == OperandKind::Block)
    };
    let emitted = emitted.filter(|&id| !(loop_branches.contains(&id) && has_counter_alone(id)));
    let emitted = emitted.collect::<BTreeSet<_>>().into_iter().map(|id| (id, &machine.instructions[id]));
    let texts = emitted
        .filter(|(_, instruction)| is_printed && !instruction.has_post_isel_hook)
        .map(|(id, instruction)| text(instruction, machine.table_operand(id), machine));
    let operations = program.operations.iter().map(|(_, operation)| conditions(operation));
    let immediates = machine.immediates.values().iter().map(immediate);
    operations.chain(immediates).chain(instructions).chain(texts).filter_map(Result::err).collect()
}

/// The branches that only rules for `loops.pat` emit. The engine keeps their counter in its register.
fn loop_branches(program: &Program) -> BTreeSet<InstructionId> {
    let is_for_loop = |rule: &Rule| {
        let root = rule.nodes[rule.root].kind.as_op();
        root.is_some_and(|root| {
            matches!(&*program.operation(root.op).name, "loop_end" | "loop_start_or_skip")
        })
    };
    let branches = |for_loops: bool| {
        let rules = program.rules.values().iter().filter(move |rule| is_for_loop(rule) == for_loops);
        let emitted = rules.flat_map(Rule::emitted).map(|(_, instruction, _)| instruction);
        emitted.filter(|&id| program.machine.instructions[id].effects.jumps).collect::<BTreeSet<_>>()
    };
    &branches(true) - &branches(false)
}

fn refuse(instruction: &Instruction, message: String) -> Diagnostic {
    instruction.origin.locate(Diagnostic::error(message), "")
}

fn conditions(operation: &Operation) -> Verdict {
    let mut tests = operation.expressions().filter(|expr| **expr != operation.semantics);
    if tests.any(|test| test.loads() || test.stores() || test.jumps()) {
        let message = format!("only the `Semantics` of `{}` may load, store or jump", operation.name);
        return Err(error(operation.span, message, ""));
    }
    Ok(())
}

fn immediate(immediate: &Immediate) -> Verdict {
    for input in immediate.valid.iter().chain(&immediate.printed).flat_map(Expr::inputs) {
        if let Input::Fact(fact, _) = input {
            let message = format!("`{fact}` is known only of IR, and `{}` is a number", immediate.name);
            return Err(error(immediate.span, message, ""));
        }
    }
    Ok(())
}

fn ties(instruction: &Instruction, machine: &Machine) -> Verdict {
    let (name, operands) = (&instruction.name, &instruction.operands);
    for (at, &(output, input)) in instruction.tied.iter().enumerate() {
        let mut earlier = instruction.tied[..at].iter();
        if let Some(&other) = earlier.find(|other| (other.0 == output) != (other.1 == input)) {
            let [one, first, second] =
                if other.0 == output { [output, other.1, input] } else { [input, other.0, output] }
                    .map(|operand| &operands[operand].name);
            let message = format!("`{name}` ties both `${first}` and `${second}` to `${one}`");
            return Err(refuse(instruction, message).note("one register cannot hold two values"));
        }
        if let (OperandKind::Register(written), OperandKind::Register(read)) =
            (operands[output].kind, operands[input].kind)
            && !machine.is_within(written, read)
        {
            let (output, input) = (&operands[output].name, &operands[input].name);
            let message =
                format!("`{name}` ties `${output}` to `${input}`, whose class lacks some of its registers");
            return Err(refuse(instruction, message));
        }
    }
    Ok(())
}

fn fixed_result(instruction: &Instruction) -> Verdict {
    let name = &instruction.name;
    if instruction.outputs().iter().any(|output| output.fixed.is_some())
        && instruction.effects.jumps
        && !instruction.is_call
    {
        return Err(refuse(
            instruction,
            format!("`{name}` jumps, so nothing can take a result from its fixed register"),
        ));
    }
    Ok(())
}

fn fixed_registers(instruction: &Instruction, machine: &Machine) -> Verdict {
    let name = &instruction.name;
    for operands in [instruction.outputs(), instruction.inputs()] {
        let fixed: Vec<_> =
            operands.iter().filter_map(|operand| Some((&operand.name, operand.fixed?))).collect();
        for (at, &(second, register)) in fixed.iter().enumerate() {
            if let Some((first, _)) =
                fixed[..at].iter().find(|other| share_a_part(other.1, register, machine))
            {
                let message = format!("`{name}` has `${first}` and `${second}` in the same register");
                return Err(refuse(instruction, message).note("one register cannot hold two values"));
            }
        }
    }
    Ok(())
}

/// The flags of a class hold one value at a time.
fn flags(instruction: &Instruction, machine: &Machine) -> Verdict {
    for (id, flags) in machine.flags.iter() {
        let outputs = instruction.outputs().iter().filter(|output| output.kind == OperandKind::Flags(id));
        if outputs.count() > 1 {
            return Err(refuse(
                instruction,
                format!("`{}` has two outputs in `{}`", instruction.name, flags.name),
            ));
        }
    }
    Ok(())
}

fn hook(instruction: &Instruction, program: &Program) -> Verdict {
    let Some(name) = &instruction.hook else { return Ok(()) };
    if program.rules.values().iter().any(|rule| rule.rust_guard.as_ref() == Some(name)) {
        return Err(refuse(instruction, format!("`{name}` names both a `Hook` and a `RustGuard`")));
    }
    Ok(())
}

/// The processor learns of an operand only from the text, unless the operand leaves no choice.
fn text(instruction: &Instruction, table: Option<usize>, machine: &Machine) -> Verdict {
    let is_printed = |operand: usize| instruction.asm.contains(&AsmPiece::Operand(operand));
    let read = instruction.semantics.as_ref().map(Expr::inputs);
    for (at, operand) in instruction.operands.iter().enumerate() {
        let has_choice = match operand.kind {
            OperandKind::Register(class) => {
                operand.fixed.is_none() && machine.classes[class].members.len() > 1
            }
            OperandKind::Flags(_) => false,
            OperandKind::Immediate(_) | OperandKind::Symbol | OperandKind::Block => table != Some(at),
        };
        let is_read = read.as_ref().is_some_and(|read| read.contains(&Input::Value(at as u32)));
        let is_tied = instruction.tied.iter().any(|&(output, input)| {
            (output == at || input == at) && (is_printed(output) || is_printed(input))
        });
        if has_choice && (is_read || at < instruction.output_count) && !is_printed(at) && !is_tied {
            let message =
                format!("`${}` of `{}` is neither printed nor tied", operand.name, instruction.name);
            return Err(refuse(instruction, message)
                .note("so the processor never learns of it")
                .help("put it in the text, tie it with `Constraints`, or make it a `FixedRegister`"));
        }
    }
    Ok(())
}
