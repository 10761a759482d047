//! The expansions that a rule cannot say.

use patsel::backend::Emitter;
use patsel::machine::{Opcode, Operand};

use crate::rules::{Hooks, Rules, class, opcode};

impl Hooks for Rules {
    /// Loads the aligned units that hold the first byte and the last, which may be one unit, and shifts.
    fn load_unaligned(emitter: &mut Emitter, pseudo: Opcode, operands: &[Operand]) {
        let &[result, mut address, Operand::Imm(offset)] = operands else {
            unreachable!("the pseudo takes a base and an offset")
        };
        let is_double = pseudo == opcode::PS_loadrd_unaligned;
        let (size, load) = if is_double { (8, opcode::L2_loadrd_io) } else { (4, opcode::L2_loadri_io) };
        let mut emit = |opcode, register, number| emitter.emit(opcode, &[register, Operand::Imm(number)]);

        // With whole units left in the offset, loads from one base share all their arithmetic.
        let part = offset.rem_euclid(size);
        if part != 0 {
            address = emit(opcode::A2_addi, address, part);
        }
        let last = emit(opcode::A2_addi, address, size - 1);
        let [low, high] = [address, last].map(|byte| {
            let unit = emit(opcode::A2_andir, byte, -size);
            emit(load, unit, offset - part)
        });
        let value = if is_double {
            let bytes = emitter.emit(opcode::C2_tfrrp, &[address]);
            emitter.emit(opcode::S2_valignrb, &[high, low, bytes])
        } else {
            let bytes = emit(opcode::A2_andir, address, size - 1);
            let bits = emit(opcode::S2_asl_i_r, bytes, 3);
            let both = emitter.pair(class::DoubleRegs, low, high);
            let shifted = emitter.emit(opcode::S2_lsr_r_p, &[both, bits]);
            emitter.half(class::IntRegs, shifted, false)
        };
        emitter.define(result, value);
    }
}
