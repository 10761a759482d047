//! Runs compiled combines on the test's own IR.

use crate::evaluate::{Input, USUAL_CHOICES, allows, run};
use crate::function::Function;
use crate::operations::pick;
use crate::trial::{INPUTS, Verdict, try_rules};
use patsel::{Combiner, RuleInfo, RuleSet, Settings};
use patsel_tablegen::Sources;

const FUNCTIONS_PER_RULE: usize = 10;
/// The build does not find every cycle, and the combiner takes long to stop one.
const MOST_FIRINGS: usize = 20;

struct Watch<'a> {
    /// If given, the one random rule that may fire.
    only: Option<&'a str>,
    fired: Vec<String>,
}

impl Settings<Function<'_>> for Watch<'_> {
    fn is_enabled(&self, rule: &RuleInfo) -> bool {
        self.fired.len() < MOST_FIRINGS
            && (rule.group.is_empty() || self.only.is_none_or(|name| name == rule.name))
    }

    fn fired(&mut self, _: &Function, rule: &RuleInfo, _: usize, _: usize) {
        self.fired.push(rule.name.into());
    }
}

/// Panics unless each function refines what it was before `R`, which is compiled from `path`, rewrote it.
pub fn combine<R: for<'a> RuleSet<Function<'a>>>(path: &str, seed: u64) {
    println!("the rules are in {path}");
    let mut sources = Sources::new(patsel_patterns::BUILT_IN_FILES);
    let root = sources.open(path).unwrap();
    let program = patsel_patterns::load(&mut sources, root).unwrap();
    let mut combiner = Combiner::default();
    try_rules(&program, seed, FUNCTIONS_PER_RULE, |before, rule, rng| {
        let mut watch = Watch { only: (rng.u32(..4) > 0).then_some(&rule.name), fired: Vec::new() };
        let mut after = before.clone();
        combiner.run_with::<R, _>(&mut after, &before.order, &mut watch).unwrap();
        let fault = (0..INPUTS).find_map(|_| {
            let input = Input::random(rng, before, 0x1000, true);
            let found = run(&after, &input, &mut |ty| pick(rng, &USUAL_CHOICES) & ty.mask());
            (!allows(before, &input, found.as_ref())).then(|| {
                let wanted = run(before, &input, &mut |_| 0);
                format!("{before}became\n{after}on {input:?}\ngiving {found:?}\nand not {wanted:?}")
            })
        });
        Verdict { fired: watch.fired.into_iter().collect(), fault }
    });
}
