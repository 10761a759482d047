//! What rules may do with loads and stores.

use super::{Access, Function, Value};
use crate::{Align, host};
use patsel_core::Op;
use patsel_rewrite::arithmetic;

/// Looking only so far for a write keeps each pass linear.
const REACH: usize = 256;

impl Function {
    /// Whether `load` is plain, and would read the same bytes just before `place`.
    pub fn may_move_load(&self, load: Value, place: Value) -> bool {
        let may_write =
            |at| !host::is_arithmetic(self.op(at)) && (self.op(at) != Op::LOAD || self.has_effect(at));
        let earlier = std::iter::successors(self.previous(place), |&at| self.previous(at));
        earlier.take(REACH).take_while(|&at| !may_write(at)).any(|at| at == load)
    }

    /// Makes `new` an access of the same kind as `matched`, as aligned as its distance from that one allows.
    pub(super) fn inherit_access(&mut self, new: Value, matched: Value) {
        let is_generic = |value| matches!(self.op(value), Op::LOAD | Op::STORE);
        if !is_generic(new) {
            return;
        }
        let access = self.access(matched);
        let distance = is_generic(matched).then(|| self.distance(matched, new)).flatten();
        let align = distance.map_or(Align::default(), |distance| access.align.at_offset(distance));
        self.set_access(new, Access { align, ..access });
    }

    /// From the address of one access to that of another, if they differ by a constant.
    fn distance(&self, from: Value, to: Value) -> Option<u64> {
        let [(first, start), (second, end)] = [from, to].map(|access| {
            let (mut base, mut offset) =
                (self.operand(access, usize::from(self.op(access) == Op::STORE)), 0u64);
            // The rule may have added to an address that was a sum already.
            for _ in 0..2 {
                let constant =
                    (self.op(base) == Op::ADD).then(|| self.constant_bits(self.operand(base, 1))).flatten();
                let Some(bits) = constant else { break };
                offset = offset.wrapping_add(arithmetic::signed(bits, self.ty(base).width()) as u64);
                base = self.operand(base, 0);
            }
            (base, offset)
        });
        (first == second).then_some(end.wrapping_sub(start))
    }
}
