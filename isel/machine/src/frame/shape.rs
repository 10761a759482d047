//! What goes where in the frame.

use super::Reservation;
use crate::machine::Units;
use crate::{Block, Error, Frame, Function, Machine, Operand, PhysReg, Reg, Slot, Traits};
use std::hint::select_unpredictable;

pub(super) struct Shape {
    pub frame: Frame,
    /// The blocks in which some instruction names a slot, in rising order.
    pub referrers: Vec<Block>,
    /// Each slot's distance above the stack pointer as the prologue leaves it.
    offsets: Vec<u64>,
    /// The size of the outgoing arguments, rounded up.
    outgoing: u64,
    /// How far below the stack pointer the offsets count from.
    in_red_zone: u64,
    is_dynamic: bool,
}

/// No address space has room for more, and below this no sum of offsets overflows.
const LARGEST: u64 = 1 << 48;

impl Shape {
    pub fn new(machine: &Machine, function: &Function, reservation: &Reservation) -> Result<Shape, Error> {
        let (roles, needs) = (&machine.roles, &function.needs);
        let mut written = Units::default();
        // By register. Operands that write none mark a spare last entry, which takes no branch.
        let spare = machine.tables.registers.len();
        let mut is_written = vec![false; spare + 1];
        let mut is_used = vec![false; function.slots.len()];
        let (mut has_calls, mut referrers) = (false, Vec::new());
        for block in (0..function.blocks.len() as u32).map(Block) {
            for &inst in function.insts(block) {
                if !machine.is_plain(inst.opcode) {
                    let info = machine.tables.info(inst.opcode);
                    has_calls |= info.is(Traits::CALL) && !info.is(Traits::RETURN);
                    info.implicit_defs
                        .iter()
                        .for_each(|&register| written.insert(machine.footprint(register)));
                }
                for &operand in function.code.operands(inst) {
                    let register = operand.reg().and_then(Reg::as_physical).map_or(spare, PhysReg::index);
                    is_written[select_unpredictable(operand.defined().is_some(), register, spare)] = true;
                    if let Operand::Slot(slot, _) = operand {
                        referrers.extend((referrers.last() != Some(&block)).then_some(block));
                        is_used.get_mut(slot.index()).into_iter().for_each(|is_used| *is_used = true);
                    }
                }
            }
        }
        let registers = (0..spare as u16).map(PhysReg).filter(|register| is_written[register.index()]);
        written = written.union(&machine.units_of(registers));
        if !referrers.is_empty() && roles.stack_pointer.is_none() {
            return Err(Error("it needs a stack, which the target does not have".into()));
        }

        // Within a rank, small objects go nearest the stack pointer, where most of them are within reach.
        let stack_align = u64::from(roles.stack_align.max(1));
        let mut order: Vec<usize> = (0..is_used.len()).filter(|&slot| is_used[slot]).collect();
        order.sort_by_key(|&slot| (function.slots[slot].rank, function.slots[slot].size));
        let outgoing = u64::from(needs.outgoing).next_multiple_of(stack_align);
        let (mut offsets, mut top, mut align) = (vec![0; is_used.len()], outgoing, 1);
        for slot in order {
            let data = function.slots[slot];
            offsets[slot] = top.next_multiple_of(data.align.into());
            (top, align) = (offsets[slot].saturating_add(data.size), align.max(data.align));
            if top > LARGEST {
                return Err(Error("its stack frame is too large".into()));
            }
        }

        let realign = Some(align).filter(|&align| u64::from(align) > stack_align);
        let stack_pointer_moves = needs.dynamic_stack || realign.is_some();
        let has_base_pointer = reservation.base_pointer && realign.is_some();
        let has_frame_pointer = reservation.frame_pointer && (stack_pointer_moves || needs.frame_pointer);
        if has_frame_pointer && roles.frame_pointer.is_none()
            || has_base_pointer && roles.base_pointer.is_none()
        {
            let role = if roles.frame_pointer.is_none() { "frame" } else { "base" };
            let lack =
                "which the target lacks, or which a feature such as `reserve-x8` (-ffixed-x8) takes away";
            return Err(Error(format!("its stack frame needs a {role} pointer, {lack}")));
        }
        let also_written = [
            roles.return_address.filter(|_| has_calls || needs.frame_pointer || needs.saves_return_address),
            roles.frame_pointer.filter(|_| has_frame_pointer),
            roles.base_pointer.filter(|_| has_base_pointer),
        ];
        written = written.union(&machine.units_of(also_written.into_iter().flatten()));
        if needs.saves_all {
            written = written.union(&machine.preserved.without(&machine.reserved));
        }
        let preserved = roles
            .return_address
            .iter()
            .chain(roles.callee_saved.iter().filter(|&&saved| Some(saved) != roles.return_address));
        let mut saved: Vec<PhysReg> =
            preserved.copied().filter(|&register| written.overlaps(machine.footprint(register))).collect();
        let variadic_save = u64::from(needs.variadic_save).next_multiple_of(stack_align) as u32;
        let (pushed, mut in_red_zone) = (roles.pushed_return_address, 0);
        if pushed != 0 && variadic_save != 0 {
            return Err(Error("its variadic arguments would be saved over the return address".into()));
        }
        // Whatever moves the stack pointer, or calls, starts from an aligned one.
        let needs_alignment = has_calls || stack_pointer_moves || needs.aligned_stack;
        let has_frame = !saved.is_empty()
            || top != 0
            || variadic_save != 0
            || has_calls && roles.linkage != 0
            || needs_alignment && pushed != 0;
        if roles.linkage != 0 {
            saved.retain(|&register| ![roles.return_address, roles.frame_pointer].contains(&Some(register)));
        }
        let mut frame = Frame {
            variadic_save,
            realign,
            has_base_pointer,
            stack_pointer_moves,
            has_scratch: roles
                .scratch
                .is_some_and(|scratch| reservation.scratch || !written.overlaps(machine.footprint(scratch))),
            ..Frame::default()
        };
        if has_frame {
            if roles.stack_pointer.is_none() {
                return Err(Error("it must save registers, and the target names no stack pointer".into()));
            }
            machine.rules.adjust_saved(&mut saved);
            let mut depth = pushed + variadic_save + roles.linkage;
            frame.frame_pointer =
                (has_frame_pointer || roles.linkage != 0).then_some(-((depth + roles.frame_record) as i32));
            for register in saved {
                let class = machine.widest_class(register).filter(|&class| machine.reaches_memory(class));
                let name = machine.tables.register(register).name;
                let class = machine.class(
                    class.ok_or_else(|| Error(format!("the target has no Spill rule that saves {name}")))?,
                );
                depth = (depth + class.size).next_multiple_of(class.align.clamp(1, stack_align as u32));
                frame.saved.push((register, -(depth as i32)));
            }
            frame.saved_size = depth.next_multiple_of(stack_align as u32);
            // Objects may use the padding below the saved registers, unless the stack pointer is set in two steps.
            let step = if pushed == 0 { stack_align } else { pushed.into() };
            let unit = if needs_alignment { stack_align } else { step.max(align.into()).min(stack_align) };
            let packed = (top + u64::from(depth)).next_multiple_of(unit);
            let total = if packed <= roles.small_frame.into() {
                packed
            } else {
                top.next_multiple_of(stack_align) + u64::from(frame.saved_size)
            };
            if !needs_alignment && !needs.no_red_zone && packed == total {
                in_red_zone = (total - u64::from(depth)).min(roles.red_zone.into()) / step * step;
            }
            frame.size = total - u64::from(pushed) - in_red_zone;
        }
        Ok(Shape { frame, referrers, offsets, outgoing, in_red_zone, is_dynamic: needs.dynamic_stack })
    }

