//! A small structured language, which both front ends translate in the same way.
//!
//! Each function is `fn(n: i64, memory: *mut u8) -> i64`. Its variables start as zero, but for the first, which is `n`.

use std::ops;
use std::rc::Rc;

pub struct Function {
    pub integers: usize,
    pub floats: usize,
    /// Only this list, and the `then` of an `If`, may end in a `Return`. This one must.
    pub body: Vec<Statement>,
}

pub enum Statement {
    Set(Variable, Expr),
    /// The value, and then the index.
    Store(Cell, Expr, Expr),
    If(Expr, Vec<Statement>, Vec<Statement>),
    While(Expr, Vec<Statement>),
    Return(Expr),
}

#[derive(Clone, Copy)]
pub enum Variable {
    Integer(usize),
    Float(usize),
}

/// What the memory is taken to be an array of.
#[derive(Clone, Copy, PartialEq)]
pub enum Cell {
    Byte,
    Word,
    Float,
}

#[derive(Clone, Copy)]
pub enum Operator {
    Add,
    Sub,
    Mul,
    /// Of floats, or unsigned.
    Div,
    /// Unsigned.
    Rem,
    And,
    Or,
    Xor,
    Shl,
    /// Unsigned.
    Shr,
    /// Of floats, or signed.
    Less,
    Differs,
}

#[derive(Clone)]
pub struct Expr(pub Rc<Node>);

pub enum Node {
    Integer(i64),
    Float(f64),
    Get(Variable),
    Binary(Operator, Expr, Expr),
    Select(Expr, Expr, Expr),
    Load(Cell, Expr),
    ToFloat(Expr),
    /// The number of a function of the same program, and its `n`.
    Call(usize, Expr),
}

impl From<Node> for Expr {
    fn from(node: Node) -> Expr {
        Expr(Rc::new(node))
    }
}

impl From<i64> for Expr {
    fn from(number: i64) -> Expr {
        Node::Integer(number).into()
    }
}

impl From<f64> for Expr {
    fn from(number: f64) -> Expr {
        Node::Float(number).into()
    }
}

impl From<Variable> for Expr {
    fn from(variable: Variable) -> Expr {
        Node::Get(variable).into()
    }
}

pub fn binary(operator: Operator, left: impl Into<Expr>, right: impl Into<Expr>) -> Expr {
    Node::Binary(operator, left.into(), right.into()).into()
}

macro_rules! operators {
    ($($trait:ident $method:ident $operator:ident;)*) => {$(
        operators!(@ Expr, $trait $method $operator);
        operators!(@ Variable, $trait $method $operator);
    )*};
    (@ $ty:ty, $trait:ident $method:ident $operator:ident) => {
        impl<T: Into<Expr>> ops::$trait<T> for $ty {
            type Output = Expr;

            fn $method(self, right: T) -> Expr {
                binary(Operator::$operator, self, right)
            }
        }
    };
}

operators! {
    Add add Add; Sub sub Sub; Mul mul Mul; Div div Div; Rem rem Rem;
    BitAnd bitand And; BitOr bitor Or; BitXor bitxor Xor; Shl shl Shl; Shr shr Shr;
}
