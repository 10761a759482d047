//! What comes of asking whether a condition can hold, short of yes or no.

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NoAnswer {
    OutOfTime,
    /// More time would not help this way of asking.
    Unsuited,
    Failed(String),
}

/// From a method that gives no counterexamples.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Finding {
    Impossible,
    /// The condition can hold, or depends on what the method does not model.
    Open,
    OutOfSteps,
}

impl Finding {
    pub fn can_hold(self) -> Result<bool, NoAnswer> {
        match self {
            Finding::Impossible => Ok(false),
            Finding::Open => Err(NoAnswer::Unsuited),
            Finding::OutOfSteps => Err(NoAnswer::OutOfTime),
        }
    }
}
