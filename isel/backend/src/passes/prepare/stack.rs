//! Room on the stack, and variadic arguments.

use super::protector::Protection;
use crate::boundary::OUTGOING_SIZE;
use crate::context::calls::ListLayout;
use crate::context::editor::Editor;
use crate::context::expansion::{expand, op};
use crate::context::{flow, parts};
use patsel_core::{Cond, Op, Type};
use patsel_ir::{Access, Align, Block, Function, Intrinsic, Result, Slot, Value, host};
use patsel_rewrite::Operation;

const USUAL_PROBE_SIZE: u32 = 4096;
/// An object of more pages than this is probed by a loop.
const MOST_UNROLLED_PROBES: u64 = 16;

/// Gives a place in the frame to each `alloca` that runs once and has a known size, and adds the stack protector.
pub(super) fn place_static_allocas(e: &mut Editor) -> Result<()> {
    if e.header.hardening.probes_stack {
        let align = e.subtarget.machine.roles.stack_align.max(1);
        e.code.needs.probe_size =
            (e.header.hardening.probe_size.unwrap_or(USUAL_PROBE_SIZE) / align).max(1) * align;
    }
    let (page, mut protection) = (u64::from(e.code.needs.probe_size), Protection::of(e));
    let mut room = 1u128 << (e.pointer.width() - 1).min(48);
    e.walk(Block::ENTRY, |e, value| {
        if e.ir.op(value) == host::ALLOCA
            && let Some(count) = e.ir.constant_bits(e.ir.operand(value, 0))
        {
            e.stack_pointer()?;
            let Slot { size, align } = e.ir.slot(value);
            let size = count.saturating_mul(size.into());
            room = (room.checked_sub(size.saturating_add(align.bytes().into())))
                .filter(|_| align.log2() < 31)
                .ok_or_else(|| e.unsupported("a stack frame this large"))?;
            let slot = Slot { size: size as u64, align };
            if page != 0 && (slot.size > MOST_UNROLLED_PROBES * page || align.bytes() > (page / 4).max(16)) {
                // As a dynamic object it has a loop in the body, where unwinders count from the frame pointer.
                let slot = protection.as_mut().map_or(slot, |protection| protection.extend(e, value, slot));
                let one = e.constant(e.pointer, 1);
                e.ir.set_operand(value, 0, one);
                e.ir.set_slot(value, slot);
                e.ir.move_to_start(value, Block::ENTRY);
            } else {
                let address = e.ir.add_frame_slot(e.ir.ty(value), slot);
                protection.iter().for_each(|protection| protection.place(e, value, address));
                e.ir.replace(value, address);
            }
        }
        Ok(())
    })?;
    protection.map_or(Ok(()), |protection| protection.install(e))
}

/// Whether the body moves the stack pointer, once the static objects are placed.
pub(super) fn is_dynamic(ir: &Function) -> bool {
    let moves = |value: Value| match ir.op(value) {
        host::INTRINSIC => ir.intrinsic(value) == Intrinsic::StackRestore,
        op => op == host::ALLOCA,
    };
    ir.values().any(|value| moves(value) && ir.block_of(value).is_some())
}

/// Replaces an `alloca` with code that lowers the stack pointer, which may split its block. The new object lies above
/// the area for outgoing arguments, which moves down.
pub(super) fn allocate(e: &mut Editor, alloca: Value) -> Result<()> {
    e.cursor = alloca;
    let Slot { size, align } = e.ir.slot(alloca);
    let stack_align = u64::from(e.subtarget.machine.roles.stack_align.max(1));
    let slack = align.bytes().saturating_sub(stack_align);
    let count = e.resize(e.ir.operand(alloca, 0), e.pointer, Op::ZEXT);
    let bytes = e.apply(Op::MUL, count, size);
    let bytes = e.apply(Op::ADD, bytes, slack);
    let bytes = round_up(e, bytes, stack_align);
    let top = e.read_register(e.stack_pointer()?);
    let bottom = e.binary(Op::SUB, top, bytes);
    match e.code.needs.probe_size {
        0 => e.set_stack_pointer(bottom)?,
        page => descend(e, top, bottom, page)?,
    }
    let outgoing = e.build(OUTGOING_SIZE, e.pointer, &[]);
    let address = e.binary(Op::ADD, bottom, outgoing);
    let address = if slack == 0 { address } else { round_up(e, address, align.bytes()) };
    let address = e.resize(address, e.ir.ty(alloca), Op::ZEXT);
    e.ir.replace(alloca, address);
    Ok(())
}

