//! `patsel prove`.

use crate::check::read_lock;
use crate::failure::{Failure, Outcome, colour, tell};
use crate::rule_file::{Loaded, RuleFile};
use crate::{files, suggestions};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use indicatif::{ProgressBar, ProgressStyle};
use patsel_patterns::lock::Lock;
use patsel_patterns::model::Program;
use patsel_prover::{Report, Settings, Solver};
use patsel_suggest::Suggestion;
use patsel_tablegen::Diagnostic;
use std::path::{Path, PathBuf};
use std::time::Duration;

const AFTER_HELP: &str = "\
A rule is proved, refuted with a counterexample, or unproved for a reason. The exit status is 1 if a rule
is refuted or can never fire, or if the solver crashes; with --strict, also if a rule is unproved.

Examples:
  patsel prove src/rules.pat --strict
  patsel prove src/rules.pat --fix
  patsel prove src/rules.pat --filter shift --timeout 60
  patsel prove src/rules.pat --lock src/rules.lock";

/// For each query about a mend, where `--fix` has not asked for one.
const UNASKED_LIMIT: Duration = Duration::from_secs(1);

/// Prove the rules of a .pat file for all inputs, with an SMT solver
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Prove {
    #[command(flatten)]
    rules: RuleFile,
    /// Fail on an unproved rule too
    #[arg(long)]
    strict: bool,
    /// Prove only the rules whose names contain TEXT; may be repeated
    #[arg(long, value_name = "TEXT")]
    filter: Vec<String>,
    /// Also prove the rules of built-in files that it includes
    #[arg(long)]
    built_in: bool,
    /// Have this solver go over all that is proved, unaided, as far as it can in the time
    #[arg(long, value_name = "SOLVER", value_parser = solver_parser())]
    recheck: Option<Solver>,
    /// Write the suggested guards, flags and patterns into the files, and prove those
    #[arg(long)]
    fix: bool,
    /// For right rules too, suggest flags that could be kept and guards that are not needed
    #[arg(long, conflicts_with = "json")]
    suggest: bool,
    /// Print the outcomes as JSON on standard output
    #[arg(long)]
    json: bool,
    /// Write the digests of the proved and the trusted rules to FILE; with --filter, add them to it
    #[arg(long, value_name = "FILE")]
    lock: Option<PathBuf>,
    #[command(flatten)]
    prover: ProverFlags,
}

#[derive(clap::Args)]
pub struct ProverFlags {
    /// The solver, which must be on the PATH
    #[arg(long, default_value = "z3", value_parser = solver_parser())]
    solver: Solver,
    /// The time limit for each query
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds)]
    timeout: Duration,
    /// Keep the solver's answers in DIR [default: patsel in the user's cache folder]
    #[arg(long, value_name = "DIR")]
    cache: Option<PathBuf>,
    /// Neither read nor write the cache
    #[arg(long, conflicts_with = "cache")]
    no_cache: bool,
}

impl ProverFlags {
    pub fn settings(&self) -> Settings {
        let cache = self.cache.clone().or_else(usual_cache).filter(|_| !self.no_cache);
        Settings { solver: self.solver, time_limit: self.timeout, cache, ..Settings::default() }
    }
}

impl Prove {
    pub fn run(self) -> Outcome {
        if self.fix && files::is_standard_stream(&self.rules.file) {
            return Err(Failure::usage("--fix needs a file to write to"));
        }
        self.prove(self.fix)
    }

    fn prove(&self, may_fix: bool) -> Outcome {
        let loaded = self.rules.load()?;
        let Loaded { sources, program, is_built_in, .. } = &loaded;
        if let Some(lock) = &self.lock {
            files::keep_apart(lock, sources.disk_files().chain([&*self.rules.file]))?;
        }
        let settings = Settings {
            recheck: self.recheck,
            filters: self.filter.clone(),
            built_in: self.built_in || *is_built_in,
            ..self.prover.settings()
        };
        let report = with_progress(program, &settings)?;
        if report.rules.is_empty() && !self.filter.is_empty() {
            return Err(Failure::error(format!("no rule's name contains `{}`", self.filter.join("` or `"))));
        }

        let mends = if may_fix { suggestions::mends(&loaded, &report, &settings) } else { Vec::new() };
        if !mends.is_empty() {
            suggestions::write(&loaded, &mends)?;
            for Suggestion { title, subject, .. } in &mends {
                tell(&format!("{}: fixed: {title}", sources.position(*subject)));
            }
            return self.prove(false);
        }
        let messages = report.messages(self.strict);
        if self.json {
            files::print(format!("{:#}\n", report.json(sources)).as_bytes())?;
        } else {
            // The outcomes do not wait for the searches.
            let show = |message: &Diagnostic| tell(&format!("{}\n", message.render(sources, colour())));
            messages.iter().for_each(show);
            let mut suggested = Vec::new();
            if !self.fix {
                let brief =
                    Settings { time_limit: settings.time_limit.min(UNASKED_LIMIT), ..settings.clone() };
                suggested = suggestions::mends(&loaded, &report, &brief);
            }
            if self.suggest {
                suggested.extend(suggestions::improvements(&loaded, &report, &settings));
            }
            suggested.iter().for_each(|suggestion| show(&suggestion.remark()));
        }
        if messages.iter().any(Diagnostic::is_error) {
            return Err(Failure::error(report.summary()));
        }
        if let Some(path) = &self.lock {
            self.write_lock(path, &report)?;
        }
        if self.json { Ok(()) } else { files::print(format!("{}\n", report.summary()).as_bytes()) }
    }

    fn write_lock(&self, path: &Path, report: &Report) -> Outcome {
        let mut lock =
            if !self.filter.is_empty() && path.exists() { read_lock(path)? } else { Lock::default() };
        report.add_to(&mut lock);
        files::write(path, &[lock.to_string()])
    }
}

pub fn with_progress<'a>(program: &'a Program, settings: &Settings) -> Outcome<Report<'a>> {
    // It is drawn only on a terminal.
    let style = ProgressStyle::with_template("proving {wide_bar} {pos}/{len} instances, {elapsed}");
    let bar = ProgressBar::no_length().with_style(style.expect("the template is valid"));
    let report = patsel_prover::prove(program, settings, |done, total| {
        bar.set_length(total as u64);
        bar.set_position(done as u64);
    });
    bar.finish_and_clear();
    report.map_err(Failure::error)
}

fn solver_parser() -> impl TypedValueParser<Value = Solver> {
    let named =
        |name: String| Solver::ALL.into_iter().find(|solver| solver.name() == name).expect("it was listed");
    PossibleValuesParser::new(Solver::ALL.map(Solver::name)).map(named)
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let time = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.filter(|time| !time.is_zero()).ok_or("expected a positive number of seconds")
}

pub fn usual_cache() -> Option<PathBuf> {
    let set = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let folder = set("XDG_CACHE_HOME")
        .or_else(|| set("LOCALAPPDATA"))
        .or_else(|| Some(set("HOME")?.join(".cache")))?;
    Some(folder.join("patsel"))
}
