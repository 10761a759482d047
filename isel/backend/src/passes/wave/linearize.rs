//! Makes the flow graph that of the whole wave.
//!
//! Each block gets the mask of the lanes that are meant to be in it, and runs only if there is one. Its loads and
//! stores are done under that mask. All else is done by every lane, and a select keeps what each should have.
//! So a register always has one value for all lanes to the allocator, which needs to know nothing of masks.

use super::divergence::{Divergence, block_of_use};
use super::route::Route;
use super::variables::{Variable, Variables};
use crate::context::editor::Editor;
use crate::context::flow;
use crate::context::target_op::TargetOp;
use patsel_core::{Op, Type};
use patsel_ir::analysis::Flow;
use patsel_ir::{Block, Result, Value, host};
use patsel_rewrite::Operation;
use rustc_hash::FxHashMap;
use std::ops::Range;

/// An edge as it was: where it went, and what it gave to each phi there.
struct Edge {
    to: Block,
    brings: Vec<(Value, Value)>,
}

/// The uneven loops around a block.
#[derive(Clone)]
struct Nest {
    outermost: Block,
    /// The stops of the innermost.
    span: Range<usize>,
}

struct Linearizer<'a, 'e> {
    e: &'a mut Editor<'e>,
    route: &'a Route,
    divergence: &'a Divergence,
    variables: Variables<'a>,
    /// By stop.
    nests: Vec<Option<Nest>>,
    /// By stop: the block that passes it if no lane is there.
    gates: FxHashMap<usize, Block>,
    /// The values that are read outside an uneven loop that computes them.
    escaping: Vec<Value>,
}

pub(super) fn run(e: &mut Editor, route: &Route, divergence: &Divergence) -> Result<()> {
    let (variables, nests) = (Variables::new(route), nests(route, divergence));
    let mut pass = Linearizer {
        e,
        route,
        divergence,
        variables,
        nests,
        gates: FxHashMap::default(),
        escaping: Vec::new(),
    };
    let mut edges: Vec<Vec<Edge>> = route.blocks().map(|(_, block)| pass.edges_of(block)).collect();
    let parts: Vec<bool> =
        route.blocks().map(|(_, block)| divergence.parts_lanes(pass.e.ir, block)).collect();
    let bodies: Vec<Vec<Value>> =
        route.blocks().map(|(_, block)| pass.e.ir.instructions(block).collect()).collect();
    route.blocks().for_each(|(_, block)| pass.e.ir.remove_successors(block));

    for (((at, _), body), edges) in route.blocks().zip(&bodies).zip(&mut edges) {
        pass.read_escaped_values(at, body, edges);
    }
    pass.escaping.sort_unstable();
    for (((at, _), body), (edges, parts)) in route.blocks().zip(&bodies).zip(edges.iter().zip(parts)) {
        let mask = pass.enter(at, body);
        body.iter().try_for_each(|&value| pass.confine(at, value, mask))?;
        pass.leave(at, mask, edges, parts);
    }
    pass.fill_gates();

    let flow = pass.e.ir.flow();
    let precedes = |first, second| first != second && flow.dominators.dominates(first, second);
    pass.variables.close(pass.e.ir, &precedes);
    pass.bridge_passed_blocks(&flow);
    pass.variables.close(pass.e.ir, &precedes);
    pass.variables.finish(pass.e.ir);
    Ok(())
}

fn nests(route: &Route, divergence: &Divergence) -> Vec<Option<Nest>> {
    let mut open = Vec::new();
    let nests = route.stops.iter().map(|stop| {
        match (divergence.is_uneven(stop.block), stop.is_end_of_loop) {
            (true, true) => _ = open.pop(),
            (true, false) => open.push(stop.block),
            (false, _) => {}
        }
        Some(Nest { outermost: *open.first()?, span: route.span(*open.last()?) })
    });
    nests.collect()
}

impl Linearizer<'_, '_> {
    fn edges_of(&self, block: Block) -> Vec<Edge> {
        let ir = &*self.e.ir;
        let edges = ir.successors(block).iter().map(|edge| Edge {
            to: edge.block,
            brings: ir.phis(edge.block).map(|phi| (phi, ir.operand(phi, edge.index as usize))).collect(),
        });
        edges.collect()
    }

