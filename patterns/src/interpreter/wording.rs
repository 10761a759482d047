//! Puts a mismatch into words.

use patsel_core::{Op, Type};
use patsel_meaning::{I256, Input};

use super::graph::{Bound, Context, Head};
use super::mismatch::{Cause, Mismatch};
use crate::model::{NodeId, NodeKind, ParameterId, Program, Rule};

/// How a graph's values are called in a message.
pub trait Names: Context {
    fn name(&self, value: Self::Value) -> String;

    /// `None` for a leaf.
    fn operation_name(&self, value: Self::Value) -> Option<&str>;

    /// How many uses a value has that has more than one.
    fn uses(&self, _value: Self::Value) -> String {
        "more".to_owned()
    }
}

impl<V: Copy + Eq> Mismatch<V> {
    /// What is wrong at its span. `None` if the rule may have matched, for all that the graph tells.
    pub fn complaint(&self, program: &Program, rule: &Rule, graph: &impl Names<Value = V>) -> Option<String> {
        Wording { program, rule, graph, mismatch: self }.complaint()
    }
}

struct Wording<'a, G: Names> {
    program: &'a Program,
    rule: &'a Rule,
    graph: &'a G,
    mismatch: &'a Mismatch<G::Value>,
}

impl<G: Names> Wording<'_, G> {
    fn complaint(&self) -> Option<String> {
        let name = |value: &G::Value| self.graph.name(*value);
        Some(match &self.mismatch.cause {
            Cause::Unlike(node, found) => {
                format!(
                    "expected {}, found {}",
                    self.wanted(&self.rule.nodes[*node].kind),
                    self.describe(*found)
                )
            }
            Cause::TwoValues(first, second) => {
                format!(
                    "this must be one value wherever it is named, but is {} and {}",
                    name(first),
                    name(second)
                )
            }
            Cause::Cond { wanted, found } => {
                format!("expected `{}`, found `{}`", wanted.name(), found.name())
            }
            Cause::NoOperand => "this lies deeper than `explain` looks".to_owned(),
            Cause::LacksFlags(value, flags) => {
                let words: Vec<&str> = flags.iter().map(|(_, word)| word).collect();
                format!("{} lacks the flag `{}`", name(value), words.join(" "))
            }
            Cause::OtherUses(value) => {
                format!("this must have one use, and {} has {}", name(value), self.graph.uses(*value))
            }
            Cause::Unfoldable(value) if self.graph.head(*value) == Head::Op(Op::LOAD) => format!(
                "{} cannot be folded: a load must be plain, have one use, and be in its user's block with no write between",
                name(value)
            ),
            Cause::Unfoldable(value) => {
                format!("{} cannot be folded: it has an effect, or its user is in another loop", name(value))
            }
            Cause::Features => "the subtarget lacks this rule's features".to_owned(),
            Cause::Mode => {
                format!(
                    "this has no types in the mode {}",
                    self.program.subtargets.modes[self.graph.mode()].name
                )
            }
            Cause::Type(value, taken) => {
                let taken = std::collections::BTreeSet::from_iter(taken);
                let taken: Vec<String> = taken.into_iter().map(Type::to_string).collect();
                let ty = self.graph.ty(*value);
                format!("the rule was checked with {} here, and {} is {ty}", taken.join(", "), name(value))
            }
            Cause::Guard(inputs) => format!("this does not hold{}", self.inputs(inputs)),
            Cause::NoValue(inputs) => format!("this has no value{}", self.inputs(inputs)),
            Cause::Undecided => return None,
        })
    }

    fn wanted(&self, kind: &NodeKind) -> String {
        match kind {
            NodeKind::Op(node) => format!("`{}`", self.program.operation(node.op).name),
            NodeKind::Literal(number) => number.to_string(),
            NodeKind::Constant => "a constant".to_owned(),
            NodeKind::Symbol => "a symbol".to_owned(),
            NodeKind::FrameSlot => "a stack slot".to_owned(),
            _ => "an instruction".to_owned(),
        }
    }

    fn inputs(&self, inputs: &[(Input, I256)]) -> String {
        let mut shown: Vec<String> = Vec::new();
        for text in inputs.iter().filter_map(|&(input, value)| self.input(input, value)) {
            if !shown.contains(&text) {
                shown.push(text);
            }
        }
        if shown.is_empty() { String::new() } else { format!(" for {}", shown.join(", ")) }
    }

    fn input(&self, input: Input, value: I256) -> Option<String> {
        let bound = |node: u32| *self.mismatch.bound.get(node as usize)?;
        let called = |node: u32| match &self.rule.nodes[NodeId(node)].name {
            Some(name) => Some(name.clone()),
            None if node == self.rule.root.0 => Some("result".to_owned()),
            None => Some(self.graph.name(bound(node)?.value()?)),
        };
        Some(match input {
            Input::Value(node) if let Some(Bound::Cond(cond)) = bound(node) => {
                format!("{} = {}", called(node)?, cond.name())
            }
            Input::Value(node) => format!("{} = {value}", called(node)?),
            Input::Width(node) => format!("width({}) = {value}", called(node)?),
            Input::Lanes(node) => format!("lanes({}) = {value}", called(node)?),
            Input::Parameter(id) => {
                format!("{} = {value}", self.program.subtargets.parameters[ParameterId(id)].name)
            }
            Input::Fact(fact, node) if fact.is_mask() => format!("{fact}({}) = {value:#x}", called(node)?),
            Input::Fact(fact, node) if fact.is_bool() => {
                format!("{fact}({}) = {}", called(node)?, value != 0)
            }
            Input::Fact(fact, node) => format!("{fact}({}) = {value}", called(node)?),
        })
    }

    fn describe(&self, value: G::Value) -> String {
        match self.graph.operation_name(value) {
            Some(word) => format!("`{word}` ({})", self.graph.name(value)),
            None => self.graph.name(value),
        }
    }
}
