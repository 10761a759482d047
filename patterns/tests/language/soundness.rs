//! Where what is proved could differ from what runs. Each case is right in one form and wrong in the other.

use patsel_core::Op;

use crate::checks::judge;
use crate::program;

/// Booleans are zero-extended where they live, and `Low` has the same registers and no such promise.
const MACHINE: &str = r#"
include "target.pat"
def Toy : Target<"toy", i32>;
def Extra : SubtargetFeature<"extra">;
def Other : SubtargetFeature<"other">;
def : Processor<"plain", []>;
foreach i = 0...3 in def R#i : Register<"r" # i>;
let ZeroExtended = [i1] in def GPR : RegisterClass<[i32, i8, i1], [R0, R1, R2, R3]>;
def Low : RegisterClass<[i32, i8, i1], [R0, R1]>;
def Status : FlagsClass<1>;
def simm8 : SImm<8>;
class Unary<code meaning, RegisterClass C = GPR> : Instruction<(outs C:$d), (ins C:$a), "op $d, $a", meaning>;
class Store<int Bits> : Instruction<(outs), (ins GPR:$a, GPR:$p), "st $a, $p", [{ store(p, Bits, a) }]>;
class Jump : Instruction<(outs), (ins block:$to), "jmp $to", [{ jump(to) }]>;
def MOV : Unary<[{ a }]>;
def ST : Store<32>;
def CMP : Instruction<(outs Status:$f), (ins GPR:$a), "cmp $a", [{ int(a == 0) }]>;
def PICK : Instruction<(outs GPR:$d), (ins Status:$f, GPR:$a), "pick $d, $a", [{ if f == 1 { 0 } else { a } }]>;
let isCall = true in def CALL : Instruction<(outs), (ins GPR:$to), "call $to", [{ jump(to) }]>;
let isReturn = true in def RET : Instruction<(outs), (ins), "ret", [{ () }]>;
let isTrap = true, hasSideEffects = true in def HALT : Instruction<(outs), (ins), "halt", [{ () }]>;
"#;
const COPY: &str = "def : Copy<GPR, GPR, (MOV $source)>;";

#[test]
fn a_promise_is_that_of_the_class_where_the_value_lives() {
    let cases = [
        ("def I : Unary<[{ «a ^ 1|!a» }], Low>; def : Pat<(not i1:$a), (I $a)>;", "not zero-extended"),
        (
            "let ZeroExtended = [i8] in def Neat : RegisterClass<[i32, i8, i1], [R2]>; def I : Unary<[{ a }], Neat>;
             def : Pat<(i32 (zext «i1|i8»:$a)), (I $a)>;",
            "changes",
        ),
        // Without `Extra`, an i16 lives in the class that promises nothing.
        (
            "let Predicates = [Extra], ZeroExtended = [i16] in def Neat : RegisterClass<[i32, i16], [R2]>;
             def Any : RegisterClass<[i32, i16], [R2]>;
             def : Pat<(i32 (zext i16:$a)), (value $a)> { let Predicates = [«Extra|»]; }",
            "changes",
        ),
    ];
    judge(&[MACHINE, COPY].concat(), &cases);
}