    /// Has the block at `at` read each lane's own last value of what an uneven loop computed.
    fn read_escaped_values(&mut self, at: usize, body: &[Value], edges: &mut [Edge]) {
        for &user in body {
            for (index, operand) in self.e.operands(user).into_iter().enumerate() {
                let seen = self.as_seen_from(at, operand);
                self.e.ir.set_operand(user, index, seen);
            }
        }
        for (_, value) in edges.iter_mut().flat_map(|edge| &mut edge.brings) {
            *value = self.as_seen_from(at, *value);
        }
    }

    fn as_seen_from(&mut self, at: usize, value: Value) -> Value {
        match self.e.ir.block_of(value).and_then(|block| self.nests[self.route.stop_of(block)].as_ref()) {
            Some(nest) if !nest.span.contains(&at) => {
                self.escaping.push(value);
                self.variables.read(
                    self.e.ir,
                    self.route.stops[at].block,
                    Variable::Latest(nest.outermost, value),
                )
            }
            _ => value,
        }
    }

    /// Takes in the lanes that were waiting for a block, and gives their mask; `None` if they are all the lanes.
    fn enter(&mut self, at: usize, body: &[Value]) -> Option<Value> {
        let (stop, ir) = (&self.route.stops[at], &mut *self.e.ir);
        for &phi in body {
            if ir.op(phi) == host::PHI {
                self.variables.adopt(stop.block, Variable::Brought(stop.block, phi), phi);
                self.variables.reset(ir, stop.block, Variable::Brought(stop.block, phi));
            }
        }
        let lanes = Variable::Lanes(stop.block);
        let mask = (!stop.waiting.is_empty()).then(|| self.variables.read(ir, stop.block, lanes));
        self.variables.reset(ir, stop.block, lanes);
        mask
    }

    /// Keeps an instruction's effect, and its value if that outlives a loop, to the lanes of `mask`.
    fn confine(&mut self, at: usize, value: Value, mask: Option<Value>) -> Result<()> {
        let (Some(mask), block) = (mask, self.route.stops[at].block) else { return Ok(()) };
        if let Some(nest) = self.nests[at].as_ref().filter(|_| self.escaping.binary_search(&value).is_ok()) {
            self.e.cursor = self.e.terminator(block);
            self.merge(block, Variable::Latest(nest.outermost, value), mask, value);
        }
        let (op, e) = (self.e.ir.op(value), &mut *self.e);
        e.cursor = value;
        let masked = match op {
            // Some lane is meant to do it, and the others would do just the same.
            Op::LOAD | Op::STORE if self.divergence.is_uniform(value) => return Ok(()),
            Op::BR | Op::BR_IF | Op::TRAP | host::UNREACHABLE | crate::boundary::BARRIER => return Ok(()),
            _ if op != Op::LOAD && !e.ir.has_effect(value) => return Ok(()),
            _ if Some(op) == e.subtarget.operation(TargetOp::Fence) => return Ok(()),
            _ => e.subtarget.operation(TargetOp::Masked(e.subtarget.operation_name(op))),
        };
        let refusal =
            || e.unsupported(format_args!("{} under a divergent branch", e.subtarget.operation_name(op)));
        let operation = Operation::new(masked.ok_or_else(refusal)?, e.ir.ty(value));
        e.ir.set_operation(value, operation);
        e.ir.push_operand(value, mask);
        Ok(())
    }

    /// Gives a variable `value` in the lanes of `mask`, at the cursor.
    fn merge(&mut self, block: Block, variable: Variable, mask: Value, value: Value) {
        let (old, ty) = (self.variables.read(self.e.ir, block, variable), self.e.ir.ty(value));
        let merged =
            self.e.build(if ty.is_vector() { Op::SELECT_WHOLE } else { Op::SELECT }, ty, &[mask, value, old]);
        self.variables.write(block, variable, merged);
    }

