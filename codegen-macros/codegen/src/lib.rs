//! Turns patsel's checked rules into Rust.
//!
//! [`expand`] is the whole of the `rules!` macro. [`generate`] is its last step.
//!
//! An edit of one rule changes the code of few others, so that rustc keeps most of its work. Hence functions are
//! named after their rules and get their numbers from other functions, and they call no macro, whose
//! expansions rustc numbers.

#[doc(hidden)]
pub mod code;
#[doc(hidden)]
pub mod expression;
mod file;
mod fold;
mod generator;
mod hooks;
mod messages;
mod names;
mod rewrite;
mod scope;
mod target;
mod tree;

use std::panic::resume_unwind;
use std::path::{Path, PathBuf};
use std::thread;

use patsel_patterns::lock::Lock;
use patsel_patterns::model::Program;
use patsel_patterns::{BUILT_IN_FILES, checks};
use patsel_tablegen::{Diagnostic, Diagnostics, FileId, Sources};
use proc_macro2::TokenStream;
use quote::quote;

pub use generator::Reader;

/// What one call of the macro asks for.
pub struct Request {
    /// The folder that the paths here start from, and that messages show paths from.
    pub base: PathBuf,
    pub root: Root,
    /// Further folders to look for included files in.
    pub include_dirs: Vec<PathBuf>,
    /// A file of proofs, in which every rule must be.
    pub lock: Option<PathBuf>,
    /// The path of the crate that the code runs on.
    pub runtime: TokenStream,
}

/// The `.pat` file to start from.
pub enum Root {
    File(PathBuf),
    /// By the name that `include` takes. The built-in rules are then checked too.
    BuiltIn(String),
}

/// The code for a `.pat` file, or a `compile_error!` for each thing that is wrong with it.
pub fn expand(request: &Request) -> TokenStream {
    let include_dirs = request.include_dirs.iter().map(|folder| request.base.join(folder));
    let mut sources = Sources::new(BUILT_IN_FILES).with_base(&request.base).with_include_dirs(include_dirs);
    let root = match &request.root {
        Root::File(path) => sources.open(request.base.join(path)),
        Root::BuiltIn(name) => Ok(sources.add_text("<macro>", format!("include {name:?}\n"))),
    };
    let checked =
        root.clone().map_err(Diagnostics::from).and_then(|root| compile(request, &mut sources, root));
    match checked {
        Ok((code, warnings)) => {
            let warnings = messages::warnings(&warnings, &sources);
            // Naming each file that was read is what makes cargo build again when one changes.
            let lock = request.lock.as_ref().map(|lock| request.base.join(lock));
            let read = sources.disk_files().chain(lock.as_deref()).map(Path::to_string_lossy);
            quote!(#code #warnings #(const _: &[u8] = ::core::include_bytes!(#read);)*)
        }
        Err(errors) => {
            let records = root.ok().and_then(|root| patsel_patterns::records(&mut sources, root).ok());
            messages::errors(&errors, &sources, &records.unwrap_or_default())
        }
    }
}

/// The code of the checked rules, and the warnings.
fn compile(
    request: &Request,
    sources: &mut Sources,
    root: FileId,
) -> Result<(TokenStream, Diagnostics), Diagnostics> {
    let program = patsel_patterns::load(sources, root)?;
    let lock = request.lock.as_ref().map(|lock| read_lock(&request.base, lock)).transpose()?;
    let options = checks::Options { built_in: matches!(request.root, Root::BuiltIn(_)), lock };
    let check = || checks::run(&program, &options);
    // Much of the checks uses one core, so the code is written meanwhile.
    let (code, checked) = thread::scope(|scope| {
        let checker =
            thread::Builder::new().stack_size(patsel_patterns::STACK_BYTES).spawn_scoped(scope, check);
        let code = generate(&program, sources, &request.base, &request.runtime, Reader::Compiler);
        match checker {
            Ok(checker) => (code, checker.join().unwrap_or_else(|panic| resume_unwind(panic))),
            Err(_) => (code, check()),
        }
    });
    Ok((code, checked?))
}

fn read_lock(base: &Path, path: &Path) -> Result<Lock, Diagnostic> {
    Lock::read(&base.join(path)).map_err(|cause| {
        let help = format!("`patsel prove --lock {}` writes it", path.display());
        Diagnostic::error(format!("cannot read the lock file {}: {cause}", path.display())).help(help)
    })
}

/// The items for a checked `program`, which name only the crate `runtime`.
pub fn generate(
    program: &Program,
    sources: &Sources,
    base: &Path,
    runtime: &TokenStream,
    reader: Reader,
) -> TokenStream {
    let shown = |path: &Path| path.strip_prefix(base).unwrap_or(path).to_string_lossy().into_owned();
    let files = target::Files {
        read: sources.disk_files().map(|path| (shown(path), path.to_owned())).collect(),
        include_dirs: sources.include_dirs().iter().map(|folder| shown(folder)).collect(),
    };
    let items = file::items(&generator::Generator::new(program, sources, reader), &files);
    module(program, runtime, items.to_tokens())
}

/// This much is made as tokens, since `runtime` may start with `$crate`, which has no text.
fn module(program: &Program, runtime: &TokenStream, items: TokenStream) -> TokenStream {
    let required = program.target.as_ref().map(|target| match target.is_standalone {
        true => quote!(#runtime::__require_select!();),
        false => quote!(#runtime::__require_backend!();),
    });
    quote! {
        #required

        #[allow(unused_imports)]
        pub use generated_rules::*;

        #[allow(
            unused, nonstandard_style, unreachable_pub, unreachable_code, unused_qualifications, trivial_numeric_casts,
            irrefutable_let_patterns, unused_comparisons, clippy::all, clippy::pedantic, clippy::nursery
        )]
        mod generated_rules {
            use #runtime::__private::*;

            #items
        }
    }
}
