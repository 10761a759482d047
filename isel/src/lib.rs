//! Combiners and instruction selectors generated from rules that are checked as they compile.
//!
//! Write rules in a `.pat` file, and call [`rules!`] on it.
//!
//! - To rewrite an IR of your own, implement [`Ir`], [`Build`] and [`Edit`] for it, and run a [`Combiner`].
//!   This needs none of the crate's features.
//! - To compile LLVM IR for a machine of your own, describe the machine in the file, and give the `backend`
//!   module its calling convention.

/// Checks a `.pat` file, and turns it into Rust.
///
/// `patsel::rules!("src/rules.pat");` takes a path from the folder of `Cargo.toml`, or failing that from the
/// folder of the calling file. A rule that is malformed, or that is found to be wrong, is a compile error.
/// Editing any file that was read makes cargo build again. `patsel expand` prints the code.
///
/// Options follow the path:
///
/// | option | meaning |
/// |---|---|
/// | `include = "folder"` | another folder to look for included files in; it may be repeated |
/// | `lock = "rules.lock"` | every rule must be in this file, which `patsel prove --lock` writes |
/// | `crate = ::name` | the path of this crate, where it is not `::patsel` |
///
/// It defines these where it is called, so call it once in a module:
///
/// | item | what it is |
/// |---|---|
/// | `struct Rules` | without a `Target` record, a [`RuleSet`] over any [`Ir`] |
/// | `mod op` | an [`Op`] for each operation that the file declares |
/// | `trait Hooks` | a method for each `Hook` and `RustGuard`, if there are any; implement it for `Rules` |
///
/// And for a file with a `Target` record:
///
/// | item | what it is |
/// |---|---|
/// | `static DESCRIPTION` | the target, for the back end |
/// | `static TABLES` | its registers and instructions |
/// | `mod opcode`, `mod reg`, `mod class`, `mod feature` | a constant for each record, under the record's name |
/// | `mod field` | a table for each of its `InstructionFields` |
pub use patsel_macros::rules;

pub use patsel_core::{Cond, FeatureSet, Flags, Op, Type};
pub use patsel_rewrite::{Build, Edit, Ir, Operation};
pub use patsel_rewrite::{Combiner, ExtraRules, Runaway, Settings};
pub use patsel_rewrite::{Context, Demands, KnownBits, Rewrite, RuleId, RuleInfo, RuleSet};

/// The back end, and what a target gives it.
#[cfg(feature = "backend")]
pub mod backend {
    pub use patsel_backend::select::{Description, Emitter, Feature, Processor};
    pub use patsel_backend::*;
}

/// The bundled IR.
#[cfg(feature = "backend")]
pub use patsel_ir as ir;

/// Machine code: what a target's frame rules and hooks emit.
#[cfg(feature = "backend")]
pub use patsel_machine as machine;

#[cfg(feature = "command")]
pub use patsel_command::main as command;

/// What generated code names. It may change in any release.
#[doc(hidden)]
pub mod __private {
    #[cfg(feature = "backend")]
    pub use patsel_backend::select::generated::*;
    pub use patsel_rewrite::__private::*;
}
