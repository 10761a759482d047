//! The stack frame: what it reserves, its shape, where it is built, and how slots are reached.

mod describe;
mod probe;
mod shape;
mod wrap;

use crate::error::Stop;
use crate::flow::Graph;
use crate::machine::Units;
use crate::{
    Block, Code, Frame, Function, Inst, Machine, Opcode, Operand, OperandInfo, PhysReg, Reg, Slot, Traits,
};
use describe::Describer;
use shape::Shape;

/// A function of more instructions is likely to need the scratch register, and slow to allocate twice.
const LONG: usize = 1 << 15;

/// The registers that a function's frame takes from the allocator.
#[derive(Default)]
pub(crate) struct Reservation {
    pub units: Units,
    frame_pointer: bool,
    base_pointer: bool,
    pub scratch: bool,
}

impl Reservation {
    pub fn new(machine: &Machine, function: &Function) -> Reservation {
        let (roles, needs) = (&machine.roles, &function.needs);
        let is_strict = |align| align > roles.stack_align;
        let may_realign = function.slots.iter().any(|slot| is_strict(slot.align))
            || machine.class_ids().any(|class| {
                is_strict(machine.spill_class(class).align) && function.classes.contains(&class)
            });
        let frame_pointer = needs.frame_pointer
            || needs.reserves_frame_pointer
            || needs.dynamic_stack
            || may_realign
            || roles.linkage != 0;
        let base_pointer = needs.dynamic_stack && may_realign;
        let pointers =
            [roles.frame_pointer.filter(|_| frame_pointer), roles.base_pointer.filter(|_| base_pointer)];
        let taken = pointers.into_iter().flatten().chain(function.counter(machine));
        let units = machine.reserved.union(&machine.units_of(taken));
        let mut reservation = Reservation { units, frame_pointer, base_pointer, scratch: false };
        if function.slots.iter().fold(0, |total: u64, slot| total.saturating_add(slot.size))
            > roles.small_frame.into()
            || function.code.insts.len() > LONG
        {
            reservation.add_scratch(machine);
        }
        reservation
    }

    pub fn add_scratch(&mut self, machine: &Machine) {
        self.units = self.units.union(&machine.units_of(machine.roles.scratch));
        self.scratch = true;
    }

    /// Refuses inline assembly that needs one of these registers. The scratch register may be overwritten.
    pub fn check_assembly(&self, machine: &Machine, function: &Function) -> Result<(), crate::Error> {
        let needed = function.assemblies.iter().flat_map(|block| {
            let written = block.written.iter().filter(|&&register| Some(register) != machine.roles.scratch);
            block.operands.iter().chain(written)
        });
        needed.copied().find(|&register| self.units.overlaps(machine.footprint(register))).map_or(
            Ok(()),
            |taken| {
                let name = machine.tables.register(taken).name;
                Err(crate::Error(format!("its inline assembly uses {name}, which its stack frame needs")))
            },
        )
    }
}

