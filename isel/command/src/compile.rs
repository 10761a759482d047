//! `patsel compile`.

use crate::failure::{Failure, Outcome, tell};
use crate::files;
use crate::target_flags::TargetFlags;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use patsel_backend::{Compiler, Error, Options, Pass, Report, Target};
use patsel_ir::Source;
use std::io::IsTerminal;
use std::path::PathBuf;
use std::time::{Duration, Instant};

/// Compile LLVM IR to assembly or to an object file
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  patsel compile main.ll --mtriple riscv64 --mattr +m,+zbb -o main.s
  patsel compile main.ll --filetype obj -o main.o
  patsel compile main.ll --print-after select --trace -o -")]
pub struct Compile {
    /// The .ll file, or - for standard input
    #[arg(default_value = "-")]
    input: PathBuf,
    /// Where the output goes, or - for standard output [default: the input's name, with .s or .o]
    #[arg(short)]
    output: Option<PathBuf>,
    #[command(flatten)]
    target: TargetFlags,
    /// Give each function a section of its own
    #[arg(long, help_heading = "Output")]
    function_sections: bool,
    /// Give each variable a section of its own
    #[arg(long, help_heading = "Output")]
    data_sections: bool,
    /// What to write
    #[arg(long, value_name = "TYPE", default_value = "asm", value_parser = ["asm", "obj"], help_heading = "Output")]
    filetype: String,
    /// Taken for llc's sake: every level gives the same code
    #[arg(short = 'O', value_name = "LEVEL", value_parser = ["0", "1", "2", "3"], help_heading = "Output")]
    _level: Option<String>,
    #[command(flatten)]
    debugging: DebugFlags,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Debugging")]
pub struct DebugFlags {
    /// Show each function after these passes, on standard error
    #[arg(long, value_name = "PASS", value_delimiter = ',', value_parser = pass_parser())]
    print_after: Vec<Pass>,
    /// Show each rule that fires
    #[arg(long)]
    trace: bool,
    /// Stop these rules, or groups of rules, from firing
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    disable_rule: Vec<String>,
    /// Show the time that each pass takes
    #[arg(long)]
    time_passes: bool,
}

impl DebugFlags {
    pub fn apply(&self, options: &mut Options) {
        (options.print_after, options.disabled_rules) = (self.print_after.clone(), self.disable_rule.clone());
        (options.trace, options.time_passes) = (self.trace, self.time_passes);
    }

    /// The passes' times are summed over all threads, so together they may exceed the time that has elapsed.
    pub fn tell_times(&self, opening: Duration, report: &Report, elapsed: Duration) {
        let passes = Pass::ALL.iter().map(|pass| pass.name()).zip(report.times.iter().copied());
        let times = [("open", opening)].into_iter().chain(passes).chain([("elapsed", elapsed)]);
        for (name, time) in times.filter(|_| self.time_passes) {
            tell(&format!("{name:<10}{:9.2} ms", time.as_secs_f64() * 1e3));
        }
    }
}

/// Shows what `--trace` and `--print-after` asked for.
pub fn tell_log(report: &Report) {
    if !report.log.is_empty() {
        tell(&String::from_utf8_lossy(&report.log));
    }
}

fn pass_parser() -> impl TypedValueParser<Value = Pass> {
    let named =
        |name: String| Pass::ALL.iter().copied().find(|pass| pass.name() == name).ok_or("no such pass");
    PossibleValuesParser::new(Pass::ALL.iter().map(|pass| pass.name())).try_map(named)
}

pub fn failure(error: Error, source: &Source) -> Failure {
    match error {
        Error::Input(error) => Failure::in_ir(&error, source),
        error => Failure::usage(error),
    }
}

impl Compile {
    pub fn run(self, targets: &[&dyn Target]) -> Outcome {
        if self.target.asks_for_help() {
            return self.target.tell_names(&self.input, targets);
        }
        let mut options = self.target.options();
        (options.function_sections, options.data_sections) = (self.function_sections, self.data_sections);
        self.debugging.apply(&mut options);
        let is_object = self.filetype == "obj";
        let ending = if is_object { "o" } else { "s" };
        let output = self.output.unwrap_or_else(|| match files::is_standard_stream(&self.input) {
            true => self.input.clone(),
            false if self.input.extension().is_some_and(|own| own == ending) => {
                self.input.with_added_extension(ending)
            }
            false => self.input.with_extension(ending),
        });
        if is_object && files::is_standard_stream(&output) && std::io::stdout().is_terminal() {
            return Err(Failure::usage("an object file is not for a terminal; name an output with -o"));
        }
        files::keep_apart(&output, [&*self.input])?;

        let started = Instant::now();
        let source = files::read(&self.input)?;
        let compiler = Compiler::new(&source, targets, &options).map_err(|error| failure(error, &source))?;
        let opening = started.elapsed();
        let mut report = Report::default();
        let pieces = match is_object {
            true => compiler.elf(&mut report).map(|bytes| vec![bytes]),
            false => compiler.assembly(&mut report),
        };
        tell_log(&report);
        files::write(&output, &pieces.map_err(|error| failure(error, &source))?)?;
        self.debugging.tell_times(opening, &report, started.elapsed());
        Ok(())
    }
}
