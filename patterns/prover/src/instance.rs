//! Decides one instance of a rule.

use std::time::{Duration, Instant};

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
const FIRST_SHARE: u32 = 20;
/// And this share to show that a leaf has few values.
const CONFINEMENT_SHARE: u32 = 4;
/// Cases multiply the time, and a limit below this asks for a quick answer.
const LEAST_LIMIT_FOR_SPLITS: Duration = Duration::from_secs(1);
const MAX_SPLITS: usize = 2;
/// Enough for two shift amounts at 128 bits; and at 64 bits, for all that they leave to need the solver.
const MAX_CASES: usize = 21_000;
const MAX_SPLIT_QUERIES: usize = 2200;

pub enum Verdict {
    Proved,
    Refuted(Refutation),
    Unproved(Reason),
}

/// What the narrower instances of a rule have shown.
pub struct Experience {
    /// A sample has satisfied the rule's guards.
    pub has_fired: bool,
    /// Splitting into cases has succeeded where a quick query did not, so it is now tried first.
    splits: bool,
    deadline: Option<Instant>,
}

impl Experience {
    pub fn within(limit: Option<Duration>) -> Experience {
        Experience { has_fired: false, splits: false, deadline: limit.map(|limit| Instant::now() + limit) }
    }

    fn is_late(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() > deadline)
    }
}

