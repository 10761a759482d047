//! The ways to compile each shape, and the `Lower` rules that they name.

use std::collections::BTreeSet;

use patsel_core::packed;
use patsel_core::plan::{self, LegalizeAction};
use patsel_patterns::coverage::{Alternative, Coverage};
use patsel_patterns::model::{RuleId, RuleKind};

use crate::code::{Code, code, format_code};
use crate::generator::{Generator, number};
use crate::{hooks, rewrite};

/// Leaves out the alternatives that need what no subtarget can compile, as many shared lowerings do.
pub fn usable_ways(coverage: &Coverage) -> Vec<&Alternative> {
    let all: Vec<plan::Alternative> = coverage
        .alternatives
        .iter()
        .map(|alternative| plan::Alternative { shape: alternative.shape, cost: 0, needs: &alternative.needs })
        .collect();
    let choices = plan::cheapest(coverage.shapes.len(), &all);
    coverage
        .alternatives
        .iter()
        .filter(|alternative| alternative.needs.iter().all(|&need| choices[need as usize].is_some()))
        .collect()
}

/// The bytes that a `Subtarget` unpacks.
pub fn pack(generator: &Generator, coverage: &Coverage, alternatives: &[&Alternative]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut push = |numbers: &[u32]| numbers.iter().for_each(|&number| packed::push(&mut bytes, number));
    push(&[coverage.shapes.len() as u32]);
    for shape in &coverage.shapes {
        push(&shape.to_numbers());
    }
    for alternative in alternatives {
        push(&[alternative.shape]);
        push(&alternative.action.to_numbers(|rule| rule.0));
        let condition = generator.condition_number(&alternative.condition) as u32;
        push(&[
            condition,
            alternative.modes.0,
            alternative.cost,
            alternative.is_partial.into(),
            alternative.needs.len() as u32,
        ]);
        push(&alternative.needs);
    }
    bytes
}

/// The function `lower`. The planner chooses the rule, so each has a matcher of its own.
pub fn lowerings(generator: &Generator, alternatives: &[&Alternative]) -> Code {
    let named = alternatives.iter().filter_map(|alternative| {
        if let LegalizeAction::Lower { rule, .. } = alternative.action { Some(rule) } else { None }
    });
    let rules: BTreeSet<RuleId> = named.collect();
    let family = rewrite::family(generator, RuleKind::Lower);
    let names: Vec<_> =
        rules.iter().map(|rule| format_code!("match_{}", generator.names.rules[*rule])).collect();
    let matchers = names.iter().cloned().zip(rules.iter().map(|&rule| vec![rule]));
    let functions = family.modules("lower", matchers);
    let (numbers, hooks) = (rules.iter().map(|rule| number(rule.0)), hooks::bound(generator));
    code! {
        fn lower<I: Ir>(cx: &mut dyn Context<I>, value: I::Value, rule: RuleId, instance: u32) -> Option<I::Value> #hooks {
            match rule.0 { #(#numbers => #names::<I, _>(cx, rule, instance, value),)* _ => None }
        }
        #functions
    }
}
