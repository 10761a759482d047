//! Files that describe an IR of their own.

use patsel_patterns::checks::{self, Options};
use patsel_patterns::model::Program;

const IR: &str = r#"
include "ir.pat"
def wrapping_shl : BinaryOp<[{ a << b % width(a) }]>, InPlaceOf<shl>;
def divide : BinaryOp<[{ a / b }]>, InPlaceOf<udiv>, Traps<[{ b == 0 }]>;
def Plain : IR<[add, sub, mul, and, or, select]> { let hasPoison = false; let Types = [i1, i8, i32]; }
"#;

const MACHINE: &str = r#"
include "target.pat"
def Toy : Target<"toy", i32>;
def R : Register<"r">;
def GPR : RegisterClass<[i32], [R]>;
class Binary<code meaning> : Instruction<(outs GPR:$d), (ins GPR:$a, GPR:$b), "op $d, $a, $b", meaning>;
def DIV : Binary<[{ a / b }]>, Traps<[{ b == 0 }]>;
def QUIET_DIV : Binary<[{ if b == 0 { 0 } else { a / b } }]>;
def ADDV : Binary<[{ a + b }]>, Traps<[{ !fits_signed(signed(a) + signed(b), 32) }]>;
def TRAPZ : Instruction<(outs), (ins GPR:$a), "trapz $a", [{ () }]>, Traps<[{ a == 0 }]>;
"#;

/// Why `text` does not load, or else the first of its own rules that sampling refutes.
pub fn fault(text: &str) -> Option<String> {
    let program = match crate::load(text) {
        Ok(program) => program,
        Err(errors) => return Some(errors),
    };
    let mut own = program.rules.values().iter().filter(|rule| !rule.origin.is_built_in);
    own.find(|rule| checks::refutes(&program, rule)).map(|_| "refuted".to_owned())
}

#[track_caller]
fn assert_fault(rules: &str, words: Option<&str>) {
    let found = fault(&format!("{IR}{rules}"));
    let is_expected =
        found.as_ref().zip(words).map_or(found.is_none() && words.is_none(), |(a, b)| a.contains(b));
    assert!(is_expected, "{rules}\n{found:?}");
}

#[test]
fn a_combine_neither_loses_a_trap_nor_adds_one() {
    assert_fault("def : Combine<(divide $x, 1), (value $x)>;", None);
    assert_fault("def : Combine<(divide $x, $x), (value 1)>;", Some("refuted"));
    assert_fault("def : Combine<(mul $x, 0), (mul (divide $x, $x), 0)>;", Some("refuted"));
    // The division stays where it is, so `x` is not zero here.
    assert_fault("def : Combine<(mul (divide $x, $x), $y), (value $y)>;", None);
}

#[test]
fn instructions_trap_exactly_where_the_operations_do() {
    let selected = |pattern: &str| format!("{MACHINE} def : Pat<{pattern}>;");
    assert_fault(&selected("(divide $a, $b), (DIV $a, $b)"), None);
    assert_fault(&selected("(divide $a, $b), (seq (TRAPZ $b), (QUIET_DIV $a, $b))"), None);
    assert_fault(&selected("(divide $a, $b), (QUIET_DIV $a, $b)"), Some("refuted"));
    assert_fault(&selected("(divide $a, $b), (seq (TRAPZ $a), (QUIET_DIV $a, $b))"), Some("refuted"));
    assert_fault(&selected("(add $a, $b), (ADDV $a, $b)"), Some("refuted"));
    assert_fault(&selected("(mul (divide $a, $b), 0), (QUIET_DIV (i32 0), $b)"), Some("refuted"));
}

#[test]
fn without_poison_more_rules_are_right_and_fewer_are_excused() {
    let logical_or = "def : Combine<(select i1:$c, 1, i1:$x), (or $c, $x)>;";
    assert_fault(logical_or, None);
    assert_eq!(fault(logical_or).as_deref(), Some("refuted"));
    assert_fault(
        "def : Combine<(shl $x, imm:$n), (value 0)> { let When = [{ n >= width(x) }]; }",
        Some("refuted"),
    );
    assert_fault(
        "def ratio : BinaryOp<[{ a / b }]>; def : Combine<(ratio $x, $x), (value 1)>;",
        Some("refuted"),
    );
}

#[test]
fn what_the_ir_lacks_is_refused() {
    assert_fault("def : Combine<(sub -1, $x), (xor $x, -1)>;", Some("it needs `xor`"));
    assert_fault("def : Combine<(nsw (add $x, $x)), (shl $x, 1)>;", Some("`add` has no flag `nsw`"));
    assert_fault("def : Combine<(add i64:$x, $x), (shl $x, 1)>;", Some("at none of the IR's types"));
    assert_fault("def again : BinaryOp<[{ a }]>, InPlaceOf<shl>;", Some("`shl` has two meanings"));
    assert_fault("def short : UnaryOp<[{ a }]>, InPlaceOf<lshr>;", Some("`short` cannot stand for `lshr`"));
    assert_fault("def thaw : UnaryOp<[{ a }]>, InPlaceOf<freeze>;", Some("cannot be replaced"));
    assert_fault("def : IR<[]>;", Some("a file describes one IR"));
    let faults = [
        ("def : IR<[lshr]> { let hasPoison = false; }", "`lshr` can give poison"),
        ("def own : BinaryOp<[{ a }]>, InPlaceOf<shl>;", "the file describes no IR"),
        ("include \"bits.pat\" def : IR<[]> { let Without = [\"known_ad\"]; }", "known_add"),
    ];
    for (text, words) in faults {
        assert!(
            fault(&format!("include \"ir.pat\" {text}")).is_some_and(|fault| fault.contains(words)),
            "{text}"
        );
    }
}

#[test]
fn the_librarys_rules_are_kept_where_they_are_right() {
    let program = crate::program(&format!("include \"combines/identities.pat\"{IR}"));
    let reason = |program: &Program, name: &str| {
        let left_out = &program.own_ir.as_ref().unwrap().left_out;
        let reason = left_out.iter().find(|(rule, _)| rule == name).map(|(_, reason)| reason.clone());
        assert_ne!(reason.is_some(), program.rules.values().iter().any(|rule| rule.name == name), "{name}");
        reason.unwrap_or_default()
    };
    for name in ["add_with_zero", "udiv_with_one", "known_shl_by_constant"] {
        assert_eq!(reason(&program, name), "", "{name}");
    }
    assert_eq!(reason(&program, "udiv_with_itself"), "it is wrong at i8");
    assert_eq!(reason(&program, "known_shl"), "it is wrong at i8");
    assert_eq!(reason(&program, "xor_with_zero"), "it needs `xor`");
    assert!(checks::run(&program, &Options::default()).is_ok());
}

#[test]
fn classes_of_the_same_names_are_free_without_the_file() {
    let text = "class Traps { int Code = 1; } class IR; def : IR; def twice : UnaryOp<[{ 2 * a }]>, Traps;";
    assert!(crate::program(text).own_ir.is_none());
}
