//! Panics and exceptions that pass through compiled code, or stop there.

use crate::{JIT, callable, compile, define};
use patsel_jit::CType::*;
use patsel_jit::{Builder, CType, Function, Linkage, Module, Op, Signature, Type, Value};
use std::ffi::{c_char, c_int, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

extern "C-unwind" fn fails_at_three(number: i64) -> i64 {
    if number == 3 { resume_unwind(Box::new(number)) } else { number + 1 }
}

fn step(b: &mut Builder, number: Value) -> Value {
    let callee = b.constant(Type::I64, fails_at_three as *const u8 as u64);
    b.call_indirect(callee, &Signature::new([I64], I64), &[number])
}

fn import(module: &mut Module, name: &str, parameters: &[CType], result: CType) -> Function {
    module.declare_function(name, Linkage::Import, &Signature::new(parameters.to_vec(), result)).unwrap()
}

#[test]
fn a_panic_passes_through_code_that_takes_the_place_of_other_code() {
    for size in [8, 800, 80, 9_000, 200_000] {
        let mut module = JIT.module();
        let function = define(&mut module, &[I64], I64, |b, p| {
            let slot = b.stack_slot(size, 8);
            b.store(p[0], slot);
            let (next, kept) = (step(b, p[0]), b.load(Type::I64, slot));
            let sum = b.binary(Op::ADD, next, kept);
            b.ret(sum);
        });
        let code = JIT.compile(&module).unwrap();
        let f: extern "C-unwind" fn(i64) -> i64 = callable(&code, &function);
        assert_eq!(f(1), 3);
        assert_eq!(catch_unwind(|| f(3)).unwrap_err().downcast_ref(), Some(&3i64));
    }
}

#[test]
fn a_cleanup_sees_the_variables_of_the_call_that_failed() {
    let mut module = JIT.module();
    let personality = import(&mut module, "__gcc_personality_v0", &[], Void);
    let function = define(&mut module, &[I64, Pointer], I64, |b, p| {
        let (pad, reached) = (b.block(), b.variable(Type::I64));
        b.unwind_to(pad);
        let last = (0..3).fold(p[0], |number, _| {
            b.set(reached, number);
            step(b, number)
        });
        b.ret(last);

        b.switch_to(pad);
        let (exception, reached) = (b.cleanup_pad(&personality), b.get(reached));
        let steps = b.binary(Op::SUB, reached, p[0]);
        b.store(steps, p[1]);
        b.resume(exception);
    });
    let f: extern "C-unwind" fn(i64, &mut i64) -> i64 = compile(&module, &function);
    for (start, outcome) in [(0, (Some(3), -1)), (1, (None, 2)), (2, (None, 1)), (3, (None, 0))] {
        let mut steps = -1;
        assert_eq!((catch_unwind(AssertUnwindSafe(|| f(start, &mut steps))).ok(), steps), outcome);
    }
}

#[test]
#[ignore = "needs libstdc++"]
fn an_exception_of_cpp_is_caught() {
    const NOW_AND_GLOBAL: c_int = 0x102;
    unsafe extern "C" {
        fn dlopen(path: *const c_char, flags: c_int) -> *mut c_void;
    }
    // SAFETY: it is the system's own library.
    assert!(!unsafe { dlopen(c"libstdc++.so.6".as_ptr(), NOW_AND_GLOBAL) }.is_null());

    let mut module = JIT.module();
    let personality = import(&mut module, "__gxx_personality_v0", &[], Void);
    let allocate = import(&mut module, "__cxa_allocate_exception", &[U64], Pointer);
    let throw = import(&mut module, "__cxa_throw", &[Pointer, Pointer, Pointer], Void);
    let begin_catch = import(&mut module, "__cxa_begin_catch", &[Pointer], Pointer);
    let end_catch = import(&mut module, "__cxa_end_catch", &[], Void);
    let long = module.declare_data("_ZTIl", Linkage::Import).unwrap();
    let function = define(&mut module, &[I64], I64, |b, p| {
        let (pad, size, null, long) =
            (b.block(), b.constant(Type::I64, 8), b.constant(Type::I64, 0), b.address_of(long));
        let thrown = b.call(&allocate, &[size]);
        b.store(p[0], thrown);
        b.unwind_to(pad);
        b.call(&throw, &[thrown, long, null]);
        b.unreachable();

        b.switch_to(pad);
        b.unwind_to(None);
        let exception = b.catch_pad(&personality);
        let caught = b.call(&begin_catch, &[exception]);
        let value = b.load(Type::I64, caught);
        b.call(&end_catch, &[]);
        let product = b.binary(Op::MUL, value, p[0]);
        b.ret(product);
    });
    assert_eq!(compile::<extern "C" fn(i64) -> i64>(&module, &function)(12), 144);
}
