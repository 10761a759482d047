//! `patsel run`.

use crate::{Run, patsel};

/// Every program must give the same results on each of these.
const SUBTARGETS: [&[&str]; 6] = [
    &["--mtriple=aarch64"],
    &["--mtriple=armv7a-linux-gnueabihf"],
    &["--mtriple=thumbv7em-none-eabihf"],
    &["--mtriple=hexagon"],
    &["--mtriple=riscv32"],
    &["--mtriple=riscv64", "--mattr=+m,+d,+b", "--relocation-model=pic"],
];

fn run(program: &str, flags: &[&str]) -> Run {
    patsel(&[&["run", "-"], flags].concat(), program)
}

#[test]
fn programs_give_their_results() {
    let program = include_str!("run.ll");
    let (mut calls, mut waiting) = (Vec::new(), Vec::new());
    for line in program.lines().skip(1) {
        waiting.extend(line.strip_prefix("; ").and_then(|call| call.split_once(" => ")));
        if let Some((_, name)) = line.split_once('@').filter(|_| line.starts_with("define")) {
            calls.extend(waiting.drain(..).map(|call| (name.split('(').next().unwrap(), call)));
        }
    }
    assert!(calls.len() > 10);
    std::thread::scope(|scope| {
        for flags in SUBTARGETS {
            let calls = &calls;
            scope.spawn(move || {
                for &(entry, (arguments, result)) in calls {
                    let done = run(program, &[flags, &["--entry", entry, "--args", arguments]].concat());
                    assert_eq!(
                        done.output,
                        format!("{result}\n"),
                        "{entry}({arguments}) {flags:?}\n{}",
                        done.errors
                    );
                }
            });
        }
    });
}

#[test]
fn faults_are_named() {
    let declarations = "@byte = global i8 0\n@fixed = constant i8 0\n@elsewhere = external global i8\ndeclare void @missing()";
    for (body, message) in [
        ("load volatile i32, ptr null", "`LW`: bad address: it reads 4 bytes at 0x0"),
        ("store i8 0, ptr getelementptr (i8, ptr @byte, i32 1)", "past the end of @byte"),
        ("store volatile i8 0, ptr @fixed", "it writes to @fixed, which is constant"),
        ("store i8 0, ptr @elsewhere", "in @elsewhere, which is not defined"),
        ("call void @missing()", "calling @missing: it is an unknown function"),
        ("call void @byte()", "where there is no code"),
        ("call void @llvm.trap()", "the program traps"),
        ("br label %again\nagain:\nbr label %again\nnever:", "it has not finished after 5000 steps"),
        (
            "%a = alloca [99999 x i8]\nstore volatile i8 0, ptr %a\ncall void @main()",
            "bad address: it writes",
        ),
    ] {
        let program = format!("{declarations}\ndefine void @main() {{\n{body}\nret void\n}}");
        let done = run(&program, &["--mtriple=riscv64", "--max-steps=5000"]);
        assert_eq!(done.status, Some(1), "{body}\n{}", done.errors);
        assert!(done.errors.contains("in @main: ") && done.errors.contains(message), "{}", done.errors);
    }
}

#[test]
fn unknown_bits_change_with_the_seed() {
    let program = "define i64 @main() {\n%a = alloca i64\n%r = load volatile i64, ptr %a\nret i64 %r\n}";
    let [first, again, other] =
        ["1", "1", "2"].map(|seed| run(program, &["--mtriple=riscv64", "--seed", seed]).output);
    assert_eq!(first, again);
    assert_ne!(first, other);
}

#[test]
fn wrong_arguments_are_bad_usage() {
    for (flags, message) in [
        (["--entry=g", "--args=1"], "defines no function @g"),
        (["--entry=f", "--args=1,2"], "@f takes 1 argument, but --args has 2"),
        (["--entry=f", "--args=256"], "`256` is not a value of type i8"),
        (["--entry=f", "--args=-129"], "`-129` is not a value of type i8"),
    ] {
        let done = run("target triple = \"riscv32\"\ndefine i8 @f(i8 %a) {\nret i8 %a\n}", &flags);
        assert!(done.status == Some(2) && done.errors.contains(message), "{}", done.errors);
    }
}

#[test]
fn a_wave_has_lanes_and_memory() {
    let program = include_str!("../compile/files/kernel.ll");
    let wave = |flags: &str| {
        run(
            program,
            &["--mtriple=amdgcn", "--lanes=4"].into_iter().chain(flags.split(' ')).collect::<Vec<_>>(),
        )
        .output
    };
    assert_eq!(wave("--entry=fill --args=@table,3 --show=table"), "@table = 0 1 4 0\n");
    assert_eq!(wave("--entry=divergent --args=lane,998"), "998\n999\n1000\n1000\n");
    assert_eq!(wave("--entry=divergent --args=1,2"), "3\n");
}
