//! Definitions, references, renaming and symbols.

use patsel_tablegen::{Rule, SyntaxNode};
use serde_json::{Map, Value, json};

use super::{Analyses, Answer, Query};
use crate::names::{Meaning, declared_name, is_word_letter, spelt};
use crate::protocol::Lines;
use crate::workspace::Workspace;

pub fn definition(query: &Query) -> Option<Vec<Value>> {
    let project = &query.project;
    if let Some((_, file)) = project.files[0].includes.iter().find(|(bytes, _)| bytes.contains(&query.offset))
    {
        return Some(vec![
            json!({ "uri": query.workspace.uri(&project.sources, *file), "range": Lines::of("").range(0..0) }),
        ]);
    }
    let mention = query.mention()?;
    let declarations = mention.declarations(project);
    if !declarations.is_empty() {
        return Some(query.locations(&declarations));
    }
    // A loop or a `defm` made the name, so only the records know where.
    let (uri, range) =
        query.analyses?.1.place(query.workspace, query.records()?.get(mention.name())?.span())?;
    Some(vec![json!({ "uri": uri, "range": range })])
}

pub fn references(query: &Query) -> Option<Vec<Value>> {
    let mut mentions = query.mention()?.all_alike(&query.project);
    if query.params["context"]["includeDeclaration"] == false {
        mentions.retain(|mention| mention.declared().is_none());
    }
    Some(query.locations(&mentions))
}

pub fn rename(query: &Query) -> Answer {
    let (project, mention) = (&query.project, query.mention().ok_or("there is no name here")?);
    let (old, new) =
        (mention.name(), query.params["newName"].as_str().unwrap_or_default().trim_start_matches('$'));
    let (meaning, mentions) = (mention.meaning(project), mention.all_alike(project));
    if !new.chars().all(is_word_letter) || !new.starts_with(|first: char| !first.is_ascii_digit()) {
        return Err(format!("`{new}` is not a name"));
    } else if mention.declarations(project).is_empty() {
        return Err(format!("`{old}` is not written out where it is declared"));
    } else if mentions.iter().any(|mention| project.is_built_in(&project.files[mention.file])) {
        return Err(format!("`{old}` is built in"));
    } else if spelt(project, new).any(|other| meaning != Meaning::Other && other.meaning(project) == meaning)
    {
        return Err(format!("`{new}` is taken"));
    }

    let (mut changes, mut renamed) = (Map::new(), project.sources.clone());
    for mentions in mentions.chunk_by(|first, second| first.file == second.file) {
        let mut text = mentions[0].syntax.text().to_owned();
        let lines = Lines::of(mentions[0].syntax.text());
        changes.insert(
            query.uri(mentions[0].file),
            mentions.iter().map(|at| lines.edit(at.bytes.clone(), new)).collect(),
        );
        mentions.iter().rev().for_each(|at| text.replace_range(at.bytes.clone(), new));
        renamed.replace_text(project.files[mentions[0].file].id, &text);
    }
    // A name may also be used where the syntax does not show it: in a string, or by code that a class holds.
    match patsel_patterns::load(&mut renamed, project.root) {
        Err(errors) if patsel_patterns::load(&mut project.sources.clone(), project.root).is_ok() => {
            let reasons = errors.iter().take(1).map(|error| {
                format!("{}: {}", renamed.position(error.span().unwrap_or_default()), error.message())
            });
            Err(format!("that would break {}", String::from_iter(reasons)))
        }
        _ => Ok(json!({ "changes": changes })),
    }
}

/// The statements of one of the project's files that declare a name with `part` in it.
pub fn symbols(query: &Query, file: usize, part: &str) -> Vec<Value> {
    let syntax = &query.project.files[file].syntax;
    let (lines, uri) = (Lines::of(syntax.text()), std::cell::LazyCell::new(|| query.uri(file)));
    let symbol = |node: SyntaxNode| {
        // The protocol's numbers for a class, a variable and an object.
        let (kind, name) = match node.rule() {
            Rule::class | Rule::multiclass | Rule::deftype => (5, declared_name(node)?),
            Rule::defvar | Rule::defset => (13, declared_name(node)?),
            Rule::def | Rule::defm => (19, node.child(Rule::record_name)?),
            _ => return None,
        };
        name.text().to_lowercase().contains(part).then(|| {
            json!({ "name": name.text(), "kind": kind, "location": { "uri": *uri, "range": lines.range(node.bytes()) } })
        })
    };
    syntax.nodes().filter_map(symbol).collect()
}

/// Those of all files that the open ones are read with.
pub fn workspace_symbols(params: &Value, workspace: &Workspace, analyses: &Analyses) -> Vec<Value> {
    let part = params["query"].as_str().unwrap_or_default().to_lowercase();
    let (mut found, mut seen) = (Vec::new(), std::collections::HashSet::new());
    for document in workspace.open.values() {
        let params = json!({ "textDocument": { "uri": document.uri } });
        let Some(query) = Query::new(&params, workspace, analyses) else { continue };
        for (place, file) in query.project.files.iter().enumerate() {
            if seen.insert(query.project.sources.path(file.id)) {
                found.extend(symbols(&query, place, &part));
            }
        }
    }
    found
}
