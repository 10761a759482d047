//! What is compiled. A program's first function is the one that is called.

use crate::tree::Statement::{If, Return, While};
use crate::tree::{Cell, Expr, Function, Node, Operator, Statement, Variable, binary};
use fastrand::Rng;

pub struct Program {
    pub name: &'static str,
    pub functions: Vec<Function>,
    /// An `n` for which it runs for some milliseconds; `None` if it is too short to time.
    pub n: Option<i64>,
}

const N: Variable = Variable::Integer(0);
const I: Variable = Variable::Integer(1);
const J: Variable = Variable::Integer(2);
const K: Variable = Variable::Integer(3);
const X: Variable = Variable::Integer(4);
const SUM: Variable = Variable::Integer(5);

pub fn all() -> Vec<Program> {
    let small =
        |name, n, floats, body| Program { name, functions: vec![Function { integers: 6, floats, body }], n };
    let rng = &mut Rng::with_seed(1);
    vec![
        Program { name: "ten operations", functions: vec![ten_operations()], n: None },
        small("fibonacci", Some(30), 0, fibonacci()),
        small("collatz", Some(30_000), 0, collatz()),
        small("gcd", Some(200_000), 0, gcd()),
        small("sieve", Some(1_000_000), 0, sieve()),
        small("crc", Some(500_000), 0, crc()),
        small("sort", Some(4_000), 0, sort()),
        small("matrices", Some(160), 1, matrices()),
        small("mandelbrot", Some(300), 3, mandelbrot()),
        Program { name: "random, 200 statements", functions: vec![random(rng, 200, 0..0)], n: Some(20_000) },
        Program {
            name: "random, 5,000 statements",
            functions: vec![random(rng, 5_000, 0..0)],
            n: Some(1_000),
        },
        Program {
            name: "random, 200 functions",
            functions: (0..200)
                .map(|index| random(rng, 30, if index == 0 { 1..200 } else { 0..0 }))
                .collect(),
            n: Some(300),
        },
    ]
}

fn set(variable: Variable, value: impl Into<Expr>) -> Statement {
    Statement::Set(variable, value.into())
}

fn store(cell: Cell, index: impl Into<Expr>, value: impl Into<Expr>) -> Statement {
    Statement::Store(cell, value.into(), index.into())
}

fn load(cell: Cell, index: impl Into<Expr>) -> Expr {
    Node::Load(cell, index.into()).into()
}

fn less(left: impl Into<Expr>, right: impl Into<Expr>) -> Expr {
    binary(Operator::Less, left, right)
}

fn differs(left: impl Into<Expr>, right: impl Into<Expr>) -> Expr {
    binary(Operator::Differs, left, right)
}

fn select(condition: Expr, then: impl Into<Expr>, otherwise: impl Into<Expr>) -> Expr {
    Node::Select(condition, then.into(), otherwise.into()).into()
}

fn float(integer: impl Into<Expr>) -> Expr {
    Node::ToFloat(integer.into()).into()
}

fn call(function: usize, n: impl Into<Expr>) -> Expr {
    Node::Call(function, n.into()).into()
}

/// `for counter in start..end`, and then `rest`.
fn count(
    counter: Variable,
    start: i64,
    end: impl Into<Expr>,
    mut body: Vec<Statement>,
    rest: Vec<Statement>,
) -> Vec<Statement> {
    body.push(set(counter, counter + 1));
    [set(counter, start), While(less(counter, end), body)].into_iter().chain(rest).collect()
}

fn ten_operations() -> Function {
    let mixed = ((N ^ (N >> 30)) * 0x5851_f42d_4c95_7f2d + (N << 7)) ^ ((N | 5) - (N & 0xff) * N);
    Function { integers: 1, floats: 0, body: vec![Return(mixed)] }
}

fn fibonacci() -> Vec<Statement> {
    vec![If(less(N, 2), vec![Return(N.into())], vec![]), Return(call(0, N - 1) + call(0, N - 2))]
}

fn collatz() -> Vec<Statement> {
    let step = vec![set(X, select(differs(X & 1, 0), X * 3 + 1, X >> 1)), set(SUM, SUM + 1)];
    count(I, 1, N, vec![set(X, I), While(differs(X, 1), step)], vec![Return(SUM.into())])
}

fn gcd() -> Vec<Statement> {
    let step = vec![set(X, J % K), set(J, K), set(K, X)];
    let body = vec![set(J, N), set(K, I), While(differs(K, 0), step), set(SUM, SUM + J % 10)];
    count(I, 1, N, body, vec![Return(SUM.into())])
}

fn sieve() -> Vec<Statement> {
    let strike = While(less(J, N), vec![store(Cell::Byte, J, 0), set(J, J + I)]);
    let body =
        vec![If(differs(load(Cell::Byte, I), 0), vec![set(SUM, SUM + 1), set(J, I + I), strike], vec![])];
    count(I, 0, N, vec![store(Cell::Byte, I, 1)], count(I, 2, N, body, vec![Return(SUM.into())]))
}

