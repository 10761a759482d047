//! `patsel jit`.

use crate::compile::{DebugFlags, failure, tell_log};
use crate::failure::{Failure, Outcome};
use crate::files;
use patsel_backend::{Compiler, Options, Report, Target, process_symbol};
use patsel_core::Type;
use patsel_ir::{GlobalId, Module, PointerType};
use std::ffi::{CString, OsStr, OsString};
use std::path::PathBuf;
use std::time::Instant;

/// Compile LLVM IR for this computer in memory, and run its main
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  patsel jit main.ll -- first second
  clang -O2 -S -emit-llvm -o - main.c | patsel jit - --dlopen libz.so.1

Once the program runs, the exit status is its own.")]
pub struct Jit {
    /// The .ll file, or - for standard input
    input: PathBuf,
    /// The program's arguments
    #[arg(last = true, value_name = "ARGS")]
    arguments: Vec<OsString>,
    /// Features to add or remove, such as -avx2 [default: those of this processor]
    #[arg(long, value_name = "FEATURES", allow_hyphen_values = true)]
    mattr: Vec<String>,
    /// A shared library whose symbols the program may use
    #[arg(long, value_name = "LIBRARY")]
    dlopen: Vec<OsString>,
    /// Name the functions in /tmp/perf-PID.map, for perf
    #[arg(long)]
    perf_map: bool,
    #[command(flatten)]
    debugging: DebugFlags,
}

/// What C++ names the program by when it registers a destructor. Only its address matters.
static DSO_HANDLE: usize = 0;

impl Jit {
    #[allow(unsafe_code)]
    pub fn run(self, targets: &[&dyn Target]) -> Outcome {
        let mut options = Options::for_host(targets).map_err(|error| Failure::error(error.to_string()))?;
        let features = [&options.features].into_iter().chain(&self.mattr).filter(|list| !list.is_empty());
        options.features = Vec::from_iter(features.map(String::as_str)).join(",");
        self.debugging.apply(&mut options);
        for library in &self.dlopen {
            // SAFETY: the user has asked to run this library.
            let opened = unsafe { patsel_object::open_library(&c_string(library)?) };
            opened.map_err(|error| Failure::error(format!("cannot open {}: {error}", library.display())))?;
        }

        let started = Instant::now();
        let source = files::read(&self.input)?;
        let compiler = Compiler::new(&source, targets, &options).map_err(|error| failure(error, &source))?;
        let opening = started.elapsed();
        let (main, has_status) =
            main_of(compiler.module()).map_err(|error| Failure::in_ir(&error, &source))?;
        let resolve = |name: &str| match name {
            "__dso_handle" => Some((&raw const DSO_HANDLE).expose_provenance()),
            _ => process_symbol(name),
        };
        let mut report = Report::default();
        let image = compiler.load(&resolve, &mut report);
        tell_log(&report);
        let image = image.map_err(|error| failure(error, &source))?;
        self.debugging.tell_times(opening, &report, started.elapsed());
        if self.perf_map {
            image
                .write_perf_map()
                .map_err(|error| Failure::error(format!("cannot write the perf map: {error}")))?;
        }

        let words =
            [self.input.as_os_str()].into_iter().chain(self.arguments.iter().map(OsString::as_os_str));
        let arguments = words.map(c_string).collect::<Outcome<_>>()?;
        let main = image.address(main.index()).expect("the module defines it").expose_provenance();
        // SAFETY: the user has asked to run this program. The call never returns, so the image is never dropped.
        unsafe {
            patsel_object::run_program(main, has_status, image.constructors(), image.destructors(), arguments)
        }
    }
}

/// The function to run, and whether it returns a status.
fn main_of(module: &Module) -> patsel_ir::Result<(GlobalId, bool)> {
    let main = module.bodies().find(|&id| module[id].name == "main" && !module[id].is_declaration());
    let main = main.ok_or_else(|| patsel_ir::Error::new(0, "the file defines no function `@main`"))?;
    let signature = &module[main].header().expect("a body is a function's").signature;
    let is_word = |ty: Type| [Type::I32, Type::I64].contains(&ty) || ty.is_pointer();
    let (result, parameters) = (signature.result.ty, &signature.parameters);
    let is_plain = |parameter: &patsel_ir::Parameter| {
        is_word(parameter.ty) && parameter.abi.byval.is_none() && !parameter.abi.sret
    };
    match (result == Type::VOID || is_word(result))
        && parameters.len() <= 3
        && parameters.iter().all(is_plain)
    {
        true => Ok((main, result != Type::VOID)),
        false => {
            Err(patsel_ir::Error::new(module[main].offset, "`@main` must have one of the types that C's has"))
        }
    }
}

fn c_string(word: &OsStr) -> Outcome<CString> {
    CString::new(word.as_encoded_bytes()).map_err(|_| Failure::usage(format!("{word:?} has a zero byte")))
}
