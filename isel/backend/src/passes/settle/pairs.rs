//! Joins accesses to neighbouring words into one access to both, for a target whose rules take that whole.

use crate::context::editor::Editor;
use patsel_core::{Op, Type};
use patsel_ir::{Value, host};
use smallvec::SmallVec;

/// How many accesses wait for a partner. Looking only so far back keeps the pass linear.
const WINDOW: usize = 8;

/// A load or a store that is neither volatile nor atomic.
#[derive(Clone, Copy)]
struct Plain {
    access: Value,
    is_store: bool,
    ty: Type,
    base: Value,
    offset: i64,
}

impl Plain {
    fn of(e: &Editor, access: Value) -> Option<Plain> {
        let is_store = match e.ir.op(access) {
            Op::LOAD => false,
            Op::STORE => true,
            _ => return None,
        };
        let ty = e.ir.ty(if is_store { e.ir.operand(access, 0) } else { access });
        let (base, offset) = e.base_and_offset(e.ir.operand(access, is_store.into()));
        let kind = e.ir.access(access);
        (!kind.volatile && kind.ordering.is_none()).then_some(Plain { access, is_store, ty, base, offset })
    }

    fn size(self) -> i64 {
        self.ty.size().div_ceil(8).into()
    }

    /// The bytes from its end to the start of `other`, if that is known to come a little after it.
    fn gap_to(self, other: Plain) -> Option<i64> {
        let gap = other.offset.checked_sub(self.offset)?.checked_sub(self.size())?;
        (self.base == other.base && (0..1 << 16).contains(&gap)).then_some(gap)
    }

    /// Whether it can still be joined with an access after `next`. A pair of loads runs at the first, and a pair of
    /// stores at the second.
    fn outlasts(self, next: Plain) -> bool {
        self.is_store == next.is_store
            && (!self.is_store || self.gap_to(next).or(next.gap_to(self)).is_some())
    }
}

pub(super) fn run(e: &mut Editor) {
    let reach = i64::from(e.subtarget.tuning.pair_reach);
    let Some(both) = e.pointer.double().filter(|_| reach != 0) else { return };
    for block in e.ir.blocks() {
        let (mut waiting, mut next) = (SmallVec::<[Plain; WINDOW]>::new(), e.ir.first(block));
        while let Some(value) = next {
            next = e.ir.next(value);
            if host::is_arithmetic(e.ir.op(value)) {
                continue;
            }
            let later = Plain::of(e, value);
            waiting.retain(|earlier| later.is_some_and(|later| earlier.outlasts(later)));
            let Some(later) = later.filter(|later| later.ty == e.pointer) else { continue };
            let fits = |low: Plain, high| {
                low.gap_to(high) == Some(0)
                    && (-reach..reach).contains(&low.offset)
                    && low.offset % low.size() == 0
            };
            match waiting.iter().rposition(|&earlier| fits(earlier, later) || fits(later, earlier)) {
                Some(place) => join(e, both, waiting.remove(place), later),
                None => {
                    waiting.drain(..waiting.len().saturating_sub(WINDOW - 1));
                    waiting.push(later);
                }
            }
        }
    }
}

fn join(e: &mut Editor, both: Type, earlier: Plain, later: Plain) {
    let parts = if earlier.offset < later.offset { [earlier, later] } else { [later, earlier] };
    let (kind, accesses) = (e.ir.access(parts[0].access), parts.map(|part| part.access));
    e.cursor = if later.is_store { later.access } else { earlier.access };
    let address = e.apply(Op::ADD, later.base, parts[0].offset);
    if later.is_store {
        let whole = e.pair(accesses.map(|store| e.ir.operand(store, 0)));
        e.store(whole, address, 0, kind);
        accesses.into_iter().for_each(|store| e.ir.remove(store));
    } else {
        let whole = e.load(both, address, 0, kind);
        let halves = e.halves(whole);
        accesses.into_iter().zip(halves).for_each(|(load, half)| e.ir.replace(load, half));
    }
}