/// Adds the prologue and the epilogues, and turns slots into offsets. Answers whether the scratch register is free.
pub(crate) fn build(
    machine: &Machine,
    function: &mut Function,
    reservation: &Reservation,
    graph: &mut Graph,
) -> Result<bool, Stop> {
    let shape = Shape::new(machine, function, reservation)?;
    if shape.is_empty() && shape.referrers.is_empty() {
        return Ok(shape.frame.has_scratch);
    }
    if shape.frame.size > machine.roles.small_frame.into() && !shape.frame.has_scratch {
        return Err(Stop::NeedsScratch);
    }
    let sites = wrap::choose(machine, function, &shape, graph);
    let describer = Describer::new(machine, &shape.frame, function)?;

    let mut referrers = shape.referrers.iter().peekable();
    for (block, site) in (0..).map(Block).zip(sites) {
        function.blocks[block.index()].is_framed =
            Some(site.has_epilogue || site.is_framed && !site.has_prologue);
        let returns = site.is_framed && {
            let terminators = function.split_terminators(machine.tables, block).1;
            terminators.iter().any(|inst| machine.tables.info(inst.opcode).is(Traits::RETURN))
        };
        if !(referrers.next_if_eq(&&block).is_some() || returns || site.has_prologue || site.has_epilogue) {
            continue;
        }
        let (places, data, code) =
            (function.places(block), &mut function.blocks[block.index()], &mut function.code);
        let (start, states) = (code.insts.len(), &mut function.unwinding.states);
        if site.has_prologue {
            describer.sign(true, code, states);
            let start = code.insts.len();
            probe::prologue(machine, &shape.frame, function.needs.probe_size, code)?;
            describer.prologue(code, start, states)?;
        }
        for place in places {
            let inst = code.insts[place];
            lower(machine, &shape, inst, code)?;
            if site.is_framed && machine.tables.info(inst.opcode).is(Traits::RETURN) {
                let exit = code.insts.len() - 1;
                machine.rules.epilogue(machine, &shape.frame, code);
                describer.epilogue(code, exit, states)?;
                let exit = code.insts.pop();
                describer.sign(false, code, states);
                code.insts.extend(exit);
            }
        }
        if let Some(next) = data.next.filter(|_| site.has_epilogue) {
            let exit = code.insts.len();
            code.push(machine.tables.jump, &[Operand::Block(next)]);
            machine.rules.epilogue(machine, &shape.frame, code);
            code.insts.pop();
            describer.epilogue(code, exit, states)?;
            describer.sign(false, code, states);
        }
        data.range = start as u32..code.insts.len() as u32;
    }
    Ok(shape.frame.has_scratch)
}

/// Appends an instruction, with a register and an offset in place of its slot.
#[inline]
fn lower(machine: &Machine, shape: &Shape, inst: Inst, code: &mut Code) -> Result<(), Stop> {
    let slot = code.operands(inst).iter().enumerate().find_map(|(place, operand)| match *operand {
        Operand::Slot(slot, offset) => Some((place, slot, offset)),
        _ => None,
    });
    let Some((place, slot, offset)) = slot else {
        code.insts.push(inst);
        return Ok(());
    };
    let (base, start) = shape.locate(machine, slot);
    let offset = start + i64::from(offset);
    if inst.opcode == Opcode::SLOT_ADDRESS {
        let to =
            code.operands(inst)[0].defined().and_then(Reg::as_physical).expect("registers are allocated");
        machine.rules.add_offset(to, base, offset, code);
        return Ok(());
    }
    let scratch = machine.roles.scratch.filter(|_| shape.frame.has_scratch);
    emit_at(machine, inst, place, (base, offset), scratch, code)
}

/// Appends an instruction whose operand in `place` is to be `base + offset`.
fn emit_at(
    machine: &Machine,
    inst: Inst,
    place: usize,
    (mut base, mut offset): (PhysReg, i64),
    scratch: Option<PhysReg>,
    code: &mut Code,
) -> Result<(), Stop> {
    let info = machine.tables.info(inst.opcode);
    let immediate =
        info.address.filter(|address| usize::from(address.0) == place).map(|address| usize::from(address.1));
    let immediate = immediate.and_then(|at| match (code.operands(inst)[at], info.operands[at]) {
        (Operand::Imm(own), OperandInfo::Imm(kind)) => Some((at, own, kind)),
        _ => None,
    });
    let kept = match immediate {
        Some((at, own, kind)) => {
            offset += own;
            // The most of its low bits that the instruction takes leaves the roundest number to add.
            let mut parts =
                std::iter::once(offset).chain((0..=16).rev().map(|bits| offset & ((1 << bits) - 1)));
            let kept = parts.find(|&part| (kind.fits)(part, machine.features)).unwrap_or(own);
            code.operands_mut(inst)[at] = Operand::Imm(kept);
            kept
        }
        None => 0,
    };
    if kept != offset {
        // A result that is not also read is as good as the scratch register.
        let reads = |register| {
            code.operands(inst).iter().any(|other| {
                other.used().and_then(Reg::as_physical).is_some_and(|read| machine.overlap(read, register))
            })
        };
        let result = match (info.operands.first(), info.operands.get(place), code.operands(inst)[0]) {
            (Some(OperandInfo::Def(_)), Some(&OperandInfo::Use(class)), Operand::Def(result)) => result
                .as_physical()
                .filter(|&result| machine.contains(class, result) && result != base && !reads(result)),
            _ => None,
        };
        let address = result.or(scratch).ok_or(Stop::NeedsScratch)?;
        machine.rules.add_offset(address, base, offset - kept, code);
        base = address;
    }
    code.operands_mut(inst)[place] = Operand::read(base);
    code.insts.push(inst);
    Ok(())
}

