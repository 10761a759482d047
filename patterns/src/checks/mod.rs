//! What every build checks, with no solver and the same result on every run.

mod constants;
mod cycles;
mod holes;
mod matching;
mod pseudos;
mod refutation;
mod shadows;
mod workbench;

use patsel_tablegen::{Diagnostic, Diagnostics};

use crate::digest::Digests;
use crate::lock::Lock;
use crate::model::{Program, Rule, RuleKind};
pub(crate) use refutation::on_all_cores;
pub use refutation::refutes;

/// Of each check. A mistake in a shared fragment or meaning can make hundreds.
const MAX_ERRORS: usize = 20;

#[derive(Debug, Default)]
pub struct Options {
    /// Whether to check the rules of built-in files too. They are checked when patsel is built.
    pub built_in: bool,
    /// If given, each rule must be in it, and is not sampled again.
    pub lock: Option<Lock>,
}

impl Options {
    fn covers(&self, rule: &Rule) -> bool {
        self.built_in || !rule.origin.is_built_in
    }
}

/// Runs every check, and gives all the errors that they find.
pub fn run(program: &Program, options: &Options) -> Result<(), Diagnostics> {
    let sampled = refutation::sample(program, options);
    let found = [
        sampled.errors,
        unlocked(program, options),
        unconsulted(program),
        shadows::find(program, options),
        cycles::find(program, options, &sampled.firings),
        constants::find(program, options, &sampled.firings),
        pseudos::find(program),
        holes::find(program),
    ];
    found.into_iter().flat_map(abridged).collect::<Diagnostics>().into_result(())
}

fn abridged(mut errors: Vec<Diagnostic>) -> Vec<Diagnostic> {
    if errors.len() > MAX_ERRORS {
        let more = errors.drain(MAX_ERRORS..).count();
        let last =
            errors.pop().map(|last| last.note(format!("{more} more errors of this kind are not shown")));
        errors.extend(last);
    }
    errors
}

fn unlocked(program: &Program, options: &Options) -> Vec<Diagnostic> {
    let Some(lock) = &options.lock else { return Vec::new() };
    let mut digests = Digests::new(program);
    let rules = program.rules.values().iter().filter(|rule| options.covers(rule) || rule.is_adapted);
    let missing = rules.filter(|rule| !lock.contains(digests.of(rule)));
    let errors = missing.map(|rule| {
        rule.error(format!("rule `{}` is not in the lock file", rule.name), "not proved as it now stands")
            .note("a rule drops out when it, its types, or a meaning that it uses changes")
            .help("run `patsel prove --lock` on this file, with the lock file's name")
    });
    errors.collect::<Diagnostics>().into_iter().collect()
}

/// The back end takes these kinds of rule from the library alone, which is compiled once for all targets.
fn unconsulted(program: &Program) -> Vec<Diagnostic> {
    use RuleKind::{DemandedBits, KnownBits, SignBits, Widen};
    let own =
        program.rules.values().iter().filter(|rule| program.target.is_some() && !rule.origin.is_built_in);
    let idle =
        own.filter(|rule| rule.form == 0 && matches!(rule.kind, KnownBits | SignBits | DemandedBits | Widen));
    let errors = idle.map(|rule| {
        rule.error(
            format!("rule `{}` never fires: a target cannot add `{:?}` rules", rule.name, rule.kind),
            "",
        )
        .note("the back end uses the built-in ones")
    });
    errors.collect()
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
