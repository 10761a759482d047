//! Compiled functions give, on this processor, what Cranelift's interpreter gives.
#![cfg(all(target_arch = "x86_64", target_os = "linux"))]

mod generate;

use clif_x64::rules::{TARGET, feature};
use clif_x64::{PRELUDE, compile};
use cranelift_codegen::data_value::DataValue;
use cranelift_codegen::ir::Function;
use cranelift_codegen::{settings, verify_function};
use cranelift_interpreter::environment::FunctionStore;
use cranelift_interpreter::interpreter::{Interpreter, InterpreterState};
use cranelift_interpreter::step::ControlFlow;
use patsel::FeatureSet;
use patsel::select::Subtarget;
use std::path::Path;
use std::process::Command;

fn verify(function: &Function) {
    let flags = settings::Flags::new(settings::builder());
    verify_function(function, &flags).unwrap_or_else(|errors| panic!("{errors}\n{function}"));
}

fn parse(text: &str) -> Function {
    let function =
        cranelift_reader::parse_functions(text).unwrap_or_else(|error| panic!("{error}\n{text}")).remove(0);
    verify(&function);
    function
}

/// The assembly, and the function as the rules left it.
fn compiled(function: &Function, features: FeatureSet, number: usize, combines: bool) -> (String, Function) {
    let (mut rewritten, subtarget) = (function.clone(), Subtarget::new(&TARGET, features).unwrap());
    let assembly = compile(&mut rewritten, &subtarget, number, combines)
        .unwrap_or_else(|error| panic!("{error}\n{function}"));
    verify(&rewritten);
    (assembly, rewritten)
}

fn interpret(function: &Function, arguments: [u64; 3]) -> String {
    let mut interpreter =
        Interpreter::new(InterpreterState::default().with_function_store(FunctionStore::from(function)));
    match interpreter.call_by_name("%f", &arguments.map(|bits| DataValue::I64(bits as i64))).unwrap() {
        ControlFlow::Return(results) if let [DataValue::I64(a), DataValue::I64(b)] = results[..] => {
            format!("{} {}", a as u64, b as u64)
        }
        ControlFlow::Trap(_) => "trap".to_owned(),
        other => panic!("{other:?}"),
    }
}

/// What each call gives. A call is a place in `bodies`, and the arguments.
fn run(name: &str, bodies: &[String], calls: &[(usize, [u64; 3])]) -> Vec<String> {
    let code: String =
        bodies.iter().enumerate().map(|(number, body)| format!("f{number}:\n{body}")).collect();
    let table: String = (0..bodies.len()).map(|number| format!("\t.quad f{number}\n")).collect();
    let input: String = calls.iter().map(|(number, [a, b, c])| format!("{number} {a} {b} {c}\n")).collect();
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let [source, calls_file] = ["s", "calls"].map(|extension| program.with_extension(extension));
    std::fs::write(&source, format!("{PRELUDE}{code}\t.data\n\t.globl functions\nfunctions:\n{table}"))
        .unwrap();
    std::fs::write(&calls_file, input).unwrap();
    assert!(
        Command::new("cc")
            .arg("tests/run/driver.c")
            .arg(source)
            .arg("-o")
            .arg(&program)
            .status()
            .unwrap()
            .success()
    );
    let output = Command::new(program).stdin(std::fs::File::open(calls_file).unwrap()).output().unwrap();
    let lines: Vec<String> = String::from_utf8(output.stdout).unwrap().lines().map(str::to_owned).collect();
    assert_eq!(lines.len(), calls.len(), "{}", output.status);
    lines
}

/// Those of x86-64-v3 that this processor has.
fn host_features() -> FeatureSet {
    let has_counts = is_x86_feature_detected!("popcnt")
        && is_x86_feature_detected!("lzcnt")
        && is_x86_feature_detected!("bmi1");
    let features = [(has_counts, feature::HasCounts), (is_x86_feature_detected!("bmi2"), feature::HasBMI2)];
    features.into_iter().filter(|feature| feature.0).fold(FeatureSet::EMPTY, |all, feature| all | feature.1)
}

