//! What the assembler, the linker and the loader would do: gives everything an address, and fills memory.

use crate::{Contents, Error, Isa, LinkedInst, Memory, Result};
use patsel_backend::Compiled;
use patsel_backend::boundary::FIRST_LABEL;
use patsel_ir::{Base, Chunk, Definition, Global, GlobalId, Label, Linkage, Module};
use patsel_machine::{Block, JumpTableEntry, Operand, PhysReg, Reg, Symbol};
use patsel_patterns::model::Program;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// Every instruction takes this many addresses, whatever its size.
const STRIDE: u64 = 4;
/// Addresses are given out between these, where the smallest code model reaches them.
const START: u64 = 1 << 16;
const END: u64 = 1 << 30;
/// The unused addresses after each object, so that running off its end is an error.
const GAP: u64 = 256;

/// A module's code, at its addresses.
pub(crate) struct Image<'a> {
    /// By rising address.
    pub bodies: Vec<Body<'a>>,
    /// The names that the module uses but does not define, by address.
    pub undefined: FxHashMap<u64, &'a str>,
    /// The address of each of the module's symbols.
    pub globals: Vec<u64>,
}

/// A function's instructions.
pub(crate) struct Body<'a> {
    pub compiled: &'a Compiled<'a>,
    pub steps: Vec<LinkedInst>,
    /// One for each step.
    pub notes: Vec<Note>,
    start: u64,
}

/// What the record of an instruction does not say of it.
pub(crate) struct Note {
    /// Whether it issues together with the next.
    pub is_bundled: bool,
    /// The registers in which a call expects results.
    pub results: SmallVec<[PhysReg; 2]>,
}

impl Body<'_> {
    pub fn address(&self, step: usize) -> u64 {
        self.start + step as u64 * STRIDE
    }
}

impl Image<'_> {
    /// The body and the step at `address`, which may be just after the last.
    pub fn find(&self, address: u64) -> Option<(usize, usize)> {
        let body = self.bodies.partition_point(|body| body.start <= address).checked_sub(1)?;
        let Body { start, ref steps, .. } = self.bodies[body];
        let step = usize::try_from((address - start) / STRIDE).ok()?;
        (address.is_multiple_of(STRIDE) && step <= steps.len()).then_some((body, step))
    }
}

pub(crate) fn link<'a>(
    model: &Program,
    module: &'a Module,
    functions: &'a [Compiled<'a>],
) -> Result<(Image<'a>, Memory)> {
    let (memory, externals, labels, undefined) = Default::default();
    let globals = vec![0; module.globals.len()];
    let mut linker = Linker { module, memory, next: START, globals, externals, labels, undefined };
    let locals: Vec<Locals> =
        functions.iter().map(|compiled| linker.place_function(compiled)).collect::<Result<_>>()?;
    module.ids().try_for_each(|id| linker.place_global(id))?;
    linker.place_anchored()?;
    module.ids().try_for_each(|id| linker.resolve_alias(id))?;
    functions
        .iter()
        .flat_map(|compiled| &compiled.code.externals)
        .try_for_each(|name| linker.place_external(name))?;
    module.ids().try_for_each(|id| linker.initialize(id))?;

    let mut bodies = Vec::new();
    for (compiled, locals) in functions.iter().zip(&locals) {
        let body = linker.decode(&Isa::new(model, compiled.machine.features)?, compiled, locals);
        bodies.push(body.map_err(|error| error.during(format_args!("in @{}", module[compiled.id].name)))?);
    }
    Ok((Image { bodies, undefined: linker.undefined, globals: linker.globals }, linker.memory))
}

struct Linker<'a> {
    module: &'a Module,
    memory: Memory,
    /// The first address that has not been given out.
    next: u64,
    /// Indexed by [`GlobalId`].
    globals: Vec<u64>,
    externals: FxHashMap<&'static str, u64>,
    labels: FxHashMap<Label, u64>,
    undefined: FxHashMap<u64, &'a str>,
}

/// The addresses of what belongs to one function.
#[derive(Default)]
struct Locals {
    blocks: Vec<u64>,
    constants: Vec<u64>,
    jump_tables: Vec<u64>,
}

