//! `patsel fmt`, `prove --fix`, `lsp` and `report`, as commands. Their crates test what they make.

use crate::patsel;

/// Runs the command on a file with this text, and gives the file's text afterwards too.
fn on_file(arguments: &[&str], text: &[u8]) -> (crate::Run, Vec<u8>) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("rules.pat");
    std::fs::write(&path, text).unwrap();
    (patsel(&[arguments, &[path.to_str().unwrap()]].concat(), ""), std::fs::read(path).unwrap())
}

#[test]
fn fmt_rewrites_a_file_only_when_it_may() {
    let (messy, tidy) = ("\u{feff}def  a;\r\ndef b:C ;", "def a;\r\ndef b : C;\r\n");
    for (arguments, before, after, status, words) in [
        (&["fmt"][..], messy.as_bytes(), tidy.as_bytes(), 0, ""),
        (&["fmt", "--check"], messy.as_bytes(), messy.as_bytes(), 1, "rules.pat:1:5"),
        (&["fmt", "--check"], tidy.as_bytes(), tidy.as_bytes(), 0, ""),
        (&["fmt"], b"def  a : B<1;", b"def  a : B<1;", 1, "rules.pat:1:13"),
        (&["fmt"], b"def  a; // \xe9", b"def  a; // \xe9", 1, "is not UTF-8"),
    ] {
        let (run, text) = on_file(arguments, before);
        assert_eq!((run.status, &text[..]), (Some(status), after), "{}", run.errors);
        assert!(run.errors.contains(words), "{}", run.errors);
    }
    assert_eq!(patsel(&["fmt", "-"], "def  a;").output, "def a;\n");
}

#[test]
#[ignore = "needs z3"]
fn prove_suggests_and_fixes() {
    let rules = |guard: &str| {
        format!(
            "include \"std.pat\"\r\ndef r : Combine<(udiv i8:$x, imm:$c), (lshr $x, [{{ log2(c) }}])>{guard}\r\n"
        )
    };
    let (run, text) = on_file(&["prove", "--no-cache"], rules(";").as_bytes());
    assert!(
        run.status == Some(1) && run.errors.contains("add the guard `is_power_of_two(c)"),
        "{}",
        run.errors
    );
    assert_eq!(text, rules(";").as_bytes());
    let (run, text) = on_file(&["prove", "--no-cache", "--fix", "--suggest"], &text);
    assert!(run.status == Some(0) && run.errors.contains("keep the root's `exact`"), "{}", run.errors);
    assert_eq!(String::from_utf8(text).unwrap(), rules(" { let When = [{ is_power_of_two(c) }]; }"));
    assert_eq!(patsel(&["prove", "--fix", "-"], "").status, Some(2));
}

#[test]
fn the_language_server_starts_and_stops() {
    let messages = [
        r#""id":1,"method":"initialize","params":{"capabilities":{}}"#,
        r#""method":"initialized","params":{}"#,
        r#""id":2,"method":"shutdown""#,
        r#""method":"exit""#,
    ];
    let framed = messages.map(|fields| {
        let body = format!(r#"{{"jsonrpc":"2.0",{fields}}}"#);
        format!("Content-Length: {}\r\n\r\n{body}", body.len())
    });
    let run = patsel(&["lsp"], &framed.concat());
    assert!(run.status == Some(0) && run.output.contains("hoverProvider"), "{}", run.errors);
}

#[test]
fn a_report_needs_no_solver_if_it_has_no_proofs() {
    let run = patsel(&["report", "--no-proofs", "examples/wren/src/wren.pat"], "");
    assert!(run.output.contains("<h1>wren</h1>") && run.output.contains("not tried"), "{}", run.errors);
}

#[test]
fn mistakes_are_answered_with_what_to_write() {
    for (rules, words) in [
        ("def : Combine<(load $p), (value 0)>;", "include \"lowering.pat\""),
        (
            "def : Combine<(add $x, imm:$c), (value $x)> { code Test = [{ k == 0 }]; let When = [{ let k = c; Test }]; }",
            "pass it to a helper",
        ),
    ] {
        let run = patsel(&["check", "-"], &format!("include \"std.pat\"\n{rules}"));
        assert!(run.errors.contains(words), "{}", run.errors);
    }
    let run = patsel(&["explain", "tests/command/explain.ll", "--line=5", "--rule=SH2ADD"], "");
    assert!(run.errors.contains("  add.SH2ADD ("), "{}", run.errors);
}

#[test]
fn run_takes_the_debugging_flags() {
    let flags = [
        "run",
        "examples/gcd.ll",
        "--mtriple=riscv32",
        "--mattr=+m",
        "--entry=gcd",
        "--args=48,18",
        "--trace",
    ];
    let run = patsel(&flags, "");
    assert!(run.output == "6\n" && run.errors.contains(": Pat "), "{}", run.errors);
}
