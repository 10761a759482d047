//! A mistake is an error that says where it is.

use super::backend;
use patsel::build::{
    Access, Builder, CType, Data, Error, Function, Linkage, Module, Rounding, Signature, Value,
};
use patsel::{Cond, Flags, Op, Operation, Type};
use std::sync::LazyLock;
use std::sync::atomic::Ordering;

fn module() -> Module {
    static BACKEND: LazyLock<patsel::build::Backend> =
        LazyLock::new(|| backend(&patsel_riscv::RiscV, "riscv64", "+m,+a,+f,+d"));
    Module::new(&BACKEND)
}

fn declare(module: &mut Module, name: &str, parameters: &[CType], result: CType) -> Function {
    module.declare_function(name, Linkage::Export, &Signature::new(parameters.to_vec(), result)).unwrap()
}

/// All but the position.
fn text(error: Error) -> String {
    assert_eq!(error.location().unwrap().file(), file!(), "{error}");
    error.to_string().split_once(": ").unwrap().1.into()
}

/// `build` gets the parameters of a void function: an i32, an address and an f64.
fn check(wanted: &str, build: impl FnOnce(&mut Builder, [Value; 3], &Function)) {
    let function = declare(&mut module(), "f", &[CType::I32, CType::Pointer, CType::F64], CType::Void);
    let mut b = Builder::new(&function);
    let parameters = [0, 1, 2].map(|index| b.parameter(index));
    build(&mut b, parameters, &function);
    let found = text(b.finish().unwrap_err());
    assert!(found.starts_with(&format!("in `f`: {wanted}")), "{found}");
}

#[test]
fn an_error_has_the_function_the_operation_and_the_line_of_the_first_mistake() {
    let mut b = Builder::new(&declare(&mut module(), "f", &[CType::I32, CType::I64], CType::I32));
    let (x, y) = (b.parameter(0), b.parameter(1));
    let (product, line) = (b.binary(Op::MUL, x, y), line!());
    let worse = b.binary(Op::FADD, product, y);
    b.ret(worse);
    let error = b.finish().unwrap_err();
    assert_eq!(
        (error.symbol(), error.operation(), error.location().unwrap().line()),
        (Some("f"), Some("mul"), line)
    );
    assert_eq!(text(error), "in `f`: `mul` cannot take (i32, i64) and give i32");
}

#[test]
fn arithmetic() {
    check("`parameter`: there is no parameter 3 among 3", |b, _, _| _ = b.parameter(3));
    check("`constant`: 256 does not fit i8", |b, _, _| _ = b.constant(Type::I8, 256));
    check("`constant`: -129 does not fit i8", |b, _, _| _ = b.constant(Type::I8, -129));
    check("`constant`: f64 is not an integer", |b, _, _| _ = b.constant(Type::F64, 1));
    check("`variable`: void is not the type of", |b, _, _| _ = b.variable(Type::VOID));
    check("`call`: this is not arithmetic", |b, [x, ..], _| _ = b.unary(Op::CALL, x));
    check("`icmp` cannot have the condition `oeq`", |b, [x, ..], _| _ = b.compare(Cond::OEQ, x, x));
    check("`zext` cannot take (i64) and give i8", |b, [_, p, _], _| _ = b.convert(Op::ZEXT, Type::I8, p));
    check("`round`: i32 is not a float", |b, [x, ..], _| _ = b.round(Rounding::Up, x));
    check("`xor` cannot have the flag `nsw`", |b, [x, ..], _| {
        b.operation(Operation::new(Op::XOR, Type::I32).with_flags(Flags::NSW), &[x, x]);
    });
    check("`vector`: a vector has 1 to 65535 lanes, not 0", |b, _, _| _ = b.vector(&[]));
    check("`shuffle`: two of v2i32 have no lane 4", |b, [x, ..], _| {
        let pair = b.vector(&[x, x]);
        b.shuffle(pair, pair, &[4]);
    });
}

