//! Loads and checks a root as a build does, and proves its rules when asked.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use patsel_patterns::checks;
use patsel_patterns::model::{Program, Rule};
use patsel_prover::Settings;
use patsel_suggest::Suggestion;
use patsel_tablegen::{Diagnostic, Diagnostics, FileId, Records, Sources, Span};
use serde_json::{Value, json};

use crate::protocol::Lines;
use crate::workspace::Workspace;

pub struct Analysis {
    pub sources: Sources,
    pub root: FileId,
    /// `None` where an error stopped it.
    pub records: Option<Records>,
    pub program: Option<Program>,
    pub messages: Diagnostics,
    /// By a rule's name: its proof state in words, once that is known.
    proofs: Mutex<HashMap<String, Arc<OnceLock<String>>>>,
    /// By statement. An editor asks again whenever the cursor moves.
    suggestions: Mutex<HashMap<Span, Vec<Suggestion>>>,
}

impl Analysis {
    pub fn of(workspace: &Workspace, root: &Path) -> Option<Analysis> {
        let mut sources = workspace.sources();
        let root = sources.open(root).ok()?;
        let loaded = patsel_patterns::records(&mut sources, root).map(|records| {
            let program = patsel_patterns::elaborate(&records, &sources);
            (records, program)
        });
        let (records, program, messages) = match loaded {
            Err(errors) => (None, None, errors),
            Ok((records, Err(errors))) => (Some(records), None, errors),
            Ok((records, Ok(program))) => {
                let (Ok(mut messages) | Err(mut messages)) =
                    workspace.survivors.lock().unwrap_or_else(PoisonError::into_inner).run(&program);
                messages.extend(checks::against_library(&program));
                (Some(records), Some(program), messages)
            }
        };
        Some(Analysis {
            sources,
            root,
            records,
            program,
            messages,
            proofs: Mutex::default(),
            suggestions: Mutex::default(),
        })
    }

    /// The file at `path`, if it still has this text.
    pub fn file(&self, path: &Path, text: &str) -> Option<FileId> {
        let sources = &self.sources;
        sources.files().find(|file| sources.path(*file) == path && sources.text(sources.whole(*file)) == text)
    }

    /// The rules that the statement at `bytes` makes, itself or through a `defm`.
    pub fn rules_at(&self, file: FileId, bytes: &std::ops::Range<usize>) -> Vec<&Rule> {
        let statement = self.sources.whole(file).slice(bytes.clone());
        let rules = self.program.iter().flat_map(|program| program.rules.values());
        let spans = |rule: &Rule| {
            Vec::from_iter(rule.origin.steps.iter().map(|(span, _)| *span).chain([rule.origin.span]))
        };
        rules.filter(|rule| spans(rule).into_iter().any(|span| statement.contains(span))).collect()
    }

    /// Starts the proof of a rule, unless it has been started.
    pub fn proof(self: &Arc<Self>, name: &str, settings: &Settings) -> Arc<OnceLock<String>> {
        let mut proofs = self.proofs.lock().expect("nothing panics while it is held");
        let start = || {
            let (state, analysis, name) = (Arc::<OnceLock<String>>::default(), self.clone(), name.to_owned());
            let settings = Settings { built_in: true, ..settings.clone() };
            let result = state.clone();
            spawn(move || {
                let Some(program) = &analysis.program else { return };
                let report = patsel_prover::prove_chosen(program, &settings, |own| own == name, |_, _| {});
                result.get_or_init(|| match report {
                    Ok(report) => report.rules.iter().map(|rule| rule.outcome.to_string()).collect(),
                    Err(no_solver) => format!("not proved: {no_solver}"),
                });
            });
            state
        };
        proofs.entry(name.to_owned()).or_insert_with(start).clone()
    }

    /// Runs one search at a time, and only one for each statement.
    pub fn suggestions(&self, statement: Span, search: impl FnOnce() -> Vec<Suggestion>) -> Vec<Suggestion> {
        let mut known = self.suggestions.lock().unwrap_or_else(PoisonError::into_inner);
        known.entry(statement).or_insert_with(search).clone()
    }

    /// The messages in the protocol's form, by the address of their file. Each of the user's files has an entry.
    pub fn diagnostics(&self, workspace: &Workspace) -> BTreeMap<String, Vec<Value>> {
        let own = self.sources.files().filter(|file| !self.sources.is_built_in(self.sources.whole(*file)));
        let mut all: BTreeMap<String, Vec<Value>> =
            own.map(|file| (workspace.uri(&self.sources, file), Vec::new())).collect();
        for message in self.messages.iter() {
            let mut spans = message.all_labels().map(|label| label.span);
            let span = spans
                .find(|span| !self.sources.is_built_in(*span))
                .unwrap_or(self.sources.start_of(self.root));
            let Some((uri, range)) = self.place(workspace, span) else { continue };
            all.entry(uri).or_default().push(self.diagnostic(workspace, message, span, range));
        }
        all
    }

    pub fn place(&self, workspace: &Workspace, span: Span) -> Option<(String, Value)> {
        let (file, bytes) = self.sources.locate(span)?;
        Some((
            workspace.uri(&self.sources, file),
            Lines::of(self.sources.text(self.sources.whole(file))).range(bytes),
        ))
    }

    fn diagnostic(&self, workspace: &Workspace, message: &Diagnostic, span: Span, range: Value) -> Value {
        let (here, elsewhere): (Vec<_>, Vec<_>) = message.all_labels().partition(|label| label.span == span);
        let labels =
            here.into_iter().map(|label| label.text.clone()).filter(|text| !message.message().contains(text));
        let footers = message.footers().map(|(word, text)| format!("{word}: {text}"));
        let lines: Vec<String> =
            [message.message().to_owned()].into_iter().chain(labels).chain(footers).collect();
        let related = elsewhere.into_iter().filter_map(|label| {
            let (uri, range) = self.place(workspace, label.span)?;
            let text = if label.text.is_empty() { "here" } else { &label.text };
            Some(json!({ "location": { "uri": uri, "range": range }, "message": text }))
        });
        json!({
            "range": range,
            "severity": if message.is_error() { 1 } else if message.is_warning() { 2 } else { 3 },
            "source": "patsel",
            "message": lines.join("\n"),
            "relatedInformation": Vec::from_iter(related),
        })
    }
}

/// Starts a thread with a stack that the limits on rules are sure to fit.
pub fn spawn(work: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new()
        .stack_size(patsel_patterns::STACK_BYTES)
        .spawn(work)
        .expect("a thread can be started");
}
