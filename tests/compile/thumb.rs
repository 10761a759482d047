//! What is Thumb's own: its short forms, its table branches, its microcontrollers, and files that mix it with A32.

use crate::flags::compile;
use crate::machines::{Linker, Machine, arm, arm_div_pic, cortex_m55, llvm, microcontroller, thumb};
use crate::running::{compare, folder, random_programs, reference_of};
use crate::{here, output_of};
use std::fmt::Write;
use std::fs;

const THUMB: &str = "--mtriple thumbv7a-linux-gnueabihf";

/// The mnemonics of a module, with a space around each.
#[track_caller]
fn mnemonics(text: &str, flags: &str) -> String {
    let (status, printed) = compile(text, flags);
    assert_eq!(status, 0, "{printed}");
    let lines =
        printed.lines().filter_map(|line| line.strip_prefix('\t')).filter(|line| !line.starts_with('.'));
    let callee = |line: &str| line.strip_prefix("bl ").map(String::from);
    let words = lines.map(|line| callee(line).unwrap_or_else(|| line.split(' ').next().unwrap().into()));
    words.fold(" ".into(), |all, word| all + &word + " ")
}

#[test]
fn one_it_serves_neighbours_and_no_short_form_spoils_their_flags() {
    let text = "define i64 @f(i32 %a, i32 %b, i32 %c, i32 %d) nounwind {\n  %less = icmp slt i32 %a, %b\n\
                %x = zext i32 %c to i64\n  %y = zext i32 %d to i64\n  %high = shl i64 %y, 32\n  %both = or i64 %x, %high\n\
                %r = select i1 %less, i64 %both, i64 21474836487\n  ret i64 %r\n}\n";
    let found = mnemonics(text, THUMB);
    assert!(found.contains(" itt ") && !found.contains(" it "), "{found}");
    let under_the_flags = &found[found.find(" cmp ").unwrap()..found.find(" itt ").unwrap()];
    assert!(!under_the_flags.contains("movs"), "{found}");
}

#[test]
fn tests_of_zero_join_their_neighbours() {
    let text = |stores: usize| {
        let stores = "  store volatile i32 %left, ptr %p\n".repeat(stores);
        format!(
            "define void @f(ptr %p, i32 %n) nounwind {{\nstart:\n  %none = icmp eq i32 %n, 0\n  br i1 %none, label %end, label %again\n\
             again:\n  %left = phi i32 [%n, %start], [%less, %again]\n{stores}  %less = add i32 %left, -1\n\
             %more = icmp ne i32 %less, 0\n  br i1 %more, label %again, label %end\nend:\n  ret void\n}}\n"
        )
    };
    let (near, far) = (mnemonics(&text(1), THUMB), mnemonics(&text(80), THUMB));
    assert!(near.starts_with(" cbz ") && near.contains(" subs ") && !near.contains(" cmp "), "{near}");
    assert!(far.starts_with(" cmp beq "), "{far}");
    assert!(mnemonics(&text(1), "--mtriple armv7a-linux-gnueabihf").contains(" subs "));
}

