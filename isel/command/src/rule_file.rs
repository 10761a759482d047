//! The arguments that name a `.pat` file, which several subcommands share.

use crate::failure::{Failure, Outcome};
use crate::files;
use patsel_backend::Description;
use patsel_patterns::BUILT_IN_FILES;
use patsel_patterns::model::Program;
use patsel_tablegen::{FileId, Sources};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct RuleFile {
    /// The file to read, or - for standard input
    pub file: PathBuf,
    /// Also look for included files in DIR
    #[arg(short = 'I', value_name = "DIR")]
    include_dirs: Vec<PathBuf>,
}

pub struct Loaded {
    pub sources: Sources,
    pub root: FileId,
    pub program: Program,
    /// The file is a copy of a built-in one, so the built-in rules that it includes are its own.
    pub is_built_in: bool,
}

impl RuleFile {
    pub fn open(&self) -> Outcome<(Sources, FileId)> {
        let mut sources = Sources::new(BUILT_IN_FILES).with_include_dirs(&self.include_dirs);
        let root = if files::is_standard_stream(&self.file) {
            sources.add_stream("<stdin>", std::io::stdin())
        } else {
            sources.open(&self.file)
        };
        let root = root.map_err(|error| Failure::in_rules(&error.into(), &sources))?;
        Ok((sources, root))
    }

    pub fn load(&self) -> Outcome<Loaded> {
        let (sources, root) = self.open()?;
        Loaded::new(sources, root)
    }
}

impl Loaded {
    pub fn file(file: &Path, include_dirs: &[PathBuf]) -> Outcome<Loaded> {
        RuleFile { file: file.to_owned(), include_dirs: include_dirs.to_vec() }.load()
    }

    /// The rules that a target was built from.
    pub fn of_target(description: &Description) -> Outcome<Loaded> {
        let (sources, root) = patsel_simulator::open(description).map_err(Failure::error)?;
        Loaded::new(sources, root)
    }

    /// The built-in combines, and the other rules that all targets share.
    pub fn library() -> Outcome<Loaded> {
        let mut sources = Sources::new(BUILT_IN_FILES);
        let root = sources.add_text("<library>", "include \"bundled.pat\"\n");
        Loaded::new(sources, root)
    }

    fn new(mut sources: Sources, root: FileId) -> Outcome<Loaded> {
        let program = patsel_patterns::load(&mut sources, root)
            .map_err(|errors| Failure::in_rules(&errors, &sources))?;
        let is_built_in = BUILT_IN_FILES.iter().any(|(_, text)| *text == sources.text(sources.whole(root)));
        Ok(Loaded { sources, root, program, is_built_in })
    }
}
