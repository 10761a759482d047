//! The trait through which patsel's generated code reaches any IR, and the combiner.

#[doc(hidden)]
#[path = "generated.rs"]
pub mod __private;
#[doc(hidden)]
pub mod arithmetic;
mod combiner;
mod edit;
mod facts;
#[doc(hidden)]
pub mod instances;
mod ir;
mod rule_set;

pub use combiner::{Combiner, ExtraRules, Runaway, Settings};
pub use edit::Edit;
pub use facts::Facts;
pub use ir::{Build, Ir, Operation};
pub use patsel_core::{Cond, FeatureSet, Flags, Op, Type};
pub use rule_set::{Context, Demands, KnownBits, Rewrite, RuleId, RuleInfo, RuleSet};
