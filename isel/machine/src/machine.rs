//! A subtarget, with all that can be worked out once for every function.

use crate::{FrameRules, Roles, Tables};
use patsel_core::FeatureSet;

/// One subtarget's machine. Make it once, and share it between threads.
pub struct Machine {
    /// The target's records.
    pub tables: &'static Tables,
    /// The subtarget's features.
    pub features: FeatureSet,
    /// What the calling convention does with each register.
    pub roles: Roles,
    /// The target's Rust.
    pub rules: Box<dyn FrameRules>,
}

impl Machine {
    /// The machine of the subtarget with these features.
    pub fn new(tables: &'static Tables, features: FeatureSet, rules: Box<dyn FrameRules>) -> Machine {
        Machine { tables, features, roles: rules.roles(), rules }
    }
}
