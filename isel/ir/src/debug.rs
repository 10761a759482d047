//! What a debugger is told of the source: its functions and lines.

use rustc_hash::FxHashMap;

/// The tables of one module. Their entries refer to each other by index, and to earlier ones in their own table.
#[derive(Clone, Debug, Default)]
pub struct DebugInfo {
    pub unit: CompileUnit,
    files: Vec<String>,
    file_indices: FxHashMap<String, u32>,
    pub namespaces: Vec<Namespace>,
    pub subprograms: Vec<Subprogram>,
    pub locations: Vec<Location>,
}

impl DebugInfo {
    /// The index of the file with this path, which is not empty. No name in these tables has a zero byte.
    pub fn add_file(&mut self, path: &str) -> u32 {
        self.file_indices.get(path).copied().unwrap_or_else(|| {
            self.file_indices.insert(path.into(), self.files.len() as u32);
            self.files.push(path.into());
            self.files.len() as u32 - 1
        })
    }

    pub fn files(&self) -> &[String] {
        &self.files
    }
}

/// Each is empty if it is not known.
#[derive(Clone, Debug, Default)]
pub struct CompileUnit {
    pub name: String,
    pub directory: String,
    pub producer: String,
    /// DWARF's name for it, such as `DW_LANG_C11`.
    pub language: String,
}

/// A module, a namespace or a type that functions are named within.
#[derive(Clone, Debug)]
pub struct Namespace {
    pub name: String,
    pub parent: Option<u32>,
}

/// A function of the source.
#[derive(Clone, Debug)]
pub struct Subprogram {
    pub name: String,
    /// Empty if it is the name.
    pub linkage_name: String,
    pub namespace: Option<u32>,
    pub declaration: SourcePosition,
    /// Where its body opens.
    pub first_line: u32,
    pub is_external: bool,
}

/// Lines and columns count from 1, and 0 is none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SourcePosition {
    pub file: u32,
    pub line: u32,
    pub column: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Location {
    pub position: SourcePosition,
    pub subprogram: u32,
    /// The location of the call that the subprogram has been inlined at.
    pub inlined_at: Option<u32>,
}

/// Stands for a [`Location`] or a [`Subprogram`]. In a module that was read it is the offset of the metadata, which is
/// read only if code is left for it. In one that was built it is one more than the index.
pub type DebugKey = std::num::NonZeroU32;
