//! Changes to offer: formatting and proved suggestions. And the way to the generated Rust.

use std::ops::Range;
use std::path::Path;

use patsel_suggest::{Adviser, Suggestion};
use patsel_tablegen::{Rule, Span};
use serde_json::{Value, json};

use super::{Answer, Query};
use crate::analysis::Analysis;
use crate::protocol::{Lines, uri_of};

pub const SHOW_RUST: &str = "patsel.showRust";
/// The protocol's number for a request that comes only of moving the cursor.
const AUTOMATIC: u8 = 2;

/// `None` if the file has a syntax error, which is shown already.
pub fn format(query: &Query) -> Option<Vec<Value>> {
    let old = query.syntax().text();
    let new = patsel_format::format(&query.project.sources, query.project.files[0].id).ok()?;
    Some(Vec::from_iter((new != old).then(|| Lines::of(old).edit(0..old.len(), &new))))
}

/// The `def` or `defm` at the cursor.
fn statement(query: &Query) -> Option<Range<usize>> {
    let token = query.syntax().tokens().get(query.syntax().token_at(query.offset))?;
    let mut around = query.syntax().parent_of(token).ancestors();
    around.find(|node| matches!(node.rule(), Rule::def | Rule::defm)).map(|node| node.bytes())
}

pub fn list(query: &Query) -> Option<Vec<Value>> {
    let ((analysis, file), bytes) = (query.current(0)?, statement(query)?);
    let (program, rules) = (analysis.program.as_ref()?, analysis.rules_at(file, &bytes));
    let statement = analysis.sources.whole(file).slice(bytes);
    let is_here = |span: Span| statement.contains(span);
    let mut errors = analysis.messages.iter().filter(|message| message.is_error());
    let is_faulty = errors.any(|error| error.all_labels().any(|label| is_here(label.span)));

    let mut subjects: Vec<Span> =
        rules.iter().map(|rule| rule.origin.span).filter(|span| is_here(*span)).collect();
    subjects.dedup();
    let settings = &query.workspace.options.prover;
    let adviser = || Adviser::new(&analysis.sources, analysis.root, program, settings);
    let suggestions = match subjects[..] {
        [] if is_faulty => analysis.suggestions(statement, || Vec::from_iter(adviser().hole_fillers())),
        [subject, ..] if is_faulty => analysis.suggestions(statement, || adviser().mends(subject).collect()),
        [subject, ..] if query.params["context"]["triggerKind"] != AUTOMATIC => {
            analysis.suggestions(statement, || adviser().improvements(subject))
        }
        _ => Vec::new(),
    };
    let kind = if is_faulty { "quickfix" } else { "refactor.rewrite" };
    let mut actions: Vec<Value> =
        suggestions.iter().map(|found| action(query, analysis, found, kind)).collect();
    if !rules.is_empty() {
        let (title, place) = (
            "Show the generated Rust",
            json!({ "textDocument": query.params["textDocument"], "range": query.params["range"] }),
        );
        actions.push(json!({ "title": title, "command": { "title": title, "command": SHOW_RUST, "arguments": [place] } }));
    }
    Some(actions)
}

fn action(
    query: &Query,
    analysis: &Analysis,
    Suggestion { title, edit, .. }: &Suggestion,
    kind: &str,
) -> Value {
    let lines = Lines::of(analysis.sources.text(analysis.sources.whole(edit.file)));
    let edits: Vec<Value> = edit.pieces.iter().map(|(bytes, text)| lines.edit(bytes.clone(), text)).collect();
    let uri = query.workspace.uri(&analysis.sources, edit.file);
    json!({ "title": title.replace('\n', " "), "kind": kind, "edit": { "changes": { uri: edits } } })
}

/// Writes the root's Rust to a file, and has the editor show the function of the rule at the cursor.
pub fn show_rust(query: &Query, ask: &dyn Fn(&str, Value)) -> Answer {
    let (analysis, file) = query.current(0).ok_or("the file is still being checked")?;
    let program = analysis.program.as_ref().ok_or("the rules have errors")?;
    let code = (query.workspace.options.generate)(program, &analysis.sources)?;
    let rules = statement(query).map(|bytes| analysis.rules_at(file, &bytes)).unwrap_or_default();
    let start = rules.iter().find_map(|rule| code.find(&format!("`{}`, at ", rule.name))).unwrap_or(0);
    let name = analysis.sources.path(analysis.root).with_extension("rs");
    let path =
        query.workspace.write_out(&Path::new("generated").join(name.file_name().unwrap_or_default()), &code);
    let place =
        json!({ "uri": uri_of(&path), "selection": Lines::of(&code).range(start..start), "takeFocus": true });
    ask("window/showDocument", place.clone());
    Ok(place)
}