#[test]
fn claims_of_records_are_duties() {
    let cases = [
        ("def op : BinaryOp<[{ a «+|-» b }]> { let isCommutable = true; }", "`op.commutes` is wrong"),
        (
            "def op : BinaryOp<[{ a + b }]> { let isCommutable = true; let Flags = [FlagPromise<nuw, [{ a «!=|<» b }]>]; }",
            "gives poison",
        ),
        (
            "def op : BinaryOp<[{ a ^ b ^ int(width(a) == 1 && a > b) }]> { let isCommutable = true; }
             def : Combine<(op «i8|i1»:$x, $x), (value 0)>;",
            "`op.commutes` is wrong",
        ),
        (
            "def op : Op<(i8 i8:$a), [{ a }]> { let propagatesPoison = false; let Poison = [{ «is_poison(a)|!is_poison(a)» }]; }",
            "`op.refines` is wrong",
        ),
        (
            "def op : Op<(i8 i8:$a), [{ if is_poison(a) { 0 } else { a } }]> { let propagatesPoison = «true|false»; }",
            "`op.refines` is wrong",
        ),
        (
            "def ZERO : Register<\"zero\"> { let Constant = 0; }
             def Dead : RegisterClass<[i32], [«R3|ZERO»]>; def I : Unary<[{ a }], Dead>;
             def : Pat<(freeze i32:$a), (I $a)>;",
            "hard-wired",
        ),
        (
            "def put : Op<(i32 i32:$a, iPTR:$p), [{ store(p, 32, a); a }]> { let Undefined = [{ is_poison(p) }]; }
             def : Lower<(put $a, $p), «(seq (store $a, $p), $a)|(value $a)»>;",
            "leaves out a byte",
        ),
        (
            "def : Combine<(fcmp cond:$p, (f32 (uitofp i8:$a)), (uitofp i8:$b)), (icmp $p, $a, $b)> {
               let When = [{ p == «ult|olt» }]; }",
            "`icmp` does not take this condition",
        ),
        (
            "def I : Instruction<(outs GPR:$d), (ins GPR:$a, simm8:$n), \"op $d, $a, $n\", [{ a «+|-» signed(n) }]> {
               let BaseOffset = (ops $a, $n); }",
            "`I.adds_offset` is wrong",
        ),
    ];
    judge(&[MACHINE, COPY].concat(), &cases);
}

#[test]
fn only_a_compare_is_matched_with_its_condition_swapped() {
    let swaps = |result| {
        let meaning = format!("if compare_holds(p, a, b) {{ {result} }} else {{ 0 }}");
        let program =
            program(&format!("def op : Op<(AnyInt cond:$p, AnyInt:$a, AnyInt:$b), [{{ {meaning} }}]>;"));
        program.operation(Op::declared(0)).swaps_condition
    };
    assert_eq!([swaps("-1"), swaps("a")], [true, false]);
}

#[test]
fn freeze_hides_nothing_from_a_proof() {
    let cases = [
        (
            "def : KnownBits<«(and (freeze $x), imm:$c)|(freeze (and $x, imm:$c))», [{ !c }], [{ 0 }]>;",
            "calls zero",
        ),
        ("def : SignBits<«(sext (freeze i8:$x))|(freeze (sext i8:$x))», [{ 2 }]>;", "sign bits"),
        // The `zext` that is there may have `nneg`.
        (
            "def : Combine<(lshr «(one_use (freeze (i16 (zext (freeze i8:$x)))))|(freeze (i16 (zext (freeze i8:$x))))», 8), (value 0)>;",
            "changes",
        ),
        (
            "def thaw : UnaryOp<[{ a }]> { let propagatesPoison = «true|false»; }
             def : KnownBits<(thaw (and $x, 1)), [{ -2 }], [{ 0 }]>;",
            "calls zero",
        ),
    ];
    judge("", &cases);
}

#[test]
fn facts_range_as_far_as_they_do_at_run_time() {
    let cases = [
        (
            "def : Pat<(xor symbol:$s, imm:$c), (MOV $s)> { let When = [{ c == alignment(s) >> «64|16» }]; }",
            "changes",
        ),
        (
            "def LD : Unary<[{ load(a, 32) ^ 1 }]>; def LOAD : Unary<[{ load(a, 32) }]>;
             def : Pat<(i32 (load $p)), («LOAD|LD» $p)> { let When = [{ address_space(result) > 15 }]; }",
            "changes",
        ),
        (
            "def : Combine<(icmp cond:$p, $x, $x), (value [{ p & 1 }])> { let When = [{ known_zero(«x|p», 0) }]; }",
            "not known",
        ),
    ];
    judge(&[MACHINE, COPY].concat(), &cases);
}

