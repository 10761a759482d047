//! Makes functions from the left sides of rules, in surroundings that a proof might have forgotten.

use crate::function::{CALL, Function, RESULT};
use crate::operations::{POINTER, Shape, interesting_bits, operator, pick};
use fastrand::Rng;
use patsel::{Build, Cond, Flags, Ir, Op, Operation, Type};
use patsel_patterns::model::{NodeKind, OpNode, Program, Rule};

pub struct Generator<'a, 'r> {
    program: &'a Program,
    rng: &'r mut Rng,
    function: Function<'a>,
    /// The roots so far, which later left sides may take as leaves.
    roots: Vec<usize>,
    results: Vec<usize>,
}

impl<'a, 'r> Generator<'a, 'r> {
    pub fn new(program: &'a Program, rng: &'r mut Rng) -> Self {
        let mut function = Function::new(program);
        function.argument(POINTER);
        Generator { program, rng, function, roots: Vec::new(), results: Vec::new() }
    }

    /// Appends `rule`'s left side, or something that nearly is. It may or may not meet the guards.
    pub fn add(&mut self, rule: &Rule) {
        let instance = &rule.instances[self.rng.usize(..rule.instances.len())];
        let (mut values, mut has_accessed) = (Vec::new(), false);
        for (id, node) in rule.left() {
            let ty = rule.type_of(id, instance);
            values.push(match &node.kind {
                NodeKind::Value if node.name.as_deref() == Some("m") => Some(self.address()),
                NodeKind::Value => Some(self.leaf(ty)),
                NodeKind::Constant => Some(self.constant(ty)),
                NodeKind::Literal(_) if self.one_in(12) => Some(self.constant(ty)),
                NodeKind::Literal(bits) => Some(self.function.build_constant(ty, *bits as u128 & ty.mask())),
                NodeKind::Cond(_) => None,
                NodeKind::Op(node) => {
                    let cond = node.cond.map_or(Cond::FALSE, |id| match rule.nodes[id].kind {
                        NodeKind::Cond(cond) if !self.one_in(12) => cond,
                        _ => pick(self.rng, &Cond::INTEGER),
                    });
                    if self.one_in(if has_accessed { 3 } else { 30 }) {
                        self.scribble();
                    }
                    let operands = node.operands.iter().filter_map(|id| values[id.0 as usize]).collect();
                    let value = self.operation(node, Operation::new(node.op, ty).with_cond(cond), operands);
                    let shape = self.function.nodes[value].operator.map(|operator| operator.shape);
                    has_accessed |= matches!(shape, Some(Shape::Load | Shape::Update));
                    if id != rule.root && self.one_in(8) {
                        self.results.push(value);
                    }
                    Some(value)
                }
                other => panic!("{} has {other:?} on its left", rule.name),
            });
        }
        let root = values.last().copied().flatten().expect("the root is an operation");
        if self.function.ty(root) != Type::VOID {
            let used = self.disguise(root);
            self.roots.push(root);
            self.results.push(used);
        }
    }

    pub fn finish(mut self) -> Function<'a> {
        for &result in &self.results {
            self.function.append(Operation::new(RESULT, Type::VOID), &[result]);
        }
        self.function
    }

    fn operation(&mut self, node: &OpNode, mut operation: Operation, mut operands: Vec<usize>) -> usize {
        let operator = operator(&self.program.operation(node.op).name);
        if matches!(operator.shape, Shape::Binary | Shape::Compare | Shape::Conditional) && self.one_in(6) {
            operands.swap(0, 1);
            operation = operation.with_cond(operation.cond.swapped());
        }
        let demanded = if self.one_in(12) { Flags::NONE } else { node.flags };
        let value = self
            .function
            .append(operation.with_flags(demanded | operator.some_flags(self.rng, 4)), &operands);
        self.function.nodes[value].is_volatile = operator.shape == Shape::Load && self.one_in(8);
        value
    }

    fn address(&mut self) -> usize {
        let (base, offset) = (self.function.arguments[0], pick(self.rng, &[0, 0, 1, 4]));
        if offset == 0 { base } else { self.with_constant(Op::ADD, base, offset) }
    }

    /// Writes near what the rule reads.
    fn scribble(&mut self) {
        let ty = pick(self.rng, &[Type::I8, Type::I32]);
        let operands = [self.function.argument(ty), self.address()];
        self.function
            .append(Operation::new(pick(self.rng, &[Op::STORE, Op::STORE, CALL]), Type::VOID), &operands);
    }

    fn leaf(&mut self, ty: Type) -> usize {
        match self.roots.iter().rfind(|&&root| self.function.ty(root) == ty).copied() {
            Some(root) if self.rng.bool() => root,
            _ if self.one_in(12) => self.constant(ty),
            _ => {
                let argument = self.function.argument(ty);
                let value = self.disguise(argument);
                if self.one_in(6) {
                    self.results.push(value);
                }
                value
            }
        }
    }

    /// `value`, or operations on it that have known bits, demand only some of its bits, and may make poison.
    fn disguise(&mut self, mut value: usize) -> usize {
        let ty = self.function.ty(value);
        while self.rng.u32(..5) < 2 {
            let op = pick(self.rng, &[Op::AND, Op::AND, Op::OR, Op::ADD, Op::SHL, Op::LSHR, Op::ASHR]);
            let bits = match op {
                Op::AND if self.rng.bool() => pick(self.rng, &[1, 7, 15]),
                Op::AND | Op::OR | Op::ADD => interesting_bits(self.rng, ty),
                _ => self.rng.u32(..ty.width()).max(self.rng.u32(..ty.width())).into(),
            };
            value = self.with_constant(op, value, bits);
            let node = &mut self.function.nodes[value];
            node.operation.flags = node.operator.expect("it is an operation").some_flags(self.rng, 4);
        }
        value
    }

    fn with_constant(&mut self, op: Op, value: usize, bits: u128) -> usize {
        let ty = self.function.ty(value);
        let constant = self.function.build_constant(ty, bits & ty.mask());
        self.function.append(Operation::new(op, ty), &[value, constant])
    }

    fn constant(&mut self, ty: Type) -> usize {
        let bits = interesting_bits(self.rng, ty);
        self.function.build_constant(ty, bits)
    }

    fn one_in(&mut self, odds: u32) -> bool {
        self.rng.u32(..odds) == 0
    }
}
