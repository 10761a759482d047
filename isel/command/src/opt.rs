//! `patsel opt`.

use crate::failure::{Failure, Outcome, tell};
use crate::files;
use crate::tried_rules::{Combines, TriedRules};
use patsel_ir::{Position, Source, host};
use patsel_library::{Combiner, Firing, Stage};
use patsel_llvm::{File, Options};
use std::path::PathBuf;

/// Apply the built-in combines to LLVM IR, and print LLVM IR
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  patsel opt in.ll -o out.ll\n  clang -S -emit-llvm -o - main.c | patsel opt -\n  patsel opt in.ll --rules mine.pat --trace"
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

    #[command(flatten)]
    rules: TriedRules,
}

/// With no target, an unknown intrinsic is a call like any other.
pub fn reading<'s>() -> Options<'static, 's> {
    Options { intrinsic: &|_| Some(host::FOREIGN_CALL), ..Options::default() }
}

pub fn optimize(source: &Source, combiner: &mut Combiner) -> Outcome<Vec<u8>> {
    let text = File::read(source, &reading()).and_then(|file| {
        file.print_edited(|function| {
            function.clear_unreachable_blocks();
            combiner.run(function, Stage::Optimize)
        })
    });
    text.map_err(|error| Failure::in_ir(&error, source))
}

impl Opt {
    pub fn run(self) -> Outcome {
        let Combines { mut combiner, infos, file } = self.rules.load()?;
        files::keep_apart(&self.output, file.iter().flat_map(|file| file.sources.disk_files()))?;
        if let Some(name) = self.disable_rule.iter().find(|name| !combiner.switch_off(name)) {
            let names = infos.iter().flat_map(|rule| [rule.name, rule.group]);
            return Err(Failure::usage(patsel_backend::unknown("rule", name, names)));
        }
        if self.trace {
            combiner.start_tracing();
        }
        files::keep_apart(&self.output, [&*self.input])?;
        let source = files::read(&self.input)?;
        let text = optimize(&source, &mut combiner);
        for Firing { rule, offset } in combiner.take_trace() {
            let Position { line, column } = source.position(offset);
            tell(&format!("{}:{line}:{column}: {} {rule}", source.name, rule.kind));
        }
        files::write(&self.output, &[text?])
    }
}
