//! Generated Rust, built by rustc with overflow checks, agrees with direct evaluation.

#[path = "../../../../patterns/meaning/tests/meaning/support.rs"]
mod support;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use patsel_codegen::code::Code;
use patsel_codegen::expression::{Compiler, Operand};
use patsel_meaning::{Failure, I256, Input, mask};
use proc_macro2::TokenStream;
use quote::quote;
use support::{Random, Sample, parse};

/// A block that checks one random expression at several widths.
fn case(random: &mut Random, depth: u32) -> TokenStream {
    let (text, widest, used) = (random.int(depth), random.widths(), random.pick(&[8, 64, 128]));
    let expr = parse(&text);
    let mut input = |input: Input| {
        let index = input.binding().unwrap() as usize;
        match input {
            Input::Value(_) => {
                Operand::int(format!("values[{index}]").into(), I256::ZERO, mask(widest[index]).as_i256())
            }
            _ => Operand::int(format!("widths[{index}]").into(), I256::ONE, widest[index].into()),
        }
    };
    let code = Compiler::new(&mut input, Code::from("return None".to_owned())).bits(&expr, used).to_tokens();
    let rows = (0..10).filter_map(|_| {
        let widths = widest.map(|width| random.pick(&[width, width, width.div_ceil(2)]));
        let sample @ Sample { values: [a, b, c], widths: [x, y, z] } = random.sample(widths);
        let expected = match expr
            .evaluate(|input| sample.input(input))
            .map(|value| (value.as_u256() & mask(used)).as_u128())
        {
            Ok(value) => quote!(Some(#value)),
            Err(Failure::NoValue) => quote!(None),
            Err(Failure::Unknown) => return None,
        };
        Some(quote!(([#a, #b, #c], [#x, #y, #z], #expected)))
    });
    quote!(check(#text, #used, |values, widths| Some(#code), &[#(#rows),*]);)
}

/// The newest build of `ethnum` beside this test.
fn ethnum() -> PathBuf {
    let files = fs::read_dir(env::current_exe().unwrap().parent().unwrap()).unwrap().map(Result::unwrap);
    let is_library = |name: &str| name.starts_with("libethnum-") && name.ends_with(".rlib");
    let libraries = files.filter(|file| is_library(&file.file_name().to_string_lossy()));
    libraries.max_by_key(|file| file.metadata().unwrap().modified().unwrap()).unwrap().path()
}

#[test]
fn generated_rust_agrees_with_direct_evaluation() {
    let mut random = Random(fastrand::Rng::with_seed(4));
    let cases = (0..500).map(|round| case(&mut random, 1 + round % 3));
    let runtime = concat!(env!("CARGO_MANIFEST_DIR"), "/../../isel/rewrite/src/arithmetic.rs");
    let types = concat!(env!("CARGO_MANIFEST_DIR"), "/../../patterns/core/src/types.rs");
    let program = quote! {
        #![allow(unused, unused_comparisons)]
        #[path = #runtime]
        pub mod arithmetic;
        #[path = #types]
        mod types;
        extern crate self as patsel_core;
        use types::low_bits;

        type Row = ([u128; 3], [u32; 3], Option<u128>);
        fn check(text: &str, used: u32, code: fn([u128; 3], [u32; 3]) -> Option<u128>, rows: &[Row]) {
            for &(values, widths, expected) in rows {
                let result = code(values, widths).map(|bits| bits & u128::MAX >> (128 - used));
                assert_eq!(result, expected, "{text} at {values:?} of widths {widths:?}");
            }
        }
        fn main() { #(#cases)* }
    };
    let binary = Path::new(env!("CARGO_TARGET_TMPDIR")).join("expressions");
    let source = binary.with_extension("rs");
    fs::write(&source, program.to_string().replace("; check", ";\ncheck")).unwrap();
    let mut rustc = Command::new("rustc");
    rustc.args([
        "--edition=2024",
        "--error-format=short",
        "--extern",
        &format!("ethnum={}", ethnum().display()),
    ]);
    assert!(rustc.arg(&source).arg("-o").arg(&binary).status().unwrap().success());
    assert!(Command::new(&binary).status().unwrap().success());
}
