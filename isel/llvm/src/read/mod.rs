//! LLVM text to IR.
//!
//! `outline` finds where each definition is, skipping what is inside; `top_level` reads the definitions; `body`
//! reads one function. The other files are the grammar that these share.

mod assembly;
mod attributes;
mod body;
mod constants;
mod debug;
mod initializer;
mod metadata;
mod outline;
mod tokens;
mod top_level;
mod types;

pub use body::BodyReader;
pub(crate) use body::{Transcript, Written};
pub use debug::DebugReader;
pub(crate) use tokens::Name;

use attributes::FunctionAttributes;
use patsel_core::{Op, Type};
use patsel_ir::{Error, GlobalId, Label, Module, Result, Source, Types};
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;

/// How deeply types and constants may nest.
const MAX_DEPTH: u32 = 200;

/// What a target tells the reader.
#[derive(Clone, Copy)]
pub struct Options<'a, 's> {
    /// The data layout of a file that states none, given the file's triple. `None` leaves LLVM's defaults.
    pub data_layout: &'a dyn Fn(Option<&str>) -> Option<&'static str>,
    /// The operation of a target's own intrinsic, given its whole name. Its operands are the call's arguments.
    /// A caller that only prints the IR again can answer [`host::FOREIGN_CALL`](patsel_ir::host::FOREIGN_CALL).
    pub intrinsic: &'s (dyn Fn(&str) -> Option<Op> + Sync),
}

impl Default for Options<'_, '_> {
    fn default() -> Self {
        Options { data_layout: &|_| None, intrinsic: &|_| None }
    }
}

/// A file whose top level has been read. A [`BodyReader`] reads its functions.
pub struct File<'s> {
    pub source: &'s Source,
    pub module: Module,
    /// By global.
    bodies: Vec<Option<Range<u32>>>,
    pub(crate) names: Names<'s>,
    intrinsic: &'s (dyn Fn(&str) -> Option<Op> + Sync),
    /// The operations of its target, once that is known. `int_x86_sse2_pavg_b` is `llvm.x86.sse2.pavg.b`.
    pub target_ops: Vec<TargetOp>,
}

/// An operation of a target's own, with the types of its result and then its operands.
pub struct TargetOp {
    pub name: &'static str,
    pub op: Op,
    pub signature: &'static [patsel_core::Type],
}

impl<'s> File<'s> {
    /// Reads all of `source` but the bodies of its functions.
    pub fn read(source: &'s Source, options: &Options<'_, 's>) -> Result<File<'s>> {
        if source.text.len() > Source::MAX_SIZE {
            return Err(Error::new(
                0,
                format!("the file is over the limit of {} MiB", Source::MAX_SIZE >> 20),
            ));
        }
        let (outline, names) = outline::scan(&source.text)?;
        top_level::read(source, options, outline, names)
    }

    /// Where a function's body is in the source, from after `{` to the `}`.
    pub fn body(&self, id: GlobalId) -> Option<Range<u32>> {
        self.bodies[id.index()].clone()
    }
}

/// What the top level defines, by the names that the text uses.
#[derive(Default)]
pub(crate) struct Names<'s> {
    globals: FxHashMap<Name<'s>, GlobalId>,
    /// By global.
    spellings: Vec<Name<'s>>,
    /// By global: the name, if any, and the offset of each parameter of a definition.
    parameters: Vec<Vec<(Option<Name<'s>>, u32)>>,
    /// The declared intrinsics and the `llvm.` arrays.
    pub reserved: FxHashSet<Name<'s>>,
    /// `None` until its definition is read.
    types: FxHashMap<Name<'s>, Option<Type>>,
    attribute_groups: FxHashMap<u32, FunctionAttributes>,
    /// Where each numbered node's text starts.
    metadata: FxHashMap<u32, u32>,
    /// The function and the block of each `blockaddress`.
    labels: FxHashMap<(GlobalId, Name<'s>), Label>,
    /// By label: the text of the first `blockaddress` that names it.
    label_texts: Vec<Range<u32>>,
    /// By global: the blocks that have a label.
    labelled_blocks: FxHashMap<GlobalId, Vec<(Name<'s>, Label)>>,
}

/// A place in the text, and all that is needed to read a type or a constant there.
struct Parser<'a, 's> {
    source: &'s [u8],
    /// The source up to the end of the definition being read.
    text: &'s [u8],
    /// The start of the next token.
    at: usize,
    /// The end of the last token.
    end: usize,
    depth: u32,
    names: &'a Names<'s>,
    types: &'a mut Types,
    /// The named types that the last types hold by value, and that are not read yet.
    missing: Vec<(Name<'s>, u32)>,
    last_function_type: types::FunctionType,
}

impl<'a, 's> Parser<'a, 's> {
    fn new(source: &'s [u8], range: Range<u32>, names: &'a Names<'s>, types: &'a mut Types) -> Self {
        let (text, last_function_type) = (&source[..range.end as usize], Default::default());
        let mut parser = Parser {
            source,
            text,
            at: 0,
            end: 0,
            depth: 0,
            names,
            types,
            missing: Vec::new(),
            last_function_type,
        };
        parser.advance_to(range.start as usize);
        parser
    }

    /// Runs `read` one level deeper. Every recursion of the reader goes through here.
    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.descend()?;
        let result = read(self);
        self.depth -= 1;
        result
    }

    fn descend(&mut self) -> Result<()> {
        if self.depth == MAX_DEPTH {
            return Err(too_deep(self.offset()));
        }
        self.depth += 1;
        Ok(())
    }
}

fn too_deep(offset: u32) -> Error {
    Error::new(offset, format!("types and constants may nest at most {MAX_DEPTH} deep"))
}

#[cold]
fn unsupported(offset: u32, what: impl std::fmt::Display) -> Error {
    Error::new(offset, format!("{what} is not supported"))
}
