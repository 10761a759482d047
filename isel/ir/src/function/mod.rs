//! A function in SSA form: dense arrays of values and blocks, threaded with lists that make edits O(1).

pub mod analysis;
mod blocks;
mod dead;
mod details;
mod edit;
mod memory;
mod rules;

pub use blocks::{Block, Edge};
pub use details::{Access, AtomicOp, Call, Case, Ordering, Slot};

use crate::debug::DebugKey;
use crate::{Signature, Types, host};
use analysis::Flow;
use blocks::BlockData;
use details::Details;
use patsel_core::{Cond, Flags, Op, Type};
use patsel_rewrite::Operation;
use std::fmt;
use std::sync::{Arc, OnceLock};

/// The end of a list, or the absence of an id.
const NONE: u32 = u32::MAX;

const LARGEST_CONE: usize = 256;

/// An instruction, an argument or a constant. Ids count up from 0, and none is ever reused.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value(u32);

#[doc(hidden)]
impl Value {
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    #[inline]
    pub const fn from_index(index: usize) -> Value {
        Value(index as u32)
    }

    #[inline]
    fn link(id: u32) -> Option<Value> {
        (id != NONE).then_some(Value(id))
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "v{}", self.0)
    }
}

/// Operand `index` of `user`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Use {
    pub user: Value,
    pub index: usize,
}

#[derive(Clone, Copy)]
struct Node {
    op: Op,
    flags: Flags,
    cond: Cond,
    ty: Type,
    /// Where its operands start in `Function::operands`.
    start: u32,
    arity: u32,
    /// A small payload, or a place in one of the tables of `Details`; `op` says which.
    detail: u32,
    first_use: u32,
    use_count: u32,
    block: u32,
    previous: u32,
    next: u32,
    offset: u32,
}

/// An operand's place in the list of its value's uses.
#[derive(Clone, Copy)]
struct Link {
    user: Value,
    previous: u32,
    next: u32,
}

/// One function. Reading another into it reuses its buffers.
///
/// Outside the back end, it is read through the trait [`Ir`](patsel_rewrite::Ir).
#[derive(Clone, Default)]
pub struct Function {
    /// As the source has it.
    #[doc(hidden)]
    pub signature: Signature,
    /// The module's types, and the aggregates that only this function has.
    #[doc(hidden)]
    pub types: Types,
    /// The debug location that holds from each [`Function::offset`] up to the next. The offsets rise.
    #[doc(hidden)]
    pub locations: Vec<(u32, Option<DebugKey>)>,
    nodes: Vec<Node>,
    operands: Vec<Value>,
    /// Parallel to `operands`.
    links: Vec<Link>,
    blocks: Vec<BlockData>,
    arguments: Vec<Value>,
    details: Details,
    has_integer_addresses: bool,
    /// Whatever changes the blocks or their edges empties this.
    flow: OnceLock<Arc<Flow>>,
}

#[doc(hidden)]
impl Function {
    /// Empties the function, which now belongs to the module that has `types`.
    pub fn reset(&mut self, types: &Arc<Types>) {
        self.signature = Signature::default();
        self.types.extend(types);
        self.locations.clear();
        self.nodes.clear();
        self.operands.clear();
        self.links.clear();
        self.blocks.clear();
        self.flow.take();
        self.arguments.clear();
        self.details.clear();
        self.has_integer_addresses = false;
    }

    /// Becomes a copy of `other`, in the buffers that it has.
    pub fn copy_from(&mut self, other: &Function) {
        let Function {
            signature,
            types,
            locations,
            nodes,
            operands,
            links,
            blocks,
            arguments,
            details,
            has_integer_addresses,
            flow,
        } = other;
        (self.signature, self.types, self.flow) = (signature.clone(), types.clone(), flow.clone());
        self.locations.clone_from(locations);
        self.nodes.clone_from(nodes);
        self.operands.clone_from(operands);
        self.links.clone_from(links);
        self.blocks.clone_from(blocks);
        self.arguments.clone_from(arguments);
        (self.details, self.has_integer_addresses) = (details.clone(), *has_integer_addresses);
    }

    /// Makes room for about so many instructions and what compiling adds, since growing leaves holes in memory.
    pub fn reserve(&mut self, instructions: usize) {
        let instructions = instructions.min(1 << 20);
        self.nodes.reserve(instructions * 3 / 2);
        self.operands.reserve(instructions * 2);
        self.links.reserve(instructions * 2);
        self.blocks.reserve(instructions / 5);
        self.details.reserve((instructions / 4).min(64));
    }

    #[inline]
    fn node(&self, value: Value) -> &Node {
        &self.nodes[value.index()]
    }

    #[inline]
    fn node_mut(&mut self, value: Value) -> &mut Node {
        &mut self.nodes[value.index()]
    }

    /// One more than the highest index of a value: the length of a side table.
    #[inline]
    pub fn value_count(&self) -> usize {
        self.nodes.len()
    }

    /// Every value ever made, the removed ones too.
    pub fn values(&self) -> impl DoubleEndedIterator<Item = Value> + use<> {
        (0..self.nodes.len() as u32).map(Value)
    }

