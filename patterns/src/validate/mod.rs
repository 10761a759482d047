//! Refuses what is well typed but cannot run as it was written, so that no later phase has to.

mod allocated;
mod encodings;
mod flags;
mod floats;
mod fusions;
mod idle;
mod instructions;
mod registers;
mod reties;
mod rules;

use patsel_tablegen::{Diagnostic, Diagnostics, Span};

use crate::model::Program;

/// The first thing that is wrong with one record.
type Verdict = Result<(), Diagnostic>;

/// Gives errors and warnings.
pub fn run(program: &Program) -> Diagnostics {
    let machine = &program.machine;
    let mut errors = Diagnostics::new();
    errors.extend(registers::check(program));
    errors.extend(instructions::check(program));
    // A rule over a faulty description would only echo its fault.
    if !errors.is_empty() {
        return errors;
    }
    for rule in program.rules.values() {
        let verdict = (rules::check(rule, program))
            .and_then(|()| allocated::check(rule, machine))
            .and_then(|()| fusions::check(rule, machine))
            .and_then(|()| reties::check(rule, machine))
            .and_then(|()| flags::check(rule, machine));
        let chain = |error| {
            rule.origin.steps.iter().fold(error, |error: Diagnostic, (span, text)| error.label(*span, text))
        };
        errors.extend(verdict.err().map(chain));
    }
    errors.extend(allocated::check_jump(program).err());
    errors.extend(encodings::check(program));
    errors.extend(idle::find(program));
    errors.extend(floats::find(program));
    errors
}

fn error(span: Span, message: impl Into<String>, label: &str) -> Diagnostic {
    Diagnostic::error(message).at(span, label)
}
