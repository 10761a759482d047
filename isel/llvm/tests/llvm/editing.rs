use crate::{EVERYTHING, read};
use patsel_core::{Op, Type};
use patsel_ir::{Block, Function, Use, Value, Verifier, host};
use patsel_rewrite::Operation;

#[test]
fn uses_follow_every_edit() {
    let (mut function, mut random) = (Function::default(), fastrand::Rng::with_seed(7));
    let block = function.add_block();
    let mut values = vec![function.add_argument(Type::I8, 0)];
    // The operands that each value should have.
    let mut model: Vec<Vec<Value>> = vec![Vec::new()];
    for _ in 0..1500 {
        let [a, b] = [(); 2].map(|()| values[random.usize(..values.len())]);
        let operands = &mut model[a.index()];
        match random.usize(..8) {
            0 => {
                values.push(function.append(block, Operation::new(host::PHI, Type::I8), &[a, b], 0));
                model.push(vec![a, b]);
            }
            1 => {
                function.replace_uses(a, b);
                model.iter_mut().flatten().filter(|operand| **operand == a).for_each(|operand| *operand = b);
            }
            2 => {
                let count = random.usize(..4);
                function.truncate_operands(a, count);
                operands.truncate(count);
            }
            3 if !operands.is_empty() => {
                let index = random.usize(..operands.len());
                function.set_operand(a, index, b);
                operands[index] = b;
            }
            _ => {
                function.push_operand(a, b);
                operands.push(b);
            }
        }
    }
    for &value in &values {
        assert_eq!(function.operands(value), model[value.index()]);
        let count = model.iter().flatten().filter(|&&operand| operand == value).count();
        assert_eq!((function.use_count(value) as usize, function.uses(value).count()), (count, count));
        assert!(function.uses(value).all(|Use { user, index }| model[user.index()][index] == value));
    }
}

fn assert_sound(function: &Function) {
    assert_eq!(Verifier::default().check(function), Ok(()));
    for block in function.blocks() {
        for (index, edge) in (0..).zip(function.successors(block)) {
            let back = function.predecessors(edge.block)[edge.index as usize];
            assert_eq!((back.block, back.index, back.weight), (block, index, edge.weight));
        }
    }
}

#[test]
fn splitting_keeps_a_function_sound() {
    for mut function in read(EVERYTHING, |_, functions| functions).unwrap() {
        for block in function.blocks() {
            (0..function.successors(block).len()).for_each(|index| _ = function.split_edge(block, index));
            let rest = function.split_block(function.first_after_phis(block).unwrap());
            function.append(block, Operation::new(Op::BR, Type::VOID), &[], 0);
            function.add_edge(block, rest, 0);
            assert_sound(&function);
        }
        function.clear_unreachable_blocks();
        function.retype_pointers_as_integers();
        function.remove_dead_code();
        assert_sound(&function);
    }
}

const DIAMOND: &str = "define i8 @f(i1 %c) {
    a: br i1 %c, label %b, label %d
    b: br i1 %c, label %d, label %e
    e: br label %d
    d: %x = phi i8 [ 3, %e ], [ 1, %a ], [ 2, %b ]
       ret i8 %x }";

#[test]
fn phis_follow_their_edges() {
    let mut function = read(DIAMOND, |_, mut functions| functions.remove(0)).unwrap();
    let [a, b, e, d] = [0, 1, 2, 3].map(Block::from_index);
    let incoming = |function: &Function| -> Vec<_> {
        let values = function
            .operands(function.first(d).unwrap())
            .iter()
            .map(|&value| function.constant_bits(value).unwrap());
        function.predecessors(d).iter().map(|edge| edge.block).zip(values).collect()
    };
    assert_eq!(incoming(&function), [(a, 1), (b, 2), (e, 3)]);
    function.swap_successors(a);
    function.remove_edge(a, 0);
    assert_eq!(incoming(&function), [(e, 3), (b, 2)]);
    function.copy_edge(a, b, 0, 0);
    assert_eq!(incoming(&function), [(e, 3), (b, 2), (a, 2)]);
    assert_sound(&function);
}

#[test]
fn the_verifier_notices_a_removed_operand() {
    let mut function = read(DIAMOND, |_, mut functions| functions.remove(0)).unwrap();
    let phi = function.first(Block::from_index(3)).unwrap();
    function.remove(phi);
    let error = Verifier::default().check(&function).unwrap_err();
    assert_eq!(error.message(), format!("{phi:?} is used where its definition may not have run"));
}

#[test]
fn equal_constants_stay_one_value_when_pointers_become_integers() {
    let text = "define void @f() { store i64 0, ptr null ret void }";
    let mut function = read(text, |_, mut functions| functions.remove(0)).unwrap();
    function.retype_pointers_as_integers();
    let zero = function.intern_constant(Type::I64, 1 << 64);
    assert_eq!(function.operands(function.first(Block::ENTRY).unwrap()), [zero, zero]);
}

#[test]
fn the_flow_follows_the_edges() {
    let mut function = read(DIAMOND, |_, mut functions| functions.remove(0)).unwrap();
    let [a, b, _, d] = [0, 1, 2, 3].map(Block::from_index);
    assert_eq!(function.flow().dominators.parent(d), Some(a));
    function.remove_edge(a, 1);
    assert_eq!(function.flow().dominators.parent(d), Some(b));
}

#[test]
fn a_cycle_that_nothing_needs_is_dead() {
    let text = "define void @f(i1 %c) {
        a: br label %b
        b: %x = phi i8 [ 0, %a ], [ %y, %b ]
           %y = add i8 %x, 1
           br i1 %c, label %b, label %d
        d: ret void }";
    let mut function = read(text, |_, mut functions| functions.remove(0)).unwrap();
    function.remove_dead_code();
    assert_eq!(function.instructions(Block::from_index(1)).count(), 1);
}
