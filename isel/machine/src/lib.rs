//! From selected machine code to assembly text or bytes, for any target.
//!
//! A selector fills a [`Function`]; a [`Pipeline`] optimises it, allocates its registers, builds its
//! frame and lays it out; [`Function::write_body`] prints it, or [`Function::assemble`] encodes it.
//! The target is a [`Machine`]: the
//! [`Tables`] made from its records, and its [`FrameRules`].

mod allocate;
mod assemble;
mod banks;
mod bundle;
mod counter;
mod error;
mod flow;
mod frame;
mod function;
mod inline;
mod inline_tables;
mod layout;
mod lists;
mod machine;
mod optimize;
mod pipeline;
mod print;
mod remembered;
mod unwind;

pub use assemble::Assembled;
pub use bundle::{Bundler, Order, Scheduler};
pub use error::Error;
pub use function::{BlockData, FrameNeeds, Function, Row, SlotData};
pub use inline::InlineBlock;
pub use machine::{BranchProtection, Frame, FrameRules, JumpTableEntry, Machine, Roles, Symbols, UnwindAbi};
pub use patsel_code::*;
pub use pipeline::{Pipeline, Progress, Stage};
pub use print::write_block_label;
pub use remembered::Remembered;
pub use unwind::{UnwindEvent, Unwinding};
