//! Pairs of rules that differ in one point: the checks must accept the first and refuse the second.

use patsel_patterns::checks::Options;

use crate::messages;

/// Promised upper bits, memory, branches, and vectors with their predicates and pairs.
const MACHINE: &str = r#"
include "target.pat"
def Toy : Target<"toy", i64>;
def v128i8 : VectorType<128, i8>;  def v256i8 : VectorType<256, i8>;  def v32i32 : VectorType<32, i32>;
def v128i1 : VectorType<128, i1>;  def v32i1 : VectorType<32, i1>;
foreach name = ["R", "V", "V1", "Q"] in def "" # name : Register<name>;
def W : Register<"w", [V, V1]>;
let SignExtended = [i32] in def GPR : RegisterClass<[i64, i32, i8], [R]>;
def VR : RegisterClass<[v128i8, v32i32], [V, V1]>;
let Halves = VR in def WR : RegisterClass<[v256i8], [W]>;
def QR : RegisterClass<[v128i1, v32i1], [Q]>;
def Carry : FlagsClass<1>;
def simm12 : SImm<12>;
def hi : Relocation<"hi($symbol)", [{ signed(symbol) + 0x800 >> 12 }]> { let Assumes = [{ fits_signed(signed(symbol), 23) }]; }
def lo : Relocation<"lo($symbol)", [{ symbol }]>;
class I<dag outputs, dag inputs, code semantics> : Instruction<outputs, inputs, "", semantics>;
class Binary<RegisterClass C, code semantics> : I<(outs C:$d), (ins C:$a, C:$b), semantics>;
def ADD : Binary<GPR, [{ a + b }]>;
def ADDW : Binary<GPR, [{ signed(a + b, 32) }]>;
def ADDI : I<(outs GPR:$d), (ins GPR:$a, simm12:$n), [{ a + signed(n) }]>;
def UPPER : I<(outs GPR:$d), (ins simm12:$n), [{ signed(n) << 12 }]>;
foreach size = [8, 32, 64] in {
  def L#size : I<(outs GPR:$d), (ins GPR:$p), [{ signed(load(p, size)) }]>;
  def S#size : I<(outs), (ins GPR:$a, GPR:$p), [{ store(p, size, a) }]>;
}
def CMP : I<(outs Carry:$c), (ins GPR:$a, GPR:$b), [{ int(a < b) }]>;
def ADC : I<(outs GPR:$d), (ins GPR:$a, Carry:$c), [{ a + c }]>;
def BLT : I<(outs), (ins GPR:$a, GPR:$b, block:$to), [{ if a < b { jump(to) } }]>;
def BGE : I<(outs), (ins GPR:$a, GPR:$b, block:$to), [{ if a >= b { jump(to) } }]>;
def JUMP : I<(outs), (ins GPR:$a), [{ jump(a) }]>;
let isCall = true in def CALL : I<(outs), (ins GPR:$a), [{ jump(a) }]>;
foreach n = [8, 32] in {
  def VADD#n : Binary<VR, [{ vector(1024 / n, n, |i| lane(a, n, i) + lane(b, n, i)) }]>;
  def VEQ#n : I<(outs QR:$q), (ins VR:$a, VR:$b), [{ vector(1024 / n, n / 8, |i| -int(lane(a, n, i) == lane(b, n, i))) }]>;
}
def VMUX : I<(outs VR:$d), (ins QR:$q, VR:$a, VR:$b), [{ vector(128, 8, |i| if lane(q, 1, i) == 1 { lane(a, 8, i) } else { lane(b, 8, i) }) }]>;
def VLOAD : I<(outs VR:$d), (ins GPR:$p), [{ load(p & -128, 1024) }]>;
def VSTORE : I<(outs), (ins VR:$a, GPR:$p), [{ store(p & -128, 1024, a) }]>;
"#;

/// In each case, `«right|wrong»` marks the difference, and the words are part of the error or warning.
pub fn judge(prelude: &str, cases: &[(&str, &str)]) {
    for (case, words) in cases {
        let (before, rest) = case.split_once('«').unwrap();
        let (choices, after) = rest.split_once('»').unwrap();
        let (right, wrong) = choices.split_once('|').unwrap();
        let errors = |choice| messages(&format!("{prelude}{before}{choice}{after}"), &Options::default());
        assert_eq!(errors(right), [""; 0], "{case}");
        let errors = errors(wrong);
        assert!(errors.iter().any(|error| error.contains(words)), "{case}: {errors:?}");
    }
}