/// Builds a loop that takes the stack pointer from `top` to `bottom`, and touches the stack at least once a page.
fn descend(e: &mut Editor, top: Value, bottom: Value, page: u32) -> Result<()> {
    // A load, since the first and the last address may be those of another object.
    let probe = |e: &mut Editor, address: Value| -> Result<()> {
        e.set_stack_pointer(address)?;
        e.load(e.pointer, address, 0, Access { volatile: true, ..e.natural(e.pointer) });
        Ok(())
    };
    let (rest, before, offset) = (e.cursor, e.block_of(e.cursor), e.ir.offset(e.cursor));
    let after = e.ir.split_block(rest);
    let body = flow::add_block(e.ir, offset);
    e.ir.append(before, Operation::new(Op::BR, Type::VOID), &[], offset);
    e.ir.add_edge(before, body, 0);
    e.ir.add_edge(body, after, 0);
    e.ir.add_edge(body, body, 0);

    e.cursor = e.terminator(body);
    let reached = e.build(host::PHI, e.pointer, &[top]);
    probe(e, reached)?;
    let left = e.binary(Op::SUB, reached, bottom);
    let is_near = e.compare(Cond::ULE, left, page);
    let next = e.apply(Op::ADD, reached, -i64::from(page));
    e.ir.push_operand(reached, next);
    flow::make_branch(e.ir, e.cursor, Op::BR_IF, is_near);
    e.cursor = rest;
    probe(e, bottom)
}

fn round_up(e: &mut Editor, value: Value, align: u64) -> Value {
    let ty = e.ir.ty(value);
    // An alignment as large as the address space leaves no room for anything.
    let log = e.constant(ty, align.ilog2().min(ty.width() - 1));
    expand(e, op::round_up, ty, &[value, log])
}

/// `va_arg`. On the stack, each argument fills whole words.
pub(super) fn next_argument(e: &mut Editor, va_arg: Value) -> Result<Value> {
    let (ty, list) = (e.ir.ty(va_arg), e.ir.operand(va_arg, 0));
    let word = Align::covering(u64::from(e.pointer.width() / 8));
    let size = word.round_up(e.ir.types.size(ty));
    // Conventions differ on where anything larger is; a front end that passes it finds it too.
    if size > 2 * word.bytes() || parts::is_composite(e, ty) {
        return Err(e.unsupported(format_args!("va_arg of {}", e.ir.types.brief(ty))));
    }
    let align = e.ir.types.align(ty).max(word);
    let layout = ListLayout::of(e);
    let field = layout.as_ref().map_or(0, |layout| layout.stack);
    let next = e.load(e.pointer, list, field, Access::plain(word));
    let address = if align > word { round_up(e, next, align.bytes()) } else { next };
    let after = e.apply(Op::ADD, address, size);
    let Some(layout) = layout else {
        e.store(after, list, field, Access::plain(word));
        return Ok(e.load(ty, address, 0, Access::plain(align)));
    };
    let [is_saved, saved] = layout.take(e, list, ty);
    let after = e.build(Op::SELECT, e.pointer, &[is_saved, next, after]);
    e.store(after, list, field, Access::plain(word));
    let address = e.build(Op::SELECT, e.pointer, &[is_saved, saved, address]);
    Ok(e.load(ty, address, 0, Access::plain(word)))
}
