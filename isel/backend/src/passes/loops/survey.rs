//! The values of a loop that change by the same amount in each iteration, and what reads them.

use super::exit::Exit;
use super::sum::{Sum, constant_of, multiplier, wrap};
use crate::context::editor::Editor;
use crate::context::induction::{Induction, SimpleLoop};
use patsel_core::{Flags, Op, Type};
use patsel_ir::analysis::Flow;
use patsel_ir::{Block, Function, Value, host};

/// A loop with more of either is left as it is, which bounds the search.
const MOST_NODES: usize = NodeSet::BITS as usize;
const MOST_STREAMS: usize = 16;
/// How many operations deep an invariant may lie inside the loop.
const INVARIANT_DEPTH: u32 = 4;

/// A bit for each place in [`Survey::nodes`].
pub(super) type NodeSet = u128;

/// An induction variable, or a linear function of some.
pub(super) struct Node {
    pub value: Value,
    pub sum: Sum,
    pub step: Sum,
    /// Itself, and the nodes that it is computed from.
    pub needs: NodeSet,
    /// Whether it is computed in each iteration.
    pub is_regular: bool,
    /// How many of its uses are nodes, sites or the exit test.
    uses_seen: u32,
}

/// A place where something that is no node reads one.
pub(super) struct Site {
    pub user: Value,
    pub index: usize,
    pub node: usize,
    /// The type that is loaded or stored, if the node is the address.
    pub access: Option<Type>,
    pub is_regular: bool,
}

/// Sites whose values differ by small constants, so that one register can serve them all. They are in their order.
pub(super) struct Stream {
    pub sites: Vec<Site>,
    /// The least and the greatest of their constants.
    range: (i64, i64),
    /// The place of the leader among the sites.
    leader: usize,
}

impl Stream {
    /// The site whose value the register holds.
    pub fn leader(&self) -> &Site {
        &self.sites[self.leader]
    }

    /// Only the last site can also step the register.
    pub fn is_led_by_last(&self) -> bool {
        self.leader == self.sites.len() - 1
    }

    /// The last site leads, unless several others lie `reach` or more below it. Offsets reach further up than down.
    fn choose_leader(&mut self, nodes: &[Node], reach: u64) {
        let constant = |site: &Site| nodes[site.node].sum.constant;
        let last = self.sites.len() - 1;
        let own = constant(&self.sites[last]);
        let is_far = |site: &&Site| constant(site) < own && own.abs_diff(constant(site)) >= reach;
        let is_awkward = reach != 0 && self.sites.iter().filter(is_far).count() > 2;
        let lowest = self.sites.iter().rposition(|site| is_awkward && constant(site) == self.range.0);
        self.leader = lowest.unwrap_or(last);
    }
}

pub(super) struct Survey<'a> {
    flow: &'a Flow,
    block_count: usize,
    pub simple: SimpleLoop<'a>,
    /// The first nodes are their phis.
    pub inductions: Vec<Induction>,
    pub nodes: Vec<Node>,
    pub streams: Vec<Stream>,
    pub exit: Option<Exit>,
    /// The nodes that stay whatever is done, since a phi or something after the loop reads them.
    pub pinned: NodeSet,
    pub has_calls: bool,
    pub has_other_exits: bool,
}

