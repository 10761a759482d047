//! Messages about source text.

use crate::Span;

/// A span, and what to say about it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Label {
    /// What is marked.
    pub span: Span,
    /// What is written beside the mark; it may be empty.
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Severity {
    Error,
    Warning,
    Remark,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Parts {
    pub severity: Severity,
    pub message: String,
    pub primary: Option<Label>,
    pub labels: Vec<Label>,
    pub notes: Vec<String>,
    pub helps: Vec<String>,
}

/// One message: `Diagnostic::error("...").at(span, "...").help("...")`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub struct Diagnostic(pub(crate) Box<Parts>);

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

    /// Whether it is a warning, and neither an error nor a remark.
    pub fn is_warning(&self) -> bool {
        self.0.severity == Severity::Warning
    }

    /// The primary label, and then the others.
    pub fn all_labels(&self) -> impl Iterator<Item = &Label> {
        self.0.primary.iter().chain(&self.0.labels)
    }

    /// The `note:` lines, and then the `help:` lines, each with that word.
    pub fn footers(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let notes = self.0.notes.iter().map(|text| ("note", text.as_str()));
        notes.chain(self.0.helps.iter().map(|text| ("help", text.as_str())))
    }

    pub(crate) fn label_count(&self) -> usize {
        self.0.labels.len()
    }

    pub(crate) fn marks(&self, span: Span) -> bool {
        self.0.labels.iter().any(|label| label.span == span)
    }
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
