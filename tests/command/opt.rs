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
