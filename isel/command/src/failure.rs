//! How a run fails: what it says, and its exit status.

use annotate_snippets::{AnnotationKind, Level, Origin, Renderer, Snippet};
use patsel_ir::Source;
use patsel_tablegen::{Diagnostics, Sources};
use std::fmt::Display;
use std::io::{IsTerminal, Write};
use std::process::ExitCode;

pub type Outcome<T = ()> = Result<T, Failure>;

/// A rendered message, and the status to exit with.
#[derive(Debug)]
pub struct Failure {
    text: String,
    status: u8,
}

impl Failure {
    /// An error that has no place in a file.
    pub fn error(message: impl Display) -> Failure {
        let report = [annotate_snippets::Group::with_title(Level::ERROR.primary_title(message.to_string()))];
        Failure { text: renderer().render(&report), status: 1 }
    }

    /// A command line that makes no sense.
    pub fn usage(message: impl Display) -> Failure {
        Failure { status: 2, ..Failure::error(message) }
    }

    /// Errors in `.pat` files.
    pub fn in_rules(diagnostics: &Diagnostics, sources: &Sources) -> Failure {
        Failure { text: diagnostics.render(sources, colour()), status: 1 }
    }

    /// An error in LLVM text.
    pub fn in_ir(error: &patsel_ir::Error, source: &Source) -> Failure {
        /// Lines of IR can run to megabytes. A place further in than this is named, but not shown.
        const SHOWN: usize = 400;
        let position = source.position(error.offset());
        let (before, after) = source.line_around(error.offset());
        let title = Level::ERROR.primary_title(error.message());
        let report = if before.len() > SHOWN {
            title.element(Origin::path(&source.name).line(position.line).char_column(position.column))
        } else {
            let [before, after] = [before, &after[..after.len().min(SHOWN)]].map(String::from_utf8_lossy);
            let word = after.find([' ', '\t', ',', '(', ')']).unwrap_or(after.len());
            let place = AnnotationKind::Primary.span(before.len()..before.len() + word);
            let line = Snippet::source(format!("{before}{after}\n")).line_start(position.line);
            title.element(line.path(&source.name).annotation(place))
        };
        Failure { text: renderer().render(&[report]), status: 1 }
    }

    pub(crate) fn report(self) -> ExitCode {
        tell(&self.text);
        ExitCode::from(self.status)
    }
}

/// Writes a line to standard error. If that is closed, there is nobody to tell.
pub fn tell(text: &str) {
    let _ = writeln!(std::io::stderr(), "{}", text.trim_end());
}

/// Whether messages should have colour.
pub fn colour() -> bool {
    let set = |name| std::env::var_os(name).filter(|value| !value.is_empty());
    std::io::stderr().is_terminal()
        && set("NO_COLOR").is_none()
        && set("TERM").is_none_or(|term| term != "dumb")
}

fn renderer() -> Renderer {
    if colour() { Renderer::styled() } else { Renderer::plain() }
}
