//! Rust's names for records.

use std::collections::{BTreeMap, BTreeSet};

use patsel_core::Op;
use patsel_patterns::model::{ClassId, FeatureId, InstructionId, Program, RegisterId, RuleId, Table};

use crate::code::Ident;

const KEYWORDS: &str = "_ Self abstract as async await become box break const continue crate do dyn else enum \
    extern false final fn for gen if impl in let loop macro match mod move mut override priv pub ref return self \
    static struct super trait true try type typeof unsafe unsized use virtual where while yield";

/// Each table is a module of its own, in which no name comes twice.
pub struct Names {
    /// Those that are not built in.
    pub operations: BTreeMap<Op, Ident>,
    pub instructions: Table<InstructionId, Ident>,
    pub registers: Table<RegisterId, Ident>,
    pub classes: Table<ClassId, Ident>,
    pub features: Table<FeatureId, Ident>,
    /// The function of each rule. Wherever it is called, its name says which rule is tried.
    pub rules: Table<RuleId, Ident>,
    /// Whether any rule names a `RustGuard`.
    pub has_guards: bool,
}

impl Names {
    pub fn of(program: &Program) -> Names {
        let declared = || program.operations.iter().filter(|(op, _)| op.name().is_none());
        let operations: Vec<Ident> = distinct(declared().map(|(_, operation)| &operation.name)).collect();
        let rules = program.rules.values().iter().map(|rule| match rule.form {
            0 => format!("rule_{}", rule.name),
            form => format!("rule_{}_form{form}", rule.name),
        });
        let machine = &program.machine;
        Names {
            has_guards: program.rules.values().iter().any(|rule| rule.rust_guard.is_some()),
            rules: distinct(rules).collect(),
            operations: declared().map(|(op, _)| op).zip(operations).collect(),
            instructions: distinct(machine.instructions.values().iter().map(|record| &record.name)).collect(),
            registers: distinct(machine.registers.values().iter().map(|record| &record.name)).collect(),
            classes: distinct(machine.classes.values().iter().map(|record| &record.name)).collect(),
            features: distinct(program.subtargets.features.values().iter().map(|record| &record.name))
                .collect(),
        }
    }
}

/// `name`, with `_` for what an identifier cannot hold, and after a keyword.
pub fn identifier(name: &str) -> Ident {
    Ident::from(spelling(name))
}

fn spelling(name: &str) -> String {
    let mut text: String = name.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect();
    if text.chars().next().is_none_or(|first| first.is_ascii_digit()) {
        text.insert(0, '_');
    }
    if text.len() <= 8 && KEYWORDS.contains(&text) && KEYWORDS.split(' ').any(|keyword| keyword == text) {
        text.push('_');
    }
    text
}

pub fn distinct(names: impl Iterator<Item = impl AsRef<str>>) -> impl Iterator<Item = Ident> {
    let mut taken = BTreeSet::new();
    names.map(move |name| {
        let mut text = spelling(name.as_ref());
        while !taken.insert(text.clone()) {
            text.push('_');
        }
        Ident::from(text)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_record_name_becomes_an_identifier_of_its_own() {
        let names = ["ADD", "fadd.s", "fadd_s", "2x", "loop", "", "é"].map(String::from);
        let identifiers: Vec<String> = distinct(names.iter()).map(|name| name.to_string()).collect();
        assert_eq!(identifiers, ["ADD", "fadd_s", "fadd_s_", "_2x", "loop_", "__", "___"]);
    }
}
