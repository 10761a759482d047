use crate::patsel;

#[test]
fn an_error_shows_its_line_without_colour() {
    let run = patsel(&["opt", "-"], "define i32 @f() {\n  ret i32 %missing\n}\n");
    let expected = "error: unknown value `%missing`\n --> <stdin>:2:11\n  |\n2 |   ret i32 %missing\n  |           ^^^^^^^^\n";
    assert_eq!((run.status, run.output.as_str(), run.errors.as_str()), (Some(1), "", expected));
}

#[test]
fn an_error_far_into_a_line_keeps_its_column() {
    let run = patsel(&["opt", "-"], &format!("{}oops", " ".repeat(100_000)));
    assert!(run.errors.contains("<stdin>:1:100001") && run.errors.len() < 200, "{}", run.errors);
}

#[test]
fn an_unknown_intrinsic_stays_if_it_is_declared() {
    let function = "define void @f() {\n  %x = call i32 @llvm.arm.get.fpscr()\n  ret void\n}\n";
    let declared = patsel(&["opt", "-"], &format!("{function}declare i32 @llvm.arm.get.fpscr()"));
    assert!(declared.output.contains("%x = call i32 @llvm.arm.get.fpscr()"), "{}", declared.errors);
    assert!(patsel(&["opt", "-"], function).errors.contains("`llvm.arm.get.fpscr` is not supported"));
}

#[test]
fn rules_are_traced_and_switched_off() {
    let function = "define i8 @f(i8 %x) {\n  %y = add i8 %x, 0\n  ret i8 %y\n}\n";
    let run = |flags: &[&str]| patsel(&[&["opt", "-"], flags].concat(), function);
    assert!(
        run(&["--trace"]).errors.contains(": Combine add_with_zero (<built-in>/combines/identities.pat:")
    );
    assert!(run(&["--disable-rule", "identities,unused_bits"]).output.contains("add i8 %x, 0"));
    assert!(run(&["--disable-rule", "identity"]).errors.contains("did you mean `identities`?"));
}

const SHIFTS: &str =
    "define i8 @f(i8 %x) {\n  %a = shl i8 %x, 2\n  %b = shl i8 %a, 3\n  %c = add i8 %b, 0\n  ret i8 %c\n}\n";

fn with_rules(rules: &str, arguments: &[&str]) -> crate::Run {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mine.pat");
    std::fs::write(&path, format!("include \"std.pat\"\n{rules}")).unwrap();
    patsel(&[arguments, &["-", "--rules", path.to_str().unwrap()]].concat(), SHIFTS)
}

#[test]
fn a_files_rules_are_tried_in_place_of_the_library() {
    let rules = "let When = [{ a + b < width(x) }] in
        def gather : Combine<(shl (shl $x, imm:$a), imm:$b), (shl $x, [{ a + b }])>;
        def cancel : Combine<(sub (add $x, $y), $y), (value $x)>;";
    let run = with_rules(rules, &["opt", "--trace"]);
    assert!(
        run.output.contains("shl i8 %x, 5") && run.output.contains("add i8"),
        "{}{}",
        run.output,
        run.errors
    );
    assert!(run.errors.contains("Combine gather (") && run.errors.contains("mine.pat:3:"), "{}", run.errors);
    assert!(with_rules(rules, &["opt", "--disable-rule=gather"]).output.contains("shl i8 %a, 3"));

    let explain = |rule| with_rules(rules, &["explain", "--line=3", "--rule", rule]);
    assert!(explain("gather").output.contains("`gather` fires on"));
    assert!(explain("cancel").output.contains("expected `sub`, found `shl`"));
    assert_eq!(explain("gather_shl").status, Some(2));
    assert!(
        with_rules(rules, &["coverage"]).output.ends_with(": Combine cancel\n1 of 2 rules never fired\n")
    );
    assert_eq!(with_rules(rules, &["coverage", "--mtriple=riscv64"]).status, Some(2));
}

#[test]
fn rules_that_cannot_be_tried_are_refused() {
    for (rules, words) in [
        ("def : Combine<(add $x, 1), (value $x)>;", "counterexample"),
        ("let RustGuard = \"f\" in def : Combine<(add $x, 0), (value $x)>;", "cannot be interpreted"),
        ("def same : UnaryOp<[{ a }]>; def : Combine<(add $x, 0), (same $x)>;", "no such operation"),
        (
            "include \"dataflow.pat\" def : Combine<(phi (add $x, $z), (add $y, $z)), (add (phi $x, $y), $z)>;",
            "it has `both` or `phi`",
        ),
        ("def : Combine<(add $x, 0), $x>;", "is written `(value $x)`"),
    ] {
        let run = with_rules(rules, &["opt"]);
        assert!(run.status == Some(1) && run.errors.contains(words), "{}", run.errors);
    }
}

#[test]
fn invokes_and_landing_pads_keep_their_text() {
    let text = "declare i32 @g(i32)
define i32 @f(i32 %x) personality ptr @g {
  %y = add i32 %x, 0
  %r = invoke i32 @g(i32 %y) to label %a unwind label %b

a:
  ret i32 %r

b:
  %e = landingpad { ptr, i32 } cleanup catch ptr null
  resume { ptr, i32 } %e
}
";
    let run = patsel(&["opt", "-"], text);
    let expected = text.replace("  %y = add i32 %x, 0", "0:").replace("%y", "%x");
    assert_eq!((run.status, run.output), (Some(0), expected));
}
