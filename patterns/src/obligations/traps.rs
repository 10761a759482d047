//! Traps: both sides must stop on the same inputs, and where they do, the result does not count.

use patsel_meaning::Term;

use super::builder::{Builder, Built, Fault};
use super::{Notation, Shown};
use crate::model::{NodeId, Outcome};

impl Builder<'_> {
    /// Adds to the side of `node` that it traps where `traps` holds.
    pub fn add_trap(&mut self, node: NodeId, traps: Term) {
        if traps == self.never {
            return;
        }
        // Only selection takes an operation below the root away. Elsewhere it has run, and did not trap.
        let mut results = self.rule.two_results(self.program).into_iter().flatten();
        let is_replaced = node == self.rule.root
            || self.rule.kind.emits_instructions()
            || results.any(|(old, new)| old == node && new != node);
        let is_fact = matches!(self.rule.outcome, Outcome::KnownBits { .. } | Outcome::SignBits(_));
        if self.rule.is_left(node) && (is_fact || !is_replaced) {
            let goes_on = self.terms().not(traps);
            return self.assume(goes_on);
        }
        let (has_jumped, before) = (self.effects_of(node).has_jumped, self.effects_of(node).has_trapped);
        let traps = self.and_not(traps, has_jumped);
        self.effects_of(node).has_trapped = self.terms().or(before, traps);
    }

    /// Demands that `traps` holds exactly where the left side traps. Later duties hold only where it does not.
    pub fn compare_traps(&mut self, traps: Term, other: &'static str) {
        let wanted = self.left.has_trapped;
        for (first, second, fault) in [(wanted, traps, "it loses a trap"), (traps, wanted, "it adds a trap")]
        {
            let differs = self.and_not(first, second);
            self.fail(differs, |_| {
                let words = Notation::Words("goes on", "traps");
                Fault::new(fault)
                    .show(Shown::new("left side", wanted, words))
                    .show(Shown::new(other, traps, words))
            });
        }
        let is_excused = self.is_excused;
        self.is_excused = self.terms().or(is_excused, wanted);
    }

    /// In an IR without poison, a meaning that has no value says nothing of what runs, and so excuses nothing.
    pub fn expect_values(&mut self, nodes: impl Iterator<Item = NodeId>) -> Built<()> {
        if self.program.has_poison() {
            return Ok(());
        }
        for node in nodes {
            let Some(written) = self.kind(node).as_op() else { continue };
            if self.is_machine_value(node) || self.ty(node).width() == 0 {
                continue;
            }
            for index in self.lanes_to_check(self.ty(node)) {
                let poison = self.lane(node, index)?.poison;
                let (has_trapped, undefined) =
                    (self.effects_of(node).has_trapped, self.effects_of(node).undefined);
                let stops = self.terms().or(has_trapped, undefined);
                let has_no_value = self.and_not(poison, stops);
                self.fail(has_no_value, |this| {
                    let name = &this.program.operation(written.op).name;
                    Fault::new(format!("the meaning of `{name}` has no value here, and the IR has no poison"))
                        .at(node)
                        .help("give it a value, or say that it traps there or is `Undefined`")
                });
            }
        }
        Ok(())
    }
}
