//! Applies the `Peephole` rules, in one backward walk over the final code. No instruction grows, so every branch
//! still reaches.

use crate::{Encoder, Fixup, Function, Inst, Machine, Marks, Operand, OperandInfo, Peephole, Reg, Traits};
use smallvec::SmallVec;

/// How far back the first of two instructions is looked for.
const WINDOW: usize = 12;

/// The code from some place to the end of the function.
#[derive(Clone, Copy, Default)]
struct Tail {
    most_bytes: u64,
    /// How many instructions are sure to take some room.
    count: u32,
}

struct Walk<'a> {
    machine: &'a Machine,
    encoder: Encoder,
    function: &'a mut Function,
    /// From the start of each block that has been visited.
    tails: Vec<Option<Tail>>,
    /// From the end of the present instruction.
    tail: Tail,
    bytes: Vec<u8>,
    fixups: Vec<Fixup>,
}

pub(super) fn run(machine: &Machine, function: &mut Function) {
    let Some(encoder) = Encoder::new(machine.tables, machine.features).filter(|_| machine.has_peepholes)
    else {
        return;
    };
    let (tails, (tail, bytes, fixups)) = (vec![None; function.blocks.len()], Default::default());
    let mut walk = Walk { machine, encoder, function, tails, tail, bytes, fixups };
    for index in (0..walk.function.layout.len()).rev() {
        let block = walk.function.layout[index];
        let places = walk.function.places(block);
        let (mut next, mut kept, mut live_flags) = (places.end, places.end, 0);
        while next > places.start {
            let Some(inst) = walk.take(places.start, &mut next, live_flags) else { continue };
            let info = machine.tables.info(inst.opcode);
            live_flags = live_flags & !info.flags_written | info.flags_read;
            walk.tail.most_bytes += walk.function.extent_of(machine.tables, inst);
            walk.tail.count += u32::from(inst.opcode.index() < machine.tables.instructions.len());
            kept -= 1;
            walk.function.code.insts[kept] = inst;
        }
        walk.function.blocks[block.index()].range.start = kept as u32;
        walk.tails[block.index()] = Some(walk.tail);
    }
}