#[test]
fn a_processor_gets_only_what_it_has() {
    let text = "define double @f(float %a, double %b, i32 %c, i32 %d, ptr %p) nounwind {\n  %x = fadd float %a, %a\n\
                store float %x, ptr %p\n  %y = fmul double %b, %b\n  %q = sdiv i32 %c, %d\n\
                %s = call i32 @llvm.sadd.sat.i32(i32 %q, i32 %d)\n  store volatile i32 %s, ptr %p\n  ret double %y\n}\n";
    for (flags, present, absent) in [
        ("armv7-none-linux-android --mattr +thumb-mode", "vadd.f32 vmul.f64 qadd __divsi3", "sdiv"),
        ("thumbv7m-none-eabi", "sdiv __addsf3 __muldf3", "qadd vmov"),
        ("thumbv7em-none-eabi", "sdiv qadd __addsf3", "vmov"),
        ("thumbv7em-none-eabihf", "vadd.f32 __aeabi_dmul", "vmul.f64 vmov.f64"),
        ("thumbv7em-none-eabi --mattr +vfp4d16sp", "vadd.f32 __aeabi_dmul", "vmul.f64"),
        ("thumbv7em-none-eabihf --mcpu cortex-m7", "vadd.f32 vmul.f64", "__aeabi_dmul"),
        ("thumbv8m.main-none-eabihf", "vadd.f32 __aeabi_dmul", "qadd"),
        ("thumbv8m.main-none-eabihf --mcpu cortex-m33", "vadd.f32 qadd", "vmul.f64"),
    ] {
        let found = mnemonics(text, &format!("--mtriple {flags}"));
        let has = |word: &str| found.contains(&format!(" {word} "));
        assert!(present.split(' ').all(has) && !absent.split(' ').any(has), "{flags}: {found}");
    }
    let wide = "define i64 @f(ptr %p) {\n  %x = load atomic i64, ptr %p acquire, align 8\n  fence seq_cst\n  ret i64 %x\n}\n";
    let (_, printed) = compile(wide, "--mtriple thumbv7m-none-eabi");
    assert!(printed.contains("__atomic_load_8") && printed.contains("dmb sy"), "{printed}");
}

#[test]
#[ignore = "needs LLVM 22, QEMU and the cross libraries"]
fn a_unit_for_single_precision_leaves_doubles_to_the_library() {
    random_programs(&microcontroller("cortex_m4", "--mcpu=cortex-m4"));
}

/// Runs a module as assembly and as an object, and gives the object's listing.
fn runs_in_both_forms(machine: &Machine, name: &str, text: &str) -> String {
    let folder = folder(machine, name);
    let modules = [folder.join("own.ll"), here("show.ll")];
    fs::write(folder.join("own.ll"), text).unwrap();
    let assemblies = modules.each_ref().map(|module| machine.with_patsel(module, &folder));
    let objects = modules.each_ref().map(|module| machine.object(module, &folder));
    machine.assemble_with_gnu(&assemblies[0]);
    let for_the_host = [folder.join("host.ll"), here("show.ll")];
    fs::write(&for_the_host[0], text.replace("thumb-mode", "sse2")).unwrap();
    let expected = reference_of(&for_the_host, &folder);
    let from_gnu = [assemblies[0].with_extension("o"), objects[1].clone()];
    for (files, linker) in [
        (&assemblies, Linker::Lld),
        (&objects, Linker::Lld),
        (&objects, Linker::Gnu),
        (&from_gnu, Linker::Gnu),
    ] {
        compare(&machine.link_and_run(files, linker, &folder), &expected, &folder);
    }
    let listing = output_of(llvm("llvm-objdump").arg("-d").arg(&objects[0]));
    fs::remove_dir_all(folder).unwrap();
    listing
}

/// Each case shows its number after some stores, and then goes round again. One goes straight back.
fn switches(lengths: &[usize]) -> String {
    let (mut text, mut calls) = (String::from("declare void @show(i64)\n@v = global i32 0\n"), String::new());
    for length in lengths {
        write!(
            text,
            "define void @f{length}() {{\nstart:\n  store i32 -1, ptr @v\n  br label %top\ntop:\n  %old = load volatile i32, ptr @v\n\
             %n = add i32 %old, 1\n  store volatile i32 %n, ptr @v\n  switch i32 %n, label %end [i32 2, label %top"
        )
        .unwrap();
        let cases = [0, 1, 3, 4, 5, 6];
        cases.iter().for_each(|case| write!(text, " i32 {case}, label %case{case}").unwrap());
        text += "]\n";
        for case in cases {
            let stores =
                format!("  store volatile i32 {case}, ptr @v\n").repeat(if case == 1 { *length } else { 1 });
            write!(text, "case{case}:\n{stores}  call void @show(i64 {case})\n  br label %top\n").unwrap();
        }
        text += "end:\n  ret void\n}\n";
        writeln!(calls, "  call void @f{length}()").unwrap();
    }
    format!("{text}define i32 @main() {{\n{calls}  ret i32 0\n}}\n")
}

