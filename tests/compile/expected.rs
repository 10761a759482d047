//! Each `; compile NAME: FLAGS` line of `files/X.ll` must give `files/X.NAME.s`. `BLESS=1` rewrites those.

use crate::{inputs, output_of, patsel};
use std::fs;

#[test]
fn assembly_is_as_expected() {
    let mut changed = Vec::new();
    for input in inputs("files") {
        let text = fs::read_to_string(&input).unwrap();
        let runs: Vec<_> =
            text.lines().filter_map(|line| line.strip_prefix("; compile ")?.split_once(": ")).collect();
        assert!(!runs.is_empty(), "{} says nothing of how to compile it", input.display());
        for (name, flags) in runs {
            let assembly = output_of(patsel(&input, flags.split(' ')).args(["-o", "-"]));
            let expected = input.with_extension(format!("{name}.s"));
            if std::env::var_os("BLESS").is_some() {
                fs::write(&expected, assembly).unwrap();
            } else if fs::read_to_string(&expected).ok() != Some(assembly) {
                changed.push(expected);
            }
        }
    }
    assert!(changed.is_empty(), "run with BLESS=1, and read the changes to {changed:#?}");
}
