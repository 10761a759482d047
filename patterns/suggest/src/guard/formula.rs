//! Which conditions hold on which samples, and the best guard that can be made of them.

use patsel_meaning::{Fact, I256, Input};
use rustc_hash::FxHashMap;

use super::samples::Sample;
use super::vocabulary::{Quantity, Use, Vocabulary};

const MAX_ALTERNATIVES: usize = 3;
/// How many unsound conjunctions are extended: those of one condition, and those of two.
const BEAMS: [usize; 2] = [120, 30];
/// A word more must let the rule fire this much more often.
const WORD_PRICE: f64 = 1.015;
/// An alternative is long, so it must add at least this share to what the guard admits.
const WORTHWHILE: f64 = 0.08;
/// Fewer good samples than this are more likely a coincidence than a case.
const LEAST_SUPPORT: u32 = 4;

#[derive(Clone, Copy)]
enum Relation {
    Less,
    AtMost,
    Equal,
    Unequal,
    /// With a third mask, if there is one.
    Disjoint(Option<usize>),
    Holds,
    Fails,
}

/// A relation between quantities, and the samples on which it holds.
struct Condition {
    relation: Relation,
    operands: [usize; 2],
    cost: u32,
    /// It reads known bits, sign bits or demanded bits.
    needs_analysis: bool,
    /// It asks whether an operation has a flag.
    is_flag: bool,
    good: Vec<u64>,
    bad: Vec<u64>,
}

/// Alternatives, each of conditions that must all hold.
pub type Formula = Vec<Vec<usize>>;

pub struct Table<'a> {
    vocabulary: &'a Vocabulary<'a>,
    conditions: Vec<Condition>,
    /// For each quantity, its values by those of its inputs, which most samples share with others.
    memos: Vec<FxHashMap<Vec<I256>, Option<i128>>>,
    /// The samples that there are, as a condition that always holds.
    good: Vec<u64>,
    bad: Vec<u64>,
}

/// Some conditions, and the samples on which all hold.
struct Conjunction {
    members: Vec<usize>,
    cost: u32,
    good: Vec<u64>,
    bad: Vec<u64>,
}

fn common(first: &[u64], second: &[u64]) -> u32 {
    first.iter().zip(second).map(|(first, second)| (first & second).count_ones()).sum()
}

fn intersection(first: &[u64], second: &[u64]) -> Vec<u64> {
    first.iter().zip(second).map(|(first, second)| first & second).collect()
}

