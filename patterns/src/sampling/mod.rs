//! Tries to refute an obligation by running it. The same obligation and effort always give the same result.
//!
//! `draw` picks telling values, `search` steers them into the rule's guards and along their edges, and
//! `counterexample` makes a failing sample small and puts it into words.

mod counterexample;
mod draw;
mod notation;
mod search;

use patsel_meaning::Input;

pub use counterexample::{Counterexample, Memory};
pub use draw::Dice;
pub use search::Sampler;

/// Constants, conditions and facts with which a rule fires. What it leaves out may be anything.
pub type Witness = Vec<(Input, u128)>;
