//! Decides one instance of a rule.

use std::time::Duration;

use patsel_meaning::{Term, Terms, U256, mask};
use patsel_patterns::model::{NodeId, NodeKind};
use patsel_patterns::obligations::{Lanes, Obligation, Role, Subject, Unknown};
use patsel_patterns::sampling::{Counterexample, Memory, Sampler};

use crate::oracle::Oracle;
use crate::solver::Silence;
use crate::{Reason, Refutation};

/// Sampling first gives smaller counterexamples than the solver's, and sooner. It goes on longer where that fails.
const FIRST_EFFORT: usize = 20_000;
const LAST_EFFORT: usize = 2_000_000;
/// A query gets this share of the time limit before it is split into cases.
const FIRST_SHARE: u32 = 10;
const MAX_SPLITS: usize = 2;

pub enum Verdict {
    Proved,
    Refuted(Refutation),
    Unproved(Reason),
}

/// The verdict, and whether a sample satisfied the rule's guards.
pub fn decide(subject: Subject, oracle: &Oracle) -> (Verdict, bool) {
    let case = match Case::new(subject, oracle, Vec::new()) {
        Ok(case) => case,
        Err(reason) => return (Verdict::Unproved(reason), true),
    };
    let mut sampler = Sampler::new(subject, &case.obligation).ok();
    let mut sample = |effort| sampler.as_mut()?.refute(effort).map(|found| case.refuted(&found));
    let verdict = match sample(FIRST_EFFORT).unwrap_or_else(|| case.decide()) {
        unproved @ Verdict::Unproved(_) => sample(LAST_EFFORT).unwrap_or(unproved),
        verdict => verdict,
    };
    (verdict, sampler.is_some_and(|sampler| sampler.has_fired()))
}

/// Looks for a counterexample without the solver.
pub fn sample(subject: Subject, oracle: &Oracle) -> Option<Refutation> {
    let case = Case::new(subject, oracle, Vec::new()).ok()?;
    let found = Sampler::new(subject, &case.obligation).ok()?.refute(5 * FIRST_EFFORT)?;
    if let Verdict::Refuted(refutation) = case.refuted(&found) { Some(refutation) } else { None }
}

/// An instance, perhaps with some of its leaves pinned to values.
struct Case<'a> {
    subject: Subject<'a>,
    oracle: &'a Oracle,
    pins: Vec<(NodeId, U256)>,
    obligation: Obligation,
}

