//! Puts a module and its compiled functions into an [`Object`].

mod body;
mod debug;
pub(crate) mod inline;
mod names;
mod property;
mod sections;
mod unwinding;

pub(crate) use body::{Body, Form};
pub(crate) use debug::{DebugWriter, keep_rows};
pub(crate) use names::Names;
pub(crate) use sections::is_section_pragma;

use crate::Options;
use crate::boundary::FIRST_LABEL;
use body::Instructions;
use patsel_ir::{
    Base, Chunk, Definition, Error, Global, GlobalId, Linkage, Module, Result, Structor, Variable, Visibility,
};
use patsel_machine::{Assembled, Block, JumpTableEntry, LocalLabel, Operand, Symbol};
use patsel_object::{
    self as object, Address, Binding, Fragment, Name, Object, Piece, Reference, SymbolId, UnwindTables,
};

/// Adds one module to an object.
pub(crate) struct Emitter<'a> {
    object: &'a mut Object,
    module: &'a Module,
    options: &'a Options,
    /// Indexed by [`GlobalId`].
    symbols: Vec<SymbolId>,
    labels: inline::Labels,
}

impl<'a> Emitter<'a> {
    /// Declares the module's symbols.
    pub fn new(object: &'a mut Object, module: &'a Module, names: &Names, options: &'a Options) -> Self {
        let symbols: Vec<SymbolId> = module.ids().map(|id| object.symbol(names.global(id))).collect();
        let all = || symbols.iter().zip(&module.globals);
        // A definition has the last word, if another global declares its name.
        let declared = all().filter(|(_, global)| global.is_declaration());
        for (&id, global) in declared.chain(all().filter(|(_, global)| is_defined(global))) {
            describe(global, &mut object[id]);
        }
        Emitter { object, module, options, symbols, labels: Default::default() }
    }

    pub fn symbol(&self, id: GlobalId) -> SymbolId {
        self.symbols[id.index()]
    }

    /// Adds a function, with its jump tables and constants.
    pub fn function(&mut self, body: Body, least_align: u32, tables: &mut UnwindTables) -> Result<()> {
        self.object[self.symbols[body.id.index()]].instruction_set = body.instruction_set;
        let Body {
            id, number, instructions, jump_tables, entry, constants, unwinding, trailer, units, ..
        } = body;
        let global = &self.module[id];
        let code = match instructions {
            Instructions::Text(text) => Piece::Text(text),
            Instructions::Encoded { mut code, externals, taken } => {
                let assemblies = std::mem::take(&mut code.assemblies);
                let mut encoded = self.code(number, code, &externals, &jump_tables);
                encoded.labels.extend(taken);
                self.inline_assembly(id, &units, &assemblies, &mut encoded)?;
                Piece::Code(encoded)
            }
        };
        let section = self.object.section(sections::of(global, self.options)?);
        let (align, name) =
            (global.align.bytes().max(least_align.into()), Some(Name::Symbol(self.symbol(id))));
        let mut last = Fragment {
            section,
            align,
            name,
            pieces: vec![code],
            trailer: String::new(),
            position: global.offset,
        };

        let personality = global.header().and_then(|header| header.personality).map(|id| self.symbol(id));
        let unwind_tables = unwinding
            .map(|unwinding| tables.add(self.object, &mut last, unwinding, personality, &self.symbols));

        let size = if entry == JumpTableEntry::Absolute64 { 8 } else { 4 };
        let tables = jump_tables.into_iter().map(|(own, blocks)| {
            let table = LocalLabel::JumpTable(number, own);
            let origin = (entry == JumpTableEntry::Relative32).then_some(Name::Label(table));
            let address = |block: Block| Name::Label(LocalLabel::Block(number, block.0)).into();
            let entries =
                blocks.into_iter().map(|block| Piece::Address { address: address(block), origin, size });
            (table, size.into(), entries.collect::<Vec<_>>())
        });
        let constants = (0..).zip(constants).map(|(own, (bytes, align))| {
            (LocalLabel::Constant(number, own), align.max(1).into(), vec![Piece::Bytes(bytes)])
        });
        for (label, align, pieces) in tables.chain(constants) {
            let has_addresses = matches!(pieces[..], [Piece::Address { origin: None, .. }, ..]);
            let section = self.object.section(sections::of_data_of(global, has_addresses, self.options));
            let next = Fragment {
                section,
                align,
                name: Some(Name::Label(label)),
                pieces,
                trailer: String::new(),
                ..last
            };
            self.object.push(std::mem::replace(&mut last, next));
        }
        self.object.push(Fragment { trailer, ..last });
        unwind_tables.into_iter().flatten().for_each(|table| self.object.push(table));
        Ok(())
    }

