//! Room on the stack, and variadic arguments.

use crate::boundary::OUTGOING_SIZE;
use crate::context::calls::ListLayout;
use crate::context::editor::Editor;
use crate::context::expansion::{expand, op};
use crate::context::parts;
use patsel_core::Op;
use patsel_ir::{Access, Align, Attributes, Block, Function, Intrinsic, Result, Slot, Value, host};

/// Gives a place in the frame to each `alloca` that runs once and has a known size.
pub(super) fn place_static_allocas(e: &mut Editor) -> Result<()> {
    let mut room = 1u128 << (e.pointer.width() - 1).min(48);
    e.walk(Block::ENTRY, |e, value| {
        if e.ir.op(value) == host::ALLOCA
            && let Some(count) = e.ir.constant_bits(e.ir.operand(value, 0))
        {
            e.stack_pointer()?;
            check_protection(e)?;
            let Slot { size, align } = e.ir.slot(value);
            let size = count.saturating_mul(size.into());
            room = (room.checked_sub(size.saturating_add(align.bytes().into())))
                .filter(|_| align.log2() < 31)
                .ok_or_else(|| e.unsupported("a stack frame this large"))?;
            let address = e.ir.add_frame_slot(e.ir.ty(value), Slot { size: size as u64, align });
            e.ir.replace(value, address);
        }
        Ok(())
    })
}

/// Whether the body moves the stack pointer, once the static objects are placed.
pub(super) fn is_dynamic(ir: &Function) -> bool {
    let moves = |value: Value| ir.op(value) == host::ALLOCA || ir.intrinsic(value) == Intrinsic::StackRestore;
    ir.instructions_of([host::ALLOCA, host::INTRINSIC]).into_iter().any(moves)
}

/// A function without objects on the stack has nothing to protect.
fn check_protection(e: &Editor) -> Result<()> {
    match e.header.attributes.contains(Attributes::STACK_PROTECTOR) {
        true => Err(e.unsupported("a stack protector (compile with -fno-stack-protector)")),
        false => Ok(()),
    }
}

/// Lowers the stack pointer. The new object lies above the area for outgoing arguments, which moves down.
pub(super) fn allocate(e: &mut Editor, alloca: Value) -> Result<Value> {
    check_protection(e)?;
    let Slot { size, align } = e.ir.slot(alloca);
    let stack_align = u64::from(e.subtarget.machine.roles.stack_align.max(1));
    let slack = align.bytes().saturating_sub(stack_align);
    let count = e.resize(e.ir.operand(alloca, 0), e.pointer, Op::ZEXT);
    let bytes = e.apply(Op::MUL, count, size);
    let bytes = e.apply(Op::ADD, bytes, slack);
    let bytes = round_up(e, bytes, stack_align);
    let top = e.read_register(e.stack_pointer()?);
    let bottom = e.binary(Op::SUB, top, bytes);
    e.set_stack_pointer(bottom)?;
    let outgoing = e.build(OUTGOING_SIZE, e.pointer, &[]);
    let address = e.binary(Op::ADD, bottom, outgoing);
    let address = if slack == 0 { address } else { round_up(e, address, align.bytes()) };
    Ok(e.resize(address, e.ir.ty(alloca), Op::ZEXT))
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
