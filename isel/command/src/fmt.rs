//! `patsel fmt`.

use crate::failure::{Failure, Outcome, tell};
use crate::files;
use patsel_tablegen::{Diagnostic, Sources};
use std::path::{Path, PathBuf};

/// Format .pat files in place
#[derive(clap::Args)]
#[command(after_help = "\
Only white space changes. Line breaks stay where they are, and tables keep their columns.

Examples:
  patsel fmt rules/*.pat
  patsel fmt --check rules/*.pat")]
pub struct Fmt {
    /// The files, or - to format standard input to standard output
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// Change nothing, and fail if a file is not formatted
    #[arg(long)]
    check: bool,
}

impl Fmt {
    /// One bad file does not keep the others from being formatted.
    pub fn run(self) -> Outcome {
        let mut last = None;
        for failure in self.files.iter().filter_map(|path| self.format(path).err()) {
            if let Some(earlier) = last.replace(failure) {
                earlier.report();
                tell("");
            }
        }
        last.map_or(Ok(()), Err)
    }

    fn format(&self, path: &Path) -> Outcome {
        let (name, text) = files::read_text(path)?;
        let mut sources = Sources::new(&[]);
        let file = sources.add_text(name, &text);
        let old = sources.text(sources.whole(file));
        let new =
            patsel_format::format(&sources, file).map_err(|errors| Failure::in_rules(&errors, &sources))?;
        if self.check && new != old {
            let same = old.bytes().zip(new.bytes()).take_while(|(old, new)| old == new).count();
            let error = Diagnostic::error("this file is not formatted")
                .at(sources.whole(file).slice(same..same), "the first difference")
                .help("`patsel fmt` formats it");
            return Err(Failure::in_rules(&error.into(), &sources));
        }
        if self.check || new == old && !files::is_standard_stream(path) {
            return Ok(());
        }
        files::write(path, &[new])
    }
}
