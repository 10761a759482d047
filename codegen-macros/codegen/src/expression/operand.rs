//! Pieces of generated code, with their machine types and ranges.

use patsel_meaning::{I256, Range};

use crate::code::{Code, code, format_code};
use crate::generator::number;

/// Rust code for an input or a part of an expression. The code can stand before a `.` or any operator.
#[derive(Clone)]
pub struct Operand {
    pub(super) code: Code,
    pub(super) shape: Shape,
    /// The value of a condition or an integer that is known now. An integer can then be written at any type.
    pub(super) literal: Option<I256>,
}

#[derive(Clone, PartialEq)]
pub(super) enum Shape {
    Int(Machine, Range),
    Bool,
    Tuple(Vec<Shape>),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Machine {
    I64,
    U64,
    I128,
    U128,
    I256,
}

pub(super) fn runtime() -> Code {
    code!(arithmetic)
}

impl Machine {
    pub(super) fn holding(range: &Range) -> Machine {
        let narrow = [Machine::I64, Machine::U64, Machine::I128, Machine::U128];
        narrow.into_iter().find(|machine| machine.range().contains(range)).unwrap_or(Machine::I256)
    }

    pub(super) fn describe(self) -> (&'static str, u32) {
        match self {
            Machine::I64 => ("i64", 64),
            Machine::U64 => ("u64", 64),
            Machine::I128 => ("i128", 128),
            Machine::U128 => ("u128", 128),
            Machine::I256 => ("I256", 256),
        }
    }

    pub(super) fn range(self) -> Range {
        let width = self.describe().1;
        if matches!(self, Machine::U64 | Machine::U128) {
            Range::unsigned(width)
        } else {
            Range::signed(width)
        }
    }

    pub(super) fn literal(self, value: I256) -> Code {
        let (runtime, (high, low)) = (runtime(), value.into_words());
        match self {
            Machine::I64 if (low as i64) < 0 => format_code!("({}i64)", low as i64),
            Machine::I64 => format_code!("{}i64", low as i64),
            Machine::U64 => format_code!("{}u64", low as u64),
            Machine::I128 if low < 0 => code!((#low)),
            Machine::I128 => code!(#low),
            Machine::U128 => format_code!("{}u128", low as u128),
            Machine::I256 => code!(#runtime::I256::from_words(#high, #low)),
        }
    }
}

impl Operand {
    /// Code of any primitive integer type, whose value is from `low` to `high`.
    pub fn int(code: Code, low: I256, high: I256) -> Operand {
        if low == high {
            Operand::literal(low)
        } else {
            Operand::primitive(code!((#code)), Range::new(low, high))
        }
    }

    /// Code of type `bool`.
    pub fn bool(code: Code) -> Operand {
        Operand::new(code!((#code)), Shape::Bool)
    }

    pub(super) fn new(code: Code, shape: Shape) -> Operand {
        Operand { code, shape, literal: None }
    }

    pub(super) fn literal(value: I256) -> Operand {
        let range = Range::point(value);
        let machine = Machine::holding(&range);
        Operand { code: machine.literal(value), shape: Shape::Int(machine, range), literal: Some(value) }
    }

    pub(super) fn known(holds: bool) -> Operand {
        Operand { code: code!(#holds), shape: Shape::Bool, literal: Some(holds.into()) }
    }

    pub(super) fn primitive(code: Code, range: Range) -> Operand {
        let machine = Machine::holding(&range);
        Operand::new(cast_primitive(code, machine), Shape::Int(machine, range))
    }

    pub(super) fn integer(&self) -> (Machine, Range) {
        let Shape::Int(machine, range) = self.shape else { unreachable!("types were checked") };
        (machine, range)
    }

    pub(super) fn range(&self) -> Range {
        self.integer().1
    }

    /// The value as `to`; or its low bits, if it does not fit.
    pub(super) fn cast(&self, to: Machine) -> Code {
        let code = &self.code;
        match (self.literal, self.integer().0) {
            (Some(value), _) => to.literal(value),
            (_, from) if from == to => code.clone(),
            (_, Machine::I256) => {
                let method = format_code!("as_{}", to.describe().0);
                code!(#code.#method())
            }
            _ => cast_primitive(code.clone(), to),
        }
    }

    pub(super) fn element(&self, index: usize) -> Operand {
        let Shape::Tuple(shapes) = &self.shape else { unreachable!("types were checked") };
        let (tuple, field) = (&self.code, number(index));
        Operand::new(code!((#tuple.#field)), shapes[index].clone())
    }

    /// Applies `convert` to each element of a tuple.
    pub(super) fn map_elements(&self, convert: impl Fn(usize, Operand) -> Code) -> Code {
        let Shape::Tuple(shapes) = &self.shape else { unreachable!("types were checked") };
        let (tuple, it) = (&self.code, Operand::new(code!(it), self.shape.clone()));
        let elements = (0..shapes.len()).map(|index| convert(index, it.element(index)));
        code!(({ let it = #tuple; (#(#elements,)*) }))
    }

    pub(super) fn reshape(&self, shape: &Shape) -> Code {
        match shape {
            Shape::Int(machine, _) => self.cast(*machine),
            Shape::Tuple(shapes) if *shape != self.shape => {
                self.map_elements(|index, element| element.reshape(&shapes[index]))
            }
            _ => self.code.clone(),
        }
    }

    pub(super) fn to_u128(&self) -> Code {
        if self.shape == Shape::Bool {
            cast_primitive(self.code.clone(), Machine::U128)
        } else {
            self.cast(Machine::U128)
        }
    }
}

fn cast_primitive(code: Code, to: Machine) -> Code {
    let (runtime, name) = (runtime(), format_code!("{}", to.describe().0));
    if to == Machine::I256 { code!(#runtime::I256::from(#code)) } else { code!((#code as #name)) }
}

impl Shape {
    pub(super) fn holding(range: Range) -> Shape {
        Shape::Int(Machine::holding(&range), range)
    }

    pub(super) fn join(&self, other: &Shape) -> Shape {
        match (self, other) {
            (Shape::Int(_, a), Shape::Int(_, b)) => Shape::holding(a.union(b)),
            (Shape::Tuple(a), Shape::Tuple(b)) => {
                Shape::Tuple(a.iter().zip(b).map(|(a, b)| a.join(b)).collect())
            }
            _ => Shape::Bool,
        }
    }
}