    pub fn is_empty(&self) -> bool {
        self.frame.size == 0
    }

    /// The register that a slot is reached from, and its offset.
    #[inline]
    pub fn locate(&self, machine: &Machine, slot: Slot) -> (PhysReg, i64) {
        let (frame, roles) = (&self.frame, &machine.roles);
        let incoming = frame.size + u64::from(roles.pushed_return_address);
        let below_frame_pointer =
            |depth: i64| (roles.frame_pointer, -depth - i64::from(frame.frame_pointer.unwrap_or(0)));
        let (base, offset) = match slot {
            Slot::OUTGOING => (roles.stack_pointer, 0),
            Slot::DYNAMIC => (roles.stack_pointer, self.outgoing as i64),
            Slot::INCOMING if frame.stack_pointer_moves => below_frame_pointer(0),
            Slot::INCOMING => (roles.stack_pointer, incoming as i64),
            _ if frame.has_base_pointer => (roles.base_pointer, self.offsets[slot.index()] as i64),
            _ if self.is_dynamic => below_frame_pointer((incoming - self.offsets[slot.index()]) as i64),
            _ => (roles.stack_pointer, self.offsets[slot.index()] as i64 - self.in_red_zone as i64),
        };
        (base.expect("the shape was refused if the target lacks this register"), offset)
    }
}
