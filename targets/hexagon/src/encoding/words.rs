//! The parts of a packet: each is one word of an instruction, with its extender.

use patsel::FeatureSet;
use patsel::encoding::{Encoder, Fixup};
use patsel::machine::{Code, Inst, Traits};

use crate::rules::{TABLES, feature, field};

const ANY_SLOT: u16 = 1 << 0b0001 | 1 << 0b0010 | 1 << 0b0100 | 1 << 0b1000;

pub struct Part {
    pub inst: Inst,
    pub whole: Words,
    /// The same as half of a duplex, if it can be that at no cost.
    pub half: Option<Words>,
    /// A bit for each set of slots that it could take.
    pub choices: u16,
    /// The set that it takes.
    pub slots: usize,
}

pub struct Words {
    pub extender: Option<u32>,
    pub word: u32,
    /// Their offsets count from the first of those.
    pub fixups: Vec<Fixup>,
}

impl Part {
    pub fn is(&self, traits: Traits) -> bool {
        TABLES.info(self.inst.opcode).is(traits)
    }
}

/// In the order of the instructions. One that stands for two moves has two parts.
pub fn parts_of(features: FeatureSet, code: &Code, packet: &[Inst]) -> Result<Vec<Part>, String> {
    let mut parts = Vec::new();
    for &inst in packet {
        let (wholes, _) = encode(features, code, inst)?;
        let (_, mut half) = encode(features | feature::InDuplex, code, inst)?;
        let choices = if wholes.len() == 1 { field::Slots[inst.opcode.index()] as u16 } else { ANY_SLOT };
        for whole in wholes {
            let half = half.take_if(|half| half.extender.is_some() == whole.extender.is_some());
            parts.push(Part { inst, whole, half, choices, slots: 0 });
        }
    }
    Ok(parts)
}

/// The whole words of an instruction, and then its half of a duplex if it ends in one.
fn encode(features: FeatureSet, code: &Code, inst: Inst) -> Result<(Vec<Words>, Option<Words>), String> {
    let encoder = Encoder::new(&TABLES, features).expect("the records have encodings");
    let (mut bytes, mut fixups) = (Vec::new(), Vec::new());
    encoder
        .encode(inst.opcode, code.operands(inst), &mut bytes, &mut fixups)
        .map_err(|error| error.to_string())?;
    let (mut all, mut extender) = (Vec::new(), None);
    for chunk in bytes.chunks(4) {
        let word = chunk.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte));
        if chunk.len() == 4 && word >> 28 == 0 {
            extender = Some(word);
        } else {
            // Only an instruction's first part can hold a symbol.
            all.push(Words { extender: extender.take(), word, fixups: std::mem::take(&mut fixups) });
        }
    }
    let half = all.pop_if(|_| bytes.len() % 4 != 0);
    Ok((all, half))
}
