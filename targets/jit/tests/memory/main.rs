//! Code that is loaded into this process.

#![cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
#![allow(unsafe_code)]

use patsel::backend::{Compiler, Image, Options, Report, Target, process_symbol};
use patsel::ir::Source;
use std::sync::atomic::{AtomicI64, Ordering};

const TARGETS: &[&dyn Target] = &[
    #[cfg(target_arch = "x86_64")]
    &patsel_x86::X86,
    #[cfg(target_arch = "aarch64")]
    &patsel_aarch64::AArch64,
];

fn try_load(text: &str, own: &[(&str, usize)]) -> Result<Image, String> {
    let (source, options) = (Source::new("test.ll", text), Options::for_host(TARGETS).unwrap());
    let resolve =
        |name: &str| own.iter().find(|own| own.0 == name).map(|own| own.1).or_else(|| process_symbol(name));
    let compiler = Compiler::new(&source, TARGETS, &options).map_err(|error| error.to_string())?;
    compiler.load(&resolve, &mut Report::default()).map_err(|error| error.to_string())
}

fn load(text: &str, own: &[(&str, usize)]) -> Image {
    try_load(text, own).unwrap()
}

fn call(image: &Image, name: &str, argument: i64) -> i64 {
    // SAFETY: the tests name only functions of this type, and the image outlives the call.
    unsafe {
        std::mem::transmute::<*const u8, extern "C" fn(i64) -> i64>(image.find(name).unwrap())(argument)
    }
}

/// The start, end and permissions of each mapping of the process.
fn mappings() -> Vec<(usize, usize, String)> {
    let describe = |line: &str| {
        let mut words = line.split([' ', '-']);
        let [start, end] = [(); 2].map(|()| usize::from_str_radix(words.next().unwrap(), 16).unwrap());
        (start, end, line.split(' ').nth(1).unwrap().into())
    };
    std::fs::read_to_string("/proc/self/maps").unwrap().lines().map(describe).collect()
}

fn permissions(address: *const u8) -> String {
    mappings().into_iter().find(|&(start, end, _)| (start..end).contains(&address.addr())).unwrap().2
}

const COUNTER: &str =
    "@total = global i64 40\n@step = constant i64 2\n@zeros = common global [9 x i64] zeroinitializer
    define i64 @add(i64 %n) {
      %old = load i64, ptr @total\n  %step = load volatile i64, ptr @step\n  %zero = load i64, ptr @zeros
      %more = mul i64 %n, %step\n  %sum = add i64 %old, %more\n  %new = add i64 %sum, %zero
      store i64 %new, ptr @total\n  ret i64 %new\n}";

#[test]
fn no_page_is_both_written_and_run() {
    let image = load(COUNTER, &[]);
    assert_eq!([call(&image, "add", 1), call(&image, "add", 4)], [42, 50]);
    let of = |name| permissions(image.find(name).unwrap());
    assert_eq!([of("add"), of("step"), of("total"), of("zeros")], ["r-xp", "r-xp", "rw-p", "rw-p"]);
    let mixed = "@v = global i8 1, section \"both\"\ndefine void @f() section \"both\" { ret void }";
    assert!(try_load(mixed, &[]).unwrap_err().contains("both written and run"));
}

#[test]
fn an_image_goes_to_another_thread() {
    let image = load(COUNTER, &[]);
    assert_eq!(std::thread::spawn(move || call(&image, "add", 5)).join().unwrap(), 50);
}

#[test]
fn each_thread_has_its_own_variables() {
    let image =
        load(&COUNTER.replace("= global", "= thread_local global").replace("common", "thread_local"), &[]);
    assert_eq!(call(&image, "add", 1), 42);
    assert_eq!(std::thread::scope(|threads| threads.spawn(|| call(&image, "add", 5)).join().unwrap()), 50);
    assert_eq!((call(&image, "add", 2), image.find("total")), (46, None));
}

#[test]
fn calls_and_data_are_reached_at_any_distance() {
    let user =
        "declare dso_local i64 @add(i64)\n@total = external dso_local global i64\n@table = constant ptr @add
        define i64 @f(i64 %n) {
          %first = call i64 @add(i64 %n)\n  store i64 100, ptr @total
          %pointer = load volatile ptr, ptr @table\n  %second = call i64 %pointer(i64 %first)
          %third = tail call i64 @add(i64 %second)\n  ret i64 %third\n}";
    let far = load(COUNTER, &[]);
    let own = ["add", "total"].map(|name| (name, far.find(name).unwrap().expose_provenance()));
    // Each copy that is kept pushes the next one further away, until no instruction reaches.
    let (wide, mut copies) = (format!("{user}\n@wide = global [500000000 x i8] zeroinitializer"), Vec::new());
    let near = loop {
        match load(&wide, &own) {
            copy if copy.find("f").unwrap().addr().abs_diff(own[0].1) > 1 << 32 => break copy,
            copy => copies.push(copy),
        }
    };
    assert_eq!(call(&near, "f", 1), 184 * 3);
}

