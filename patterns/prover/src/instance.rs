//! Decides one instance of a rule.

use std::time::Duration;

use patsel_meaning::{Term, U256};
use patsel_patterns::model::NodeId;
use patsel_patterns::obligations::{Lanes, Obligation, Subject};
use patsel_patterns::sampling::{Counterexample, Memory, Sampler};

use crate::answer::NoAnswer;
use crate::cache::CachedAnswer;
use crate::oracle::{Engine, Oracle, Query};
use crate::strategy::{Method, Strategy};
use crate::{Reason, Refutation};

/// Sampling first gives smaller counterexamples than the solver's, and sooner. It goes on longer where that fails.
const FIRST_EFFORT: usize = 20_000;
const LAST_EFFORT: usize = 2_000_000;

pub enum Verdict {
    Proved,
    Refuted(Refutation),
    Unproved(Reason),
}

/// What the narrower instances of a rule have shown.
#[derive(Default)]
pub struct Experience {
    /// A sample has satisfied the rule's guards.
    pub has_fired: bool,
    strategy: Strategy,
}

pub fn decide(subject: Subject, oracle: &Oracle, experience: &mut Experience) -> Verdict {
    let case = match Case::new(subject, oracle, Vec::new()) {
        Ok(case) => case,
        Err(reason) => return Verdict::Unproved(reason),
    };
    let mut open = case.open_queries();
    if !subject.rule.approximations().is_empty() {
        experience.has_fired = true;
        return case.sample(LAST_EFFORT).unwrap_or(Verdict::Unproved(Reason::Approximate));
    }
    if open.is_empty() && experience.has_fired {
        return Verdict::Proved;
    }
    let mut sampler = Sampler::new(subject, &case.obligation);
    let sample = |sampler: &mut Sampler, effort| Some(case.refuted(&sampler.refute(effort)?));
    let verdict = sample(&mut sampler, FIRST_EFFORT).unwrap_or_else(|| {
        match case.decide(&mut open, Some(&sampler), oracle.time_limit, &mut experience.strategy) {
            unproved @ Verdict::Unproved(_) => sample(&mut sampler, LAST_EFFORT).unwrap_or(unproved),
            verdict => verdict,
        }
    });
    experience.has_fired |= sampler.has_fired();
    verdict
}

/// Only samples an instance that would take too long to decide.
pub fn give_up(subject: Subject, oracle: &Oracle) -> Verdict {
    Case::new(subject, oracle, Vec::new()).map_or_else(Verdict::Unproved, |case| {
        case.sample(5 * FIRST_EFFORT).unwrap_or_else(|| case.out_of_time())
    })
}

/// An instance, perhaps with some of its leaves pinned to values.
pub struct Case<'a> {
    pub subject: Subject<'a>,
    pub oracle: &'a Oracle,
    pub pins: Vec<(NodeId, U256)>,
    pub obligation: Obligation,
}

impl<'a> Case<'a> {
    pub fn new(
        subject: Subject<'a>,
        oracle: &'a Oracle,
        pins: Vec<(NodeId, U256)>,
    ) -> Result<Case<'a>, Reason> {
        let obligation =
            Obligation::of(subject, Lanes::All, &pins).map_err(|why| Reason::Unsupported(why.0))?;
        Ok(Case { subject, oracle, pins, obligation })
    }

    fn sample(&self, effort: usize) -> Option<Verdict> {
        Some(self.refuted(&Sampler::new(self.subject, &self.obligation).refute(effort)?))
    }

    /// What must still be shown impossible, the first last. Lanes are asked about one by one, since most are
    /// the same question.
    pub fn open_queries(&self) -> Vec<Query> {
        let Obligation { terms, failures, fails, .. } = &self.obligation;
        let has_vectors = self.subject.instance.types.values().iter().any(|ty| ty.is_vector());
        let conditions = if has_vectors || failures.is_empty() {
            failures.iter().rev().map(|failure| failure.when).collect()
        } else {
            vec![*fails]
        };
        let queries = conditions.into_iter().map(|condition| Query::new(terms, condition));
        queries.filter(|query| self.oracle.recall(query) != Some(CachedAnswer::CanHold(false))).collect()
    }

    /// Only with a `sampler` is it split into cases, which the samples suggest, or may it cite a rule.
    pub fn decide(
        &self,
        open: &mut Vec<Query>,
        sampler: Option<&Sampler>,
        limit: Duration,
        strategy: &mut Strategy,
    ) -> Verdict {
        match open.last() {
            None => return Verdict::Proved,
            Some(query) if self.oracle.has_given_up_on(query, limit) => return self.out_of_time(),
            Some(_) => {}
        }
        let answer = strategy.pursue(limit, |method, time| match method {
            Method::Whole(engine) => self.ask(open, engine, time),
            Method::Citing if sampler.is_none() => Err(NoAnswer::Unsuited),
            Method::Citing => self.close_each(open, |query| self.cite(query, time).map(|()| None)),
            Method::Integers => self.close_each(open, |query| {
                let Some(model) = self.oracle.integer_model(query, time)? else { return Ok(None) };
                Counterexample::confirm(&self.obligation, model, Memory::default())
                    .map(Some)
                    .ok_or(NoAnswer::Unsuited)
            }),
            Method::Cases => {
                let verdict = self.split(sampler.ok_or(NoAnswer::Unsuited)?, time)?;
                if let Verdict::Proved = verdict {
                    open.iter().for_each(|query| self.oracle.remember(query, CachedAnswer::CanHold(false)));
                }
                Ok(verdict)
            }
        });
        match (answer, open.last()) {
            (Ok(verdict), _) => verdict,
            (Err(NoAnswer::Failed(why)), _) => Verdict::Unproved(Reason::Solver(why)),
            (Err(_), stubborn) => {
                stubborn.inspect(|query| self.oracle.give_up_on(query, limit));
                self.out_of_time()
            }
        }
    }

    pub fn ask(&self, open: &mut Vec<Query>, engine: Engine, limit: Duration) -> Result<Verdict, NoAnswer> {
        while let Some(query) = open.last() {
            if self.oracle.can_hold(query, engine, limit)? {
                return self.confirm(query.condition);
            }
            open.pop();
        }
        Ok(Verdict::Proved)
    }

    /// `examine` shows a query impossible, or finds a counterexample.
    fn close_each(
        &self,
        open: &mut Vec<Query>,
        examine: impl Fn(&Query) -> Result<Option<Counterexample>, NoAnswer>,
    ) -> Result<Verdict, NoAnswer> {
        while let Some(query) = open.last() {
            if let Some(found) = examine(query)? {
                return Ok(self.refuted(&found));
            }
            self.oracle.remember(query, CachedAnswer::CanHold(false));
            open.pop();
        }
        Ok(Verdict::Proved)
    }

    fn out_of_time(&self) -> Verdict {
        let is_nonlinear = self.obligation.terms.is_nonlinear(&[self.obligation.fails]);
        Verdict::Unproved(if is_nonlinear { Reason::Nonlinear } else { Reason::Time })
    }

    /// Runs the solver's model. Only what the evaluator also finds wrong is a counterexample.
    fn confirm(&self, condition: Term) -> Result<Verdict, NoAnswer> {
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
            None if terms.theories(&[condition]).floats => Verdict::Unproved(Reason::Floats),
            None => Verdict::Unproved(Reason::Unsupported(
                "the solver's counterexample does not fail when it is run".to_owned(),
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
}
