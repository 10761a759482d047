//! Which method to try next, and for how long.
//!
//! Each method is quick on some questions and hopeless on others, and nothing tells beforehand which. So all
//! get a little time, then all get more. What settled one instance of a rule is tried first on the next.

use std::time::Duration;

use crate::answer::NoAnswer;
use crate::diagrams::Direction;
use crate::lemmas::Lemmas;
use crate::oracle::Engine;

const FIRST_ROUND: Duration = Duration::from_millis(100);
const GROWTH: u32 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Whole(Engine),
    Citing,
    Integers,
    Cases,
}

impl Method {
    /// How much longer it may take on a rule's next instances. Where arithmetic needed a method of its own, the
    /// others will not catch up.
    fn growth(self) -> u32 {
        match self {
            Method::Whole(Engine::Lemmas(_)) | Method::Citing | Method::Integers => GROWTH * GROWTH,
            _ => GROWTH,
        }
    }
}

const SOLVER: Method = Method::Whole(Engine::Solver);
const METHODS: [Method; 9] = [
    Method::Whole(Engine::Diagrams(Direction::Downward)),
    Method::Whole(Engine::Enumeration),
    Method::Whole(Engine::Lemmas(Lemmas::Identities)),
    Method::Citing,
    Method::Whole(Engine::Lemmas(Lemmas::Sizes)),
    Method::Integers,
    SOLVER,
    Method::Cases,
    Method::Whole(Engine::Diagrams(Direction::Upward)),
];

pub struct Strategy {
    /// The attempt before the rounds.
    opening: Option<(Method, Duration)>,
    is_first: bool,
}

impl Default for Strategy {
    /// A rule's first question goes to the solver. After that diagrams come first, as they cost no process.
    fn default() -> Strategy {
        Strategy { opening: Some((SOLVER, FIRST_ROUND)), is_first: true }
    }
}

impl Strategy {
    /// Makes attempts of at most `limit` each, until one gives an answer.
    pub fn pursue<T>(
        &mut self,
        limit: Duration,
        mut attempt: impl FnMut(Method, Duration) -> Result<T, NoAnswer>,
    ) -> Result<T, NoAnswer> {
        let times = std::iter::successors(Some(FIRST_ROUND), |time| {
            (*time < limit).then(|| time.saturating_mul(GROWTH))
        });
        let rounds = times.flat_map(|time| METHODS.map(|method| (method, time)));
        let mut failures: Vec<(Method, Duration)> = Vec::new();
        for (method, time) in self.opening.into_iter().chain(rounds) {
            let time = time.min(limit);
            if failures.iter().any(|&(failed, had)| failed == method && had >= time) {
                continue;
            }
            match attempt(method, time) {
                Ok(answer) => {
                    if !failures.is_empty() {
                        self.opening = Some((method, time.saturating_mul(method.growth())));
                    } else if self.is_first {
                        self.opening = None;
                    }
                    self.is_first = false;
                    return Ok(answer);
                }
                Err(NoAnswer::OutOfTime) => failures.push((method, time)),
                Err(NoAnswer::Unsuited) => failures.push((method, Duration::MAX)),
                Err(failure) => return Err(failure),
            }
        }
        Err(NoAnswer::OutOfTime)
    }
}
