//! Stack protectors: a secret word above a function's arrays, which must be intact when it returns.

use super::symbols;
use crate::context::calls;
use crate::context::editor::Editor;
use crate::context::target_op::TargetOp;
use patsel_core::{Cond, Op, Type};
use patsel_ir::{
    Access, Aggregate, Attributes, Base, Block, Function, Intrinsic, Protector, Result, Slot, Value, host,
};
use patsel_rewrite::Operation;
use rustc_hash::FxHashMap;

const USUAL_BUFFER_SIZE: u32 = 8;
/// The weight of the edge on which a guard is intact, against 1.
const INTACT: u32 = 1 << 20;

/// The order of the frame, upwards. An overflow meets the guard before it meets anything of a lower rank.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Plain,
    AddressTaken,
    SmallArray,
    LargeArray,
    Guard,
}

pub(super) struct Protection {
    /// Of each `alloca` that is at risk.
    ranks: FxHashMap<Value, Rank>,
    /// Where the guards are: an address, and an offset from it.
    guards: Vec<(Value, u64)>,
}

impl Protection {
    /// `None` unless the function's attributes and objects call for a guard.
    pub fn of(e: &Editor) -> Option<Protection> {
        let hardening = e.header.hardening;
        if hardening.protector == Protector::None {
            return None;
        }
        let mut judge = Judge {
            ir: e.ir,
            is_strong: hardening.protector >= Protector::Strong,
            buffer_size: hardening.buffer_size.unwrap_or(USUAL_BUFFER_SIZE).into(),
            known: FxHashMap::default(),
        };
        let ranked =
            e.ir.instructions_of([host::ALLOCA]).into_iter().map(|alloca| (alloca, judge.object(alloca)));
        let ranks: FxHashMap<_, _> = ranked.filter(|&(_, rank)| rank != Rank::Plain).collect();
        (!ranks.is_empty() || hardening.protector == Protector::Required)
            .then(|| Protection { ranks, guards: Vec::new() })
    }

    /// Hears that `slot` is to stand for `alloca`.
    pub fn place(&self, e: &mut Editor, alloca: Value, slot: Value) {
        if let Some(&rank) = self.ranks.get(&alloca) {
            e.boundary.slot_ranks.insert(slot, rank as u8);
        }
    }

    /// Gives a guard of its own to an object that will lie below the frame. Answers the room for both.
    pub fn extend(&mut self, e: &Editor, alloca: Value, slot: Slot) -> Slot {
        let word = e.natural(e.pointer).align;
        let end = word.round_up(slot.size);
        self.guards.push((alloca, end));
        Slot { size: end + word.bytes(), align: slot.align.max(word) }
    }

    /// Sets the guards on entry, and checks them before each return.
    pub fn install(mut self, e: &mut Editor) -> Result<()> {
        let exits = e.ir.instructions_of([Op::RET]);
        if exits.is_empty() {
            return Ok(());
        }
        let first = e.ir.instructions(Block::ENTRY).find(|&value| e.ir.op(value) != host::ALLOCA);
        e.cursor = first.expect("a block has a terminator");
        e.stack_pointer()?;
        let (slot, access) = (e.temporary(e.pointer), Access { volatile: true, ..e.natural(e.pointer) });
        e.boundary.slot_ranks.insert(slot, Rank::Guard as u8);
        self.guards.push((slot, 0));
        let secret = load_secret(e, access)?;
        self.guards.iter().for_each(|&(base, offset)| e.store(secret, base, offset, access));

        let (failure, offset) = (e.ir.add_block(), e.ir.offset(e.cursor));
        e.cursor = e.ir.append(failure, Operation::new(host::UNREACHABLE, Type::VOID), &[], offset);
        calls::call_library(e, "__stack_chk_fail", Type::VOID, &[])?;
        for exit in exits {
            // A tail call touches no object of the frame, and may never come back.
            let is_tail =
                |&at: &Value| e.ir.op(at) == Op::CALL && e.ir.call(at).attributes.contains(Attributes::TAIL);
            e.cursor = e.ir.previous(exit).filter(is_tail).unwrap_or(exit);
            let secret = load_secret(e, access)?;
            for &(base, offset) in &self.guards {
                let found = e.load(e.pointer, base, offset, access);
                let differs =
                    e.insert(Operation::new(Op::ICMP, Type::I1).with_cond(Cond::NE), &[found, secret]);
                let (block, position) = (e.block_of(e.cursor), e.ir.offset(e.cursor));
                let rest = e.ir.split_block(e.cursor);
                e.ir.append(block, Operation::new(Op::BR_IF, Type::VOID), &[differs], position);
                e.ir.add_edge(block, failure, 1);
                e.ir.add_edge(block, rest, INTACT);
            }
        }
        Ok(())
    }
}

