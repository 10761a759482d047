//! A return address on the stack, the red zone, and the registers that System V adds to a call.

use crate::flags::{check, compile};
use std::process::Command;

const X64: &str = "--mtriple x86_64";

/// What `patsel run` prints of `@f`, on either stream.
fn run(text: &str, arguments: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let input = folder.path().join("in.ll");
    std::fs::write(&input, text).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_patsel"));
    command.arg("run").arg(input).args(X64.split(' ')).args(["--entry", "f", "--args", arguments]);
    let output = command.output().unwrap();
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

#[test]
fn a_result_in_memory_has_its_address_returned() {
    let callee = "declare void @g(ptr sret([4 x i64]))\n";
    let caller = |argument: &str| {
        format!(
            "{callee}define void @f(ptr sret([4 x i64]) %r, ptr %other) {{\ntail call void @g(ptr sret([4 x i64]) {argument})\nret void\n}}"
        )
    };
    check(&caller("%r"), X64, 0, &["jmp g"]);
    check(&caller("%other"), X64, 0, &["callq g", "movq %rbx, %rax"]);
    check("define [5 x i64] @f() {\nret [5 x i64] zeroinitializer\n}", X64, 0, &["movq %rdi, %rax"]);
}

#[test]
fn a_variadic_call_counts_its_vector_registers() {
    let text = "declare void @g(...)\ndefine void @f(double %a) {\ncall void (...) @g(double %a, i32 1, double %a)\nret void\n}";
    check(text, X64, 0, &["movl $2, %eax"]);
}

#[test]
fn a_leaf_uses_the_red_zone_unless_it_may_not() {
    let leaf = |attribute: &str| {
        let text = format!(
            "define void @f() {attribute} {{\n%p = alloca i64\nstore volatile i64 1, ptr %p\nret void\n}}"
        );
        compile(&text, X64).1.contains("-8(%rsp)\n\tret")
    };
    assert_eq!([leaf(""), leaf("noredzone")], [true, false]);
    let text = "define ptr @f() {\n%r = call ptr @llvm.returnaddress(i32 0)\nret ptr %r\n}";
    check(text, X64, 0, &["movq (%rsp), %rax"]);
}

#[test]
fn the_simulator_is_as_strict_as_the_hardware() {
    let below = |then: &str| {
        format!(
            "define void @g() noinline {{\nret void\n}}\ndefine i64 @f(i64 %n) {{\n%top = call ptr @llvm.stacksave()\n\
             %p = getelementptr i8, ptr %top, i64 %n\n{then}\nret i64 7\n}}"
        )
    };
    let store = below("store volatile i8 0, ptr %p");
    assert_eq!(run(&store, "-128"), "7\n");
    assert!(run(&store, "-129").contains("129 bytes below the stack pointer"));
    assert!(run(&below("store volatile i64 0, ptr %p"), "0").contains("and not to its caller"));

    let call = below("call void @llvm.stackrestore(ptr %p)\ncall void @g()");
    assert_eq!(run(&call, "-16"), "7\n");
    assert!(run(&call, "-8").contains("no multiple of 16"));

    let divide = "define i64 @f(i64 %n) {\n%r = udiv i64 9, %n\nret i64 %r\n}";
    assert!(run(divide, "0").contains("it faults"));
}
