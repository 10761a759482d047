//! Finds an operation that computes the same value, and keeps the one that dominates the other.

use super::Settings;
use super::pass::Pass;
use super::slots::State;
use crate::{Edit, Op, RuleSet};
use rustc_hash::FxHasher;
use std::hash::{Hash, Hasher};

/// Only so many of a bucket's latest entries are looked at.
const MAX_PROBES: usize = 8;
const END: u32 = u32::MAX;

/// A hash table from which nothing is deleted: an entry that no longer fits its hash just fails to compare equal.
pub struct Equals<V> {
    buckets: Vec<u32>,
    entries: Vec<Candidate<V>>,
}

#[derive(Clone, Copy)]
struct Candidate<V> {
    value: V,
    hash: u32,
    older: u32,
}

impl<V> Default for Equals<V> {
    fn default() -> Self {
        Equals { buckets: Vec::new(), entries: Vec::new() }
    }
}

impl<V> Equals<V> {
    pub fn reset(&mut self, operations: usize) {
        self.entries.clear();
        self.entries.reserve(operations);
        self.buckets.clear();
        self.buckets.resize((operations + 32).next_power_of_two(), END);
    }

    fn bucket(&mut self, hash: u32) -> &mut u32 {
        let mask = self.buckets.len() - 1;
        &mut self.buckets[hash as usize & mask]
    }

    fn insert(&mut self, value: V, hash: u32) {
        let number = self.entries.len() as u32;
        let older = std::mem::replace(self.bucket(hash), number);
        self.entries.push(Candidate { value, hash, older });
    }
}

impl<I: Edit, R: RuleSet<I>, S: Settings<I>> Pass<'_, I, R, S> {
    /// An equal value that dominates `value`. Equal values that `value` dominates are replaced by it.
    pub fn share(&mut self, value: I::Value) -> Option<I::Value> {
        let hash = self.hash(value);
        let (mut next, mut is_listed) = (*self.tables.equals.bucket(hash), false);
        for _ in 0..MAX_PROBES {
            let Some(&entry) = self.tables.equals.entries.get(next as usize) else { break };
            let twin = entry.value;
            next = entry.older;
            if entry.hash != hash {
                continue;
            }
            if twin == value {
                is_listed = true;
            } else if self.slot(twin).state != State::Outside && self.are_equal(twin, value) {
                if self.dominates(twin, value) {
                    self.weaken(twin, self.ir.flags(value));
                    return Some(twin);
                }
                if self.dominates(value, twin) {
                    self.weaken(value, self.ir.flags(twin));
                    self.replace(twin, value);
                }
            }
        }
        if !is_listed {
            self.tables.equals.insert(value, hash);
        }
        None
    }

    /// It does not depend on the order of the operands.
    fn hash(&self, value: I::Value) -> u32 {
        let operands = self.operands(value).map(|operand| self.ir.index(operand));
        let (sum, product) = operands.fold((0, 1), |(sum, product): (usize, usize), index| {
            (sum.wrapping_add(index), product.wrapping_mul(index + 1))
        });
        let mut hasher = FxHasher::default();
        (self.ir.op(value), self.ir.ty(value), sum, product).hash(&mut hasher);
        hasher.finish() as u32
    }

    fn are_equal(&self, a: I::Value, b: I::Value) -> bool {
        let (ir, op) = (&*self.ir, self.ir.op(a));
        if op != ir.op(b) || ir.ty(a) != ir.ty(b) {
            return false;
        }
        if ir.cond(a) == ir.cond(b) && self.operands(a).eq(self.operands(b)) {
            return true;
        }
        (R::is_commutable(op) || matches!(op, Op::ICMP | Op::FCMP))
            && ir.cond(a) == ir.cond(b).swapped()
            && (ir.operand(a, 0), ir.operand(a, 1)) == (ir.operand(b, 1), ir.operand(b, 0))
            && self.operands(a).skip(2).eq(self.operands(b).skip(2))
    }

    pub fn dominates(&mut self, first: I::Value, second: I::Value) -> bool {
        let (outer, inner) = (self.ir.block(first), self.ir.block(second));
        self.slot(first).place < self.slot(second).place
            && (outer == inner || self.settings.dominates(self.ir, outer, inner))
    }
}
