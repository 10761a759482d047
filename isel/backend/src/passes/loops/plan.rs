//! Chooses the induction variables of a loop, by counting the instructions that each choice leaves in it.

use super::sum::{Sum, constant_of};
use super::survey::{Node, NodeSet, Site, Stream, Survey};
use crate::Tuning;
use crate::context::editor::Editor;
use crate::context::target_op::TargetOp;
use patsel_core::{Op, Type};
use patsel_ir::Value;
use smallvec::{SmallVec, smallvec};

/// An instruction in each iteration, against one before the loop.
const EACH_TIME: u32 = 8;
/// How many steps are tried for a new counter.
const MOST_STEPS: usize = 4;

/// An induction variable that the streams and the exit test can share.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Counter {
    None,
    /// By its place among the survey's.
    Old(usize),
    /// It starts at zero, or else ends there.
    New {
        ty: Type,
        step: i64,
        ends_at_zero: bool,
    },
}

/// How a stream gets its values.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Way {
    AsBefore,
    /// From an induction variable of its own.
    Stepped,
    /// As a base plus the counter, shifted left by so much.
    Indexed(u32),
    /// As an earlier stream that is stepped, plus an invariant.
    Beside(usize),
}

/// What the exit test reads.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tested {
    AsBefore,
    Counter,
    /// A stream that is stepped.
    Stream(usize),
}

#[derive(Clone)]
pub(super) struct Plan {
    pub counter: Counter,
    /// By stream.
    pub ways: SmallVec<[Way; 16]>,
    pub tested: Tested,
}

impl Plan {
    /// `None` unless it is cheaper than the loop as it stands.
    pub fn cheapest(e: &Editor, survey: &Survey) -> Option<Plan> {
        if survey.streams.is_empty() && survey.exit.is_none() {
            return None;
        }
        let prices = Prices::new(e, survey);
        let ways = smallvec![Way::AsBefore; survey.streams.len()];
        let unchanged = Plan { counter: Counter::None, ways, tested: Tested::AsBefore };
        let mut best = (prices.total(&unchanged), None);
        for counter in prices.counters() {
            let plan = prices.plan_for(counter);
            let price = prices.total(&plan);
            if price < best.0 {
                best = (price, Some(plan));
            }
        }
        best.1
    }
}

struct Prices<'a> {
    e: &'a Editor<'a>,
    tuning: &'a Tuning,
    survey: &'a Survey<'a>,
    /// By node. A phi's is that of its step.
    nodes: SmallVec<[u32; 32]>,
    /// By stream: the nodes that stay if it does, and its price if it is stepped.
    streams: SmallVec<[(NodeSet, u32); 8]>,
    /// Of one more value that lives through the loop.
    register: u32,
    /// Whether the processor will count the iterations, so that the exit test needs nothing.
    is_counted: bool,
}

impl<'a> Prices<'a> {
    fn new(e: &'a Editor, survey: &'a Survey) -> Self {
        let (tuning, register) = (&e.subtarget.tuning, if survey.has_calls { 3 } else { 1 });
        // A target may name a counter that only some of its processors have.
        let is_counted = e.subtarget.machine.roles.loop_counter.is_some()
            && !survey.has_calls
            && survey.exit.is_some()
            && e.target_op(TargetOp::LoopEnd, Type::I32, Type::I32).is_some();
        let (nodes, streams) = Default::default();
        let mut prices = Prices { e, tuning, survey, nodes, streams, register, is_counted };
        prices.nodes = survey.nodes.iter().map(|node| prices.of_node(node)).collect();
        let of_stream = |stream: &Stream| {
            let needs = stream.sites.iter().fold(0, |all, site| all | prices.needs_of(site));
            (needs, prices.of_stepping(stream))
        };
        prices.streams = survey.streams.iter().map(of_stream).collect();
        prices
    }

