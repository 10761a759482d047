//! Encodes a final function, with each branch in the shortest form that reaches its block.

use crate::inline_tables::InlineTable;
use crate::remembered::{Key, Remembered};
use crate::{Code, Encoder, Error, Fixup, Function, Inst, Machine, Opcode, Operand, Origin, Placement, Row};
use std::ops::Range;

/// One branch can push another out of range, and that one a third. After so many rounds, they all grow together.
const PATIENT_ROUNDS: u32 = 24;

/// The bytes of a function.
#[derive(Debug, Default)]
pub struct Assembled {
    /// Its instructions.
    pub bytes: Vec<u8>,
    /// The fields that are left for the file to fill in.
    pub fixups: Vec<Fixup>,
    /// The offset of each [`Block`](crate::Block) that remains.
    pub blocks: Vec<u32>,
    /// The offset of each of the function's [events](crate::Unwinding::events).
    pub events: Vec<u32>,
    /// Empty unless the function wants them.
    pub rows: Vec<Row>,
    /// The bytes that are jump tables.
    pub data: Vec<Range<u32>>,
    /// The number and the offset of each piece of inline assembly that remains.
    pub assemblies: Vec<(usize, u32)>,
}

/// A place among the instructions of a fixed size, and how many branches come before it.
#[derive(Clone, Copy, Default)]
struct Mark {
    bytes: usize,
    fixups: usize,
    branches: usize,
}

/// An instruction whose size depends on how far away its block is, or a bundle that holds one. Or else padding.
#[derive(Default)]
struct Branch<'a> {
    insts: &'a [Inst],
    at: Mark,
    form: u8,
    /// Where the bytes and fixups of that form are, in [`Assembler::forms`].
    bytes: Range<usize>,
    fixups: Range<usize>,
    /// Unless 0, it has no instructions, and its bytes are repeated up to a multiple of this.
    aligns_to: usize,
    /// Unless empty, one of these is the padding, or else there is none.
    fillers: &'static [&'static [u8]],
}

impl Branch<'_> {
    /// Its size after other branches of so many bytes.
    fn size(&self, before: usize) -> usize {
        match self.aligns_to {
            0 => self.bytes.len(),
            bytes => match (self.at.bytes + before).wrapping_neg() % bytes {
                gap if (1..gap).contains(&self.fillers.len()) => 0,
                gap => gap,
            },
        }
    }
}

struct Buffer {
    bytes: Vec<u8>,
    fixups: Vec<Fixup>,
}

struct Assembler<'a> {
    function: &'a Function,
    machine: &'a Machine,
    encoder: Encoder,
    /// All but the branches.
    fixed: Buffer,
    /// Each form of a branch that has been tried.
    forms: Buffer,
    branches: Vec<Branch<'a>>,
    blocks: Vec<Mark>,
    events: Vec<Mark>,
    rows: Vec<(Mark, u32)>,
    assemblies: Vec<(usize, Mark)>,
    /// For each number of branches from the first on, their bytes.
    totals: Vec<usize>,
    tables: Vec<(Mark, InlineTable)>,
    /// All the branches with their distances filled in, as of the last round.
    written: Vec<u8>,
}

#[doc(hidden)]
impl Function {
    /// Encodes the final instructions.
    pub fn assemble(&self, machine: &Machine, remembered: &mut Remembered) -> Result<Assembled, Error> {
        let encoder = Encoder::new(machine.tables, machine.features);
        let encoder = encoder.ok_or_else(|| Error("the target has no encodings".into()))?;
        // Few blocks have more than one branch.
        let count = self.layout.len();
        let (fixed, forms) =
            (Buffer::with_room(self.code.insts.len(), 0), Buffer::with_room(count, 2 * count));
        let (branches, totals, written) =
            (Vec::with_capacity(count), Vec::with_capacity(count + 1), Vec::new());
        let (rows, assemblies, tables) = Default::default();
        let blocks = vec![Mark::default(); self.blocks.len()];
        let events = Vec::with_capacity(self.unwinding.events.len());
        let mut assembler = Assembler {
            function: self,
            machine,
            encoder,
            fixed,
            forms,
            branches,
            blocks,
            events,
            rows,
            assemblies,
            totals,
            tables,
            written,
        };
        remembered.serve(machine);
        assembler.encode_all(remembered)?;
        for round in 0.. {
            if !assembler.relax(round >= PATIENT_ROUNDS)? {
                break;
            }
        }
        assembler.join()
    }
}

