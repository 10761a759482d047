//! What a file holds, before it has a form.

use crate::format::InstructionSet;
use patsel_code::{FixupKind, LocalLabel};
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::{Index, IndexMut, Range};

/// The sections, symbols and contents of one little-endian file.
#[derive(Debug)]
pub struct Object {
    /// The name of its source.
    pub file_name: Option<String>,
    /// Whether `.cfi` directives are to make `.debug_frame` rather than `.eh_frame`.
    pub(crate) has_debug_frame: bool,
    pub(crate) pointer_size: u8,
    pub(crate) sections: Vec<Section>,
    pub(crate) symbols: Vec<Symbol>,
    pub(crate) fragments: Vec<Fragment>,
    section_ids: FxHashMap<(String, Option<String>), SectionId>,
    pub(crate) symbol_ids: FxHashMap<String, SymbolId>,
    literals: FxHashSet<i64>,
}

impl Object {
    pub fn new(pointer_size: u8) -> Object {
        let (file_name, sections, symbols, fragments, section_ids, symbol_ids, literals) = Default::default();
        Object {
            file_name,
            has_debug_frame: false,
            pointer_size,
            sections,
            symbols,
            fragments,
            section_ids,
            symbol_ids,
            literals,
        }
    }

    /// In bytes.
    pub fn pointer_size(&self) -> u8 {
        self.pointer_size
    }

    /// The symbol of this name. A new one is global, and defined elsewhere.
    pub fn symbol(&mut self, name: &str) -> SymbolId {
        if let Some(&id) = self.symbol_ids.get(name) {
            return id;
        }
        let id = SymbolId(self.symbols.len() as u32);
        self.symbols.push(Symbol { name: name.into(), ..Symbol::default() });
        self.symbol_ids.insert(name.into(), id);
        id
    }

    /// The section with the name and group of `wanted`, which gains all that `wanted` asks of it.
    /// One that the linker must keep is always a new one, so that it keeps nothing else. So is an index.
    pub fn section(&mut self, wanted: Section) -> SectionId {
        let new = SectionId(self.sections.len() as u32);
        let id = match wanted.flags.is_retained || matches!(wanted.kind, SectionKind::UnwindIndex(_)) {
            true => new,
            false => *self.section_ids.entry((wanted.name.clone(), wanted.group.clone())).or_insert(new),
        };
        match self.sections.get_mut(id.index()) {
            None => self.sections.push(wanted),
            Some(known) => {
                known.kind = known.kind.max(wanted.kind);
                known.flags.runs |= wanted.flags.runs;
                known.flags.changes |= wanted.flags.changes;
                known.flags.is_per_thread |= wanted.flags.is_per_thread;
                known.flags.merges_words &= wanted.flags.merges_words;
            }
        }
        id
    }

    /// Adds a fragment to the end of its section.
    pub fn push(&mut self, fragment: Fragment) {
        if let Some(Name::Symbol(id)) = fragment.name {
            self[id].definition = Definition::Fragment;
        }
        self.fragments.push(fragment);
    }

    /// Eight constant bytes that hold `value`.
    pub fn literal(&mut self, value: i64) -> Name {
        let name = Name::Label(LocalLabel::Literal(value));
        if self.literals.insert(value) {
            let (kind, flags) =
                (SectionKind::Bytes, SectionFlags { merges_words: true, ..SectionFlags::default() });
            let section = self.section(Section { name: ".rodata.cst8".into(), kind, flags, group: None });
            let (pieces, trailer) = (vec![Piece::Bytes(value.to_le_bytes().into())], String::new());
            self.push(Fragment { section, align: 8, name: Some(name), pieces, trailer, position: 0 });
        }
        name
    }

    pub(crate) fn symbol_ids(&self) -> impl Iterator<Item = SymbolId> + use<> {
        (0..self.symbols.len() as u32).map(SymbolId)
    }

    pub(crate) fn instruction_set_of(&self, fragment: &Fragment) -> Option<&'static InstructionSet> {
        if let Some(Name::Symbol(id)) = fragment.name { self[id].instruction_set } else { None }
    }

    /// How a message names something.
    pub fn describe(&self, name: Name) -> String {
        match name {
            Name::Symbol(id) => format!("`{}`", self[id].name),
            Name::Label(_) => "a label".into(),
        }
    }
}

impl Index<SymbolId> for Object {
    type Output = Symbol;

    fn index(&self, id: SymbolId) -> &Symbol {
        &self.symbols[id.index()]
    }
}

