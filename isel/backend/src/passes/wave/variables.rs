//! Variables that are read and written freely while the flow graph is rebuilt, and then become phis.

use super::route::Route;
use patsel_core::{Op, Type};
use patsel_ir::{Block, Function, Value, host};
use patsel_rewrite::Operation;
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Variable {
    /// The lanes that are waiting for a block.
    Lanes(Block),
    /// What those lanes have brought for one of its phis.
    Brought(Block, Value),
    /// What a value was when each lane last computed it, since the wave last came to the block.
    Latest(Block, Value),
    /// A value of the block, which the wave may pass by.
    Computed(Block, Value),
}

/// Says whether the first block is not the second, and lies on every way to it.
pub(super) type Precedes<'a> = &'a dyn Fn(Block, Block) -> bool;

pub(super) struct Variables<'a> {
    route: &'a Route,
    at_start: FxHashMap<(Block, Variable), Value>,
    written: FxHashMap<(Block, Variable), Value>,
    /// Phis that have no operands yet.
    open: Vec<(Block, Variable, Value)>,
    /// For each type, a stand-in for the value of a variable that no lane needs.
    blanks: Vec<Value>,
}

impl<'a> Variables<'a> {
    pub fn new(route: &'a Route) -> Variables<'a> {
        let (at_start, written, open, blanks) = Default::default();
        Variables { route, at_start, written, open, blanks }
    }

    /// Its value in `block`, after the writes so far.
    pub fn read(&mut self, ir: &mut Function, block: Block, variable: Variable) -> Value {
        let key = (block, variable);
        if let Some(&known) = self.written.get(&key).or_else(|| self.at_start.get(&key)) {
            return known;
        }
        let blank = self.blank(ir, variable);
        if matches!(variable, Variable::Lanes(to) | Variable::Brought(to, _) if !self.route.may_await(to, block))
        {
            return blank;
        }
        let offset = ir.last(block).map_or(0, |terminator| ir.offset(terminator));
        let phi = ir.create(Operation::new(host::PHI, ir.ty(blank)), &[], offset);
        ir.move_to_start(phi, block);
        self.adopt(block, variable, phi);
        phi
    }

    /// Makes a phi without operands stand for a variable at the start of its block.
    pub fn adopt(&mut self, block: Block, variable: Variable, phi: Value) {
        self.at_start.insert((block, variable), phi);
        self.open.push((block, variable, phi));
    }

    pub fn write(&mut self, block: Block, variable: Variable, value: Value) {
        self.written.insert((block, variable), value);
    }

    pub fn reset(&mut self, ir: &mut Function, block: Block, variable: Variable) {
        let blank = self.blank(ir, variable);
        self.write(block, variable, blank);
    }

    fn blank(&mut self, ir: &mut Function, variable: Variable) -> Value {
        let (Variable::Brought(_, model) | Variable::Latest(_, model) | Variable::Computed(_, model)) =
            variable
        else {
            return ir.intern_constant(Type::I1, 0);
        };
        let ty = ir.ty(model);
        self.blanks.iter().copied().find(|&blank| ir.ty(blank) == ty).unwrap_or_else(|| {
            self.blanks.push(ir.create(Operation::new(host::PHI, ty), &[], 0));
            self.blanks[self.blanks.len() - 1]
        })
    }

    /// Gives each phi its operands. The graph is final, and the variables that were read have all been written.
    pub fn close(&mut self, ir: &mut Function, precedes: Precedes) {
        while let Some((block, variable, phi)) = self.open.pop() {
            for index in 0..ir.predecessors(block).len() {
                let from = ir.predecessors(block)[index].block;
                let value = match variable {
                    Variable::Latest(start, _) | Variable::Computed(start, _) if precedes(from, start) => {
                        self.blank(ir, variable)
                    }
                    _ => self.read(ir, from, variable),
                };
                ir.push_operand(phi, value);
            }
        }
    }

    /// Removes the phis that choose nothing, and the merges with what no lane needs.
    pub fn finish(self, ir: &mut Function) {
        let mut pending: Vec<Value> = ir.values().collect();
        while let Some(value) = pending.pop() {
            if let Some(same) = ir.block_of(value).and_then(|_| self.simplified(ir, value)) {
                pending.extend(ir.users(value));
                ir.replace(value, same);
            }
        }
        for blank in self.blanks {
            let zero = ir.intern_constant(ir.ty(blank), 0);
            ir.replace_uses(blank, zero);
        }
        ir.remove_dead_code();
    }

    fn simplified(&self, ir: &Function, value: Value) -> Option<Value> {
        match (ir.op(value), ir.operands(value)) {
            (host::PHI, operands) => {
                let mut others = operands.iter().copied().filter(|&operand| operand != value);
                others.next().filter(|&first| others.all(|other| other == first))
            }
            (Op::SELECT | Op::SELECT_WHOLE, &[_, new, old]) if self.blanks.contains(&old) => Some(new),
            (Op::OR, &[new, old]) if ir.constant_bits(old) == Some(0) => Some(new),
            _ => None,
        }
    }
}
