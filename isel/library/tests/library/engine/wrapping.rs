//! The library's combines on an IR whose shifts wrap and whose division traps.

use super::graph::Graph;
use fastrand::Rng;
use patsel_rewrite::{Build, Combiner, Ir, Op, Type};

patsel_macros::rules!("tests/library/engine/wrapping.pat", crate = patsel_rewrite);

const OPS: [Op; 12] = [
    Op::ADD,
    Op::SUB,
    Op::MUL,
    Op::AND,
    Op::OR,
    Op::XOR,
    Op::SHL,
    Op::LSHR,
    Op::ASHR,
    Op::UDIV,
    Op::UREM,
    Op::SDIV,
];

/// The values that [`Graph::default`] is first given are the arguments. `None` is a trap.
fn evaluate(graph: &Graph, value: usize, arguments: [u32; 2]) -> Option<u32> {
    let op = graph.op(value);
    match op {
        Op::CONSTANT => return Some(graph.constant(value) as u32),
        Op::OPAQUE => return Some(arguments[value]),
        _ => {}
    }
    let operand = |index| evaluate(graph, graph.operand(value, index), arguments);
    let (a, b) = (operand(0)?, operand(1)?);
    Some(match op {
        Op::ADD => a.wrapping_add(b),
        Op::SUB => a.wrapping_sub(b),
        Op::MUL => a.wrapping_mul(b),
        Op::AND => a & b,
        Op::OR => a | b,
        Op::XOR => a ^ b,
        Op::SHL => a.wrapping_shl(b),
        Op::LSHR => a.wrapping_shr(b),
        Op::ASHR => (a as i32).wrapping_shr(b) as u32,
        Op::UDIV => a.checked_div(b)?,
        Op::UREM => a.checked_rem(b)?,
        Op::SDIV => (a as i32).checked_div(b as i32)? as u32,
        _ => panic!("the IR has no {op:?}"),
    })
}

struct Function {
    graph: Graph,
    sink: usize,
}

impl Function {
    fn new(body: impl FnOnce(&mut Graph, [usize; 2]) -> usize) -> Function {
        let mut graph = Graph::default();
        let arguments = [(); 2].map(|()| graph.add(Op::OPAQUE, &[]));
        let result = body(&mut graph, arguments);
        Function { sink: graph.add(Op::OPAQUE, &[result]), graph }
    }

    fn combined(mut self) -> Function {
        let operations = self.graph.operations.clone();
        Combiner::default().run::<Rules, _>(&mut self.graph, &operations).unwrap();
        self
    }

    /// Every operation runs, whether or not the result needs it.
    fn run(&self, arguments: [u32; 2]) -> Option<u32> {
        let mut operations = self.graph.remaining().filter(|&value| value != self.sink);
        operations.try_for_each(|value| evaluate(&self.graph, value, arguments).map(drop))?;
        evaluate(&self.graph, self.graph.operand(self.sink, 0), arguments)
    }

    fn operations(&self) -> Vec<Op> {
        self.graph.remaining().filter(|&value| value != self.sink).map(|value| self.graph.op(value)).collect()
    }
}

fn with_constant(graph: &mut Graph, op: Op, value: usize, number: u32) -> usize {
    let constant = graph.build_constant(Type::I32, number.into());
    graph.add(op, &[value, constant])
}

#[test]
fn constants_fold_by_the_irs_meaning() {
    let function = Function::new(|graph, _| {
        let one = graph.build_constant(Type::I32, 1);
        with_constant(graph, Op::SHL, one, 33)
    });
    let function = function.combined();
    assert_eq!((function.operations(), function.run([0, 0])), (vec![], Some(2)));
}

#[test]
fn an_unused_division_stays_unless_it_cannot_trap() {
    let unused = |op, divisor: Option<u32>| {
        let function = Function::new(|graph, [x, y]| {
            let divisor = divisor.map_or(y, |number| graph.build_constant(Type::I32, number.into()));
            graph.add(op, &[x, divisor]);
            x
        });
        function.combined().operations()
    };
    assert_eq!([unused(Op::UDIV, None), unused(Op::UDIV, Some(0))], [[Op::UDIV]; 2]);
    assert_eq!(unused(Op::SDIV, Some(u32::MAX)), [Op::SDIV]);
    assert_eq!([unused(Op::UDIV, Some(7)), unused(Op::SDIV, Some(7))], [[]; 2]);
}

#[test]
fn rules_that_are_right_still_fire() {
    let function = Function::new(|graph, [x, _]| {
        let quotient = with_constant(graph, Op::UDIV, x, 8);
        with_constant(graph, Op::LSHR, quotient, 2)
    });
    let function = function.combined();
    assert_eq!((function.operations(), function.run([320, 0])), (vec![Op::LSHR], Some(10)));
}

#[test]
fn random_functions_give_the_same_values_and_traps() {
    let number = |rng: &mut Rng| match rng.u8(..4) {
        0 => rng.u32(..3),
        1 => rng.u32(..70),
        2 => [u32::MAX, 1 << 31, 0xff, 1 << rng.u32(..32)][rng.usize(..4)],
        _ => rng.u32(..),
    };
    let (mut before_count, mut after_count) = (0, 0);
    for seed in 0..2000 {
        let mut rng = Rng::with_seed(seed);
        let function = Function::new(|graph, arguments| {
            let mut values = arguments.to_vec();
            for _ in 0..rng.usize(1..6) {
                let operands = [(); 2].map(|()| match rng.u8(..5) {
                    0 | 1 => graph.build_constant(Type::I32, number(&mut rng).into()),
                    2 => values[rng.usize(..values.len())],
                    _ => values[values.len() - 1],
                });
                values.push(graph.add(OPS[rng.usize(..OPS.len())], &operands));
            }
            values[values.len() - 1]
        });
        let inputs = [(); 8].map(|()| [number(&mut rng), number(&mut rng)]);
        let before = inputs.map(|arguments| function.run(arguments));
        before_count += function.operations().len();
        let function = function.combined();
        assert_eq!(inputs.map(|arguments| function.run(arguments)), before, "seed {seed}");
        after_count += function.operations().len();
    }
    assert!(after_count * 3 < before_count * 2, "{before_count} operations became {after_count}");
}
