//! Splits an instance on the leaves that have few values wherever the rule could fail.
//!
//! With a shift amount or a power of two known, the two sides often become the same bits.

use std::time::{Duration, Instant};

use patsel_meaning::{Term, Terms, U256, mask};
use patsel_patterns::model::{NodeId, NodeKind};
use patsel_patterns::obligations::{Obligation, Role, Unknown};
use patsel_patterns::sampling::Sampler;

use crate::answer::NoAnswer;
use crate::diagrams::Direction;
use crate::instance::{Case, Verdict};
use crate::oracle::{Engine, Query};
use crate::strategy::Strategy;

const MAX_SPLITS: usize = 2;
/// Enough for two shift amounts at 128 bits.
const MAX_CASES: usize = 21_000;
/// All the cases together may take this many times the limit of one query.
const TIME_FACTOR: u32 = 4;

/// A leaf, and the only values of it that matter.
type Split = (NodeId, Vec<U256>);

impl Case<'_> {
    pub fn split(&self, sampler: &Sampler, limit: Duration) -> Result<Verdict, NoAnswer> {
        let (mut splits, mut count, mut no_answer) = (Vec::<Split>::new(), 1, NoAnswer::Unsuited);
        for (leaf, values) in self.candidates(sampler) {
            let is_new = splits.iter().all(|(node, _)| *node != leaf.node);
            if is_new && splits.len() < MAX_SPLITS && count * values.len() <= MAX_CASES {
                match self.is_confined(leaf.term, &values, limit) {
                    Ok(true) => {
                        count *= values.len();
                        splits.push((leaf.node, values));
                    }
                    Ok(false) => {}
                    Err(crash @ NoAnswer::Failed(_)) => return Err(crash),
                    Err(why) => no_answer = why,
                }
            }
        }
        if splits.is_empty() {
            return Err(no_answer);
        }
        let deadline = Instant::now().checked_add(limit.saturating_mul(TIME_FACTOR));
        self.each_case(&splits, limit, deadline, &mut Strategy::default())
    }

    fn each_case(
        &self,
        splits: &[Split],
        limit: Duration,
        deadline: Option<Instant>,
        strategy: &mut Strategy,
    ) -> Result<Verdict, NoAnswer> {
        if self.obligation.failures.is_empty() {
            return Ok(Verdict::Proved);
        }
        if deadline.is_some_and(|deadline| Instant::now() > deadline) {
            return Err(NoAnswer::OutOfTime);
        }
        let Some(((leaf, values), others)) = splits.split_first() else {
            return match self.decide(&mut self.open_queries(), None, limit, strategy) {
                Verdict::Unproved(reason) if reason.is_time() => Err(NoAnswer::OutOfTime),
                verdict => Ok(verdict),
            };
        };
        for value in values {
            let pins = [&self.pins[..], &[(*leaf, *value)]].concat();
            match Case::new(self.subject, self.oracle, pins) {
                Ok(case) => match case.each_case(others, limit, deadline, strategy)? {
                    Verdict::Proved => {}
                    verdict => return Ok(verdict),
                },
                Err(reason) => return Ok(Verdict::Unproved(reason)),
            }
        }
        Ok(Verdict::Proved)
    }

    /// The leaves, constants first, that samples have kept within a small set of values; and that set.
    fn candidates(&self, sampler: &Sampler) -> Vec<(&Unknown, Vec<U256>)> {
        let leaves = self.obligation.unknowns.iter().filter(|unknown| self.may_pin(unknown));
        let candidates = leaves.flat_map(|leaf| {
            let seen = sampler.recent_values(leaf.term);
            let fits =
                move |family: &Vec<U256>| !seen.is_empty() && seen.iter().all(|value| family.contains(value));
            families(self.obligation.terms.width(leaf.term))
                .into_iter()
                .filter(fits)
                .map(move |values| (leaf, values))
        });
        let mut candidates: Vec<_> = candidates.collect();
        candidates.sort_by_key(|(leaf, _)| self.subject.rule.nodes[leaf.node].kind == NodeKind::Value);
        candidates
    }

    fn may_pin(&self, unknown: &Unknown) -> bool {
        let is_one_number = !self.subject.type_of(unknown.node).is_vector()
            || self.subject.rule.nodes[unknown.node].kind == NodeKind::Constant;
        let terms = &self.obligation.terms;
        matches!(unknown.role, Role::Value)
            && is_one_number
            && terms.width(unknown.term) > 1
            && terms.as_constant(unknown.term).is_none()
    }

    /// Whether the rule is right wherever `leaf` is none of `values`.
    fn is_confined(&self, leaf: Term, values: &[U256], limit: Duration) -> Result<bool, NoAnswer> {
        let Obligation { terms, fires, matters, fails, .. } = &self.obligation;
        let mut terms: Terms = terms.clone();
        let outside = values.iter().fold(terms.bool(true), |so_far, value| {
            let value = terms.constant(terms.width(leaf), *value);
            let differs = terms.ne(leaf, value);
            terms.and(so_far, differs)
        });
        let fires_and_matters = terms.and(*fires, *matters);
        let mut is_impossible = |condition| {
            let condition = terms.and(outside, condition);
            let query = Query::new(&terms, condition);
            let ask = |engine, limit| self.oracle.can_hold(&query, engine, limit).map(|can_hold| !can_hold);
            ask(Engine::Diagrams(Direction::Downward), limit / 10).or_else(|_| ask(Engine::Solver, limit))
        };
        // The first two questions are easy, and nearly always settle it.
        Ok(is_impossible(fires_and_matters)? && (is_impossible(*fires)? || is_impossible(*fails)?))
    }
}

/// The small sets that guards confine a number to: shift amounts, and powers of two with their masks.
fn families(width: u32) -> [Vec<U256>; 2] {
    let powers = (0..width).map(|bit| U256::ONE << bit);
    let around = powers.flat_map(|power| [power, power - 1, power + 1, power.wrapping_neg(), !power]);
    let mut around: Vec<U256> = around.map(|value| value & mask(width)).collect();
    around.sort_unstable();
    around.dedup();
    [(0..=width).map(U256::from).collect(), around]
}
