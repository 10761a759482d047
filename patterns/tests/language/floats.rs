//! What a build makes of rules over floats, products and moved lanes.

use patsel_patterns::checks::Options;

use crate::open;

const REVERSE: &str = "
include \"lanes.pat\"
def v4 : VectorType<4, i8>;
class Reversal : Op<(v4 v4:$v), [{ vector(4, 8, |i| lane(v, 8, 3 - i)) }]> { let isLaneWise = false; }
";

fn said_of(rules: &str) -> String {
    let (mut sources, root) = open(&format!("include \"floats.pat\"\n{rules}"));
    let checked = patsel_patterns::load(&mut sources, root)
        .and_then(|program| patsel_patterns::checks::run(&program, &Options::default()));
    let (Ok(found) | Err(found)) = checked;
    found.render(&sources, false)
}

#[track_caller]
fn assert_says(rules: &str, words: &[&str]) {
    let said = said_of(rules);
    assert!(words.iter().all(|word| said.contains(word)), "{rules}\n{said}");
}

#[test]
fn right_rules_pass_in_silence() {
    for sides in [
        "(fneg (fdiv $x, $y)), (fdiv $x, (fneg $y))",
        "(fmul $x, [{ 1.0 }]), (value $x)",
        "(fabs (fabs:$m $x)), (value $m)",
        "(fsub [{ -0.0 }], $x), (fneg $x)",
        "(fdiv f16:$x, [{ 0.25 }]), (fmul $x, [{ 4.0 }])",
        "(fptrunc (f128 (fpext f64:$x))), (value $x)",
        "(nsz (fsub [{ 0.0 }], $x)), (fneg $x)",
        "(nnan (nsz (fmul $x, [{ 0.0 }]))), (value [{ 0.0 }])",
        "(ninf (nnan (fcmp olt, f32:$x, 0x7f7fffff))), (fcmp une, $x, 0x7f7fffff)",
        "(fadd $x, (fneg $y)), (contract [{ has_contract(result) }], (nsz [{ has_nsz(result) }], (fsub $x, $y)))",
    ] {
        assert_eq!(said_of(&format!("def r : Combine<{sides}>;")), "", "{sides}");
    }
}

#[test]
fn wrong_rules_get_counterexamples() {
    for sides in [
        // A NaN that arithmetic makes may be negative, is quiet, and has no payload of its own.
        "(fabs (fmul $x, $x)), (fmul $x, $x)",
        "(fabs (minnum:$m (fabs $x), (fabs $y))), (value $m)",
        "(fdiv f32:$x, 0x7fc00000), (value 0x7fc00001)",
        "(fdiv f32:$x, 0x7fc00000), (value 0x7fa00000)",
        "(fneg (fneg $x)), (fmul $x, [{ 1.0 }])",
        // Flags that are missing, new, or that a reused operation may have.
        "(fadd $x, [{ 0.0 }]), (value $x)",
        "(nsz (fsub $x, $x)), (value [{ 0.0 }])",
        "(fadd $x, (fneg $y)), (nsz (fsub $x, $y))",
        "(fadd $x, (fneg $y)), (nnan (fsub $x, $y))",
        "(fadd $x, (fneg $y)), (reassoc (fsub $x, $y))",
        "(nnan (fabs (fmul:$m $x, $x))), (value $m)",
        // Rounding, in each format.
        "(fdiv f16:$x, [{ 10.0 }]), (fmul $x, [{ 0.1 }])",
        "(fadd (fmul f128:$x, $y), $z), (fma $x, $y, $z)",
        "(f32 (sitofp i64:$x)), (fptrunc (f64 (sitofp $x)))",
        "(f16 (fptrunc f64:$x)), (fptrunc (f32 (fptrunc $x)))",
        // Wrong over the reals too.
        "(reassoc (fsub (fsub $x, $y), $z)), (fsub $x, (fsub $y, $z))",
        "(reassoc (fmul $x, [{ 0.0 }])), (value $x)",
    ] {
        assert_says(&format!("def r : Combine<{sides}>;"), &["counterexample"]);
    }
}

