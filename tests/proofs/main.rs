//! Every rule in the tree under the solver, and how much of what it refutes a build also catches.

mod mutants;
mod tree;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use patsel_patterns::model::Program;
use patsel_prover::Settings;
use patsel_tablegen::Sources;

const BUILT_IN: &str = "patterns/std";

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

fn rule_files(folder: &Path) -> Vec<PathBuf> {
    let within = |path: PathBuf| if path.is_dir() { rule_files(&path) } else { vec![path] };
    let paths =
        entries(folder).into_iter().filter(|path| !path.ends_with("tests") && !path.ends_with("target"));
    paths
        .flat_map(within)
        .filter(|path| path.extension().is_some_and(|extension| extension == "pat"))
        .collect()
}

/// In the built-in folder, the back end's and each target's: each file that no other file there includes.
fn roots() -> Vec<PathBuf> {
    let mut roots = Vec::new();
    for folder in [BUILT_IN, "isel/library/rules"]
        .map(PathBuf::from)
        .into_iter()
        .chain(entries(Path::new("targets")))
        .filter(|path| path.is_dir())
    {
        let files = rule_files(&folder);
        let texts: String = files.iter().map(|file| fs::read_to_string(file).unwrap()).collect();
        let included: Vec<&str> =
            texts.lines().filter_map(|line| line.strip_prefix("include \"")?.split('"').next()).collect();
        let is_root = |file: &PathBuf| !included.iter().any(|name| file.ends_with(name));
        roots.extend(files.into_iter().filter(is_root));
    }
    roots
}

fn load(root: &Path) -> (Sources, Program) {
    let mut sources = Sources::new(patsel_patterns::BUILT_IN_FILES);
    // A built-in file's classes mean what they do only when it is included as one.
    let root = match root.strip_prefix(BUILT_IN) {
        Ok(name) => sources.add_text("<test>", format!("include {name:?}\n")),
        Err(_) => sources.open(root).unwrap(),
    };
    let program = patsel_patterns::load(&mut sources, root)
        .unwrap_or_else(|errors| panic!("{}", errors.render(&sources, false)));
    (sources, program)
}

fn settings(time_limit: Duration) -> Settings {
    Settings {
        time_limit,
        cache: Some(Path::new(env!("CARGO_TARGET_TMPDIR")).join("proofs")),
        built_in: true,
        ..Settings::default()
    }
}
