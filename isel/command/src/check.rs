//! `patsel check`.

use crate::failure::{Failure, Outcome, colour, tell};
use crate::rule_file::{Loaded, RuleFile};
use patsel_patterns::checks::{self, Options};
use patsel_patterns::lock::Lock;
use std::path::{Path, PathBuf};

/// Check a .pat file as a build does: run each rule on samples, and look for holes, ties and cycles
#[derive(clap::Args)]
#[command(
    after_help = "Prints nothing if all is well. No solver is needed.\n\nExample:\n  patsel check src/rules.pat"
)]
pub struct Check {
    #[command(flatten)]
    rules: RuleFile,
    /// Also check the rules of built-in files that it includes
    #[arg(long)]
    built_in: bool,
    /// Refuse any rule that is not in this lock file, which `patsel prove` writes
    #[arg(long, value_name = "FILE")]
    lock: Option<PathBuf>,
    /// List the library's rules that do not serve the file's own IR, and why
    #[arg(long)]
    left_out: bool,
}

impl Check {
    pub fn run(self) -> Outcome {
        let Loaded { sources, program, is_built_in, .. } = self.rules.load()?;
        if self.left_out {
            let rules = program.own_ir.iter().flat_map(|ir| &ir.left_out);
            crate::files::print(
                rules.map(|(name, reason)| format!("{name}: {reason}\n")).collect::<String>().as_bytes(),
            )?;
        }
        let lock = self.lock.as_deref().map(read_lock).transpose()?;
        let options = Options { built_in: self.built_in || is_built_in, lock };
        let mut warnings =
            checks::run(&program, &options).map_err(|errors| Failure::in_rules(&errors, &sources))?;
        warnings.extend(checks::against_library(&program));
        if !warnings.is_empty() {
            tell(&warnings.render(&sources, colour()));
        }
        Ok(())
    }
}

pub fn read_lock(path: &Path) -> Outcome<Lock> {
    Lock::read(path).map_err(|why| Failure::error(format!("cannot read {}: {why}", path.display())))
}
