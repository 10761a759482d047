//! Finds a short guard that makes a rule right, and excludes as little else as it can.
//!
//! `vocabulary` lists the conditions that can be written with the rule's names. `samples` draws inputs, and runs
//! the rule on them. `formula` joins conditions into the guard that holds on the most good samples and on no bad
//! one. Where the sampler then refutes the guarded rule, that sample and its neighbours are added, and it starts again.

mod formula;
mod samples;
mod vocabulary;

use patsel_meaning::{Expr, ExprType, Node, Unary};
use patsel_patterns::model::{Program, Rule};
use patsel_patterns::obligations::{Lanes, Obligation, Subject};
use patsel_patterns::sampling::Sampler;
use patsel_tablegen::Records;

use formula::Table;
use samples::Source;
use vocabulary::Vocabulary;

const MAX_ROUNDS: usize = 40;
/// How many guards that pass the samples may then be turned down.
const MAX_OFFERS: usize = 2;
/// Samples are drawn at so many of the rules' instances, of at most so many bits.
const MAX_SOURCES: usize = 12;
const MAX_WIDTH: u32 = 64;
const FIRST_DRAWS: usize = 6000;
/// In steps of the evaluator, over all instances.
const REFUTING_EFFORT: usize = 3_000_000;

/// A guard that no sample refutes.
pub struct Guard {
    pub text: String,
    /// For each of the rules, over its nodes.
    pub conditions: Vec<Expr>,
    /// Whether the rules' present guards seem to hold wherever it does.
    pub implies_old: bool,
}

/// Offers `accept` the best guard for all of `rules`, and a few others for as long as it declines.
pub fn search<T>(
    program: &Program,
    records: &Records,
    rules: &[&Rule],
    mut accept: impl FnMut(&Guard) -> Option<T>,
) -> Option<T> {
    let vocabulary = Vocabulary::of(program, records, rules);
    let probes: Vec<Rule> = rules.iter().map(|rule| vocabulary.probe(rule)).collect();
    let mut subjects: Vec<Subject> = probes.iter().flat_map(|probe| Subject::all(program, probe)).collect();
    subjects.retain(|subject| subject.width() <= MAX_WIDTH);
    let spread = subjects.iter().step_by(subjects.len().div_ceil(MAX_SOURCES).max(1));
    let mut sources: Vec<Source> = spread.filter_map(|subject| Source::new(*subject, &vocabulary)).collect();

    let mut table = Table::new(&vocabulary);
    let draws = FIRST_DRAWS / sources.len().max(1);
    table.add(sources.iter_mut().flat_map(|source| source.draw(draws)));
    let mut offers = 0;
    for _ in 0..MAX_ROUNDS {
        let formula = table.best()?;
        let text = table.text(&formula);
        let condition = vocabulary.parse(&text)?;
        let effort = REFUTING_EFFORT / subjects.len();
        let refuting = |subject: &Subject| {
            Source::new(*subject, &vocabulary)?.refute(&vocabulary.on(subject.rule, &condition), effort)
        };
        if let Some(samples) = subjects.iter().find_map(refuting) {
            table.add(samples);
            continue;
        }
        let conditions: Vec<Expr> = rules.iter().map(|rule| vocabulary.on(rule, &condition)).collect();
        let implies_old =
            rules.iter().zip(&conditions).all(|(rule, new)| implies(program, rule, new, &rule.guards));
        offers += 1;
        match accept(&Guard { text, conditions, implies_old }) {
            None if offers < MAX_OFFERS => table.forbid(&formula),
            accepted => return accepted,
        }
    }
    None
}

/// Whether no sample of the rule's left side, other than poison, satisfies `premise` and breaks one of `conclusions`.
pub fn implies(program: &Program, rule: &Rule, premise: &Expr, conclusions: &[Expr]) -> bool {
    conclusions.iter().all(|conclusion| {
        let negation =
            Node { kind: patsel_meaning::Kind::Unary(Unary::Not), operands: vec![conclusion.root().clone()] };
        let guards = [premise.conjuncts(), vec![Expr::new(negation, ExprType::Bool)]].concat();
        let rule = Rule { guards, ..rule.clone() };
        let subjects = Subject::all(program, &rule);
        subjects.iter().all(|&subject| {
            let Ok(mut obligation) = Obligation::of(subject, Lanes::Few, &[]) else { return false };
            obligation.fails = obligation.terms.bool(false);
            let mut sampler = Sampler::new(subject, &obligation);
            sampler.persist(REFUTING_EFFORT / subjects.len(), 0);
            !sampler.has_mattered()
        })
    })
}
