//! Arguments in a constant buffer, whose words instructions read as they do registers.

use crate::context::editor::{Editor, Values};
use patsel_core::{Op, Type};
use patsel_ir::Value;
use patsel_machine::PhysReg;

/// The value of type `ty` that starts `offset` bytes into `words`.
pub(super) fn read(e: &mut Editor, words: &[PhysReg], ty: Type, offset: u32) -> Value {
    let word = e.pointer.width();
    let (index, first) = (offset * 8 / word, offset * 8 % word);
    let bits = if first + ty.size() <= word {
        let held = e.read_register(words[index as usize]);
        let shifted = e.apply(Op::LSHR, held, first);
        e.resize(shifted, Type::int(ty.size()), Op::ZEXT)
    } else if ty.is_vector() {
        let lane = |index| read(e, words, ty.lane(), offset + index * ty.width() / 8);
        let lanes: Values = (0..ty.lanes()).map(lane).collect();
        return e.insert_lanes(ty, &lanes);
    } else {
        let half = ty.width() / 2;
        let [low, high] = [0, half / 8].map(|at| {
            let piece = read(e, words, Type::int(half), offset + at);
            e.resize(piece, Type::int(ty.width()), Op::ZEXT)
        });
        let high = e.apply(Op::SHL, high, half);
        e.binary(Op::OR, low, high)
    };
    e.bitcast(bits, ty)
}
