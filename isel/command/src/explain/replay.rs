//! Runs a rule on a snapshot, and puts the test that failed into words.

use patsel_backend::recording::{Snapshot, ValueFacts};
use patsel_core::{FeatureSet, Flags, Op, Type};
use patsel_meaning::{Fact, I256, Input};
use patsel_patterns::interpreter::{Bound, Cause, Context, Graph, Head, Mismatch, attempt};
use patsel_patterns::model::{ModeId, NodeId, NodeKind, ParameterId, Program, Rule};
use patsel_tablegen::Span;

/// The first test that failed.
pub struct Complaint<'a> {
    /// How many passed before it.
    pub progress: usize,
    /// The part of the rule that failed, and what is wrong with it.
    pub span: Span,
    pub text: String,
    /// The values that were looked at, the root last.
    pub visited: Vec<&'a ValueFacts>,
}

/// Succeeds if one of a rule's `forms` matches. Otherwise it complains of the one that got furthest.
pub fn replay<'a>(program: &Program, forms: &[&Rule], snapshot: &'a Snapshot) -> Result<(), Complaint<'a>> {
    let mode = program.subtargets.mode_of(snapshot.features).unwrap_or(ModeId(0));
    let mut graph = Replay { program, snapshot, mode };
    let mut nearest: Option<Complaint> = None;
    for rule in forms {
        let mismatch = attempt(program, rule, &mut graph, 0).err();
        let Some(complaint) = mismatch.and_then(|mismatch| graph.complaint(rule, &mismatch)) else {
            return Ok(());
        };
        if nearest.as_ref().is_none_or(|nearest| nearest.progress < complaint.progress) {
            nearest = Some(complaint);
        }
    }
    nearest.map_or(Ok(()), Err)
}

/// Its values are places in the snapshot's list.
struct Replay<'a, 'p> {
    program: &'p Program,
    snapshot: &'a Snapshot,
    mode: ModeId,
}

