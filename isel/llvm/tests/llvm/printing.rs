use crate::{EVERYTHING, dump, expect_file};
use patsel_core::{Op, Type};
use patsel_ir::{Block, Function, Source};
use patsel_llvm::{File, Options};
use patsel_rewrite::{Build, Operation};
use std::io::Write;
use std::process::{Command, Stdio};

pub fn edited(text: impl AsRef<[u8]>, edit: impl Fn(&mut Function)) -> Result<String, String> {
    let source = Source::new("in.ll", text.as_ref());
    let printed = File::read(&source, &Options::default()).and_then(|file| {
        file.print_edited(|function| {
            edit(function);
            Ok(())
        })
    });
    printed.map(|bytes| String::from_utf8(bytes).unwrap()).map_err(|error| source.describe(&error))
}

/// Builds each integer `add` and `mul` anew, and removes what is dead.
fn rebuild(function: &mut Function) {
    function.clear_unreachable_blocks();
    for old in function.values() {
        if matches!(function.op(old), Op::ADD | Op::MUL) && function.block_of(old).is_some() {
            let swapped = [function.operand(old, 1), function.operand(old, 0)];
            let new = function.build(old, Operation::new(function.op(old), function.ty(old)), &swapped);
            function.replace(old, new);
        }
    }
    function.remove_dead_code();
}

/// Operations that LLVM lacks, in a function whose names could clash with new ones.
fn with_foreign_operations() -> String {
    let text = "define void @f(i128 %t.1, <2 x i8> %v, i32) {\n  ret void\n}\n";
    let printed = edited(text, |function| {
        let (root, arguments) = (function.first(Block::ENTRY).unwrap(), function.arguments().to_vec());
        let vector = function.ty(arguments[1]);
        function.build(root, Operation::new(Op::MULHU, Type::I128), &[arguments[0]; 2]);
        function.build(root, Operation::new(Op::MULHS, vector), &[arguments[1]; 2]);
        function.build(root, Operation::new(Op::SADD_OVERFLOW, Type::I1.with_lanes(2)), &[arguments[1]; 2]);
        function.build(root, Operation::new(Op::ABS, Type::I32), &[arguments[2]]);
        function.build(root, Operation::new(Op::SPLAT_VECTOR, vector), &[arguments[2]]);
    });
    printed.unwrap()
}

#[test]
fn edits_show_and_the_rest_stays() {
    expect_file("everything.edited.ll", &edited(EVERYTHING, rebuild).unwrap());
    expect_file("foreign.ll", &with_foreign_operations());
}

#[test]
fn printing_settles() {
    let once = edited(EVERYTHING, Function::remove_dead_code).unwrap();
    assert!(once.contains("tail call range(i32 0, 33) i32 @llvm.ctlz.i32(i32 %both, i1 true)"));
    let twice = edited(&once, Function::remove_dead_code).unwrap();
    assert_eq!(dump(twice).unwrap(), dump(once).unwrap());
}

#[test]
fn a_numbered_value_that_moves_is_renamed() {
    let text = "define i8 @f(i8 %0) {\n  %2 = add i8 %0, 1\n  %3 = sub i8 %0, 1\n  ret i8 %2\n}\n";
    let printed = edited(text, |function| {
        let first = function.first(Block::ENTRY).unwrap();
        function.move_after(first, function.next(first).unwrap());
    });
    assert_eq!(
        printed.unwrap(),
        "define i8 @f(i8 %0) {\n1:\n  %3 = sub i8 %0, 1\n  %t.1 = add i8 %0, 1\n  ret i8 %t.1\n}\n"
    );
}

#[test]
#[ignore = "needs LLVM 22"]
fn llvm_accepts_what_is_printed() {
    for text in [
        EVERYTHING.to_owned(),
        edited(EVERYTHING, |_| {}).unwrap(),
        edited(EVERYTHING, rebuild).unwrap(),
        with_foreign_operations(),
    ] {
        let mut opt = Command::new("opt-22");
        let mut opt = opt
            .args(["-passes=verify", "-disable-output"])
            .stdin(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        opt.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
        let output = opt.wait_with_output().unwrap();
        // Broken debug information is only a warning.
        assert_eq!((String::from_utf8_lossy(&output.stderr).as_ref(), output.status.success()), ("", true));
    }
}
