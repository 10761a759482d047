//! The caller's side.

use super::assign::{Assignment, CallLayout, Part, Prototype};
use super::{Incoming, pieces};
use crate::boundary::RESULT;
use crate::context::editor::{Editor, Values};
use crate::context::{copies, parts};
use crate::convention::{Location, Place};
use patsel_core::plan::Shape;
use patsel_core::{Cond, Op, Type};
use patsel_ir::{
    Abi, Access, Align, Attributes, Base, Block, Call, Extension, Parameter, Result, Slot, Value, host,
};
use patsel_machine::{self as machine, PhysReg};
use patsel_rewrite::Operation;
use smallvec::SmallVec;
use std::rc::Rc;

/// Whether a `CALL` is one that this module made.
pub(crate) fn is_lowered(e: &Editor, call: Value) -> bool {
    e.boundary.has_registers(call)
}

/// Builds the code for a call, and gives its result if it has one.
pub(crate) fn lower_call(e: &mut Editor, call: Value) -> Result<Option<Value>> {
    let attributes = e.ir.call(call).attributes;
    if attributes.contains(Attributes::MUST_TAIL) {
        return Err(e.unsupported("a musttail call with arguments or a result in memory"));
    }
    e.code.needs.returns_twice |= attributes.contains(Attributes::RETURNS_TWICE);
    let call_layout = layout_of(e, call)?;
    emit(e, Op::CALL, e.ir.ty(call), &e.operands(call), &call_layout)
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
    let call_layout = Prototype { convention, result, parameters: &parameters, named: None }.assign(e)?;
    let callee = e.ir.intern_symbol(e.pointer, Base::External(name).into());
    let operands: Values = [callee].iter().chain(arguments).copied().collect();
    emit(e, Op::CALL, ty, &operands, &call_layout)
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

fn layout_of(e: &mut Editor, call: Value) -> Result<Rc<CallLayout>> {
    if !e.subtarget.convention.has_calls() {
        return Err(e.unsupported("a call"));
    }
    let Call { convention, result, fixed_arguments, .. } = e.ir.call(call);
    let arguments = e.ir.operands(call)[1..].iter().zip(e.ir.argument_abis(call));
    let parameters: SmallVec<[Parameter; 8]> =
        arguments.map(|(&value, &abi)| Parameter { ty: e.ir.ty(value), abi }).collect();
    let result = Parameter { ty: e.ir.ty(call), abi: result };
    Prototype {
        convention,
        result,
        parameters: &parameters,
        named: fixed_arguments.map(|count| count as usize),
    }
    .assign_or_recall(e)
}

/// Turns calls into jumps, where all that remains is to return their result.
pub(crate) fn make_tail_calls(e: &mut Editor, entry: &Incoming) -> Result<()> {
    let shape = Shape { op: Op::TAIL_CALL, cond: Cond::FALSE, result: Type::VOID, operand: e.pointer };
    if !e.subtarget.tuning.tail_calls || !e.subtarget.rules.plan.has_rule_for(shape) {
        return Ok(());
    }
    let mut has_changed = false;
    let is_wanted = !e.header.attributes.contains(Attributes::NO_TAIL_CALLS);
    for block in e.ir.blocks() {
        let Some(call) = final_call(e, block) else { continue };
        let is_direct = e.ir.op(e.ir.operand(call, 0)) == Op::SYMBOL;
        let is_wanted = is_wanted && (is_direct || e.subtarget.tuning.indirect_tail_calls);
        let Call { attributes, result, .. } = e.ir.call(call);
        let promised = e.header.signature.result.abi.extension;
        let keeps_promise = promised == Extension::None || promised == result.extension;
        let may = attributes.contains(Attributes::TAIL) && !attributes.contains(Attributes::RETURNS_TWICE);
        if !(may && keeps_promise && (is_wanted || attributes.contains(Attributes::MUST_TAIL))) {
            continue;
        }
        e.cursor = call;
        let call_layout = layout_of(e, call)?;
        let (Some(ours), Some(theirs)) = (entry.result_places(), &call_layout.results) else { continue };
        if call_layout.arguments.is_all_in_registers()
            && (ours.is_empty() || *ours == *theirs.assigner.places)
        {
            emit(e, Op::TAIL_CALL, Type::VOID, &e.operands(call), &call_layout)?;
            let terminator = e.terminator(block);
            e.ir.remove_successors(block);
            e.ir.truncate_operands(terminator, 0);
            e.ir.set_operation(terminator, Operation::new(host::UNREACHABLE, Type::VOID));
            // What still uses the result can no longer be reached.
            let nothing = (e.ir.use_count(call) != 0).then(|| e.constant(e.ir.ty(call), 0));
            e.supersede(call, nothing);
            has_changed = true;
        }
    }
    if has_changed {
        e.ir.clear_unreachable_blocks();
    }
    Ok(())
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

/// `operands` are the callee and the arguments.
fn emit(
    e: &mut Editor,
    op: Op,
    ty: Type,
    operands: &[Value],
    call_layout: &CallLayout,
) -> Result<Option<Value>> {
    let arguments = &call_layout.arguments;
    let room = call_layout.results.is_none().then(|| e.temporary(ty));
    let mut outgoing = Outgoing::default();
    for (owner, &argument) in room.iter().chain(&operands[1..]).enumerate() {
        let parts = arguments.parts_of(owner);
        if !parts::is_composite(e, e.ir.ty(argument)) {
            parts.iter().try_for_each(|part| outgoing.add(e, argument, part, arguments))?;
            continue;
        }
        let layout: parts::Layout = parts.iter().map(|part| (part.ty, 0)).collect();
        for (value, part) in parts::split(e, argument, &layout).into_iter().zip(parts) {
            outgoing.add(e, value, part, arguments)?;
        }
    }
    let call = outgoing.finish(e, op, operands[0], arguments)?;

    Ok(match (&call_layout.results, room) {
        _ if ty == Type::VOID => None,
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
            Some(parts::join(e, ty, &parts))
        }
        (None, room) => room.map(|room| e.load(ty, room, 0, e.natural(ty))),
    })
}

/// The pieces of a call's arguments. They go to the stack last, since making one may take another call.
#[derive(Default)]
struct Outgoing {
    pieces: SmallVec<[(Value, Location); 8]>,
    /// Where from, the offset on the stack, and the size.
    copies: Vec<(copies::Area, u32, u64)>,
}

impl Outgoing {
    #[inline]
    fn add(&mut self, e: &mut Editor, value: Value, part: &Part, arguments: &Assignment) -> Result<()> {
        match arguments.places(part) {
            [place] if place.ty == e.ir.ty(value) && part.abi.byval.is_none() && !part.is_indirect => {
                self.pieces.push((value, place.location));
                Ok(())
            }
            places => self.convert(e, value, part, places),
        }
    }

    /// Adds a value that does not go to one place just as it is.
    #[inline(never)]
    fn convert(&mut self, e: &mut Editor, mut value: Value, part: &Part, places: &[Place]) -> Result<()> {
        let source = Access::plain(part.abi.align);
        match (part.abi.byval.map(u64::from), part.is_indirect) {
            (Some(size), false) => {
                let mut done = 0;
                for place in places {
                    let left = size.saturating_sub(done);
                    if let Location::Stack(offset) = place.location {
                        let from =
                            (e.apply(Op::ADD, value, done), Access::plain(source.align.at_offset(done)));
                        self.copies.push((from, offset, left));
                    } else if left > 0 {
                        let bytes = left.min(u64::from(place.ty.size() / 8));
                        let piece = e.load(Type::int(8 * bytes as u32), value, done, source);
                        self.pieces.push((e.resize(piece, place.ty, Op::ZEXT), place.location));
                        done += bytes;
                    }
                }
                return Ok(());
            }
            (Some(size), true) => {
                let copy = e.ir.add_frame_slot(e.pointer, Slot { size, align: source.align });
                copies::copy(e, (copy, source), (value, source), size)?;
                value = copy;
            }
            (None, true) => {
                let copy = e.temporary(part.ty);
                e.store(value, copy, 0, e.natural(part.ty));
                value = copy;
            }
            (None, false) => {}
        }
        let pieces = pieces::take_apart(e, value, places, part.abi.extension);
        pieces.iter().zip(places).for_each(|(&piece, place)| self.pieces.push((piece, place.location)));
        Ok(())
    }

    fn finish(&self, e: &mut Editor, op: Op, callee: Value, arguments: &Assignment) -> Result<Value> {
        let align = Align::covering(e.subtarget.machine.roles.stack_align.into());
        let size = align.round_up(arguments.assigner.stack_size.into()) as u32;
        e.code.needs.outgoing = e.code.needs.outgoing.max(size);
        for &(from, offset, size) in &self.copies {
            let stack = e.read_register(e.stack_pointer()?);
            let to = (e.apply(Op::ADD, stack, offset), Access::plain(align.at_offset(offset.into())));
            copies::copy(e, to, from, size)?;
        }
        let (mut operands, mut registers) = (Values::from_slice(&[callee]), SmallVec::<[PhysReg; 8]>::new());
        for &(piece, location) in &self.pieces {
            match location {
                Location::Register(register) => {
                    operands.push(piece);
                    registers.push(register);
                }
                Location::Stack(offset) => {
                    // The address of a slot is a constant, which would be shared across a move of the stack.
                    let stack = match e.code.needs.dynamic_stack {
                        true => e.read_register(e.stack_pointer()?),
                        false => e.boundary.slot_address(e.ir, e.pointer, machine::Slot::OUTGOING),
                    };
                    e.store(piece, stack, offset.into(), Access::plain(align));
                }
            }
        }
        let call = e.build(op, Type::VOID, &operands);
        let abis = SmallVec::<[Abi; 8]>::from_elem(Abi::default(), registers.len());
        e.ir.set_call(call, Call::default(), &abis);
        e.boundary.set_registers(call, &registers);
        Ok(call)
    }
}
