//! Tidies the values that only ALU instructions write and read, before those are put in groups.

use std::collections::VecDeque;

use patsel::machine::{Code, Inst, Operand};

use crate::group::Group;
use crate::operands::{CHANNELS, Source, Unit, channels, constants, words};
use crate::rules::opcode;

/// How many registers are spent on keeping values apart. Each one leaves room for fewer waves.
const SPARE_REGISTERS: usize = 4;

/// What an ALU instruction writes.
#[derive(Default)]
struct Value {
    /// Each is the index of an instruction, and a place among its operands.
    readers: Vec<(usize, usize)>,
    /// Whether a fetch or a store reads it, which needs it where it is.
    is_pinned: bool,
}

/// One for each instruction of straight-line code.
fn values(code: &Code, insts: &[Inst]) -> Vec<Value> {
    let mut values: Vec<Value> = insts.iter().map(|_| Value::default()).collect();
    let mut writers: Vec<Option<usize>> = vec![None; channels().len() + constants().len()];
    for (index, &inst) in insts.iter().enumerate() {
        let is_alu = Unit::of(inst).is_alu();
        for (place, operand) in code.operands(inst).iter().enumerate() {
            for &writer in writers[words(operand.used())].iter().flatten() {
                values[writer].readers.extend(is_alu.then_some((index, place)));
                values[writer].is_pinned |= !is_alu;
            }
        }
        for operand in code.operands(inst) {
            writers[words(operand.defined())].fill(is_alu.then_some(index));
        }
    }
    values
}

/// Has instructions read the constant buffer themselves where they can, and drops the copies that this frees.
pub fn read_constants_in_place(code: &mut Code, insts: &mut Vec<Inst>) {
    let mut kept = Vec::with_capacity(insts.len());
    for (&inst, value) in insts.iter().zip(values(code, insts)) {
        let mut is_needed = true;
        if let (opcode::MOV, &[_, constant]) = (inst.opcode, code.operands(inst))
            && matches!(Source::of(constant), Source::Constant(_))
        {
            is_needed = value.is_pinned;
            for (index, place) in value.readers {
                let copy = std::mem::replace(&mut code.operands_mut(insts[index])[place], constant);
                if Group::of(code, &insts[index..=index]).is_none() {
                    (code.operands_mut(insts[index])[place], is_needed) = (copy, true);
                }
            }
        }
        kept.extend(is_needed.then_some(inst));
    }
    *insts = kept;
}

/// Moves values to spare registers, each to the channel that has been idle longest. The allocator's thrift would
/// chain unrelated instructions together, and have them all want one slot.
pub fn spread(code: &mut Code, insts: &[Inst]) {
    let first = registers_used(code, insts) * CHANNELS;
    let mut idle: VecDeque<usize> = (first..channels().len()).take(SPARE_REGISTERS * CHANNELS).collect();
    let mut freed = vec![Vec::new(); insts.len()];
    for (index, value) in values(code, insts).into_iter().enumerate() {
        idle.extend(std::mem::take(&mut freed[index]));
        if let Some(&(last, _)) = value.readers.last().filter(|_| !value.is_pinned)
            && let Some(word) = idle.pop_front()
        {
            code.operands_mut(insts[index])[0] = Operand::write(channels()[word]);
            for (reader, place) in value.readers {
                code.operands_mut(insts[reader])[place] = Operand::read(channels()[word]);
            }
            freed[last].push(word);
        }
    }
}

/// One more than the highest number of a register that the instructions name.
pub fn registers_used(code: &Code, insts: &[Inst]) -> usize {
    let ends = insts.iter().flat_map(|&inst| code.operands(inst)).map(|operand| words(operand.reg()).end);
    ends.filter(|&end| end <= channels().len()).max().unwrap_or(0).div_ceil(CHANNELS)
}
