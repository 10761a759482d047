//! The one unconditional jump, which the passes over machine code add and remove without asking a rule.

use patsel_core::Op;

use super::{InstructionId, Program, Rule, RuleKind};

impl Program {
    /// The `Pat` rules for `br`.
    pub fn jump_rules(&self) -> impl Iterator<Item = &Rule> {
        let is_jump = |rule: &&Rule| rule.nodes[rule.root].kind.as_op().is_some_and(|root| root.op == Op::BR);
        self.rules_of(RuleKind::Pat).map(|(_, rule)| rule).filter(is_jump)
    }

    /// The first of them that serves every subtarget with one instruction whose one operand is the block.
    pub fn jump(&self) -> Option<(&Rule, InstructionId)> {
        let serves_all = |rule: &&Rule| {
            let has_mode = |mode| rule.instances.iter().any(|instance| instance.modes.contains(mode));
            let is_everywhere = rule.condition.is_always()
                || !self.subtargets.processors.is_empty()
                    && self.subtargets.declared().all(|(_, features)| rule.condition.holds(features));
            is_everywhere
                && self.subtargets.modes.ids().all(has_mode)
                && rule.guards.is_empty()
                && rule.rust_guard.is_none()
        };
        let jumps = self.jump_rules().filter(serves_all).filter_map(|rule| {
            let [(_, jump, [_])] = rule.emitted().collect::<Vec<_>>()[..] else { return None };
            (self.machine.instructions[jump].output_count == 0).then_some((rule, jump))
        });
        // A feature can be switched off, so a jump that needs none is the safer.
        jumps.min_by_key(|(rule, _)| !rule.condition.is_always())
    }
}
