use crate::{MACHINE, load};

#[track_caller]
fn assert_refused(text: &str, message: &str) {
    let errors = load(text).err().unwrap_or_else(|| panic!("accepted: {text}"));
    assert_eq!(errors.lines().next().unwrap(), format!("error: {message}"), "{errors}");
    assert!(errors.contains("test.pat:"), "{errors}");
}

#[test]
fn malformed_combines_are_refused() {
    for (sides, message) in [
        ("(add $x), (value $x)", "`add` takes 2 operands"),
        ("(add $x, 0), (sub $x, $stray)", "`$stray` is not bound"),
        ("(add i8:$x, i16:$y), (value $x)", "type clash: this is i16, but must be i8"),
        ("(i8 (zext i32:$x)), (value 0)", "type clash: `zext` needs i8 to be wider than i32"),
        ("(add f32:$x, $x), (value $x)", "type clash: `add` needs an integer, not f32"),
        ("(and i8:$x, 300), (value $x)", "300 does not fit in i8"),
        ("(add i8:$x, 1), (trunc (zext $x))", "the left side does not decide this type"),
        ("(exact (add $x, 0)), (value $x)", "`add` has no flag `exact`"),
        ("(add (one_use $x), 0), (value $x)", "`one_use` goes around an operation"),
        ("(add (not $x):$t, 0), (nsw $t)", "`nsw` can be set only where the operation is built"),
        ("(icmp olt, $x, $y), (value 0)", "this is no condition of `icmp`"),
        ("(add $x, slt), (value $x)", "`add` takes a value here"),
        ("(add:$r $r, 1), (value 0)", "`$r` would be part of itself"),
        ("(add:$r $x, 1), (not $r)", "`$r` is the value that the rule replaces"),
        ("(add (not $x):$t, (abs $x):$t), (value 0)", "`$t` names two different patterns"),
        ("(add $x, [{ 1 }]), (value $x)", "the left side cannot compute"),
        ("(value $x), (not (not $x))", "the left side must be an operation"),
        ("(add $x, 0), (value [{ true }])", "expected int, found bool"),
        (
            "(add $x, 0), (value [{ return 1; }])",
            "there is no `return`: the last expression, without `;`, is the result",
        ),
        (
            "(add $x, 0), (value [{ x = 1 }])",
            "nothing is assigned: the last expression is the result, and `==` compares",
        ),
        ("?, (value 0)", "`From` must be a dag"),
    ] {
        assert_refused(&format!("def r : Combine<{sides}>;"), message);
    }
}

#[test]
fn habits_from_elsewhere_get_advice() {
    for (left, advice) in [("(setlt $x, $y)", "`(icmp slt, $a, $b)`"), ("(add x, 0)", "`$x`")] {
        let errors = load(&format!("def r : Combine<{left}, (value 0)>;")).err().unwrap_or_default();
        assert!(errors.contains(advice), "{errors}");
    }
}

#[test]
fn malformed_machine_rules_are_refused() {
    for (text, message) in [
        ("def : Pat<(add $a, 200), (ADDI $a, 200)>;", "200 is out of range for `simm8`"),
        ("def : Pat<(add $a, $b), (ADDI $a, $b)>;", "an immediate must be known when the rule fires"),
        ("def : Pat<(add i16:$a, $b), (ADD $a, $b)>;", "type clash: a register of `GPR` does not hold i16"),
        ("def : Pat<(add $a, $b), (add $b, $a)>;", "expected an instruction, found `add`"),
        ("def : Pat<(add $a, $b), (PICK $a, $a, $b)>;", "expected an instruction that sets `Status` here"),
        (
            "def : Pat<(add $a, $b), (ADD $a, R0)>;",
            "`R0` is no operand: a rule may name only a hard-wired register",
        ),
        (
            "def : Expand<(ADD $a, $b), (ADD $b, $a)>;",
            "expected an instruction with `hasPostISelHook`, found `ADD`",
        ),
        (
            "def : Pat<(add $a, $a), (TWICE $a)> { let Predicates = [Predicate<(not Fast)>]; }",
            "no subtarget has this rule's predicates and the features of its instructions together",
        ),
        (
            "def : Pat<(umin $a, $b), (PICK (CMP $a, $b), (PICK (CMP $a, $b), $a, $b), (PICK (CMP $b, $a), $a, $b))>;",
            "`CMP` changes `Status` too early",
        ),
        (
            r#"def X : Instruction<(outs GPR:$d), (ins), "x $e", [{ 0 }]>;"#,
            "the instruction has no operand `$e`",
        ),
        (r#"def X : Instruction<(outs), (ins GPR:$a), "x $a", [{ a }]>;"#, "`X` has 0 outputs"),
    ] {
        assert_refused(&format!("{MACHINE}{text}"), message);
    }
}

#[test]
fn rules_that_would_take_for_ever_are_refused() {
    let doubling =
        (1..40).map(|n| format!("def twice{n} : OutPatFrag<(ops $x), (twice{} (add $x, $x))>;", n - 1));
    let text = format!("def twice0 : OutPatFrag<(ops $x), (abs $x)>; {}", doubling.collect::<String>());
    let errors = load(&format!("{text} def r : Combine<(ctpop $x), (twice39 $x)>;")).unwrap_err();
    assert!(errors.starts_with("error: a rule has at most 4000 parts"), "{errors}");

    let casts = (0..12).fold("$x".to_owned(), |rest, n| format!("(add (zext (icmp eq, $a{n}, 0)), {rest})"));
    let message = "this leaves too many types open: the limit is 4096 choices";
    assert_refused(&format!("def r : Combine<{casts}, (value $x)>;"), message);
}

#[test]
fn each_wrong_record_is_reported_with_the_loop_that_made_it() {
    let errors = load(
        "foreach Op = [add, abs] in def r#Op : Combine<(Op $x, 0), (value $x)>;
         def s : Combine<(or $x, 0), (value $y)>;",
    )
    .unwrap_err();
    assert!(errors.contains("with Op = abs") && errors.contains("`$y` is not bound"), "{errors}");
}