#[test]
fn what_needs_no_analysis_is_written_into_the_rule() {
    let program = program(
        "def a : Combine<(add i128:$x, imm:$c), (value $x)> { let When = [{ known_zeros(c) == ones(c) }]; }
         def b : SignBits<(add $x, $y), [{ 5 - (1 << 64) }]>;",
    );
    let [guard, count] = [0, 1].map(|at| program.rules.values()[at].expressions().next().unwrap());
    assert!(!guard.inputs().iter().any(|input| matches!(input, patsel_meaning::Input::Fact(..))));
    assert_eq!(count.as_int(), Some(1.into()));
}

#[test]
fn each_mode_is_checked() {
    let cases = [
        ("def op : UnaryOp<[{ a + N }]>; def : Combine<(op i8:$x), (add $x, «N|1»)>;", "changes"),
        ("def : KnownBits<(and i8:$x, 3), [{ «-4|-4 >> N - 1» }], [{ 0 }]>;", "calls zero"),
        (
            "def op : UnaryOp<[{ a }]> { let Poison = [{ a == «1|N» }]; }
             def : Combine<(udiv 1, (xor i8:$x, 1)), (zext (icmp eq, (op $x), 0))>;",
            "poison",
        ),
    ];
    let modes = r#"include "target.pat"
        def Wide : SubtargetFeature<"wide">;  def Small : Mode<(not Wide)>;  def Large : Mode<(and Wide)>;
        def N : ModeValue<[Small, Large], [1, 2]>;"#;
    judge(modes, &cases);
}

#[test]
fn nothing_hides_behind_a_call_or_a_trap() {
    let cases = [
        ("def : Pat<(call $f), (seq (CALL $f), «(MOV $f)|(ST $f, $f)»)>;", "an effect after a call"),
        ("def : Pat<(call $f), (seq (CALL $f), «(MOV $f)|(RET)»)>;", "an effect after a call"),
        ("def : Pat<(call $f), (seq (CALL $f), «(MOV $f)|(CALL (MOV $f))»)>;", "an effect after a call"),
        ("def : Pat<(and i32:$a, $a), (seq «(MOV $a)|(HALT)», (MOV $a))>;", "the right side is a trap"),
        (
            "let hasSideEffects = true in { def P : Pseudo<(outs GPR:$d), (ins GPR:$a), [{ a }]>; def I : Unary<[{ a }]>; }
             def : Expand<(P $a), («I|MOV» $a)>;",
            "`hasSideEffects`",
        ),
    ];
    judge(&[MACHINE, COPY].concat(), &cases);
}

#[test]
fn code_that_follows_allocation_is_plain() {
    let cases = [
        ("def I : Unary<[{ a }]> { «|let Constraints = \"$d = $a\";» }", "has `Constraints`"),
        ("def I : Unary<[{ a }]> { «|let Clobbers = [Status];» }", "changes `Status`"),
        ("def I : Unary<[{ a }]> { «|let Defs = [R3];» }", "changes `R3`"),
        ("def I : Unary<[{ a }]> { «|let hasPostISelHook = true;» }", "is a pseudo"),
        ("def I : Unary<[{ a }], «GPR|Low»>;", "only those of `Low`"),
        ("def I : Unary<[{ a }]>; «|def : Copy<Low, Low, (MOV i8:$source)>;»", "leave out i32"),
        ("def I : Unary<[{ a }]>; «|def Wide : RegisterClass<[i64], [R0, R1]>;»", "no `Copy<Wide, Wide>`"),
        (
            "def I : Unary<[{ a }]>; «|let Predicates = [Extra] in def Wide : RegisterClass<[i64], [R0, R1]>;»",
            "no `Copy<Wide, Wide>` rule on `plain` with `+extra`",
        ),
        (
            "def I : Unary<[{ a }]>; def A : Register<\"a\", [R0, R1]>; def B : Register<\"b\", [«R2, R3|R1, R2»]>;
             def Pairs : RegisterClass<[i64], [A, B]>; def SAME : Unary<[{ a }], Pairs>;
             def OR : Instruction<(outs Pairs:$d), (ins Pairs:$a, Pairs:$b), \"or $d, $a, $b\", [{ a | b }]>;
             def : Copy<Pairs, Pairs, (OR (SAME $source), $source)>;",
            "may overlap",
        ),
        (
            "def I : Unary<[{ a }]>; def J : Jump { «|let Defs = [R3];» } def : Pat<(br $to), (J $to)>;",
            "changes `R3`",
        ),
        (
            "def I : Unary<[{ a }]>; def J : Jump { «|let Predicates = [Extra];» } def : Pat<(br $to), (J $to)>;",
            "serves every processor",
        ),
    ];
    let cases = cases.map(|(case, words)| (format!("{case} def : Copy<GPR, GPR, (I $source)>;"), words));
    judge(MACHINE, &cases.each_ref().map(|(case, words)| (case.as_str(), *words)));
}

