//! The last changes before selection: those that the combiner would undo, and those that must wait for all calls.

mod extensions;
mod pairs;
mod steps;

use crate::boundary::{OPAQUE_COPY, OUTGOING_SIZE};
use crate::context::editor::Editor;
use crate::context::expansion::{expand, op};
use crate::context::flow;
use crate::trace::Tracer;
use patsel_core::plan::Shape;
use patsel_core::{Op, Type};
use patsel_ir::{Block, Result, Value};
use patsel_machine::Symbol;
use patsel_rewrite::arithmetic;
use patsel_select::Action;
use rustc_hash::FxHashMap;

/// A float whose bits are at most this many, shifted, is cheaper to build than to load.
const SHORT_FLOAT: u32 = 12;

/// Removes the branches and the instructions that combining left with nothing to do.
pub(crate) fn prune(e: &mut Editor) {
    flow::fold_branches(e.ir);
    e.ir.remove_dead_code();
}

/// What it builds may need lowering.
pub(crate) fn run(e: &mut Editor, tracer: &mut dyn Tracer) -> Result<()> {
    place_constants(e, tracer)?;
    pairs::run(e);
    // On a GPU, what is extended and where a step stands decide which kind of register holds a value.
    if e.subtarget.tuning.address_spaces.is_none() {
        extensions::run(e, e.ir.instructions_of([Op::ZEXT, Op::SEXT]));
        steps::run(e);
    }
    if e.subtarget.machine.roles.stack_pointer.is_none() {
        refuse_frame_slots(e)?;
    }
    for value in e.ir.instructions_of([Op::LOAD, Op::STORE, OUTGOING_SIZE]) {
        if e.ir.op(value) == OUTGOING_SIZE {
            let size = e.constant(e.pointer, e.code.needs.outgoing);
            e.ir.replace(value, size);
        } else {
            split_far_offset(e, value);
        }
    }
    describe_blocks(e);
    Ok(())
}

fn refuse_frame_slots(e: &mut Editor) -> Result<()> {
    let mut slots = e.ir.values().filter(|&value| e.ir.op(value) == Op::FRAME_SLOT);
    let Some(user) = slots.find_map(|slot| e.ir.users(slot).next()) else { return Ok(()) };
    e.cursor = user;
    e.stack_pointer().map(drop)
}

/// Builds or loads each float and splat that no `Pat` takes, outside the loops that use it.
fn place_constants(e: &mut Editor, tracer: &mut dyn Tracer) -> Result<()> {
    for value in e.ir.constants() {
        let ty = e.ir.ty(value);
        if ty.is_int() && !ty.is_vector() || !e.subtarget.holds(ty) {
            continue;
        }
        let action = e.subtarget.rules.plan.of(Shape::leaf(Op::CONSTANT, ty)).action;
        if e.ir.use_count(value) == 0 || action == Action::Select || e.is_selectable(tracer, value) {
            continue;
        }
        let flow = e.ir.flow();
        let mut hoisted = FxHashMap::<Block, Value>::default();
        e.replace_at_each_use(
            value,
            |_, _| true,
            |e| {
                let before =
                    flow.loops.header(e.block_of(e.cursor)).and_then(|header| flow.dominators.parent(header));
                let Some(block) = before else { return Ok(build_constant(e, tracer, value, action)) };
                e.cursor = e.terminator(block);
                Ok(*hoisted.entry(block).or_insert_with(|| build_constant(e, tracer, value, action)))
            },
        )?;
    }
    Ok(())
}

fn build_constant(e: &mut Editor, tracer: &mut dyn Tracer, constant: Value, action: Action) -> Value {
    let (ty, bits) = (e.ir.ty(constant), e.ir.constant_bits(constant).unwrap_or(0));
    if let Action::Lower(rule) = action
        && let Some(lowered) = e.apply_lowering(tracer, constant, rule).filter(|&lowered| lowered != constant)
    {
        return lowered;
    }
    let splat = Shape { operand: ty.lane(), ..Shape::leaf(Op::SPLAT_VECTOR, ty) };
    let integer = Type::int(ty.width());
    let cast = Shape { operand: integer, ..Shape::leaf(Op::BITCAST, ty) };
    let is_short = ty.width() <= 32 || bits.trailing_zeros() + SHORT_FLOAT >= ty.width();
    if ty.is_int() && (ty.width() < 8 || e.subtarget.rules.plan.has_rule_for(splat)) {
        let lane = e.ir.intern_constant(ty.lane(), bits);
        e.build(Op::SPLAT_VECTOR, ty, &[lane])
    } else if is_short && e.subtarget.holds(integer) && e.subtarget.rules.plan.is_selected(cast) {
        let bits = e.ir.intern_constant(integer, bits);
        // The cast must not fold back into the constant.
        let bits = e.build(OPAQUE_COPY, integer, &[bits]);
        e.bitcast(bits, ty)
    } else {
        e.load_constant(ty, &bits.to_le_bytes()[..ty.width() as usize / 8].repeat(ty.lanes() as usize))
    }
}

/// Leaves an access the part of its offset that it can take, so that its neighbours share the rest.
fn split_far_offset(e: &mut Editor, access: Value) {
    let place = e.ir.operands(access).len() - 1;
    let address = e.ir.operand(access, place);
    let (base, offset) = e.base_and_offset(address);
    let reach = e.subtarget.tuning.offset_bits.clamp(1, 64);
    let near = arithmetic::signed(offset as u128, reach);
    if near != 0 && near != i128::from(offset) && e.ir.op(base) != Op::FRAME_SLOT {
        e.cursor = address;
        let ty = e.ir.ty(address);
        let operands = [base, e.constant(ty, offset), e.constant(ty, reach)];
        let split = expand(e, op::far_address, ty, &operands);
        e.ir.replace(address, split);
    }
}

/// Tells the machine which blocks there are, and empties the jump tables of switches that are gone.
fn describe_blocks(e: &mut Editor) {
    e.code.blocks.resize(e.ir.block_count(), Default::default());
    let mut is_used = vec![false; e.code.jump_tables.len()];
    for block in e.ir.blocks() {
        let Some(terminator) = e.ir.last(block) else { continue };
        e.code.blocks[block.index()].is_address_taken = e.ir.label(block).is_some();
        if let Some(Symbol::JumpTable(table)) = e.boundary.jump_table(terminator) {
            is_used[table as usize] = true;
        }
    }
    e.code
        .jump_tables
        .iter_mut()
        .zip(is_used)
        .filter(|(_, is_used)| !is_used)
        .for_each(|(table, _)| table.clear());
}
