//! Sub-registers, fixed registers, faults and addresses of several parts.

use crate::messages;
use patsel_patterns::checks::Options;

const MACHINE: &str = r#"
include "addressing.pat"
include "faults.pat"
include "subregisters.pat"
def : Target<"toy", i32>;
foreach i = 0...1 in def R#i : Register<"r" # i>;
let Constant = 0 in def None : Register<"">;
def GPR : RegisterClass<[i32, i16, i8], [R0, R1]>;
def Part : RegisterClass<[i32], [R0, R1, None]>;
def Low : SubRegister<GPR, 8, ["l0", "l1"]>;
def High : SubRegister<GPR, 8, ["h0", "h1"], 8>;
def Half : SubRegister<GPR, 16, ["x0", "x1"]> { let clearsRest = true; }
def simm8 : SImm<8>;
class Mode3<code sum>
    : AddressMode<(ins Part:$base, Part:$index, simm8:$disp), (ops ?, None, 0), sum, ["[$base]", "[$base+$index+$disp]"]>;
def Mem : Mode3<[{ base + index + signed(disp) }]> { let BaseOffset = (ops $base, $disp); }
class Add<RegisterClass kind> : Instruction<(outs kind:$d), (ins kind:$a, kind:$b), "add $d, $a, $b", [{ a + b }]>;
def ADD8 : Add<Low>;
def ADD16 : Add<Half>;
def ADD32 : Add<GPR>;
def LOAD : Instruction<(outs GPR:$d), (ins Mem:$at), "ld $d, $at", [{ load(at, 32) }]>;
"#;

#[track_caller]
fn says(rules: &str, expected: &str) {
    let said = messages(&format!("{MACHINE}{rules}"), &Options::default()).join("\n");
    assert!(said.contains(expected) && said.is_empty() == expected.is_empty(), "{said}");
}

#[test]
fn a_write_clears_keeps_or_spoils_the_rest() {
    says("def : Pat<(i32 (zext (i16 (add $a, $b)))), (ADD16 $a, $b)>;", "");
    says("def : Pat<(i8 (add $a, $b)), (ADD8 $a, $b)>;", "");
    says("def : Pat<(i32 (zext (i8 (add $a, $b)))), (ADD8 $a, $b)>;", "it changes the result");
    let insert = |constraints: &str| {
        format!(
            r#"def PUT : Instruction<(outs High:$d), (ins High:$old, Low:$b), "put $d, $b", [{{ b }}]> {{ let Constraints = "{constraints}"; }}
               def : Pat<(i32 (or (and $a, 0xffff00ff), (shl (zext i8:$b), 8))), (PUT $a, $b)>;"#
        )
    };
    says(&insert("$d = $old"), "");
    says(&insert(""), "it changes the result");
}

#[test]
fn a_meaning_reads_only_the_part() {
    let extend = r#"def SX : Instruction<(outs GPR:$d), (ins High:$a), "sx $d, $a", [{ signed(a) }]>;"#;
    says(&format!("{extend} def : Pat<(i32 (ashr (shl $a, 16), 24)), (SX $a)>;"), "");
    says(&format!("{extend} def : Pat<(i32 (sext i8:$a)), (SX $a)>;"), "it changes the result");
    says(r#"def : SubRegister<GPR, 32, ["a", "b"], 8>;"#, "some whole bytes of a register of `GPR`");
    says(r#"def : SubRegister<GPR, 8, ["a"]>;"#, "`GPR` has 2 registers");
}

#[test]
fn a_rule_may_fault_only_where_its_left_side_is_undefined() {
    let divide = |test: &str| {
        format!(
            r#"defvar First = FixedRegister<GPR, R0>;
               def DIV : Instruction<(outs First:$q), (ins First:$a, GPR:$b), "div $b", [{{ a / b }}]>, Faults<[{{ {test} }}]>;
               def : Pat<(i32 (udiv $a, $b)), (DIV $a, $b)>;"#
        )
    };
    says(&divide("b == 0"), "");
    says(&divide("b <= 1"), "`DIV` faults here");
}

#[test]
fn a_fixed_register_holds_one_value_and_is_not_for_the_allocators_moves() {
    let first = "defvar First = FixedRegister<GPR, R0>;";
    says(
        &format!(r#"{first} def TWO : Instruction<(outs), (ins First:$a, First:$b), "two", [{{ () }}]>;"#),
        "`$a` and `$b` in the same register",
    );
    says(
        &format!(
            r#"{first} def GET : Instruction<(outs GPR:$d), (ins First:$a), "get $d", [{{ a }}]>; def : Copy<GPR, GPR, (GET $source)>;"#
        ),
        "`GET` has a fixed register",
    );
    says("def : FixedRegister<GPR, None>;", "a register of `GPR` that is not hard-wired");
}

#[test]
fn an_address_rule_must_give_its_address() {
    says(
        "def : Pat<(i32 (load $p)), (LOAD $p)>; def : AddressPat<(add $b, simm8:$c), (Mem $b, None, $c)>;",
        "",
    );
    says("def : AddressPat<(sub $b, $i), (Mem $b, $i, 0)>;", "it changes the result");
    says("def : AddressPat<(add $a, $b), (ADD32 $a, $b)>;", "expected an `AddressMode`");
    says("def : Pat<(i32 (add $a, $b)), (Mem $a, $b, 0)>;", "stands only where an instruction takes a `Mem`");
    says("def Odd : Mode3<[{ base + index + disp + 1 }]>;", "`Odd.defaults` is wrong");
}

#[test]
fn a_pseudo_passes_its_address_on() {
    let pseudo = "def TWICE : Pseudo<(outs GPR:$d), (ins Mem:$at), [{ 2 * load(at, 32) }]>;";
    says(&format!("{pseudo} def : Expand<(TWICE $at), (ADD32 (LOAD $at), (LOAD $at))>;"), "");
}

#[test]
fn a_memory_form_is_held_to_its_original() {
    let form = |original: &str, kind: &str, semantics: &str| {
        format!(
            r#"def M : Instruction<(outs {kind}:$d), (ins {kind}:$a, Mem:$at), "add $d, $a, $at", [{{ {semantics} }}]>, MemoryFormOf<{original}>;"#
        )
    };
    says(&form("ADD32", "GPR", "a + load(at, 32)"), "");
    says(&form("ADD16", "Half", "a + load(at, 16)"), "");
    says(&form("ADD8", "Low", "a + load(at, 8)"), "");
    says(&form("ADD32", "GPR", "a - load(at, 32)"), "`M.folds` is wrong: it changes `$d`");
    says(&form("ADD32", "GPR", "a + load(at, 64)"), "it reads memory that the left side does not");

    let store = |original: &str, kind: &str, size: u32| {
        format!(
            r#"def M : Instruction<(outs), (ins Mem:$at, {kind}:$a, {kind}:$b), "add $at, $a, $b", [{{ store(at, {size}, a + b) }}]>, MemoryFormOf<{original}>;"#
        )
    };
    says(&store("ADD32", "GPR", 32), "");
    says(&store("ADD16", "Half", 16), "it leaves out a byte that the left side writes");
    says(
        r#"def M : Instruction<(outs), (ins Mem:$at), "m $at", [{ () }]>, MemoryFormOf<ADD32>;"#,
        "it must lack one register, or two that are tied",
    );
}
