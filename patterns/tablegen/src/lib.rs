//! TableGen source text to records, for patsel.

mod diagnostic;
mod record;
mod source;
mod value;

pub use diagnostic::{Diagnostic, Diagnostics, Label, nearest_name};
pub use record::{Field, Record, RecordId, Records};
pub use source::{FileId, Position, Sources, Span};
pub use value::{Argument, Bit, Code, Dag, List, Value};

/// Reads `root` and all that it includes, and gives the records that they define.
pub fn evaluate(sources: &mut Sources, root: FileId) -> Result<Records, Diagnostics> {
    Err(Diagnostic::error("the evaluator has not landed").at(sources.start_of(root), "").into())
}
