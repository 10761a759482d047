//! `patsel completions`.

use crate::failure::Outcome;
use crate::{Arguments, files};
use clap::CommandFactory;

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
        clap_complete::generate(self.shell, &mut Arguments::command(), "patsel", &mut script);
        files::print(&script)
    }
}
