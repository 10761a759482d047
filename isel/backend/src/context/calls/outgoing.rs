//! The caller's side.

use super::assign::{Assignment, CallLayout, Part, Prototype};
use super::{Incoming, incoming, members, pieces};
use crate::boundary::RESULT;
use crate::context::copies::{self, Area};
use crate::context::editor::{Editor, Values};
use crate::convention::{Location, Place};
use patsel_core::{Op, Type};
use patsel_ir::{Abi, Access, Align, Attributes, Base, Call, Extension, Parameter, Result, Slot, Value};
use patsel_machine::{self as machine, PhysReg};
use patsel_rewrite::Operation;
use smallvec::SmallVec;
use std::sync::Arc;

/// Whether a `CALL` is one that this module made.
pub(crate) fn is_lowered(e: &Editor, call: Value) -> bool {
    e.boundary.has_registers(call)
}

/// Replaces a call with the code for it.
pub(crate) fn lower_call(e: &mut Editor, call: Value) -> Result<()> {
    let attributes = e.ir.call(call).attributes;
    if attributes.contains(Attributes::MUST_TAIL) {
        return Err(e.unsupported("a musttail call that cannot be a jump"));
    }
    e.code.needs.returns_twice |= attributes.contains(Attributes::RETURNS_TWICE);
    let call_layout = layout_of(e, call)?;
    if let Some(registers) = call_layout.registers.as_ref().filter(|_| e.ir.ty(call) == Type::VOID) {
        ask_for_frame(e);
        e.boundary.set_registers(call, registers);
        return Ok(());
    }
    let block = e.block_of(call);
    let invoke = e.ir.last(block).filter(|_| e.ir.invoked_call(block) == Some(call));
    let result = emit(e, e.ir.ty(call), &e.operands(call), &call_layout, invoke)?;
    e.supersede(call, result);
    Ok(())
}

/// Calls a function of the run-time library.
pub(crate) fn call_library(
    e: &mut Editor,
    name: &'static str,
    ty: Type,
    arguments: &[Value],
) -> Result<Option<Value>> {
    if !e.subtarget.convention.has_calls() {
        return Err(e.unsupported(format_args!("calling {name}")));
    }
    let is_of_c_library = !name.starts_with("__");
    if is_of_c_library
        && e.subtarget.tuning.long_double != Type::F128
        && arguments.iter().any(|&argument| e.ir.ty(argument) == Type::F128)
    {
        return Err(e.unsupported(format_args!("{name} of fp128, which is not the C library's long double,")));
    }
    let parameter = |&argument: &Value| {
        let ty = e.ir.ty(argument);
        let extension = match ty.width() {
            _ if !ty.is_int() => Extension::None,
            ..32 => Extension::Zero,
            _ => Extension::Sign,
        };
        Parameter { ty, abi: Abi::extended(extension) }
    };
    let parameters: SmallVec<[Parameter; 4]> = arguments.iter().map(parameter).collect();
    let convention = e.subtarget.convention.of_library(name);
    let result = Parameter { ty, abi: Abi::default() };
    let call_layout =
        members::place(e, &Prototype { convention, result, parameters: &parameters, named: None })?;
    let callee = e.ir.intern_symbol(e.pointer, Base::External(name).into());
    let operands: Values = [callee].iter().chain(arguments).copied().collect();
    emit(e, ty, &operands, &call_layout, None)
}

/// Calls a function of the run-time library that has a result.
pub(crate) fn library_value(
    e: &mut Editor,
    name: &'static str,
    ty: Type,
    arguments: &[Value],
) -> Result<Value> {
    call_library(e, name, ty, arguments).map(|result| result.expect("the function has a result"))
}

/// Calls a function that takes no arguments and gives an address.
pub(crate) fn call_for_address(e: &mut Editor, callee: Value) -> Result<Value> {
    let result = Parameter { ty: e.pointer, abi: Abi::default() };
    let prototype = Prototype { convention: patsel_ir::Convention::C, result, parameters: &[], named: None };
    let call_layout = members::place(e, &prototype)?;
    emit(e, result.ty, &[callee], &call_layout, None).map(|result| result.expect("the function has a result"))
}

pub(super) fn layout_of(e: &mut Editor, call: Value) -> Result<Arc<CallLayout>> {
    if !e.subtarget.convention.has_calls() {
        return Err(e.unsupported("a call"));
    }
    let Call { convention, result, fixed_arguments, .. } = e.ir.call(call);
    let arguments = e.ir.operands(call)[1..].iter().zip(e.ir.argument_abis(call));
    let parameters: SmallVec<[Parameter; 8]> =
        arguments.map(|(&value, &abi)| Parameter { ty: e.ir.ty(value), abi }).collect();
    let result = Parameter { ty: e.ir.ty(call), abi: result };
    let named = fixed_arguments.map(|count| count as usize);
    members::place(e, &Prototype { convention, result, parameters: &parameters, named })
}