    fn code(
        &mut self,
        function: u32,
        code: Assembled,
        externals: &[&str],
        tables: &[(u32, Vec<Block>)],
    ) -> object::Code {
        let mut named: Vec<Block> = tables.iter().flat_map(|(_, blocks)| blocks).copied().collect();
        let mut references = Vec::with_capacity(code.fixups.len());
        for fixup in code.fixups {
            let (symbol, offset) = match fixup.target {
                Operand::Symbol { symbol, offset, .. } => (Ok(symbol), offset),
                Operand::Block(block) => (Ok(Symbol::Block(block)), 0),
                Operand::Imm(value) => (Err(value), 0),
                other => unreachable!("{other:?} has no address"),
            };
            let base = match symbol {
                Err(value) => self.object.literal(value),
                Ok(Symbol::Global(number)) => match number.checked_sub(FIRST_LABEL) {
                    Some(label) => Name::Label(LocalLabel::Taken(label)),
                    None => Name::Symbol(self.symbol(GlobalId(number))),
                },
                Ok(Symbol::External(own)) => Name::Symbol(self.object.symbol(externals[own as usize])),
                Ok(Symbol::Constant(own)) => Name::Label(LocalLabel::Constant(function, own)),
                Ok(Symbol::JumpTable(own)) => Name::Label(LocalLabel::JumpTable(function, own)),
                Ok(Symbol::Block(block)) => {
                    named.push(block);
                    Name::Label(LocalLabel::Block(function, block.0))
                }
            };
            let address = Address { base, offset: i64::from(offset) + i64::from(fixup.addend) };
            references.push(Reference { offset: fixup.offset, kind: fixup.kind, address });
        }
        let label = |block: Block| (LocalLabel::Block(function, block.0), code.blocks[block.index()]);
        object::Code {
            bytes: code.bytes,
            references,
            data: code.data,
            labels: named.into_iter().map(label).collect(),
        }
    }

    /// Adds the variables, aliases, constructors and destructors.
    pub fn data(&mut self) -> Result<()> {
        let module = self.module;
        let mut ids: Vec<GlobalId> = module.ids().filter(|&id| is_defined(&module[id])).collect();
        ids.sort_by_key(|&id| module[id].anchor.unwrap_or((id, 0)));
        for id in ids {
            let (symbol, global) = (self.symbol(id), &module[id]);
            match &global.definition {
                Definition::Function(_) => {}
                Definition::Variable(variable)
                    if global.linkage == Linkage::Common && global.thread_local.is_none() =>
                {
                    let (size, align) = (variable.size.max(1), global.align.bytes());
                    self.object[symbol].definition = object::Definition::Common { size, align };
                }
                Definition::Variable(variable) => self.variable(symbol, global, variable)?,
                Definition::Alias(address) => {
                    self.object[symbol].definition = object::Definition::Alias(self.address(*address));
                }
            }
        }
        module.constructors.iter().for_each(|structor| self.structor(structor, ".init_array"));
        module.destructors.iter().for_each(|structor| self.structor(structor, ".fini_array"));
        Ok(())
    }

