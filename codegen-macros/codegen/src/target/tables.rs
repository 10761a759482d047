//! The tables of registers and instructions that the passes over machine code read.

use std::collections::BTreeMap;

use patsel_meaning::{I256, Input, Kind, Node};
use patsel_patterns::model::{
    self, AddressOperand, AsmPiece, FoldedOperand, Id, Immediate, Instruction, InstructionId, MemoryForm,
    NodeKind, OperandKind, Part, PartDefault, RegisterClass, RegisterId, Rule, RuleKind,
};

use super::emit::machine_place;
use super::physical;
use crate::code::{Code, Ident, ToCode, code, format_code};
use crate::expression::{Compiler, Operand};
use crate::generator::{Generator, number, signed_number};
use crate::scope::{largest, parameter};

pub fn optional(value: Option<impl ToCode>) -> Code {
    value.map_or(code!(None), |value| code!(Some(#value)))
}

/// The static `TABLES`, and all that it refers to.
pub fn items(generator: &Generator) -> Code {
    let machine = &generator.program.machine;
    let registers = registers(generator);
    let classes = machine.classes.values().iter().map(|record| class(generator, record));
    let mut fusions = super::fusions::entries(generator);
    let instructions = machine
        .instructions
        .iter()
        .map(move |(id, record)| instruction(generator, id, record, fusions.remove(&id)));
    let immediates = machine.immediates.iter().map(|(id, record)| immediate(generator, id.index(), record));
    let (before, after): (Vec<_>, Vec<_>) =
        machine.relocations.values().iter().map(|record| record.syntax.clone()).unzip();
    let [(copies, copy), (spills, spill), (reloads, reload)] =
        [RuleKind::Copy, RuleKind::Spill, RuleKind::Reload].map(|kind| physical::moves(generator, kind));
    let (jump, invert) = (jump(generator), physical::inversions(generator));
    let (parts, spellings) = (part_names(generator), spellings(generator));
    let reties = physical::reties(generator);
    let fusions = super::fusions::functions(generator);
    let banks = super::banks::table(generator);
    let (encodings, forms) = super::encodings::items(generator);
    code! {
        /// The target's registers and instructions.
        pub static TABLES: Tables = Tables {
            registers: &[#(#registers),*],
            classes: &[#(#classes),*],
            instructions: &[#(#instructions),*],
            relocations: &[#((#before, #after)),*],
            copies: #copies,
            spills: #spills,
            reloads: #reloads,
            jump: #jump,
            invert,
            banks: #banks,
            encodings: #encodings,
        };
        #(#immediates)*
        #parts #spellings
        #copy #spill #reload #invert #reties #fusions #forms
    }
}

fn register_list(generator: &Generator, registers: &[RegisterId]) -> Code {
    let names = registers.iter().map(|&register| &generator.names.registers[register]);
    code!([#(reg::#names),*])
}

fn registers(generator: &Generator) -> Vec<Code> {
    let (mut units, mut next_unit) = (Vec::<Vec<usize>>::new(), 0..);
    let registers = generator.program.machine.registers.values().iter().map(|register| {
        let own: Vec<usize> = match register.halves {
            Some(halves) => halves.iter().flat_map(|half| units[half.index()].clone()).collect(),
            None => next_unit.next().into_iter().collect(),
        };
        let (name, numbers, is_constant) = (&register.asm_name, own.iter().copied().map(number), register.constant.is_some());
        let halves = optional(register.halves.map(|halves| register_list(generator, &halves)));
        let info = code!(RegisterInfo { name: #name, units: &[#(#numbers),*], halves: #halves, is_constant: #is_constant });
        units.push(own);
        info
    });
    registers.collect()
}

fn class(generator: &Generator, class: &RegisterClass) -> Code {
    let layouts = generator.program.subtargets.modes.ids().map(|mode| {
        let size = class.types[mode].first().map_or(0, |(ty, _)| ty.size().div_ceil(8));
        let (size, alignment) = (number(size), number(class.alignment[mode]));
        code!((#size, #alignment))
    });
    let layout = generator.by_mode(&code!(features), &layouts.collect::<Vec<_>>());
    let (name, members) = (&class.name, register_list(generator, &class.members));
    let half =
        optional(class.halves.map(|half| &generator.names.classes[half]).map(|half| code!(class::#half)));
    code!(ClassInfo { name: #name, registers: &#members, spill_layout: |features| #layout, half: #half })
}

fn immediate(generator: &Generator, index: usize, immediate: &Immediate) -> Code {
    let (range, width) = (immediate.range(), immediate.width);
    let mut tests = Vec::new();
    if width < 64 {
        let [least, most] = [range.start(), range.end()].map(|bound| signed_number(*bound as i64));
        tests.push(code!(#least <= value && value <= #most));
    }
    let mask = largest(width.min(64)).as_u64();
    let mut input = |input| match input {
        Input::Value(_) => Operand::int(code!(value as u64 & #mask), I256::ZERO, largest(width.min(64))),
        Input::Width(_) => Operand::int(Code::default(), width.into(), width.into()),
        Input::Parameter(number) => parameter(generator, &code!(features), number),
        Input::Fact(fact, _) if fact.is_bool() => Operand::bool(code!(false)),
        Input::Lanes(_) | Input::Fact(..) => Operand::int(Code::default(), I256::ONE, I256::ONE),
    };
    tests.extend(
        immediate.valid.iter().map(|valid| Compiler::new(&mut input, code!(return false)).condition(valid)),
    );
    let format = match &immediate.names[..] {
        [] if let Some(printed) = &immediate.printed => {
            let number = Compiler::new(&mut input, code!(return)).signed(printed);
            code!(Custom(|value, features, out| out.extend_from_slice(i64::to_string(&(#number)).as_bytes())))
        }
        [] if immediate.is_hex => code!(Hex),
        [] => code!(Signed),
        names => code!(Names(&[#(#names),*])),
    };
    let (name, doc) = (format_code!("IMMEDIATE_{index}"), format!(" `{}`", immediate.name));
    code! {
        #[doc = #doc]
        static #name: ImmInfo = ImmInfo { fits: |value, features| true #(&& #tests)*, format: ImmFormat::#format };
    }
}

/// The static that has the names of a sub-register. No other has a record's name in hexadecimal.
fn part_static(part: &Part) -> Ident {
    let name = part.name.bytes().fold("PART_".to_owned(), |name, byte| format!("{name}{byte:02X}"));
    format_code!("{name}")
}

fn part_names(generator: &Generator) -> Code {
    let machine = &generator.program.machine;
    let operands = machine.instructions.values().iter().flat_map(|instruction| &instruction.operands);
    let parts: BTreeMap<_, _> =
        operands.filter_map(|operand| Some((&operand.part.as_ref()?.name, operand))).collect();
    let statics = parts.into_values().filter_map(|operand| {
        let name = part_static(operand.part.as_ref()?);
        let names = machine.registers.ids().map(|register| machine.name_of(operand, register));
        Some(code!(static #name: &[&str] = &[#(#names),*];))
    });
    statics.collect()
}

pub fn part_default(generator: &Generator, default: PartDefault) -> Code {
    match default {
        PartDefault::Register(register) => {
            let name = &generator.names.registers[register];
            code!(Operand::read(reg::#name))
        }
        PartDefault::Number(number) => {
            let number = signed_number(number);
            code!(Operand::Imm(#number))
        }
    }
}

fn spellings(generator: &Generator) -> Code {
    let statics = generator.program.machine.instructions.iter().filter_map(|(id, record)| {
        let spellings = record.address_mode.as_ref()?.spellings.iter().map(|spelling| {
            let omitted = spelling.omitted.iter().map(|&(part, default)| {
                let (part, default) = (number(part), part_default(generator, default));
                code!((#part, #default))
            });
            let text = spelling.text.iter().map(|text| piece(text, record.inputs(), |part| part));
            code!(Spelling { omitted: &[#(#omitted),*], text: &[#(#text),*] })
        });
        let name = format_code!("SPELLINGS_{}", id.0);
        Some(code!(static #name: &[Spelling] = &[#(#spellings),*];))
    });
    statics.collect()
}

fn piece(piece: &AsmPiece, operands: &[model::Operand], place: impl Fn(usize) -> usize) -> Code {
    match *piece {
        AsmPiece::Text(ref text) => code!(Piece::Text(#text)),
        AsmPiece::Operand(operand) => {
            match (number(place(operand)), operands[operand].part.as_deref().map(part_static)) {
                (place, Some(names)) => code!(Piece::Part(#place, #names)),
                (place, None) => code!(Piece::Operand(#place)),
            }
        }
    }
}

fn memory_form(generator: &Generator, form: &MemoryForm) -> Code {
    let [from, to] = [form.original, form.instruction].map(|id| &generator.program.machine.instructions[id]);
    let place = |operand| number(machine_place(from, operand));
    let operands = to
        .operands
        .iter()
        .zip(&form.sources)
        .filter(|(operand, _)| !matches!(operand.kind, OperandKind::Flags(_)));
    let operands = operands.map(|(_, source)| match *source {
        FoldedOperand::Same(operand) => {
            let place = place(operand);
            code!(FoldedOperand::Same(#place))
        }
        FoldedOperand::Slot => code!(FoldedOperand::Slot),
        FoldedOperand::Default(default) => {
            let default = part_default(generator, default);
            code!(FoldedOperand::Default(#default))
        }
    });
    let (opcode, applies) =
        (&generator.names.instructions[form.instruction], generator.condition(&to.condition));
    let [input, output] = [form.input, form.output].map(|operand| optional(operand.map(place)));
    code!(MemoryForm { opcode: opcode::#opcode, applies: #applies, input: #input, output: #output, operands: &[#(#operands),*] })
}

fn instruction(
    generator: &Generator,
    id: InstructionId,
    instruction: &Instruction,
    fusions: Option<Vec<Code>>,
) -> Code {
    let place = |operand| number(machine_place(instruction, operand));
    let assembly = instruction.asm.iter();
    let assembly =
        assembly.map(|text| piece(text, &instruction.operands, |at| machine_place(instruction, at)));
    let mut assembly: Vec<Code> = assembly.collect();
    if let Some(AddressOperand { mode, first, text: Some(text), .. }) = &instruction.address {
        let (first, spellings) = (place(*first), format_code!("SPELLINGS_{}", mode.0));
        assembly.splice(text.clone(), [code!(Piece::Address(#first, #spellings))]);
    }
    let operands = (0..instruction.operands.len()).filter_map(|index| operand(generator, instruction, index));

    // Only what differs from a plain instruction is written.
    let mut fields = Vec::new();
    if let Some((base, offset)) = instruction.base_offset.map(|(base, offset)| (place(base), place(offset))) {
        fields.push(code!(address: Some((#base, #offset))));
    }
    let fixed = instruction.operands.iter().enumerate().filter_map(|(at, operand)| {
        let (place, name) = (place(at), &generator.names.registers[operand.fixed?]);
        Some(code!((#place, reg::#name)))
    });
    let fixed: Vec<Code> = fixed.collect();
    if !fixed.is_empty() {
        fields.push(code!(fixed: &[#(#fixed),*]));
    }
    let forms = generator.program.machine.memory_forms.iter().filter(|form| form.original == id);
    let forms: Vec<Code> = forms.map(|form| memory_form(generator, form)).collect();
    if !forms.is_empty() {
        fields.push(code!(memory_forms: &[#(#forms),*]));
    }
    let is_own = |rule: &Rule| matches!(rule.nodes[rule.root].kind, NodeKind::Instruction { instruction, .. } if instruction == id);
    let reties = generator.program.rules_of(RuleKind::Retie).filter(|(_, rule)| is_own(rule));
    let reties: Vec<_> = reties.map(|(rule, _)| &generator.names.rules[rule]).collect();
    if !reties.is_empty() {
        fields.push(code!(reties: &[#(#reties),*]));
    }
    fields.extend(super::layout::fields(generator, id));
    if let Some(fusions) = fusions {
        fields.push(code!(fusions: &[#(#fusions),*]));
    }
    if let Some((bits, is_extension)) = instruction.low_result() {
        let bits = number(bits);
        fields.push(code!(result_bits: #bits, is_zero_extension: #is_extension));
    }
    let flags = generator.program.machine.flags.ids().take(32);
    let reads = |flags: &_| instruction.inputs().iter().any(|input| input.kind == OperandKind::Flags(*flags));
    let read: u32 = flags.clone().filter(reads).map(|flags| 1 << flags.0).sum();
    let written: u32 = flags.filter(|&flags| instruction.writes(flags)).map(|flags| 1 << flags.0).sum();
    if (read, written) != (0, 0) {
        fields.push(code!(flags_read: #read, flags_written: #written));
    }
    if !instruction.uses.is_empty() || !instruction.defs.is_empty() {
        let (uses, defs) =
            (register_list(generator, &instruction.uses), register_list(generator, &instruction.defs));
        fields.push(code!(implicit_uses: &#uses, implicit_defs: &#defs));
    }
    fields.extend(
        instruction
            .reach
            .and_then(u32::checked_ilog2)
            .map(|log| number(log + 1))
            .map(|bits| code!(branch_bits: #bits)),
    );
    let (name, size, traits) =
        (&instruction.name, number(instruction.size), traits(instruction, (read, written) != (0, 0)));
    code! {
        InstInfo {
            name: #name,
            assembly: &[#(#assembly),*],
            operands: &[#(#operands),*],
            size: #size,
            traits: #traits,
            #(#fields,)*
            ..InstInfo::PLAIN
        }
    }
}

fn operand(generator: &Generator, instruction: &Instruction, index: usize) -> Option<Code> {
    Some(match instruction.operands[index].kind {
        OperandKind::Flags(_) => return None,
        OperandKind::Symbol | OperandKind::Block => code!(OperandInfo::Label),
        OperandKind::Immediate(immediate) => {
            let name = format_code!("IMMEDIATE_{}", immediate.0);
            code!(OperandInfo::Imm(&#name))
        }
        OperandKind::Register(class) => {
            let class = &generator.names.classes[class];
            let tied = instruction.tied.iter().find(|(_, input)| *input == index);
            match tied.map(|&(output, _)| number(machine_place(instruction, output))) {
                Some(output) => code!(OperandInfo::TiedUse(class::#class, #output)),
                None if index >= instruction.output_count => code!(OperandInfo::Use(class::#class)),
                None if instruction.early_clobbers.contains(&index) => {
                    code!(OperandInfo::EarlyDef(class::#class))
                }
                None => code!(OperandInfo::Def(class::#class)),
            }
        }
    })
}

fn traits(instruction: &Instruction, touches_flags: bool) -> Code {
    /// About what a reload costs.
    const CHEAP: u32 = 2;
    let Instruction { effects, is_call, is_return, .. } = *instruction;
    let is_branch = effects.jumps && !is_call && !is_return;
    let always_jumps = instruction.semantics.as_ref().is_some_and(|meaning| always_jumps(meaning.root()));
    let traits = [
        (effects.loads, "LOAD"),
        (effects.stores, "STORE"),
        (instruction.has_side_effects, "SIDE_EFFECTS"),
        (instruction.faults.is_some(), "MAY_FAULT"),
        (is_call, "CALL"),
        (is_branch, "BRANCH"),
        (is_return, "RETURN"),
        (is_return || is_branch && always_jumps, "BARRIER"),
        (instruction.is_pseudo || instruction.has_post_isel_hook, "PSEUDO"),
    ];
    let mut names: Vec<&str> = traits.into_iter().filter_map(|(has, name)| has.then_some(name)).collect();
    let is_alone = !touches_flags
        && instruction.uses.is_empty()
        && instruction.defs.is_empty()
        && instruction.tied.is_empty()
        && instruction.operands.iter().all(|operand| operand.fixed.is_none());
    if names.is_empty() && is_alone && instruction.output_count == 1 && instruction.cost <= CHEAP {
        names.push("REMATERIALIZABLE");
    }
    let mut names = names.into_iter().map(|name| format_code!("{name}"));
    let first = names.next().unwrap_or_else(|| format_code!("NONE"));
    code!(Traits::#first #(.with(Traits::#names))*)
}

fn always_jumps(node: &Node) -> bool {
    match node.kind {
        Kind::Jump => true,
        Kind::If => node.operands[1..].iter().all(always_jumps),
        _ => node.operands.iter().any(always_jumps),
    }
}

/// The instruction of the rule for `br`. A target that has none yet keeps the generic jump, and compiles nothing.
fn jump(generator: &Generator) -> Code {
    let name = generator.program.jump().map(|(_, jump)| &generator.names.instructions[jump]);
    name.map_or(code!(Opcode::JUMP), |name| code!(opcode::#name))
}
