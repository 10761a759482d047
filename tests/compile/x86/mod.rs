//! What only x86-64 has.

mod calls;
mod operands;

use crate::flags::check;
use crate::machines::{Linker, llvm, run_on_host, x64, x64_v3_pic};
use crate::running::{compare, folder};
use crate::{here, output_of};
use std::fs;
use std::process::Command;

#[test]
#[ignore = "needs LLVM 22 and QEMU"]
fn long_double_is_clangs() {
    let (source, folder) = (here("x86/long_double.c"), folder(&x64::MACHINE, "long_double"));
    let (module, reference) = (folder.join("ours.ll"), run_on_host(std::slice::from_ref(&source), &folder));
    for (machine, flags) in [(x64::MACHINE, "-O0"), (x64_v3_pic::MACHINE, "-O2 -fno-math-errno")] {
        machine.c_to_ir(&source, flags, &module);
        compare(&machine.run(&[machine.with_patsel(&module, &folder)], &folder), &reference, &folder);
    }
}

#[test]
#[ignore = "needs LLVM 22, QEMU and GNU ld"]
fn thread_locals_work_in_a_library_and_in_the_program() {
    let machine = x64_v3_pic::MACHINE;
    let (source, folder) = (here("x86/threads.c"), folder(&machine, "threads"));
    let [main, module, library, program] =
        ["main.c", "ours.ll", "ours.so", "dynamic"].map(|name| folder.join(name));
    fs::write(&main, "void show(void);\nint main(void) { show(); }").unwrap();
    let reference = run_on_host(&[source.clone(), main.clone()], &folder);
    machine.c_to_ir(&source, "-O2 -fPIC", &module);
    let assembly = machine.with_patsel(&module, &folder);
    for linker in [Linker::Lld, Linker::Gnu] {
        compare(
            &machine.link_and_run(&[assembly.clone(), main.clone()], linker, &folder),
            &reference,
            &folder,
        );
    }
    output_of(llvm("clang").args(["-shared", "-o"]).args([&library, &assembly]));
    output_of(llvm("clang").arg("-o").args([&program, &main, &library]));
    compare(&output_of(Command::new("qemu-x86_64").arg(program)), &reference, &folder);
}

/// libgcc has no functions for what the processor does itself.
#[test]
fn no_compare_or_conversion_of_floats_is_a_call() {
    let mut text = String::new();
    for float in ["float", "double"] {
        for p in "oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno".split(' ') {
            text += &format!(
                "define i1 @{float}.{p}({float} %a, {float} %b) {{\n%r = fcmp {p} {float} %a, %b\nret i1 %r\n}}\n"
            );
        }
        for (int, sign) in ["i8", "i32", "i64"].into_iter().flat_map(|int| [(int, 's'), (int, 'u')]) {
            text += &format!(
                "define {int} @{float}.{sign}{int}({int} %a) {{\n%f = {sign}itofp {int} %a to {float}\n\
                 %r = fpto{sign}i {float} %f to {int}\nret {int} %r\n}}\n"
            );
        }
    }
    let folder = tempfile::tempdir().unwrap();
    let input = folder.path().join("in.ll");
    fs::write(&input, text).unwrap();
    for cpu in ["--mcpu=x86-64", "--mcpu=x86-64-v3"] {
        let assembly = output_of(&mut crate::patsel(&input, ["--mtriple=x86_64", cpu, "-o", "-"]));
        assert!(assembly.contains("ucomisd") && !assembly.contains("__"), "{assembly}");
    }
}

#[test]
fn what_it_lacks_is_refused_by_name() {
    let wide = "define void @f(<8 x float> %v) {\n  ret void\n}";
    check(wide, "--mtriple x86_64", 0, &[]);
    check(wide, "--mtriple x86_64 --mattr +avx", 1, &["<8 x float>", "in.ll:"]);
    let odd = "define <3 x double> @f() {\n  ret <3 x double> zeroinitializer\n}";
    check(odd, "--mtriple x86_64", 1, &["<3 x double>", "in.ll:"]);
    check("", "--mtriple x86_64 --mattr +retpoline", 2, &["retpoline"]);
    check("", "--mtriple x86_64 --mattr -sse2", 2, &["sse2"]);
    let extended = "define x86_fp80 @f(x86_fp80 %a) {\n  %r = fadd x86_fp80 %a, %a\n  ret x86_fp80 %r\n}";
    check(extended, "--mtriple x86_64", 0, &[]);
    let sine = extended.replace("fadd x86_fp80 %a, %a", "call x86_fp80 @llvm.sin.f80(x86_fp80 %a)");
    for flags in
        ["--mtriple riscv64", "--mtriple aarch64", "--mtriple armv7a-linux-gnueabihf", "--mtriple hexagon"]
    {
        check(extended, flags, 1, &["x86_fp80", "in.ll:"]);
        check(&sine, flags, 1, &["x86_fp80", "in.ll:"]);
    }
}
