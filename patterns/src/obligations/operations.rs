//! Generic operations: their bits, poison and undefined behaviour, lane by lane.

use patsel_core::{Flags, Op};
use patsel_meaning::{Expr, Fact, Input, Kind, Lowered, Node, Number, Term, Unsupported};

use super::Role;
use super::builder::{Builder, Built, Lane, number_of};
use super::effects::Stored;
use super::surroundings::may_hide_poison;
use crate::model::{NodeId, NodeKind, OpNode, Operation, Outcome};

/// An operation with what its expressions read.
pub struct Application<'a> {
    pub node: NodeId,
    pub written: &'a OpNode,
    pub operation: &'a Operation,
    /// Each operand's value, and whether it is poison.
    pub operands: Vec<(Number, Term)>,
}

/// One lane of an operation's result, and whether computing it is undefined or traps.
pub struct Applied {
    pub lane: Lane,
    pub undefined: Term,
    pub traps: Term,
}

impl<'a> Builder<'a> {
    /// Does now what cannot wait until a lane is asked for: effects, undefined behaviour and conditional flags.
    pub fn run_operation(&mut self, node: NodeId, written: &'a OpNode) -> Built<()> {
        self.flags_of(node)?;
        self.check_condition(node, written)?;
        let ty = self.ty(node);
        if ty.width() == 0 {
            return self.run_whole(node, written).map(drop);
        }
        let operation = self.program.operation(written.op);
        let may_stop = operation.undefined.as_bool() != Some(false) || operation.may_trap();
        (0..if may_stop { ty.lanes() } else { 1 }).try_for_each(|index| self.lane(node, index).map(drop))
    }

    /// Each flag that an operation may have, with the condition under which it does.
    pub fn flags_of(&mut self, node: NodeId) -> Built<Vec<(Flags, Term)>> {
        let NodeKind::Op(written) = self.kind(node) else { return Ok(Vec::new()) };
        if let Some(flags) = &self.progress[node].flags {
            return Ok(flags.clone());
        }
        let mut flags = Vec::new();
        for (flag, _) in self.program.flags_of(written.op).iter() {
            let mut is_set = if written.flags.contains(flag) { self.always } else { self.never };
            for (_, condition) in written.flags_if.iter().filter(|(flags, _)| flags.contains(flag)) {
                let holds = self.compute_condition(condition)?;
                is_set = self.terms().or(is_set, holds);
            }
            if is_set == self.never && self.rule.is_left(node) && self.may_have_unseen(flag, node) {
                is_set = self.unknown(1, Role::Flag(flag), node, 0);
            }
            if is_set != self.never {
                flags.push((flag, is_set));
            }
        }
        self.progress[node].flags = Some(flags.clone());
        Ok(flags)
    }

    fn may_have_unseen(&self, flag: Flags, node: NodeId) -> bool {
        let asks = |expr: &Expr| expr.inputs().contains(&Input::Fact(Fact::Has(flag), node.0));
        let shows = match flag {
            Flags::NSZ => {
                self.surroundings.is_seen[node] || !matches!(self.rule.outcome, Outcome::Replace(_))
            }
            _ => self.surroundings.may_leak_poison[node] && !Flags::APPROXIMATE.contains(flag),
        };
        shows || self.rule.expressions().any(asks)
    }

    pub fn operation_lane(&mut self, node: NodeId, written: &'a OpNode, index: u32) -> Built<Lane> {
        let (ty, operands) = (self.ty(node), &written.operands);
        let half = ty.lanes() / 2;
        match written.op {
            Op::PAIR if ty.is_vector() => return self.lane(operands[(index / half) as usize], index % half),
            Op::LOW_HALF if ty.is_vector() => return self.lane(operands[0], index),
            Op::HIGH_HALF if ty.is_vector() => return self.lane(operands[0], ty.lanes() + index),
            _ if self.rule.construct(self.program, node).is_some() => {
                return self.phi_lane(node, operands, index);
            }
            Op::FREEZE => return self.freeze(node, operands[0], index),
            _ => {}
        }
        if !self.program.operation(written.op).is_lane_wise && written.op != Op::SELECT_WHOLE {
            return self.lane_of_whole(node, written, index);
        }
        let lanes: Built<Vec<Lane>> =
            operands.iter().map(|operand| self.operand_lane(written.op, *operand, index)).collect();
        let flags = self.flags_of(node)?;
        let Applied { lane, undefined, traps } = self.apply(node, written, &lanes?, &flags)?;
        self.add_undefined(node, undefined);
        self.add_trap(node, traps);
        Ok(lane)
    }

