//! Runs `llvm-mc`, and takes its object apart.

use crate::cases::{Assembled, Case};
use std::collections::HashMap;
use std::fmt::Write;
use std::path::Path;
use std::process::{Command, Output};

/// What each case comes to, or the assembler's objection to it.
pub fn assemble(flags: &[&str], cases: &[Case]) -> Vec<Result<Assembled, String>> {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let mut results = vec![Ok(Assembled::default()); cases.len()];
    // An error in the text hides those that are found later, and leaves no object.
    loop {
        let owners = write_source(&folder.join("cases.s"), cases, &results);
        let done =
            llvm(folder, "llvm-mc", &[flags, &["--filetype=obj", "cases.s", "-o", "cases.o"]].concat());
        if done.status.success() {
            break;
        }
        let messages = String::from_utf8_lossy(&done.stderr);
        let errors =
            messages.lines().filter_map(|line| line.strip_prefix("cases.s:")?.split_once(" error: "));
        let errors: Vec<_> = errors.collect();
        assert!(!errors.is_empty(), "llvm-mc failed: {messages}");
        for (place, error) in errors {
            let line: usize = place.split(':').next().unwrap().parse().unwrap();
            results[owners[line - 1]] = Err(error.to_owned());
        }
    }

    let (code, relocations) = (code(folder), relocations(folder));
    let symbols = text_of(folder, "llvm-nm", &["--defined-only", "--portability", "--radix=d", "cases.o"]);
    let words = symbols.lines().map(|line| line.split(' ').collect::<Vec<_>>());
    let addresses: HashMap<&str, u32> = words.map(|words| (words[0], words[2].parse().unwrap())).collect();
    for (index, result) in results.iter_mut().enumerate() {
        let Ok(assembled) = result else { continue };
        let [start, end] = ["start", "end"].map(|edge| addresses[&*format!("{edge}.{index}")]);
        assembled.bytes = code[start as usize..end as usize].to_vec();
        let within =
            relocations[relocations.partition_point(|it| it.0 < start)..].iter().take_while(|it| it.0 < end);
        assembled.relocations =
            within.map(|&(offset, kind, addend)| (offset - start, kind, addend)).collect();
    }
    results
}

/// The code that the assembler makes of a text, all of which it must take.
pub fn code_of(flags: &[&str], text: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    std::fs::write(folder.join("cases.s"), text).unwrap();
    text_of(folder, "llvm-mc", &[flags, &["--filetype=obj", "cases.s", "-o", "cases.o"]].concat());
    code(folder)
}

fn code(folder: &Path) -> Vec<u8> {
    text_of(folder, "llvm-objcopy", &["--dump-section=.text=text", "cases.o", "copy.o"]);
    std::fs::read(folder.join("text")).unwrap()
}

/// Gives the case of each line.
fn write_source(path: &Path, cases: &[Case], results: &[Result<Assembled, String>]) -> Vec<usize> {
    let (mut source, mut owners) = (String::new(), Vec::new());
    for (index, case) in cases.iter().enumerate().filter(|(index, _)| results[*index].is_ok()) {
        let text =
            case.text.replace("{to}", &format!(".Lto{index}")).replace("{symbol}", &format!("symbol{index}"));
        let (before, distance, prefix) = (source.len(), case.distance, &case.prefix);
        writeln!(
            source,
            "\t{prefix}\nstart.{index}:\n.set .Lto{index}, start.{index} + {distance}\n\t{text}\nend.{index}:"
        )
        .unwrap();
        owners.extend(source[before..].lines().map(|_| index));
    }
    std::fs::write(path, source).unwrap();
    owners
}

/// In the order of their offsets.
fn relocations(folder: &Path) -> Vec<(u32, u32, Option<i64>)> {
    let listing = text_of(folder, "llvm-readelf", &["--relocations", "cases.o"]);
    let rows = listing.lines().filter_map(|line| {
        let words: Vec<&str> = line.split_whitespace().collect();
        let hex = |word: &str| u64::from_str_radix(word, 16).ok();
        let (offset, info) = (hex(words.first()?)?, hex(words.get(1)?)?);
        let kind = if words[1].len() == 8 { info & 0xff } else { info };
        let addend = match words[..] {
            [.., "+", addend] => Some(hex(addend)? as i64),
            [.., "-", addend] => Some(-(hex(addend)? as i64)),
            _ => None,
        };
        Some((offset as u32, kind as u32, addend))
    });
    let mut rows: Vec<_> = rows.collect();
    rows.sort_by_key(|row| row.0);
    rows
}

fn llvm(folder: &Path, name: &str, arguments: &[&str]) -> Output {
    let mut command = Command::new(Path::new("/usr/lib/llvm-22/bin").join(name));
    command
        .current_dir(folder)
        .args(arguments)
        .output()
        .unwrap_or_else(|cause| panic!("cannot run {name}: {cause}"))
}

fn text_of(folder: &Path, name: &str, arguments: &[&str]) -> String {
    let done = llvm(folder, name, arguments);
    assert!(done.status.success(), "{name} failed: {}", String::from_utf8_lossy(&done.stderr));
    String::from_utf8(done.stdout).unwrap()
}
