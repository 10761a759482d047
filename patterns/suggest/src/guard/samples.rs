//! Runs a rule on drawn inputs, and notes what a guard would have seen of each.

use patsel_meaning::{Expr, Fact, I256, Input, Program as Steps, Term, U256};
use patsel_patterns::model::{NodeId, ParameterId, Rule};
use patsel_patterns::obligations::{Lanes, Obligation, Role, Subject, Unknown};
use patsel_patterns::sampling::{Dice, Memory, Sampler};

use super::vocabulary::Vocabulary;

/// How many steps are tried from a counterexample, and how many of them are kept.
const NEIGHBOURS: usize = 300;
const KEPT_NEIGHBOURS: usize = 40;

pub struct Sample {
    /// For each of the vocabulary's inputs.
    pub inputs: Vec<I256>,
    /// The rule is wrong here. Otherwise it is right, on a left side that is not poison.
    pub is_bad: bool,
}

/// Where an input's value is after a run.
enum Reading {
    Fixed(I256),
    Root(usize),
}

/// Draws the samples of one instance.
pub struct Source<'a> {
    subject: Subject<'a>,
    obligation: Obligation,
    /// Its first roots say whether the rule fires, matters and fails.
    steps: Steps,
    /// One for each variable of `steps`.
    unknowns: Vec<Unknown>,
    readings: Vec<Reading>,
    constants: Vec<u128>,
    dice: Dice,
}

