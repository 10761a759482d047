//! What a run has found, for people, for programs and for the lock file.

use std::fmt;

use patsel_patterns::digest::Digests;
use patsel_patterns::lock::{Lock, Standing};
use patsel_patterns::model::{Instruction, Origin, Program, Rule};
use patsel_tablegen::{Diagnostic, Sources};
use serde_json::{Value, json};

use crate::solver::Solver;

pub struct Report<'a> {
    pub(crate) program: &'a Program,
    /// In the order of the source.
    pub rules: Vec<RuleReport<'a>>,
    /// The solver's name and version, if a better one might have proved more.
    pub(crate) weak_solver: Option<String>,
    pub recheck: Option<Recheck>,
}

/// How far the second solver came with the instances that were proved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Recheck {
    pub solver: Solver,
    pub confirmed: usize,
    pub undecided: usize,
}

/// One record: a rule, or a pseudo that Rust expands.
pub struct RuleReport<'a> {
    pub name: &'a str,
    pub origin: &'a Origin,
    /// Its author's reason to believe it, in place of a proof.
    pub trusted: Option<&'a str>,
    pub forms: Vec<&'a Rule>,
    pub instances: usize,
    pub proved_instances: usize,
    pub outcome: Outcome,
    /// Constants that satisfy its guard, if the solver had to find them.
    pub example: Option<String>,
}

pub enum Outcome {
    Proved,
    Refuted(Refutation),
    /// Its guard holds for no input, at any of its types.
    NeverFires,
    Unproved {
        reason: Reason,
        /// Each instance of at most this width is proved.
        proved_up_to: Option<u32>,
    },
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Outcome::Proved => f.write_str("proved"),
            Outcome::Refuted(Refutation { fault, types, .. }) => write!(f, "refuted at {types}: {fault}"),
            Outcome::NeverFires => f.write_str("never fires"),
            Outcome::Unproved { reason, proved_up_to: None } => write!(f, "unproved: {reason}"),
            Outcome::Unproved { reason, proved_up_to: Some(width) } => {
                write!(f, "proved up to {width} bits: {reason}")
            }
        }
    }
}

/// A counterexample that the evaluator has confirmed.
pub struct Refutation {
    pub fault: String,
    pub types: String,
    /// The inputs and the results, by label.
    pub values: Vec<(String, String)>,
    pub error: Diagnostic,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reason {
    Time,
    /// Out of time on a rule that multiplies or divides by unknowns.
    Nonlinear,
    /// It needs to know what `frem` gives.
    Floats,
    /// It demands a flag that allows another result.
    Approximate,
    /// It depends on this method.
    Rust(String),
    Unsupported(String),
    /// It crashed or talked nonsense. This is always an error, as it says nothing of the rule.
    Solver(String),
}

impl Reason {
    pub fn is_time(&self) -> bool {
        matches!(self, Reason::Time | Reason::Nonlinear)
    }

    /// One word, for programs.
    pub fn code(&self) -> &'static str {
        match self {
            Reason::Time => "time",
            Reason::Nonlinear => "nonlinear",
            Reason::Floats => "floats",
            Reason::Approximate => "approximate",
            Reason::Rust(_) => "rust",
            Reason::Unsupported(_) => "unsupported",
            Reason::Solver(_) => "solver",
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Reason::Time => f.write_str("the solver ran out of time"),
            Reason::Nonlinear => {
                f.write_str("it multiplies or divides by unknowns, and the solver ran out of time")
            }
            Reason::Floats => f.write_str("it depends on the remainder of floats, which solvers do not know"),
            Reason::Approximate => {
                f.write_str("its flags allow an approximate result, so it is only sampled")
            }
            Reason::Rust(method) => write!(f, "it depends on the Rust method `{method}`"),
            Reason::Unsupported(why) => f.write_str(why),
            Reason::Solver(why) => write!(f, "the solver failed: {why}"),
        }
    }
}

