//! The freedom that floats have: which NaN comes out, and under `nsz` which zero.
//!
//! A rule must be right whatever its right side chooses, but its left side need only be *able* to give the same.
//! The choices are few, so a failure is stated once for each of the left side's, and must happen for all.

use patsel_meaning::{Choice, Term, Terms};

use super::builder::Builder;
use super::{Failure, Role};
use crate::model::{NodeId, Outcome};

/// Past this many combinations the innermost choices stay fixed. That can refute a right rule, but proves no wrong one.
const MAX_COMBINATIONS: u32 = 256;

impl Builder<'_> {
    /// Declares every choice, and lets the left side make those that are its own.
    pub fn grant_choices(&mut self, failures: &mut [Failure]) {
        let mut choices = [self.lowering.choices(), &self.zero_signs].concat();
        choices.sort_by_key(|choice| choice.variable);
        choices
            .iter()
            .for_each(|choice| self.declare(choice.variable, Role::Choice, NodeId(choice.owner), 0));
        let is_free = |choice: &Choice| {
            let owner = NodeId(choice.owner);
            matches!(self.rule.outcome, Outcome::Replace(_))
                && self.rule.is_left(owner)
                && !self.surroundings.is_seen[owner]
        };
        let (free, given): (Vec<Choice>, Vec<Choice>) = choices.into_iter().partition(is_free);
        let terms = self.terms();
        for Group { places, choices } in groups(terms, failures, &free) {
            let any = places
                .iter()
                .fold(terms.bool(false), |so_far, place| terms.or(so_far, failures[*place].when));
            let is_unavoidable = whatever_is_chosen(terms, any, &choices, &given);
            // A counterexample shows the left side with its first choices.
            let first: Vec<_> =
                choices.iter().map(|it| (it.variable, terms.zero(terms.width(it.variable)))).collect();
            for place in places {
                let when = terms.substitute(&[failures[place].when], &first)[0];
                failures[place].when = terms.and(when, is_unavoidable);
            }
        }
    }
}

/// Failures that one set of choices must avoid together.
struct Group {
    places: Vec<usize>,
    choices: Vec<Choice>,
}

fn groups(terms: &Terms, failures: &[Failure], free: &[Choice]) -> Vec<Group> {
    let mut groups: Vec<Group> = Vec::new();
    for (place, failure) in failures.iter().enumerate().filter(|_| !free.is_empty()) {
        let variables = terms.variables(&[failure.when]);
        let is_read = |choice: &Choice| variables.binary_search(&choice.variable).is_ok();
        let mut group =
            Group { places: vec![place], choices: free.iter().copied().filter(is_read).collect() };
        for overlapping in groups.extract_if(.., |other| other.choices.iter().any(is_read)) {
            group.places.extend(overlapping.places);
            group.choices.extend(overlapping.choices.into_iter().filter(|choice| !is_read(choice)));
        }
        group.choices.sort_by_key(|choice| choice.variable);
        groups.extend(Some(group).filter(|group| !group.choices.is_empty()));
    }
    groups
}

/// That `fails` holds for all values of `free`.
fn whatever_is_chosen(terms: &mut Terms, fails: Term, free: &[Choice], given: &[Choice]) -> Term {
    // Most often it is enough to choose what the right side does for the same arithmetic.
    let imitate = |choice: &Choice| {
        let is_twin = |other: &&Choice| (other.plain, other.options) == (choice.plain, choice.options);
        let zero = terms.zero(terms.width(choice.variable));
        (choice.variable, given.iter().find(is_twin).map_or(zero, |twin| twin.variable))
    };
    let mut values: Vec<(Term, Term)> = free.iter().map(imitate).collect();
    let mut always = terms.substitute(&[fails], &values)[0];

    let grow = |count: &mut u32, choice: &Choice| {
        *count *= choice.options;
        (*count <= MAX_COMBINATIONS).then_some(*count)
    };
    let counts: Vec<u32> = free.iter().rev().scan(1, grow).collect();
    let (varied, combinations) = (counts.len(), counts.last().copied().unwrap_or(0));
    for mut combination in 0..combinations {
        if terms.as_constant(always).is_some_and(|holds| holds == 0) {
            break;
        }
        for (choice, (_, value)) in free.iter().zip(&mut values).rev().take(varied) {
            *value = terms.constant(terms.width(choice.variable), combination % choice.options);
            combination /= choice.options;
        }
        let still_fails = terms.substitute(&[fails], &values)[0];
        always = terms.and(always, still_fails);
    }
    always
}