/// Whether a fixup is one that the function fills in for itself.
fn is_local(fixup: &Fixup) -> bool {
    matches!((fixup.target, fixup.kind.origin), (Operand::Block(_), Origin::Place | Origin::Previous))
}

/// A fixup of bytes that have gone from one offset to another.
fn moved(fixup: &Fixup, from: usize, to: usize) -> Fixup {
    Fixup { offset: (fixup.offset as usize - from + to) as u32, ..*fixup }
}

impl Buffer {
    fn with_room(insts: usize, fixups: usize) -> Buffer {
        Buffer { bytes: Vec::with_capacity(5 * insts + 16), fixups: Vec::with_capacity(fixups) }
    }

    /// Appends the first form, from `first` on, that leaves to the file only what a relocation can fill in.
    #[inline(always)]
    fn encode(
        &mut self,
        (machine, encoder): (&Machine, Encoder),
        code: &Code,
        insts: &[Inst],
        mut first: u8,
    ) -> Result<u8, Error> {
        let &[inst] = insts else {
            let encoded = match first {
                0 => machine.rules.encode_bundle(machine, code, insts, &mut self.bytes, &mut self.fixups),
                _ => Err("a bundle has one form".into()),
            };
            return encoded.map(|()| 0).map_err(Error);
        };
        let operands = code.operands(inst);
        let (bytes, fixups) = (self.bytes.len(), self.fixups.len());
        loop {
            let form = encoder.encode_from(first, inst.opcode, operands, &mut self.bytes, &mut self.fixups);
            let form = form.map_err(|error| Error(error.to_string()))?;
            if self.fixups[fixups..].iter().all(|fixup| fixup.kind.elf != 0 || is_local(fixup)) {
                return Ok(form);
            }
            self.bytes.truncate(bytes);
            self.fixups.truncate(fixups);
            first = form + 1;
        }
    }
}

impl<'a> Assembler<'a> {
    fn mark(&self) -> Mark {
        Mark { bytes: self.fixed.bytes.len(), fixups: self.fixed.fixups.len(), branches: self.branches.len() }
    }

    fn encode_all(&mut self, remembered: &mut Remembered) -> Result<(), Error> {
        let function = self.function;
        let mut events = function.unwinding.in_order();
        for &block in &function.layout {
            if function.blocks[block.index()].is_aligned {
                let (at, fillers) = (self.mark(), self.machine.roles.loop_padding);
                self.branches.push(Branch { at, aligns_to: 16, fillers, ..Branch::default() });
            }
            self.blocks[block.index()] = self.mark();
            for insts in function.insts(block).split_inclusive(|inst| !inst.marks.bundled) {
                events.pass(insts.len(), |_| self.events.push(self.mark()));
                if function.wants_rows && insts[0].position != 0 {
                    self.rows.push((self.mark(), insts[0].position));
                }
                match self.machine.tables.info(insts[0].opcode).placement {
                    Placement::Anywhere => {}
                    Placement::Aligned { bytes, padding } => self.pad(bytes.into(), padding)?,
                    Placement::BeforeTable { place, .. } => {
                        self.encode_with_table(insts[0], place.into())?;
                        continue;
                    }
                }
                if let Some(number) = function.assembly_number(insts[0]) {
                    self.assemblies.push((number, self.mark()));
                    self.fixed.bytes.extend_from_slice(&function.assemblies[number].bytes);
                    continue;
                }
                self.encode(insts, remembered)?;
            }
        }
        events.pass(0, |_| self.events.push(self.mark()));
        Ok(())
    }

