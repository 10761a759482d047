//! The files as the editor has them.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use patsel_patterns::BUILT_IN_FILES;
use patsel_patterns::checks::Survivors;
use patsel_tablegen::{FileId, Sources, Syntax, TokenKind};

use crate::Options;
use crate::protocol::uri_of;

/// The search for a file's includers looks at so many entries of folders.
const MAX_ENTRIES: usize = 5000;
const MAX_INCLUDE_DEPTH: usize = 16;

/// A copy is a snapshot, which later edits do not change.
#[derive(Clone)]
pub struct Workspace {
    pub options: Arc<Options>,
    /// The folder that the editor has opened.
    pub folder: Option<PathBuf>,
    pub open: BTreeMap<PathBuf, Document>,
    /// The last tree of each file. Parsing is most of the work of a request.
    trees: Arc<Mutex<HashMap<PathBuf, Arc<Syntax>>>>,
    /// Sampling is most of the work of a check.
    pub survivors: Arc<Mutex<Survivors>>,
}

#[derive(Clone)]
pub struct Document {
    /// As the editor spells it.
    pub uri: String,
    pub text: Arc<str>,
    pub root: PathBuf,
}

impl Workspace {
    pub fn new(options: Options, folder: Option<PathBuf>) -> Workspace {
        Workspace {
            options: Arc::new(options),
            folder,
            open: BTreeMap::new(),
            trees: Arc::default(),
            survivors: Arc::default(),
        }
    }

    pub fn sources(&self) -> Sources {
        let unsaved = self
            .open
            .iter()
            .map(|(path, document)| (path.clone(), document.text.trim_start_matches('\u{feff}').to_owned()));
        Sources::new(BUILT_IN_FILES).with_include_dirs(&self.options.include_dirs).with_unsaved(unsaved)
    }

    pub fn syntax(&self, sources: &Sources, file: FileId) -> Arc<Syntax> {
        let (path, mut trees) = (sources.path(file), self.trees.lock().expect("parsing does not panic"));
        let known = trees.get(&path).filter(|tree| tree.text() == sources.text(sources.whole(file))).cloned();
        known.unwrap_or_else(|| {
            let tree = Arc::new(Syntax::parse(sources, file));
            trees.insert(path, tree.clone());
            tree
        })
    }

    /// The files that `file` includes, each with the bytes of its name.
    pub fn includes(&self, sources: &mut Sources, file: FileId) -> Vec<(std::ops::Range<usize>, FileId)> {
        let syntax = self.syntax(sources, file);
        let names = syntax.tokens().iter().filter(|token| token.kind == TokenKind::IncludedName);
        let included = |token: &patsel_tablegen::Token| {
            Some((token.bytes.clone(), sources.include(file, syntax.text_of(token).trim_matches('"')).ok()?))
        };
        names.filter_map(included).collect()
    }

    /// What an editor can open. A built-in file is written out for it.
    pub fn uri(&self, sources: &Sources, file: FileId) -> String {
        let path = sources.path(file);
        if sources.is_built_in(sources.whole(file)) {
            let name: PathBuf = path.components().skip(1).collect();
            return uri_of(
                &self.write_out(&Path::new("built-in").join(name), sources.text(sources.whole(file))),
            );
        }
        self.open.get(&path).map_or_else(|| uri_of(&path), |document| document.uri.clone())
    }

    /// If that fails, the editor says that the file is missing.
    pub fn write_out(&self, name: &Path, text: &str) -> PathBuf {
        let path = self.options.folder.join(name);
        if std::fs::read_to_string(&path).ok().as_deref() != Some(text) {
            let _ =
                std::fs::create_dir_all(path.with_file_name("")).and_then(|()| std::fs::write(&path, text));
        }
        path
    }

    /// The file that includes `path`, directly or not, and that nothing includes. Of several, the first by name.
    pub fn find_root(&self, path: &Path) -> PathBuf {
        let (candidates, mut sources) = (self.neighbours(path), self.sources());
        let mut chain = vec![path.to_owned()];
        while chain.len() < MAX_INCLUDE_DEPTH {
            let part = &chain[chain.len() - 1];
            let name = part.file_name().unwrap_or_default().to_string_lossy();
            let includer = candidates.iter().filter(|other| !chain.contains(other)).find(|other| {
                let Ok(file) = sources.open(other) else { return false };
                sources.text(sources.whole(file)).contains(&*name)
                    && self
                        .includes(&mut sources, file)
                        .iter()
                        .any(|(_, included)| sources.path(*included) == *part)
            });
            let Some(includer) = includer else { break };
            chain.push(includer.clone());
        }
        chain.swap_remove(chain.len() - 1)
    }

    /// The rule files of the crate that `path` is in; failing that of the editor's folder, or else of its own.
    fn neighbours(&self, path: &Path) -> Vec<PathBuf> {
        let of_crate = path.ancestors().skip(1).find(|folder| folder.join("Cargo.toml").is_file());
        let top =
            of_crate.or(self.folder.as_deref().filter(|folder| path.starts_with(folder))).or(path.parent());
        let mut folders = std::collections::VecDeque::from_iter(top.map(Path::to_owned));
        let (mut files, mut entries) = (Vec::from_iter(self.open.keys().cloned()), 0);
        while let Some(folder) = folders.pop_front() {
            for entry in std::fs::read_dir(folder).into_iter().flatten().flatten().take(MAX_ENTRIES - entries)
            {
                entries += 1;
                let (name, path) = (entry.file_name(), entry.path());
                if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    folders.extend(
                        (name != "target" && !name.to_string_lossy().starts_with('.')).then_some(path),
                    );
                } else if path.extension().is_some_and(|extension| extension == "pat") && path.is_file() {
                    files.push(path);
                }
            }
        }
        files.sort();
        files
    }
}
