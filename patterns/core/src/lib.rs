//! The vocabulary that patsel's rule compiler shares with the code it generates.

mod cond;
mod features;
mod flags;
mod op;
pub mod packed;
pub mod plan;
mod types;

pub use cond::Cond;
pub use features::FeatureSet;
pub use flags::Flags;
pub use op::Op;
pub use types::{Type, low_bits};
