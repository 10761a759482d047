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
mod opt;
mod prove;
mod records;
mod rule_file;
mod run;
#[cfg(unix)]
mod signals;
mod target_flags;

use clap::{CommandFactory, Parser, Subcommand};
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
    Opt(opt::Opt),
    Check(check::Check),
    Prove(prove::Prove),
    Run(run::Run),
    Explain(explain::Explain),
    Coverage(coverage::Coverage),
    Expand(expand::Expand),
    Records(records::PrintRecords),
    Completions(completions::Completions),
}

/// It compiles for `targets`, and uses this process's arguments and standard streams.
pub fn main(targets: &[&dyn Target]) -> ExitCode {
    let words = arguments::with_two_dashes(&Arguments::command(), std::env::args_os());
    let outcome = match Arguments::parse_from(words).command {
        Command::Compile(compile) => compile.run(targets),
        Command::Opt(opt) => opt.run(),
        Command::Check(check) => check.run(),
        Command::Prove(prove) => prove.run(),
        Command::Run(run) => run.run(targets),
        Command::Explain(explain) => explain.run(targets),
        Command::Coverage(coverage) => coverage.run(targets),
        Command::Expand(expand) => expand.run(),
        Command::Records(records) => records.run(),
        Command::Completions(completions) => completions.run(),
    };
    outcome.map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}
