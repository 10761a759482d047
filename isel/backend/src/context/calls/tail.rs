//! Which calls become jumps.

use super::Incoming;
use super::assign::CallLayout;
use super::outgoing::{self, is_lowered};
use crate::context::editor::Editor;
use patsel_core::plan::Shape;
use patsel_core::{Cond, Op, Type};
use patsel_ir::{Attributes, Base, Block, Call, Extension, Linkage, Result, Value, host};
use patsel_rewrite::Operation;

/// Turns calls into jumps, where all that remains is to return their result.
pub(crate) fn make_tail_calls(e: &mut Editor, entry: &Incoming) -> Result<()> {
    let shape = Shape { op: Op::TAIL_CALL, cond: Cond::FALSE, result: Type::VOID, operand: e.pointer };
    if !e.subtarget.tuning.tail_calls || !e.subtarget.rules.plan.has_rule_for(shape) {
        return Ok(());
    }
    let mut has_changed = false;
    for block in e.ir.blocks() {
        let Some(call) = final_call(e, block).filter(|&call| may_jump(e, call)) else { continue };
        e.cursor = call;
        let call_layout = outgoing::layout_of(e, call)?;
        let is_forced = e.ir.call(call).attributes.contains(Attributes::MUST_TAIL);
        let ours = &*entry.call_layout;
        if !(fits_within(e, &call_layout, ours) || is_forced && is_alike(&call_layout, ours))
            || !returns_our_address(e, call, entry)
        {
            continue;
        }
        outgoing::jump(e, call, &call_layout, entry)?;
        let terminator = e.terminator(block);
        e.ir.remove_successors(block);
        e.ir.truncate_operands(terminator, 0);
        e.ir.set_operation(terminator, Operation::new(host::UNREACHABLE, Type::VOID));
        // What still uses the result can no longer be reached.
        let nothing = (e.ir.use_count(call) != 0).then(|| e.constant(e.ir.ty(call), 0));
        e.supersede(call, nothing);
        has_changed = true;
    }
    if has_changed {
        e.ir.clear_unreachable_blocks();
    }
    Ok(())
}

/// Whether the attributes and the callee allow a jump.
fn may_jump(e: &Editor, call: Value) -> bool {
    let (Call { attributes, result, .. }, tuning) = (e.ir.call(call), &e.subtarget.tuning);
    let callee = e.ir.address(e.ir.operand(call, 0));
    let is_wanted = !e.header.attributes.contains(Attributes::NO_TAIL_CALLS)
        && (callee.is_some() || tuning.indirect_tail_calls);
    let may_be_absent = callee.is_some_and(
        |callee| matches!(callee.base, Base::Global(id) if e.module[id].linkage == Linkage::ExternWeak),
    );
    let promised = e.header.signature.result.abi.extension;
    let marks = e.subtarget.machine.roles.branch_protection.filter(|_| e.code.needs.marks_branch_targets);
    attributes.contains(Attributes::TAIL)
        && (callee.is_some() || marks.is_none_or(|marks| marks.allows_indirect_tail_calls))
        && !attributes.contains(Attributes::RETURNS_TWICE)
        && (is_wanted || attributes.contains(Attributes::MUST_TAIL))
        && (tuning.weak_tail_calls || !may_be_absent)
        && (promised == Extension::None || promised == result.extension)
}

/// Whether the callee gives back the address that the caller must, if there is one.
fn returns_our_address(e: &Editor, call: Value, entry: &Incoming) -> bool {
    let Some((address, _)) = entry.returned_address.filter(|_| entry.result_address.is_none()) else {
        return true;
    };
    let mut arguments = e.ir.operands(call)[1..].iter().zip(e.ir.argument_abis(call));
    e.ir.ty(call) == Type::VOID && arguments.any(|(&argument, abi)| abi.sret && argument == address)
}

/// Whether a callee needs no memory but that of the caller's own stack arguments, and leaves the caller's result.
fn fits_within(e: &Editor, callee: &CallLayout, caller: &CallLayout) -> bool {
    let (Some(theirs), Some(ours)) = (&callee.results, &caller.results) else { return false };
    let (wanted, given) = (&callee.arguments.assigner, &caller.arguments.assigner);
    // A result on x87's stack must be taken off, even if it is not wanted.
    let may_be_dropped = theirs.assigner.places.iter().all(|place| place.ty != Type::F80);
    (ours.assigner.places.is_empty() && may_be_dropped || ours.assigner.places == theirs.assigner.places)
        && !callee.arguments.has_copies()
        && wanted.stack_size <= given.stack_size
        && wanted.stack_align <= given.stack_align.max(e.subtarget.machine.roles.stack_align)
}

/// Whether a callee takes everything as the caller does, so that the caller's memory will do for each copy too.
fn is_alike(callee: &CallLayout, caller: &CallLayout) -> bool {
    let kinds = |call_layout: &CallLayout| -> Vec<_> {
        call_layout.arguments.parts.iter().map(|part| (part.ty, part.is_indirect, part.abi.byval)).collect()
    };
    let results =
        |call_layout: &CallLayout| call_layout.results.as_ref().map(|all| all.assigner.places.clone());
    kinds(callee) == kinds(caller)
        && callee.arguments.assigner.places == caller.arguments.assigner.places
        && results(callee) == results(caller)
}

/// The call after which `block` only returns that call's result or nothing, itself or in the block that follows.
fn final_call(e: &Editor, block: Block) -> Option<Value> {
    let terminator = e.ir.last(block)?;
    let call = e.ir.previous(terminator).filter(|&call| e.ir.op(call) == Op::CALL && !is_lowered(e, call))?;
    let returned = match e.ir.op(terminator) {
        Op::RET => e.ir.operands(terminator).first().copied(),
        Op::BR => {
            let edge = e.ir.successors(block)[0];
            let is_bare = |&ret: &Value| e.ir.previous(ret).is_none_or(|before| e.ir.op(before) == host::PHI);
            let ret = e.ir.last(edge.block).filter(|&last| e.ir.op(last) == Op::RET).filter(is_bare)?;
            e.ir.operands(ret).first().map(|&value| match e.ir.block_of(value) == Some(edge.block) {
                true => e.ir.operand(value, edge.index as usize),
                false => value,
            })
        }
        _ => return None,
    };
    returned.is_none_or(|returned| returned == call).then_some(call)
}
