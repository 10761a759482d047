//! The bytes of a packet.

mod duplex;
mod slots;
mod words;

use patsel::FeatureSet;
use patsel::encoding::{Fixup, Origin};
use patsel::machine::{Code, Inst};

use crate::registers::{own_operands, read_by, written_by};
use crate::rules::{field, opcode};
use slots::{SLOT_0, SLOT_1, arrange};
use words::{Part, Words, parts_of};

// What two bits of each word say of its place.
const PARSE_BITS: u32 = 0b11 << 14;
const NOT_LAST: u32 = 0b01 << 14;
const LAST: u32 = 0b11 << 14;
const DUPLEX: u32 = 0;
/// In a first word that is not the last.
const ENDS_LOOP: u32 = 0b10 << 14;

const NOP: u32 = 0x7f00_0000;

pub fn packet(
    features: FeatureSet,
    code: &Code,
    packet: &[Inst],
    bytes: &mut Vec<u8>,
    fixups: &mut Vec<Fixup>,
) -> Result<(), String> {
    let (start, first_fixup) = (bytes.len(), fixups.len());
    let ends_loop = packet.last().is_some_and(|last| last.opcode == opcode::ENDLOOP0);
    let parts = parts_of(features, code, &packet[..packet.len() - usize::from(ends_loop)])?;
    join(code, parts, Packet { start, bytes, fixups })?;
    if ends_loop {
        if bytes.len() == start + 4 {
            debug_assert_eq!(fixups.len(), first_fixup, "a symbol takes an extender, or else is a jump's");
            bytes.splice(start..start, NOP.to_le_bytes());
        }
        bytes[start + 1] = bytes[start + 1] & !(PARSE_BITS >> 8) as u8 | (ENDS_LOOP >> 8) as u8;
    }
    Ok(())
}

fn join(code: &Code, mut parts: Vec<Part>, mut out: Packet) -> Result<(), String> {
    let count = parts.len();
    for (high, low) in (0..count).flat_map(|high| (0..count).map(move |low| (high, low))) {
        let Some(duplex) = duplex::join(&parts, high, low) else { continue };
        let others = parts.iter_mut().enumerate().filter(|(place, _)| ![high, low].contains(place));
        let mut others: Vec<&mut Part> = others.map(|(_, part)| part).collect();
        if arrange(&mut others, SLOT_1 | SLOT_0) {
            others.iter().for_each(|part| out.push(&part.whole, NOT_LAST));
            out.push(&duplex, DUPLEX);
            return Ok(());
        }
    }

    let mut parts: Vec<&mut Part> = parts.iter_mut().collect();
    if !arrange(&mut parts, 0) {
        return Err("the instructions of a packet do not fit its slots".into());
    }
    point_to_producer(code, &mut parts);
    for (place, part) in parts.iter().enumerate() {
        out.push(&part.whole, if place + 1 == count { LAST } else { NOT_LAST });
    }
    Ok(())
}

/// A new-value store, which is in slot 0, says how many instructions before it its value is made.
fn point_to_producer(code: &Code, parts: &mut [&mut Part]) {
    let Some((store, earlier)) = parts.split_last_mut() else { return };
    let Ok(place) = u32::try_from(field::ProducerField[store.inst.opcode.index()]) else { return };
    let value = read_by(&code.operands(store.inst)[..1]);
    let between =
        earlier.iter().rev().position(|part| written_by(own_operands(code, part.inst)) & value != 0);
    let distance = 1 + between.expect("a new value is made in its packet") as u32;
    store.whole.word = store.whole.word & !(0b11 << place) | distance << place;
}

struct Packet<'a> {
    start: usize,
    bytes: &'a mut Vec<u8>,
    fixups: &'a mut Vec<Fixup>,
}

impl Packet<'_> {
    fn push(&mut self, words: &Words, parse_bits: u32) {
        for &(mut fixup) in &words.fixups {
            fixup.offset += self.bytes.len() as u32;
            // The program counter is the start of the packet.
            if fixup.kind.origin == Origin::Place {
                fixup.addend += (self.bytes.len() - self.start) as i32;
            }
            self.fixups.push(fixup);
        }
        let all = words.extender.into_iter().chain([words.word & !PARSE_BITS | parse_bits]);
        self.bytes.extend(all.flat_map(u32::to_le_bytes));
    }
}

#[cfg(test)]
mod tests;
