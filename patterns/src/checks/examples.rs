//! The examples that stand beside rules.

use patsel_core::FeatureSet;
use patsel_tablegen::Diagnostic;

use super::refutation::Firing;
use super::workbench::{Decided, Undecided, Workbench};
use crate::interpreter::{Cause, RuleIndex, attempt, obstacle};
use crate::model::{Example, NodeId, Outcome, Program, Rule};
use crate::obligations::Subject;

const DEPTH_SHOWN: u32 = 8;

pub fn find(program: &Program) -> Vec<Diagnostic> {
    if program.examples.is_empty() {
        return Vec::new();
    }
    let index = RuleIndex::new(program);
    program.examples.iter().filter_map(|example| failure(program, &index, example)).collect()
}

fn failure(program: &Program, index: &RuleIndex, example: &Example) -> Option<Diagnostic> {
    let forms: Vec<&Rule> = program.rules.values().iter().filter(|rule| rule.name == example.rule).collect();
    if let Some(why) = forms.iter().copied().chain([&example.sides]).find_map(|rule| obstacle(program, rule))
    {
        return Some(example.sides.error(format!("rule `{}` cannot have an example", example.rule), why));
    }
    let condition = example.sides.condition.and(&forms[0].condition);
    let mut subtargets: Vec<FeatureSet> =
        program.subtargets.declared().map(|(_, features)| features).collect();
    if subtargets.is_empty() {
        subtargets.extend(condition.cases().iter().map(|case| case.present));
    }
    let mut is_tried = false;
    for subject in Subject::all(program, &example.sides) {
        for &features in subtargets.iter().filter(|features| condition.holds(**features)) {
            let mode =
                program.subtargets.mode_of(features).filter(|mode| subject.instance.modes.contains(*mode));
            let Some(mode) = mode else { continue };
            is_tried = true;
            let mut trial = Trial {
                program,
                bench: Workbench::new(program, index, features, mode),
                example,
                forms: &forms,
            };
            let error =
                trial.run(subject).unwrap_or_else(|Undecided| {
                    let error = example.sides.error("this example cannot be tried".to_owned(), "");
                    Some(error.note(
                        "it depends on a `RustGuard`, on floats, or on a fact that only a compiler has",
                    ))
                });
            if let Some(error) = error {
                return Some(error.note(format!("at {}", subject.describe())));
            }
        }
    }
    let message = format!("no subtarget has both this example and rule `{}`", example.rule);
    (!is_tried).then(|| example.sides.error(message, ""))
}

struct Trial<'a, 'e> {
    program: &'a Program,
    bench: Workbench<'a>,
    example: &'a Example,
    forms: &'e [&'a Rule],
}

impl<'a> Trial<'a, '_> {
    fn run(&mut self, subject: Subject<'a>) -> Decided<Option<Diagnostic>> {
        let Example { rule: name, must_fire, sides } = self.example;
        let input = self.bench.left_side(&Firing { subject, witness: Vec::new() })?;
        let error = |message: String| sides.error(message, "");
        let Ok(written) = attempt(self.program, sides, &mut self.bench, input) else {
            let folded = self.bench.text(input, DEPTH_SHOWN);
            return Ok(Some(error(format!(
                "no rule sees this example: its constants fold, and leave {folded}"
            ))));
        };
        let fired = match self.bench.first_match(self.forms[0].kind, input)? {
            Some(fired) if fired.rule.name == *name => fired,
            _ if !must_fire => return Ok(None),
            other => {
                let error = error(format!("rule `{name}` does not fire on its example"));
                return Ok(Some(self.why_not(error, input, other.map(|other| other.rule))));
            }
        };
        if !must_fire {
            let error = error(format!("rule `{name}` fires on an example that forbids it"));
            return Ok(Some(error.label(fired.rule.origin.span, "this matches")));
        }
        if !matches!(sides.outcome, Outcome::Replace(_)) {
            return Ok(None);
        }
        let found = fired.replacement(&mut self.bench).ok_or(Undecided)?;
        let wanted = written.replacement(&mut self.bench).ok_or(Undecided)?;
        Ok((found != wanted).then(|| {
            let [found, wanted] = [found, wanted].map(|value| self.bench.text(value, DEPTH_SHOWN));
            error(format!("rule `{name}` gives {found}, and its example expects {wanted}"))
                .label(fired.rule.origin.span, "the rule")
        }))
    }

    fn why_not(&mut self, error: Diagnostic, input: NodeId, winner: Option<&Rule>) -> Diagnostic {
        let attempts =
            self.forms.iter().map(|form| attempt(self.program, form, &mut self.bench, input).err());
        let mismatches: Option<Vec<_>> = attempts.collect();
        match (mismatches.and_then(|all| all.into_iter().max_by_key(|mismatch| mismatch.progress)), winner) {
            (Some(mismatch), _) => {
                let reason = match mismatch.cause {
                    Cause::Guard(_) => "this does not hold",
                    Cause::NoValue(_) => "this has no value",
                    Cause::Type(..) | Cause::Mode => "this does not take the example's type",
                    _ => "this does not match",
                };
                error.label(mismatch.span, reason)
            }
            (None, Some(winner)) => error.label(winner.origin.span, format!("`{}` comes first", winner.name)),
            (None, None) => error,
        }
    }
}
