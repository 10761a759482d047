//! The selector, and the two traits between which it stands: the IR is a [`Host`], and the rules are [`Patterns`].

mod folding;
mod host;
mod lower;
mod operands;
mod state;
mod transfer;
mod walk;

pub use host::{FixedOperand, Host, Patterns};
pub use state::{Error, Selection, Selector};
