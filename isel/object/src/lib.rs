//! Sections, symbols and fixups, for any target.
//!
//! A back end fills an [`Object`], which then goes to one of three ends:
//!
//! | end | gives |
//! |---|---|
//! | [`assembly()`] | text for an ELF assembler |
//! | [`elf()`] | a relocatable file |
//! | `Image::load`, with the feature `memory` | code that this process can call |

mod assembly;
mod dwarf;
mod elf;
mod format;
mod layout;
#[cfg(feature = "memory")]
mod memory;
mod sink;
mod unwind;

pub use assembly::{assembly, is_bare, write_name, write_string};
pub use dwarf::DwarfWriter;
pub use elf::elf;
pub use format::{BuildAttributes, InstructionSet, ObjectFormat};
#[cfg(feature = "memory")]
pub use memory::{Image, open_library, process_symbol, run_program};
pub use sink::{Address, Code, Error, Fragment, Name, Object, Piece, Reference, WordKind};
pub use sink::{Binding, Definition, Symbol, SymbolId, Visibility};
pub use sink::{Section, SectionFlags, SectionId, SectionKind};
pub use unwind::{CallSites, FrameEntry, FrameShape, FrameTarget, UnwindTables};
