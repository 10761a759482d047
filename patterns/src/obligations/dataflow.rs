//! Rules with two results, and phis.

use super::Role;
use super::builder::{Builder, Built, Lane};
use crate::model::NodeId;

impl Builder<'_> {
    /// Each result is replaced where it stands. The program may end between them, so what the second
    /// may assume by having run does not excuse the first.
    pub fn two_replacements(&mut self, results: [(NodeId, NodeId); 2]) -> Built<()> {
        let ([first, second], nodes) = (results, self.rule.nodes.ids());
        let is_early = |id: &NodeId| *id <= first.0 || *id > self.rule.root && *id <= first.1;
        let (early, late): (Vec<_>, Vec<_>) = nodes.partition(is_early);
        for (nodes, (old, new)) in [(early, first), (late, second)] {
            let rule = self.rule;
            let nodes = nodes.into_iter().filter(|&id| rule.construct(self.program, id).is_none());
            let (left, right): (Vec<_>, Vec<_>) = nodes.partition(|&id| rule.is_left(id));
            self.run(left.iter().copied())?;
            // `finish` would take this for an excuse of every failure.
            let undefined = std::mem::replace(&mut self.left.undefined, self.never);
            let undefined = self.and_not(undefined, self.left.has_trapped);
            let is_excused = self.is_excused;
            self.is_excused = self.terms().or(is_excused, undefined);
            self.expect_values(left.into_iter())?;
            if old == first.0 {
                self.assume_guards()?;
            }
            self.run(right.iter().copied())?;
            self.compare_definedness(right.into_iter())?;
            self.compare_traps(self.right.has_trapped, "right side");
            self.compare_values(old, new)?;
        }
        self.keep_permissions()
    }

    /// All phis of a rule are in one block, so one unknown says which edge was taken.
    pub fn phi_lane(&mut self, node: NodeId, arms: &[NodeId], index: u32) -> Built<Lane> {
        let edge = self.edge.unwrap_or_else(|| self.unknown(1, Role::Choice, node, 0));
        self.edge = Some(edge);
        let (a, b) = (self.lane(arms[0], index)?, self.lane(arms[1], index)?);
        Ok(Lane {
            bits: self.terms().ite(edge, a.bits, b.bits),
            poison: self.terms().ite(edge, a.poison, b.poison),
        })
    }
}
