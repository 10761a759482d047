//! The canonical form of an expression. Its words are part of the lock file's format, whatever Rust calls them.

use std::fmt::{self, Display};

use patsel_meaning::{Binary, Expr, FloatOp, Input, Kind, Node, Unary};

use super::form::Form;
use crate::model::{ParameterId, Subtargets};

#[derive(Clone, Copy)]
pub struct Canonical<'a> {
    node: &'a Node,
    subtargets: &'a Subtargets,
}

impl<'a> Canonical<'a> {
    pub fn new(expr: &'a Expr, subtargets: &'a Subtargets) -> Canonical<'a> {
        Canonical { node: expr.root(), subtargets }
    }

    fn input(&self, input: Input) -> Form {
        match input {
            Input::Value(binding) => Form::new("value").with(binding),
            Input::Width(binding) => Form::new("width").with(binding),
            Input::Lanes(binding) => Form::new("lanes").with(binding),
            Input::Fact(fact, binding) => Form::new("fact").with(fact).with(binding),
            Input::Parameter(id) => {
                let values = self.subtargets.parameters[ParameterId(id)].values.iter();
                values.fold(Form::new("by_mode"), |form, (mode, value)| {
                    form.with_name(&self.subtargets.modes[mode].name).with(value)
                })
            }
        }
    }
}

impl Display for Canonical<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let head = match self.node.kind {
            Kind::Int(value) => return write!(f, "{value}"),
            Kind::Bool(value) => return write!(f, "{value}"),
            Kind::Local(slot) => return write!(f, "%{slot}"),
            Kind::Input(input) => return self.input(input).fmt(f),
            Kind::Element(index) => &format!("element {index}"),
            Kind::Unary(op) => unary(op),
            Kind::Binary(op) => binary(op),
            Kind::Float(op) => float(op),
            Kind::If => "if",
            Kind::Block => "let",
            Kind::Tuple => "tuple",
            Kind::Lane => "lane",
            Kind::Vector => "vector",
            Kind::Fold => "fold",
            Kind::Load => "load",
            Kind::Store => "store",
            Kind::Jump => "jump",
        };
        write!(f, "({head}")?;
        self.node.operands.iter().try_for_each(|node| write!(f, " {}", Canonical { node, ..*self }))?;
        f.write_str(")")
    }
}

fn unary(op: Unary) -> &'static str {
    match op {
        Unary::Not => "not",
        Unary::Complement => "complement",
        Unary::ToInt => "int",
        Unary::Abs => "abs",
        Unary::IsPowerOfTwo => "is_power_of_two",
        Unary::Log2 => "log2",
        Unary::Popcount => "popcount",
    }
}

fn binary(op: Binary) -> &'static str {
    match op {
        Binary::Add => "+",
        Binary::Sub => "-",
        Binary::Mul => "*",
        Binary::Div => "/",
        Binary::Rem => "%",
        Binary::And => "&",
        Binary::Or => "|",
        Binary::Xor => "^",
        Binary::Shl => "<<",
        Binary::Shr => ">>",
        Binary::Equal => "==",
        Binary::Less => "<",
        Binary::Min => "min",
        Binary::Max => "max",
        Binary::Wrap => "wrap",
        Binary::Signed => "signed",
        Binary::TrailingZeros => "trailing_zeros",
        Binary::LeadingZeros => "leading_zeros",
        Binary::ReverseBits => "reverse_bits",
        Binary::SwapBytes => "swap_bytes",
    }
}

fn float(op: FloatOp) -> &'static str {
    match op {
        FloatOp::Add => "float_add",
        FloatOp::Sub => "float_sub",
        FloatOp::Mul => "float_mul",
        FloatOp::Div => "float_div",
        FloatOp::Rem => "float_rem",
        FloatOp::Sqrt => "float_sqrt",
        FloatOp::Fma => "float_fma",
        FloatOp::Convert => "float_convert",
        FloatOp::FromInt => "float_from_int",
        FloatOp::ToInt => "float_to_int",
    }
}
