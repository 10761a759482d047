//! Proves every rule, against the list of those that are known to be unproved.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::time::Duration;

use patsel_patterns::model::{Program, RuleKind};
use patsel_prover::{Outcome, Reason, Report, RuleReport, Settings};

use crate::{BUILT_IN, load, roots, settings};

const LIST: &str = "tests/proofs/unproved.txt";
const HEADING: &str = "\
# The rules that are not proved at all of their types, under each file that has them. `BLESS=1` rewrites this list.
# nonlinear: multiplies or divides by unknowns; proved up to the width given, if any, and sampled beyond.
# floats: needs floating-point arithmetic. rust: depends on a method written in Rust.
";
/// A new nonlinear rule is listed with the width that it reaches in this time for a query.
const SHORT: Duration = Duration::from_millis(800);
/// Nothing that the test asks comes near this, so its result does not depend on the machine's speed.
const LONG: Duration = Duration::from_secs(120);

type Widths = BTreeMap<String, u32>;

fn listed_widths(list: &str, root: &Path) -> Widths {
    let section = list.split("\n\n").find(|section| section.lines().next() == root.to_str());
    let width = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
        [name, "nonlinear"] => Some((name.to_owned(), 0)),
        [name, "nonlinear", width] => Some((name.to_owned(), width.parse().unwrap())),
        _ => None,
    };
    section.unwrap_or_default().lines().filter_map(width).collect()
}

/// `listed`, with the nonlinear rules that it lacks.
fn revised_widths(program: &Program, listed: &Widths) -> Widths {
    let quickly = Settings { widest: listed.clone(), ..settings(SHORT) };
    let report = patsel_prover::prove(program, &quickly, |_, _| ()).unwrap();
    let width = |rule: &RuleReport| match rule.outcome {
        Outcome::Unproved { reason: Reason::Nonlinear, proved_up_to } => {
            Some((rule.name.to_owned(), listed.get(rule.name).copied().or(proved_up_to).unwrap_or(0)))
        }
        _ => None,
    };
    report.rules.iter().filter_map(width).collect()
}

fn unproved_lines(report: &Report) -> Vec<String> {
    let line = |rule: &RuleReport| {
        let Outcome::Unproved { reason, proved_up_to } = &rule.outcome else { return None };
        let width = proved_up_to.map_or(String::new(), |width| format!(" {width}"));
        Some(format!("  {:<36} {}{width}\n", rule.name, reason.code()))
    };
    let mut lines: Vec<String> = report.rules.iter().filter_map(line).collect();
    lines.sort();
    lines
}

/// What no list may excuse.
fn shortfalls<'a>(rules: impl Iterator<Item = &'a RuleReport<'a>>) -> Vec<String> {
    let (mut faults, mut proved, mut instances) = (Vec::new(), 0, 0);
    for rule in rules {
        let is_combine = rule.forms.iter().any(|form| form.kind == RuleKind::Combine);
        match &rule.outcome {
            Outcome::Unproved { reason: Reason::Nonlinear, .. } => continue,
            Outcome::Unproved { reason, .. } if is_combine || *reason == Reason::Time => {
                faults.push(format!("`{}` is unproved: {reason}", rule.name));
            }
            _ => {}
        }
        (proved, instances) = (proved + rule.proved_instances, instances + rule.instances);
    }
    if proved * 100 < instances * 95 {
        faults.push(format!("only {proved} of {instances} instances are proved"));
    }
    println!("  of its own rules, nonlinear ones aside: {proved} of {instances} instances");
    faults
}

#[test]
#[ignore = "needs z3"]
fn every_rule_is_proved_or_listed() {
    let is_blessing = std::env::var_os("BLESS").is_some();
    let (old_list, mut list) = (fs::read_to_string(LIST).unwrap(), HEADING.to_owned());
    let mut faults = Vec::new();
    for (folder, root) in roots() {
        let (sources, program) = load(&root);
        let listed = listed_widths(&old_list, &root);
        let widest = if is_blessing { revised_widths(&program, &listed) } else { listed };
        let report =
            patsel_prover::prove(&program, &Settings { widest, ..settings(LONG) }, |_, _| ()).unwrap();
        println!("{}: {}", root.display(), report.summary());

        let errors = report.messages(false).into_iter().filter(|message| message.is_error());
        faults.extend(errors.map(|error| error.render(&sources, false)));
        let is_own = |rule: &&RuleReport| {
            let is_shared = Path::new(&sources.position(rule.origin.span).file).starts_with(BUILT_IN);
            is_shared == (folder == Path::new(BUILT_IN))
        };
        let short = shortfalls(report.rules.iter().filter(is_own));
        faults.extend(short.into_iter().map(|fault| format!("{}: {fault}", root.display())));
        let lines = unproved_lines(&report);
        if !lines.is_empty() {
            list += &format!("\n{}\n{}", root.display(), lines.concat());
        }
    }
    if is_blessing {
        fs::write(LIST, &list).unwrap();
    } else if list != old_list {
        let only_in = |one: &str, other: &str| -> String {
            one.split_inclusive('\n').filter(|line| !other.contains(line)).collect()
        };
        let (new, gone) = (only_in(&list, &old_list), only_in(&old_list, &list));
        faults.push(format!("{LIST} is out of date.\nNot listed:\n{new}Listed, but not so:\n{gone}"));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