#[test]
fn the_jump_is_one_that_every_processor_has() {
    let jumps = "let Predicates = [Extra] in def FAR : Jump; def NEAR : Jump;
        def far : Pat<(br $to), (FAR $to)>; def near : Pat<(br $to), (NEAR $to)>;";
    let program = program(&[MACHINE, jumps].concat());
    assert_eq!(program.jump().unwrap().0.name, "near");
    assert_eq!(program.warnings[0].message(), "rule `far` never fires: one jump serves every processor");
}

#[test]
fn descriptions_that_cannot_be_right_are_refused() {
    let cases = [
        (
            "def I : Instruction<(outs GPR:$d), (ins GPR:$a, GPR:$b), \"add $d, $b\", [{ a + b }]> { «let Constraints = \"$d = $a\";|» }
             def : Pat<(add i32:$a, $b), (I $a, $b)>;",
            "`$a` of `I` is neither printed nor tied",
        ),
        (
            "def I : Instruction<(outs GPR:$d), (ins simm8:$n), \"li $d«, $n|»\", [{ signed(n) }]>; def : Pat<(i32 simm8:$n), (I $n)>;",
            "`$n` of `I` is neither printed nor tied",
        ),
        (
            "def I : Instruction<(outs GPR:$d), (ins GPR:$a, GPR:$b), \"add $d, $b\", [{ a + b }]> { let Constraints = \"$d = $a«|, $d = $b»\"; }",
            "ties both `$a` and `$b` to `$d`",
        ),
        (
            "foreach i = 0...199 in def U#i : Register<\"u\">;
             def A : Register<\"a\", [U0, U1]>; def B : Register<\"b\", [U100, «U101|U199»]>; def C : Register<\"c\", [A, B]>;",
            "too far apart",
        ),
        ("def A : Register<\"a\", [R0, R1]>; def B : Register<\"b\", [R2, «R3|R1»]>; def C : Register<\"c\", [A, B]>;", "overlap"),
        ("def A : Register<\"a\", [R1, R2]>; let Halves = «GPR|Low» in def Pairs : RegisterClass<[i64], [A]>;", "not in `Low`"),
        // The pseudo does not say that it changes the flags, but its expansion does.
        (
            "def P : Pseudo<(outs GPR:$d), (ins GPR:$a), [{ a }]>; def : Expand<(P $a), «(MOV $a)|(PICK (CMP $a), $a)»>;
             def : Pat<(and i32:$a, $a), (seq (CMP $a):$f, (PICK $f, (P $a)))>;",
            "`P` changes `Status` too early",
        ),
    ];
    judge(&[MACHINE, COPY].concat(), &cases);
}

