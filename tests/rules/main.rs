//! The code that the `rules!` macro makes, as a user meets it.

mod options;
mod own_ir;
mod selection;
mod target;
