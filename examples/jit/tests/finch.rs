//! The page that builds this example shows its code, and what it prints.

#![cfg(target_os = "linux")]

use std::fs::{read_to_string, write};
use std::process::Command;

fn blocks(language: &str) -> Vec<String> {
    let page = read_to_string("../../docs/jit.md").unwrap();
    let fenced = page.split("\n```").skip(1).step_by(2);
    fenced
        .filter_map(|block| Some(block.strip_prefix(language)?.strip_prefix('\n')?.to_owned() + "\n"))
        .collect()
}

/// What it prints, and then its errors.
fn finch(path: &str) -> String {
    let run = Command::new(env!("CARGO_BIN_EXE_finch")).arg(path).output().unwrap();
    assert_eq!(run.status.code(), Some(i32::from(!run.stderr.is_empty())));
    String::from_utf8([run.stdout, run.stderr].concat()).unwrap()
}

#[test]
fn the_pages_code_is_the_examples() {
    for (language, file) in [("finch", "primes.finch"), ("rust", "src/main.rs")] {
        assert_eq!(blocks(language).join("\n"), read_to_string(file).unwrap(), "{file}");
    }
}

#[test]
fn it_prints_what_the_page_shows() {
    assert_eq!(blocks("console"), [format!("$ cargo run -q -- primes.finch\n{}", finch("primes.finch"))]);
}

#[test]
fn edge_cases_and_mistakes() {
    let cases = [
        (
            "fn main() { print(d(-7, 2)); print(d(-9223372036854775807 - 1, -1)); }",
            "-3\n-9223372036854775808\n",
        ),
        ("fn main() { let a = 1; if a { let a = 2; a = 3; } print(a); return 0; print(5); }", "1\n"),
        ("fn main() { print(1); d(1, 0); }", "1\nerror: division by zero\n"),
        ("fn main() { x = 1; }", "error: in `main`: `x` is not a variable\n"),
        ("fn main() { d(1); }", "in `main`: `call`: the callee takes 2 arguments, not 1\n"),
        ("fn main() {} fn main() {}", "in `main`: `declare_function`: it is declared already\n"),
        ("fn main(a) {}", "error: a program is a list of functions, and one is `fn main()`\n"),
    ];
    let path = concat!(env!("CARGO_TARGET_TMPDIR"), "/case.finch");
    for (source, wanted) in cases {
        write(path, format!("{source} fn d(a, b) {{ return a / b; }}")).unwrap();
        let found = finch(path);
        assert!(found.ends_with(wanted), "{source}\n{found}");
    }
}
