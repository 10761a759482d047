//! Landing pads, and which tables a function gets.
//!
//! The exception and the selector become two more results of each call that may unwind. They have those values only
//! if it does, and only its landing pad reads them.

use crate::boundary::{PASS_THROUGH, RESULT};
use crate::context::editor::{Editor, Values};
use crate::context::{calls, parts};
use crate::vocabulary::is_listed;
use patsel_core::{Op, Type};
use patsel_ir::{Address, Attributes, Base, Block, PointerType, Result, Value, host};
use patsel_machine::{Clause, PhysReg, UnwindFormat};
use patsel_rewrite::Operation;

const CPP_PERSONALITY: &str = "__gxx_personality_v0";

/// The ends of the names of personalities that do nothing in a function without landing pads.
const PASSIVE_PERSONALITIES: [&str; 3] = [CPP_PERSONALITY, "__gcc_personality_v0", "rust_eh_personality"];

/// Those that read other tables than the Itanium ABI's: for `setjmp`, for Windows and for WebAssembly.
const FOREIGN_PERSONALITIES: &str = "__gxx_personality_sj0 __gcc_personality_sj0 __gnu_objc_personality_sj0 \
    __gxx_personality_seh0 __gcc_personality_seh0 __gnu_objc_personality_seh0 __gxx_wasm_personality_v0 \
    __CxxFrameHandler* __C_specific_handler _except_handler*";

/// No filter of a real program names more types.
const LONGEST_FILTER: u64 = 4096;

fn personality<'a>(e: &Editor<'a>) -> Option<&'a str> {
    let module = e.module;
    e.header.personality.map(|id| module[id].name.as_str())
}

pub(super) fn ask_for_tables(e: &mut Editor) {
    let Some(abi) = &e.subtarget.machine.roles.unwinding else { return };
    let (personality, needs) = (personality(e), &mut e.code.needs);
    needs.unwinds = e.header.attributes.contains(Attributes::UNWIND_TABLE)
        || !e.header.attributes.contains(Attributes::NO_UNWIND)
        || personality.is_some()
        || e.subtarget.configuration.in_memory;
    needs.frame_rules = needs.unwinds && abi.format == UnwindFormat::Dwarf || e.module.has_debug_info();
    needs.call_sites =
        personality.is_some_and(|name| !PASSIVE_PERSONALITIES.iter().any(|end| name.ends_with(end)));
}

/// The selector for the type that a constant describes.
pub(super) fn type_id(e: &mut Editor, description: Value) -> Result<u32> {
    let global = match e.ir.address(description) {
        Some(Address { base: Base::Global(id), offset: 0 }) if e.module[id].thread_local.is_none() => {
            Some(id.0)
        }
        _ if e.ir.constant_bits(description) == Some(0) => None,
        _ => return Err(e.unsupported("a type of exception that is neither a global nor null")),
    };
    Ok(e.code.handlers.type_id(global))
}

fn clause(e: &mut Editor, operand: Value) -> Result<Clause> {
    let ty = e.ir.ty(operand);
    if !ty.is_aggregate() {
        return type_id(e, operand).map(Clause::Catch);
    }
    let listed = match e.ir.op(operand) {
        _ if e.ir.types.member(ty, LONGEST_FILTER).is_some() => {
            Err(format!("a filter of more than {LONGEST_FILTER} types"))
        }
        host::AGGREGATE => Ok(e.operands(operand)),
        Op::CONSTANT => Ok(e.ir.types.member(ty, 0).map(|_| operand).into_iter().collect()),
        _ => Err("a filter that is no constant".into()),
    };
    let listed = listed.map_err(|what| e.unsupported(what))?;
    listed.iter().map(|&member| type_id(e, member)).collect::<Result<_>>().map(Clause::Filter)
}

