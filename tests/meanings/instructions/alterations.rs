//! Makes the slips that the author of a target makes, and counts those that the other tests here catch.

use super::{Faults, Subject, assembler, emulator};
use crate::samples::Samples;
use patsel_patterns::model::{AsmPiece, Condition, Immediate, InstructionId, OperandKind, Program};
use patsel_simulator::{Bits, Isa};
use std::fmt::Write;

/// How many instructions get each kind of slip, unless `PATSEL_ALTERATIONS` says otherwise.
const ALTERATIONS: usize = 3;

/// It says whether it changed the instruction.
type Alteration = fn(&mut Program, InstructionId) -> bool;

const KINDS: &[(&str, Alteration)] = &[
    ("swap operands", swap_operands),
    ("drop a feature", drop_feature),
    ("drop a tie", |model, id| model.machine.instructions[id].tied.pop().is_some()),
    ("drop Defs", |model, id| model.machine.instructions[id].defs.pop().is_some()),
    ("drop Clobbers", |model, id| model.machine.instructions[id].clobbers.pop().is_some()),
    ("widen an immediate", widen_immediate),
    ("shrink Size", |model, id| {
        let size = &mut model.machine.instructions[id].size;
        std::mem::replace(size, *size / 2) > 0
    }),
    ("shrink Reach", |model, id| {
        model.machine.instructions[id].reach.as_mut().map(|reach| *reach /= 2).is_some()
    }),
    ("stretch Reach", |model, id| {
        model.machine.instructions[id].reach.as_mut().map(|reach| *reach *= 2).is_some()
    }),
];

/// Panics if no slip of some kind is caught, unless the subject says that it cannot be.
pub fn count_caught(subject: &Subject) {
    let most = std::env::var("PATSEL_ALTERATIONS").map_or(ALTERATIONS, |text| text.parse().unwrap());
    let load = || patsel_simulator::load(subject.target.description()).unwrap();
    let (mut report, mut unseen) = (String::new(), Vec::new());
    let mut scratch = load();
    let real: Vec<_> =
        scratch.machine.instructions.iter().filter(|(_, it)| !it.is_pseudo).map(|(id, _)| id).collect();
    for &(kind, alter) in KINDS {
        // No kind keeps another from applying, so one copy shows where each does.
        let open: Vec<_> = real.iter().copied().filter(|&id| alter(&mut scratch, id)).collect();
        let chosen: Vec<_> = open.iter().copied().step_by(open.len().div_ceil(most).max(1)).collect();
        if chosen.is_empty() {
            continue;
        }
        let mut model = load();
        chosen.iter().for_each(|&id| assert!(alter(&mut model, id)));
        let mut caught: Faults = assembler::compare(&model, &subject.assembler, &chosen);
        // Each has a program of its own, which it may crash.
        for &id in &chosen {
            for bench in subject.benches.iter().filter(|bench| !bench.qemu.is_empty()) {
                if !caught.contains_key(&id) {
                    caught.extend(emulator::run(subject.target, &model, bench, &[id], true).faults);
                }
            }
        }
        let missed = chosen.iter().filter(|id| !caught.contains_key(id));
        let missed: String = missed.map(|&id| format!(" {}", model.machine.instructions[id].name)).collect();
        let missed = if missed.is_empty() { missed } else { format!("; not in{missed}") };
        writeln!(report, "  {kind}: {} of {} caught{missed}", caught.len(), chosen.len()).unwrap();
        unseen.extend((caught.is_empty() && !subject.blind_to.contains(&kind)).then_some(kind));
    }
    println!("{}:\n{report}", subject.target.description().name);
    assert!(unseen.is_empty(), "no test notices these: {unseen:?}");
}

/// Exchanges two operands of one kind in the text, unless the meaning does not tell them apart.
fn swap_operands(model: &mut Program, id: InstructionId) -> bool {
    let instruction = &model.machine.instructions[id];
    let is_printed = |place: &usize| instruction.asm.contains(&AsmPiece::Operand(*place));
    let printed: Vec<usize> = (0..instruction.operands.len()).rev().filter(is_printed).collect();
    let mut pairs = printed.iter().flat_map(|&second| printed.iter().map(move |&first| (first, second)));
    let pair = pairs.find(|&(first, second)| {
        first < second
            && instruction.operands[first].kind == instruction.operands[second].kind
            && !instruction.tied.contains(&(first, second))
            && (first < instruction.output_count || tells_apart(model, id, first, second))
    });
    let Some((first, second)) = pair else { return false };
    for piece in &mut model.machine.instructions[id].asm {
        match piece {
            AsmPiece::Operand(place) if *place == first => *place = second,
            AsmPiece::Operand(place) if *place == second => *place = first,
            _ => {}
        }
    }
    true
}

fn tells_apart(model: &Program, id: InstructionId, first: usize, second: usize) -> bool {
    let instruction = &model.machine.instructions[id];
    let features =
        model.subtargets.declared().map(|(_, features)| features).find(|&it| instruction.condition.holds(it));
    let Some(mut isa) = features.and_then(|features| Isa::new(model, features).ok()) else { return false };
    let sizes: Vec<u32> = instruction.operands.iter().map(|operand| isa.size(operand.kind)).collect();
    let (Ok(meaning), mut samples) = (isa.meaning(id), Samples::for_name(&instruction.name)) else {
        return false;
    };
    (0..8).any(|_| {
        let mut values: Vec<Bits> =
            sizes.iter().map(|&size| samples.lanes(patsel::Type::I32, size)).collect();
        let mut run = |values: &[Bits]| {
            let effects = meaning.run(values, &mut |address| address as u8)?;
            Some((effects.outputs, effects.stores, effects.jump))
        };
        let before = run(&values);
        values.swap(first, second);
        before != run(&values)
    })
}

/// It keeps its modes, in which its meaning may not make sense otherwise.
fn drop_feature(model: &mut Program, id: InstructionId) -> bool {
    let condition = &mut model.machine.instructions[id].condition;
    let modes =
        model.subtargets.modes.values().iter().filter(|mode| !condition.and(&mode.condition).is_never());
    let bare = modes.fold(Condition::never(), |any, mode| any.or(&mode.condition));
    let is_weaker = !bare.implies(condition, &model.subtargets.features);
    *condition = bare;
    is_weaker
}

/// Drops the `Valid` of its last immediate, or else gives that one more bit.
fn widen_immediate(model: &mut Program, id: InstructionId) -> bool {
    let machine = &mut model.machine;
    machine.instructions[id].operands.iter_mut().rev().any(|operand| {
        let OperandKind::Immediate(kind) = &mut operand.kind else { return false };
        let narrow = &machine.immediates[*kind];
        if narrow.valid.is_none() && narrow.width >= 32 {
            return false;
        }
        let width = narrow.width + u32::from(narrow.valid.is_none());
        *kind = machine.immediates.push(Immediate { width, valid: None, ..narrow.clone() });
        true
    })
}
