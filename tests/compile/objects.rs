//! `--filetype obj` must give what an assembler makes of the assembly, and both linkers must take it.

use crate::flags::check;
use crate::machines::{Library, Linker, Machine, llvm};
use crate::running::{compare, folder, reference_of};
use crate::{here, inputs, output_of};
use std::fmt::Write;
use std::fs;
use std::path::Path;

const RV64: &str = "--mtriple riscv64-linux-gnu --filetype obj";

macro_rules! with_objects {
    ($($name:ident)*) => {$(
        mod $name {
            use crate::machines::$name::MACHINE;

            #[test]
            #[ignore = "needs LLVM 22, QEMU, GNU ld and the cross libraries"]
            fn objects_link_and_run() {
                super::programs(&MACHINE);
                super::linking(&MACHINE);
                super::relaxation(&MACHINE);
            }
        }
    )*};
}

with_objects!(a64 a64_lse_pic arm arm_div_pic hexagon hexagon_pic rv64 rv64_zb_pic rv32 thumb thumb_div_pic x64 x64_v3_pic);

/// The name, kind and size of each symbol that is not the tools' own.
fn symbols(machine: &Machine, object: &Path) -> Vec<String> {
    let listing = output_of(llvm("llvm-nm").args(["--portability", "--defined-only"]).arg(object));
    let describe = |line: &str| {
        let [size, _, kind, name] = Vec::from_iter(line.rsplitn(4, ' '))[..] else { panic!("{line}") };
        // Hexagon's assembler pairs other instructions in a word.
        let is_own_size = machine.name.starts_with("hexagon") && "tTW".contains(kind);
        format!("{name} {kind} {}", if is_own_size { "" } else { size })
    };
    // An assembler gives an alias of a variable's middle the size of the whole.
    let is_compared = |line: &&str| !line.starts_with(['.', '$']) && !line.starts_with("second_of_pair");
    listing.lines().filter(is_compared).map(describe).collect()
}

#[track_caller]
fn agrees_with_the_assembler(machine: &Machine, module: &Path, folder: &Path) {
    let (ours, theirs) =
        (machine.object(module, folder), machine.assemble(&machine.with_patsel(module, folder)));
    assert_eq!(symbols(machine, &ours), symbols(machine, &theirs), "{}", folder.display());
}

fn programs(machine: &Machine) {
    for input in inputs("programs") {
        let name = input.file_stem().unwrap().to_str().unwrap();
        if machine.library >= Library::Hosted32 || !name.starts_with("hosted") {
            let (folder, modules) = (folder(machine, &format!("{name}.o")), [input.clone(), here("show.ll")]);
            let objects = modules.each_ref().map(|module| machine.object(module, &folder));
            compare(&machine.run(&objects, &folder), &reference_of(&modules, &folder), &folder);
            fs::remove_dir_all(folder).unwrap();
        }
    }
}

/// Groups, weak and common symbols, aliases, threads' variables, constructors and distances, between two files.
fn linking(machine: &Machine) {
    let (folder, modules) =
        (folder(machine, "linked"), ["linked/first.ll", "linked/second.ll", "show.ll"].map(here));
    let expected: String = (1..=16).map(|number| format!("{number:016x}\n")).collect();
    let objects = modules.each_ref().map(|module| machine.object(module, &folder));
    agrees_with_the_assembler(machine, &modules[0], &folder);
    if machine.library >= Library::Hosted32 {
        let assemblies = modules.each_ref().map(|module| machine.with_patsel(module, &folder));
        machine.assemble_with_gnu(&assemblies[0]);
        for (files, linker) in [(&objects, Linker::Lld), (&objects, Linker::Gnu), (&assemblies, Linker::Lld)]
        {
            compare(&machine.link_and_run(files, linker, &folder), &expected, &folder);
        }
    }
    fs::remove_dir_all(folder).unwrap();
}

