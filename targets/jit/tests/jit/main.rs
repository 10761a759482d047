//! Built functions, run on this computer.

#![cfg(target_os = "linux")]
#![allow(unsafe_code, reason = "each test calls what it has compiled")]

mod calls;
mod code;
mod control;
mod heap;
mod operations;
mod stack;
mod unwinding;

use patsel_jit::{Builder, CType, Code, Function, Jit, Linkage, Module, Signature, Value};
use std::sync::LazyLock;

static JIT: LazyLock<Jit> = LazyLock::new(|| Jit::new().unwrap());

/// `F` is an `extern "C" fn` of the function's signature.
fn callable<F: Copy>(code: &Code, function: &Function) -> F {
    // SAFETY: the tests name the right types, and keep the code while they call it.
    unsafe { std::mem::transmute_copy(&code.address(function).unwrap()) }
}

/// `build` gets the function's parameters, and ends its last block.
fn define(
    module: &mut Module,
    parameters: &[CType],
    result: CType,
    build: impl FnOnce(&mut Builder, &[Value]),
) -> Function {
    let function =
        module.declare_function("f", Linkage::Local, &Signature::new(parameters.to_vec(), result)).unwrap();
    let mut b = Builder::new(&function);
    let parameters = Vec::from_iter((0..parameters.len()).map(|index| b.parameter(index)));
    build(&mut b, &parameters);
    module.define_function(b.finish().unwrap()).unwrap();
    function
}

/// The code is never freed.
fn compile<F: Copy>(module: &Module, function: &Function) -> F {
    callable(Box::leak(Box::new(JIT.compile(module).unwrap())), function)
}

/// A function that returns what `build` gives.
fn function<F: Copy>(
    parameters: &[CType],
    result: CType,
    build: impl FnOnce(&mut Builder, &[Value]) -> Value,
) -> F {
    let mut module = JIT.module();
    let function = define(&mut module, parameters, result, |b, parameters| {
        let result = build(b, parameters);
        b.ret(result);
    });
    compile(&module, &function)
}
