//! Blocks and the edges between them.
//!
//! Each end of an edge knows its place in the list at the other end, and a phi's operands are in the
//! order of its block's predecessors. So no edit of the graph has to search.

use super::{Function, NONE, Value};
use crate::analysis::Flow;
use crate::{Label, host};
use patsel_core::{Op, Type};
use patsel_rewrite::Operation;
use smallvec::SmallVec;
use std::fmt;
use std::sync::Arc;

/// A basic block. Ids count up from the entry, in the source's order; later blocks follow.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Block(pub(super) u32);

impl Block {
    pub const ENTRY: Block = Block(0);

    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    #[inline]
    pub const fn from_index(index: usize) -> Block {
        Block(index as u32)
    }
}

impl fmt::Debug for Block {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "b{}", self.0)
    }
}

/// The far end of an edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edge {
    pub block: Block,
    /// The edge's place in that block's list. Of a successor, this is the operand that its phis take.
    pub index: u32,
    /// How likely the edge is, against the others that leave the same block; 0 if unknown.
    pub weight: u32,
}

#[derive(Clone)]
pub(super) struct BlockData {
    pub first: u32,
    pub last: u32,
    predecessors: SmallVec<[Edge; 2]>,
    successors: SmallVec<[Edge; 2]>,
    label: Option<Label>,
}

#[doc(hidden)]
impl Function {
    /// One more than the highest index of a block: the length of a side table.
    #[inline]
    pub fn block_count(&self) -> usize {
        self.blocks.len()
    }

    /// Every block, the unreachable and the emptied ones too.
    pub fn blocks(&self) -> impl DoubleEndedIterator<Item = Block> + use<> {
        (0..self.blocks.len() as u32).map(Block)
    }

    /// The order, dominators and loops of the blocks as they are now. They are kept until the graph changes.
    pub fn flow(&self) -> Arc<Flow> {
        self.flow.get_or_init(|| Arc::new(Flow::of(self))).clone()
    }

    #[inline]
    pub fn first(&self, block: Block) -> Option<Value> {
        Value::link(self.blocks[block.index()].first)
    }

    /// The last instruction: in a finished block, its terminator.
    #[inline]
    pub fn last(&self, block: Block) -> Option<Value> {
        Value::link(self.blocks[block.index()].last)
    }

    /// The instructions in order. To edit on the way, step with [`Function::next`] instead.
    #[inline]
    pub fn instructions(&self, block: Block) -> impl Iterator<Item = Value> {
        std::iter::successors(self.first(block), |&value| self.next(value))
    }

    #[inline]
    pub fn instructions_backwards(&self, block: Block) -> impl Iterator<Item = Value> {
        std::iter::successors(self.last(block), |&value| self.previous(value))
    }

    #[inline]
    pub fn phis(&self, block: Block) -> impl Iterator<Item = Value> {
        self.instructions(block).take_while(|&value| self.op(value) == host::PHI)
    }

    pub fn first_after_phis(&self, block: Block) -> Option<Value> {
        self.instructions(block).find(|&value| self.op(value) != host::PHI)
    }

    /// The call whose unwinding the terminator of `block` tests.
    pub fn invoked_call(&self, block: Block) -> Option<Value> {
        self.last(block).filter(|&last| self.op(last) == host::INVOKE).map(|invoke| self.operand(invoke, 0))
    }

    #[inline]
    pub fn successors(&self, block: Block) -> &[Edge] {
        &self.blocks[block.index()].successors
    }

    #[inline]
    pub fn predecessors(&self, block: Block) -> &[Edge] {
        &self.blocks[block.index()].predecessors
    }

    /// What `blockaddress` calls this block, if its address is taken.
    #[inline]
    pub fn label(&self, block: Block) -> Option<Label> {
        self.blocks[block.index()].label
    }

    pub fn set_label(&mut self, block: Block, label: Label) {
        self.blocks[block.index()].label = Some(label);
    }

    /// A new, empty block.
    pub fn add_block(&mut self) -> Block {
        self.flow.take();
        let (predecessors, successors) = Default::default();
        self.blocks.push(BlockData { first: NONE, last: NONE, predecessors, successors, label: None });
        Block(self.blocks.len() as u32 - 1)
    }

    /// Makes `to` the last successor of `from`. The caller pushes an operand on each phi of `to`.
    pub fn add_edge(&mut self, from: Block, to: Block, weight: u32) {
        self.flow.take();
        let (leaving, arriving) = (self.successors(from).len() as u32, self.predecessors(to).len() as u32);
        self.blocks[from.index()].successors.push(Edge { block: to, index: arriving, weight });
        self.blocks[to.index()].predecessors.push(Edge { block: from, index: leaving, weight });
    }

