//! patsel's built-in rules, compiled, and so checked, once for the bundled IR.

mod combiner;
pub mod expansions;
mod rules;
mod stage;

pub use combiner::{Combiner, Firing, Observer};
pub use rules::Rules;
pub use stage::{Cost, Stage};
