//! How generated matchers and rewriters see a function.

use super::{Function, Value};
use patsel_core::{Cond, Flags, Op, Type};
use patsel_rewrite::{Build, Ir, Operation};

impl Ir for Function {
    type Value = Value;

    #[inline]
    fn op(&self, value: Value) -> Op {
        Function::op(self, value)
    }

    #[inline]
    fn ty(&self, value: Value) -> Type {
        Function::ty(self, value)
    }

    #[inline]
    fn operand(&self, value: Value, index: usize) -> Value {
        Function::operand(self, value, index)
    }

    #[inline]
    fn constant(&self, value: Value) -> u128 {
        self.constant_bits(value).expect("only a constant is asked for its bits")
    }

    #[inline]
    fn cond(&self, value: Value) -> Cond {
        Function::cond(self, value)
    }

    #[inline]
    fn flags(&self, value: Value) -> Flags {
        Function::flags(self, value)
    }

    #[inline]
    fn has_one_use(&self, value: Value) -> bool {
        self.use_count(value) == 1
    }
}

impl Build for Function {
    #[inline]
    fn build_constant(&mut self, ty: Type, bits: u128) -> Value {
        self.intern_constant(ty, bits)
    }

    #[inline]
    fn build(&mut self, root: Value, operation: Operation, operands: &[Value]) -> Value {
        self.insert_before(root, operation, operands)
    }
}
