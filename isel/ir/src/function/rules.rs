//! How generated matchers and rewriters see a function.

use super::{Function, Value};
use crate::host;
use patsel_core::{Cond, Flags, Op, Type};
use patsel_rewrite::{Build, Edit, Ir, Operation};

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

    fn build_access(
        &mut self,
        root: Value,
        matched: Value,
        operation: Operation,
        operands: &[Value],
    ) -> Value {
        let access = self.insert_before(root, operation, operands);
        self.inherit_access(access, matched);
        access
    }
}

impl Edit for Function {
    #[inline]
    fn index(&self, value: Value) -> usize {
        value.index()
    }

    #[inline]
    fn operand_count(&self, value: Value) -> usize {
        self.node(value).arity as usize
    }

    #[inline]
    fn users(&self, value: Value) -> impl Iterator<Item = Value> {
        Function::users(self, value)
    }

    #[inline]
    fn replace_uses(&mut self, old: Value, new: Value) {
        Function::replace_uses(self, old, new);
    }

    #[inline]
    fn remove(&mut self, value: Value) {
        Function::remove(self, value);
    }

    #[inline]
    fn set_flags(&mut self, value: Value, flags: Flags) {
        Function::set_flags(self, value, flags);
    }

    #[inline]
    fn block(&self, value: Value) -> usize {
        self.node(value).block as usize
    }

    #[inline]
    fn is_phi(&self, value: Value) -> bool {
        self.op(value) == host::PHI
    }

    fn after_phis(&self, phi: Value) -> Option<Value> {
        let first = self.first_after_phis(self.block_of(phi)?)?;
        if self.op(first) == host::LANDING_PAD { self.next(first) } else { Some(first) }
    }

    fn build_phi(&mut self, beside: Value, ty: Type, inputs: [Value; 2]) -> Option<Value> {
        Some(self.insert_before(beside, Operation::new(host::PHI, ty), &inputs))
    }

    #[inline(always)]
    fn is_removable(&self, value: Value) -> bool {
        !self.has_effect(value)
    }
}
