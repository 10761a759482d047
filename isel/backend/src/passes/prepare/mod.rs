//! From LLVM's operations to the generic ones that rules speak of.
//!
//! Afterwards every value is a number or a vector that the subtarget can hold, whole or in halves, and
//! every call has been through the calling convention.

mod addresses;
mod assembly;
mod atomics;
mod branch_protection;
mod exceptions;
mod extended;
mod flatten;
mod floats;
mod half;
mod hooks;
mod intrinsics;
mod libatomic;
mod masked;
mod masks;
mod memory;
mod protector;
mod shuffles;
mod stack;
mod switches;
mod symbols;
mod vectors;
mod weights;
mod wide;
mod widen;

use crate::context::calls::{self, Incoming};
use crate::context::editor::{Editor, is_odd};
use crate::context::flow;
use crate::trace::Tracer;
use patsel_core::{Op, Type};
use patsel_ir::{Attributes, Block, PointerType, Result, Value, host};

pub(crate) fn run(e: &mut Editor, tracer: &mut dyn Tracer) -> Result<()> {
    e.cursor = e.start_of(Block::ENTRY);
    if e.header.attributes.contains(Attributes::SPECIAL_FRAME) {
        return Err(e.unsupported("a naked function or an interrupt handler"));
    }
    e.code.needs.frame_pointer = e.has(Attributes::FRAME_POINTER);
    e.code.needs.no_red_zone = e.has(Attributes::NO_RED_ZONE);
    e.code.needs.reserves_frame_pointer = e.has(Attributes::RESERVES_FRAME_POINTER);
    exceptions::ask_for_tables(e);
    branch_protection::ask(e)?;
    flow::fold_branches(e.ir);
    weights::guess(e);
    memory::note_address_spaces(e)?;
    e.ir.retype_pointers_as_integers();

    let mut later = Later::default();
    stack::place_static_allocas(e)?;
    e.code.needs.dynamic_stack = stack::is_dynamic(e.ir);
    let entry = calls::receive_arguments(e)?;
    hooks::call_on_entry(e)?;
    if e.header.exit_hook.is_none() {
        calls::make_tail_calls(e, &entry)?;
    }
    wide::run(e)?;
    for block in e.ir.blocks() {
        e.walk(block, |e, value| {
            if is_generic(e.ir.op(value)) { Ok(()) } else { translate(e, value, &entry, &mut later) }
        })?;
    }
    later.landing_pads.into_iter().try_for_each(|pad| exceptions::lower_landing_pad(e, pad))?;
    // Blocks are split from the end, so that each instruction moves once.
    later.allocas.into_iter().rev().try_for_each(|alloca| stack::allocate(e, alloca))?;
    later.atomics.into_iter().rev().try_for_each(|atomic| atomics::lower(e, atomic))?;
    later.switches.into_iter().for_each(|switch| switches::lower(e, switch));
    e.ir.clear_unreachable_blocks();

    let (has_vectors, has_unusual_types) = survey_types(e);
    if has_unusual_types {
        masks::through_integers(e);
    }
    if has_vectors {
        vectors::load_constants(e)?;
    }
    if has_unusual_types {
        memory::keep_volatile_vectors_whole(e);
        flatten::run(e)?;
        half::run(e)?;
        extended::run(e)?;
    }
    symbols::locate(e)?;
    for access in e.ir.instructions_of([Op::LOAD, Op::STORE]) {
        memory::make_regular(e, access);
    }
    if has_unusual_types { widen::run(e, tracer) } else { Ok(()) }
}

/// Whether the function has vectors, and whether it has any type that needs a pass of its own.
fn survey_types(e: &Editor) -> (bool, bool) {
    let is_unusual = |ty: Type| ty.is_aggregate() | is_odd(ty) | (ty == Type::F80) | (ty == Type::F16);
    // No early exit, which would cost more in mispredictions than it saves.
    let (has_vectors, has_others) = (e.ir.types_of_values())
        .fold((false, false), |(vectors, others), ty| (vectors | ty.is_vector(), others | is_unusual(ty)));
    let is_held = |ty: Type| !matches!(ty.lane(), Type::I1 | Type::F16) && e.subtarget.holds(ty);
    let has_unheld = has_vectors && e.ir.types_of_values().any(|ty| ty.is_vector() && !is_held(ty));
    (has_vectors, has_others || has_unheld)
}

/// Instructions that add blocks, which a walk over the blocks cannot do.
#[derive(Default)]
struct Later {
    allocas: Vec<Value>,
    atomics: Vec<Value>,
    switches: Vec<Value>,
    landing_pads: Vec<Value>,
}

/// Whether `op` is one of the common operations that need no translating.
fn is_generic(op: Op) -> bool {
    matches!(
        op,
        Op::LOAD
            | Op::STORE
            | Op::ICMP
            | Op::BR
            | Op::BR_IF
            | Op::ADD
            | Op::SUB
            | Op::AND
            | Op::OR
            | host::PHI
    )
}

fn translate(e: &mut Editor, value: Value, entry: &Incoming, later: &mut Later) -> Result<()> {
    let ty = e.ir.ty(value);
    let result = match e.ir.op(value) {
        host::PTR_TO_INT | host::INT_TO_PTR => Some(e.resize(e.ir.operand(value, 0), ty, Op::ZEXT)),
        host::ADDRESS_SPACE_CAST | Op::BITCAST if e.ir.ty(e.ir.operand(value, 0)) == ty => {
            Some(e.ir.operand(value, 0))
        }
        host::ADDRESS_SPACE_CAST => return Err(e.unsupported("addrspacecast between pointers of two sizes")),
        host::VA_ARG => Some(stack::next_argument(e, value)?),
        host::INTRINSIC => intrinsics::lower(e, value, entry)?,
        host::SHUFFLE => Some(vectors::shuffle(e, value)),
        Op::CALL if !calls::is_lowered(e, value) => return calls::lower_call(e, value),
        Op::RET => return hooks::call_on_exit(e).and_then(|()| calls::lower_return(e, value, entry)),
        op => {
            match op {
                host::GEP => addresses::lower(e, value),
                host::ATOMIC_LOAD | host::ATOMIC_STORE | host::FENCE | host::CMPXCHG | host::ATOMIC_RMW => {
                    later.atomics.push(value)
                }
                host::ALLOCA => later.allocas.push(value),
                host::SWITCH => later.switches.push(value),
                host::LANDING_PAD => later.landing_pads.push(value),
                host::RESUME => exceptions::lower_resume(e, value)?,
                Op::SELECT | Op::EXTRACTELEMENT | Op::INSERTELEMENT => vectors::normalize(e, value),
                _ => {}
            }
            return Ok(());
        }
    };
    debug_assert_eq!(result.map_or(Type::VOID, |result| e.ir.ty(result)), ty);
    e.supersede(value, result);
    Ok(())
}
