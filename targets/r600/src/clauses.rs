//! Puts a kernel's instructions in their final order: ALU instructions in groups, and those of a kind together, since
//! each change between computing and fetching starts a clause.

use std::ops::Range;

use patsel::machine::{Bundler, Code, Function, Inst, Opcode, Operand, Order, Scheduler, Traits};

use crate::group::Group;
use crate::operands::{Unit, overlap, words};
use crate::rules::{TABLES, opcode};
use crate::temporaries;

/// Leaves the function as one block, which ends in `CF_END`.
pub fn form(function: &mut Function) {
    let mut insts = way_through(function);
    let code = &mut function.code;
    temporaries::read_constants_in_place(code, &mut insts);
    temporaries::spread(code, &insts);
    code.insts.clear();
    Scheduler::new(Evergreen).append(code, &mut insts);

    if let Some(&last) = code.insts.last()
        && let [_, _, is_last @ Operand::Imm(_)] = code.operands_mut(last)
        && TABLES.info(last.opcode).is(Traits::STORE)
    {
        *is_last = Operand::Imm(1);
    }
    code.push(opcode::CF_END, &[]);
    function.blocks.iter_mut().for_each(|block| block.range = 0..0);
    function.layout.truncate(1);
    function.set_block(function.layout[0], 0);
}

/// The instructions that run, but for jumps and the return. The engine has refused branches and loops.
fn way_through(function: &Function) -> Vec<Inst> {
    let mut places = vec![0; function.blocks.len()];
    function.layout.iter().enumerate().for_each(|(place, block)| places[block.index()] = place);
    let (mut all, mut next) = (Vec::new(), 0);
    while let Some(&block) = function.layout.get(next) {
        next += 1;
        for &inst in function.insts(block) {
            match (inst.opcode, function.code.operands(inst)) {
                (opcode::CF_END, _) => return all,
                (_, [Operand::Block(target)]) => next = places[target.index()],
                _ => all.push(inst),
            }
        }
    }
    all
}

struct Evergreen;

struct Effects {
    reads: Vec<Range<usize>>,
    writes: Range<usize>,
    accesses_memory: bool,
    /// Whether it keeps its order with every other access.
    is_ordered: bool,
}

impl Bundler for Evergreen {
    type Effects = Effects;
    type Bundle = Vec<Inst>;

    fn effects(&self, code: &Code, inst: Inst, _: &[Effects]) -> Effects {
        let (info, operands) = (TABLES.info(inst.opcode), code.operands(inst));
        Effects {
            reads: operands.iter().map(|operand| words(operand.used())).collect(),
            writes: words(operands[0].defined()),
            accesses_memory: info.is(Traits::LOAD.with(Traits::STORE)),
            is_ordered: info.is(Traits::STORE) || inst.marks.volatile,
        }
    }

    fn order(&self, earlier: &Effects, later: &Effects) -> Order {
        let reads = |reader: &Effects, writer: &Effects| {
            reader.reads.iter().any(|read| overlap(read, &writer.writes))
        };
        if reads(later, earlier)
            || overlap(&earlier.writes, &later.writes)
            || earlier.accesses_memory && later.accesses_memory && (earlier.is_ordered || later.is_ordered)
        {
            Order::After
        } else if reads(earlier, later) {
            Order::NotBefore
        } else {
            Order::Free
        }
    }

    /// Fetches and stores issue alone.
    fn admit(&self, bundle: &mut Vec<Inst>, code: &Code, inst: Inst, _: &Effects) -> Option<Opcode> {
        bundle.push(inst);
        let is_alu = bundle.iter().all(|&member| Unit::of(member).is_alu());
        if bundle.len() > 1 && !(is_alu && Group::of(code, bundle).is_some()) {
            bundle.pop();
            return None;
        }
        Some(inst.opcode)
    }

    fn freedom(&self, inst: Inst) -> u32 {
        u32::from(Unit::of(inst) == Unit::AnySlot)
    }

    fn follows_well(&self, last: Inst, next: Inst) -> bool {
        let (last, next) = (Unit::of(last), Unit::of(next));
        last == next || last.is_alu() && next.is_alu()
    }
}
