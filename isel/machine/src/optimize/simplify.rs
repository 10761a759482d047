//! One forward walk that propagates copies, fits operands to their classes, shares equal
//! instructions and takes invariant ones out of loops.

use super::effects::{Evidence, are_read};
use super::{Effect, effect};
use crate::flow::Flow;
use crate::lists::{Lists, NONE, refill};
use crate::{
    ClassId, Function, Inst, InstInfo, Machine, Opcode, Operand, OperandInfo, Reg, Slot, Symbol, Traits,
};
use rustc_hash::FxBuildHasher;
use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Range;

/// How many instructions back a result is still worth reusing, rather than keeping its register for so long.
const SHARING_DISTANCE: usize = 200;

#[derive(Default)]
pub(super) struct Buffers {
    values: Vec<Value>,
    /// The latest pure instruction with each hash. Sharing is only for near ones, so collisions may evict.
    seen: Vec<Option<Seen>>,
    /// For each block, the stretch of code without calls or joins that it ends in.
    last_stretch: Vec<u32>,
    /// For each block, the flags that its terminators read.
    last_flags: Vec<u32>,
    /// For each loop, how many registers hoisting has taken from it.
    taken: Vec<u32>,
    out: Vec<Inst>,
    hoisted: Vec<(u32, (Inst, Effect))>,
    /// The copies that must follow the present instruction: to each result, from what it writes instead.
    copies: Vec<(Reg, Reg)>,
    findings: Findings,
}

/// What the walk leaves for the pruner.
#[derive(Default)]
pub(super) struct Findings {
    /// By place in the function's code.
    pub effects: Vec<Effect>,
    /// The instructions to add before each block's terminators, by rank.
    pub hoisted: Lists<(Inst, Effect)>,
}

#[derive(Clone, Copy)]
struct Value {
    /// The register to use instead.
    alias: Reg,
    /// The rank of the block that defines it.
    block: u32,
    origin: Origin,
    /// Unless 0, all its bits but so many low ones are zero.
    bits: u16,
}

#[derive(Clone, Copy)]
enum Origin {
    Other,
    /// A copy of a constant register.
    Constant(Reg),
    /// The address of one of the function's constants.
    Pool,
    Pair([Reg; 2]),
    Half(Reg, usize),
}

#[derive(Clone, Copy)]
struct Seen {
    inst: Inst,
    block: u32,
    stretch: u32,
    place: u32,
}

struct Simplifier<'a> {
    machine: &'a Machine,
    function: &'a mut Function,
    flow: &'a Flow,
    buffers: &'a mut Buffers,
    block: usize,
    stretch: u32,
    stretches: u32,
    /// The instruction whose flags are still in place, if it can be repeated.
    flags_from: Option<Inst>,
}

pub(super) fn run<'a>(
    machine: &Machine,
    function: &mut Function,
    flow: &Flow,
    buffers: &'a mut Buffers,
) -> &'a Findings {
    buffers.values.clear();
    buffers.values.reserve(function.classes.len() * 5 / 4);
    buffers.values.extend((0..function.classes.len()).map(|index| Value::new(Reg::virtual_at(index), 0)));
    refill(&mut buffers.seen, (2 * function.code.insts.len()).next_power_of_two().min(1 << 12), None);
    buffers.out.clear();
    buffers.out.reserve(function.code.insts.len());
    buffers.findings.effects.clear();
    buffers.hoisted.clear();
    refill(&mut buffers.last_stretch, flow.graph.len(), NONE);
    refill(&mut buffers.last_flags, flow.graph.len(), 0);
    refill(&mut buffers.taken, flow.graph.len(), 0);
    let mut simplifier =
        Simplifier { machine, function, flow, buffers, block: 0, stretch: 0, stretches: 0, flags_from: None };
    for rank in 0..flow.graph.len() {
        simplifier.visit_block(rank);
    }

    std::mem::swap(&mut function.code.insts, &mut buffers.out);
    for (data, &rank) in function.blocks.iter_mut().zip(&flow.graph.rank) {
        if rank == NONE {
            (data.range, data.next) = (0..0, None);
        }
    }
    for &block in &flow.graph.order {
        for place in function.places(block) {
            let inst = function.code.insts[place];
            if inst.opcode != Opcode::PHI {
                break;
            }
            for operand in function.code.operands_mut(inst) {
                if let Operand::Use(reg) = operand
                    && reg.is_virtual()
                {
                    *reg = buffers.values[reg.index()].alias;
                }
            }
        }
    }
    buffers.findings.hoisted.group(flow.graph.len(), &buffers.hoisted);
    &buffers.findings
}

