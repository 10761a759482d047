//! The answers to an editor's requests.

mod actions;
mod completion;
mod hover;
mod navigation;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use patsel_tablegen::{FileId, Syntax};
use serde_json::{Value, json};

use crate::analysis::Analysis;
use crate::names::Mention;
use crate::project::Project;
use crate::protocol::{Lines, offset_of, path_of};
use crate::workspace::Workspace;

/// By root: the latest analysis, and the latest whose rules loaded, if any did.
pub type Analyses = BTreeMap<PathBuf, (Arc<Analysis>, Arc<Analysis>)>;

/// The result, or the reason to show for refusing.
type Answer = Result<Value, String>;

pub fn capabilities() -> Value {
    json!({
        "textDocumentSync": { "openClose": true, "change": 1, "save": true },
        "codeActionProvider": true,
        "completionProvider": { "triggerCharacters": ["$", "("] },
        "definitionProvider": true,
        "documentFormattingProvider": true,
        "documentSymbolProvider": true,
        "executeCommandProvider": { "commands": [actions::SHOW_RUST] },
        "hoverProvider": true,
        "referencesProvider": true,
        "renameProvider": true,
        "signatureHelpProvider": { "triggerCharacters": ["(", "<", ",", " "] },
        "workspaceSymbolProvider": true,
    })
}

/// `None` if there is no such request. `ask` sends one of the server's own.
pub fn answer(
    method: &str,
    params: &Value,
    workspace: &Workspace,
    analyses: &Analyses,
    ask: &dyn Fn(&str, Value),
) -> Option<Answer> {
    let handler: fn(&Query) -> Answer = match method {
        "textDocument/codeAction" => |query| Ok(actions::list(query).into()),
        "textDocument/completion" => |query| Ok(completion::complete(query).into()),
        "textDocument/definition" => |query| Ok(navigation::definition(query).into()),
        "textDocument/documentSymbol" => |query| Ok(navigation::symbols(query, 0, "").into()),
        "textDocument/formatting" => |query| Ok(actions::format(query).into()),
        "textDocument/hover" => |query| Ok(hover::hover(query).into()),
        "textDocument/references" => |query| Ok(navigation::references(query).into()),
        "textDocument/rename" => navigation::rename,
        "textDocument/signatureHelp" => |query| Ok(completion::signature(query).into()),
        "workspace/executeCommand" => {
            let query = Query::new(&params["arguments"][0], workspace, analyses);
            return Some(query.map_or(Ok(Value::Null), |query| actions::show_rust(&query, ask)));
        }
        "workspace/symbol" => {
            return Some(Ok(navigation::workspace_symbols(params, workspace, analyses).into()));
        }
        _ => return None,
    };
    Some(Query::new(params, workspace, analyses).map_or(Ok(Value::Null), |query| handler(&query)))
}

/// A request about a place in an open file.
struct Query<'a> {
    params: &'a Value,
    workspace: &'a Workspace,
    project: Project,
    offset: usize,
    /// The latest analysis of the file's root, and the latest that loaded. Either may be of older text.
    analyses: Option<&'a (Arc<Analysis>, Arc<Analysis>)>,
}

impl<'a> Query<'a> {
    fn new(params: &'a Value, workspace: &'a Workspace, analyses: &'a Analyses) -> Option<Query<'a>> {
        let path = path_of(&params["textDocument"]["uri"])?;
        let project = Project::around(workspace, &path)?;
        let positions = [&params["position"], &params["range"]["start"]];
        let offset =
            positions.into_iter().find_map(|at| offset_of(project.files[0].syntax.text(), at)).unwrap_or(0);
        Some(Query {
            params,
            workspace,
            project,
            offset,
            analyses: analyses.get(&workspace.open.get(&path)?.root),
        })
    }

    fn syntax(&self) -> &Syntax {
        &self.project.files[0].syntax
    }

    fn mention(&self) -> Option<Mention<'_>> {
        Mention::at(&self.project, self.offset)
    }

    /// The analysis of one of the project's files as it now stands, and the file's id there.
    fn current(&self, file: usize) -> Option<(&'a Arc<Analysis>, FileId)> {
        let ((analysis, _), file) = (self.analyses?, &self.project.files[file]);
        Some((analysis, analysis.file(&self.project.sources.path(file.id), file.syntax.text())?))
    }

    fn records(&self) -> Option<&'a patsel_tablegen::Records> {
        self.analyses?.1.records.as_ref()
    }

    fn uri(&self, file: usize) -> String {
        self.workspace.uri(&self.project.sources, self.project.files[file].id)
    }

    /// `mentions` are in the order of their files.
    fn locations(&self, mentions: &[Mention]) -> Vec<Value> {
        let of_file = |mentions: &[Mention]| {
            let (uri, lines) = (self.uri(mentions[0].file), Lines::of(mentions[0].syntax.text()));
            Vec::from_iter(
                mentions
                    .iter()
                    .map(|mention| json!({ "uri": uri, "range": lines.range(mention.bytes.clone()) })),
            )
        };
        mentions.chunk_by(|first, second| first.file == second.file).flat_map(of_file).collect()
    }
}
