//! Which instructions below its root a rule may take.

use super::{Host, Selector};
use patsel_code::{Block, Sink};
use patsel_core::Op;
use patsel_rewrite::Ir;

/// How many instructions a load may move down. Looking only so far keeps selection linear.
const REACH: usize = 256;

impl<H: Host<I, S>, I: Ir, S: Sink> Selector<'_, H, I, S> {
    /// Whether a rule for the [root](Selector::root) may do the work of `value`.
    pub fn may_fold(&self, value: I::Value) -> bool {
        let Some(block) = self.host.block_of(value).filter(|_| value != self.root) else { return true };
        let ir = self.host.ir();
        let is_movable = match ir.op(value) {
            Op::LOAD => block == self.block && ir.has_one_use(value) && self.is_unwritten(value),
            // Each copy of it could choose another value.
            Op::FREEZE => ir.has_one_use(value) && block == self.block,
            Op::CALL | Op::TAIL_CALL => false,
            // It stands for a way of calling, and may have no rule of its own.
            op if op >= Op::declared(0) && ir.op(self.root) == Op::CALL => self.is_described(op),
            op => {
                self.is_described(op) && (self.is_near(block) || op == Op::ADD && self.is_displacement(value))
            }
        };
        is_movable && !self.has_effect(value)
    }

    /// Whether an instruction must be selected once, in its place.
    #[inline(always)]
    pub(super) fn has_effect(&self, instruction: I::Value) -> bool {
        self.host.has_effect(instruction)
            || self.emitter.subtarget.target.trapping.contains(&self.host.ir().op(instruction))
    }

    /// Whether `op` is built in, or declared and pure. Any other may touch memory.
    #[inline]
    fn is_described(&self, op: Op) -> bool {
        op < Op::OPAQUE || self.emitter.subtarget.target.declared(op).is_some_and(|op| op.is_pure)
    }

    /// Whether `load` is a plain one in the root's block, and nothing writes memory or may trap between the two.
    pub(super) fn is_unwritten(&self, load: I::Value) -> bool {
        let is_harmless = |&at: &I::Value| {
            let op = self.host.ir().op(at);
            self.is_described(op) && !matches!(op, Op::STORE | Op::CALL) && !self.has_effect(at)
        };
        let earlier = std::iter::successors(self.host.previous(self.root), |&at| self.host.previous(at));
        earlier.take(REACH).take_while(is_harmless).any(|at| at == load)
    }

    /// Whether work moved from `block` to the root stays in its loop. A probe runs before the loops are final.
    #[inline]
    fn is_near(&self, block: Block) -> bool {
        block == self.block
            || !self.is_probe && self.host.loop_header(block) == self.host.loop_header(self.block)
    }

    /// Whether `sum` adds a constant to the address of the root, outside the root's loop. That folds for free.
    fn is_displacement(&self, sum: I::Value) -> bool {
        let (host, ir) = (&*self.host, self.host.ir());
        !self.is_probe
            && matches!(ir.op(self.root), Op::LOAD | Op::STORE)
            && host.operands(self.root).last() == Some(sum)
            && ir.op(ir.operand(sum, 1)) == Op::CONSTANT
            && host.block_of(sum).is_some_and(|at| host.loop_depth(at) < host.loop_depth(self.block))
    }
}
