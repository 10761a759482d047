//! The trait through which patsel's generated code reaches any IR, and the combiner.

#[doc(hidden)]
pub mod arithmetic;
#[doc(hidden)]
pub mod instances;
mod ir;
mod rule_set;

pub use ir::{Build, Ir, Operation};
pub use patsel_core::{Cond, FeatureSet, Flags, Op, Type};
pub use rule_set::{Context, Demands, KnownBits, Rewrite, RuleId, RuleInfo, RuleSet};
