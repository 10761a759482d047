//! Known bits and sign bits, found from the rules' transfer functions when asked for, and then kept.

use super::Settings;
use super::pass::Pass;
use super::slots::Slot;
use crate::{Edit, KnownBits, Op, RuleSet};

/// How many levels of operands without facts one question may open. The sweep leaves few such.
const MAX_DEPTH: u32 = 8;
/// Nothing is known of a phi with more inputs.
const MAX_PHI_INPUTS: usize = 4;

impl<I: Edit, R: RuleSet<I>, S: Settings<I>> Pass<'_, I, R, S> {
    #[inline(always)]
    pub fn find_known_bits(&mut self, value: I::Value) -> KnownBits {
        let slot = self.slot(value);
        if slot.has_facts {
            KnownBits { zeros: slot.zeros.into(), ones: slot.ones.into() }
        } else {
            self.refresh_known_bits(value)
        }
    }

    /// Finds them anew from those of the operands.
    #[inline(never)]
    pub fn refresh_known_bits(&mut self, value: I::Value) -> KnownBits {
        let known = if self.ir.op(value) == Op::CONSTANT {
            KnownBits::of_constant(self.ir, value)
        } else if self.is_arithmetic(value) || self.ir.is_phi(value) {
            // A cycle through a phi comes back to this.
            self.keep_known_bits(value, KnownBits::UNKNOWN);
            self.deeper(|pass| pass.derive_known_bits(value)).unwrap_or(KnownBits::UNKNOWN)
        } else {
            KnownBits::UNKNOWN
        };
        self.keep_known_bits(value, known);
        known
    }

    fn derive_known_bits(&mut self, value: I::Value) -> Option<KnownBits> {
        if self.is_arithmetic(value) {
            // A transfer function may look past an operand, which must then have facts for a change to pass through it.
            for index in 0..self.ir.operand_count(value) {
                self.find_known_bits(self.ir.operand(value, index));
            }
            return R::known_bits(self, value);
        }
        let mut common = KnownBits { zeros: u128::MAX, ones: u128::MAX };
        for index in 0..self.phi_inputs(value)? {
            let input = self.find_known_bits(self.ir.operand(value, index));
            common = KnownBits { zeros: common.zeros & input.zeros, ones: common.ones & input.ones };
            if common == KnownBits::UNKNOWN {
                break;
            }
        }
        Some(common)
    }

    #[inline]
    fn keep_known_bits(&mut self, value: I::Value, known: KnownBits) {
        let slot = self.slot_mut(value);
        (slot.has_facts, slot.sign_bits) = (true, 0);
        (slot.zeros, slot.ones) = (known.zeros as u64, known.ones as u64);
    }

    #[inline]
    pub fn find_sign_bits(&mut self, value: I::Value) -> u32 {
        match self.slot(value) {
            Slot { has_facts: true, sign_bits: count @ 1.., .. } => u32::from(*count),
            _ => self.refresh_sign_bits(value),
        }
    }

    #[inline(never)]
    fn refresh_sign_bits(&mut self, value: I::Value) -> u32 {
        let known = self.find_known_bits(value);
        if self.slot(value).sign_bits == 0 {
            let shown = known.sign_bits(self.ir.ty(value));
            self.slot_mut(value).sign_bits = shown as u8;
            let derived = self.deeper(|pass| pass.derive_sign_bits(value));
            self.slot_mut(value).sign_bits = shown.max(derived.unwrap_or(1)) as u8;
        }
        self.slot(value).sign_bits.into()
    }

    fn derive_sign_bits(&mut self, value: I::Value) -> Option<u32> {
        if self.is_arithmetic(value) {
            return R::sign_bits(self, value);
        }
        (0..self.phi_inputs(value)?).try_fold(u32::MAX, |least, index| {
            Some(least.min(self.find_sign_bits(self.ir.operand(value, index)))).filter(|&least| least > 1)
        })
    }

    /// How many inputs `value` has, if it is a phi that is worth looking through.
    fn phi_inputs(&self, value: I::Value) -> Option<usize> {
        let count = self.ir.is_phi(value).then(|| self.ir.operand_count(value));
        count.filter(|count| (1..=MAX_PHI_INPUTS).contains(count))
    }

    /// Runs a transfer function, unless too many are running.
    #[inline]
    pub fn deeper<T>(&mut self, search: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        if self.depth == MAX_DEPTH {
            return None;
        }
        self.depth += 1;
        let found = search(self);
        self.depth -= 1;
        found
    }
}
