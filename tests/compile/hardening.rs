//! Stack protectors, stack probes and branch protection.

use crate::flags::{check, compile};
use crate::here;
use crate::machines::{Machine, a64, arm_div_pic, rv64, thumb, x64};
use crate::running::folder;
use std::fs;

/// What a C file prints, which must be the same as assembly and as an object. All its functions have stack probes.
fn printed_by(machine: &Machine, name: &str, flags: &str) -> String {
    let folder = folder(machine, name);
    let module = folder.join("program.ll");
    machine.c_to_ir(&here(&format!("hardening/{name}.c")), &format!("-O2 -funwind-tables {flags}"), &module);
    // clang does not ask for them on ARM.
    let text = fs::read_to_string(&module)
        .unwrap()
        .replace("\"target-cpu\"", "\"probe-stack\"=\"inline-asm\" \"target-cpu\"");
    fs::write(&module, text).unwrap();
    let assembly = machine.with_patsel(&module, &folder);
    machine.assemble_with_gnu(&assembly);
    let printed = [assembly, machine.object(&module, &folder)].map(|file| machine.run(&[file], &folder));
    assert_eq!(printed[0], printed[1], "{}", folder.display());
    printed[0].clone()
}

#[test]
#[ignore = "needs LLVM 22, QEMU and the cross libraries"]
fn overflows_and_clashes_are_caught() {
    for machine in [x64::MACHINE, a64::MACHINE, rv64::MACHINE, arm_div_pic::MACHINE, thumb::MACHINE] {
        let printed = printed_by(&machine, "stack", "-fstack-protector-strong");
        assert_eq!(printed, "0/7 0/7 0/7 0/100 0/100 0/100 0/100 ", "{}", machine.name);
    }
}

#[test]
#[ignore = "needs LLVM 22, QEMU and the cross libraries"]
fn protected_code_branches_and_unwinds() {
    for (machine, flags) in [
        (x64::MACHINE, "-fcf-protection"),
        (a64::MACHINE, "-mbranch-protection=standard"),
        (rv64::MACHINE, "-fstack-protector-all"),
    ] {
        assert_eq!(printed_by(&machine, "branches", flags), "0 3 9 3 ", "{}", machine.name);
    }
}

#[test]
#[ignore = "needs LLVM 22, QEMU and the cross libraries"]
fn a_return_address_is_read_without_its_signature() {
    let flags = "-mbranch-protection=standard -fno-omit-frame-pointer -finstrument-functions-after-inlining";
    assert_eq!(printed_by(&a64::MACHINE, "returns", flags), "1 1 1");
}

fn function(attributes: &str, body: &str, flags: &[&str]) -> String {
    let flags: Vec<String> = flags.iter().map(|flag| format!("!{{i32 1, {flag}}}")).collect();
    let flags = format!("!llvm.module.flags = !{{{}}}", flags.join(", "));
    format!(
        "declare void @g(ptr)\ndefine void @f(i64 %n) {attributes} {{\n  {body}\n  ret void\n}}\n{flags}\n"
    )
}

#[test]
fn each_kind_of_protector_guards_what_it_should() {
    let (passed, stored) = ("call void @g(ptr %a)", "store volatile i8 1, ptr %a");
    // The last is how many of these kinds, from the strictest, ask for a guard.
    let kinds = ["sspreq", "sspstrong", "ssp \"stack-protector-buffer-size\"=\"4\"", "ssp"];
    for (object, user, count) in [
        ("i32", stored, 1),
        ("i32", passed, 2),
        ("[9 x i32]", stored, 2),
        ("[4 x i8]", stored, 3),
        ("{i32, [8 x i8]}", stored, 4),
        ("i8, i64 %n", stored, 4),
    ] {
        for (place, kind) in kinds.iter().enumerate() {
            let (status, text) = compile(
                &function(kind, &format!("%a = alloca {object}\n  {user}"), &[]),
                "--mtriple riscv64",
            );
            assert_eq!(
                (status, text.contains("__stack_chk_fail")),
                (0, place < count),
                "{kind}, {object}: {text}"
            );
        }
    }
}

#[test]
fn the_secret_is_where_the_abi_or_the_flags_put_it() {
    let guarded = |flags| function("sspreq", "", flags);
    check(&guarded(&[]), "--mtriple x86_64-linux-gnu", 0, &["%fs:0", "movq 40("]);
    check(&guarded(&[]), "--mtriple x86_64-unknown-freebsd", 0, &["__stack_chk_guard(%rip)"]);
    check(&guarded(&[]), "--mtriple aarch64-linux-android29", 0, &["tpidr_el0", "#40]"]);
    check(
        &guarded(&[]),
        "--mtriple aarch64-linux-gnu --relocation-model pic",
        0,
        &[":got:__stack_chk_guard"],
    );
    let global = ["!\"stack-protector-guard\", !\"global\""];
    check(&guarded(&global), "--mtriple x86_64-linux-gnu", 0, &["__stack_chk_guard"]);
    let moved = ["!\"stack-protector-guard\", !\"tls\"", "!\"stack-protector-guard-offset\", i32 -16"];
    check(&guarded(&moved), "--mtriple riscv64", 0, &["-16("]);
    let segment = ["!\"stack-protector-guard-reg\", !\"gs\""];
    check(&guarded(&segment), "--mtriple x86_64-linux-gnu", 1, &["stack-protector-guard-reg"]);
}

#[test]
fn probes_are_a_page_apart() {
    let body = "%a = alloca [20000 x i8]\n  call void @g(ptr %a)";
    for (size, probes) in [(4096, 5), (8192, 3)] {
        let attributes = format!("\"probe-stack\"=\"inline-asm\" \"stack-probe-size\"=\"{size}\"");
        let (_, text) = compile(&function(&attributes, body, &[]), "--mtriple x86_64");
        assert_eq!(text.matches("movq %r11, (%rsp)").count(), probes, "{text}");
    }
}

#[test]
fn branch_protection_marks_the_code_and_the_file() {
    let call = "call void @g(ptr null)";
    let marked = function("", call, &["!\"cf-protection-branch\", i32 1"]);
    check(
        &marked,
        "--mtriple x86_64",
        0,
        &["endbr64", ".note.gnu.property", "\\300\\004\\000\\000\\000\\001"],
    );
    let signed = function("\"branch-target-enforcement\" \"sign-return-address\"=\"non-leaf\"", call, &[]);
    check(&signed, "--mtriple aarch64", 0, &["hint #34\n\thint #25\n\t.cfi_negate_ra_state", "hint #29\n"]);
    check(&function("\"sign-return-address\"=\"all\"", "", &[]), "--mtriple aarch64", 0, &["hint #25"]);
    check(
        &function("\"sign-return-address-key\"=\"b_key\"", "", &[]),
        "--mtriple aarch64",
        1,
        &["address-key"],
    );
}