impl<'a> Linker<'a> {
    /// An object is aligned no better than it asks, so that code which assumes more goes wrong.
    fn reserve(&mut self, size: u64, align: u64) -> Result<u64> {
        let start = self.next.next_multiple_of(align * 2) + align;
        self.next = start.saturating_add(size).saturating_add(GAP);
        if self.next > END {
            return Err(Error::new(format!("the module needs more than {} MiB of memory", END >> 20)));
        }
        Ok(start)
    }

    /// An object's padding may be read with it.
    fn allocate(&mut self, name: String, size: u64, align: u64, contents: Contents) -> Result<u64> {
        let size = size.checked_next_multiple_of(align).unwrap_or(u64::MAX);
        let start = self.reserve(size, align)?;
        self.memory.map(name, start..start + size, contents);
        Ok(start)
    }

    fn place_function(&mut self, compiled: &Compiled) -> Result<Locals> {
        let (code, global) = (&compiled.code, &self.module[compiled.id]);
        let size = |block: Block| code.insts(block).len() as u64 * STRIDE;
        let mut next =
            self.reserve(code.layout.iter().copied().map(size).sum(), global.align.bytes().max(STRIDE))?;
        self.globals[compiled.id.index()] = next;
        let mut locals = Locals { blocks: vec![next; code.blocks.len()], ..Locals::default() };
        for &block in &code.layout {
            locals.blocks[block.index()] = next;
            next += size(block);
        }
        self.labels
            .extend(compiled.labels.iter().map(|&(label, block)| (label, locals.blocks[block.index()])));

        for (bytes, align) in &code.constants {
            let name = format!("a constant of @{}", global.name);
            let start =
                self.allocate(name, bytes.len() as u64, u64::from(*align).max(1), Contents::Constant)?;
            self.memory.initialize(start, bytes)?;
            locals.constants.push(start);
        }
        let kind = compiled.machine.roles.jump_table_entry;
        let size = if kind == JumpTableEntry::Absolute64 { 8 } else { 4 };
        for table in &code.jump_tables {
            let name = format!("a jump table of @{}", global.name);
            let start = self.allocate(name, table.len() as u64 * size, size, Contents::Constant)?;
            let origin = if kind == JumpTableEntry::Relative32 { start } else { 0 };
            for (index, block) in (0..).zip(table) {
                let entry = locals.blocks[block.index()].wrapping_sub(origin).to_le_bytes();
                self.memory.initialize(start + index * size, &entry[..size as usize])?;
            }
            locals.jump_tables.push(start);
        }
        Ok(locals)
    }

    fn place_global(&mut self, id: GlobalId) -> Result<()> {
        let global = &self.module[id];
        self.globals[id.index()] = match &global.definition {
            _ if global.linkage == Linkage::ExternWeak => 0,
            _ if global.is_declaration() => self.place_undefined(&global.name)?,
            _ if global.anchor.is_some() => return Ok(()),
            Definition::Variable(variable) => {
                let contents = if variable.is_constant { Contents::Constant } else { Contents::Variable };
                self.allocate(format!("@{}", global.name), variable.size, global.align.bytes(), contents)?
            }
            Definition::Function(_) | Definition::Alias(_) => return Ok(()),
        };
        Ok(())
    }

    /// Places the variables whose distances from each other the code relies on.
    fn place_anchored(&mut self) -> Result<()> {
        let module = self.module;
        let member = |id: GlobalId| match &module[id].definition {
            Definition::Variable(variable) => Some((module[id].anchor?, variable.size, id)),
            _ => None,
        };
        let mut members: Vec<_> = module.ids().filter_map(member).collect();
        members.sort_unstable();
        for group in members.chunk_by(|a, b| a.0.0 == b.0.0) {
            let ((anchor, last), size, _) = group[group.len() - 1];
            let name = format!("@{} and the variables after it", module[anchor].name);
            let start = self.allocate(
                name,
                u64::from(last) + size,
                module[anchor].align.bytes(),
                Contents::Variable,
            )?;
            group
                .iter()
                .for_each(|&((_, offset), _, id)| self.globals[id.index()] = start + u64::from(offset));
        }
        Ok(())
    }