    fn of_node(&self, node: &Node) -> u32 {
        let Survey { inductions, streams, .. } = self.survey;
        if inductions.iter().any(|each| each.phi == node.value) {
            let own = streams.iter().find(|stream| self.survey.leader(stream).sum.terms == node.sum.terms);
            let offset =
                own.filter(|own| self.steps_itself(own)).map(|own| self.survey.leader(own).sum.constant);
            let is_free = offset.is_some_and(|offset| offset == 0 || offset == node.step.constant);
            return self.register + if is_free { 0 } else { EACH_TIME };
        }
        let price = match self.e.ir.op(node.value) {
            _ if inductions.iter().any(|each| each.next == node.value) => 0,
            Op::TRUNC => 0,
            Op::MUL => {
                EACH_TIME * self.e.subtarget.total_cost(self.e.shape(node.value)).unwrap_or(1).min(8) / 2 + 4
            }
            Op::SEXT | Op::ZEXT => EACH_TIME / 2,
            _ => EACH_TIME,
        };
        if node.is_regular { price } else { price / 2 }
    }

    /// Whether a stream's last access can add its step to its register.
    fn steps_itself(&self, stream: &Stream) -> bool {
        let (site, step) = (stream.leader(), self.survey.leader(stream).step.as_constant());
        let reach = self.tuning.post_increment_reach.into();
        stream.is_led_by_last()
            && site.is_regular
            && site.access.is_some()
            && step.is_some_and(|step| step.unsigned_abs() < reach)
    }

    /// The nodes that a site needs in registers, which are not those that an addressing mode takes in.
    fn needs_of(&self, site: &Site) -> NodeSet {
        let (ir, node) = (&*self.e.ir, &self.survey.nodes[site.node]);
        let Some(ty) = site.access else { return node.needs };
        let needs = |value: Value| self.survey.node_of(value).map_or(0, |node| node.needs);
        let (address, offset) = self.e.base_and_offset(node.value);
        let may_index = ir.op(address) == Op::ADD && (offset == 0 || self.tuning.offset_with_index);
        if !may_index || !(self.tuning.takes_index)(ty, 0) {
            return needs(address);
        }
        let unshifted = |index: Value| {
            let shift = (ir.op(index) == Op::SHL).then(|| constant_of(ir, ir.operand(index, 1))).flatten();
            shift.filter(|&shift| (self.tuning.takes_index)(ty, shift as u32)).map(|_| ir.operand(index, 0))
        };
        match (ir.operand(address, 0), ir.operand(address, 1)) {
            (base, index) | (index, base) if let Some(index) = unshifted(index) => needs(base) | needs(index),
            (base, index) => needs(base) | needs(index),
        }
    }

    /// About how many instructions find a stream's first value.
    fn setup_length(&self, stream: &Stream) -> u32 {
        let (needs, inductions) = (self.survey.leader(stream).needs, self.survey.inductions.iter());
        let mut used = inductions.enumerate().filter(|(place, _)| needs >> place & 1 != 0);
        let starts_at_zero = used.all(|(_, each)| self.e.ir.constant_bits(each.start) == Some(0));
        if starts_at_zero { 0 } else { (needs.count_ones() - 1).min(3) }
    }

    fn of_stepping(&self, stream: &Stream) -> u32 {
        let is_apart = |site: &&Site| site.access.is_none() && self.survey.offset(stream, site) != 0;
        let additions =
            stream.sites.iter().filter(is_apart).count() as u32 + u32::from(!self.steps_itself(stream));
        let step = self.survey.leader(stream).step.terms.len() as u32;
        EACH_TIME * additions + self.register + self.setup_length(stream) + step
    }

    fn of_indexing(&self, stream: &Stream, counter: Counter) -> u32 {
        let offset = |site| self.survey.offset(stream, site);
        let changes =
            stream.sites.windows(2).filter(|pair| offset(&pair[0]) != offset(&pair[1])).count() as u32;
        let more_bases = if self.tuning.offset_with_index { 0 } else { changes };
        let starts_at_zero = match counter {
            Counter::Old(place) => self.e.ir.constant_bits(self.survey.inductions[place].start) == Some(0),
            _ => !matches!(counter, Counter::New { ends_at_zero: true, .. }),
        };
        self.setup_length(stream) + u32::from(!starts_at_zero) + more_bases * (2 + self.register)
    }

