//! Checks an allocation by running it on names instead of values: on every path, each operand's
//! register must hold the virtual register that the selector put there, in all its lanes.

use super::Input;
use super::lives::Lives;
use super::moves::Place;
use crate::{Error, Function, Inst, OperandInfo, PhysReg, Reg, Sharing, Slot, Traits};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::ops::Range;

#[derive(Clone, Copy)]
pub(super) enum Event {
    /// To a place, from a place.
    Move(Place, Place),
    /// An instruction. Its handle serves both the selected and the allocated code.
    Inst(Inst),
    /// A value is what a register already holds: half of a pair.
    Name(PhysReg, Reg),
    /// A value never was in a register: a memory form did without.
    Forget(PhysReg, Reg),
    /// A register's contents are put away, and later brought back.
    Borrow(PhysReg),
    GiveBack(PhysReg),
}

/// What the rewriter did, in terms of the blocks that it started from.
#[derive(Default)]
pub(super) struct Trace {
    pub steps: Vec<Event>,
    pub blocks: Vec<Range<usize>>,
    pub edges: FxHashMap<(u32, u32), Range<usize>>,
}

/// The values that each place is known to hold.
#[derive(Clone, Default)]
struct State {
    registers: Vec<(PhysReg, Reg)>,
    slots: BTreeSet<(Slot, Reg)>,
    borrowed: Vec<Vec<(PhysReg, Reg)>>,
}

pub(super) fn run(input: Input, lives: &Lives, trace: &Trace, out: &Function) -> Result<(), Error> {
    let graph = &input.flow.graph;
    let mut entries: Vec<Option<State>> = vec![None; graph.len()];
    entries[0] = Some(State::default());
    let mut work = BTreeSet::from([0]);
    while let Some(block) = work.pop_first() {
        let mut state = entries[block].clone().unwrap_or_default();
        state.run(input, &trace.steps[trace.blocks[block].clone()], out)?;
        for &target in &graph.successors[block] {
            let mut state = state.clone();
            let moves = trace.edges.get(&(block as u32, target)).cloned().unwrap_or_default();
            state.run(input, &trace.steps[moves], out)?;
            state.enter(lives, block, target as usize);
            let is_news = match &mut entries[target as usize] {
                Some(known) => known.keep_common(&state),
                unknown => unknown.replace(state).is_none(),
            };
            if is_news {
                work.insert(target as usize);
            }
        }
    }
    Ok(())
}

fn has_lanes(Input { machine, function, .. }: Input, value: Reg) -> bool {
    value.is_virtual() && machine.sharing(function.classes[value.index()]) == Sharing::PerLane
}

impl State {
    fn run(&mut self, input: Input, steps: &[Event], out: &Function) -> Result<(), Error> {
        let machine = input.machine;
        for &step in steps {
            match step {
                Event::Move(to, from) => {
                    let mut values = self.read(from);
                    // An instruction may ask for a value's first lane in a shared register, but no move gets the others back.
                    if matches!(from, Place::Register(from) if !machine.is_per_lane(from)) {
                        values.retain(|&value| !has_lanes(input, value));
                    }
                    self.write(input, to, &values);
                }
                Event::Name(register, value) => self.registers.push((register, value)),
                Event::Forget(register, value) => self.registers.retain(|&held| held != (register, value)),
                Event::Inst(inst) => self.execute(input, inst, out)?,
                Event::Borrow(register) => {
                    self.borrowed.push(
                        self.registers
                            .iter()
                            .copied()
                            .filter(|held| machine.overlap(held.0, register))
                            .collect(),
                    );
                }
                Event::GiveBack(register) => {
                    self.write(input, Place::Register(register), &[]);
                    self.registers.extend(self.borrowed.pop().unwrap_or_default());
                }
            }
        }
        Ok(())
    }

    fn read(&self, place: Place) -> Vec<Reg> {
        match place {
            Place::Register(register) => {
                let held = self.registers.iter().filter(|held| held.0 == register).map(|held| held.1);
                held.chain([register.into()]).collect()
            }
            Place::Slot(slot, _) => {
                let held = self.slots.range((slot, Reg::virtual_at(0))..).take_while(|held| held.0 == slot);
                held.map(|held| held.1).collect()
            }
            Place::Remade(value) => vec![value],
        }
    }

