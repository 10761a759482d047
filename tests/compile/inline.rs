//! Inline and module assembly.

use crate::flags::{check, compile};
use crate::machines::{Machine, a64, arm, llvm, rv64, thumb, x64};
use crate::running::folder;
use crate::{here, output_of};
use std::fs;

const MACHINES: [(Machine, &str); 5] = [
    (x64::MACHINE, "x86_64"),
    (a64::MACHINE, "aarch64"),
    (rv64::MACHINE, "riscv64"),
    (arm::MACHINE, "arm"),
    (thumb::MACHINE, "thumb"),
];

#[test]
#[ignore = "needs LLVM 22, QEMU and the cross libraries"]
fn operands_of_each_kind_have_their_values() {
    for (machine, name) in MACHINES {
        let folder = folder(&machine, "operands");
        let module = folder.join("operands.ll");
        machine.c_to_ir(&here("inline/operands.c"), "-O2", &module);
        let wanted = "38 7028 55\n42 2 3 2\n7.5 3f800000 -1 42\n1 0 1 9004\n7 5 7 5 a;bA 1\n";
        for file in [machine.with_patsel(&module, &folder), machine.object(&module, &folder)] {
            assert_eq!(machine.run(&[file], &folder), wanted, "{name}");
        }
    }
}

#[test]
#[ignore = "needs LLVM 22, QEMU and the cross libraries"]
fn a_double_word_takes_a_pair_on_arm() {
    for machine in [arm::MACHINE, thumb::MACHINE] {
        let folder = folder(&machine, "pairs");
        let module = folder.join("pairs.ll");
        machine.c_to_ir(&here("inline/pairs.c"), "-O2", &module);
        let wanted =
            "300000001 1 500000007\n500000007 900000002 fffffffe00000006\n200000001 -1.5 800000004\n";
        for file in [machine.with_patsel(&module, &folder), machine.object(&module, &folder)] {
            assert_eq!(machine.run(&[file], &folder), wanted, "{}", machine.name);
        }
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn other_spellings_give_the_assemblers_bytes() {
    for (machine, name) in MACHINES {
        let folder = folder(&machine, "spellings");
        let (text, module) = (folder.join("theirs.s"), folder.join("ours.ll"));
        fs::copy(here(&format!("inline/{name}.s")), &text).unwrap();
        let quoted =
            |line: &str| format!("module asm \"{}\"\n", line.replace('\\', "\\5C").replace('"', "\\22"));
        fs::write(&module, fs::read_to_string(&text).unwrap().lines().map(quoted).collect::<String>())
            .unwrap();
        let [ours, theirs] = [machine.object(&module, &folder), machine.assemble(&text)].map(|object| {
            let sections = ["--section=.text", "--section=.rel.text", "--section=.rela.text"];
            let dump = output_of(llvm("llvm-objdump").arg("--reloc").args(sections).arg(&object))
                + &output_of(llvm("llvm-objdump").args(["--full-contents", "--section=.text"]).arg(&object));
            dump.lines().filter(|line| !line.contains("file format")).collect::<Vec<_>>().join("\n")
        });
        assert!(ours == theirs && ours.contains("outside"), "{name}:\n{ours}\n{theirs}");
    }
}

fn calling(assembly: &str) -> String {
    format!("define void @f(i64 %a, i128 %b) {{\n  call {assembly}\n  ret void\n}}\n")
}

#[test]
fn templates_are_filled_in() {
    let text =
        r#"void asm "$$ $(att$|intel$) ${0:k} ${0:b} $1 ${1:n} ${2:c}", "{si},i,s"(i64 %a, i32 7, ptr @f)"#;
    check(&calling(text), "--mtriple x86_64", 0, &["$ att %esi %sil $7 -7 f\n"]);
    // The first alternative wants a constant.
    check(&calling(r#"void asm "$0 $1", "n|c,a|d"(i64 %a, i64 %a)"#), "--mtriple x86_64", 0, &["%rcx %rdx"]);
    let twice = calling("void asm \"a${:uid}:\", \"\"()\n  call void asm \"a${:uid}:\", \"\"()");
    let (_, text) = compile(&(twice.replace("@f", "@g") + &twice), "--mtriple riscv64");
    let labels: std::collections::BTreeSet<_> = text.lines().filter(|line| line.starts_with("\ta")).collect();
    assert_eq!(labels.len(), 4, "{text}");
}

#[test]
fn modifiers_on_x86_give_what_llc_gives_or_are_refused() {
    let text = r#"void asm "${0:a} ${0:V} ${1:A} ${2:P} ${3:P}", "{cx},{si},i,*m"(i32 1, i64 %a, ptr @f, ptr elementtype(i8) %p)"#;
    let text = calling(text).replace("i128 %b", "ptr %p");
    check(&text, "--mtriple x86_64", 0, &["(%ecx) rcx *%rsi f (%r"]);
    for (modifier, address) in [("P", "@f"), ("P", "inttoptr (i64 40 to ptr)"), ("p", "@f"), ("a", "@f")] {
        let text = format!(r#"void asm "call ${{0:{modifier}}}", "*m"(ptr elementtype(i8) {address})"#);
        check(&calling(&text), "--mtriple x86_64", 1, &[&format!("`${{0:{modifier}}}`"), "in.ll:2:"]);
    }
}

#[test]
fn assembly_without_text_hides_a_value_where_it_is() {
    let text = "define i32 @f(i32 %a, i32 %b) {\n%c = call i32 asm \"\", \"=r,0\"(i32 %b)\n\
        %d = xor i32 %c, %b\n%e = call i32 asm \"\", \"=r,0\"(i32 %d)\n%r = add i32 %e, %a\nret i32 %r\n}\n";
    let (_, text) = compile(text, "--mtriple aarch64");
    assert!(text.contains("\teor ") && text.matches("\tmov ").count() <= 1, "{text}");
    let text = "define i64 @f(ptr %p) {\n%a = load i64, ptr %p\n%b = call i64 asm \"\", \"=r,0\"(i64 %a)\n\
        %q = getelementptr i64, ptr %p, i32 1\n%c = load i64, ptr %q\n%r = sub i64 %b, %c\nret i64 %r\n}\n";
    let (status, text) = compile(text, "--mtriple aarch64");
    assert!(status == 0 && !text.contains("ldp") && !text.contains("mov"), "{text}");
}

#[test]
fn an_output_that_nothing_reads_is_a_clobber() {
    for (triple, ty, name, wanted) in [
        ("aarch64", "<2 x i64>", "q9", "stp d9"),
        ("armv7a-linux-gnueabihf", "<2 x i64>", "q4", "vpush {d8, d9}"),
        ("armv7a-linux-gnueabihf", "double", "d16", "\tnop\n"),
        ("armv7a-linux-gnueabihf", "i64", "r4", "r4, r5"),
        ("x86_64", "float", "xmm16", "\tnop\n"),
        ("x86_64", "i8", "bh", "pushq %rbx"),
    ] {
        let text = calling(&format!(r#"{ty} asm sideeffect "nop", "={{{name}}}"()"#));
        check(&text, &format!("--mtriple {triple}"), 0, &[wanted]);
    }
}

#[test]
fn a_half_in_a_float_register_is_nan_boxed() {
    let text = calling(r#"void asm sideeffect "fsqrt.h $0, $0", "f"(half 1.0)"#);
    let (_, text) = compile(&text, "--mtriple riscv64 --mattr +f --print-after combine");
    assert!(text.to_ascii_lowercase().contains("ffff3c00"), "{text}");
}

#[test]
fn no_access_joins_one_beyond_a_barrier() {
    let text = "define i32 @f(ptr %p) {\n%a = load i32, ptr %p\nBETWEEN\n%q = getelementptr i32, ptr %p, i32 1\n\
        %b = load i32, ptr %q\n%c = sub i32 %a, %b\nret i32 %c\n}\n";
    for (between, is_paired) in [("", true), (r#"call void asm sideeffect "", "~{memory}"()"#, false)] {
        let (status, text) = compile(&text.replace("BETWEEN", between), "--mtriple aarch64");
        assert_eq!((status, text.contains("ldp")), (0, is_paired), "{text}");
    }
}

#[test]
fn no_load_is_scheduled_across_a_barrier() {
    let text = "define i32 @f(ptr %p, ptr %q) {\n%r = load ptr, ptr %q\n%a = load i8, ptr %r\n\
        call void asm sideeffect \"\", \"~{memory}\"()\n%b = load i16, ptr %p\n\
        %c = zext i8 %a to i32\n%d = zext i16 %b to i32\n%e = sub i32 %c, %d\nret i32 %e\n}\n";
    let (_, text) = compile(text, "--mtriple hexagon");
    assert!(text.find("memub").unwrap() < text.find("memuh").unwrap(), "{text}");
}

#[test]
fn what_cannot_be_honoured_is_named_at_its_place() {
    let object = "--mtriple x86_64 --filetype obj";
    for (assembly, flags, name) in [
        (r#"void asm "$0", "r"(i128 %b)"#, object, "constraint `r`"),
        (r#"i128 asm "nop", "={ax}"()"#, object, "`{ax}`"),
        (r#"void asm "nop", "{r1}"(i64 %a)"#, "--mtriple armv7a", "`{r1}`"),
        (r#"void asm "$0", "I"(i32 99)"#, object, "constraint `I`"),
        (r#"void asm "$1", "r"(i64 %a)"#, object, "`$1`"),
        (r#"void asm "nop", "{rsp}"(i64 %a)"#, object, "%rsp"),
        (r#"void asm "nop", "{ah}"(i8 1)"#, object, "`{ah}`"),
        (r#"void asm inteldialect "mov eax, 1 + 2 << 3", ""()"#, object, "1 + 2 << 3"),
        (r#"void asm "nop", "~{r99}"()"#, object, "`r99`"),
        (r#"void asm "nop", "r,r"(i64 %a)"#, object, "these constraints"),
        (r#"void asm "nop; wrmsr", ""()"#, object, "`wrmsr`"),
        (r#"void asm ".macro m", ""()"#, object, "`.macro m`"),
        (r#"void asm "jmp 1f", ""()"#, object, "numbered label"),
        (r#"void asm "f:", ""()"#, object, "`f` is defined twice"),
        (r#"void asm ".rept 9999; .rept 9999; nop; .endr; .endr", ""()"#, object, "`.rept`"),
        (r#"void asm "moveq r0, r1", ""()"#, "--mtriple thumbv7a --filetype obj", "`moveq r0, r1`"),
        (r#"void asm "nop", ""()"#, "--mtriple hexagon", "inline assembly"),
    ] {
        check(&calling(assembly), flags, 1, &[name, "in.ll:2:"]);
    }
    check(&calling(r#"void asm "wrmsr", ""()"#), "--mtriple x86_64", 0, &["\twrmsr\n"]);
    let framed = calling(r#"void asm "nop", "~{rbp}"()"#);
    check(&framed, "--mtriple x86_64 -frame-pointer=all", 1, &["%rbp", "in.ll:1:"]);
}

#[test]
fn a_name_that_gnu_as_misreads_is_refused_unless_it_can_change() {
    let text = "@\"%rax\" = global i32 0\ndefine ptr @f() {\n  ret ptr @\"%rax\"\n}\n";
    check(text, "--mtriple x86_64", 1, &["\"%rax\"", "in.ll:1:"]);
    check(text, "--mtriple x86_64 --filetype obj", 0, &["%rax"]);
    check(&text.replace("global", "internal global"), "--mtriple x86_64", 0, &[".LP0(%rip)"]);
    check(&text.replace("%rax", "a;b"), "--mtriple x86_64 --relocation-model pic", 1, &["\"a;b\""]);
}
