//! Joins two parts of a packet in one word, which takes slots 1 and 0.

use patsel::machine::Traits;

use super::slots::SLOT_1;
use super::words::{Part, Words};

// The groups, as `duplexes.pat` numbers them.
const L1: u32 = 0;
const L2: u32 = 1;
const S1: u32 = 2;
const S2: u32 = 3;
const A: u32 = 4;

/// The groups in slot 1 and in slot 0, for each class of duplex.
#[rustfmt::skip]
const CLASSES: [(u32, u32); 15] = [
    (L1, L1), (L1, L2), (L2, L2), (A, A), (A, L1), (A, L2), (A, S1), (A, S2),
    (L1, S1), (L2, S1), (S1, S1), (S1, S2), (L1, S2), (L2, S2), (S2, S2),
];

const HALF_BITS: u32 = 13;
const HALF: u32 = (1 << HALF_BITS) - 1;

/// The duplex with the part at `high` in slot 1 and that at `low` in slot 0, if there is one.
pub fn join(parts: &[Part], high: usize, low: usize) -> Option<Words> {
    let (first, second) = (parts[high].half.as_ref()?, parts[low].half.as_ref()?);
    let groups = (first.word >> HALF_BITS, second.word >> HALF_BITS);
    let class = CLASSES.iter().position(|&class| class == groups)? as u32;
    let is_in_order = match parts[high].is(Traits::STORE) {
        true => high < low,
        false => high != low && (groups.0 != groups.1 || rank(first.word) <= rank(second.word)),
    };
    (is_in_order && parts[high].choices >> SLOT_1 & 1 == 1 && second.extender.is_none()).then(|| Words {
        extender: first.extender,
        word: class >> 1 << 29 | (first.word & HALF) << 16 | (class & 1) << HALF_BITS | second.word & HALF,
        fixups: first.fixups.clone(),
    })
}

/// Of two halves in one group, the lower opcode goes in slot 1. Only `combine` has operands above a part of that.
fn rank(half: u32) -> u32 {
    const COMBINE: u32 = A << 5 | 0b11100;
    const COMBINE_REGISTER: u32 = COMBINE | 1;
    match half >> 8 {
        COMBINE => half & 0xff18,
        COMBINE_REGISTER => half & 0xff08,
        _ => half,
    }
}