    fn write(&mut self, input: Input, place: Place, values: &[Reg]) {
        // Only a reserved register is ever named as a value.
        let is_value = |value: &&Reg| {
            value
                .as_physical()
                .is_none_or(|register| input.reserved.overlaps(input.machine.footprint(register)))
        };
        let values = values.iter().filter(is_value).copied();
        match place {
            Place::Register(register) => {
                self.registers.retain(|held| !input.machine.overlap(held.0, register));
                self.registers.extend(values.map(|value| (register, value)));
            }
            Place::Slot(slot, _) => {
                for old in self.read(place) {
                    self.slots.remove(&(slot, old));
                }
                self.slots.extend(values.map(|value| (slot, value)));
            }
            Place::Remade(_) => {}
        }
    }

    fn execute(&mut self, input: Input, inst: Inst, out: &Function) -> Result<(), Error> {
        let machine = input.machine;
        let info = machine.tables.info(inst.opcode);
        let registers: Vec<_> =
            out.code.operands(inst).iter().map(|operand| operand.reg()?.as_physical()).collect();
        let operands = input.function.code.operands(inst).iter().zip(&registers).enumerate();
        let operands =
            operands.filter_map(|(index, (&operand, &register))| Some((index, operand, register?)));
        for (index, operand, register) in operands.clone() {
            let holds = operand
                .used()
                .is_none_or(|value| value == register.into() || self.registers.contains(&(register, value)));
            let is_allocated = operand.reg().is_some_and(Reg::is_virtual);
            let clashes =
                |(other, _, theirs): (usize, _, PhysReg)| other != index && machine.overlap(register, theirs);
            let is_tied = |other: usize| matches!(info.operands.get(other), Some(&OperandInfo::TiedUse(_, to)) if usize::from(to) == index);
            let fits = match info.operands.get(index) {
                _ if !is_allocated => true,
                Some(&(OperandInfo::Use(class) | OperandInfo::Def(class))) => {
                    machine.contains(class, register)
                }
                Some(&OperandInfo::TiedUse(_, result)) => registers[usize::from(result)] == Some(register),
                Some(&OperandInfo::EarlyDef(class)) => {
                    machine.contains(class, register)
                        && !operands.clone().filter(|other| !is_tied(other.0)).any(clashes)
                }
                _ => true,
            };
            if !holds || !fits {
                let (name, fault) =
                    (machine.tables.register(register).name, if holds { "cannot be" } else { "is not in" });
                let value = operand.reg().map_or(0, Reg::index);
                return Err(Error::internal(format!(
                    "operand {index} of {}, %{value}, {fault} {name}",
                    info.name
                )));
            }
        }

        if info.is(Traits::CALL) {
            self.registers.retain(|held| !machine.call_clobbers.overlaps(machine.footprint(held.0)));
        }
        for &register in info.implicit_defs {
            self.write(input, Place::Register(register), &[]);
        }
        // Halves get to their registers by the moves that follow.
        for (_, operand, register) in operands.filter(|_| !inst.opcode.takes_halves()) {
            if let Some(value) = operand.defined() {
                self.write(input, Place::Register(register), &[value]);
            }
        }
        Ok(())
    }

    /// Gives the phis their inputs, and forgets what is dead, which can only raise false alarms.
    fn enter(&mut self, lives: &Lives, source: usize, target: usize) {
        let inputs = &lives.phi_inputs[source];
        let inputs = &inputs[inputs.partition_point(|phi| (phi.target as usize) < target)..];
        let mut results: FxHashMap<Reg, Vec<Reg>> = FxHashMap::default();
        for phi in inputs.iter().take_while(|phi| phi.target as usize == target) {
            results.entry(phi.value).or_default().push(phi.result);
        }
        let start = lives.points.start(target);
        let names = |value: Reg| {
            let stays = value.is_virtual()
                && lives.values[value.index()].born != start
                && lives.is_live(value.index(), start);
            results.get(&value).into_iter().flatten().copied().chain(stays.then_some(value))
        };
        self.registers =
            self.registers.iter().flat_map(|&(at, value)| names(value).map(move |name| (at, name))).collect();
        self.slots =
            self.slots.iter().flat_map(|&(at, value)| names(value).map(move |name| (at, name))).collect();
    }

    /// Answers whether anything was forgotten.
    fn keep_common(&mut self, other: &State) -> bool {
        let before = self.registers.len() + self.slots.len();
        self.registers.retain(|held| other.registers.contains(held));
        self.slots.retain(|held| other.slots.contains(held));
        self.registers.len() + self.slots.len() < before
    }
}
