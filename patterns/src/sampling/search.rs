//! The search for a sample on which a rule fails.
//!
//! Most random inputs fail a rule's guards, so a sample that does is repaired one guard at a time. Those that
//! pass are kept, and later samples are small steps from them, which walks along the edges of the guards.

use patsel_meaning::{Fact, Input, Program, Term, U256};

use super::draw::{Dice, ones};
use super::{Counterexample, Memory, Witness};
use crate::model::NodeKind;
use crate::obligations::{Obligation, Role, Subject, Unknown};

/// Effort is counted in steps of a [`Program`]. Drawing a value takes about as long as this many.
const DRAW_COST: usize = 8;
const MIN_SAMPLES: usize = 12;
const MAX_REPAIRS: usize = 24;
const KEPT_SAMPLES: usize = 16;
const MAX_COMPARISONS: usize = 64;

struct Variable {
    unknown: Unknown,
    width: u32,
    mask: u128,
    is_float: bool,
    is_guarded: bool,
}

/// A condition, with what the search can do about it.
struct Goal {
    term: Term,
    /// The operands of each comparison in it. They are roots of its program, from `first_root` on.
    comparisons: Vec<(Term, Term)>,
    first_root: usize,
    /// The variables that the whole depends on, then those of each comparison; found when first needed.
    levers: Vec<Option<Vec<usize>>>,
}

/// Some conditions, compiled over all of the sampler's variables. Root `n` is condition `n`.
struct Goals {
    program: Program,
    goals: Vec<Goal>,
    /// Where the other terms start among the roots.
    first_other: usize,
}

impl Goals {
    fn new(obligation: &Obligation, conditions: &[Term], others: &[Term]) -> Goals {
        let (mut roots, mut goals) = (conditions.to_vec(), Vec::new());
        for &term in conditions {
            let mut comparisons = obligation.terms.comparisons(&[term]);
            comparisons.retain(|(a, _)| obligation.terms.width(*a) > 1);
            comparisons.truncate(MAX_COMPARISONS);
            let first_root = roots.len();
            roots.extend(comparisons.iter().flat_map(|&(a, b)| [a, b]));
            goals.push(Goal { term, levers: vec![None; comparisons.len() + 1], comparisons, first_root });
        }
        let first_other = roots.len();
        roots.extend(others);
        Goals { program: Program::compile(&obligation.terms, &roots), goals, first_other }
    }
}

#[derive(Clone, Copy)]
enum Which {
    Guards,
    Failure,
}

pub struct Sampler<'a> {
    subject: Subject<'a>,
    obligation: &'a Obligation,
    variables: Vec<Variable>,
    /// The rule's guards, and last of all that the sample matters.
    guards: Goals,
    /// That any failure happens.
    failure: Goals,
    /// Variables that are divided, and whether as signed. The divisors are the first other terms of `failure`.
    dividends: Vec<(usize, bool)>,
    rounds: bool,
    constants: Vec<u128>,
    dice: Dice,
    values: Vec<U256>,
    memory: Memory,
    kept: Vec<Vec<U256>>,
    fired: Option<Vec<U256>>,
    samples: usize,
    spent: usize,
}

