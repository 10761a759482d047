//! Values as polynomials, so that two can be seen to differ by a constant however they are computed.

use patsel_core::{Op, Type};
use patsel_ir::{Function, Value};
use patsel_rewrite::arithmetic;
use smallvec::{SmallVec, smallvec};

/// How many operations deep an invariant is taken apart.
const DEPTH: u32 = 3;

/// One value, or the product of two. A wider one counts with its low bits.
pub(super) type Product = (Value, Option<Value>);

/// Multiples of products, and a constant. All wraps at the width of its type.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Sum {
    /// In order, and none with a factor of zero.
    pub terms: SmallVec<[(Product, i64); 3]>,
    pub constant: i64,
}

/// The low bits of `number` that `ty` has, read as signed.
pub(super) fn wrap(number: i64, ty: Type) -> i64 {
    arithmetic::signed(number as u128, ty.width()) as i64
}

pub(super) fn constant_of(ir: &Function, value: Value) -> Option<i64> {
    ir.constant_bits(value).map(|bits| wrap(bits as i64, ir.ty(value)))
}

/// What a shift left or a multiplication by a constant multiplies by.
pub(super) fn multiplier(ir: &Function, value: Value) -> Option<i64> {
    match ir.op(value) {
        Op::MUL => constant_of(ir, ir.operand(value, 1)),
        Op::SHL => {
            let amount = ir.constant_bits(ir.operand(value, 1))?;
            (amount < u128::from(ir.ty(value).width())).then(|| 1 << amount)
        }
        _ => None,
    }
}

impl Sum {
    pub fn number(constant: i64) -> Sum {
        Sum { terms: SmallVec::new(), constant }
    }

    pub fn unknown(value: Value) -> Sum {
        Sum { terms: smallvec![((value, None), 1)], constant: 0 }
    }

    /// Of a value that is the same throughout the loop.
    pub fn of(ir: &Function, value: Value) -> Sum {
        Sum::within(ir, value, DEPTH)
    }

    fn within(ir: &Function, value: Value, depth: u32) -> Sum {
        let (ty, part) = (ir.ty(value), |index| Sum::within(ir, ir.operand(value, index), depth - 1));
        match (ir.op(value), constant_of(ir, value)) {
            (_, Some(constant)) => Sum::number(constant),
            _ if depth == 0 => Sum::unknown(value),
            (Op::ADD, _) => part(0).plus(&part(1), 1, ty),
            (Op::SUB, _) => part(0).plus(&part(1), -1, ty),
            _ => {
                multiplier(ir, value).map_or_else(|| Sum::unknown(value), |factor| part(0).times(factor, ty))
            }
        }
    }

    pub fn as_constant(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    /// `self + other * factor`.
    pub fn plus(mut self, other: &Sum, factor: i64, ty: Type) -> Sum {
        let add = |own: i64, more: i64| wrap(own.wrapping_add(more.wrapping_mul(factor)), ty);
        for &(product, more) in &other.terms {
            match self.terms.binary_search_by_key(&product, |term| term.0) {
                Ok(place) => self.terms[place].1 = add(self.terms[place].1, more),
                Err(place) => self.terms.insert(place, (product, add(0, more))),
            }
        }
        self.terms.retain(|term| term.1 != 0);
        Sum { constant: add(self.constant, other.constant), ..self }
    }

    pub fn times(&self, factor: i64, ty: Type) -> Sum {
        Sum::default().plus(self, factor, ty)
    }

    /// `None` if a term would have three factors.
    pub fn times_value(&self, factor: Value, ty: Type) -> Option<Sum> {
        let product = |&((first, second), count): &(Product, i64)| {
            second.is_none().then_some(((first, Some(factor)), count))
        };
        let terms = self.terms.iter().map(product).collect::<Option<_>>()?;
        Some(Sum { terms, constant: 0 }.plus(&Sum::unknown(factor), self.constant, ty))
    }
}
