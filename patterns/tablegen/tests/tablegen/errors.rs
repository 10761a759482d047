//! Each paragraph of `mistakes.td` is refused with the whole message that `mistakes.stderr` has for it.

use patsel_tablegen::nearest_name;

use crate::{cases, expect_file, refused, run, test_file};

#[test]
fn mistakes_are_explained() {
    let text = std::fs::read_to_string(test_file("mistakes.td")).unwrap();
    let messages: Vec<String> = text.split("\n\n").map(|paragraph| refused(paragraph) + "\n").collect();
    expect_file(&test_file("mistakes.stderr"), &messages.join("\n----\n"));
}

#[test]
fn a_file_with_a_piece_missing_never_causes_a_panic() {
    for path in cases() {
        let text = std::fs::read_to_string(path).unwrap();
        for cut in (0..text.len() - 5).step_by(17) {
            if let (sources, Err(errors)) = run(&format!("{}{}", &text[..cut], &text[cut + 1 + cut % 5..])) {
                assert!(errors.render(&sources, false).contains("test.td:"));
            }
        }
    }
}

#[test]
fn a_very_long_line_is_cut_but_keeps_its_column() {
    let message = refused(&format!("def a {{ string s = \"{}\"; int n = s; }}", "é".repeat(50_000)));
    assert!(message.contains("test.td:1:50032") && message.len() < 600, "{message}");
}

#[test]
fn near_names_are_found() {
    assert_eq!(nearest_name("lhsr", ["ashr", "lshr", "shl"]), Some("lshr"));
    assert_eq!(nearest_name("Wehn", ["Then", "When"]), Some("When"));
    assert_eq!(nearest_name("gpr", ["FPR", "GPR"]), Some("GPR"));
    assert_eq!(nearest_name("x", ["y"]), None);
    assert_eq!(nearest_name("rotate", ["return", "add"]), None);
}