#[test]
fn memory_and_calls() {
    check("`load`: an address must be i64, not i32", |b, [x, ..], _| _ = b.load(Type::I8, x));
    check("`store`: an alignment is a power of two", |b, [x, p, _], _| {
        b.store_with(x, p, Access::default().align(3))
    });
    check("`atomic_store`: the ordering cannot be Acquire", |b, [x, p, _], _| {
        b.atomic_store(x, p, Ordering::Acquire)
    });
    check("`call`: the callee takes 3 arguments, not 1", |b, [x, ..], f| _ = b.call(f, &[x]));
    check("`call`: argument 2 must be f64, not i32", |b, [x, p, _], f| _ = b.call(f, &[x, p, x]));
    check("`fneg`: the value is the result of a void call", |b, all, f| {
        let nothing = b.call(f, &all);
        b.unary(Op::FNEG, nothing);
    });
    check("`call_indirect`: an unnamed argument is an i32, an i64 or an f64, not f32", |b, [_, p, _], _| {
        let single = b.f32(1.0);
        b.call_indirect(p, &Signature::new([], CType::Void).variadic(), &[single]);
    });
    check("`tail_call_indirect`: the callee's result is not this function's", |b, [_, p, _], _| {
        b.tail_call_indirect(p, &Signature::new([], CType::I8), &[])
    });
    check("`va_start`: the function is not variadic", |b, _, _| _ = b.va_start());
    check("`ret`: the function is void", |b, [x, ..], _| b.ret(x));
}

#[test]
fn control_flow() {
    check("`Builder::new`: the block that this starts does not end", |_, _, _| {});
    check("`block`: the block that this starts does not end", |b, _, _| {
        let next = b.block();
        b.jump(next);
    });
    check("`ret`: the block has ended", |b, _, _| (0..2).for_each(|_| b.ret(None)));
    check("`switch`: this `switch` has the case 4294967295 twice", |b, [x, ..], _| {
        let next = b.block();
        b.switch(x, &[(-1, next), (u32::MAX.into(), next)], next);
        b.switch_to(next);
        b.trap();
    });
    check("`store`: the result of `load` at tests/compile/built/mistakes.rs:", |b, [x, p, _], _| {
        let (condition, maybe, after) = (b.convert(Op::TRUNC, Type::I1, x), b.block(), b.block());
        b.branch(condition, maybe, after);
        b.switch_to(maybe);
        let loaded = b.load(Type::I8, p);
        b.jump(after);
        b.switch_to(after);
        b.store(loaded, p);
        b.ret(None);
    });
    check("`get`: the result of `get` at", |b, _, _| {
        let (variable, first, second) = (b.variable(Type::I8), b.block(), b.block());
        b.jump(first);
        b.switch_to(second);
        let later = b.get(variable);
        b.ret(None);
        b.switch_to(first);
        b.set(variable, later);
        b.jump(second);
    });
}

#[test]
fn handles_of_others() {
    let stranger = declare(&mut module(), "g", &[CType::I32], CType::Void);
    let mut other = Builder::new(&stranger);
    let (value, block, variable) = (other.parameter(0), other.block(), other.variable(Type::I8));
    check("`abs`: the value is another builder's", |b, _, _| _ = b.unary(Op::ABS, value));
    check("`jump`: the block is another builder's", |b, _, _| b.jump(block));
    check("`get`: the variable is another builder's", |b, _, _| _ = b.get(variable));
    check("`call`: the symbol is another module's", |b, [x, ..], _| _ = b.call(&stranger, &[x]));
    other.ret(None);
    let error = module().define_function(other.finish().unwrap()).unwrap_err();
    assert_eq!(text(error), "in `g`: `define_function`: the symbol is another module's");
}

