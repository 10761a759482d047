//! Why an `Expand` rule did not fire. A pseudo is tied to a line by the rules that emit it.

use super::verdict::Case;
use patsel_patterns::model::{InstructionId, NodeKind, Rule};
use patsel_tablegen::Diagnostic;
use std::collections::BTreeSet;

impl Case<'_> {
    pub(super) fn judge_expansion(&self, rule: &Rule) -> Diagnostic {
        let rules = self.program.rules.values().iter();
        let fired: Vec<&Rule> = rules
            .clone()
            .filter(|rule| self.recording.expansions.iter().any(|fired| fired.name == rule.name))
            .collect();
        let Some(pseudo) = expanded(rule).filter(|pseudo| self.instructions_of_line(&fired).contains(pseudo))
        else {
            let message =
                self.at_rule(rule, "is never tried on {}", "no rule emits this pseudo for that line");
            return self.with_history(message, self.subject.clone());
        };
        let record = &self.program.machine.instructions[pseudo];
        if fired.iter().any(|fired| fired.name == rule.name) {
            return self.at_rule(rule, &format!("fires on a `{}` in the function of {{}}", record.name), "");
        }
        let place = |rule: &Rule| rules.clone().position(|other| other.name == rule.name);
        let does_not_match =
            || self.at_rule(rule, "does not match {}", "the operands do not fit this, or its guard");
        // Of the rules that took such a pseudo, the last to be tried shows how far the search went.
        let message = match (fired.iter().rfind(|fired| expanded(fired) == Some(pseudo)), &record.hook) {
            (Some(rival), _) if place(rival) < place(rule) => self
                .at_rule(rule, "does not fire on {}", "an earlier rule matches")
                .label(rival.origin.span, format!("`{}` fires", rival.name)),
            (Some(rival), _) => {
                does_not_match().label(rival.origin.span, format!("so `{}` fires", rival.name))
            }
            (None, Some(hook)) => does_not_match().note(format!("so the hook `{hook}` is called")),
            (None, None) => does_not_match(),
        };
        message.help("`compile --print-after select` shows the pseudo's operands")
    }

    /// Those that the line's rules emit, and those that `expansions` make of them.
    fn instructions_of_line(&self, expansions: &[&Rule]) -> BTreeSet<InstructionId> {
        let selections = self.firings_on(self.subject.clone()).filter(|fired| fired.kind == "Pat");
        let mut pending: Vec<InstructionId> =
            selections.flat_map(|fired| self.forms(fired.name)).flat_map(emitted).collect();
        let mut found = BTreeSet::new();
        while let Some(instruction) = pending.pop() {
            if found.insert(instruction) {
                let own = expansions.iter().copied().filter(|rule| expanded(rule) == Some(instruction));
                pending.extend(own.flat_map(emitted));
            }
        }
        found
    }
}

fn expanded(rule: &Rule) -> Option<InstructionId> {
    instruction(&rule.nodes[rule.root].kind)
}

fn emitted(rule: &Rule) -> impl Iterator<Item = InstructionId> {
    rule.right().filter_map(|(_, node)| instruction(&node.kind))
}

fn instruction(kind: &NodeKind) -> Option<InstructionId> {
    if let NodeKind::Instruction { instruction, .. } = kind { Some(*instruction) } else { None }
}
