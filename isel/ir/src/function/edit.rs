//! Making, placing, changing and removing values.

use super::{Block, Function, Link, NONE, Node, Value};
use crate::host;
use patsel_core::{Flags, Type};
use patsel_rewrite::Operation;

#[doc(hidden)]
impl Function {
    /// A value that is in no block yet. `offset` is its place in the source.
    pub fn create(&mut self, operation: Operation, operands: &[Value], offset: u32) -> Value {
        self.create_in_line(operation, operands, offset)
    }

    #[inline(always)]
    fn create_in_line(&mut self, operation: Operation, operands: &[Value], offset: u32) -> Value {
        let (user, start) = (Value(self.nodes.len() as u32), self.operands.len() as u32);
        for (slot, &operand) in (start..).zip(operands) {
            let node = self.node_mut(operand);
            node.use_count += 1;
            let next = std::mem::replace(&mut node.first_use, slot);
            if let Some(next) = self.links.get_mut(next as usize) {
                next.previous = slot;
            }
            self.operands.push(operand);
            self.links.push(Link { user, previous: NONE, next });
        }
        let Operation { op, ty, flags, cond, .. } = operation;
        self.nodes.push(Node {
            op,
            flags,
            cond,
            ty,
            start,
            arity: operands.len() as u32,
            detail: 0,
            first_use: NONE,
            use_count: 0,
            block: NONE,
            previous: NONE,
            next: NONE,
            offset,
        });
        user
    }

    /// A new instruction just before `root`, whose source offset it takes.
    pub fn insert_before(&mut self, root: Value, operation: Operation, operands: &[Value]) -> Value {
        let Node { block, previous, offset, .. } = *self.node(root);
        let value = self.create_in_line(operation, operands, offset);
        self.attach(value, Block(block), previous, root.0);
        value
    }

    /// A new instruction just after `root`, whose source offset it takes.
    pub fn insert_after(&mut self, root: Value, operation: Operation, operands: &[Value]) -> Value {
        let Node { block, next, offset, .. } = *self.node(root);
        let value = self.create(operation, operands, offset);
        self.attach(value, Block(block), root.0, next);
        value
    }

    /// A new instruction at the end of `block`. An array of operands takes no loop.
    #[inline(never)]
    pub fn append(
        &mut self,
        block: Block,
        operation: Operation,
        operands: &(impl AsRef<[Value]> + ?Sized),
        offset: u32,
    ) -> Value {
        let value = self.create_in_line(operation, operands.as_ref(), offset);
        self.attach(value, block, self.blocks[block.index()].last, NONE);
        value
    }

    /// A new last parameter. [`Function::signature`] stays as it is.
    pub fn add_argument(&mut self, ty: Type, offset: u32) -> Value {
        let value = self.create(Operation::new(host::ARGUMENT, ty), &[], offset);
        self.node_mut(value).detail = self.arguments.len() as u32;
        self.arguments.push(value);
        value
    }

    /// Gives up the list of parameters, so that a calling convention can add others in their place.
    pub fn take_arguments(&mut self) -> Vec<Value> {
        std::mem::take(&mut self.arguments)
    }

    /// Puts `value`, placed or not, just after the instruction `place`.
    pub fn move_after(&mut self, value: Value, place: Value) {
        self.detach(value);
        let Node { block, next, .. } = *self.node(place);
        self.attach(value, Block(block), place.0, next);
    }

    /// Puts `value`, placed or not, at the start of `block`.
    pub fn move_to_start(&mut self, value: Value, block: Block) {
        self.detach(value);
        self.attach(value, block, NONE, self.blocks[block.index()].first);
    }

    /// Puts `value`, placed or not, at the end of `block`.
    #[inline]
    pub fn move_to_end(&mut self, value: Value, block: Block) {
        self.detach(value);
        self.attach(value, block, self.blocks[block.index()].last, NONE);
    }

    /// Takes an instruction out of its block and drops its operands. Its block's edges stay, and so do any uses of it.
    #[inline]
    pub fn remove(&mut self, value: Value) {
        self.detach(value);
        self.truncate_operands(value, 0);
    }

    /// Makes every use of `old` a use of `new`.
    pub fn replace_uses(&mut self, old: Value, new: Value) {
        while old != new && self.node(old).first_use != NONE {
            let slot = self.node(old).first_use;
            self.unlink(slot);
            self.link(slot, new);
        }
    }

    /// Makes every use of the instruction `old` a use of `new`, and removes `old`.
    pub fn replace(&mut self, old: Value, new: Value) {
        debug_assert_ne!(old, new);
        self.replace_uses(old, new);
        self.remove(old);
    }

    #[inline]
    pub fn set_operand(&mut self, user: Value, index: usize, operand: Value) {
        debug_assert!(index < self.operands(user).len());
        let slot = self.node(user).start + index as u32;
        self.unlink(slot);
        self.link(slot, operand);
    }

