//! Says whether a condition can hold, and for what values.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use patsel_meaning::{Term, Terms, U256};
use patsel_patterns::digest::Digest;

use crate::Settings;
use crate::cache::{Cache, Entry};
use crate::solver::{NoSolver, Process, Silence, Solver};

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
fn query(terms: &Terms, condition: Term) -> (Digest, String, bool) {
    let alone = terms.isolate(&[condition]);
    let (text, has_functions) = assertion(&alone.terms, &alone.roots);
    (Digest::of(&text), text, has_functions)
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

    pub fn is_known_impossible(&self, terms: &Terms, condition: Term) -> bool {
        let (query, ..) = query(terms, condition);
        locked(&self.cache).get(query) == Some(Entry::CanHold(false))
    }

    /// Keeps what was shown case by case.
    pub fn note_impossible(&self, terms: &Terms, condition: Term) {
        let (query, ..) = query(terms, condition);
        locked(&self.cache).insert(query, Entry::CanHold(false));
    }

    pub fn can_hold(&self, terms: &Terms, condition: Term, limit: Duration) -> Result<bool, Silence> {
        if let Some(constant) = terms.as_constant(condition) {
            return Ok(constant != 0);
        }
        let (query, text, has_functions) = query(terms, condition);
        match locked(&self.cache).get(query) {
            Some(Entry::CanHold(answer)) => return Ok(answer),
            Some(Entry::Outlasted(time)) if time >= limit => return Err(Silence::OutOfTime),
            _ => {}
        }
        let answer = self.with_process(|process| process.check(&text, has_functions, limit));
        match answer {
            Ok(answer) => locked(&self.cache).insert(query, Entry::CanHold(answer)),
            Err(Silence::OutOfTime) => locked(&self.cache).insert(query, Entry::Outlasted(limit)),
            Err(Silence::Failed(_)) => {}
        }
        answer
    }

    /// For a condition that can hold: the value of each of its variables, and of each of `others`, where it does.
    pub fn model(
        &self,
        terms: &Terms,
        condition: Term,
        others: &[Term],
    ) -> Result<BTreeMap<Term, U256>, Silence> {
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

    fn with_process<T>(&self, ask: impl FnOnce(&mut Process) -> Result<T, Silence>) -> Result<T, Silence> {
        let idle = locked(&self.idle).pop();
        let mut process = idle
            .map_or_else(|| Process::start(self.solver), Ok)
            .map_err(|error| Silence::Failed(error.to_string()))?;
        let answer = ask(&mut process)?;
        locked(&self.idle).push(process);
        Ok(answer)
    }
}
