//! Assembly text.

use crate::inline_tables::InlineTable;
use crate::machine::{Gap, Phrase};
use crate::{
    Block, Function, ImmFormat, Inst, InstInfo, LocalLabel, Machine, Operand, OperandInfo, Reg, Row, Slot,
    Symbol, Symbols, Traits,
};
use patsel_code::Spelled;
use std::io::Write;

/// Appends the local label of a block of the function with the given number.
pub fn write_block_label(function: u32, block: Block, out: &mut Vec<u8>) {
    LocalLabel::Block(function, block.0).write(out);
}

fn write_number(number: impl Into<i64>, out: &mut Vec<u8>) {
    out.extend_from_slice(itoa::Buffer::new().format(number.into()).as_bytes());
}

#[doc(hidden)]
impl Function {
    /// Appends the final instructions and their labels: what goes between the function's label and its `.size`.
    pub fn write_body(&self, machine: &Machine, symbols: &dyn Symbols, out: &mut Vec<u8>) -> Vec<Row> {
        if let Some(text) = machine.rules.body_text(machine, self) {
            out.extend_from_slice(text.as_bytes());
            return Vec::new();
        }
        let mut has_label: Vec<bool> = self.blocks.iter().map(|data| data.is_address_taken).collect();
        for &block in &self.layout {
            let branches =
                self.insts(block).iter().filter(|inst| machine.tables.info(inst.opcode).is(Traits::BRANCH));
            for target in branches.filter_map(|&branch| self.branch_target(branch)) {
                has_label[target.index()] = true;
            }
        }
        for target in self.jump_tables.iter().flatten() {
            has_label[target.index()] = true;
        }

        let mut printer = Printer { function: self, machine, symbols, out };
        let mut events = self.unwinding.in_order();
        let mut rows = Vec::new();
        let (open, close) = machine.roles.bundle_brackets;
        for &block in &self.layout {
            if self.blocks[block.index()].is_aligned {
                printer.text("\t.p2align\t4,,");
                write_number(machine.roles.loop_padding.len() as u32, printer.out);
                printer.text("\n");
            }
            if has_label[block.index()] {
                write_block_label(self.number, block, printer.out);
                printer.text(":\n");
            }
            let mut in_bundle = false;
            for &inst in self.insts(block) {
                events.pass(1, |event| event.write(self.number, printer.out));
                if self.wants_rows && inst.position != 0 {
                    rows.push(Row { offset: printer.out.len() as u32, position: inst.position });
                }
                printer.out.push(b'\t');
                if inst.marks.bundled && !in_bundle {
                    printer.text(open);
                }
                let suffix =
                    machine.roles.bundle_suffix.filter(|&(mark, _)| in_bundle && inst.opcode == mark);
                if suffix.is_none() {
                    printer.assembly(inst);
                }
                if in_bundle && !inst.marks.bundled {
                    printer.text(close);
                    printer.text(suffix.map_or("", |(_, text)| text));
                }
                in_bundle = inst.marks.bundled;
                printer.out.push(b'\n');
            }
            if let Some(table) = self.table_after(machine.tables, block) {
                printer.table(table);
            }
        }
        events.pass(0, |event| event.write(self.number, printer.out));
        rows.extend(self.wants_rows.then_some(Row { offset: out.len() as u32, position: 0 }));
        rows
    }

    /// Appends the code as it stands at any stage, for people to read.
    pub fn dump(&self, machine: &Machine, symbols: &dyn Symbols, out: &mut Vec<u8>) {
        let mut printer = Printer { function: self, machine, symbols, out };
        let all: Vec<Block> = (0..self.blocks.len() as u32).map(Block).collect();
        for &block in if self.layout.is_empty() { &all } else { &self.layout } {
            let data = &self.blocks[block.index()];
            write_block_label(self.number, block, printer.out);
            printer.text(":");
            if data.frequency > 0.0 {
                printer.format(format_args!("  ; runs {:.3}", data.frequency));
            }
            for &inst in self.insts(block) {
                printer.text("\n  ");
                printer.record(inst);
            }
            if let Some(next) = data.next {
                printer.text("\n  jump ");
                write_block_label(self.number, next, printer.out);
            }
            printer.text("\n");
        }
    }
}

struct Printer<'a> {
    function: &'a Function,
    machine: &'a Machine,
    symbols: &'a dyn Symbols,
    out: &'a mut Vec<u8>,
}

