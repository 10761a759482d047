//! The macro's options, and which files make cargo build again.

use patsel::RuleSet;
use patsel_codegen::{Request, Root};
use std::fs;
use std::path::Path;

patsel::rules!(
    "tests/rules/files/locked.pat",
    include = "tests/rules/files/shared",
    lock = "tests/rules/files/locked.lock"
);

#[test]
fn rules_come_from_the_include_folder() {
    let rules = <Rules as RuleSet<patsel::ir::Function>>::RULES;
    let double = rules.iter().find(|rule| rule.name == "double").unwrap();
    assert_eq!(double.position, "tests/rules/files/shared/doubling.pat:1:1");
}

/// rustc lists what a crate was built from beside its binary, and cargo watches exactly those files.
#[test]
fn cargo_watches_the_files_that_were_read_and_no_others() {
    let watched = fs::read_to_string(std::env::current_exe().unwrap().with_extension("d")).unwrap();
    let files =
        ["files/locked.pat", "files/shared/doubling.pat", "files/locked.lock", "files/shared/unread.pat"];
    assert!(files.iter().all(|file| Path::new("tests/rules").join(file).exists()));
    assert_eq!(files.map(|file| watched.contains(file)), [true, true, true, false]);
}

/// What the macro gives for `rules`, under the lock file above.
fn expansion(rules: &str, lock: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    fs::copy("tests/rules/files/locked.lock", folder.path().join("rules.lock")).unwrap();
    fs::write(folder.path().join("rules.pat"), format!("include \"std.pat\"\n{rules}")).unwrap();
    let (root, runtime) = (Root::File("rules.pat".into()), "::patsel".parse().unwrap());
    let request = Request {
        base: folder.path().into(),
        root,
        include_dirs: Vec::new(),
        lock: Some(lock.into()),
        runtime,
    };
    patsel_codegen::expand(&request).to_string()
}

#[test]
fn a_lock_admits_only_the_rules_that_were_proved() {
    let proved = "def double : Combine<(add $x, $x), (shl $x, 1)>;";
    assert!(!expansion(proved, "rules.lock").contains("compile_error"));
    let edited = expansion("def double : Combine<(add $x, $x), (mul $x, 2)>;", "rules.lock");
    assert!(
        edited.contains("compile_error") && edited.contains("`double`") && edited.contains("prove"),
        "{edited}"
    );
    assert!(expansion(proved, "missing.lock").contains("cannot read the lock file missing.lock"));
}
