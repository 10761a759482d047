//! Of all that happened to a line, the one thing that kept a rule from firing on it.

use super::replay::{Complaint, replay};
use crate::coverage::is_engines_work;
use patsel_backend::Pass;
use patsel_backend::recording::{Recording, Snapshot, ValueFacts};
use patsel_core::FeatureSet;
use patsel_ir::Source;
use patsel_library::Stage;
use patsel_patterns::model::{Program, Rule, RuleKind};
use patsel_rewrite::RuleInfo;
use patsel_tablegen::Diagnostic;
use std::ops::Range;

/// So many firings are listed for each line.
const HISTORY: usize = 6;

pub struct Case<'a> {
    pub source: &'a Source,
    /// The bytes of the line.
    pub subject: Range<u32>,
    pub recording: &'a Recording,
    /// It has the rule.
    pub program: &'a Program,
    pub is_opt: bool,
}

impl<'a> Case<'a> {
    pub fn verdict(&self, name: &str) -> Diagnostic {
        let forms: Vec<&Rule> = self.forms(name).collect();
        let rule = forms[0];
        if self.firings_on(self.subject.clone()).any(|fired| fired.name == name) {
            return self.at_rule(rule, "fires on {}", "");
        }
        if let Some(why) = patsel_patterns::interpreter::obstacle(self.program, rule) {
            return self.at_rule(rule, "does not fire on {}, and cannot be replayed to say why", why);
        }
        if is_engines_work(rule) {
            return self.at_rule(
                rule,
                "is never tried on {}",
                "the engine does this itself, as the rule says",
            );
        }
        let Some(features) = self.recording.snapshots.first().map(|snapshot| snapshot.features) else {
            return self.unseen(rule);
        };
        let available: Vec<&Rule> =
            forms.iter().copied().filter(|form| form.condition.holds(features)).collect();
        if available.is_empty() {
            return self.lacks_features(rule, features);
        }
        match rule.kind {
            RuleKind::Combine | RuleKind::Widen | RuleKind::Lower | RuleKind::AddressPat | RuleKind::Pat => {
                self.switched_off(rule).unwrap_or_else(|| self.judge(&available))
            }
            RuleKind::KnownBits | RuleKind::SignBits | RuleKind::DemandedBits => self.judge_fact(&available),
            RuleKind::Expand => self.judge_expansion(rule),
            RuleKind::Copy | RuleKind::Spill | RuleKind::Reload => self.too_late(rule, Pass::Allocate),
            RuleKind::Fuse | RuleKind::Retie => self.too_late(rule, Pass::Optimize),
            RuleKind::Invert => self.too_late(rule, Pass::Layout),
        }
    }

    /// A rule that states a fact changes nothing. The first of its kind that matches is the one that is asked.
    fn judge_fact(&self, forms: &[&Rule]) -> Diagnostic {
        let rule = forms[0];
        let mut snapshots =
            self.recording.snapshots.iter().filter(|snapshot| self.is_subject(&snapshot.values[0]));
        let matches = |rule: &Rule, snapshot: &Snapshot| replay(self.program, &[rule], snapshot).is_ok();
        let Some(snapshot) = snapshots.find(|snapshot| forms.iter().any(|form| matches(form, snapshot)))
        else {
            return self.judge(forms);
        };
        match self.program.rules_of(rule.kind).find(|(_, rival)| matches(rival, snapshot)) {
            Some((_, rival)) if rival.name != rule.name => self
                .at_rule(rule, "matches {}, but is not asked", "an earlier rule also matches")
                .label(rival.origin.span, format!("`{}` answers", rival.name)),
            _ => self.at_rule(rule, "applies to {}", ""),
        }
    }

    /// The rule serves `pass`, which works on registers and blocks.
    fn too_late(&self, rule: &Rule, pass: Pass) -> Diagnostic {
        let pass = pass.name();
        self.at_rule(
            rule,
            "is never tried on {}",
            &format!("the pass `{pass}` uses this, and knows no lines"),
        )
        .help(format!("`compile --print-after {pass}` shows what it made"))
    }

