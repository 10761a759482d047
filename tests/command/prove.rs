//! `patsel check` and `patsel prove`.

use crate::{PATSEL, Run, patsel};

const RIGHT: &str = "def right : Combine<(and (or $x, $y), $x), (value $x)>;";
/// Wrong for one input in 2^32.
const NEEDLE: &str = "def needle : Combine<(icmp ne, (mul i32:$x, 0x9e3779b1), 0x0badcafe), (value 1)>;";

fn on_rules(arguments: &[&str], rules: &str) -> Run {
    let cache: &[&str] = if arguments[0] == "prove" { &["--no-cache"] } else { &[] };
    patsel(&[arguments, cache, &["-"]].concat(), &format!("include \"lowering.pat\"\n{rules}"))
}

#[test]
fn check_is_silent_or_shows_a_counterexample() {
    let run = on_rules(&["check"], RIGHT);
    assert_eq!((run.status, run.output + &run.errors), (Some(0), String::new()));
    let run = on_rules(&["check"], "def wrong : Combine<(and (or $x, $y), $x), (value $y)>;");
    assert!(run.status == Some(1) && run.errors.contains("counterexample at i8"), "{}", run.errors);
}

#[test]
fn check_refuses_what_a_build_cannot_turn_into_rust() {
    let rule = "def : Expand<(TIMES $a, 0), (ADD ZERO, (i32 0))>;";
    let run =
        crate::patsel(&["check", "-"], &[include_str!("../../examples/wren/src/wren.pat"), rule].concat());
    assert!(run.status == Some(1) && run.errors.contains("selection is over"), "{}", run.errors);
}

#[test]
fn without_a_solver_prove_says_how_to_get_one() {
    let mut command = std::process::Command::new(PATSEL);
    let done =
        command.args(["prove", "--no-cache", "patterns/std/std.pat"]).env("PATH", "").output().unwrap();
    assert_eq!(done.status.code(), Some(1));
    assert!(String::from_utf8(done.stderr).unwrap().contains("apt install z3"));
}

#[test]
#[ignore = "needs z3, cvc5 and Bitwuzla"]
fn each_solver_finds_what_samples_miss() {
    let in_memory =
        "def in_memory : Lower<(icmp ne, (mul (i32 (load $p)), 0x9e3779b1), 0x0badcafe), (value 1)>;";
    for rule in [NEEDLE, in_memory] {
        assert_eq!(on_rules(&["check"], rule).status, Some(0));
        for solver in ["z3", "cvc5", "bitwuzla"] {
            let run = on_rules(&["prove", "--solver", solver], rule);
            assert!(run.status == Some(1) && run.errors.contains("counterexample"), "{}", run.errors);
        }
    }
    assert_eq!(on_rules(&["prove", "--filter", "right"], &[RIGHT, NEEDLE].concat()).status, Some(0));
}

#[test]
#[ignore = "needs z3, cvc5 and Bitwuzla"]
fn each_solver_knows_floats() {
    let right = "def r : Combine<(fmul f16:$x, [{ 2.0 }]), (fadd $x, $x)>;";
    let needle = "def r : Combine<(fcmp une, (fadd f32:$x, [{ 1.0 }]), (fmul $x, [{ 1.125 }])), (value 1)>;";
    for solver in ["z3", "cvc5", "bitwuzla"] {
        let prove = |rule| on_rules(&["prove", "--strict", "--timeout", "120", "--solver", solver], rule);
        assert_eq!(prove(right).status, Some(0), "{solver}");
        assert!(prove(needle).errors.contains("counterexample"), "{solver}");
    }
}

#[test]
#[ignore = "needs z3 and cvc5"]
fn a_second_solver_goes_over_what_is_proved() {
    let run = on_rules(&["prove", "--recheck", "cvc5", "--timeout", "120"], RIGHT);
    assert!(run.output.contains("4 of 4 proved; cvc5 confirms 4 of them"), "{}{}", run.output, run.errors);
}

#[test]
#[ignore = "needs z3"]
fn an_unproved_rule_fails_only_a_strict_run() {
    let rules = [
        ("def r : Combine<(frem f32:$x, (fabs $y)), (frem $x, $y)>;", "floats"),
        (
            "include \"floats.pat\" def r : Combine<(arcp (fdiv f32:$x, [{ 3.0 }])), (fmul $x, [{ 0.333333 }])>;",
            "approximate",
        ),
        ("def r : Combine<(lshr $x, 1), (ashr $x, 1)> { let RustGuard = \"is_small\"; }", "rust"),
    ];
    for (rule, reason) in rules {
        let run = on_rules(&["prove", "--json"], rule);
        assert!(
            run.status == Some(0) && run.output.contains(&format!("\"reason\": \"{reason}\"")),
            "{}",
            run.output
        );
        assert_eq!(on_rules(&["prove", "--strict"], rule).status, Some(1));
    }
}

#[test]
#[ignore = "needs z3"]
fn the_solver_decides_whether_a_guard_can_hold() {
    let guarded = |guard| {
        format!(
            "def r : Combine<(add i32:$x, imm:$c), (sub $x, [{{ -c }}])> {{ let When = [{{ {guard} }}]; }}"
        )
    };
    let run = on_rules(&["prove"], &guarded("wrap(c * 0x9e3779b1, 32) == 0x0badcafe"));
    assert!(run.status == Some(0) && run.errors.contains("let Examples = [(ops "), "{}", run.errors);
    let run = on_rules(&["prove"], &guarded("c * c % 4 == 2"));
    assert!(run.status == Some(1) && run.errors.contains("never fires"), "{}", run.errors);
}

#[test]
#[ignore = "needs z3"]
fn a_lock_admits_only_what_was_proved() {
    let folder = tempfile::tempdir().unwrap();
    let lock = folder.path().join("rules.lock");
    let lock = lock.to_str().unwrap();
    assert_eq!(on_rules(&["prove", "--lock", lock], RIGHT).status, Some(0));
    assert_eq!(on_rules(&["check", "--lock", lock], RIGHT).status, Some(0));
    let run = on_rules(&["check", "--lock", lock], &[RIGHT, NEEDLE].concat());
    assert!(run.errors.contains("`needle` is not in the lock file"), "{}", run.errors);
}

#[test]
fn expand_prints_items_within_their_modules() {
    let code = on_rules(&["expand"], RIGHT).output;
    let nest = "\n    mod combine_rules {\n        use super::*;\n";
    assert!(
        code.contains("\nmod generated_rules {\n") && code.contains(nest) && code.ends_with("    }\n}\n"),
        "{code}"
    );
}

#[test]
fn a_large_rule_is_checked_and_its_tests_are_not_nested() {
    fn tree(first: usize, count: usize) -> String {
        match count / 2 {
            0 => format!("$x{first}"),
            half => format!("(sub {}, {})", tree(first, half), tree(first + half, half)),
        }
    }
    let rule = format!("def large : Combine<(i32 (and {}, 0)), (value 0)>;", tree(0, 256));
    assert_eq!(on_rules(&["check"], &rule).status, Some(0));
    let code = on_rules(&["expand"], &rule).output;
    assert!(code.matches("Op::SUB").count() >= 255 && !code.contains(&" ".repeat(80)));
}
