//! What the fast-math flags mean, and which results of float rules count as the same.

use patsel_core::{Flags, Op};
use patsel_meaning::{Choice, FloatFormat, FloatOp, Term, Terms, mask};

use super::builder::{Builder, Built, Fault, Lane};
use crate::model::{NodeId, OpNode, RuleKind};

impl Builder<'_> {
    /// The condition under which `node`, whose flags are `flags`, has the fast-math flag `wanted`.
    fn has_flag(&self, written: &OpNode, flags: &[(Flags, Term)], wanted: Flags) -> Option<Term> {
        let found = flags.iter().find(|(flag, _)| *flag == wanted);
        found.filter(|_| self.program.takes_fast_math(written.op)).map(|(_, is_set)| *is_set)
    }

    /// The operands as `node` sees them. Only here can the sign of a zero decide more than that of another zero.
    pub fn float_operands(
        &mut self,
        node: NodeId,
        written: &OpNode,
        lanes: &[Lane],
        flags: &[(Flags, Term)],
    ) -> Vec<Lane> {
        let mut lanes = lanes.to_vec();
        if let (Op::FDIV | Op::COPYSIGN, Some(is_set)) =
            (written.op, self.has_flag(written, flags, Flags::NSZ))
        {
            lanes[1].bits = self.with_either_zero(node, lanes[1].bits, is_set);
        }
        lanes
    }

    /// `result`, with the freedom and the poison that a float operation adds to its meaning.
    pub fn float_result(
        &mut self,
        node: NodeId,
        written: &OpNode,
        lanes: &[Lane],
        flags: &[(Flags, Term)],
        Lane { mut bits, mut poison }: Lane,
    ) -> Lane {
        let mut floats: Vec<Term> = lanes.iter().map(|lane| lane.bits).collect();
        let (operands, gives_float) = (floats.len(), self.ty(node).is_float());
        floats.extend(gives_float.then_some(bits));
        let tests = [Terms::is_nan as fn(&mut Terms, Term) -> Term, Terms::is_infinite];
        for (flag, test) in [Flags::NNAN, Flags::NINF].into_iter().zip(tests) {
            let Some(is_set) = self.has_flag(written, flags, flag) else { continue };
            for &float in &floats {
                let is_excluded = test(self.terms(), float);
                let is_broken = self.terms().and(is_set, is_excluded);
                poison = self.terms().or(poison, is_broken);
            }
        }
        if let (Op::MINNUM | Op::MAXNUM, true, Some(owner)) = (written.op, gives_float, self.chooser(node)) {
            bits = self.lowering.with_any_nan(bits, &floats[..operands], owner);
        }
        // Whichever zero `fabs` takes, it gives +0.
        let may_flip = gives_float && written.op != Op::FABS;
        if let Some(is_set) = self.has_flag(written, flags, Flags::NSZ).filter(|_| may_flip) {
            bits = self.with_either_zero(node, bits, is_set);
        }
        Lane { bits, poison }
    }

    /// Who chooses for `node`. Nobody where it is run twice and compared with itself.
    pub fn chooser(&self, node: NodeId) -> Option<u32> {
        (self.rule.kind != RuleKind::DemandedBits).then_some(node.0)
    }

    fn with_either_zero(&mut self, node: NodeId, plain: Term, is_allowed: Term) -> Term {
        let Some(owner) = self.chooser(node) else { return plain };
        let terms = self.terms();
        let (variable, sign, magnitude) = (terms.variable(1), terms.sign(plain), terms.magnitude(plain));
        let zero = terms.zero(terms.width(magnitude));
        let (is_zero, is_chosen) = (terms.eq(magnitude, zero), terms.and(is_allowed, variable));
        let flips = terms.and(is_zero, is_chosen);
        let sign = terms.xor(sign, flips);
        self.zero_signs.push(Choice { variable, options: 2, plain, owner });
        self.terms().concat(sign, magnitude)
    }

    /// A flag that allows another result is the programmer's to give, so a rule may only pass it on.
    pub fn keep_permissions(&mut self) -> Built<()> {
        let rule = self.rule;
        for (node, _) in rule.right().filter(|(_, node)| node.kind.as_op().is_some()) {
            for (flag, is_set) in self.flags_of(node)? {
                let Some((_, name)) = (flag & Flags::APPROXIMATE).iter().next() else { continue };
                let mut is_new = is_set;
                for (matched, _) in rule.left() {
                    for (_, had) in self.flags_of(matched)?.into_iter().filter(|(other, _)| *other == flag) {
                        is_new = self.and_not(is_new, had);
                    }
                }
                self.fail(is_new, |_| {
                    Fault::new(format!("it sets `{name}`, which nothing that it matched has")).at(node)
                });
            }
        }
        Ok(())
    }

    /// Where the root may be `right` in place of `left`, though their bits differ.
    pub fn floats_are_alike(&mut self, left: Term, right: Term) -> Term {
        let approximations = self.rule.approximations();
        let mut are_alike = if approximations.contains(Flags::AFN) { self.always } else { self.never };
        if !approximations.is_empty() {
            let is_exact = is_exact(self.terms(), [left, right]);
            are_alike = self.terms().implies(is_exact, are_alike);
        }
        if self.gives_any_nan(left) {
            let (left, right) = (self.terms().is_nan(left), self.terms().is_nan(right));
            let are_nans = self.terms().and(left, right);
            are_alike = self.terms().or(are_alike, are_nans);
        }
        are_alike
    }

    /// A processor may have payloads of its own, and so may a meaning that spells its NaN out. Operations that only
    /// move bits must keep them.
    fn gives_any_nan(&mut self, result: Term) -> bool {
        let Some(root) = self.kind(self.rule.root).as_op() else { return false };
        let operation = self.program.operation(root.op);
        let rounds = operation.is_lane_wise && operation.semantics.is_meaning_only();
        let is_for_a_processor = self.rule.kind != RuleKind::Combine;
        self.ty(self.rule.root).is_float()
            && (rounds || matches!(root.op, Op::MINNUM | Op::MAXNUM))
            && (is_for_a_processor || rounds && !self.lowering.is_arithmetic(result))
    }

    /// What to suggest where a result changes in a rule that writes a small integer for a float.
    pub fn advice_on_literals(&self) -> Option<&'static str> {
        let advice = "an integer in a float's place gives its bits; write a float as in `[{ 2.0 }]`";
        self.rule.integers_for_floats().next().map(|_| advice)
    }
}

