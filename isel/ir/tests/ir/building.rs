use patsel_core::{Op, Type};
use patsel_ir::{Builder, Module, Signature};
use patsel_rewrite::Operation;

/// What is wrong with a function without arguments or result, whose body `build` makes.
fn fault(build: impl FnOnce(&mut Builder)) -> String {
    let mut builder = Builder::new(&Module::default(), &Signature::default());
    builder.set_offset(7);
    build(&mut builder);
    let error = builder.finish().err().expect("the function is ill formed");
    format!("{}: {error}", error.offset())
}

#[test]
fn operands_of_two_types_are_refused() {
    let message = fault(|builder| {
        let (byte, word) = (builder.constant(Type::I8, 1), builder.constant(Type::I32, 1));
        builder.binary(Op::ADD, byte, word);
        builder.ret(None);
    });
    assert_eq!(message, "7: `add` cannot take (i8, i32) and give i8");
}

#[test]
fn a_branch_passes_a_value_for_each_parameter() {
    let message = fault(|builder| {
        let (next, one) = (builder.add_block(), builder.constant(Type::I8, 1));
        builder.jump((next, &[one]));
    });
    assert_eq!(message, "7: b1 takes 0 values, not 1");
}

#[test]
fn a_call_must_fit_its_signature() {
    let message = fault(|builder| {
        let one = builder.constant(Type::I8, 1);
        builder.call(one, &Signature::default(), &[one]);
    });
    assert_eq!(message, "7: the arguments of a call do not fit its signature");
}

#[test]
fn a_call_is_no_plain_operation() {
    let message = fault(|builder| _ = builder.operation(Operation::new(Op::CALL, Type::I8), &[]));
    assert_eq!(message, "7: `call` is not arithmetic");
}

#[test]
fn a_block_must_be_ended() {
    let message = fault(|builder| {
        let one = builder.constant(Type::I8, 1);
        builder.binary(Op::ADD, one, one);
    });
    assert_eq!(message, "7: a block must have one terminator, at its end");
}
