//! Where a module's functions come from.

use crate::passes::emit::Body;
use patsel_ir::debug::{DebugInfo, DebugKey};
use patsel_ir::{Error, Function, GlobalId, Module, Result, Source};
use patsel_llvm::{BodyReader, DebugReader, File};
use std::borrow::Cow;
use std::collections::BTreeMap;

/// About how much text a value takes.
const BYTES_PER_VALUE: usize = 48;

pub(super) enum Input<'a> {
    /// Each body is read by the thread that compiles it.
    Text(Box<File<'a>>),
    Built(&'a Module, &'a BTreeMap<GlobalId, Function>),
}

type Subprograms = Vec<(usize, u32)>;

/// One thread's way to the bodies.
pub(super) enum Reader<'a> {
    Text(Box<BodyReader<'a, 'a>>),
    Built(&'a Module, &'a BTreeMap<GlobalId, Function>),
}

impl<'a> Input<'a> {
    pub fn module(&self) -> &Module {
        match self {
            Input::Text(file) => &file.module,
            Input::Built(module, _) => module,
        }
    }

    pub fn source(&self) -> Option<&'a Source> {
        match self {
            Input::Text(file) => Some(file.source),
            Input::Built(..) => None,
        }
    }

    /// The size of a function's body, in bytes of text.
    pub fn length(&self, id: GlobalId) -> usize {
        match self {
            Input::Text(file) => file.body(id).map_or(0, |body| body.len()),
            Input::Built(_, bodies) => bodies.get(&id).map_or(0, |body| body.value_count() * BYTES_PER_VALUE),
        }
    }

    /// The debug information of compiled functions, if any has some, and the index of each such body and of its
    /// subprogram. The position in each row becomes the index of its location.
    pub fn debug_info(&self, bodies: &mut [Body]) -> Result<Option<(Cow<'_, DebugInfo>, Subprograms)>> {
        if bodies.iter().all(|body| body.rows.is_empty()) {
            return Ok(None);
        }
        let mut reader = if let Input::Text(file) = self { Some(DebugReader::new(file)) } else { None };
        let mut subprograms = Vec::new();
        for (index, body) in bodies.iter_mut().enumerate().filter(|(_, body)| !body.rows.is_empty()) {
            let key = self.module()[body.id].subprogram.expect("only a subprogram has rows");
            let subprogram =
                reader.as_mut().map_or(Ok(Some(key.get() - 1)), |reader| reader.subprogram(key))?;
            subprograms.extend(subprogram.map(|subprogram| (index, subprogram)));
            for row in &mut body.rows {
                if let Some(key) = DebugKey::new(row.position) {
                    row.position =
                        reader.as_mut().map_or(Ok(key.get() - 1), |reader| reader.location(key))?;
                }
            }
        }
        let info = reader.map_or(Cow::Borrowed(&self.module().debug), |reader| Cow::Owned(reader.finish()));
        Ok((!subprograms.is_empty()).then_some((info, subprograms)))
    }

    pub fn reader(&self) -> Reader<'_> {
        match self {
            Input::Text(file) => Reader::Text(Box::new(BodyReader::new(file))),
            Input::Built(module, bodies) => Reader::Built(module, bodies),
        }
    }
}

impl Reader<'_> {
    /// Puts the body of `id` in place of what `function` held.
    pub fn read(&mut self, id: GlobalId, function: &mut Function) -> Result<()> {
        match self {
            Reader::Text(reader) => reader.read(id, function),
            Reader::Built(module, bodies) => {
                let global = &module[id];
                let fits = |body: &&Function| {
                    global.header().is_some_and(|header| header.signature == body.signature)
                };
                let missing = || {
                    Error::new(global.offset, format!("`@{}` has no body with its signature", global.name))
                };
                function.copy_from(bodies.get(&id).filter(fits).ok_or_else(missing)?);
                Ok(())
            }
        }
    }
}
