//! Runs one rule's tests on a snapshot, from the root down, and finds the first that fails.

use patsel_backend::recording::{Snapshot, ValueFacts};
use patsel_core::{Cond, Op, Type};
use patsel_ir::Value;
use patsel_meaning::{Expr, Fact, Failure, I256, Input};
use patsel_patterns::model::{Id, Instance, ModeId, NodeId, NodeKind, OpNode, ParameterId, Program, Rule};
use patsel_tablegen::Span;

/// So many orders of commutative operands are tried, which is all of them for any but a huge rule.
const MOST_ORDERS: u32 = 1 << 12;

/// The first test that failed.
pub struct Mismatch<'a> {
    /// How many passed before it.
    pub progress: usize,
    /// The part of the rule that failed, and what is wrong with it.
    pub span: Span,
    pub complaint: String,
    /// The values that were looked at, the root first.
    pub visited: Vec<&'a ValueFacts>,
}

/// In the order of operands that gets furthest.
pub fn replay<'a>(program: &Program, rule: &Rule, snapshot: &'a Snapshot) -> Result<(), Mismatch<'a>> {
    let commutes = |node: &OpNode| node.cond.is_some() || program.operation(node.op).is_commutable;
    let two_way = rule.left().filter(|(_, node)| node.kind.as_op().is_some_and(commutes));
    let two_way: Vec<NodeId> = two_way.rev().map(|(id, _)| id).collect();
    let attempt = |order: u32| {
        let exchanged = (0..u32::BITS).zip(&two_way).filter(|(place, _)| order >> place & 1 != 0);
        let mut replay = Replay {
            program,
            rule,
            snapshot,
            mode: program.subtargets.mode_of(snapshot.features).unwrap_or(ModeId(0)),
            exchanged: exchanged.map(|(_, id)| *id).collect(),
            values: vec![None; rule.nodes.len()],
            conds: vec![None; rule.nodes.len()],
            visited: Vec::new(),
            progress: 0,
        };
        let outcome = replay.pattern(rule.root, &snapshot.values[0]);
        let outcome = outcome.and_then(|()| replay.types()).and_then(|instance| replay.expressions(instance));
        let Replay { progress, visited, .. } = replay;
        outcome.map_err(|(span, complaint)| Mismatch { progress, span, complaint, visited })
    };
    let orders = 1u32.checked_shl(two_way.len() as u32).unwrap_or(u32::MAX).min(MOST_ORDERS);
    furthest((0..orders).map(attempt)).unwrap_or(Ok(()))
}

/// A match, or else the first of the mismatches that got furthest.
pub fn furthest<'a>(
    attempts: impl Iterator<Item = Result<(), Mismatch<'a>>>,
) -> Option<Result<(), Mismatch<'a>>> {
    attempts.min_by_key(|attempt| attempt.as_ref().err().map(|mismatch| std::cmp::Reverse(mismatch.progress)))
}

type Checked<T = ()> = Result<T, (Span, String)>;

struct Replay<'a, 'r> {
    program: &'r Program,
    rule: &'r Rule,
    snapshot: &'a Snapshot,
    mode: ModeId,
    exchanged: Vec<NodeId>,
    /// By node: what it has matched.
    values: Vec<Option<&'a ValueFacts>>,
    conds: Vec<Option<Cond>>,
    visited: Vec<&'a ValueFacts>,
    progress: usize,
}

impl<'a, 'r> Replay<'a, 'r> {
    fn test(&mut self, span: Span, passes: bool, complaint: impl FnOnce() -> String) -> Checked {
        self.progress += usize::from(passes);
        if passes { Ok(()) } else { Err((span, complaint())) }
    }