pub fn decide(subject: Subject, oracle: &Oracle, experience: &mut Experience) -> Verdict {
    let case = match Case::new(subject, oracle, Vec::new()) {
        Ok(case) => case,
        Err(reason) => return Verdict::Unproved(reason),
    };
    let is_known = case
        .conditions()
        .into_iter()
        .all(|condition| oracle.is_known_impossible(&case.obligation.terms, condition));
    if is_known && experience.has_fired {
        return Verdict::Proved;
    }
    let mut sampler = Sampler::new(subject, &case.obligation).ok();
    let sample =
        |sampler: &mut Option<Sampler>, effort| Some(case.refuted(&sampler.as_mut()?.refute(effort)?));
    let verdict = match sample(&mut sampler, FIRST_EFFORT) {
        Some(verdict) => verdict,
        None if is_known => Verdict::Proved,
        None => match case.decide(sampler.as_ref(), experience) {
            unproved @ Verdict::Unproved(_) => sample(&mut sampler, LAST_EFFORT).unwrap_or(unproved),
            verdict => verdict,
        },
    };
    experience.has_fired |= sampler.is_some_and(|sampler| sampler.has_fired());
    verdict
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

    fn decide(&self, sampler: Option<&Sampler>, experience: &mut Experience) -> Verdict {
        if experience.is_late() && !self.obligation.failures.is_empty() {
            return self.out_of_time();
        }
        let candidates = sampler.map(|sampler| self.candidates(sampler)).unwrap_or_default();
        if candidates.is_empty() || self.oracle.time_limit < LEAST_LIMIT_FOR_SPLITS {
            return self.ask(self.oracle.time_limit);
        }
        if !experience.splits {
            match self.ask(self.oracle.time_limit / FIRST_SHARE) {
                Verdict::Unproved(reason) if reason.is_time() => {}
                verdict => return verdict,
            }
        }
        let Some(verdict) = self.split(candidates, experience) else {
            return self.ask(self.oracle.time_limit);
        };
        if let Verdict::Proved = verdict {
            experience.splits = true;
            self.conditions()
                .into_iter()
                .for_each(|condition| self.oracle.note_impossible(&self.obligation.terms, condition));
        }
        verdict
    }

    /// What must be impossible. Lanes are asked about one by one, since most are the same question.
    fn conditions(&self) -> Vec<Term> {
        let Obligation { failures, fails, .. } = &self.obligation;
        let has_vectors = self.subject.instance.types.values().iter().any(|ty| ty.is_vector());
        if has_vectors || failures.is_empty() {
            failures.iter().map(|failure| failure.when).collect()
        } else {
            vec![*fails]
        }
    }

    fn ask(&self, limit: Duration) -> Verdict {
        let terms = &self.obligation.terms;
        for condition in self.conditions() {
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

    /// The leaves, constants first, that samples have kept within a small set of values; and that set.
    fn candidates(&self, sampler: &Sampler) -> Vec<(&Unknown, Vec<U256>)> {
        let leaves = self.obligation.unknowns.iter().filter(|unknown| self.may_pin(unknown));
        let candidates = leaves.flat_map(|leaf| {
            let seen = sampler.recent_values(leaf.term);
            let fits =
                move |family: &Vec<U256>| !seen.is_empty() && seen.iter().all(|value| family.contains(value));
            families(self.obligation.terms.width(leaf.term))
                .into_iter()
                .filter(fits)
                .map(move |values| (leaf, values))
        });
        let mut candidates: Vec<_> = candidates.collect();
        candidates.sort_by_key(|(leaf, _)| self.subject.rule.nodes[leaf.node].kind == NodeKind::Value);
        candidates
    }

    /// Decides each case of the leaves that have few values wherever the rule could fail, if there are such leaves.
    /// With a shift amount known, the two sides often become the same bits, and the solver is not needed.
    fn split(&self, candidates: Vec<(&Unknown, Vec<U256>)>, experience: &Experience) -> Option<Verdict> {
        let mut confined: Vec<(NodeId, Vec<U256>)> = Vec::new();
        for (leaf, values) in candidates {
            let is_wanted =
                confined.len() < MAX_SPLITS && confined.iter().all(|(node, _)| *node != leaf.node);
            if is_wanted && self.is_confined(leaf.term, &values) {
                confined.push((leaf.node, values));
            }
        }
        let mut splits = (1..=confined.len()).rev().map(|count| &confined[..count]);
        let verdict = splits.find_map(|leaves| {
            let (cases, mut queries) = (leaves.iter().map(|(_, values)| values.len()), MAX_SPLIT_QUERIES);
            (cases.product::<usize>() <= MAX_CASES)
                .then(|| self.each_case(leaves, &mut queries, experience))?
        })?;
        Some(match verdict {
            Verdict::Unproved(Reason::Time) => self.out_of_time(),
            verdict => verdict,
        })
    }

    fn out_of_time(&self) -> Verdict {
        let is_nonlinear = self.obligation.terms.is_nonlinear(&[self.obligation.fails]);
        Verdict::Unproved(if is_nonlinear { Reason::Nonlinear } else { Reason::Time })
    }

    /// `None` if more than `queries` of the cases need the solver.
    fn each_case(
        &self,
        leaves: &[(NodeId, Vec<U256>)],
        queries: &mut usize,
        experience: &Experience,
    ) -> Option<Verdict> {
        if self.obligation.failures.is_empty() {
            return Some(Verdict::Proved);
        }
        if experience.is_late() {
            return Some(Verdict::Unproved(Reason::Time));
        }
        let Some(((leaf, values), others)) = leaves.split_first() else {
            *queries = queries.checked_sub(1)?;
            return Some(self.ask(self.oracle.time_limit));
        };
        for value in values {
            let pins = [&self.pins[..], &[(*leaf, *value)]].concat();
            match Case::new(self.subject, self.oracle, pins) {
                Ok(case) => match case.each_case(others, queries, experience)? {
                    Verdict::Proved => {}
                    verdict => return Some(verdict),
                },
                Err(reason) => return Some(Verdict::Unproved(reason)),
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
        let fires_and_matters = terms.and(*fires, *matters);
        let mut is_impossible = |condition| {
            let condition = terms.and(outside, condition);
            self.oracle.can_hold(&terms, condition, self.oracle.time_limit / CONFINEMENT_SHARE) == Ok(false)
        };
        // The first two questions are easy, and nearly always settle it.
        is_impossible(fires_and_matters) && (is_impossible(*fires) || is_impossible(*fails))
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