/// The calls that unwind to `pad` must be lowered. Each one's terminator gets the number of the pad's action.
pub(super) fn lower_landing_pad(e: &mut Editor, pad: Value) -> Result<()> {
    e.cursor = pad;
    let abi = e.subtarget.machine.roles.unwinding.as_ref().ok_or_else(|| e.unsupported("a landing pad"))?;
    if let Some(name) = personality(e).filter(|name| is_listed(FOREIGN_PERSONALITIES, name)) {
        return Err(e.unsupported(format_args!("a landing pad under the personality `{name}`")));
    }
    let (registers, block, ty) = (abi.exception_registers, e.block_of(pad), e.ir.ty(pad));
    let mut clauses =
        e.operands(pad).iter().map(|&operand| clause(e, operand)).collect::<Result<Vec<_>>>()?;
    clauses.extend((e.ir.numbers(pad) == [1]).then_some(Clause::Cleanup));
    let action = e.code.handlers.action(clauses);
    e.code.needs.call_sites = true;
    if let Some(data) = e.code.blocks.get_mut(block.index()) {
        data.is_cold = true;
    }

    let count = e.ir.predecessors(block).len();
    let mut arrivals = [Values::new(), Values::new()];
    for index in 0..count {
        let source = e.ir.predecessors(block)[index].block;
        e.ir.set_numbers(e.terminator(source), &[action.into()]);
        let values = receive(e, source, registers, count > 1);
        arrivals.iter_mut().zip(values).for_each(|(all, value)| all.push(value));
    }
    let mut members = Values::new();
    for (((member, _), register), values) in parts::layout(e, ty)?.into_iter().zip(registers).zip(arrivals) {
        let arrived = if let [only] = values[..] {
            only
        } else {
            e.cursor = e.start_of(block);
            e.build(host::PHI, e.pointer, &values)
        };
        e.cursor = pad;
        let word = pass_through(e, arrived, register);
        members.push(e.resize(word, member, Op::ZEXT));
    }
    let exception = parts::join(e, ty, &members);
    e.ir.replace(pad, exception);
    Ok(())
}

/// What the call that ends `block` leaves in `registers`. If it `joins` others in a phi, its own result stays out of that.
fn receive(e: &mut Editor, block: Block, registers: [PhysReg; 2], joins: bool) -> [Value; 2] {
    let call = e.ir.invoked_call(block).expect("only a call unwinds to a landing pad");
    let mut detour = None;
    registers.map(|register| {
        let is_there = |&user: &Value| e.ir.op(user) == RESULT && e.boundary.registers(user) == [register];
        let known = e.ir.users(call).find(is_there);
        match known {
            Some(result) if joins => {
                let detour = *detour.get_or_insert_with(|| e.ir.split_edge(block, 1));
                e.cursor = e.terminator(detour);
                pass_through(e, result, register)
            }
            Some(result) => result,
            None => {
                let result = e.ir.insert_after(call, Operation::new(RESULT, e.pointer), &[call]);
                e.boundary.set_registers(result, &[register]);
                result
            }
        }
    })
}

/// Without this, the place that a handler wants for the value would cost a move after every call that returns.
fn pass_through(e: &mut Editor, value: Value, register: PhysReg) -> Value {
    let copy = e.build(PASS_THROUGH, e.pointer, &[value]);
    e.boundary.set_registers(copy, &[register]);
    copy
}

pub(super) fn lower_resume(e: &mut Editor, resume: Value) -> Result<()> {
    let abi = e.subtarget.machine.roles.unwinding.as_ref().ok_or_else(|| e.unsupported("`resume`"))?;
    // There the personality has told the C++ run time of the cleanup, and that must hear of its end.
    if abi.format == UnwindFormat::Ehabi && personality(e) == Some(CPP_PERSONALITY) {
        calls::call_library(e, "__cxa_end_cleanup", Type::VOID, &[])?;
    } else {
        let whole = e.ir.operand(resume, 0);
        let layout = parts::layout(e, e.ir.ty(whole))?;
        let exception = parts::split(e, whole, &layout)[0];
        calls::call_library(e, "_Unwind_Resume", Type::VOID, &[exception])?;
    }
    e.ir.truncate_operands(resume, 0);
    e.ir.set_operation(resume, Operation::new(host::UNREACHABLE, Type::VOID));
    Ok(())
}