#[test]
#[ignore = "needs LLVM 22, QEMU, GNU's tools and the cross libraries"]
fn tables_reach_blocks_that_are_near_far_and_behind() {
    let listing = runs_in_both_forms(&thumb::MACHINE, "tables", &switches(&[1, 300, 12_000]));
    assert_eq!([" \ttbb\t", " \ttbh\t"].map(|name| listing.contains(name)), [true; 2]);
}

#[test]
#[ignore = "needs LLVM 22, QEMU, GNU's tools and the cross libraries"]
fn functions_of_either_set_call_and_name_each_other() {
    let mut text = String::from("declare void @show(i64)\n");
    let (mut calls, mut number) = (String::new(), 0);
    for (callee, linkage) in
        ["0", "1"].into_iter().flat_map(|set| ["private", "internal", "weak"].map(|it| (set, it)))
    {
        for caller in ["0", "1"] {
            number += 1;
            write!(
                text,
                "@p{number} = global ptr @f{number}\n@a{number} = alias i64 (i64), ptr @g{number}\n\
                 define {linkage} i64 @f{number}(i64 %x) #{callee} {{\n  %y = add i64 %x, {number}\n  ret i64 %y\n}}\n\
                 define i64 @g{number}(i64 %x) #{caller} {{\n  %a = call i64 @f{number}(i64 %x)\n\
                 %p = load volatile ptr, ptr @p{number}\n  %b = call i64 %p(i64 %a)\n  store volatile ptr @f{number}, ptr @p{number}\n\
                 %q = load volatile ptr, ptr @p{number}\n  %c = call i64 %q(i64 %b)\n\
                 %d = tail call i64 @f{number}(i64 %c)\n  ret i64 %d\n}}\n"
            )
            .unwrap();
            writeln!(calls, "  %r{number} = call i64 @a{number}(i64 1)\n  call void @show(i64 %r{number})")
                .unwrap();
        }
    }
    write!(
        text,
        "define i32 @main() {{\n{calls}  ret i32 0\n}}\nattributes #0 = {{ \"target-features\"=\"-thumb-mode\" }}\n\
         attributes #1 = {{ \"target-features\"=\"+thumb-mode\" }}\n"
    )
    .unwrap();
    for machine in [&arm::MACHINE, &arm_div_pic::MACHINE, &thumb::MACHINE] {
        let listing = runs_in_both_forms(machine, "mixed", &text);
        assert!(listing.contains("e12fff1e") && listing.contains(" 4770 "), "{listing}");
    }
}

/// Runs C on a Cortex-M55, once with each of `sides` defined. What patsel builds has `OURS` too, and clang does the rest.
fn runs_beside_clang(name: &str, sides: &[&str], expected: &str) {
    let (machine, source) = (&cortex_m55::MACHINE, here(&format!("mve/{name}.c")));
    let folder = folder(machine, name);
    for side in sides {
        let (module, other) = (folder.join("own.ll"), folder.join("other.c"));
        machine.c_to_ir(&source, &format!("-O2 -DOURS -D{side}"), &module);
        fs::write(&other, format!("#define {side}\n{}", fs::read_to_string(&source).unwrap())).unwrap();
        assert_eq!(machine.run(&[machine.with_patsel(&module, &folder), other], &folder), expected, "{side}");
    }
    fs::remove_dir_all(folder).unwrap();
}

#[test]
#[ignore = "needs LLVM 22 and QEMU"]
fn structs_of_unlike_vectors_are_passed_as_clang_does() {
    runs_beside_clang("aggregates", &["CALLER", "CALLEE"], "yyyyy\n");
}

#[test]
#[ignore = "needs LLVM 22 and QEMU"]
fn loops_that_clang_vectorises_stop_at_their_ends() {
    runs_beside_clang("tails", &["ALL"], "yyyy\n");
}
