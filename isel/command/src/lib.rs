//! The patsel command as a library, for any set of targets.

mod arguments;
mod check;
mod compile;
mod completions;
mod coverage;
mod expand;
mod explain;
mod failure;
mod files;
mod fmt;
mod jit;
mod lsp;
mod opt;
mod prove;
mod records;
mod report;
mod rule_file;
mod run;
#[cfg(unix)]
mod signals;
mod suggestions;
mod target_flags;
mod tried_rules;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use failure::Failure;
use patsel_backend::Target;
use std::process::ExitCode;

const EXAMPLES: &str = "\
Examples:
  patsel compile main.ll --mtriple riscv64 --mattr +m,+zbb -o main.s
  clang -S -emit-llvm -o - main.c | patsel opt -
  patsel run gcd.ll --mtriple riscv32 --entry gcd --args 48,18
  patsel explain main.ll --line 12 --rule add.SH2ADD
  patsel check rules.pat
  patsel prove rules.pat --strict

Exit status: 0 on success, 1 after a diagnosed error, 2 on bad usage.";

/// Compiles LLVM IR, and checks and proves .pat rules
#[derive(Parser)]
#[command(name = "patsel", version, after_help = EXAMPLES)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Compile(compile::Compile),
    Jit(jit::Jit),
    Opt(opt::Opt),
    Check(check::Check),
    Prove(prove::Prove),
    Run(run::Run),
    Explain(explain::Explain),
    Coverage(coverage::Coverage),
    Fmt(fmt::Fmt),
    Lsp(lsp::Lsp),
    Report(report::Report),
    Expand(expand::Expand),
    Records(records::PrintRecords),
    Completions(completions::Completions),
}

/// It compiles for `targets`, and uses this process's arguments and standard streams.
pub fn main(targets: &[&dyn Target]) -> ExitCode {
    let name: &str = arguments::program_name().leak();
    let command = || arguments::with_examples_for(name, Arguments::command().name(name));
    let parser = command();
    let words = arguments::with_two_dashes(&parser, std::env::args_os());
    let arguments = Arguments::from_arg_matches(&parser.get_matches_from(words));
    let outcome = match arguments.unwrap_or_else(|error| error.exit()).command {
        Command::Compile(compile) => compile.run(targets),
        Command::Jit(jit) => jit.run(targets),
        Command::Opt(opt) => opt.run(),
        Command::Check(check) => check.run(),
        Command::Prove(prove) => prove.run(),
        Command::Run(run) => run.run(targets),
        Command::Explain(explain) => explain.run(targets),
        Command::Coverage(coverage) => coverage.run(targets),
        Command::Fmt(fmt) => fmt.run(),
        Command::Lsp(lsp) => lsp.run(),
        Command::Report(report) => report.run(),
        Command::Expand(expand) => expand.run(),
        Command::Records(records) => records.run(),
        Command::Completions(completions) => completions.run(command()),
    };
    outcome.map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}
