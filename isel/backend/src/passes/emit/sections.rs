//! Which section each definition goes in.

use crate::assembler::SectionName;
use crate::{Options, RelocationModel};
use patsel_ir::{Chunk, Definition, Error, Global, Result};
use patsel_object::{Section, SectionFlags, SectionKind};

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

/// The families of sections that their names give a type.
const TYPED: [(&str, SectionKind); 4] = [
    (".init_array", SectionKind::InitArray),
    (".fini_array", SectionKind::FiniArray),
    (".preinit_array", SectionKind::PreinitArray),
    (".note", SectionKind::Note),
];

/// The priority of a constructor that names none.
const LAST_PRIORITY: u32 = 65535;

fn is_under(name: &str, family: &str) -> bool {
    name.strip_prefix(family).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// Whether the back end or an assembler may make a section of this name.
pub(super) fn is_standard(name: &str) -> bool {
    let others = [".riscv", ".ARM", ".symtab", ".strtab", ".eh_frame", ".gcc_except_table"];
    let mut families = KINDS.map(|kind| kind.0).into_iter().chain(TYPED.map(|typed| typed.0)).chain(others);
    name.starts_with('.') && (name.starts_with(".debug_") || families.any(|family| is_under(name, family)))
}

pub(crate) fn is_section_pragma(attribute: &str) -> bool {
    !attribute.is_empty() && KINDS.iter().any(|(_, pragma)| *pragma == attribute)
}

/// The sections that a global names, itself or by pragmas.
pub(super) fn named_by(global: &Global) -> impl Iterator<Item = &str> {
    let pragmas = global.other_attributes.iter().filter(|attribute| is_section_pragma(&attribute.name));
    global.section.as_deref().into_iter().chain(pragmas.map(|pragma| pragma.value.as_str()))
}

/// The section of a function or a variable.
pub(super) fn of(global: &Global, options: &Options) -> Result<Section> {
    let (own @ (family, pragma), has_contents) = classify(global, options);
    let by_pragma =
        global.other_attributes.iter().find(|named| named.name == pragma && !named.value.is_empty());
    let is_alone = global.comdat.is_some()
        || if own == TEXT { options.function_sections } else { options.data_sections };
    let mut section = match global.section.as_ref().or(by_pragma.map(|pragma| &pragma.value)) {
        Some(name) => {
            // A pragma for zeros asks for a section of that type, whatever its name.
            let is_zeros = [".bss", ".tbss", ".sbss"].into_iter().any(|family| is_under(name, family));
            let may_be_zeros = is_zeros || global.section.is_none() && own == ZEROS;
            named(name, own, has_contents || !may_be_zeros)
                .map_err(|fault| Error::new(global.offset, format!("the section {name:?} {fault}")))?
        }
        None if is_alone => Section { name: format!("{family}.{}", global.name), ..standard(own) },
        None => standard(own),
    };
    (section.flags.is_retained, section.group) = (global.is_retained, global.comdat.clone());
    Ok(section)
}

/// The section of a function's jump tables and constants, which must not keep other functions alive.
pub(super) fn of_data_of(function: &Global, has_addresses: bool, options: &Options) -> Section {
    let kind =
        if has_addresses && options.relocation_model == RelocationModel::Pic { RELOCATED } else { READ_ONLY };
    let mut section = Section { group: function.comdat.clone(), ..standard(kind) };
    if options.function_sections || function.comdat.is_some() {
        section.name = format!("{}.{}", kind.0, function.name);
    }
    section
}

/// The section of an entry of `.init_array` or `.fini_array`.
pub(super) fn of_structor(array: &str, priority: u32, group: Option<&String>) -> Section {
    let name = if priority == LAST_PRIORITY { array.into() } else { format!("{array}.{priority:05}") };
    Section { group: group.cloned(), ..named(&name, DATA, true).expect("an array holds data") }
}

/// The section of what stands for a thread-local variable in the JIT.
pub(super) fn of_emulated_variable() -> Section {
    standard(DATA)
}

/// The section that a directive names.
pub(super) fn of_directive(written: &SectionName) -> std::result::Result<Section, String> {
    let SectionName { name, flags, kind, group } = written;
    let fault = |fault: &str| format!("the section {name:?} {fault}");
    let family = [TEXT, DATA, ZEROS, READ_ONLY].into_iter().find(|family| is_under(name, family.0));
    let is_array = TYPED[..3].iter().any(|(family, _)| is_under(name, family));
    let has = |flag| flags.contains(flag);
    // Equal contents need not be merged, so `M` and `S` ask for nothing.
    if let Some(flag) = flags.chars().find(|&flag| !"awxMSGR".contains(flag)) {
        return Err(fault(&format!("has the flag `{flag}`, which is not supported")));
    } else if [".tdata", ".tbss"].into_iter().any(|family| is_under(name, family)) {
        return Err(fault("is thread-local, which is not supported"));
    }
    let own = family.unwrap_or(READ_ONLY);
    let mut section = named(name, own, own != ZEROS && kind != "nobits").map_err(fault)?;
    section.kind = match kind.as_str() {
        "" | "progbits" | "nobits" => section.kind,
        "note" => SectionKind::Note,
        "preinit_array" => SectionKind::PreinitArray,
        "init_array" => SectionKind::InitArray,
        "fini_array" => SectionKind::FiniArray,
        _ => return Err(fault(&format!("has the type `{kind}`, which is not supported"))),
    };
    // Assemblers know these two by their names too.
    let runs = has('x') || name == ".init" || name == ".fini";
    section.flags.is_unloaded = family.is_none() && !is_array && !runs && !has('a');
    section.flags.runs |= runs;
    section.flags.changes |= has('w');
    (section.flags.is_retained, section.group) = (has('R'), group.clone());
    Ok(section)
}

fn standard(kind: Kind) -> Section {
    let (runs, is_per_thread) = (kind == TEXT, kind == THREAD_DATA || kind == THREAD_ZEROS);
    Section {
        name: kind.0.into(),
        kind: if kind == ZEROS || kind == THREAD_ZEROS { SectionKind::Zeros } else { SectionKind::Bytes },
        flags: SectionFlags {
            runs,
            changes: !runs && kind != READ_ONLY,
            is_per_thread,
            ..SectionFlags::default()
        },
        group: None,
    }
}

/// The section called `name`, for something that would otherwise go in `own`.
fn named(name: &str, own: Kind, has_contents: bool) -> std::result::Result<Section, &'static str> {
    let mut flags = standard(own).flags;
    if name.contains('\0') {
        return Err("has a zero byte in its name");
    }
    // Assemblers let nothing change these. As with llc, a variable that is put in `.rodata` cannot be written.
    if let Some(fixed) = KINDS.into_iter().find(|kind| kind.0 == name).map(standard) {
        return match fixed {
            _ if flags.runs && !fixed.flags.runs => Err("cannot hold code"),
            _ if flags.is_per_thread && !fixed.flags.is_per_thread => {
                Err("cannot hold a thread-local variable")
            }
            _ if !flags.is_per_thread && fixed.flags.is_per_thread => {
                Err("holds only thread-local variables")
            }
            _ if has_contents && fixed.kind == SectionKind::Zeros => Err("holds only zeros"),
            _ => Ok(fixed),
        };
    }
    let plain = if has_contents { SectionKind::Bytes } else { SectionKind::Zeros };
    let kind = TYPED.into_iter().find(|(family, _)| is_under(name, family)).map_or(plain, |(_, kind)| kind);
    flags.changes |= kind > SectionKind::Note || is_under(name, ".data") || is_under(name, ".bss");
    flags.runs |= is_under(name, ".text");
    Ok(Section { name: name.into(), kind, flags, group: None })
}

/// Where a definition goes unless it names a section, and whether it holds anything but zeros.
fn classify(global: &Global, options: &Options) -> (Kind, bool) {
    let Definition::Variable(variable) = &global.definition else { return (TEXT, true) };
    let chunks = || variable.initializer.iter().flatten();
    let is_absolute = |chunk: &Chunk| matches!(chunk, Chunk::Address { relative_to: None, .. });
    let has_contents = chunks().any(|chunk| !matches!(chunk, Chunk::Zeros(_)));
    let kind = match (global.thread_local.is_some(), variable.is_constant, has_contents) {
        (true, _, true) => THREAD_DATA,
        (true, _, false) => THREAD_ZEROS,
        (false, false, true) => DATA,
        (false, false, false) => ZEROS,
        _ if options.relocation_model == RelocationModel::Pic && chunks().any(is_absolute) => RELOCATED,
        _ => READ_ONLY,
    };
    (kind, has_contents)
}