impl<'a> Table<'a> {
    pub fn new(vocabulary: &'a Vocabulary<'a>) -> Table<'a> {
        let quantities = &vocabulary.quantities;
        let is_analysis =
            |input: &Input| matches!(input, Input::Fact(fact, _) if !matches!(fact, Fact::Has(_)));
        let is_analysed: Vec<bool> =
            quantities.iter().map(|own| own.expr.inputs().iter().any(is_analysis)).collect();
        let mut conditions = Vec::new();
        let mut add = |relation, first: usize, second: usize| {
            let cost = match relation {
                Relation::Holds => quantities[first].cost,
                Relation::Fails => quantities[first].cost + 1,
                Relation::Disjoint(third) => {
                    [first, second].iter().chain(&third).map(|at| quantities[*at].cost + 1).sum()
                }
                _ => quantities[first].cost + quantities[second].cost + 1,
            };
            let third = if let Relation::Disjoint(third) = relation { third } else { None };
            let needs_analysis = [first, second].into_iter().chain(third).any(|at| is_analysed[at]);
            conditions.push(Condition {
                needs_analysis,
                is_flag: matches!(quantities[first].expr.inputs()[..], [Input::Fact(Fact::Has(_), _)]),
                relation,
                operands: [first, second],
                cost,
                good: Vec::new(),
                bad: Vec::new(),
            });
        };
        let reads = |quantity: &Quantity, test: fn(&Input) -> bool| quantity.expr.inputs().iter().any(test);
        let varies: Vec<bool> = quantities
            .iter()
            .map(|own| reads(own, |input| matches!(input, Input::Value(_) | Input::Fact(..))))
            .collect();
        let is_demand =
            |at: &usize| quantities[*at].used_as == Use::Mask && quantities[*at].text == "demanded(result)";
        let demanded = (0..quantities.len()).find(is_demand);
        for (first, quantity) in quantities.iter().enumerate() {
            if quantity.used_as == Use::Test {
                add(Relation::Holds, first, first);
                // That something is not known is no reason for a rule to be right.
                if !reads(quantity, |input| matches!(input, Input::Fact(..))) {
                    add(Relation::Fails, first, first);
                }
                continue;
            }
            let others =
                (first + 1..quantities.len()).filter(|at| quantities[*at].used_as == quantity.used_as);
            for second in others.filter(|second| varies[first] || varies[*second]) {
                let (left, right) = if varies[first] { (first, second) } else { (second, first) };
                if quantity.used_as == Use::Mask {
                    add(Relation::Disjoint(None), left, right);
                    demanded
                        .filter(|at| second < *at)
                        .inspect(|at| add(Relation::Disjoint(Some(*at)), left, right));
                    continue;
                }
                add(Relation::Equal, left, right);
                for relation in [Relation::Less, Relation::AtMost] {
                    add(relation, left, right);
                    add(relation, right, left);
                }
                // An analysis may know less at any time, so that it differs from something is a coincidence.
                if !is_analysed[left] && !is_analysed[right] {
                    add(Relation::Unequal, left, right);
                }
            }
        }
        Table {
            vocabulary,
            conditions,
            memos: vec![FxHashMap::default(); quantities.len()],
            good: Vec::new(),
            bad: Vec::new(),
        }
    }

    pub fn add(&mut self, samples: impl IntoIterator<Item = Sample>) {
        let (bad, good): (Vec<Sample>, Vec<Sample>) = samples.into_iter().partition(|sample| sample.is_bad);
        for batch in good.chunks(64).chain(bad.chunks(64)) {
            let columns: Vec<Column> = (0..self.memos.len()).map(|place| self.column(place, batch)).collect();
            let is_bad = batch[0].is_bad;
            if is_bad { &mut self.bad } else { &mut self.good }.push(u64::MAX >> (64 - batch.len()));
            for condition in &mut self.conditions {
                let word = condition.evaluate(&columns);
                if is_bad { &mut condition.bad } else { &mut condition.good }.push(word);
            }
        }
    }

    fn column(&mut self, place: usize, batch: &[Sample]) -> Column {
        let Quantity { expr, used_as, .. } = &self.vocabulary.quantities[place];
        let inputs = expr.inputs();
        let places = Vec::from_iter(
            inputs.iter().filter_map(|input| self.vocabulary.inputs.iter().position(|own| own == input)),
        );
        let evaluate = |values: &Vec<I256>| {
            let value =
                expr.evaluate(|input| Some(values[inputs.iter().position(|own| *own == input)?])).ok()?;
            let saturated = if value < 0 { i128::MIN } else { i128::MAX };
            Some(if *used_as == Use::Mask { value.as_i128() } else { value.try_into().unwrap_or(saturated) })
        };
        let mut column = Column { values: [0; 64], defined: 0 };
        for (row, sample) in batch.iter().enumerate() {
            let values = places.iter().map(|at| sample.inputs[*at]).collect();
            if let Some(value) = *self.memos[place].entry(values).or_insert_with_key(evaluate) {
                column.values[row] = value;
                column.defined |= 1 << row;
            }
        }
        column
    }

    /// Keeps a formula from being chosen again.
    pub fn forbid(&mut self, formula: &Formula) {
        if let Some(last) = formula.last().and_then(|conjunction| conjunction.last()) {
            self.conditions[*last].good.fill(0);
        }
    }

    pub fn best(&self) -> Option<Formula> {
        let (mut formula, mut left, mut admitted) = (Formula::new(), self.good.clone(), 0);
        while formula.len() < MAX_ALTERNATIVES {
            // A guard that needs no fact says why the rule is right. What an analysis could add is a coincidence.
            let needs_fact = |at: &usize| self.conditions[*at].needs_analysis || self.conditions[*at].is_flag;
            let may_analyse = formula.first().is_none_or(|first| first.iter().any(needs_fact));
            let Some(found) = self.best_conjunction(&left, may_analyse) else { break };
            let gained = common(&found.good, &left);
            if f64::from(gained) < WORTHWHILE * f64::from(admitted) {
                break;
            }
            admitted += gained;
            left.iter_mut().zip(&found.good).for_each(|(left, taken)| *left &= !taken);
            formula.push(found.members);
        }
        formula.extend(self.flag_for_analysis(&formula, &left));
        Some(formula).filter(|formula| !formula.is_empty())
    }

    /// An alternative of `formula` again, with a flag in place of what it asks the analyses. Few random samples keep
    /// a flag's promise, so it is worth more than its share of `wanted`.
    fn flag_for_analysis(&self, formula: &Formula, wanted: &[u64]) -> Option<Vec<usize>> {
        let flags = || (0..self.conditions.len()).filter(|&at| self.conditions[at].is_flag);
        let variants = formula.iter().flat_map(|members| {
            let start =
                Conjunction { members: Vec::new(), cost: 0, good: wanted.to_vec(), bad: self.bad.clone() };
            let plain = members.iter().filter(|&&at| !self.conditions[at].needs_analysis);
            let plain = plain.fold(start, |base, &at| self.extended(&base, at));
            flags().map(move |flag| self.extended(&plain, flag))
        });
        let support = |variant: &Conjunction| common(&variant.good, &variant.good);
        let sound = variants.filter(|variant| variant.bad.iter().all(|&word| word == 0));
        sound.max_by_key(support).filter(|best| support(best) >= LEAST_SUPPORT).map(|best| best.members)
    }

    /// The one that holds on no bad sample and, for its length, on the most of `wanted`.
    fn best_conjunction(&self, wanted: &[u64], may_analyse: bool) -> Option<Conjunction> {
        let start =
            Conjunction { members: Vec::new(), cost: 0, good: wanted.to_vec(), bad: self.bad.clone() };
        let (mut beam, mut best, mut best_score) = (vec![start], None, 0.0);
        let worth = |good: u32, cost: u32| f64::from(good) / WORD_PRICE.powi(cost as i32);
        let share = |good: u32, bad: u32| (f64::from(good) / f64::from(good + bad)).ln();
        let first_share = share(common(wanted, wanted), common(&self.bad, &self.bad));
        let supports: Vec<u32> =
            self.conditions
                .iter()
                .map(|condition| {
                    if may_analyse || !condition.needs_analysis { common(wanted, &condition.good) } else { 0 }
                })
                .collect();
        for width in BEAMS.into_iter().chain([0]) {
            let mut promising: Vec<(f64, &Conjunction, usize)> = Vec::new();
            for base in &beam {
                let old_bad = common(&base.bad, &base.bad);
                for (index, condition) in self.conditions.iter().enumerate() {
                    let cost = base.cost + condition.cost + 2;
                    if worth(supports[index], cost) <= best_score {
                        continue;
                    }
                    let good = common(&base.good, &condition.good);
                    if good < LEAST_SUPPORT || worth(good, cost) <= best_score {
                        continue;
                    }
                    match common(&base.bad, &condition.bad) {
                        0 => (best, best_score) = (Some(self.extended(base, index)), worth(good, cost)),
                        bad if bad == old_bad || width == 0 => {}
                        bad => promising.push((
                            worth(good, cost) * (share(good, bad) - first_share),
                            base,
                            index,
                        )),
                    }
                }
            }
            promising.sort_by(|first, second| second.0.total_cmp(&first.0));
            let mut next: Vec<Conjunction> = Vec::new();
            for (_, base, index) in promising.into_iter().take(8 * width) {
                let new = self.extended(base, index);
                if next.len() < width
                    && next.iter().all(|known| known.good != new.good || known.bad != new.bad)
                {
                    next.push(new);
                }
            }
            beam = next;
        }
        best
    }

    fn extended(&self, base: &Conjunction, index: usize) -> Conjunction {
        let condition = &self.conditions[index];
        Conjunction {
            members: [&base.members[..], &[index]].concat(),
            cost: base.cost + condition.cost + 2,
            good: intersection(&base.good, &condition.good),
            bad: intersection(&base.bad, &condition.bad),
        }
    }

    pub fn text(&self, formula: &Formula) -> String {
        let conjunction = |members: &Vec<usize>| {
            let texts = members.iter().map(|at| self.conditions[*at].text(&self.vocabulary.quantities));
            texts.collect::<Vec<_>>().join(" && ")
        };
        formula.iter().map(conjunction).collect::<Vec<_>>().join(" || ")
    }
}