    /// One lane of an operand, as `op` finds it. Poison has no bits to speak of, so one that reads them gets any.
    fn operand_lane(&mut self, op: Op, operand: NodeId, index: u32) -> Built<Lane> {
        let lane = self.lane(operand, index)?;
        if !may_hide_poison(self.program, op) {
            return Ok(lane);
        }
        let (bits, width) = (self.arbitrary_where_poison(operand)?, self.ty(operand).width());
        let low = if self.ty(operand).is_vector() { index * width } else { 0 };
        Ok(Lane { bits: self.lowering.bits(bits, low, width)?, ..lane })
    }

    /// All bits of a value, with any in the lanes that are poison. A leaf's bits already are anything there.
    pub fn arbitrary_where_poison(&mut self, node: NodeId) -> Built<Number> {
        if let Some(number) = self.progress[node].settled {
            return Ok(number);
        }
        if self.kind(node).operands().is_empty() {
            return self.whole(node);
        }
        let mut lanes = Vec::new();
        for index in 0..self.ty(node).lanes() {
            let lane = self.lane(node, index)?;
            lanes.push(self.arbitrary_if(lane.poison, lane.bits, node, index));
        }
        let number = self.string(&lanes);
        self.progress[node].settled = Some(number);
        Ok(number)
    }

    /// A lane-wise operation on one lane of each operand.
    pub fn apply(
        &mut self,
        node: NodeId,
        written: &'a OpNode,
        lanes: &[Lane],
        flags: &[(Flags, Term)],
    ) -> Built<Applied> {
        let lanes = &self.float_operands(node, written, lanes, flags);
        let operands = lanes.iter().map(|lane| (self.lowering.unsigned(lane.bits), lane.poison)).collect();
        let operation = self.program.operation(written.op);
        let application = Application { node, written, operation, operands };
        let lowered = self.lower_applied(&application, &operation.semantics)?;
        let bits = self.lowering.bits(number_of(&lowered.value)?, 0, self.subject.type_of(node).width())?;
        let mut poison = self.own_poison(&application, &lowered, flags)?;
        if operation.propagates_poison {
            poison = lanes.iter().fold(poison, |so_far, lane| self.terms().or(so_far, lane.poison));
        }
        let (undefined, traps) = self.undefined_and_traps(&application)?;
        Ok(Applied {
            lane: self.float_result(node, written, lanes, flags, Lane { bits, poison }),
            undefined,
            traps,
        })
    }

    /// Whether a trap happens must not turn on poison, so an operation that may trap is undefined on it.
    fn undefined_and_traps(&mut self, application: &Application) -> Built<(Term, Term)> {
        let operation = application.operation;
        let mut undefined = self.test_applied(application, &operation.undefined)?;
        for (_, poison) in application.operands.iter().filter(|_| operation.may_trap()) {
            undefined = self.terms().or(undefined, *poison);
        }
        Ok((undefined, self.test_applied(application, &operation.traps)?))
    }

    /// Where the operation itself makes poison: it has no value, its `Poison` says so, or a promise is broken.
    fn own_poison(
        &mut self,
        application: &Application,
        result: &Lowered,
        flags: &[(Flags, Term)],
    ) -> Built<Term> {
        let has_no_value = self.terms().not(result.defined);
        let stated = self.test_applied(application, &application.operation.poison)?;
        let mut poison = self.terms().or(has_no_value, stated);
        for (flag, promise) in &application.operation.promises {
            if let Some(&(_, is_set)) = flags.iter().find(|(set, _)| set == flag) {
                let is_kept = self.test_applied(application, promise)?;
                let is_broken = self.and_not(is_set, is_kept);
                poison = self.terms().or(poison, is_broken);
            }
        }
        Ok(poison)
    }

    fn test_applied(&mut self, application: &Application, condition: &Expr) -> Built<Term> {
        if let Some(constant) = condition.as_bool() {
            return Ok(if constant { self.always } else { self.never });
        }
        let lowered = self.lower_applied(application, condition)?;
        self.holds(&lowered)
    }

