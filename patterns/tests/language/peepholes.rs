//! `Peephole` rules, and encodings for each mode.

use crate::{MACHINE, load, messages};
use patsel_patterns::checks::Options;

const FINAL_CODE: &str = r#"
include "peepholes.pat"
def Zero : FlagsClass<1>;
class Sums<string name, code result, code flag, Immediate of = simm8>
    : Instruction<(outs GPR:$d, Zero:$z), (ins GPR:$a, of:$c), name # " $d, $a, $c", [{ (result, int(flag)) }]>;
defvar IsZero = [{ wrap(a + signed(c), width(a)) == 0 }];
def ADDS : Sums<"adds", [{ a + signed(c) }], IsZero>;
def SMALL : Sums<"small", [{ a + signed(c) }], IsZero, SImm<3>>;
def ODD_SUM : Sums<"odd_sum", [{ a - signed(c) }], IsZero>;
def ODD_FLAG : Sums<"odd_flag", [{ a + signed(c) }], [{ a == 0 }]>;
def TEST : Instruction<(outs Zero:$z), (ins GPR:$a), "test $a", [{ int(a == 0) }]>;
def BZ : Instruction<(outs), (ins Zero:$z, block:$to), "bz $to", [{ if z == 1 { jump(to) } }]>;
def CBZ : Instruction<(outs), (ins GPR:$a, block:$to), "cbz $a, $to", [{ if a == 0 { jump(to) } }]>;
def CBNZ : Instruction<(outs), (ins GPR:$a, block:$to), "cbnz $a, $to", [{ if a != 0 { jump(to) } }]>;
let Constraints = "$d = $a" in def TIED : Sums<"tied", [{ a + signed(c) }], IsZero>;
"#;

#[track_caller]
fn says(rule: &str, expected: &str) {
    let said = messages(&format!("{MACHINE}{FINAL_CODE}def : Peephole<{rule}>;"), &Options::default());
    let errors = Vec::from_iter(said.into_iter().filter(|line| line.starts_with("error"))).join("\n");
    assert!(errors.contains(expected) && errors.is_empty() == expected.is_empty(), "{errors}");
}

#[test]
fn a_peephole_is_held_to_all_that_it_replaces() {
    says("(ADDI $a, $c), (ADDS $a, $c)", "");
    says("(TEST (ADDI $a, $c)), (SMALL $a, $c)", "");
    says("(BZ (TEST $a), $to), (CBZ $a, $to)", "");
    says("(ADDI $a, $c), (ODD_SUM $a, $c)", "is wrong");
    says("(TEST (ADDI $a, $c)), (ODD_SUM $a, $c)", "is wrong");
    says("(TEST (ADDI $a, $c)), (ODD_FLAG $a, $c)", "is wrong");
    says("(BZ (TEST $a), $to), (CBNZ $a, $to)", "is wrong");
}

#[test]
fn a_peephole_needs_nothing_of_the_allocator() {
    says("(ADDI $a, $c), (TIED $a, $c)", "cannot take `TIED`");
    says("(TEST (ADDI $a, $c)), (ADDI $a, $c)", "has other outputs");
    says("(ADD $a, $a), (TWICE $a)", "a name of its own");
    says("(ADDI $a, 1), (ADDS $a, 1)", "a name of its own");
    says("(ADD (ADD $a, $b), $c), (ADD $a, $c)", "may only set flags");
    says("(ADDI $a, $c), (ADDS $c, $a)", "a like operand");
}

#[test]
fn each_mode_has_encodings_of_its_own() {
    let with = |instructions: &str| {
        load(&format!(
            r#"include "instruction_sets.pat"
            def Dense : SubtargetFeature<"dense">;
            def Plain : Mode<(not Dense)>;
            def Halved : Mode<(and Dense)>, HighHalfFirst;
            def Toy : Target<"toy", i32>;
            def : InstructionWords<[16, 32]>;
            class Set<string name, code plain, code halved>
                : Instruction<(outs), (ins UImm<8>:$n), name # " $n">, ModeEncoded<[Plain, Halved], [plain, halved]>;
            {instructions}"#
        ))
    };
    let program = with(r#"def A : Set<"a", "0x123456 n", "0x123456 n">;"#).unwrap();
    let forms = &program.encodings.unwrap().forms;
    let words = forms.values()[0].iter().map(|form| (form.words[0].constant, form.words[0].slices()[0].to));
    assert_eq!(Vec::from_iter(words), [(0x1234_5600, 0), (0x5600_1234, 16)]);

    let crossed = r#"def A : Set<"a", "0x01 n", "0x02 n">; def B : Set<"b", "0x02 n", "0x01 n">;"#;
    assert!(with(crossed).is_ok());
    let colliding = r#"def A : Set<"a", "0x01 n", "0x02 n">; def B : Set<"b", "0x03 n", "0x02 n">;"#;
    assert!(with(colliding).unwrap_err().contains("collide"));
    assert!(with(r#"def A : Set<"a", "0x01 n", "0x0200">;"#).unwrap_err().contains("cannot be encoded"));
    assert!(with(r#"def A : Set<"a", "0x01 n", "0x0200">, SetByPrefix<Halved, "n">;"#).is_ok());
}
