//! Instruction selection: from any SSA IR to machine instructions on virtual registers, by generated rules.
//!
//! The macro writes a [`TargetInfo`] and implements [`Patterns`]. A [`Subtarget`] is that target with its features
//! chosen. The IR is a [`Host`]. [`Selection::run`] walks it and fills a [`Sink`](patsel_code::Sink);
//! [`Selection::select`] goes on to expand pseudos and to give typed instructions.

mod buffer;
mod coverage;
mod emit;
mod expand;
#[doc(hidden)]
pub mod generated;
mod instruction;
mod moves;
mod plan;
mod selected;
mod selector;
mod subtarget;
mod target;

pub use buffer::Buffer;
pub use emit::Emitter;
pub use expand::{Expander, expand_pseudos};
pub use instruction::{Access, Base, Constraint, Instruction};
pub use plan::{Action, Lowering, Plan, ShapePlan};
pub use selected::{Edge, Selected, SelectedBlock};
pub use selector::{Error, FixedOperand, Host, Patterns, Selection, Selector};
pub use subtarget::{Parts, Subtarget};
pub use target::{DeclaredOp, Feature, Home, Mode, Processor, TargetInfo, UpperBits};
