//! patsel's rule compiler: records to typed, checked rules and a decision tree.

pub mod checks;
pub mod coverage;
pub mod lock;
pub mod model;

/// The files that `include` finds anywhere, by name.
pub const BUILT_IN_FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/built_in_files.rs"));
