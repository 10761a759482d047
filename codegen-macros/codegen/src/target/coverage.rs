//! The ways to compile each shape, and the `Lower` rules that they name.

use std::collections::BTreeSet;

use patsel_core::packed;
use patsel_core::plan::{self, Means};
use patsel_patterns::coverage::{Coverage, Way};
use patsel_patterns::model::{RuleId, RuleKind};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use crate::generator::{Generator, apart, number};
use crate::rewrite;

/// Leaves out the ways that need what no subtarget can compile. The shared lowerings have many for any one target.
pub fn usable_ways(coverage: &Coverage) -> Vec<&Way> {
    let all: Vec<plan::Way> =
        coverage.ways.iter().map(|way| plan::Way { shape: way.shape, cost: 0, needs: &way.needs }).collect();
    let choices = plan::cheapest(coverage.shapes.len(), &all);
    coverage
        .ways
        .iter()
        .filter(|way| way.needs.iter().all(|&need| choices[need as usize].is_some()))
        .collect()
}

/// The bytes that `Subtarget::coverage` reads.
pub fn pack(generator: &Generator, coverage: &Coverage, ways: &[&Way]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut push = |numbers: &[u32]| numbers.iter().for_each(|&number| packed::push(&mut bytes, number));
    push(&[coverage.shapes.len() as u32]);
    for shape in &coverage.shapes {
        push(&shape.to_numbers());
    }
    for way in ways {
        push(&[way.shape]);
        push(&way.means.to_numbers(|rule| rule.0));
        let condition = generator.condition_number(&way.condition) as u32;
        push(&[condition, way.modes.0, way.cost, way.is_partial.into(), way.needs.len() as u32]);
        push(&way.needs);
    }
    bytes
}

/// The function `lower`. The planner chooses the rule, so each has a matcher of its own.
pub fn lowerings(generator: &Generator, ways: &[&Way]) -> TokenStream {
    let named = ways
        .iter()
        .filter_map(|way| if let Means::Lower { rule, .. } = way.means { Some(rule) } else { None });
    let rules: BTreeSet<RuleId> = named.collect();
    let family = rewrite::family(generator, RuleKind::Lower);
    let names: Vec<_> =
        rules.iter().map(|rule| format_ident!("match_{}", generator.names.rules[*rule])).collect();
    let functions = rules.iter().zip(&names).map(|(&rule, name)| family.matcher_and_rules(name, &[rule]));
    let functions = apart("lowerings", functions.flat_map(<[_; 2]>::from).collect());
    let numbers = rules.iter().map(|rule| number(rule.0));
    quote! {
        fn lower(cx: &mut dyn Context<Function>, value: Value, rule: RuleId, instance: u32) -> Option<Value> {
            match rule.0 { #(#numbers => #names(cx, rule, instance, value),)* _ => None }
        }
        #functions
    }
}
