//! The line table, as directives or as a program.

use gimli::write::{Address, FileId, LineProgram};
use patsel_ir::debug::SourcePosition;
use patsel_machine::LocalLabel;
use patsel_object::write_string;
use std::io::Write;

/// A row of the table.
pub(super) struct Line {
    /// In the function's text or bytes.
    pub offset: u32,
    pub position: SourcePosition,
    pub ends_prologue: bool,
}

/// The greatest column that assemblers take.
const LAST_COLUMN: u32 = u16::MAX as u32;

/// The text of a function, with a `.file` for each of `files`, a `.loc` for each line, and the labels.
pub(super) fn with_directives(
    text: &[u8],
    files: &[String],
    lines: &[Line],
    labels: &[(LocalLabel, u32)],
) -> Vec<u8> {
    let mut out = Vec::with_capacity(text.len() + 24 * (lines.len() + labels.len()));
    let format =
        |out: &mut Vec<u8>, text: std::fmt::Arguments| out.write_fmt(text).expect("a vector takes any text");
    for (number, path) in (1..).zip(files) {
        format(&mut out, format_args!("\t.file\t{number} "));
        write_string(path.as_bytes(), &mut out);
        out.push(b'\n');
    }
    let mut done = 0;
    let mut copy_up_to = |end: u32, out: &mut Vec<u8>| {
        out.extend_from_slice(&text[std::mem::replace(&mut done, end as usize)..end as usize]);
    };
    let mut labels = labels.iter().peekable();
    for line in lines.iter().map(Some).chain([None]) {
        let offset = line.map_or(text.len() as u32, |line| line.offset);
        while let Some(&(label, at)) = labels.next_if(|&&(_, at)| at <= offset) {
            copy_up_to(at, &mut out);
            label.write(&mut out);
            out.extend_from_slice(b":\n");
        }
        copy_up_to(offset, &mut out);
        if let Some(&Line { position: SourcePosition { file, line, column }, ends_prologue, .. }) = line {
            let (column, mark) = (column.min(LAST_COLUMN), if ends_prologue { " prologue_end" } else { "" });
            format(&mut out, format_args!("\t.loc\t{} {line} {column}{mark}\n", file + 1));
        }
    }
    out
}

/// Adds the lines of the function of `size` bytes at `start`.
pub(super) fn add_sequence(
    program: &mut LineProgram,
    files: &[FileId],
    start: Address,
    lines: &[Line],
    size: u32,
) {
    program.begin_sequence(Some(start));
    for &Line { offset, position, ends_prologue } in lines {
        let row = program.row();
        (row.address_offset, row.prologue_end) = (offset.into(), ends_prologue);
        (row.file, row.line, row.column) =
            (files[position.file as usize], position.line.into(), position.column.into());
        program.generate_row();
    }
    program.end_sequence(size.into());
}
