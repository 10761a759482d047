//! Variables in any graph of blocks.

use crate::{JIT, compile, define};
use fastrand::Rng;
use patsel_jit::CType::{Pointer, U64, Void};
use patsel_jit::{Builder, Cond, Op, Type, Value};

const VARIABLES: usize = 5;
const STEPS: u64 = 200;

/// `to = from * 3 + other + number`.
struct Update {
    to: usize,
    from: usize,
    other: Option<usize>,
    number: u64,
}

/// It goes on to the successor that the sum of a variable and the steps left picks, modulo their number.
struct Node {
    updates: Vec<Update>,
    picker: usize,
    successors: Vec<usize>,
}

/// Most are irreducible, and many have blocks that nothing reaches and variables that nothing sets.
fn graph(rng: &mut Rng) -> Vec<Node> {
    let count = rng.usize(1..14);
    let update = |rng: &mut Rng| {
        let [to, from, other] = [(); 3].map(|()| rng.usize(..VARIABLES));
        Update { to, from, other: rng.bool().then_some(other), number: rng.u64(..100) }
    };
    let node = |_| Node {
        updates: (0..rng.usize(..3)).map(|_| update(rng)).collect(),
        picker: rng.usize(..VARIABLES),
        successors: (0..[1, 1, 2, 2, 2, 7][rng.usize(..6)]).map(|_| rng.usize(..count)).collect(),
    };
    (0..count).map(node).collect()
}

fn interpret(graph: &[Node], seed: u64) -> [u64; VARIABLES] {
    let (mut values, mut node) = ([seed, 0, 0, 0, 0], &graph[0]);
    for left in (0..STEPS).rev() {
        for &Update { to, from, other, number } in &node.updates {
            values[to] = match other {
                Some(other) => values[from].wrapping_mul(3).wrapping_add(values[other]).wrapping_add(number),
                None => values[from],
            };
        }
        node = &graph[node.successors
            [(values[node.picker].wrapping_add(left) % node.successors.len() as u64) as usize]];
    }
    values
}

/// It fills the blocks in a random order.
fn build(b: &mut Builder, parameters: &[Value], graph: &[Node], rng: &mut Rng) {
    let (variables, fuel) = ([(); VARIABLES].map(|()| b.variable(Type::I64)), b.variable(Type::I64));
    let (blocks, exit) = (Vec::from_iter(graph.iter().map(|_| b.block())), b.block());
    let [zero, one, three, steps] = [0, 1, 3, STEPS].map(|number| b.constant(Type::I64, number));
    b.set(variables[0], parameters[0]);
    b.set(fuel, steps);
    b.jump(blocks[0]);

    b.switch_to(exit);
    b.mark_cold(exit);
    for (offset, variable) in (0..).step_by(8).zip(variables) {
        let (value, address) = (b.get(variable), b.offset_by(parameters[1], offset));
        b.store(value, address);
    }
    b.ret(None);

    let mut order = Vec::from_iter(graph.iter().zip(&blocks));
    rng.shuffle(&mut order);
    for (node, &block) in order {
        b.switch_to(block);
        for &Update { to, from, other, number } in &node.updates {
            let mut value = b.get(variables[from]);
            if let Some(other) = other {
                let terms = [b.get(variables[other]), b.constant(Type::I64, number)];
                value = terms
                    .into_iter()
                    .fold(b.binary(Op::MUL, value, three), |sum, term| b.binary(Op::ADD, sum, term));
            }
            b.set(variables[to], value);
        }
        let (before, onward) = (b.get(fuel), b.block());
        let left = b.binary(Op::SUB, before, one);
        b.set(fuel, left);
        let is_done = b.compare(Cond::EQ, left, zero);
        b.branch(is_done, exit, onward);

        b.switch_to(onward);
        let (picker, count) =
            (b.get(variables[node.picker]), b.constant(Type::I64, node.successors.len() as u64));
        let sum = b.binary(Op::ADD, picker, left);
        let pick = b.binary(Op::UREM, sum, count);
        match Vec::from_iter(node.successors.iter().map(|&successor| blocks[successor]))[..] {
            [only] => b.jump(only),
            [even, odd] => {
                let is_odd = b.convert(Op::TRUNC, Type::I1, pick);
                b.branch(is_odd, odd, even);
            }
            ref all => b.switch(pick, &Vec::from_iter((1..).zip(all[1..].iter().copied())), all[0]),
        }
    }
}

#[test]
fn random_graphs_do_what_an_interpreter_does() {
    for seed in 0..150 {
        let (rng, mut module) = (&mut Rng::with_seed(seed), JIT.module());
        let graph = graph(rng);
        let function =
            define(&mut module, &[U64, Pointer], Void, |b, parameters| build(b, parameters, &graph, rng));
        let (f, mut values): (extern "C" fn(u64, &mut [u64; VARIABLES]), _) =
            (compile(&module, &function), [0; VARIABLES]);
        f(seed, &mut values);
        assert_eq!(values, interpret(&graph, seed), "seed {seed}:\n{module}");
    }
}

#[test]
fn only_what_a_loop_changes_gets_a_phi() {
    let mut module = JIT.module();
    define(&mut module, &[U64], U64, |b, parameters| {
        let ([step, total, scratch], [body, after]) =
            ([(); 3].map(|()| b.variable(Type::I64)), [b.block(), b.block()]);
        b.set(step, parameters[0]);
        b.jump(body);
        b.switch_to(body);
        let (before, added) = (b.get(total), b.get(step));
        let sum = b.binary(Op::ADD, before, added);
        [total, scratch].into_iter().for_each(|variable| b.set(variable, sum));
        let goes_on = b.compare(Cond::UGT, sum, before);
        b.branch(goes_on, body, after);
        b.switch_to(after);
        let last = b.get(scratch);
        b.ret(last);
    });
    assert_eq!(module.to_string().matches("phi").count(), 1, "{module}");
}
