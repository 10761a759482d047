//! Arithmetic in a loop's preheader. None of it has flags, since it runs even where its model would not have.

use super::sum::{Sum, constant_of};
use super::survey::{Survey, extension_of};
use crate::context::editor::Editor;
use patsel_core::{Op, Type};
use patsel_ir::{Value, host};
use rustc_hash::FxHashMap;

pub(super) struct Setup<'s, 'e> {
    pub e: &'s mut Editor<'e>,
    survey: &'s Survey<'s>,
    /// The preheader's jump.
    place: Value,
    first_values: FxHashMap<Value, Value>,
}

impl<'s, 'e> Setup<'s, 'e> {
    pub fn new(e: &'s mut Editor<'e>, survey: &'s Survey<'s>) -> Self {
        let preheader = e.ir.predecessors(survey.simple.header)[survey.simple.entry_index].block;
        Setup { place: e.terminator(preheader), e, survey, first_values: FxHashMap::default() }
    }

    /// What a node or an invariant is in the first iteration.
    pub fn first_value(&mut self, value: Value) -> Value {
        if !self.survey.is_inside(self.e.ir, value) {
            return value;
        }
        if let Some(&known) = self.first_values.get(&value) {
            return known;
        }
        let (ty, operands) = (self.e.ir.ty(value), self.e.operands(value));
        let first = match self.e.ir.op(value) {
            host::PHI => operands[self.survey.simple.entry_index],
            Op::SEXT | Op::ZEXT if self.survey.node_of(value).is_some() => {
                self.first_extended(operands[0], ty, extension_of(self.e.ir, value))
            }
            op @ (Op::SEXT | Op::ZEXT | Op::TRUNC) => {
                let operand = self.first_value(operands[0]);
                self.resize(operand, ty, op)
            }
            op => {
                let [left, right] = [0, 1].map(|index| self.first_value(operands[index]));
                self.binary(if op == Op::OR { Op::ADD } else { op }, left, right)
            }
        };
        self.first_values.insert(value, first);
        first
    }

    /// The sums are made in the wide type. One may wrap in the first iteration, and be used only in later ones.
    fn first_extended(&mut self, value: Value, ty: Type, extend: Op) -> Value {
        if self.e.ir.op(value) == Op::ADD && self.survey.node_of(value).is_some() {
            let [left, right] =
                [0, 1].map(|index| self.first_extended(self.e.ir.operand(value, index), ty, extend));
            return self.binary(Op::ADD, left, right);
        }
        let narrow = self.first_value(value);
        self.resize(narrow, ty, extend)
    }

    /// The value of a sum of invariants.
    pub fn sum(&mut self, sum: &Sum, ty: Type) -> Value {
        let mut total = self.e.constant(ty, 0);
        for &((first, second), count) in &sum.terms {
            let mut product = self.e.constant(ty, 1);
            for factor in [first].into_iter().chain(second) {
                let factor = self.first_value(factor);
                let factor = self.resize(factor, ty, Op::TRUNC);
                product = self.binary(Op::MUL, product, factor);
            }
            let term = self.scale(product, count);
            total = self.binary(Op::ADD, total, term);
        }
        self.add(total, sum.constant)
    }

    pub fn add(&mut self, value: Value, number: i64) -> Value {
        let number = self.e.constant(self.e.ir.ty(value), number);
        self.binary(Op::ADD, value, number)
    }

    pub fn scale(&mut self, value: Value, factor: i64) -> Value {
        let factor = self.e.constant(self.e.ir.ty(value), factor);
        self.binary(Op::MUL, value, factor)
    }

    /// Folds what could otherwise be lowered to a call before the combiner sees it.
    pub fn binary(&mut self, op: Op, left: Value, right: Value) -> Value {
        let (e, place) = (&mut *self.e, self.place);
        let ty = e.ir.ty(left);
        e.cursor = place;
        match (op, constant_of(e.ir, left), constant_of(e.ir, right)) {
            (Op::ADD, Some(a), Some(b)) => e.constant(ty, a.wrapping_add(b)),
            (Op::SUB, Some(a), Some(b)) => e.constant(ty, a.wrapping_sub(b)),
            (Op::MUL, Some(a), Some(b)) => e.constant(ty, a.wrapping_mul(b)),
            (Op::SHL, Some(a), Some(b @ 0..64)) => e.constant(ty, a << b),
            (Op::ADD | Op::MUL, Some(_), None) => self.binary(op, right, left),
            (Op::ADD | Op::SUB, _, Some(0)) | (Op::MUL, _, Some(1)) => left,
            (Op::MUL, _, Some(0)) => right,
            (Op::MUL, _, Some(factor)) if factor.unsigned_abs().is_power_of_two() => {
                let (shifted, zero) = (e.apply(Op::SHL, left, factor.trailing_zeros()), e.constant(ty, 0));
                if factor < 0 { e.binary(Op::SUB, zero, shifted) } else { shifted }
            }
            _ => e.binary(op, left, right),
        }
    }

    pub fn resize(&mut self, value: Value, ty: Type, extend: Op) -> Value {
        self.e.cursor = self.place;
        match (self.e.ir.constant_bits(value), self.e.signed(value)) {
            (_, Some(number)) if extend == Op::SEXT => self.e.constant(ty, number),
            (Some(bits), _) => self.e.ir.intern_constant(ty, bits),
            _ => self.e.resize(value, ty, extend),
        }
    }
}
