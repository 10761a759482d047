//! What the analyses may say about a value.
//!
//! Each fact is the truth, weakened by an unknown. So it is sound whatever the unknown is, and no sample is
//! wasted on a fact that does not fit its value. Of poison, an analysis may say anything.

use patsel_core::Op;
use patsel_meaning::{Fact, Term, Unsupported};

use super::Role;
use super::builder::{Builder, Built, Lane};
use crate::model::{NodeId, NodeKind, OpNode};

impl Builder<'_> {
    pub fn fact(&mut self, fact: Fact, node: NodeId) -> Built<Term> {
        let width = match fact {
            Fact::Has(flag) => {
                let flags = self.flags_of(node)?;
                if let Some((_, is_set)) = flags.iter().find(|(set, _)| *set == flag) {
                    return Ok(*is_set);
                }
                if *self.kind(node) == NodeKind::Value { 1 } else { return Ok(self.never) }
            }
            Fact::IsPoison => {
                return Err(Unsupported("only a meaning may ask whether a value is poison".to_owned()));
            }
            Fact::IsLocal | Fact::IsUniform => 1,
            Fact::Alignment => Fact::MAX_ALIGNMENT_LOG2 + 1,
            Fact::SignBits => 8,
            Fact::AddressSpace => Fact::ADDRESS_SPACE_BITS,
            Fact::KnownZeros | Fact::KnownOnes | Fact::Demanded => self.ty(node).width(),
        };
        if width == 0 {
            return Err(Unsupported(format!("`{fact}` is asked of an operation that has no result")));
        }
        let strength = self.terms().variable(width);
        let reported = match fact {
            Fact::KnownZeros | Fact::KnownOnes => self.known_bits(fact, node, strength)?,
            Fact::SignBits => self.sign_bits(node, strength)?,
            Fact::Alignment => self.alignment(node, strength)?,
            _ => strength,
        };
        self.declare(strength, Role::Fact(fact, reported), node, 0);
        Ok(reported)
    }

    fn known_bits(&mut self, fact: Fact, node: NodeId, strength: Term) -> Built<Term> {
        (0..self.ty(node).lanes()).try_fold(strength, |so_far, index| {
            let lane = self.lane(node, index)?;
            let truth = if fact == Fact::KnownOnes { lane.bits } else { self.terms().not(lane.bits) };
            let narrowed = self.terms().and(so_far, truth);
            Ok(self.terms().ite(lane.poison, so_far, narrowed))
        })
    }

    fn sign_bits(&mut self, node: NodeId, strength: Term) -> Built<Term> {
        let ty = self.ty(node);
        let (one, width) = (self.terms().constant(8, 1u8), self.terms().constant(8, ty.width()));
        let is_zero = self.terms().ult(strength, one);
        let mut count = self.terms().ite(is_zero, one, strength);
        for index in 0..ty.lanes() {
            let lane = self.lane(node, index)?;
            let truth = self.count_sign_bits(lane.bits);
            let limit = self.terms().ite(lane.poison, width, truth);
            let is_within = self.terms().ule(count, limit);
            count = self.terms().ite(is_within, count, limit);
        }
        Ok(count)
    }

    /// How many of the top bits are equal, in eight bits; by binary search.
    pub fn count_sign_bits(&mut self, bits: Term) -> Term {
        let terms = self.terms();
        let width = terms.width(bits);
        let mut count = terms.constant(8, 1u8);
        if width == 1 {
            return count;
        }
        // A set bit where two neighbours differ, and one below them all to stop at.
        let (upper, lower) = (terms.extract(bits, 1, width - 1), terms.extract(bits, 0, width - 1));
        let (changes, stop) = (terms.xor(upper, lower), terms.bool(true));
        let mut rest = terms.concat(changes, stop);
        for step in (0..=(width - 1).ilog2()).rev().map(|log| 1u32 << log) {
            let (top, zero) = (terms.extract(rest, width - step, step), terms.constant(step, 0u8));
            let (is_clear, below) = (terms.eq(top, zero), terms.extract(rest, 0, width - step));
            let (shifted, step) = (terms.concat(below, zero), terms.constant(8, step));
            let more = terms.add(count, step);
            (rest, count) = (terms.ite(is_clear, shifted, rest), terms.ite(is_clear, more, count));
        }
        count
    }

    /// The lowest bit that is set in the address or not known to be clear.
    fn alignment(&mut self, node: NodeId, strength: Term) -> Built<Term> {
        let width = Fact::MAX_ALIGNMENT_LOG2 + 1;
        let is_access = |node: &OpNode| {
            let meaning = &self.program.operation(node.op).semantics;
            meaning.loads() || meaning.stores()
        };
        let address = match self.kind(node) {
            NodeKind::Op(access) if matches!(access.op, Op::LOAD | Op::STORE) => {
                self.lane(access.operands[access.operands.len() - 1], 0)?
            }
            // Only the IR knows which address such an operation has, so the answer may be anything.
            NodeKind::Op(access) if is_access(access) || self.ty(node).width() == 0 => {
                Lane { bits: self.never, poison: self.always }
            }
            _ => self.lane(node, 0)?,
        };
        let number = self.lowering.unsigned(address.bits);
        let low = self.lowering.bits(number, 0, width)?;
        let terms = self.terms();
        let (unsure, limit) = (terms.not(strength), terms.constant(width, 1u64 << Fact::MAX_ALIGNMENT_LOG2));
        let claimed = terms.or(unsure, limit);
        let checked = terms.or(claimed, low);
        let stops = terms.ite(address.poison, claimed, checked);
        let negated = terms.neg(stops);
        Ok(terms.and(stops, negated))
    }

    /// The address of a `Spill` or `Reload`, aligned as the class asks.
    pub fn spill_slot(&mut self, node: NodeId) -> Term {
        let alignment =
            self.rule.class.map_or(1, |class| self.program.machine.classes[class].alignment[self.mode]);
        let (address, width) = (self.leaf(node, 0), self.ty(node).width());
        let low_bits = self.terms().constant(width, alignment.saturating_sub(1));
        let excess = self.terms().and(address, low_bits);
        let is_misaligned = self.is_nonzero(excess);
        let is_aligned = self.terms().not(is_misaligned);
        self.assume(is_aligned);
        self.and_not(address, low_bits)
    }
}
