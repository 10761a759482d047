//! Records of class `RuleExample`. Each is read as a rule that is never tried.

use patsel_tablegen::Record;

use crate::elaborate::fields::{Fields, error};
use crate::elaborate::{Context, Result};
use crate::model::{Example, NodeKind, Rule, RuleKind};

/// A file that does not include `examples.pat` may use its names for other things.
pub(super) fn is_example(cx: &Context, record: &Record) -> bool {
    record.is_a("RuleExample") && cx.sources.has_built_in("examples.pat")
}

pub(super) fn read(cx: &Context, record: &Record, rules: &[Rule]) -> Result<Vec<Example>> {
    let subject = &cx.records[record.read("Subject", "a rule", |value| value.as_record())?];
    let has_result = record.is_a("Rewrites");
    let kind = rules.iter().find(|rule| rule.name == subject.name()).map(|rule| rule.kind);
    let complain = |message: &str| Err(error(record.span_of("Subject"), message, ""));
    match kind {
        Some(RuleKind::Combine | RuleKind::Widen) => {}
        Some(
            RuleKind::AddressPat
            | RuleKind::Pat
            | RuleKind::KnownBits
            | RuleKind::SignBits
            | RuleKind::DemandedBits,
        ) if !has_result => {}
        Some(_) if has_result => return complain("`Rewrites` takes a `Combine` or a `Widen` rule"),
        _ => return complain("an example takes a named rule that matches IR, other than a `Lower` rule"),
    }
    let must_fire = record.read("mustFire", "a bit", |value| value.as_bool())?;
    // Of all kinds, only those that state facts have no right side.
    let forms =
        super::forms_as(cx, record, if has_result { RuleKind::Combine } else { RuleKind::DemandedBits })?;
    let example = |sides: Rule| {
        let is_open = |kind: &NodeKind| matches!(kind, NodeKind::Constant | NodeKind::AnyCond);
        if let Some((_, open)) = sides.left().find(|(_, node)| is_open(&node.kind)) {
            return Err(error(open.span, "an example must say which constant or condition this is", ""));
        }
        Ok(Example { rule: subject.name().to_owned(), must_fire, sides })
    };
    forms.into_iter().map(example).collect()
}
