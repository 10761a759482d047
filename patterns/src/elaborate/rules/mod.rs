//! Records of class `Rule`. Each choice of a rule's forms is read into a [`Draft`], left side then right,
//! which is then typed and finished.

mod addresses;
mod dataflow;
mod draft;
mod emitted;
mod examples;
mod facts;
mod finish;
mod floats;
mod left;
mod numbering;
mod order;
mod right;
mod uniform;

use patsel_tablegen::Record;

use super::fields::error;
use super::{Context, Result};
use crate::model::{NodeKind, Program, Rule, RuleKind};
use crate::parallel::on_all_cores;
use draft::{Choices, Draft};
use finish::Finished;

/// How many rules one record may stand for.
const MAX_FORMS: u32 = 1024;

const KINDS: [(&str, RuleKind); 12] = [
    ("Pat", RuleKind::Pat),
    ("Combine", RuleKind::Combine),
    ("Lower", RuleKind::Lower),
    ("KnownBits", RuleKind::KnownBits),
    ("SignBits", RuleKind::SignBits),
    ("DemandedBits", RuleKind::DemandedBits),
    ("Widen", RuleKind::Widen),
    ("Expand", RuleKind::Expand),
    ("Invert", RuleKind::Invert),
    ("Copy", RuleKind::Copy),
    ("Spill", RuleKind::Spill),
    ("Reload", RuleKind::Reload),
];

pub(super) fn declare(cx: &mut Context) {
    let mut rules = Vec::new();
    let mut names = order::Names::default();
    let records: Vec<&Record> = cx.records.derived_from("Rule").collect();
    let read = |record: &&Record| (!examples::is_example(cx, record)).then(|| forms(cx, record));
    let mut all_forms = on_all_cores(&records, read).into_iter();
    cx.visit_each("Rule", |cx, record| {
        let Some(mut forms) = all_forms.next().flatten().transpose()? else { return Ok(()) };
        names.give(cx, record, &mut forms);
        rules.append(&mut forms);
        Ok(())
    });
    if cx.errors.is_empty() {
        cx.visit_each("RuleExample", |cx, record| {
            if examples::is_example(cx, record) {
                let mut found = examples::read(cx, record, &rules)?;
                cx.program.examples.append(&mut found);
            }
            Ok(())
        });
    }
    order::sort(&mut rules);
    cx.program.rules = rules.into();
    inherit_clobbers(&mut cx.program);
}

/// A pseudo changes the flags that any of its expansions does, whether or not its record says so.
fn inherit_clobbers(program: &mut Program) {
    let Program { rules, machine, .. } = program;
    let mut has_grown = true;
    while std::mem::take(&mut has_grown) {
        for rule in rules.values().iter().filter(|rule| rule.kind == RuleKind::Expand) {
            let NodeKind::Instruction { instruction: pseudo, .. } = rule.nodes[rule.root].kind else {
                continue;
            };
            for flags in machine.flags.ids() {
                let is_written = rule.emitted().any(|(_, part, _)| machine.instructions[part].writes(flags));
                if is_written && !machine.instructions[pseudo].writes(flags) {
                    machine.instructions[pseudo].clobbers.push(flags);
                    has_grown = true;
                }
            }
        }
    }
}

/// A rule for each choice of forms that can apply. It is an error if none can.
fn forms(cx: &Context, record: &Record) -> Result<Vec<Rule>> {
    if cx.is_a_in("addressing.pat", record, "AddressPat") {
        return forms_as(cx, record, RuleKind::AddressPat);
    }
    if cx.is_a_in("fusions.pat", record, "Fuse") {
        return forms_as(cx, record, RuleKind::Fuse);
    }
    if cx.is_a_in("ties.pat", record, "Retie") {
        return forms_as(cx, record, RuleKind::Retie);
    }
    let Some(&(_, kind)) = KINDS.iter().find(|(class, _)| record.is_a(class)) else {
        let message = format!("`{}` is a rule of no kind", record.name());
        return Err(
            error(record.span(), message, "").help("derive it from `Combine`, `Lower`, `Pat` or their kin")
        );
    };
    forms_as(cx, record, kind)
}

fn forms_as(cx: &Context, record: &Record, kind: RuleKind) -> Result<Vec<Rule>> {
    let mut rules = Vec::new();
    let mut excuse = None;
    let mut choices = Choices::default();
    for form in 0..MAX_FORMS {
        let mut draft = Draft::new(cx, record, kind, &mut choices)?;
        let root = draft.left_side()?;
        let replacement = draft.right_side(root)?;
        match draft.finish(root, replacement)? {
            Finished::Rule(rule) => rules.push(Rule { form, ..*rule }),
            Finished::Inapplicable(reason) => excuse = excuse.or(Some(reason)),
        }
        if !choices.advance() {
            return match excuse {
                Some(reason) if rules.is_empty() => Err(reason),
                _ => Ok(rules),
            };
        }
    }
    Err(error(record.span(), format!("this rule's fragments have more than {MAX_FORMS} combinations"), ""))
}