/// Builds a tail call. Whatever it passes in memory takes the place of the function's own arguments.
pub(super) fn jump(e: &mut Editor, call: Value, call_layout: &CallLayout, entry: &Incoming) -> Result<()> {
    let operands = e.operands(call);
    let mut outgoing = Outgoing { replaced: Some(&entry.call_layout.arguments), ..Outgoing::default() };
    let room = entry.result_address.filter(|_| call_layout.results.is_none());
    outgoing.add_all(e, room.iter().chain(&operands[1..]), &call_layout.arguments)?;
    let align = Align::covering(e.subtarget.machine.roles.stack_align.into());
    outgoing.store(e, align, |e| Ok(e.boundary.slot_address(e.ir, e.pointer, machine::Slot::INCOMING)))?;
    outgoing.transfer(e, Op::TAIL_CALL, operands[0]);
    Ok(())
}

/// `operands` are the callee and the arguments. `invoke` is the terminator that tests whether the call unwinds.
fn emit(
    e: &mut Editor,
    ty: Type,
    operands: &[Value],
    call_layout: &CallLayout,
    invoke: Option<Value>,
) -> Result<Option<Value>> {
    let room = call_layout.results.is_none().then(|| e.temporary(ty));
    ask_for_frame(e);
    let call = match &call_layout.registers {
        Some(registers) => transfer(e, Op::CALL, operands, registers),
        None => pass_and_call(e, room, operands, &call_layout.arguments)?,
    };
    if let Some(invoke) = invoke {
        e.ir.set_operand(invoke, 0, call);
    }

    match (&call_layout.results, room) {
        _ if ty == Type::VOID => Ok(None),
        (Some(results), _) => {
            let mut fetch = |e: &mut Editor, place: Place| {
                let result = e.ir.insert_after(call, Operation::new(RESULT, place.ty), &[call]);
                e.boundary.set_registers(result, place.register().as_slice());
                result
            };
            let receive = |part: &Part| {
                pieces::put_together(e, part.ty, results.places(part), part.abi.extension, &mut fetch)
            };
            let parts: Values = results.parts.iter().map(receive).collect();
            members::join(e, ty, &parts).map(Some)
        }
        (None, room) => Ok(room.map(|room| e.load(ty, room, 0, e.natural(ty)))),
    }
}

fn ask_for_frame(e: &mut Editor) {
    if e.has(Attributes::FRAME_POINTER_IF_CALLS) && !e.code.needs.frame_pointer {
        (e.code.needs.frame_pointer, e.code.needs.frame_pointer_is_for_calls) = (true, true);
    }
}

/// Puts the arguments in their places, and gives the call. `room` is for a result that comes in memory.
fn pass_and_call(
    e: &mut Editor,
    room: Option<Value>,
    operands: &[Value],
    arguments: &Assignment,
) -> Result<Value> {
    let mut outgoing = Outgoing::default();
    outgoing.add_all(e, room.iter().chain(&operands[1..]), arguments)?;

    let usual = Align::covering(e.subtarget.machine.roles.stack_align.into());
    let align = usual.max(Align::covering(arguments.assigner.stack_align.into()));
    e.code.needs.outgoing =
        e.code.needs.outgoing.max(usual.round_up(arguments.assigner.stack_size.into()) as u32);
    let unaligned = (align > usual).then(|| align_stack(e, align)).transpose()?;
    // The address of a slot is a constant, which would be shared across a move of the stack.
    outgoing.store(e, align, |e| match e.code.needs.dynamic_stack {
        true => Ok(e.read_register(e.stack_pointer()?)),
        false => Ok(e.boundary.slot_address(e.ir, e.pointer, machine::Slot::OUTGOING)),
    })?;
    let call = outgoing.transfer(e, Op::CALL, operands[0]);
    unaligned.map(|before| e.set_stack_pointer(before)).transpose()?;
    Ok(call)
}

/// Builds the call itself, of a callee and what goes in each of `registers`.
fn transfer(e: &mut Editor, op: Op, operands: &[Value], registers: &[PhysReg]) -> Value {
    let call = e.build(op, Type::VOID, operands);
    e.ir.set_call(call, Call::default(), &[]);
    e.boundary.set_registers(call, registers);
    call
}

/// Rounds the stack pointer down for a call whose arguments need that, and gives what it was.
fn align_stack(e: &mut Editor, align: Align) -> Result<Value> {
    e.code.needs.dynamic_stack = true;
    let before = e.read_register(e.stack_pointer()?);
    let aligned = e.apply(Op::AND, before, -i128::from(align.bytes()));
    e.set_stack_pointer(aligned).map(|()| before)
}

