//! `Fuse` rules.

use crate::{MACHINE, messages};
use patsel_patterns::checks::Options;

const ACCESSES: &str = r#"
include "fusions.pat"
def LOAD : Instruction<(outs GPR:$d), (ins GPR:$p, simm8:$c), "load $d, $p, $c", [{ load(p + signed(c), 8) }]>;
def STORE : Instruction<(outs), (ins GPR:$a, GPR:$p), "store $a, $p", [{ store(p, 8, a) }]>;
def STEP : Instruction<(outs GPR:$d, GPR:$q), (ins GPR:$p, simm8:$c), "step $d, $q, $p, $c", [{ (load(p, 8), p + signed(c)) }]>;
def BOTH : Instruction<(outs GPR:$d, Status:$f), (ins GPR:$a, GPR:$b), "both $d, $a, $b", [{ (a + b, int(a < b)) }]>;
let Clobbers = [Status] in def NOISY : Instruction<STEP.OutOperandList, STEP.InOperandList, STEP.AsmString, STEP.Semantics>;
"#;

#[track_caller]
fn says(rule: &str, expected: &str) {
    let said = messages(&format!("{MACHINE}{ACCESSES}def : Fuse<{rule}>;"), &Options::default()).join("\n");
    assert!(said.contains(expected) && said.is_empty() == expected.is_empty(), "{said}");
}

#[test]
fn a_fusion_gives_every_output_of_both_parts() {
    says("(LOAD $p, 0), (ADDI $p, $c), (STEP $p, $c)", "");
    says("(ADD $a, $b), (CMP $a, $b), (BOTH $a, $b)", "");
    says("(LOAD $p, $c), (ADDI $p, $c), (STEP $p, $c)", "is wrong");
    says("(LOAD $p, 0), (ADDI $p, $c), (STEP $p, 1)", "is wrong");
    says("(ADD $a, $b), (CMP $b, $a), (BOTH $a, $b)", "is wrong");
}

#[test]
fn a_fusion_is_one_instruction_that_can_stand_for_both() {
    says("(ADD $a, $b), (CMP $a, $b), (ADD $a, $b)", "needs the outputs of the first");
    says("(LOAD $p, 0), (ADDI $p, $c), (STEP (ADDI $p, 0), $c)", "is one instruction");
    says("(LOAD $p, 0), (ADDI $p, $c), (NOISY $p, $c)", "`NOISY` changes `Status`, and neither part does");
    says("(LOAD $p, 0), (STORE $a, $p), (LOAD $p, 0)", "neither `LOAD` nor `STORE` can move");
    says("(PICK $f, $a, $b), (CMP $a, $b), (BOTH $a, $b)", "does more than compute, load or store");
}
