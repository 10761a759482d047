//! Atomic operations. Inline, all that are ordered at all are made sequentially consistent.

use super::floats;
use super::libatomic::{self, Library};
use crate::boundary::BARRIER;
use crate::context::editor::Editor;
use crate::context::expansion::{expand, op};
use crate::context::target_op::TargetOp;
use crate::context::{calls, flow, parts};
use patsel_core::{Cond, Op, Type};
use patsel_ir::{Access, Align, AtomicOp, Intrinsic, Ordering, Result, Value, host};
use patsel_rewrite::Operation;

/// By the logarithm of the size.
const COMPARE_SWAP: [&str; 5] = [
    "__sync_val_compare_and_swap_1",
    "__sync_val_compare_and_swap_2",
    "__sync_val_compare_and_swap_4",
    "__sync_val_compare_and_swap_8",
    "__sync_val_compare_and_swap_16",
];

/// The memory that an operation works on.
#[derive(Clone, Copy)]
struct Cell {
    address: Value,
    /// The integer of its size.
    bits: Type,
    access: Access,
    /// The functions that reach it, unless the processor does.
    library: Option<Library>,
}

/// Replaces an atomic operation, which may split its block.
pub(super) fn lower(e: &mut Editor, value: Value) -> Result<()> {
    e.cursor = value;
    let (op, ty, operands, access) = (e.ir.op(value), e.ir.ty(value), e.operands(value), e.ir.access(value));
    if !e.subtarget.tuning.has_atomics {
        return Err(e.unsupported(e.subtarget.operation_name(op)));
    }
    let needs_fences = e.subtarget.tuning.relaxed_updates
        && matches!(op, host::CMPXCHG | host::ATOMIC_RMW)
        && access.ordering >= Some(Ordering::Acquire);
    if needs_fences {
        fence(e, true)?;
    }
    let result = match op {
        host::ATOMIC_LOAD => {
            let bits = Cell::new(e, operands[0], ty, access)?.load(e)?;
            Some(e.bitcast(bits, ty))
        }
        host::ATOMIC_STORE => {
            let cell = Cell::new(e, operands[1], e.ir.ty(operands[0]), access)?;
            let bits = e.bits_of(operands[0]);
            cell.store(e, bits).map(|()| None)?
        }
        host::CMPXCHG => {
            let cell = Cell::new(e, operands[0], e.ir.ty(operands[1]), access)?;
            let old = cell.compare_exchange(e, operands[1], operands[2])?;
            let succeeded = compare(e, Cond::EQ, old, operands[1]);
            Some(parts::of_members(e, ty, &[old, succeeded])?)
        }
        host::ATOMIC_RMW => {
            let update = e.ir.atomic_op(value);
            Some(Cell::new(e, operands[0], ty, access)?.update(e, update, operands[1])?)
        }
        _ => {
            let is_total =
                access.ordering.is_none_or(|ordering| ordering == Ordering::SequentiallyConsistent);
            fence(e, is_total || !e.subtarget.tuning.keeps_memory_order).map(|()| None)?
        }
    };
    if needs_fences {
        fence(e, true)?;
    }
    e.supersede(value, result);
    Ok(())
}

impl Cell {
    /// Size and alignment alone decide between the processor and the library, so all who share a cell agree.
    fn new(e: &Editor, address: Value, ty: Type, access: Access) -> Result<Cell> {
        let size = ty.size();
        if !matches!(size, 8 | 16 | 32 | 64 | 128) {
            return Err(e.unsupported(format_args!("an atomic access to {}", e.ir.types.brief(ty))));
        }
        let library = match access.align.bytes() >= u64::from(size / 8) {
            true if size <= e.subtarget.tuning.atomic_bits.unwrap_or(e.pointer.width()) => None,
            true if size <= 2 * e.pointer.width() => Some(Library::Sized),
            _ => Some(Library::AnySize),
        };
        Ok(Cell { address, bits: Type::int(size), access, library })
    }