impl<'a> Sampler<'a> {
    pub fn new(subject: Subject<'a>, obligation: &'a Obligation) -> Sampler<'a> {
        let terms = &obligation.terms;
        let guards = [&obligation.guards[..], &[obligation.matters]].concat();
        let all = [&guards[..], &[obligation.fails]].concat();
        let (used, guarded) = (terms.variables(&all), terms.variables(&obligation.guards));
        let mut unknowns = obligation.unknowns.clone();
        unknowns.retain(|unknown| used.binary_search(&unknown.term).is_ok());
        unknowns.sort_unstable_by_key(|unknown| unknown.term);
        debug_assert_eq!(unknowns.len(), used.len(), "each variable is declared once");
        let variables = unknowns.into_iter().map(|unknown| Variable {
            unknown,
            width: terms.width(unknown.term),
            mask: ones(terms.width(unknown.term)),
            is_float: subject.type_of(unknown.node).is_float(),
            is_guarded: guarded.binary_search(&unknown.term).is_ok(),
        });
        let divisions = terms.divisions(&all).into_iter();
        let (dividends, divisors): (Vec<_>, Vec<_>) = divisions
            .filter_map(|(dividend, divisor, is_signed)| {
                Some(((used.binary_search(&dividend).ok()?, is_signed), divisor))
            })
            .unzip();
        Sampler {
            subject,
            obligation,
            variables: variables.collect(),
            guards: Goals::new(obligation, &guards, &used),
            failure: Goals::new(obligation, &[obligation.fails], &[&divisors[..], &used].concat()),
            dividends,
            rounds: terms.theories(&all).floats,
            constants: terms
                .constants(&all)
                .into_iter()
                .map(U256::as_u128)
                .filter(|value| *value > 2)
                .collect(),
            dice: Dice::default(),
            values: vec![U256::ZERO; used.len()],
            memory: Memory::default(),
            kept: Vec::new(),
            fired: None,
            samples: 0,
            spent: 0,
        }
    }

    /// Whether some sample has satisfied the guards.
    pub fn has_fired(&self) -> bool {
        self.fired.is_some()
    }

    /// Whether some sample has satisfied the guards with a left side that is neither undefined nor poison.
    pub fn has_mattered(&self) -> bool {
        !self.kept.is_empty()
    }

    /// What a variable was in the last few samples that mattered.
    pub fn recent_values(&self, variable: Term) -> Vec<U256> {
        let place = self.failure.program.variables().binary_search(&variable).ok();
        self.kept.iter().filter_map(|values| Some(values[place?])).collect()
    }

    /// Samples until about `effort` steps have been spent since the start.
    pub fn refute(&mut self, effort: usize) -> Option<Counterexample> {
        let bits: u32 = self.variables.iter().map(|variable| variable.width).sum();
        let is_plainly_right = self.obligation.failures.is_empty();
        let enough = if self.obligation.loads.is_empty() && bits < 16 { 8 << bits } else { usize::MAX };
        while self.samples < MIN_SAMPLES || self.spent < effort && self.samples < enough {
            if is_plainly_right && self.kept.len() >= MIN_SAMPLES {
                break;
            }
            if self.try_sample() {
                return self.counterexample();
            }
        }
        None
    }

    /// Spends up to `patience` on finding a sample that matters, and `effort` more on its neighbours if it does.
    pub fn persist(&mut self, patience: usize, effort: usize) -> Option<Counterexample> {
        while self.kept.is_empty() && self.spent < patience {
            if self.try_sample() {
                return self.counterexample();
            }
        }
        if self.kept.is_empty() { None } else { self.refute(self.spent + effort) }
    }

    fn counterexample(&self) -> Option<Counterexample> {
        let values = self.variables.iter().map(|variable| variable.unknown.term).zip(self.values.clone());
        Counterexample::confirm(self.obligation, values.collect(), self.memory.clone())
    }

    /// Up to `count` different ways in which the rule has fired.
    pub fn witnesses(&self, count: usize) -> Vec<Witness> {
        let readings = self.variables.iter().filter_map(|Variable { unknown, .. }| match unknown.role {
            Role::Value | Role::Condition(_) => Some((Input::Value(unknown.node.0), unknown.term)),
            Role::Fact(fact, reported) => Some((Input::Fact(fact, unknown.node.0), reported)),
            _ => None,
        });
        let is_read = |input: &Input| match input {
            Input::Value(node) => self.subject.rule.nodes.values()[*node as usize].kind != NodeKind::Value,
            _ => true,
        };
        let (inputs, mut roots): (Vec<Input>, Vec<Term>) =
            readings.filter(|(input, _)| is_read(input)).unzip();
        roots.extend(self.variables.iter().map(|variable| variable.unknown.term));
        let mut program = Program::compile(&self.obligation.terms, &roots);
        let mut witnesses: Vec<Witness> = Vec::new();
        for values in self.kept.iter().chain(&self.fired) {
            program.run(values, &mut |address| self.memory.byte(address));
            let witness = inputs
                .iter()
                .enumerate()
                .map(|(root, input)| (*input, program.result(root).as_u128()))
                .collect();
            if !witnesses.contains(&witness) {
                witnesses.push(witness);
            }
            if witnesses.len() == count {
                break;
            }
        }
        witnesses
    }

    /// Makes one sample, and says whether the rule fails on it.
    fn try_sample(&mut self) -> bool {
        self.propose();
        self.samples += 1;
        let last = self.guards.goals.len() - 1;
        let (mut unmet, mut has_tried_poison) = (self.first_unmet(), false);
        for _ in 0..MAX_REPAIRS {
            if unmet > last {
                break;
            }
            if unmet == last && !has_tried_poison {
                has_tried_poison = true;
                if self.fails() {
                    return true;
                }
            }
            let Some((variable, before)) = self.steer(Which::Guards, unmet) else { return false };
            match self.first_unmet() {
                now if now >= unmet => unmet = now,
                _ => {
                    self.values[variable] = before;
                    self.first_unmet();
                }
            }
        }
        if unmet <= last {
            return false;
        }
        if self.fails() {
            return true;
        }
        self.keep();
        if !self.dividends.is_empty() && self.try_dividend() {
            return true;
        }
        // The meanings have edges too: where a sum overflows, where two values compare equal.
        self.dice.one_in(2) && self.steer(Which::Failure, 0).is_some() && self.run_failure()
    }

    fn try_dividend(&mut self) -> bool {
        let place = self.dice.below(self.dividends.len() as u32) as usize;
        let (index, is_signed) = self.dividends[place];
        let divisor = self.failure.program.result(self.failure.first_other + place).as_u128();
        let dividend = self.dice.dividend(self.variables[index].width, divisor, is_signed);
        self.set(index, dividend);
        self.run_failure()
    }

    fn keep(&mut self) {
        if self.kept.len() < KEPT_SAMPLES {
            self.kept.push(self.values.clone());
        } else {
            let place = self.dice.below(KEPT_SAMPLES as u32) as usize;
            self.kept[place].copy_from_slice(&self.values);
        }
    }

    /// Starts from an example, from a sample that passed the guards, or from nothing.
    fn propose(&mut self) {
        let count = self.variables.len();
        self.memory = Memory::seeded(self.dice.word());
        let examples = &self.subject.rule.examples;
        let example = examples.get(self.samples / 2).or_else(|| {
            let is_due = !examples.is_empty() && self.kept.is_empty();
            is_due.then(|| &examples[self.samples % examples.len()])
        });
        let is_step = example.is_none() && count > 0 && !self.kept.is_empty() && !self.dice.one_in(3);
        if is_step {
            let parent = self.dice.below(self.kept.len() as u32) as usize;
            self.values.copy_from_slice(&self.kept[parent]);
        }
        for index in 0..count {
            let odds_of_keeping = if self.variables[index].is_guarded { 4 } else { 2 };
            if !is_step || self.dice.one_in(odds_of_keeping) {
                let value = self.draw(index);
                self.set(index, value);
            }
        }
        if is_step {
            let index = self.dice.below(count as u32) as usize;
            let value = self.dice.nudged(self.variables[index].width, self.values[index].as_u128());
            self.set(index, value);
        }
        for &(node, value) in example.into_iter().flatten() {
            let is_it = |unknown: Unknown| {
                unknown.node == node && matches!(unknown.role, Role::Value | Role::Condition(_))
            };
            if let Some(index) = self.variables.iter().position(|variable| is_it(variable.unknown)) {
                self.set(index, value as u128);
            }
        }
    }

    fn set(&mut self, index: usize, value: u128) {
        self.values[index] = U256::new(value & self.variables[index].mask);
    }

    fn draw(&mut self, index: usize) -> u128 {
        self.spent += DRAW_COST;
        let Variable { unknown, width, is_float, .. } = self.variables[index];
        let dice = &mut self.dice;
        match unknown.role {
            Role::Poison => dice.one_in(10) as u128,
            Role::Flag(_) => dice.one_in(4) as u128,
            Role::Condition(conditions) => dice.pick(conditions).to_bits() as u128,
            Role::Fact(Fact::Demanded, _) if dice.one_in(5) => u128::MAX,
            Role::Fact(Fact::KnownZeros | Fact::KnownOnes | Fact::SignBits | Fact::Alignment, _)
                if !dice.one_in(4) =>
            {
                u128::MAX
            }
            Role::Value if is_float && !dice.one_in(6) => dice.float(width),
            Role::Value if self.rounds && width >= 16 && dice.one_in(4) => {
                let top = width - 1 - dice.below(width / 4);
                dice.near_tie(width, top)
            }
            _ if width > 1 && dice.one_in(4) => {
                let other = dice.below(self.variables.len() as u32) as usize;
                match self.variables[other].width {
                    1 => dice.integer(width, &self.constants),
                    other_width => dice.related(width, self.values[other].as_u128(), other_width),
                }
            }
            _ => dice.integer(width, &self.constants),
        }
    }

    fn goals(&mut self, which: Which) -> &mut Goals {
        match which {
            Which::Guards => &mut self.guards,
            Which::Failure => &mut self.failure,
        }
    }

    /// Changes one variable that a goal depends on, going by its last run. Gives the variable and its old value.
    fn steer(&mut self, which: Which, goal: usize) -> Option<(usize, U256)> {
        let count = self.goals(which).goals[goal].comparisons.len() as u32;
        let is_aimed = count > 0 && (matches!(which, Which::Failure) || self.dice.one_in(2));
        let lever = if is_aimed { 1 + self.dice.below(count) as usize } else { 0 };
        let (terms, roll) = (&self.obligation.terms, self.dice.word() as usize);
        let Goals { program, goals, .. } = self.goals(which);
        let Goal { term, comparisons, first_root, levers } = &mut goals[goal];
        let variables = levers[lever].get_or_insert_with(|| {
            let roots = if is_aimed { comparisons[lever - 1].into() } else { [*term; 2] };
            let place = |variable| program.variables().binary_search(&variable).ok();
            terms.variables(&roots).into_iter().filter_map(place).collect()
        });
        let index = *variables.get(roll % variables.len().max(1))?;
        let operands = is_aimed
            .then(|| [0, 1].map(|side| program.result(*first_root + 2 * (lever - 1) + side).as_u128()));
        let before = self.values[index];
        let value = match operands {
            Some([a, b]) if self.variables[index].width > 1 => self.dice.aimed(before.as_u128(), a, b),
            _ => self.draw(index),
        };
        self.set(index, value);
        Some((index, before))
    }

    fn run(&mut self, which: Which) -> &Program {
        let program = match which {
            Which::Guards => &mut self.guards.program,
            Which::Failure => &mut self.failure.program,
        };
        self.spent += program.cost() + self.values.len() + DRAW_COST;
        program.run(&self.values, &mut |address| self.memory.byte(address));
        program
    }

    /// How many of the guards hold, counting from the first.
    fn first_unmet(&mut self) -> usize {
        let count = self.guards.goals.len();
        let program = self.run(Which::Guards);
        let mut met = 0;
        while met < count && program.holds(met) {
            met += 1;
        }
        met
    }

    /// Runs a sample that passes the guards.
    fn fails(&mut self) -> bool {
        if self.fired.is_none() {
            self.fired = Some(self.values.clone());
        }
        self.run_failure()
    }

    fn run_failure(&mut self) -> bool {
        self.run(Which::Failure).holds(0)
    }
}
