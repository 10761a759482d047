//! Builds the bundled IR from a front end's calls, and checks each as it comes.
//!
//! | module | holds |
//! |---|---|
//! | `code` | a module in memory |
//! | `module` | declarations and definitions, and the way to the back end |
//! | `builder` | the operations, by topic |
//! | `variables` | the construction of SSA form |
//! | `prototype` | a C signature under one target's ABI |
//! | the rest | what a front end describes: C types, data, symbols; and errors |

#![warn(missing_docs)]

mod builder;
mod c_type;
#[cfg(feature = "jit")]
mod code;
mod data;
mod error;
mod lines;
mod module;
mod prototype;
mod symbol;
mod variables;

pub use builder::{Access, Block, Body, Builder, Rounding, Value, Variable};
pub use c_type::{CType, Layout, Signature};
#[cfg(feature = "jit")]
pub use code::Code;
pub use data::Data;
pub use error::Error;
pub use module::{Linkage, Module};
pub use symbol::{Function, Symbol};