#[test]
fn a_target_cannot_add_facts() {
    let rule = "def : KnownBits<(and i8:$x, $y), [{ known_zeros(x) }], [{ 0 }]>;";
    let errors = messages(&format!("{MACHINE}{rule}"), &Options::default());
    let expected = "error: rule `and.known_bits` never fires: a target cannot add `KnownBits` rules";
    assert!(errors.iter().any(|error| error == expected), "{errors:?}");
}

#[test]
fn poison_and_facts() {
    let cases = [
        ("def : Combine<(select i1:$c, i1:$x, 0), (and $c, «(freeze $x)|$x»)>;", "gives poison"),
        // The sum that is there may have `nsw`.
        (
            "def : Combine<(select (icmp eq, i8:$x, 127), -128, (add $x, 1):$t), «(add $x, 1)|(value $t)»>;",
            "gives poison",
        ),
        ("def : Combine<(freeze (add i8:$x, 1)), «(add (freeze $x), 1)|(add $x, 1)»>;", "gives poison"),
        (
            "def : Combine<(and «(one_use (freeze (and i8:$x, 1)))|(freeze (and i8:$x, 1))», 1), (and (freeze $x), 1)>;",
            "changes",
        ),
        (
            "def : Combine<(add i8:$x, $y), (or $x, $y)> { let When = [{ known_zeros(x) ^ known_zeros(y) «== 255|>= 254» }]; }",
            "changes",
        ),
        (
            "def : Combine<(sext (i8 (trunc i32:$x))), (i32 $x)> { let When = [{ sign_bits(x) > «24|23» }]; }",
            "changes",
        ),
        (
            "def : Combine<(or i32:$x, imm:$c), (value $x)> { let When = [{ c & demanded(result) «== 0|<= 1» }]; }",
            "changes",
        ),
        ("def : KnownBits<(«and|xor» i8:$x, $y), [{ known_zeros(x) }], [{ 0 }]>;", "calls zero"),
        ("def : SignBits<(add i16:$x, $y), [{ min(sign_bits(x), sign_bits(y)) - «1|0» }]>;", "sign bits"),
        (
            "def : DemandedBits<(«xor|add» i8:$x, $y), (ops [{ demanded(result) }]:$x)>;",
            "changes a demanded bit",
        ),
        (
            "def : Combine<(icmp cond:$p, (not i8:$x), (not $y)), (icmp «$p|[{ p ^ 16 }]», $y, $x)>;",
            "condition",
        ),
        ("def : Combine<(fmul f32:$x, «0x3f800000|0x40000000»), (value $x)>;", "changes"),
    ];
    judge("", &cases);
}

#[test]
fn guards_that_few_inputs_satisfy() {
    let cases = [
        (
            "def : Combine<(lshr (shl (and i64:$x, imm:$m), imm:$a), imm:$b), (and $x, $m)> {
            let When = [{ a == b && a > 40 && m == ones(x) >> a - «0|1» }]; }",
            "changes",
        ),
        (
            "def : Combine<(add (mul i32:$x, imm:$a), (mul $x, imm:$b)), (mul $x, 1000003)> {
            let When = [{ a > 1000 && a + b == «1000003|1000004» }]; }",
            "changes",
        ),
        (
            "def : Combine<(mul (mul i32:$x, imm:$a), imm:$b), (value $x)> {
            let When = [{ a > 100000 && b > 100000 && a * b & ones(x) == 1 && a % 1009 == 2 }];
            let Examples = [«(ops 101911:$a, 3739126183:$b)|»]; }",
            "no sample",
        ),
    ];
    judge("", &cases);
}

