//! Turns moves that happen at once into instructions, even when no register is free.

use super::Input;
use super::assign::Pieces;
use super::check::Event;
use super::lives::Lives;
use super::points::Point;
use crate::machine::Units;
use crate::{ClassId, Error, Function, Opcode, Operand, PhysReg, Reg, Slot};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Place {
    Register(PhysReg),
    /// A slot, and the class whose values it is laid out for.
    Slot(Slot, ClassId),
    /// Nowhere: the value is made again when wanted.
    Remade(Reg),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Move {
    pub to: Place,
    pub from: Place,
    /// The class of the value, unless it is a physical register's.
    pub class: Option<ClassId>,
}

pub(super) struct Mover<'a> {
    input: Input<'a>,
    lives: &'a Lives,
    pieces: &'a Pieces,
    pub out: &'a mut Function,
    /// Every transfer, for the checker.
    pub steps: Option<Vec<Event>>,
    /// The points on either side of the present moves, and what else holds something during them.
    between: [Point; 2],
    busy: Units,
    /// The units that the transfer being emitted works with, which cannot be borrowed.
    pinned: Units,
    spare_slots: Vec<(Slot, ClassId)>,
}

impl<'a> Mover<'a> {
    pub fn new(
        input: Input<'a>,
        lives: &'a Lives,
        pieces: &'a Pieces,
        out: &'a mut Function,
        check: bool,
    ) -> Mover<'a> {
        let (between, busy, pinned) = Default::default();
        Mover {
            input,
            lives,
            pieces,
            between,
            out,
            steps: check.then(Vec::new),
            busy,
            pinned,
            spare_slots: Vec::new(),
        }
    }

    /// Emits `moves` and empties it. What is taken at either point, or is in `busy`, keeps its contents.
    #[inline]
    pub fn emit(&mut self, moves: &mut Vec<Move>, between: [Point; 2], busy: &Units) -> Result<(), Error> {
        if moves.is_empty() {
            return Ok(());
        }
        (self.between, self.busy) = (between, *busy);
        // Mostly, as before a call, each move writes a register that no later one names.
        let (mut written, mut is_in_order) = (Units::default(), true);
        for step in moves.iter() {
            let footprint = |place| match place {
                Place::Register(register) => Some(self.input.machine.footprint(register)),
                _ => None,
            };
            let (to, from) = (footprint(step.to), footprint(step.from));
            is_in_order &= to.is_some() && step.to != step.from;
            for named in [from, to].into_iter().flatten() {
                is_in_order &= !written.overlaps(named);
                self.busy.insert(named);
            }
            to.into_iter().for_each(|to| written.insert(to));
        }
        if !is_in_order {
            moves.retain(|step| step.to != step.from);
        }
        if is_in_order || moves.len() < 2 {
            moves.iter().try_for_each(|&step| self.transfer(step))?;
        } else {
            self.order(moves)?;
        }
        moves.clear();
        Ok(())
    }

    /// Emits each move once nothing still needs what it overwrites.
    fn order(&mut self, moves: &mut Vec<Move>) -> Result<(), Error> {
        let machine = self.input.machine;
        moves.sort_by_key(|step| step.to);
        moves.dedup_by_key(|step| step.to);
        let to_registers = moves.partition_point(|step| matches!(step.to, Place::Register(_)));
        let mut slot_readers: FxHashMap<Slot, u32> = FxHashMap::default();
        let mut unit_readers = SmallVec::<[u32; 128]>::from_elem(0, machine.words * 64);
        let units = |place| match place {
            Place::Register(register) => machine.tables.register(register).units,
            _ => &[],
        };
        for step in moves.iter() {
            units(step.from).iter().for_each(|&unit| unit_readers[usize::from(unit)] += 1);
            if let (Place::Slot(slot, _), true) = (step.from, to_registers < moves.len()) {
                *slot_readers.entry(slot).or_default() += 1;
            }
        }
        let is_unread =
            |step: &Move| matches!(step.to, Place::Slot(slot, _) if !slot_readers.contains_key(&slot));
        let mut ready: Vec<usize> =
            (to_registers..moves.len()).filter(|&index| is_unread(&moves[index])).collect();
        // For each move: whether it has read its source, and whether it is done.
        let mut state = SmallVec::<[(bool, bool); 16]>::from_elem((false, false), moves.len());
        let mut unread = 0;
        loop {
            let is_clear = |&index: &usize| {
                let Move { to, from, .. } = moves[index];
                let own = |unit| u32::from(!state[index].0 && units(from).contains(unit));
                !state[index].1 && units(to).iter().all(|unit| unit_readers[usize::from(*unit)] == own(unit))
            };
            let next = ready.pop().or_else(|| (0..to_registers).find(is_clear));
            let index = match next {
                Some(index) => index,
                None => {
                    // What is left goes round in circles, so one value has to wait elsewhere.
                    let waits =
                        |&index: &usize| !state[index].0 && !matches!(moves[index].from, Place::Remade(_));
                    let Some(index) = (unread..moves.len()).find(waits) else { return Ok(()) };
                    unread = index;
                    index
                }
            };
            let step = moves[index];
            if next.is_some() {
                self.transfer(step)?;
                state[index].1 = true;
            } else {
                moves[index].from = self.waiting_place(step)?;
                self.transfer(Move { to: moves[index].from, ..step })?;
            }
            if std::mem::replace(&mut state[index].0, true) {
                if let Place::Slot(slot, class) = step.from {
                    self.spare_slots.push((slot, class));
                }
                continue;
            }
            units(step.from).iter().for_each(|&unit| unit_readers[usize::from(unit)] -= 1);
            if let Place::Slot(slot, _) = step.from
                && let Some(readers) = slot_readers.get_mut(&slot)
            {
                *readers -= 1;
                if *readers == 0 {
                    ready.extend(moves.binary_search_by_key(&step.from, |writer| writer.to));
                }
            }
        }
    }

    fn taken(&self) -> Units {
        let Pieces { occupancy, unopened, .. } = self.pieces;
        self.between.iter().fold(self.busy.union(unopened), |taken, &point| taken.union(&occupancy.at(point)))
    }

    fn class_of(&self, step: Move) -> Result<ClassId, Error> {
        let widest = || {
            if let Place::Register(register) = step.from {
                self.input.machine.widest_class(register)
            } else {
                None
            }
        };
        step.class.or_else(widest).ok_or_else(|| Error::internal("a register of no class is moved".into()))
    }

    fn waiting_place(&mut self, step: Move) -> Result<Place, Error> {
        let class = self.class_of(step)?;
        Ok(match self.free_register(class, &self.taken()) {
            Some(register) => {
                self.busy.insert(self.input.machine.footprint(register));
                Place::Register(register)
            }
            None => Place::Slot(self.spare_slot(class), class),
        })
    }

    fn free_register(&self, class: ClassId, busy: &Units) -> Option<PhysReg> {
        let machine = self.input.machine;
        machine
            .class(class)
            .order
            .iter()
            .copied()
            .find(|&register| !busy.overlaps(machine.footprint(register)))
    }

    fn spare_slot(&mut self, class: ClassId) -> Slot {
        match self.spare_slots.iter().position(|spare| spare.1 == class) {
            Some(index) => self.spare_slots.swap_remove(index).0,
            None => self.out.new_spill_slot(self.input.machine, class),
        }
    }

    /// Emits one move, through another register if it must.
    fn transfer(&mut self, step: Move) -> Result<(), Error> {
        let machine = self.input.machine;
        let memory_class = |class| {
            let has_stack = machine.roles.stack_pointer.is_some();
            machine.memory_class(class).filter(|_| has_stack).ok_or_else(|| Error::no_spill(machine, class))
        };
        match (step.to, step.from) {
            (Place::Register(to), Place::Register(from)) => self.copy(step.class, to, from)?,
            (Place::Register(register), Place::Slot(slot, class))
            | (Place::Slot(slot, class), Place::Register(register)) => {
                let class = memory_class(class)?;
                if !machine.contains(class, register) {
                    return self.transfer_through(class, step);
                }
                let is_store = step.from == Place::Register(register);
                machine.emit_access(is_store, class, register, (slot, 0), &mut self.out.code);
            }
            (_, Place::Slot(_, class)) => return self.transfer_through(memory_class(class)?, step),
            (to, Place::Remade(value)) => {
                let class = self.input.function.classes[value.index()];
                let inst = self.input.function.code.insts[self.lives.values[value.index()].place as usize];
                let constant = self
                    .input
                    .function
                    .code
                    .operands(inst)
                    .last()
                    .and_then(|last| last.used()?.as_physical());
                match (to, inst.opcode, constant) {
                    (Place::Slot(slot, class), Opcode::COPY, Some(constant))
                        if memory_class(class)? == class && machine.contains(class, constant) =>
                    {
                        machine.emit_access(true, class, constant, (slot, 0), &mut self.out.code);
                    }
                    (Place::Register(to), ..) if machine.contains(class, to) => self.remake(value, to)?,
                    _ => return self.transfer_through(class, step),
                }
            }
            (Place::Remade(_), _) => {}
        }
        self.steps.iter_mut().for_each(|steps| steps.push(Event::Move(step.to, step.from)));
        Ok(())
    }

    /// Emits a move by way of a register of `class`: a free one, or else one that is saved meanwhile.
    fn transfer_through(&mut self, class: ClassId, step: Move) -> Result<(), Error> {
        let machine = self.input.machine;
        let pinned = self.pinned;
        for place in [step.to, step.from] {
            if let Place::Register(register) = place {
                self.pinned.insert(machine.footprint(register));
            }
        }
        let free = self.free_register(class, &self.taken().union(&self.pinned));
        let register = free.or_else(|| self.free_register(class, &self.input.reserved.union(&self.pinned)));
        let register = register.ok_or_else(|| Error::no_registers(machine, class))?;
        self.pinned.insert(machine.footprint(register));
        let via = Place::Register(register);
        // Whatever is in a borrowed register may be wider than the class.
        let widest = if free.is_some() { None } else { machine.widest_class(register) };
        let saved = widest.map(|class| (self.spare_slot(class), class));
        if let Some((slot, class)) = saved {
            self.unrecorded(Move { to: Place::Slot(slot, class), from: via, class: Some(class) })?;
            self.steps.iter_mut().for_each(|steps| steps.push(Event::Borrow(register)));
        }
        self.transfer(Move { to: via, ..step })?;
        self.transfer(Move { from: via, class: Some(class), ..step })?;
        if let Some((slot, class)) = saved {
            self.unrecorded(Move { to: via, from: Place::Slot(slot, class), class: Some(class) })?;
            self.steps.iter_mut().for_each(|steps| steps.push(Event::GiveBack(register)));
            self.spare_slots.push((slot, class));
        }
        self.pinned = pinned;
        Ok(())
    }

    fn unrecorded(&mut self, step: Move) -> Result<(), Error> {
        let steps = self.steps.take();
        let result = self.transfer(step);
        self.steps = steps;
        result
    }

    pub fn copy(&mut self, class: Option<ClassId>, to: PhysReg, from: PhysReg) -> Result<(), Error> {
        let machine = self.input.machine;
        if machine.emit_copy_of(class.or_else(|| machine.widest_class(from)), to, from, &mut self.out.code) {
            return Ok(());
        }
        let name = |register| machine.tables.register(register).name;
        Err(Error(format!("the target has no Copy rule from {} to {}", name(from), name(to))))
    }

    fn remake(&mut self, value: Reg, to: PhysReg) -> Result<(), Error> {
        let code = &self.input.function.code;
        let inst = code.insts[self.lives.values[value.index()].place as usize];
        let mut operands = SmallVec::<[Operand; 8]>::from_slice(code.operands(inst));
        for operand in &mut operands {
            match *operand {
                Operand::Def(_) => *operand = Operand::write(to),
                Operand::Use(part) if part.is_virtual() => {
                    self.remake(part, to)?;
                    *operand = Operand::read(to);
                }
                _ => {}
            }
        }
        match (inst.opcode, operands.last().and_then(|last| last.used()?.as_physical())) {
            (Opcode::COPY, Some(from)) => {
                self.copy(Some(self.input.function.classes[value.index()]), to, from)?
            }
            _ => self.out.code.push(inst.opcode, &operands),
        }
        Ok(())
    }
}
