//! Compares a target's encoder with `llvm-mc`. All is drawn from the tables, so a new instruction needs no new test.

mod assembler;
mod cases;
mod operands;

pub use assembler::code_of;

use patsel::FeatureSet;
use patsel::backend::{Description, Target};
use patsel_code::{Opcode, Operand};
use std::collections::{BTreeMap, BTreeSet};

/// One run of the assembler.
pub struct Subtarget<'a> {
    /// As `--mattr` names them.
    pub features: &'a [&'a str],
    /// What says the same to `llvm-mc`, with the triple.
    pub flags: &'a [&'a str],
}

/// Panics unless each instruction has the assembler's bytes and relocations, and is read back by the decoder and
/// by the assembler for inline assembly.
///
/// Operands that the assembler refuses, as it may refuse a pair that overlaps, are passed over. But each instruction
/// must be compared on some subtarget, unless it is among those that are `tested_elsewhere`.
pub fn compare(target: &dyn Target, subtargets: &[Subtarget], tested_elsewhere: impl Fn(&str) -> bool) {
    compare_after(target, subtargets, tested_elsewhere, |_, _, _| String::new());
}

/// The same, for a target of which some instructions are assembled only after another. `prefix` gives the text of that
/// one from the subtarget, the name of the record and its operands. Its bytes are not compared.
pub fn compare_after(
    target: &dyn Target,
    subtargets: &[Subtarget],
    tested_elsewhere: impl Fn(&str) -> bool,
    prefix: impl Fn(&Subtarget, &str, &[Operand]) -> String,
) {
    let description = target.description();
    let tables = description.tables;
    let forms = tables.encodings.expect("the target has encodings").forms;
    let opcodes = (0..forms.len() as u16).map(Opcode);
    let opcodes: Vec<Opcode> = opcodes
        .filter(|&it| !forms[it.index()].is_empty() && !tested_elsewhere(tables.info(it).name))
        .collect();

    let (mut faults, mut refusals) = (BTreeMap::new(), BTreeMap::new());
    let (mut reached, mut count) = (BTreeSet::new(), 0);
    for subtarget in subtargets {
        let mut maker = cases::Maker::new(tables, features(description, subtarget.features));
        let mut fault = |opcode, text| {
            faults.entry(opcode).or_insert(format!("{text}, with {}", subtarget.flags.join(" ")));
        };
        let mut cases = Vec::new();
        for &opcode in &opcodes {
            maker.add_cases(opcode, &mut cases).unwrap_or_else(|text| fault(opcode, text));
        }
        for case in &mut cases {
            case.prefix = prefix(subtarget, tables.info(case.opcode).name, &case.operands);
        }
        for (case, assembled) in cases.iter().zip(assembler::assemble(subtarget.flags, &cases)) {
            match assembled {
                Err(error) => drop(refusals.insert(case.opcode, format!("`{}`: {error}", case.text))),
                Ok(theirs) => {
                    count += 1;
                    let is_new = reached.insert((case.opcode, case.form));
                    let verdict = case
                        .compare(&theirs)
                        .and_then(|()| if is_new { maker.read_back(case) } else { Ok(()) });
                    // Hexagon has no inline assembly.
                    let is_sampled = description.name != "hexagon" && (is_new || count % 8 == 0);
                    let verdict =
                        verdict.and_then(|()| if is_sampled { maker.reassemble(case) } else { Ok(()) });
                    verdict.unwrap_or_else(|text| fault(case.opcode, text));
                }
            }
        }
    }
    for &opcode in opcodes.iter().filter(|&&it| reached.range((it, 0)..=(it, u8::MAX)).next().is_none()) {
        let reason =
            refusals.remove(&opcode).unwrap_or_else(|| "no subtarget has it, or no operands fit".into());
        faults.entry(opcode).or_insert(format!("it was never compared: {reason}"));
    }

    let all: usize = opcodes.iter().map(|opcode| forms[opcode.index()].len()).sum();
    println!("compared {count} cases of {} instructions, in {} of {all} forms", opcodes.len(), reached.len());
    let faults = faults.iter().map(|(&opcode, fault)| format!("{}: {fault}", tables.info(opcode).name));
    let faults: Vec<String> = faults.collect();
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

fn features(description: &Description, names: &[&str]) -> FeatureSet {
    names.iter().fold(FeatureSet::EMPTY, |all, name| {
        let feature = description.features.iter().find(|feature| feature.name == *name);
        all | feature.unwrap_or_else(|| panic!("the target has no feature `{name}`")).implied
    })
}