#[test]
fn registers_memory_and_jumps() {
    let cases = [
        ("def : Pat<(i32 (add $a, $b)), («ADDW|ADD» $a, $b)>;", "not sign-extended"),
        ("def : Pat<(i64 (sext «i32|i8»:$a)), (value $a)>;", "changes"),
        ("def : Pat<(i8 (load $p)), («L8|L32» $p)>;", "reads memory"),
        ("def : Pat<(store i32:$a, $p), («S32|S64» $a, $p)>;", "writes memory"),
        ("def : Pat<(store i32:$a, $p), («S32|S8» $a, $p)>;", "leaves out"),
        ("def : Pat<(i64 symbol:$s), (ADDI (UPPER (hi $s)), «(lo $s)|0»)>;", "changes"),
        (
            "def : Pat<(br_if (icmp ugt, i64:$a, $b), $to), (BLT «$b, $a|$a, $b», $to)>;",
            "only one side jumps",
        ),
        ("def : Invert<(BLT $a, $b, $to), («BGE $a, $b|BLT $b, $a», $to)>;", "same way"),
        ("def : Pat<(call $a), («CALL|JUMP» $a)>;", "a call"),
        (
            "def : Pat<(add i64:$c, (zext (icmp ult, i64:$a, $b))), (ADC $c, (CMP «$a, $b|$b, $a»))>;",
            "changes",
        ),
    ];
    judge(MACHINE, &cases);
}

#[test]
fn vectors() {
    let cases = [
        ("def : Pat<(v32i32 (add $a, $b)), («VADD32|VADD8» $a, $b)>;", "changes"),
        ("def : Pat<(icmp eq, v32i32:$a, $b), («VEQ32|VEQ8» $a, $b)>;", "not all equal"),
        ("def : Pat<(v32i32 (select $q, $a, $b)), (VMUX $q, «$a, $b|$b, $a»)>;", "changes"),
        (
            "def : Pat<(v256i8 (add (halves $a, $b), (halves $c, $d))), (pair (VADD8 $a, $c), (VADD8 $b, «$d|$c»))>;",
            "changes",
        ),
        (
            "def : Pat<(v128i8 (load $p)), (VLOAD $p)> { let When = [{ alignment(result) >= «128|64» }]; }",
            "reads memory",
        ),
        (
            "def : Pat<(store v32i32:$a, $p), (VSTORE $a, $p)> { let When = [{ alignment(result) >= «128|64» }]; }",
            " writes",
        ),
        (
            "def : Spill<VR, (VSTORE $source, $slot)>; «|let Alignment = 64 in def Loose : RegisterClass<[v128i8], [V]>; def : Spill<Loose, (VSTORE $source, $slot)>;»",
            " writes",
        ),
    ];
    judge(MACHINE, &cases);
}

#[test]
fn order_and_termination() {
    let cases = [
        ("def : Combine<(add i8:$x, $x), (shl $x, 1)>; def : Combine<(shl «i16|i8»:$x, 1), (add $x, $x)>;", "for ever"),
        ("def : Combine<(sub $x, imm:$c), (add $x, [{ -c }])> { let When = [{ signed(c) < 0 && c != sign_mask(c) }]; }
          def : Combine<(add $x, imm:$c), (sub $x, [{ -c }])> { let When = [{ signed(c) «<|>» 0 }]; }", "for ever"),
        // A rule that comes first leads out of the circle.
        ("def : Combine<(add $x, $x), (shl $x, 1)>; def : Combine<(shl $x, imm:$c), (mul $x, [{ 1 << c }])>;
          def : Combine<(mul $x, 2), (add $x, $x)>;
          «def : Combine<(shl $x, 1), (fshl $x, 0, 1)>;|»", "for ever"),
        ("def : Combine<(or $x, $y), «(not (and (not $x), (not $y)))|(or (xor $x, $y), $y)»>;", "for ever"),
        ("def : Combine<(sext i8:$x), (i16 (zext $x))> { let When = [{ known_zero(x, 128) }]; }
          def : Combine<(zext i8:$x), («i32|i16» (sext $x))> { let When = [{ known_zero(x, 128) }]; }", "for ever"),
        ("def : Combine<(icmp ult, $x, 1), (icmp eq, $x, 0)>; def : Combine<(icmp «uge, 0|ugt, 1», $x), (icmp eq, $x, 0)>;", "tie"),
        ("def : Combine<(sub $x, $x), (value 0)> { let Types = [«i8|i8, i16»]; }
          def : Combine<(sub $x, $x), (and $x, 0)> { let Types = [i8, i16]; }", "shadowed"),
        ("def : Combine<(and i8:$x, imm:$c), (value $x)> { let When = [{ c == 255 }]; let AddedComplexity = «0|9»; }
          def : Combine<(and i8:$x, -1), (value $x)>;", "shadowed"),
        ("def : Combine<(mul $x, imm:$c), (shl $x, 1)> { let When = [{ c == 2 }]; }
          «|def : Combine<(shl $x, 1), (mul $x, 2)>;»", "for ever"),
    ];
    judge("", &cases);
}
