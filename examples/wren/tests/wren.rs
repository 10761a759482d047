//! Compiles LLVM IR for Wren, and runs it in the simulator.

use std::process::Command;

fn wren(arguments: &str) -> String {
    let run = Command::new(env!("CARGO_BIN_EXE_wren")).args(arguments.split(' ')).output().unwrap();
    assert!(run.status.success(), "wren {arguments}: {}", String::from_utf8_lossy(&run.stderr));
    String::from_utf8(run.stdout).unwrap()
}

#[test]
fn programs_run_on_both_processors() {
    let cases = [
        ("../gcd.ll", "gcd", "1071,462", "21"),
        ("scale.ll", "scale", "-7,3", "2930"),
        ("tests/programs.ll", "look_up", "4", "-16"),
        ("tests/programs.ll", "factorial", "20", "2432902008176640000"),
        ("tests/programs.ll", "large_frame", "77", "77"),
        ("tests/programs.ll", "bits", "-3,9", "7"),
    ];
    for cpu in ["w1", "w2"] {
        for (file, entry, arguments, result) in cases {
            let command =
                format!("run {file} --mtriple wren --mcpu {cpu} --entry {entry} --args {arguments}");
            assert_eq!(wren(&command).trim(), result, "{command}");
        }
    }
}

#[test]
fn the_feature_decides_how_the_pseudo_expands() {
    let counts = |cpu: &str| {
        let assembly = wren(&format!("compile scale.ll --mtriple wren --mcpu {cpu} -o -"));
        ["shli", "mul", "call"].map(|name| assembly.split_whitespace().filter(|word| *word == name).count())
    };
    assert_eq!(counts("w1"), [2, 0, 1]);
    assert_eq!(counts("w2"), [0, 2, 0]);
}

#[test]
fn rules_after_selection_are_explained() {
    for (cpu, line, rule, words) in [
        ("w2", 2, "TIMES.MUL", "fires on a `TIMES`"),
        ("w2", 3, "TIMES.MUL", "no rule emits this pseudo for that line"),
        ("w1", 2, "TIMES.MUL", "needs the features +mul"),
        ("w1", 2, "BZ.BNZ", "the pass `layout` uses this"),
    ] {
        let verdict =
            wren(&format!("explain scale.ll --mtriple wren --mcpu {cpu} --line {line} --rule {rule}"));
        assert!(verdict.contains(words), "{verdict}");
    }
}

#[test]
fn completions_are_for_this_command() {
    assert!(wren("completions fish").contains("complete -c wren "));
}

/// Each line that the tutorial shows under a command is one that the command prints.
#[test]
fn the_tutorials_commands_print_what_it_shows() {
    let tutorial = std::fs::read_to_string("../../docs/tutorial.md").unwrap();
    let sessions: Vec<&str> = tutorial.split("\n$ cargo run -q -- ").skip(1).collect();
    assert_eq!(sessions.len(), 3);
    for session in sessions {
        let mut lines = session.lines().take_while(|line| *line != "```");
        let output = wren(lines.next().unwrap());
        for shown in lines.filter(|line| *line != "...") {
            assert!(output.lines().any(|line| line == shown), "no `{shown}` in\n{output}");
        }
    }
}
