//! What the passes share.

pub(crate) mod calls;
pub(crate) mod copies;
pub(crate) mod editor;
pub(crate) mod expansion;
pub(crate) mod flow;
pub(crate) mod parts;
pub(crate) mod plan;
pub(crate) mod rules;
pub(crate) mod scalarize;
pub(crate) mod subtarget;
pub(crate) mod trace;
