//! What to do with each shape on one subtarget.

use crate::coverage::Coverage;
use patsel_core::plan::{Choice, LegalizeAction, Shape};
use patsel_rewrite::RuleId;
use rustc_hash::FxHashMap;

/// A `Lower` rule, and one of its instances.
pub type Lowering = (RuleId, u32);

/// The way that works for every operation of a shape.
#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Select,
    Lower(Lowering),
    Call,
    /// It only regroups the registers of a type that no class holds.
    Regroup,
    /// The same operation on each half of its vectors.
    Halve,
    /// No rule covers the whole shape.
    None,
}

#[derive(Clone)]
pub struct ShapePlan {
    pub action: Action,
    pub cost: u32,
    /// Whether a `Pat` takes some operations of the shape.
    pub is_sometimes_selected: bool,
    /// Rules for some operations of the shape that do better than `action`.
    pub shortcuts: Vec<Lowering>,
}

static UNKNOWN: ShapePlan =
    ShapePlan { action: Action::None, cost: 0, is_sometimes_selected: false, shortcuts: Vec::new() };

#[derive(Default)]
pub struct Plan {
    entries: FxHashMap<Shape, ShapePlan>,
}

impl Plan {
    pub(crate) fn new(coverage: &Coverage, enabled: &[bool]) -> Plan {
        let is_enabled = |rule: RuleId| enabled[rule.index()];
        let choices = coverage.plan(is_enabled);
        let entry = |choice: Choice| {
            let action = match coverage.alternatives[choice.alternative as usize].action {
                LegalizeAction::Select(_) => Action::Select,
                LegalizeAction::Lower { rule, instance } => Action::Lower((rule, instance)),
                LegalizeAction::Call => Action::Call,
                LegalizeAction::Structure => Action::Regroup,
                LegalizeAction::Halves => Action::Halve,
            };
            ShapePlan { action, cost: choice.cost, ..UNKNOWN.clone() }
        };
        let mut entries: Vec<ShapePlan> =
            choices.iter().map(|choice| choice.map_or(UNKNOWN.clone(), entry)).collect();
        for alternative in coverage
            .alternatives
            .iter()
            .filter(|alternative| alternative.is_partial && alternative.action.rule().is_some_and(is_enabled))
        {
            let entry = &mut entries[alternative.shape as usize];
            let LegalizeAction::Lower { rule, instance } = alternative.action else {
                entry.is_sometimes_selected = true;
                continue;
            };
            // Everything that a shortcut builds was settled before the shape itself, so lowering ends.
            let own = choices[alternative.shape as usize];
            let needs = coverage.needs(alternative).iter().map(|&need| {
                choices[need as usize]
                    .filter(|need| own.is_none_or(|own| need.rank < own.rank))
                    .map(|need| u64::from(need.cost))
            });
            let slack = u64::from(entry.action != Action::Select);
            if needs
                .sum::<Option<u64>>()
                .is_some_and(|cost| own.is_none_or(|own| cost < u64::from(own.cost) + slack))
            {
                entry.shortcuts.push((rule, instance));
            }
        }
        Plan { entries: coverage.shapes.iter().copied().zip(entries).collect() }
    }

    #[inline]
    pub fn of(&self, shape: Shape) -> &ShapePlan {
        self.entries.get(&shape).unwrap_or(&UNKNOWN)
    }

    /// Whether a `Pat` takes every operation of the shape.
    pub fn is_selected(&self, shape: Shape) -> bool {
        self.of(shape).action == Action::Select
    }

    /// Whether the rules can compile at least some operations of the shape.
    pub fn has_rule_for(&self, shape: Shape) -> bool {
        let entry = self.of(shape);
        entry.action != Action::None || entry.is_sometimes_selected
    }
}
