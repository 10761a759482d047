//! The alternatives by which one subtarget can compile each shape, unpacked from the macro's table.

use crate::target::TargetInfo;
use patsel_core::FeatureSet;
use patsel_core::packed::Reader;
use patsel_core::plan::{self, Choice, LegalizeAction, Shape};
use patsel_rewrite::RuleId;
use std::ops::Range;

#[derive(Debug, Default)]
pub struct Coverage {
    pub shapes: Vec<Shape>,
    /// Rules come in the order in which they are tried.
    pub alternatives: Vec<Alternative>,
    needs: Vec<u32>,
}

#[derive(Clone, Debug)]
pub struct Alternative {
    /// A place in [`Coverage::shapes`], as each of its [needs](Coverage::needs) is.
    pub shape: u32,
    pub action: LegalizeAction<RuleId>,
    pub cost: u32,
    /// Whether it takes only some operations of its shape. If so, it is no part of a plan.
    pub is_partial: bool,
    needs: Range<usize>,
}

impl Coverage {
    /// Unpacks those that hold with `features`, which choose `mode`.
    pub fn of(target: &TargetInfo, features: FeatureSet, mode: usize) -> Coverage {
        let holds: Vec<bool> = target.conditions.iter().map(|holds| holds(features)).collect();
        let mut numbers = Reader::new(target.coverage);
        let mut coverage = Coverage::default();
        coverage.shapes.extend((0..numbers.number()).map(|_| Shape::from_numbers(numbers.numbers())));
        while !numbers.is_empty() {
            let [shape, action, rule, instance, condition, modes, cost, is_partial, needs] =
                numbers.numbers();
            let start = coverage.needs.len();
            coverage.needs.extend((0..needs).map(|_| numbers.number()));
            if !holds[condition as usize] || modes >> mode & 1 == 0 {
                coverage.needs.truncate(start);
                continue;
            }
            let action = LegalizeAction::from_numbers([action, rule, instance], RuleId);
            let needs = start..coverage.needs.len();
            coverage.alternatives.push(Alternative {
                shape,
                action,
                cost,
                is_partial: is_partial != 0,
                needs,
            });
        }
        coverage
    }

    /// The shapes that `alternative` builds, once for each time that it builds them.
    pub fn needs(&self, alternative: &Alternative) -> &[u32] {
        &self.needs[alternative.needs.clone()]
    }

    /// The choice for each shape among the enabled rules. Its `alternative` is a place in [`Coverage::alternatives`].
    pub fn plan(&self, is_enabled: impl Fn(RuleId) -> bool) -> Vec<Option<Choice>> {
        let (places, usable): (Vec<u32>, Vec<plan::Alternative>) = (0..)
            .zip(&self.alternatives)
            .filter(|(_, alternative)| {
                !alternative.is_partial && alternative.action.rule().is_none_or(&is_enabled)
            })
            .map(|(place, alternative)| {
                (
                    place,
                    plan::Alternative {
                        shape: alternative.shape,
                        cost: alternative.cost,
                        needs: self.needs(alternative),
                    },
                )
            })
            .unzip();
        let mut choices = plan::cheapest(self.shapes.len(), &usable);
        choices
            .iter_mut()
            .flatten()
            .for_each(|choice| choice.alternative = places[choice.alternative as usize]);
        choices
    }
}
