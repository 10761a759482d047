//! What the passes share.

pub(crate) mod calls;
pub(crate) mod copies;
mod costs;
pub(crate) mod editor;
pub(crate) mod expansion;
pub(crate) mod flow;
pub(crate) mod induction;
pub(crate) mod parts;
mod rules;
pub(crate) mod scalarize;
pub(crate) mod subtarget;
pub(crate) mod target_op;
