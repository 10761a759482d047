//! Which registers hold something that is still needed.

use patsel::machine::{Block, Code, Function, Inst, Machine, Operand, Symbol, Traits};

use crate::convention::{FRAME_POINTER, STACK_POINTER};
use crate::registers::{Units, read_by, units_of, written_by};
use crate::rules::TABLES;

/// After this many sweeps, a function's flow is so tangled that every register is taken to be live between blocks.
const MOST_SWEEPS: usize = 16;

pub struct Liveness {
    /// What is live everywhere.
    pub reserved: Units,
    callee_saved: Units,
    /// By block.
    at_start: Vec<Units>,
}

impl Liveness {
    pub fn of(machine: &Machine, function: &Function) -> Liveness {
        let mut liveness = Liveness {
            reserved: units_of(&machine.roles.reserved) | units_of(&[STACK_POINTER, FRAME_POINTER]),
            callee_saved: units_of(&machine.roles.callee_saved),
            at_start: vec![0; function.blocks.len()],
        };
        for _ in 0..MOST_SWEEPS {
            let mut has_changed = false;
            for (place, &block) in function.layout.iter().enumerate().rev() {
                let live = liveness.backwards(function, place).last().unwrap_or(0);
                has_changed |= std::mem::replace(&mut liveness.at_start[block.index()], live) != live;
            }
            if !has_changed {
                return liveness;
            }
        }
        liveness.at_start.fill(Units::MAX);
        liveness
    }

    /// What is live before each instruction of the block at `place` in the layout, and after the last.
    /// What a branch or return takes with it counts as live after it.
    pub fn before_each(&self, function: &Function, place: usize) -> Vec<Units> {
        let mut live: Vec<Units> = self.backwards(function, place).collect();
        live.reverse();
        for (&inst, after) in function.insts(function.layout[place]).iter().zip(&mut live[1..]) {
            *after |= self.at_targets(function, inst);
        }
        live
    }

    /// What is live before `inst`, from what is live after it and at its targets.
    pub fn before(&self, code: &Code, inst: Inst, after: Units) -> Units {
        let (info, operands) = (TABLES.info(inst.opcode), code.operands(inst));
        let after = if info.is(Traits::CALL) { after & self.callee_saved } else { after };
        after & !written_by(operands) | read_by(operands) | self.reserved
    }

    fn backwards(&self, function: &Function, place: usize) -> impl Iterator<Item = Units> {
        let insts = function.insts(function.layout[place]);
        let falls_through = insts.last().is_none_or(|last| !TABLES.info(last.opcode).is(Traits::BARRIER));
        let next = function.layout.get(place + 1).filter(|_| falls_through);
        let at_end = next.map_or(0, |next| self.at_start[next.index()]) | self.reserved;
        let earlier = insts.iter().rev().scan(at_end, |live, &inst| {
            *live = self.before(&function.code, inst, *live | self.at_targets(function, inst));
            Some(*live)
        });
        std::iter::once(at_end).chain(earlier)
    }

    fn at_targets(&self, function: &Function, inst: Inst) -> Units {
        let info = TABLES.info(inst.opcode);
        if !info.is(Traits::BRANCH) {
            return if info.is(Traits::RETURN) { self.callee_saved } else { 0 };
        }
        let targets = function.code.operands(inst).iter().flat_map(|operand| -> &[Block] {
            match operand {
                Operand::Block(block) => std::slice::from_ref(block),
                Operand::Symbol { symbol: Symbol::JumpTable(table), .. } => {
                    &function.jump_tables[*table as usize]
                }
                _ => &[],
            }
        });
        targets.fold(0, |live, target| live | self.at_start[target.index()])
    }
}
