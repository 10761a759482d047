//! Moves short-lived values to registers that have been idle, since the allocator's thrift would chain
//! unrelated instructions together.

use std::ops::Range;

use patsel::machine::{ClassId, Code, Inst, Operand, OperandInfo, PhysReg, Reg, Traits};

use super::liveness::Liveness;
use crate::registers::{Units, members, named, units, units_of, written_by};
use crate::rules::{TABLES, class};

/// A register that has been idle for this many instructions is as good as any.
const IDLE: usize = 32;
/// A value that lives for longer is left where it is, which keeps the time linear.
const LONGEST: usize = 128;
/// The units at which a pair can start, counted from the first of its file.
const EVEN: Units = Units::MAX / 3;

/// What one unit holds from an instruction that writes it to the last that reads it.
struct Value {
    unit: usize,
    /// It is needed after each of these instructions.
    life: Range<usize>,
    /// The next in a ring of values that are used as pairs, and so must move together.
    next: usize,
    is_pinned: bool,
}

/// Renames within `run`, in which only the last instruction may transfer control.
pub fn apart(code: &mut Code, run: &[Inst], liveness: &Liveness, live_after: Units) {
    let mut busy = vec![0; run.len()];
    let mut live = live_after;
    for (busy, &inst) in busy.iter_mut().zip(run).rev() {
        *busy = live | written_by(code.operands(inst));
        live = liveness.before(code, inst, live);
    }
    let mut renamer = Renamer { busy, values: Vec::new(), operands: Vec::new() };
    renamer.find_values(code, run, liveness.reserved, live_after);
    let shifts = renamer.move_values();
    for (inst, place, value) in renamer.operands {
        let shift = shifts[value];
        if let Operand::Def(register) | Operand::Use(register) = &mut code.operands_mut(inst)[place]
            && shift != 0
        {
            let old = named(Some(*register));
            *register = Reg::physical(register_with(if shift < 0 { old >> -shift } else { old << shift }));
        }
    }
}

fn register_with(wanted: Units) -> PhysReg {
    let mut all = (0..TABLES.registers.len() as u16).map(PhysReg);
    all.find(|&register| units(register) == wanted).expect("a value moves to a register of its own class")
}

struct Renamer {
    /// By instruction: the units that are written by it or needed after it.
    busy: Vec<Units>,
    values: Vec<Value>,
    /// Each register operand, by its place in its instruction, with one of its values.
    operands: Vec<(Inst, usize, usize)>,
}

impl Renamer {
    fn find_values(&mut self, code: &Code, run: &[Inst], reserved: Units, live_after: Units) {
        let mut current: [Option<usize>; Units::BITS as usize] = [None; _];
        for (at, &inst) in run.iter().enumerate() {
            let (info, operands) = (TABLES.info(inst.opcode), code.operands(inst));
            let is_tied = info.operands.iter().any(|kind| matches!(kind, OperandInfo::TiedUse(..)));
            // An early result must not share a register with an input, which lives alone do not show.
            let has_early_result = info.operands.iter().any(|kind| matches!(kind, OperandInfo::EarlyDef(_)));
            // Results come first among the operands, and are written last.
            let (reads, writes) =
                (0..operands.len()).partition::<Vec<_>, _>(|&place| operands[place].used().is_some());
            for place in reads.into_iter().chain(writes) {
                let is_new = operands[place].defined().is_some() && !is_tied;
                let is_fixed = place >= info.operands.len() || info.is(Traits::CALL) || has_early_result;
                let mut other_half = None;
                for unit in members(named(operands[place].reg())) {
                    let index = current[unit].filter(|_| !is_new).unwrap_or_else(|| {
                        let (next, is_pinned) = (self.values.len(), !is_new || reserved >> unit & 1 == 1);
                        self.values.push(Value { unit, life: at..at, next, is_pinned });
                        next
                    });
                    current[unit] = Some(index);
                    let value = &mut self.values[index];
                    value.life.end = at + usize::from(operands[place].defined().is_some());
                    value.is_pinned |= is_fixed;
                    match other_half.replace(index) {
                        Some(low) => self.join(low, index),
                        None => self.operands.push((inst, place, index)),
                    }
                }
            }
        }
        for index in members(live_after).filter_map(|unit| current[unit]) {
            self.values[index].is_pinned = true;
        }
    }

    fn ring(&self, first: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(first), move |&index| {
            Some(self.values[index].next).filter(|&next| next != first)
        })
    }

    /// Makes one ring of two. One that grows long is pinned instead.
    fn join(&mut self, low: usize, high: usize) {
        let ring: Vec<usize> = self.ring(low).take(IDLE).collect();
        if ring.len() == IDLE {
            self.values[low].is_pinned = true;
            self.values[high].is_pinned = true;
        } else if !ring.contains(&high) {
            (self.values[low].next, self.values[high].next) = (self.values[high].next, self.values[low].next);
        }
    }

    /// How many units up each value moves.
    fn move_values(&mut self) -> Vec<i32> {
        let mut shifts = vec![None; self.values.len()];
        for first in 0..self.values.len() {
            if shifts[first].is_none() {
                let ring: Vec<usize> = self.ring(first).collect();
                let shift = self.move_ring(&ring);
                ring.iter().for_each(|&index| shifts[index] = Some(shift));
            }
        }
        shifts.into_iter().flatten().collect()
    }

    fn move_ring(&mut self, ring: &[usize]) -> i32 {
        let values = || ring.iter().map(|&index| &self.values[index]);
        let start = values().map(|value| value.life.start).min().unwrap_or(0);
        let end = values().map(|value| value.life.end).max().unwrap_or(0);
        if values().any(|value| value.is_pinned) || end - start > LONGEST {
            return 0;
        }
        let own: Units = values().fold(0, |all, value| all | 1 << value.unit);
        values().for_each(|value| {
            self.busy[value.life.clone()].iter_mut().for_each(|busy| *busy &= !(1 << value.unit))
        });

        // The lowest unit of each register that could take the ring's place.
        let file = file_of(own);
        let choices = |taken: Units| match file & !taken {
            free if ring.len() > 1 => free & (free >> 1) & (EVEN << file.trailing_zeros()),
            free => free,
        };
        let during = self.busy[start..end].iter().fold(0, |taken, busy| taken | busy);
        let since = self.busy[..start].iter().rev().take(IDLE).scan(during, |taken, busy| {
            *taken |= busy;
            Some(choices(*taken))
        });
        let idlest = since.take_while(|&choices| choices != 0).last().unwrap_or(0);
        let shift = match idlest {
            0 => 0,
            _ if idlest >> own.trailing_zeros() & 1 == 1 => 0,
            _ => idlest.trailing_zeros() as i32 - own.trailing_zeros() as i32,
        };
        for value in values() {
            self.busy[value.life.clone()]
                .iter_mut()
                .for_each(|busy| *busy |= 1 << (value.unit as i32 + shift));
        }
        shift
    }
}

/// All the units of the register file that has `some`.
fn file_of(some: Units) -> Units {
    const FILES: [ClassId; 4] = [class::IntRegs, class::PredRegs, class::HvxVR, class::HvxQR];
    FILES
        .iter()
        .map(|&file| units_of(TABLES.class(file).registers))
        .find(|file| file & some != 0)
        .unwrap_or(some)
}
