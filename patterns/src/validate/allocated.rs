//! Code that is added once registers are allocated: `Copy`, `Spill`, `Reload`, `Invert` and the jump.
//!
//! Nothing expands it, ties its operands or saves what it overwrites. It has no register of its own: every
//! instruction with a result writes the destination.

use patsel_core::Op;

use super::{Verdict, error};
use crate::model::{
    ClassId, Instruction, Machine, NodeId, NodeKind, OperandKind, Program, RegisterId, Rule, RuleKind,
};

pub(super) fn check(rule: &Rule, machine: &Machine) -> Verdict {
    if !rule.kind.runs_after_allocation() {
        return Ok(());
    }
    if let Some(class) = rule.class {
        serves_its_class(rule, class, machine)?;
        keeps_its_source(rule, class, machine)?;
    }
    for (id, node) in rule.right() {
        if node.kind.as_op().is_some() && class_of(rule, id, machine).is_none() {
            let message = "this rule runs after allocation, when it can take only the halves of `$source`";
            return Err(error(node.span, message, "").help("without a rule, a pair is moved half by half"));
        }
    }
    for (id, instruction, inputs) in rule.emitted() {
        let instruction = &machine.instructions[instruction];
        is_plain(rule, id, instruction, machine)?;
        output(rule, id, instruction, machine)?;
        for (place, &input) in instruction.inputs().iter().zip(inputs) {
            if let (OperandKind::Register(taken), Some(given)) = (place.kind, class_of(rule, input, machine))
            {
                takes_all(rule, input, taken, given, machine)?;
            }
        }
    }
    Ok(())
}

pub(super) fn check_jump(program: &Program) -> Verdict {
    let machine = &program.machine;
    match (program.jump(), program.jump_rules().next()) {
        (Some((rule, jump)), _) => is_plain(rule, rule.result(), &machine.instructions[jump], machine),
        (None, Some(rule)) => Err(rule
            .error("no rule for `br` serves every processor".to_owned(), "")
            .note("jumps are added and removed after allocation, and are always the same instruction")
            .help(
                "give a `Pat` with no predicate or guard, to one instruction whose one operand is the block",
            )),
        (None, None) => Ok(()),
    }
}

/// A move is used for every value of its class, so it must have been checked for them all.
fn serves_its_class(rule: &Rule, class: ClassId, machine: &Machine) -> Verdict {
    if !rule.guards.is_empty() {
        let message = "this rule must apply to every register of its class, so it can have no guard";
        return Err(error(rule.origin.span, message, ""));
    }
    let result = &rule.nodes[rule.result()];
    if rule.kind != RuleKind::Spill && !matches!(result.kind, NodeKind::Instruction { .. }) {
        let message =
            "an instruction must write the destination; without a rule, a pair is moved half by half";
        return Err(error(result.span, message, ""));
    }
    let moved =
        if rule.kind == RuleKind::Spill { rule.nodes[rule.root].kind.operands()[0] } else { rule.root };
    let source = rule.nodes[moved].class.unwrap_or(class);
    for mode in rule.instances.iter().flat_map(|instance| instance.modes.iter()) {
        let instances = rule.instances.iter().filter(|instance| instance.modes.contains(mode));
        let checked: Vec<_> = instances.map(|instance| rule.type_of(moved, instance)).collect();
        let held = machine.classes[class].types[mode].iter().map(|(ty, _)| *ty);
        let mut owed = held.filter(|ty| machine.classes[source].holds(*ty, mode));
        // All the bits of a register are as good as each of its types.
        let size = machine.classes[class].full_type(mode).size();
        let is_whole = machine.classes[source].full_type(mode).size() == size
            && checked.iter().any(|ty| ty.size() == size);
        if let Some(ty) = owed.find(|ty| !is_whole && !checked.contains(ty)) {
            let message = format!("this rule moves every value of its class, but its types leave out {ty}");
            return Err(error(rule.origin.span, message, ""));
        }
    }
    Ok(())
}

/// Where a destination may be partly the source, as one pair may be of the next, writing it spoils the source.
fn keeps_its_source(rule: &Rule, class: ClassId, machine: &Machine) -> Verdict {
    let Some(source) = rule.nodes[rule.root].class.filter(|_| rule.kind == RuleKind::Copy) else {
        return Ok(());
    };
    let is_source = |&input: &NodeId| rule.is_left(input) || rule.nodes[input].kind.as_op().is_some();
    let Some((late, ..)) = rule.emitted().skip(1).find(|(.., inputs)| inputs.iter().any(is_source)) else {
        return Ok(());
    };
    let [destinations, sources] = [class, source].map(|class| &machine.classes[class].members);
    let spoils = |&to: &RegisterId| sources.iter().any(|&from| to != from && share_a_part(to, from, machine));
    if destinations.iter().any(spoils) {
        let message = "this reads `$source` after the destination is written, and the two may overlap";
        return Err(error(rule.nodes[late].span, message, ""));
    }
    Ok(())
}

