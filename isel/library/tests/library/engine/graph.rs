//! About the least that an IR can be: a list of nodes, whose users are found by searching it.

use patsel_rewrite::{Build, Cond, Edit, Flags, Ir, Op, Operation, Type};

#[derive(Default)]
pub struct Graph {
    nodes: Vec<Node>,
    pub operations: Vec<usize>,
    /// Where new nodes go.
    pub block: usize,
    pub volatile: Vec<usize>,
}

struct Node {
    operation: Operation,
    operands: Vec<usize>,
    bits: u128,
    block: usize,
}

impl Graph {
    fn push(&mut self, operation: Operation, operands: &[usize], bits: u128) -> usize {
        self.nodes.push(Node { operation, operands: operands.to_vec(), bits, block: self.block });
        self.nodes.len() - 1
    }

    /// An operation on 32 bits. [`Op::OPAQUE`] serves for arguments and for results.
    pub fn add(&mut self, op: Op, operands: &[usize]) -> usize {
        self.typed(op, Type::I32, operands)
    }

    pub fn typed(&mut self, op: Op, ty: Type, operands: &[usize]) -> usize {
        let value = self.push(Operation::new(op, ty), operands, 0);
        self.operations.push(value);
        value
    }

    /// The nodes that have operands, and have not been removed.
    pub fn remaining(&self) -> impl Iterator<Item = usize> {
        (0..self.nodes.len()).filter(|&value| !self.nodes[value].operands.is_empty())
    }
}

impl Ir for Graph {
    type Value = usize;

    fn op(&self, value: usize) -> Op {
        self.nodes[value].operation.op
    }
    fn ty(&self, value: usize) -> Type {
        self.nodes[value].operation.ty
    }
    fn operand(&self, value: usize, index: usize) -> usize {
        self.nodes[value].operands[index]
    }
    fn constant(&self, value: usize) -> u128 {
        self.nodes[value].bits
    }
    fn cond(&self, value: usize) -> Cond {
        self.nodes[value].operation.cond
    }
    fn flags(&self, value: usize) -> Flags {
        self.nodes[value].operation.flags
    }
    fn has_one_use(&self, value: usize) -> bool {
        self.nodes.iter().flat_map(|node| &node.operands).filter(|&&operand| operand == value).count() == 1
    }
}

impl Build for Graph {
    fn build_constant(&mut self, ty: Type, bits: u128) -> usize {
        let operation = Operation::new(Op::CONSTANT, ty);
        let known = self.nodes.iter().position(|node| node.operation == operation && node.bits == bits);
        known.unwrap_or_else(|| self.push(operation, &[], bits))
    }
    fn build(&mut self, _root: usize, operation: Operation, operands: &[usize]) -> usize {
        self.push(operation, operands, 0)
    }
}

impl Edit for Graph {
    fn index(&self, value: usize) -> usize {
        value
    }
    fn operand_count(&self, value: usize) -> usize {
        self.nodes[value].operands.len()
    }
    fn users(&self, value: usize) -> impl Iterator<Item = usize> {
        (0..self.nodes.len()).rev().filter(move |&user| self.nodes[user].operands.contains(&value))
    }
    fn replace_uses(&mut self, old: usize, new: usize) {
        let operands = self.nodes.iter_mut().flat_map(|node| &mut node.operands);
        operands.filter(|operand| **operand == old).for_each(|operand| *operand = new);
    }
    fn remove(&mut self, value: usize) {
        self.nodes[value].operands.clear();
    }
    fn set_flags(&mut self, value: usize, flags: Flags) {
        self.nodes[value].operation.flags = flags;
    }
    fn block(&self, value: usize) -> usize {
        self.nodes[value].block
    }
    fn is_removable(&self, value: usize) -> bool {
        self.op(value) == Op::LOAD && !self.volatile.contains(&value)
    }
}
