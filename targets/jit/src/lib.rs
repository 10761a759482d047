//! Builds functions, and compiles them into this process's memory. It runs on x86-64 and AArch64 Linux.
//!
//! ```
//! use patsel_jit::{Builder, CType, Jit, Linkage, Op, Signature};
//!
//! let jit = Jit::new()?;
//! let mut module = jit.module();
//! let signature = Signature::new([CType::I64], CType::I64);
//! let square = module.declare_function("square", Linkage::Local, &signature)?;
//!
//! let mut b = Builder::new(&square);
//! let x = b.parameter(0);
//! let product = b.binary(Op::MUL, x, x);
//! b.ret(product);
//! module.define_function(b.finish()?)?;
//!
//! let code = jit.compile(&module)?;
//! // SAFETY: that is its signature, and `code` outlives the call.
//! let square: extern "C" fn(i64) -> i64 = unsafe { std::mem::transmute(code.address(&square)?) };
//! assert_eq!(square(12), 144);
//! # Ok::<(), patsel_jit::Error>(())
//! ```
//!
//! This crate is `patsel::build` and the host's target. The repository's `docs/builder.md` is the guide, and
//! `docs/jit.md` builds a small language.

#![warn(missing_docs)]

pub use patsel::backend::{FramePointer, Options};
pub use patsel::build::*;
pub use patsel::{Cond, Flags, Op, Operation, Type};

use patsel::backend::{Target, process_symbol};
use std::collections::HashMap;

/// Empty on other processors, which [`Jit::new`] then refuses by name.
const HOST: &[&dyn Target] = &[
    #[cfg(target_arch = "x86_64")]
    &patsel_x86::X86,
    #[cfg(target_arch = "aarch64")]
    &patsel_aarch64::AArch64,
];

/// The back end for this computer, and the symbols that its modules may import.
///
/// Make one and keep it. Any number of threads may compile with it at once.
#[derive(Clone, Debug)]
pub struct Jit {
    backend: Backend,
    symbols: HashMap<String, usize>,
}

impl Jit {
    /// One that uses all the features of this processor. It fails on a system that is not supported.
    pub fn new() -> Result<Jit, Error> {
        Jit::with_options(|_| {})
    }

    /// As [`Jit::new`], after `change` has seen the host's options. It may ask for frame pointers, or for fewer features.
    pub fn with_options(change: impl FnOnce(&mut Options)) -> Result<Jit, Error> {
        let mut options = Options::for_host(HOST)?;
        change(&mut options);
        let target = *HOST.first().expect("a host without a target was refused");
        Ok(Jit { backend: Backend::new(target, &options)?, symbols: HashMap::new() })
    }

    /// Gives an address to the imports of this name, in place of the process's symbol or an earlier definition.
    /// Code that is compiled already keeps the address that it has.
    pub fn define(&mut self, name: &str, address: *const u8) {
        self.symbols.insert(name.into(), address.expose_provenance());
    }

    /// For [`CType::layout`].
    pub fn backend(&self) -> &Backend {
        &self.backend
    }

    /// An empty module for this computer.
    pub fn module(&self) -> Module {
        Module::new(&self.backend)
    }

    /// Compiles a module into memory. An import that is used must be [defined](Jit::define), or else be a symbol of
    /// the process's shared libraries.
    pub fn compile(&self, module: &Module) -> Result<Code, Error> {
        module.load(|name| self.symbols.get(name).copied().or_else(|| process_symbol(name)))
    }
}

/// The guide's and the README's Rust runs with this crate's tests.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/builder.md")]
#[doc = include_str!("../../../README.md")]
struct Manual;