    fn variable(&mut self, symbol: SymbolId, global: &Global, variable: &Variable) -> Result<()> {
        let piece = |chunk: &Chunk| match *chunk {
            Chunk::Zeros(count) => Ok(Piece::Zeros(count)),
            Chunk::Bytes(ref bytes) => Ok(Piece::Bytes(bytes.clone())),
            Chunk::Address { address, relative_to, size: size @ (1 | 2 | 4 | 8) } => {
                let origin = relative_to.map(|origin| self.address(origin.into()).base);
                Ok(Piece::Address { address: self.address(address), origin, size })
            }
            Chunk::Address { size, .. } => {
                Err(Error::new(global.offset, format!("an address of {size} bytes is not supported")))
            }
        };
        let pieces = variable.initializer.iter().flatten().map(piece).collect::<Result<_>>()?;
        if self.options.in_memory && global.thread_local.is_some() {
            self.emulated_variable(symbol, global, variable.size, pieces);
            return Ok(());
        }
        let (section, align) =
            (self.object.section(sections::of(global, self.options)?), global.align.bytes());
        let (name, trailer) = (Some(Name::Symbol(symbol)), String::new());
        self.object.push(Fragment { section, align, name, pieces, trailer, position: global.offset });
        Ok(())
    }

    /// Gives a thread-local variable's name to what `__emutls_get_address` makes each thread's copy from: its size, its
    /// alignment, a word for that function's own use, and the address of its first value, or null for zeros.
    fn emulated_variable(&mut self, symbol: SymbolId, global: &Global, size: u64, value: Vec<Piece>) {
        let (section, word) =
            (self.object.section(sections::of_emulated_variable()), self.object.pointer_size());
        let fragment = |name, pieces| {
            let (name, trailer) = (Some(Name::Symbol(name)), String::new());
            Fragment { section, align: word.into(), name, pieces, trailer, position: global.offset }
        };
        let number = |number: u64| Piece::Bytes(number.to_le_bytes()[..word.into()].into());
        let mut pieces = Vec::from([size.max(1), global.align.bytes(), 0, 0].map(number));
        if value.iter().any(|piece| !matches!(piece, Piece::Zeros(_))) {
            let name = self.object.symbol(&format!(".L$value{}", symbol.index()));
            self.object.push(fragment(name, value));
            pieces[3] = Piece::Address { address: Name::Symbol(name).into(), origin: None, size: word };
        }
        self.object.push(fragment(symbol, pieces));
    }

    fn structor(&mut self, &Structor { priority, function, key }: &Structor, array: &str) {
        let (own, key) = (&self.module[function], key.map(|key| &self.module[key]));
        // The file that defines the key runs this for it.
        if key.is_some_and(Global::is_declaration) {
            return;
        }
        let of_key =
            key.and_then(|key| key.comdat.as_ref().or((!key.linkage.is_local()).then_some(&key.name)));
        let group = of_key.or(own.comdat.as_ref().filter(|_| own.linkage.is_local()));
        let section = self.object.section(sections::of_structor(array, priority, group));
        let size = self.object.pointer_size();
        let pieces =
            vec![Piece::Address { address: Name::Symbol(self.symbol(function)).into(), origin: None, size }];
        let trailer = String::new();
        self.object.push(Fragment {
            section,
            align: size.into(),
            name: None,
            pieces,
            trailer,
            position: own.offset,
        });
    }

    fn address(&mut self, address: patsel_ir::Address) -> Address {
        let base = match address.base {
            Base::Global(id) => Name::Symbol(self.symbol(id)),
            Base::Label(label) => Name::Label(LocalLabel::Taken(label.0)),
            Base::External(name) => Name::Symbol(self.object.symbol(name)),
        };
        Address { base, offset: address.offset }
    }
}

/// What LLVM's own section holds, such as the text of annotations, is for the optimiser alone.
fn is_defined(global: &Global) -> bool {
    !global.is_declaration()
        && (global.header().is_some() || global.section.as_deref() != Some("llvm.metadata"))
}

fn describe(global: &Global, symbol: &mut object::Symbol) {
    symbol.binding = match global.linkage {
        Linkage::Weak | Linkage::LinkOnce | Linkage::ExternWeak => Binding::Weak,
        Linkage::External | Linkage::Common | Linkage::AvailableExternally => Binding::Global,
        Linkage::Internal | Linkage::Private => Binding::Local,
    };
    symbol.visibility = match global.visibility {
        Visibility::Default => symbol.visibility,
        Visibility::Hidden => object::Visibility::Hidden,
        Visibility::Protected => object::Visibility::Protected,
    };
    (symbol.is_thread_local, symbol.position) = (global.thread_local.is_some(), global.offset);
}
