//! Warnings about rules that the library makes idle.

use patsel_patterns::checks::against_library;

use crate::{MACHINE, program};

fn warnings(text: &str) -> Vec<String> {
    against_library(&program(text)).iter().map(|warning| warning.message().to_owned()).collect()
}

#[test]
fn a_targets_rules_are_held_against_the_whole_library() {
    let rules = "
        def idle : Pat<(sub Word:$a, simm8:$c), (ADD $a, (Word [{ -c }]))>;
        def used : Pat<(add Word:$a, simm8:$c), (ADDI $a, $c)>;
        def copy : Combine<(sub (add $x, $y), $y), (value $x)>;
        def other : Combine<(mul $x, 4), (shl (add $x, $x), 1)>;
        def inner : Combine<(xor (mul $x, 4), $y), (xor (shl $x, 2), $y)>;
        def partly : Combine<(sub (mul $x, imm:$c), $x), (mul $x, [{ c - 1 }])>;";
    let mut found = warnings(&format!("{MACHINE}{rules}"));
    found.sort();
    assert_eq!(
        found,
        [
            "rule `copy` is a copy of the library's `add_then_sub`",
            "rule `idle` matches what the library always rewrites first",
            "rule `inner` matches what the library always rewrites first",
        ]
    );
}

#[test]
fn other_files_are_held_against_what_they_include() {
    let rule = "def inner : Combine<(xor (sub $x, 4), $y), (xor (add $x, -4), $y)>;";
    assert_eq!(warnings(rule).len(), 0);
    assert_eq!(warnings(&format!("include \"combines/arithmetic.pat\"\n{rule}")).len(), 1);
}
