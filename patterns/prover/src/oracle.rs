//! Says whether a condition can hold, and for what values.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use patsel_meaning::{Isolated, Term, Terms, U256};
use patsel_patterns::digest::Digest;

use crate::Settings;
use crate::answer::NoAnswer;
use crate::cache::{Cache, CachedAnswer};
use crate::diagrams::{self, Direction};
use crate::enumeration;
use crate::solver::{NoSolver, Process, Solver};

/// The engines other than the solver count steps, not time, so that they prove the same on every machine.
const STEPS_PER_MILLISECOND: usize = 3000;
/// About half a gigabyte of diagrams.
const MAX_DIAGRAM_STEPS: usize = 16_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Engine {
    Solver,
    Diagrams(Direction),
    Enumeration,
}

pub struct Oracle {
    solver: Solver,
    pub time_limit: Duration,
    idle: Mutex<Vec<Process>>,
    cache: Mutex<Cache>,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// SMT-LIB that asserts the first of `roots`, and whether it declares functions.
fn assertion(terms: &Terms, roots: &[Term]) -> (String, bool) {
    let text = format!("{}(assert (= {} #b1))\n", terms.smt(roots), roots[0]);
    (text, terms.uninterpreted(roots) != Default::default())
}

/// Conditions of one shape, such as the lanes of a vector, are one query.
pub struct Query {
    /// Among the terms that it was taken from.
    pub condition: Term,
    pub digest: Digest,
    alone: Isolated,
    text: String,
    has_functions: bool,
}

impl Query {
    pub fn new(terms: &Terms, condition: Term) -> Query {
        let alone = terms.isolate(&[condition]);
        let (text, has_functions) = assertion(&alone.terms, &alone.roots);
        Query { condition, digest: Digest::of(&text), alone, text, has_functions }
    }
}

impl Oracle {
    pub fn new(settings: &Settings) -> Result<Oracle, NoSolver> {
        let cache = settings.cache.as_ref().map(|folder| Cache::open(folder, settings.solver.name()));
        Ok(Oracle {
            solver: settings.solver,
            time_limit: settings.time_limit,
            idle: Mutex::new(vec![Process::start(settings.solver)?]),
            cache: Mutex::new(cache.unwrap_or_default()),
        })
    }

    pub fn recall(&self, query: &Query) -> Option<CachedAnswer> {
        locked(&self.cache).get(query.digest)
    }

    pub fn remember(&self, query: &Query, entry: CachedAnswer) {
        locked(&self.cache).insert(query.digest, entry);
    }

    pub fn can_hold(&self, query: &Query, engine: Engine, limit: Duration) -> Result<bool, NoAnswer> {
        let (terms, condition) = (&query.alone.terms, query.alone.roots[0]);
        if let Some(constant) = terms.as_constant(condition) {
            return Ok(constant != 0);
        }
        if let Some(CachedAnswer::CanHold(answer)) = self.recall(query) {
            return Ok(answer);
        }
        let steps =
            usize::try_from(limit.as_millis()).unwrap_or(usize::MAX).saturating_mul(STEPS_PER_MILLISECOND);
        let answer = match engine {
            Engine::Solver => {
                self.with_process(|process| process.check(&query.text, query.has_functions, limit))?
            }
            Engine::Diagrams(direction) => {
                diagrams::examine(terms, condition, direction, steps.min(MAX_DIAGRAM_STEPS)).can_hold()?
            }
            Engine::Enumeration => enumeration::examine(terms, condition, steps).can_hold()?,
        };
        self.remember(query, CachedAnswer::CanHold(answer));
        Ok(answer)
    }

    /// For a condition that can hold: the value of each of its variables, and of each of `others`, where it does.
    pub fn model(
        &self,
        terms: &Terms,
        condition: Term,
        others: &[Term],
    ) -> Result<BTreeMap<Term, U256>, NoAnswer> {
        let roots = [&[condition], others].concat();
        let wanted = [&terms.variables(&roots), others].concat();
        let alone = terms.isolate(&[&[condition], &wanted[..]].concat());
        let (text, has_functions) = assertion(&alone.terms, &alone.roots);
        let names: Vec<String> = alone.roots[1..].iter().map(Term::to_string).collect();
        let values = self.with_process(|process| {
            process.check(&text, has_functions, self.time_limit)?;
            process.values(&names, self.time_limit)
        })?;
        Ok(wanted.into_iter().zip(values).collect())
    }

    fn with_process<T>(&self, ask: impl FnOnce(&mut Process) -> Result<T, NoAnswer>) -> Result<T, NoAnswer> {
        let idle = locked(&self.idle).pop();
        let mut process = idle
            .map_or_else(|| Process::start(self.solver), Ok)
            .map_err(|error| NoAnswer::Failed(error.to_string()))?;
        let answer = ask(&mut process)?;
        locked(&self.idle).push(process);
        Ok(answer)
    }
}