    pub fn lower_applied(&mut self, application: &Application, expr: &Expr) -> Built<Lowered> {
        let Application { node, written, operation, operands } = application;
        let node_of = |binding: u32| match written.operands.get(binding as usize) {
            Some(operand) => *operand,
            None if binding == operation.result_binding() => *node,
            None => written.cond.unwrap_or(*node),
        };
        self.lower_for(self.chooser(*node), expr, |this, input| {
            Ok(match input {
                Input::Value(binding) if (binding as usize) < operands.len() => operands[binding as usize].0,
                Input::Value(binding) if node_of(binding) != *node => this.whole(node_of(binding))?,
                Input::Width(binding) => this.lowering.constant(this.ty(node_of(binding)).width()),
                Input::Lanes(_) if operation.is_lane_wise => this.lowering.constant(1),
                Input::Lanes(binding) => this.lowering.constant(this.ty(node_of(binding)).lanes()),
                Input::Fact(Fact::IsPoison, binding) if (binding as usize) < operands.len() => {
                    this.lowering.unsigned(operands[binding as usize].1)
                }
                // What a guard reads of an alignment is made to fit the address, so it is never broken here.
                Input::Fact(Fact::Alignment, _) => this.lowering.constant(1),
                _ => {
                    return Err(Unsupported(format!(
                        "the meaning of `{}` reads more than its operands",
                        operation.name
                    )));
                }
            })
        })
    }

    fn add_undefined(&mut self, node: NodeId, undefined: Term) {
        let (before, has_trapped) = (self.effects_of(node).undefined, self.effects_of(node).has_trapped);
        let undefined = self.and_not(undefined, has_trapped);
        self.effects_of(node).undefined = self.terms().or(before, undefined);
    }

    /// Of poison, `freeze` makes any value. Where the rule may choose it, it is the bits that the operand would
    /// have had. A poison leaf's bits are unknown and mean nothing else, so they serve the right side too.
    fn freeze(&mut self, node: NodeId, operand: NodeId, index: u32) -> Built<Lane> {
        let Lane { mut bits, poison } = self.lane(operand, index)?;
        let keeps_bits =
            if self.rule.is_left(node) { self.surroundings.is_private[node] } else { self.is_free(operand) };
        if !keeps_bits {
            bits = self.arbitrary_if(poison, bits, node, index);
        }
        Ok(Lane { bits, poison: self.never })
    }

    fn is_free(&self, node: NodeId) -> bool {
        let is_frozen_once = || {
            let freezes = self.rule.right().filter_map(|(_, user)| user.kind.as_op());
            freezes.filter(|user| user.op == Op::FREEZE).count() == 1
        };
        *self.kind(node) == NodeKind::Value && is_frozen_once()
    }

    pub fn arbitrary_if(&mut self, poison: Term, bits: Term, node: NodeId, index: u32) -> Term {
        if poison == self.never {
            return bits;
        }
        let width = self.terms().width(bits);
        let arbitrary = self.unknown(width, Role::Choice, node, index);
        self.terms().ite(poison, arbitrary, bits)
    }

    /// Runs an operation that is not lane-wise. Gives its own poison, and whether an operand is poison.
    fn run_whole(&mut self, node: NodeId, written: &'a OpNode) -> Built<(Term, Term)> {
        let operation = self.program.operation(written.op);
        let mut operands = Vec::new();
        for &operand in &written.operands {
            let hides = may_hide_poison(self.program, written.op);
            let bits = if hides { self.arbitrary_where_poison(operand)? } else { self.whole(operand)? };
            operands.push((bits, self.poison_of_whole(operand)?));
        }
        let any_operand =
            operands.iter().fold(self.never, |so_far, (_, poison)| self.terms().or(so_far, *poison));
        let application = Application { node, written, operation, operands };
        let lowered = self.lower_applied(&application, &operation.semantics)?;
        let (undefined, traps) = self.undefined_and_traps(&application)?;
        self.add_undefined(node, undefined);
        let stored = match stored_operand(operation.semantics.root()) {
            Some(operand) if let Some(&operand) = written.operands.get(operand) => Stored::Operand(operand),
            _ => Stored::PoisonIf(any_operand),
        };
        self.add_effects(node, &lowered, stored, traps)?;
        let size = self.ty(node).size();
        if size > 0 {
            self.progress[node].whole = Some(self.lowering.slice(number_of(&lowered.value)?, 0, size));
        }
        let flags = self.flags_of(node)?;
        Ok((self.own_poison(&application, &lowered, &flags)?, any_operand))
    }

    /// Whether an operation that takes a vector whole finds it poison. If only some lanes are, it may or may
    /// not, and a rule must be right both ways.
    pub fn poison_of_whole(&mut self, node: NodeId) -> Built<Term> {
        let (mut any, mut all) = (self.never, self.always);
        for index in 0..self.ty(node).lanes() {
            let poison = self.lane(node, index)?.poison;
            (any, all) = (self.terms().or(any, poison), self.terms().and(all, poison));
        }
        Ok(if any == all { any } else { self.either(all, any, node) })
    }

