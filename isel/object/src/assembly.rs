//! The end that writes text for an ELF assembler.

use crate::sink::{Address, Binding, Definition, Fragment, Name, Object, Piece, SectionFlags, SectionId};
use crate::sink::{SectionKind, Symbol, Visibility, WordKind};
use std::fmt::{self, Display};
use std::io::Write;

const BYTES_PER_LINE: usize = 64;
/// Text below this length is cheaper to copy than to write on its own.
const SHORT_TEXT: usize = 512;

/// Appends a formatted line.
macro_rules! line {
    ($out:expr, $($format:tt)*) => { writeln!($out, $($format)*).expect("a vector takes any text") };
}

/// The text of a file, in pieces to be written one after another. `type_prefix` stands before `function` in `.type`.
pub fn assembly(mut object: Object, type_prefix: char) -> Vec<Vec<u8>> {
    let fragments = std::mem::take(&mut object.fragments);
    let mut writer = Writer { object: &object, type_prefix, done: Vec::new(), out: Vec::new() };
    if let Some(name) = &object.file_name {
        writer.string(".file", name.as_bytes());
    }
    if object.has_debug_frame {
        line!(writer.out, "\t.cfi_sections\t.debug_frame");
    }
    fragments.into_iter().for_each(|fragment| writer.fragment(fragment));
    object.symbols.iter().for_each(|symbol| writer.symbol_without_fragment(symbol));
    line!(writer.out, "\t.section\t.note.GNU-stack,\"\",{type_prefix}progbits");
    writer.done.push(writer.out);
    writer.done
}

struct Writer<'a> {
    object: &'a Object,
    type_prefix: char,
    done: Vec<Vec<u8>>,
    out: Vec<u8>,
}

impl Writer<'_> {
    fn fragment(&mut self, fragment: Fragment) {
        let object = self.object;
        let symbol = if let Some(Name::Symbol(id)) = fragment.name { Some(&object[id]) } else { None };
        let (is_code, size) = (fragment.is_code(), fragment.size());
        if symbol.is_some() {
            self.out.push(b'\n');
        }
        self.enter(fragment.section);
        symbol.into_iter().for_each(|symbol| self.binding(symbol));
        if let Some(set) = object.instruction_set_of(&fragment) {
            self.out.extend_from_slice(set.directives.as_bytes());
        }
        if fragment.align > 1 {
            line!(self.out, "\t.p2align\t{}", fragment.align.ilog2());
        }
        if let Some(symbol) = symbol {
            let kind = if is_code { "function" } else { "object" };
            line!(self.out, "\t.type\t{},{}{kind}", Quoted(&symbol.name), self.type_prefix);
        }
        if let Some(name) = fragment.name {
            line!(self.out, "{}:", Spelled(object, name.into()));
        }
        if fragment.needs_filler() {
            line!(self.out, "\t.zero\t1");
        }
        fragment.pieces.into_iter().for_each(|piece| self.piece(piece));
        match symbol.map(|symbol| Quoted(&symbol.name)) {
            Some(name) if is_code => line!(self.out, "\t.size\t{name}, .-{name}"),
            Some(name) => line!(self.out, "\t.size\t{name}, {size}"),
            None => {}
        }
        self.out.extend_from_slice(fragment.trailer.as_bytes());
    }

    fn piece(&mut self, piece: Piece) {
        match piece {
            Piece::Zeros(count) => line!(self.out, "\t.zero\t{count}"),
            Piece::Bytes(bytes) => {
                bytes.chunks(BYTES_PER_LINE).for_each(|bytes| self.string(".ascii", bytes))
            }
            Piece::Address { address, origin, size } => {
                let directive = ["byte", "2byte", "4byte", "8byte"][size.ilog2() as usize];
                let address = Spelled(self.object, address);
                match origin.map(|origin| Spelled(self.object, origin.into())) {
                    Some(origin) => line!(self.out, "\t.{directive}\t{address}-{origin}"),
                    None => line!(self.out, "\t.{directive}\t{address}"),
                }
            }
            Piece::Word(address, kind) => {
                let operator = if kind == WordKind::Target2 { "target2" } else { "prel31" };
                line!(self.out, "\t.long\t{}({operator})", Spelled(self.object, address))
            }
            Piece::Text(text) if text.len() < SHORT_TEXT => self.out.extend_from_slice(&text),
            Piece::Text(text) => self.done.extend([std::mem::take(&mut self.out), text]),
            Piece::Code(_) => unreachable!("instructions are printed, not encoded, for assembly"),
        }
    }

    fn symbol_without_fragment(&mut self, symbol: &Symbol) {
        if symbol.definition != Definition::Fragment {
            self.binding(symbol);
        }
        let name = Quoted(&symbol.name);
        match symbol.definition {
            Definition::Common { size, align } => line!(self.out, "\t.comm\t{name},{size},{align}"),
            Definition::Alias(address) => {
                line!(self.out, "\t.set\t{name}, {}", Spelled(self.object, address))
            }
            Definition::Elsewhere | Definition::Fragment => {}
        }
    }

    fn binding(&mut self, symbol: &Symbol) {
        let name = Quoted(&symbol.name);
        match symbol.binding {
            Binding::Weak => line!(self.out, "\t.weak\t{name}"),
            Binding::Global if symbol.definition != Definition::Elsewhere => {
                line!(self.out, "\t.globl\t{name}")
            }
            Binding::Global | Binding::Local => {}
        }
        match symbol.visibility {
            Visibility::Default => {}
            Visibility::Hidden => line!(self.out, "\t.hidden\t{name}"),
            Visibility::Protected => line!(self.out, "\t.protected\t{name}"),
        }
    }

    fn enter(&mut self, id: SectionId) {
        let section = &self.object.sections[id.index()];
        let SectionFlags { runs, changes, is_per_thread, is_retained, merges_words, is_unloaded } =
            section.flags;
        if section.name == ".text" && !is_retained && section.group.is_none() {
            return line!(self.out, "\t.text");
        }
        let is_member = section.group.is_some();
        let flags = [
            (!is_unloaded, 'a'),
            (changes, 'w'),
            (runs, 'x'),
            (merges_words, 'M'),
            (is_member, 'G'),
            (is_per_thread, 'T'),
            (is_retained, 'R'),
        ];
        let flags: String = flags.into_iter().filter_map(|(is_set, flag)| is_set.then_some(flag)).collect();
        let kind = match section.kind {
            SectionKind::Zeros => "nobits",
            SectionKind::Bytes => "progbits",
            SectionKind::Note => "note",
            SectionKind::UnwindIndex(_) => unreachable!("the assembler makes the index"),
            SectionKind::PreinitArray => "preinit_array",
            SectionKind::InitArray => "init_array",
            SectionKind::FiniArray => "fini_array",
        };
        let entry = if merges_words { ",8" } else { "" };
        let group =
            section.group.as_ref().map(|group| format!(",{},comdat", Quoted(group))).unwrap_or_default();
        let unique = if is_retained { format!(",unique,{}", id.index()) } else { String::new() };
        let (name, prefix) = (Quoted(&section.name), self.type_prefix);
        line!(self.out, "\t.section\t{name},\"{flags}\",{prefix}{kind}{entry}{group}{unique}");
    }

    /// A directive that takes a string.
    fn string(&mut self, directive: &str, bytes: &[u8]) {
        for text in ["\t", directive, "\t"] {
            self.out.extend_from_slice(text.as_bytes());
        }
        write_string(bytes, &mut self.out);
        self.out.push(b'\n');
    }
}

