//! Every rule fires on some generated function, and what the combiner leaves refines what it was given.

use crate::evaluate::call;
use crate::generate::{Generator, interesting_bits};
use fastrand::Rng;
use patsel_ir::{Block, Function};
use patsel_library::{Combiner, Stage};
use patsel_patterns::model::{Program, Rule, RuleKind};
use patsel_tablegen::Sources;
use std::sync::LazyLock;

static LIBRARY: LazyLock<Program> = LazyLock::new(|| {
    let mut sources = Sources::new(patsel_patterns::BUILT_IN_FILES);
    let root = sources.add_text("test.pat", "include \"combines.pat\"");
    patsel_patterns::load(&mut sources, root).unwrap_or_else(|_| panic!("the macro has loaded the same file"))
});

/// Where everything is free, no rule is turned down for its cost.
const STAGES: [Stage; 2] = [Stage::Optimize, Stage::BeforeLegalization { cost: &|_| Some(0) }];

fn combines() -> Vec<&'static Rule> {
    LIBRARY.rules_of(RuleKind::Combine).map(|(_, rule)| rule).collect()
}

fn listing(function: &Function) -> String {
    let show =
        |value| function.constant_bits(value).map_or(format!("{value:?}"), |bits| format!("{bits:#x}"));
    let line = |value| {
        let operands: Vec<String> = function.operands(value).iter().copied().map(show).collect();
        format!("  {value:?} = {:?} of {}\n", function.operation(value), operands.join(", "))
    };
    function.instructions(Block::ENTRY).map(line).collect()
}

/// The combined function, and the rules that fired.
fn combine(combiner: &mut Combiner, before: &Function, stage: Stage) -> (Function, Vec<&'static str>) {
    let mut after = before.clone();
    combiner.start_tracing();
    combiner.run(&mut after, stage).unwrap_or_else(|error| panic!("{error:?} on\n{}", listing(before)));
    (after, combiner.take_trace().iter().map(|firing| firing.rule.name).collect())
}

fn assert_refines(before: &Function, after: &Function, fired: &[&str], rng: &mut Rng) {
    for _ in 0..8 {
        let arguments: Vec<u128> =
            before.arguments().iter().map(|&it| interesting_bits(rng, before.ty(it))).collect();
        let Some(wanted) = call(&LIBRARY, before, &arguments) else { continue };
        let got = call(&LIBRARY, after, &arguments);
        assert!(
            got.as_ref().is_some_and(|got| wanted
                .iter()
                .zip(got)
                .all(|(wanted, got)| wanted.is_none() || wanted == got)),
            "{arguments:x?} gave {wanted:x?} in\n{}but {got:x?} after {fired:?} in\n{}",
            listing(before),
            listing(after),
        );
    }
}

#[test]
fn every_rule_fires() {
    let mut combiner = Combiner::default();
    let mut fires = |rule: &Rule| {
        let mut rng = Rng::with_seed(0);
        (0..10_000).any(|attempt| {
            let mut generator = Generator::new(&LIBRARY, &mut rng);
            generator.add(rule);
            let before = generator.finish();
            let (after, fired) = combine(&mut combiner, &before, STAGES[attempt % STAGES.len()]);
            fired.contains(&rule.name.as_str()) && {
                assert_refines(&before, &after, &fired, &mut rng);
                true
            }
        })
    };
    let idle: Vec<&str> =
        combines().into_iter().filter(|rule| !fires(rule)).map(|rule| &*rule.name).collect();
    assert!(idle.is_empty(), "other rules always come first, or no sample meets the guard of: {idle:?}");
}

#[test]
fn tangles_of_left_sides_are_refined() {
    let (rules, mut combiner) = (combines(), Combiner::default());
    for seed in 0..1500 {
        let mut rng = Rng::with_seed(seed);
        let chosen: Vec<&Rule> = (0..rng.usize(2..6)).map(|_| rules[rng.usize(..rules.len())]).collect();
        let mut generator = Generator::new(&LIBRARY, &mut rng);
        chosen.iter().for_each(|rule| generator.add(rule));
        let before = generator.finish();
        let (after, fired) = combine(&mut combiner, &before, STAGES[seed as usize % STAGES.len()]);
        assert_refines(&before, &after, &fired, &mut rng);
    }
}
