//! Measures how good suggestions are: `guards [STEP [FIRST]]`, on every STEPth rule, or `holes`. It needs z3.

use std::time::Duration;

use patsel_meaning::Expr;
use patsel_patterns::checks::{self, Options};
use patsel_patterns::model::{Program, Rule, RuleKind};
use patsel_prover::{Outcome, Settings};
use patsel_suggest::{Adviser, guard};
use patsel_tablegen::{FileId, Sources};

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let number = |place: usize| arguments.get(place).map(|word| word.parse().expect("it is a number"));
    match arguments.first().map(String::as_str) {
        Some("guards") => guards(number(1).unwrap_or(1).max(1), number(2).unwrap_or(0)),
        Some("holes") => holes(),
        _ => eprintln!("usage: measure guards [STEP [FIRST]] | measure holes"),
    }
}

fn load(text: &str) -> (Sources, FileId, Program) {
    let mut sources = Sources::new(patsel_patterns::BUILT_IN_FILES);
    let root = sources.add_text("measured.pat", text);
    let program = patsel_patterns::load(&mut sources, root).expect("the rules are well formed");
    (sources, root, program)
}

/// Takes all guards off each of the library's combines. Of those that are then wrong, counts those that get a
/// proved guard which holds wherever the original does, as far as samples can tell.
fn guards(step: usize, first: usize) {
    const LIBRARY: &str = "include \"combines.pat\"";
    let ((mut sources, root, library), (.., mut trial)) = (load(LIBRARY), load(LIBRARY));
    let records = patsel_patterns::records(&mut sources, root).expect("it was loaded");
    // As `patsel prove` has it without `--fix`.
    let settings = Settings { built_in: true, time_limit: Duration::from_secs(1), ..Settings::default() };
    let (mut wrong, mut mended, mut general) = (0, 0, 0);
    let guarded =
        library.rules_of(RuleKind::Combine).filter(|(_, rule)| rule.form == 0 && !rule.guards.is_empty());
    for (_, rule) in guarded.skip(first).step_by(step) {
        let bare = Rule { guards: Vec::new(), ..rule.clone() };
        if !checks::refutes(&library, &bare) {
            continue;
        }
        let found = guard::search(&library, &records, &[&bare], |guard| {
            trial.rules = vec![Rule { guards: guard.conditions[0].conjuncts(), ..bare.clone() }].into();
            let report = patsel_prover::prove_chosen(&trial, &settings, |name| name == rule.name, |_, _| {})
                .expect("z3 is installed");
            matches!(report.rules[0].outcome, Outcome::Proved)
                .then(|| (guard.text.clone(), guard.conditions.clone()))
        });
        let original = rule.guards.iter().fold(Expr::bool(true), |all, guard| all.and(guard));
        let is_general =
            found.as_ref().is_some_and(|(_, new)| guard::implies(&library, &bare, &original, new));
        let verdict = if is_general { "as general" } else { "narrower" };
        println!(
            "{}: {}",
            rule.name,
            found.as_ref().map_or("none".to_owned(), |(text, _)| format!("{verdict}: {text}"))
        );
        (wrong, mended, general) =
            (wrong + 1, mended + usize::from(found.is_some()), general + usize::from(is_general));
    }
    println!(
        "of {wrong} wrong rules, {mended} get a proved guard, and {general} one as general as the original"
    );
}

/// Deletes each arithmetic, cast and compare pattern of the tutorial's target. Of the deletions that leave holes,
/// counts those for which the suggestion leaves none.
fn holes() {
    let whole = include_str!("../../../examples/wren/src/wren.pat");
    let roots = [
        "add", "sub", "mul", "and", "or", "xor", "shl", "lshr", "ashr", "trunc", "zext", "sext", "icmp",
        "select",
    ];
    let is_measured = |line: &&str| {
        let left = line.split_once("Pat<").map_or("", |(_, sides)| sides.split("), (").next().unwrap_or(""));
        !left.contains("br_if") && roots.iter().any(|root| left.contains(&format!("({root} ")))
    };
    let has_holes = |program: &Program| {
        let errors = checks::run(program, &Options::default()).err().unwrap_or_default();
        errors.iter().any(|error| error.message().starts_with("nothing selects"))
    };
    let (settings, mut holed, mut filled) = (Settings::default(), 0, 0);
    for line in whole.lines().filter(is_measured) {
        let (mut sources, root, program) = load(&whole.replacen(line, "", 1));
        if !has_holes(&program) {
            continue;
        }
        let suggestion = Adviser::new(&sources, root, &program, &settings).hole_fillers();
        println!(
            "without {}\n{}\n",
            line.trim(),
            suggestion.as_ref().map_or("nothing", |found| &found.title)
        );
        suggestion.inspect(|found| found.edit.apply(&mut sources));
        holed += 1;
        filled +=
            usize::from(patsel_patterns::load(&mut sources, root).is_ok_and(|program| !has_holes(&program)));
    }
    println!("of {holed} deletions that leave holes, {filled} are filled");
}
