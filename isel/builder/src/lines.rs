//! Where in the front end's source a function's operations are.

use crate::error::Checked;
use patsel_ir::debug::{DebugInfo, DebugKey, Location, SourcePosition, Subprogram};
use patsel_ir::{Function, Global, Linkage};

#[derive(Default)]
pub(crate) struct Lines {
    /// One for each run of locations in a file.
    files: Vec<String>,
    /// Each with the offset from which it holds. Its file is an index in `files`.
    positions: Vec<(u32, SourcePosition)>,
}

impl Lines {
    pub fn add(&mut self, offset: u32, file: &str, line: u32, column: u32) -> Checked<()> {
        if self.files.last().is_none_or(|last| last != file) {
            if file.is_empty() || file.contains('\0') {
                return Err("the name of a file is not empty, and has no zero byte".into());
            }
            self.files.push(file.into());
        }
        self.positions.push((offset, SourcePosition { file: self.files.len() as u32 - 1, line, column }));
        Ok(())
    }

    /// Adds them to a module's tables, and has the function and its body refer to those.
    pub fn attach(self, info: &mut DebugInfo, function: &mut Global, body: &mut Function) {
        let Some(&(_, first)) = self.positions.first() else { return };
        if info.subprograms.is_empty() {
            (info.unit.name, info.unit.producer) = (self.files[0].clone(), "patsel".into());
        }
        let files = Vec::from_iter(self.files.iter().map(|path| info.add_file(path)));
        let in_module =
            |position: SourcePosition| SourcePosition { file: files[position.file as usize], ..position };
        let subprogram = info.subprograms.len() as u32;
        info.subprograms.push(Subprogram {
            name: function.name.clone(),
            linkage_name: String::new(),
            namespace: None,
            declaration: in_module(first),
            first_line: first.line,
            is_external: function.linkage == Linkage::External,
        });
        function.subprogram = DebugKey::new(subprogram + 1);
        for (offset, position) in self.positions {
            info.locations.push(Location { position: in_module(position), subprogram, inlined_at: None });
            body.locations.push((offset, DebugKey::new(info.locations.len() as u32)));
        }
    }
}