impl<'a> Source<'a> {
    /// The subject's rule is a [`Vocabulary::probe`].
    pub fn new(subject: Subject<'a>, vocabulary: &Vocabulary) -> Option<Source<'a>> {
        let obligation = Obligation::of(subject, Lanes::Few, &[]).ok()?;
        let mut roots = vec![obligation.fires, obligation.matters, obligation.fails];
        let mut reading = |input: Input| {
            let node = input.binding().map(|binding| vocabulary.node(subject.rule, binding));
            match term_of(&obligation, input, node) {
                Some(term) => {
                    roots.push(term);
                    Reading::Root(roots.len() - 1)
                }
                None => Reading::Fixed(fixed_value(subject, input, node)),
            }
        };
        let readings = vocabulary.inputs.iter().map(|input| reading(*input)).collect();
        let steps = Steps::compile(&obligation.terms, &roots);
        let declared =
            |term: &Term| obligation.unknowns.iter().find(|unknown| unknown.term == *term).copied();
        let unknowns = steps.variables().iter().map(declared).collect::<Option<_>>()?;
        let constants = obligation.terms.constants(&roots).into_iter().map(U256::as_u128).collect();
        Some(Source { subject, obligation, steps, unknowns, readings, constants, dice: Dice::default() })
    }

    /// Some are steps from good ones, which finds more of a rare kind, and the edge of where the rule is right.
    pub fn draw(&mut self, count: usize) -> Vec<Sample> {
        let (mut samples, mut good) = (Vec::new(), Vec::<Vec<U256>>::new());
        for _ in 0..count * 8 {
            let values = if !good.is_empty() && self.dice.one_in(3) {
                let parent = self.dice.below(good.len() as u32) as usize;
                self.step(&good[parent])
            } else {
                let mut values = vec![U256::ZERO; self.unknowns.len()];
                (0..values.len()).for_each(|index| values[index] = self.value(index, &values));
                values
            };
            let found = self.run(&values);
            if found.first().is_some_and(|sample| !sample.is_bad) {
                good.push(values);
            }
            samples.extend(found);
            if samples.len() >= count {
                break;
            }
        }
        samples
    }

    /// Bad samples around one that `guard` lets through, if the sampler finds any.
    pub fn refute(&mut self, guard: &Expr, effort: usize) -> Option<Vec<Sample>> {
        // The idle guards come first, so both obligations give their unknowns the same roles in the same order.
        let guards = [self.subject.rule.guards.clone(), guard.conjuncts()].concat();
        let rule = Rule { guards, ..self.subject.rule.clone() };
        let subject = Subject { rule: &rule, ..self.subject };
        let obligation = Obligation::of(subject, Lanes::Few, &[]).ok()?;
        let found = Sampler::new(subject, &obligation).refute(effort)?;
        let terms: Vec<Term> = obligation.unknowns.iter().map(|unknown| unknown.term).collect();
        let all = Steps::compile(&obligation.terms, &terms);
        let values = found.values_for(&all);
        let value_of = |unknown: &Unknown| {
            let place = self.obligation.unknowns.iter().position(|own| own.term == unknown.term)?;
            Some(values[all.variables().binary_search(terms.get(place)?).ok()?])
        };
        let mut values: Vec<U256> =
            self.unknowns.iter().map(|unknown| value_of(unknown).unwrap_or_default()).collect();

        let mut samples = self.run(&values);
        for _ in 0..NEIGHBOURS {
            let next = self.step(&values);
            let found = self.run(&next);
            let is_admitted = |sample: &Sample| sample.is_bad && self.admits(guard, sample);
            if found.iter().any(is_admitted) && samples.len() < KEPT_NEIGHBOURS {
                values = next;
                samples.extend(found);
            }
        }
        Some(samples)
    }

    fn admits(&self, guard: &Expr, sample: &Sample) -> bool {
        // The idle guards name the inputs over the rule's nodes, in the vocabulary's order.
        let place = |input| self.subject.rule.guards.iter().position(|idle| idle.inputs() == [input]);
        guard.evaluate(|input| sample.inputs.get(place(input)?).copied()).is_ok_and(|holds| holds != 0)
    }

    /// Nothing if the sample tells nothing. A bad one comes again with all its bits known, which rules out more guards.
    fn run(&mut self, values: &[U256]) -> Vec<Sample> {
        let mut samples = Vec::from_iter(self.run_once(values));
        let strongest = self.unknowns.iter().zip(values).map(|(unknown, value)| match unknown.role {
            Role::Fact(Fact::KnownZeros | Fact::KnownOnes | Fact::SignBits, _) => U256::MAX,
            _ => *value,
        });
        let strongest: Vec<U256> = strongest.collect();
        if samples.first().is_some_and(|sample| sample.is_bad) && strongest != values {
            samples.extend(self.run_once(&strongest).filter(|sample| sample.is_bad));
        }
        samples
    }

    fn run_once(&mut self, values: &[U256]) -> Option<Sample> {
        self.steps.run(values, &mut |address| Memory::default().byte(address));
        let [fires, matters, is_bad] = [0, 1, 2].map(|root| self.steps.holds(root));
        let read = |reading: &Reading| match reading {
            Reading::Fixed(value) => *value,
            Reading::Root(root) => self.steps.result(*root).as_i256(),
        };
        (fires && (matters || is_bad))
            .then(|| Sample { inputs: self.readings.iter().map(read).collect(), is_bad })
    }

    fn step(&mut self, from: &[U256]) -> Vec<U256> {
        let mut values = from.to_vec();
        let chosen = self.dice.below(values.len().max(1) as u32) as usize;
        for index in 0..values.len() {
            if index == chosen && self.dice.one_in(3) {
                values[index] = values[index].wrapping_add(self.dice.pick(&[U256::ONE, U256::MAX]));
            } else if index == chosen || self.dice.one_in(4) {
                values[index] = self.value(index, &values);
            }
        }
        values
    }

    /// Facts are drawn as analyses find them: often nothing, else mostly bits at one end.
    fn value(&mut self, index: usize, others: &[U256]) -> U256 {
        let Unknown { term, role, .. } = self.unknowns[index];
        let (terms, dice) = (&self.obligation.terms, &mut self.dice);
        let width = terms.width(term).min(128);
        let low = u128::MAX >> (127 - dice.below(width));
        let other = dice.below(others.len() as u32) as usize;
        let other_width = terms.width(self.unknowns[other].term).min(128);
        U256::from(match role {
            Role::Poison => dice.one_in(30).into(),
            Role::Flag(_) => dice.one_in(3).into(),
            Role::Condition(conditions) => dice.pick(conditions).to_bits().into(),
            Role::Fact(Fact::Demanded, _) if dice.one_in(2) => {
                dice.pick(&[low, low, !(low >> 1), low ^ low >> 1])
            }
            Role::Fact(Fact::Demanded, _) => u128::MAX,
            Role::Fact(Fact::SignBits, _) => dice.pick(&[0, u128::MAX, u128::MAX]),
            Role::Fact(..) => dice.pick(&[0, 0, u128::MAX, u128::MAX, low, !low, !low]),
            _ if width > 3 && other_width > 3 && dice.one_in(4) => {
                dice.related(width, others[other].as_u128() & u128::MAX >> (128 - other_width), other_width)
            }
            _ if dice.one_in(5) => dice.below(width).into(),
            _ => dice.integer(width, &self.constants),
        })
    }
}

fn term_of(obligation: &Obligation, input: Input, node: Option<NodeId>) -> Option<Term> {
    let mut own = obligation.unknowns.iter().filter(|unknown| Some(unknown.node) == node);
    own.find_map(|unknown| match (input, unknown.role) {
        (Input::Value(_), Role::Value | Role::Condition(_)) => Some(unknown.term),
        (Input::Fact(Fact::Has(wanted), _), Role::Flag(flag)) if wanted == flag => Some(unknown.term),
        (Input::Fact(wanted, _), Role::Fact(fact, reported)) if wanted == fact => Some(reported),
        _ => None,
    })
}

/// The value of an input that the instance decides.
fn fixed_value(subject: Subject, input: Input, node: Option<NodeId>) -> I256 {
    match (input, node) {
        (Input::Parameter(id), _) => subject.program.subtargets.parameters[ParameterId(id)].values
            [subject.instance.modes.first()]
        .into(),
        (Input::Width(_), Some(node)) => subject.type_of(node).width().into(),
        (Input::Lanes(_), Some(node)) => subject.type_of(node).lanes().into(),
        (Input::Fact(Fact::Has(flag), _), Some(node)) => {
            subject.rule.nodes[node].kind.as_op().is_some_and(|written| written.flags.contains(flag)).into()
        }
        _ => I256::ZERO,
    }
}
