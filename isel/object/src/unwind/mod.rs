//! Unwind tables: directives around a function's text, or sections beside its bytes.

mod ehabi;
mod frames;
mod handlers;

pub use ehabi::FrameShape;
pub use handlers::CallSites;

use crate::assembly::write_name;
use crate::sink::{Binding, Definition, Error, Fragment, Name, Object, Piece, SymbolId, Visibility};
use crate::sink::{Section, SectionFlags, SectionId, SectionKind};
use frames::Description;
use patsel_code::{FrameRule, LocalLabel, UnwindFormat};
use rustc_hash::FxHashMap;

/// How tables refer to code and to each other: by a signed distance of 32 bits. That serves static code too.
const RELATIVE: u8 = 0x1b;
/// How they refer to what another image may define: by the distance to a word that holds its address.
const INDIRECT: u8 = 0x9b;

/// What all functions of a target have in common. Registers go by their DWARF numbers.
#[derive(Clone, Copy, Debug)]
pub struct FrameTarget {
    pub format: UnwindFormat,
    pub stack_pointer: u16,
    pub return_address: u16,
    /// The bytes of the return address, if a call pushes it.
    pub pushed: i32,
}

/// What the tables say of one function.
pub struct FrameEntry {
    /// The number in its labels.
    pub function: u32,
    pub target: FrameTarget,
    /// Whether the program itself may unwind through it, and not only a debugger.
    pub unwinds: bool,
    /// Its rules by their offsets, if it has call frame information. Text holds its own, and lists none here.
    pub rules: Option<Vec<(u32, FrameRule)>>,
    /// For EHABI, if it unwinds.
    pub shape: Option<FrameShape>,
    pub call_sites: Option<CallSites>,
}

/// The unwind tables of a file, while its functions are added.
#[derive(Default)]
pub struct UnwindTables {
    target: Option<FrameTarget>,
    /// Whether some function has call frame information, and whether the program needs that of any.
    has_rules: bool,
    needs_rules: bool,
    descriptions: Vec<Description>,
    /// EHABI's index for each section of code.
    indexes: FxHashMap<SectionId, SectionId>,
    /// The words that hold the addresses of personalities and types, each with its symbol.
    pointers: Vec<(SymbolId, SymbolId)>,
}

impl UnwindTables {
    /// Describes `function`, and gives the fragments that are to follow it. `globals` has the symbols of the types.
    pub fn add(
        &mut self,
        object: &mut Object,
        function: &mut Fragment,
        mut entry: FrameEntry,
        personality: Option<SymbolId>,
        globals: &[SymbolId],
    ) -> Vec<Fragment> {
        let (is_ehabi, label) =
            (entry.target.format == UnwindFormat::Ehabi, LocalLabel::Entry(entry.function));
        let (has_rules, is_text) =
            (entry.rules.is_some(), matches!(function.pieces[..], [Piece::Text(_), ..]));
        if !has_rules && !is_ehabi {
            return Vec::new();
        }
        self.target = Some(entry.target);
        self.has_rules |= has_rules;
        self.needs_rules |= entry.unwinds && !is_ehabi;

        let own = Name::Label(LocalLabel::Handlers(entry.function));
        let handlers = entry.call_sites.take().zip(personality).map(|(sites, personality)| {
            let mut reach = |id: SymbolId| if is_ehabi { id } else { self.pointer_to(object, id) };
            (reach(personality), sites.table(&entry, is_text, |global| reach(globals[global as usize])))
        });
        let (dwarf, ehabi) = if is_ehabi { (None, handlers) } else { (handlers, None) };
        let personality = dwarf.as_ref().map(|&(personality, _)| personality);
        let mut tables = Vec::from_iter(dwarf.map(|(_, pieces)| {
            table(beside(object, function.section, ".gcc_except_table"), Some(own), pieces, function.position)
        }));

        if let Some(Piece::Code(code)) = function.pieces.first_mut() {
            code.labels.push((label, 0));
            if is_ehabi {
                tables.extend(ehabi::encode(object, &mut self.indexes, function, &entry, ehabi));
            }
            let (number, size) = (entry.function, function.size() as u32);
            self.descriptions.extend(entry.rules.map(|rules| Description {
                function: number,
                size,
                personality,
                rules,
            }));
            return tables;
        }
        let mut before = Vec::with_capacity(32);
        if personality.is_some() || ehabi.is_some() {
            label.write(&mut before);
            before.extend_from_slice(b":\n");
        }
        if is_ehabi {
            ehabi::open(object, entry.shape.as_ref(), &mut before);
        }
        if has_rules {
            before.extend_from_slice(b"\t.cfi_startproc\n");
            function.pieces.push(Piece::Text(b"\t.cfi_endproc\n".into()));
        }
        if let Some(personality) = personality {
            before.extend(format!("\t.cfi_personality\t{INDIRECT}, ").bytes());
            write_name(&object[personality].name, &mut before);
            before.extend(format!("\n\t.cfi_lsda\t{RELATIVE}, ").bytes());
            LocalLabel::Handlers(entry.function).write(&mut before);
            before.push(b'\n');
        }
        function.pieces.insert(0, Piece::Text(before));
        if is_ehabi {
            ehabi::close(object, ehabi, &mut function.pieces);
        }
        tables
    }

