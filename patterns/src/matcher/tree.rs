//! Orders the tests.

use std::collections::VecDeque;

use patsel_core::Type;
use rustc_hash::FxHashMap;

use super::constraints::{Bindings, Candidate, Constraint};
use super::{Binding, Decision, Key, Matcher, Order, Test};
use crate::model::BindingId;

/// How many candidates a test may reach past to take in later ones. The bound keeps the work linear.
const MOST_PASSED: usize = 12;
/// How many of a candidate's constraints are looked at for each step, for the same reason.
const MOST_WEIGHED: usize = 32;

impl Candidate {
    /// The constraints that may be tested soon. Each comes after all those that it must wait for.
    fn next_constraints(&self) -> &[Constraint] {
        &self.constraints[..self.constraints.len().min(MOST_WEIGHED)]
    }
}

/// Steps that try `candidates` as if one after another.
pub(super) fn steps(bindings: &Bindings, mut candidates: VecDeque<Candidate>) -> Vec<Decision> {
    let mut steps = Vec::new();
    while let Some(first) = candidates.front() {
        let ready =
            first.next_constraints().iter().filter(|constraint| is_ready(bindings, first, constraint));
        let choices = ready.map(|constraint| (constraint, sharers(bindings, &candidates, constraint)));
        // Of equals, the first is nearest the root.
        let best = choices.rev().max_by_key(|(constraint, sharers)| merit(&candidates, constraint, sharers));
        match best.map(|(constraint, sharers)| (constraint.clone(), sharers)) {
            Some((constraint, sharers)) => {
                steps.push(branch(bindings, constraint, take(&mut candidates, &sharers)))
            }
            None => steps.extend(
                candidates.pop_front().map(|Candidate { rule, nodes, .. }| Decision::Try { rule, nodes }),
            ),
        }
    }
    steps
}

/// How early a test should come.
fn merit(candidates: &VecDeque<Candidate>, constraint: &Constraint, sharers: &[usize]) -> impl Ord + use<> {
    let rank = match constraint {
        Constraint::Is(Matcher::ROOT, Key::Op(_)) => 2,
        // A loop repeats all that is inside it.
        Constraint::BothOrders(_) => 0,
        _ => 1,
    };
    // Left until after a switch, a test that all agree on would be made in each arm.
    let is_agreed = sharers.iter().all(|&place| candidates[place].next_constraints().contains(constraint));
    (rank, sharers.len(), is_agreed)
}

fn branch(bindings: &Bindings, constraint: Constraint, candidates: Vec<Candidate>) -> Decision {
    let mut arms: Vec<(Constraint, VecDeque<Candidate>)> = Vec::new();
    let mut places = FxHashMap::default();
    for mut candidate in candidates {
        let place = candidate.constraints.iter().position(|own| is_decided_with(own, &constraint));
        let own = candidate.constraints.remove(place.expect("it was chosen for sharing the constraint"));
        let key = if let Constraint::Is(_, key) = own { Some(key) } else { None };
        let arm = *places.entry(key).or_insert_with(|| {
            arms.push((own, VecDeque::new()));
            arms.len() - 1
        });
        arms[arm].1.push_back(candidate);
    }
    let mut arms = arms.into_iter().map(|(own, candidates)| (own, steps(bindings, candidates)));
    match constraint {
        Constraint::Is(on, _) => {
            let keyed =
                arms.filter_map(
                    |(own, steps)| if let Constraint::Is(_, key) = own { Some((key, steps)) } else { None },
                );
            Decision::Switch { on, arms: keyed.collect() }
        }
        Constraint::Test(test) => {
            Decision::If { test, then: arms.next().map(|(_, steps)| steps).unwrap_or_default() }
        }
        Constraint::BothOrders(of) => {
            Decision::BothOrders { of, then: arms.next().map(|(_, steps)| steps).unwrap_or_default() }
        }
    }
}

