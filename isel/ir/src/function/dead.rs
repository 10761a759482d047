//! Instructions that nothing needs.

use super::{Block, Function, NONE, Node, Value};
use crate::host;
use patsel_core::Type;

/// How many users a quick search for an effect looks at.
const REACH: usize = 32;

#[doc(hidden)]
impl Function {
    /// Removes every instruction that nothing needs, cycles of phis included.
    pub fn remove_dead_code(&mut self) {
        let may_be_pure = |node: &Node| (node.ty != Type::VOID) | (node.op == host::INTRINSIC);
        let mut unused =
            self.values_where(|node| (node.use_count == 0) & (node.block != NONE) & may_be_pure(node));
        while let Some(value) = unused.pop() {
            if self.is_dead(value) {
                unused.extend_from_slice(self.operands(value));
                self.remove(value);
            }
        }
        if self.may_have_dead_cycle() {
            self.remove_all_but_needed();
        }
    }

    /// Where code can be reached, a cycle has a phi that takes a value along a backward edge.
    fn may_have_dead_cycle(&self) -> bool {
        let order = &self.flow().order;
        let is_doubtful = |block: Block| match order.rank(block) {
            None => self.first(block).is_some(),
            rank => {
                order.has_cycles()
                    && self.predecessors(block).iter().any(|edge| order.rank(edge.block) >= rank)
                    && !self.phis(block).all(|phi| self.soon_has_effect(phi))
            }
        };
        self.blocks().any(is_doubtful)
    }

    /// Whether a short search finds an effect among the users of `value`, their users, and so on.
    fn soon_has_effect(&self, value: Value) -> bool {
        let (mut found, mut count) = ([value; REACH], 1);
        for next in 0..REACH {
            for user in self.users(found[next]).take(REACH) {
                if self.has_effect(user) {
                    return true;
                }
                if count < REACH && !found[..count].contains(&user) {
                    found[count] = user;
                    count += 1;
                }
            }
            if next + 1 == count {
                break;
            }
        }
        false
    }

    fn remove_all_but_needed(&mut self) {
        let (mut needed, mut pending) = (vec![false; self.value_count()], Vec::new());
        for root in self.values().filter(|&value| self.block_of(value).is_some() && self.has_effect(value)) {
            let mut next = (!std::mem::replace(&mut needed[root.index()], true)).then_some(root);
            while let Some(value) = next {
                for &operand in self.operands(value) {
                    if !std::mem::replace(&mut needed[operand.index()], true) {
                        pending.push(operand);
                    }
                }
                next = pending.pop();
            }
        }
        for value in self.values() {
            if !needed[value.index()] && self.block_of(value).is_some() {
                self.remove(value);
            }
        }
    }
}