/// `FUNCTIONS=10000` tries more.
#[test]
fn random_functions_agree_with_the_interpreter() {
    let count = std::env::var("FUNCTIONS").map_or(300, |count| count.parse().unwrap());
    let (mut bodies, mut calls, mut expected) = (Vec::new(), Vec::new(), Vec::new());
    for seed in 0..count {
        let function = parse(&generate::function(seed));
        let features = if seed % 2 == 0 { FeatureSet::EMPTY } else { host_features() };
        let (assembly, rewritten) = compiled(&function, features, bodies.len(), seed % 8 < 6);
        let mut rng = fastrand::Rng::with_seed(seed);
        for _ in 0..6 {
            let arguments = [(); 3].map(|()| generate::number(&mut rng, 64));
            expected.push(interpret(&function, arguments));
            assert_eq!(
                &interpret(&rewritten, arguments),
                &expected[calls.len()],
                "{arguments:?}\n{function}\n{rewritten}"
            );
            calls.push((bodies.len(), arguments));
        }
        bodies.push(assembly);
    }
    for ((seed, arguments), (found, expected)) in
        calls.iter().zip(run("random", &bodies, &calls).iter().zip(&expected))
    {
        assert_eq!(found, expected, "{arguments:?}\n{}\n{}", generate::function(*seed as u64), bodies[*seed]);
    }
    let traps = expected.iter().filter(|outcome| *outcome == "trap").count();
    assert!((calls.len() / 20..calls.len() / 2).contains(&traps), "{traps} of {} calls trap", calls.len());
}

/// A function of `v0`, `v1` and `v2` that returns `v9` twice.
fn small(body: &str) -> Function {
    let head = "function %f(i64, i64, i64) -> i64, i64 {\nblock0(v0: i64, v1: i64, v2: i64):";
    parse(&format!("{head}\n{}\nreturn v9, v9\n}}", body.replace(';', "\n")))
}

fn mnemonics(body: &str, features: FeatureSet) -> String {
    let assembly = compiled(&small(body), features, 0, true).0;
    let words = assembly.lines().filter_map(|line| line.strip_prefix('\t')?.split(' ').next());
    words.filter(|word| !["mov", "ret"].contains(word)).collect::<Vec<_>>().join(" ")
}

#[test]
fn the_least_number_over_minus_one_has_a_remainder_but_no_quotient() {
    let mut bodies = Vec::new();
    for (name, width) in ["srem", "sdiv"].into_iter().flat_map(|name| [8, 16, 32].map(|width| (name, width)))
    {
        let body = format!(
            "v3 = ireduce.i{width} v0; v4 = ireduce.i{width} v1; v5 = {name} v3, v4; v9 = sextend.i64 v5"
        );
        bodies.push(compiled(&small(&body), FeatureSet::EMPTY, bodies.len(), true).0);
    }
    let calls: Vec<_> = (0..6).map(|place| (place, [1 << ((8 << (place % 3)) - 1), u64::MAX, 0])).collect();
    assert_eq!(run("least", &bodies, &calls), ["0 0", "0 0", "0 0", "trap", "trap", "trap"]);
}

#[test]
fn the_librarys_combines_run_under_cranelifts_meanings() {
    let plain = FeatureSet::EMPTY;
    assert_eq!(mnemonics("v3 = iconst.i64 8; v9 = udiv v0, v3", plain), "shr");
    assert_eq!(mnemonics("v3 = bnot v0; v4 = iadd v3, v1; v5 = isub v4, v1; v9 = bnot v5", plain), "");
    assert_eq!(mnemonics("v3 = udiv v0, v1; v9 = iconst.i64 0", plain), "div");
    let shifted = compiled(&small("v3 = iconst.i64 1; v4 = iconst.i8 65; v9 = ishl v3, v4"), plain, 0, true);
    assert!(shifted.0.contains(", 2\n") && !shifted.0.contains("shl"), "{}", shifted.0);
}

#[test]
fn only_a_load_that_cannot_fault_is_folded() {
    let is_folded = |body: &str| {
        compiled(&small(body), FeatureSet::EMPTY, 0, true)
            .0
            .lines()
            .any(|line| line.contains("xor") && line.contains("ptr"))
    };
    assert!(is_folded("v3 = load.i64 notrap v1+8; v9 = bxor v0, v3"));
    assert!(!is_folded("v3 = load.i64 v1+8; v9 = bxor v0, v3"));
    assert!(!is_folded("v3 = load.i64 notrap v1+8; store v0, v2; v9 = bxor v0, v3"));
    assert!(!is_folded("v3 = load.i64 notrap v1+8; v4 = udiv v0, v2; v9 = bxor v0, v3"));
}

#[test]
fn features_choose_rules_and_expansions() {
    let body = "v3 = ishl v0, v1; v9 = popcnt v3";
    assert_eq!(mnemonics(body, feature::HasCounts | feature::HasBMI2), "shlx popcnt");
    let plain = mnemonics(body, FeatureSet::EMPTY);
    assert!(plain.starts_with("shl ") && plain.contains("imul"), "{plain}");
}

#[test]
fn what_is_not_described_is_refused_by_name() {
    let subtarget = Subtarget::new(&TARGET, FeatureSet::EMPTY).unwrap();
    for (body, name) in [("v9, v3 = uadd_overflow v0, v1", "uadd_overflow"), ("v9 = load.i64 big v0", "big")]
    {
        let error = compile(&mut small(body), &subtarget, 0, true).unwrap_err();
        assert!(error.contains(name), "{error}");
    }
}
