//! The builder, for the targets that are not this computer. `targets/jit/tests` runs each of its operations.

mod mistakes;
mod records;

use patsel::backend::{Compiler, Options, Report, Target};
use patsel::build::{Backend, Builder, CType, Linkage, Module, Signature};
use patsel::ir::Source;
use patsel::{Cond, Op, Type};
use patsel_riscv::RiscV;

fn options(triple: &str, features: &str) -> Options {
    let mut options = Options::default();
    (options.triple, options.features) = (Some(triple.into()), features.into());
    options
}

fn backend(target: &'static dyn Target, triple: &str, features: &str) -> Backend {
    Backend::new(target, &options(triple, features)).unwrap()
}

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
    let (mut module, signature) =
        (Module::new(&backend(&RiscV, "riscv32", "")), Signature::new([CType::U32], CType::U32));
    let next = module.declare_function("next", Linkage::Import, &signature).unwrap();
    let walk = module.declare_function("walk", Linkage::Export, &signature).unwrap();

    let mut b = Builder::new(&walk);
    let (limit, body, done) = (b.parameter(0), b.block(), b.block());
    let (place, one) = (b.variable(Type::I32), b.constant(Type::I32, 1));
    b.set(place, one);
    b.jump(body);
    b.switch_to(body);
    let at = b.get(place);
    let step = b.call(&next, &[at]);
    let after = b.binary(Op::ADD, at, step);
    b.set(place, after);
    let more = b.compare(Cond::ULT, after, limit);
    b.branch(more, body, done);
    b.switch_to(done);
    let last = b.get(place);
    b.ret(last);
    module.define_function(b.finish().unwrap()).unwrap();

    let (source, options) = (Source::new("walk.ll", TEXT), options("riscv32", ""));
    let read = Compiler::new(&source, &[&RiscV], &options).unwrap().assembly(&mut Report::default()).unwrap();
    assert_eq!(module.assembly().unwrap(), String::from_utf8(read.concat()).unwrap());
    assert_eq!(module.to_string().matches("phi").count(), 1, "{module}");
}

#[test]
fn a_back_end_needs_a_triple_of_its_target() {
    let error = |options| Backend::new(&RiscV, &options).unwrap_err().to_string();
    assert_eq!(error(Options::default()), "the options name no triple");
    assert_eq!(error(options("hexagon", "")), "no target compiles for `hexagon`; there are riscv32, riscv64");
}

#[test]
fn a_layout_is_the_targets() {
    let ty = CType::Struct(vec![CType::Bool, CType::Pointer, CType::Array(Box::new(CType::U16), 3)]);
    let layout =
        |triple| ty.layout(&backend(&RiscV, triple, "")).map(|it| (it.size, it.align, it.offsets)).unwrap();
    assert_eq!((layout("riscv32"), layout("riscv64")), ((16, 4, vec![0, 4, 8]), (24, 8, vec![0, 8, 16])));
}

#[test]
fn the_report_has_what_the_options_ask_for() {
    let mut options = options("riscv32", "");
    options.trace = true;
    let mut module = Module::new(&Backend::new(&RiscV, &options).unwrap());
    let mut b = Builder::new(
        &module.declare_function("f", Linkage::Export, &Signature::new([], CType::I32)).unwrap(),
    );
    let seven = b.constant(Type::I32, 7);
    b.ret(seven);
    module.define_function(b.finish().unwrap()).unwrap();
    assert!(String::from_utf8(module.report().unwrap().log).unwrap().starts_with("@f:"));
}
