//! `patsel completions`.

use crate::failure::Outcome;
use crate::{Arguments, files};
use clap::CommandFactory;
use std::path::PathBuf;

/// Print a shell's completion script
#[derive(clap::Args)]
#[command(after_help = "Example:\n  source <(patsel completions bash)")]
pub struct Completions {
    /// The shell to complete in
    shell: clap_complete::Shell,
}

impl Completions {
    pub fn run(self) -> Outcome {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Arguments::command(), program_name(), &mut script);
        files::print(&script)
    }
}

/// A target's own command has its own name. One that a script would have to quote is not used.
fn program_name() -> String {
    let path = PathBuf::from(std::env::args_os().next().unwrap_or_default());
    let is_plain = |name: &&str| name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    path.file_stem().and_then(|name| name.to_str()).filter(is_plain).unwrap_or("patsel").to_owned()
}
