//! The loop over messages, and the thread that checks files as they change.

use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value, json};

use crate::Options;
use crate::analysis::{Analysis, spawn};
use crate::protocol::path_of;
use crate::requests::{self, Analyses};
use crate::workspace::{Document, Workspace};

/// Checking starts once typing has paused for so long.
const PAUSE: Duration = Duration::from_millis(60);

type Output = Arc<dyn Fn(Message) + Send + Sync>;

/// Serves one editor, until it says to exit or goes away.
pub fn serve(connection: Connection, options: Options) -> Result<(), Box<dyn Error>> {
    let start = connection.initialize(requests::capabilities())?;
    let folder = path_of(&start["workspaceFolders"][0]["uri"]).or_else(|| path_of(&start["rootUri"]));
    let mut workspace = Workspace::new(options, folder);
    // Work that is still under way must not keep the output open once the loop has ended.
    let output = Arc::new(Mutex::new(Some(connection.sender.clone())));
    let send: Output = Arc::new({
        let output = output.clone();
        move |message| {
            drop(output.lock().map(|output| output.as_ref().map(|output| output.send(message).is_ok())))
        }
    });
    let (changes, snapshots) = mpsc::channel();
    let analyses = Arc::<Mutex<Analyses>>::default();
    spawn({
        let (analyses, send) = (analyses.clone(), send.clone());
        move || check_changes(&snapshots, &analyses, &send)
    });

    let mut outcome = Ok(());
    for message in &connection.receiver {
        match message {
            Message::Request(request) if request.method == "shutdown" => {
                outcome = connection.handle_shutdown(&request).map(drop);
                break;
            }
            Message::Request(request) => {
                let (workspace, send) = (workspace.clone(), send.clone());
                let analyses = analyses.lock().expect("nothing panics while it is held").clone();
                spawn(move || answer(request, &workspace, &analyses, &send));
            }
            Message::Notification(notification) if notification.method == "exit" => break,
            Message::Notification(notification) => {
                if let Some(path) = note(&mut workspace, &notification) {
                    let _ = changes.send((workspace.clone(), path));
                }
            }
            Message::Response(_) => {}
        }
    }
    output.lock().expect("nothing panics while it is held").take();
    Ok(outcome?)
}

fn answer(
    Request { id, method, params }: Request,
    workspace: &Workspace,
    analyses: &Analyses,
    send: &Output,
) {
    let ask = |method: &str, params| {
        send(Request::new(format!("for {id}").into(), method.to_owned(), params).into())
    };
    let response = match requests::answer(&method, &params, workspace, analyses, &ask) {
        Some(Ok(result)) => Response::new_ok(id, result),
        Some(Err(why)) => Response::new_err(id, ErrorCode::RequestFailed as i32, why),
        None => {
            Response::new_err(id, ErrorCode::MethodNotFound as i32, format!("`{method}` is not supported"))
        }
    };
    send(response.into());
}

/// Gives the file that has changed, if one has.
fn note(workspace: &mut Workspace, Notification { method, params }: &Notification) -> Option<PathBuf> {
    let document = &params["textDocument"];
    let path = path_of(&document["uri"])?;
    match method.as_str() {
        "textDocument/didOpen" => {
            let (uri, text) = (document["uri"].as_str()?.to_owned(), document["text"].as_str()?.into());
            workspace.open.insert(path.clone(), Document { uri, text, root: path.clone() });
        }
        "textDocument/didChange" => {
            workspace.open.get_mut(&path)?.text =
                params["contentChanges"].as_array()?.last()?["text"].as_str()?.into();
            return Some(path);
        }
        "textDocument/didClose" => drop(workspace.open.remove(&path)),
        "textDocument/didSave" => {}
        _ => return None,
    }
    for path in Vec::from_iter(workspace.open.keys().cloned()) {
        let root = workspace.find_root(&path);
        workspace.open.get_mut(&path)?.root = root;
    }
    Some(path)
}

fn check_changes(snapshots: &Receiver<(Workspace, PathBuf)>, analyses: &Mutex<Analyses>, send: &Output) {
    // By root, what it has to say of each file.
    let mut said = BTreeMap::<PathBuf, BTreeMap<String, Vec<Value>>>::new();
    while let Ok((mut workspace, path)) = snapshots.recv() {
        let mut changed = BTreeSet::from([path]);
        while let Ok((newer, path)) = snapshots.recv_timeout(PAUSE) {
            workspace = newer;
            changed.insert(path);
        }
        let roots: BTreeSet<&PathBuf> = workspace.open.values().map(|document| &document.root).collect();
        let mut known = analyses.lock().expect("nothing panics while it is held").clone();
        known.retain(|root, _| roots.contains(root));
        let mut stale: BTreeSet<String> = said
            .extract_if(.., |root, _| !roots.contains(root))
            .flat_map(|(_, files)| files.into_keys())
            .collect();
        for root in roots {
            let reads = |analysis: &Analysis| {
                analysis.sources.files().any(|file| changed.contains(&analysis.sources.path(file)))
            };
            // An error may have kept it from reading the file.
            if known.get(root).is_some_and(|(latest, _)| latest.program.is_some() && !reads(latest)) {
                continue;
            }
            let Some(latest) = Analysis::of(&workspace, root).map(Arc::new) else { continue };
            let files = latest.diagnostics(&workspace);
            stale.extend(files.keys().cloned());
            stale.extend(said.insert(root.clone(), files).into_iter().flat_map(BTreeMap::into_keys));
            let loaded = known.remove(root).map(|(_, loaded)| loaded).filter(|_| latest.program.is_none());
            known.insert(root.clone(), (latest.clone(), loaded.unwrap_or(latest)));
        }
        *analyses.lock().expect("nothing panics while it is held") = known;
        for uri in stale {
            let mut diagnostics: Vec<&Value> = Vec::new();
            for diagnostic in said.values().filter_map(|files| files.get(&uri)).flatten() {
                diagnostics.extend((!diagnostics.contains(&diagnostic)).then_some(diagnostic));
            }
            let params = json!({ "uri": uri, "diagnostics": diagnostics });
            send(Notification::new("textDocument/publishDiagnostics".to_owned(), params).into());
        }
    }
}