impl<'a> Replay<'a, '_> {
    fn seen(&self, place: usize) -> &'a ValueFacts {
        &self.snapshot.values[place]
    }

    /// `None` if the rule may have matched, for all that the snapshot tells.
    fn complaint(&self, rule: &Rule, mismatch: &Mismatch<usize>) -> Option<Complaint<'a>> {
        let name = |place: &usize| self.name(*place);
        let mut places: Vec<usize> = mismatch.bound.iter().filter_map(|bound| (*bound)?.value()).collect();
        let text = match &mismatch.cause {
            Cause::Unlike(node, found) => {
                format!("expected {}, found {}", self.wanted(&rule.nodes[*node].kind), self.describe(*found))
            }
            Cause::TwoValues(first, second) => {
                places.insert(0, *second);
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
                format!("this must have one use, and {} has {}", name(value), self.seen(*value).uses)
            }
            Cause::Unfoldable(value) if self.seen(*value).operation.op == Op::LOAD => format!(
                "{} cannot be folded: a load must be plain, have one use, and be in its user's block with no write between",
                name(value)
            ),
            Cause::Unfoldable(value) => {
                format!("{} cannot be folded: it has an effect, or its user is in another loop", name(value))
            }
            Cause::Features => "the subtarget lacks this rule's features".to_owned(),
            Cause::Mode => {
                format!("this has no types in the mode {}", self.program.subtargets.modes[self.mode].name)
            }
            Cause::Type(value, taken) => {
                let taken = std::collections::BTreeSet::from_iter(taken);
                let taken: Vec<String> = taken.into_iter().map(Type::to_string).collect();
                let ty = self.ty(*value);
                format!("the rule was checked with {} here, and {} is {ty}", taken.join(", "), name(value))
            }
            Cause::Guard(inputs) => format!("this does not hold{}", self.inputs(rule, mismatch, inputs)),
            Cause::NoValue(inputs) => format!("this has no value{}", self.inputs(rule, mismatch, inputs)),
            Cause::Undecided => return None,
        };
        let is_first = |(at, place): &(usize, &usize)| !places[..*at].contains(place);
        let visited =
            places.iter().enumerate().filter(is_first).map(|(_, place)| self.seen(*place)).collect();
        Some(Complaint { progress: mismatch.progress, span: mismatch.span, text, visited })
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

    fn inputs(&self, rule: &Rule, mismatch: &Mismatch<usize>, inputs: &[(Input, I256)]) -> String {
        let mut shown: Vec<String> = Vec::new();
        for text in inputs.iter().filter_map(|&(input, value)| self.input(rule, mismatch, input, value)) {
            if !shown.contains(&text) {
                shown.push(text);
            }
        }
        if shown.is_empty() { String::new() } else { format!(" for {}", shown.join(", ")) }
    }

    fn input(&self, rule: &Rule, mismatch: &Mismatch<usize>, input: Input, value: I256) -> Option<String> {
        let bound = |node: u32| *mismatch.bound.get(node as usize)?;
        let called = |node: u32| match &rule.nodes[NodeId(node)].name {
            Some(name) => Some(name.clone()),
            None if node == rule.root.0 => Some("result".to_owned()),
            None => Some(self.name(bound(node)?.value()?)),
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

    fn describe(&self, place: usize) -> String {
        match self.seen(place).operation_name {
            Some(word) if !is_leaf(self.seen(place)) => format!("`{word}` ({})", self.name(place)),
            _ => self.name(place),
        }
    }

    fn name(&self, place: usize) -> String {
        let seen = self.seen(place);
        if is_leaf(seen) { format!("`{}`", seen.text) } else { format!("{:?}", seen.value) }
    }
}

fn is_leaf(seen: &ValueFacts) -> bool {
    matches!(seen.operation.op, Op::CONSTANT | Op::SYMBOL | Op::FRAME_SLOT)
}

impl Graph for Replay<'_, '_> {
    type Value = usize;

    fn head(&self, place: usize) -> Head {
        Head::Op(self.seen(place).operation.op)
    }

    fn ty(&self, place: usize) -> Type {
        self.seen(place).operation.ty
    }

    fn operand(&self, place: usize, index: usize) -> Option<usize> {
        let operand = self.seen(place).operands.get(index)?;
        self.snapshot.values.iter().position(|seen| seen.value == *operand)
    }

    fn constant(&self, place: usize) -> Option<u128> {
        self.seen(place).constant
    }

    fn cond(&self, place: usize) -> Bound<usize> {
        Bound::Cond(self.seen(place).operation.cond)
    }

    fn flags(&self, place: usize) -> Flags {
        self.seen(place).operation.flags
    }

    fn has_one_use(&self, place: usize, _: usize) -> bool {
        self.seen(place).uses == 1
    }

    fn may_fold(&self, place: usize, _: usize) -> bool {
        !self.seen(place).is_unfoldable
    }
}

impl Context for Replay<'_, '_> {
    fn features(&self) -> FeatureSet {
        self.snapshot.features
    }

    fn mode(&self) -> ModeId {
        self.mode
    }

    fn may_move(&mut self, load: usize, _: usize) -> bool {
        self.seen(load).is_movable
    }

    fn fact(&mut self, fact: Fact, place: usize) -> Option<u128> {
        let seen = self.seen(place);
        Some(match fact {
            Fact::KnownZeros => seen.known.zeros,
            Fact::KnownOnes => seen.known.ones,
            Fact::SignBits => seen.sign_bits.into(),
            Fact::Demanded if place == 0 => self.snapshot.demanded,
            Fact::Demanded => seen.operation.ty.mask(),
            Fact::Alignment => seen.alignment.into(),
            Fact::AddressSpace => seen.address_space.into(),
            Fact::IsLocal => seen.is_local.into(),
            Fact::IsUniform => seen.is_uniform.into(),
            Fact::Has(_) | Fact::IsPoison => return None,
        })
    }
}
