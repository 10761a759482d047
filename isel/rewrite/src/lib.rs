//! The trait through which patsel's generated code reaches any IR, and the combiner.

mod ir;

pub use ir::{Build, Ir, Operation};
pub use patsel_core::{Cond, FeatureSet, Flags, Op, Type};