#[test]
fn the_process_and_the_user_give_symbols() {
    static SEEN: AtomicI64 = AtomicI64::new(0);
    extern "C" fn note(number: i64) {
        SEEN.store(number, Ordering::Relaxed);
    }
    let text =
        "declare void @note(i64)\ndeclare i32 @snprintf(ptr, i64, ptr, ...)\ndeclare double @cbrt(double)
        declare i64 @atol(ptr)\ndeclare extern_weak void @absent()\ndeclare void @unused()
        @format = private constant [10 x i8] c\"%ld%.0f%d\\00\"
        define i64 @f(i64 %n) {
          %text = alloca [32 x i8]\n  %root = call double @cbrt(double 27.0)
          call i32 (ptr, i64, ptr, ...) @snprintf(ptr %text, i64 32, ptr @format, i64 %n, double %root, i32 4)
          %number = call i64 @atol(ptr %text)\n  call void @note(i64 %number)
          %wide = zext i64 %number to i128\n  %high = shl i128 %wide, 70\n  %quotient = udiv i128 %high, %wide
          %top = lshr i128 %quotient, 68\n  %four = trunc i128 %top to i64
          %null = ptrtoint ptr @absent to i64\n  %sum = add i64 %four, %null\n  ret i64 %sum\n}";
    let image = load(text, &[("note", (note as *const ()).expose_provenance())]);
    assert_eq!((call(&image, "f", 12), SEEN.load(Ordering::Relaxed)), (4, 1234));
    assert!(try_load(text, &[]).unwrap_err().contains("the symbol `note` is not defined"));
}

#[test]
fn a_sections_bound_is_not_taken_for_absent() {
    let text = "@a = global i32 1, section \"own\"\n@__start_own = extern_weak global i32
        define ptr @f() {\n  ret ptr @__start_own\n}";
    assert!(try_load(text, &[]).unwrap_err().contains("`__start_own`"));
}

#[test]
fn dropping_frees_the_memory() {
    let text = "@huge = global [268435456 x i8] zeroinitializer, align 268435456\n";
    let mapped = || {
        mappings()
            .iter()
            .filter(|(start, end, _)| end - start >= 1 << 28)
            .map(|(start, end, _)| end - start)
            .sum::<usize>()
    };
    for _ in 0..200 {
        assert_eq!(load(text, &[]).find("huge").unwrap().addr() % (1 << 28), 0);
    }
    assert!(mapped() < 100 << 28);
}

#[test]
fn the_perf_map_names_functions() {
    let image = load(COUNTER, &[]);
    image.write_perf_map().unwrap();
    let path = format!("/tmp/perf-{}.map", std::process::id());
    let map = std::fs::read_to_string(&path).unwrap();
    std::fs::remove_file(path).unwrap();
    let [address, size, "add"] = Vec::from_iter(map.split_whitespace())[..] else { panic!("{map}") };
    assert_eq!(usize::from_str_radix(address, 16), Ok(image.find("add").unwrap().addr()));
    assert!((8..200).contains(&usize::from_str_radix(size, 16).unwrap()));
}

#[test]
fn what_cannot_run_here_is_refused_by_name() {
    let refusal = |text| try_load(text, &[]).unwrap_err();
    assert!(refusal("target triple = \"riscv64-linux-gnu\"").contains("`riscv64-linux-gnu` cannot run on"));
    let foreign = "@errno = external thread_local global i8\ndefine ptr @f() { ret ptr @errno }";
    assert!(refusal(foreign).contains("thread-local variables, and not `errno`"));
    let error = Options::for_host(&[]).unwrap_err().to_string();
    assert_eq!(error, format!("the JIT has no target for {}", std::env::consts::ARCH));

    let text = format!("target triple = \"{}\"", std::env::consts::ARCH);
    let (source, options) = (Source::new("test.ll", text), Options::default());
    let loaded = Compiler::new(&source, TARGETS, &options).unwrap().load(&|_| None, &mut Report::default());
    assert!(loaded.unwrap_err().to_string().contains("Options::for_host"));
}