    pub fn set_weight(&mut self, from: Block, index: usize, weight: u32) {
        self.blocks[from.index()].successors[index].weight = weight;
        let edge = self.successors(from)[index];
        self.blocks[edge.block.index()].predecessors[edge.index as usize].weight = weight;
    }

    /// Adds an edge from `from` that goes where successor `index` of `model` goes, and gives the phis the same values.
    pub fn copy_edge(&mut self, from: Block, model: Block, index: usize, weight: u32) {
        let edge = self.successors(model)[index];
        self.add_edge(from, edge.block, weight);
        self.edit_phis(edge.block, |function, phi| {
            function.push_operand(phi, function.operand(phi, edge.index as usize));
        });
    }

    /// Removes successor `index` of `from`, and its operand of each phi. The last successor takes its place.
    pub fn remove_edge(&mut self, from: Block, index: usize) {
        self.flow.take();
        let Edge { block: to, index: arriving, .. } = self.blocks[from.index()].successors.swap_remove(index);
        if let Some(&moved) = self.successors(from).get(index) {
            self.blocks[moved.block.index()].predecessors[moved.index as usize].index = index as u32;
        }
        self.blocks[to.index()].predecessors.swap_remove(arriving as usize);
        if let Some(&moved) = self.predecessors(to).get(arriving as usize) {
            self.blocks[moved.block.index()].successors[moved.index as usize].index = arriving;
        }
        let last = self.predecessors(to).len();
        self.edit_phis(to, |function, phi| {
            function.set_operand(phi, arriving as usize, function.operand(phi, last));
            function.truncate_operands(phi, last);
        });
    }

    /// Removes every edge that leaves `from`.
    pub fn remove_successors(&mut self, from: Block) {
        (0..self.successors(from).len()).rev().for_each(|index| self.remove_edge(from, index));
    }

    /// Exchanges the two successors of `block`, as inverting its condition needs.
    pub fn swap_successors(&mut self, block: Block) {
        self.blocks[block.index()].successors.swap(0, 1);
        self.point_back_at(block);
    }

    /// Hands the edges that leave `from` to `to`, which has none. The phis that they reach stay as they are.
    pub fn move_successors(&mut self, from: Block, to: Block) {
        debug_assert!(self.successors(to).is_empty());
        self.blocks[to.index()].successors = std::mem::take(&mut self.blocks[from.index()].successors);
        self.point_back_at(to);
    }

    /// Puts a new block, which only branches, on the edge to successor `index` of `from`.
    pub fn split_edge(&mut self, from: Block, index: usize) -> Block {
        let middle = self.add_block();
        let edge = self.successors(from)[index];
        self.blocks[from.index()].successors[index] = Edge { block: middle, index: 0, ..edge };
        self.blocks[middle.index()].predecessors.push(Edge { block: from, index: index as u32, ..edge });
        self.blocks[middle.index()].successors.push(edge);
        self.point_back_at(middle);
        let offset = self.last(from).map_or(0, |terminator| self.offset(terminator));
        self.append(middle, Operation::new(Op::BR, Type::VOID), &[], offset);
        middle
    }

    /// Moves the instruction `first`, all after it and its block's successors to a new block. The old one is left
    /// without a terminator. The time is that of the move, so split a block many times from its end.
    pub fn split_block(&mut self, first: Value) -> Block {
        let (old, new) = (Block(self.node(first).block), self.add_block());
        let mut next = Some(first);
        while let Some(value) = next {
            next = self.next(value);
            self.move_to_end(value, new);
        }
        self.move_successors(old, new);
        new
    }

    /// Empties the blocks that the entry does not reach. They keep their ids and labels.
    pub fn clear_unreachable_blocks(&mut self) {
        let flow = self.flow();
        if flow.order.blocks().len() == self.block_count() {
            return;
        }
        for block in self.blocks().filter(|&block| !flow.order.is_reachable(block)) {
            self.remove_successors(block);
            while let Some(value) = self.last(block) {
                self.remove(value);
            }
        }
        // It knows nothing of the edges that are gone.
        self.flow = flow.into();
    }

    fn point_back_at(&mut self, block: Block) {
        self.flow.take();
        for index in 0..self.successors(block).len() {
            let edge = self.successors(block)[index];
            self.blocks[edge.block.index()].predecessors[edge.index as usize] =
                Edge { block, index: index as u32, ..edge };
        }
    }

    fn edit_phis(&mut self, block: Block, mut edit: impl FnMut(&mut Function, Value)) {
        let mut next = self.first(block);
        while let Some(phi) = next.filter(|&value| self.op(value) == host::PHI) {
            edit(self, phi);
            next = self.next(phi);
        }
    }
}