    /// Encodes an instruction or a bundle, and sets it aside if it is a branch.
    #[inline]
    fn encode(&mut self, insts: &'a [Inst], remembered: &mut Remembered) -> Result<(), Error> {
        let code = &self.function.code;
        let key = if let &[inst] = insts { Key::of(inst.opcode, code.operands(inst)) } else { None };
        if key.is_some_and(|key| remembered.append(key, &mut self.fixed.bytes)) {
            return Ok(());
        }
        let at = self.mark();
        let form = self.fixed.encode((self.machine, self.encoder), code, insts, 0)?;
        match (key, &self.fixed.fixups[at.fixups..]) {
            (Some(key), []) => remembered.keep(key, &self.fixed.bytes[at.bytes..]),
            (_, fixups) if fixups.iter().any(|fixup| matches!(fixup.target, Operand::Block(_))) => {
                self.set_aside(insts, at, form)
            }
            _ => {}
        }
        Ok(())
    }

    fn pad(&mut self, aligns_to: usize, padding: Opcode) -> Result<(), Error> {
        let start = self.forms.bytes.len();
        let encoded = self.encoder.encode(padding, &[], &mut self.forms.bytes, &mut self.forms.fixups);
        encoded.map_err(|error| Error(error.to_string()))?;
        let (at, bytes) = (self.mark(), start..self.forms.bytes.len());
        self.branches.push(Branch { at, bytes, aligns_to, ..Branch::default() });
        Ok(())
    }

    /// Encodes a branch, and leaves room for the table that is its operand at `place`.
    fn encode_with_table(&mut self, branch: Inst, place: usize) -> Result<(), Error> {
        let table = self.function.table_of(self.machine.tables, branch);
        let table = table.ok_or_else(|| Error("only a switch's table can follow a branch".into()))?;
        let mut operands = self.function.code.operands(branch).to_vec();
        operands[place] = Operand::Imm(0);
        let encoded =
            self.encoder.encode(branch.opcode, &operands, &mut self.fixed.bytes, &mut self.fixed.fixups);
        encoded.map_err(|error| Error(error.to_string()))?;
        self.tables.push((self.mark(), table));
        self.fixed.bytes.resize(self.fixed.bytes.len() + table.size(), 0);
        Ok(())
    }

    /// Writes the entries of the tables, and says where those are.
    fn fill_tables(&self, bytes: &mut [u8]) -> Result<Vec<Range<u32>>, Error> {
        let fill = |&(at, table): &(Mark, InlineTable)| {
            let start = self.offset(at);
            for (block, entry) in self.function.jump_tables[table.number]
                .iter()
                .zip(bytes[start..].chunks_mut(table.entry_size))
            {
                let distance = self.offset(self.blocks[block.index()]).wrapping_sub(start) as u64;
                if distance > table.reach() {
                    return Err(Error("a jump table does not reach its block".into()));
                }
                entry.copy_from_slice(&(distance / table.scale as u64).to_le_bytes()[..table.entry_size]);
            }
            Ok(start as u32..(start + table.size()) as u32)
        };
        self.tables.iter().map(fill).collect()
    }

    /// Makes a branch of what has been encoded since `at`.
    fn set_aside(&mut self, insts: &'a [Inst], at: Mark, form: u8) {
        let (fixed, forms) = (&mut self.fixed, &mut self.forms);
        let starts = (forms.bytes.len(), forms.fixups.len());
        forms.bytes.extend_from_slice(&fixed.bytes[at.bytes..]);
        forms.fixups.extend(fixed.fixups[at.fixups..].iter().map(|own| moved(own, at.bytes, starts.0)));
        fixed.bytes.truncate(at.bytes);
        fixed.fixups.truncate(at.fixups);
        let (bytes, fixups) = (starts.0..forms.bytes.len(), starts.1..forms.fixups.len());
        self.branches.push(Branch { insts, at, form, bytes, fixups, ..Branch::default() });
    }

