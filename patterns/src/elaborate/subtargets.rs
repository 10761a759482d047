//! Features, predicates, modes and processors.

use patsel_core::FeatureSet;
use patsel_tablegen::{Record, Span, Value};

use super::fields::{Fields, error};
use super::vocabulary::Entity;
use super::{Context, Result};
use crate::model::{Condition, Feature, Mode, ModeSet, Processor};

/// How many ways a predicate may have of holding. It keeps negation, which multiplies them, quick.
const MAX_CASES: usize = 64;

pub(super) fn declare(cx: &mut Context) {
    // A record can name only earlier ones, so one pass in order meets no cycle.
    cx.declare_each("Predicate", |cx, record| {
        if record.is_a("SubtargetFeature") {
            return feature(cx, record);
        }
        let field = record.required("Condition")?;
        let condition = cx.condition(&field.value, field.span)?;
        if !record.is_a("Mode") {
            return Ok(Entity::Predicate(condition));
        }
        if cx.program.subtargets.modes.len() == ModeSet::CAPACITY {
            return Err(error(
                record.span(),
                format!("a target has at most {} modes", ModeSet::CAPACITY),
                "",
            ));
        }
        Ok(Entity::Mode(cx.program.subtargets.modes.push(Mode { name: record.name().to_owned(), condition })))
    });
    if cx.program.subtargets.modes.is_empty() {
        cx.program.subtargets.modes.push(Mode { name: String::new(), condition: Condition::always() });
    }
    cx.visit_each("Processor", processor);
}

fn feature(cx: &mut Context, record: &Record) -> Result<Entity> {
    let features = &cx.program.subtargets.features;
    if features.len() == FeatureSet::CAPACITY {
        return Err(error(
            record.span(),
            format!("a target has at most {} features", FeatureSet::CAPACITY),
            "",
        ));
    }
    let attribute = record.text("Name")?.to_owned();
    if let Some(other) = features.values().iter().find(|other| other.attribute == attribute) {
        let message = format!("`{}` and `{}` are both called \"{attribute}\"", other.name, record.name());
        return Err(error(record.span_of("Name"), message, ""));
    }
    let implied = record.read("Implies", "a list of features", |list| cx.feature_set(list))?;
    let implied = implied | FeatureSet::single(features.len());
    let feature = Feature { name: record.name().to_owned(), attribute, implied };
    Ok(Entity::Feature(cx.program.subtargets.features.push(feature)))
}

fn processor(cx: &mut Context, record: &Record) -> Result<()> {
    let processor = Processor {
        name: record.text("Name")?.to_owned(),
        span: record.span(),
        features: record.read("Features", "a list of features", |list| cx.feature_set(list))?,
        options: record.list("Options", "lists of features", |list| cx.feature_set(list))?,
    };
    let subtargets = &mut cx.program.subtargets;
    if let Some(first) = subtargets.processors.iter().find(|other| other.name == processor.name) {
        let message = format!("two processors are called \"{}\"", processor.name);
        return Err(error(record.span(), message, "the second").label(first.span, "the first"));
    }
    for option in processor.options.iter().copied().chain([FeatureSet::EMPTY]) {
        let modes = subtargets.modes.values().iter();
        let holding = modes.filter(|mode| mode.condition.holds(processor.features | option)).count();
        if holding != 1 {
            let message = format!("exactly one mode must hold on \"{}\", but {holding} do", processor.name);
            return Err(error(record.span(), message, ""));
        }
    }
    subtargets.processors.push(processor);
    Ok(())
}

impl Context<'_> {
    fn feature_set(&self, list: &Value) -> Option<FeatureSet> {
        list.as_list()?.iter().try_fold(FeatureSet::EMPTY, |set, item| match self.entity(item)? {
            Entity::Feature(id) => Some(set | self.program.subtargets.features[*id].implied),
            _ => None,
        })
    }

    /// All of the record's `Predicates`.
    pub(super) fn predicates(&self, record: &Record) -> Result<Condition> {
        let span = record.span_of("Predicates");
        let predicates = record.read("Predicates", "a list", Value::as_list)?;
        predicates
            .iter()
            .try_fold(Condition::always(), |all, item| bounded(all.and(&self.condition(item, span)?), span))
    }

    pub(super) fn condition(&self, value: &Value, span: Span) -> Result<Condition> {
        let subtargets = &self.program.subtargets;
        let Some(dag) = value.as_dag() else {
            return match self.entity(value) {
                Some(Entity::Feature(id)) => Ok(Condition::having(&subtargets.features[*id])),
                Some(Entity::Mode(id)) => Ok(subtargets.modes[*id].condition.clone()),
                Some(Entity::Predicate(condition)) => Ok(condition.clone()),
                _ => Err(error(
                    span,
                    format!("`{}` is not a feature or predicate", self.records.show(value)),
                    "",
                )),
            };
        };
        let parts =
            dag.args.iter().map(|part| self.condition(&part.value, part.span)).collect::<Result<Vec<_>>>()?;
        match (dag.operator.value.as_record().map(|id| self.records[id].name()), &parts[..]) {
            (Some("and"), _) => {
                parts.iter().try_fold(Condition::always(), |all, part| bounded(all.and(part), span))
            }
            (Some("or"), _) => {
                parts.iter().try_fold(Condition::never(), |any, part| bounded(any.or(part), span))
            }
            (Some("not"), [part]) => part.each_case().try_fold(Condition::always(), |none, case| {
                bounded(none.and(&case.negated(&subtargets.features)), span)
            }),
            _ => Err(error(dag.span, "a condition is `(and ...)`, `(or ...)` or `(not x)`", "")),
        }
    }
}

fn bounded(condition: Condition, span: Span) -> Result<Condition> {
    if condition.cases().len() > MAX_CASES {
        return Err(error(span, format!("this predicate has more than {MAX_CASES} ways of holding"), ""));
    }
    Ok(condition)
}
