//! Combiners and instruction selectors generated from rules that are checked as they compile.
//!
//! Write rules in a `.pat` file, and call [`rules!`] on it.
//!
//! | to | implement | and run | feature |
//! |---|---|---|---|
//! | rewrite an IR of your own | [`Ir`], [`Build`], [`Edit`] | a [`Combiner`] | none |
//! | only match rules on it | [`Ir`], [`Context`] | [`RuleSet::combine`] | none |
//! | select instructions for it | [`Ir`], [`Context`], `select::Host` | a `select::Selection` | `select` |
//! | turn instructions into bytes | | an `encoding::Encoder` | `select` |
//! | compile LLVM IR for a machine of your own | `backend::Target` | a `backend::Compiler` | `backend`, the default |
//! | compile a language of your own | | a `build::Builder` | `backend` |
//! | run it in this process | | `build::Module::load`, or the crate `patsel-jit` | `jit` |
//! | give that machine a command | | `command` | `command` |
//!
//! Only the macro implements [`RuleSet`] and makes a `backend::Description`. They may grow in any release, and so may
//! the provided methods of any trait. What this documentation does not show is no part of the API.
//!
//! The repository's `examples/` has a whole crate for each half, and `docs/tutorial.md` builds one step by step.
//!
//! # Matching rules on an IR of your own
//!
//! With this in `docs/powers.pat`:
//!
//! ```text
#![doc = include_str!("../docs/powers.pat")]
//! ```
//!
//! ```
//! use patsel::{Cond, Context, Flags, Ir, Op, Operation, RuleSet, Type};
//!
//! patsel::rules!("docs/powers.pat");
//!
//! /// Each node is an operation, its operands, and the bits of a constant.
//! struct Tree(Vec<(Op, Vec<usize>, u128)>);
//!
//! impl Tree {
//!     fn add(&mut self, op: Op, operands: &[usize], bits: u128) -> usize {
//!         let node = (op, operands.to_vec(), bits);
//!         self.0.iter().position(|known| *known == node).unwrap_or_else(|| {
//!             self.0.push(node);
//!             self.0.len() - 1
//!         })
//!     }
//! }
//!
//! impl Ir for Tree {
//!     type Value = usize;
//!     fn op(&self, value: usize) -> Op { self.0[value].0 }
//!     fn operand(&self, value: usize, index: usize) -> usize { self.0[value].1[index] }
//!     fn constant(&self, value: usize) -> u128 { self.0[value].2 }
//!     fn ty(&self, _: usize) -> Type { Type::I32 }
//!     fn cond(&self, _: usize) -> Cond { Cond::FALSE }
//!     fn flags(&self, _: usize) -> Flags { Flags::NONE }
//!     fn has_one_use(&self, _: usize) -> bool { false }
//! }
//!
//! impl Context<Tree> for Tree {
//!     fn ir(&self) -> &Tree { self }
//!     fn build_constant(&mut self, _: Type, bits: u128) -> usize { self.add(Op::CONSTANT, &[], bits) }
//!     fn build(&mut self, _: usize, operation: Operation, operands: &[usize]) -> usize {
//!         self.add(operation.op, operands, 0)
//!     }
//! }
//!
//! fn main() {
//!     let mut tree = Tree(Vec::new());
//!     let (x, eight) = (tree.add(Op::OPAQUE, &[], 0), tree.add(Op::CONSTANT, &[], 8));
//!     let product = tree.add(Op::MUL, &[eight, x], 0);
//!
//!     let shift = Rules::combine(&mut tree, product).unwrap().value;
//!     assert_eq!((tree.op(shift), tree.operand(shift, 0)), (Op::SHL, x));
//!     assert_eq!(tree.constant(tree.operand(shift, 1)), 3);
//! }
//! ```

#![warn(missing_docs)]