impl<'a> RuleReport<'a> {
    pub(crate) fn of_hook(pseudo: &'a Instruction) -> Option<RuleReport<'a>> {
        let outcome = Outcome::Unproved { reason: Reason::Rust(pseudo.hook.clone()?), proved_up_to: None };
        let (name, origin) = (&pseudo.name, &pseudo.origin);
        Some(RuleReport {
            name,
            origin,
            trusted: pseudo.trusted.as_deref(),
            forms: Vec::new(),
            instances: 1,
            proved_instances: 0,
            outcome,
            example: None,
        })
    }

    pub(crate) fn is_nonlinear(&self) -> bool {
        self.trusted.is_none() && matches!(self.outcome, Outcome::Unproved { reason: Reason::Nonlinear, .. })
    }

    /// If `is_strict`, an unproved rule is an error and not a warning.
    fn messages(&self, is_strict: bool) -> impl Iterator<Item = Diagnostic> {
        let what = if self.forms.is_empty() { "the expansion of" } else { "rule" };
        let name = self.name;
        let outcome = match &self.outcome {
            Outcome::Proved => None,
            Outcome::Refuted(refutation) => Some(refutation.error.clone()),
            Outcome::NeverFires => {
                let error = Diagnostic::error(format!("rule `{name}` never fires"));
                Some(self.origin.locate(error, "its guard holds for no input, at any of its types"))
            }
            Outcome::Unproved { reason, proved_up_to } => {
                let text = match proved_up_to {
                    Some(width) => {
                        format!("{what} `{name}` is proved up to {width} bits, and unproved beyond: {reason}")
                    }
                    None => format!("{what} `{name}` is unproved: {reason}"),
                };
                let is_error = is_strict || matches!(reason, Reason::Solver(_));
                Some(self.origin.locate(self.unproved(text, is_error), ""))
            }
        };
        let example = self.example.as_ref().map(|example| {
            let remark = Diagnostic::remark(format!(
                "the guard of rule `{name}` can hold, though few inputs satisfy it"
            ));
            self.origin
                .locate(remark, "")
                .help(format!("a build can test it with `let Examples = [{example}];`"))
        });
        outcome.into_iter().chain(example)
    }

    fn unproved(&self, text: String, is_error: bool) -> Diagnostic {
        match self.trusted {
            _ if is_error => Diagnostic::error(text),
            Some(reason) => Diagnostic::remark(text).note(format!("it is trusted: {reason}")),
            None => Diagnostic::warning(text)
                .help("to lock it all the same, say why it is right with `let Trusted = \"...\";`"),
        }
    }

    fn json(&self, sources: &Sources) -> Value {
        let position = sources.position(self.origin.span);
        let mut entry = json!({
            "name": self.name,
            "file": position.file,
            "line": position.line,
            "column": position.column,
            "instances": self.instances,
            "proved_instances": self.proved_instances,
        });
        entry["outcome"] = json!(match &self.outcome {
            Outcome::Proved => "proved",
            Outcome::NeverFires => "never_fires",
            Outcome::Refuted(Refutation { fault, types, values, .. }) => {
                let values: Vec<Value> =
                    values.iter().map(|(name, value)| json!({ "name": name, "value": value })).collect();
                entry["counterexample"] = json!({ "fault": fault, "types": types, "values": values });
                "refuted"
            }
            Outcome::Unproved { reason, proved_up_to } => {
                entry["reason"] = json!(reason.code());
                entry["detail"] = json!(reason.to_string());
                entry["proved_up_to"] = json!(proved_up_to);
                entry["trusted"] = json!(self.trusted);
                "unproved"
            }
        });
        entry
    }
}

impl Report<'_> {
    pub fn messages(&self, is_strict: bool) -> Vec<Diagnostic> {
        let outcomes = self.rules.iter().flat_map(|rule| rule.messages(is_strict));
        self.program.warnings.iter().cloned().chain(outcomes).chain(self.solver_advice()).collect()
    }

    fn solver_advice(&self) -> Option<Diagnostic> {
        let solver = self.weak_solver.as_ref()?;
        let names: Vec<String> = self
            .rules
            .iter()
            .filter(|rule| rule.is_nonlinear())
            .map(|rule| format!("`{}`", rule.name))
            .collect();
        let remark = Diagnostic::remark(format!("z3 5 or later may prove {}", names.join(", ")));
        Some(
            remark
                .note(format!("{solver} is weak on products over the integers"))
                .help("`pip install z3-solver` gives a recent z3"),
        )
    }

    /// How many rules are proved, refuted, unproved, and never fire.
    fn counts(&self) -> [usize; 4] {
        let mut counts = [0; 4];
        for rule in &self.rules {
            counts[match rule.outcome {
                Outcome::Proved => 0,
                Outcome::Refuted(_) => 1,
                Outcome::Unproved { .. } => 2,
                Outcome::NeverFires => 3,
            }] += 1;
        }
        counts
    }

    pub fn summary(&self) -> String {
        let [proved, refuted, unproved, idle] = self.counts();
        let idle = if idle > 0 { format!(", {idle} that cannot fire") } else { String::new() };
        let instances: usize = self.rules.iter().map(|rule| rule.instances).sum();
        let proved_instances: usize = self.rules.iter().map(|rule| rule.proved_instances).sum();
        let recheck = self.recheck.map_or(String::new(), |Recheck { solver, confirmed, undecided }| {
            format!("; {} confirms {confirmed} of them, and leaves {undecided} undecided", solver.name())
        });
        format!(
            "rules: {proved} proved, {refuted} refuted, {unproved} unproved{idle}; instances: {proved_instances} of {instances} proved{recheck}"
        )
    }

    pub fn json(&self, sources: &Sources) -> Value {
        let [proved, refuted, unproved, idle] = self.counts();
        let rules: Vec<Value> = self.rules.iter().map(|rule| rule.json(sources)).collect();
        let recheck = self.recheck.map(|Recheck { solver, confirmed, undecided }| {
            json!({ "solver": solver.name(), "confirmed": confirmed, "undecided": undecided })
        });
        json!({ "recheck": recheck, "proved": proved, "refuted": refuted, "unproved": unproved, "never_fires": idle, "rules": rules })
    }

    /// Adds each rule that is proved at all of its instances, or is unproved and trusted.
    pub fn add_to(&self, lock: &mut Lock) {
        let (mut newer, mut digests) = (Lock::default(), Digests::new(self.program));
        for rule in &self.rules {
            let standing = match rule.outcome {
                Outcome::Proved => Standing::Proved,
                Outcome::Unproved { .. } if rule.trusted.is_some() => Standing::Trusted,
                _ => continue,
            };
            newer.add(rule.name, standing, rule.forms.iter().map(|form| digests.of(form)));
        }
        lock.update(newer);
    }
}
