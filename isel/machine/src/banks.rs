//! For a target whose threads run as the lanes of a wave: puts each value in shared or per-lane registers, as
//! the instructions that were selected imply, and fits constants and shared registers to what sources allow.

use crate::lists::Lists;
use crate::{
    Bank, Banks, Block, ClassId, Function, ImmInfo, Inst, Machine, Opcode, Operand, OperandInfo, PhysReg,
    Reg, Sharing,
};
use smallvec::SmallVec;

impl Machine {
    /// Whether each lane of a wave has its own copy of a register.
    pub fn is_per_lane(&self, register: PhysReg) -> bool {
        let has = |class| self.sharing(class) == Sharing::PerLane && self.contains(class, register);
        self.class_ids().any(has)
    }

    pub(crate) fn sharing(&self, class: ClassId) -> Sharing {
        self.tables.banks.as_ref().map_or(Sharing::Shared, |banks| banks.classes[class.index()].sharing)
    }

    /// The first class that is as wide as `class`, and is shared in the given way.
    fn counterpart(&self, class: ClassId, sharing: Sharing) -> ClassId {
        let serves = |&other: &ClassId| {
            self.sharing(other) == sharing && self.class(other).size == self.class(class).size
        };
        self.class_ids().find(serves).unwrap_or(class)
    }
}

pub(crate) fn assign(machine: &Machine, function: &mut Function) {
    let Some(banks) = &machine.tables.banks else { return };
    let mut pass = Pass { machine, banks, definitions: vec![None; function.classes.len()], function };
    pass.infer_classes();
    let mut for_phis = pass.rename_phi_inputs().into_iter().peekable();
    for block in pass.blocks() {
        let (places, start) = (pass.function.places(block), pass.function.code.insts.len());
        let end_of_body = places.start + pass.function.split_terminators(machine.tables, block).0.len();
        (places.start..end_of_body).for_each(|place| pass.emit(pass.function.code.insts[place]));
        while let Some((_, to, from)) = for_phis.next_if(|(source, ..)| *source == block) {
            pass.spread_to(to, from);
        }
        (end_of_body..places.end).for_each(|place| pass.emit(pass.function.code.insts[place]));
        pass.function.set_block(block, start);
    }
}

struct Pass<'a> {
    machine: &'a Machine,
    banks: &'a Banks,
    function: &'a mut Function,
    /// By virtual register, for those that were there at the start.
    definitions: Vec<Option<Inst>>,
}

/// Whether an instruction only hands on or regroups what it reads.
fn is_transparent(inst: Inst) -> bool {
    [Opcode::COPY, Opcode::PHI, Opcode::PAIR, Opcode::LOW_HALF, Opcode::HIGH_HALF].contains(&inst.opcode)
}

impl<'a> Pass<'a> {
    fn blocks(&self) -> impl Iterator<Item = Block> + use<> {
        (0..self.function.blocks.len() as u32).map(Block)
    }

    fn sharing(&self, reg: Reg) -> Option<Sharing> {
        reg.is_virtual().then(|| self.machine.sharing(self.function.classes[reg.index()]))
    }

    fn move_to(&mut self, reg: Reg, sharing: Sharing) {
        let class = &mut self.function.classes[reg.index()];
        *class = self.machine.counterpart(*class, sharing);
    }