    fn is_in_one_register(self, e: &Editor) -> bool {
        self.bits.width() <= e.pointer.width() || e.subtarget.holds(self.bits)
    }

    fn plain_access(self) -> Access {
        Access { volatile: true, ordering: None, ..self.access }
    }

    fn is_at_least(self, ordering: Ordering) -> bool {
        self.access.ordering >= Some(ordering)
    }

    /// Keeps the accesses on either side in order, if the cell's ordering is at least `ordering`.
    fn order(self, e: &mut Editor, ordering: Ordering) -> Result<()> {
        fence(e, self.is_at_least(ordering) && !e.subtarget.tuning.keeps_memory_order)
    }

    fn load(self, e: &mut Editor) -> Result<Value> {
        if let Some(library) = self.library {
            return libatomic::load(e, library, self.bits, self.address, self.access);
        }
        self.order(e, Ordering::SequentiallyConsistent)?;
        let loaded = match e.try_target_effect(TargetOp::AtomicLoad, self.bits, &[self.address]) {
            Some(loaded) => loaded,
            None if self.is_in_one_register(e) => e.load(self.bits, self.address, 0, self.plain_access()),
            None => return Err(e.unsupported(format_args!("an atomic load of {}", self.bits))),
        };
        self.order(e, Ordering::Acquire).map(|()| loaded)
    }

    fn store(self, e: &mut Editor, value: Value) -> Result<()> {
        if let Some(library) = self.library {
            return libatomic::store(e, library, value, self.address, self.access);
        }
        if !self.is_in_one_register(e) {
            return self.update(e, AtomicOp::Exchange, value).map(drop);
        }
        self.order(e, Ordering::Acquire)?;
        e.store(value, self.address, 0, self.plain_access());
        fence(e, self.is_at_least(Ordering::SequentiallyConsistent))
    }

    /// Gives the old value.
    fn compare_exchange(self, e: &mut Editor, expected: Value, new: Value) -> Result<Value> {
        let Some(field) = self.field(e) else { return self.compare_swap(e, expected, new) };
        // It tries again only if what made the word differ lies outside the field.
        field.word.repeat(e, |e, word| {
            let [wanted, changed] = [expected, new].map(|part| field.insert(e, word, part));
            let found = field.word.compare_swap(e, wanted, changed)?;
            let old = field.extract(e, found);
            let ends = [compare(e, Cond::EQ, found, wanted), compare(e, Cond::NE, old, expected)];
            Ok(Attempt { found, is_last: e.binary(Op::OR, ends[0], ends[1]), result: old })
        })
    }

    /// `atomicrmw`: by the target's operation or the library's, or else by a loop that compares and swaps.
    fn update(self, e: &mut Editor, op: AtomicOp, operand: Value) -> Result<Value> {
        let ty = e.ir.ty(operand);
        if ty.is_int() && !ty.is_vector() || op == AtomicOp::Exchange {
            let bits = e.bits_of(operand);
            let old = match self.library {
                Some(library) => libatomic::update(e, library, op, bits, self.address, self.access)?,
                None => e.try_target_effect(TargetOp::AtomicUpdate(op), self.bits, &[self.address, bits]),
            };
            if let Some(old) = old {
                return Ok(e.bitcast(old, ty));
            }
        }
        let field = self.field(e);
        let whole = field.map_or(self, |field| field.word);
        whole.repeat(e, |e, expected| {
            let old = field.map_or(expected, |field| field.extract(e, expected));
            let old = e.bitcast(old, ty);
            let new = match op {
                AtomicOp::Exchange => operand,
                AtomicOp::Nand => {
                    let both = e.binary(Op::AND, old, operand);
                    e.apply(Op::XOR, both, -1)
                }
                AtomicOp::IncrementWrap => expand(e, op::increment_wrap, ty, &[old, operand]),
                AtomicOp::DecrementWrap => expand(e, op::decrement_wrap, ty, &[old, operand]),
                AtomicOp::SubtractIfFits => expand(e, op::subtract_if_fits, ty, &[old, operand]),
                AtomicOp::Minimum => floats::lower(e, Intrinsic::Minimum, ty, &[old, operand])?,
                AtomicOp::Maximum => floats::lower(e, Intrinsic::Maximum, ty, &[old, operand])?,
                AtomicOp::Apply(op) => e.binary(op, old, operand),
            };
            let new = e.bits_of(new);
            let new = field.map_or(new, |field| field.insert(e, expected, new));
            let found = whole.compare_swap(e, expected, new)?;
            Ok(Attempt { found, is_last: compare(e, Cond::EQ, found, expected), result: old })
        })
    }

