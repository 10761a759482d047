//! A sample on which a rule fails: confirmed, made small, and put into words.

use std::collections::BTreeMap;

use patsel_meaning::{Fact, Program, Term, U256};
use patsel_tablegen::Diagnostic;

use super::draw::scramble;
use super::notation;
use crate::model::{NodeId, NodeKind};
use crate::obligations::{Failure, Notation, Obligation, Role, Shown, Subject, Unknown};

/// Making a counterexample small takes at most this many steps of a [`Program`].
const SHRINKING_EFFORT: usize = 2_000_000;
const MAX_INPUTS_SHOWN: usize = 16;

/// Some bytes that are given, and elsewhere a function of the address.
#[derive(Clone, Debug, Default)]
pub struct Memory {
    seed: u64,
    given: Vec<(u64, u8)>,
}

impl Memory {
    pub fn given(given: Vec<(u64, u8)>) -> Memory {
        Memory { seed: 0, given }
    }

    pub(super) fn seeded(seed: u64) -> Memory {
        Memory { seed, given: Vec::new() }
    }

    pub fn byte(&self, address: u64) -> u8 {
        if let Some((_, byte)) = self.given.iter().find(|(at, _)| *at == address) {
            return *byte;
        }
        let bits = scramble(self.seed ^ address);
        // One memory in four holds only the bytes that edge values are made of.
        if self.seed % 4 == 1 { [0, 0, 0xff, 0xff, 0x80, 0x7f, 1, 0][bits as usize % 8] } else { bits as u8 }
    }
}

#[derive(Clone, Debug)]
pub struct Counterexample {
    /// A place in [`Obligation::failures`].
    failure: usize,
    /// A variable that is not here is zero.
    values: BTreeMap<Term, U256>,
    memory: Memory,
}

impl Counterexample {
    /// Runs the obligation. If it does fail, gives the failure with the simplest values found for it.
    pub fn confirm(
        obligation: &Obligation,
        values: BTreeMap<Term, U256>,
        memory: Memory,
    ) -> Option<Counterexample> {
        let mut found = Counterexample { failure: 0, values, memory };
        let conditions: Vec<Term> = obligation.failures.iter().map(|failure| failure.when).collect();
        found.failure = found.evaluate(obligation, &conditions).iter().position(|happens| *happens != 0)?;
        found.shrink(obligation);
        Some(found)
    }

    fn evaluate(&self, obligation: &Obligation, roots: &[Term]) -> Vec<U256> {
        let mut program = Program::compile(&obligation.terms, roots);
        program.run(&self.values_for(&program), &mut |address| self.memory.byte(address));
        (0..roots.len()).map(|root| program.result(root)).collect()
    }

    /// A value for each of the program's variables.
    pub fn values_for(&self, program: &Program) -> Vec<U256> {
        program.variables().iter().map(|term| self.values.get(term).copied().unwrap_or_default()).collect()
    }

    /// Lowers one value at a time, or all that are equal together, for as long as the rule still fails.
    fn shrink(&mut self, obligation: &Obligation) {
        let mut program = Program::compile(&obligation.terms, &[obligation.failures[self.failure].when]);
        let mut values = self.values_for(&program);
        let mut runs_left = SHRINKING_EFFORT / (program.cost() + values.len() + 1);
        let mut has_shrunk = true;
        while std::mem::take(&mut has_shrunk) {
            for index in 0..values.len() {
                let old = values[index];
                let set_bits = (0..256 - old.leading_zeros()).rev().map(|bit| old & !(U256::ONE << bit));
                let smaller = (0..4)
                    .map(U256::new)
                    .chain([old >> 1])
                    .chain(set_bits)
                    .chain([old.saturating_sub(U256::ONE)]);
                let alone = smaller.filter(|new| *new < old).flat_map(|new| [(new, false), (new, true)]);
                for (new, with_equals) in alone.take(runs_left) {
                    let changes = |at: usize| at == index || with_equals && values[at] == old;
                    let trial: Vec<U256> =
                        (0..values.len()).map(|at| if changes(at) { new } else { values[at] }).collect();
                    program.run(&trial, &mut |address| self.memory.byte(address));
                    runs_left -= 1;
                    if program.holds(0) {
                        (values, has_shrunk) = (trial, true);
                        break;
                    }
                }
            }
        }
        self.values = program.variables().iter().copied().zip(values).collect();
    }

