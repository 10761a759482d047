use crate::{Rules, Stage};
use patsel_core::plan::Shape;
use patsel_core::{FeatureSet, Type};
use patsel_ir::analysis::Flow;
use patsel_ir::{Block, Function, Value};
use patsel_rewrite::{Context, ExtraRules, Operation, Rewrite, RuleInfo, RuleSet, Settings};
use std::sync::Arc;

/// Runs the built-in combines. It keeps its buffers from one function to the next.
#[derive(Default)]
pub struct Combiner {
    engine: patsel_rewrite::Combiner<Value>,
    operations: Vec<Value>,
    choices: Choices,
}

#[derive(Default)]
struct Choices {
    switched_off: Vec<String>,
    target_rules: Option<ExtraRules<Function>>,
    /// If given, only these combines fire.
    replacements: Option<&'static [RuleInfo]>,
    features: FeatureSet,
    trace: Option<Vec<Firing>>,
}

type Combine = fn(&mut dyn Context<Function>, Value) -> Option<Rewrite<Value>>;

/// A rule that fired.
#[derive(Clone, Copy, Debug)]
pub struct Firing {
    pub rule: RuleInfo,
    /// Where in the source the instruction that it replaced came from.
    pub offset: u32,
}

/// Hears what [`Settings`] hears, for `patsel explain`.
pub trait Observer {
    fn trying(&mut self, function: &Function, value: Value, demanded: u128);
    fn turned_down(&mut self, rule: &RuleInfo);
    fn fired(&mut self, rule: &RuleInfo, old: Value);
}

impl Combiner {
    /// Every built-in rule.
    pub const RULES: &'static [RuleInfo] = <Rules as RuleSet<Function>>::RULES;

    /// Stops the rule or group called `name`, built in or the target's, from firing. Says whether it is built in,
    /// or among those that replace the built-in ones.
    pub fn switch_off(&mut self, name: &str) -> bool {
        self.choices.switched_off.push(name.to_owned());
        self.choices.replacements.unwrap_or(Self::RULES).iter().any(|rule| is_called(rule, name))
    }

    /// Sets the rules to try before the built-in ones, and the features that their predicates see.
    pub fn set_target(&mut self, rules: Option<ExtraRules<Function>>, features: FeatureSet) {
        (self.choices.target_rules, self.choices.features) = (rules, features);
    }

    /// Runs other combines in place of the built-in ones. Folding and facts stay the library's.
    pub fn replace_combines(&mut self, rules: &'static [RuleInfo], combine: Combine) {
        self.choices.target_rules = Some(ExtraRules::new(rules, combine));
        self.choices.replacements = Some(rules);
    }

    /// From now on, records each rule that fires.
    pub fn start_tracing(&mut self) {
        self.choices.trace.get_or_insert_default();
    }

    /// What was recorded since the last call.
    pub fn take_trace(&mut self) -> Vec<Firing> {
        self.choices.trace.as_mut().map(std::mem::take).unwrap_or_default()
    }

    /// Rewrites `function` until no rule applies. It fails only if rules undo each other.
    pub fn run(&mut self, function: &mut Function, stage: Stage<'_>) -> patsel_ir::Result<()> {
        self.run_observed(function, stage, None)
    }

    /// As [`Combiner::run`], and tells `observer` of each step.
    pub fn run_observed<'a>(
        &'a mut self,
        function: &mut Function,
        stage: Stage<'a>,
        observer: Option<&'a mut dyn Observer>,
    ) -> patsel_ir::Result<()> {
        match stage {
            Stage::Optimize => function.remove_dead_code(),
            Stage::AfterLegalization { first_new, .. } if first_new == function.value_count() => {
                return Ok(());
            }
            _ => {}
        }
        let Combiner { engine, operations, choices } = self;
        let flow = function.flow();
        operations.clear();
        operations.reserve(function.value_count());
        for &block in flow.order.blocks() {
            function.instructions(block).for_each(|value| operations.push(value));
        }

        let mut uses_new = Vec::new();
        if let Stage::AfterLegalization { first_new, .. } = stage {
            uses_new.resize(function.value_count(), false);
            let new = (first_new..function.value_count()).map(Value::from_index);
            new.flat_map(|new| function.users(new)).for_each(|user| uses_new[user.index()] = true);
        }

        let start = operations.first().map_or(0, |&first| function.offset(first));
        let mut run = Run { stage, observer, choices, flow, uses_new };
        let outcome = engine.run_with::<Rules, _>(function, operations, &mut run);
        outcome.map_err(|runaway| patsel_ir::Error::new(start, runaway.to_string()))
    }
}

fn is_called(rule: &RuleInfo, name: &str) -> bool {
    rule.name == name || !name.is_empty() && rule.group == name
}

struct Run<'a> {
    stage: Stage<'a>,
    observer: Option<&'a mut dyn Observer>,
    choices: &'a mut Choices,
    flow: Arc<Flow>,
    /// After legalisation, by value: whether it has an operand that is new.
    uses_new: Vec<bool>,
}

impl Settings<Function> for Run<'_> {
    fn is_enabled(&self, rule: &RuleInfo) -> bool {
        self.choices.replacements.is_none_or(|rules| rules.as_ptr_range().contains(&std::ptr::from_ref(rule)))
            && self.stage.takes(rule.group)
            && !self.choices.switched_off.iter().any(|name| is_called(rule, name))
    }

    fn fired(&mut self, function: &Function, rule: &RuleInfo, old: Value, _new: Value) {
        if let Some(trace) = &mut self.choices.trace {
            trace.push(Firing { rule: *rule, offset: function.offset(old) });
        }
        if let Some(observer) = &mut self.observer {
            observer.fired(rule, old);
        }
    }

    #[inline]
    fn trying(&mut self, function: &Function, value: Value, demanded: u128) {
        if let Some(observer) = &mut self.observer {
            observer.trying(function, value, demanded);
        }
    }

    fn turned_down(&mut self, rule: &RuleInfo) {
        if let Some(observer) = &mut self.observer {
            observer.turned_down(rule);
        }
    }

    fn dominates(&mut self, _: &Function, outer: usize, inner: usize) -> bool {
        self.flow.dominators.dominates(Block::from_index(outer), Block::from_index(inner))
    }

    fn cost(&self, operation: Operation, operand: Type) -> Option<u32> {
        self.stage.cost(Shape { op: operation.op, cond: operation.cond, result: operation.ty, operand })
    }

    #[inline]
    fn is_settled(&self, _: &Function, value: Value) -> bool {
        let Stage::AfterLegalization { first_new, .. } = self.stage else { return false };
        value.index() < first_new && !self.uses_new[value.index()]
    }

    fn features(&self) -> FeatureSet {
        self.choices.features
    }

    fn extra_rules(&self) -> Option<ExtraRules<Function>> {
        self.choices.target_rules
    }
}
