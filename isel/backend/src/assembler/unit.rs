//! What the assembler makes of a text. Symbols are named by their places in [`Unit::symbols`].

use patsel_machine::FixupKind;
use patsel_object::{Binding, Visibility};

pub(crate) struct Unit {
    /// The first is the section in which the text starts.
    pub parts: Vec<Part>,
    pub symbols: Vec<Symbol>,
}

/// What a text puts in one section.
#[derive(Default)]
pub(crate) struct Part {
    pub section: SectionName,
    /// A power of two.
    pub align: u64,
    pub bytes: Vec<u8>,
    /// In the order of their offsets, as the next are.
    pub fixups: Vec<Fixup>,
    pub addresses: Vec<Address>,
    /// Where the source first enters it.
    pub position: u32,
}

/// The arguments of `.section`. Those that are left out are empty.
#[derive(Clone, Default)]
pub(crate) struct SectionName {
    pub name: String,
    pub flags: String,
    pub kind: String,
    pub group: Option<String>,
}

/// A field of an instruction that the file is left to fill in.
pub(crate) struct Fixup {
    pub offset: u32,
    pub kind: &'static FixupKind,
    pub symbol: usize,
    pub addend: i64,
}

/// The same for data, which may hold the distance from an `origin`.
pub(crate) struct Address {
    pub offset: u32,
    pub size: u8,
    pub symbol: usize,
    pub origin: Option<usize>,
    pub addend: i64,
}

#[derive(Default)]
pub(crate) struct Symbol {
    /// `None` for `.` and for a label that is a number.
    pub name: Option<String>,
    /// Whether the file must know of it.
    pub is_needed: bool,
    /// If it is a label: its part, and its offset there.
    pub place: Option<(usize, i64)>,
    /// If it is set to another symbol: that one, and the distance from it.
    pub alias: Option<(usize, i64)>,
    pub binding: Option<Binding>,
    pub visibility: Option<Visibility>,
    pub is_function: Option<bool>,
    pub size: u64,
    /// Where the source defines it.
    pub position: u32,
}
