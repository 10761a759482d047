//! Integers that are written for floats.

use patsel_tablegen::Diagnostic;

use crate::model::{Program, Rule};

pub fn find(program: &Program) -> impl Iterator<Item = Diagnostic> {
    let own = program.rules.values().iter().filter(|rule| rule.form == 0 && !rule.origin.is_built_in);
    own.flat_map(Rule::integers_for_floats).map(|(span, number)| {
        Diagnostic::warning(format!("`{number}` in a float's place is the float with those bits"))
            .at(span, "")
            .help(format!("for the number, write `[{{ {number}.0 }}]`"))
    })
}