#[test]
fn an_approximate_rule_is_not_called_right() {
    let rule = "def r : Combine<(fast (fadd (fast (fmul $x, $y)), $z)), (fma $x, $y, $z)>";
    assert_says(&format!("{rule};"), &["warning", "allows an approximate result"]);
    assert_eq!(said_of(&format!("{rule} {{ let Trusted = \"it only fuses\"; }}")), "");
}

#[test]
fn a_misspelt_float_is_told_what_to_write() {
    assert_says("def r : Combine<(fmul $x, -2.5), (fadd $x, $x)>;", &["write it as `[{ -2.5 }]`"]);
    assert_says("def r : Combine<(fmul $x, 2), (fadd $x, $x)>;", &["counterexample", "`[{ 2.0 }]`"]);
    assert_says("def r : Combine<(fsub $x, 3), (fadd $x, (fneg 3))>;", &["warning", "`[{ 3.0 }]`"]);
    assert_says("def r : Combine<(fadd $x, $x), (fmul $x, [{ 1 + 1.0 }])>;", &["a float stands alone"]);
    assert_says("def r : Combine<(add $x, [{ 0.0 }]), (value $x)>;", &["needs an integer"]);
    assert_says("def r : Combine<(nnan (add $x, 0)), (value $x)>;", &["`add` has no flag `nnan`"]);
}

#[test]
fn a_reciprocal_that_is_one_too_coarse_fails_at_32_bits() {
    let rule = "def r : Combine<(udiv i32:$x, imm:$c), (lshr (mulhu $x, [{ (1 << 32 + log2(c)) / c + 1 }]), [{ log2(c) }])> {
      let When = [{ c > 2 && !is_power_of_two(c) && c - (1 << 32 + log2(c)) % c <= (1 << log2(c)) + 1 }];
    }";
    assert_says(rule, &["counterexample"]);
    assert_eq!(said_of(&rule.replace(")) + 1 }];", ")) }];")), "");
}

#[test]
fn poison_follows_lanes_that_are_only_moved() {
    let twice = "def r : Combine<(reverse (reverse $v)), (value $v)>;";
    assert_eq!(said_of(&format!("{REVERSE} def reverse : Reversal, MovesLanes<(ops $v)>; {twice}")), "");
    assert_says(&format!("{REVERSE} def reverse : Reversal; {twice}"), &["counterexample", "`MovesLanes`"]);

    let mix = "def mix : Op<(v4 v4:$v), [{ v ^ swap_bytes(v, 32) }]>, MovesLanes<(ops $v)>;";
    let rule = "def r : Combine<(mix (mix $v)), (splat_vector 0)>;";
    assert_says(&format!("{REVERSE} {mix} {rule}"), &["does more than move lanes"]);
}

#[test]
fn a_shuffle_has_poison_only_in_the_lanes_that_it_says() {
    let start = format!("include \"shuffles.pat\" {REVERSE} def reverse : Reversal, MovesLanes<(ops $v)>;");
    let rule = |sides: &str| format!("{start} def r : Combine<{sides}>;");
    assert_eq!(said_of(&rule("(shuffle v4:$a, $b, 0x0001ff03), (reverse $a)")), "");
    assert_eq!(said_of(&rule("(reverse $a), (shuffle $a, $a, 0x00010203)")), "");
    // Modulo 8, the poison lane's byte picks the right one.
    assert_says(&rule("(reverse $a), (shuffle $a, $a, 0x00018203)"), &["counterexample"]);
    assert_says(&rule("(shuffle v4:$a, $b, 0x0005ff03), (reverse $a)"), &["counterexample"]);
}

#[test]
fn bits_are_demanded_through_freeze() {
    let rule = |mask| format!("def r : DemandedBits<(freeze i8:$a), (ops [{{ {mask} }}]:$a)>;");
    assert_eq!(said_of(&rule("demanded(result)")), "");
    assert_says(&rule("demanded(result) >> 1"), &["counterexample"]);
}
