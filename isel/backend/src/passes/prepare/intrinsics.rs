//! Intrinsics that are no generic operation.

use super::{floats, masked, vectors};
use crate::CoordinateForm;
use crate::context::calls::{Incoming, ListLayout};
use crate::context::editor::Editor;
use crate::context::target_op::TargetOp;
use crate::context::{copies, parts};
use patsel_core::{Op, Type};
use patsel_ir::{Access, Align, Coordinate, Intrinsic, Result, Value};

/// Builds the code for an intrinsic, and gives its result if it has one.
pub(super) fn lower(e: &mut Editor, value: Value, entry: &Incoming) -> Result<Option<Value>> {
    let (ty, operands) = (e.ir.ty(value), e.operands(value));
    let intrinsic = e.ir.intrinsic(value);
    if let Intrinsic::Assembly(number) = intrinsic {
        return super::assembly::lower(e, value, number);
    }
    if ty == Type::VOID {
        return perform(e, value, intrinsic, entry).map(|()| None);
    }
    Ok(Some(match intrinsic {
        Intrinsic::Identity | Intrinsic::ThreadLocalAddress => operands[0],
        Intrinsic::Hint | Intrinsic::IsConstant => e.constant(ty, 0),
        Intrinsic::ObjectSize => {
            let wants_minimum = e.ir.constant_bits(operands[1]) != Some(0);
            e.constant(ty, if wants_minimum { 0 } else { -1 })
        }
        Intrinsic::WithOverflow { result, overflow } => {
            let flag = e.ir.ty(operands[0]).with_lane(Type::I1);
            let members = [e.binary(result, operands[0], operands[1]), e.build(overflow, flag, &operands)];
            parts::of_members(e, ty, &members)?
        }
        Intrinsic::Reduce(op) => vectors::reduce(e, op, &operands),
        Intrinsic::MaskedLoad => masked::load(e, value)?,
        Intrinsic::ActiveLanes => masked::active_lanes(e, ty, operands[0], operands[1]),
        Intrinsic::PtrMask => {
            let mask = e.resize(operands[1], ty, Op::SEXT);
            e.binary(Op::AND, operands[0], mask)
        }
        Intrinsic::LoadRelative => {
            let offset = e.resize(operands[1], ty, Op::SEXT);
            let address = e.binary(Op::ADD, operands[0], offset);
            let distance = e.load(Type::I32, address, 0, e.natural(Type::I32));
            let distance = e.resize(distance, ty, Op::SEXT);
            e.binary(Op::ADD, operands[0], distance)
        }
        Intrinsic::StackSave => e.read_register(e.stack_pointer()?),
        Intrinsic::ThreadPointer => super::symbols::thread_pointer(e)?,
        Intrinsic::FrameAddress => frame_address(e, operands[0])?,
        Intrinsic::ReturnAddress if e.ir.constant_bits(operands[0]) == Some(0) => return_address(e)?,
        Intrinsic::ReturnAddress => {
            let frame = frame_address(e, operands[0])?;
            let saved = frame_record(e, frame, 1);
            // A caller may sign its own, whatever this function does.
            e.try_target_op(TargetOp::StripSignature, ty, &[saved]).unwrap_or(saved)
        }
        Intrinsic::CanonicalFrameAddress => {
            e.stack_pointer()?;
            let incoming = e.boundary.slot_address(e.ir, e.pointer, patsel_machine::Slot::INCOMING);
            let offset = e.resize(operands[0], ty, Op::SEXT);
            e.binary(Op::ADD, incoming, offset)
        }
        Intrinsic::TypeId => {
            let id = super::exceptions::type_id(e, operands[0])?;
            e.constant(ty, id)
        }
        Intrinsic::Coordinate(which) => coordinate(e, which, ty)?,
        _ => floats::lower(e, intrinsic, ty, &operands)?,
    }))
}