impl Value {
    fn new(reg: Reg, block: usize) -> Value {
        Value { alias: reg, block: block as u32, origin: Origin::Other, bits: 0 }
    }
}

impl Simplifier<'_> {
    fn visit_block(&mut self, rank: usize) {
        (self.block, self.flags_from) = (rank, None);
        match self.flow.graph.predecessors[rank] {
            [only] => self.stretch = self.buffers.last_stretch[only as usize],
            _ => self.start_stretch(),
        }
        let block = self.flow.graph.order[rank];
        let start = self.buffers.out.len() as u32;
        let (tables, places) = (self.machine.tables, self.function.places(block));
        let terminators = self.function.split_terminators(tables, block).1.iter();
        self.buffers.last_flags[rank] =
            terminators.fold(0, |all, inst| all | tables.info(inst.opcode).flags_read);
        for place in places.clone() {
            self.visit(self.function.code.insts[place], place + 1..places.end);
        }
        self.function.blocks[block.index()].range = start..self.buffers.out.len() as u32;
        self.buffers.last_stretch[rank] = self.stretch;
    }

    fn start_stretch(&mut self) {
        self.stretches += 1;
        self.stretch = self.stretches;
    }

    #[inline]
    fn visit(&mut self, inst: Inst, following: Range<usize>) {
        if inst.opcode == Opcode::PHI {
            return self.keep_in(self.block, inst, Effect::Removable);
        }
        let info = self.machine.tables.info(inst.opcode);
        let evidence = self.fit_operands(inst, info);
        let effect = evidence.effect(info, inst);
        if info.is(Traits::PSEUDO) && self.fold_pseudo(inst)
            || info.result_bits != 0 && self.fold_extension(inst, info)
        {
            return;
        }
        if effect == Effect::Pure || effect == Effect::Removable && self.loads_constant(inst, info) {
            self.place_pure(inst, effect, true);
        } else if effect == Effect::Removable
            && info.flags_written != 0
            && evidence.is_computation(info, inst)
        {
            self.place_with_flags(inst, info, following);
        } else if !self.repeats_flags(inst, info, effect) {
            if info.is(Traits::CALL) {
                self.start_stretch();
            }
            self.append(inst, effect);
        }
        while let Some((result, written)) = self.buffers.copies.pop() {
            self.copy(result, self.buffers.values[written.index()].alias);
        }
    }

    fn copy(&mut self, to: Reg, from: Reg) {
        let inst = self.function.code.make(Opcode::COPY, &[Operand::Def(to), Operand::Use(from)]);
        self.keep(inst);
    }

    /// Adds an instruction whose results are known to be of this block.
    #[inline]
    fn append(&mut self, inst: Inst, effect: Effect) {
        self.buffers.out.push(inst);
        self.buffers.findings.effects.push(effect);
    }

    /// Adds a new instruction to this block.
    #[inline(never)]
    fn keep(&mut self, inst: Inst) {
        let (tables, operands) = (self.machine.tables, self.function.code.operands(inst));
        self.keep_in(self.block, inst, effect(tables, tables.info(inst.opcode), inst, operands));
    }

    fn keep_in(&mut self, block: usize, inst: Inst, effect: Effect) {
        let results = self.function.code.operands(inst).iter().filter_map(|operand| operand.defined());
        for reg in results.filter(|reg| reg.is_virtual()) {
            self.buffers.values[reg.index()].block = block as u32;
        }
        if block == self.block {
            self.append(inst, effect);
        } else {
            // A breakpoint on its line is meant for the loop.
            let mut inst = inst;
            inst.position = 0;
            self.buffers.hoisted.push((block as u32, (inst, effect)));
        }
    }

    fn new_reg(&mut self, class: ClassId) -> Reg {
        let reg = self.function.new_reg(class);
        self.buffers.values.push(Value::new(reg, self.block));
        reg
    }

    fn origin(&self, reg: Reg) -> Origin {
        if reg.is_virtual() { self.buffers.values[reg.index()].origin } else { Origin::Other }
    }

    /// Puts aliases in place, notes the block of the results, and gives each operand a class that its place takes.
    #[inline]
    fn fit_operands(&mut self, inst: Inst, info: &InstInfo) -> Evidence {
        let (machine, mut evidence) = (self.machine, Evidence::default());
        for (place, index) in inst.operand_range().enumerate() {
            let (operand, wanted) = (&mut self.function.code.operands[index], info.operands.get(place));
            let fits = |reg: Reg, class| machine.is_within(self.function.classes[reg.index()], class);
            // Most operands fit as they are.
            if let Operand::Use(reg) = operand
                && reg.is_virtual()
            {
                *reg = self.buffers.values[reg.index()].alias;
                let is_constant = matches!(self.buffers.values[reg.index()].origin, Origin::Constant(_));
                if let Some(&(OperandInfo::Use(class) | OperandInfo::TiedUse(class, _))) = wanted
                    && !is_constant
                    && fits(*reg, class)
                {
                    continue;
                }
            } else if let Operand::Def(reg) = *operand
                && reg.is_virtual()
            {
                self.buffers.values[reg.index()].block = self.block as u32;
                if matches!(wanted, Some(&OperandInfo::Def(class)) if fits(reg, class)) {
                    evidence.note(machine.tables, Operand::Def(reg));
                    continue;
                }
            } else if let Operand::Imm(_) | Operand::Block(_) = operand {
                continue;
            } else if let (Operand::Use(reg), Some(&OperandInfo::Use(class))) = (*operand, wanted)
                && reg.as_physical().is_some_and(|register| machine.contains(class, register))
            {
                evidence.note(machine.tables, Operand::Use(reg));
                continue;
            }
            evidence = self.fit_operand(index, info, place, evidence);
        }
        evidence
    }

    #[inline(never)]
    fn fit_operand(
        &mut self,
        index: usize,
        info: &InstInfo,
        place: usize,
        mut evidence: Evidence,
    ) -> Evidence {
        use OperandInfo::{Def, EarlyDef, TiedUse, Use};
        let operand = self.function.code.operands[index];
        // The operand is changed in place: one that is built in parts and then copied whole stalls the processor.
        let fitted = match (operand, info.operands.get(place)) {
            (Operand::FixedUse(reg, _), _) if reg.is_virtual() => {
                Some(self.buffers.values[reg.index()].alias)
            }
            (Operand::FixedDef(reg, _), _) if reg.is_virtual() => {
                self.buffers.values[reg.index()].block = self.block as u32;
                None
            }
            (Operand::Use(reg), Some(&Use(class))) => Some(self.fit(reg, class, false)),
            (Operand::Use(reg), Some(&TiedUse(class, _))) => Some(self.fit(reg, class, true)),
            (Operand::Def(reg), Some(&(Def(class) | EarlyDef(class)))) if reg.is_virtual() => {
                Some(self.fit_result(reg, class))
            }
            (Operand::Slot(..), Some(&(Use(class) | TiedUse(class, _))))
                if info.address.is_none_or(|(base, _)| usize::from(base) != place) =>
            {
                self.function.code.operands[index] = Operand::Use(self.address_of(operand, class));
                None
            }
            _ => None,
        };
        let operand = &mut self.function.code.operands[index];
        if let (Some(fitted), Operand::Def(reg) | Operand::Use(reg) | Operand::FixedUse(reg, _)) =
            (fitted, &mut *operand)
        {
            *reg = fitted;
        }
        evidence.note(self.machine.tables, *operand);
        evidence
    }

    /// A register of `class` that holds the address of a slot.
    #[inline(never)]
    fn address_of(&mut self, slot: Operand, class: ClassId) -> Reg {
        let address = self.new_reg(class);
        let inst = self.function.code.make(Opcode::SLOT_ADDRESS, &[Operand::Def(address), slot]);
        if matches!(slot, Operand::Slot(Slot::OUTGOING | Slot::DYNAMIC, _)) {
            self.keep(inst);
        } else {
            self.place_pure(inst, Effect::Pure, true);
        }
        self.buffers.values[address.index()].alias
    }

    /// A register of `class` that holds the value of `reg`.
    #[inline(never)]
    fn fit(&mut self, reg: Reg, class: ClassId, is_tied: bool) -> Reg {
        let machine = self.machine;
        let direct = if let Origin::Constant(constant) = self.origin(reg) { constant } else { reg };
        if !is_tied && direct.as_physical().is_some_and(|physical| machine.contains(class, physical)) {
            return direct;
        }
        if reg.is_virtual() {
            let held = self.function.classes[reg.index()];
            if machine.is_within(held, class) {
                return reg;
            }
            if machine.narrower(held, class).is_some() {
                self.function.classes[reg.index()] = class;
                return reg;
            }
        }
        let copy = self.new_reg(class);
        self.copy(copy, reg);
        copy
    }

    /// Narrows a result to the class that its instruction writes. Where it cannot, a copy must follow.
    #[inline(never)]
    fn fit_result(&mut self, reg: Reg, class: ClassId) -> Reg {
        let held = self.function.classes[reg.index()];
        if self.machine.is_within(held, class) {
            return reg;
        }
        if self.machine.narrower(held, class).is_some() {
            self.function.classes[reg.index()] = class;
            return reg;
        }
        let written = self.new_reg(class);
        self.buffers.copies.push((reg, written));
        written
    }

    /// Makes `source` stand for `result`, if their classes allow it.
    fn replace(&mut self, result: Reg, source: Reg) -> bool {
        let classes = &self.function.classes;
        let fits = source.is_virtual()
            && self.machine.narrower(classes[result.index()], classes[source.index()]).is_some();
        if fits {
            self.buffers.values[result.index()].alias = source;
        }
        fits
    }

    /// Answers whether a copy, a pair or a half needs no instruction of its own.
    fn fold_pseudo(&mut self, inst: Inst) -> bool {
        let (result, first, second) = match *self.function.code.operands(inst) {
            [Operand::Def(result), Operand::Use(only)] if result.is_virtual() => (result, only, only),
            [Operand::Def(result), Operand::Use(low), Operand::Use(high)] if result.is_virtual() => {
                (result, low, high)
            }
            _ => return false,
        };
        let side = usize::from(inst.opcode == Opcode::HIGH_HALF);
        let (same, origin) = match (inst.opcode, self.origin(first), self.origin(second)) {
            (Opcode::COPY, ..) => match first.as_physical() {
                Some(register) if self.machine.tables.register(register).is_constant => {
                    (None, Origin::Constant(first))
                }
                _ => (Some(first), Origin::Other),
            },
            (Opcode::PAIR, Origin::Half(a, 0), Origin::Half(b, 1)) if a == b => {
                (Some(a), Origin::Pair([first, second]))
            }
            (Opcode::PAIR, ..) => (None, Origin::Pair([first, second])),
            (Opcode::LOW_HALF | Opcode::HIGH_HALF, Origin::Pair(halves), _) => {
                (Some(halves[side]), Origin::Other)
            }
            (Opcode::LOW_HALF | Opcode::HIGH_HALF, ..) => (None, Origin::Half(first, side)),
            _ => return false,
        };
        self.buffers.values[result.index()].origin = origin;
        same.is_some_and(|same| self.replace(result, same))
            || matches!(origin, Origin::Half(..)) && self.join_halves(result, first, side)
    }

    /// Notes which bits an instruction clears. Answers whether that is all it does, and they are clear already.
    fn fold_extension(&mut self, inst: Inst, info: &InstInfo) -> bool {
        let operands = self.function.code.operands(inst);
        let Some(result) = operands[0].defined().filter(|reg| reg.is_virtual()) else { return false };
        self.buffers.values[result.index()].bits = info.result_bits;
        match *operands {
            [_, Operand::Use(source)]
                if info.is_zero_extension && source.is_virtual() && self.buffers.copies.is_empty() =>
            {
                (1..=info.result_bits).contains(&self.buffers.values[source.index()].bits)
                    && self.replace(result, source)
            }
            _ => false,
        }
    }

    /// Takes both halves of a pair at once, so that the pair can end where they begin.
    fn join_halves(&mut self, result: Reg, pair: Reg, side: usize) -> bool {
        let code = &mut self.function.code;
        let opposite = [Opcode::HIGH_HALF, Opcode::LOW_HALF][side];
        let mut recent = self.buffers.out.iter_mut().rev().take(32);
        let found =
            recent.find(|other| other.opcode == opposite && code.operands(**other)[1] == Operand::Use(pair));
        let Some(other) = found else { return false };
        let mut operands = [code.operands(*other)[0], code.operands(*other)[0], Operand::Use(pair)];
        let is_here =
            |reg: Reg| reg.is_virtual() && self.buffers.values[reg.index()].block as usize == self.block;
        if !operands[0].defined().is_some_and(is_here) {
            return false;
        }
        operands[side] = Operand::Def(result);
        *other = code.make(Opcode::HALVES, &operands);
        self.buffers.values[result.index()].block = self.block as u32;
        true
    }

    fn loads_constant(&self, inst: Inst, info: &InstInfo) -> bool {
        let base =
            info.address.and_then(|(base, _)| self.function.code.operands(inst)[usize::from(base)].used());
        info.flags_read | info.flags_written == 0
            && base.is_some_and(|base| matches!(self.origin(base), Origin::Pool))
    }

    /// Answers whether an instruction would only set the flags to what they are, and so has been dropped.
    fn repeats_flags(&mut self, inst: Inst, info: &InstInfo, effect: Effect) -> bool {
        if info.flags_written == 0 && !info.is(Traits::CALL) {
            return false;
        }
        let is_physical = |operand: &Operand| operand.used().is_some_and(|reg| !reg.is_virtual());
        let can_repeat = effect == Effect::Removable
            && info.flags_read == 0
            && !info.is(Traits::LOAD)
            && info.implicit_uses.is_empty()
            && !self.function.code.operands(inst).iter().any(is_physical);
        if can_repeat && self.flags_from.is_some_and(|earlier| self.reuse(earlier, inst)) {
            return true;
        }
        self.flags_from = can_repeat.then_some(inst);
        false
    }

    /// Places a computation that also writes flags. Where nothing reads those, it is as free as a pure one.
    #[inline(never)]
    fn place_with_flags(&mut self, inst: Inst, info: &InstInfo, following: Range<usize>) {
        let earlier = self.flags_from;
        if self.repeats_flags(inst, info, Effect::Removable) {
            return;
        }
        let count = self.buffers.out.len();
        let is_free =
            !are_read(self.machine.tables, info.flags_written, self.function.code.insts[following].iter());
        self.place_pure(inst, Effect::Pure, is_free);
        if self.buffers.out.len() == count {
            self.flags_from = earlier;
        }
    }

    /// If two instructions are equal, makes the results of the earlier stand for those of the later.
    fn reuse(&mut self, earlier: Inst, inst: Inst) -> bool {
        let (code, classes) = (&self.function.code, &self.function.classes);
        let pairs = || code.operands(earlier).iter().zip(code.operands(inst));
        let is_equal = earlier.opcode == inst.opcode
            && earlier.operand_range().len() == inst.operand_range().len()
            && pairs().all(|pair| match pair {
                (Operand::Def(a), Operand::Def(b)) => {
                    self.machine.narrower(classes[a.index()], classes[b.index()]).is_some()
                }
                (a, b) => a == b,
            });
        if is_equal {
            for pair in pairs() {
                if let (Operand::Def(kept), Operand::Def(dropped)) = pair {
                    self.buffers.values[dropped.index()].alias = *kept;
                }
            }
        }
        is_equal
    }

    /// Unless it `is_free` it stays where it is, though later ones may share it.
    fn place_pure(&mut self, inst: Inst, effect: Effect, is_free: bool) {
        let info = self.machine.tables.info(inst.opcode);
        let mut hasher = FxBuildHasher.build_hasher();
        inst.opcode.hash(&mut hasher);
        // The blocks of its operands all dominate it, so the latest is dominated by the rest.
        let (mut ready_in, mut result, mut names_pool) = (None, None, false);
        for operand in self.function.code.operands(inst) {
            match *operand {
                Operand::Def(reg) => {
                    result = Some(reg);
                    continue;
                }
                Operand::Use(reg) if reg.is_virtual() => {
                    ready_in = ready_in.max(Some(self.buffers.values[reg.index()].block as usize));
                }
                Operand::Symbol { symbol: Symbol::Constant(_), .. } => names_pool = true,
                _ => {}
            }
            operand.hash(&mut hasher);
        }
        let (hash, result) = (hasher.finish(), result.expect("a pure instruction has a result"));
        if names_pool && !info.is(Traits::LOAD) {
            self.buffers.values[result.index()].origin = Origin::Pool;
        }

        let class = self.function.classes[result.index()];
        let may_leave = |&header: &usize| {
            let before = self.flow.dominators.parent(header).unwrap_or(0);
            is_free
                && !info.is(Traits::MAY_FAULT)
                && self.buffers.last_flags[before] & info.flags_written == 0
        };
        let left = self.loop_to_leave(ready_in.unwrap_or(0)).filter(may_leave);
        let entry = hash as usize & (self.buffers.seen.len() - 1);
        if let Some(seen) = self.buffers.seen[entry].filter(|seen| is_free && seen.inst.opcode == inst.opcode)
        {
            let is_near = self.buffers.out.len() - (seen.place as usize) < SHARING_DISTANCE;
            let pays = match left {
                Some(header) if seen.block as usize == self.flow.dominators.parent(header).unwrap_or(0) => {
                    true
                }
                Some(header) if seen.block as usize >= header => false,
                // A constant is cheaper to make again than to keep across a call.
                _ => is_near && (ready_in.is_some() || seen.stretch == self.stretch),
            };
            if pays
                && self.flow.dominators.dominates(seen.block as usize, self.block)
                && self.reuse(seen.inst, inst)
            {
                return;
            }
        }
        let room = 2 * self.machine.class(class).order.len() as u32;
        let (block, stretch) = match left.filter(|&header| self.buffers.taken[header] < room) {
            Some(header) => {
                self.buffers.taken[header] += 1;
                let before = self.flow.dominators.parent(header).unwrap_or(0);
                (before, self.buffers.last_stretch[before])
            }
            None => (self.block, self.stretch),
        };
        let place = self.buffers.out.len() as u32;
        self.buffers.seen[entry] = Some(Seen { inst, block: block as u32, stretch, place });
        if block == self.block { self.append(inst, effect) } else { self.keep_in(block, inst, effect) }
    }

    /// The loop before which an instruction runs least often, given the block where its operands are ready.
    fn loop_to_leave(&self, ready_in: usize) -> Option<usize> {
        let Flow { dominators, frequency, loops, .. } = self.flow;
        let mut best = (None, frequency[self.block]);
        for header in loops.around(self.block) {
            let before = dominators.parent(header).unwrap_or(0);
            // What a loop seldom runs does not earn a register through all of it.
            if !dominators.dominates(ready_in, before) || best.1 * 32.0 < frequency[header] {
                break;
            }
            if frequency[before] * 1.5 < best.1 {
                best = (Some(header), frequency[before]);
            }
        }
        best.0
    }
}
