//! The passes up to machine code, and the one that prints it. None uses another.

pub(crate) mod anchors;
pub(crate) mod branches;
pub(crate) mod combine;
pub(crate) mod counted;
pub(crate) mod emit;
pub(crate) mod legalize;
pub(crate) mod loops;
pub(crate) mod prepare;
pub(crate) mod select;
pub(crate) mod settle;
pub(crate) mod wave;
