//! An IR of one block, with only the methods that patsel requires.

use crate::operations::{Operator, Shape, operator};
use patsel::{Build, Cond, Edit, Flags, Ir, Op, Operation, Type};
use patsel_patterns::model::Program;
use std::fmt;

/// The first argument is an address.
pub const ARGUMENT: Op = Op::OPAQUE;
/// Makes its operand one of the function's results.
pub const RESULT: Op = Op::host(1);
/// A call of a function that does what `store` does.
pub const CALL: Op = Op::host(2);

#[derive(Clone)]
pub struct Function<'a> {
    program: &'a Program,
    pub nodes: Vec<Node>,
    pub arguments: Vec<usize>,
    /// The operations, as they run.
    pub order: Vec<usize>,
}

#[derive(Clone)]
pub struct Node {
    pub operation: Operation,
    /// Arguments, constants and results have none.
    pub operator: Option<&'static Operator>,
    pub operands: Vec<usize>,
    pub bits: u128,
    pub is_volatile: bool,
}

impl<'a> Function<'a> {
    pub fn new(program: &'a Program) -> Function<'a> {
        Function { program, nodes: Vec::new(), arguments: Vec::new(), order: Vec::new() }
    }

    fn add(&mut self, operation: Operation, operands: &[usize]) -> usize {
        let operator = match operation.op {
            ARGUMENT | RESULT | Op::CONSTANT => None,
            CALL => Some(operator("store")),
            op => Some(operator(&self.program.operation(op).name)),
        };
        self.nodes.push(Node {
            operation,
            operator,
            operands: operands.to_vec(),
            bits: 0,
            is_volatile: false,
        });
        self.nodes.len() - 1
    }

    pub fn argument(&mut self, ty: Type) -> usize {
        let value = self.add(Operation::new(ARGUMENT, ty), &[]);
        *self.arguments.push_mut(value)
    }

    pub fn append(&mut self, operation: Operation, operands: &[usize]) -> usize {
        let value = self.add(operation, operands);
        *self.order.push_mut(value)
    }

    pub fn show(&self, value: usize) -> String {
        if self.op(value) == Op::CONSTANT { self.constant(value).to_string() } else { format!("%v{value}") }
    }
}

impl fmt::Display for Function<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for &value in self.arguments.iter().chain(&self.order) {
            let Node { operation, operator, operands, is_volatile, .. } = &self.nodes[value];
            let mut words = vec![match operation.op {
                ARGUMENT => "argument",
                RESULT => "result",
                CALL => "call",
                _ => operator.unwrap().name,
            }];
            words.extend(operation.flags.iter().map(|(_, name)| name));
            words.extend((operation.cond != Cond::FALSE).then(|| operation.cond.name()));
            words.extend(is_volatile.then_some("volatile"));
            let operands: Vec<String> = operands.iter().map(|&operand| self.show(operand)).collect();
            writeln!(f, "  %v{value} = {} {} {}", operation.ty, words.join(" "), operands.join(", "))?;
        }
        Ok(())
    }
}

impl Ir for Function<'_> {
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

impl Build for Function<'_> {
    fn build_constant(&mut self, ty: Type, bits: u128) -> usize {
        assert_eq!(bits & !ty.mask(), 0, "a constant is wider than {ty}");
        let operation = Operation::new(Op::CONSTANT, ty);
        self.nodes.iter().position(|node| node.operation == operation && node.bits == bits).unwrap_or_else(
            || {
                let value = self.add(operation, &[]);
                self.nodes[value].bits = bits;
                value
            },
        )
    }
    fn build(&mut self, root: usize, operation: Operation, operands: &[usize]) -> usize {
        let value = self.add(operation, operands);
        let place = self.order.iter().position(|&other| other == root).expect("the root is in the function");
        self.order.insert(place, value);
        value
    }
}

impl Edit for Function<'_> {
    fn index(&self, value: usize) -> usize {
        value
    }
    fn operand_count(&self, value: usize) -> usize {
        self.nodes[value].operands.len()
    }
    fn users(&self, value: usize) -> impl Iterator<Item = usize> {
        self.order.iter().copied().filter(move |&user| self.nodes[user].operands.contains(&value))
    }
    fn replace_uses(&mut self, old: usize, new: usize) {
        let operands = self.nodes.iter_mut().flat_map(|node| &mut node.operands);
        operands.filter(|operand| **operand == old).for_each(|operand| *operand = new);
    }
    fn remove(&mut self, value: usize) {
        self.nodes[value].operands.clear();
        self.order.retain(|&other| other != value);
    }
    fn set_flags(&mut self, value: usize, flags: Flags) {
        self.nodes[value].operation.flags = flags;
    }
    fn is_removable(&self, value: usize) -> bool {
        let node = &self.nodes[value];
        !node.is_volatile && node.operator.is_some_and(|operator| operator.shape == Shape::Load)
    }
}