/// Finds its address anew each time: one that was kept could be spilled within reach of the overflow.
fn load_secret(e: &mut Editor, access: Access) -> Result<Value> {
    let usual = e.subtarget.tuning.stack_guard_offset;
    let asked = e.module.flag("stack-protector-guard-offset").and_then(|offset| offset.parse::<u64>().ok());
    let offset = asked.map(|offset| offset as i32).or(usual).unwrap_or(0);
    let address = if e.module.flag("stack-protector-guard").map_or(usual.is_some(), |place| place == "tls") {
        let thread = match e.try_target_effect(TargetOp::ThreadPointer, e.pointer, &[]) {
            Some(thread) => thread,
            None => symbols::thread_pointer(e)?,
        };
        e.apply(Op::ADD, thread, offset)
    } else {
        e.ir.intern_symbol(e.pointer, Base::External("__stack_chk_guard").into())
    };
    Ok(e.load(e.pointer, address, 0, access))
}

/// Decides how much at risk each object is.
struct Judge<'a> {
    ir: &'a Function,
    is_strong: bool,
    buffer_size: u64,
    known: FxHashMap<Type, Rank>,
}

impl Judge<'_> {
    fn object(&mut self, alloca: Value) -> Rank {
        let size = self.ir.slot(alloca).size;
        match self.ir.constant_bits(self.ir.operand(alloca, 0)) {
            None => Rank::LargeArray,
            Some(1) => match self.contents(self.ir.allocated_type(alloca)) {
                Rank::Plain if self.is_strong && self.is_address_taken(alloca, size) => Rank::AddressTaken,
                rank => rank,
            },
            Some(count) => self.array(count.saturating_mul(size.into()), true),
        }
    }

    fn array(&self, size: u128, is_buffer: bool) -> Rank {
        match size >= u128::from(self.buffer_size) {
            true if is_buffer || self.is_strong => Rank::LargeArray,
            false if self.is_strong => Rank::SmallArray,
            _ => Rank::Plain,
        }
    }

    fn contents(&mut self, ty: Type) -> Rank {
        let ir = self.ir;
        match ir.types.aggregate(ty) {
            None | Some(Aggregate::Integer { .. }) => Rank::Plain,
            Some(&Aggregate::Array { element, .. }) => {
                self.array(ir.types.size(ty).into(), element == Type::I8)
            }
            Some(Aggregate::Struct { fields, .. }) => self.known.get(&ty).copied().unwrap_or_else(|| {
                let rank = fields.iter().map(|&field| self.contents(field)).max().unwrap_or(Rank::Plain);
                self.known.insert(ty, rank);
                rank
            }),
        }
    }

    /// Whether anything is done with the object but loads and stores that plainly stay within it.
    fn is_address_taken(&self, alloca: Value, size: u64) -> bool {
        let (ir, mut pending) = (self.ir, vec![(alloca, size)]);
        while let Some((address, room)) = pending.pop() {
            for used in ir.uses(address) {
                let is_harmless = match (ir.op(used.user), ir.operands(used.user)) {
                    (Op::LOAD, _) => ir.types.size(ir.ty(used.user)) <= room,
                    (Op::STORE, &[value, _]) => used.index == 1 && ir.types.size(ir.ty(value)) <= room,
                    (host::GEP, [_]) => {
                        let left = room.checked_sub(ir.offset_and_strides(used.user).0.cast_unsigned());
                        pending.extend(left.map(|left| (used.user, left)));
                        left.is_some()
                    }
                    (host::INTRINSIC, _) => {
                        matches!(ir.intrinsic(used.user), Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd)
                    }
                    _ => false,
                };
                if !is_harmless {
                    return true;
                }
            }
        }
        false
    }
}