    pub fn failure<'a>(&self, obligation: &'a Obligation) -> &'a Failure {
        &obligation.failures[self.failure]
    }

    /// The inputs and then the results, each as a label and a value.
    pub fn lines(&self, subject: Subject<'_>, obligation: &Obligation) -> Vec<(String, String)> {
        let mut unknowns: Vec<&Unknown> = obligation.unknowns.iter().collect();
        unknowns.sort_by_key(|unknown| {
            (!matches!(unknown.role, Role::Value | Role::Condition(_)), unknown.node, unknown.lane)
        });
        let inputs = unknowns.into_iter().filter_map(|unknown| self.show(subject, obligation, unknown));
        let inputs: Vec<Shown> = inputs.take(MAX_INPUTS_SHOWN).collect();
        let line = |shown: &Shown| {
            let values = self.evaluate(obligation, &[shown.value, shown.poison.unwrap_or(shown.value)]);
            let text = match shown.poison.is_some() && values[1] != 0 {
                true => "poison".to_owned(),
                false => {
                    notation::write(values[0].as_u128(), obligation.terms.width(shown.value), shown.notation)
                }
            };
            (shown.label.clone(), text)
        };
        inputs.iter().chain(&self.failure(obligation).shown).map(line).collect()
    }

    /// The line for an unknown, unless it has no bearing on the failure.
    fn show(&self, subject: Subject<'_>, obligation: &Obligation, unknown: &Unknown) -> Option<Shown> {
        let Unknown { term, role, node, lane } = *unknown;
        let (ty, name) = (subject.type_of(node), name_of(subject, node));
        let value = self.values.get(&term).copied();
        Some(match role {
            Role::Value => {
                let is_poison = |other: &&Unknown| {
                    matches!(other.role, Role::Poison) && (other.node, other.lane) == (node, lane)
                };
                let poison = obligation.unknowns.iter().find(is_poison).map(|other| other.term);
                let kind = &subject.rule.nodes[node].kind;
                let is_lane = ty.is_vector() && *kind == NodeKind::Value;
                // Of a vector's many lanes, those that are zero are left out.
                let is_set = |term| self.values.get(&term).is_some_and(|value| *value != 0);
                if is_lane && !is_set(term) && !poison.is_some_and(is_set) {
                    return None;
                }
                let is_address = matches!(kind, NodeKind::Symbol | NodeKind::FrameSlot | NodeKind::Block);
                let notation = if is_address { Notation::Hex } else { Notation::Value(ty.lane()) };
                Shown {
                    label: if is_lane { format!("{name}[{lane}]") } else { name },
                    value: term,
                    poison,
                    notation,
                }
            }
            Role::Condition(_) => Shown::new(name, term, Notation::Condition),
            Role::Flag(flag) if value? != 0 => Shown::new(
                format!("{name} has {}", flag.iter().next()?.1),
                term,
                Notation::Words("no", "yes"),
            ),
            Role::Fact(fact, reported) => {
                let notation = match fact {
                    Fact::SignBits | Fact::Alignment => Notation::Count,
                    _ if fact.is_bool() => Notation::Words("false", "true"),
                    _ => Notation::Hex,
                };
                Shown::new(format!("{fact}({})", name.trim_start_matches('$')), reported, notation)
            }
            Role::Above(register) if value? != 0 => {
                Shown::new(format!("{name}'s register"), register, Notation::Hex)
            }
            Role::Changed(changed) if value? != 0 => {
                Shown::new(format!("changed {name}"), changed, Notation::Value(ty.lane()))
            }
            _ => return None,
        })
    }

    pub fn explain(&self, subject: Subject<'_>, obligation: &Obligation) -> Diagnostic {
        let (rule, failure, lines) =
            (subject.rule, self.failure(obligation), self.lines(subject, obligation));
        let mut error = rule.error(format!("rule `{}` is wrong: {}", rule.name, failure.fault), "");
        if let Some(node) = failure.node {
            error = error.label(rule.nodes[node].span, "here");
        }
        let column = lines.iter().map(|(label, _)| label.len()).max().unwrap_or(0);
        let table: String =
            lines.iter().map(|(label, value)| format!("\n  {label:>column$} = {value}")).collect();
        let has_vector =
            rule.left().any(|(id, node)| node.kind == NodeKind::Value && subject.type_of(id).is_vector());
        let aside = if has_vector { " (other lanes are 0)" } else { "" };
        let table = if lines.is_empty() { " any input" } else { &table };
        error = error.note(format!("counterexample at {}{aside}:{table}", subject.describe()));
        let has_stray_bits = lines.iter().any(|(label, _)| label.ends_with("'s register"));
        match failure
            .help
            .or(has_stray_bits.then_some("the bits of a register above a narrow value are unknown"))
        {
            Some(help) => error.help(help),
            None => error,
        }
    }
}

fn name_of(subject: Subject<'_>, id: NodeId) -> String {
    let node = &subject.rule.nodes[id];
    match (&node.name, &node.kind) {
        (Some(name), _) => format!("${name}"),
        _ if id == subject.rule.root => "result".to_owned(),
        (_, NodeKind::Op(node)) => format!("({} ...)", subject.program.operation(node.op).name),
        (_, NodeKind::Value) => "an operand".to_owned(),
        (_, NodeKind::AnyCond) => "the condition".to_owned(),
        _ => "a constant".to_owned(),
    }
}