    /// The type and the step of a counter, if that is a constant.
    fn stride(&self, counter: Counter) -> Option<(Type, i64)> {
        match counter {
            Counter::None => None,
            Counter::Old(place) => self.stride_of(&self.survey.nodes[place]),
            Counter::New { ty, step, .. } => Some((ty, step)),
        }
    }

    fn stride_of(&self, node: &Node) -> Option<(Type, i64)> {
        Some((self.e.ir.ty(node.value), node.step.as_constant()?))
    }

    /// Whether the exit test can read a variable of that type and step.
    fn can_test(&self, (ty, step): (Type, i64)) -> bool {
        let Survey { streams, exit, has_calls, has_other_exits, .. } = self.survey;
        let walks_memory = streams.iter().any(|stream| {
            self.stride_of(self.survey.leader(stream)) == Some((ty, step))
                && stream.sites.iter().any(|site| site.is_regular && site.access.is_some())
        });
        let runs_to_end = !has_calls && !has_other_exits;
        !self.is_counted
            && exit.as_ref().is_some_and(|exit| exit.follows_from(ty, step, walks_memory, runs_to_end))
    }

    fn counters(&self) -> SmallVec<[Counter; 16]> {
        let Survey { inductions, streams, exit, .. } = self.survey;
        let mut counters: SmallVec<[Counter; 16]> = smallvec![Counter::None];
        counters.extend((0..inductions.len().min(MOST_STEPS)).map(Counter::Old));
        let mut strides: SmallVec<[(Type, i64); 8]> = smallvec![];
        strides.extend(exit.iter().flat_map(|exit| [(exit.ty, -exit.step.abs()), (exit.ty, exit.step)]));
        let indexed = streams.iter().filter(|stream| self.can_index(stream, 0));
        strides
            .extend(indexed.filter_map(|stream| self.stride_of(self.survey.leader(stream))).take(MOST_STEPS));
        for (ty, step) in strides {
            let new = Counter::New { ty, step, ends_at_zero: self.can_test((ty, step)) };
            counters.extend((!counters.contains(&new)).then_some(new));
        }
        counters
    }

    fn can_index(&self, stream: &Stream, shift: u32) -> bool {
        stream.sites.iter().all(|site| site.access.is_some_and(|ty| (self.tuning.takes_index)(ty, shift)))
    }

    /// The better of the two new ways for a stream.
    fn new_way(&self, place: usize, counter: Counter) -> Way {
        let stream = &self.survey.streams[place];
        let leader = self.survey.leader(stream);
        let shift = self.stride(counter).and_then(|(ty, step)| {
            let shift = leader.step.constant.trailing_zeros().checked_sub(step.trailing_zeros())?;
            let fits = ty == self.e.ir.ty(leader.value) && leader.step == Sum::number(step << shift.min(63));
            (fits && shift < ty.width() && self.can_index(stream, shift)).then_some(shift)
        });
        shift
            .filter(|_| self.of_indexing(stream, counter) < self.streams[place].1)
            .map_or(Way::Stepped, Way::Indexed)
    }

    /// A stepped stream that the one at `place` keeps pace with, if its accesses can add the distance.
    fn companion(&self, place: usize, ways: &[Way]) -> Option<usize> {
        let streams = &self.survey.streams;
        let (stream, own) = (&streams[place], self.survey.leader(&streams[place]));
        let keeps_pace = |&other: &usize| {
            let leader = self.survey.leader(&streams[other]);
            ways[other] == Way::Stepped
                && (&leader.step, self.e.ir.ty(leader.value)) == (&own.step, self.e.ir.ty(own.value))
                && !self.steps_itself(&streams[other])
        };
        let pays = ways[place] == Way::Stepped && !self.steps_itself(stream) && self.can_index(stream, 0);
        (0..place).find(keeps_pace).filter(|_| pays)
    }