    fn branch(&mut self, insts: &'a [Inst], at: Mark, first: u8) -> Result<Branch<'a>, Error> {
        let (bytes, fixups) = (self.forms.bytes.len(), self.forms.fixups.len());
        let form = self.forms.encode((self.machine, self.encoder), &self.function.code, insts, first)?;
        Ok(Branch {
            insts,
            at,
            form,
            bytes: bytes..self.forms.bytes.len(),
            fixups: fixups..self.forms.fixups.len(),
            ..Branch::default()
        })
    }

    fn offset(&self, mark: Mark) -> usize {
        mark.bytes + self.totals[mark.branches]
    }

    /// Lengthens the branches that do not reach, or else all that can be. Answers whether any has grown.
    fn relax(&mut self, is_impatient: bool) -> Result<bool, Error> {
        self.totals.clear();
        self.totals.push(0);
        for (before, branch) in self.branches.iter().enumerate() {
            self.totals.push(self.totals[before] + branch.size(self.totals[before]));
        }
        let (mut bytes, mut has_grown) = (std::mem::take(&mut self.written), false);
        bytes.clear();
        bytes.reserve(self.forms.bytes.len());
        for index in 0..self.branches.len() {
            let is_short = !self.write(&self.branches[index], &mut bytes);
            if is_short || is_impatient && self.branches[index].aligns_to == 0 {
                let Branch { insts, at, form, .. } = self.branches[index];
                match self.branch(insts, at, form + 1) {
                    Ok(longer) => self.branches[index] = longer,
                    Err(_) if is_short => {
                        let name = self.machine.tables.info(insts[insts.len() - 1].opcode).name;
                        return Err(Error(format!("no form of `{name}` reaches its block")));
                    }
                    Err(_) => continue,
                }
                has_grown = true;
            }
        }
        self.written = bytes;
        Ok(has_grown)
    }

    /// Appends a branch with its distances filled in. Answers whether they fit.
    fn write(&self, branch: &Branch, out: &mut Vec<u8>) -> bool {
        let (start, mut value) = (out.len(), 0);
        let own = &self.forms.bytes[branch.bytes.clone()];
        match branch.size(self.totals[branch.at.branches]) {
            _ if branch.aligns_to == 0 => out.extend_from_slice(own),
            gap @ 1.. if !branch.fillers.is_empty() => out.extend_from_slice(branch.fillers[gap - 1]),
            gap => out.extend(own.iter().cycle().take(gap)),
        }
        self.forms.fixups[branch.fixups.clone()].iter().filter(|fixup| is_local(fixup)).all(|fixup| {
            let within = fixup.offset as usize - branch.bytes.start;
            if let (Operand::Block(block), Origin::Place) = (fixup.target, fixup.kind.origin) {
                let (to, from) = (self.offset(self.blocks[block.index()]), self.offset(branch.at) + within);
                value = to as i64 - from as i64 + i64::from(fixup.addend);
            }
            (fixup.kind.place)(value, &mut out[start + within..])
        })
    }

    fn join(self) -> Result<Assembled, Error> {
        let end = self.mark();
        if self.offset(end) > i32::MAX as usize {
            return Err(Error("it has more than 2 GiB of code".into()));
        }
        let blocks = self.blocks.iter().map(|&mark| self.offset(mark) as u32).collect();
        let assemblies =
            self.assemblies.iter().map(|&(number, mark)| (number, self.offset(mark) as u32)).collect();
        let (mut bytes, mut fixups) = (Vec::with_capacity(self.offset(end)), Vec::with_capacity(end.fixups));
        let mut done = Mark::default();
        for branch in self.branches.iter().map(Some).chain([None]) {
            let next = branch.map_or(end, |branch| branch.at);
            fixups.extend(
                self.fixed.fixups[done.fixups..next.fixups]
                    .iter()
                    .map(|own| moved(own, done.bytes, bytes.len())),
            );
            bytes.extend_from_slice(&self.fixed.bytes[done.bytes..next.bytes]);
            if let Some(branch) = branch {
                let left = self.forms.fixups[branch.fixups.clone()].iter().filter(|fixup| !is_local(fixup));
                fixups.extend(left.map(|own| moved(own, branch.bytes.start, bytes.len())));
                bytes.extend_from_slice(
                    &self.written[self.totals[next.branches]..self.totals[next.branches + 1]],
                );
            }
            done = next;
        }
        let data = self.fill_tables(&mut bytes)?;
        let events = self.events.iter().map(|&mark| self.offset(mark) as u32).collect();
        let rows = self.rows.iter().copied().chain(self.function.wants_rows.then_some((end, 0)));
        let rows = rows.map(|(mark, position)| Row { offset: self.offset(mark) as u32, position }).collect();
        Ok(Assembled { bytes, fixups, blocks, events, rows, data, assemblies })
    }
}