/// A quantity's values on up to 64 samples.
struct Column {
    values: [i128; 64],
    defined: u64,
}

impl Condition {
    fn evaluate(&self, columns: &[Column]) -> u64 {
        let [first, second] = self.operands.map(|at| &columns[at]);
        let word =
            |test: &dyn Fn(usize) -> bool| (0..64).fold(0, |word, at| word | u64::from(test(at)) << at);
        let (a, b) = (&first.values, &second.values);
        let holds = match self.relation {
            Relation::Less => word(&|at| a[at] < b[at]),
            Relation::AtMost => word(&|at| a[at] <= b[at]),
            Relation::Equal => word(&|at| a[at] == b[at]),
            Relation::Unequal => word(&|at| a[at] != b[at]),
            Relation::Disjoint(None) => word(&|at| a[at] & b[at] == 0),
            Relation::Disjoint(Some(third)) => word(&|at| a[at] & b[at] & columns[third].values[at] == 0),
            Relation::Holds => word(&|at| a[at] != 0),
            Relation::Fails => word(&|at| a[at] == 0),
        };
        holds & first.defined & second.defined
    }

    fn text(&self, quantities: &[Quantity]) -> String {
        let [a, b] = self.operands.map(|at| &quantities[at].text);
        let is_fixed =
            quantities[self.operands[0]].expr.inputs().iter().all(|input| matches!(input, Input::Width(_)));
        match self.relation {
            Relation::Less if is_fixed => format!("{b} > {a}"),
            Relation::AtMost if is_fixed => format!("{b} >= {a}"),
            Relation::Less => format!("{a} < {b}"),
            Relation::AtMost => format!("{a} <= {b}"),
            Relation::Equal => format!("{a} == {b}"),
            Relation::Unequal => format!("{a} != {b}"),
            Relation::Disjoint(None) => format!("{a} & {b} == 0"),
            Relation::Disjoint(Some(third)) => format!("{} & {a} & {b} == 0", quantities[third].text),
            Relation::Holds => a.clone(),
            Relation::Fails if a.contains(" == ") => a.replace(" == ", " != "),
            Relation::Fails => format!("!{a}"),
        }
    }
}
