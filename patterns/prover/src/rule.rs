//! Proves one record: each instance of each of its forms, from the narrowest up.

use patsel_meaning::Terms;
use patsel_patterns::model::{NodeKind, Program, Rule};
use patsel_patterns::obligations::{Lanes, Obligation, Role, Subject};

use crate::answer::NoAnswer;
use crate::instance::{self, Experience, Verdict};
use crate::oracle::{Engine, Oracle, Query};
use crate::recheck::Rechecker;
use crate::{Outcome, Reason, RuleReport};

pub fn prove<'a>(
    program: &'a Program,
    forms: Vec<&'a Rule>,
    oracle: &Oracle,
    rechecker: Option<&Rechecker>,
    widest: u32,
    advance: &(impl Fn() + Sync),
) -> RuleReport<'a> {
    let mut subjects: Vec<Subject> = forms.iter().flat_map(|form| Subject::all(program, form)).collect();
    subjects.sort_by_key(Subject::width);
    let (mut proved, mut experience, mut refutation) = (Vec::new(), Experience::default(), None);
    let mut first_unproved: Option<(u32, Reason)> = None;
    let mut crash = None;
    let mut has_stalled = false;
    for subject in &subjects {
        // What took too long at one width takes longer at the next.
        let is_hopeless = first_unproved
            .as_ref()
            .is_some_and(|(width, reason)| reason.is_time() && *width < subject.width());
        if refutation.is_none() && crash.is_none() {
            let verdict = if is_hopeless || subject.width() > widest {
                instance::give_up(*subject, oracle)
            } else {
                instance::decide(*subject, oracle, &mut experience)
            };
            let verdict = match (verdict, rechecker) {
                (Verdict::Proved, Some(rechecker)) => rechecker.verdict(*subject, &mut has_stalled),
                (verdict, _) => verdict,
            };
            match verdict {
                Verdict::Proved => proved.push(subject.width()),
                Verdict::Refuted(found) => refutation = Some(found),
                Verdict::Unproved(Reason::Solver(why)) => crash = Some(why),
                Verdict::Unproved(reason) => drop(first_unproved.get_or_insert((subject.width(), reason))),
            }
        }
        advance();
    }
    let is_untested = !experience.has_fired
        && refutation.is_none()
        && subjects.iter().all(|subject| subject.width() <= widest);
    let example = is_untested.then(|| example(&subjects, oracle));
    if let Some(Guard::Crashed(why)) = &example {
        crash.get_or_insert_with(|| why.clone());
    }
    let outcome = match (refutation, first_unproved) {
        (Some(refutation), _) => Outcome::Refuted(refutation),
        _ if let Some(why) = crash => Outcome::Unproved { reason: Reason::Solver(why), proved_up_to: None },
        _ if example == Some(Guard::Never) => Outcome::NeverFires,
        (None, None) => Outcome::Proved,
        (None, Some((width, reason))) => Outcome::Unproved {
            reason,
            proved_up_to: proved.iter().copied().filter(|proved| *proved < width).max(),
        },
    };
    RuleReport {
        name: &forms[0].name,
        origin: &forms[0].origin,
        trusted: forms[0].trusted.as_deref(),
        instances: subjects.len(),
        proved_instances: proved.len(),
        outcome,
        example: if let Some(Guard::Holds(text)) = example { text } else { None },
        forms,
    }
}

#[derive(PartialEq, Eq)]
enum Guard {
    /// For these constants, written as an entry of `Examples`.
    Holds(Option<String>),
    Never,
    Undecided,
    Crashed(String),
}

/// Asks the solver about a guard that no sample has satisfied.
fn example(subjects: &[Subject], oracle: &Oracle) -> Guard {
    let mut guard = Guard::Never;
    for &subject in subjects {
        let Ok(obligation) = Obligation::of(subject, Lanes::Few, &[]) else { return Guard::Undecided };
        let query = Query::new(&obligation.terms, obligation.fires);
        match oracle.can_hold(&query, Engine::Solver, oracle.time_limit) {
            Ok(true) => return Guard::Holds(example_text(subject, &obligation, oracle)),
            Ok(false) => {}
            Err(NoAnswer::Failed(why)) => return Guard::Crashed(why),
            Err(_) => guard = Guard::Undecided,
        }
    }
    guard
}

fn example_text(subject: Subject, obligation: &Obligation, oracle: &Oracle) -> Option<String> {
    let terms: &Terms = &obligation.terms;
    let model = oracle.model(terms, obligation.fires, &[]).ok()?;
    let constants = obligation.unknowns.iter().filter_map(|unknown| {
        let node = &subject.rule.nodes[unknown.node];
        let name = node
            .name
            .as_ref()
            .filter(|_| node.kind == NodeKind::Constant && matches!(unknown.role, Role::Value))?;
        Some(format!("{}:${name}", model.get(&unknown.term)?.as_i64()))
    });
    let constants: Vec<String> = constants.collect();
    (!constants.is_empty()).then(|| format!("(ops {})", constants.join(", ")))
}
