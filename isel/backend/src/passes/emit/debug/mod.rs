//! DWARF for functions and lines: one compile unit, with an entry for each function and each inlined call.
//!
//! In assembly the line table is the assembler's work, since it or the linker may change the size of an instruction.

mod entries;
mod lines;
mod rows;

pub(crate) use rows::keep_rows;

use super::body::{Body, Form, Instructions};
use entries::Entries;
use gimli::write::{Address, Range, RelocationTarget, Sections};
use gimli::{Encoding, Format, SectionId};
use lines::Line;
use patsel_ir::debug::{DebugInfo, SourcePosition};
use patsel_ir::{Error, Result};
use patsel_machine::LocalLabel;
use patsel_object::{DwarfWriter, Fragment, Name, Object, Piece, Section, SectionFlags, SectionKind};

const SECTIONS: [SectionId; 4] =
    [SectionId::DebugAbbrev, SectionId::DebugInfo, SectionId::DebugRanges, SectionId::DebugLine];

pub(crate) struct DebugWriter<'a> {
    info: &'a DebugInfo,
    entries: Entries<'a>,
    /// Of the functions so far.
    ranges: Vec<Range>,
    /// The first labels are the starts of [`SECTIONS`]. gimli knows each as the symbol with its number.
    next_label: u32,
}

impl<'a> DebugWriter<'a> {
    pub fn new(info: &'a DebugInfo, address_size: u8) -> Self {
        let entries = Entries::new(info, Encoding { format: Format::Dwarf32, version: 4, address_size });
        DebugWriter { info, entries, ranges: Vec::new(), next_label: SECTIONS.len() as u32 }
    }

    /// Describes a function, and adds labels and directives to its instructions.
    pub fn function(&mut self, body: &mut Body, subprogram: u32) {
        let (end, rows) = body.rows.split_last().expect("a function with rows has an end");
        let mut labels = Vec::new();
        let mut label = |offset: u32| {
            let number = self.next_label + labels.len() as u32;
            labels.push((LocalLabel::Debug(number), offset));
            Address::Symbol { symbol: number as usize, addend: 0 }
        };
        let start = label(0);
        let mut function = self.entries.function(subprogram, start);
        for row in rows {
            self.entries.enter(&mut function, row.position, || label(row.offset));
        }
        let finish = label(end.offset);
        self.entries.close(function, finish);
        self.ranges.push(Range::StartEnd { begin: start, end: finish });
        self.next_label += labels.len() as u32;

        let own = &self.info.subprograms[subprogram as usize];
        let opening = SourcePosition { line: own.first_line, ..own.declaration };
        let mut lines = vec![Line { offset: 0, position: opening, ends_prologue: false }];
        for row in rows {
            let position = self.info.locations[row.position as usize].position;
            let ends_prologue = lines.len() == 1;
            lines.push(Line { offset: row.offset, position, ends_prologue });
        }
        match &mut body.instructions {
            Instructions::Text(text) => {
                // The first function declares the files.
                let files = if self.ranges.len() == 1 { self.info.files() } else { &[] };
                *text = lines::with_directives(text, files, &lines, &labels);
            }
            Instructions::Encoded { taken, .. } => {
                let (program, files) = self.entries.line_program();
                lines::add_sequence(program, files, start, &lines, end.offset);
                taken.extend(labels);
            }
        }
    }

    pub fn finish(self, form: Form, object: &mut Object) -> Result<()> {
        let mut sections = Sections::new(DwarfWriter::default());
        let written = self.entries.finish(self.ranges).write(&mut sections);
        written
            .map_err(|error| Error::new(0, format!("the debug information cannot be written: {error}")))?;
        let label = |number: usize| Name::Label(LocalLabel::Debug(number as u32));
        let start_of =
            |id| label(SECTIONS.iter().position(|&own| own == id).expect("no other section is used"));
        let name_of = |target| match target {
            RelocationTarget::Symbol(number) => label(number),
            RelocationTarget::Section(id) => start_of(id),
        };
        for id in SECTIONS {
            let pieces = match (id, form) {
                (SectionId::DebugLine, Form::Text) => vec![Piece::Text(Vec::new())],
                _ => std::mem::take(sections.get_mut(id).expect("gimli writes it"))
                    .into_pieces(start_of(id), name_of),
            };
            let flags = SectionFlags { is_unloaded: true, ..SectionFlags::default() };
            let section = object.section(Section {
                name: id.name().into(),
                kind: SectionKind::Bytes,
                flags,
                group: None,
            });
            let (name, trailer) = (Some(start_of(id)), String::new());
            object.push(Fragment { section, align: 1, name, pieces, trailer, position: 0 });
        }
        Ok(())
    }
}
