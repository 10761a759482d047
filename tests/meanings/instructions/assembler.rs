//! What each instruction's record claims of its encoding, against `llvm-mc`: its features, the registers and
//! numbers that it takes, its `Size` and its `Reach`.

use super::Faults;
use super::bench::directions;
use super::text::{spell, spell_immediate, valid_numbers};
use crate::samples::Samples;
use crate::{llvm, output_of};
use patsel::FeatureSet;
use patsel_patterns::model::{
    Condition, ImmediateId, Instruction, InstructionId, Operand, OperandKind, Program, RegisterClass,
};
use patsel_simulator::{Bits, Isa};
use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;

/// How many times an instruction is written, with other operands each time.
const VARIANTS: usize = 8;
/// Where in an instruction a distance counts from, at most. The layout of blocks allows for as much.
const SLACK: i64 = 32;
/// No function is so large. A branch that has no `Reach` must span it.
const ANY_DISTANCE: i64 = 1 << 27;

/// How to ask `llvm-mc` about one target.
pub struct Assembler {
    /// Its flags for a subtarget that has these features, by the names that `--mattr` takes, and no others.
    pub flags: fn(&[&str]) -> Vec<String>,
    /// On a target with packets, one that writes a `Forwarded` register and has the instruction too.
    pub packet: Option<Packet>,
}

pub struct Packet {
    /// From the register and the instruction.
    pub text: fn(&str, &str) -> String,
    pub added_bytes: u32,
}

struct Line {
    instruction: InstructionId,
    text: String,
    most_bytes: u32,
    /// Where its `block` operand is, from its start.
    distance: i64,
    /// Whether the assembler must refuse it, or make it larger.
    is_out_of_reach: bool,
}

pub fn compare(model: &Program, assembler: &Assembler, instructions: &[InstructionId]) -> Faults {
    let mut runs: BTreeMap<Vec<String>, (FeatureSet, Vec<InstructionId>)> = BTreeMap::new();
    for &id in instructions.iter().filter(|&&id| !model.machine.instructions[id].is_pseudo) {
        for features in subtargets(model, &model.machine.instructions[id].condition) {
            let names = features.indices().map(|index| &*model.subtargets.features.values()[index].attribute);
            let (_, ids) =
                runs.entry((assembler.flags)(&names.collect::<Vec<_>>())).or_insert((features, Vec::new()));
            ids.extend((ids.last() != Some(&id)).then_some(id));
        }
    }

    let (mut faults, mut written) = (Faults::new(), HashMap::new());
    for (flags, (features, ids)) in runs {
        let mut writer =
            Writer { isa: Isa::new(model, features).unwrap(), assembler, numbers: HashMap::new() };
        let ids: Vec<_> = ids.into_iter().filter(|id| !faults.contains_key(id)).collect();
        let mode = writer.isa.mode;
        for &id in &ids {
            written.entry((id, mode)).or_insert_with(|| writer.lines(id));
        }
        let lines: Vec<&Line> = ids.iter().flat_map(|&id| &written[&(id, mode)]).collect();
        for (line, size) in lines.iter().zip(assemble(&flags, &lines)) {
            let complaint = match size {
                Ok(size) if size <= line.most_bytes && line.is_out_of_reach => {
                    "it spans more than its `Reach`".into()
                }
                _ if line.is_out_of_reach => continue,
                Ok(size) if size <= line.most_bytes => continue,
                Ok(size) => format!("it has {size} bytes, which is more than its `Size`"),
                Err(error) => error,
            };
            let distance = if line.text.contains(TARGET) {
                format!(" over {} bytes", line.distance)
            } else {
                String::new()
            };
            let fault = format!("`{}`{distance}, with {}: {complaint}", line.text, flags.join(" "));
            faults.entry(line.instruction).or_insert(fault);
        }
    }
    faults
}

/// Those on which `condition` barely holds, in each mode, and the declared ones on which it holds.
fn subtargets(model: &Program, condition: &Condition) -> Vec<FeatureSet> {
    let in_modes = model.subtargets.modes.values().iter().map(|mode| condition.and(&mode.condition));
    let least = in_modes.flat_map(|both| both.cases().iter().map(|case| case.present).collect::<Vec<_>>());
    let declared = model.subtargets.declared().map(|(_, features)| features);
    least.chain(declared.filter(|&features| condition.holds(features))).collect()
}

/// Stands for a branch's target until its line has a number.
const TARGET: &str = "target";

struct Writer<'a> {
    isa: Isa<'a>,
    assembler: &'a Assembler,
    numbers: HashMap<ImmediateId, Vec<i64>>,
}

