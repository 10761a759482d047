//! Rules with two results: finds the operations that share an operand with a value, and replaces a pair at once.

use super::pass::Pass;
use super::slots::State;
use super::{ExtraRules, Settings};
use crate::{Edit, Op, RuleSet};

/// Only so many users of an operand are looked at.
const MAX_SIBLINGS: usize = 16;

impl<I: Edit, R: RuleSet<I>, S: Settings<I>> Pass<'_, I, R, S> {
    #[inline]
    pub fn has_pair_rules(&self) -> bool {
        R::HAS_PAIR_RULES || self.extra.is_some_and(|extra| extra.has_pair_rules)
    }

    pub fn combine_with_sibling(&mut self, value: I::Value) {
        let shared = self.operands(value).filter(|&operand| self.ir.op(operand) != Op::CONSTANT);
        let siblings: Vec<I::Value> = shared
            .flat_map(|operand| self.ir.users(operand).take(MAX_SIBLINGS))
            .filter(|&sibling| self.slot(sibling).state != State::Outside && self.is_arithmetic(sibling))
            .collect();
        for pair in siblings.into_iter().flat_map(|sibling| [[sibling, value], [value, sibling]]) {
            if self.dominates(pair[0], pair[1])
                && (self.extra.is_some() && self.combine_pair(pair, self.extra)
                    || self.combine_pair(pair, None))
            {
                return;
            }
        }
    }

    fn combine_pair(&mut self, pair @ [first, second]: [I::Value; 2], extra: Option<ExtraRules<I>>) -> bool {
        self.start_trying(extra);
        let new = loop {
            self.earlier_root = Some((first, 0));
            let rewrite = match extra {
                Some(extra) => (extra.combine_pair)(self, pair),
                None => R::combine_pair(self, pair),
            };
            let Some(rewrite) = rewrite else { return false };
            let replaced = &pair[usize::from(rewrite.value[0] == first)..];
            if self.accept(rewrite.rule, replaced, rewrite.value[1], extra.is_some()) {
                break rewrite.value;
            }
        };
        let built_for_first = self.earlier_root.take().map_or(0, |(_, count)| count);
        let for_second = self.tables.built.split_off(built_for_first);
        if new[0] != first {
            self.replace(first, new[0]);
        }
        self.tables.built.extend(for_second);
        self.replace(second, if new[1] == first { new[0] } else { new[1] });
        true
    }
}