impl<'a> Case<'a> {
    fn new(subject: Subject<'a>, oracle: &'a Oracle, pins: Vec<(NodeId, U256)>) -> Result<Case<'a>, Reason> {
        let obligation =
            Obligation::of(subject, Lanes::All, &pins).map_err(|why| Reason::Unsupported(why.0))?;
        Ok(Case { subject, oracle, pins, obligation })
    }

    fn first_limit(&self) -> Duration {
        self.oracle.time_limit / FIRST_SHARE
    }

    fn decide(&self) -> Verdict {
        match self.ask(self.first_limit()) {
            Verdict::Unproved(Reason::Time | Reason::Nonlinear) => {
                self.split().unwrap_or_else(|| self.ask(self.oracle.time_limit))
            }
            verdict => verdict,
        }
    }

    fn ask(&self, limit: Duration) -> Verdict {
        let Obligation { terms, failures, fails, .. } = &self.obligation;
        let has_vectors = self.subject.instance.types.values().iter().any(|ty| ty.is_vector());
        let conditions =
            if has_vectors { failures.iter().map(|failure| failure.when).collect() } else { vec![*fails] };
        for condition in conditions {
            let answer = self.oracle.can_hold(terms, condition, limit);
            let verdict = answer.and_then(|can_fail| can_fail.then(|| self.confirm(condition)).transpose());
            return match verdict {
                Ok(None) => continue,
                Ok(Some(verdict)) => verdict,
                Err(Silence::OutOfTime) if terms.is_nonlinear(&[condition]) => {
                    Verdict::Unproved(Reason::Nonlinear)
                }
                Err(Silence::OutOfTime) => Verdict::Unproved(Reason::Time),
                Err(Silence::Failed(why)) => Verdict::Unproved(Reason::Solver(why)),
            };
        }
        Verdict::Proved
    }

    /// Runs the solver's model. Only what the evaluator also finds wrong is a counterexample.
    fn confirm(&self, condition: Term) -> Result<Verdict, Silence> {
        let mut terms = self.obligation.terms.clone();
        let mut bytes = Vec::new();
        for &(start, count) in &self.obligation.loads {
            for offset in 0..count {
                let offset = terms.constant(terms.width(start), offset);
                let address = terms.add(start, offset);
                bytes.push([address, terms.byte(address)]);
            }
        }
        let model = self.oracle.model(&terms, condition, bytes.as_flattened())?;
        let memory =
            bytes.iter().map(|[address, byte]| (model[address].as_u64(), model[byte].as_u8())).collect();
        Ok(match Counterexample::confirm(&self.obligation, model, Memory::given(memory)) {
            Some(found) => self.refuted(&found),
            None if terms.uninterpreted(&[condition]).floats => Verdict::Unproved(Reason::Floats),
            None => Verdict::Unproved(Reason::Solver(
                "its counterexample does not fail when it is run".to_owned(),
            )),
        })
    }

    fn refuted(&self, found: &Counterexample) -> Verdict {
        if let Some(method) = &self.subject.rule.rust_guard {
            return Verdict::Unproved(Reason::Rust(method.clone()));
        }
        Verdict::Refuted(Refutation {
            fault: found.failure(&self.obligation).fault.clone(),
            types: self.subject.describe(),
            values: found.lines(self.subject, &self.obligation),
            error: found.explain(self.subject, &self.obligation),
        })
    }

    /// Decides each case of a leaf that has few values wherever the rule could fail, if there is such a leaf.
    fn split(&self) -> Option<Verdict> {
        if self.pins.len() >= MAX_SPLITS {
            return None;
        }
        let terms = &self.obligation.terms;
        let mut leaves: Vec<&Unknown> =
            self.obligation.unknowns.iter().filter(|unknown| self.may_pin(unknown)).collect();
        leaves.sort_by_key(|leaf| self.subject.rule.nodes[leaf.node].kind == NodeKind::Value);
        let mut choices =
            leaves.iter().flat_map(|leaf| families(terms.width(leaf.term)).map(|values| (leaf, values)));
        let (leaf, values) = choices.find(|(leaf, values)| self.is_confined(leaf.term, values))?;
        for value in values {
            let pins = [&self.pins[..], &[(leaf.node, value)]].concat();
            match Case::new(self.subject, self.oracle, pins)
                .map_or_else(Verdict::Unproved, |case| case.decide())
            {
                Verdict::Proved => {}
                Verdict::Unproved(Reason::Time) if terms.is_nonlinear(&[self.obligation.fails]) => {
                    return Some(Verdict::Unproved(Reason::Nonlinear));
                }
                verdict => return Some(verdict),
            }
        }
        Some(Verdict::Proved)
    }

    fn may_pin(&self, unknown: &Unknown) -> bool {
        let is_one_number = !self.subject.type_of(unknown.node).is_vector()
            || self.subject.rule.nodes[unknown.node].kind == NodeKind::Constant;
        let terms = &self.obligation.terms;
        matches!(unknown.role, Role::Value)
            && is_one_number
            && terms.width(unknown.term) > 1
            && terms.as_constant(unknown.term).is_none()
    }

    /// Whether the rule is right wherever `leaf` is none of `values`.
    fn is_confined(&self, leaf: Term, values: &[U256]) -> bool {
        let Obligation { terms, fires, matters, fails, .. } = &self.obligation;
        let mut terms: Terms = terms.clone();
        let outside = values.iter().fold(terms.bool(true), |so_far, value| {
            let value = terms.constant(terms.width(leaf), *value);
            let differs = terms.ne(leaf, value);
            terms.and(so_far, differs)
        });
        // The first question is easy, and nearly always settles it.
        [terms.and(*fires, *matters), *fails].into_iter().all(|condition| {
            let condition = terms.and(outside, condition);
            self.oracle.can_hold(&terms, condition, self.first_limit()) == Ok(false)
        })
    }
}

/// The small sets that guards confine a number to: shift amounts, and powers of two with their masks.
fn families(width: u32) -> [Vec<U256>; 2] {
    let powers = (0..width).map(|bit| U256::ONE << bit);
    let around = powers.flat_map(|power| [power, power - 1, power + 1, power.wrapping_neg(), !power]);
    let mut around: Vec<U256> = around.map(|value| value & mask(width)).collect();
    around.sort_unstable();
    around.dedup();
    [(0..=width).map(U256::from).collect(), around]
}