/// Branches forwards and backwards over ever more code, across the limits of their short forms.
fn relaxation(machine: &Machine) {
    let (mut text, mut calls) = (String::from("declare void @show(i64)\n"), String::new());
    let lengths = || (8..140).step_by(3).chain([500, 1020, 1030, 2100]);
    for length in lengths() {
        let stores = "  store volatile i32 %left, ptr %p\n".repeat(length);
        write!(
            text,
            "define i64 @f{length}(ptr %p, i32 %n) {{\nstart:\n  %none = icmp eq i32 %n, 0\n\
             br i1 %none, label %end, label %again\nagain:\n  %left = phi i32 [%n, %start], [%less, %again]\n{stores}\
             %less = add i32 %left, -1\n  %more = icmp ne i32 %less, 0\n  br i1 %more, label %again, label %end\n\
             end:\n  %last = load volatile i32, ptr %p\n  %wide = zext i32 %last to i64\n  ret i64 %wide\n}}\n"
        )
        .unwrap();
        for n in [0, 3] {
            let call = format!("%r{length}.{n} = call i64 @f{length}(ptr %p, i32 {n})");
            writeln!(calls, "  store i32 9, ptr %p\n  {call}\n  call void @show(i64 %r{length}.{n})")
                .unwrap();
        }
    }
    let folder = folder(machine, "relaxed");
    let modules = [folder.join("branches.ll"), here("show.ll")];
    fs::write(
        &modules[0],
        format!("{text}define i32 @main() {{\n  %p = alloca i32\n{calls}  ret i32 0\n}}\n"),
    )
    .unwrap();
    agrees_with_the_assembler(machine, &modules[0], &folder);
    let objects = modules.each_ref().map(|module| machine.object(module, &folder));
    let expected = format!("{:016x}\n{:016x}\n", 9, 1).repeat(lengths().count());
    compare(&machine.run(&objects, &folder), &expected, &folder);
    fs::remove_dir_all(folder).unwrap();
}

#[test]
#[ignore = "needs LLVM 22"]
fn a_file_may_have_more_sections_than_its_header_can_count() {
    let (machine, count) = (&crate::machines::rv64::MACHINE, 66_000);
    let folder = folder(machine, "sections");
    let text: String = (0..count).map(|n| format!("@v{n} = global i8 1, section \"s{n}\"\n")).collect();
    fs::write(folder.join("many.ll"), text).unwrap();
    let table =
        output_of(llvm("llvm-objdump").arg("--syms").arg(machine.object(&folder.join("many.ll"), &folder)));
    let last = table.lines().last().unwrap();
    assert!(last.contains(" s65999\t") && last.ends_with(" v65999"), "{last}");
    fs::remove_dir_all(folder).unwrap();
}

#[test]
#[ignore = "needs LLVM 22"]
fn arm_marks_its_literal_words_and_keeps_addends_in_place() {
    let machine = &crate::machines::arm_div_pic::MACHINE;
    let folder = folder(machine, "literals");
    let module = folder.join("literals.ll");
    let text = "@far = external global i32\n@near = external hidden global [9000 x i8]\n\
                define void @f() {\n  store ptr getelementptr (i8, ptr @near, i32 5000), ptr @far\n  ret void\n}\n";
    fs::write(&module, text).unwrap();
    let objects =
        [machine.object(&module, &folder), machine.assemble(&machine.with_patsel(&module, &folder))];
    let [ours, theirs] = objects.map(|object| {
        let listing = output_of(llvm("llvm-objdump").arg("-dr").arg(object));
        listing.split_once("<f>:").unwrap().1.to_owned()
    });
    assert!(ours == theirs && ours.contains(".word") && ours.contains("R_ARM_MOVT_PREL"), "{ours}\n{theirs}");
    fs::remove_dir_all(folder).unwrap();
}

#[test]
fn what_does_not_fit_is_an_error_at_its_definition() {
    let distance = "sub (i64 ptrtoint (ptr @b to i64), i64 ptrtoint (ptr @a to i64))";
    let far = format!(
        "@a = global [300 x i8] zeroinitializer\n@b = global i8 0\n@d = global i8 trunc (i64 {distance} to i8)\n"
    );
    check(&far, RV64, 1, &["in.ll:3:", "`b` is out of the range of 1 bytes"]);
    check(
        "@a = global i8 0\n@s = global i16 ptrtoint (ptr @a to i16)\n",
        RV64,
        1,
        &["in.ll:2:", "an address in 2 bytes"],
    );
    check(
        "@a = global i8 0\n@big = constant [5000000000 x i8] zeroinitializer\n",
        RV64,
        1,
        &["in.ll:2:", "4 GiB"],
    );
    let halves =
        "@a = global [3000000000 x i8] zeroinitializer\n@b = global [3000000000 x i8] zeroinitializer\n";
    check(halves, "--mtriple riscv32 --filetype obj", 1, &["in.ll:", "too large"]);
}

#[test]
fn a_target_without_encodings_says_so() {
    check("", "--mtriple amdgcn-amd-amdhsa --mcpu gfx900 --filetype obj", 2, &["no encodings"]);
}