    /// Adds what the functions share. A table `in_memory` has an end, which otherwise the linker gives it.
    pub fn finish(self, object: &mut Object, in_memory: bool) -> Result<(), Error> {
        for &(pointer, id) in &self.pointers {
            let (name, size) = (object[pointer].name.clone(), object.pointer_size);
            let group = (object[pointer].binding == Binding::Weak).then_some(name);
            let name = group.as_ref().map_or(".data.rel.ro".into(), |name| format!(".data.{name}"));
            let flags = SectionFlags { changes: true, ..SectionFlags::default() };
            let section = object.section(Section { name, kind: SectionKind::Bytes, flags, group });
            let pieces = vec![Piece::Address { address: Name::Symbol(id).into(), origin: None, size }];
            let word = table(section, Some(Name::Symbol(pointer)), pieces, object[id].position);
            object.push(Fragment { align: size.into(), ..word });
        }
        object.has_debug_frame = self.has_rules && !self.needs_rules;
        let Some(target) = self.target.filter(|_| !self.descriptions.is_empty()) else { return Ok(()) };
        let size = object.pointer_size;
        let mut pieces =
            frames::encode(self.descriptions, target, size, object.has_debug_frame).map_err(|error| {
                Error { position: 0, message: format!("cannot write the unwind tables: {error}") }
            })?;
        pieces.extend(in_memory.then_some(Piece::Zeros(4)));
        let name = if object.has_debug_frame { ".debug_frame" } else { ".eh_frame" }.into();
        let flags = SectionFlags { is_unloaded: object.has_debug_frame, ..SectionFlags::default() };
        let section = object.section(Section { name, kind: SectionKind::Bytes, flags, group: None });
        object.push(Fragment {
            align: size.into(),
            ..table(section, Some(Name::Label(LocalLabel::FrameTable)), pieces, 0)
        });
        Ok(())
    }

    /// A word that holds the address of `id`. Other compilers give it the same name, so the linker keeps only one.
    fn pointer_to(&mut self, object: &mut Object, id: SymbolId) -> SymbolId {
        let is_local = object[id].binding == Binding::Local;
        let name = if is_local {
            format!(".L$pointer{}", id.index())
        } else {
            format!("DW.ref.{}", object[id].name)
        };
        let is_new = !object.symbol_ids.contains_key(&name);
        let pointer = object.symbol(&name);
        if is_new {
            let symbol = &mut object[pointer];
            (symbol.binding, symbol.visibility) = if is_local {
                (Binding::Local, Visibility::Default)
            } else {
                (Binding::Weak, Visibility::Hidden)
            };
            symbol.definition = Definition::Fragment;
            self.pointers.push((pointer, id));
        }
        pointer
    }
}

/// The section of this family that is kept or dropped with the section `code`.
fn beside(object: &mut Object, code: SectionId, family: &str) -> SectionId {
    let section = companion(object, code, family);
    object.section(section)
}

fn companion(object: &Object, code: SectionId, family: &str) -> Section {
    let Section { name, group, .. } = &object.sections[code.index()];
    let name =
        if name == ".text" { family.into() } else { format!("{family}.{}", name.trim_start_matches('.')) };
    Section { name, kind: SectionKind::Bytes, flags: SectionFlags::default(), group: group.clone() }
}

fn table(section: SectionId, name: Option<Name>, pieces: Vec<Piece>, position: u32) -> Fragment {
    Fragment { section, align: 4, name, pieces, trailer: String::new(), position }
}

fn write_unsigned(value: u64, out: &mut Vec<u8>) {
    out.extend_from_slice(gimli::leb128::write::Leb128::unsigned(value).bytes());
}
