//! The page that builds this example shows its code, and what it prints.

use std::fs::read_to_string;
use std::process::Command;

fn blocks(language: &str) -> Vec<String> {
    let page = read_to_string("../../docs/selection.md").unwrap();
    let fenced = page.split("\n```").skip(1).step_by(2);
    fenced
        .filter_map(|block| Some(block.strip_prefix(language)?.strip_prefix('\n')?.to_owned() + "\n"))
        .collect()
}

fn kite(processor: &str) -> String {
    let run = Command::new(env!("CARGO_BIN_EXE_kite")).arg(processor).output().unwrap();
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
    String::from_utf8(run.stdout).unwrap()
}

#[test]
fn the_pages_code_is_the_examples() {
    for (language, file) in [("tablegen", "src/kite.pat"), ("rust", "src/main.rs")] {
        assert_eq!(blocks(language).join("\n"), read_to_string(file).unwrap(), "{file}");
    }
}

#[test]
fn it_prints_what_the_page_shows() {
    assert_eq!(blocks("console"), [format!("$ cargo run -q -- large\n{}", kite("large"))]);
}

#[test]
fn the_feature_decides_how_the_pseudo_expands() {
    let counts = |processor| ["shl", "add"].map(|name| kite(processor).matches(name).count());
    assert_eq!((counts("large"), counts("small")), ([1, 3], [0, 5]));
}