impl Printer<'_> {
    #[inline]
    fn text(&mut self, text: &str) {
        self.out.extend_from_slice(text.as_bytes());
    }

    fn format(&mut self, text: std::fmt::Arguments) {
        self.out.write_fmt(text).expect("a vector takes any text");
    }

    #[inline(always)]
    fn assembly(&mut self, inst: Inst) {
        if let Some(number) = self.function.assembly_number(inst) {
            return self.text(&self.function.assemblies[number].text);
        }
        let (tables, operands) = (self.machine.tables, self.function.code.operands(inst));
        for Phrase { text, then } in self.machine.texts.of_instruction(inst.opcode) {
            text.write(self.out);
            let place = match *then {
                Gap::None => continue,
                Gap::Piece(piece) => {
                    piece.spell(0, operands, &mut |spelled| match spelled {
                        Spelled::Text(text) => self.text(text),
                        Spelled::Operand(place) => {
                            self.operand(tables.info(inst.opcode), place, operands[place])
                        }
                    });
                    continue;
                }
                Gap::Operand(place) => match operands[usize::from(place)] {
                    Operand::Def(reg) | Operand::Use(reg) => {
                        self.register(reg);
                        continue;
                    }
                    _ => place,
                },
                Gap::Immediate(place, format) => match operands[usize::from(place)] {
                    Operand::Imm(value) => {
                        self.immediate(format, value);
                        continue;
                    }
                    _ => place,
                },
            };
            self.operand(tables.info(inst.opcode), place.into(), operands[usize::from(place)]);
        }
    }

    fn table(&mut self, InlineTable { number, entry_size, scale, .. }: InlineTable) {
        let (label, function) = (Symbol::JumpTable(number as u32), self.function);
        self.symbol(label);
        self.text(":\n");
        for &block in &function.jump_tables[number] {
            self.text(["\t.byte\t(", "\t.2byte\t(", "\t.4byte\t("][entry_size.ilog2() as usize]);
            self.symbol(Symbol::Block(block));
            self.text("-");
            self.symbol(label);
            self.format(format_args!(")/{scale}\n"));
        }
        if entry_size < scale {
            self.format(format_args!("\t.p2align\t{}\n", scale.ilog2()));
        }
    }

    /// An instruction by the name of its record, with all its operands.
    fn record(&mut self, inst: Inst) {
        let (info, operands) = (self.machine.tables.info(inst.opcode), self.function.code.operands(inst));
        let list = |printer: &mut Self, results: bool, mut separator| {
            let chosen =
                operands.iter().enumerate().filter(|(_, operand)| operand.defined().is_some() == results);
            for (place, &operand) in chosen {
                printer.text(std::mem::replace(&mut separator, ", "));
                printer.operand(info, place, operand);
                if let Some(reg) = operand.defined().filter(|reg| reg.is_virtual()) {
                    let class = printer.machine.tables.class(printer.function.classes[reg.index()]);
                    printer.format(format_args!(":{}", class.name));
                }
                if let Operand::FixedDef(reg, fixed) | Operand::FixedUse(reg, fixed) = operand
                    && reg != fixed.into()
                {
                    printer.text(" in ");
                    printer.register(fixed.into());
                }
            }
        };
        list(self, true, "");
        if operands.iter().any(|operand| operand.defined().is_some()) {
            self.text(" = ");
        }
        self.text(info.name);
        list(self, false, " ");
    }

    #[inline(always)]
    fn register(&mut self, reg: Reg) {
        match reg.as_physical() {
            Some(register) => self.machine.texts.of_register(register).write(self.out),
            None => self.format(format_args!("%{}", reg.index())),
        }
    }

    fn operand(&mut self, info: &InstInfo, place: usize, operand: Operand) {
        match operand {
            Operand::Def(reg) | Operand::Use(reg) | Operand::FixedDef(reg, _) | Operand::FixedUse(reg, _) => {
                self.register(reg);
            }
            Operand::Imm(value) => match info.operands.get(place) {
                Some(OperandInfo::Imm(kind)) => self.immediate(&kind.format, value),
                Some(OperandInfo::Use(class)) if let Some(banks) = &self.machine.tables.banks => {
                    let bank = &banks.classes[class.index()];
                    let mut kinds = bank.inline.iter().chain(bank.literal);
                    let kind = kinds.find(|kind| (kind.fits)(value, self.machine.features));
                    self.immediate(kind.map_or(&ImmFormat::Signed, |kind| &kind.format), value);
                }
                _ => write_number(value, self.out),
            },
            Operand::Block(block) => write_block_label(self.function.number, block, self.out),
            Operand::Symbol { symbol, offset, relocation } => {
                let syntax = relocation
                    .checked_sub(1)
                    .map(|index| self.machine.tables.relocations[usize::from(index)]);
                let (before, after) = syntax.unwrap_or_default();
                self.text(before);
                self.symbol(symbol);
                self.offset(offset);
                self.text(after);
            }
            Operand::Slot(slot, offset) => {
                match slot {
                    Slot::INCOMING => self.text("incoming"),
                    Slot::OUTGOING => self.text("outgoing"),
                    Slot::DYNAMIC => self.text("dynamic"),
                    Slot(number) => self.format(format_args!("slot{number}")),
                }
                self.offset(offset);
            }
            _ => self.format(format_args!("{operand:?}")),
        }
    }

    fn offset(&mut self, offset: i32) {
        if offset > 0 {
            self.out.push(b'+');
        }
        if offset != 0 {
            write_number(offset, self.out);
        }
    }

    #[inline(always)]
    fn immediate(&mut self, format: &ImmFormat, value: i64) {
        match format {
            ImmFormat::Signed => write_number(value, self.out),
            _ => format.write(value, self.machine.features, self.out),
        }
    }

    fn symbol(&mut self, symbol: Symbol) {
        let function = self.function.number;
        match symbol {
            Symbol::Global(number) => self.symbols.write_name(number, self.out),
            Symbol::External(number) => self.text(self.function.externals[number as usize]),
            Symbol::Constant(number) => LocalLabel::Constant(function, number).write(self.out),
            Symbol::JumpTable(number) => LocalLabel::JumpTable(function, number).write(self.out),
            Symbol::Block(block) => write_block_label(function, block, self.out),
        }
    }
}