impl Frame {
    /// A prologue of `Spill` rules and `add_offset`. `realign` rounds the stack pointer down to a multiple of its argument.
    pub fn emit_prologue(&self, machine: &Machine, out: &mut Code, realign: impl FnOnce(u32, &mut Code)) {
        let Some(stack) = machine.roles.stack_pointer else { return };
        let first = self.first_step(machine);
        let incoming = first + i64::from(machine.roles.pushed_return_address);
        step(machine, stack, stack, -first, out);
        self.emit_saved(machine, true, (stack, incoming), out);
        if let (Some(pointer), Some(offset)) = (machine.roles.frame_pointer, self.frame_pointer) {
            machine.rules.add_offset(pointer, stack, incoming + i64::from(offset), out);
        }
        step(machine, stack, stack, first - self.size as i64, out);
        if let Some(align) = self.realign {
            realign(align, out);
        }
        if let Some(base) = machine.roles.base_pointer.filter(|_| self.has_base_pointer) {
            machine.emit_copy(base, stack, out);
        }
    }

    /// The epilogue that undoes [`Frame::emit_prologue`].
    pub fn emit_epilogue(&self, machine: &Machine, out: &mut Code) {
        let Some(stack) = machine.roles.stack_pointer else { return };
        let first = self.first_step(machine);
        let incoming = first + i64::from(machine.roles.pushed_return_address);
        match (machine.roles.frame_pointer, self.frame_pointer) {
            (Some(pointer), Some(offset)) if self.stack_pointer_moves => {
                step(machine, stack, pointer, -incoming - i64::from(offset), out)
            }
            _ => step(machine, stack, stack, self.size as i64 - first, out),
        }
        self.emit_saved(machine, false, (stack, incoming), out);
        step(machine, stack, stack, first, out);
    }

    /// Emits the stores, or the loads, of the saved registers. The incoming stack pointer is the pair's register
    /// plus its offset.
    pub fn emit_saved(
        &self,
        machine: &Machine,
        is_store: bool,
        (base, offset): (PhysReg, i64),
        out: &mut Code,
    ) {
        for &(register, at) in &self.saved {
            let class = machine.widest_class(register).expect("a saved register has a class");
            let start = out.insts.len();
            machine.emit_access(is_store, class, register, (Slot::INCOMING, at), out);
            let accesses: smallvec::SmallVec<[Inst; 2]> = out.insts.drain(start..).collect();
            for inst in accesses {
                let slot = out.operands(inst).iter().position(|operand| matches!(operand, Operand::Slot(..)));
                match slot.map(|place| (place, out.operands(inst)[place])) {
                    Some((place, Operand::Slot(_, at))) => {
                        let reached = emit_at(
                            machine,
                            inst,
                            place,
                            (base, offset + i64::from(at)),
                            machine.roles.scratch,
                            out,
                        );
                        assert!(reached.is_ok(), "the saved registers are within reach");
                    }
                    _ => out.insts.push(inst),
                }
            }
        }
    }

    /// How far the stack pointer goes down before the registers are saved.
    fn first_step(&self, machine: &Machine) -> i64 {
        match self.size <= machine.roles.small_frame.into() {
            true => self.size as i64,
            false => (self.saved_size - machine.roles.pushed_return_address).into(),
        }
    }
}

fn step(machine: &Machine, to: PhysReg, base: PhysReg, offset: i64, out: &mut Code) {
    if to != base || offset != 0 {
        machine.rules.add_offset(to, base, offset, out);
    }
}
