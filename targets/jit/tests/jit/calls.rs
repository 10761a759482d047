//! Calls to and from Rust and the C library.

use crate::{JIT, compile, define, function};
use patsel_jit::CType::*;
use patsel_jit::{Builder, Cond, Data, Linkage, Op, Signature, Type};
use std::ffi::CStr;

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
struct Mixed(f32, u8, f64);

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
struct Large([i64; 5]);

#[test]
fn structs_go_to_and_from_rust() {
    extern "C" fn join(mut large: Large, mixed: Mixed) -> Large {
        large.0[1] = (f64::from(mixed.0) * mixed.2) as i64 + i64::from(mixed.1);
        large
    }
    let (mixed, large) = (Struct(vec![F32, U8, F64]), Struct(vec![Array(Box::new(I64), 5)]));
    let signature = Signature::new([large.clone(), mixed.clone()], large.clone());
    let f: extern "C" fn(Mixed, Large) -> Large = function(&[mixed, large.clone()], large, |b, p| {
        let callee = b.constant(Type::I64, join as *const u8 as u64);
        b.call_indirect(callee, &signature, &[p[1], p[0]])
    });
    assert_eq!(f(Mixed(1.5, 200, 4.0), Large([1, 2, 3, 4, 5])), Large([1, 206, 3, 4, 5]));
}

#[test]
fn a_variadic_function_of_the_process_is_called() {
    let mut module = JIT.module();
    let signature = Signature::new([Pointer, U64, Pointer], I32).variadic();
    let snprintf = module.declare_function("snprintf", Linkage::Import, &signature).unwrap();
    let format = module.declare_data("format", Linkage::Local).unwrap();
    module.define_data(format, Data::bytes(c"%d %.2f %.2s".to_bytes_with_nul(), 1)).unwrap();
    let function = define(&mut module, &[Pointer, I32, F64], I32, |b, p| {
        let (size, format) = (b.constant(Type::I64, 32), b.address_of(format));
        let length = b.call(&snprintf, &[p[0], size, format, p[1], p[2], format]);
        b.ret(length);
    });
    let (f, mut text): (extern "C" fn(&mut [u8; 32], i32, f64) -> i32, _) =
        (compile(&module, &function), [0; 32]);
    assert_eq!((f(&mut text, -7, 2.5), CStr::from_bytes_until_nul(&text).unwrap()), (10, c"-7 2.50 %d"));
}

#[test]
fn a_variadic_function_is_defined() {
    let mut module = JIT.module();
    let function =
        module.declare_function("f", Linkage::Export, &Signature::new([F64], F64).variadic()).unwrap();
    let mut b = Builder::new(&function);
    let (mut total, list) = (b.parameter(0), b.va_start());
    for _ in 0..9 {
        let (count, float) = (b.va_arg(Type::I32, list), b.va_arg(Type::F64, list));
        let count = b.convert(Op::SITOFP, Type::F64, count);
        let product = b.binary(Op::FMUL, count, float);
        total = b.binary(Op::FADD, total, product);
    }
    b.ret(total);
    module.define_function(b.finish().unwrap()).unwrap();
    let f: unsafe extern "C" fn(f64, ...) -> f64 = compile(&module, &function);
    // SAFETY: these are the eighteen that it reads.
    let total = unsafe { f(0.5, 1, 1e0, 2, 1e1, 3, 1e2, 4, 1e3, 5, 1e4, 6, 1e5, 7, 1e6, 8, 1e7, 9, 1e8) };
    assert_eq!(total, 987_654_321.5);
}

#[test]
fn tail_calls_take_no_stack() {
    let (mut module, signature) = (JIT.module(), Signature::new([U32], Bool));
    let [even, odd] =
        ["even", "odd"].map(|name| module.declare_function(name, Linkage::Local, &signature).unwrap());
    for (function, is_even) in [(&even, true), (&odd, false)] {
        let mut b = Builder::new(function);
        let (n, done, more) = (b.parameter(0), b.block(), b.block());
        let (one, answer) = (b.constant(Type::I32, 1), b.constant(Type::I1, is_even));
        let (is_zero, less) = (b.compare(Cond::ULT, n, one), b.binary(Op::SUB, n, one));
        b.branch(is_zero, done, more);
        b.switch_to(done);
        b.ret(answer);
        b.switch_to(more);
        let address = b.address_of(&even);
        if is_even {
            b.tail_call(&odd, &[less])
        } else {
            b.tail_call_indirect(address, &signature, &[less])
        }
        module.define_function(b.finish().unwrap()).unwrap();
    }
    let f: extern "C" fn(u32) -> bool = compile(&module, &even);
    assert_eq!((f(10_000_000), f(10_000_001)), (true, false));
}

#[test]
fn a_local_function_does_not_stand_in_for_the_c_librarys() {
    let mut module = JIT.module();
    let own = module.declare_function("fmod", Linkage::Local, &Signature::new([F64, F64], F64)).unwrap();
    let mut b = Builder::new(&own);
    let first = b.parameter(0);
    b.ret(first);
    module.define_function(b.finish().unwrap()).unwrap();
    let remainder = define(&mut module, &[F64, F64], F64, |b, p| {
        let remainder = b.binary(Op::FREM, p[0], p[1]);
        b.ret(remainder);
    });
    let f: extern "C" fn(f64, f64) -> f64 = compile(&module, &remainder);
    assert_eq!(f(7.5, 2.0), 1.5);
}

#[test]
fn values_outlive_a_second_return() {
    let mut module = JIT.module();
    let mut import = |name, signature| module.declare_function(name, Linkage::Import, &signature).unwrap();
    let set = import("_setjmp", Signature::new([Pointer], I32));
    let jump = import("_longjmp", Signature::new([Pointer, I32], Void));
    let labs = import("labs", Signature::new([I64], I64));
    let sum = define(&mut module, &[I64], I64, |b, p| {
        let (buffer, [first, round, leave, second]) = (b.stack_slot(512, 16), [(); 4].map(|()| b.block()));
        let kept = [(); 12].map(|()| b.call(&labs, &[p[0]]));
        let (status, zero) = (b.call(&set, &[buffer]), b.constant(Type::I32, 0));
        let is_first = b.compare(Cond::EQ, status, zero);
        b.branch(is_first, first, second);

        // Copies of them count up, in whatever places the allocator thinks free.
        b.switch_to(first);
        let counters = kept.map(|_| b.variable(Type::I64));
        counters.iter().zip(kept).for_each(|(&counter, value)| b.set(counter, value));
        b.jump(round);
        b.switch_to(round);
        let [one, limit] = [1, 1000].map(|number| b.constant(Type::I64, number));
        let counts = counters.map(|counter| {
            let old = b.get(counter);
            let new = b.binary(Op::ADD, old, one);
            b.set(counter, new);
            b.call(&labs, &[new])
        });
        let goes_on = b.compare(Cond::SLT, counts[11], limit);
        b.branch(goes_on, round, leave);
        b.switch_to(leave);
        let status = b.constant(Type::I32, 1);
        b.call(&jump, &[buffer, status]);
        b.unreachable();

        b.switch_to(second);
        let sum = kept.into_iter().reduce(|sum, value| b.binary(Op::ADD, sum, value));
        b.ret(sum);
    });
    let f: extern "C" fn(i64) -> i64 = compile(&module, &sum);
    assert_eq!(f(-7), 84);
}
