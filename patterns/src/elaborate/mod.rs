//! Records to a [`Program`]: names resolved, expressions checked, fragments expanded, types inferred.

mod claims;
mod encodings;
mod exchanges;
mod fields;
mod instructions;
mod machine;
mod memory_forms;
mod offsets;
mod operations;
mod overrides;
mod own_ir;
mod peepholes;
mod placements;
mod refinement;
mod restatement;
mod rules;
mod scope;
mod subtargets;
mod symmetry;
mod typing;
mod vocabulary;

use std::collections::BTreeMap;

use patsel_core::Op;
use patsel_tablegen::{Diagnostic, Diagnostics, Record, Records, Sources, Value};

use crate::model::{Operation, Origin, Program};
use vocabulary::Entity;

type Result<T> = std::result::Result<T, Diagnostic>;

/// Declares the records of some classes.
type Declarer = fn(&mut Context);

/// All that rules are written in terms of.
const MEANINGS: &[Declarer] = &[
    subtargets::declare,
    vocabulary::declare,
    operations::declare,
    machine::declare,
    instructions::declare,
    placements::declare,
    encodings::declare,
];

const RULES: &[Declarer] = &[exchanges::find_swaps, claims::declare, rules::declare, overrides::warn];

/// About the meanings as they finally stand.
const CLAIMS: &[Declarer] =
    &[exchanges::claim, offsets::claim, memory_forms::declare, peepholes::declare, refinement::claim];

/// Gives the records their meaning in patsel.
pub fn elaborate(
    records: &Records,
    sources: &Sources,
    with_rules: bool,
) -> std::result::Result<Program, Diagnostics> {
    let mut cx = Context {
        records,
        sources,
        entities: vec![None; records.id_bound()],
        redefinitions: BTreeMap::new(),
        program: Program::default(),
        errors: Diagnostics::default(),
    };
    // A step builds on those before it, so their errors would only echo in it.
    let (rules, claims) = if with_rules { (RULES, CLAIMS) } else { Default::default() };
    for step in [MEANINGS, rules, &[own_ir::declare, symmetry::declare], claims].concat() {
        step(&mut cx);
        if !cx.errors.is_empty() {
            return Err(cx.errors);
        }
    }
    Ok(cx.program)
}

struct Context<'a> {
    records: &'a Records,
    sources: &'a Sources,
    /// What each record has been declared as.
    entities: Vec<Option<Entity>>,
    /// The meanings that replace built-in ones, once the rules have been read.
    redefinitions: BTreeMap<Op, Operation>,
    program: Program,
    errors: Diagnostics,
}

impl<'a> Context<'a> {
    /// Declares each record of a class, and goes on after an error.
    fn declare_each(
        &mut self,
        class: &str,
        mut declare: impl FnMut(&mut Self, &'a Record) -> Result<Entity>,
    ) {
        self.visit_each(class, |cx, record| {
            cx.entities[record.id().index()] = Some(declare(cx, record)?);
            Ok(())
        });
    }

    fn visit_each(&mut self, class: &str, mut visit: impl FnMut(&mut Self, &'a Record) -> Result<()>) {
        for record in self.records.derived_from(class) {
            if let Err(error) = visit(self, record) {
                self.errors.push(error.labels(record.chain(self.records)));
            }
        }
    }

    fn entity(&self, value: &Value) -> Option<&Entity> {
        self.entities[value.as_record()?.index()].as_ref()
    }

    /// Whether a record is of a class of a built-in file, and not of one that a user has given the same name.
    fn is_a_in(&self, file: &str, record: &Record, class: &str) -> bool {
        record.is_a(class) && self.sources.has_built_in(file)
    }

    fn origin(&self, record: &Record) -> Origin {
        let steps: Vec<_> =
            record.chain(self.records).into_iter().map(|label| (label.span, label.text)).collect();
        let mut spans = steps.iter().map(|(span, _)| *span).chain([record.span()]);
        let is_built_in = spans.all(|span| self.sources.is_built_in(span));
        Origin { span: record.span(), steps, is_built_in }
    }
}
