//! The library's combines, and the file's own, on a Cranelift function.

use crate::rules::Rules;
use crate::view::{Node, View};
use cranelift_codegen::entity::EntityRef;
use cranelift_codegen::ir::Block;
use patsel::{Combiner, Edit, Flags, Ir, Op, Operation, Settings, Type};

/// Rewrites the function until no rule applies.
pub fn combine(view: &mut View) -> Result<(), String> {
    let insts = view.dominators.cfg_rpo().flat_map(|&block| view.function.layout.block_insts(block));
    let operations: Vec<Node> =
        insts.map(|inst| view.node(inst)).filter(|&node| view.op(node) != Op::CONSTANT).collect();
    Combiner::default()
        .run_with::<Rules, _>(view, &operations, &mut Steering)
        .map_err(|runaway| runaway.to_string())
}

impl Edit for View<'_> {
    fn index(&self, node: Node) -> usize {
        self.number(node)
    }

    fn operand_count(&self, node: Node) -> usize {
        self.inputs(node).count()
    }

    fn users(&self, node: Node) -> impl Iterator<Item = Node> {
        self.users_of(node).iter().map(|&user| self.node(user))
    }

    fn replace_uses(&mut self, old: Node, new: Node) {
        self.replace(old, new);
    }

    fn remove(&mut self, node: Node) {
        self.delete(node);
    }

    fn set_flags(&mut self, _: Node, _: Flags) {}

    fn block(&self, node: Node) -> usize {
        self.inst(node).and_then(|inst| self.function.layout.inst_block(inst)).map_or(0, Block::index)
    }

    fn is_removable(&self, node: Node) -> bool {
        self.data(node).is_some_and(|data| !data.opcode().can_trap()) && !self.must_run(node)
    }
}

struct Steering;

impl Settings<View<'_>> for Steering {
    fn dominates(&mut self, view: &View, outer: usize, inner: usize) -> bool {
        view.dominators.block_dominates(Block::new(outer), Block::new(inner))
    }

    /// Only these keep an i8 that stands for an i1 at 0 or 1, and read it rightly.
    fn cost(&self, operation: Operation, operand: Type) -> Option<u32> {
        let is_allowed = match operation.op {
            Op::AND | Op::OR | Op::XOR | Op::SELECT | Op::ZEXT | Op::SEXT => true,
            Op::ICMP => operand != Type::I1,
            _ => operation.ty != Type::I1,
        };
        is_allowed.then_some(0)
    }
}
