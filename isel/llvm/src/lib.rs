//! LLVM text in and out, as a client of the bundled IR.
//!
//! [`File::read`] takes in a file's top level. A [`BodyReader`] then reads any one body into a
//! [`Function`](patsel_ir::Function), and [`File::print_edited`] writes the file again.

mod intrinsics;
mod print;
mod read;

pub use read::{BodyReader, DebugReader, File, Options, TargetOp};
