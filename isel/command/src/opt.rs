//! `patsel opt`.

use crate::failure::{Failure, Outcome, tell};
use crate::files;
use patsel_ir::{Position, host};
use patsel_library::{Combiner, Firing, Stage};
use patsel_llvm::{File, Options};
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

    /// Show each rule that fires
    #[arg(long, help_heading = "Debugging")]
    trace: bool,

    /// Stop these rules, or groups of rules, from firing
    #[arg(long, value_name = "NAME", value_delimiter = ',', help_heading = "Debugging")]
    disable_rule: Vec<String>,

    /// Accepted as LLVM's opt accepts it: the output is always text
    #[arg(short = 'S', hide = true)]
    _text: bool,
}

/// With no target, an unknown intrinsic is a call like any other.
pub fn reading<'s>() -> Options<'static, 's> {
    Options { intrinsic: &|_| Some(host::FOREIGN_CALL), ..Options::default() }
}

impl Opt {
    pub fn run(self) -> Outcome {
        let mut combiner = Combiner::default();
        if let Some(name) = self.disable_rule.iter().find(|name| !combiner.switch_off(name)) {
            let names = Combiner::RULES.iter().flat_map(|rule| [rule.name, rule.group]);
            return Err(Failure::usage(patsel_backend::unknown("rule", name, names)));
        }
        if self.trace {
            combiner.start_tracing();
        }
        files::keep_apart(&self.output, [&*self.input])?;
        let source = files::read(&self.input)?;
        let text = File::read(&source, &reading()).and_then(|file| {
            file.print_edited(|function| {
                function.clear_unreachable_blocks();
                combiner.run(function, Stage::Optimize)
            })
        });
        for Firing { rule, offset } in combiner.take_trace() {
            let Position { line, column } = source.position(offset);
            tell(&format!("{}:{line}:{column}: {} {rule}", source.name, rule.kind));
        }
        files::write(&self.output, &[text.map_err(|error| Failure::in_ir(&error, &source))?])
    }
}
