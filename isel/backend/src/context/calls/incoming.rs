//! The callee's side: arguments and returns.

use super::assign::{Assignment, CallLayout, Part};
use super::unnamed::{ListLayout, SaveArea};
use super::{buffer, members, pieces};
use crate::context::copies;
use crate::context::editor::{Editor, Values};
use crate::context::target_op::TargetOp;
use crate::convention::{Location, Place};
use patsel_core::{Op, Type};
use patsel_ir::{Access, Align, Block, Extension, Intrinsic, Result, Slot, Value, host};
use patsel_machine::{self as machine, PhysReg};
use smallvec::SmallVec;
use std::sync::Arc;

/// What the rest of a function needs to know of how it was called.
pub(crate) struct Incoming {
    pub(super) call_layout: Arc<CallLayout>,
    /// Where the result goes, if that is in memory.
    pub(super) result_address: Option<Value>,
    /// That address or an `sret` argument, and its register, if the convention has it given back.
    pub(super) returned_address: Option<(Value, PhysReg)>,
    /// The offset from the incoming stack pointer of the first unnamed argument that is there, and where the others are.
    unnamed: Option<(i64, Option<SaveArea>)>,
}

impl Incoming {
    /// `va_start`.
    pub fn start_list(&self, e: &mut Editor, list: Value) -> Result<()> {
        let (offset, area) = self
            .unnamed
            .ok_or_else(|| e.ir.error(e.cursor, "va_start in a function that is not variadic"))?;
        let base = e.boundary.slot_address(e.ir, e.pointer, machine::Slot::INCOMING);
        let (first, layout) = (e.apply(Op::ADD, base, offset), ListLayout::of(e));
        let word = Access::plain(Align::covering((e.pointer.width() / 8).into()));
        e.store(first, list, layout.as_ref().map_or(0, |layout| layout.stack), word);
        if let Some((layout, area)) = layout.zip(area) {
            layout.start(e, list, area);
        }
        Ok(())
    }
}

/// What `register` holds on entry.
pub(crate) fn arrival(e: &mut Editor, ty: Type, register: PhysReg) -> Value {
    let known = e.ir.arguments().iter().find(|&&argument| e.boundary.registers(argument) == [register]);
    known.copied().unwrap_or_else(|| {
        let argument = e.ir.add_argument(ty, e.ir.offset(e.cursor));
        e.boundary.set_registers(argument, &[register]);
        argument
    })
}

/// Replaces the function's arguments with one for each register that brings something.
pub(crate) fn receive_arguments(e: &mut Editor) -> Result<Incoming> {
    e.cursor = e.start_of(Block::ENTRY);
    let signature = &e.header.signature;
    let call_layout = members::place(e, &signature.into())?;
    let arguments = &call_layout.arguments;
    e.code.needs.incoming = arguments.assigner.stack_size;
    let room = arguments.assigner.stack_registers.len() as u32 * e.pointer.width() / 8;
    if room != 0 && e.code.needs.incoming > room {
        return Err(e.unsupported(format_args!("a function with more than {room} bytes of arguments")));
    }
    let originals = e.ir.take_arguments();
    let unnamed = signature.is_variadic.then(|| save_unnamed_registers(e, arguments));
    let hidden = call_layout.results.is_none().then(|| receive(e, arguments, &arguments.parts[0]));
    let result_address = hidden.transpose()?;
    let register = e.subtarget.convention.returned_address();
    let mut returned_address = result_address.zip(register);
    for (index, original) in originals.into_iter().enumerate() {
        let is_returned =
            register.is_some() && signature.result.ty == Type::VOID && signature.parameters[index].abi.sret;
        if e.ir.use_count(original) != 0 || is_returned {
            let parts = call_layout.parts_of_parameter(index).iter().map(|part| receive(e, arguments, part));
            let parts = parts.collect::<Result<Values>>()?;
            let value = members::join(e, e.ir.ty(original), &parts)?;
            e.ir.replace_uses(original, value);
            if is_returned {
                returned_address = Some(value).zip(register);
            }
        }
    }
    Ok(Incoming { call_layout, result_address, returned_address, unnamed })
}

/// The address that stack places are relative to, and its alignment.
fn stack_base(e: &mut Editor, arguments: &Assignment) -> (Value, Access) {
    let base = match arguments.assigner.stack_base {
        Some(register) => arrival(e, e.pointer, register),
        None => e.boundary.slot_address(e.ir, e.pointer, machine::Slot::INCOMING),
    };
    // Where there is no stack pointer, the convention does not say how the base is aligned.
    let asked = if arguments.assigner.stack_base.is_some() { 1 } else { arguments.assigner.stack_align };
    (base, Access::plain(Align::covering(e.subtarget.machine.roles.stack_align.max(asked).into())))
}

/// Reads an argument from memory that nothing writes, if the target has a way of its own, which takes whole words.
fn load_argument(e: &mut Editor, ty: Type, base: Value, offset: u32) -> Option<Value> {
    let (words, within) = (if ty.size() < 32 { Type::I32 } else { ty }, offset % 4);
    if within * 8 + ty.size() > words.size() {
        return None;
    }
    let address = e.apply(Op::ADD, base, offset - within);
    let words = e.try_target_op(TargetOp::LoadArgument, words, &[address])?;
    if ty.size() >= 32 {
        return Some(words);
    }
    let shifted = e.apply(Op::LSHR, words, within * 8);
    let bits = e.resize(shifted, Type::int(ty.size()), Op::ZEXT);
    Some(e.bitcast(bits, ty))
}

