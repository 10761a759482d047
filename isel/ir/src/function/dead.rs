//! Instructions that nothing needs.

use super::{Function, NONE, Node, Value};
use crate::host;
use patsel_core::Type;

/// How many users a quick search for an effect looks at.
const REACH: usize = 32;

#[doc(hidden)]
impl Function {
    /// Removes every instruction that nothing needs, cycles of phis included.
    pub fn remove_dead_code(&mut self) {
        if !self.may_have_dead_code() {
            return;
        }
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

    /// Dead code ends in an instruction without users, or in a cycle. Where code can be reached, a cycle has a
    /// phi that takes a value along a backward edge.
    fn may_have_dead_code(&self) -> bool {
        let order = &self.flow().order;
        let is_unused = |node: &Node| {
            (node.use_count == 0)
                & (node.block != NONE)
                & ((node.ty != Type::VOID) | (node.op == host::INTRINSIC))
        };
        let may_have_dead_cycle = |block| match order.rank(block) {
            None => self.first(block).is_some(),
            rank => {
                order.has_cycles()
                    && self.predecessors(block).iter().any(|edge| order.rank(edge.block) >= rank)
                    && !self.phis(block).all(|phi| self.soon_has_effect(phi))
            }
        };
        self.values_where(is_unused).into_iter().any(|value| !self.has_effect(value))
            || self.blocks().any(may_have_dead_cycle)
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
}
