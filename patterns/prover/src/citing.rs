//! Proves a rule from another over the same operands, as a remainder follows from the rule for its quotient.
//!
//! A rule is worth citing if it says what some product or quotient in the open question equals.

use std::collections::BTreeMap;
use std::mem::{Discriminant, discriminant};
use std::time::Duration;

use patsel_meaning::{Fact, Term, Terms};
use patsel_patterns::model::{Outcome, Rule};
use patsel_patterns::obligations::{Role, Subject, Unknown};

use crate::answer::NoAnswer;
use crate::instance::{Case, Verdict};
use crate::lemmas::Lemmas;
use crate::oracle::{Engine, Query};
use crate::strategy::Strategy;

impl Case<'_> {
    /// Shows `query` impossible. The cited rule is proved too, and may cite nothing itself.
    pub fn cite(&self, query: &Query, limit: Duration) -> Result<(), NoAnswer> {
        let mut no_answer = NoAnswer::Unsuited;
        if !self.obligation.terms.is_nonlinear(&[query.condition]) {
            return Err(no_answer);
        }
        for subject in self.neighbours() {
            let Ok(other) = Case::new(subject, self.oracle, Vec::new()) else { continue };
            let Some(remaining) = self.given(&other, query.condition) else { continue };
            match self.oracle.can_hold(&remaining, Engine::Lemmas(Lemmas::Identities), limit) {
                Ok(_) => {
                    let (mut open, limit) = (other.open_queries(), self.oracle.time_limit);
                    if let Verdict::Proved = other.decide(&mut open, None, limit, &mut Strategy::default()) {
                        return Ok(());
                    }
                }
                Err(NoAnswer::Unsuited) => {}
                Err(why) => no_answer = why,
            }
        }
        Err(no_answer)
    }

    /// The instances of shorter rules whose operands have the same names and types.
    fn neighbours(&self) -> impl Iterator<Item = Subject<'_>> {
        let Subject { program, rule, .. } = self.subject;
        let is_like = move |other: &&Rule| {
            matches!(other.outcome, Outcome::Replace(_))
                && other.kind == rule.kind
                && other.nodes.len() < rule.nodes.len()
                && other.right().next().is_some()
        };
        let (rules, own) = (program.rules.values().iter().filter(is_like), leaves(self.subject));
        let subjects = rules.flat_map(move |rule| {
            rule.instances.iter().map(move |instance| Subject { program, rule, instance })
        });
        subjects.filter(move |other| leaves(*other) == own)
    }

    /// That `condition` holds while `other` is right, if that bears on it. A rule is right for all of its unknowns,
    /// so it is sound to pair them with this rule's in any way.
    fn given(&self, other: &Case, condition: Term) -> Option<Query> {
        let (mut terms, mut copies) = (Terms::new(), BTreeMap::new());
        let (own, cited) = (&self.obligation, &other.obligation);
        let condition = terms.import(&own.terms, condition, |terms, variable| {
            *copies.entry(variable).or_insert(terms.variable(own.terms.width(variable)))
        });
        let fails = terms.import(&cited.terms, cited.fails, |terms, variable| {
            let wanted =
                cited.unknowns.iter().find(|unknown| unknown.term == variable).map(|it| other.identity(it));
            let twin = own.unknowns.iter().find(|unknown| Some(self.identity(unknown)) == wanted);
            let copy = twin.and_then(|twin| copies.get(&twin.term).copied());
            copy.unwrap_or_else(|| terms.variable(cited.terms.width(variable)))
        });
        let cone = terms.cone(&[condition]);
        let explains = |known: Term, new: Term| {
            cone.contains(&known)
                && !cone.contains(&new)
                && [known, new].iter().all(|it| terms.is_nonlinear(&[*it]))
        };
        let is_relevant =
            terms.comparisons(&[fails]).into_iter().any(|(a, b)| explains(a, b) || explains(b, a));
        let is_right = terms.not(fails);
        let both = terms.and(condition, is_right);
        is_relevant.then(|| Query::new(&terms, both))
    }

    /// What an unknown stands for, in words that do not depend on the rule.
    fn identity(&self, unknown: &Unknown) -> (Option<String>, u32, Discriminant<Role>, Option<Fact>, u32) {
        let fact = if let Role::Fact(fact, _) = unknown.role { Some(fact) } else { None };
        let name = self.subject.rule.nodes[unknown.node].name.clone();
        (name, unknown.lane, discriminant(&unknown.role), fact, self.obligation.terms.width(unknown.term))
    }
}

fn leaves(subject: Subject<'_>) -> BTreeMap<&str, patsel_core::Type> {
    let leaves = subject.rule.left().filter(|(_, node)| node.kind.operands().is_empty());
    leaves.filter_map(|(id, node)| Some((node.name.as_deref()?, subject.type_of(id)))).collect()
}
