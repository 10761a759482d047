//! Shows messages with their source lines, as rustc shows its own.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use crate::diagnostic::Severity;
use crate::source::File;
use crate::{Diagnostic, Diagnostics, Label, Sources};

/// A span of more lines is marked on its first line only.
const MAX_MARKED_LINES: usize = 6;
/// Labels this close share a snippet.
const MAX_LINES_APART: usize = 40;
/// Longer lines are cut to about this many bytes around the mark.
const MAX_LINE_BYTES: usize = 240;
const MAX_MESSAGE_BYTES: usize = 4000;

impl Diagnostics {
    /// All the messages, with a blank line between them and no final newline.
    pub fn render(&self, sources: &Sources, colour: bool) -> String {
        self.iter().map(|each| each.render(sources, colour)).collect::<Vec<_>>().join("\n\n")
    }
}

impl Diagnostic {
    /// The whole message with its source lines, without a final newline.
    pub fn render(&self, sources: &Sources, colour: bool) -> String {
        let parts = &self.0;
        let level = match parts.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Remark => Level::NOTE,
        };
        let mut group = Group::with_title(level.primary_title(abridged(&parts.message)));
        for excerpt in self.excerpts(sources) {
            group = excerpt.add_to(group, sources);
        }
        let notes = parts.notes.iter().map(|text| Level::NOTE.message(abridged(text)));
        let helps = parts.helps.iter().map(|text| Level::HELP.message(abridged(text)));
        let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
        renderer.render(&[group.elements(notes.chain(helps))])
    }

    /// Sorts the labels into runs of nearby lines, the primary label's run first.
    fn excerpts<'a>(&'a self, sources: &'a Sources) -> Vec<Excerpt<'a>> {
        let primary = self.0.primary.iter().map(|label| (label, AnnotationKind::Primary));
        let others = self.0.labels.iter().map(|label| (label, AnnotationKind::Context));
        let mut excerpts: Vec<Excerpt> = Vec::new();
        for (label, kind) in primary.chain(others) {
            let Some(file) = sources.file_at(label.span) else { continue };
            let new = Excerpt::new(file, label, kind);
            match excerpts.iter_mut().find(|old| old.is_near(&new)) {
                Some(old) => old.absorb(new),
                None => excerpts.push(new),
            }
        }
        excerpts
    }
}

/// Whole lines of a file, or a piece of one very long line, with the marks on them.
struct Excerpt<'a> {
    file: &'a File,
    first_line: usize,
    bytes: Range<usize>,
    is_cut: bool,
    marks: Vec<(Range<usize>, &'a Label, AnnotationKind)>,
}

impl<'a> Excerpt<'a> {
    fn new(file: &'a File, label: &'a Label, kind: AnnotationKind) -> Self {
        let mut marked = file.range(label.span);
        let (first_line, mut bytes) = file.line_at(marked.start);
        let (last_line, last_bytes) = file.line_at(marked.end);
        let is_cut = bytes.len() > MAX_LINE_BYTES;
        if is_cut {
            let start = marked.start.saturating_sub(MAX_LINE_BYTES / 6).max(bytes.start);
            let end = (start + MAX_LINE_BYTES / 2).min(bytes.end);
            bytes = file.text.floor_char_boundary(start)..file.text.floor_char_boundary(end);
        } else if last_line - first_line < MAX_MARKED_LINES
            && last_bytes.end - bytes.start < MAX_MARKED_LINES * MAX_LINE_BYTES
        {
            bytes.end = last_bytes.end;
        }
        marked = marked.start.min(bytes.end)..marked.end.min(bytes.end);
        Excerpt { file, first_line, bytes, is_cut, marks: vec![(marked, label, kind)] }
    }

    fn is_near(&self, other: &Self) -> bool {
        std::ptr::eq(self.file, other.file)
            && !(self.is_cut || other.is_cut)
            && self.first_line.abs_diff(other.first_line) <= MAX_LINES_APART
    }

    fn absorb(&mut self, other: Self) {
        self.first_line = self.first_line.min(other.first_line);
        self.bytes = self.bytes.start.min(other.bytes.start)..self.bytes.end.max(other.bytes.end);
        self.marks.extend(other.marks);
    }

    fn add_to(self, group: Group<'a>, sources: &Sources) -> Group<'a> {
        let Excerpt { file, first_line, bytes, is_cut, marks } = self;
        let position = sources.position(marks[0].1.span);
        let annotations = marks.into_iter().map(|(marked, label, kind)| {
            let text = (!label.text.is_empty()).then(|| abridged(&label.text));
            kind.span(marked.start - bytes.start..marked.end - bytes.start).label(text)
        });
        let text = &file.text[bytes.clone()];
        let snippet = Snippet::source(text).line_start(first_line).annotations(annotations);
        if is_cut {
            // The renderer would count the column from the cut.
            let origin = Origin::path(position.file).line(position.line).char_column(position.column);
            group.element(origin).element(snippet)
        } else {
            group.element(snippet.path(position.file))
        }
    }
}

fn abridged(text: &str) -> String {
    if text.len() <= MAX_MESSAGE_BYTES {
        return text.to_owned();
    }
    format!("{}...", &text[..text.floor_char_boundary(MAX_MESSAGE_BYTES)])
}
