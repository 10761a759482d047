//! Puts the step of each induction variable where its old value is last needed, so that one register holds both.

use crate::context::editor::Editor;
use crate::context::induction::{Induction, SimpleLoop};
use patsel_core::{Flags, Op};
use patsel_ir::analysis::Flow;
use patsel_ir::{Block, Use, Value};
use patsel_rewrite::Operation;
use smallvec::SmallVec;

/// Each costs a walk over a block.
const MOST_INDUCTIONS: usize = 16;

pub(super) fn run(e: &mut Editor) {
    let flow = e.ir.flow();
    for &header in flow.loops.headers() {
        let Some(simple) = SimpleLoop::of(e.ir, &flow, header) else { continue };
        let branch = e.terminator(simple.latch);
        if flow.loops.header(simple.latch) != Some(header) || !matches!(e.ir.op(branch), Op::BR | Op::BR_IF) {
            continue;
        }
        let mut inductions: SmallVec<[Induction; 4]> =
            simple.inductions(e.ir).take(MOST_INDUCTIONS).collect();
        // The step that is tested comes last, where it can also set the flags.
        let test = simple.exit_test(e.ir).filter(|test| e.ir.use_count(test.compare) == 1);
        if let Some(test) = test {
            move_before(e, test.compare, branch);
            inductions.sort_by_key(|each| each.phi == test.induction.phi);
        }
        for induction in inductions {
            let place = match last_access(e, &flow, simple, induction) {
                Some(access) => e.ir.next(access).unwrap_or(access),
                None => test
                    .filter(|test| test.induction.phi != induction.phi)
                    .map_or(branch, |test| test.compare),
            };
            release_addresses(e, &flow, induction, place);
            move_step(e, &flow, induction, place);
            undo_step_after_exit(e, &flow, simple, induction);
        }
    }
}

fn move_before(e: &mut Editor, value: Value, place: Value) {
    if let Some(previous) = e.ir.previous(place).filter(|&previous| previous != value && place != value) {
        e.ir.move_after(value, previous);
    }
}

fn block_of_use(e: &Editor, used: Use) -> Block {
    e.block_of(e.place_of_use(used.user, used.index))
}

fn is_address(e: &Editor, used: Use) -> bool {
    matches!((e.ir.op(used.user), used.index), (Op::LOAD, 0) | (Op::STORE, 1))
}

/// An access to the new value that comes before a reader of the old one adds the step for itself, as an offset.
fn release_addresses(
    e: &mut Editor,
    flow: &Flow,
    Induction { phi, next, step, .. }: Induction,
    place: Value,
) {
    let mut addresses: SmallVec<[Use; 4]> = e.ir.uses(next).filter(|&used| is_address(e, used)).collect();
    if addresses.is_empty() || e.signed(step).is_none_or(|step| step.unsigned_abs() >= 256) {
        return;
    }
    let block = e.block_of(place);
    let backwards = || std::iter::successors(Some(place), |&value| e.ir.previous(value));
    let reads_old = |value: Value| value != next && e.ir.operands(value).contains(&phi);
    if !backwards().any(reads_old) {
        return;
    }
    addresses.retain(|used| !flow.dominators.dominates(block, e.block_of(used.user)));
    for user in backwards().skip_while(|&value| !reads_old(value)) {
        let uses = (0..2).map(|index| Use { user, index });
        addresses.extend(uses.filter(|&used| is_address(e, used) && e.ir.operand(user, used.index) == next));
    }
    for Use { user, index } in addresses {
        let address = e.ir.insert_before(user, Operation::new(Op::ADD, e.ir.ty(phi)), &[phi, step]);
        e.ir.set_operand(user, index, address);
    }
}

/// An access that can step the variable: one in each iteration, after which no other block reads the old value.
fn last_access(
    e: &Editor,
    flow: &Flow,
    simple: SimpleLoop,
    Induction { phi, next, .. }: Induction,
) -> Option<Value> {
    if e.subtarget.tuning.post_increment_reach == 0 {
        return None;
    }
    let readers = || e.ir.uses(phi).filter(|used| used.user != next);
    let last = readers()
        .max_by_key(|&used| flow.order.rank(block_of_use(e, used)))
        .map(|used| block_of_use(e, used))?;
    let is_regular =
        flow.loops.header(last) == Some(simple.header) && flow.dominators.dominates(last, simple.latch);
    readers()
        .filter(|&used| is_address(e, used))
        .map(|used| used.user)
        .find(|&access| is_regular && e.block_of(access) == last)
}

/// Moves the step to just before `place`, or before an earlier reader in that block.
fn move_step(e: &mut Editor, flow: &Flow, Induction { next, .. }: Induction, place: Value) {
    let block = e.block_of(place);
    if e.ir.uses(next).all(|used| flow.dominators.dominates(block, block_of_use(e, used))) {
        let mut body = std::iter::successors(Some(e.start_of(block)), |&value| e.ir.next(value));
        let place =
            body.find(|&value| value == place || e.ir.operands(value).contains(&next)).unwrap_or(place);
        match e.ir.previous(place) {
            Some(_) => move_before(e, next, place),
            None => e.ir.move_to_start(next, block),
        }
    }
}

/// After the latch's exit, the old value is found from the new one, and is not kept in a copy all along.
fn undo_step_after_exit(e: &mut Editor, flow: &Flow, simple: SimpleLoop, induction: Induction) {
    let exit =
        e.ir.successors(simple.latch).iter().map(|edge| edge.block).find(|&block| block != simple.header);
    let is_own = |&exit: &Block| e.ir.predecessors(exit).len() == 1 && e.ir.phis(exit).next().is_none();
    let Some((exit, step)) = exit.filter(is_own).zip(e.signed(induction.step)) else { return };
    let is_later = |used: &Use| flow.dominators.dominates(exit, block_of_use(e, *used));
    let later: SmallVec<[Use; 4]> = e.ir.uses(induction.phi).filter(is_later).collect();
    if !later.is_empty() && !simple.contains(exit) {
        e.cursor = e.start_of(exit);
        let old = e.apply(Op::ADD, induction.next, step.wrapping_neg());
        e.ir.set_flags(induction.next, Flags::NONE);
        later.into_iter().for_each(|used| e.ir.set_operand(used.user, used.index, old));
    }
}
