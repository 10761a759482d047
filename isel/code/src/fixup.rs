//! The fields of machine code that wait for an address.

use crate::Operand;

/// A field of an encoded instruction that is left as zeros until an address is known.
#[derive(Clone, Copy, Debug)]
pub struct Fixup {
    /// The byte from which [`FixupKind::place`] works, and which a relocation names.
    pub offset: u32,
    /// What goes there, and how.
    pub kind: &'static FixupKind,
    /// A block or a symbol. A number stands for the address of eight constant bytes that hold it.
    pub target: Operand,
    /// What to add besides a symbol's own offset, as where a processor measures from the instruction's end.
    pub addend: i32,
}

/// How a field gets its value: the address of its referent, plus the addend, less its origin.
#[derive(Debug)]
pub struct FixupKind {
    /// The record's name.
    pub name: &'static str,
    /// Whose address it takes.
    pub referent: Referent,
    /// What it is measured from.
    pub origin: Origin,
    /// The number of its ELF relocation. With 0, it can refer only to a block of its own function.
    pub elf: u32,
    /// Puts a value into the bytes from [`Fixup::offset`] on, or answers `false` if the field cannot hold it.
    pub place: fn(i64, &mut [u8]) -> bool,
    /// The same for its addend, in a file whose relocations do not hold that.
    pub place_addend: fn(i64, &mut [u8]) -> bool,
    /// If it fills data that lies among the instructions, the bytes of that; else 0.
    pub data_size: u8,
}

/// What a fixup takes the address of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Referent {
    /// The symbol.
    Symbol,
    /// The symbol, or code that jumps to it.
    Callee,
    /// A word that holds the symbol's address.
    GotEntry,
    /// Something of a thread-local variable's, which only a linker can work out.
    ThreadLocal,
}

/// What the value of a fixup is measured from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Origin {
    /// Address 0.
    Absolute,
    /// The fixup's own address.
    Place,
    /// The same, with both addresses first rounded down to a multiple of 4,096.
    Page,
    /// Nothing: it takes other bits of the value of the fixup before it, which its relocation points to.
    Previous,
}
