//! `Retie` rules, and trusted rules for instructions without a meaning.

use crate::{MACHINE, messages};
use patsel_patterns::checks::Options;

const TIED: &str = r#"
include "ties.pat"
let Constraints = "$d = $a" in {
  def PLUS : Instruction<(outs GPR:$d, Status:$f), (ins GPR:$a, GPR:$b), "plus $d, $b", [{ (a + b, int(a < b)) }]>;
  def MINUS : Instruction<(outs GPR:$d), (ins GPR:$a, GPR:$b), "minus $d, $b", [{ a - b }]>;
  def QUIET : Instruction<(outs GPR:$d), (ins GPR:$a, GPR:$b), "quiet $d, $b", [{ a + b }]>;
}
let hasSideEffects = true in def ODD : Instruction<(outs), (ins), "odd">;
"#;

#[track_caller]
fn says(rules: &str, expected: &str) {
    let said = messages(&format!("{MACHINE}{TIED}{rules}"), &Options::default()).join("\n");
    assert!(said.contains(expected) && said.is_empty() == expected.is_empty(), "{said}");
}

#[test]
fn a_retie_keeps_the_result_but_need_not_keep_the_flags() {
    says("def : Retie<(PLUS $a, $b), (PLUS $b, $a)>; def : Retie<(PLUS $a, $b), (ADD $a, $b)>;", "");
    says("def : Retie<(MINUS $a, $b), (MINUS $b, $a)>;", "is wrong");
}

#[test]
fn a_retie_is_one_instruction_that_changes_no_more() {
    says("def : Retie<(ADD $a, $b), (ADD $b, $a)>;", "an instruction with a tied input");
    says("def : Retie<(QUIET $a, $b), (PLUS $b, $a)>;", "`PLUS` changes `Status`, and `QUIET` does not");
    says("def : Retie<(QUIET $a, $b), (ADDI (ADD $a, $b), 0)>;", "is one instruction");
}

#[test]
fn only_a_trusted_rule_emits_what_has_no_meaning() {
    let rule = "def : Pat<(odd), (ODD)>";
    let op = "def odd : Op<(isVoid), [{ () }]>;";
    says(&format!("{op} {rule};"), "`ODD` has no meaning");
    says(&format!(r#"{op} {rule} {{ let Trusted = "it is tested"; }}"#), "");
}
