//! For each seed in `PATSEL_SEEDS`, writes two files of random rules that are proved, and a test of each.

mod admit;
mod combines;
#[path = "../src/operations.rs"]
mod operations;
mod selection;
mod sides;
mod terms;

use admit::{RuleFile, WREN};
use fastrand::Rng;
use std::fs;
use std::ops::Range;
use std::path::Path;

const WITHOUT_SEEDS: &str = r#"
#[test]
#[ignore = "needs z3, and PATSEL_SEEDS=0..1 when it is built"]
fn proved_rules_are_right() {
    panic!("set PATSEL_SEEDS to a range, such as 0..1");
}
"#;

fn main() {
    println!("cargo::rerun-if-env-changed=PATSEL_SEEDS");
    println!("cargo::rerun-if-changed={WREN}");
    let folder = std::env::var("OUT_DIR").unwrap();
    let tests = match std::env::var("PATSEL_SEEDS") {
        Ok(text) => range(&text)
            .expect("PATSEL_SEEDS is a range, such as 0..1")
            .map(|seed| tests(&folder, seed))
            .collect(),
        Err(_) => WITHOUT_SEEDS.to_owned(),
    };
    fs::write(Path::new(&folder).join("tests.rs"), tests).unwrap();
}

fn range(text: &str) -> Option<Range<u64>> {
    let (start, end) = text.split_once("..")?;
    Some(start.parse().ok()?..end.parse().ok()?).filter(|range| !range.is_empty())
}

fn tests(folder: &str, seed: u64) -> String {
    let write = |name: &str, RuleFile { text, candidates }| {
        let path = format!("{folder}/{name}_{seed}.pat");
        fs::write(&path, format!("{text}// Chosen from {candidates} candidates.\n")).unwrap();
        path
    };
    let combines = write("combines", combines::propose(&mut Rng::with_seed(seed)));
    let selection = write("selection", selection::propose(&mut Rng::with_seed(seed)));

    let compiler = format!("{folder}/compiler_{seed}.rs");
    let wren = fs::read_to_string(format!("{WREN}/main.rs")).unwrap();
    let wren = wren.replace("\"src/wren.pat\"", &format!("{selection:?}, include = {WREN:?}"));
    // The back end would otherwise take the functions' accesses apart before any rule saw them.
    let wren = wren.replace("tuning.tail_calls", "tuning.unaligned_integers = 32; tuning.tail_calls");
    let (before, main) = wren.split_once("fn main()").expect("the tutorial has a `main`");
    let (_, after) = main.split_once('}').expect("it has a body");
    fs::write(&compiler, format!("{before}pub const TARGET: &dyn Target = &Wren;{after}")).unwrap();
    format!(
        "mod rules_{seed} {{ patsel::rules!({combines:?}); }}
         #[test]
         fn combines_{seed}() {{ patsel_random_rules::combine::<rules_{seed}::Rules>({combines:?}, {seed}); }}

         #[path = {compiler:?}]
         mod compiler_{seed};
         #[test]
         fn selection_{seed}() {{ patsel_random_rules::compile(compiler_{seed}::TARGET, {seed}); }}
        "
    )
}
