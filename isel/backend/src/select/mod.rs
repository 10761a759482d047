//! The back end as a client of `patsel-select`: a target's rules compiled for the bundled IR, and their context.

mod context;
mod description;
mod host;

pub(crate) use context::{RuleContext, facts, is_local, look_through, shape_of, symbol_alignment};
pub use description::Description;
pub(crate) use host::complete_blocks;

/// Appends instructions to a function whose registers are still virtual. A hook is given one.
pub type Emitter<'a> = patsel_select::Emitter<'a, patsel_machine::Function>;