/// Checks a `.pat` file, and turns it into Rust.
///
/// `patsel::rules!("src/rules.pat");` takes a path from the folder of `Cargo.toml`, or failing that from the
/// folder of the calling file. A rule that is malformed, or that is found to be wrong, is a compile error.
/// What could not be checked is a warning, which rustc shows as a deprecation.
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
/// | `struct Rules` | a [`RuleSet`] over any [`Ir`]; with a `Target` or a `Selector` record, `select::Patterns` too |
/// | `mod op` | an [`Op`] for each operation that the file declares |
/// | `trait Hooks` | a method for each `Hook` and `RustGuard`, if there are any; implement it for `Rules` |
///
/// And for a file with a `Target` or a `Selector` record:
///
/// | item | what it is |
/// |---|---|
/// | `static DESCRIPTION` | with a `Target`: the target, for the back end |
/// | `static TARGET`, `enum Inst` | with a `Selector`: the target, for a `select::Subtarget`, and its instructions |
/// | `static TABLES` | its registers and instructions |
/// | `mod opcode`, `mod reg`, `mod class`, `mod feature` | a constant for each record, under the record's name |
/// | `mod field` | a table for each of its `InstructionFields` |
pub use patsel_macros::rules;

pub use patsel_core::{Cond, FeatureSet, Flags, Op, Type};
pub use patsel_rewrite::{Build, Edit, Ir, Operation};
pub use patsel_rewrite::{Combiner, ExtraRules, Runaway, Settings};
pub use patsel_rewrite::{Context, Demands, Facts, KnownBits, Rewrite, RuleId, RuleInfo, RuleSet};

/// Instruction selection for a compiler of your own. `docs/selection.md` builds a selector step by step.
///
/// Give the `.pat` file a `Selector` record, and implement [`Host`](select::Host) for your function.
///
/// ```
/// use patsel::select::{Error, Host, Instruction, Patterns, Selected, Selection, Subtarget};
/// use patsel::{FeatureSet, Ir};
///
/// // Call it with the `Rules` that the macro makes. `T` is its `Inst`, or a type of yours.
/// fn select<T: Instruction, R: Patterns<F>, F: Host + Ir>(
///     rules: R,
///     function: &mut F,
/// ) -> Result<Selected<T>, Error<F::Value>> {
///     let subtarget = Subtarget::new(R::TARGET, FeatureSet::EMPTY).expect("some mode needs no features");
///     Selection::default().select(rules, &subtarget, function)
/// }
/// ```
#[cfg(feature = "select")]
pub mod select {
    pub use patsel_code::{Block, ClassId, Opcode, Operand, PhysReg, Reg, Slot, Symbol};
    pub use patsel_code::{ClassInfo, InstInfo, OperandInfo, RegisterInfo, Tables, Traits};
    pub use patsel_code::{Code, Sink};
    #[cfg(feature = "explain")]
    pub use patsel_explain::explain;
    pub use patsel_select::{Access, Base, Constraint, Edge, Instruction, Selected, SelectedBlock};
    pub use patsel_select::{Buffer, Emitter, Error, FixedOperand, Host, Patterns, Selection, Selector};
    pub use patsel_select::{Feature, Parts, Processor, Subtarget, TargetInfo};
}

/// Instructions to bytes and back, for a target whose records have encodings. See `docs/encodings.md`.
///
/// It needs neither the back end nor selection: the instructions may come from an IR and an allocator of your own.
///
/// ```
/// use patsel::encoding::{EncodeError, Encoder};
/// use patsel::select::{Opcode, Operand};
///
/// // Make the encoder with `Encoder::new(&TABLES, features)`.
/// fn round_trip(encoder: Encoder, opcode: Opcode, operands: &[Operand]) -> Result<Opcode, EncodeError> {
///     let (mut bytes, mut fixups) = (Vec::new(), Vec::new());
///     encoder.encode(opcode, operands, &mut bytes, &mut fixups)?;
///     Ok(encoder.decode(&bytes).map_or(opcode, |decoded| decoded.opcode))
/// }
/// ```
#[cfg(feature = "select")]
pub mod encoding {
    pub use patsel_code::{Decoded, EncodeError, Encoder, Fixup, FixupKind, Origin, Referent};
}

