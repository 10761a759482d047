//! Keeps the candidates that a user could ship: the build accepts them, and the prover proves them.

use patsel_patterns::{BUILT_IN_FILES, checks};
use patsel_prover::{Outcome, Settings};
use patsel_tablegen::{Diagnostic, Diagnostics, Sources, Span};
use std::collections::BTreeSet;
use std::time::Duration;

pub const WREN: &str = "../../examples/wren/src";
const NAME: &str = "candidates.pat";

pub struct RuleFile {
    pub text: String,
    pub candidates: usize,
}

impl RuleFile {
    pub fn new(prelude: &str) -> RuleFile {
        RuleFile { text: prelude.into(), candidates: 0 }
    }

    pub fn defines(&self, name: &str) -> bool {
        self.text.contains(&format!("\ndef {name} "))
    }

    /// Appends those of `lines` that pass. Each holds a rule, or other records, with all that is its own.
    pub fn admit(&mut self, mut lines: Vec<String>) {
        self.candidates += lines.len();
        let mut is_proved = false;
        while !lines.is_empty() {
            let text = self.text.clone() + &lines.iter().map(|line| format!("{line}\n")).collect::<String>();
            let mut sources = Sources::new(BUILT_IN_FILES).with_include_dirs([WREN]);
            let root = sources.add_text(NAME, text.clone());
            let program = patsel_patterns::load(&mut sources, root);
            let first = self.text.lines().count() + 1;
            let index = |span: Span| {
                let position = sources.position(span);
                position.line.checked_sub(first).filter(|_| position.file == NAME)
            };
            // A cycle may be reported at a rule that was there before.
            let blame = |error: &Diagnostic| {
                let message = error.render(&sources, false);
                let is_named = |line: &String| {
                    line.split("def ")
                        .filter_map(|rest| rest.split_once(' '))
                        .any(|(name, _)| message.contains(&format!("`{name}`")))
                };
                let found = error.span().and_then(index).or_else(|| lines.iter().position(is_named));
                found.unwrap_or_else(|| panic!("no candidate is to blame for:\n{message}"))
            };
            let blame_all =
                |errors: Diagnostics| errors.iter().filter(|it| it.is_error()).map(blame).collect();
            let rejected: BTreeSet<usize> = match program {
                Err(errors) => blame_all(errors),
                Ok(program) if !is_proved => {
                    is_proved = true;
                    let mut settings =
                        Settings { time_limit: Duration::from_millis(100), ..Settings::default() };
                    let records = lines.iter().flat_map(|line| line.split("def ").skip(1));
                    settings.filters =
                        records.filter_map(|rest| rest.split(' ').next()).map(String::from).collect();
                    let report = patsel_prover::prove(&program, &settings, |_, _| {})
                        .unwrap_or_else(|why| panic!("{why}"));
                    let failed = report.rules.iter().filter(|rule| !matches!(rule.outcome, Outcome::Proved));
                    failed.filter_map(|rule| index(rule.origin.span)).collect()
                }
                Ok(program) => match checks::run(&program, &checks::Options::default()) {
                    Err(errors) => blame_all(errors),
                    Ok(_) => return self.text = text,
                },
            };
            let kept = lines.into_iter().enumerate().filter(|(index, _)| !rejected.contains(index));
            lines = kept.map(|(_, line)| line).collect();
        }
    }
}
