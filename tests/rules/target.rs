//! A target's `Hooks` name the bundled back end's types, though its rules are generic, and it gives a `RuleSet` too.

use patsel::backend::Emitter;
use patsel::ir::{Function, Source, Value};
use patsel::machine::{Opcode, Operand};
use patsel::{Combiner, Op};
use patsel_llvm::{BodyReader, File, Options};

patsel::rules!("tests/rules/files/hooked.pat");

impl Hooks for Rules {
    fn has_argument(function: &Function, root: Value) -> bool {
        function.arguments().contains(&function.operand(root, 0))
    }

    fn double(emitter: &mut Emitter<'_>, _: Opcode, operands: &[Operand]) {
        let sum = emitter.function.new_reg(class::GPR);
        emitter.function.code.push(opcode::ADD, &[Operand::Def(sum), operands[1], operands[1]]);
        emitter.define(operands[0], Operand::Use(sum));
    }
}

#[test]
fn a_targets_combines_run_alone_and_ask_its_guard() {
    let text = "define i32 @f(i32 %x) {\n%a = mul i32 %x, 3\n%b = mul i32 %a, 3\nret i32 %b\n}\n";
    let source = Source::new("test.ll", text);
    let (file, mut function) = (File::read(&source, &Options::default()).unwrap(), Function::default());
    BodyReader::new(&file).read(file.module.bodies().next().unwrap(), &mut function).unwrap();

    let listed = |function: &Function| function.instructions(patsel_ir::Block::ENTRY).collect::<Vec<_>>();
    let operations = listed(&function);
    Combiner::default().run::<Rules, _>(&mut function, &operations).unwrap();
    let left: Vec<Op> = listed(&function).into_iter().map(|value| function.op(value)).collect();
    assert_eq!((DESCRIPTION.name, left), ("hooked", vec![Op::ADD, Op::ADD, Op::MUL, Op::RET]));
}
