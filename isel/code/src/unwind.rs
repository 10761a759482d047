//! What unwind tables say. Registers go by their DWARF numbers.

use crate::Block;
use std::collections::BTreeMap;

/// The tables that a system's unwinder reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum UnwindFormat {
    /// `.eh_frame` and `.gcc_except_table`.
    Dwarf,
    /// The index and the table of the Exception Handling ABI, which hold only at calls. Debuggers get `.debug_frame`.
    Ehabi,
}

/// A change in how to find the caller's registers. The CFA is the stack pointer as it was before the call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrameRule {
    /// The CFA is this register plus the offset.
    Base(u16, i64),
    /// The CFA is the same register as before, plus this.
    Offset(i64),
    /// The caller's value of a register is at this distance from the CFA.
    Saved(u16, i32),
    /// The register holds the caller's value again.
    Restored(u16),
    /// The return address is now signed if it was not, and the other way round.
    SigningToggled,
}

impl FrameRule {
    /// Appends its directive.
    pub fn write(self, out: &mut Vec<u8>) {
        let (directive, first, second) = match self {
            FrameRule::Base(register, offset) => ("\t.cfi_def_cfa\t", register.into(), Some(offset)),
            FrameRule::Offset(offset) => ("\t.cfi_def_cfa_offset\t", offset, None),
            FrameRule::Saved(register, offset) => ("\t.cfi_offset\t", register.into(), Some(offset.into())),
            FrameRule::Restored(register) => ("\t.cfi_restore\t", register.into(), None),
            FrameRule::SigningToggled => return out.extend_from_slice(b"\t.cfi_negate_ra_state\n"),
        };
        out.extend_from_slice(directive.as_bytes());
        out.extend_from_slice(itoa::Buffer::new().format(first).as_bytes());
        if let Some(second) = second {
            out.extend_from_slice(b", ");
            out.extend_from_slice(itoa::Buffer::new().format(second).as_bytes());
        }
        out.push(b'\n');
    }
}

/// A run of code whose calls all unwind alike. It starts where the one before it ends, and ends with a call.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CallSite {
    /// With `None`, an exception passes through.
    pub pad: Option<Block>,
    /// What [`Handlers::action`] gave.
    pub action: u32,
}

/// A reason to enter a landing pad. Types go by what [`Handlers::type_id`] gave.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Clause {
    /// The exception has this type.
    Catch(u32),
    /// It has none of these.
    Filter(Vec<u32>),
    /// It passes through.
    Cleanup,
}

/// What a function's landing pads are for.
#[derive(Clone, Debug, Default)]
pub struct Handlers {
    /// The id of each type: a [`Symbol::Global`](crate::Symbol)'s number, or `None` for any type. They count from 1.
    pub types: BTreeMap<Option<u32>, u32>,
    /// The number of each list of clauses. They count from 1.
    pub actions: BTreeMap<Vec<Clause>, u32>,
}

impl Handlers {
    /// The selector that a landing pad gets when it catches this type.
    pub fn type_id(&mut self, global: Option<u32>) -> u32 {
        let next = self.types.len() as u32 + 1;
        *self.types.entry(global).or_insert(next)
    }

    /// The number of a landing pad's clauses. It is 0 if the pad only cleans up.
    pub fn action(&mut self, clauses: Vec<Clause>) -> u32 {
        let next = self.actions.len() as u32 + 1;
        if clauses == [Clause::Cleanup] { 0 } else { *self.actions.entry(clauses).or_insert(next) }
    }
}
