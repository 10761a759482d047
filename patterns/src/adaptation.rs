//! Leaves out the library's rules that are wrong under an IR's own meanings.

use crate::model::{Program, Rule};
use crate::obligations::{Lanes, Obligation, Subject};
use crate::parallel::on_all_cores;
use crate::sampling::Sampler;

/// In steps of the evaluator, for each instance. Nobody has read these rules with the new meanings in mind, so they
/// get more than a file's own do.
const EFFORT: usize = 100_000;

pub fn drop_wrong_rules(program: &mut Program) {
    let adapted: Vec<&Rule> = program.rules.values().iter().filter(|rule| rule.is_adapted).collect();
    let mut faults = on_all_cores(&adapted, |rule| fault(program, rule)).into_iter();
    let Some(ir) = &mut program.own_ir else { return };

    let (mut kept, mut wrong) = (Vec::new(), Vec::new());
    for rule in std::mem::take(&mut program.rules).into_values() {
        match rule.is_adapted.then(|| faults.next()).flatten().flatten() {
            Some(fault) => wrong.push((rule.name, fault)),
            None => kept.push(rule),
        }
    }
    wrong.retain(|(name, _)| kept.iter().all(|rule| rule.name != *name));
    ir.left_out.append(&mut wrong);
    ir.left_out.sort();
    ir.left_out.dedup_by(|second, first| second.0 == first.0);
    program.rules = kept.into();
}

/// Why `rule` cannot be kept. An instance that could not be tried is reason enough.
fn fault(program: &Program, rule: &Rule) -> Option<String> {
    Subject::all(program, rule).into_iter().find_map(|subject| {
        let untried = || Some(format!("it could not be tried at {}", subject.describe()));
        let Ok(obligation) = Obligation::of(subject, Lanes::Few, &[]) else { return untried() };
        if obligation.terms.as_constant(obligation.fires) == Some(0u8.into()) {
            return None;
        }
        let mut sampler = Sampler::new(subject, &obligation);
        let mut found = sampler.refute(EFFORT);
        if found.is_none() && !sampler.has_mattered() {
            found = sampler.persist(EFFORT, EFFORT);
        }
        match found {
            Some(_) => Some(format!("it is wrong at {}", subject.describe())),
            None if sampler.has_fired() => None,
            None => untried(),
        }
    })
}