    fn judge(&self, forms: &[&Rule]) -> Diagnostic {
        let rule = forms[0];
        let snapshots =
            self.recording.snapshots.iter().rev().filter(|snapshot| self.is_subject(&snapshot.values[0]));
        let (mut matches, mut mismatches) = (Vec::new(), Vec::new());
        for snapshot in snapshots {
            match replay(self.program, forms, snapshot) {
                Err(mismatch) => mismatches.push((snapshot, mismatch)),
                Ok(()) => matches.push(snapshot),
            }
        }
        let tried: Vec<&Snapshot> =
            matches.iter().copied().filter(|seen| is_tried(rule, seen.pass)).collect();
        let decided = tried.iter().find(|seen| seen.winner.is_some() || !seen.turned_down.is_empty());
        if let Some(snapshot) = decided.or(tried.first()) {
            return self.passed_over(rule, snapshot);
        }
        // Widening starts from the line's own operation, and goes on to casts of its making.
        if rule.kind == RuleKind::Widen {
            mismatches.reverse();
        }
        // On a tie, the pass in which the rule is tried has the more telling snapshot, and then the later one.
        let nearest = mismatches
            .iter()
            .rev()
            .max_by_key(|(seen, mismatch)| (mismatch.progress, is_tried(rule, seen.pass)));
        let in_turn = mismatches.iter().rev().filter(|(seen, _)| is_tried(rule, seen.pass));
        match (matches.first(), in_turn.max_by_key(|(_, mismatch)| mismatch.progress), nearest) {
            (Some(_), Some((snapshot, mismatch)), _) if mismatch.progress > 0 => self
                .mismatch(rule, snapshot, mismatch)
                .note("it did match in another pass, where such rules are not tried"),
            (Some(snapshot), ..) => self.out_of_turn(rule, snapshot),
            (None, _, Some((snapshot, mismatch))) => self.mismatch(rule, snapshot, mismatch),
            (None, _, None) => self.unseen(rule),
        }
    }

    fn mismatch(&self, rule: &Rule, snapshot: &Snapshot, mismatch: &Complaint) -> Diagnostic {
        let mut message =
            Diagnostic::remark(self.title(rule, "does not match {}")).at(mismatch.span, &mismatch.text);
        if mismatch.span != rule.origin.span {
            message = message.label(rule.origin.span, "");
        }
        let mut lines = vec![self.subject.clone()];
        let mut listing = format!("in the pass `{}`, rules saw", snapshot.pass.name());
        for (seen, offset) in mismatch.visited.iter().filter_map(|seen| Some((seen, seen.offset?))) {
            listing += &format!("\n  {}  ; from line {}", seen.text, self.line(offset));
            if !lines.iter().any(|line| line.contains(&offset)) {
                let (before, after) = self.source.line_around(offset);
                lines.push(offset - before.len() as u32..offset + after.len() as u32);
            }
        }
        lines.into_iter().fold(message.note(listing), |message, line| self.with_history(message, line))
    }

    /// The rule matched when it was tried.
    fn passed_over(&self, rule: &Rule, snapshot: &Snapshot) -> Diagnostic {
        let message = |label: &str| self.at_rule(rule, "matches {}, but does not fire", label);
        if snapshot.turned_down.iter().any(|refused| refused.name == rule.name) {
            return message("what this builds was turned down")
                .note("a combine may not copy a `freeze`, or build what costs more on this subtarget than what dies")
                .help("an operand with another use does not die; `Cost` sets what an instruction costs");
        }
        let place = |name: &str| self.program.rules.values().iter().position(|rule| rule.name == name);
        match (snapshot.winner, &rule.rust_guard) {
            (Some(winner), _) if rule.kind == RuleKind::Lower => message("another lowering was chosen")
                .note(format!("the cheapest chain of lowerings on this subtarget starts with {winner}")),
            (Some(winner), guard) if guard.is_none() || place(winner.name) < place(&rule.name) => {
                self.outranked(message("an earlier rule also matches"), rule, winner)
            }
            (_, Some(guard)) => message(&format!("its `RustGuard`, `{guard}`, answered false")),
            _ if rule.kind == RuleKind::Lower => message("this was not chosen")
                .note("a lowering is used only if the subtarget can compile all that it builds, and has no cheaper way"),
            _ => message("a fact that it reads was less exact when it was tried"),
        }
    }

