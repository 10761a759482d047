//! Says whether a condition can hold, and for what values.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use patsel_meaning::{Isolated, Term, Terms, Theories, U256};
use patsel_patterns::digest::Digest;

use crate::Settings;
use crate::answer::{Finding, NoAnswer};
use crate::cache::{Cache, CachedAnswer};
use crate::diagrams::{self, Direction};
use crate::enumeration;
use crate::integers;
use crate::lemmas::{self, Lemmas};
use crate::solver::{Logic, NoSolver, Process, Solver};

/// The engines other than the solver count steps, not time, so that they prove the same on every machine.
const STEPS_PER_MILLISECOND: usize = 3000;
/// About half a gigabyte of diagrams.
const MAX_DIAGRAM_STEPS: usize = 16_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Engine {
    Solver,
    Diagrams(Direction),
    Enumeration,
    Lemmas(Lemmas),
}

pub struct Oracle {
    pub solver: Solver,
    version: OnceLock<String>,
    pub time_limit: Duration,
    idle: Mutex<Vec<Process>>,
    cache: Mutex<Cache>,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// SMT-LIB that asserts the first of `roots`.
fn assertion(terms: &Terms, roots: &[Term]) -> (String, Logic) {
    let logic = match terms.theories(roots) {
        Theories { floats: true, .. } => Logic::Floats,
        Theories { memory: true, .. } => Logic::Functions,
        _ => Logic::Bits,
    };
    (format!("{}(assert (= {} #b1))\n", terms.smt(roots), roots[0]), logic)
}

/// Conditions of one shape, such as the lanes of a vector, are one query.
pub struct Query {
    /// Among the terms that it was taken from.
    pub condition: Term,
    pub digest: Digest,
    alone: Isolated,
    text: String,
    logic: Logic,
}

impl Query {
    pub fn new(terms: &Terms, condition: Term) -> Query {
        let alone = terms.isolate(&[condition]);
        let (text, logic) = assertion(&alone.terms, &alone.roots);
        Query { condition, digest: Digest::of(&text), alone, text, logic }
    }
}

impl Oracle {
    pub fn new(settings: &Settings) -> Result<Oracle, NoSolver> {
        let cache = settings.cache.as_ref().map(|folder| Cache::open(folder, settings.solver.name()));
        Ok(Oracle {
            solver: settings.solver,
            version: OnceLock::new(),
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

    /// Empty if the solver does not say.
    pub fn version(&self) -> &str {
        self.version
            .get_or_init(|| self.with_process(|process| process.version(self.time_limit)).unwrap_or_default())
    }

    /// Notes that no method settled `query`. Another version of the solver may yet.
    pub fn give_up_on(&self, query: &Query, limit: Duration) {
        let versioned = self.versioned(query);
        [query.digest, versioned]
            .into_iter()
            .for_each(|key| locked(&self.cache).insert(key, CachedAnswer::Outlasted(limit)));
    }

    pub fn has_given_up_on(&self, query: &Query, limit: Duration) -> bool {
        let has_outlasted = |key| matches!(locked(&self.cache).get(key), Some(CachedAnswer::Outlasted(time)) if time >= limit);
        has_outlasted(query.digest) && has_outlasted(self.versioned(query))
    }

    fn versioned(&self, query: &Query) -> Digest {
        Digest::of(format!("{} {} {}", query.digest, self.version(), env!("CARGO_PKG_VERSION")))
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
            Engine::Solver => self.with_process(|process| process.check(&query.text, query.logic, limit))?,
            Engine::Diagrams(direction) => {
                diagrams::examine(terms, condition, direction, steps.min(MAX_DIAGRAM_STEPS)).can_hold()?
            }
            Engine::Lemmas(kind) => {
                let mut terms = terms.clone();
                let weaker = lemmas::weaken(&mut terms, condition, kind).ok_or(NoAnswer::Unsuited)?;
                let is_possible = self.can_hold(&Query::new(&terms, weaker), Engine::Solver, limit)?;
                if is_possible { Finding::Open } else { Finding::Impossible }.can_hold()?
            }
            Engine::Enumeration => enumeration::examine(terms, condition, steps).can_hold()?,
        };
        self.remember(query, CachedAnswer::CanHold(answer));
        Ok(answer)
    }

    /// Asks over the integers. Gives nothing if the query is impossible, and else values for which it may hold.
    pub fn integer_model(
        &self,
        query: &Query,
        limit: Duration,
    ) -> Result<Option<BTreeMap<Term, U256>>, NoAnswer> {
        let Isolated { terms, roots, variables } = &query.alone;
        for problem in integers::problems(terms, roots[0]).ok_or(NoAnswer::Unsuited)? {
            let digest = Digest::of(&problem.text);
            if locked(&self.cache).get(digest) == Some(CachedAnswer::CanHold(false)) {
                continue;
            }
            let values = self.with_process(|process| {
                let is_possible = process.check(&problem.text, Logic::Integers, limit)?;
                is_possible.then(|| process.values(&problem.names(), self.time_limit)).transpose()
            })?;
            if let Some(values) = values {
                let model = problem.model(terms, values);
                return Ok(Some(
                    variables.iter().filter_map(|(old, new)| Some((*old, *model.get(new)?))).collect(),
                ));
            }
            locked(&self.cache).insert(digest, CachedAnswer::CanHold(false));
        }
        Ok(None)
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
        let (text, logic) = assertion(&alone.terms, &alone.roots);
        let names: Vec<String> = alone.roots[1..].iter().map(Term::to_string).collect();
        let values = self.with_process(|process| {
            process.check(&text, logic, self.time_limit)?;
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

#[cfg(test)]
mod tests {
    use patsel_meaning::Program;
    use proptest::prelude::*;

    use super::*;
    use crate::random_terms::*;

    proptest! {
        #![proptest_config(seeded(40))]

        #[test]
        #[ignore = "needs z3"]
        fn the_theory_of_floats_agrees_with_the_evaluator(
            (width, input) in prop::sample::select(&[16, 32, 64, 128][..]).prop_flat_map(|width| (Just(width), [float(width), float(width)])),
        ) {
            let mut terms = Terms::new();
            let inputs @ [a, b] = [width, width].map(|width| terms.variable(width));
            // The theory lacks the last, `fmod`.
            let results: Vec<Term> = FLOATS[..FLOATS.len() - 1].iter().map(|build| build(&mut terms, a, b)).collect();
            let mut program = Program::compile(&terms, &results);
            program.run(&input, &mut |_| 0);

            let mut differs = terms.bool(false);
            for (place, result) in results.into_iter().enumerate() {
                let expected = terms.constant(width, program.result(place));
                let is_wrong = terms.ne(result, expected);
                differs = terms.or(differs, is_wrong);
            }
            // The inputs are given in the text, where nothing of ours folds them.
            let (mut text, logic) = assertion(&terms, &[differs]);
            for (term, value) in inputs.into_iter().zip(input) {
                let sort = format!("() (_ BitVec {width})");
                text = text.replace(&format!("declare-fun {term} {sort}"), &format!("define-fun {term} {sort} (_ bv{value} {width})"));
            }
            prop_assert_eq!(Process::start(Solver::Z3).unwrap().check(&text, logic, PATIENCE), Ok(false));
        }
    }
}