    /// A copy, a phi, a pair or a half is shared unless it reads something that is not.
    fn infer_classes(&mut self) {
        let (mut reads, mut pending) = (Vec::new(), Vec::new());
        for place in self.blocks().flat_map(|block| self.function.places(block)).collect::<Vec<_>>() {
            let inst = self.function.code.insts[place];
            for index in inst.operand_range() {
                let operand = self.function.code.operands[index];
                let Some(result) = operand.defined().filter(|reg| reg.is_virtual()) else { continue };
                self.definitions[result.index()] = Some(inst);
                if matches!(operand, Operand::FixedDef(_, fixed) if self.machine.is_per_lane(fixed)) {
                    self.move_to(result, Sharing::PerLane);
                }
                match self.sharing(result) {
                    Some(Sharing::PerLane) => pending.push(result),
                    Some(Sharing::Either) => self.move_to(result, Sharing::Shared),
                    _ => {}
                }
                if is_transparent(inst) {
                    let inputs = self.function.code.operands(inst).iter().filter_map(|input| input.used());
                    reads.extend(
                        inputs.filter(|reg| reg.is_virtual()).map(|reg| (reg.index() as u32, result)),
                    );
                }
            }
        }
        let mut readers = Lists::default();
        readers.group(self.function.classes.len(), &reads);
        while let Some(reg) = pending.pop() {
            for &reader in &readers[reg.index()] {
                if self.sharing(reader) == Some(Sharing::Shared) {
                    self.move_to(reader, Sharing::PerLane);
                    pending.extend(
                        Some(reader).filter(|&reader| self.sharing(reader) == Some(Sharing::PerLane)),
                    );
                }
            }
        }
    }

    /// Gives per-lane phis new registers for their shared inputs. Answers where each is to be filled, and from what.
    fn rename_phi_inputs(&mut self) -> Vec<(Block, Reg, Reg)> {
        let mut copies = Vec::new();
        for (phi, result) in self.blocks().flat_map(|block| self.function.phis(block)).collect::<Vec<_>>() {
            for (index, (source, input)) in self.function.phi_inputs(phi).enumerate().collect::<Vec<_>>() {
                if (self.sharing(result), self.sharing(input))
                    == (Some(Sharing::PerLane), Some(Sharing::Shared))
                {
                    let copy = self.function.new_reg(self.function.classes[result.index()]);
                    self.function.code.operands_mut(phi)[2 + 2 * index] = Operand::Use(copy);
                    copies.push((source, copy, input));
                }
            }
        }
        copies.sort_unstable();
        copies
    }

    /// The instruction that made a value, before it was copied, or put in a pair and taken out again.
    fn origin(&self, mut reg: Reg) -> Option<Inst> {
        /// Each use looks only so far, which keeps the pass linear.
        const REACH: usize = 32;
        let mut sides = SmallVec::<[usize; 2]>::new();
        for _ in 0..REACH {
            let inst = (*self.definitions.get(reg.index())?)?;
            let place = match inst.opcode {
                Opcode::COPY => 1,
                Opcode::LOW_HALF | Opcode::HIGH_HALF => {
                    sides.push(usize::from(inst.opcode == Opcode::HIGH_HALF));
                    1
                }
                Opcode::PAIR if let Some(side) = sides.pop() => 1 + side,
                _ => return sides.is_empty().then_some(inst),
            };
            reg = self.function.code.operands(inst)[place].used()?;
        }
        None
    }

    /// The constant in a register, as the first of `kinds` that can take it would have it.
    fn constant_among(&self, reg: Reg, kinds: &[&ImmInfo]) -> Option<Operand> {
        let inst = self.origin(reg).filter(|inst| self.banks.immediate_moves.contains(&inst.opcode))?;
        let &[_, Operand::Imm(bits)] = self.function.code.operands(inst) else { return None };
        let spare = 64u32.saturating_sub(self.machine.class(self.function.classes[reg.index()]).size * 8);
        let readings = [bits << spare >> spare, (bits.cast_unsigned() << spare >> spare).cast_signed()];
        let fitting =
            |kind: &&ImmInfo| readings.into_iter().find(|&value| (kind.fits)(value, self.machine.features));
        kinds.iter().find_map(fitting).map(Operand::Imm)
    }

    /// Appends an instruction, after whatever its operands need.
    fn emit(&mut self, inst: Inst) {
        let info = self.machine.tables.info(inst.opcode);
        let mut sources = SmallVec::<[(usize, Reg, &Bank); 4]>::new();
        for (place, index) in inst.operand_range().enumerate() {
            match (self.function.code.operands[index], info.operands.get(place)) {
                (Operand::Use(reg), Some(&OperandInfo::Use(class))) if reg.is_virtual() => {
                    sources.push((index, reg, &self.banks.classes[class.index()]));
                }
                (Operand::FixedUse(reg, fixed), _) if self.machine.is_per_lane(fixed) => {
                    self.function.code.operands[index] = Operand::FixedUse(self.spread(reg), fixed);
                }
                (Operand::Use(half), _) if inst.opcode == Opcode::PAIR => {
                    let whole = self.function.code.operands(inst)[0].defined();
                    if whole.and_then(|whole| self.sharing(whole)) == Some(Sharing::PerLane) {
                        self.function.code.operands[index] = Operand::Use(self.spread(half));
                    }
                }
                _ => {}
            }
        }
        self.fit_sources(&mut sources);
        self.function.code.insts.push(inst);
    }