pub(super) fn share_a_part(first: RegisterId, second: RegisterId, machine: &Machine) -> bool {
    // A register comes after its halves.
    let (earlier, later) = (first.min(second), first.max(second));
    let mut halves = machine.registers[later].halves.into_iter().flatten();
    earlier == later || halves.any(|half| share_a_part(earlier, half, machine))
}

/// The class of the register that `node` stands for, unless it is hard-wired or there is none.
fn class_of(rule: &Rule, id: NodeId, machine: &Machine) -> Option<ClassId> {
    match &rule.nodes[id].kind {
        NodeKind::Value => rule.nodes[id].class,
        NodeKind::Instruction { .. } => rule.class,
        NodeKind::Sequence(steps) => class_of(rule, *steps.last()?, machine),
        NodeKind::Op(half) if half.op != Op::PAIR => {
            let whole = half.operands[0];
            let is_matched = rule.is_left(whole) || rule.nodes[whole].kind.as_op().is_some();
            machine.classes[class_of(rule, whole, machine).filter(|_| is_matched)?].halves
        }
        _ => None,
    }
}

fn takes_all(rule: &Rule, node: NodeId, taken: ClassId, given: ClassId, machine: &Machine) -> Verdict {
    if machine.is_within(given, taken) {
        return Ok(());
    }
    let (taken, given) = (&machine.classes[taken].name, &machine.classes[given].name);
    let message =
        format!("this may be any register of `{given}`, and the instruction takes only those of `{taken}`");
    Err(error(rule.nodes[node].span, message, "")
        .note("this rule runs after allocation, when nothing can be moved"))
}

fn is_plain(rule: &Rule, id: NodeId, instruction: &Instruction, machine: &Machine) -> Verdict {
    let inputs = rule.nodes[id].kind.operands();
    // What an earlier instruction gave is in the destination already.
    let is_unmet = |&(_, input): &(usize, usize)| {
        !matches!(rule.nodes[inputs[input - instruction.output_count]].kind, NodeKind::Instruction { .. })
    };
    let (fault, why) = if instruction.has_post_isel_hook {
        ("is a pseudo".to_owned(), "nothing expands it")
    } else if instruction.tied.iter().any(is_unmet) || !instruction.early_clobbers.is_empty() {
        ("has `Constraints`".to_owned(), "nothing honours them")
    } else if instruction.operands.iter().any(|operand| operand.fixed.is_some()) {
        ("has a fixed register".to_owned(), "nothing moves a value there")
    } else if let Some(flags) = machine.flags.ids().find(|&flags| instruction.writes(flags)) {
        (format!("changes `{}`", machine.flags[flags].name), "they may be in use")
    } else if let Some(&register) = instruction.defs.first() {
        (format!("changes `{}`", machine.registers[register].name), "it may be in use")
    } else {
        return Ok(());
    };
    let message = format!("`{}` {fault}, but this rule runs after allocation, when {why}", instruction.name);
    Err(error(rule.nodes[id].span, message, ""))
}

/// An instruction may write the destination if the rule has one, and nothing later reads what it held.
fn output(rule: &Rule, id: NodeId, instruction: &Instruction, machine: &Machine) -> Verdict {
    let is_overwritten =
        |input: &NodeId| *input < id && matches!(rule.nodes[*input].kind, NodeKind::Instruction { .. });
    let is_too_early =
        rule.emitted().any(|(later, _, inputs)| later > id && inputs.iter().any(is_overwritten));
    let destination =
        rule.class.filter(|_| rule.kind != RuleKind::Spill && id <= rule.result() && !is_too_early);
    let kinds: Vec<OperandKind> = instruction.outputs().iter().map(|output| output.kind).collect();
    match (&kinds[..], destination) {
        ([], _) => Ok(()),
        (&[OperandKind::Register(taken)], Some(given)) if id == rule.result() || taken == given => {
            takes_all(rule, id, taken, given, machine)
        }
        _ => {
            let message = "this rule runs after allocation, when there is no register for this result";
            Err(error(rule.nodes[id].span, message, ""))
        }
    }
}
