//! patsel's rule compiler: records to typed, checked rules and a decision tree.

mod adaptation;
mod advice;
pub mod checks;
pub mod coverage;
pub mod digest;
mod elaborate;
pub mod interpreter;
pub mod lock;
pub mod matcher;
pub mod model;
pub mod obligations;
mod parallel;
pub mod sampling;
mod validate;

use patsel_tablegen::{Diagnostic, Diagnostics, FileId, Records, Sources};

use model::Program;
#[doc(hidden)]
pub use parallel::STACK_BYTES;

/// The files that `include` finds anywhere, by name.
pub const BUILT_IN_FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/built_in_files.rs"));

/// The fields that released classes have gained. A user's file may have taken these names for something else.
const LATER_FIELDS: &[(&str, &str)] = &[("Rule", "Trusted"), ("Op", "Trusted"), ("Instruction", "Trusted")];

/// Reads `root` and all that it includes as typed rules. Whatever it accepts has a Rust form.
/// [`checks::run`] then says whether the rules are right.
pub fn load(sources: &mut Sources, root: FileId) -> Result<Program, Diagnostics> {
    elaborate(&records(sources, root)?, sources)
}

/// The rest of [`load`] after [`records`], for a tool that also shows those.
pub fn elaborate(records: &Records, sources: &Sources) -> Result<Program, Diagnostics> {
    let mut program = elaborate::elaborate(records, sources, true)?;
    let (errors, warnings): (Diagnostics, _) =
        validate::run(&program).into_iter().partition(Diagnostic::is_error);
    program.warnings.extend(errors.into_result(warnings)?);
    adaptation::drop_wrong_rules(&mut program);
    Ok(program)
}

/// Reads only the operations, subtargets and machine, which is much quicker. Their ids are as [`load`] gives them.
pub fn load_meanings(sources: &mut Sources, root: FileId) -> Result<Program, Diagnostics> {
    elaborate::elaborate(&records(sources, root)?, sources, false)
}

/// The first step of [`load`].
pub fn records(sources: &mut Sources, root: FileId) -> Result<Records, Diagnostics> {
    sources.advice = advice::FOREIGN_NAMES;
    (sources.later_fields, sources.watched_fields) = (LATER_FIELDS, &["Predicates"]);
    patsel_tablegen::evaluate(sources, root)
}