    fn outranked(&self, message: Diagnostic, rule: &Rule, winner: RuleInfo) -> Diagnostic {
        let Some(rival) = self.forms(winner.name).next() else {
            return message.note(format!("{winner} fires, as a target's combines come before the library's"));
        };
        // A record with several forms is as specific as the one that matched, which only a replay can tell.
        let snapshots = self.recording.snapshots.iter().filter(|snapshot| snapshot.winner == Some(winner));
        let snapshots: Vec<&Snapshot> =
            snapshots.filter(|snapshot| self.is_subject(&snapshot.values[0])).collect();
        let matches = |form: &&Rule| snapshots.iter().any(|seen| replay(self.program, &[form], seen).is_ok());
        let rival = self.forms(winner.name).find(matches).unwrap_or(rival);
        let rule = self.forms(&rule.name).find(matches).unwrap_or(rule);
        let lead = rival.specificity - rule.specificity;
        let reason = match lead {
            1.. => "it is more specific".to_owned(),
            _ if rival.cost < rule.cost => format!("it costs {}, against {}", rival.cost, rule.cost),
            _ => "it is as specific and as cheap, and is narrower or written first".to_owned(),
        };
        message.label(rival.origin.span, format!("`{}` fires, because {reason}", winner.name)).help(format!(
            "to prefer `{}`, raise its `AddedComplexity` by {}",
            rule.name,
            lead + 1
        ))
    }

    /// The rule matched only in passes that do not try it.
    fn out_of_turn(&self, rule: &Rule, snapshot: &Snapshot) -> Diagnostic {
        let message = |label: &str| self.at_rule(rule, "is never tried on {}", label);
        let message = match (rule.kind, snapshot.pass, self.absorber(snapshot)) {
            (RuleKind::Lower, Pass::Select, _) => {
                message("a `Pat` takes the operation, so it needs no lowering")
            }
            (RuleKind::AddressPat, ..) => message(
                "this matches, but no `Pat` takes the value as an address, or an earlier rule finds its parts",
            ),
            (RuleKind::Widen, ..) => message("only `compile` widens"),
            (RuleKind::Combine, ..) => {
                message("this matches only later, and only what lowering changes is combined again")
            }
            (.., Some(user)) => {
                message("this matches, but the operation is not selected on its own").note(user)
            }
            (RuleKind::Pat, Pass::Legalize, _) => message("this matches, but the operation is lowered").note(
                "an operation is spared only for a `Pat` that can fold its operands within its own block",
            ),
            (_, pass, _) => message(&format!(
                "this matches in the pass `{}`, but the operation is gone before its turn",
                pass.name()
            )),
        };
        self.with_history(message, self.subject.clone())
    }

    /// The rule of a user that did the work of the recorded value.
    fn absorber(&self, absorbed: &Snapshot) -> Option<String> {
        let value = absorbed.values[0].value;
        let users = self.recording.snapshots.iter().filter(|snapshot| snapshot.pass == Pass::Select);
        let depths =
            users.filter_map(|user| Some((user.values.iter().position(|seen| seen.value == value)?, user)));
        let (_, user) = depths.min_by_key(|(depth, _)| *depth).filter(|(depth, _)| *depth > 0)?;
        Some(format!("it is folded into line {} by {}", self.line(user.values[0].offset?), user.winner?))
    }

    fn unseen(&self, rule: &Rule) -> Diagnostic {
        let message = self.at_rule(rule, "is never tried on {}", "").note(
            "nor is any other: the line has no operation, or one that is dead, constant or equal to an earlier one",
        );
        self.with_history(message, self.subject.clone())
            .help("`compile --print-after prepare,combine` shows what is left")
    }

