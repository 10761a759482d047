//! Flags, and what is refused.

use crate::patsel;

const ADD: &str =
    "define i64 @f(i64 %a, i64 %b) #0 {\n  %s = shl i64 %a, 2\n  %r = add i64 %s, %b\n  ret i64 %r\n}\n";

/// The exit status, and all that was printed.
pub fn compile(text: &str, flags: &str) -> (i32, String) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("in.ll"), text).unwrap();
    let mut command = patsel("in.ll".as_ref(), flags.split_whitespace());
    let output = command.args(["-o", "-"]).current_dir(&folder).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into())
}

#[track_caller]
pub fn check(text: &str, flags: &str, status: i32, words: &[&str]) {
    let (found, printed) = compile(text, flags);
    assert!(found == status && words.iter().all(|word| printed.contains(word)), "status {found}: {printed}");
}

fn with_features(features: &str) -> String {
    format!(
        "target triple = \"riscv64-linux\"\n{ADD}attributes #0 = {{ \"target-features\"=\"{features}\" }}\n"
    )
}

#[test]
fn attributes_choose_the_subtarget_and_flags_win() {
    let text = with_features("+zba,+relax,-xnonesuch");
    check(&text, "", 0, &["sh2add"]);
    check(&text, "-mattr=-zba", 0, &["slli"]);
    check(&with_features("-zba"), "--mattr +zba", 0, &["sh2add"]);
}

#[test]
fn misspelt_flags_get_a_near_name() {
    let text = with_features("");
    check(&text, "--mattr +zbaa", 2, &["did you mean `zba`"]);
    check(&text, "--mcpu generic-rv46", 2, &["did you mean `generic-rv64`"]);
    check(&text, "--mtriple vax", 2, &["riscv64"]);
    check(&text, "--disable-rule nonesuch", 2, &["unknown rule `nonesuch`"]);
}

#[test]
fn a_traced_rule_can_be_switched_off() {
    let text = with_features("+zba");
    let (_, printed) = compile(&text, "--trace");
    let line =
        printed.lines().find(|line| line.starts_with("in.ll:4:") && line.contains("bitmanip.pat")).unwrap();
    let rule = line.split(' ').nth(2).unwrap();
    check(&text, &format!("--disable-rule {rule}"), 0, &["slli"]);
}

#[test]
fn passes_are_listed_and_timed() {
    let words = ["; @f after prepare", "; @f after allocate", "legalize", "elapsed"];
    check(&with_features(""), "--print-after prepare,allocate --time-passes", 0, &words);
}

#[test]
fn a_listing_shows_the_data_that_goes_with_a_function() {
    let text = "define double @f() {\n  ret double 0x3FF1234567891234\n}";
    check(text, "--mtriple riscv64 --mattr +d --target-abi lp64d --print-after settle", 0, &["load data v"]);
}

#[test]
fn what_is_not_supported_is_named_at_its_place() {
    let cases = [
        ("define ghccc void @f() {\n  ret void\n}", "ghccc", "in.ll:1:"),
        ("define void @f() naked {\n  unreachable\n}", "naked", "in.ll:2:"),
        (
            "define void @f(...) {\n  musttail call void (...) @f(...)\n  ret void\n}",
            "variable arguments",
            "in.ll:2:",
        ),
        (
            "define void @f(ptr %p) {\n  %v = atomicrmw rotate ptr %p, i32 9 acquire\n  ret void\n}",
            "rotate",
            "in.ll:2:",
        ),
        (
            "define void @f(ptr %p) {\n  store [99999 x i8] zeroinitializer, ptr %p\n  ret void\n}",
            "members",
            "in.ll:2:",
        ),
        ("\ntarget datalayout = \"E-p:64:64\"", "little-endian", "in.ll:2:1"),
    ];
    for (text, name, place) in cases {
        check(text, "--mtriple riscv64", 1, &[name, place]);
    }
}

#[test]
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
fn without_a_triple_the_code_is_the_hosts() {
    let compile = |flags: &[&str]| {
        let input = crate::here("show.ll");
        crate::output_of(crate::patsel(&input, flags).args(["-o", "-"]))
    };
    assert_eq!(compile(&[]), compile(&["--mtriple=x86_64-linux-gnu"]));
    assert_eq!(compile(&[]), compile(&["--march=x86-64"]));
}
