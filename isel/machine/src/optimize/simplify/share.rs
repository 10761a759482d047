//! Shares equal instructions, and takes invariant ones out of loops.

use super::{Origin, Seen, Simplifier};
use crate::flow::Flow;
use crate::optimize::Effect;
use crate::optimize::effects::are_read;
use crate::{Inst, InstInfo, Operand, Symbol, Traits};
use rustc_hash::FxBuildHasher;
use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Range;

/// How many instructions back a result is still worth reusing, rather than keeping its register for so long.
const SHARING_DISTANCE: usize = 200;

impl Simplifier<'_> {
    pub(super) fn loads_constant(&self, inst: Inst, info: &InstInfo) -> bool {
        let base =
            info.address.and_then(|(base, _)| self.function.code.operands(inst)[usize::from(base)].used());
        info.flags_read | info.flags_written == 0
            && base.is_some_and(|base| matches!(self.origin(base), Origin::Pool))
    }

    /// Answers whether an instruction would only set the flags to what they are, and so has been dropped.
    pub(super) fn repeats_flags(&mut self, inst: Inst, info: &InstInfo, effect: Effect) -> bool {
        if info.flags_written == 0 && !info.is(Traits::CALL) {
            return false;
        }
        let is_physical = |operand: &Operand| operand.used().is_some_and(|reg| !reg.is_virtual());
        let can_repeat = effect == Effect::Removable
            && !info.is(Traits::LOAD)
            && info.implicit_uses.is_empty()
            && !self.function.code.operands(inst).iter().any(is_physical);
        if can_repeat && info.flags_read != 0 {
            return self.repeats_chain(inst, info);
        }
        if can_repeat && self.flags_from.is_some_and(|earlier| self.reuse(earlier, inst)) {
            return true;
        }
        if !can_repeat || self.flags_from.is_some() {
            self.flags_chain = None;
        }
        self.flags_from = can_repeat.then_some(inst);
        false
    }

    /// The same for the second half of a compare of two words, which takes the first half away with it.
    #[inline(never)]
    fn repeats_chain(&mut self, inst: Inst, info: &InstInfo) -> bool {
        let is_bare_compare = |first: &Inst| {
            self.buffers.out.last().is_some_and(|last| last.operand_range() == first.operand_range())
                && info.flags_read & !self.machine.tables.info(first.opcode).flags_written == 0
                && self.function.code.operands(*first).iter().all(|operand| operand.defined().is_none())
        };
        let chain = self.flags_from.take().filter(is_bare_compare).map(|first| [first, inst]);
        if let (Some([first, second]), Some([again, _])) = (self.flags_chain, chain)
            && self.reuse(first, again)
            && self.reuse(second, inst)
        {
            self.buffers.out.pop();
            self.buffers.findings.effects.pop();
            return true;
        }
        self.flags_chain = chain;
        false
    }

    /// Places a computation that also writes flags. Where nothing reads those, it is as free as a pure one.
    #[inline(never)]
    pub(super) fn place_with_flags(&mut self, inst: Inst, info: &InstInfo, following: Range<usize>) {
        let earlier = self.flags_from;
        if self.repeats_flags(inst, info, Effect::Removable) {
            return;
        }
        let count = self.buffers.out.len();
        let is_free =
            !are_read(self.machine.tables, info.flags_written, self.function.code.insts[following].iter());
        self.place_pure(inst, Effect::Pure, is_free);
        if self.buffers.out.len() == count {
            self.flags_from = earlier;
        }
    }

    /// If two instructions are equal, makes the results of the earlier stand for those of the later.
    fn reuse(&mut self, earlier: Inst, inst: Inst) -> bool {
        let (code, classes) = (&self.function.code, &self.function.classes);
        let pairs = || code.operands(earlier).iter().zip(code.operands(inst));
        let is_equal = earlier.opcode == inst.opcode
            && earlier.operand_range().len() == inst.operand_range().len()
            && pairs().all(|pair| match pair {
                (Operand::Def(a), Operand::Def(b)) => {
                    self.machine.narrower(classes[a.index()], classes[b.index()]).is_some()
                }
                (a, b) => a == b,
            });
        if is_equal {
            for pair in pairs() {
                if let (Operand::Def(kept), Operand::Def(dropped)) = pair {
                    self.buffers.values[dropped.index()].alias = *kept;
                }
            }
        }
        is_equal
    }

    /// Unless it `is_free` it stays where it is, though later ones may share it.
    pub(super) fn place_pure(&mut self, inst: Inst, effect: Effect, is_free: bool) {
        let info = self.machine.tables.info(inst.opcode);
        let mut hasher = FxBuildHasher.build_hasher();
        inst.opcode.hash(&mut hasher);
        // The blocks of its operands all dominate it, so the latest is dominated by the rest.
        let (mut ready_in, mut result, mut names_pool) = (None, None, false);
        for operand in self.function.code.operands(inst) {
            match *operand {
                Operand::Def(reg) => {
                    result = Some(reg);
                    continue;
                }
                Operand::Use(reg) if reg.is_virtual() => {
                    ready_in = ready_in.max(Some(self.buffers.values[reg.index()].block as usize));
                }
                Operand::Symbol { symbol: Symbol::Constant(_), .. } => names_pool = true,
                _ => {}
            }
            operand.hash(&mut hasher);
        }
        let (hash, result) = (hasher.finish(), result.expect("a pure instruction has a result"));
        if names_pool && !info.is(Traits::LOAD) {
            self.buffers.values[result.index()].origin = Origin::Pool;
        }

        let class = self.function.classes[result.index()];
        let may_leave = |&header: &usize| {
            let before = self.flow.dominators.parent(header).unwrap_or(0);
            is_free
                && !info.is(Traits::MAY_FAULT)
                && self.buffers.last_flags[before] & info.flags_written == 0
        };
        let left = self.loop_to_leave(ready_in.unwrap_or(0)).filter(may_leave);
        let entry = hash as usize & (self.buffers.seen.len() - 1);
        if let Some(seen) = self.buffers.seen[entry].filter(|seen| is_free && seen.inst.opcode == inst.opcode)
        {
            // Dropping a repeated chain shortens `out`, so a place may lie past its end.
            let is_near = self.buffers.out.len() < seen.place as usize + SHARING_DISTANCE;
            let pays = match left {
                Some(header) if seen.block as usize == self.flow.dominators.parent(header).unwrap_or(0) => {
                    true
                }
                Some(header) if seen.block as usize >= header => false,
                // A constant is cheaper to make again than to keep across a call.
                _ => is_near && (ready_in.is_some() || seen.stretch == self.stretch),
            };
            if pays
                && self.flow.dominators.dominates(seen.block as usize, self.block)
                && self.reuse(seen.inst, inst)
            {
                return;
            }
        }
        let room = 2 * self.machine.class(class).order.len() as u32;
        let (block, stretch) = match left.filter(|&header| self.buffers.taken[header] < room) {
            Some(header) => {
                self.buffers.taken[header] += 1;
                let before = self.flow.dominators.parent(header).unwrap_or(0);
                (before, self.buffers.last_stretch[before])
            }
            None => (self.block, self.stretch),
        };
        let place = self.buffers.out.len() as u32;
        self.buffers.seen[entry] = Some(Seen { inst, block: block as u32, stretch, place });
        if block == self.block { self.append(inst, effect) } else { self.keep_in(block, inst, effect) }
    }

    /// The loop before which an instruction runs least often, given the block where its operands are ready.
    fn loop_to_leave(&self, ready_in: usize) -> Option<usize> {
        let Flow { dominators, frequency, loops, .. } = self.flow;
        let mut best = (None, frequency[self.block]);
        for header in loops.around(self.block) {
            let before = dominators.parent(header).unwrap_or(0);
            // What a loop seldom runs does not earn a register through all of it.
            if !dominators.dominates(ready_in, before) || best.1 * 32.0 < frequency[header] {
                break;
            }
            if frequency[before] * 1.5 < best.1 {
                best = (Some(header), frequency[before]);
            }
        }
        best.0
    }
}
