//! The syntax of a root file and of all that it includes, whatever mistakes they have.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use patsel_tablegen::{FileId, Sources, Syntax};

use crate::workspace::Workspace;

pub struct Project {
    pub sources: Sources,
    pub root: FileId,
    /// The first is the one that was asked about.
    pub files: Vec<File>,
}

pub struct File {
    pub id: FileId,
    pub syntax: Arc<Syntax>,
    /// The bytes of each included name, and the file that it means.
    pub includes: Vec<(Range<usize>, FileId)>,
}

impl Project {
    /// `None` if `path` is not open. Its root's project has it even if the root no longer includes it.
    pub fn around(workspace: &Workspace, path: &Path) -> Option<Project> {
        let mut sources = workspace.sources();
        let own = sources.open(path).ok()?;
        let root = sources.open(&workspace.open.get(path)?.root).unwrap_or(own);
        let mut files: Vec<File> = Vec::new();
        // Following includes adds files.
        while let Some(id) = sources.files().nth(files.len()) {
            files.push(File {
                id,
                includes: workspace.includes(&mut sources, id),
                syntax: workspace.syntax(&sources, id),
            });
        }
        Some(Project { sources, root, files })
    }

    pub fn is_built_in(&self, file: &File) -> bool {
        self.sources.is_built_in(self.sources.whole(file.id))
    }
}