impl<'a> Survey<'a> {
    /// `places` has, by value, one more than its place among the nodes. It is all zeros before and after.
    pub fn of(
        e: &Editor,
        flow: &'a Flow,
        simple: SimpleLoop<'a>,
        blocks: &[Block],
        places: &mut Vec<u8>,
    ) -> Option<Survey<'a>> {
        let inductions = simple.inductions(e.ir).filter(|each| is_word(e, e.ir.ty(each.phi)));
        let inductions: Vec<Induction> = inductions.take(MOST_STREAMS).collect();
        inductions.first()?;
        places.resize(e.ir.value_count(), 0);
        let (nodes, streams, pinned, has_calls, has_other_exits) = Default::default();
        let (block_count, exit) = (e.ir.block_count(), Exit::of(e, simple, &inductions));
        let mut survey = Survey {
            flow,
            block_count,
            simple,
            inductions,
            nodes,
            streams,
            exit,
            pinned,
            has_calls,
            has_other_exits,
        };
        let outcome = survey.walk(e, blocks, places);
        survey.nodes.iter().for_each(|node| places[node.value.index()] = 0);
        outcome.map(|()| survey)
    }

    pub fn is_inside(&self, ir: &Function, value: Value) -> bool {
        let block = ir.block_of(value).filter(|block| block.index() < self.block_count);
        block.is_some_and(|block| self.flow.loops.header(block) == Some(self.simple.header))
    }

    pub fn node_of(&self, value: Value) -> Option<&Node> {
        self.nodes.iter().find(|node| node.value == value)
    }

    pub fn leader(&self, stream: &Stream) -> &Node {
        &self.nodes[stream.leader().node]
    }

    /// How far the value of `site` is from that of its stream's leader.
    pub fn offset(&self, stream: &Stream, site: &Site) -> i64 {
        self.nodes[site.node].sum.constant - self.leader(stream).sum.constant
    }

    fn walk(&mut self, e: &Editor, blocks: &[Block], places: &mut [u8]) -> Option<()> {
        let ir = &*e.ir;
        for index in 0..self.inductions.len() {
            let Induction { phi, step, .. } = self.inductions[index];
            self.add(phi, (Sum::unknown(phi), Sum::of(ir, step)), 0, true, places)?;
        }
        for &block in blocks {
            let is_regular = self.flow.dominators.dominates(block, self.simple.latch);
            let leaves = ir.successors(block).iter().any(|edge| !self.simple.contains(edge.block));
            self.has_other_exits |= leaves && block != self.simple.latch;
            for value in ir.instructions(block).filter(|&value| ir.op(value) != host::PHI) {
                let is_plain = matches!(ir.op(value), Op::LOAD | Op::STORE | Op::BR | Op::BR_IF);
                self.has_calls |= !is_plain && ir.has_effect(value);
                if ir.operands(value).iter().any(|operand| places[operand.index()] != 0) {
                    self.visit(e, value, is_regular, places)?;
                }
            }
        }
        for induction in &self.inductions {
            self.nodes[place_of(places, induction.next)?].uses_seen += 1;
        }
        for stream in &mut self.streams {
            stream.choose_leader(&self.nodes, e.subtarget.tuning.post_increment_reach.into());
        }
        let pinned = self.nodes.iter().filter(|node| node.uses_seen < ir.use_count(node.value));
        self.pinned = pinned.fold(0, |all, node| all | node.needs);
        Some(())
    }

    fn add(
        &mut self,
        value: Value,
        (sum, step): (Sum, Sum),
        needs: NodeSet,
        is_regular: bool,
        places: &mut [u8],
    ) -> Option<()> {
        let own = (self.nodes.len() < MOST_NODES).then(|| 1 << self.nodes.len())?;
        self.nodes.push(Node { value, sum, step, needs: needs | own, is_regular, uses_seen: 0 });
        places[value.index()] = self.nodes.len() as u8;
        Some(())
    }

    /// Notes an instruction that reads a node.
    fn visit(&mut self, e: &Editor, value: Value, is_regular: bool, places: &mut [u8]) -> Option<()> {
        let ir = &*e.ir;
        let linear = is_word(e, ir.ty(value)).then(|| self.derive(ir, value, places)).flatten();
        let is_test = self.exit.as_ref().is_some_and(|exit| exit.test.compare == value);
        let mut needs = 0;
        for (index, &operand) in ir.operands(value).iter().enumerate() {
            let Some(node) = place_of(places, operand) else { continue };
            self.nodes[node].uses_seen += 1;
            needs |= self.nodes[node].needs;
            if linear.is_none() && !is_test {
                let access = match (ir.op(value), index) {
                    (Op::LOAD, 0) => Some(ir.ty(value)),
                    (Op::STORE, 1) => Some(ir.ty(ir.operand(value, 0))),
                    _ => None,
                };
                self.add_site(e, Site { user: value, index, node, access, is_regular })?;
            }
        }
        linear.map_or(Some(()), |linear| self.add(value, linear, needs, is_regular, places))
    }

    fn add_site(&mut self, e: &Editor, site: Site) -> Option<()> {
        let reach = 1u64 << (e.subtarget.tuning.offset_bits.clamp(1, 24) - 1);
        let Node { value, ref sum, .. } = self.nodes[site.node];
        let widened = |(low, high): (i64, i64)| (low.min(sum.constant), high.max(sum.constant));
        let fits = |stream: &Stream| {
            let (leader, (low, high)) = (self.leader(stream), widened(stream.range));
            e.ir.ty(leader.value) == e.ir.ty(value)
                && leader.sum.terms == sum.terms
                && high.abs_diff(low) < reach
        };
        match self.streams.iter().position(fits) {
            Some(place) => {
                let stream = &mut self.streams[place];
                stream.range = widened(stream.range);
                stream.sites.push(site);
            }
            None => self.streams.push(Stream {
                sites: vec![site],
                range: (sum.constant, sum.constant),
                leader: 0,
            }),
        }
        (self.streams.len() <= MOST_STREAMS).then_some(())
    }

    /// The sum and the step of `value`, if it is linear in the nodes that it reads.
    fn derive(&self, ir: &Function, value: Value, places: &[u8]) -> Option<(Sum, Sum)> {
        let ty = ir.ty(value);
        let node = |index| place_of(places, ir.operand(value, index)).map(|place| &self.nodes[place]);
        let invariant = |index| {
            Some(ir.operand(value, index)).filter(|&other| self.is_invariant(ir, other, INVARIANT_DEPTH))
        };
        let part = |index| match node(index) {
            Some(node) => Some((node.sum.clone(), node.step.clone())),
            None => invariant(index).map(|operand| (Sum::of(ir, operand), Sum::default())),
        };
        let scaled = |node: &Node, factor| (node.sum.times(factor, ty), node.step.times(factor, ty));
        match ir.op(value) {
            Op::OR if !ir.flags(value).contains(Flags::DISJOINT) => None,
            op @ (Op::ADD | Op::OR | Op::SUB) => {
                let (left, right, sign) = (part(0)?, part(1)?, if op == Op::SUB { -1 } else { 1 });
                Some((left.0.plus(&right.0, sign, ty), left.1.plus(&right.1, sign, ty)))
            }
            Op::XOR if constant_of(ir, ir.operand(value, 1)) == Some(-1) => {
                Some((Sum::number(-1).plus(&node(0)?.sum, -1, ty), node(0)?.step.times(-1, ty)))
            }
            _ if let Some(factor) = multiplier(ir, value) => Some(scaled(node(0)?, factor)),
            Op::MUL => {
                let (node, factor) = node(0).zip(invariant(1)).or_else(|| node(1).zip(invariant(0)))?;
                Some((node.sum.times_value(factor, ty)?, node.step.times_value(factor, ty)?))
            }
            Op::TRUNC => Some(scaled(node(0)?, 1)),
            Op::SEXT | Op::ZEXT => {
                let step = self.exact_step(ir, ir.operand(value, 0), extension_of(ir, value))?;
                Some((Sum::unknown(value), Sum::number(wrap(step, ty))))
            }
            _ => None,
        }
    }

    /// The step of an induction variable plus invariants, if flags say that none of its sums wraps where `extend`
    /// would show it.
    fn exact_step(&self, ir: &Function, mut value: Value, extend: Op) -> Option<i64> {
        let flag = if extend == Op::SEXT { Flags::NSW } else { Flags::NUW };
        while ir.op(value) == Op::ADD && ir.flags(value).contains(flag) {
            let varying = ir.operands(value).iter().position(|&operand| self.node_of(operand).is_some())?;
            self.is_invariant(ir, ir.operand(value, 1 - varying), INVARIANT_DEPTH).then_some(())?;
            value = ir.operand(value, varying);
        }
        let induction = self.inductions.iter().find(|each| each.phi == value)?;
        let step = constant_of(ir, induction.step).filter(|&step| step > 0 || extend == Op::SEXT)?;
        ir.flags(induction.next).contains(flag).then_some(step)
    }

    /// Whether `value` could be computed before the loop. Parts of addresses are often still inside it.
    fn is_invariant(&self, ir: &Function, value: Value, depth: u32) -> bool {
        !self.is_inside(ir, value)
            || depth > 0
                && matches!(
                    ir.op(value),
                    Op::ADD | Op::SUB | Op::MUL | Op::SHL | Op::SEXT | Op::ZEXT | Op::TRUNC
                )
                && ir
                    .operands(value)
                    .iter()
                    .all(|&operand| ir.ty(operand).width() <= 64 && self.is_invariant(ir, operand, depth - 1))
    }
}

/// The extension that `value` is, where one that cannot meet a negative number counts as signed.
pub(super) fn extension_of(ir: &Function, value: Value) -> Op {
    if ir.flags(value).contains(Flags::NNEG) { Op::SEXT } else { ir.op(value) }
}

fn place_of(places: &[u8], value: Value) -> Option<usize> {
    usize::from(places[value.index()]).checked_sub(1)
}

/// Whether `ty` is an integer that the processor computes with as it is.
fn is_word(e: &Editor, ty: Type) -> bool {
    ty == e.pointer || ty == Type::I32 && e.pointer == Type::I64
}
