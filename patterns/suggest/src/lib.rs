//! Finds changes to the text of rules: a guard or a flag that mends a wrong rule, what a right one could keep or
//! do without, and patterns for a target's holes.
//!
//! The searches go by samples. What they find is then made as an edit, the file is read again, and every rule that
//! changed is proved. Only then is it a [`Suggestion`].

mod edits;
mod flags;
pub mod guard;
mod holes;

use std::cell::OnceCell;
use std::ops::Range;

use patsel_patterns::checks;
use patsel_patterns::digest::Digests;
use patsel_patterns::model::{Program, Rule};
use patsel_prover::{Outcome, Settings};
use patsel_tablegen::{Diagnostic, FileId, Records, Sources, Span};
use rustc_hash::FxHashSet;

use edits::Definition;

/// A change that has been proved.
#[derive(Clone, Debug)]
pub struct Suggestion {
    /// What to do, as in "add the guard `a < b`".
    pub title: String,
    /// The `def` or the claim that it is about.
    pub subject: Span,
    pub edit: Edit,
}

/// Pieces of one file, in order, and the text to put in place of each.
#[derive(Clone, Debug)]
pub struct Edit {
    pub file: FileId,
    pub pieces: Vec<(Range<usize>, String)>,
}

impl Edit {
    /// Spans in `sources` then lose their meaning.
    pub fn apply(&self, sources: &mut Sources) {
        let mut text = sources.text(sources.whole(self.file)).to_owned();
        self.pieces.iter().rev().for_each(|(bytes, new)| text.replace_range(bytes.clone(), new));
        sources.replace_text(self.file, &text);
    }
}

impl Suggestion {
    pub fn remark(&self) -> Diagnostic {
        Diagnostic::remark(&self.title).at(self.subject, "proved with that change")
    }
}

/// Makes suggestions for the rules of one root file.
pub struct Adviser<'a> {
    sources: &'a Sources,
    root: FileId,
    program: &'a Program,
    /// Evaluated again when they are first needed.
    records: OnceCell<Records>,
    settings: &'a Settings,
}

impl<'a> Adviser<'a> {
    /// `program` was loaded from `root`.
    pub fn new(
        sources: &'a Sources,
        root: FileId,
        program: &'a Program,
        settings: &'a Settings,
    ) -> Adviser<'a> {
        Adviser { sources, root, program, records: OnceCell::new(), settings }
    }

    fn records(&self) -> &Records {
        self.records.get_or_init(|| {
            patsel_patterns::records(&mut self.sources.clone(), self.root).unwrap_or_default()
        })
    }

    /// Ways to mend the refuted rules that are defined at `subject`, the best first. Each is sought when it is asked for.
    pub fn mends(&self, subject: Span) -> impl Iterator<Item = Suggestion> {
        [Self::without_flags, Self::with_guard].into_iter().filter_map(move |search| search(self, subject))
    }

    /// What the right rules that are defined at `subject` could keep, or do without.
    pub fn improvements(&self, subject: Span) -> Vec<Suggestion> {
        let Some((definition, rules)) = self.definition(subject) else { return Vec::new() };
        let mut changes = flags::additions(self.program, &rules, &definition);
        changes.extend(definition.guard_removals(self.when(rules[0])));
        // A guard or the lack of a flag may be there to end rewriting, which is no matter for a proof.
        let is_sound = |program: &Program| checks::run(program, &checks::Options::default()).is_ok();
        changes.into_iter().filter_map(|(title, edit)| self.proved(title, subject, edit, is_sound)).collect()
    }

    /// Patterns for what the target claims and cannot compile, as one suggestion.
    pub fn hole_fillers(&self) -> Option<Suggestion> {
        holes::fill(self)
    }

    fn without_flags(&self, subject: Span) -> Option<Suggestion> {
        let (definition, rules) = self.definition(subject)?;
        let (title, edit) = flags::removal(self.program, &rules, &definition)?;
        self.proved(title, subject, edit, |_| true)
    }

    fn with_guard(&self, subject: Span) -> Option<Suggestion> {
        let (definition, rules) = self.definition(subject)?;
        // The mistake is then the constant, which a guard would only hide.
        if rules.iter().any(|rule| rule.integers_for_floats().next().is_some()) {
            return None;
        }
        let when = self.when(rules[0]);
        guard::search(self.program, self.records(), &rules, |guard| {
            let (title, edit) = definition.with_guard(when, &guard.text, guard.implies_old)?;
            self.proved(title, subject, edit, |_| true)
        })
    }

    /// One `def` may make many rules, and an edit changes them all.
    fn definition(&self, subject: Span) -> Option<(Definition<'a>, Vec<&'a Rule>)> {
        let rules: Vec<&Rule> =
            self.program.rules.values().iter().filter(|rule| rule.origin.span == subject).collect();
        let definition = Definition::at(self.sources, subject).filter(|_| !rules.is_empty())?;
        Some((definition, rules))
    }

    /// The text between the brackets of the rule's `When`, unless that is the default.
    fn when(&self, rule: &Rule) -> Option<Span> {
        let record = self.records().iter().find(|record| record.span() == rule.origin.span)?;
        let code = record.value("When")?.as_code()?;
        (code.text.trim() != "true").then_some(code.span)
    }

    fn proved(
        &self,
        title: String,
        subject: Span,
        edit: Edit,
        accepts: impl Fn(&Program) -> bool,
    ) -> Option<Suggestion> {
        let edited = self.edited(&edit)?;
        (self.proves_changes(self.program, &edited) && accepts(&edited)).then_some(Suggestion {
            title,
            subject,
            edit,
        })
    }

    fn edited(&self, edit: &Edit) -> Option<Program> {
        let mut sources = self.sources.clone();
        edit.apply(&mut sources);
        patsel_patterns::load(&mut sources, self.root).ok()
    }

    /// Whether `new` has rules that `old` lacks, and all of them are proved.
    fn proves_changes(&self, old: &Program, new: &Program) -> bool {
        let (mut old_digests, mut new_digests) = (Digests::new(old), Digests::new(new));
        let is_own = |rule: &&Rule| !rule.origin.is_built_in;
        let known: FxHashSet<_> =
            old.rules.values().iter().filter(is_own).map(|rule| old_digests.of(rule)).collect();
        let own = new.rules.values().iter().filter(is_own);
        let changed: Vec<&Rule> = own.filter(|rule| !known.contains(&new_digests.of(rule))).collect();
        if changed.is_empty() || changed.iter().any(|rule| checks::refutes(new, rule)) {
            return false;
        }
        let settings = Settings { filters: Vec::new(), built_in: false, ..self.settings.clone() };
        let is_changed = |name: &str| changed.iter().any(|rule| rule.name == name);
        patsel_prover::prove_chosen(new, &settings, is_changed, |_, _| {})
            .is_ok_and(|report| report.rules.iter().all(|proof| matches!(proof.outcome, Outcome::Proved)))
    }
}