#[test]
fn declarations_and_definitions() {
    let mut module = module();
    let (data, import) = (
        module.declare_data("d", Linkage::Export).unwrap(),
        module.declare_data("i", Linkage::Import).unwrap(),
    );
    let mut with = |ty| {
        text(module.declare_function("f", Linkage::Import, &Signature::new([ty], CType::Void)).unwrap_err())
    };
    let found = [
        with(CType::Struct(vec![])),
        with(CType::Array(Box::new(CType::I8), 2)),
        with(CType::Struct(vec![CType::Array(Box::new(CType::I64), u64::MAX)])),
        with(CType::Vector(Type::I32.with_lanes(4))),
        text(module.declare_data("d", Linkage::Import).unwrap_err()),
        text(module.declare_data("a\nb", Linkage::Local).unwrap_err()),
        text(module.define_data(import, Data::zeros(8, 8)).unwrap_err()),
        text(module.define_data(data, Data::zeros(8, 8).address_at(1, data, 0)).unwrap_err()),
        text(module.assembly().unwrap_err()),
    ];
    let wanted = [
        "in `f`: `declare_function`: C has no empty struct, union or array",
        "in `f`: `declare_function`: C passes an array only inside a struct or a union",
        "in `f`: `declare_function`: a type has at most 2147483647 bytes",
        "in `f`: `declare_function`: v4i32 is no vector that this target passes in a register",
        "in `d`: `declare_data`: it is declared already",
        "in `a\\nb`: `declare_data`: a name is not empty, and has no control characters",
        "in `i`: `define_data`: it is imported",
        "in `d`: `define_data`: the address at offset 1 overlaps another, or the end",
        "in `d`: `declare_data`: it is not imported, and was never defined",
    ];
    assert_eq!(found, wanted);
}

#[test]
fn what_the_target_cannot_compile_is_traced_to_its_call() {
    let mut module = module();
    let many = declare(&mut module, "many", &vec![CType::I64; 9], CType::Void);
    let (mut callee, mut b) =
        (Builder::new(&many), Builder::new(&declare(&mut module, "few", &[], CType::Void)));
    callee.ret(None);
    let zero = b.constant(Type::I64, 0);
    b.tail_call(&many, &[zero; 9]);
    [callee, b].into_iter().for_each(|b| module.define_function(b.finish().unwrap()).unwrap());
    let found = text(module.assembly().unwrap_err());
    assert!(found.starts_with("in `few`: `tail_call`: a musttail call that cannot be a jump"), "{found}");
}

/// Whatever the builder takes, the back end compiles or refuses.
#[test]
fn no_operation_at_any_type_panics() {
    let scalars =
        [1, 8, 24, 32, 64, 128].map(Type::int).into_iter().chain([16, 32, 64, 128].map(Type::float));
    let vectors = [(Type::I1, 4), (Type::I16, 1), (Type::I32, 3), (Type::F32, 4)]
        .map(|(lane, count)| lane.with_lanes(count));
    let (types, mut compiled) = (Vec::from_iter(scalars.chain(vectors)), 0);
    let pairs = Vec::from_iter(types.iter().flat_map(|&from| types.iter().map(move |&to| (from, to))));
    for (op, &(from, to)) in Op::built_in().flat_map(|op| pairs.iter().map(move |pair| (op, pair))) {
        for arity in 0..=3 {
            let mut module = module();
            let mut b = Builder::new(&declare(&mut module, "f", &[CType::Pointer], CType::Void));
            let address = b.parameter(0);
            let operands =
                Vec::from_iter((0..arity).map(|_| b.load_with(from, address, Access::default().volatile())));
            let result = b.operation(Operation::new(op, to), &operands);
            b.store(result, address);
            b.ret(None);
            let Ok(body) = b.finish() else { continue };
            module.define_function(body).unwrap();
            match module.assembly() {
                Ok(_) => compiled += 1,
                Err(error) => assert_eq!(error.symbol(), Some("f"), "{error}"),
            }
        }
    }
    assert!(compiled > 500, "only {compiled} were compiled");
}
