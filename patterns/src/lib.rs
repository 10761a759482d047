//! patsel's rule compiler: records to typed, checked rules and a decision tree.

mod adaptation;
mod advice;
pub mod checks;
pub mod coverage;
pub mod digest;
mod elaborate;
pub mod lock;
pub mod matcher;
pub mod model;
pub mod obligations;
pub mod sampling;

use patsel_tablegen::{Diagnostics, FileId, Sources};

use model::Program;

/// The files that `include` finds anywhere, by name.
pub const BUILT_IN_FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/built_in_files.rs"));

/// Reads `root` and all that it includes as typed rules. [`checks::run`] then says whether they are right.
pub fn load(sources: &mut Sources, root: FileId) -> Result<Program, Diagnostics> {
    sources.advice = advice::FOREIGN_NAMES;
    let records = patsel_tablegen::evaluate(sources, root)?;
    let mut program = elaborate::elaborate(&records, sources, true)?;
    adaptation::drop_wrong_rules(&mut program);
    Ok(program)
}

/// Reads only the operations, subtargets and machine, which is much quicker. Their ids are as [`load`] gives them.
pub fn load_meanings(sources: &mut Sources, root: FileId) -> Result<Program, Diagnostics> {
    let records = patsel_tablegen::evaluate(sources, root)?;
    elaborate::elaborate(&records, sources, false)
}