impl Writer<'_> {
    fn lines(&mut self, id: InstructionId) -> Vec<Line> {
        let instruction = self.isa.instruction(id);
        let packet = self.assembler.packet.as_ref().filter(|_| !instruction.forwarded.is_empty());
        let variants: Vec<usize> = (0..VARIANTS).filter(|&variant| self.has_value(id, variant)).collect();
        assert!(!variants.is_empty(), "no variant of {} has a value", instruction.name);
        let prefix_size = self.prefix_size(id);
        // `Reach` is the least of any mode's, and the modes that reach further come first.
        let modes = self.isa.model.subtargets.modes.iter();
        let is_tightest = modes
            .rev()
            .find(|(_, mode)| !mode.condition.and(&instruction.condition).is_never())
            .is_some_and(|(mode, _)| mode == self.isa.mode);
        let mut line = |variant, distance, is_out_of_reach| {
            let operands = self.operands(instruction, variant);
            let mut text = spell(instruction, |place| operands[place].clone());
            if let Some(packet) = packet {
                text = (packet.text)(&operands[instruction.forwarded[0]], &text);
            }
            let most_bytes = instruction.size + prefix_size + packet.map_or(0, |packet| packet.added_bytes);
            Line { instruction: id, text, most_bytes, distance, is_out_of_reach }
        };
        let nearby = if directions(instruction) == [1] { SLACK } else { 0 };
        let mut lines: Vec<Line> = variants.iter().map(|&variant| line(variant, nearby, false)).collect();
        if instruction.inputs().iter().any(|input| input.kind == OperandKind::Block) {
            let reach = instruction.reach.map(i64::from);
            for &sign in directions(instruction) {
                lines.push(line(variants[0], sign * (reach.unwrap_or(ANY_DISTANCE) - SLACK), false));
                lines.extend(
                    reach
                        .filter(|_| is_tightest && directions(instruction) != [1])
                        .map(|reach| line(variants[0], sign * (reach + SLACK), true)),
                );
            }
        }
        lines
    }

    /// The assembler adds the instruction that holds an immediate which has no bits in this one. It is the shortest word.
    fn prefix_size(&self, id: InstructionId) -> u32 {
        let Some(encodings) = &self.isa.model.encodings else { return 0 };
        let is_immediate =
            |&at: &usize| matches!(self.isa.instruction(id).operands[at].kind, OperandKind::Immediate(_));
        let mut forms = encodings.forms[id].iter().filter(|form| form.condition.holds(self.isa.features));
        let is_prefixed = forms.any(|form| form.is_alias && form.unplaced.iter().any(is_immediate));
        encodings.widths.iter().min().filter(|_| is_prefixed).map_or(0, |bits| bits / 8)
    }

    /// Immediates may limit each other. No rule emits those that leave the meaning without a value.
    fn has_value(&mut self, id: InstructionId, variant: usize) -> bool {
        let operands = &self.isa.instruction(id).operands;
        if operands.iter().filter(|operand| matches!(operand.kind, OperandKind::Immediate(_))).count() < 2 {
            return true;
        }
        let value = |operand: &Operand| {
            let number =
                if let OperandKind::Immediate(id) = operand.kind { self.number(id, variant) } else { 1 };
            Bits::new(i128::from(number).cast_unsigned(), self.isa.size(operand.kind))
        };
        let values: Vec<Bits> = operands.iter().map(value).collect();
        self.isa.meaning(id).map_or(true, |meaning| meaning.run(&values, &mut |_| 0).is_some())
    }

    /// Registers are neighbours in their class, as lists need, from its start in one variant to its end in another.
    fn operands(&mut self, instruction: &Instruction, variant: usize) -> Vec<String> {
        let machine = &self.isa.model.machine;
        let class_of = |place: usize| match instruction.operands[place].kind {
            OperandKind::Register(class) => Some(&machine.classes[class]),
            _ => None,
        };
        let count = instruction.operands.len();
        // One source at a time leaves the lanes' own registers, unless another must have the bus.
        let own_registers = |class: &RegisterClass| {
            class.members.iter().copied().filter(|&id| machine.registers[id].is_per_lane).collect::<Vec<_>>()
        };
        let is_bus_taken =
            (0..count).filter_map(class_of).any(|it| it.bus_limit > 0 && own_registers(it).is_empty());
        let varied = instruction.output_count + variant / 2 % instruction.inputs().len().max(1);

        let mut texts: Vec<String> = Vec::new();
        for (place, operand) in instruction.operands.iter().enumerate() {
            let tied = instruction.tied.iter().find(|(_, input)| *input == place);
            texts.push(match operand.kind {
                _ if let Some(&(output, _)) = tied => texts[output].clone(),
                _ if let Some(register) = operand.fixed => machine.name_of(operand, register).into(),
                OperandKind::Register(class) => {
                    let class = &machine.classes[class];
                    let is_free = place == varied && !(is_bus_taken && class.bus_limit > 0);
                    let constants = if variant % 4 == 1 && !class.literal.is_empty() {
                        &class.literal
                    } else {
                        &class.inline
                    };
                    let members = Some(own_registers(class)).filter(|own| !own.is_empty() && !is_free);
                    let mut members = members.unwrap_or_else(|| class.members.clone());
                    // A hard-wired part of an address is left out of its text.
                    if instruction
                        .address
                        .as_ref()
                        .is_some_and(|address| operand.name.starts_with(&format!("{}.", address.name)))
                    {
                        members.retain(|&id| machine.registers[id].constant.is_none());
                    }
                    let start = members.len().saturating_sub(count) * variant / (VARIANTS - 1);
                    match constants.get(variant / 4 % constants.len().max(1)) {
                        Some(&immediate) if is_free && variant % 2 == 1 => {
                            self.immediate(immediate, variant / 2)
                        }
                        _ => machine.name_of(operand, members[(start + place) % members.len()]).into(),
                    }
                }
                OperandKind::Immediate(immediate) => self.immediate(immediate, variant),
                OperandKind::Symbol => "elsewhere".into(),
                OperandKind::Block => TARGET.into(),
                OperandKind::Flags(_) => String::new(),
            });
        }
        texts
    }

    fn immediate(&mut self, id: ImmediateId, variant: usize) -> String {
        let number = self.number(id, variant);
        spell_immediate(&self.isa, &self.isa.model.machine.immediates[id], number)
    }

    /// The least in the first variant, and the greatest in the second.
    fn number(&mut self, id: ImmediateId, variant: usize) -> i64 {
        let (isa, immediate) = (&self.isa, &self.isa.model.machine.immediates[id]);
        let numbers = self.numbers.entry(id).or_insert_with(|| {
            let ends = [*immediate.range().start() as i64, *immediate.range().end() as i64];
            let mut numbers: Vec<i64> =
                valid_numbers(isa, immediate, &mut Samples::for_name("")).take(32).collect();
            numbers.extend(ends.into_iter().filter(|&end| isa.fits(immediate, end)));
            let extremes = [numbers.iter().min(), numbers.iter().max()];
            extremes.into_iter().flatten().chain(&numbers).copied().collect()
        });
        numbers[variant]
    }
}