    fn lacks_features(&self, rule: &Rule, features: FeatureSet) -> Diagnostic {
        let all = self.program.subtargets.features.values();
        let changes = rule.condition.cases().iter().map(|case| {
            let missing = case.present - features;
            let is_implied = |&index: &usize| {
                missing
                    .indices()
                    .any(|other| other != index && all[other].implied.contains(FeatureSet::single(index)))
            };
            let added = missing.indices().filter(|index| !is_implied(index));
            let removed = case.absent.indices().filter(|&index| features.contains(FeatureSet::single(index)));
            let signed = added.map(|index| ('+', index)).chain(removed.map(|index| ('-', index)));
            signed.map(|(sign, index)| format!("{sign}{}", all[index].attribute)).collect::<Vec<_>>()
        });
        let fewest = changes.min_by_key(Vec::len).unwrap_or_default().join(",");
        self.at_rule(
            rule,
            "is not available on the subtarget of {}",
            &format!("this needs the features {fewest}"),
        )
        .note("a rule needs its own `Predicates`, and those of every instruction that it emits")
    }

    /// Some groups of combines are only for `opt`, and some only for `compile`.
    fn switched_off(&self, rule: &Rule) -> Option<Diagnostic> {
        let stage = if self.is_opt { Stage::Optimize } else { Stage::BeforeLegalization { cost: &|_| None } };
        let group = rule.group.as_deref().filter(|group| !stage.takes(group))?;
        let label =
            format!("the group `{group}` runs only in `{}`", if self.is_opt { "compile" } else { "opt" });
        Some(self.at_rule(rule, "is never tried on {}", &label))
    }

    pub(super) fn with_history(&self, message: Diagnostic, line: Range<u32>) -> Diagnostic {
        // Operands are selected after their users, so that has no bearing on them.
        let matters = |rule: &RuleInfo| line == self.subject || !matches!(rule.kind, "Pat" | "Expand");
        let fired =
            self.firings_on(line.clone()).filter(matters).map(|rule| format!("\n  {} {rule}", rule.kind));
        let fired: Vec<String> = fired.take(HISTORY + 1).collect();
        let (shown, more) =
            if fired.len() > HISTORY { (&fired[..HISTORY], "\n  ...") } else { (&fired[..], "") };
        match shown {
            [] => message,
            _ => message.note(format!(
                "these fired on line {}:{}{more}",
                self.line(line.start),
                shown.concat()
            )),
        }
    }

    pub(super) fn at_rule(&self, rule: &Rule, verb: &str, label: &str) -> Diagnostic {
        Diagnostic::remark(self.title(rule, verb)).at(rule.origin.span, label)
    }

    /// `verb` has `{}` for the line.
    fn title(&self, rule: &Rule, verb: &str) -> String {
        let line = format!("{}:{}", self.source.name, self.line(self.subject.start));
        format!("`{}` {}", rule.name, verb.replace("{}", &line))
    }

    pub(super) fn forms(&self, name: &str) -> impl Iterator<Item = &'a Rule> {
        self.program.rules.values().iter().filter(move |rule| rule.name == name)
    }

    pub(super) fn firings_on(&self, line: Range<u32>) -> impl Iterator<Item = RuleInfo> {
        self.recording
            .firings
            .iter()
            .filter(move |firing| line.contains(&firing.offset))
            .map(|firing| firing.rule)
    }

    fn is_subject(&self, seen: &ValueFacts) -> bool {
        seen.offset.is_some_and(|offset| self.subject.contains(&offset))
    }

    fn line(&self, offset: u32) -> usize {
        self.source.position(offset).line
    }
}

fn is_tried(rule: &Rule, pass: Pass) -> bool {
    match rule.kind {
        RuleKind::Combine => matches!(pass, Pass::Combine | Pass::Settle),
        RuleKind::Widen => pass == Pass::Prepare,
        RuleKind::Lower => pass == Pass::Legalize,
        _ => pass == Pass::Select,
    }
}