    /// It is an error only if the program goes there.
    fn place_undefined(&mut self, name: &'a str) -> Result<u64> {
        let start = self.allocate(format!("@{name}"), 0, GAP, Contents::Missing)?;
        self.undefined.insert(start, name);
        Ok(start)
    }

    /// The module may itself define a function of the library.
    fn place_external(&mut self, name: &'static str) -> Result<()> {
        if !self.externals.contains_key(name) {
            let defines = |global: &Global| global.name == name && global.linkage != Linkage::Private;
            let address = match self.module.globals.iter().position(defines) {
                Some(index) => self.globals[index],
                None => self.place_undefined(name)?,
            };
            self.externals.insert(name, address);
        }
        Ok(())
    }

    fn resolve_alias(&mut self, id: GlobalId) -> Result<()> {
        const LONGEST_CHAIN: usize = 1000;
        let (mut base, mut offset) = (Base::Global(id), 0i64);
        for _ in 0..LONGEST_CHAIN {
            match base {
                Base::Global(id) if let Definition::Alias(address) = self.module[id].definition => {
                    (base, offset) = (address.base, offset.wrapping_add(address.offset));
                }
                _ => {
                    self.globals[id.index()] = self.address_of(base).wrapping_add_signed(offset);
                    return Ok(());
                }
            }
        }
        Err(Error::new(format!("the alias @{} leads to no definition", self.module[id].name)))
    }

    fn address_of(&self, base: Base) -> u64 {
        let address = match base {
            Base::Global(id) => self.globals.get(id.index()),
            Base::Label(label) => self.labels.get(&label),
            Base::External(name) => self.externals.get(name),
        };
        address.copied().unwrap_or(0)
    }

    fn initialize(&mut self, id: GlobalId) -> Result<()> {
        let (global, mut next) = (&self.module[id], self.globals[id.index()]);
        let Definition::Variable(variable) = &global.definition else { return Ok(()) };
        for chunk in variable.initializer.iter().flatten().filter(|_| !global.is_declaration()) {
            next += match *chunk {
                Chunk::Zeros(count) => count,
                Chunk::Bytes(ref bytes) => {
                    self.memory.initialize(next, bytes)?;
                    bytes.len() as u64
                }
                Chunk::Address { address, relative_to, size } => {
                    let origin = relative_to.map_or(0, |base| self.address_of(base));
                    let value = i128::from(self.address_of(address.base)) + i128::from(address.offset)
                        - i128::from(origin);
                    self.memory.initialize(next, &value.to_le_bytes()[..size.into()])?;
                    size.into()
                }
            };
        }
        Ok(())
    }

    fn decode(&self, isa: &Isa, compiled: &'a Compiled<'a>, locals: &Locals) -> Result<Body<'a>> {
        let code = &compiled.code;
        let mut address = |operand| match operand {
            Operand::Block(block) => locals.blocks[block.index()],
            Operand::Symbol { symbol, .. } => match symbol {
                Symbol::Global(number) => self.address_of(match number.checked_sub(FIRST_LABEL) {
                    Some(label) => Base::Label(Label(label)),
                    None => Base::Global(GlobalId(number)),
                }),
                Symbol::External(index) => self.address_of(Base::External(code.externals[index as usize])),
                Symbol::Constant(index) => locals.constants[index as usize],
                Symbol::JumpTable(index) => locals.jump_tables[index as usize],
                Symbol::Block(block) => locals.blocks[block.index()],
            },
            _ => 0,
        };
        let mut body =
            Body { compiled, steps: Vec::new(), notes: Vec::new(), start: self.globals[compiled.id.index()] };
        for &inst in code.layout.iter().flat_map(|&block| code.insts(block)) {
            let (name, operands) = (compiled.machine.tables.info(inst.opcode).name, code.code.operands(inst));
            let step = isa.decode(inst.opcode, operands, &mut address);
            body.steps.push(step.map_err(|error| error.during(format_args!("`{name}`")))?);
            let results = operands.iter().filter_map(|operand| operand.defined().and_then(Reg::as_physical));
            body.notes.push(Note { is_bundled: inst.marks.bundled, results: results.collect() });
        }
        Ok(body)
    }
}
