//! Records of class `MemoryFormOf`. That one does the work of a reload, its original and a spill is stated here as a
//! rule, which is checked and proved like any other.

use patsel_core::{Flags, Op};
use patsel_tablegen::{Record, Value};

use super::fields::{Fields, error};
use super::offsets::of_instruction;
use super::vocabulary::Entity;
use super::{Context, Result};
use crate::model::{
    FoldedOperand, Id, Instruction, InstructionId, MemoryForm, Node, NodeId, NodeKind, OpNode, OperandKind,
    Program, Rule, RuleKind, Table, TypeVar,
};

pub(super) fn declare(cx: &mut Context) {
    if !cx.sources.has_built_in("addressing.pat") {
        return;
    }
    cx.visit_each("MemoryFormOf", |cx, record| {
        let form = memory_form(cx, record)?;
        cx.program.claims.push(claim(&cx.program, &form));
        cx.program.machine.memory_forms.push(form);
        Ok(())
    });
}

fn memory_form(cx: &Context, record: &Record) -> Result<MemoryForm> {
    let instruction = |entity: &Entity| if let Entity::Instruction(id) = entity { Some(*id) } else { None };
    let original = cx.entity_in(record, "Original", "an instruction", instruction)?;
    let (machine, from) = (&cx.program.machine, &cx.program.machine.instructions[original]);
    let refuse = |why: &str| {
        let message = format!("`{}` is no memory form of `{}`: {why}", record.name(), from.name);
        error(record.span_of("Original"), message, "")
    };
    let id = cx
        .entity(&Value::Record(record.id()))
        .and_then(instruction)
        .ok_or_else(|| refuse("it is no instruction"))?;
    let to = &machine.instructions[id];
    let address =
        to.address.as_ref().filter(|address| to.base_offset.is_some_and(|(base, _)| base == address.first));
    let address =
        address.ok_or_else(|| refuse("it needs an address whose first part may be a stack slot"))?;
    let is_special = |it: &Instruction| {
        it.has_post_isel_hook
            || it.has_side_effects
            || it.is_call
            || it.is_return
            || it.effects.jumps
            || it.semantics.is_none()
    };
    if is_special(from) || is_special(to) || from.effects.loads || from.effects.stores {
        return Err(refuse("both must be plain computations, and the original must not touch memory"));
    }

    let defaults =
        machine.instructions[address.mode].address_mode.as_ref().map_or(&[][..], |mode| &mode.defaults);
    let sources = to.operands.iter().enumerate().map(|(at, operand)| match at.checked_sub(address.first) {
        Some(0) => Ok(FoldedOperand::Slot),
        Some(part) if part <= defaults.len() => Ok(FoldedOperand::Default(defaults[part - 1])),
        _ => {
            let same = from.operands.iter().enumerate().position(|(place, other)| {
                (&other.name, other.kind, other.fixed) == (&operand.name, operand.kind, operand.fixed)
                    && (place < from.output_count) == (at < to.output_count)
            });
            same.map(FoldedOperand::Same)
                .ok_or_else(|| refuse(&format!("that has no such `${}`", operand.name)))
        }
    });
    let sources = sources.collect::<Result<Vec<_>>>()?;
    let lacking = (0..from.operands.len()).filter(|&at| !sources.contains(&FoldedOperand::Same(at)));
    let lacking: Vec<usize> = lacking.collect();
    let is_free = |&at: &usize| from.operands[at].kind.class().is_some() && from.operands[at].fixed.is_none();
    let is_tied = |at| from.tied.iter().any(|&(output, input)| at == output || at == input);
    let (output, input) = match lacking[..] {
        _ if !lacking.iter().all(is_free) => {
            return Err(refuse("it lacks an operand that cannot be in a slot"));
        }
        [output, input] if from.tied.contains(&(output, input)) => (Some(output), Some(input)),
        [only] if !is_tied(only) && only < from.output_count => (Some(only), None),
        [only] if !is_tied(only) => (None, Some(only)),
        _ => return Err(refuse("it must lack one register, or two that are tied")),
    };

    // The registers are chosen for the original.
    let kept = |at: usize| if let FoldedOperand::Same(place) = sources[at] { place } else { usize::MAX };
    let asks_no_more =
        to.tied.iter().all(|&(output, input)| from.tied.contains(&(kept(output), kept(input))))
            && to.early_clobbers.iter().all(|&output| from.early_clobbers.contains(&kept(output)))
            && to.uses.iter().all(|register| from.uses.contains(register))
            && to.defs.iter().all(|register| from.defs.contains(register))
            && machine.flags.ids().all(|flags| !to.writes(flags) || from.writes(flags));
    if !asks_no_more {
        return Err(refuse("it has a constraint, or changes something, that the original does not"));
    }
    Ok(MemoryForm { original, instruction: id, input, output, sources })
}

