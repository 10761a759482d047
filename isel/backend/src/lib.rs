//! patsel's back end: from the bundled IR to assembly and machine code.
//!
//! Each layer uses only those after it:
//!
//! | layer | holds |
//! |---|---|
//! | `driver` | the [`Compiler`], its threads and logs, and in `driver/pipeline.rs` the list of passes |
//! | `passes` | a module for each pass; none knows another |
//! | `context` | what passes share: the function's editor, its target machine, and calls |
//! | `select`, `assembler`, `trace` | the client of `patsel-select`, the reader of inline assembly, and the trait that hears of rules |
//! | the rest | what a caller and a target supply: [`Options`], [`Target`], [`CallingConvention`] |

mod assembler;
pub mod boundary;
mod context;
mod convention;
mod dialect;
mod driver;
mod frame_expander;
mod options;
mod pass;
mod passes;
mod record;
mod select;
mod summary;
mod target;
mod trace;
mod vocabulary;

#[doc(hidden)]
pub use assembler::Assembler;
pub use convention::{
    Argument, Assigner, CallingConvention, CoordinateForm, VariadicList, VariadicRegisters,
};
pub use dialect::{Constraint, Dialect, InlineOperand};
pub use driver::{Assembly, Backend, Compiled, Compiler, Report};
#[doc(hidden)]
pub use driver::{passing, recording};
pub use frame_expander::FrameExpander;
pub use options::{Error, FramePointer, Options, unknown};
pub use pass::Pass;
pub use patsel_object::{BuildAttributes, InstructionSet, ObjectFormat};
#[cfg(feature = "jit")]
pub use patsel_object::{Image, process_symbol};
pub use record::{Member, Record, RecordForm};
pub use select::{Description, Emitter};
pub use summary::{Field, Summary};
pub use target::{Architecture, Configuration, FloatAbi, RelocationModel, Syntax, Target, Tuning};
pub use vocabulary::{Alias, Vocabulary};
