//! Tests of the TableGen front end, through its public interface.

mod errors;
mod files;
mod language;
mod limits;
mod oracle;
mod provenance;
mod syntax;

use std::path::{Path, PathBuf};

use patsel_tablegen::{Diagnostics, Records, Sources, evaluate};

fn run(text: &str) -> (Sources, Result<Records, Diagnostics>) {
    let mut sources = Sources::default();
    let root = sources.add_text("test.td", text);
    let result = evaluate(&mut sources, root);
    (sources, result)
}

#[track_caller]
fn accepted(text: &str) -> (Sources, Records) {
    match run(text) {
        (sources, Ok(records)) => (sources, records),
        (sources, Err(errors)) => panic!("{}", errors.render(&sources, false)),
    }
}

#[track_caller]
fn refused(text: &str) -> String {
    let (sources, result) = run(text);
    result.expect_err("this should be refused").render(&sources, false)
}

fn test_file(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/tablegen").join(name)
}

/// The files that `llvm-tblgen` accepts too.
fn cases() -> [PathBuf; 3] {
    ["cases/operators.td", "cases/records.td", "cases/statements.td"].map(test_file)
}

/// Compares with a file of expected output, or rewrites that if `BLESS` is set.
#[track_caller]
fn expect_file(path: &Path, actual: &str) {
    if std::env::var_os("BLESS").is_some() {
        std::fs::write(path, actual).unwrap();
    }
    let expected = std::fs::read_to_string(path).unwrap();
    let difference = expected.lines().zip(actual.lines()).find(|(expected, actual)| expected != actual);
    assert!(expected == actual, "{} differs at {difference:#?}; BLESS=1 rewrites it", path.display());
}