    fn pattern(&mut self, id: NodeId, seen: &'a ValueFacts) -> Checked {
        let (node, op) = (&self.rule.nodes[id], seen.operation.op);
        if self.visited.iter().all(|other| other.value != seen.value) {
            self.visited.push(seen);
        }
        if let Some(earlier) = self.values[id.index()].replace(seen) {
            return self.test(node.span, earlier.value == seen.value, || {
                format!(
                    "this must be one value wherever it is named, but is {} and {}",
                    name(earlier),
                    name(seen)
                )
            });
        }
        let (passes, wanted) = match &node.kind {
            NodeKind::Constant => (op == Op::CONSTANT, "a constant".to_owned()),
            NodeKind::Symbol => (op == Op::SYMBOL, "a symbol".to_owned()),
            NodeKind::FrameSlot => (op == Op::FRAME_SLOT, "a stack slot".to_owned()),
            &NodeKind::Literal(number) => {
                (seen.constant == Some(number as u128 & seen.operation.ty.mask()), number.to_string())
            }
            NodeKind::Op(wanted) => {
                (op == wanted.op, format!("`{}`", self.program.operation(wanted.op).name))
            }
            _ => return Ok(()),
        };
        let found = describe(seen);
        self.test(node.span, passes, || format!("expected {wanted}, found {found}"))?;
        node.kind.as_op().map_or(Ok(()), |wanted| self.operation(id, wanted, seen))
    }

    fn operation(&mut self, id: NodeId, wanted: &OpNode, seen: &'a ValueFacts) -> Checked {
        let (rule, is_exchanged) = (self.rule, self.exchanged.contains(&id));
        if let Some(id) = wanted.cond {
            let own = seen.operation.cond;
            let cond = if is_exchanged { own.swapped() } else { own };
            let earlier = self.conds[id.index()].replace(cond);
            let fixed = if let NodeKind::Cond(fixed) = rule.nodes[id].kind { Some(fixed) } else { None };
            let wanted = fixed.or(earlier).unwrap_or(cond);
            self.test(rule.nodes[id].span, cond == wanted, || {
                format!("expected `{}`, found `{}`", wanted.name(), own.name())
            })?;
        }
        let operands = wanted.operands.iter().filter(|&&id| rule.nodes[id].kind != NodeKind::Block);
        for (index, &operand) in operands.enumerate() {
            let index = if is_exchanged && index < 2 { 1 - index } else { index };
            let Some(below) = seen.operands.get(index).and_then(|&value| self.seen(value)) else {
                return Err((rule.nodes[operand].span, "this lies deeper than `explain` looks".to_owned()));
            };
            self.pattern(operand, below)?;
        }

        // These come last, since they are worth mending only if the shape is right.
        let (span, name) = (rule.nodes[id].span, name(seen));
        for (flag, word) in wanted.flags.iter() {
            self.test(span, seen.operation.flags.contains(flag), || {
                format!("{name} lacks the flag `{word}`")
            })?;
        }
        self.test(span, !wanted.one_use || seen.uses == 1, || {
            format!("this must have one use, and {name} has {}", seen.uses)
        })?;
        self.test(span, !seen.is_unfoldable, || match seen.operation.op {
            Op::LOAD => format!(
                "{name} cannot be folded: a load must be plain, have one use, and be in its user's block with no write between"
            ),
            _ => format!("{name} cannot be folded: it has an effect, or its user is in another loop"),
        })
    }

