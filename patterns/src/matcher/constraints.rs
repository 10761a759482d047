//! A rule's left side as constraints on shared bindings.

use patsel_core::Op;
use rustc_hash::FxHashMap;

use super::{Binding, Key, Matcher, Order, Test, TypeKey};
use crate::model::{BindingId, Id, NodeId, NodeKind, OpNode, Program, Rule, RuleId, RuleKind, Table};

pub(super) struct Bindings {
    pub table: Table<BindingId, Binding>,
    index: FxHashMap<Binding, BindingId>,
    /// By binding: whether it means the same value wherever it is named, as one inside a loop does not.
    is_fixed: Vec<bool>,
}

impl Default for Bindings {
    fn default() -> Bindings {
        Bindings { table: vec![Binding::Root].into(), index: FxHashMap::default(), is_fixed: vec![true] }
    }
}

impl Bindings {
    fn intern(&mut self, binding: Binding) -> BindingId {
        *self.index.entry(binding).or_insert_with(|| {
            let varies =
                matches!(binding, Binding::EitherOperand { .. } | Binding::Cond { order: Order::Either, .. });
            self.is_fixed
                .push(!varies && binding.parent().is_none_or(|parent| self.is_fixed[parent.index()]));
            self.table.push(binding)
        })
    }

    pub fn is_fixed(&self, binding: BindingId) -> bool {
        self.is_fixed[binding.index()]
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Constraint {
    Is(BindingId, Key),
    Test(Test),
    BothOrders(BindingId),
}

/// A rule with the order of some of its operands chosen.
pub(super) struct Candidate {
    pub rule: RuleId,
    pub nodes: Vec<Option<BindingId>>,
    /// Those that the tree has yet to test.
    pub constraints: Vec<Constraint>,
}

pub(super) fn candidates(program: &Program, id: RuleId, bindings: &mut Bindings) -> Vec<Candidate> {
    let rule = &program.rules[id];
    let keys = TypeKey::of(program, rule);

    let candidate = |exchanged: usize| {
        let order_of = |node| match rule.commuted.iter().position(|&other| other == node) {
            Some(place) if place >= Rule::UNROLLED_ORDERS => Order::Either,
            Some(place) if exchanged >> place & 1 != 0 => Order::Exchanged,
            _ => Order::Straight,
        };
        let mut candidate =
            Candidate { rule: id, nodes: vec![None; rule.root.index() + 1], constraints: Vec::new() };
        candidate.add_pattern(rule, bindings, order_of);
        // A lowering has no rivals to tell apart, and its function compares the types with the chosen instance.
        if rule.kind != RuleKind::Lower {
            candidate.add_types(rule, &keys);
        }
        if !rule.condition.is_always() {
            candidate.test(Test::Subtarget(rule.condition.clone()));
        }
        candidate
    };
    (0..1 << rule.commuted.len().min(Rule::UNROLLED_ORDERS)).map(candidate).collect()
}

impl Candidate {
    fn add_pattern(&mut self, rule: &Rule, bindings: &mut Bindings, order_of: impl Fn(NodeId) -> Order) {
        let mut pending = std::collections::VecDeque::from([(rule.root, Matcher::ROOT)]);
        while let Some((id, at)) = pending.pop_front() {
            if let Some(earlier) = self.nodes[id.index()] {
                self.test(Test::Equal(earlier.min(at), earlier.max(at)));
                continue;
            }
            self.nodes[id.index()] = Some(at);
            match &rule.nodes[id].kind {
                NodeKind::Constant => self.is(at, Key::Op(Op::CONSTANT)),
                NodeKind::Symbol => self.is(at, Key::Op(Op::SYMBOL)),
                NodeKind::FrameSlot => self.is(at, Key::Op(Op::FRAME_SLOT)),
                &NodeKind::Literal(number) => {
                    self.is(at, Key::Op(Op::CONSTANT));
                    match u128::try_from(number) {
                        Ok(bits) => self.is(at, Key::Bits(bits)),
                        Err(_) => self.test(Test::Negative(at, number)),
                    }
                }
                NodeKind::Op(node) => {
                    self.add_operation(rule, node, at, order_of(id), bindings, &mut pending)
                }
                _ => {}
            }
        }
    }

    fn add_operation(
        &mut self,
        rule: &Rule,
        node: &OpNode,
        of: BindingId,
        order: Order,
        bindings: &mut Bindings,
        pending: &mut impl Extend<(NodeId, BindingId)>,
    ) {
        self.is(of, Key::Op(node.op));
        if !node.flags.is_empty() {
            self.test(Test::Flags(of, node.flags));
        }
        if node.one_use {
            self.test(Test::OneUse(of));
        }
        if order == Order::Either {
            self.constraints.push(Constraint::BothOrders(of));
        }
        let mut cond_at = |order| bindings.intern(Binding::Cond { of, order });
        match (node.cond.map(|id| (id, &rule.nodes[id].kind)), order) {
            (Some((_, NodeKind::Cond(cond))), Order::Exchanged) => {
                self.is(cond_at(Order::Straight), Key::Cond(cond.swapped()))
            }
            (Some((_, NodeKind::Cond(cond))), _) => self.is(cond_at(order), Key::Cond(*cond)),
            (Some((id, _)), _) => pending.extend([(id, cond_at(order))]),
            (None, _) => {}
        }
        let values =
            node.operands.iter().enumerate().filter(|(_, id)| rule.nodes[**id].kind != NodeKind::Block);
        pending.extend(values.map(|(index, &id)| {
            let binding = match order {
                Order::Exchanged if index < 2 => Binding::Operand { of, index: 1 - index },
                Order::Either if index < 2 => Binding::EitherOperand { of, index },
                _ => Binding::Operand { of, index },
            };
            (id, bindings.intern(binding))
        }));
    }

    fn add_types(&mut self, rule: &Rule, keys: &[TypeKey]) {
        for key in keys.iter().filter(|key| key.is_tested()) {
            let Some(of) = self.nodes[key.node.index()] else { continue };
            match key.types[..] {
                [only] if !rule.is_lane_wise => self.is(of, Key::Type(only)),
                _ => self.test(Test::TypeAmong { of, types: key.types.clone(), by_lane: rule.is_lane_wise }),
            }
        }
    }

    fn is(&mut self, binding: BindingId, key: Key) {
        self.constraints.push(Constraint::Is(binding, key));
    }

    fn test(&mut self, test: Test) {
        self.constraints.push(Constraint::Test(test));
    }
}
