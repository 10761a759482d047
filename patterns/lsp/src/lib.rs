//! A language server for `.pat` files.
//!
//! `workspace` holds the open texts and finds each file's root. A `project` is the syntax of a root and all that it
//! includes, which any text has, and `names` resolves names in it. An `analysis` loads and checks a root as a build
//! does, on a thread of its own. `requests` answers from both, and `server` reads and writes the messages.

mod analysis;
mod names;
mod project;
mod protocol;
mod requests;
mod server;
mod workspace;

use std::path::PathBuf;

use patsel_patterns::model::Program;
use patsel_tablegen::Sources;

pub use lsp_server::Connection;
pub use server::serve;

pub struct Options {
    /// Where built-in files and generated Rust are written, for the editor to open.
    pub folder: PathBuf,
    pub include_dirs: Vec<PathBuf>,
    pub prover: patsel_prover::Settings,
    /// The Rust that a program is compiled to, or why there is none.
    pub generate: fn(&Program, &Sources) -> Result<String, String>,
}