/// `(store (ORIGINAL (load $slot), ...), $slot)`, or what there is of that, is `(FORM $slot, ...)`.
fn claim(program: &Program, form: &MemoryForm) -> Rule {
    let [from, to] = [form.original, form.instruction].map(|id| &program.machine.instructions[id]);
    // The types are those of the original's operands, void, and those of the form's.
    let (void, first_own) = (from.operands.len(), from.operands.len() + 1);
    let mut nodes = Table::<NodeId, Node>::default();
    let mut add = |kind: NodeKind, ty: usize| {
        let operand = from.operands.get(ty).or_else(|| to.operands.get(ty.checked_sub(first_own)?));
        let is_leaf = matches!(kind, NodeKind::Value | NodeKind::Constant | NodeKind::FrameSlot);
        let class = operand.filter(|_| kind.as_op().is_none()).and_then(|operand| operand.kind.class());
        let name = operand.filter(|_| is_leaf).map(|operand| operand.name.clone());
        nodes.push(Node { kind, ty: TypeVar::new(ty), class, name, span: to.origin.span })
    };
    let access = |op, operands| {
        NodeKind::Op(OpNode {
            op,
            cond: None,
            operands,
            flags: Flags::NONE,
            flags_if: Vec::new(),
            one_use: false,
        })
    };
    let run = |instruction: InstructionId, inputs: &[NodeId]| NodeKind::Instruction {
        instruction,
        inputs: inputs.to_vec(),
    };

    let slot = add(NodeKind::FrameSlot, first_own + to.address.as_ref().map_or(0, |address| address.first));
    let inputs = (from.output_count..void).map(|at| match from.operands[at].kind {
        _ if form.input == Some(at) => add(access(Op::LOAD, vec![slot]), at),
        OperandKind::Register(_) | OperandKind::Flags(_) => add(NodeKind::Value, at),
        OperandKind::Immediate(_) => add(NodeKind::Constant, at),
        OperandKind::Symbol => add(NodeKind::Symbol, at),
        OperandKind::Block => add(NodeKind::Block, at),
    });
    let inputs: Vec<NodeId> = inputs.collect();
    let original = add(run(form.original, &inputs), if from.output_count == 0 { void } else { 0 });
    let stored = form.output.map(|index| add(NodeKind::Output { of: original, index }, index));
    let root = stored.map_or(original, |stored| add(access(Op::STORE, vec![stored, slot]), void));

    let inputs = form.sources.iter().enumerate().skip(to.output_count).map(|(at, source)| match *source {
        FoldedOperand::Same(place) => inputs[place - from.output_count],
        FoldedOperand::Slot => slot,
        FoldedOperand::Default(default) => add(default.node(), first_own + at),
    });
    let inputs: Vec<NodeId> = inputs.collect();
    let folded = add(run(form.instruction, &inputs), if to.output_count == 0 { void } else { first_own });
    let outputs = (0..from.output_count).filter_map(|at| {
        let index = form.sources.iter().position(|source| *source == FoldedOperand::Same(at));
        index.map(|index| add(NodeKind::Output { of: folded, index }, at)).or(stored)
    });
    let outputs = NodeKind::Outputs(outputs.collect());
    let result = add(outputs, void);

    let claim =
        Rule::claim(format!("{}.folds", to.name), to.origin.clone(), RuleKind::Expand, nodes, root, result);
    let mut claim = of_instruction(program, form.original, claim);
    for instance in &mut claim.instances {
        let own =
            to.operands.iter().map(|operand| program.operand_type(operand.kind, instance.modes.first()));
        instance.types = instance.types.values().iter().copied().chain(own).collect();
    }
    let class = form.input.or(form.output).and_then(|at| from.operands[at].kind.class());
    Rule { class, condition: from.condition.and(&to.condition), trusted: to.trusted.clone(), ..claim }
}
