//! Memory that threads share.

use super::{Builder, Value, valid};
use crate::error::Checked;
use patsel_core::{Op, Type};
use patsel_ir::{self as ir, Access, Aggregate, Align, AtomicOp, host};
use std::sync::atomic::Ordering;

/// # Atomics
///
/// They take a number of 8, 16, 32, 64 or 128 bits at a multiple of its size, and the orderings that Rust's take.
impl Builder {
    /// The value at `address`.
    #[track_caller]
    pub fn atomic_load(&mut self, ty: Type, address: Value, ordering: Ordering) -> Value {
        self.value("atomic_load", |b| {
            let access = atomic(valid(ty)?, ordering, &[Ordering::Release, Ordering::AcqRel])?;
            b.touch(host::ATOMIC_LOAD, ty, &[b.address(address)?], access)
        })
    }

    /// Stores `value`.
    #[track_caller]
    pub fn atomic_store(&mut self, value: Value, address: Value, ordering: Ordering) {
        self.effect("atomic_store", |b| {
            let operands = [b.own(value)?, b.address(address)?];
            let access = atomic(b.type_of(value), ordering, &[Ordering::Acquire, Ordering::AcqRel])?;
            b.touch(host::ATOMIC_STORE, Type::VOID, &operands, access).map(drop)
        })
    }

    /// Stores `value`, and gives what was there.
    #[track_caller]
    pub fn atomic_swap(&mut self, value: Value, address: Value, ordering: Ordering) -> Value {
        self.value("atomic_swap", |b| b.update(AtomicOp::Exchange, value, address, ordering))
    }

    /// Stores `op` of what is there and `value`, and gives what was there. `op` is `ADD`, `SUB`, `AND`, `OR`, `XOR`,
    /// `SMIN`, `SMAX`, `UMIN`, `UMAX`, `FADD`, `FSUB`, `MINNUM` or `MAXNUM`.
    #[track_caller]
    pub fn atomic_update(&mut self, op: Op, value: Value, address: Value, ordering: Ordering) -> Value {
        self.value("atomic_update", |b| {
            let is_on_integers = matches!(op, Op::ADD | Op::SUB | Op::AND | Op::OR | Op::XOR);
            let is_bound = matches!(op, Op::SMIN | Op::SMAX | Op::UMIN | Op::UMAX | Op::MINNUM | Op::MAXNUM);
            if !(is_on_integers || is_bound || matches!(op, Op::FADD | Op::FSUB)) {
                return Err(format!("`{op:?}` cannot be atomic"));
            }
            b.update(AtomicOp::Apply(op), value, address, ordering)
        })
    }

    /// Stores the integer `new` if `expected` is there. It gives what was there, and an i1 for whether it stored.
    #[track_caller]
    pub fn compare_exchange(
        &mut self,
        expected: Value,
        new: Value,
        address: Value,
        ordering: Ordering,
    ) -> (Value, Value) {
        let results = self.attempt("compare_exchange", |b| {
            let ty = b.type_of(expected);
            let operands = [b.address(address)?, b.own(expected)?, b.typed(new, ty, "the new value")?];
            let pair = b.ir.types.intern(Aggregate::Struct { fields: [ty, Type::I1].into(), packed: false });
            let pair = pair.filter(|_| ty.is_int()).ok_or_else(|| format!("{ty} is not an integer"))?;
            let both = b.touch(host::CMPXCHG, pair, &operands, atomic(ty, ordering, &[])?)?;
            Ok((b.member(both, 0, ty)?, b.member(both, 1, Type::I1)?))
        });
        let (old, has_stored) = results.unzip();
        (Value(self.owner, old), Value(self.owner, has_stored))
    }

    /// Orders the accesses around it.
    #[track_caller]
    pub fn fence(&mut self, ordering: Ordering) {
        self.effect("fence", |b| {
            b.touch(host::FENCE, Type::VOID, &[], atomic(Type::I8, ordering, &[Ordering::Relaxed])?).map(drop)
        })
    }

    fn update(
        &mut self,
        op: AtomicOp,
        value: Value,
        address: Value,
        ordering: Ordering,
    ) -> Checked<ir::Value> {
        let (operands, ty) = ([self.address(address)?, self.own(value)?], self.type_of(value));
        let old = self.touch(host::ATOMIC_RMW, ty, &operands, atomic(ty, ordering, &[])?)?;
        self.ir.set_atomic_op(old, op);
        self.check(old)
    }
}

fn atomic(ty: Type, ordering: Ordering, refused: &[Ordering]) -> Checked<Access> {
    if ty.is_vector() || !matches!(ty.size(), 8 | 16 | 32 | 64 | 128) {
        return Err(format!("{ty} cannot be atomic"));
    }
    let ordering = match ordering {
        _ if refused.contains(&ordering) => return Err(format!("the ordering cannot be {ordering:?}")),
        Ordering::Relaxed => ir::Ordering::Relaxed,
        Ordering::Acquire => ir::Ordering::Acquire,
        Ordering::Release => ir::Ordering::Release,
        Ordering::AcqRel => ir::Ordering::AcquireRelease,
        _ => ir::Ordering::SequentiallyConsistent,
    };
    Ok(Access { ordering: Some(ordering), ..Access::plain(Align::covering(u64::from(ty.size() / 8))) })
}
