//! Exceptions must reach their handlers, and unwind tables must be right at every instruction.

use crate::flags::{check, compile};
use crate::machines::{Linker, Machine, llvm};
use crate::running::{compare, folder};
use crate::{here, output_of};
use std::fs;
use std::path::{Path, PathBuf};

macro_rules! with_unwinding {
    ($($name:ident $level:literal $frames:ident;)*) => {$(
        #[test]
        #[ignore = "needs LLVM 22, QEMU, GNU ld and the cross libraries"]
        fn $name() {
            let machine = &crate::machines::$name::MACHINE;
            let folder = folder(machine, "unwinding");
            exceptions(machine, $level, &folder);
            $frames(machine, $level, &folder);
            fs::remove_dir_all(folder).unwrap();
        }
    )*};
}

with_unwinding! {
    x64 "-O0" each_instruction;
    x64_v3_pic "-O2" each_instruction;
    a64 "-O0" each_instruction;
    a64_lse_pic "-O2" each_instruction;
    rv64 "-O0" each_instruction;
    rv64_zb_pic "-O2" each_instruction;
    arm "-O0" for_debuggers;
    arm_div_pic "-O2" for_debuggers;
    thumb_div_pic "-O2" for_debuggers;
}

fn to_ir(machine: &Machine, source: &str, flags: &str, folder: &Path) -> PathBuf {
    let module = folder.join(source).with_extension("ll");
    machine.c_to_ir(&here("unwinding").join(source), &format!("{flags} -fexceptions -fwrapv"), &module);
    module
}

fn exceptions(machine: &Machine, level: &str, folder: &Path) {
    let modules = [
        to_ir(machine, "exceptions.cpp", &format!("{level} -std=c++14"), folder),
        to_ir(machine, "cleanups.c", level, folder),
    ];
    let assemblies = modules.each_ref().map(|module| machine.with_patsel(module, folder));
    let objects = modules.each_ref().map(|module| machine.object(module, folder));
    machine.assemble_with_gnu(&assemblies[0]);
    for (files, linker) in [(&assemblies, Linker::Lld), (&objects, Linker::Lld), (&objects, Linker::Gnu)] {
        let printed = machine.run_with(files, &["-lstdc++"], linker, folder);
        compare(&printed, include_str!("unwinding/exceptions.out"), folder);
    }
}

fn each_instruction(machine: &Machine, level: &str, folder: &Path) {
    let (shapes, stepper) = (to_ir(machine, "shapes.c", level, folder), here("unwinding/stepper.c"));
    for code in [machine.with_patsel(&shapes, folder), machine.object(&shapes, folder)] {
        compare(&machine.run(&[code, stepper.clone()], folder), "0 faults in many stops\n", folder);
    }
}

/// ARM's own tables hold only at calls, so `-g` adds `.debug_frame`.
fn for_debuggers(machine: &Machine, level: &str, folder: &Path) {
    let shapes = to_ir(machine, "shapes.c", &format!("{level} -g"), folder);
    let rows = |object: PathBuf| -> Vec<String> {
        let listing = output_of(llvm("llvm-dwarfdump").arg("--debug-frame").arg(object));
        listing.lines().filter(|line| line.contains(": CFA=")).map(String::from).collect()
    };
    let ours = rows(machine.object(&shapes, folder));
    assert!(ours.iter().any(|row| row.contains("CFA=R11+8") && row.contains("LR=[CFA-4]")), "{ours:#?}");
    assert_eq!(ours, rows(machine.assemble(&machine.with_patsel(&shapes, folder))));
}

const X64: &str = "--mtriple x86_64-linux-gnu";

fn function(body: &str) -> String {
    format!(
        "declare i32 @g()\ndeclare i32 @p(...)\n@t = external constant ptr\ndefine i32 @f() personality ptr @p {{\n{body}\n}}\n"
    )
}

const INVOKE: &str = "%r = invoke i32 @g() to label %a unwind label %b\na:\nret i32 %r\nb:\n";

#[test]
fn only_functions_that_ask_get_tables() {
    for (attributes, is_wanted) in [("", true), ("nounwind", false), ("nounwind uwtable(sync)", true)] {
        let text = format!("define void @f() {attributes} {{\nret void\n}}\n");
        assert_eq!(compile(&text, X64).1.contains(".cfi_startproc"), is_wanted, "{attributes}");
        assert_eq!(compile(&text, "--mtriple armv7a-linux-gnueabihf").1.contains(".cantunwind"), !is_wanted);
        assert!(!compile(&text, "--mtriple hexagon").1.contains(".cfi"));
    }
    check(&function("%r = call i32 @g()\nret i32 0"), X64, 0, &[".cfi_personality\t155, DW.ref.p"]);
}

#[test]
fn netbsd_on_arm_has_dwarfs_tables() {
    let text = function(&format!("{INVOKE}%e = landingpad {{ptr, i32}} cleanup\nresume {{ptr, i32}} %e"));
    let (text, flags) =
        (text.replace("@p", "@__gxx_personality_v0"), "--mtriple armv7a-unknown-netbsd-eabihf");
    check(&text, flags, 0, &[".cfi_lsda", "_Unwind_Resume"]);
    check(&text, &format!("{flags} --filetype obj"), 0, &[".eh_frame", ".gcc_except_table"]);
}

#[test]
fn a_frame_of_gigabytes_is_described() {
    let text = "declare void @g(ptr)\ndefine void @f() {\n%a = alloca [5000000000 x i8]\ncall void @g(ptr %a)\nret void\n}";
    check(text, X64, 0, &[".cfi_def_cfa_offset\t5000000016"]);
    check(text, &format!("{X64} --filetype obj"), 0, &[".eh_frame"]);
}

#[test]
fn malformed_landing_pads_are_refused() {
    let pad = "%e = landingpad {ptr, i32}";
    for (rest, words) in [
        (format!("{pad} cleanup\nret i32 %r"), "`%r` is used where its definition may not have run"),
        ("ret i32 0".into(), "does not start with a landing pad"),
        (format!("{pad} cleanup\nbr label %b"), "only a call that unwinds may lead to a landing pad"),
        (
            format!("{pad} cleanup\n%s = landingpad {{ptr, i32}} cleanup\nret i32 0"),
            "only phis may come before",
        ),
        (format!("{pad}\nret i32 0"), "expected `cleanup`, `catch` or `filter`"),
        (format!("{pad} filter ptr @t\nret i32 0"), "`filter` an array"),
        (
            format!("{pad} catch ptr getelementptr (i8, ptr @t, i64 8)\nret i32 0"),
            "neither a global nor null",
        ),
        ("%e = landingpad double cleanup\nret i32 0".into(), "`landingpad` cannot take () and give double"),
    ] {
        check(&function(&format!("{INVOKE}{rest}")), X64, 1, &[words]);
    }
    let whole = function(&format!("{INVOKE}{pad} cleanup\nresume {{ptr, i32}} %e"));
    check(&whole, X64, 0, &["_Unwind_Resume"]);
    check(&whole.replace("personality ptr @p", ""), X64, 1, &["needs a `personality`"]);
    check(&whole.replace("@p", "@__gxx_personality_sj0"), X64, 1, &["`__gxx_personality_sj0`"]);
    check(&whole, "--mtriple hexagon", 1, &["is not supported on hexagon"]);
}
