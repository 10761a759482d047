//! What every build checks, with no solver and the same result on every run.

mod constants;
mod cycles;
mod examples;
mod holes;
mod library;
mod locked;
mod pseudos;
mod refutation;
mod shadows;
mod survivors;
mod workbench;

use patsel_tablegen::{Diagnostic, Diagnostics};

use crate::lock::Lock;
use crate::model::{Program, Rule};
pub use library::against_library;
pub use refutation::refutes;
pub use survivors::Survivors;

/// Of each check. A mistake in a shared fragment or meaning can make hundreds.
const MAX_ERRORS: usize = 20;

const VOUCH: &str = "say why it is right with `let Trusted = \"...\";`";

#[derive(Debug, Default)]
pub struct Options {
    /// Whether to check the rules of built-in files too. They are checked when patsel is built.
    pub built_in: bool,
    /// If given, each rule must be in it, and one that is proved there is not sampled again.
    pub lock: Option<Lock>,
}

impl Options {
    fn covers(&self, rule: &Rule) -> bool {
        self.built_in || !rule.origin.is_built_in
    }
}

/// Runs every check. It gives the warnings if all is well, and otherwise the errors.
pub fn run(program: &Program, options: &Options) -> Result<Diagnostics, Diagnostics> {
    let locked = locked::Locked::new(program, options);
    let sampled = refutation::sample(program, options, &locked.to_sample());
    conclude(program, options, &locked, sampled)
}

/// Runs the checks that follow sampling.
fn conclude(
    program: &Program,
    options: &Options,
    locked: &locked::Locked,
    sampled: refutation::Sampled,
) -> Result<Diagnostics, Diagnostics> {
    let found = [
        program.warnings.clone(),
        sampled.errors,
        sampled.warnings,
        locked.find(&sampled.accused),
        shadows::find(program, options),
        cycles::find(program, options, &sampled.firings),
        constants::find(program, options, &sampled.firings),
        examples::find(program),
        pseudos::find(program),
        pseudos::unjudged(program),
        holes::find(program),
    ];
    let (errors, warnings): (Diagnostics, _) =
        found.into_iter().flat_map(abridged).partition(Diagnostic::is_error);
    errors.into_result(warnings)
}

fn abridged(mut errors: Vec<Diagnostic>) -> Vec<Diagnostic> {
    if errors.len() > MAX_ERRORS {
        let more = errors.drain(MAX_ERRORS..).count();
        let last = errors.pop().map(|last| last.note(format!("{more} more of this kind are not shown")));
        errors.extend(last);
    }
    errors
}

/// `a`, `a and b`, `a, b and c`.
fn listed(items: impl IntoIterator<Item = String>) -> String {
    let mut items: Vec<String> = items.into_iter().collect();
    match items.pop() {
        Some(last) if !items.is_empty() => format!("{} and {last}", items.join(", ")),
        last => last.unwrap_or_default(),
    }
}

fn quoted(rule: &Rule) -> String {
    format!("`{}`", rule.name)
}
