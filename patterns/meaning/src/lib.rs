//! patsel's expression language, and the bit-vector terms that give it meaning.
//!
//! [`Expr::parse`] turns the text inside `[{ }]` into a checked tree over unbounded integers.
//! [`Lowering`] turns that tree into [`Terms`] of fixed widths, which a [`Program`] runs on samples and
//! [`Terms::smt`] prints for a solver.

mod language;
mod lowering;
mod range;
mod terms;

pub use ethnum::{I256, U256};
pub use language::builtin::built_in_functions;
pub use language::expr::{Expr, ExprType, Fact, Input, Kind, Node};
pub use language::operator::{Binary, Failure, MAX_SHIFT, Unary};
pub use language::scope::{Code, Name, Scope};
pub use lowering::{Choice, Jump, Load, Lowered, Lowering, Number, Store, Value};
pub use range::Range;
pub use terms::{FloatFormat, FloatOp, Isolated, MAX_WIDTH, Op, Program, Term, Terms, Theories, mask};

/// Why an expression cannot become terms.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unsupported(pub String);

impl std::fmt::Display for Unsupported {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Unsupported {}