impl Walk<'_> {
    /// Takes the last instruction off the places from `start` to `end`, and gives what is to stand for it, if anything.
    #[inline]
    fn take(&mut self, start: usize, end: &mut usize, live_flags: u32) -> Option<Inst> {
        *end -= 1;
        let last = self.function.code.insts[*end];
        let (rules, features) = (self.machine.tables.info(last.opcode).peepholes, self.machine.features);
        if rules.is_empty() || last.marks != Marks::default() {
            return Some(last);
        }
        // The rules of one instruction mostly look for the same producer, and at most two kinds of it.
        let mut producers = [None; 2];
        for rule in
            rules.iter().filter(|rule| rule.spoiled_flags & live_flags == 0 && (rule.applies)(features))
        {
            let Some(opcode) = rule.first else {
                match self.rewrite(rule, None, last) {
                    Some(shorter) => return Some(shorter),
                    None => continue,
                }
            };
            let gives_register =
                matches!(self.machine.tables.info(opcode).operands, [OperandInfo::Def(_), ..]);
            let found = *producers[usize::from(gives_register)]
                .get_or_insert_with(|| self.producer(start, *end, gives_register));
            let Some(place) = found.filter(|&place| self.function.code.insts[place].opcode == opcode) else {
                continue;
            };
            let Some(fused) = self.rewrite(rule, Some(self.function.code.insts[place]), last) else {
                continue;
            };
            if gives_register {
                self.function.code.insts[place] = fused;
                return None;
            }
            self.function.code.insts[place..*end].rotate_left(1);
            *end -= 1;
            return Some(fused);
        }
        Some(last)
    }

    /// The place of what gives the instruction at `last` its register, or else its flags, if they can be brought together.
    fn producer(&self, start: usize, last: usize, gives_register: bool) -> Option<usize> {
        let (machine, code) = (self.machine, &self.function.code);
        let overwrites = |inst: Inst, read: &Operand| {
            let Some(read) = read.used().and_then(Reg::as_physical) else { return false };
            let named = code.operands(inst).iter().filter_map(|operand| operand.defined()?.as_physical());
            let mut written = named.chain(machine.tables.info(inst.opcode).implicit_defs.iter().copied());
            written.any(|written| machine.overlap(written, read))
        };
        let stops = |inst: Inst| {
            let info = machine.tables.info(inst.opcode);
            info.flags_read | info.flags_written != 0
                || info.is(Traits::CALL.with(Traits::BRANCH).with(Traits::PSEUDO))
                || gives_register && overwrites(inst, &code.operands(code.insts[last])[0])
        };
        let place = (start..last).rev().take(WINDOW).find(|&place| stops(code.insts[place]))?;
        let (first, between) = (code.insts[place], &code.insts[place + 1..last]);
        let can_meet = match gives_register {
            true => code.operands(first).first()?.defined() == code.operands(code.insts[last])[0].used(),
            false => {
                !between.iter().any(|&inst| code.operands(first).iter().any(|read| overwrites(inst, read)))
            }
        };
        (can_meet && first.marks == Marks::default()).then_some(place)
    }

    /// The rule's instruction, if it takes the operands, and stands for two or is shorter.
    fn rewrite(&mut self, rule: &Peephole, first: Option<Inst>, last: Inst) -> Option<Inst> {
        let (machine, code) = (self.machine, &self.function.code);
        let split =
            |inst: Inst| code.operands(inst).split_at(machine.tables.info(inst.opcode).operands.len());
        let ((later, unprinted), (earlier, also_unprinted)) =
            (split(last), first.map(split).unwrap_or_default());
        let mut operands = SmallVec::<[Operand; 8]>::new();
        for (&place, &kind) in rule.operands.iter().zip(machine.tables.info(rule.opcode).operands) {
            let operand = *later.iter().chain(earlier).nth(place.into())?;
            operands.push(fits(machine, kind, operand).then_some(operand)?);
        }
        operands.extend(unprinted.iter().chain(also_unprinted).copied());

        let count = code.operands.len();
        let replaced =
            first.filter(|_| earlier.iter().any(|operand| operand.defined().is_some())).unwrap_or(last);
        let new = self.function.code.remake(replaced, rule.opcode, &operands);
        if self.reaches(new) && (first.is_some() || self.size(new) < self.size(last)) {
            return Some(new);
        }
        self.function.code.operands.truncate(count);
        None
    }

    /// Exact, if it names no table.
    fn size(&mut self, inst: Inst) -> u64 {
        match self.encode(inst) {
            true => self.bytes.len() as u64,
            false => self.function.extent_of(self.machine.tables, inst),
        }
    }

    fn encode(&mut self, inst: Inst) -> bool {
        self.bytes.clear();
        self.fixups.clear();
        self.encoder
            .encode(inst.opcode, self.function.code.operands(inst), &mut self.bytes, &mut self.fixups)
            .is_ok()
    }

    /// Whether an instruction in the present place is sure to reach its blocks.
    fn reaches(&mut self, inst: Inst) -> bool {
        let (tables, tail) = (self.machine.tables, self.tail);
        if !tables.info(inst.opcode).is(Traits::BRANCH) {
            return true;
        }
        if let Some(table) = self.function.table_of(tables, inst) {
            let is_near = |own: Tail| table.size() as u64 + tail.most_bytes - own.most_bytes <= table.reach();
            let mut entries = self.function.jump_tables[table.number].iter();
            return entries.all(|entry| self.tails[entry.index()].is_some_and(is_near));
        }
        // A short branch may be unable to go to the very next instruction.
        let target = self.function.branch_target(inst).and_then(|target| self.tails[target.index()]);
        let Some(target) = target.filter(|target| target.count < tail.count && self.encode(inst)) else {
            return false;
        };
        let distance = (self.bytes.len() as u64 + tail.most_bytes - target.most_bytes).cast_signed();
        self.fixups.iter().all(|fixup| {
            let value = distance + i64::from(fixup.addend) - i64::from(fixup.offset);
            (fixup.kind.place)(value, &mut self.bytes[fixup.offset as usize..])
        })
    }
}

fn fits(machine: &Machine, kind: OperandInfo, operand: Operand) -> bool {
    match (kind, operand) {
        (OperandInfo::Imm(kind), Operand::Imm(value)) => (kind.fits)(value, machine.features),
        (OperandInfo::Def(class) | OperandInfo::Use(class), _) => {
            operand.reg().and_then(Reg::as_physical).is_some_and(|register| machine.contains(class, register))
        }
        _ => matches!(kind, OperandInfo::Label),
    }
}
