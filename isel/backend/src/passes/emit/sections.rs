//! Which section each definition goes in.

use super::names::quoted;
use crate::{Options, RelocationModel};
use patsel_ir::{Chunk, Definition, Global, GlobalId, Module};
use rustc_hash::FxHashMap;
use std::borrow::Cow;

/// The sections that the back end chooses, each with the attribute by which `#pragma clang section` replaces it.
const TEXT: Kind = (".text", "implicit-section-name");
const DATA: Kind = (".data", "data-section");
const ZEROS: Kind = (".bss", "bss-section");
const READ_ONLY: Kind = (".rodata", "rodata-section");
const RELOCATED: Kind = (".data.rel.ro", "relro-section");
const THREAD_DATA: Kind = (".tdata", "");
const THREAD_ZEROS: Kind = (".tbss", "");
const KINDS: [Kind; 7] = [TEXT, DATA, ZEROS, READ_ONLY, RELOCATED, THREAD_DATA, THREAD_ZEROS];
type Kind = (&'static str, &'static str);

const ARRAYS: [&str; 3] = [".init_array", ".fini_array", ".preinit_array"];

fn is_under(name: &str, family: &str) -> bool {
    name.strip_prefix(family).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// Whether the back end or an assembler may make a section of this name.
pub(super) fn is_standard(name: &str) -> bool {
    let others = [".note", ".riscv", ".ARM", ".symtab", ".strtab"];
    let mut families = KINDS.into_iter().map(|(family, _)| family).chain(ARRAYS).chain(others);
    name.starts_with('.') && families.any(|family| is_under(name, family))
}

pub(crate) fn is_section_pragma(attribute: &str) -> bool {
    !attribute.is_empty() && KINDS.iter().any(|(_, pragma)| *pragma == attribute)
}

/// The sections that a global names, itself or by pragmas.
pub(super) fn named_by(global: &Global) -> impl Iterator<Item = &str> {
    let pragmas = global.other_attributes.iter().filter(|attribute| is_section_pragma(&attribute.name));
    global.section.as_deref().into_iter().chain(pragmas.map(|pragma| pragma.value.as_str()))
}

/// What a definition asks of its section.
#[derive(Clone, Copy, Default)]
struct Needs {
    runs: bool,
    changes: bool,
    is_per_thread: bool,
    has_contents: bool,
}

pub(super) struct Sections<'a> {
    options: &'a Options,
    type_prefix: char,
    /// What all the members of each section ask: the assembler wants the same flags each time.
    all: FxHashMap<Cow<'a, str>, Needs>,
}

impl<'a> Sections<'a> {
    pub fn of(module: &'a Module, options: &'a Options, type_prefix: char) -> Self {
        let mut sections = Sections { options, type_prefix, all: FxHashMap::default() };
        for global in module.globals.iter().filter(|global| !global.is_declaration()) {
            let (name, own) = sections.choose(global);
            let all = sections.all.entry(name).or_default();
            all.runs |= own.runs;
            all.changes |= own.changes;
            all.is_per_thread |= own.is_per_thread;
            all.has_contents |= own.has_contents;
        }
        sections
    }

    fn choose<'g>(&self, global: &'g Global) -> (Cow<'g, str>, Needs) {
        let ((family, pragma), mut needs) = self.classify(global);
        if let Some(name) = &global.section {
            needs.has_contents |=
                ![".bss", ".tbss", ".sbss"].into_iter().any(|family| is_under(name, family));
            return (name.into(), needs);
        }
        let is_alone = if needs.runs { self.options.function_sections } else { self.options.data_sections };
        let named =
            global.other_attributes.iter().find(|named| named.name == pragma && !named.value.is_empty());
        let name = match named {
            Some(pragma) => pragma.value.as_str().into(),
            None if is_alone => format!("{family}.{}", global.name).into(),
            None => family.into(),
        };
        (name, needs)
    }

    fn classify(&self, global: &Global) -> (Kind, Needs) {
        let Definition::Variable(variable) = &global.definition else {
            return (TEXT, Needs { runs: true, has_contents: true, ..Needs::default() });
        };
        let chunks = || variable.initializer.iter().flatten();
        let is_absolute = |chunk: &Chunk| matches!(chunk, Chunk::Address { relative_to: None, .. });
        let has_contents = chunks().any(|chunk| !matches!(chunk, Chunk::Zeros(_)));
        let is_per_thread = global.thread_local.is_some();
        let kind = match (is_per_thread, variable.is_constant, has_contents) {
            (true, _, true) => THREAD_DATA,
            (true, _, false) => THREAD_ZEROS,
            (false, false, true) => DATA,
            (false, false, false) => ZEROS,
            _ if self.options.relocation_model == RelocationModel::Pic && chunks().any(is_absolute) => {
                RELOCATED
            }
            _ => READ_ONLY,
        };
        let has_contents = has_contents || kind == READ_ONLY && global.section.is_none();
        (kind, Needs { runs: false, changes: kind != READ_ONLY, is_per_thread, has_contents })
    }

    pub fn enter(&self, id: GlobalId, global: &Global, out: &mut Vec<u8>) {
        let (name, _) = self.choose(global);
        if name == ".text" && !global.is_retained {
            return line!(out, "\t.text");
        }
        let needs = self.all[&name];
        let array = ARRAYS.into_iter().find(|array| is_under(&name, array));
        let kind = array.map_or(if needs.has_contents { "progbits" } else { "nobits" }, |array| &array[1..]);
        let changes = needs.changes || array.is_some() || is_under(&name, ".data") || is_under(&name, ".bss");
        let runs = needs.runs || is_under(&name, ".text");
        let flags = [(changes, 'w'), (runs, 'x'), (needs.is_per_thread, 'T'), (global.is_retained, 'R')];
        let flags: String = flags.into_iter().filter_map(|(is_set, flag)| is_set.then_some(flag)).collect();
        // What the linker must keep has a section to itself, under the same name.
        let unique = if global.is_retained { format!(",unique,{}", id.0) } else { String::new() };
        line!(out, "\t.section\t{},\"a{flags}\",{}{kind}{unique}", quoted(&name), self.type_prefix);
    }

    /// Enters the section for a function's jump tables and constants, which must not keep other functions alive.
    pub fn enter_data_of(&self, function: &Global, out: &mut Vec<u8>) {
        if !self.options.function_sections {
            return line!(out, "\t.section\t.rodata");
        }
        let name = quoted(&format!(".rodata.{}", function.name));
        line!(out, "\t.section\t{name},\"a\",{}progbits", self.type_prefix);
    }
}
