//! Gives each part of a packet its slot. The processor tells the slots from the order of the words alone.

use std::cmp::Reverse;

use patsel::machine::Traits;

use super::words::Part;
use crate::registers::members;

pub const SLOT_0: usize = 0b01;
pub const SLOT_1: usize = 0b10;

/// Sorts the parts from the highest slot down, or answers `false` if they cannot do without the slots `taken`.
pub fn arrange(parts: &mut [&mut Part], taken: usize) -> bool {
    let fits = search(parts, 0, taken);
    if fits {
        parts.sort_by_key(|part| Reverse(part.slots));
    }
    fits
}

fn search(parts: &mut [&mut Part], next: usize, taken: usize) -> bool {
    let Some(part) = parts.get(next) else { return keeps_order(parts) };
    members(part.choices.into()).filter(|slots| slots & taken == 0).any(|slots| {
        parts[next].slots = slots;
        search(parts, next + 1, taken | slots)
    })
}

/// Of two jumps or two stores, that in the higher slot comes first. Slot 1 reaches memory only if slot 0 does, and
/// stores only if that does.
fn keeps_order(parts: &[&mut Part]) -> bool {
    let is_descending =
        |traits| parts.iter().filter(|part| part.is(traits)).is_sorted_by_key(|part| Reverse(part.slots));
    let has = |slot, traits| parts.iter().any(|part| part.slots & slot != 0 && part.is(traits));
    let starts_low = |traits| has(SLOT_0, traits) || !has(SLOT_1, traits);
    is_descending(Traits::BRANCH)
        && is_descending(Traits::STORE)
        && starts_low(Traits::STORE)
        && starts_low(Traits::STORE.with(Traits::LOAD))
}