/// Appends any bytes as a string in quotes.
pub fn write_string(bytes: &[u8], out: &mut Vec<u8>) {
    out.push(b'"');
    for &byte in bytes {
        match byte {
            b'"' | b'\\' => out.extend_from_slice(&[b'\\', byte]),
            b' '..=b'~' => out.push(byte),
            _ => {
                out.extend_from_slice(&[b'\\', b'0' + (byte >> 6), b'0' + (byte >> 3 & 7), b'0' + (byte & 7)])
            }
        }
    }
    out.push(b'"');
}

/// Whether every assembler takes `name` without quotes.
pub fn is_bare(name: &str) -> bool {
    let is_plain = |letter: u8| letter.is_ascii_alphanumeric() | matches!(letter, b'_' | b'.' | b'$');
    let first = name.strip_prefix('.').unwrap_or(name).bytes().next();
    // Nearly every name is plain throughout, so it is quicker not to stop early.
    first.is_some_and(|first| first != b'$' && !first.is_ascii_digit())
        && name.bytes().fold(true, |all, letter| all & is_plain(letter))
}

/// Appends `name`, in quotes if it needs them.
pub fn write_name(name: &str, out: &mut Vec<u8>) {
    match is_bare(name) {
        true => out.extend_from_slice(name.as_bytes()),
        false => out.extend(Quoted(name).to_string().bytes()),
    }
}

struct Quoted<'a>(&'a str);

impl Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if is_bare(self.0) {
            return f.write_str(self.0);
        }
        write!(f, "\"{}\"", self.0.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
    }
}

struct Spelled<'a>(&'a Object, Address);

impl Display for Spelled<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Spelled(object, Address { base, offset }) = *self;
        match base {
            Name::Symbol(id) => Quoted(&object[id].name).fmt(f)?,
            Name::Label(label) => {
                let mut text = Vec::new();
                label.write(&mut text);
                f.write_str(&String::from_utf8_lossy(&text))?;
            }
        }
        if offset == 0 { Ok(()) } else { write!(f, "{offset:+}") }
    }
}