    /// Changes all, and then takes back what does not pay: old nodes go only when their last reader does.
    fn plan_for(&self, counter: Counter) -> Plan {
        let count = self.streams.len();
        let ways = (0..count).map(|place| self.new_way(place, counter)).collect();
        let mut plan = Plan { counter, ways, tested: Tested::AsBefore };
        for place in 0..count {
            plan.ways[place] = self.companion(place, &plan.ways).map_or(plan.ways[place], Way::Beside);
        }
        let can_test = |stride: Option<(Type, i64)>| stride.is_some_and(|stride| self.can_test(stride));
        let is_testable = |&place: &usize| {
            plan.ways[place] == Way::Stepped
                && can_test(self.stride_of(self.survey.leader(&self.survey.streams[place])))
        };
        let replacement = match can_test(self.stride(counter)) {
            true => Some(Tested::Counter),
            false => (0..count).find(is_testable).map(Tested::Stream),
        };
        plan.tested = replacement.unwrap_or(Tested::AsBefore);
        let mut price = self.total(&plan);
        let mut try_change = |plan: &mut Plan, change: &dyn Fn(&mut Plan)| {
            let mut other = plan.clone();
            change(&mut other);
            let other_price = self.total(&other);
            if other_price <= price {
                (*plan, price) = (other, other_price);
            }
        };
        for place in (0..count).rev() {
            if plan.tested != Tested::Stream(place) && !plan.ways.contains(&Way::Beside(place)) {
                try_change(&mut plan, &|plan| plan.ways[place] = Way::AsBefore);
            }
        }
        if !matches!(counter, Counter::New { ends_at_zero: true, .. }) {
            try_change(&mut plan, &|plan| plan.tested = Tested::AsBefore);
        }
        plan
    }

    fn total(&self, plan: &Plan) -> u32 {
        let (mut kept, mut price) = match plan.counter {
            Counter::None => (0, 0),
            Counter::Old(place) => (1 << place, 0),
            Counter::New { .. } => (0, EACH_TIME + self.register),
        };
        for ((way, stream), &(needs, stepping)) in
            plan.ways.iter().zip(&self.survey.streams).zip(&self.streams)
        {
            match way {
                Way::AsBefore => kept |= needs,
                Way::Stepped => price += stepping,
                Way::Indexed(_) => price += self.of_indexing(stream, plan.counter),
                Way::Beside(_) => price += self.of_indexing(stream, Counter::None) + self.register,
            }
        }
        if let Some(exit) = self.survey.exit.as_ref().filter(|_| !self.is_counted) {
            let compare = self.register + if self.tuning.branches_compare { 0 } else { EACH_TIME };
            price += match (plan.tested, plan.counter) {
                (Tested::AsBefore, _) => {
                    kept |= self.survey.node_of(exit.test.induction.phi).map_or(0, |node| node.needs);
                    let bound = constant_of(self.e.ir, exit.test.bound);
                    let is_free = match exit.test.tests_next {
                        true => bound == Some(0),
                        false => bound == Some(-exit.step) && self.tuning.subtraction_compares,
                    };
                    // The old value and the new one are live at once.
                    let copy = if exit.test.tests_next { 0 } else { EACH_TIME };
                    if is_free { 0 } else { compare + copy }
                }
                (Tested::Counter, Counter::New { ty, ends_at_zero: true, .. }) => exit.setup_length(ty),
                _ => compare + 1 + exit.setup_length(self.e.pointer),
            };
        }
        kept |= self.survey.pinned;
        while kept != 0 {
            price += self.nodes[kept.trailing_zeros() as usize];
            kept &= kept - 1;
        }
        price
    }
}