impl IndexMut<SymbolId> for Object {
    fn index_mut(&mut self, id: SymbolId) -> &mut Symbol {
        &mut self.symbols[id.index()]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SectionId(u32);

impl SectionId {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug)]
pub struct Section {
    pub name: String,
    pub kind: SectionKind,
    pub flags: SectionFlags,
    /// Of the groups with this name in a program's files, the linker keeps one.
    pub group: Option<String>,
}

/// What a section holds. Each kind can hold what those before it do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SectionKind {
    /// Zeros, which take no room in the file.
    Zeros,
    Bytes,
    Note,
    /// The addresses of functions to run before the constructors.
    PreinitArray,
    /// Those of constructors.
    InitArray,
    /// Those of destructors.
    FiniArray,
    /// EHABI's index of the functions in that section.
    UnwindIndex(SectionId),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SectionFlags {
    pub runs: bool,
    pub changes: bool,
    pub is_per_thread: bool,
    /// Whether the linker must keep it though nothing refers to it.
    pub is_retained: bool,
    /// Whether it holds constants of eight bytes, of which equal ones may share an address.
    pub merges_words: bool,
    /// Whether it stays in the file, for debuggers, and is no part of the running program.
    pub is_unloaded: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SymbolId(u32);

impl SymbolId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug, Default)]
pub struct Symbol {
    pub(crate) name: String,
    pub binding: Binding,
    pub visibility: Visibility,
    pub is_thread_local: bool,
    pub definition: Definition,
    /// That of a function, if the target tells some apart.
    pub instruction_set: Option<&'static InstructionSet>,
    /// For an alias that is a label of assembly: whether it is a function's, and its size.
    pub declared: Option<(bool, u64)>,
    /// Where the source has it.
    pub position: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Binding {
    /// Only this file sees it. If its name starts with `.L`, not even debuggers do.
    Local,
    #[default]
    Global,
    Weak,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Visibility {
    #[default]
    Default,
    Hidden,
    Protected,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Definition {
    #[default]
    Elsewhere,
    /// The fragment that has its name.
    Fragment,
    Alias(Address),
    /// Zeros, which the linker shares among all the files that ask for them.
    Common {
        size: u64,
        align: u64,
    },
}

/// Something that has an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Name {
    Symbol(SymbolId),
    Label(LocalLabel),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Address {
    pub base: Name,
    pub offset: i64,
}

impl From<Name> for Address {
    fn from(base: Name) -> Address {
        Address { base, offset: 0 }
    }
}

/// A function, a variable or a table: what stays in one piece.
#[derive(Debug)]
pub struct Fragment {
    pub section: SectionId,
    /// A power of two.
    pub align: u64,
    pub name: Option<Name>,
    pub pieces: Vec<Piece>,
    /// A target's directives, which follow it in assembly.
    pub trailer: String,
    /// Where the source has it.
    pub position: u32,
}

impl Fragment {
    pub(crate) fn is_code(&self) -> bool {
        matches!(self.pieces[..], [Piece::Code(_) | Piece::Text(_), ..])
    }

    pub(crate) fn size(&self) -> u64 {
        self.pieces.iter().map(Piece::size).fold(0, u64::saturating_add)
    }

    /// Even an empty variable has an address of its own.
    pub(crate) fn needs_filler(&self) -> bool {
        !self.is_code() && self.size() == 0
    }

    /// Each piece, with its distance from the start.
    pub(crate) fn placed_pieces(&self) -> impl Iterator<Item = (u64, &Piece)> {
        self.pieces.iter().scan(0, |end, piece| Some((std::mem::replace(end, *end + piece.size()), piece)))
    }

    /// Where among its instructions there is data.
    pub(crate) fn data_in_code(&self) -> impl Iterator<Item = Range<u64>> {
        self.placed_pieces().flat_map(|(start, piece)| {
            let code = if let Piece::Code(code) = piece { Some(code) } else { None };
            let words = code.into_iter().flat_map(|code| &code.references);
            let words = words.map(|word| word.offset..word.offset + u32::from(word.kind.data_size));
            let all = words.chain(code.into_iter().flat_map(|code| code.data.iter().cloned()));
            all.filter(|data| !data.is_empty())
                .map(move |data| start + u64::from(data.start)..start + u64::from(data.end))
        })
    }

    pub(crate) fn error(&self, message: String) -> Error {
        Error { position: self.position, message }
    }
}

#[derive(Debug)]
pub enum Piece {
    Bytes(Vec<u8>),
    Zeros(u64),
    /// `address`, less `origin` if there is one, in 1, 2, 4 or 8 bytes.
    Address {
        address: Address,
        origin: Option<Name>,
        size: u8,
    },
    /// Four bytes that a relocation of EHABI's fills in.
    Word(Address, WordKind),
    /// Instructions, for an object file or for memory.
    Code(Code),
    /// Instructions, for assembly.
    Text(Vec<u8>),
}

/// By the numbers of their relocations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WordKind {
    /// What each system takes for the type of an exception.
    Target2 = 41,
    /// A distance from the word itself, in its low 31 bits.
    Prel31 = 42,
}

impl Piece {
    /// The distance to `address` from the piece itself, which is `offset` bytes into the fragment called `own`.
    pub(crate) fn relative(address: Address, own: Name, offset: u64, size: u8) -> Piece {
        let address = Address { offset: address.offset.wrapping_sub_unsigned(offset), ..address };
        Piece::Address { address, origin: Some(own), size }
    }

    pub(crate) fn size(&self) -> u64 {
        match self {
            Piece::Bytes(bytes) | Piece::Code(Code { bytes, .. }) => bytes.len() as u64,
            Piece::Zeros(count) => *count,
            Piece::Address { size, .. } => (*size).into(),
            Piece::Word(..) => 4,
            Piece::Text(_) => 0,
        }
    }
}

/// Encoded instructions.
#[derive(Debug, Default)]
pub struct Code {
    pub bytes: Vec<u8>,
    /// In the order in which the encoder gave them.
    pub references: Vec<Reference>,
    /// The bytes that are no instructions, besides those that a fixup says so of.
    pub data: Vec<Range<u32>>,
    /// The labels in it that something refers to.
    pub labels: Vec<(LocalLabel, u32)>,
}

/// A fixup, in the terms of the file.
#[derive(Clone, Copy, Debug)]
pub struct Reference {
    pub offset: u32,
    pub kind: &'static FixupKind,
    pub address: Address,
}

/// Why an object cannot take the form that was asked for.
#[derive(Clone, Debug)]
pub struct Error {
    /// That of the fragment or the symbol at fault.
    pub position: u32,
    pub message: String,
}