fn crc() -> Vec<Statement> {
    let bit = vec![set(X, (X >> 1) ^ (binary(Operator::Sub, 0, X & 1) & 0xedb8_8320))];
    let body = [set(X, X ^ load(Cell::Byte, I))].into_iter().chain(count(J, 0, 8, bit, vec![])).collect();
    count(I, 0, N, body, vec![Return(X.into())])
}

/// Word 0 is a sentinel.
fn sort() -> Vec<Statement> {
    let shift = vec![store(Cell::Word, J, load(Cell::Word, J - 1)), set(J, J - 1)];
    let insert = vec![
        set(X, (X * 1_103_515_245 + 12_345) & 0x7fff_ffff),
        set(J, I),
        While(less(X, load(Cell::Word, J - 1)), shift),
        store(Cell::Word, J, X),
    ];
    [store(Cell::Word, 0, -1)]
        .into_iter()
        .chain(count(I, 1, N, insert, vec![Return(load(Cell::Word, N >> 1))]))
        .collect()
}

fn matrices() -> Vec<Statement> {
    let total = Variable::Float(0);
    let term = vec![set(total, total + load(Cell::Float, I * N + K) * load(Cell::Float, (N + K) * N + J))];
    let keep = vec![
        store(Cell::Float, (N + N + I) * N + J, total),
        set(SUM, SUM ^ load(Cell::Word, (N + N + I) * N + J)),
    ];
    let cell = [set(total, 0.0)].into_iter().chain(count(K, 0, N, term, keep)).collect();
    let product = count(I, 0, N, count(J, 0, N, cell, vec![]), vec![Return(SUM.into())]);
    count(I, 0, N * N * 2, vec![store(Cell::Float, I, float(I & 63) / 7.0)], product)
}

fn mandelbrot() -> Vec<Statement> {
    let [x, y, next] = [0, 1, 2].map(Variable::Float);
    let step = vec![
        set(next, x * x - y * y + (float(J) * 3.0 / float(N) - 2.0)),
        set(y, x * y * 2.0 + (float(I) * 2.0 / float(N) - 1.0)),
        set(x, next),
        If(less(x * x + y * y, 4.0), vec![set(K, K + 1), set(SUM, SUM + 1)], vec![set(K, 100)]),
    ];
    let point = vec![set(x, 0.0), set(y, 0.0), set(K, 0), While(less(K, 100), step)];
    count(I, 0, N, count(J, 0, N, point, vec![]), vec![Return(SUM.into())])
}

/// More than there are registers.
const LIVE: usize = 20;
/// `n`, and a counter for each depth.
const COUNTERS: usize = 5;

/// Arithmetic, memory, branches and short loops, all repeated `n` times. It calls each of `callees` too.
fn random(rng: &mut Rng, mut size: usize, callees: std::ops::Range<usize>) -> Function {
    let live = || (COUNTERS..COUNTERS + LIVE).map(Variable::Integer);
    let mut body = Vec::from_iter(callees.map(|callee| set(SUM, SUM + call(callee, 1))));
    while size > 0 {
        body.push(statement(rng, 2, &mut size));
    }
    let start = (0..).zip(live()).map(|(index, variable)| set(variable, load(Cell::Word, index)));
    let total = live().fold(Expr::from(0), |total, variable| total ^ variable);
    let body = start.chain(count(I, 0, N, body, vec![Return(total)])).collect();
    Function { integers: COUNTERS + LIVE, floats: 0, body }
}

fn statement(rng: &mut Rng, depth: usize, size: &mut usize) -> Statement {
    *size = size.saturating_sub(1);
    let mut block =
        |rng: &mut Rng| Vec::from_iter((0..rng.usize(1..4)).map(|_| statement(rng, depth + 1, size)));
    match rng.u8(..16) {
        0 | 1 if depth < COUNTERS => If(less(variable(rng), expression(rng, 1)), block(rng), block(rng)),
        2 if depth < COUNTERS => {
            let counted = count(Variable::Integer(depth), 0, variable(rng) & 3, block(rng), vec![]);
            If(differs(variable(rng), 0), counted, vec![])
        }
        3..6 => store(Cell::Word, variable(rng) & 1023, expression(rng, 2)),
        _ => {
            let target = variable(rng);
            set(target, target + expression(rng, 2))
        }
    }
}

fn variable(rng: &mut Rng) -> Variable {
    Variable::Integer(COUNTERS + rng.usize(..LIVE))
}

fn expression(rng: &mut Rng, depth: u8) -> Expr {
    use Operator::*;
    let Some(below) = depth.checked_sub(1) else { return variable(rng).into() };
    let left = expression(rng, below);
    match rng.u8(..10) {
        0 => load(Cell::Word, left & 1023),
        1 => select(less(left, variable(rng)), variable(rng), expression(rng, below)),
        2 | 3 => binary([Shl, Shr][rng.usize(..2)], left, rng.i64(1..64)),
        4 => binary([Add, Mul, And, Xor][rng.usize(..4)], left, rng.i64(2..1000)),
        _ => binary([Add, Sub, Mul, And, Or, Xor][rng.usize(..6)], left, expression(rng, below)),
    }
}
