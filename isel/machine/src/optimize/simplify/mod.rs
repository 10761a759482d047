//! One forward walk that propagates copies, fits operands to their classes, shares equal
//! instructions and takes invariant ones out of loops.

mod fit;
mod fold;
mod share;

use super::{Effect, effect};
use crate::flow::Flow;
use crate::lists::{Lists, NONE, refill};
use crate::{ClassId, Function, Inst, Machine, Opcode, Operand, Reg, Traits};
use std::ops::Range;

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
    /// Two such, of which the second reads the first's flags. Only `flags_from` has set them since.
    flags_chain: Option<[Inst; 2]>,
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
    let mut simplifier = Simplifier {
        machine,
        function,
        flow,
        buffers,
        block: 0,
        stretch: 0,
        stretches: 0,
        flags_from: None,
        flags_chain: None,
    };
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
        (self.block, self.flags_from, self.flags_chain) = (rank, None, None);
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
}