/// The back end, and what a target gives it.
///
/// A [`Target`](backend::Target) is the [`Description`](backend::Description) that [`rules!`] makes, a
/// [`CallingConvention`](backend::CallingConvention) and [`FrameRules`](machine::FrameRules).
///
/// ```
/// use patsel::backend::{Compiler, Error, Options, Report, Target};
/// use patsel::ir::Source;
///
/// fn compile(text: &str, targets: &[&dyn Target]) -> Result<Vec<u8>, Error> {
///     let source = Source::new("main.ll", text);
///     let mut options = Options::default();
///     options.triple = Some("riscv64".into());
///     options.features = "+m".into();
///     let pieces = Compiler::new(&source, targets, &options)?.assembly(&mut Report::default())?;
///     Ok(pieces.concat())
/// }
///
/// // Give it `&[&patsel_riscv::RiscV]`, or a target of your own.
/// let error = compile("define void @f() { ret void }", &[]).unwrap_err();
/// assert!(error.to_string().starts_with("no target compiles for `riscv64`"));
/// ```
///
/// A convention that passes 32-bit words in registers while they last, and then on the stack:
///
/// ```
/// use patsel::Type;
/// use patsel::backend::{Argument, Assigner, CallingConvention};
/// use patsel::machine::PhysReg;
///
/// struct Words([PhysReg; 4]);
///
/// impl CallingConvention for Words {
///     fn argument(&self, argument: &Argument, places: &mut Assigner) {
///         if argument.abi.byval.is_some() {
///             places.indirect();
///         }
///         places.words(argument.ty, Type::I32, &self.0, 4);
///     }
///
///     fn result(&self, result: &Argument, places: &mut Assigner) {
///         places.words(result.ty, Type::I32, &self.0, 4);
///     }
/// }
/// ```
#[cfg(feature = "backend")]
pub mod backend {
    pub use patsel_backend::{Alias, FloatAbi, FramePointer, Vocabulary};
    pub use patsel_backend::{Architecture, Configuration, RelocationModel, Syntax, Target, Tuning};
    pub use patsel_backend::{
        Argument, Assigner, CallingConvention, CoordinateForm, VariadicList, VariadicRegisters,
    };
    pub use patsel_backend::{Assembly, Compiler, Error, Options, Pass, Report};
    pub use patsel_backend::{BuildAttributes, InstructionSet, ObjectFormat};
    pub use patsel_backend::{Constraint, Dialect, InlineOperand};
    pub use patsel_backend::{Description, Emitter, FrameExpander};
    pub use patsel_backend::{Field, Summary};
    #[cfg(feature = "jit")]
    pub use patsel_backend::{Image, process_symbol};
    pub use patsel_backend::{Member, Record, RecordForm};
    pub use patsel_select::{Feature, Processor};
}

/// Builds modules of the bundled IR, and compiles them. `docs/builder.md` is the guide.
///
/// ```
/// use patsel::Op;
/// use patsel::build::{Backend, Builder, CType, Error, Linkage, Module, Signature};
///
/// fn square(backend: &Backend) -> Result<String, Error> {
///     let mut module = Module::new(backend);
///     let signature = Signature::new([CType::I32], CType::I32);
///     let function = module.declare_function("square", Linkage::Export, &signature)?;
///
///     let mut b = Builder::new(&function);
///     let x = b.parameter(0);
///     let product = b.binary(Op::MUL, x, x);
///     b.ret(product);
///     module.define_function(b.finish()?)?;
///     module.assembly()
/// }
/// ```
#[cfg(feature = "backend")]
pub mod build {
    pub use patsel_backend::Backend;
    #[cfg(feature = "jit")]
    pub use patsel_builder::Code;
    pub use patsel_builder::{Access, Block, Body, Builder, Rounding, Value, Variable};
    pub use patsel_builder::{CType, Layout, Signature};
    pub use patsel_builder::{Data, Error, Function, Linkage, Module, Symbol};
}