    /// Narrows the instances node by node, so that the blame falls on the first type that fits none.
    fn types(&mut self) -> Checked<&'r Instance> {
        let (rule, mode) = (self.rule, self.mode);
        let mut instances: Vec<&Instance> =
            rule.instances.iter().filter(|own| own.modes.contains(mode)).collect();
        let mode_name = &self.program.subtargets.modes[mode].name;
        self.test(rule.origin.span, !instances.is_empty(), || {
            format!("this has no types in the mode {mode_name}")
        })?;
        for (id, node) in rule.left().rev() {
            let Some(seen) = self.values[id.index()] else { continue };
            let ty = if rule.is_lane_wise { seen.operation.ty.lane() } else { seen.operation.ty };
            let mut taken: Vec<Type> = instances.iter().map(|own| rule.type_of(id, own)).collect();
            instances.retain(|own| rule.type_of(id, own) == ty);
            self.test(node.span, !instances.is_empty(), || {
                taken.sort_unstable();
                taken.dedup();
                let taken: Vec<String> = taken.iter().map(Type::to_string).collect();
                format!("the rule was checked with {} here, and {} is {ty}", taken.join(", "), name(seen))
            })?;
        }
        Ok(instances[0])
    }

    fn expressions(&mut self, instance: &Instance) -> Checked {
        let rule = self.rule;
        for (place, guard) in rule.guards.iter().enumerate() {
            let span = rule.guard_spans.get(place).copied().unwrap_or(rule.origin.span);
            let (value, inputs) = self.evaluate(guard, instance, span)?;
            self.test(span, value != Some(I256::ZERO), || format!("this does not hold{inputs}"))?;
        }
        for (_, node) in rule.right() {
            for expr in node.kind.expressions() {
                self.evaluate(expr, instance, node.span)?;
            }
        }
        Ok(())
    }

    /// The value, if the snapshot has all that is read, and those inputs in words.
    fn evaluate(&self, expr: &Expr, instance: &Instance, span: Span) -> Checked<(Option<I256>, String)> {
        let shown =
            expr.inputs().into_iter().filter_map(|input| self.show(input, self.input(input, instance)?));
        let shown: Vec<String> = shown.collect();
        let inputs = if shown.is_empty() { String::new() } else { format!(" for {}", shown.join(", ")) };
        match expr.evaluate(|input| self.input(input, instance)) {
            Err(Failure::NoValue) => Err((span, format!("this has no value{inputs}"))),
            value => Ok((value.ok(), inputs)),
        }
    }

    fn input(&self, input: Input, instance: &Instance) -> Option<I256> {
        let seen = |node: u32| self.values[node as usize];
        let ty = |node| self.rule.type_of(NodeId(node), instance);
        Some(match input {
            Input::Value(node) => match self.conds[node as usize] {
                Some(cond) => cond.to_bits().into(),
                None => seen(node)?.constant?.into(),
            },
            Input::Width(node) => ty(node).width().into(),
            Input::Lanes(node) => ty(node).lanes().into(),
            Input::Parameter(id) => {
                self.program.subtargets.parameters[ParameterId(id)].values[self.mode].into()
            }
            Input::Fact(fact, node) => match (fact, seen(node)?) {
                (Fact::KnownZeros, seen) => seen.known.zeros.into(),
                (Fact::KnownOnes, seen) => seen.known.ones.into(),
                (Fact::SignBits, seen) => seen.sign_bits.into(),
                (Fact::Demanded, _) if node == self.rule.root.0 => self.snapshot.demanded.into(),
                (Fact::Demanded, seen) => seen.operation.ty.mask().into(),
                (Fact::Alignment, seen) => seen.alignment.into(),
                (Fact::AddressSpace, seen) => seen.address_space.into(),
                (Fact::IsLocal, seen) => seen.is_local.into(),
                (Fact::IsUniform, seen) => seen.is_uniform.into(),
                (Fact::Has(flags), seen) => seen.operation.flags.contains(flags).into(),
                (Fact::IsPoison, _) => return None,
            },
        })
    }

    fn show(&self, input: Input, value: I256) -> Option<String> {
        let called = |node: u32| match &self.rule.nodes[NodeId(node)].name {
            Some(name) => Some(name.clone()),
            None if node == self.rule.root.0 => Some("result".to_owned()),
            None => self.values[node as usize].map(name),
        };
        Some(match input {
            Input::Value(node) if let Some(cond) = self.conds[node as usize] => {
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

    fn seen(&self, value: Value) -> Option<&'a ValueFacts> {
        self.snapshot.values.iter().find(|seen| seen.value == value)
    }
}

fn describe(seen: &ValueFacts) -> String {
    match seen.operation_name {
        Some(word) if !is_leaf(seen) => format!("`{word}` ({})", name(seen)),
        _ => name(seen),
    }
}

fn is_leaf(seen: &ValueFacts) -> bool {
    matches!(seen.operation.op, Op::CONSTANT | Op::SYMBOL | Op::FRAME_SLOT)
}

fn name(seen: &ValueFacts) -> String {
    if is_leaf(seen) { format!("`{}`", seen.text) } else { format!("{:?}", seen.value) }
}