/// The pieces of a call's arguments. They go to memory last, since making one may take another call.
#[derive(Default)]
struct Outgoing<'a> {
    /// For a tail call, the function's own arguments.
    replaced: Option<&'a Assignment>,
    pieces: SmallVec<[(Value, Location); 8]>,
    /// Where to, where from, and the size.
    copies: Vec<(Destination, Area, u64)>,
}

#[derive(Clone, Copy)]
enum Destination {
    Stack(u32),
    Memory(Area),
}

impl Outgoing<'_> {
    fn add_all<'v>(
        &mut self,
        e: &mut Editor,
        values: impl Iterator<Item = &'v Value>,
        arguments: &Assignment,
    ) -> Result<()> {
        let mut parts = arguments.parts.iter().enumerate();
        for &argument in values {
            for (value, (index, part)) in members::split(e, argument)?.into_iter().zip(&mut parts) {
                match arguments.places(part) {
                    [place]
                        if place.ty == e.ir.ty(value) && part.abi.byval.is_none() && !part.is_indirect =>
                    {
                        self.pieces.push((value, place.location))
                    }
                    places => self.convert(e, value, (index, part), places)?,
                }
            }
        }
        if arguments.assigner.is_variadic
            && let Some((register, count)) = e.subtarget.convention.variadic_count(&arguments.assigner)
        {
            self.pieces.push((e.constant(e.pointer, count), Location::Register(register)));
        }
        Ok(())
    }

    /// Adds a value that does not go to one place just as it is.
    fn convert(
        &mut self,
        e: &mut Editor,
        mut value: Value,
        (index, part): (usize, &Part),
        places: &[Place],
    ) -> Result<()> {
        let (source, size) = (Access::plain(part.abi.align), part.abi.byval.map(u64::from));
        // A tail call may overwrite what it copies from, so that is set aside first.
        if let Some(size) = size.filter(|_| part.is_indirect || self.replaced.is_some()) {
            let copy = e.ir.add_frame_slot(e.pointer, Slot { size, align: source.align });
            copies::copy(e, (copy, source), (value, source), size)?;
            value = copy;
        }
        let own = self.replaced.filter(|_| part.is_indirect);
        let own = own.map(|own| incoming::indirect_address(e, own, &own.parts[index]));
        match (size, own) {
            (Some(size), _) if !part.is_indirect => {
                self.add_bytes(e, (value, source), size, places);
                return Ok(());
            }
            (Some(size), Some(own)) => {
                self.copies.push((Destination::Memory((own, source)), (value, source), size));
                value = own;
            }
            (None, _) if part.is_indirect => {
                let copy = own.unwrap_or_else(|| e.temporary(part.ty));
                e.store(value, copy, 0, e.natural(part.ty));
                value = copy;
            }
            _ => {}
        }
        let pieces = pieces::take_apart(e, value, places, part.abi.extension);
        pieces.iter().zip(places).for_each(|(&piece, place)| self.pieces.push((piece, place.location)));
        Ok(())
    }

    /// Adds the `size` bytes of a `byval` argument.
    fn add_bytes(&mut self, e: &mut Editor, (address, access): Area, size: u64, places: &[Place]) {
        let mut done = 0;
        for place in places {
            let left = size.saturating_sub(done);
            if let Location::Stack(offset) = place.location {
                let from = (e.apply(Op::ADD, address, done), Access::plain(access.align.at_offset(done)));
                self.copies.push((Destination::Stack(offset), from, left));
            } else if left > 0 {
                let bytes = left.min(u64::from(place.ty.size() / 8));
                let piece = e.load(Type::int(8 * bytes as u32), address, done, access);
                self.pieces.push((e.resize(piece, place.ty, Op::ZEXT), place.location));
                done += bytes;
            }
        }
    }

    /// Writes all that goes in memory. `base` gives the address, so aligned, that stack places are relative to.
    fn store(&self, e: &mut Editor, align: Align, base: impl Fn(&mut Editor) -> Result<Value>) -> Result<()> {
        for &(to, from, size) in &self.copies {
            let to = match to {
                Destination::Memory(area) => area,
                Destination::Stack(offset) => {
                    let base = base(e)?;
                    (e.apply(Op::ADD, base, offset), Access::plain(align.at_offset(offset.into())))
                }
            };
            copies::copy(e, to, from, size)?;
        }
        for &(piece, location) in &self.pieces {
            if let Location::Stack(offset) = location {
                let base = base(e)?;
                e.store(piece, base, offset.into(), Access::plain(align));
            }
        }
        Ok(())
    }

    /// Builds the call itself, with the pieces that go in registers.
    fn transfer(&self, e: &mut Editor, op: Op, callee: Value) -> Value {
        let (mut operands, mut registers) = (Values::from_slice(&[callee]), SmallVec::<[PhysReg; 8]>::new());
        for &(piece, location) in &self.pieces {
            if let Location::Register(register) = location {
                operands.push(piece);
                registers.push(register);
            }
        }
        transfer(e, op, &operands, &registers)
    }
}