    pub fn set_operands(&mut self, user: Value, operands: &[Value]) {
        let Node { mut start, arity, .. } = *self.node(user);
        (start..start + arity).for_each(|slot| self.unlink(slot));
        if operands.len() > arity as usize {
            start = self.operands.len() as u32;
            operands.iter().for_each(|_| self.add_slot_for(user));
        }
        (start..).zip(operands).for_each(|(slot, &operand)| self.link(slot, operand));
        let node = self.node_mut(user);
        (node.start, node.arity) = (start, operands.len() as u32);
    }

    /// Adds a last operand, in amortised constant time.
    pub fn push_operand(&mut self, user: Value, operand: Value) {
        let Node { mut start, arity, .. } = *self.node(user);
        // A slot stays its user's while it is vacant, which is how spare room is recognised.
        match self.links.get((start + arity) as usize) {
            Some(link) if link.user == user => {}
            None => self.add_slot_for(user),
            Some(_) => {
                let old = std::mem::replace(&mut start, self.operands.len() as u32);
                (0..(2 * arity).max(2)).for_each(|_| self.add_slot_for(user));
                for index in 0..arity {
                    self.unlink(old + index);
                    self.link(start + index, self.operands[(old + index) as usize]);
                }
            }
        }
        self.link(start + arity, operand);
        let node = self.node_mut(user);
        (node.start, node.arity) = (start, arity + 1);
    }

    /// Drops all but the first `count` operands.
    #[inline]
    pub fn truncate_operands(&mut self, user: Value, count: usize) {
        let Node { start, arity, .. } = *self.node(user);
        (count as u32..arity).for_each(|index| self.unlink(start + index));
        self.node_mut(user).arity = arity.min(count as u32);
    }

    /// Changes what an instruction does, keeping its id, place, operands and uses.
    #[inline]
    pub fn set_operation(&mut self, value: Value, operation: Operation) {
        let node = self.node_mut(value);
        (node.op, node.ty, node.flags, node.cond) =
            (operation.op, operation.ty, operation.flags, operation.cond);
    }

    #[inline]
    pub fn set_flags(&mut self, value: Value, flags: Flags) {
        self.node_mut(value).flags = flags;
    }

    /// Changes the type of an instruction or an argument. Constants are shared: make another instead.
    #[inline]
    pub fn set_type(&mut self, value: Value, ty: Type) {
        self.node_mut(value).ty = ty;
    }

    /// Moves every value's place in the source `by` further on.
    pub fn shift_offsets(&mut self, by: u32) {
        self.nodes.iter_mut().for_each(|node| node.offset = node.offset.saturating_add(by));
        self.locations.iter_mut().for_each(|(offset, _)| *offset = offset.saturating_add(by));
    }

    #[inline]
    fn add_slot_for(&mut self, user: Value) {
        self.operands.push(user);
        self.links.push(Link { user, previous: NONE, next: NONE });
    }

    #[inline]
    fn link(&mut self, slot: u32, operand: Value) {
        let node = self.node_mut(operand);
        node.use_count += 1;
        let next = std::mem::replace(&mut node.first_use, slot);
        self.operands[slot as usize] = operand;
        let link = &mut self.links[slot as usize];
        (link.previous, link.next) = (NONE, next);
        if let Some(next) = self.links.get_mut(next as usize) {
            next.previous = slot;
        }
    }

    #[inline]
    fn unlink(&mut self, slot: u32) {
        let Link { previous, next, .. } = self.links[slot as usize];
        let node = &mut self.nodes[self.operands[slot as usize].index()];
        node.use_count -= 1;
        match self.links.get_mut(previous as usize) {
            Some(previous) => previous.next = next,
            None => node.first_use = next,
        }
        if let Some(next) = self.links.get_mut(next as usize) {
            next.previous = previous;
        }
    }

    #[inline(always)]
    fn attach(&mut self, value: Value, block: Block, previous: u32, next: u32) {
        let node = self.node_mut(value);
        (node.block, node.previous, node.next) = (block.0, previous, next);
        match self.nodes.get_mut(previous as usize) {
            Some(node) => node.next = value.0,
            None => self.blocks[block.index()].first = value.0,
        }
        match self.nodes.get_mut(next as usize) {
            Some(node) => node.previous = value.0,
            None => self.blocks[block.index()].last = value.0,
        }
    }

    #[inline]
    fn detach(&mut self, value: Value) {
        let node = self.node_mut(value);
        let Node { block, previous, next, .. } = *node;
        if block != NONE {
            (node.block, node.previous, node.next) = (NONE, NONE, NONE);
            self.join(Block(block), previous, next);
        }
    }

    /// Makes neighbours of two instructions; either may be an end of the block.
    #[inline]
    fn join(&mut self, block: Block, first: u32, second: u32) {
        match self.nodes.get_mut(first as usize) {
            Some(node) => node.next = second,
            None => self.blocks[block.index()].first = second,
        }
        match self.nodes.get_mut(second as usize) {
            Some(node) => node.previous = first,
            None => self.blocks[block.index()].last = first,
        }
    }
}