/// Removes the candidates in these places, which are rising.
fn take(candidates: &mut VecDeque<Candidate>, places: &[usize]) -> Vec<Candidate> {
    let (mut taken, mut passed) = (Vec::new(), Vec::new());
    for (place, candidate) in candidates.drain(..places.last().map_or(0, |last| last + 1)).enumerate() {
        if places[taken.len()] == place { &mut taken } else { &mut passed }.push(candidate);
    }
    passed.into_iter().rev().for_each(|candidate| candidates.push_front(candidate));
    taken
}

/// The places of the candidates that one test of the first one's `constraint` can serve. One may overtake
/// another only if no value matches both.
fn sharers(bindings: &Bindings, candidates: &VecDeque<Candidate>, constraint: &Constraint) -> Vec<usize> {
    // In a shared loop, a later rule in one order would come before an earlier rule in the other.
    if matches!(constraint, Constraint::BothOrders(_)) {
        return vec![0];
    }
    let (mut sharers, mut passed) = (Vec::new(), Vec::<&Candidate>::new());
    for (place, candidate) in candidates.iter().enumerate() {
        let shares = candidate.next_constraints().iter().any(|own| is_decided_with(own, constraint));
        if shares && passed.iter().all(|earlier| are_exclusive(bindings, earlier, candidate)) {
            sharers.push(place);
        } else if passed.len() < MOST_PASSED {
            passed.push(candidate);
        } else {
            break;
        }
    }
    sharers
}

fn is_decided_with(first: &Constraint, second: &Constraint) -> bool {
    match (first, second) {
        (Constraint::Is(a, a_key), Constraint::Is(b, b_key)) => a == b && a_key.is_of_kind(*b_key),
        _ => first == second,
    }
}

/// Whether the operations that `constraint` looks into are known.
fn is_ready(bindings: &Bindings, candidate: &Candidate, constraint: &Constraint) -> bool {
    let is_known = |value: BindingId| {
        !candidate
            .next_constraints()
            .iter()
            .any(|open| matches!(open, Constraint::Is(at, Key::Op(_)) if *at == value))
    };
    let is_reached = |mut binding: BindingId| {
        while let Some(parent) = bindings.table[binding].parent() {
            let varies = matches!(
                bindings.table[binding],
                Binding::EitherOperand { .. } | Binding::Cond { order: Order::Either, .. }
            );
            if !is_known(parent)
                || varies && candidate.next_constraints().contains(&Constraint::BothOrders(parent))
            {
                return false;
            }
            binding = parent;
        }
        true
    };
    match *constraint {
        Constraint::Is(at, Key::Op(_) | Key::Type(_) | Key::Cond(_)) => is_reached(at),
        Constraint::Is(at, Key::Bits(_))
        | Constraint::BothOrders(at)
        | Constraint::Test(Test::Negative(at, _) | Test::Flags(at, _) | Test::OneUse(at)) => {
            is_known(at) && is_reached(at)
        }
        Constraint::Test(ref test) => test.bindings().all(is_reached),
    }
}

fn are_exclusive(bindings: &Bindings, first: &Candidate, second: &Candidate) -> bool {
    first
        .next_constraints()
        .iter()
        .any(|a| second.next_constraints().iter().any(|b| contradict(bindings, a, b)))
}

fn contradict(bindings: &Bindings, first: &Constraint, second: &Constraint) -> bool {
    if let (Constraint::Is(a, a_key), Constraint::Is(b, b_key)) = (first, second) {
        return a == b && a_key.is_of_kind(*b_key) && a_key != b_key && bindings.is_fixed(*a);
    }
    match (types_of(first), types_of(second)) {
        (Some((a, a_types)), Some((b, b_types))) if a == b && bindings.is_fixed(a) => {
            !a_types.iter().any(|a| b_types.iter().any(|b| a.lane() == b.lane()))
        }
        _ => false,
    }
}

fn types_of(constraint: &Constraint) -> Option<(BindingId, &[Type])> {
    match constraint {
        Constraint::Is(of, Key::Type(ty)) => Some((*of, std::slice::from_ref(ty))),
        Constraint::Test(Test::TypeAmong { of, types, .. }) => Some((*of, types)),
        _ => None,
    }
}
