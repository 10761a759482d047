//! Makes functions from the left sides of rules, so that a new rule needs no new test.

use fastrand::Rng;
use patsel_ir::{Block, Function, Value};
use patsel_patterns::model::{NodeKind, Program, Rule};
use patsel_rewrite::{Cond, Flags, Op, Operation, Type};

pub struct Generator<'a> {
    program: &'a Program,
    rng: &'a mut Rng,
    function: Function,
    /// The roots so far, which later left sides may take as leaves.
    roots: Vec<Value>,
    results: Vec<Value>,
    last_constant: u128,
}

impl<'a> Generator<'a> {
    pub fn new(program: &'a Program, rng: &'a mut Rng) -> Self {
        let mut function = Function::default();
        function.add_block();
        Generator { program, rng, function, roots: Vec::new(), results: Vec::new(), last_constant: 0 }
    }

    /// Appends something of the form of `rule`'s left side, which may or may not meet its guards.
    pub fn add(&mut self, rule: &Rule) {
        let instance = &rule.instances[self.rng.usize(..rule.instances.len())];
        let (mut values, mut conditions) = (Vec::new(), Vec::new());
        for (id, node) in rule.left() {
            let ty = rule.type_of(id, instance);
            let mut cond = Cond::FALSE;
            values.push(match &node.kind {
                NodeKind::Value => Some(self.leaf(ty)),
                NodeKind::Constant => Some(self.constant(ty)),
                NodeKind::Literal(bits) => Some(self.function.intern_constant(ty, *bits as u128)),
                NodeKind::Cond(written) => {
                    cond = *written;
                    None
                }
                NodeKind::AnyCond => {
                    cond = Cond::INTEGER[self.rng.usize(..Cond::INTEGER.len())];
                    None
                }
                NodeKind::Op(node) => {
                    let operands: Vec<Value> =
                        node.operands.iter().filter_map(|id| values[id.0 as usize]).collect();
                    let operation = Operation::new(node.op, ty)
                        .with_flags(node.flags | self.some_flags(node.op))
                        .with_cond(node.cond.map_or(Cond::FALSE, |id| conditions[id.0 as usize]));
                    let value = self.append(operation, &operands);
                    if id != rule.root && self.one_in(5) {
                        self.results.push(value);
                    }
                    Some(value)
                }
                other => panic!("{}: a combine has {other:?} on its left", rule.name),
            });
            conditions.push(cond);
        }
        let root = values.last().copied().flatten().expect("the root is an operation");
        let used = if self.one_in(3) { self.disguise(root) } else { root };
        self.roots.push(root);
        self.results.push(used);
    }

    pub fn finish(mut self) -> Function {
        let results = std::mem::take(&mut self.results);
        self.append(Operation::new(Op::RET, Type::VOID), &results);
        self.function
    }

    fn leaf(&mut self, ty: Type) -> Value {
        if let Some(&root) = self.roots.iter().rfind(|&&root| self.function.ty(root) == ty)
            && self.rng.bool()
        {
            if self.rng.bool() {
                self.results.retain(|&result| result != root);
            }
            return root;
        }
        let mut value = self.function.add_argument(ty, 0);
        while self.one_in(3) {
            value = self.disguise(value);
            if self.one_in(3) {
                self.results.push(value);
            }
        }
        value
    }

    /// An operation on `value` whose result has known bits, and which demands only some of the operand's.
    fn disguise(&mut self, value: Value) -> Value {
        let ty = self.function.ty(value);
        if !ty.is_int() {
            return value;
        }
        let op = [Op::AND, Op::OR, Op::SHL, Op::LSHR, Op::ASHR][self.rng.usize(..5)];
        let bits = match op {
            Op::AND | Op::OR => interesting_bits(self.rng, ty),
            _ => self.rng.u32(..ty.width()).into(),
        };
        let (constant, flags) = (self.function.intern_constant(ty, bits), self.some_flags(op));
        self.append(Operation::new(op, ty).with_flags(flags), &[value, constant])
    }

    fn constant(&mut self, ty: Type) -> Value {
        self.last_constant = match self.rng.u32(..8) {
            0 => self.last_constant,
            1 | 2 => self.rng.u32(..ty.width()).into(),
            _ => interesting_bits(self.rng, ty),
        };
        self.function.intern_constant(ty, self.last_constant)
    }

    fn some_flags(&mut self, op: Op) -> Flags {
        let promises = self.program.operation(op).promises.iter();
        promises.filter(|_| self.one_in(6)).fold(Flags::NONE, |flags, (flag, _)| flags | *flag)
    }

    fn append(&mut self, operation: Operation, operands: &[Value]) -> Value {
        self.function.append(Block::ENTRY, operation, operands, 0)
    }

    fn one_in(&mut self, count: u32) -> bool {
        self.rng.u32(..count) == 0
    }
}

/// A value of type `ty`, often at an edge.
pub fn interesting_bits(rng: &mut Rng, ty: Type) -> u128 {
    let (bit, sign) = (1u128 << rng.u32(..ty.width()), 1u128 << (ty.width() - 1));
    let choices = [0, 1, bit, bit - 1, sign, (ty.width() - 1).into(), rng.u128(..32), rng.u128(..)];
    let bits = choices[rng.usize(..choices.len())];
    (if rng.u32(..3) == 0 { !bits } else { bits }) & ty.mask()
}