/// The size of each line, or the assembler's objection to it.
fn assemble(flags: &[String], lines: &[&Line]) -> Vec<Result<u32, String>> {
    let folder = tempfile::tempdir().unwrap();
    let mut sizes: Vec<Result<u32, String>> = vec![Ok(0); lines.len()];
    // An error in the text hides those that are found later, and leaves no object to measure.
    loop {
        let (mut source, mut owners) = (String::new(), Vec::new());
        for (index, line) in lines.iter().enumerate().filter(|(index, _)| sizes[*index].is_ok()) {
            let (text, distance) = (line.text.replace(TARGET, &format!(".Lto{index}")), line.distance);
            let before = source.len();
            writeln!(
                source,
                "start.{index}:\n.set .Lto{index}, start.{index} + {distance}\n\t{text}\nend.{index}:"
            )
            .unwrap();
            owners.extend(source[before..].lines().map(|_| index));
        }
        std::fs::write(folder.path().join("lines.s"), source).unwrap();
        let mut command = llvm("llvm-mc");
        command.current_dir(&folder).args(flags).args(["--filetype=obj", "lines.s", "-o", "lines.o"]);
        let done = command.output().unwrap();
        if done.status.success() {
            break;
        }
        let (errors, mut is_explained) = (String::from_utf8_lossy(&done.stderr), false);
        for (place, error) in
            errors.lines().filter_map(|line| line.strip_prefix("lines.s:")?.split_once(" error: "))
        {
            let number: usize = place.split(':').next().unwrap().parse().unwrap();
            (sizes[owners[number - 1]], is_explained) = (Err(error.to_owned()), true);
        }
        match lines {
            _ if is_explained => {}
            [_] => return vec![Err(errors.into_owned())],
            _ => {
                return lines
                    .chunks(lines.len().div_ceil(2))
                    .flat_map(|half| assemble(flags, half))
                    .collect();
            }
        }
    }

    let symbols = output_of(llvm("llvm-nm").current_dir(&folder).args([
        "--quiet",
        "--portability",
        "--radix=d",
        "lines.o",
    ]));
    let symbols = String::from_utf8(symbols).unwrap();
    let words = symbols.lines().map(|line| line.split(' ').collect::<Vec<_>>());
    let addresses: HashMap<&str, u32> = words.map(|words| (words[0], words[2].parse().unwrap())).collect();
    for (index, size) in sizes.iter_mut().enumerate() {
        if let Ok(size) = size {
            *size = addresses[&*format!("end.{index}")] - addresses[&*format!("start.{index}")];
        }
    }
    sizes
}
