//! Stack probes: a large frame is made a page at a time, so that the stack pointer never jumps a guard page.
//!
//! The probes are straight-line code. An object that would need many of them is a dynamic one by now.

use crate::{Code, Error, Frame, Machine};

const MOST_PROBES: u64 = 1 << 16;

/// Emits the prologue. Unless `page` is 0, no two accesses to the stack are then further apart than that.
pub(super) fn prologue(machine: &Machine, frame: &Frame, page: u32, out: &mut Code) -> Result<(), Error> {
    let (roles, page) = (&machine.roles, u64::from(page));
    // How much may lie untouched above the stack pointer on entry, and how much a frame may add to that unprobed. Where
    // a call pushes nothing, callers and callees allow each other a quarter of a page, as AArch64's ABI has it.
    let (inherited, unprobed) = match roles.pushed_return_address {
        0 => (page / 4, page / 4),
        pushed => (0, page.saturating_sub(u64::from(pushed + roles.red_zone))),
    };
    let head = u64::from(frame.saved_size.saturating_sub(roles.pushed_return_address));
    let realign = u64::from(frame.realign.unwrap_or(0));
    let is_small = page == 0 || frame.size + realign <= unprobed || frame.size <= head;
    let (Some(stack), Some(stored), false) =
        (roles.stack_pointer, roles.scratch.or(roles.frame_pointer), is_small)
    else {
        machine.rules.prologue(machine, frame, out);
        return Ok(());
    };
    let mut left = (frame.size - head).next_multiple_of(realign.max(1));
    if realign > page / 2 || left / page > MOST_PROBES {
        return Err(Error("its stack frame is too large or too strictly aligned for stack probes".into()));
    }
    if head != 0 {
        machine.rules.prologue(machine, &Frame { size: head, has_base_pointer: false, ..frame.clone() }, out);
    }
    let (align, probe) =
        (u64::from(roles.stack_align.max(1)), Frame { saved: vec![(stored, 0)], ..Frame::default() });
    let mut reach = page.saturating_sub(inherited + head + realign);
    while left != 0 {
        // A step that needs no register is one that unwind tables can follow.
        let step = left.min((reach.min(roles.small_frame.into()) / align).max(1) * align);
        machine.rules.add_offset(stack, stack, -step.cast_signed(), out);
        probe.emit_saved(machine, true, (stack, 0), out);
        (left, reach) = (left - step, page);
    }
    if let Some(base) = roles.base_pointer.filter(|_| frame.has_base_pointer) {
        machine.rules.add_offset(base, stack, 0, out);
    }
    Ok(())
}
