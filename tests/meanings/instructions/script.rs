//! A straight program over a table, simulated as it is written. The stack pointer walks along the table.

use crate::samples::Samples;
use fastrand::Rng;
use patsel_machine::{
    Block, ClassId, Code, Function, Machine, Operand, PhysReg, SlotRule, Symbol, Symbols, write_block_label,
};
use patsel_simulator::{Bits, Contents, Isa, Memory, Processor};
use std::fmt::Write;

const LARGEST_TABLE: u64 = 1 << 28;
/// The block that a case's branch goes to, and its address in the simulator.
pub const LANDING: (Block, u64) = (Block(1), 0x1_0000);

pub struct Script<'a> {
    pub processor: Processor<'a>,
    pub machine: &'a Machine,
    pub table_address: u64,
    stack_pointer: PhysReg,
    /// What the stack pointer holds.
    cursor: u64,
    text: Vec<u8>,
    /// Before the program runs.
    table: Vec<u8>,
    /// The places in the table that hold the address of a landing, with its number.
    labels: Vec<(usize, u32)>,
    /// How many landings there have been.
    landings: u32,
}

/// One use of a `Spill` or `Reload` rule: its register, and its offset in the slot.
type Access = (&'static SlotRule, PhysReg, u64);

/// The only symbol is the table.
struct TableName;

impl Symbols for TableName {
    fn write_name(&self, _: u32, out: &mut Vec<u8>) {
        out.extend(b"table");
    }
}

impl<'a> Script<'a> {
    pub fn new(isa: Isa<'a>, machine: &'a Machine, table_address: u64) -> Script<'a> {
        let mut memory = Memory::default();
        memory.map("the table", table_address..table_address + LARGEST_TABLE, Contents::Variable);
        let mut processor = Processor::new(isa, memory, Rng::with_seed(0));
        let stack_pointer = machine.roles.stack_pointer.expect("the target has a stack pointer");
        processor.registers.write(stack_pointer, &table_address.to_le_bytes());
        let (text, table, labels, landings) = Default::default();
        Script {
            processor,
            machine,
            table_address,
            stack_pointer,
            cursor: table_address,
            text,
            table,
            labels,
            landings,
        }
    }

    pub fn table(&self) -> &[u8] {
        &self.table
    }

    /// The whole program. It includes the table from a file of that name.
    pub fn assembly(&self, start: &str, finish: &str, type_prefix: char) -> String {
        let (size, body) = (self.table.len(), String::from_utf8_lossy(&self.text));
        let mut text =
            format!(".set table_size, {size}\n.text\n.globl _start\n_start:\n{start}\n{body}{finish}\n");
        writeln!(text, ".section .table,\"aw\",{type_prefix}progbits\n.p2align 12\ntable:").unwrap();
        let (mut done, word) = (0, self.processor.isa.pointer.width() as usize / 8);
        for &(place, landing) in &self.labels {
            writeln!(text, ".incbin \"table\", {done}, {}\n.{word}byte {}", place - done, label(landing))
                .unwrap();
            done = place + word;
        }
        text + &format!(".incbin \"table\", {done}\n")
    }

    /// Adds bytes to the table, and gives their address.
    pub fn add(&mut self, bytes: &[u8], align: usize) -> u64 {
        self.table.resize(self.table.len().next_multiple_of(align), 0);
        let address = self.table_address + self.table.len() as u64;
        self.table.extend(bytes);
        self.processor.memory.write(address, bytes).unwrap();
        address
    }

    /// Adds text whose effect the caller simulates.
    pub fn line(&mut self, text: &str) {
        self.text.extend([b"\t", text.as_bytes(), b"\n"].concat());
    }

    /// The label that the next branch goes to.
    pub fn landing(&self) -> String {
        label(self.landings)
    }

    pub fn text_of(&self, code: &Code) -> String {
        let mut function = Function::default();
        (function.number, function.code) = (self.landings, code.clone());
        let [body, _landing] = [(); 2].map(|()| function.new_block());
        function.set_block(body, 0);
        function.layout = vec![body];
        let mut text = Vec::new();
        function.write_body(self.machine, &TableName, &mut text);
        String::from_utf8_lossy(&text).trim().into()
    }

    fn run(&mut self, code: &Code) {
        self.run_as(&self.text_of(code), code);
    }

    /// Adds `text`, and simulates `code`. Says whether its last instruction jumps.
    pub fn run_as(&mut self, text: &str, code: &Code) -> bool {
        self.line(text);
        let (mut jumps, table) = (false, self.table_address);
        let address = &mut |operand| match operand {
            Operand::Block(_) | Operand::Symbol { symbol: Symbol::Block(_), .. } => LANDING.1,
            _ => table,
        };
        for &inst in &code.insts {
            let step = self.processor.isa.decode(inst.opcode, code.operands(inst), address);
            let jump = step.and_then(|step| self.processor.issue(&[step]));
            jumps = jump.unwrap_or_else(|error| panic!("{text}: {error}")).is_some();
        }
        jumps
    }

    /// Like [`Script::run_as`], for a branch to the landing. Gives the place of a word that is
    /// overwritten unless it is taken.
    pub fn run_branch(&mut self, text: &str, code: &Code, goes_backwards: bool) -> (u64, usize) {
        let (class, rules) = (self.word_class(), self.machine.tables.spills);
        let (size, align) = self.layout(class);
        let mark = self.add(&vec![0xff; size], align);
        self.point_at(mark);
        // Such a branch lands on a jump to the next landing.
        if goes_backwards {
            let (back, mut jump) = (self.landing(), Code::default());
            jump.push(self.machine.tables.jump, &[Operand::Block(LANDING.0)]);
            self.landings += 1;
            let onwards = self.text_of(&jump);
            let past = onwards.replace(&self.landing(), "1f");
            self.line(&format!("{past}\n{back}:\n\t{onwards}\n1:"));
        }
        let is_taken = self.run_as(text, code);
        let store =
            self.code_of(self.accesses(rules, class, self.known_register(class).unwrap()).unwrap()[0]);
        if is_taken {
            self.line(&self.text_of(&store))
        } else {
            self.run(&store)
        }
        self.text.extend(format!("{}:\n", label(self.landings)).bytes());
        self.landings += 1;
        (mark, size)
    }

    /// A register of `class` whose value no case chooses: the stack pointer, or else a hard-wired one.
    fn known_register(&self, class: ClassId) -> Option<PhysReg> {
        let Machine { tables, .. } = self.machine;
        let members = || tables.class(class).registers.iter().copied();
        let constant = || members().find(|&register| tables.register(register).is_constant);
        members().find(|&register| register == self.stack_pointer).or_else(constant)
    }

    /// The class of addresses.
    pub fn word_class(&self) -> ClassId {
        let rules = self.machine.tables.spills.iter().filter(|rule| (rule.applies)(self.machine.features));
        let classes = rules.map(|rule| rule.class).filter(|&class| self.known_register(class).is_some());
        classes
            .min_by_key(|&class| !self.machine.contains(class, self.stack_pointer))
            .expect("the stack pointer or a hard-wired register can be spilled")
    }

    /// The registers of a class that a case may use, apart from those that overlap `taken`.
    pub fn free(&self, class: ClassId, taken: &[PhysReg]) -> Vec<PhysReg> {
        let Machine { roles, tables, .. } = self.machine;
        let kept = || roles.reserved.iter().chain(&roles.stack_pointer).chain(&roles.scratch).chain(taken);
        let is_free = |&register: &PhysReg| {
            !tables.register(register).is_constant
                && !kept().any(|&kept| self.machine.overlap(kept, register))
        };
        tables.class(class).registers.iter().copied().filter(is_free).collect()
    }

    /// Each register but the stack pointer that overlaps none of `taken`, in its largest class. Those that reach
    /// memory only through another come last.
    pub fn others(&self, taken: &[PhysReg]) -> Vec<(ClassId, PhysReg)> {
        let (isa, tables) = (&self.processor.isa, self.machine.tables);
        let present =
            isa.model.machine.classes.iter().filter(|(_, class)| class.condition.holds(isa.features));
        let mut classes: Vec<ClassId> = present.map(|(id, _)| ClassId(id.0 as u8)).collect();
        classes.sort_by_key(|&class| std::cmp::Reverse(self.layout(class).0));
        let (mut seen, mut others) = ([taken, &[self.stack_pointer]].concat(), Vec::new());
        for class in classes {
            for &register in tables.class(class).registers {
                let info = tables.register(register);
                let is_plain = !info.is_constant && info.halves.is_none();
                if is_plain && !seen.iter().any(|&other| self.machine.overlap(other, register)) {
                    seen.push(register);
                    others.push((class, register));
                }
            }
        }
        others.sort_by_key(|&(class, register)| !self.is_loadable(class, register));
        others
    }

    /// Loads a sample into a register, and overwrites none of `taken`.
    pub fn load_sample(
        &mut self,
        class: ClassId,
        register: PhysReg,
        taken: &[PhysReg],
        samples: &mut Samples,
    ) {
        let (through, carrier) = self.carrier(class, register, taken);
        let isa = &self.processor.isa;
        let types = &isa.model.machine.classes.values()[through.index()].types[isa.mode];
        let (ty, _) =
            if samples.is_at_corner() || samples.one_in(2) { types[0] } else { samples.pick(types) };
        let lane = if ty.width() < 8 { patsel::Type::I8 } else { ty.lane() };
        self.load(through, carrier, &samples.lanes(lane, self.layout(through).0 as u32 * 8));
        self.copy(register, carrier);
    }

    /// Whether [`Script::load`] can fill a register.
    pub fn is_loadable(&self, class: ClassId, register: PhysReg) -> bool {
        self.accesses(self.machine.tables.reloads, class, register).is_some()
    }

    pub fn load(&mut self, class: ClassId, register: PhysReg, value: &Bits) {
        let address = self.add(value, self.layout(class).1);
        self.transfer(self.machine.tables.reloads, class, register, address);
    }

    /// Loads the address of the next landing.
    pub fn load_landing(&mut self, class: ClassId, register: PhysReg) {
        let value = Bits::new(LANDING.1.into(), self.processor.isa.pointer.width());
        self.load(class, register, &value);
        self.labels.push((self.table.len() - value.len(), self.landings));
    }

    /// Stores a register in a new slot, and overwrites none of `taken`. Gives the slot's address and size.
    pub fn store(&mut self, class: ClassId, register: PhysReg, taken: &[PhysReg]) -> (u64, usize) {
        let (through, carrier) = self.carrier(class, register, taken);
        let (size, align) = self.layout(through);
        let address = self.add(&vec![0; size], align);
        self.copy(carrier, register);
        self.transfer(self.machine.tables.spills, through, carrier, address);
        (address, size)
    }

    /// The register by which `register` reaches memory, and its class: itself, if it can.
    fn carrier(&self, class: ClassId, register: PhysReg, taken: &[PhysReg]) -> (ClassId, PhysReg) {
        let copies = |to, from| self.machine.emit_copy(to, from, &mut Code::default());
        let others = (0..self.machine.tables.classes.len() as u8).map(ClassId);
        let others = others.filter_map(|other| Some((other, *self.free(other, taken).first()?)));
        let mut candidates = [(class, register)].into_iter().chain(others);
        let found = candidates.find(|&(class, other)| {
            self.is_loadable(class, other) && copies(other, register) && copies(register, other)
        });
        found.unwrap_or_else(|| panic!("no rule takes {} to memory", self.machine.tables.class(class).name))
    }

    fn copy(&mut self, to: PhysReg, from: PhysReg) {
        let mut code = Code::default();
        if self.machine.emit_copy(to, from, &mut code) && !code.insts.is_empty() {
            self.run(&code);
        }
    }

    /// The size and alignment of a slot.
    fn layout(&self, class: ClassId) -> (usize, usize) {
        let (size, align) = (self.machine.tables.class(class).spill_layout)(self.machine.features);
        (size as usize, align.max(1) as usize)
    }

    /// How some of `rules` move a register: whole, or half by half.
    fn accesses(&self, rules: &'static [SlotRule], class: ClassId, register: PhysReg) -> Option<Vec<Access>> {
        let (machine, size) = (self.machine, self.layout(class).0);
        let takes = |rule: &&SlotRule| {
            (rule.applies)(machine.features)
                && machine.contains(rule.class, register)
                && self.layout(rule.class).0 == size
        };
        if let Some(rule) = rules.iter().find(takes) {
            return Some(vec![(rule, register, 0)]);
        }
        let (half, [low, high]) =
            (machine.tables.class(class).half?, machine.tables.register(register).halves?);
        let upper = self.accesses(rules, half, high)?.into_iter();
        let upper = upper.map(|(rule, register, offset)| (rule, register, offset + size as u64 / 2));
        Some(self.accesses(rules, half, low)?.into_iter().chain(upper).collect())
    }

    fn code_of(&self, (rule, register, _): Access) -> Code {
        let mut code = Code::default();
        (rule.emit)(&mut code, self.machine.features, register.into(), Operand::read(self.stack_pointer));
        code
    }

    fn transfer(&mut self, rules: &'static [SlotRule], class: ClassId, register: PhysReg, address: u64) {
        for access @ (_, _, offset) in
            self.accesses(rules, class, register).expect("the class reaches memory")
        {
            self.point_at(address + offset);
            self.run(&self.code_of(access));
        }
    }

    fn point_at(&mut self, address: u64) {
        let (mut code, distance) = (Code::default(), address.wrapping_sub(self.cursor).cast_signed());
        self.machine.rules.add_offset(self.stack_pointer, self.stack_pointer, distance, &mut code);
        self.run(&code);
        self.cursor = address;
    }
}

fn label(landing: u32) -> String {
    let mut text = Vec::new();
    write_block_label(landing, LANDING.0, &mut text);
    String::from_utf8(text).unwrap()
}
