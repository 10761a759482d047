//! `patsel jit`.

use crate::patsel;

const ECHO: &str = r#"
declare i32 @puts(ptr)
declare i32 @atexit(ptr)
declare void @exit(i32)
@first = private constant [6 x i8] c"first\00"
@second = private constant [7 x i8] c"second\00"
@handler = private constant [8 x i8] c"handler\00"
@last = private constant [5 x i8] c"last\00"
@llvm.global_ctors = appending global [2 x {i32, ptr, ptr}]
  [{i32, ptr, ptr} {i32 65535, ptr @say_second, ptr null}, {i32, ptr, ptr} {i32 101, ptr @say_first, ptr null}]
@llvm.global_dtors = appending global [1 x {i32, ptr, ptr}] [{i32, ptr, ptr} {i32 65535, ptr @say_last, ptr null}]
define internal void @say_first() {
  call i32 @puts(ptr @first)
  ret void
}
define internal void @say_second() {
  call i32 @puts(ptr @second)
  ret void
}
define internal void @say_handler() {
  call i32 @puts(ptr @handler)
  ret void
}
define internal void @say_last() {
  call i32 @puts(ptr @last)
  ret void
}
define i32 @main(i32 %count, ptr %words) {
  call i32 @atexit(ptr @say_handler)
  %place = getelementptr ptr, ptr %words, i64 2
  %word = load ptr, ptr %place
  call i32 @puts(ptr %word)
  ret i32 %count
}
"#;

#[test]
fn a_program_starts_and_ends_as_in_c() {
    let run = patsel(&["jit", "-", "--", "one", "-two"], ECHO);
    assert_eq!(
        (run.status, &*run.output),
        (Some(3), "first\nsecond\n-two\nhandler\nlast\n"),
        "{}",
        run.errors
    );
    let run = patsel(
        &["jit", "-", "--", "a", "b"],
        &ECHO.replace("ret i32 %count", "call void @exit(i32 9)\nunreachable"),
    );
    assert_eq!((run.status, &*run.output), (Some(9), "first\nsecond\nb\nhandler\nlast\n"), "{}", run.errors);
    assert_eq!(patsel(&["jit", "-"], "define void @main() { ret void }").status, Some(0));
}

#[test]
fn a_library_lends_its_symbols() {
    let text = "declare ptr @__cxa_get_globals()\ndefine void @main() {\n  call ptr @__cxa_get_globals()\n  ret void\n}";
    let run = patsel(&["jit", "-"], text);
    assert!(
        run.status == Some(1) && run.errors.contains("`__cxa_get_globals` is not defined"),
        "{}",
        run.errors
    );
    assert_eq!(patsel(&["jit", "-", "--dlopen", "libstdc++.so.6"], text).status, Some(0));
    let run = patsel(&["jit", "-", "--dlopen", "libnonesuch.so"], text);
    assert!(run.status == Some(1) && run.errors.contains("cannot open libnonesuch.so"), "{}", run.errors);
}

#[test]
fn main_must_be_as_in_c() {
    for (text, words) in
        [("declare i32 @main()", "no function `@main`"), ("define float @main() { ret float 0.0 }", "types")]
    {
        let run = patsel(&["jit", "-"], text);
        assert!(run.status == Some(1) && run.errors.contains(words), "{}", run.errors);
    }
}

#[test]
#[cfg(target_arch = "x86_64")]
fn assembly_is_assembled_in_memory() {
    let text = r#"
module asm "doubled: lea (%rdi,%rdi), %eax; ret"
declare i32 @doubled(i32)
define i32 @main() {
  %all = call {i64, i32, i32, i32} asm sideeffect inteldialect "mov ${0:q}, rbx\0Acpuid\0Axchg ${0:q}, rbx",
      "=&r,=&{ax},=&{cx},=&{dx},1,2,~{memory}"(i32 0, i32 0)
  %leaves = extractvalue {i64, i32, i32, i32} %all, 1
  %any = icmp ne i32 %leaves, 0
  %n = select i1 %any, i32 21, i32 0
  %twice = call i32 @doubled(i32 %n)
  ret i32 %twice
}
"#;
    assert_eq!(patsel(&["jit", "-"], text).status, Some(42));
}
