//! Each `files/NAME.ll` becomes `files/NAME.out`. `BLESS=1` rewrites the latter.

use patsel_ir::{Source, Verifier};
use patsel_library::{Combiner, Stage};
use patsel_llvm::{File, Options};
use std::path::Path;
use std::{env, fs};

/// LLVM text after one run of `combiner` over each function.
pub fn combined(text: &str, combiner: &mut Combiner, stage: Stage) -> String {
    let source = Source::new("test.ll", text.as_bytes().to_vec());
    let printed = File::read(&source, &Options::default()).and_then(|file| {
        file.print_edited(|function| {
            combiner.run(function, stage)?;
            Verifier::default().check(function)
        })
    });
    String::from_utf8(printed.unwrap_or_else(|error| panic!("{}", source.describe(&error)))).unwrap()
}

#[test]
fn files_become_what_is_expected() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/library/files");
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let inputs: Vec<_> = paths.filter(|path| path.extension().is_some_and(|it| it == "ll")).collect();
    assert!(!inputs.is_empty());
    for input in inputs {
        let got = combined(&fs::read_to_string(&input).unwrap(), &mut Combiner::default(), Stage::Optimize);
        let expected = input.with_extension("out");
        if env::var_os("BLESS").is_some() {
            fs::write(&expected, &got).unwrap();
        }
        assert_eq!(got, fs::read_to_string(&expected).unwrap(), "{}", input.display());
    }
}