    fn leave(&mut self, at: usize, mask: Option<Value>, edges: &[Edge], parts: bool) {
        let block = self.route.stops[at].block;
        let branch = self.e.terminator(block);
        let destinations: Vec<usize> = edges.iter().map(|edge| self.route.destination(at, edge.to)).collect();
        if parts {
            self.e.cursor = branch;
            let taken = self.e.ir.operand(branch, 0);
            let conditions = [taken, self.e.apply(Op::XOR, taken, 1)];
            for (edge, condition) in edges.iter().zip(conditions) {
                // The condition may be poison in the other lanes, which a select shields.
                let never = self.e.constant(Type::I1, 0);
                let lanes = mask
                    .map_or(condition, |mask| self.e.build(Op::SELECT, Type::I1, &[mask, condition, never]));
                self.send(at, block, lanes, edge);
            }
            flow::make_jump(self.e.ir, branch);
            let next = self.route.next(at, &destinations).map(|next| self.gate(next));
            return self.e.ir.add_edge(block, next.expect("the branch has successors"), 0);
        }
        let lanes = mask.unwrap_or_else(|| self.e.constant(Type::I1, 1));
        for (edge, &destination) in edges.iter().zip(&destinations) {
            let middle = flow::add_block(self.e.ir, self.e.ir.offset(branch));
            self.e.cursor = self.e.terminator(middle);
            self.send(at, middle, lanes, edge);
            let earlier = self.route.next(at, &[]).filter(|&next| next < destination);
            let next = earlier.map_or(edge.to, |next| self.gate(next));
            self.e.ir.add_edge(block, middle, 0);
            self.e.ir.add_edge(middle, next, 0);
        }
    }

    /// Has `lanes` take an edge from the stop `at`, by code at the cursor in `block`.
    fn send(&mut self, at: usize, block: Block, mut lanes: Value, edge: &Edge) {
        let joins_others = self.route.stops[at].waiting.contains(&self.route.destination(at, edge.to));
        for &(phi, value) in &edge.brings {
            match joins_others {
                true => self.merge(block, Variable::Brought(edge.to, phi), lanes, value),
                false => self.variables.write(block, Variable::Brought(edge.to, phi), value),
            }
        }
        if joins_others {
            let others = self.variables.read(self.e.ir, block, Variable::Lanes(edge.to));
            lanes = self.e.binary(Op::OR, lanes, others);
        }
        self.variables.write(block, Variable::Lanes(edge.to), lanes);
    }

    /// Where the wave goes to try a stop. If no lane can be anywhere else, there is nothing to ask.
    fn gate(&mut self, at: usize) -> Block {
        let (stop, ir) = (&self.route.stops[at], &mut *self.e.ir);
        if stop.waiting.is_empty() {
            return stop.block;
        }
        let offset = ir.last(stop.block).map_or(0, |terminator| ir.offset(terminator));
        *self.gates.entry(at).or_insert_with(|| flow::add_block(ir, offset))
    }

    fn fill_gates(&mut self) {
        for (at, stop) in self.route.stops.iter().enumerate() {
            let (Some(&gate), Some(&next)) = (self.gates.get(&at), stop.waiting.first()) else { continue };
            let lanes = self.variables.read(self.e.ir, gate, Variable::Lanes(stop.block));
            let (jump, otherwise) = (self.e.terminator(gate), self.gate(next));
            flow::make_branch(self.e.ir, jump, Op::BR_IF, lanes);
            self.e.ir.add_edge(gate, stop.block, 0);
            self.e.ir.add_edge(gate, otherwise, 0);
        }
    }

    /// The wave may now reach a use without passing the definition, though no lane that needs the value does.
    fn bridge_passed_blocks(&mut self, flow: &Flow) {
        let ir = &mut *self.e.ir;
        let mut stranded = Vec::new();
        for (value, home) in ir.values().filter_map(|value| Some((value, ir.block_of(value)?))) {
            let uses = ir.uses(value).filter_map(|used| Some((used, block_of_use(ir, used)?)));
            let uses = uses.filter(|&(_, block)| !flow.dominators.dominates(home, block));
            stranded.extend(uses.map(|(used, block)| (value, home, used, block)));
        }
        for (value, home, used, block) in stranded {
            let variable = Variable::Computed(home, value);
            self.variables.write(home, variable, value);
            let bridged = self.variables.read(ir, block, variable);
            ir.set_operand(used.user, used.index, bridged);
        }
    }
}
