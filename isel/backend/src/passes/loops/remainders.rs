//! The remainder of a loop's counter by an invariant, as a second counter that starts again at the divisor.

use crate::context::editor::{Editor, Values};
use crate::context::induction::{Induction, SimpleLoop};
use patsel_core::{Cond, Flags, Op, Type};
use patsel_ir::Value;
use patsel_ir::analysis::Flow;
use patsel_rewrite::Operation;
use smallvec::SmallVec;

/// A cheaper remainder takes fewer instructions than the counter does.
const LEAST_COST: u32 = 24;
/// Each costs a walk over its users.
const MOST_COUNTERS: usize = 2;

pub(super) fn count(e: &mut Editor, flow: &Flow, simple: SimpleLoop) {
    let by_one = simple.inductions(e.ir).filter(|each| e.ir.constant_bits(each.step) == Some(1));
    for induction in by_one.take(MOST_COUNTERS).collect::<SmallVec<[_; MOST_COUNTERS]>>() {
        count_with(e, flow, simple, induction);
    }
}

fn count_with(
    e: &mut Editor,
    flow: &Flow,
    simple: SimpleLoop,
    Induction { phi, start, next, .. }: Induction,
) {
    let cuts = e.ir.users(phi).filter(|&user| e.ir.op(user) == Op::TRUNC);
    let is_candidate = |&user: &Value| matches!(e.ir.op(user), Op::UREM | Op::SREM);
    let candidates: Values =
        cuts.chain([phi]).flat_map(|counter| e.ir.users(counter)).filter(is_candidate).collect();
    for remainder in candidates {
        let &[counter, divisor] = e.ir.operands(remainder) else { continue };
        let (block, is_signed) = (e.block_of(remainder), e.ir.op(remainder) == Op::SREM);
        let never_wraps = |value| e.ir.flags(value).contains(if is_signed { Flags::NSW } else { Flags::NUW });
        // Either way the first remainder is 0.
        let starts_round = e.ir.constant_bits(start) == Some(0) || start == divisor && !is_signed;
        if starts_round
            && never_wraps(next)
            && (counter == phi || e.ir.op(counter) == Op::TRUNC && never_wraps(counter))
            && simple.is_invariant(e.ir, divisor)
            && (simple.contains(block) && flow.dominators.dominates(block, simple.latch))
            && e.subtarget.total_cost(e.shape(remainder)).is_some_and(|cost| cost >= LEAST_COST)
        {
            e.cursor = e.terminator(simple.entry);
            let limit = if is_signed { e.build(Op::ABS, e.ir.ty(divisor), &[divisor]) } else { divisor };
            let cyclic = cyclic_counter(e, simple, limit);
            e.ir.replace(remainder, cyclic);
        }
    }
}

fn cyclic_counter(e: &mut Editor, simple: SimpleLoop, limit: Value) -> Value {
    let ty = e.ir.ty(limit);
    let (zero, one) = (e.constant(ty, 0), e.constant(ty, 1));
    let Induction { phi, next, .. } = simple.add_induction(e.ir, zero, one);
    e.cursor = e.terminator(simple.latch);
    let is_full = e.insert(Operation::new(Op::ICMP, Type::I1).with_cond(Cond::EQ), &[next, limit]);
    let next = e.build(Op::SELECT, ty, &[is_full, zero, next]);
    e.ir.set_operand(phi, 1 - simple.entry_index, next);
    phi
}