    /// Each source is its place among the code's operands, the register that it reads, and what it may be.
    fn fit_sources(&mut self, sources: &mut [(usize, Reg, &'a Bank)]) {
        // A mask can go nowhere else, so it has the first call on the bus.
        sources.sort_by_key(|(.., bank)| bank.sharing != Sharing::LaneMask);
        let has_inline =
            sources.iter().any(|&(_, reg, bank)| self.constant_among(reg, bank.inline).is_some());
        let (mut bus, mut has_literal) = (SmallVec::<[Operand; 2]>::new(), false);
        for &mut (index, reg, bank) in sources {
            let is_limited = bank.bus_limit != 0;
            let has_room = !is_limited || bus.len() < usize::from(bank.bus_limit);
            let takes_literal = has_room && !has_literal && !(is_limited && has_inline);
            let literal = self.constant_among(reg, bank.literal).filter(|_| takes_literal);
            self.function.code.operands[index] = if let Some(inline) = self.constant_among(reg, bank.inline) {
                inline
            } else if let Some(literal) = literal {
                has_literal = true;
                bus.extend(is_limited.then_some(literal));
                literal
            } else if self.sharing(reg) == Some(Sharing::PerLane)
                || bus.contains(&Operand::Use(reg)) && is_limited
            {
                Operand::Use(reg)
            } else if has_room && bank.sharing != Sharing::PerLane {
                bus.extend(is_limited.then_some(Operand::Use(reg)));
                Operand::Use(reg)
            } else {
                Operand::Use(self.spread(reg))
            };
        }
    }

    /// A per-lane register with the value of `reg`.
    fn spread(&mut self, reg: Reg) -> Reg {
        if self.sharing(reg) != Some(Sharing::Shared) {
            return reg;
        }
        let copy = self
            .function
            .new_reg(self.machine.counterpart(self.function.classes[reg.index()], Sharing::PerLane));
        self.spread_to(copy, reg);
        copy
    }

    /// Copies by real instructions, which can take a constant, be shared, and leave a loop.
    fn spread_to(&mut self, to: Reg, from: Reg) {
        let machine = self.machine;
        let [wanted, held] = [to, from].map(|reg| self.function.classes[reg.index()]);
        let rule = machine.tables.copies.iter().find(|rule| {
            machine.is_within(wanted, rule.to)
                && machine.is_within(held, rule.from)
                && (rule.applies)(machine.features)
        });
        if let Some(rule) = rule {
            let start = self.function.code.insts.len();
            (rule.emit)(&mut self.function.code, machine.features, to, from);
            self.function.code.insts.split_off(start).into_iter().for_each(|inst| self.emit(inst));
        } else if let Some(half) = machine.tables.class(held).half {
            let pair = self.origin(from).filter(|inst| inst.opcode == Opcode::PAIR);
            let [low, high] = [(1, Opcode::LOW_HALF), (2, Opcode::HIGH_HALF)].map(|(place, opcode)| {
                pair.map(|pair| self.function.code.operands(pair)[place]).unwrap_or_else(|| {
                    let part = self.function.new_reg(half);
                    self.function.code.push(opcode, &[Operand::Def(part), Operand::Use(from)]);
                    Operand::Use(part)
                })
            });
            let inst = self.function.code.make(Opcode::PAIR, &[Operand::Def(to), low, high]);
            self.emit(inst);
        } else {
            self.function.code.push(Opcode::COPY, &[Operand::Def(to), Operand::Use(from)]);
        }
    }
}
