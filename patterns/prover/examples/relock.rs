//! Brings lock files up to date, asking the solver only about the rules that they lack.
//!
//! `patsel prove --lock` does the same from scratch, but the command cannot be built while a crate that it links has
//! a rule that is not in its lock. This needs only `patterns/`.
//!
//! ```sh
//! cargo run --profile test -p patsel-prover --example relock -- CACHE RULES.pat RULES.lock ...
//! ```

use std::error::Error;
use std::path::Path;
use std::time::Duration;
use std::{env, fs};

use patsel_patterns::BUILT_IN_FILES;
use patsel_patterns::digest::Digests;
use patsel_patterns::lock::{Lock, Standing};
use patsel_patterns::model::Rule;
use patsel_prover::{Outcome, Settings};
use patsel_tablegen::Sources;

/// For each query. No rule that can be proved comes near it.
const TIME_LIMIT: Duration = Duration::from_secs(120);

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let Some((cache, (pairs, []))) = arguments.split_first().map(|(cache, rest)| (cache, rest.as_chunks()))
    else {
        return Err("expected a folder for the cache, then pairs of a .pat file and its lock file".into());
    };
    let mut is_complete = true;
    for [rules, lock] in pairs {
        is_complete &= relock(rules, Path::new(lock), cache)?;
    }
    if is_complete { Ok(()) } else { Err("some rules are neither proved nor trusted".into()) }
}

/// Answers whether every rule is now in the lock. `rules` is a path, or the name of a built-in file.
fn relock(rules: &str, path: &Path, cache: &str) -> Result<bool, Box<dyn Error>> {
    let built_in = BUILT_IN_FILES.iter().any(|(name, _)| *name == rules);
    let mut sources = Sources::new(BUILT_IN_FILES);
    let root = sources.add_text("<relock>", format!("include {rules:?}\n"));
    let program = patsel_patterns::load(&mut sources, root).map_err(|errors| {
        eprintln!("{}", errors.render(&sources, false));
        format!("cannot load {rules}")
    })?;
    let old = if path.exists() { Lock::parse(&fs::read_to_string(path)?)? } else { Lock::default() };

    let mut own: Vec<&Rule> =
        program.rules_and_claims().filter(|rule| built_in || !rule.is_proved_with_patsel()).collect();
    own.sort_by_key(|rule| &rule.name);
    let (mut lock, mut digests, mut missing) = (Lock::default(), Digests::new(&program), Vec::new());
    for forms in own.chunk_by(|first, second| first.name == second.name) {
        let (name, current) = (&forms[0].name, forms.iter().map(|form| digests.of(form)).collect::<Vec<_>>());
        if forms
            .iter()
            .zip(&current)
            .all(|(form, digest)| old.standing(form, *digest) == Some(Standing::Proved))
        {
            lock.add(name, Standing::Proved, current);
        } else if forms[0].trusted.is_some() {
            // The solver would only run out of time. Every build samples it.
            lock.add(name, Standing::Trusted, current);
        } else {
            missing.push(name.as_str());
        }
    }

    let settings =
        Settings { time_limit: TIME_LIMIT, cache: Some(cache.into()), built_in, ..Settings::default() };
    let report = patsel_prover::prove_chosen(&program, &settings, |name| missing.contains(&name), |_, _| ())?;
    report.messages(true).iter().for_each(|message| eprintln!("{}\n", message.render(&sources, false)));
    report.add_to(&mut lock);
    fs::write(path, lock.to_string())?;
    println!("{}: of the new or changed {}", path.display(), report.summary());
    Ok(report.rules.iter().all(|rule| matches!(rule.outcome, Outcome::Proved)))
}