#[test]
fn an_outer_let_does_not_drop_a_predicate_in_silence() {
    let cases = [
        (
            "class Fancy : Unary<[{ a }]> { let Predicates = [Extra]; } let Predicates = [Other«, Extra|»] in def I : Fancy;",
            "warning: this `let` drops `Extra`",
        ),
        (
            "multiclass M { let Predicates = [Extra] in def _r : Combine<(or $x, $x), (value $x)>; }
             let Predicates = [Other«, Extra|»] in defm m : M;",
            "warning: this `let` drops `Extra`",
        ),
        (
            "let Predicates = [Extra] in def I : Unary<[{ a }]> { let Predicates = [Other«, Extra|»]; }",
            "warning: this `let` drops `Extra`",
        ),
        (
            "let Predicates = [Extra] in let Predicates = [Other«, Extra|»] in def I : Unary<[{ a }]>;",
            "warning: this `let` drops `Extra`",
        ),
    ];
    judge(&[MACHINE, COPY].concat(), &cases);
}

#[test]
fn what_never_fires_or_cannot_be_judged_is_reported() {
    let in_a_target = [
        ("def : Combine<(or $x, $x), (value $x)> { let Group = \"«mine|canonical»\"; }", "does not run"),
        ("def : «Lower|Combine»<(store (and i8:$x, $x), $p), (store $x, $p)>;", "has an effect"),
        (
            "def P : Pseudo<(outs GPR:$d), (ins GPR:$a), [{ a }]> { let Hook = \"copy\"; «let Trusted = \"it copies\";|» }",
            "warning: the expansion of `P` is not checked",
        ),
    ];
    judge(&[MACHINE, COPY].concat(), &in_a_target);
    let alone = [
        (
            "«def : Target<\"t\", i32>;|» def R : Register<\"r\">; def C : RegisterClass<[i32], [R]>; def : Pat<(and i32:$a, $a), (value $a)>;",
            "error: rule `and.value` never fires",
        ),
        (
            "«def : Target<\"t\", i32>;|» def : Lower<(and $a, $a), (value $a)>;",
            "warning: rule `and.value` never fires",
        ),
        ("def : KnownBits<(i8 («freeze|load» $p)), [{ 0 }], [{ 0 }]>;", "no analysis looks into it"),
        (
            "def r : Combine<(and $x, $y), (value $x)> { let RustGuard = \"is_subset\"; «let Trusted = \"it asks the host\";|» }",
            "warning: rule `r` is not checked",
        ),
    ];
    judge("include \"target.pat\"\n", &alone);
}

#[test]
fn a_cycle_is_found_where_only_later_rules_ask_for_known_bits() {
    let cases = [
        (
            "def : Combine<(i8 (trunc (i16 (zext i8:$x)))), (trunc (i16 (sext $x)))>;
             def : Combine<(«i32|i16» (sext i8:$x)), (zext $x)> { let When = [{ sign_bits(x) > 2 && known_zero(x, 64) }]; }",
            "for ever",
        ),
        // The second rule needs a bit to be set, and the third another to be clear.
        (
            "def : Combine<(and (add i8:$x, 1), 1), (and (xor $x, 1), 1)>;
             def : Combine<(xor i8:$x, 1), (sub $x, 1)> { let When = [{ known_ones(x) & 1 == 1 }]; }
             def : Combine<(and (sub i8:$x, 1), 1), (and (add $x, 1), 1)> { let When = [{ known_zero(x, «1|4») }]; }",
            "for ever",
        ),
    ];
    judge("", &cases);
}

#[test]
fn an_own_operation_has_its_own_meaning_whatever_its_name() {
    let case = "def v2i8 : VectorType<2, i8>; def v4i8 : VectorType<4, i8>;
        def low_half : Op<(v2i8 v4i8:$v), [{ lane(v, 16, «0|1») }]>, MovesLanes<(ops $v)>;
        def : Combine<(extractelement (low_half $v), 0), (extractelement $v, 0)>;";
    judge("include \"lanes.pat\"\n", &[(case, "is wrong")]);
}