    /// The instructions that have one of `ops`, oldest first.
    #[inline]
    pub fn instructions_of<const N: usize>(&self, ops: [Op; N]) -> Vec<Value> {
        self.values_where(|node| {
            ops.iter().fold(false, |any, &op| any | (op == node.op)) & (node.block != NONE)
        })
    }

    /// It takes no branch on a value, so it is much quicker than a filter or a walk over the blocks.
    #[inline]
    fn values_where(&self, is_wanted: impl Fn(&Node) -> bool) -> Vec<Value> {
        let (mut found, mut count) = (vec![Value(0); self.nodes.len()], 0);
        for (value, node) in self.values().zip(&self.nodes) {
            found[count] = value;
            count += usize::from(is_wanted(node));
        }
        found.truncate(count);
        found
    }

    /// The type of each of [`Function::values`].
    #[inline]
    pub fn types_of_values(&self) -> impl Iterator<Item = Type> {
        self.nodes.iter().map(|node| node.ty)
    }

    #[inline]
    pub fn arguments(&self) -> &[Value] {
        &self.arguments
    }

    #[inline]
    pub fn op(&self, value: Value) -> Op {
        self.node(value).op
    }

    #[inline]
    pub fn ty(&self, value: Value) -> Type {
        self.node(value).ty
    }

    #[inline]
    pub fn flags(&self, value: Value) -> Flags {
        self.node(value).flags
    }

    #[inline]
    pub fn cond(&self, value: Value) -> Cond {
        self.node(value).cond
    }

    #[inline]
    pub fn operation(&self, value: Value) -> Operation {
        let node = self.node(value);
        Operation::new(node.op, node.ty).with_flags(node.flags).with_cond(node.cond)
    }

    #[inline]
    pub fn operands(&self, value: Value) -> &[Value] {
        let node = self.node(value);
        &self.operands[node.start as usize..][..node.arity as usize]
    }

    #[inline]
    pub fn operand(&self, value: Value, index: usize) -> Value {
        debug_assert!(index < self.node(value).arity as usize);
        self.operands[self.node(value).start as usize + index]
    }

    /// Where in the source the instruction is, or the one that it was made from.
    #[inline]
    pub fn offset(&self, value: Value) -> u32 {
        self.node(value).offset
    }

    /// An error at the source of `value`.
    #[cold]
    pub fn error(&self, value: Value, message: impl Into<String>) -> crate::Error {
        crate::Error::new(self.offset(value), message)
    }

    /// How many operands are `value`.
    #[inline]
    pub fn use_count(&self, value: Value) -> u32 {
        self.node(value).use_count
    }

    /// The operands that are `value`, the latest first.
    #[inline]
    pub fn uses(&self, value: Value) -> impl Iterator<Item = Use> {
        let mut slot = self.node(value).first_use;
        std::iter::from_fn(move || {
            let link = self.links.get(slot as usize)?;
            let index = (slot - self.node(link.user).start) as usize;
            slot = link.next;
            Some(Use { user: link.user, index })
        })
    }

    /// The user of each of [`Function::uses`].
    #[inline]
    pub fn users(&self, value: Value) -> impl Iterator<Item = Value> {
        let first = self.links.get(self.node(value).first_use as usize);
        std::iter::successors(first, |link| self.links.get(link.next as usize)).map(|link| link.user)
    }

    /// The block of an instruction; `None` for an argument, a constant or a removed instruction.
    #[inline]
    pub fn block_of(&self, value: Value) -> Option<Block> {
        let block = self.node(value).block;
        (block != NONE).then_some(Block(block))
    }

    /// The instruction after `value` in its block.
    #[inline]
    pub fn next(&self, value: Value) -> Option<Value> {
        Value::link(self.node(value).next)
    }

    /// The instruction before `value` in its block.
    #[inline]
    pub fn previous(&self, value: Value) -> Option<Value> {
        Value::link(self.node(value).previous)
    }

    /// Whether the instruction must stay even if nothing uses it. Operations that a `.pat` file declares
    /// must stay if they have no result, or if their [`Function::access`] is volatile.
    #[inline]
    pub fn has_effect(&self, value: Value) -> bool {
        match self.op(value) {
            Op::LOAD => self.access(value).volatile,
            Op::CALL
            | host::FOREIGN_CALL
            | host::VA_ARG
            | host::LANDING_PAD
            | host::ATOMIC_LOAD
            | host::ATOMIC_RMW
            | host::CMPXCHG => true,
            host::INTRINSIC => !self.intrinsic(value).is_pure(),
            op => self.ty(value) == Type::VOID || op >= Op::declared(0) && self.access(value).volatile,
        }
    }

    /// `root` and the values that it is computed from, nearest first, each once, and more than any useful pattern has.
    pub fn cone(&self, root: Value) -> Vec<Value> {
        let (mut values, mut found) = (vec![root], rustc_hash::FxHashSet::from_iter([root]));
        let mut next = 0;
        while let Some(&value) = values.get(next).filter(|_| values.len() < LARGEST_CONE) {
            if self.op(value) != host::PHI {
                values.extend(self.operands(value).iter().filter(|&&operand| found.insert(operand)));
            }
            next += 1;
        }
        values
    }

    /// Whether `value` is an instruction that nothing needs.
    #[inline]
    pub fn is_dead(&self, value: Value) -> bool {
        self.use_count(value) == 0 && self.block_of(value).is_some() && !self.has_effect(value)
    }
}
