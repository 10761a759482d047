//! Messages about source text, rendered as rustc renders its own.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use crate::source::File;
use crate::{Sources, Span};

/// A span of more lines is marked on its first line only.
const MAX_MARKED_LINES: usize = 6;
/// Labels this close share a snippet.
const MAX_LINES_APART: usize = 40;
/// Longer lines are cut to about this many bytes around the mark.
const MAX_LINE_BYTES: usize = 240;
const MAX_MESSAGE_BYTES: usize = 4000;

/// A span, and what to say about it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Label {
    /// What is marked.
    pub span: Span,
    /// What is written beside the mark; it may be empty.
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Severity {
    Error,
    Warning,
    Remark,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Parts {
    severity: Severity,
    message: String,
    primary: Option<Label>,
    labels: Vec<Label>,
    notes: Vec<String>,
    helps: Vec<String>,
}

/// One message: `Diagnostic::error("...").at(span, "...").help("...")`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub struct Diagnostic(Box<Parts>);

impl Diagnostic {
    /// Something that makes the run fail.
    pub fn error(message: impl Into<String>) -> Self {
        Self::new(Severity::Error, message.into())
    }

    /// Something suspect.
    pub fn warning(message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, message.into())
    }

    /// Something that the user asked to see.
    pub fn remark(message: impl Into<String>) -> Self {
        Self::new(Severity::Remark, message.into())
    }

    fn new(severity: Severity, message: String) -> Self {
        Self(Box::new(Parts {
            severity,
            message,
            primary: None,
            labels: vec![],
            notes: vec![],
            helps: vec![],
        }))
    }

    /// Sets the primary label, which gives the message its position. The text may be empty.
    pub fn at(mut self, span: Span, text: impl Into<String>) -> Self {
        self.0.primary = Some(Label { span, text: text.into() });
        self
    }

    /// Adds a further label, in any file.
    pub fn label(mut self, span: Span, text: impl Into<String>) -> Self {
        self.0.labels.push(Label { span, text: text.into() });
        self
    }

    /// Adds further labels, such as a [`Record::chain`](crate::Record::chain).
    pub fn labels(mut self, labels: impl IntoIterator<Item = Label>) -> Self {
        for label in labels {
            if !self.0.labels.contains(&label) {
                self.0.labels.push(label);
            }
        }
        self
    }

    /// Adds a `note:` line.
    pub fn note(mut self, text: impl Into<String>) -> Self {
        self.0.notes.push(text.into());
        self
    }

    /// Adds a `help:` line.
    pub fn help(mut self, text: impl Into<String>) -> Self {
        self.0.helps.push(text.into());
        self
    }

    /// Adds "did you mean ...?" if a candidate is near the misspelt name.
    pub fn suggest<'a>(self, name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        match nearest_name(name, candidates) {
            Some(near) => self.help(format!("did you mean `{near}`?")),
            None => self,
        }
    }

    /// The first line, without `error:`.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The span of the primary label.
    pub fn span(&self) -> Option<Span> {
        self.0.primary.as_ref().map(|label| label.span)
    }

    /// Whether it makes the run fail.
    pub fn is_error(&self) -> bool {
        self.0.severity == Severity::Error
    }

    pub(crate) fn label_count(&self) -> usize {
        self.0.labels.len()
    }

    pub(crate) fn marks(&self, span: Span) -> bool {
        self.0.labels.iter().any(|label| label.span == span)
    }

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

/// The messages of a run, in the order in which they were found.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Diagnostics(Vec<Diagnostic>);

impl Diagnostics {
    /// No messages.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a message, unless one with the same words and position is there: a loop makes a mistake many times.
    pub fn push(&mut self, new: Diagnostic) {
        if !self.0.iter().any(|old| old.span() == new.span() && old.message() == new.message()) {
            self.0.push(new);
        }
    }

    /// The number of messages.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there is no message.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether any message is an error.
    pub fn has_errors(&self) -> bool {
        self.0.iter().any(Diagnostic::is_error)
    }

    /// The messages.
    pub fn iter(&self) -> std::slice::Iter<'_, Diagnostic> {
        self.0.iter()
    }

    /// `value`, unless there is an error.
    pub fn into_result<T>(self, value: T) -> Result<T, Diagnostics> {
        if self.has_errors() { Err(self) } else { Ok(value) }
    }

    /// All the messages, with a blank line between them and no final newline.
    pub fn render(&self, sources: &Sources, colour: bool) -> String {
        self.iter().map(|each| each.render(sources, colour)).collect::<Vec<_>>().join("\n\n")
    }
}

impl From<Diagnostic> for Diagnostics {
    fn from(only: Diagnostic) -> Self {
        Diagnostics(vec![only])
    }
}

impl Extend<Diagnostic> for Diagnostics {
    fn extend<I: IntoIterator<Item = Diagnostic>>(&mut self, more: I) {
        more.into_iter().for_each(|each| self.push(each));
    }
}

impl FromIterator<Diagnostic> for Diagnostics {
    fn from_iter<I: IntoIterator<Item = Diagnostic>>(all: I) -> Self {
        let mut diagnostics = Diagnostics::new();
        diagnostics.extend(all);
        diagnostics
    }
}

impl IntoIterator for Diagnostics {
    type Item = Diagnostic;
    type IntoIter = std::vec::IntoIter<Diagnostic>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

/// The candidate that a misspelt name most likely means, if any is close.
///
/// Case is ignored, and swapping two neighbours is one edit. The order of the candidates does not matter.
pub fn nearest_name<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const MAX_NAME_BYTES: usize = 100;
    if name.len() > MAX_NAME_BYTES {
        return None;
    }
    let allowed = ((name.len() + 1) / 3).min(4);
    let lower_case = name.to_lowercase();
    let foreign_letters =
        |candidate: &str| candidate.chars().filter(|&letter| !name.contains(letter)).count();
    candidates
        .into_iter()
        .filter(|&candidate| candidate != name && candidate.len().abs_diff(name.len()) <= allowed)
        .map(|candidate| (strsim::osa_distance(&lower_case, &candidate.to_lowercase()), candidate))
        .filter(|&(edits, _)| edits <= allowed)
        .min_by_key(|&(edits, near)| (edits, near.len().abs_diff(name.len()), foreign_letters(near), near))
        .map(|(_, candidate)| candidate)
}