    /// A condition that holds where `certain` does, and may or may not where `possible` does.
    fn either(&mut self, certain: Term, possible: Term, node: NodeId) -> Term {
        let choice = self.unknown(1, Role::Choice, node, 0);
        self.terms().ite(choice, possible, certain)
    }

    fn lane_of_whole(&mut self, node: NodeId, written: &'a OpNode, index: u32) -> Built<Lane> {
        let (own, any_operand) = match self.progress[node].poison {
            Some(known) => known,
            None => self.run_whole(node, written)?,
        };
        self.progress[node].poison = Some((own, any_operand));
        let (whole, width) = (self.whole(node)?, self.ty(node).width());
        let bits = self.lowering.bits(whole, index * width, width)?;
        let operands = &written.operands;
        let inherited = match written.op {
            Op::BITCAST | Op::LOW_HALF => self.poison_of_bits(operands[0], index * width, width)?,
            Op::HIGH_HALF => self.poison_of_bits(operands[0], width, width)?,
            Op::EXTRACTELEMENT => self.poison_of_extract(operands[0], operands[1])?,
            Op::INSERTELEMENT => self.poison_of_insert(operands, index)?,
            _ if !self.program.operation(written.op).moved.is_empty() => {
                self.moved_poison(node, written, index, bits)?
            }
            _ if self.program.operation(written.op).propagates_poison => any_operand,
            _ => self.never,
        };
        let stated = self.stated_poison(node, written, index)?;
        let own = self.terms().or(own, stated);
        Ok(Lane { bits, poison: self.terms().or(own, inherited) })
    }

    /// Whether the operation's `PoisonLanes` has lane `index`.
    fn stated_poison(&mut self, node: NodeId, written: &'a OpNode, index: u32) -> Built<Term> {
        let operation = self.program.operation(written.op);
        let Some(lanes) = &operation.poison_lanes else { return Ok(self.never) };
        let operands = written.operands.iter().map(|&operand| Ok((self.whole(operand)?, self.never)));
        let application = Application { node, written, operation, operands: operands.collect::<Built<_>>()? };
        let lanes = number_of(&self.lower_applied(&application, lanes)?.value)?;
        self.lowering.bits(lanes, index, 1)
    }

    /// Whether any of the lanes that hold these bits is poison.
    fn poison_of_bits(&mut self, node: NodeId, low: u32, count: u32) -> Built<Term> {
        let width = self.ty(node).width();
        (low / width..=(low + count - 1) / width).try_fold(self.never, |so_far, index| {
            let poison = self.lane(node, index)?.poison;
            Ok(self.terms().or(so_far, poison))
        })
    }

    fn is_index(&mut self, position: Lane, index: u32) -> Term {
        let width = self.terms().width(position.bits);
        let index = self.terms().constant(width, index);
        self.terms().eq(position.bits, index)
    }

    fn poison_of_extract(&mut self, vector: NodeId, position: NodeId) -> Built<Term> {
        let position = self.lane(position, 0)?;
        (0..self.ty(vector).lanes()).try_fold(position.poison, |so_far, index| {
            let (is_chosen, lane) = (self.is_index(position, index), self.lane(vector, index)?);
            let poison = self.terms().and(is_chosen, lane.poison);
            Ok(self.terms().or(so_far, poison))
        })
    }

    fn poison_of_insert(&mut self, operands: &[NodeId], index: u32) -> Built<Term> {
        let (old, new) = (self.lane(operands[0], index)?, self.lane(operands[1], 0)?);
        let position = self.lane(operands[2], 0)?;
        let is_chosen = self.is_index(position, index);
        let poison = self.terms().ite(is_chosen, new.poison, old.poison);
        Ok(self.terms().or(position.poison, poison))
    }
}

/// The operand that a meaning stores as it is, if that is all that it stores.
fn stored_operand(meaning: &Node) -> Option<usize> {
    let (mut waiting, mut stored) = (vec![meaning], Vec::new());
    while let Some(node) = waiting.pop() {
        stored.extend(node.operands.last().filter(|_| node.kind == Kind::Store));
        waiting.extend(&node.operands);
    }
    match stored[..] {
        [Node { kind: Kind::Input(Input::Value(operand)), .. }] => Some(*operand as usize),
        _ => None,
    }
}
