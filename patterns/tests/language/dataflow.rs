//! Rules with two results, and through phis.

use crate::own_ir::fault;

#[track_caller]
fn assert_fault(rule: &str, words: Option<&str>) {
    let found = fault(&format!("include \"dataflow.pat\"\ninclude \"lowering.pat\"\ndef : Combine<{rule}>;"));
    let is_expected =
        found.as_ref().zip(words).map_or(found.is_none() && words.is_none(), |(a, b)| a.contains(b));
    assert!(is_expected, "{rule}\n{found:?}");
}

const DIVISION: &str = "(both (udiv $a, $b):$q, (urem $a, $b):$r)";

#[test]
fn each_of_two_results_is_checked() {
    assert_fault("(both (xor $a, $b):$x, (or $a, $b)), (both $x, (or $x, $a))", None);
    // The matched quotient may be `exact`, and so poison where there is a remainder.
    assert_fault(&format!("{DIVISION}, (both $q, (sub $a, (mul $q, $b)))"), Some("refuted"));
    assert_fault(&format!("{DIVISION}, (both (udiv $a, $b):$new, (sub $a, (mul $new, $b)))"), None);
    assert_fault(
        &format!("{DIVISION}, (both (udiv $a, $b):$new, (sub $a, (mul $new, $a)))"),
        Some("refuted"),
    );
    assert_fault(&format!("{DIVISION}, (both (udiv $b, $b), (urem $a, $b))"), Some("refuted"));
}

#[test]
fn the_later_result_does_not_excuse_the_earlier() {
    // Where the `or` runs first, nothing has divided by b yet.
    let rule =
        "(both (or $a, $b), (urem $a, $b)), (both (or $a, (umax $b, 1)), (sub $a, (mul (udiv $a, $b), $b)))";
    assert_fault(rule, Some("refuted"));
}

#[test]
fn two_results_need_a_shared_operand_and_an_order() {
    assert_fault(
        "(both (add $a, $b), (add $c, $d)), (both (add $b, $a), (add $d, $c))",
        Some("share an operand"),
    );
    assert_fault(&format!("{DIVISION}, (both $r, $q)"), Some("in neither order"));
    assert_fault(&format!("{DIVISION}, (trap)"), Some("root of each side"));
}

#[test]
fn phis_take_the_same_edge() {
    let sum = "(add (phi imm:$a, imm:$b), (phi imm:$c, imm:$d))";
    assert_fault(&format!("{sum}, (phi [{{ a + c }}], [{{ b + d }}])"), None);
    assert_fault(&format!("{sum}, (phi [{{ a + d }}], [{{ b + c }}])"), Some("refuted"));
    assert_fault("(phi (xor $x, $a), (xor $x, $b)), (xor $x, (phi $a, $b))", None);
}

#[test]
fn an_arms_values_stay_in_it() {
    assert_fault("(sub (phi $x, 0), $x), (phi 0, $x)", Some("named elsewhere too"));
    assert_fault("(phi (xor $x, 1), $y), (value $x)", Some("named elsewhere too"));
    assert_fault("(add (phi $x, 0), 1), (phi (add $x, 1), 1)", Some("a matched value or a constant"));
    assert_fault("(phi (udiv $x, $y), $y), (value $y)", Some("always defined"));
    assert_fault("(add $x, 0), (phi $x, $x)", Some("beside one that the left side matched"));
}
