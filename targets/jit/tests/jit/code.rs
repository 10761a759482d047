//! Linking, data, threads, and the life of code.

use crate::{JIT, callable, compile, define};
use patsel_jit::CType::{I64, Void};
use patsel_jit::{Body, Builder, Code, Data, Function, Jit, Linkage, Module, Op, Signature, Type};
use std::sync::atomic::{AtomicI64, Ordering};

fn constant_body(function: &Function, number: i64) -> Body {
    let mut b = Builder::new(function);
    let number = b.constant(Type::I64, number);
    b.ret(number);
    b.finish().unwrap()
}

fn declare(module: &mut Module, name: &str, linkage: Linkage) -> Function {
    module.declare_function(name, linkage, &Signature::new([], I64)).unwrap()
}

fn constant(number: i64) -> (Code, Function) {
    let mut module = JIT.module();
    let function = declare(&mut module, "constant", Linkage::Export);
    module.define_function(constant_body(&function, number)).unwrap();
    (JIT.compile(&module).unwrap(), function)
}

fn call(code: &Code, function: &Function) -> i64 {
    callable::<extern "C" fn() -> i64>(code, function)()
}

#[test]
fn data_holds_bytes_and_addresses() {
    let mut module = JIT.module();
    let [table, cells] = ["table", "cells"].map(|name| module.declare_data(name, Linkage::Export).unwrap());
    let five = declare(&mut module, "five", Linkage::Local);
    module.define_function(constant_body(&five, 5)).unwrap();
    module.define_data(table, Data::zeros(16, 8).address_at(8, cells, 8).address_at(0, &five, 0)).unwrap();
    module.define_data(cells, Data::bytes([1i64, 100].map(i64::to_le_bytes).concat(), 8).writable()).unwrap();
    let function = define(&mut module, &[], I64, |b, _| {
        let first = b.address_of(table);
        let second = b.offset_by(first, 8);
        let (callee, cell) = (b.load(Type::I64, first), b.load(Type::I64, second));
        let (step, old) = (b.call_indirect(callee, &Signature::new([], I64), &[]), b.load(Type::I64, cell));
        let new = b.binary(Op::ADD, old, step);
        b.store(new, cell);
        b.ret(new);
    });
    let f: extern "C" fn() -> i64 = compile(&module, &function);
    assert_eq!([f(), f()], [105, 110]);
}

/// The test's own statics are far from any new mapping.
#[test]
fn imports_are_the_users_first_and_may_be_replaced() {
    static FAR: AtomicI64 = AtomicI64::new(0);
    let (mut jit, mut module) = (JIT.clone(), JIT.module());
    let (getpid, far) = (
        declare(&mut module, "getpid", Linkage::Import),
        module.declare_data("far away", Linkage::Import).unwrap(),
    );
    let function = define(&mut module, &[], I64, |b, _| {
        let (number, address) = (b.call(&getpid, &[]), b.address_of(far));
        b.store(number, address);
        b.ret(number);
    });
    let missing = jit.compile(&module).unwrap_err().to_string();
    assert!(missing.contains("`far away` is not defined"), "{missing}");

    jit.define("far away", FAR.as_ptr().cast());
    assert_eq!(call(&jit.compile(&module).unwrap(), &function) as u32, std::process::id());
    for number in [-1, -2] {
        let (theirs, replacement) = constant(number);
        jit.define("getpid", theirs.address(&replacement).unwrap());
        let code = jit.compile(&module).unwrap();
        assert_eq!((call(&code, &function), FAR.load(Ordering::Relaxed)), (number, number));
        assert_eq!(code.address(&replacement).unwrap_err().to_string(), "the symbol is another module's");
        assert_eq!(code.address(far).unwrap_err().to_string(), "the symbol is not defined in this code");
    }
}

#[test]
fn threads_build_one_module_and_compile_their_own() {
    let mut module = JIT.module();
    let functions = Vec::from_iter((0..4).map(|_| declare(&mut module, "f", Linkage::Local)));
    let start = |(number, function)| {
        std::thread::spawn(move || (constant_body(&function, number), constant(-number)))
    };
    for (number, thread) in (0..).zip(Vec::from_iter((0..).zip(functions.clone()).map(start))) {
        let (body, (code, function)) = thread.join().unwrap();
        module.define_function(body).unwrap();
        assert_eq!(call(&code, &function), -number);
    }
    let code = std::thread::spawn(move || JIT.compile(&module).unwrap()).join().unwrap();
    assert_eq!(Vec::from_iter(functions.iter().map(|function| call(&code, function))), [0, 1, 2, 3]);
}

