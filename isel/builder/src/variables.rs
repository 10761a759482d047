//! Turns variables into SSA form, once the whole graph is known, so that no block has to be sealed.
//!
//! A variable can need a phi only in the iterated dominance frontier of the blocks that set it. A read walks up the
//! dominator tree to the nearest setting or such block, and only the phis that some read reaches are made.

use patsel_core::{Op, Type};
use patsel_ir::analysis::Flow;
use patsel_ir::{Block, Function, Value, host};
use patsel_rewrite::Operation;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;
use std::collections::hash_map::Entry;

pub(crate) struct Variables {
    variables: Vec<Variable>,
    /// What each variable holds so far in each block that has set or read it.
    latest: FxHashMap<(u32, Block), Value>,
}

struct Variable {
    ty: Type,
    /// The blocks that set it, perhaps repeated.
    set_in: SmallVec<[Block; 4]>,
    /// Copies of what it holds at the start of their blocks, which have no operand until they are resolved.
    reads: SmallVec<[Value; 4]>,
}

impl Variables {
    /// With room for a small function's.
    pub fn new() -> Variables {
        Variables {
            variables: Vec::with_capacity(16),
            latest: FxHashMap::with_capacity_and_hasher(48, FxBuildHasher),
        }
    }

    pub fn add(&mut self, ty: Type) -> u32 {
        self.variables.push(Variable { ty, set_in: SmallVec::new(), reads: SmallVec::new() });
        self.variables.len() as u32 - 1
    }

    pub fn ty(&self, variable: u32) -> Option<Type> {
        self.variables.get(variable as usize).map(|variable| variable.ty)
    }

    pub fn set(&mut self, variable: u32, block: Block, value: Value) {
        self.latest.insert((variable, block), value);
        let set_in = &mut self.variables[variable as usize].set_in;
        if set_in.last() != Some(&block) {
            set_in.push(block);
        }
    }

    pub fn get(&mut self, function: &mut Function, variable: u32, block: Block, offset: u32) -> Value {
        match self.latest.entry((variable, block)) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(entry) => {
                let Variable { ty, reads, .. } = &mut self.variables[variable as usize];
                let copy = function.append(block, Operation::new(Op::BITCAST, *ty), &[], offset);
                reads.push(copy);
                *entry.insert(copy)
            }
        }
    }

    /// Gives each read its operand. The blocks that cannot be reached must be empty.
    pub fn resolve(&self, function: &mut Function) {
        if self.variables.iter().all(|variable| variable.reads.is_empty()) {
            return;
        }
        let flow = function.flow();
        let frontiers = frontiers(function, &flow);
        let facts = vec![Facts::default(); function.block_count()];
        let mut search = Search {
            function,
            flow: &flow,
            facts,
            stamp: 0,
            ty: Type::VOID,
            offset: 0,
            empty_phis: Vec::new(),
        };
        let mut pending = Vec::new();
        for (number, variable) in
            (0..).zip(&self.variables).filter(|(_, variable)| !variable.reads.is_empty())
        {
            (search.stamp, search.ty) = (number + 1, variable.ty);
            for &block in &variable.set_in {
                search.facts(block).at_end = Some(self.latest[&(number, block)]);
                pending.push(block);
            }
            while let Some(block) = pending.pop() {
                for &join in &frontiers[block.index()] {
                    if !std::mem::replace(&mut search.facts(join).is_join, true) {
                        pending.push(join);
                    }
                }
            }
            variable.reads.iter().for_each(|&read| search.resolve(read));
        }
    }

    /// Removes the copies. They stay until the function is verified, which rules out a circle of them.
    pub fn forward_reads(&self, function: &mut Function) {
        for &read in self.variables.iter().flat_map(|variable| &variable.reads) {
            if function.block_of(read).is_some() {
                function.replace(read, function.operand(read, 0));
            }
        }
    }
}

/// By block: the joins at which its dominance ends.
fn frontiers(function: &Function, flow: &Flow) -> Vec<SmallVec<[Block; 2]>> {
    let mut frontiers = vec![SmallVec::<[Block; 2]>::new(); function.block_count()];
    for &join in flow.order.blocks() {
        for edge in function.predecessors(join) {
            let chain = std::iter::successors(Some(edge.block), |&block| flow.dominators.parent(block));
            for block in chain.take_while(|&block| Some(block) != flow.dominators.parent(join)) {
                if frontiers[block.index()].last() == Some(&join) {
                    break;
                }
                frontiers[block.index()].push(join);
            }
        }
    }
    frontiers
}

/// What is known of one variable in one block.
#[derive(Clone, Copy, Default)]
struct Facts {
    /// Which variable, so that the table need not be cleared for the next.
    stamp: u32,
    is_join: bool,
    phi: Option<Value>,
    at_end: Option<Value>,
}

/// Finds the values of one variable after another.
struct Search<'a> {
    function: &'a mut Function,
    flow: &'a Flow,
    facts: Vec<Facts>,
    stamp: u32,
    ty: Type,
    offset: u32,
    empty_phis: Vec<(Block, Value)>,
}

impl Search<'_> {
    fn facts(&mut self, block: Block) -> &mut Facts {
        let facts = &mut self.facts[block.index()];
        if facts.stamp != self.stamp {
            *facts = Facts { stamp: self.stamp, ..Facts::default() };
        }
        facts
    }

    fn resolve(&mut self, read: Value) {
        let Some(block) = self.function.block_of(read) else { return };
        self.offset = self.function.offset(read);
        let value = self.at_start(block);
        self.function.set_operands(read, &[value]);
        while let Some((block, phi)) = self.empty_phis.pop() {
            let edges = 0..self.function.predecessors(block).len();
            let operands: SmallVec<[Value; 4]> =
                edges.map(|index| self.at_end(self.function.predecessors(block)[index].block)).collect();
            self.function.set_operands(phi, &operands);
        }
    }

    fn at_end(&mut self, block: Block) -> Value {
        self.facts(block).at_end.unwrap_or_else(|| self.at_start(block))
    }

    fn at_start(&mut self, block: Block) -> Value {
        let mut top = block;
        let value = loop {
            if self.facts(top).is_join {
                break self.phi(top);
            }
            let Some(parent) = self.flow.dominators.parent(top) else {
                break self.function.intern_constant(self.ty, 0);
            };
            top = parent;
            if let Some(value) = self.facts(top).at_end {
                break value;
            }
        };
        // The blocks on the way set nothing, so later searches can stop at them.
        let mut passed = block;
        while passed != top
            && let Some(parent) = self.flow.dominators.parent(passed)
        {
            self.facts(passed).at_end.get_or_insert(value);
            passed = parent;
        }
        value
    }

    fn phi(&mut self, block: Block) -> Value {
        self.facts(block).phi.unwrap_or_else(|| {
            let phi = self.function.create(Operation::new(host::PHI, self.ty), &[], self.offset);
            self.function.move_to_start(phi, block);
            self.empty_phis.push((block, phi));
            *self.facts(block).phi.insert(phi)
        })
    }
}
