//! `--rules`: a file's combines, interpreted, in place of the library's.

use crate::failure::{Failure, Outcome, colour, tell};
use crate::rule_file::Loaded;
use patsel_core::Op;
use patsel_interpreted::Interpreted;
use patsel_library::Combiner;
use patsel_meaning::{Fact, Input};
use patsel_patterns::checks::{self, Options};
use patsel_patterns::model::{Program, Rule, RuleKind};
use patsel_rewrite::RuleInfo;
use patsel_tablegen::Diagnostic;
use std::path::PathBuf;
use std::sync::OnceLock;

#[derive(clap::Args)]
#[command(next_help_heading = "Trying rules")]
pub struct TriedRules {
    /// Use this file's combines in place of the built-in ones, as `opt` does, without compiling them
    #[arg(long, value_name = "FILE.pat")]
    pub rules: Option<PathBuf>,
    /// Also look for the files that it includes in DIR
    #[arg(short = 'I', value_name = "DIR", requires = "rules")]
    include_dirs: Vec<PathBuf>,
}

/// The combiner calls rules through a plain function, as they are usually compiled. A run tries one file.
static INTERPRETED: OnceLock<Interpreted> = OnceLock::new();

/// The combines that `opt` runs.
pub struct Combines {
    pub combiner: Combiner,
    pub infos: &'static [RuleInfo],
    /// `None` for the library, which is only read if it is asked for.
    pub file: Option<&'static Loaded>,
}

impl Combines {
    pub fn loaded(&self) -> Outcome<&'static Loaded> {
        self.file.map_or_else(|| Ok(&*Box::leak(Box::new(Loaded::library()?))), Ok)
    }
}

impl TriedRules {
    /// A rule that a build would refuse is refused here too.
    pub fn load(&self) -> Outcome<Combines> {
        let mut combiner = Combiner::default();
        let Some(path) = &self.rules else {
            return Ok(Combines { combiner, infos: Combiner::RULES, file: None });
        };
        let file: &Loaded = Box::leak(Box::new(Loaded::file(path, &self.include_dirs)?));
        let Loaded { sources, program, .. } = file;
        if program.own_ir.is_some() {
            return Err(Failure::error(format!(
                "{} describes an IR of its own, and not LLVM's",
                path.display()
            )));
        }
        let mut misfits = checks::run(program, &Options::default())
            .map_err(|errors| Failure::in_rules(&errors, sources))?;
        misfits.extend(program.rules.values().iter().filter_map(|rule| misfit(program, rule)));
        if misfits.has_errors() {
            return Err(Failure::in_rules(&misfits, sources));
        } else if !misfits.is_empty() {
            tell(&misfits.render(sources, colour()));
        }

        let info = |rule: &'static Rule| {
            let mut inputs = rule.expressions().flat_map(|expr| expr.inputs());
            RuleInfo::new(
                &rule.name,
                format!("{:?}", rule.kind).leak(),
                rule.group.as_deref().unwrap_or_default(),
                sources.position(rule.origin.span).to_string().leak(),
                inputs.any(|input| matches!(input, Input::Fact(Fact::Demanded, _))),
            )
        };
        let infos: &[RuleInfo] = program.rules.values().iter().map(info).collect::<Vec<_>>().leak();
        INTERPRETED.get_or_init(|| Interpreted::new(program));
        combiner.replace_combines(infos, |cx, value| INTERPRETED.get()?.combine(cx, value));
        Ok(Combines { combiner, infos, file: Some(file) })
    }
}

/// Why a rule cannot be tried on LLVM IR.
fn misfit(program: &Program, rule: &Rule) -> Option<Diagnostic> {
    let mut operations =
        rule.nodes.values().iter().filter_map(|node| Some((node.span, node.kind.as_op()?.op)));
    let foreign = operations.find(|(_, op)| *op >= Op::declared(0));
    let name = &rule.name;
    if let Some(why) = patsel_patterns::interpreter::obstacle(program, rule) {
        let message = format!("rule `{name}` cannot be interpreted");
        let is_included = rule.origin.is_built_in;
        return Some(rule.origin.locate(
            if is_included { Diagnostic::warning(message) } else { Diagnostic::error(message) },
            why,
        ));
    }
    match rule.kind {
        _ if rule.origin.is_built_in => None,
        RuleKind::Combine if rule.rust_guard.is_some() => {
            Some(rule.error(format!("rule `{name}` cannot be interpreted"), "it has a `RustGuard`"))
        }
        RuleKind::Combine => foreign.map(|(span, _)| {
            rule.error(format!("rule `{name}` cannot be tried on LLVM IR"), "")
                .label(span, "it has no such operation")
        }),
        RuleKind::KnownBits | RuleKind::SignBits | RuleKind::DemandedBits => {
            let warning = Diagnostic::warning(format!(
                "rule `{name}` is not tried: facts come from the built-in rules"
            ));
            Some(rule.origin.locate(warning, ""))
        }
        _ => None,
    }
}