fn fetch(e: &mut Editor, arguments: &Assignment, place: Place) -> Value {
    match place.location {
        Location::Register(register) => arrival(e, place.ty, register),
        Location::Stack(offset) if !arguments.assigner.stack_registers.is_empty() => {
            buffer::read(e, arguments.assigner.stack_registers, place.ty, offset)
        }
        Location::Stack(offset) => {
            let (base, access) = stack_base(e, arguments);
            let invariant =
                arguments.assigner.stack_base.and_then(|_| load_argument(e, place.ty, base, offset));
            invariant.unwrap_or_else(|| e.load(place.ty, base, offset.into(), access))
        }
    }
}

/// The address of the caller's copy of an indirect part.
pub(super) fn indirect_address(e: &mut Editor, arguments: &Assignment, part: &Part) -> Value {
    let fetch = |e: &mut Editor, place| fetch(e, arguments, place);
    pieces::put_together(e, e.pointer, arguments.places(part), Extension::None, fetch)
}

fn receive(e: &mut Editor, arguments: &Assignment, part: &Part) -> Result<Value> {
    let (places, fetch) = (arguments.places(part), |e: &mut Editor, place| fetch(e, arguments, place));
    if part.is_indirect {
        let address = indirect_address(e, arguments, part);
        return Ok(if part.abi.byval.is_some() {
            address
        } else {
            e.load(part.ty, address, 0, e.natural(part.ty))
        });
    }
    let Some(size) = part.abi.byval else {
        return Ok(pieces::put_together(e, part.ty, places, part.abi.extension, fetch));
    };
    let on_stack = |e: &mut Editor, offset: u32| {
        let (base, access) = stack_base(e, arguments);
        (e.apply(Op::ADD, base, offset), Access::plain(access.align.at_offset(offset.into())))
    };
    if let [Place { location: Location::Stack(offset), .. }] = *places {
        let (address, access) = on_stack(e, offset);
        if access.align >= part.abi.align || arguments.assigner.stack_base.is_some() {
            return Ok(address);
        }
    }
    let word = e.natural(e.pointer).align;
    let slot = Slot { size: word.round_up(size.into()), align: part.abi.align.max(word) };
    let (copy, mut done) = (e.ir.add_frame_slot(e.pointer, slot), 0);
    for &place in places {
        if let Location::Stack(offset) = place.location {
            let to = (e.apply(Op::ADD, copy, done), Access::plain(slot.align.at_offset(done)));
            let from = on_stack(e, offset);
            copies::copy(e, to, from, u64::from(size).saturating_sub(done))?;
        } else {
            let piece = fetch(e, place);
            e.store(piece, copy, done, Access::plain(slot.align));
            done += u64::from(place.ty.size() / 8);
        }
    }
    Ok(copy)
}

/// Stores the registers that may hold unnamed arguments, and says where such arguments are.
fn save_unnamed_registers(e: &mut Editor, arguments: &Assignment) -> (i64, Option<SaveArea>) {
    let word = e.pointer.width() / 8;
    let on_stack = arguments.assigner.stack_size.next_multiple_of(word).into();
    if let Some(layout) = ListLayout::of(e) {
        let mut intrinsics = e.ir.instructions_of([host::INTRINSIC]).into_iter();
        let is_read = intrinsics.any(|value| e.ir.intrinsic(value) == Intrinsic::VaStart);
        return (on_stack, is_read.then(|| layout.save(e, arguments)));
    }
    let registers = e.subtarget.convention.variadic_registers();
    let free = registers.iter().rev().take_while(|&&register| arguments.assigner.is_free(register)).count();
    e.code.needs.variadic_save = free as u32 * word;
    let start = -i64::from(e.code.needs.variadic_save);
    for (&register, offset) in
        registers[registers.len() - free..].iter().zip((start..).step_by(word as usize))
    {
        let (base, access) = stack_base(e, arguments);
        let value = arrival(e, e.pointer, register);
        e.store(value, base, offset as u64, access);
    }
    (if free == 0 { on_stack } else { start }, None)
}

pub(crate) fn lower_return(e: &mut Editor, ret: Value, entry: &Incoming) -> Result<()> {
    let value = e.ir.operands(ret).first().copied();
    if value.is_none() && entry.returned_address.is_none() {
        return Ok(());
    }
    let (mut operands, mut registers): (Values, SmallVec<[PhysReg; 4]>) =
        entry.returned_address.into_iter().unzip();
    if let Some((value, results)) = value.zip(entry.call_layout.results.as_ref()) {
        for (value, part) in members::split(e, value)?.into_iter().zip(&results.parts) {
            operands.extend(pieces::take_apart(e, value, results.places(part), part.abi.extension));
        }
        registers.extend(results.assigner.places.iter().filter_map(Place::register));
    } else if let Some((value, address)) = value.zip(entry.result_address) {
        e.store(value, address, 0, e.natural(e.ir.ty(value)));
    }
    e.ir.set_operands(ret, &operands);
    e.boundary.set_registers(ret, &registers);
    Ok(())
}
