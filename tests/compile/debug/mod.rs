//! Debug information.

use crate::flags::{check, compile};
use crate::machines::{Linker, Machine, a64, arm, llvm, rv64, thumb, x64};
use crate::running::folder;
use crate::{here, output_of};
use patsel::backend::Options;
use patsel::build::{Backend, Builder, CType, Linkage, Module, Signature};
use patsel::{Op, Type};
use std::fs;
use std::path::Path;
use std::process::Command;

/// `calls.cpp:N`, for the line that ends in this comment.
fn place(comment: &str) -> String {
    let text = fs::read_to_string(here("debug/calls.cpp")).unwrap();
    format!(
        "calls.cpp:{}",
        1 + text.lines().position(|line| line.ends_with(&format!("// {comment}"))).unwrap()
    )
}

fn instructions(assembly: &Path) -> Vec<String> {
    let text = fs::read_to_string(assembly).unwrap();
    text.lines().filter(|line| line.starts_with('\t') && !line.starts_with("\t.")).map(String::from).collect()
}

/// Links `calls.cpp` from assembly and from an object, and has `inspect` look at each program.
fn with_programs(machine: &Machine, name: &str, level: &str, inspect: impl Fn(&Path)) {
    let (source, folder) = (here("debug/calls.cpp"), folder(machine, name));
    let [plain, described] = ["plain.ll", "described.ll"].map(|name| folder.join(name));
    machine.c_to_ir(&source, &format!("{level} -fno-exceptions"), &plain);
    machine.c_to_ir(&source, &format!("{level} -fno-exceptions -g"), &described);
    let assembly = machine.with_patsel(&described, &folder);
    assert_eq!(instructions(&assembly), instructions(&machine.with_patsel(&plain, &folder)));
    machine.assemble_with_gnu(&assembly);
    for (file, linker) in [(assembly, Linker::Lld), (machine.object(&described, &folder), Linker::Gnu)] {
        assert_eq!(machine.link_and_run(&[file], linker, &folder), "abc\n");
        inspect(&folder.join("program"));
    }
}

#[test]
#[ignore = "needs LLVM 22, QEMU and the cross libraries"]
fn a_call_is_found_with_the_calls_that_it_is_inlined_in() {
    for machine in [x64::MACHINE, a64::MACHINE, rv64::MACHINE, arm::MACHINE, thumb::MACHINE] {
        with_programs(&machine, "inlined", "-O1", |program| {
            output_of(llvm("llvm-dwarfdump").arg("--verify").arg(program));
            let listing =
                output_of(llvm("llvm-objdump").arg("--disassemble-symbols=_ZL6middlei").arg(program));
            let call = listing.lines().find(|line| line.contains("<_ZN5outer4leaf")).unwrap();
            let address = format!("0x{}", call.split(':').next().unwrap().trim());
            let frames = output_of(llvm("llvm-addr2line").args(["-fipC", "-e"]).arg(program).arg(address));
            let frames = frames.replace(here("debug/").to_str().unwrap(), "");
            let (inlined, middle) = (place("inlined"), place("middle"));
            assert_eq!(
                frames,
                format!("outer::inlined(int) at {inlined}\n (inlined by) middle(int) at {middle}\n")
            );
        });
    }
}

#[test]
#[cfg(target_arch = "x86_64")]
#[ignore = "needs LLVM 22, QEMU and gdb"]
fn gdb_stops_on_a_line_and_shows_the_callers() {
    let debug = |words: &[&Path]| {
        let stop = format!("break {}", place("leaf"));
        let commands =
            ["set breakpoint pending on", &stop, "run", "backtrace"].map(|text| format!("-ex={text}"));
        let shown =
            output_of(Command::new("gdb").args(["-nx", "-batch"]).args(commands).arg("--args").args(words));
        let mut frames = shown.lines().filter(|line| line.starts_with('#'));
        for name in ["leaf", "inlined", "middle", "main"] {
            assert!(
                frames.next().is_some_and(|frame| frame.contains(name) && frame.ends_with(&place(name))),
                "{shown}"
            );
        }
    };
    for level in ["-O0", "-O2"] {
        with_programs(&x64::MACHINE, "gdb", level, |program| debug(&[program]));
    }
    let module = folder(&x64::MACHINE, "gdb").join("described.ll");
    debug(&[env!("CARGO_BIN_EXE_patsel").as_ref(), "jit".as_ref(), &module]);
}

const DESCRIBED: &str = r#"define i32 @f(i32 %a) !dbg !3 {
  %b = mul i32 %a, %a, !dbg !4
  ret i32 %b, !dbg !DILocation(line: 9, column: 70000, scope: !3)
}
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C11, file: !2, emissionKind: FullDebug)
!2 = !DIFile(filename: "a\22\0A.c", directory: "/here")
!3 = distinct !DISubprogram(name: "f", file: !2, line: 6, scopeLine: 7, unit: !1)
!4 = !DILocation(line: 8, column: 3, scope: !5)
!5 = !DILexicalBlock(scope: !3)
"#;

#[test]
fn metadata_is_honoured_or_refused_with_its_place() {
    let flags = "--mtriple aarch64";
    let rows = [r#"1 "/here/a\"\012.c""#, ".loc\t1 7 0", ".loc\t1 8 3 prologue_end", ".loc\t1 9 65535"];
    check(DESCRIBED, flags, 0, &rows);
    for (from, to) in [("FullDebug", "NoDebug"), ("Debug Info Version", "Dwarf Version")] {
        let (_, assembly) = compile(&DESCRIBED.replace(from, to), flags);
        assert!(assembly.contains("mul") && !assembly.contains("debug"), "{assembly}");
    }
    for (from, to, words) in [
        ("Block(scope: !3", "Block(scope: !5", ["within itself", "in.ll:11:"]),
        ("scope: !5", "scope: !5, inlinedAt: !4", ["within itself", "in.ll:10:"]),
        ("scope: !5", "scope: !2", ["DISubprogram", "in.ll:8:"]),
        ("!dbg !4", "!dbg !44", ["unknown metadata", "in.ll:2:"]),
        ("line: 8", "line: -8", ["a number", "in.ll:10:"]),
        ("/here", "\\00", ["zero byte", "in.ll:8:"]),
    ] {
        check(&DESCRIBED.replace(from, to), flags, 1, &words);
    }
}

#[test]
fn a_builder_gives_lines() {
    let mut options = Options::default();
    options.triple = Some("riscv64".into());
    let mut module = Module::new(&Backend::new(&patsel_riscv::RiscV, &options).unwrap());
    for (name, line) in [("first", 10), ("second", 20)] {
        let function = module
            .declare_function(name, Linkage::Export, &Signature::new([CType::U64], CType::U64))
            .unwrap();
        let mut b = Builder::new(&function);
        b.set_location("main.finch", line, 1);
        let (parameter, five) = (b.parameter(0), b.constant(Type::I64, 5));
        b.set_location("other.finch", line + 1, 4);
        let result = b.binary(Op::XOR, parameter, five);
        b.set_location("main.finch", line + 2, 0);
        b.ret(result);
        module.define_function(b.finish().unwrap()).unwrap();
    }
    let assembly = module.assembly().unwrap();
    let lines = assembly.lines().skip_while(|line| *line != "second:").filter(|line| line.starts_with('\t'));
    let words = lines.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ");
    assert!(
        words.contains(".loc 1 20 1")
            && words.contains(".loc 2 21 4 prologue_end xori a0, a0, 5 .loc 1 22 0 ret"),
        "{assembly}"
    );
    assert!(assembly.contains(".file\t2 \"other.finch\""), "{assembly}");
}
