//! What may fire depends on the stage, the costs and the switches.

use crate::files::combined;
use patsel_core::plan::Shape;
use patsel_core::{Op, Type};
use patsel_ir::{Block, Function};
use patsel_library::{Combiner, Stage};
use patsel_rewrite::Operation;

/// The operations that are left of `sdiv i32 %x, 7`.
fn division_by_seven(stage: Stage) -> Vec<Op> {
    let mut function = Function::default();
    function.add_block();
    let operands = [function.add_argument(Type::I32, 0), function.intern_constant(Type::I32, 7)];
    let quotient = function.append(Block::ENTRY, Operation::new(Op::SDIV, Type::I32), &operands, 0);
    function.append(Block::ENTRY, Operation::new(Op::RET, Type::VOID), &[quotient], 0);
    Combiner::default().run(&mut function, stage).unwrap();
    function.instructions(Block::ENTRY).map(|value| function.op(value)).collect()
}

fn with_mulhs_at(cost: Option<u32>) -> impl Fn(Shape) -> Option<u32> {
    move |shape| match shape.op {
        Op::SDIV => Some(20),
        Op::MULHS => cost,
        _ => Some(1),
    }
}

#[test]
fn division_becomes_multiplication_only_where_that_is_cheaper() {
    let before = |cost| division_by_seven(Stage::BeforeLegalization { cost: &with_mulhs_at(cost) });
    assert_eq!(before(Some(3)), [Op::MULHS, Op::ADD, Op::ASHR, Op::LSHR, Op::ADD, Op::RET]);
    for left in [before(Some(30)), before(None), division_by_seven(Stage::Optimize)] {
        assert_eq!(left, [Op::SDIV, Op::RET]);
    }
}

#[test]
fn only_new_values_are_visited_after_legalization() {
    let after =
        |first_new| division_by_seven(Stage::AfterLegalization { cost: &with_mulhs_at(Some(3)), first_new });
    assert_eq!([after(2)[0], after(3)[0]], [Op::MULHS, Op::SDIV]);
}

#[test]
fn work_is_not_drawn_into_a_loop() {
    let text = "
define void @f(i32 %x, ptr %p) {
entry:
  %base = add i32 %x, 1000
  br label %loop

loop:
  %step = load volatile i32, ptr %p
  %sum = add i32 %base, %step
  store i32 %sum, ptr %p
  br label %loop
}
";
    let stage = Stage::BeforeLegalization { cost: &|_| Some(1) };
    assert_eq!(combined(text, &mut Combiner::default(), stage), text);
}

#[test]
fn rules_are_traced_and_switched_off_by_name_or_group() {
    let fired = |off: &str| {
        let mut combiner = Combiner::default();
        let is_known = combiner.switch_off(off);
        combiner.start_tracing();
        combined(
            "define i8 @f(i8 %x) {\n  %y = mul i8 %x, 4\n  ret i8 %y\n}\n",
            &mut combiner,
            Stage::Optimize,
        );
        (is_known, combiner.take_trace().iter().map(|firing| firing.rule.name).collect::<Vec<_>>())
    };
    assert_eq!(fired("shifts"), (true, vec!["mul_with_power_of_two"]));
    assert_eq!(fired("nonesuch"), (false, vec!["mul_with_power_of_two"]));
    assert_eq!(fired("mul_with_power_of_two"), (true, vec![]));
    assert_eq!(fired("arithmetic"), (true, vec![]));
}
