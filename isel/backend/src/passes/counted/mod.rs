//! Gives loops to the processor's counter, on targets that select the operations of `loops.pat`.
//!
//! It runs last before selection, when every call is known: a callee may use the counter too.

mod guards;
mod trips;

use crate::boundary;
use crate::context::editor::Editor;
use crate::context::induction::{ExitTest, SimpleLoop};
use crate::context::target_op::TargetOp;
use patsel_core::{Op, Type};
use patsel_ir::analysis::Flow;
use patsel_ir::{Access, Block, Value, host};
use patsel_rewrite::Operation;
use trips::TripCount;

/// The type of the counter.
const COUNTER: Type = Type::I32;
/// The analysis of loops sees no further out than this.
const DEEPEST: u32 = 12;

/// A loop that is to be counted.
struct Plan {
    header: Block,
    entry_index: usize,
    test: ExitTest,
    trips: TripCount,
    /// The branch that goes round the loop when the count is 0, and its successor that does so.
    skip: Option<(Value, usize)>,
}

/// What a loop's blocks do, those of its inner loops included.
#[derive(Clone, Copy, Default)]
struct Body {
    uses_counter: bool,
    /// The ways in which an iteration can fail to reach the next: edges that leave, and inner loops.
    ways_out: u32,
}

/// Answers whether it changed anything. What it builds is neither combined nor legal.
pub(crate) fn run(e: &mut Editor) -> bool {
    let Some(register) = e.subtarget.machine.roles.loop_counter else { return false };
    // The counter is reserved throughout, which would leave inline assembly without it.
    let mut named = e.code.assemblies.iter().flat_map(|block| block.operands.iter().chain(&block.written));
    if e.code.needs.returns_twice || named.any(|&named| named == register) {
        return false;
    }
    let op = |wanted| e.target_op(wanted, COUNTER, COUNTER);
    let (Some(start), Some(end)) = (op(TargetOp::LoopStart), op(TargetOp::LoopEnd)) else { return false };
    let start_or_skip = op(TargetOp::LoopStartOrSkip);

    let plans = choose(e, &e.ir.flow());
    for plan in &plans {
        let first = match plan.skip.zip(start_or_skip) {
            Some(((branch, skipping), op)) => {
                e.cursor = branch;
                let trips = plan.trips.build(e);
                replace_branch(e, branch, skipping, op, trips)
            }
            None => start_on_entry(e, plan, start),
        };
        let counter = e.ir.create(Operation::new(host::PHI, COUNTER), &[first; 2], e.ir.offset(first));
        e.ir.move_to_start(counter, plan.header);
        let next = replace_branch(e, plan.test.branch, plan.test.staying, end, counter);
        e.ir.set_operand(counter, 1 - plan.entry_index, next);
    }
    if !plans.is_empty() {
        e.code.needs.loop_counter = true;
        e.ir.remove_dead_code();
    }
    !plans.is_empty()
}

/// There is one counter, and of a nest the innermost loop that can have it does.
fn choose(e: &Editor, flow: &Flow) -> Vec<Plan> {
    let simple = flow.loops.headers().iter().filter_map(|&header| SimpleLoop::of(e.ir, flow, header));
    let mut tested = simple.filter_map(|simple| Some((simple, simple.exit_test(e.ir)?))).peekable();
    if tested.peek().is_none() {
        return Vec::new();
    }
    let (mut bodies, mut plans) = (survey(e, flow), Vec::new());
    for &header in flow.loops.headers() {
        let mut body = bodies[header.index()];
        if let Some((simple, test)) = tested.next_if(|(simple, _)| simple.header == header)
            && !body.uses_counter
            && matches!(e.ir.op(e.terminator(simple.entry)), Op::BR | Op::BR_IF)
            && let Some(trips) = TripCount::of(e.ir, flow, &simple, &test, body.ways_out == 1)
        {
            let is_in_the_way = |block| e.ir.instructions(block).any(|value| may_use_counter(e, value));
            let skip = trips.as_value(e.ir).and_then(|count| guards::skip(e.ir, flow, &simple, count));
            let skip = skip
                .filter(|&(branch, _)| e.block_of(branch) == simple.entry || !is_in_the_way(simple.entry));
            plans.push(Plan { header, entry_index: simple.entry_index, test, trips, skip });
            body.uses_counter = true;
        }
        if let Some(outer) = flow.loops.outer(header) {
            bodies[outer.index()].uses_counter |= body.uses_counter;
            bodies[outer.index()].ways_out += 1;
        }
    }
    plans
}

/// By header, what each loop's own blocks do.
fn survey(e: &Editor, flow: &Flow) -> Vec<Body> {
    let mut bodies = vec![Body::default(); e.ir.block_count()];
    for &block in flow.order.blocks() {
        let Some(header) = flow.loops.header(block) else { continue };
        let body = &mut bodies[header.index()];
        let exits = e.ir.successors(block).iter().filter(|edge| !flow.loops.contains(header, edge.block));
        body.ways_out += exits.count() as u32;
        body.uses_counter = body.uses_counter
            || flow.loops.depth(block) > DEEPEST
            || e.ir.instructions(block).any(|value| may_use_counter(e, value));
    }
    bodies
}

/// Calls and inline assembly may, and so may what finds a thread's variables, which is a call on some systems.
fn may_use_counter(e: &Editor, value: Value) -> bool {
    match e.ir.op(value) {
        Op::CALL | Op::TAIL_CALL => true,
        host::PHI | boundary::READ_REGISTER | boundary::BARRIER | boundary::OPAQUE_COPY => false,
        op if op >= Op::declared(0) => {
            let name = e.subtarget.operation_name(op);
            [TargetOp::ThreadPointer, TargetOp::TlsResolver, TargetOp::TlsDescriptorOffset]
                .iter()
                .any(|wanted| wanted.is_called(name))
        }
        op => op >= Op::OPAQUE,
    }
}

/// Sets the counter on the edge into the loop.
fn start_on_entry(e: &mut Editor, plan: &Plan, start: Op) -> Value {
    let edge = e.ir.predecessors(plan.header)[plan.entry_index];
    let is_shared = e.ir.successors(edge.block).len() > 1;
    let block = if is_shared { e.ir.split_edge(edge.block, edge.index as usize) } else { edge.block };
    e.cursor = e.terminator(block);
    let trips = plan.trips.build(e);
    build_pinned(e, start, trips)
}

/// Puts a branch of `loops.pat` in the place of a conditional one. It jumps to what was successor `taken`.
fn replace_branch(e: &mut Editor, branch: Value, taken: usize, op: Op, count: Value) -> Value {
    if taken != 0 {
        e.ir.swap_successors(e.block_of(branch));
    }
    e.cursor = branch;
    let new = build_pinned(e, op, count);
    e.ir.remove(branch);
    new
}

fn build_pinned(e: &mut Editor, op: Op, count: Value) -> Value {
    let value = e.build(op, COUNTER, &[count]);
    e.ir.set_access(value, Access { volatile: true, ..Access::default() });
    value
}
