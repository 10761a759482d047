//! Known bits and sign bits for passes that ask too seldom to keep them, as the combiner does.

use crate::{Context, Ir, KnownBits, Op, Operation, RuleSet, Type};
use std::marker::PhantomData;

/// How many operations deep a question looks.
const DEPTH: u32 = 4;

/// Answers questions about bits from the `KnownBits` and `SignBits` rules of `R`, a few operations deep.
///
/// A [`Context`] of your own can pass its questions on: `Facts::new(Rules, self.ir()).known_bits(value)`.
pub struct Facts<'a, R, I> {
    rules: PhantomData<R>,
    ir: &'a I,
    depth: u32,
}

impl<'a, R: RuleSet<I>, I: Ir> Facts<'a, R, I> {
    /// The facts that the rules give about the values of `ir`.
    pub fn new(_rules: R, ir: &'a I) -> Self {
        Facts { rules: PhantomData, ir, depth: DEPTH }
    }

    fn deeper(&self) -> Option<Self> {
        Some(Facts { depth: self.depth.checked_sub(1)?, ..*self })
    }
}

/// It only reads: its methods that build panic, and no rule for a fact calls them.
impl<R: RuleSet<I>, I: Ir> Context<I> for Facts<'_, R, I> {
    fn ir(&self) -> &I {
        self.ir
    }

    fn build_constant(&mut self, _: Type, _: u128) -> I::Value {
        unreachable!("a transfer function builds nothing")
    }

    fn build(&mut self, _: I::Value, _: Operation, _: &[I::Value]) -> I::Value {
        unreachable!("a transfer function builds nothing")
    }

    fn known_bits(&mut self, value: I::Value) -> KnownBits {
        if self.ir.op(value) == Op::CONSTANT {
            return KnownBits::of_constant(self.ir, value);
        }
        self.deeper().and_then(|mut facts| R::known_bits(&mut facts, value)).unwrap_or(KnownBits::UNKNOWN)
    }

    fn sign_bits(&mut self, value: I::Value) -> u32 {
        let by_rule = self.deeper().and_then(|mut facts| R::sign_bits(&mut facts, value));
        by_rule.unwrap_or_else(|| self.known_bits(value).sign_bits(self.ir.ty(value)))
    }
}
