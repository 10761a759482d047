//! One run of one instruction: its operands, and where its outcomes are left in the table.

use super::bench::{Bench, FlagMoves, directions};
use super::script::{LANDING, Script};
use super::text::{spell, spell_immediate, valid_numbers};
use crate::samples::Samples;
use patsel::Type;
use patsel::machine::{ClassId, Code, Opcode, Operand, PhysReg, Symbol};
use patsel_patterns::model::{self, FlagsId, Instruction, InstructionId, OperandKind, Rest};
use patsel_simulator::{Bits, Effects, physical};
use std::fmt;
use std::ops::Range;

pub struct Case {
    text: String,
    inputs: Vec<(String, Bits)>,
    pub outcomes: Vec<Outcome>,
}

/// Some bytes of the table that QEMU and the simulator must agree on.
pub struct Outcome {
    pub what: String,
    pub address: u64,
    pub size: usize,
    /// The widths of the floats that they may be.
    pub float_widths: Vec<u32>,
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}`", self.text)?;
        self.inputs.iter().try_for_each(|(name, value)| write!(f, "\n  with {name} = {value:?}"))
    }
}

#[derive(Clone, Copy)]
pub struct Plan {
    /// Whether to see that it leaves alone each register that its record does not name.
    pub watches_all_registers: bool,
    /// Whether its text must come from its record, and not from the compiled printer.
    pub is_altered: bool,
}

/// What stands in an operand's place.
#[derive(Clone, Copy)]
enum Choice {
    Register(ClassId, PhysReg),
    Flags(FlagsId),
    /// An immediate, or an address.
    Number(i64),
}

struct Writer<'w, 'a> {
    script: &'w mut Script<'a>,
    bench: &'w Bench,
    samples: &'w mut Samples,
    id: InstructionId,
    instruction: &'a Instruction,
    /// One for each operand.
    choices: Vec<Choice>,
    /// The registers that the instruction uses.
    taken: Vec<PhysReg>,
    outcomes: Vec<Outcome>,
}

impl Case {
    /// Adds a case to the script, unless the inputs that it draws turn out to be of no use.
    pub fn write(
        script: &mut Script,
        bench: &Bench,
        id: InstructionId,
        plan: Plan,
        samples: &mut Samples,
    ) -> Option<Case> {
        samples.start_case();
        let instruction = script.processor.isa.instruction(id);
        let taken = named_registers(instruction)
            .chain(instruction.operands.iter().filter_map(fixed_register))
            .collect();
        let choices = vec![Choice::Number(0); instruction.operands.len()];
        let mut writer =
            Writer { script, bench, samples, id, instruction, choices, taken, outcomes: Vec::new() };
        writer.set_flags();
        writer.choose_inputs();
        writer.choose_outputs();
        let watched =
            if plan.watches_all_registers { writer.script.others(&writer.taken) } else { Vec::new() };
        for &(class, register) in watched.iter().rev() {
            writer.script.load_sample(class, register, &writer.taken, writer.samples);
        }
        writer.load_inputs();
        writer.aim_accesses()?;
        writer.aim_jump()?;
        if writer.faults() {
            return None;
        }

        let inputs = writer.values().split_off(instruction.output_count);
        let mut exceptions = bench.exceptions.iter().filter(|exception| exception.is_for(instruction));
        if exceptions.any(|exception| exception.when.is_none_or(|applies| applies(&inputs))) {
            return None;
        }
        let text = writer.issue(plan);
        for (class, register) in watched {
            let name = writer.script.machine.tables.register(register).name;
            let (address, size) = writer.script.store(class, register, &writer.taken);
            writer.expect(&format!("{name}, which it does not name,"), address, size, Vec::new());
        }
        writer.store_outputs();
        writer.read_flags();
        let inputs = instruction.inputs().iter().map(|input| input.name.clone()).zip(inputs).collect();
        Some(Case { text, inputs, outcomes: writer.outcomes })
    }
}

/// Those that an instruction uses or changes beyond its operands.
fn named_registers(instruction: &Instruction) -> impl Iterator<Item = PhysReg> {
    instruction.uses.iter().chain(&instruction.defs).copied().map(physical)
}

fn fixed_register(operand: &model::Operand) -> Option<PhysReg> {
    operand.fixed.map(physical)
}

fn class_of(class: model::ClassId) -> ClassId {
    ClassId(class.0 as u8)
}

impl<'w, 'a> Writer<'w, 'a> {
    fn machine(&self) -> &'a model::Machine {
        &self.script.processor.isa.model.machine
    }

    fn flag_moves(&self, flags: FlagsId) -> &'w FlagMoves {
        let name = &self.machine().flags[flags].name;
        let moves = self.bench.flags.iter().find(|moves| moves.class == name);
        moves.unwrap_or_else(|| panic!("the bench does not say how to set and read {name}"))
    }

    /// Adds the text that moves flags through a register.
    fn move_flags(&mut self, template: &str, register: PhysReg) {
        self.script.line(&template.replace("{r}", self.script.machine.tables.register(register).name));
    }

    /// Of a class and a part of it, the part is in play only for the instructions that name it.
    fn flags_in_play(&self) -> Vec<(FlagsId, &'a model::FlagsClass)> {
        let all = || self.machine().flags.iter();
        let is_named =
            |flags| self.instruction.operands.iter().any(|it| it.kind == OperandKind::Flags(flags));
        let has_named_part =
            |name: &str| all().any(|(part, _)| is_named(part) && self.flag_moves(part).part_of == Some(name));
        let is_in_play =
            |(flags, record): &(FlagsId, &model::FlagsClass)| match self.flag_moves(*flags).part_of {
                Some(_) => is_named(*flags),
                None => !has_named_part(&record.name),
            };
        all().filter(is_in_play).collect()
    }

    /// Every class of flags is set and read, so that an instruction cannot change one unseen.
    fn set_flags(&mut self) {
        let (class, word) = (self.script.word_class(), self.script.processor.isa.pointer.width());
        for (flags, record) in self.flags_in_play() {
            let (value, register) =
                (self.samples.below(1 << record.width) as u128, self.script.free(class, &[])[0]);
            self.script.load(class, register, &Bits::new(value, word));
            self.move_flags(self.flag_moves(flags).set, register);
            self.script.processor.registers.set_flags(flags, Bits::new(value, record.width));
        }
    }

    fn read_flags(&mut self) {
        let (class, word) = (self.script.word_class(), self.script.processor.isa.pointer.width());
        for (flags, record) in self.flags_in_play() {
            if !self.instruction.clobbers.contains(&flags) {
                let register = self.script.free(class, &[])[0];
                self.move_flags(self.flag_moves(flags).read, register);
                let registers = &mut self.script.processor.registers;
                registers.write(register, &Bits::new(registers.flags(flags).number(), word));
                let (address, size) = self.script.store(class, register, &[]);
                self.expect(&record.name, address, size, Vec::new());
            }
        }
    }

    fn expect(&mut self, what: &str, address: u64, size: usize, float_widths: Vec<u32>) {
        self.outcomes.push(Outcome { what: what.into(), address, size, float_widths });
    }

    fn pick(&mut self, class: ClassId, free: &[PhysReg]) -> Choice {
        assert!(
            !free.is_empty(),
            "{} needs a reserved register; make it an exception",
            self.instruction.name
        );
        let register = self.samples.pick(free);
        self.taken.push(register);
        Choice::Register(class, register)
    }

    /// The registers that operands other than `input` have no choice of, and cannot share with it.
    fn fixed_apart_from(&self, input: usize) -> Vec<PhysReg> {
        let Instruction { operands, output_count, early_clobbers, .. } = self.instruction;
        let is_apart = |index| index != input && (index >= *output_count || early_clobbers.contains(&index));
        let fixed = operands.iter().enumerate().filter_map(|(index, operand)| match operand.kind {
            OperandKind::Register(class) if is_apart(index) => {
                match self.machine().classes[class].members[..] {
                    [only] => Some(physical(only)),
                    _ => None,
                }
            }
            _ => None,
        });
        fixed.collect()
    }

    fn choose_inputs(&mut self) {
        for (index, input) in self.instruction.operands.iter().enumerate().skip(self.instruction.output_count)
        {
            self.choices[index] = match input.kind {
                OperandKind::Register(class) if let Some(register) = fixed_register(input) => {
                    Choice::Register(class_of(class), register)
                }
                OperandKind::Register(class) => {
                    let unavailable = [self.fixed_apart_from(index), self.taken.clone()].concat();
                    self.pick(class_of(class), &self.script.free(class_of(class), &unavailable))
                }
                OperandKind::Flags(flags) => Choice::Flags(flags),
                OperandKind::Immediate(id) => Choice::Number(self.immediate(&self.machine().immediates[id])),
                OperandKind::Symbol if !self.instruction.effects.jumps => {
                    Choice::Number(self.script.table_address as i64)
                }
                OperandKind::Symbol | OperandKind::Block => Choice::Number(LANDING.1 as i64),
            };
        }
    }

    fn immediate(&mut self, immediate: &model::Immediate) -> i64 {
        valid_numbers(&self.script.processor.isa, immediate, self.samples).next().unwrap()
    }

    /// An output often overlaps an input, where its record allows that.
    fn choose_outputs(&mut self) {
        let (instruction, inputs) = (self.instruction, self.taken.clone());
        let mut written: Vec<PhysReg> = named_registers(instruction)
            .chain(instruction.outputs().iter().filter_map(fixed_register))
            .collect();
        let tied =
            |index| instruction.tied.iter().find(|(output, _)| *output == index).map(|(_, input)| *input);
        let mut order: Vec<usize> = (0..instruction.output_count).collect();
        order.sort_by_key(|&index| tied(index).is_none());
        for index in order {
            self.choices[index] = match (instruction.operands[index].kind, tied(index)) {
                (_, Some(input)) => self.choices[input],
                (OperandKind::Register(class), None)
                    if let Some(register) = fixed_register(&instruction.operands[index]) =>
                {
                    Choice::Register(class_of(class), register)
                }
                (OperandKind::Register(class), None) => {
                    let class = class_of(class);
                    let apart = self.script.free(class, &[&written[..], &inputs].concat());
                    let mut shared = self.script.free(class, &written);
                    shared.retain(|register| {
                        !apart.contains(register) && !instruction.early_clobbers.contains(&index)
                    });
                    let shares = apart.is_empty() || !shared.is_empty() && self.samples.one_in(3);
                    self.pick(class, if shares { &shared } else { &apart })
                }
                (OperandKind::Flags(flags), None) => Choice::Flags(flags),
                _ => unreachable!("an output is a register or flags"),
            };
            if let Choice::Register(_, register) = self.choices[index] {
                written.push(register);
            }
        }
    }

    /// Chance would seldom make two inputs equal, so now and then one echoes the one before.
    fn load_inputs(&mut self) {
        let mut previous = None;
        for index in self.instruction.output_count..self.choices.len() {
            let Choice::Register(class, register) = self.choices[index] else { continue };
            match previous.replace((class, index)) {
                Some((same, before))
                    if same == class && self.script.is_loadable(class, register) && self.samples.echoes() =>
                {
                    let value = self.values().swap_remove(before);
                    self.script.load(class, register, &self.samples.echo(&value, value.len() as u32 * 8));
                }
                _ => self.script.load_sample(class, register, &self.taken, self.samples),
            }
        }
    }

    /// What each operand holds now.
    fn values(&self) -> Vec<Bits> {
        let processor = &self.script.processor;
        let value = |(choice, operand): (&Choice, &model::Operand)| {
            let size = processor.isa.size(operand.kind);
            match *choice {
                Choice::Register(_, register) => {
                    processor.registers.read(register, size.div_ceil(8) as usize)
                }
                Choice::Flags(flags) => processor.registers.flags(flags).clone(),
                Choice::Number(number) => Bits::new(i128::from(number).cast_unsigned(), size),
            }
        };
        self.choices.iter().zip(&self.instruction.operands).map(value).collect()
    }

    /// What its meaning sees of each of `values`.
    fn parts(&self, values: &[Bits]) -> Vec<Bits> {
        let seen = |(whole, operand): (&Bits, &model::Operand)| match &operand.part {
            Some(part) => Bits::from(&whole[part.offset as usize / 8..][..part.width as usize / 8]),
            None => whole.clone(),
        };
        values.iter().zip(&self.instruction.operands).map(seen).collect()
    }

    fn faults(&mut self) -> bool {
        let values = self.parts(&self.values());
        self.script.processor.isa.faults(self.id, &values).unwrap()
    }

    fn effects(&mut self, values: &[Bits]) -> Option<Effects> {
        let (values, processor) = (&self.parts(values), &mut self.script.processor);
        let meaning = processor
            .isa
            .meaning(self.id)
            .unwrap_or_else(|error| panic!("{}: {error}", self.instruction.name));
        meaning.run(values, &mut |address| processor.memory.peek(address))
    }

    /// The bytes from the first that it loads or stores to the last. `None` if it has no value.
    fn span(&mut self, values: &[Bits]) -> Option<Range<u128>> {
        let effects = self.effects(values)?;
        let stores = effects.stores.iter().map(|(address, value)| (*address, value.len()));
        let spans = effects
            .loads
            .iter()
            .copied()
            .chain(stores)
            .map(|(start, size)| start.into()..u128::from(start) + size as u128);
        Some(spans.reduce(|all, span| all.start.min(span.start)..all.end.max(span.end)).unwrap_or_default())
    }

    /// Adds to one input whatever takes the instruction's addresses to the middle of a new area of the table.
    fn aim_accesses(&mut self) -> Option<()> {
        const LONGEST: u128 = 1024;
        let (values, pointer) = (self.values(), self.script.processor.isa.pointer.width());
        let span = self.span(&values).filter(|span| span.end - span.start <= LONGEST)?;
        if span.is_empty() {
            return Some(());
        }
        let size = (span.end - span.start).next_power_of_two() as usize;
        let lane = Type::int(size.min(8) as u32 * 8);
        let area = self.script.add(&self.samples.lanes(lane, 3 * size as u32 * 8), size);
        let is_unaligned = self.bench.unaligned.contains(&&*self.instruction.name);
        let wanted = area + size as u64 + if is_unaligned { self.samples.below(size) as u64 } else { 0 };

        let (index, value) = (self.instruction.output_count..values.len()).find_map(|index| {
            let (mut values, kind) = (values.clone(), self.instruction.operands[index].kind);
            let sum = values[index].number().wrapping_add(u128::from(wanted).wrapping_sub(span.start));
            values[index] = Bits::new(sum, pointer);
            let isa = &self.script.processor.isa;
            let can_hold = isa.size(kind) == pointer
                && match kind {
                    OperandKind::Immediate(id) => {
                        isa.fits(&self.machine().immediates[id], values[index].signed(pointer) as i64)
                    }
                    kind => matches!(kind, OperandKind::Register(_) | OperandKind::Symbol),
                };
            let is_within = |span: Range<u128>| {
                u128::from(area) <= span.start && span.end <= u128::from(area) + 3 * size as u128
            };
            (can_hold && self.span(&values).is_some_and(is_within))
                .then(|| (index, values.swap_remove(index)))
        })?;
        match self.choices[index] {
            Choice::Register(class, register) => self.script.load(class, register, &value),
            _ => self.choices[index] = Choice::Number(value.signed(pointer) as i64),
        }
        self.expect("the memory around its address", area, 3 * size, Vec::new());
        Some(())
    }

    /// Puts the landing's address in the register that an indirect jump goes to.
    fn aim_jump(&mut self) -> Option<()> {
        let values = self.values();
        let is_label =
            |input: &model::Operand| matches!(input.kind, OperandKind::Block | OperandKind::Symbol);
        let is_direct = self.instruction.inputs().iter().any(is_label);
        let Some(target) = self.effects(&values)?.jump.filter(|_| !is_direct) else { return Some(()) };
        let mut inputs = self.choices.iter().zip(&values).skip(self.instruction.output_count);
        let (class, register) = inputs.find_map(|(choice, value)| match *choice {
            Choice::Register(class, register) if value.number() == u128::from(target) => {
                Some((class, register))
            }
            _ => None,
        })?;
        self.script.load_landing(class, register);
        (self.effects(&self.values())?.jump == Some(LANDING.1)).then_some(())
    }

    /// Adds the instruction, and gives its text.
    fn issue(&mut self, plan: Plan) -> String {
        let operand =
            |(index, choice): (usize, &Choice)| match (*choice, self.instruction.operands[index].kind) {
                (Choice::Flags(_), _) => None,
                (Choice::Register(_, register), _) if index < self.instruction.output_count => {
                    Some(Operand::write(register))
                }
                (Choice::Register(_, register), _) => Some(Operand::read(register)),
                (Choice::Number(_), OperandKind::Block) => Some(Operand::Block(LANDING.0)),
                (Choice::Number(_), OperandKind::Symbol) if self.instruction.effects.jumps => {
                    Some(Operand::Symbol { symbol: Symbol::Block(LANDING.0), offset: 0, relocation: 0 })
                }
                (Choice::Number(address), OperandKind::Symbol) => Some(Operand::Symbol {
                    symbol: Symbol::Global(0),
                    offset: (address - self.script.table_address as i64) as i32,
                    relocation: 0,
                }),
                (Choice::Number(number), _) => Some(Operand::Imm(number)),
            };
        let mut code = Code::default();
        code.push(
            Opcode(self.id.0 as u16),
            &self.choices.iter().enumerate().filter_map(operand).collect::<Vec<_>>(),
        );
        let text = if plan.is_altered { self.spelled() } else { self.script.text_of(&code) };
        if !self.names_code() {
            self.script.run_as(&text, &code);
            return text;
        }
        let (mark, size) = self.script.run_branch(&text, &code, directions(self.instruction) == [-1]);
        self.expect("the mark, which stays as it is if it jumps,", mark, size, Vec::new());
        text
    }

    fn names_code(&self) -> bool {
        self.instruction.effects.jumps
            || self.instruction.inputs().iter().any(|input| input.kind == OperandKind::Block)
    }

    fn spelled(&self) -> String {
        spell(self.instruction, |place| match (self.choices[place], self.instruction.operands[place].kind) {
            (Choice::Register(_, register), _) => self
                .machine()
                .name_of(&self.instruction.operands[place], model::RegisterId(register.0.into()))
                .into(),
            (Choice::Number(number), OperandKind::Immediate(id)) => {
                spell_immediate(&self.script.processor.isa, &self.machine().immediates[id], number)
            }
            (Choice::Number(address), _) if !self.names_code() => {
                format!("table+{}", address - self.script.table_address as i64)
            }
            _ => self.script.landing(),
        })
    }

    fn store_outputs(&mut self) {
        for (index, output) in self.instruction.outputs().iter().enumerate() {
            let Choice::Register(class, register) = self.choices[index] else { continue };
            let (address, size) = self.script.store(class, register, &self.taken);
            let types = &self.machine().classes.values()[class.index()].types[self.script.processor.isa.mode];
            let floats = types.iter().filter(|(ty, _)| ty.is_float()).map(|(ty, _)| ty.width());
            let (start, size) = match &output.part {
                Some(part) if self.instruction.rest_of(index) == Rest::Unknown => {
                    (part.offset / 8, part.width as usize / 8)
                }
                _ => (0, size),
            };
            let floats = floats.filter(|&width| size >= width as usize / 8).collect();
            self.expect(&output.name, address + u64::from(start), size, floats);
        }
    }
}