/// Other tests map pages meanwhile, but far fewer.
#[test]
fn dropped_code_gives_its_memory_back() {
    let executable_bytes = || -> u64 {
        let size = |line: &str| {
            let (start, end) = line.split_once(" r-xp 00000000 00:00 0")?.0.split_once('-')?;
            Some(u64::from_str_radix(end, 16).ok()? - u64::from_str_radix(start, 16).ok()?)
        };
        std::fs::read_to_string("/proc/self/maps").unwrap().lines().filter_map(size).sum()
    };
    let kept = Vec::from_iter((0..500).map(constant));
    let with_500 = executable_bytes();
    assert!(with_500 >= 500 * 4096);
    drop(kept);
    for number in 0..1000 {
        let (code, function) = constant(number);
        assert_eq!(call(&code, &function), number);
    }
    assert!(executable_bytes() < with_500);
}

/// Small images are cut from one mapping, and the largest of these has its own.
#[test]
fn images_of_any_size_outlive_their_neighbours() {
    let counter = |pages: u64| {
        let mut module = JIT.module();
        let cells = module.declare_data("cells", Linkage::Local).unwrap();
        module.define_data(cells, Data::zeros(pages << 12, 8).writable()).unwrap();
        let function = define(&mut module, &[], I64, |b, _| {
            let (start, step) = (b.address_of(cells), b.constant(Type::I64, pages));
            let last = b.offset_by(start, (pages as i64) * 4096 - 8);
            let old = b.load(Type::I64, last);
            let new = b.binary(Op::ADD, old, step);
            b.store(new, last);
            b.ret(new);
        });
        (pages as i64, JIT.compile(&module).unwrap(), function)
    };
    let mut all = Vec::from_iter((1..20).map(counter));
    all.iter().for_each(|(pages, code, function)| assert_eq!(call(code, function), *pages));
    all.retain(|(pages, ..)| pages % 2 == 1);
    all.iter().for_each(|(pages, code, function)| assert_eq!(call(code, function), 2 * pages));
}

#[test]
fn options_are_honoured_or_refused() {
    let error = Jit::with_options(|options| options.features = "+no-such".into()).unwrap_err();
    assert_eq!(error.to_string(), "unknown feature `no-such`");
    let assembly = |jit: &Jit| {
        let mut module = jit.module();
        define(&mut module, &[], Void, |b, _| b.ret(None));
        module.assembly().unwrap()
    };
    let framed = Jit::with_options(|options| options.frame_pointer = patsel_jit::FramePointer::All).unwrap();
    assert!(assembly(&framed).lines().count() > assembly(&JIT).lines().count());
}

#[test]
fn the_perf_map_names_the_function() {
    let (code, function) = constant(1);
    code.write_perf_map().unwrap();
    let path = format!("/tmp/perf-{}.map", std::process::id());
    let map = std::fs::read_to_string(&path).unwrap();
    std::fs::remove_file(path).unwrap();
    let line = map.lines().last().unwrap();
    assert!(
        line.starts_with(&format!("{:x} ", code.address(&function).unwrap().addr()))
            && line.ends_with(" constant")
    );
}

#[test]
fn every_handle_may_cross_threads() {
    fn is_shared<T: Send + Sync + 'static>() {}
    is_shared::<(Jit, Module, Function, Builder, Body, Code, Data, patsel_jit::Error)>();
}

#[test]
fn an_object_file_has_the_bytes_that_are_loaded() {
    let mut module = JIT.module();
    let function = declare(&mut module, "answer", Linkage::Export);
    module.define_function(constant_body(&function, 0x1234_5678_9abc)).unwrap();
    let (object, code) = (module.object().unwrap(), JIT.compile(&module).unwrap());
    // SAFETY: the function is longer than that, and `code` keeps it mapped.
    let loaded = unsafe { std::slice::from_raw_parts(code.address(&function).unwrap(), 8) };
    assert!(object.starts_with(b"\x7fELF") && object.windows(8).any(|bytes| bytes == loaded));
}