/// An intrinsic without a result.
fn perform(e: &mut Editor, value: Value, intrinsic: Intrinsic, entry: &Incoming) -> Result<()> {
    let operands = e.operands(value);
    let word = Access::plain(Align::covering(u64::from(e.pointer.width() / 8)));
    match intrinsic {
        Intrinsic::Memcpy { .. } | Intrinsic::Memmove | Intrinsic::Memset { .. } => {
            copies::lower(e, value, intrinsic)?;
        }
        Intrinsic::MaskedStore => masked::store(e, value)?,
        Intrinsic::VaStart => entry.start_list(e, operands[0])?,
        Intrinsic::VaCopy => {
            let size = ListLayout::of(e).map_or(word.align.bytes(), |layout| layout.size);
            for offset in (0..size).step_by(word.align.bytes() as usize) {
                let field = e.load(e.pointer, operands[1], offset, word);
                e.store(field, operands[0], offset, word);
            }
        }
        Intrinsic::StackRestore => e.set_stack_pointer(operands[0])?,
        Intrinsic::UnwindInit => e.code.needs.saves_all = true,
        Intrinsic::DebugTrap => {
            // LangRef lets a target that has no breakpoint trap instead.
            e.try_target_effect(TargetOp::DebugTrap, Type::VOID, &[])
                .unwrap_or_else(|| e.build(Op::TRAP, Type::VOID, &[]));
        }
        Intrinsic::VaEnd | Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd | Intrinsic::Hint => {}
        _ => return Err(e.unsupported(format_args!("the intrinsic {intrinsic:?} without a result"))),
    }
    Ok(())
}

pub(super) fn return_address(e: &mut Editor) -> Result<Value> {
    let address = arriving_return_address(e)?;
    if !e.code.needs.signs_return_address {
        return Ok(address);
    }
    e.try_target_op(TargetOp::StripSignature, e.pointer, &[address])
        .ok_or_else(|| e.unsupported("reading a return address under \"sign-return-address\""))
}

/// It arrives in its register, or on the stack, as an argument does.
fn arriving_return_address(e: &mut Editor) -> Result<Value> {
    if let pushed @ 1.. = e.subtarget.machine.roles.pushed_return_address {
        let incoming = e.boundary.slot_address(e.ir, e.pointer, patsel_machine::Slot::INCOMING);
        let address = e.apply(Op::ADD, incoming, -i64::from(pushed));
        return Ok(e.load(e.pointer, address, 0, e.natural(e.pointer)));
    }
    let register =
        e.subtarget.machine.roles.return_address.ok_or_else(|| e.unsupported("llvm.returnaddress"))?;
    Ok(crate::context::calls::arrival(e, e.pointer, register))
}

/// The frame pointer of the function that is `depth` calls up. Those on the way must have kept theirs.
fn frame_address(e: &mut Editor, depth: Value) -> Result<Value> {
    const DEEPEST: u128 = 255;
    let depth = e.ir.constant_bits(depth).filter(|&depth| depth <= DEEPEST);
    let depth = depth.ok_or_else(|| e.unsupported(format_args!("a frame more than {DEEPEST} calls up")))?;
    let register = e.subtarget.machine.roles.frame_pointer;
    e.code.needs.frame_pointer = true;
    let own = e.read_register(register.ok_or_else(|| e.unsupported("llvm.frameaddress"))?);
    Ok((0..depth).fold(own, |frame, _| frame_record(e, frame, 2)))
}

/// A word from the top of a frame: the first is the return address, and the second the caller's frame pointer.
fn frame_record(e: &mut Editor, frame: Value, word: i64) -> Value {
    let roles = &e.subtarget.machine.roles;
    let top = i64::from(roles.pushed_return_address + roles.linkage + roles.frame_record);
    let address = e.apply(Op::ADD, frame, top - word * i64::from(e.pointer.width() / 8));
    e.load(e.pointer, address, 0, e.natural(e.pointer))
}

fn coordinate(e: &mut Editor, which: Coordinate, ty: Type) -> Result<Value> {
    let convention = e.header.signature.convention;
    let register = e.subtarget.convention.coordinate(convention, which);
    let register =
        register.ok_or_else(|| e.unsupported("asking about the launch in this kind of function"))?;
    let held = match e.subtarget.machine.roles.reserved.contains(&register) {
        true => e.read_register(register),
        false => crate::context::calls::arrival(e, ty, register),
    };
    Ok(match e.subtarget.convention.coordinate_form(convention, which) {
        CoordinateForm::Whole => held,
        CoordinateForm::Bits { first, count } => {
            let shifted = e.apply(Op::LSHR, held, first);
            e.apply(Op::AND, shifted, (1i128 << count) - 1)
        }
        CoordinateForm::PastArguments(align) => {
            e.code.needs.hidden_arguments = true;
            let offset = align.round_up(e.code.needs.incoming.into());
            e.apply(Op::ADD, held, offset)
        }
    })
}
