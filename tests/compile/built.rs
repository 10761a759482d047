//! A module that was built in memory compiles as its text does.

use patsel::backend::{Compiler, Options, Report};
use patsel::{Cond, Op, Type};
use patsel_ir::{Abi, Builder, DataLayout, Definition, Global, Header, Module, Parameter, Signature, Source};
use std::collections::BTreeMap;

const LAYOUT: &str = "e-m:e-p:32:32-i64:64-n32-S128";

const TEXT: &str = "
declare i32 @next(i32)
define i32 @walk(i32 %limit) {
entry:
  br label %loop
loop:
  %at = phi i32 [ 1, %entry ], [ %after, %loop ]
  %step = call i32 @next(i32 %at)
  %after = add i32 %at, %step
  %more = icmp ult i32 %after, %limit
  br i1 %more, label %loop, label %done
done:
  ret i32 %after
}";

#[test]
fn a_built_module_compiles_as_its_text_does() {
    let (mut signature, word) = (Signature::default(), Parameter { ty: Type::I32, abi: Abi::default() });
    (signature.result, signature.parameters) = (word, vec![word]);
    let mut module = Module::new(DataLayout::parse(LAYOUT).unwrap());
    let [next, walk] = [("next", false), ("walk", true)].map(|(name, has_body)| {
        let header = Header { signature: signature.clone(), has_body, ..Header::default() };
        module.add(Global::new(name, Definition::Function(header)))
    });

    let mut builder = Builder::new(&module, &signature);
    let (limit, body, done) = (builder.arguments()[0], builder.add_block(), builder.add_block());
    let (at, one) = (builder.add_parameter(body, Type::I32), builder.constant(Type::I32, 1));
    builder.jump((body, &[one]));
    builder.switch_to(body);
    let callee = builder.address_of(next);
    let step = builder.call(callee, &signature, &[at]).unwrap();
    let after = builder.binary(Op::ADD, at, step);
    let more = builder.compare(Cond::ULT, after, limit);
    builder.branch(more, (body, &[after]), (done, &[]));
    builder.switch_to(done);
    builder.ret(Some(after));
    let bodies = BTreeMap::from([(walk, builder.finish().unwrap())]);

    let (mut options, source) = (Options::default(), Source::new("walk.ll", TEXT));
    options.triple = Some("riscv32".into());
    let assembly = |compiler: Compiler| {
        compiler.assembly(&mut Report::default()).map(|pieces| String::from_utf8(pieces.concat()).unwrap())
    };
    let built = |bodies: &BTreeMap<_, _>| {
        assembly(Compiler::from_ir(&module, bodies, &[&patsel_riscv::RiscV], &options).unwrap())
    };
    let read = assembly(Compiler::new(&source, &[&patsel_riscv::RiscV], &options).unwrap());
    assert_eq!(built(&bodies).unwrap(), read.unwrap());
    assert_eq!(built(&BTreeMap::new()).unwrap_err().to_string(), "`@walk` has no body with its signature");
}