/// What a target sees of the bundled IR: its text, the attributes of parameters, and the function that a
/// `RustGuard` reads through [`Ir`].
///
/// ```
/// use patsel::ir::{Function, Value};
/// use patsel::{Ir, Op};
///
/// fn adds_a_constant(function: &Function, root: Value) -> bool {
///     Ir::op(function, root) == Op::ADD && Ir::op(function, Ir::operand(function, root, 1)) == Op::CONSTANT
/// }
/// ```
#[cfg(feature = "backend")]
pub mod ir {
    pub use patsel_ir::{Abi, Align, Convention, Coordinate, Extension, Parameter, Signature};
    pub use patsel_ir::{Error, Position, Source};
    pub use patsel_ir::{Function, Value};
}

/// Machine code: what a target's frame rules, hooks and late pass read and emit.
///
/// ```
/// use patsel::machine::{Code, Opcode, Operand, PhysReg};
///
/// // A target has these from the macro, as `opcode::ADDI` and `reg::SP`.
/// let (addi, sp) = (Opcode(7), PhysReg(2));
///
/// let mut code = Code::default();
/// code.push(addi, &[Operand::write(sp), Operand::read(sp), Operand::Imm(-16)]);
/// assert_eq!(code.operands(code.insts[0])[0].defined(), Some(sp.into()));
/// ```
#[cfg(feature = "backend")]
pub mod machine {
    pub use patsel_machine::{
        Block, ClassId, Code, Inst, Marks, Opcode, Operand, PhysReg, Reg, Slot, Symbol,
    };
    pub use patsel_machine::{BlockData, FrameNeeds, Function, SlotData};
    pub use patsel_machine::{
        BranchProtection, Frame, FrameRules, JumpTableEntry, Machine, Roles, UnwindAbi, UnwindFormat,
    };
    pub use patsel_machine::{Bundler, Order, Scheduler};
    pub use patsel_machine::{ClassInfo, InstInfo, OperandInfo, RegisterInfo, Tables, Traits};
}

/// The whole `patsel` command, as the body of `main`. It needs the feature `command`.
///
/// ```no_run
/// fn main() -> std::process::ExitCode {
///     // List your targets here. With none, it still checks and proves rules.
///     patsel::command(&[])
/// }
/// ```
///
#[cfg(feature = "command")]
pub use patsel_command::main as command;

/// What generated code names. It may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use patsel_rewrite::__private::*;
    #[cfg(feature = "select")]
    pub use patsel_select::generated::*;
    #[cfg(feature = "backend")]
    pub use {patsel_backend::Description, patsel_ir::Function, patsel_machine::Function as MachineFunction};
}

/// Generated code calls these, so that a missing feature is named before the names that it would have brought.
#[doc(hidden)]
#[macro_export]
#[cfg(not(feature = "select"))]
macro_rules! __require_select {
    () => {
        ::core::compile_error!("a `Selector` record needs patsel's feature `select`");
    };
}

#[doc(hidden)]
#[macro_export]
#[cfg(feature = "select")]
macro_rules! __require_select {
    () => {};
}

#[doc(hidden)]
#[macro_export]
#[cfg(not(feature = "backend"))]
macro_rules! __require_backend {
    () => {
        ::core::compile_error!(
            "a `Target` record needs patsel's feature `backend`; to select for an IR of your own, \
             include \"selector.pat\", write `Selector` in its place, and use the feature `select`"
        );
    };
}

#[doc(hidden)]
#[macro_export]
#[cfg(feature = "backend")]
macro_rules! __require_backend {
    () => {};
}
