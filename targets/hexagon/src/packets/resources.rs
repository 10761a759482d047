//! Whether instructions fit in one packet, by the data in their records.

use patsel::machine::{Opcode, Operand};

use crate::registers::members;
use crate::rules::field;

/// Some ways to occupy four resources. Bit `n` stands for the way that takes the set bits of `n`.
#[derive(Clone, Copy)]
struct Reservations(u16);

impl Reservations {
    const NOTHING: Reservations = Reservations(1);
    const ANY_ONE: Reservations = Reservations(1 << 0b0001 | 1 << 0b0010 | 1 << 0b0100 | 1 << 0b1000);

    /// Every way to have one of these and one of `others` at once, if there is any.
    fn with(self, others: Reservations) -> Option<Reservations> {
        let pairs =
            members(self.0.into()).flat_map(|own| members(others.0.into()).map(move |other| (own, other)));
        let ways = pairs
            .filter(|(own, other)| own & other == 0)
            .fold(0, |ways, (own, other)| ways | 1 << (own | other));
        (ways != 0).then_some(Reservations(ways))
    }
}

/// What the instructions of a packet take.
#[derive(Clone, Copy)]
pub struct Resources {
    slots: Reservations,
    ports: Reservations,
    units: Reservations,
}

impl Resources {
    pub const NONE: Resources = Resources {
        slots: Reservations::NOTHING,
        ports: Reservations::NOTHING,
        units: Reservations::NOTHING,
    };

    /// With one more instruction, if there is room for it.
    pub fn with(self, opcode: Opcode, operands: &[Operand]) -> Option<Resources> {
        let add = |ways: Reservations, table: &[i64]| ways.with(Reservations(table[opcode.index()] as u16));
        let extender =
            if is_extended(opcode, operands) { Reservations::ANY_ONE } else { Reservations::NOTHING };
        Some(Resources {
            slots: add(self.slots, field::Slots)?.with(extender)?,
            ports: add(self.ports, field::Ports)?,
            units: add(self.units, field::Units)?,
        })
    }
}

fn is_extended(opcode: Opcode, operands: &[Operand]) -> bool {
    let index = opcode.index();
    usize::try_from(field::ExtendedOperand[index]).is_ok_and(|place| match operands[place] {
        Operand::Imm(number) => !(field::ShortMin[index]..=field::ShortMax[index]).contains(&number),
        _ => true,
    })
}

/// In how many ways an instruction can have its slots.
pub fn freedom(opcode: Opcode) -> u32 {
    field::Slots[opcode.index()].count_ones()
}
