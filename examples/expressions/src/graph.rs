//! The IR: a graph of 32-bit expressions, and the traits through which rules see it.

use patsel::{Build, Cond, Edit, Flags, Ir, Op, Operation, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Id(usize);

#[derive(Clone, PartialEq)]
pub enum Node {
    Number(u32),
    Variable(String),
    Apply(Op, Vec<Id>),
    /// Uses the whole expression, so that it is not dead.
    Result(Id),
    Removed,
}

#[derive(Default)]
pub struct Graph {
    nodes: Vec<Node>,
}

impl Graph {
    /// Rules tell values apart by their handles, so equal leaves must share one.
    pub fn add(&mut self, node: Node) -> Id {
        let is_leaf = matches!(node, Node::Number(_) | Node::Variable(_));
        self.ids().find(|&id| is_leaf && *self.node(id) == node).unwrap_or_else(|| {
            self.nodes.push(node);
            Id(self.nodes.len() - 1)
        })
    }

    pub fn node(&self, id: Id) -> &Node {
        &self.nodes[id.0]
    }

    /// Each after its operands, as long as nothing has been rewritten.
    pub fn operations(&self) -> Vec<Id> {
        self.ids().filter(|&id| !self.operands(id).is_empty()).collect()
    }

    pub fn result(&self) -> Id {
        let result = |node: &Node| if let Node::Result(id) = node { Some(*id) } else { None };
        self.nodes.iter().find_map(result).expect("a graph has a result")
    }

    fn ids(&self) -> impl Iterator<Item = Id> + use<> {
        (0..self.nodes.len()).map(Id)
    }

    fn operands(&self, id: Id) -> &[Id] {
        match self.node(id) {
            Node::Apply(_, operands) => operands,
            Node::Result(operand) => std::slice::from_ref(operand),
            _ => &[],
        }
    }
}

/// Enough to match rules. This IR has one type, and neither flags nor compares.
impl Ir for Graph {
    type Value = Id;

    fn op(&self, id: Id) -> Op {
        match self.node(id) {
            Node::Number(_) => Op::CONSTANT,
            Node::Apply(op, _) => *op,
            _ => Op::OPAQUE,
        }
    }

    fn ty(&self, _: Id) -> Type {
        Type::I32
    }

    fn operand(&self, id: Id, index: usize) -> Id {
        self.operands(id)[index]
    }

    fn constant(&self, id: Id) -> u128 {
        if let Node::Number(number) = self.node(id) { (*number).into() } else { 0 }
    }

    fn cond(&self, _: Id) -> Cond {
        Cond::FALSE
    }

    fn flags(&self, _: Id) -> Flags {
        Flags::NONE
    }

    fn has_one_use(&self, id: Id) -> bool {
        self.ids().flat_map(|user| self.operands(user)).filter(|&&operand| operand == id).count() == 1
    }
}

/// Enough to build their right sides. Dropping a flag is always correct.
impl Build for Graph {
    fn build_constant(&mut self, _: Type, bits: u128) -> Id {
        self.add(Node::Number(bits as u32))
    }

    fn build(&mut self, _root: Id, operation: Operation, operands: &[Id]) -> Id {
        self.add(Node::Apply(operation.op, operands.to_vec()))
    }
}

/// Enough for the combiner. A larger IR would keep a list of each value's users, where this one searches.
impl Edit for Graph {
    fn index(&self, id: Id) -> usize {
        id.0
    }

    fn operand_count(&self, id: Id) -> usize {
        self.operands(id).len()
    }

    fn users(&self, id: Id) -> impl Iterator<Item = Id> {
        self.ids().filter(move |&user| self.operands(user).contains(&id))
    }

    fn replace_uses(&mut self, old: Id, new: Id) {
        for node in &mut self.nodes {
            let operands = match node {
                Node::Apply(_, operands) => operands,
                Node::Result(operand) => std::slice::from_mut(operand),
                _ => continue,
            };
            operands.iter_mut().filter(|operand| **operand == old).for_each(|operand| *operand = new);
        }
    }

    fn remove(&mut self, id: Id) {
        self.nodes[id.0] = Node::Removed;
    }

    fn set_flags(&mut self, _: Id, _: Flags) {}
}
