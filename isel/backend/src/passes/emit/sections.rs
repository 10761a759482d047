//! Which section each definition goes in.

use super::names::quoted;
use crate::RelocationModel;
use patsel_ir::{Chunk, Definition, Global, Module};
use rustc_hash::FxHashMap;

/// What a definition asks of its section.
#[derive(Clone, Copy, Default)]
struct Needs {
    runs: bool,
    changes: bool,
    /// The loader writes addresses into it.
    is_relocated: bool,
    is_per_thread: bool,
    has_contents: bool,
}

pub(super) struct Sections<'a> {
    model: RelocationModel,
    type_prefix: char,
    /// What all the members of each named section ask: the assembler wants the same flags each time.
    named: FxHashMap<&'a str, Needs>,
}

impl<'a> Sections<'a> {
    pub fn of(module: &'a Module, model: RelocationModel, type_prefix: char) -> Self {
        let mut sections = Sections { model, type_prefix, named: FxHashMap::default() };
        for global in module.globals.iter().filter(|global| !global.is_declaration()) {
            let Some(name) = &global.section else { continue };
            let own = sections.needs(global);
            let all = sections.named.entry(name).or_default();
            all.runs |= own.runs;
            all.changes |= own.changes | own.is_relocated;
            all.is_per_thread |= own.is_per_thread;
            all.has_contents |= own.has_contents;
        }
        sections
    }

    fn needs(&self, global: &Global) -> Needs {
        let Definition::Variable(variable) = &global.definition else {
            return Needs { runs: true, has_contents: true, ..Needs::default() };
        };
        let chunks = || variable.initializer.iter().flatten();
        let is_absolute = |chunk: &Chunk| matches!(chunk, Chunk::Address { relative_to: None, .. });
        Needs {
            runs: false,
            changes: !variable.is_constant || global.thread_local.is_some(),
            is_relocated: self.model == RelocationModel::Pic && chunks().any(is_absolute),
            is_per_thread: global.thread_local.is_some(),
            has_contents: chunks().any(|chunk| !matches!(chunk, Chunk::Zeros(_))),
        }
    }

    pub fn enter(&self, global: &Global, out: &mut Vec<u8>) {
        let needs = self.needs(global);
        let (name, needs) = match global.section.as_deref() {
            Some(name) => (name, self.named[name]),
            None if needs.runs => return line!(out, "\t.text"),
            None if needs.is_per_thread => (if needs.has_contents { ".tdata" } else { ".tbss" }, needs),
            None if needs.changes => (if needs.has_contents { ".data" } else { ".bss" }, needs),
            None if needs.is_relocated => (".data.rel.ro", Needs { changes: true, ..needs }),
            None => (".rodata", needs),
        };
        let is_under = |family: &str| {
            name.strip_prefix(family).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        let array =
            [".init_array", ".fini_array", ".preinit_array"].into_iter().find(|array| is_under(array));
        let is_empty = !needs.has_contents && [".bss", ".tbss", ".sbss"].into_iter().any(is_under);
        let kind = array.map_or(if is_empty { "nobits" } else { "progbits" }, |array| &array[1..]);
        let changes = needs.changes || array.is_some() || [".data", ".bss"].into_iter().any(is_under);
        let flags = [(changes, 'w'), (needs.runs || is_under(".text"), 'x'), (needs.is_per_thread, 'T')];
        let flags: String = flags.into_iter().filter_map(|(is_set, flag)| is_set.then_some(flag)).collect();
        line!(out, "\t.section\t{},\"a{flags}\",{}{kind}", quoted(name), self.type_prefix);
    }
}