/// That no arithmetic in `results` rounds: each of its floats is zero, or is near one and has few digits.
fn is_exact(terms: &mut Terms, results: [Term; 2]) -> Term {
    let mut is_exact = terms.bool(true);
    for term in terms.cone(&results) {
        let floats = match terms.operation(term) {
            (patsel_meaning::Op::Float(FloatOp::FromInt), _) => vec![term],
            (patsel_meaning::Op::Float(FloatOp::ToInt), operands) => operands.to_vec(),
            (patsel_meaning::Op::Float(_), operands) => [operands, &[term]].concat(),
            _ => Vec::new(),
        };
        for float in floats {
            let is_short = is_short(terms, float);
            is_exact = terms.and(is_exact, is_short);
        }
    }
    is_exact
}

/// A product of two such floats, plus a third, fits the format. A quotient or a root that rounds to one is exact.
fn is_short(terms: &mut Terms, float: Term) -> Term {
    let FloatFormat { exponent, fraction } = FloatFormat::of(terms.width(float));
    let (digits, reach) = if fraction < 23 { (1, 1) } else { (4, 3) };
    let (tail, zero) = (terms.extract(float, 0, fraction - digits), terms.zero(fraction - digits));
    let (power, least) =
        (terms.extract(float, fraction, exponent), terms.constant(exponent, mask(exponent - 1) - reach));
    let (offset, span) = (terms.sub(power, least), terms.constant(exponent, 2 * reach));
    let (is_cut, is_near) = (terms.eq(tail, zero), terms.ule(offset, span));
    let (magnitude, nothing) =
        (terms.extract(float, 0, exponent + fraction), terms.zero(exponent + fraction));
    let (is_short, is_zero) = (terms.and(is_cut, is_near), terms.eq(magnitude, nothing));
    terms.or(is_short, is_zero)
}
