//! `let Predicates = ... in` replaces what a record had, where its author nearly always means to add to it.

use patsel_tablegen::{Diagnostic, Diagnostics, Record};

use super::Context;
use super::fields::Fields;

pub(super) fn warn(cx: &mut Context) {
    let warnings: Diagnostics = cx.records.iter().filter_map(|record| dropped(cx, record)).collect();
    cx.program.warnings.extend(warnings);
}

fn dropped(cx: &Context, record: &Record) -> Option<Diagnostic> {
    let features = &cx.program.subtargets.features;
    record.overridden().iter().find_map(|before| {
        let is_dropped = |predicate: &&_| match (cx.predicates(record), cx.condition(predicate, before.span))
        {
            (Ok(kept), Ok(asked)) => !kept.implies(&asked, features),
            _ => false,
        };
        let names = before.value.as_list()?.iter().filter(is_dropped).map(|name| cx.records.show(name));
        let names = names.reduce(|all, name| format!("{all}`, `{name}"))?;
        let warning = Diagnostic::warning(format!("this `let` drops `{names}` from a record's predicates"))
            .at(record.span_of("Predicates"), "it replaces the list, and does not add to it")
            .label(before.span, "asked for here")
            .label(record.span(), "in this record");
        Some(warning.help(format!("list `{names}` in the `let` too")))
    })
}
