//! Has a second solver go over what was proved, with none of this crate's own methods.

use std::sync::atomic::{AtomicUsize, Ordering};

use patsel_patterns::obligations::Subject;

use crate::answer::NoAnswer;
use crate::instance::{Case, Verdict};
use crate::oracle::{Engine, Oracle};
use crate::solver::{NoSolver, Solver};
use crate::{Reason, Recheck, Settings};

pub struct Rechecker {
    oracle: Oracle,
    confirmed: AtomicUsize,
    undecided: AtomicUsize,
}

impl Rechecker {
    pub fn new(solver: Solver, settings: &Settings) -> Result<Rechecker, NoSolver> {
        // The usual file also holds what the other methods found.
        let cache = settings.cache.as_ref().map(|folder| folder.join("recheck"));
        let oracle = Oracle::new(&Settings { solver, cache, ..settings.clone() })?;
        Ok(Rechecker { oracle, confirmed: 0.into(), undecided: 0.into() })
    }

    /// The verdict on an instance that was proved. Once it `has_stalled` on a rule, wider instances are not tried.
    pub fn verdict(&self, subject: Subject, has_stalled: &mut bool) -> Verdict {
        let answer = match Case::new(subject, &self.oracle, Vec::new()) {
            Ok(case) if !*has_stalled => {
                case.ask(&mut case.open_queries(), Engine::Solver, self.oracle.time_limit)
            }
            _ => Err(NoAnswer::OutOfTime),
        };
        let count = match answer {
            Ok(Verdict::Proved) => &self.confirmed,
            Ok(Verdict::Unproved(Reason::Floats)) | Err(NoAnswer::OutOfTime | NoAnswer::Unsuited) => {
                *has_stalled = true;
                &self.undecided
            }
            Ok(disagreement) => return disagreement,
            Err(NoAnswer::Failed(why)) => return Verdict::Unproved(Reason::Solver(why)),
        };
        count.fetch_add(1, Ordering::Relaxed);
        Verdict::Proved
    }

    pub fn finish(self) -> Recheck {
        let (confirmed, undecided) = (self.confirmed.into_inner(), self.undecided.into_inner());
        Recheck { solver: self.oracle.solver, confirmed, undecided }
    }
}
