//! Instruction selection: from legal IR to machine code in SSA form, by a target's generated rules.
//!
//! A [`Description`] is what the macro writes, and a [`Subtarget`] is that with its features chosen.
//! [`Selection::run`] selects a function, and [`expand_pseudos`] then replaces its pseudos.

mod description;
mod emit;
mod expand;
#[doc(hidden)]
pub mod generated;
mod host;
mod operands;
mod selector;
mod subtarget;
mod transfer;
mod walk;

pub use description::{
    Combines, DeclaredOp, Description, Feature, Generated, Home, Lowerer, Mode, Processor, UpperBits,
};
pub use emit::Emitter;
pub use expand::expand_pseudos;
pub use host::Host;
pub use selector::{Selection, Selector};
pub use subtarget::{Alternative, Coverage, Parts, Subtarget};
