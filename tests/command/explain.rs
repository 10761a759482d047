//! `patsel explain` and `patsel coverage`.

use crate::patsel;

const FILE: &str = "tests/command/explain.ll";

#[track_caller]
fn explains(line: u32, rule: &str, flags: &str, words: &[&str]) {
    let run = patsel(&["explain", FILE, "--line", &line.to_string(), "--rule", rule, flags], "");
    assert_eq!(run.status, Some(0), "{}", run.errors);
    words.iter().for_each(|words| assert!(run.output.contains(words), "no `{words}` in\n{}", run.output));
}

#[test]
fn a_rule_that_fires() {
    explains(5, "add.SH2ADD", "--mattr=+zba", &["`add.SH2ADD` fires on tests/command/explain.ll:5"]);
}

#[test]
fn a_missing_feature() {
    explains(5, "add.SH2ADD", "--mattr=+m", &["this needs the features +zba"]);
}

#[test]
fn an_operand_that_a_combine_changed() {
    let words = ["^ expected 2, found `i64 5`", "fired on line 10", "Combine mul_with_power_of_two"];
    explains(11, "add.SH2ADD", "--mattr=+zba", &words);
}

#[test]
fn an_immediate_that_does_not_fit() {
    explains(17, "xor.XORI.2", "--mattr=+m", &["^^^^^^^^^ this does not hold for c = 5000"]);
}

#[test]
fn an_earlier_rule() {
    explains(
        5,
        "add.ADD",
        "--mattr=+zba",
        &["`add.SH2ADD` fires, because it is more specific", "`AddedComplexity` by"],
    );
}

#[test]
fn an_operation_that_its_user_absorbed() {
    explains(4, "shl.SLLI", "--mattr=+zba", &["folded into line 5 by add.SH2ADD"]);
}

#[test]
fn a_load_that_a_store_may_overwrite() {
    explains(26, "sub.SUB64rm", "--mtriple=x86_64", &["cannot be folded", "no write between"]);
}

#[test]
fn a_type_that_the_rule_lacks() {
    explains(51, "udiv.DIVU", "--mattr=+m", &["the rule was checked with i64 here"]);
}

#[test]
fn a_lowering_that_is_not_needed() {
    explains(46, "ctpop.lshr", "--mattr=+zbb", &["needs no lowering"]);
}

#[test]
fn a_dead_operation() {
    explains(18, "xor.XOR", "--mattr=+m", &["is never tried", "dead"]);
}

#[test]
fn combines_with_and_without_a_target() {
    explains(33, "shl_of_shifted_and", "--opt", &["must have one use", "has 2"]);
    explains(41, "ashr_of_shifted_xor", "--mattr=+m", &["does not hold for", "20", "15"]);
}

#[test]
fn rules_for_odd_widths() {
    explains(56, "udiv.trunc", "--mattr=+m", &["fires on"]);
    explains(56, "sdiv.trunc", "--mattr=+m", &["expected `sdiv`, found `udiv`", "the pass `prepare`"]);
}

#[test]
fn rules_that_state_facts() {
    explains(32, "known_and", "--opt", &["applies to"]);
    explains(32, "known_xor", "--opt", &["expected `xor`, found `and`"]);
}

#[test]
fn what_does_not_exist_is_bad_usage() {
    for (line, rule, words) in
        [("5", "add.SH2AD", "did you mean"), ("0", "add.ADD", "no line 0"), ("99", "add.ADD", "no line 99")]
    {
        let run = patsel(&["explain", FILE, "--line", line, "--rule", rule], "");
        assert!(run.status == Some(2) && run.errors.contains(words), "{}", run.errors);
    }
}

#[test]
fn coverage_lists_what_could_have_fired_and_did_not() {
    let report =
        patsel(&["coverage", FILE, "examples/gcd.ll", "--mtriple=riscv64", "--mattr=+m,+zba"], "").output;
    let is_listed = |name: &str| report.lines().any(|line| line.ends_with(&format!(": Pat {name}")));
    let names = ["add.SH1ADD", "add.SH2ADD", "urem.REMUW", "ctpop.CPOP", "br.J"];
    assert_eq!(names.map(is_listed), [true, false, false, false, false], "{report}");
    assert!(
        report.ends_with("more are for other subtargets\n") && !report.contains("<built-in>"),
        "{report}"
    );
}
