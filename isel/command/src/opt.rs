//! `patsel opt`.

use crate::failure::{Failure, Outcome};
use crate::files;
use patsel_ir::{Module, Options, host};
use patsel_library::{Combiner, Stage};
use std::path::PathBuf;

/// Apply the built-in combines to LLVM IR, and print LLVM IR
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  patsel opt in.ll -o out.ll\n  clang -S -emit-llvm -o - main.c | patsel opt -"
)]
pub struct Opt {
    /// A .ll file, or - for standard input
    input: PathBuf,

    /// Where to write, or - for standard output
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,

    /// Accepted as LLVM's opt accepts it: the output is always text
    #[arg(short = 'S', hide = true)]
    _text: bool,
}

impl Opt {
    pub fn run(self) -> Outcome {
        let source = files::read(&self.input)?;
        let mut combiner = Combiner::default();
        let options = Options { intrinsic: &|_| Some(host::FOREIGN_CALL), ..Options::default() };
        let text = Module::read(&source, &options).and_then(|module| {
            module.print_edited(|function| {
                function.clear_unreachable_blocks();
                combiner.run(function, Stage::Optimize)
            })
        });
        files::write(&self.output, &[text.map_err(|error| Failure::in_ir(&error, &source))?])
    }
}