    /// One strong attempt, which gives the old value.
    fn compare_swap(self, e: &mut Editor, expected: Value, new: Value) -> Result<Value> {
        if let Some(library) = self.library {
            return libatomic::compare_swap(e, library, [expected, new], self.address, self.access);
        }
        let operands = [self.address, expected, new];
        match e.try_target_effect(TargetOp::CompareSwap, self.bits, &operands) {
            Some(old) => Ok(old),
            None => {
                let name = COMPARE_SWAP[(self.bits.width() / 8).ilog2() as usize];
                calls::library_value(e, name, self.bits, &operands)
            }
        }
    }

    /// Builds a loop before the cursor. Each attempt is given what the cell is thought to hold.
    fn repeat(
        self,
        e: &mut Editor,
        attempt: impl FnOnce(&mut Editor, Value) -> Result<Attempt>,
    ) -> Result<Value> {
        let guess = e.load(self.bits, self.address, 0, self.plain_access());
        let rest = e.cursor;
        e.cursor = flow::add_loop_before(e.ir, rest);
        let expected = e.build(host::PHI, self.bits, &[guess]);
        let Attempt { found, is_last, result } = attempt(e, expected)?;
        e.ir.push_operand(expected, found);
        flow::make_branch(e.ir, e.cursor, Op::BR_IF, is_last);
        e.cursor = rest;
        Ok(result)
    }

    /// The cell as a part of the word around it, if the processor can swap that but not the cell.
    fn field(self, e: &mut Editor) -> Option<Field> {
        let swaps = |bits| e.target_op(TargetOp::CompareSwap, bits, e.pointer).is_some();
        if self.library.is_some() || self.bits.width() >= 32 || swaps(self.bits) || !swaps(Type::I32) {
            return None;
        }
        let low_bits = e.resize(self.address, Type::I32, Op::ZEXT);
        let byte = e.apply(Op::AND, low_bits, 3);
        let access = Access { align: Align::covering(4), ..self.access };
        let word =
            Cell { address: e.apply(Op::AND, self.address, -4), bits: Type::I32, access, library: None };
        Some(Field { word, bits: self.bits, shift: e.apply(Op::SHL, byte, 3) })
    }
}

/// One turn of a loop.
struct Attempt {
    /// What the cell held.
    found: Value,
    is_last: Value,
    result: Value,
}

/// One or two bytes of a word.
#[derive(Clone, Copy)]
struct Field {
    word: Cell,
    bits: Type,
    shift: Value,
}

impl Field {
    fn extract(self, e: &mut Editor, word: Value) -> Value {
        expand(e, op::word_field, self.bits, &[word, self.shift])
    }

    fn insert(self, e: &mut Editor, word: Value, part: Value) -> Value {
        expand(e, op::with_field, Type::I32, &[word, part, self.shift])
    }
}

fn compare(e: &mut Editor, cond: Cond, left: Value, right: Value) -> Value {
    e.insert(Operation::new(Op::ICMP, Type::I1).with_cond(cond), &[left, right])
}

fn fence(e: &mut Editor, is_needed: bool) -> Result<()> {
    if !is_needed {
        e.build(BARRIER, Type::VOID, &[]);
    } else if e.try_target_effect(TargetOp::Fence, Type::VOID, &[]).is_none() {
        calls::call_library(e, "__sync_synchronize", Type::VOID, &[])?;
    }
    Ok(())
}
